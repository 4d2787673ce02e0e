- hosts: all
  roles:
    - {role: shop, tags: shop}
