use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};

const PROJECT: &str = r#"
#- install.yml
- {hosts: all, roles: [base, app]}
#- app-only.yml
- {hosts: all, roles: [app]}
#- backup.yml
- {hosts: all, roles: [base, backup]}
#- remove.yml
- {hosts: "{{ node }}", roles: [remove]}
#- recover.yml
- {hosts: all, roles: [recover]}
#- roles/base/tasks/main.yml
- set_fact: {root: /srv}
#- roles/app/tasks/main.yml
- file: {path: "{{ root }}/app"}
#- roles/app/templates/unused.j2
{% if %}
#- roles/backup/tasks/main.yml
- ping:
#- roles/remove/tasks/main.yml
- ping:
#- roles/recover/tasks/main.yml
- debug: {msg: "{{ groups['broken'][0] }}"}
#- roles/lone/meta/main.yml
dependencies: [backup]
argument_specs: {main: {options: {size: {required: true}, owner: {}}}}
#- roles/lone/tasks/main.yml
- file: {path: "{{ root }}/lone/{{ size }}/{{ owner }}"}
- file: {path: "{{ nowhere }}"}"#;

#[test]
fn roles_run_inside_the_playbooks_that_use_them() {
    let summary = report(PROJECT, json!({"targets": ["roles"]})).summary;
    assert_eq!(summary.ran, ["backup.yml", "install.yml", "roles/lone"]);
    let skipped: Vec<_> =
        summary.skipped.iter().map(|skipped| format!("{}: {}", skipped.target, skipped.reason)).collect();
    assert_eq!(skipped, ["recover.yml: it needs the group `broken`", "remove.yml: it needs the variable `node`"]);
}

#[test]
fn a_lone_role_may_lean_on_other_roles_and_unreached_files_are_parsed() {
    assert_snapshot!(check(PROJECT, json!({"targets": ["roles"]})), @r"
    roles/lone/tasks/main.yml:2:20 error undefined-variable [web1] `nowhere` is undefined
    roles/app/templates/unused.j2:1:7 warning jinja-syntax [] expected an expression, but found `%}`
    ");
}

#[test]
fn a_playbook_that_the_user_named_is_never_skipped() {
    assert_snapshot!(check(PROJECT, json!({"targets": ["remove.yml"]})), @"remove.yml:1:15 error undefined-variable [] `node` is undefined");
}

#[test]
fn hosts_outside_the_limit_start_from_the_fact_cache_only_if_there_is_one() {
    let project = r#"
#- hosts.ini
old
new
#- site.yml
- hosts: all
  tasks: [debug: {msg: "{{ hostvars.old.ansible_hostname }}"}]"#;
    assert_snapshot!(check(project, json!({"limit": "new"})), @"site.yml:2:28 error undefined-attribute [new] on old, `hostvars.old` has no `ansible_hostname`");
    let cached = format!("{project}\n#- ansible.cfg\n[defaults]\nfact_caching = jsonfile");
    assert_eq!(check(&cached, json!({"limit": "new"})), "");
}

#[test]
fn a_collections_playbook_finds_its_roles_by_their_short_names() {
    let project = "#- galaxy.yml
{namespace: acme, name: site}
#- playbooks/all.yml
- {hosts: all, roles: [web]}
#- roles/web/tasks/main.yml
- debug: {msg: '{{ typo }}'}";
    let findings = crate::fixture::check(project, json!({"targets": ["playbooks/all.yml"]}));
    assert_eq!(findings, "roles/web/tasks/main.yml:1:20 error undefined-variable [web1] `typo` is undefined");
}
