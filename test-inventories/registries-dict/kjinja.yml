about: The registries are a dict, but a task walks it with with_items, which gives only its keys.
playbook: site.yml
inventory: hosts.ini
