exact: true
mocks:
  - {module: service_facts, result: {ansible_facts: {services: {sshd.service: {state: running}}}}}
  - {module: package_facts, result: {ansible_facts: {packages: {curl: []}}}}
