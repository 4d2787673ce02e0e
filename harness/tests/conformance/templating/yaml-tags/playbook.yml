- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    name: &name "{{ inventory_hostname }}"
    keys: {=: 1, "<<": 2, *name : 3}
    unsafe: !unsafe {number: 1, text: "{{ a }}"}
    quoted_unsafe: !unsafe "42"
    bare_tag: ! "12"
    pairs: !!omap [a: 1, b: 2]
    bytes: !!binary aGk=
    underscores: [0_, 1__0, ._1, 1_.5_]
  tasks:
    - debug: {msg: "{{ keys | length }} {{ keys['='] }} {{ keys['<<'] }}"}
    - debug: {msg: "{{ unsafe }}"}
    - debug: {msg: ["{{ [quoted_unsafe, bare_tag] }}", "{{ pairs[1][0] }}", "{{ bytes | length }}", "{{ underscores }}"]}
    - include_vars: vars/anchor-twice.yml
    - include_vars: vars/equals.yml
    - include_vars: vars/no-such-date.yml
    - include_vars: vars/tag.yml
    - include_vars: vars/json-tags.json
    - debug: {msg: ["{{ kept }}", "{{ pair | length }}"]}
