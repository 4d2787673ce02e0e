about: Every key that version 0.1.0 knows.
project: site
playbook: site.yml
inventory: hosts.ini
extra_vars: [channel=stable, "@extra.yml"]
vars:
  answer: "no"
  mode: 0644
limit: web
tags: shop
skip_tags: [slow]
check: false
ansible_version: 2.20
vault_id: shop@vault-password
os: debian-12
faults: low-memory:web1
groups: canary:web1
facts: facts
mocks: mocks.yml
allow_sources: "https://mirror.example/*"
file_formats: "/etc/shop/settings=json"
fail_on: error
rules:
  python-repr: "off"
  undefined-attribute: warning
baseline: baseline.json
snapshots: kept
expect:
  - task: Install the web server
    args: {name: nginx}
  - task: Warm the cache
    hosts: web2
    status: skipped
  - file: /etc/shop/settings
    hosts: web2
    path: address
    equals: 198.51.100.7
  - file: /etc/shop/settings
    contains: '"version": "4.2"'

scenarios:
  as-is: {}
  rocky:
    os: rocky-9:web1
    vars: {channel: beta, retired: true}
    expect:
      - finding: assertion-failed
        message: retired
