- hosts: h1
  gather_facts: false
  tasks:
    - shell: |
        one \
          --two  three chdir=/a
         four

        echo "a\nb" a\=b {# a comment #} {% if true %} x=y {% endif %}
    - command: echo 'it'"'"'s' stdin="a b" creates=/x=y
    - file: path=\x41\u00e9\101\d owner="\"" group= mode=={{ 1  +  1 }}
    - file: "path=/a\nowner=b\tgroup=c "
