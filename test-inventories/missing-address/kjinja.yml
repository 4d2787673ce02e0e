about: node1 has no default route, so a task that lists every host's address fails on cp1.
playbook: site.yml
inventory: hosts.ini
faults: no-default-route:node1
