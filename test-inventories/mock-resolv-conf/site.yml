- name: Use the cluster's DNS
  hosts: nodes
  become: true
  vars:
    name_servers: [192.0.2.53, 192.0.2.54]
  tasks:
    - name: Write the resolver's settings
      ansible.builtin.copy:
        dest: /etc/resolv.conf
        mode: "0644"
        content: |
          {% for server in name_servers %}
          nameserver {{ server }}
          {% endfor %}
