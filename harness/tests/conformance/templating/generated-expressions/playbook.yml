- hosts: all
  gather_facts: false
  ignore_errors: true
  vars:
    day: 2024-02-29
    nothing: null
  tasks:
    - debug: {msg: "{{ [-12345678901234567890, 10 ** 40] }}"}
    - debug: {msg: "{{ ['<' | e] }}"}
    - debug: {msg: "{{ {day: 1} }}"}
    - debug: {msg: "{{ true | ternary(1, 'a' | from_json) }}"}
    - debug: {msg: "{{ ['a'] | map('from_json') | map('default', 1) | list }}"}
    - debug: {msg: "{{ [] | select('eq', missing) | list }}"}
    - debug: {msg: "{{ [1][missing] | default(2) }}"}
    - debug: {msg: "{{ missing | pprint | length > 0 }}"}
    - debug: {msg: "{{ [1] | zip_longest([2], fillvalue=missing) | list | length }}"}
    - debug: {msg: "{{ missing | community.general.dict_kv('k') | length }}"}
    - debug: {msg: "{{ [missing | json_query('[].name')] }}"}
    - debug: {msg: "{{ [nothing | urlsplit('hostname')] }}"}
    - debug: {msg: "{{ [true | ansible.utils.ipaddr] }}"}
    - debug: {msg: "{{ [false | ansible.utils.network_in_network(false), ['10.0.0.1', 'x'] | ansible.utils.reduce_on_network('y')] }}"}
    - debug: {msg: "{{ ['192.0.2.11' | ansible.utils.ipcut(2), '192.0.2.11' | ansible.utils.ipcut(-10), '2001:db8::1' | ansible.utils.ipcut(20)] }}"}
    - debug: {msg: "{{ '10.0.0.0/30' | ansible.utils.ip4_hex }}"}
    - debug: {msg: "{{ [[1, 2] | ansible.utils.index_of('in', 2), {} | ansible.utils.to_paths] }}"}
    - debug: {msg: "{{ ['500ms' | community.general.to_days] }}"}
    - debug: {msg: "{{ [{'a': 1}] | community.general.remove_keys(target=[nothing]) }}"}
