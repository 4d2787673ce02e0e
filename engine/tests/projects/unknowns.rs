use insta::assert_snapshot;
use serde_json::json;

use super::tasks;
use crate::fixture::{check, report};

#[test]
fn a_modules_result_flows_on_without_a_finding() {
    assert_snapshot!(tasks(r#"
- {command: kubectl get nodes, register: nodes}
- debug: {msg: "{{ (nodes.stdout | from_json)['items'][0].name }} {{ nodes.any_field }}"}
- {debug: {msg: "{{ item.name }}"}, loop: "{{ nodes.stdout | from_json }}"}
- assert: {that: "'Ready' in nodes.stdout"}
- {fail: {msg: no nodes}, when: nodes.rc != 0}"#), @"");
}

#[test]
fn a_tasks_conditions_see_the_facts_that_its_module_may_give() {
    assert_snapshot!(tasks(r#"
- {service_facts: , until: "ansible_facts.services['sshd.service'].state == 'running'"}
- {package_facts: , failed_when: "'curl' not in packages"}
- {getent: {database: passwd}, failed_when: getent_passwd.root is undefined}"#), @"");
}

#[test]
fn a_certainly_skipped_task_has_no_output() {
    assert_snapshot!(tasks(r#"
- {command: id, register: id, when: false}
- debug: {msg: "{{ id.stdout }}"}"#), @"site.yml:4:22 error undefined-attribute [web1] `id` has no `stdout`");
}

#[test]
fn what_may_have_been_set_or_skipped_is_silent() {
    assert_snapshot!(tasks(r#"
- {stat: {path: /a}, register: file}
- {command: id, register: id, when: file.stat.exists}
- {set_fact: {found: true}, when: file.stat.exists}
- debug: {msg: "{{ id.stdout }} {{ found }}"}"#), @"");
}

#[test]
fn a_failure_in_code_that_may_not_run_is_a_warning_unless_it_is_a_typo() {
    assert_snapshot!(tasks(r#"
- {stat: {path: /a}, register: file}
- when: file.stat.exists
  vars: {http_port: 80}
  block:
    - debug: {msg: "{{ proxy_address }}"}
    - debug: {msg: "{{ http_prot }}"}"#), @r"
    site.yml:7:26 warning undefined-variable [web1] `proxy_address` is undefined
    site.yml:8:26 error undefined-variable [web1] `http_prot` is undefined
    ");
}

#[test]
fn a_value_from_the_inventory_makes_it_an_error() {
    let project = r#"
#- hosts.ini
web1 mirrors=one
#- site.yml
- hosts: all
  tasks:
    - {stat: {path: /a}, register: file}
    - {debug: {msg: "{{ mirrors.primary }}"}, when: file.stat.exists}"#;
    assert_snapshot!(check(project, json!({})), @"site.yml:4:25 error undefined-attribute [web1] `mirrors` is a string, so it has no `primary`");
}

#[test]
fn a_blocks_own_writes_are_certain_inside_it() {
    assert_snapshot!(tasks(r#"
- {stat: {path: /a}, register: file}
- when: file.stat.exists
  block:
    - set_fact: {ports: {http: 80}}
    - debug: {msg: "{{ ports.admin }}"}
- debug: {msg: "{{ ports.admin }}"}"#), @"site.yml:7:26 warning undefined-attribute [web1] `ports` has no `admin`");
}

#[test]
fn files_are_rendered_with_the_value_that_an_unknown_overwrote() {
    let project = r#"
#- site.yml
- hosts: all
  vars: {store: kdd}
  tasks:
    - {slurp: {src: /etc/store}, register: current, failed_when: false}
    - {set_fact: {store: "{{ current.content | b64decode }}"}, when: current.content is defined}
    - template: {src: app.j2, dest: /etc/app}
#- app.j2
{{ store }} {{ current.content }}"#;
    assert_eq!(report(project, json!({"keep_files": true})).files[0].content, "kdd __unknown:current.content__\n");
}

#[test]
fn one_error_does_not_cause_more() {
    assert_snapshot!(tasks(r#"
- set_fact: {url: "{{ host_name }}", port: 80}
- {command: "curl {{ url }}:{{ port }} {{ token }}", register: page}
- debug: {msg: "{{ page.stdout.title }}"}"#), @r"
    site.yml:3:25 error undefined-variable [web1] `host_name` is undefined
    site.yml:4:45 error undefined-variable [web1] `token` is undefined
    ");
}

#[test]
fn an_ignored_or_rescued_failure_is_a_warning() {
    assert_snapshot!(tasks(r#"
- {command: "{{ first }}", ignore_errors: true}
- block: [{command: "{{ second }}"}]
  rescue: [{command: "{{ third }}"}]"#), @r"
    site.yml:3:19 warning undefined-variable [web1] `first` is undefined
    site.yml:4:27 warning undefined-variable [web1] `second` is undefined
    site.yml:5:28 error undefined-variable [web1] `third` is undefined
    ");
}

#[test]
fn handlers_and_rescues_that_may_run_are_evaluated() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - block: [{copy: {content: a, dest: /a}, notify: restart}]
      rescue: [{debug: {msg: "{{ ansible_failed_result.msg }} {{ advice }}"}}]
  handlers:
    - {name: restart, service: {name: "{{ unit }}"}}"#;
    assert_snapshot!(check(project, json!({})), @r"
    site.yml:4:66 warning undefined-variable [web1] `advice` is undefined
    site.yml:6:43 error undefined-variable [web1] `unit` is undefined
    ");
}

#[test]
fn a_retry_by_including_itself_ends() {
    let project = r#"
#- site.yml
- {hosts: all, tasks: [include_tasks: retry.yml]}
#- retry.yml
- block: [{command: join}]
  rescue: [{include_tasks: retry.yml}]"#;
    assert_snapshot!(check(project, json!({})), @"");
}

#[test]
fn an_unknown_include_puts_only_its_possible_names_in_doubt() {
    let project = r#"
#- site.yml
- hosts: all
  tasks:
    - {command: detect, register: kind}
    - include_tasks: "setup-{{ kind.stdout }}.yml"
    - debug: {msg: "{{ from_setup }}"}
    - debug: {msg: "{{ from_other }}"}
#- setup-a.yml
- set_fact: {from_setup: 1}
#- other.yml
- set_fact: {from_other: 1}"#;
    assert_snapshot!(check(project, json!({})), @"site.yml:6:24 error undefined-variable [web1] `from_other` is undefined");
    assert_eq!(
        report(project, json!({})).coverage.unsupported[0].what,
        "include of a name that only a real host could tell"
    );
}

#[test]
fn hosts_share_a_remembered_value_only_where_its_reads_agree() {
    let project = r#"
#- hosts.ini
a zone=east
b zone=east
c zone=west
#- site.yml
- hosts: all
  vars:
    peers: "{{ groups.all | map('extract', hostvars, 'rank') | map('default', '-') | join }}"
    label: "{{ zone }} {{ item | default('none') }} {{ peers }}"
  tasks:
    - copy: {dest: /before, content: "{{ label }}"}
    - set_fact: {rank: "{{ inventory_hostname | upper }}"}
    - {copy: {dest: "/{{ item }}", content: "{{ label }}"}, loop: [x, y]}"#;
    let files = report(project, json!({"keep_files": true})).files;
    let of = |host: &str| files.iter().filter(|file| file.host == host).map(|file| &*file.content).collect::<Vec<_>>();
    assert_eq!(of("b"), ["east none ---", "east x ABC", "east y ABC"]);
    assert_eq!(of("c"), ["west none ---", "west x ABC", "west y ABC"]);
}

#[test]
fn a_file_that_the_run_may_have_fetched_is_unknown() {
    assert_snapshot!(tasks(r#"
- debug: {msg: "{{ lookup('file', 'early.txt') }}"}
- fetch: {src: /etc/token, dest: token.txt, flat: true}
- debug: {msg: "{{ lookup('file', 'token.txt') }}"}"#), @"site.yml:3:22 error missing-file [web1] the file `early.txt` was not found in .");
}

#[test]
fn an_undefined_name_is_in_no_empty_list() {
    assert_eq!(tasks("\n- assert: {that: ['missing not in []']}"), "");
    assert!(tasks("\n- assert: {that: ['missing not in [1]']}").contains("`missing` is undefined"));
}

#[test]
fn a_file_that_is_read_only_if_it_exists_may_be_missing() {
    assert_snapshot!(tasks(r#"
- {stat: {path: /project/custom.j2}, register: custom, delegate_to: localhost}
- {template: {src: /project/custom.j2, dest: /a}, when: custom.stat.exists}
- {template: {src: forgotten.j2, dest: /b}, when: custom.stat.exists}"#), @"site.yml:5:22 warning missing-file [web1] the file `forgotten.j2` was not found in .");
}

#[test]
fn a_file_outside_the_project_is_counted_whether_or_not_this_machine_has_it() {
    let project = "#- site.yml
- hosts: all
  tasks:
    - template: {src: /tmp/unpacked/a.j2, dest: /a}
    - include_vars: /etc/site/vars.yml
    - debug: {var: from_that_file}";
    let report = report(project, json!({}));
    assert_eq!((report.findings.len(), report.coverage.unsupported.len()), (0, 2));
}

#[test]
fn a_module_of_the_project_may_set_the_facts_that_its_source_names() {
    let project = "#- library/login.py
module.exit_json(ansible_facts={'session_token': token})
#- site.yml
- hosts: all
  tasks:
    - login:
    - debug: {msg: '{{ session_token.id }} {{ module }}'}";
    assert_snapshot!(check(project, json!({})), @"site.yml:4:47 error undefined-variable [web1] `module` is undefined");
}

#[test]
fn dependent_loops_keep_the_rows_that_are_known() {
    assert_snapshot!(tasks(r#"
- {command: ls, register: found}
- debug: {msg: "{{ item.file.name }}"}
  with_community.general.dependent:
    - source: [{files: "{{ found.stdout_lines }}"}, {files: [{size: 1}]}]
    - file: item.source.files"#), @"site.yml:4:22 error undefined-attribute [web1] `item.file` has no `name`");
}
