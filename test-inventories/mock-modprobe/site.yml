- name: Load connection tracking
  hosts: nodes
  become: true
  tasks:
    - name: Try the module of older kernels
      ansible.builtin.command: modprobe nf_conntrack_ipv4
      register: older_module
      ignore_errors: true

    - name: Load the module that replaced it
      ansible.builtin.command: modprobe nf_conntrack
      when: older_module is failed
