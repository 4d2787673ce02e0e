- name: Point the container runtime at the site's registries
  hosts: nodes
  become: true
  roles:
    - runtime
