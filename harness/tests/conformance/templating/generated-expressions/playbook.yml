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
    - debug: {msg: "{{ [nothing | community.general.from_csv(fieldnames=['x']), 2.5 | community.general.from_csv] }}"}
    - debug: {msg: "{{ [false | ansible.utils.index_of('eq', 1), 'a,b' | ansible.utils.index_of('eq', 'b'), [1, none] | ansible.utils.index_of('in', none)] }}"}
    - debug: {msg: "{{ (1, 2) | ansible.utils.index_of('eq', 1) }}"}
    - debug: {msg: "{{ [({1: 'a', 0: {'b': 1}} | ansible.utils.to_paths).keys() | list, [] | ansible.utils.to_paths] }}"}
    - debug: {msg: "{{ {'a': {1: 2}} | ansible.utils.to_paths }}"}
    - debug: {msg: "{{ [{'a': [1]}] | community.general.lists_mergeby([{'a': [2]}], 'a') }}"}
    - debug: {msg: "{{ {'a': 1}.values() | community.general.lists_union([2]) }}"}
    - debug: {msg: "{{ ['ab' | community.general.lists_difference(['b']), [] | community.general.lists_intersect({'a': 1})] }}"}
    - debug: {msg: "{{ {'a': 1} | ansible.utils.remove_keys([missing]) }}"}
    - debug: {msg: "{{ [nothing | ansible.utils.ipsubnet(8)] }}"}
    - debug: {msg: "{{ [nothing | ansible.utils.network_in_network('10.0.0.1')] }}"}
    - debug: {msg: "{{ [[none, '10.0.0.1'] | ansible.utils.reduce_on_network('10.0.0.0/8')] }}"}
    - debug: {msg: "{{ [nothing | ansible.utils.slaac('52:54:00:12:34:56')] }}"}
    - debug: {msg: "{{ '10.0.0.0/30' | ansible.utils.nthhost(-5) }}"}
    - debug: {msg: "{{ ['::/96' | ansible.utils.network_in_network('10.0.0.1'), '::/0' | ansible.utils.network_in_usable('10.0.0.1')] }}"}
    - debug: {msg: "{{ [2.5 | ansible.utils.ipsubnet(8)] }}"}
    - debug: {msg: "{{ ['10.0.0.1:80/a' | urlsplit('scheme')] }}"}
    - debug: {msg: "{{ [nothing is uri] }}"}
    - debug: {msg: "{{ [5[1:] is defined] }}"}
    - debug: {msg: "{{ day.replace(day=nothing) }}"}
    - debug: {msg: "{{ [missing].count(1) }}"}
    - debug: {msg: "{{ [{'a': 1}] | rejectattr('b', 'in', []) | list }}"}
    - debug: {msg: "{{ ['a' | hash('sha3_256'), 'a' | hash('blake2b'), 'a' | hash('blake2s')] }}"}
    - debug: {msg: "{{ ['€é' | b64encode(encoding='cp1252'), 'gOk=' | b64decode(encoding='windows-1252'), 'é' | b64encode(encoding='utf-8-sig')] }}"}
    - debug: {msg: "{{ ['é☃'.encode('cp850', 'replace').decode('cp850'), 'é☃'.encode('utf-16').decode('utf-16'), 'é'.encode('latin-1').decode('utf-8', 'replace')] }}"}
    - debug: {msg: "{{ 'é'.encode('latin-1').decode() }}"}
    - debug: {msg: "{{ 'a' | b64encode(encoding='klingon') }}"}
    - debug: {msg: "{{ ['hunter2-pw' | register_secret | length, 'a hunter2-pw b' | mask_secrets, 'hunter2-pw' | mask_secrets(mask_placeholder='*')] }}"}
    - debug: {msg: "{{ ['abc' | register_secret(validation_action='ignore') | length, 'abcd' | register_secret | length, 'x abc abcd' | mask_secrets] }}"}
    - debug: {msg: "{{ range(12) | list | ansible.utils.fact_diff([0, 'x'] + range(2, 11) | list) }}"}
    - debug: {msg: "{{ [1e16 // 3.0, -1e16 // 3.0, 7.5 // -2, 1 // 0.1, 0.0 // -2] }}"}
    - debug: {msg: "{{ ['10.1.2.3/24' | ansible.utils.ipsubnet, '10.1.2.3/24' | ansible.utils.ipsubnet(22, 0)] }}"}
    - debug: {msg: "{{ [['10.0.0.0/18', '10.0.0.64/26'], ['10.0.0.0/18', '10.0.0.0/18'], ['10.0.70.1', '10.0.0.7/24']] | map('ansible.utils.cidr_merge', 'span') | list }}"}
    - debug: {msg: "{{ ['::' | ansible.utils.network_in_network('x'), ['x', '10.0.0.1'] | ansible.utils.reduce_on_network('0.0.0.0/8')] }}"}
