about: A package will not install on node1, and a rescue section takes over.
playbook: site.yml
inventory: hosts.ini
mocks: mocks.yml
