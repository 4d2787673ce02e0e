- hosts: 127.0.0.1
  gather_facts: false
  tasks:
    - debug: {msg: ["{{ inventory_hostname }}", "{{ inventory_hostname_short }}", "{{ group_names }}"]}
    - group_by: {key: here}
    - debug: {msg: ["{{ groups }}", "{{ group_names }}"]}
    - add_host: {name: "new:2200", groups: "x, y"}
    - add_host: {name: bare}
    - debug: {msg: ["{{ groups }}", "{{ hostvars.new.inventory_dir is none }}", "{{ hostvars.new.ansible_ssh_port }}"]}

- hosts: all:here
  gather_facts: false
  tasks:
    - debug: {msg: ["{{ inventory_hostname_short }}", "{{ group_names }}"]}
