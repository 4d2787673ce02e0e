use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::check;

#[test]
fn a_template_unit_needs_an_instance_to_start() {
    let project = r#"
#- hosts.ini
web1 tunnel=
web2 tunnel=office
#- site.yml
- hosts: all
  tasks:
    - systemd: {name: "tunnel@{{ tunnel }}.service", state: started}
    - command: sudo systemctl enable --now getty@
    - {service: {name: a@.service, state: restarted}, ignore_errors: true}
    - systemd: {name: tunnel@.service, enabled: true}
    - shell: systemctl start b@.service || true
"#;
    assert_snapshot!(check(project, json!({})), @r"
    site.yml:3:23 error missing-instance [web1] `tunnel@.service` is a template unit, which systemd cannot start without an instance name
    site.yml:4:16 error missing-instance [web1 web2] `getty@` is a template unit, which systemd cannot start without an instance name
    site.yml:5:24 warning missing-instance [web1 web2] `a@.service` is a template unit, which systemd cannot start without an instance name
    ");
}
