- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: "{{ group_names }}"}
    - debug: {msg: "{{ item }}={{ lookup('vars', item, default='unset') }}"}
      loop: [sees_all, sees_composed, sees_file, early_groups, sees_groups]
