- hosts: web1
  gather_facts: false
  ignore_errors: true
  vars: {nothing: null}
  tasks:
    - {debug: {msg: a}, vars: {ansible_host: "{{ nope }}"}}
    - {debug: {msg: a}, vars: {ansible_host: "{{ nope }}"}, when: false}
    - {debug: {msg: a}, vars: {ansible_host: "{{ nope }}", ansible_ssh_host: 192.0.2.1}}
    - {command: id, vars: {ansible_user: "{{ nope }}"}}
    - {command: id, vars: {ansible_password: "{{ nope }}"}}
    - {command: id, vars: {ansible_ssh_pass: "{{ nope }}"}}
    - {command: id, vars: {ansible_ssh_private_key_file: "{{ nope }}"}}
    - {command: id, vars: {ansible_connection: "{{ nope }}"}}
    - {command: id, vars: {ansible_become_user: "{{ nope }}"}}
    - {command: id, vars: {ansible_become_password: "{{ nope }}"}}
    - {command: id, vars: {ansible_become_pass: "{{ nope }}"}}
    - {command: id, vars: {ansible_become_password: "{{ nope }}"}, become: true}
    - {command: id, vars: {ansible_become: maybe}}
    - {command: id, vars: {ansible_become: "{{ 1 == 1 }}", ansible_port: "{{ 22 }}", ansible_user: "{{ omit }}"}}
    - {command: id, vars: {ansible_port: abc}}
    - {command: id, vars: {ansible_port: ""}}
    - {command: id, vars: {ansible_user: "{{ item }}"}, loop: [a, b]}
    - {command: id, delegate_to: "{{ '' }}"}
    - {command: id, delegate_to: "{{ '' }}", when: false}
    - debug: {msg: "{{ [ansible_timeout, ansible_ssh_timeout, ansible_shell_executable, ansible_pipelining, ansible_ssh_pass | default('-')] }}"}
    - debug: {msg: "{{ [ansible_ssh_pass, ansible_private_key_file, ansible_become_pass | default('-')] }}"}
      vars: {ansible_password: p, ansible_ssh_private_key_file: k, ansible_become_password: q}
    - {debug: {msg: "{{ [ansible_host, ansible_connection] }}"}, delegate_to: localhost}
    - {debug: {msg: "{{ [inventory_hostname, inventory_hostname_short] }}"}, vars: {inventory_hostname: other.example}}
