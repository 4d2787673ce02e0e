about: The rendered config is valid TOML, but containerd refuses mirrors beside config_path.
playbook: site.yml
inventory: hosts.ini
