about: /etc/resolv.conf is immutable on node2, and the failure to write it is fatal.
playbook: site.yml
inventory: hosts.ini
mocks: mocks.yml
