- hosts: all
  gather_facts: false
  vars: {plain: old}
  tasks:
    - set_fact: {is_new: true}
      changed_when: is_new
      register: result
    - debug: {msg: "{{ result.changed }}"}
    - set_fact: {plain: new}
      failed_when: plain != 'new'
    - set_fact: {count: 1}
      until: count == 1
      delay: 0
    - include_vars: more.yml
      failed_when: included != 'new!'
    - package_facts:
      failed_when: "'curl' not in packages"
    - service_facts:
      until: ansible_facts.services['sshd.service'].state == 'running'
      delay: 0
      ignore_errors: true
    - set_fact: {other: 1}
      changed_when: nowhere
      ignore_errors: true
    - debug: {msg: "{{ plain }} {{ count }} {{ included }}"}
