//! A finding leads to the line that the user can change, once.

use insta::assert_snapshot;
use kjinja_engine::text::Colors;
use serde_json::json;

use crate::fixture::report;
use crate::tasks;

/// Each finding's line, its cause, the lines under `also`, and whether it is folded.
fn causes(project: &str) -> String {
    let mut lines = Vec::new();
    for finding in report(project, json!({})).findings {
        let mut line = format!("{}:{}", finding.place.file, finding.place.line);
        if let Some(cause) = &finding.cause {
            line += &format!(" <- {} at {}:{}", cause.variable, cause.place.file, cause.place.line);
        }
        for other in &finding.also {
            line += &format!(", also {}", other.place.line);
        }
        if finding.folded {
            line += " folded";
        }
        lines.push(line);
    }
    lines.join("\n")
}

const RELEASES: &str = "
#- roles/app/defaults/main.yml
version: '2.1.0'
arch: amd64
series: \"{{ version.split('.')[:2] | join('.') }}\"
images: {amd64: {'2.0': old, '2.1': new}}
patches: []
#- roles/app/tasks/main.yml
- debug: {msg: '{{ images[arch][series] }}'}
- {debug: {msg: new}, when: \"version is version('2.0.0', '>=')\"}
- set_fact: {wanted: '{{ version }}'}
- assert: {that: \"arch ~ wanted in ['amd642.1.0']\"}
- {debug: {var: item}, loop: '{{ patches }}'}
#- site.yml
- {hosts: all, gather_facts: false, roles: [app]}
";

#[test]
fn one_value_gives_one_finding_however_it_travels() {
    let project = format!("{RELEASES}#- group_vars/all.yml\narch: amd64\nversion: v2.1.0");
    assert_snapshot!(causes(&project), @"roles/app/tasks/main.yml:1 <- version at group_vars/all.yml:2, also 2, also 4");
    let text = report(&project, json!({})).findings[0].to_text(Colors::Plain);
    assert_eq!(text.lines().nth(1), Some(" --> group_vars/all.yml:2:1"));
    assert!(text.contains("also breaks: roles/app/tasks/main.yml:4: this assertion fails"), "{text}");
    assert!(text.contains("help: set `version` so that `series` becomes one of `2.0`, `2.1`"), "{text}");
}

#[test]
fn the_default_tells_which_shape_would_work() {
    let findings = report(&format!("{RELEASES}#- group_vars/all.yml\npatches: {{enabled: false}}"), json!({})).findings;
    assert_eq!(findings[0].help.as_deref(), Some("make `patches` a list, as its default is"));
}

#[test]
fn two_mistakes_stay_two_findings() {
    let project = "
#- group_vars/all.yml
server: {host: a}
key: name
#- site.yml
- hosts: all
  vars: {table: {name: {}}}
  tasks:
  - debug: {msg: '{{ server.port }}'}
  - debug: {msg: '{{ server.user }}'}
  - debug: {msg: '{{ server.port }}'}
  - debug: {msg: '{{ table[key].size }}'}
  - debug: {msg: '{{ key ~ unset }}'}
";
    assert_snapshot!(causes(project), @"
    site.yml:4 <- server at group_vars/all.yml:1, also 6
    site.yml:5 <- server at group_vars/all.yml:1
    site.yml:7
    site.yml:8
    ");
}

#[test]
fn an_ignored_repeat_of_an_error_causes_no_further_one() {
    let project = "
#- group_vars/all.yml
wanted: v9
#- site.yml
- hosts: all
  vars: {releases: {v1: first}, release: '{{ releases[wanted] }}'}
  tasks:
  - debug: {msg: '{{ release }}'}
  - {debug: {var: item}, loop: '{{ [release] }}', register: tried, ignore_errors: true}
  - debug: {msg: '{{ tried.results | length }}'}
";
    assert_snapshot!(causes(project), @"site.yml:2 <- wanted at group_vars/all.yml:1");
}

#[test]
fn an_unread_configuration_is_the_one_cause_of_all_missing_roles() {
    let project = "
#- kit/ansible.cfg
[defaults]
roles_path = parts
#- kit/parts/one/tasks/main.yml
- ping:
#- kit/parts/two/tasks/main.yml
- ping:
#- kit/site.yml
- {hosts: all, roles: [one]}
- {hosts: all, roles: [two]}
#- site.yml
- import_playbook: kit/site.yml
";
    assert_snapshot!(causes(project), @"kit/site.yml:1 <- roles_path at kit/ansible.cfg:2, also 2");
}

#[test]
fn only_what_the_user_cannot_act_on_is_folded() {
    let project = "
#- site.yml
- hosts: all
  vars: {http_port: 80}
  tasks:
  - {command: probe, register: probe}
  - {debug: {msg: '{{ never_set }}'}, when: probe.stdout == 'yes'}
  - {debug: {msg: '{{ http_prot }}'}, ignore_errors: true}
";
    assert_snapshot!(causes(project), @"
    site.yml:5 folded
    site.yml:6
    ");
    let text = report(project, json!({})).to_text(Colors::Plain);
    assert!(!text.contains("never_set") && text.contains("http_prot"), "{text}");
    assert!(text.contains("1 warning in the project's own code"), "{text}");
}

#[test]
fn a_rescue_that_always_fails_again_rescues_nothing() {
    let with_rescue = |rescue: &str| {
        tasks(&format!(
            "\n- {{command: probe, register: probe}}\n- {{block: [debug: {{msg: '{{{{ unset }}}}'}}], rescue: [{rescue}]}}"
        ))
    };
    let (fatal, rescued) = ("error undefined-variable [web1] `unset` is undefined", "warning undefined-variable");
    assert_eq!(with_rescue("ping: , fail: ").split_once(' ').unwrap().1, fatal);
    assert_eq!(with_rescue("{fail: , when: 1 < 2}").split_once(' ').unwrap().1, fatal);
    for recovers in ["ping: ", "{fail: , when: probe.stdout == 'a'}", "{fail: , ignore_errors: true}"] {
        let findings = with_rescue(recovers);
        assert!(findings.contains(rescued) && !findings.contains(" error "), "{findings}");
    }
    let may_run = tasks(
        "\n- {when: now().year > 1, block: [{set_fact: {http_port: 1}}, debug: {msg: '{{ http_prot }}'}], rescue: [fail: ]}",
    );
    assert!(may_run.contains(" error ") && may_run.lines().count() == 1, "{may_run}");
    let nested = tasks("\n- block: [{block: [debug: {msg: '{{ unset }}'}], rescue: [fail: ]}]\n  rescue: [ping: ]");
    assert!(nested.contains(rescued) && nested.lines().count() == 1, "{nested}");
}

#[test]
fn a_rescue_cannot_tell_which_task_failed_if_a_module_may_have() {
    let rescue = "rescue: [assert: {that: ansible_failed_result.msg != 'late'}]";
    let after_module = tasks(&format!("\n- {{block: [command: probe, fail: {{msg: late}}], {rescue}}}"));
    assert!(!after_module.contains(" error "), "{after_module}");
    let alone = tasks(&format!("\n- {{block: [fail: {{msg: late}}], {rescue}}}"));
    assert!(alone.contains(" error "), "{alone}");
}
