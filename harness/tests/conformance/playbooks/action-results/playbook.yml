- hosts: web1
  gather_facts: false
  ignore_errors: true
  vars:
    unsafe_name: !unsafe undef() | mandatory
  tasks:
    - {set_stats: {data: {a: 1}}, register: r}
    - debug: {msg: "{{ [r.ansible_stats, r.changed] }}"}
    - {set_stats: {data: {a: 1}, per_host: "yes", aggregate: false}, register: r}
    - debug: {msg: "{{ r.ansible_stats }}"}
    - set_stats: {data: [1]}
    - set_stats: {data: {a-b: 1}}
    - {command: id, changed_when: nope, register: r}
    - debug: {msg: "{{ [r.failed, r.changed, r.stdout, 'changed_when_result' in r, 'failed_when_result' in r] }}"}
    - {command: id, failed_when: nope, register: r}
    - debug: {msg: "{{ [r.failed, r.changed, r.stdout, 'failed_when_result' in r] }}"}
    - {command: id, changed_when: nope, failed_when: false, register: r}
    - debug: {msg: "{{ r.failed }}"}
    - debug: {var: "{{ unsafe_name }}"}
    - {debug: {msg: "{{ item }}"}, with_indexed_items: {a: 1}}
    - set_fact: {class: 1}
    - set_fact: {none: 1}
    - set_fact: {"not": 1}
    - set_fact: {print: 1}
    - debug: {msg: "{{ ('%r' | format(nope)).startswith('AnsibleUndefined') }}"}
    - debug: {msg: "{{ '%s' | format(nope) }}"}
- hosts: web1
  gather_facts: false
  tasks:
    - block:
        - import_role: {name: strict}
      rescue:
        - debug: {msg: "{{ [ansible_failed_task.name, ansible_failed_result.argument_spec_data, ansible_failed_result.argument_errors] }}"}
        - debug: {msg: "{{ ansible_failed_result.validate_args_context | combine({'path': ansible_failed_result.validate_args_context.path | basename}) }}"}
- hosts: web
  gather_facts: false
  ignore_errors: true
  tasks:
    - {pause: {seconds: 0}, register: paused}
    - debug: {msg: "{{ paused is defined }}"}
    - {add_host: {name: added}, register: added, run_once: true}
    - debug: {msg: "{{ added is defined }}"}
- hosts: web1
  gather_facts: false
  ignore_errors: true
  tasks:
    - {command: "{{ item.x }}", loop: [{x: id}, {}, {x: id}], register: r}
    - debug: {msg: "{{ r.keys() | sort }}"}
    - {command: "{{ item + 1 }}", loop: [1, a, 2], register: r}
    - debug: {msg: "{{ r.keys() | sort }}"}
    - {command: id, loop: [1, 2], when: item.x, register: r}
    - debug: {msg: "{{ r.keys() | sort }}"}
    - {include_tasks: "{{ item.x }}", loop: [1], register: r, when: false}
    - {debug: {msg: "{{ item }}"}, loop: [1, "{{ omit }}"]}
    - assert: {}
    - assert: {that: []}
    - assert: {that: true, fail_msg: {a: 1}}
    - assert: {that: true, success_msg: [1, a]}
    - assert: {that: true, quiet: maybe}
    - debug: {msg: a, verbosity: x}
    - debug: {var: [a]}
    - set_fact: {a: 1, cacheable: maybe}
    - set_fact: {cacheable: true}
    - add_host: {name: h, groups: {a: 1}}
    - include_vars: {file: playbook.yml, depth: 1}
    - {command: id, module_defaults: {file: {path: "{{ nope }}"}}}
