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
    js: "{{ l | to_json }}"
    listed_js: "{{ [l | to_json] }}"
    span: "{{ range(3) }}"
  tasks:
    - debug: {msg: "{{ js | default(1) }}"}
    - debug: {msg: "{{ js ~ '' }}"}
    - debug: {msg: "{{ listed_js[0] }}"}
    - debug: {msg: "{{ [l] | map('to_json') | first }}"}
    - debug: {msg: "{{ l | ansible.builtin.to_json }}"}
    - debug: {msg: "[{{ s | to_json }}]"}
    - debug: {msg: "{{ l }} + {{ l }}"}
    - debug: {msg: "{{ none }}{{ l }}"}
    - debug: {msg: "{{ '' }}{{ l }}"}
    - debug: {msg: "{{ 1 > 0 }}\n"}
    - debug: {msg: "{{ none }}\n"}
    - debug: {msg: "{{ n }}\n\n"}
    - debug: {msg: "{{- n }}"}
    - debug: {msg: "{% set x %}{{ l }}{% endset %}{{ x is string }}"}
    - debug: {msg: "{% filter upper %}{{ range(2) }}{% endfilter %}"}
    - debug: {msg: "{% macro m() %}{{ span }}{% endmacro %}{{ m() }}"}
    - debug: {msg: "{{ [d.keys()] }}"}
    - debug: {msg: "{{ namespace }}"}
    - debug: {msg: "x{{ namespace(a=1) }}"}
    - debug: {msg: "{{ lookup('vars', '{{ key }}') }}"}
    - debug: {msg: "{{ lookup('vars', '{{ key }}' ~ '') }}"}
    - debug: {msg: "{{ [lookup('template', 'list.j2'), lookup('template', 'number.j2'), lookup('template', 'nothing.j2')] }}"}
    - debug: {msg: "{{ lookup('template', 'list.j2', convert_data=false) }}"}
    - debug: {msg: "{{ 'a\\'b' }}"}
    - debug: {msg: "#jinja2:variable_start_string:'[%', variable_end_string:'%]'\n[% n %] {{ n }}"}
