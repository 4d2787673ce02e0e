- hosts: web1
  gather_facts: false
  ignore_errors: true
  vars:
    known: 1
    inner: "x {{ missing }}"
    holder: {a: "{{ known }}", b: "{{ missing }}"}
  tasks:
    - debug: {msg: "{{ missing }}"}
    - debug: {msg: "{{ known }} {{ missing.a }}"}
    - debug: {msg: ["{{ known }}", "{{ holder.c }}"]}
    - debug: {msg: "{{ inner }}"}
    - debug: {msg: "y {{ inner }}"}
    - debug: {msg: "{{ inner | default('d') }}"}
    - debug: {msg: "{{ holder }}"}
    - debug: {msg: "{{ missing | upper }}"}
    - debug: {msg: "{{ missing | default('d') }}"}
    - debug: {msg: "{{ lookup('vars', 'missing') }}"}
    - {debug: {msg: a}, when: missing}
    - {debug: {msg: a}, when: missing == 1}
    - {debug: {msg: a}, when: inner is defined}
    - {debug: {msg: "{{ item }}"}, loop: "{{ missing }}"}
    - {debug: {msg: "{{ item }}"}, loop: ["{{ missing }}"]}
    - template: {src: a.j2, dest: /a}
    - debug: {msg: "{{ lookup('template', 'a.j2') }}"}
    - set_fact: {kept: "{{ missing }}"}
    - debug: {msg: "{{ kept }}"}
    - command: "echo {{ missing }}"
