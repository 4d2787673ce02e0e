- name: Install the web server
  package: {name: nginx}

- name: Ask for the version
  command: shop --version
  register: version
  changed_when: false

- name: Ask who is there
  stat: {path: /etc/shop}
  register: folder

- name: Download the shop
  get_url: {url: "{{ mirror }}/shop-{{ channel }}.tar.gz", dest: /opt/shop.tar.gz}

- name: Write the settings
  template: {src: settings.j2, dest: /etc/shop/settings}

- name: Write the notes
  copy:
    dest: "/etc/shop/notes for a:b.txt"
    content: "token {{ shop_token }}\nthere {{ folder.stat.exists }}\nrole {{ role_path }}\n"

- name: Warm the cache
  command: shop --warm
  when: "'canary' in group_names"

- name: Never run, by its tag
  debug: {msg: "{{ skipped_typo }}"}
  tags: slow

- name: Known to the baseline
  debug: {msg: "{{ old_typo }}"}

- name: Ignored on its line  # kjinja: ignore[undefined-variable]
  debug: {msg: "{{ first_ignored }}"}

# kjinja: ignore[wrong-type, undefined-variable]
- name: Ignored from above
  debug: {msg: "{{ second_ignored }}"}

- name: Ignored in its template
  template: {src: broken.j2, dest: /etc/shop/broken}

- name: Only a warning, by its rule's level
  debug: {msg: "{{ {'a': 1}.b }}"}

- name: Refuse a retired shop
  assert: {that: not retired | default(false), fail_msg: the shop is retired}
