- hosts: a1
  gather_facts: false
  tasks:
    - debug: {msg: "{{ groups }}"}
    - debug: {msg: ["{{ tuple }}", "v={{ tuple }}", "{{ bytes }}", "{{ nested }}", "{{ neg }}", "{{ sum }}", "{{ ansible_port is defined }}"]}
    - debug: {msg: ["{{ hostvars.b1.flag is none }}", "{{ hostvars.b1.from_file }}", "{{ hostvars.a1['with space'] }}"]}
    - debug: {msg: ["{{ hostvars.solo.inventory_dir is none }}", "{{ hostvars.solo.inventory_file }}"]}
    - debug: {msg: "{{ item }} => {{ query('inventory_hostnames', item) | join(' ') }}"}
      loop: [same, "same[0]", "all:&same", "late", "[ab]1", "a[1:0]", "a[0-1]", "a[5:]", "s*:!same", "2001:db8::1", "ungrouped"]
