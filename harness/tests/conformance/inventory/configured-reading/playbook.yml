- hosts: all
  gather_facts: false
  tasks:
    - debug: {msg: ["{{ group_names }}", "{{ conf }}", "{{ winner }}", "{{ read }}", "{{ unread is defined }}"]}
    - template: {src: managed.j2, dest: /managed}
