# The facts that every built-in system shares, without their `ansible_` prefix. `shape.rs` explains the tags.

common:
  system: Linux
  service_mgr: systemd
  userspace_bits: "64"
  is_chroot: false
  distribution_file_parsed: !maybe true
  distribution_file_path: !maybe
  distribution_file_variety: !maybe
  distribution_minor_version: !maybe
  distribution_cpe_name: !any
  kernel_version: !text
  machine_id: !text
  fips: !bool false
  local: {...: !any {}}
  lsb: {...: !any }
  cmdline: {...: !any }
  proc_cmdline: {...: !any }
  dns: {nameservers: !list , ...: !any }
  env:
    HOME: !text /root
    USER: !text root
    LOGNAME: !text root
    PATH: !text /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    PWD: !text
    SHELL: !text /bin/bash
    ...: !any {}
  user_id: !text root
  user_uid: !int 0
  user_gid: !int 0
  user_dir: !text /root
  user_shell: !text /bin/bash
  user_gecos: !text root
  real_user_id: !int 0
  real_group_id: !int 0
  effective_user_id: !int 0
  effective_group_id: !int 0
  selinux_python_present: !bool true
  system_capabilities: !any
  system_capabilities_enforced: !text
  ssh_host_key_dsa_public: !maybe
  ssh_host_key_dsa_public_keytype: !maybe
  ssh_host_key_ecdsa_public: !maybe
  ssh_host_key_ecdsa_public_keytype: !maybe
  ssh_host_key_ed25519_public: !maybe
  ssh_host_key_ed25519_public_keytype: !maybe
  ssh_host_key_rsa_public: !maybe
  ssh_host_key_rsa_public_keytype: !maybe
  hostnqn: !text
  iscsi_iqn: !text
  fibre_channel_wwn: !list
  loadavg: {1m: !any , 5m: !any , 15m: !any }
  systemd: !maybe
  date_time:
    year: !text
    month: !text
    weekday: !text
    weekday_number: !text
    weeknumber: !text
    day: !text
    hour: !text
    minute: !text
    second: !text
    epoch: !text
    epoch_int: !text
    date: !text
    time: !text
    iso8601: !text
    iso8601_micro: !text
    iso8601_basic: !text
    iso8601_basic_short: !text
    tz: !text
    tz_dst: !text
    tz_offset: !text

  interfaces: [lo, !rest [eth0]]
  default_ipv6: {...: !any {}}
  all_ipv6_addresses: !list []
  locally_reachable_ips: {ipv4: !list , ipv6: !list }
  lo:
    device: lo
    active: true
    type: loopback
    mtu: !int 65536
    ipv4: {address: 127.0.0.1, broadcast: "", netmask: 255.0.0.0, network: 127.0.0.0, prefix: "8"}
    ...: !any

  memtotal_mb: !int 7940
  memfree_mb: !int 6800
  swaptotal_mb: !int 0
  swapfree_mb: !int 0
  memory_mb:
    real: {total: !int 7940, used: !int 1140, free: !int 6800}
    nocache: {used: !int 540, free: !int 7400}
    swap: {total: !int 0, used: !int 0, free: !int 0, cached: !int 0}
  processor: !list
  processor_count: !int 1
  processor_cores: !int 4
  processor_threads_per_core: !int 1
  processor_vcpus: !int 4
  processor_nproc: !int 4
  flags: !maybe
  mounts: !list
  devices: !dict
  device_links: !dict
  lvm: !maybe
  uptime_seconds: !int
  form_factor: !text
  system_vendor: !text
  bios_date: !text
  bios_vendor: !text
  bios_version: !text
  board_asset_tag: !text
  board_name: !text
  board_serial: !text
  board_vendor: !text
  board_version: !text
  chassis_asset_tag: !text
  chassis_serial: !text
  chassis_vendor: !text
  chassis_version: !text
  product_name: !text
  product_serial: !text
  product_uuid: !text
  product_version: !text

  virtualization_type: !text kvm
  virtualization_role: !text guest
  virtualization_tech_guest: !list [kvm]
  virtualization_tech_host: !list []

# By a distribution's `security`.
selinux:
  apparmor: {status: disabled}
  selinux:
    status: !text enabled
    mode: !text enforcing
    config_mode: !text enforcing
    type: !text targeted
    policyvers: !int
apparmor:
  apparmor: {status: !text enabled}
  selinux: {status: !text disabled, ...: !any {}}
neither:
  apparmor: {status: disabled}
  selinux: {status: !text disabled, ...: !any {}}

# What a default route holds beside its address.
routes:
  default_ipv4:
    interface: !text eth0
    alias: !text eth0
    type: !text ether
    mtu: !int 1500
    macaddress: !text
    netmask: !text 255.255.255.0
    prefix: !text "24"
    network: !text
    broadcast: !text
    gateway: !text
  default_ipv6:
    interface: !text eth0
    type: !text ether
    mtu: !int 1500
    macaddress: !text
    prefix: !text "64"
    scope: !text global
    gateway: !text
