- name: Serve the shop
  hosts: web
  become: true
  roles:
    - shop
