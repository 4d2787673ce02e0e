- name: Install the container runtime
  hosts: nodes
  become: true
  tasks:
    - name: Prefer the vendor's package
      block:
        - name: Install the vendor's package
          ansible.builtin.package:
            name: containerd.io
      rescue:
        - name: Install the system's own package
          ansible.builtin.package:
            name: containerd
