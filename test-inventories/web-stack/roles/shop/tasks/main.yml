- name: Install the web server
  ansible.builtin.package:
    name: nginx

- name: Download the app
  ansible.builtin.get_url:
    url: "{{ app_url }}"
    dest: /opt/shop.tar.gz
    mode: "0644"

- name: Configure the app
  ansible.builtin.template:
    src: app.yaml.j2
    dest: /etc/shop/app.yaml
    mode: "0644"

- name: Configure the web server
  ansible.builtin.template:
    src: shop.conf.j2
    dest: /etc/nginx/conf.d/shop.conf
    mode: "0644"

- name: Let the web server reach the app under SELinux
  ansible.builtin.command: setsebool -P httpd_can_network_connect on
  when: ansible_facts.os_family == 'RedHat'
