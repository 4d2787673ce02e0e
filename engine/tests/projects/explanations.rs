use insta::assert_snapshot;
use kjinja_engine::text::Colors;
use serde_json::json;

use crate::fixture::report;

fn explained(project: &str, settings: serde_json::Value) -> String {
    report(project, settings).findings.iter().map(|finding| finding.to_text(Colors::Plain)).collect()
}

#[test]
fn the_host_whose_fact_is_empty_is_named_among_many() {
    let project = r#"
#- hosts.ini
node[1:40]
#- site.yml
- hosts: all
  vars:
    line: "{% for host in groups.all %}{{ hostvars[host].ansible_default_ipv4.address }} {% endfor %}"
    block: "hosts: {{ line }}"
  tasks:
    - debug: {msg: "{{ block }}"}"#;
    assert_snapshot!(explained(project, json!({"faults": ["no-default-route:node27"]})), @r#"
    error[undefined-attribute]: on node27, `hostvars[host].ansible_default_ipv4` is an empty dict, so it has no `address`
     --> site.yml:3:43
      |
    3 |     line: "{% for host in groups.all %}{{ hostvars[host].ansible_default_ipv4.address }} {% endfor %}"
      |                                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ `hostvars[host].ansible_default_ipv4` is {}
      |
      = hosts: node1, node2, node3, node4, node5 and 35 more
      = task: debug (site.yml:6)
      = value: `ansible_default_ipv4` of node27 is {}, a fact (ubuntu-24.04, no-default-route)
      = via: `block` (site.yml:4) -> `line` (site.yml:3)
      = help: node27 has nothing to report for `ansible_default_ipv4`: correct that host, or add `| default(...)`
    "#);
}

#[test]
fn a_loop_over_a_dict_shows_the_dict_and_the_fix() {
    let project = r#"
#- group_vars/all.yml
mirrors: {"registry.lab:5000": http}
#- site.yml
- {hosts: all, roles: [mirror]}
#- roles/mirror/tasks/main.yml
- file:
    path: >-
      /etc/mirrors/{{
        item.key }}
  with_items: "{{ mirrors }}""#;
    assert_snapshot!(explained(project, json!({"ansible_version": "2.18"})), @r#"
    error[undefined-attribute]: with this `mirrors`, `item` is a string, so it has no `key`
     --> group_vars/all.yml:1:1
      |
    1 | mirrors: {"registry.lab:5000": http}
      | ^^^^^^^ `mirrors` is set here
      |
     ::: roles/mirror/tasks/main.yml:4:9
      |
    4 |         item.key }}
      |         -------- `item` is "registry.lab:5000"
    5 |   with_items: "{{ mirrors }}"
      |               --------------- the loop walks a dict
      |
      = host: web1
      = task: file (roles/mirror/tasks/main.yml:1)
      = value: `mirrors` is {"registry.lab:5000": "http"}, from group_vars at group_vars/all.yml:1
      = from: site.yml:1
      = help: `with_items` walks a dict's keys; `with_dict` gives `item.key` and `item.value`
    "#);
}

#[test]
fn a_failed_assertion_shows_the_values_that_it_read() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - assert: {that: [replicas | int is odd], fail_msg: "use an odd number"}"#;
    assert_snapshot!(explained(project, json!({"extra_vars": ["replicas=2"]})), @r#"
    error[assertion-failed]: with this `replicas`, this assertion fails: use an odd number
     --> --extra-vars:1:1
      |
    1 | replicas=2
      | ^^^^^^^^ `replicas` is set here
      |
     ::: site.yml:3:23
      |
    3 |     - assert: {that: [replicas | int is odd], fail_msg: "use an odd number"}
      |                       ---------------------
      |
      = host: web1
      = task: assert (site.yml:3)
      = value: `replicas` is "2", from --extra-vars
    "#);
}

#[test]
fn a_value_from_a_no_log_task_is_never_shown() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - {set_fact: {login: "{{ 'hunter' ~ 2 }}"}, no_log: true}
    - debug: {msg: "{{ login.user }}"}
    - copy: {dest: /etc/login, content: "{{ login | upper }}"}"#;
    let whole = serde_json::to_string(&report(project, json!({"keep_files": true, "keep_tasks": true}))).unwrap();
    assert!(whole.contains("a string that is secret") && !whole.to_lowercase().contains("hunter2"), "{whole}");
}

#[test]
fn what_newer_versions_reject_comes_with_its_repair() {
    let project = r#"#- site.yml
- hosts: all
  name: "Deploy to {{ inventory_hostname }}"
  vars: {ports: "{ {% for name in ['web'] %}'{{ name }}': 80{% endfor %} }"}
  tasks:
    - debug: {msg: "{{ ports.web }}"}
    - {ping: , when: "groups.get('all')"}
    - {ping: , when: groups.all}"#;
    let repairs = |version: &str| {
        let findings = crate::fixture::report(project, json!({"ansible_version": version})).findings;
        findings.into_iter().map(|finding| finding.help.unwrap_or_default()).collect::<Vec<_>>()
    };
    assert_eq!(repairs("2.18"), [""; 0]);
    assert_eq!(
        repairs("2.19"),
        [
            "a play's name has no host's variables; remove it, or add `| default(...)`",
            "from Ansible 2.19, text that looks like a dict stays text: build it in one `{{ }}`, or add `| from_yaml`",
            "write `groups.get('all') is truthy`",
            "write `groups.all | length > 0`",
        ]
    );
}

#[test]
fn a_broken_connection_variable_is_one_finding_and_hides_no_other() {
    let project = "#- hosts.ini
web1 ansible_user='{{ deploy_user }}'
#- site.yml
- hosts: all
  tasks:
    - set_fact: {port: 80}
    - debug: {msg: '{{ port.number }}'}";
    let findings = crate::fixture::report(project, json!({})).findings;
    let shown: Vec<_> = findings.iter().map(|finding| (&*finding.place.file, &*finding.message)).collect();
    assert_eq!(
        shown,
        [("hosts.ini", "`deploy_user` is undefined"), ("site.yml", "`port` is an integer, so it has no `number`")]
    );
}
