- name: Let the machines find each other by name
  hosts: all
  become: true
  roles:
    - names
