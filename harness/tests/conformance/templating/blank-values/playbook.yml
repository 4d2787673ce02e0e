- hosts: web1
  gather_facts: false
  ignore_errors: true
  tasks:
    - debug: {msg: "{{ ['a' if false, 'b'] | join(',') }}"}
    - debug: {msg: "{{ ['a' if false, 'b'] | flatten | unique | reverse | join(',') }}"}
    - debug: {msg: "{{ ['a' if false, 'b'] | map('upper') | list }}"}
    - debug: {msg: "{{ [['a' if false, 'b'] | reject('eq', '') | list | length, ['a' if false] | difference(['']) | length] }}"}
    - debug: {msg: "{{ ['%s-%s' | format('a' if false, 'b'), 'x' | replace('x', 'a' if false)] }}"}
    - debug: {msg: "{{ [('a' if false) | ternary(1, 2), ('a' if false) is iterable] }}"}
    - debug: {msg: "{{ [query('items', ['a' if false, 'b']) | length] }}"}
    - debug: {msg: "{{ ('a' if false) | int }}"}
    - debug: {msg: "{{ ['a' if false] | to_json }}"}
