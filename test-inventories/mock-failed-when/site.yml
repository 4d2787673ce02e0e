- name: Create the first account
  hosts: node1
  tasks:
    - name: Look for the admin account
      ansible.builtin.command: kubectl get users admin
      register: account
      changed_when: false
      failed_when: account.rc != 0 and 'NotFound' not in account.stderr

    - name: Create the admin account
      ansible.builtin.command: kubectl apply -f /etc/cluster/admin.yaml
      when: account.rc != 0
