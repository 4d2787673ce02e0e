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
    boom: "{{ 1 / 0 }}"
    half: "{{ [1, missing] }}"
    blank: "{{ 'a' if f }}"
  tasks:
    # Filters, tests, calls and variables
    - debug: {msg: "{{ n | default(nothing | length) }}"}
    - debug: {msg: "{{ (nothing | length) | default(1) }}"}
    - debug: {msg: "{{ t | ternary(1, s is divisibleby(2)) }}"}
    - debug: {msg: "{{ t | ternary(1, lookup('file', 'absent')) }}"}
    - debug: {msg: "{{ t | ternary(1, boom) }}"}
    - debug: {msg: "{{ t | ternary(1, 1 / 0) }}"}
    - debug: {msg: "{{ boom is defined }}"}
    - debug: {msg: "{% set _ = l.remove(7) %}done"}
    - debug: {msg: "{% set _ = l.append(missing) %}{{ l | length }}"}
    - debug: {msg: "{% macro m() %}{{ missing }}{% endmacro %}{{ m() | default(1) }}"}
    - debug: {msg: "{% set x %}{{ missing }}{% endset %}done"}
    - debug: {msg: "{{ half[0] }}"}
    - debug: {msg: "{{ d.get('a', missing) }}"}
    - debug: {msg: "{{ l[missing] | default(1) }}"}
    - debug: {msg: "{{ hostvars[missing] | default(1) }}"}
    # A filter that does not exist
    - debug: {msg: "{{ f and s | no_such_filter }}"}
    - debug: {msg: "{{ 1 if t else s | no_such_filter }}"}
    - debug: {msg: "{% if f %}{% for x in l %}{{ x is no_such_test }}{% endfor %}{% endif %}"}
    # An if without an else
    - debug: {msg: "{{ 'a' if f }}"}
    - debug: {msg: "x{{ blank }}"}
    - debug: {msg: "x{{ ['a' if f] }}"}
    - debug: {msg: "x{{ ('a' if f) | default('b') }}"}
    - debug: {msg: "{{ ('a' if f) ~ 'b' }}"}
    - debug: {msg: "{{ ('a' if f) + 'b' }}"}
    - debug: {msg: "{{ ['a' if f, 'b'] | select | join }}"}
    # Conditions
    - {debug: {msg: ran}, when: "t if t else f"}
    - {debug: {msg: ran}, when: "t, f"}
    - {debug: {msg: ran}, when: "'{{ n }}' == 5"}
    - {debug: {msg: ran}, when: "{{ nothing }}"}
    - {debug: {msg: ran}, when: "{{ 'n > 2' }}"}
    - {debug: {msg: ran}, when: "{% if t %}true{% endif %}"}
    - {debug: {msg: ran}, when: "missing is not defined and missing"}
    - {debug: {msg: ran}, when: "'a\\nb' | length == 3"}
