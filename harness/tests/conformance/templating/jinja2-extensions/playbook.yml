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
    - debug: {msg: "{% do l.append(3) %}{{ l }}"}
    - debug: {msg: "{% do missing %}done"}
    - debug: {msg: "{% for x in 'abc' %}{% if x == 'b' %}{% break %}{% endif %}{{ x }}{% endfor %}"}
    - debug: {msg: "{% for x in 'abc' %}{% if x == 'b' %}{% continue %}{% endif %}{{ x }}{% endfor %}"}
    - debug: {msg: "{% for x in 'ab' %}{% for y in 'cd' %}{{ x }}{{ y }}{% break %}{% endfor %}{% endfor %}"}
    - debug: {msg: "{% for x in 'ab' %}{% continue %}{% else %}none{% endfor %}."}
    - debug: {msg: "{% for x in 'ab' %}{{ x }}{% break %}{% else %}none{% endfor %}."}
