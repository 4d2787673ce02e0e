use insta::assert_snapshot;
use serde_json::json;

use super::tasks;
use crate::fixture::{check, report};

#[test]
fn a_refused_value_leads_to_its_variable() {
    let project = r#"
#- hosts.ini
web1 wanted=presnt
#- site.yml
- hosts: all
  tasks:
    - apt: {name: haproxy, state: "{{ wanted }}"}"#;
    let finding = &report(project, json!({})).findings[0];
    assert_eq!(finding.message, "with this `wanted`, the argument `state` of `apt` is not one of its choices");
    assert_eq!(finding.help.as_deref(), Some("did you mean `present`?"));
    assert!(finding.notes.iter().any(|note| note.text.contains("hosts.ini:1")));
}

#[test]
fn a_removed_argument_names_the_last_version_that_has_it() {
    let project = "#- site.yml\n- hosts: all\n  tasks: [{shell: ls, args: {warn: false}}]";
    let help = report(project, json!({})).findings.remove(0).help.unwrap();
    assert_eq!(help, "it was removed: Ansible 2.13 is the last that has it");
    assert_eq!(check(project, json!({"ansible_version": "2.13"})), "");
}

#[test]
fn each_item_is_judged_after_its_defaults() {
    assert_snapshot!(tasks(r#"
- module_defaults: {file: {path: /a}}
  file: {state: "{{ item }}"}
  loop: [absent, gone]"#), @"site.yml:4:19 error module-argument [web1] the argument `state` of `file` is not one of its choices");
}

#[test]
fn unknown_and_omitted_arguments_pass() {
    assert_snapshot!(tasks(r#"
- {command: id, register: id}
- apt: {name: a, state: "{{ id.stdout }}", deb: "{{ id.deb | default(omit) }}", old: "{{ omit }}"}
- file: "{{ id.stdout | from_json }}""#), @"");
}

#[test]
fn what_may_be_overruled_or_is_not_reached_is_a_warning() {
    assert_snapshot!(tasks(r#"
- {ping: {dta: 1}, failed_when: false}
- {apt: {name: "{{ a }}", state: installed}, when: false}"#), @r"
    site.yml:3:13 warning module-argument [web1] `ping` has no argument `dta`
    site.yml:4:36 warning module-argument [] the argument `state` of `apt` is not one of its choices
    ");
}

#[test]
fn a_module_that_cannot_be_judged_is_counted() {
    let report = report("#- site.yml\n- hosts: all\n  tasks: [other.tools.probe: {a: 1}]", json!({}));
    assert!(report.findings.is_empty());
    assert_eq!(report.coverage.unsupported[0].what, "arguments of the module other.tools.probe");
}

#[test]
fn an_unseen_collection_may_hide_a_builtin_module() {
    let project = "#- site.yml\n- hosts: all\n  collections: [awx.awx]\n  tasks: [user: {name: a, email: b}]";
    assert!(check(project, json!({})).contains("warning doubtful-argument"));
}

#[test]
fn a_groups_defaults_satisfy_its_modules() {
    assert_snapshot!(tasks(r#"
- module_defaults: {group/docker: {name: web}}
  block: [docker_volume_info: , ping: ]"#), @"");
}

#[test]
fn a_source_is_missing_unless_an_earlier_task_may_have_made_it() {
    assert_snapshot!(tasks(r#"
- {copy: {content: a, dest: made.txt}, delegate_to: localhost}
- fetch: {src: /a, dest: fetched}
- copy: {src: made.txt, dest: /a}
- copy: {src: fetched/web1/a, dest: /a}
- copy: {src: /outside/a, dest: /a}
- copy: {src: other.txt, dest: /a}
- {command: make, delegate_to: localhost}
- copy: {src: built.txt, dest: /a}"#), @"site.yml:8:17 error missing-source [web1] the file `other.txt` was not found in .");
}

#[test]
fn check_mode_skips_what_does_not_support_it() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - {tempfile: , register: scratch}
    - {tempfile: , register: forced, check_mode: false}
    - {command: id, register: id}
    - debug: {msg: "{{ forced.path }} {{ id.rc }} {{ scratch.path }}"}"#;
    assert_eq!(check(project, json!({})), "");
    assert_snapshot!(check(project, json!({"check": true})), @"site.yml:6:54 error undefined-attribute [web1] `scratch` has no `path`");
}

#[test]
fn text_from_a_result_is_no_condition_from_2_19() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - {command: id, register: id}
    - {ping: , when: id.stdout | trim}
    - {ping: , when: id.changed and id.stdout != "" and id.other}"#;
    assert_snapshot!(check(project, json!({})), @"site.yml:4:22 error invalid-conditional [web1] this condition gives a string, not a boolean");
    assert_eq!(check(project, json!({"ansible_version": "2.18"})), "");
}

#[test]
fn a_misspelt_field_is_a_warning_wherever_it_is_read() {
    assert_snapshot!(tasks(r#"
- {command: id, register: id, failed_when: id.stdrr != ""}
- {stat: {path: "{{ item }}"}, loop: [/a], register: all}
- {debug: {msg: "{{ item.stat.exist }} {{ id.stdout.split() }} {{ id.delta }}"}, loop: "{{ all.results }}"}"#), @r"
    site.yml:3:46 warning misspelt-field [web1] the result of `command` has no `stdrr`
    site.yml:5:23 warning misspelt-field [web1] the result of `stat` has no `exist`
    ");
}

#[test]
fn a_field_of_stat_needs_a_path_that_exists() {
    assert_snapshot!(tasks(r#"
- {stat: {path: /a}, register: a}
- {ping: , when: a.stat.isdir}
- {stat: {path: /b}, register: b}
- {ping: , when: [b.stat.exists, b.stat.isdir]}
- file: {path: /c, state: touch}
- {stat: {path: /c}, register: c}
- {debug: {msg: "{{ c.stat.mode }}"}}"#), @"site.yml:4:20 warning unchecked-stat [web1] `stat` gives `isdir` only if the path exists");
}

#[test]
fn a_failed_when_that_a_refusal_would_trip_keeps_it_an_error() {
    assert_snapshot!(tasks(r#"
- {command: ls warn=no, register: ls, failed_when: ls.rc > 1}
- {ping: {dta: 1}, register: ping, failed_when: "'down' in ping.msg"}"#), @r"
    site.yml:3:18 error module-argument [web1] `command` has no argument `warn`
    site.yml:4:13 warning module-argument [web1] `ping` has no argument `dta`
    ");
}

#[test]
fn in_code_that_may_run_only_a_fault_as_written_is_an_error() {
    assert_snapshot!(tasks(r#"
- {command: id, register: id}
- {file: {path: /a, state: dir}, when: id.stdout == "a"}
- {file: {path: "{{ omit }}"}, when: id.stdout == "b"}"#), @r"
    site.yml:4:30 error module-argument [web1] the argument `state` of `file` is not one of its choices
    site.yml:5:6 warning module-argument [web1] `file` needs the argument `path`
    ");
}

#[test]
fn a_task_for_another_version_is_not_judged() {
    assert_snapshot!(tasks("\n- {command: ls warn=no, when: ansible_version.minor < 14}\n- ping:"), @"");
}

#[test]
fn a_source_that_was_looked_for_may_be_missing() {
    assert_snapshot!(tasks(r#"
- {stat: {path: "{{ playbook_dir }}/own.conf"}, register: own, delegate_to: localhost}
- {copy: {src: own.conf, dest: /a}, when: own.stat.exists}
- {stat: {path: /b}, register: there}
- {copy: {src: b.conf, dest: /b}, when: not there.stat.exists}"#), @"site.yml:6:18 warning missing-source [web1] the file `b.conf` was not found in .");
}

#[test]
fn a_template_that_an_earlier_task_may_have_made_is_counted() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - {get_url: {url: "https://example.org/a.j2", dest: a.j2}, delegate_to: localhost}
    - template: {src: a.j2, dest: /a}"#;
    let report = report(project, json!({}));
    assert!(report.findings.is_empty());
    assert_eq!(report.coverage.unsupported[0].what, "template that an earlier task may have made");
}

#[test]
fn a_missing_path_has_no_other_fields() {
    let project = r#"
#- mocks.yml
mocks: [{module: stat, result: {stat: {exists: false}}}]
#- site.yml
- hosts: all
  tasks:
    - {stat: {path: /a}, register: a}
    - debug: {msg: "{{ a.stat.isdir }}"}"#;
    assert!(check(project, json!({"mocks": ["mocks.yml"]})).contains("error undefined-attribute"));
}

#[test]
fn a_collection_redirects_actions_and_filters_and_its_plugins_may_set_facts() {
    let project = r#"
#- collections/ansible_collections/acme/base/meta/runtime.yml
plugin_routing:
  action: {remember: {redirect: ansible.builtin.set_fact}}
  filter: {encode: {redirect: ansible.builtin.b64encode}}
#- collections/ansible_collections/acme/base/plugins/action/pick.py
result = {"ansible_facts": {"free_port": 8080}}
#- site.yml
- hosts: all
  tasks:
    - acme.base.remember: {word: "{{ 'a' | acme.base.encode }}"}
    - acme.base.pick:
    - fail: {msg: "{{ word }}"}
    - debug: {msg: "{{ free_port }}"}"#;
    let findings = check(project, json!({}));
    assert!(findings.contains("the project stops here: YQ==") && findings.lines().count() == 1, "{findings}");
}

#[test]
fn a_module_that_cannot_exist_is_an_error_also_in_module_defaults() {
    assert_snapshot!(tasks(r#"
- ansible.builtin.atp: {name: a}
- {ping: , module_defaults: {comand: {chdir: /}}}"#), @r"
    site.yml:3:5 error invalid-playbook [] there is no module `ansible.builtin.atp`
    site.yml:4:31 error invalid-playbook [] there is no module `comand`
    ");
}
