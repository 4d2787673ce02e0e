about: The healthy twin of missing-address, which falls back on the inventory's address.
playbook: site.yml
inventory: hosts.ini
faults: no-default-route:node1
