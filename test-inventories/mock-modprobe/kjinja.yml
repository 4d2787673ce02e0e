about: A kernel module is missing, and the playbook ignores the failure.
playbook: site.yml
inventory: hosts.ini
mocks: mocks.yml
