- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    n: 5
    s: web
    t: true
    f: false
    nothing: null
    l: [1, 2]
    key: s
    d: {a: 1, b: [x]}
    digits: "5"
    quoted: "'a'"
    js: "{{ l | to_json }}"
  tasks:
    - debug: {msg: "{{ n + 1 }}"}
    - debug: {msg: "{{ digits }}"}
    - debug: {msg: "{{ digits | string }}"}
    - debug: {msg: "{{ quoted }}"}
    - debug: {msg: "{{ n }}{{ n }}"}
    - debug: {msg: "{{ n }}.{{ n }}"}
    - debug: {msg: "{{ js }}"}
    - debug: {msg: "{{ none }}"}
    - debug: {msg: "a{{ none }}"}
    - debug: {msg: "{% if f %}x{% endif %}"}
    - debug: {msg: "{{ (1, 2) }}"}
    - debug: {msg: "{{ 'None' }}"}
    - debug: {msg: "{{ 'true' }}"}
    - debug: {msg: " {{ l }}"}
    - debug: {msg: "{{ s }}\n"}
    - debug: {msg: "{{ n + 1 }}\n"}
    - debug: {msg: "{{ [1, missing] }}"}
    - debug: {msg: "{{ d.keys() }}"}
    - debug: {msg: "{% macro m() %}{{ n }}{% endmacro %}{{ m() * 2 }}"}
    - debug: {msg: "{% set x %}{{ n }}{% endset %}{{ x * 2 }}"}
    - debug: {msg: "{{ [lookup('template', 'number.j2')] }}"}
    - template: {src: number.j2, dest: /a}
