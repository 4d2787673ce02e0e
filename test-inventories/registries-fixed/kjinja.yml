about: The healthy twin of registries-dict, which uses with_dict.
playbook: site.yml
inventory: hosts.ini
