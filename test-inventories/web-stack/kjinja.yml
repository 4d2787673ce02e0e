about: A healthy project with scenarios and expectations, to try render, snapshot, diff and explain on.
playbook: site.yml
inventory: inventory/production.ini

scenarios:
  production:
    expect:
      - task: Install the web server
        args: {name: nginx}
      - task: Let the web server reach the app under SELinux
        status: skipped
      - file: /etc/shop/app.yaml
        hosts: web2
        path: server.workers
        equals: 16

  rocky:
    os: rocky-9
    vars:
      app_port: 9090
    expect:
      - task: Let the web server reach the app under SELinux
      - file: /etc/nginx/conf.d/shop.conf
        contains: "127.0.0.1:9090"
