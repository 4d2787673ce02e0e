about: The registries are a list, but the template wants a dict.
playbook: site.yml
inventory: hosts.ini
