# What the kolla-ansible command passes, and the one setting that has no default.
kolla_action: deploy
CONFIG_DIR: "{{ playbook_dir }}/../etc/kolla"
kolla_internal_vip_address: 192.0.2.250
