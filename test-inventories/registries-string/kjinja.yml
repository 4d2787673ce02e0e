about: The registries are one string, but the template wants a dict.
playbook: site.yml
inventory: hosts.ini
