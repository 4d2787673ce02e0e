- name: List every machine, once for the whole cluster
  ansible.builtin.set_fact:
    host_lines: |
      {% for host in groups['all'] %}
      {{ hostvars[host].ansible_facts.default_ipv4.address }} {{ host }}.{{ cluster_domain }} {{ host }}
      {% endfor %}
  run_once: true

- name: Add the list to the hosts file
  ansible.builtin.blockinfile:
    path: /etc/hosts
    block: "{{ host_lines }}"
