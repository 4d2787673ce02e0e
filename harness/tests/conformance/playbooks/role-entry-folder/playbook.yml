- hosts: web1
  gather_facts: false
  tasks:
    - include_role: {name: r, tasks_from: sub/x.yml}
