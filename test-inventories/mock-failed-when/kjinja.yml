about: The cluster does not know a resource type yet, and failed_when makes that answer fatal.
playbook: site.yml
inventory: hosts.ini
mocks: mocks.yml
