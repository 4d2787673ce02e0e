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
  tasks:
    - debug: {msg: "{% for x in [1] %}{{ n | default('unset') }}{% endfor %}{% set n = 1 %}"}
    - debug: {msg: "{% macro m() %}{{ x }}{% endmacro %}{% set x = 'a' %}{{ m() }}{% set x = 'b' %}{{ m() }}"}
    - debug: {msg: "{% set todo = [1] %}{% for x in todo if x < 3 %}{% set _ = todo.append(x + 1) %}{% endfor %}{{ todo }}"}
    - debug: {msg: "{% set seen = [] %}{% for x in 'abab' if x not in seen %}{{ loop.index }}{{ x }}{% set _ = seen.append(x) %}{% endfor %}"}
    - debug: {msg: "{% for k, v in d.items() %}{% set _ = d.update({k ~ 'x': v}) %}{% endfor %}"}
    - debug: {msg: "{% set add = l.append %}{% set _ = add(3) %}{{ l }}"}
    - debug: {msg: "{% for x in l %}n{{ loop | length }}{% endfor %}"}
    - debug: {msg: "{% for x in l %}{% set loop = 1 %}{% endfor %}"}
    - debug: {msg: "{% set ns = namespace() %}{% set ns.a, ns.b = 'x', 'y' %}{{ ns.a }}{{ ns['b'] }}"}
    - debug: {msg: "{% for (a, b), c in [('ab', 'c')]: %}{{ a }}{{ b }}{{ c }}{% endfor %}"}
    - debug: {msg: "{% print s, n %}"}
    - debug: {msg: "{{ n is defined if t else 1 }}"}
    - debug: {msg: "{{ [n is odd - 1, n is not in l, - - n] }}"}
    - debug: {msg: "v{{ 0xffffffffffffffffffffffffffffffffff }} {{ 340282366920938463463374607431768211456 }}"}
    - template: {src: module.j2, dest: /a}
    - template: {src: child.j2, dest: /a}
    - template: {src: chosen-parent.j2, dest: /a}
    - template: {src: closed-include.j2, dest: /a}
    - template: {src: changes.j2, dest: /a}
    - template: {src: line-statements.j2, dest: /a}
    - template: {src: only-blank.j2, dest: /a}
    - template: {src: only-omit.j2, dest: /a}
    - template: {src: only-range.j2, dest: /a}
    - template: {src: header-part.j2, dest: /a}
    - template: {src: macro-text.j2, dest: /a}
