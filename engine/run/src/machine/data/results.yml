# What modules return, by their documentation. `shape.rs` explains the tags. Every result also has `changed`, and an
# unknown rest. A usual value is given only where a module that succeeds implies it.

command shell raw script expect win_command win_shell:
  rc: !int 0
  stdout: !text
  stdout_lines: !list
  stderr: !text
  stderr_lines: !list

stat win_stat:
  changed: false
  stat:
    exists: !bool
    path: !arg path
    isdir: !maybe-bool
    isreg: !maybe-bool
    islnk: !maybe-bool
    readable: !maybe-bool
    writeable: !maybe-bool
    executable: !maybe-bool
    checksum: !maybe
    mode: !maybe
    size: !maybe
    ...: !any

find:
  changed: false
  files: !list
  matched: !int
  examined: !int

slurp:
  changed: false
  content: !text
  encoding: base64
  source: !arg src

copy template assemble:
  dest: !arg dest
  checksum: !text

get_url:
  url: !arg url
  dest: !text
  msg: !text
  status_code: !int

uri:
  url: !arg url
  status: !int
  msg: !text
  redirected: !bool
  elapsed: !int

tempfile:
  changed: true
  path: !text

systemd systemd_service:
  name: !arg name
  status: {...: !any }

user:
  name: !arg name
  home: !text
  uid: !int
  group: !int
  shell: !text

group:
  name: !arg name
  gid: !int

git:
  after: !text

pause:
  changed: false
  user_input: !text

wait_for wait_for_connection:
  changed: false
  elapsed: !int

reboot:
  rebooted: !bool true
  elapsed: !int

async_status:
  ansible_job_id: !arg jid
  finished: !any

ping:
  changed: false
  ping: !text pong

package_facts:
  changed: false
  ansible_facts: {packages: {...: !any }}

service_facts:
  changed: false
  ansible_facts: {services: {...: !any }}

mount_facts:
  changed: false
  ansible_facts: {mount_points: {...: !any }, aggregate_mounts: !list }

listen_ports_facts:
  changed: false
  ansible_facts: {tcp_listen: !list , udp_listen: !list }
