- hosts: web1
  gather_facts: false
  ignore_errors: true
  vars:
    sites:
      shop: {ports: [80, 443], owner: {name: ana}}
      blog: {ports: [8080], owner: {name: bo}}
      idle: {ports: [], owner: {}}
    links:
      - {vifs: [{id: 1}, {id: 2}]}
      - {up: false, vifs: []}
  tasks:
    - debug: {msg: "{{ item }}"}
      with_community.general.dependent:
        - site: sites
        - port: item.site.value.ports
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[1, 2]), dict(b='[item.a + 3, item.a + 6]'), dict(c={'x': 1})) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a='range(2) | list'), dict(b='links[item.a].vifs')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a='links | map(attribute=\"up\", default=1)')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[]), dict(b='missing')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[1]), dict(b='missing')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[1]), dict(b='item.b')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a='1 + 1')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a='\"text\"')) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=1)) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[1]), dict(a=[2])) }}"}
    - debug: {msg: "{{ query('community.general.dependent', dict(a=[1], b=[2])) }}"}
    - debug: {msg: "{{ query('community.general.dependent', [1]) }}"}
    - debug: {msg: "{{ query('community.general.dependent') }}"}
