//! Code that no run reaches.

use insta::assert_snapshot;
use serde_json::json;

use crate::fixture::{check, report};

/// A role whose `backup.yml` holds these tasks and is switched off.
fn switched_off(tasks: &str) -> String {
    format!(
        "#- site.yml
- {{hosts: all, roles: [app]}}
#- roles/app/defaults/main.yml
backup_enabled: false
backup_folder: /var/backups
#- roles/app/handlers/main.yml
- {{name: Restart app, debug: }}
- {{name: 'Reload {{{{ backup_folder }}}}', debug: }}
#- roles/app/tasks/main.yml
- debug: {{msg: installed}}
- {{include_tasks: backup.yml, when: backup_enabled}}
#- roles/app/tasks/backup.yml{tasks}"
    )
}

#[test]
fn a_misspelt_name_is_found_wherever_it_is_read() {
    let project = switched_off(
        r#"
- debug: {msg: "{{ backup_fodler }}"}
- {command: id, register: result, when: ansible_os_famly == 'Debian'}
- {debug: {msg: "{{ itme }} {{ hostvars.web1.backup_foldr }}"}, loop: "{{ reslt.stdout_lines }}"}
- {block: [debug: {var: ansible_facts.distributon}], when: backup_enbled}
#- roles/app/templates/a.j2
{% for host in groups.all %}{{ hots }}{% endfor %}"#,
    );
    assert_snapshot!(check(&project, json!({})), @r"
    roles/app/tasks/backup.yml:4:60 warning misspelt-name [] nothing sets `backup_enbled`
    roles/app/tasks/backup.yml:1:20 warning misspelt-name [] nothing sets `backup_fodler`
    roles/app/tasks/backup.yml:2:41 warning misspelt-name [] nothing sets `ansible_os_famly`
    roles/app/tasks/backup.yml:3:75 warning misspelt-name [] nothing sets `reslt`
    roles/app/tasks/backup.yml:3:21 warning misspelt-name [] nothing sets `itme`
    roles/app/tasks/backup.yml:3:32 warning misspelt-name [] nothing sets `backup_foldr`
    roles/app/tasks/backup.yml:4:25 warning misspelt-name [] nothing sets `distributon`
    roles/app/templates/a.j2:1:32 warning misspelt-name [] nothing sets `hots`
    ");
    let findings = report(&project, json!({})).findings;
    assert!(findings.iter().any(|it| it.help.as_deref() == Some("did you mean `backup_folder`?")));
}

#[test]
fn an_input_of_the_project_is_no_misspelling() {
    let project = switched_off(
        r#"
- debug: {msg: "{{ backup_folders | default([]) }} {{ backup_folders }} {{ backup_folder2 }} {{ bucket }}"}
- debug: {msg: "{{ backup_holder }} {{ backup_older }} {{ ansible_eth1 }}"}
#- other.yml
- hosts: all
  vars:
    backup_holder: tape
#- README.md
Pass `backup_older` with `-e`."#,
    );
    assert_eq!(check(&project, json!({})), "");
}

#[test]
fn a_branch_that_is_not_taken_is_checked() {
    let project = "#- site.yml
- hosts: all
  vars: {port: 80}
  tasks: [debug: {msg: '{{ prot if port > 1000 else port }}'}]";
    assert_snapshot!(check(project, json!({})), @"site.yml:3:28 warning misspelt-name [] nothing sets `prot`");
}

#[test]
fn unknown_plugins_are_found_also_in_strings() {
    let project = switched_off(
        r#"
- debug: {msg: "{{ backup_folder | basname }} {{ backup_folder is strng }} {{ [1] | map('strig') }}"}
- debug: {msg: "{{ lookup('fiel', 'a') }} {{ 1 | own_filter }} {{ 1 | acme.tools.any }} {{ 1 | own_filte }}"}
#- roles/app/filter_plugins/own.py
def filters(self): return {'own_filter': str}"#,
    );
    assert_snapshot!(check(&project, json!({})), @r"
    roles/app/tasks/backup.yml:1:36 warning unknown-plugin [] there is no filter named `basname`
    roles/app/tasks/backup.yml:1:89 warning unknown-plugin [] there is no filter named `strig`
    roles/app/tasks/backup.yml:1:67 warning unknown-plugin [] there is no test named `strng`
    roles/app/tasks/backup.yml:2:27 warning unknown-plugin [] there is no lookup named `fiel`
    ");
}

#[test]
fn missing_files_roles_and_handlers_are_found() {
    let project = switched_off(
        r#"
- include_tasks: restore.yml
- {template: {src: cron.j2, dest: /a}, notify: [Restart ap, Restart app, Reload cron, "app : Restart app"]}
- template: {src: corn.j2, dest: /a}
- copy: {src: key.pem, dest: /a}
- copy: {src: key.pem, dest: /a, remote_src: true}
- include_role: {name: backups}
- include_role: {name: app, tasks_from: clean}
- include_role: {name: acme.backup}
#- roles/app/templates/cron.j2
{% include 'header.j2' %}{% include 'footer.j2' ignore missing %}"#,
    );
    assert_snapshot!(check(&project, json!({})), @r"
    roles/app/tasks/backup.yml:1:18 warning missing-file [] the file `restore.yml` was not found in roles/app/tasks, roles/app, ., roles/app/handlers
    roles/app/tasks/backup.yml:3:19 warning missing-file [] the file `corn.j2` was not found in roles/app/templates, roles/app, roles/app/tasks, ., roles/app/handlers
    roles/app/tasks/backup.yml:4:15 warning missing-file [] the file `key.pem` was not found in roles/app, roles/app/tasks, ., roles/app/handlers
    roles/app/templates/cron.j2:1:12 warning missing-file [] the file `header.j2` was not found in roles/app/templates, roles/app, ., roles/app/tasks, roles/app/handlers
    roles/app/tasks/backup.yml:6:24 warning missing-file [] the role `backups` was not found in roles, .
    roles/app/tasks/backup.yml:7:41 warning missing-file [] the role `app` has no `tasks/clean`
    roles/app/tasks/backup.yml:2:48 warning invalid-playbook [] no handler is named `Restart ap` or listens to it
    ");
    assert!(report(&project, json!({})).summary.remarks.iter().any(|remark| remark.contains("acme.backup")));
}

#[test]
fn a_template_for_another_engine_is_left_alone() {
    let project = switched_off(
        "
- template: {src: other.j2, dest: /a, variable_start_string: '[[', variable_end_string: ']]'}
#- roles/app/templates/other.j2
{{ .Values.name | quote }}
#- roles/app/templates/chart.yaml
{{ name | nindent }}",
    );
    assert_eq!(check(&project, json!({})), "");
}

#[test]
fn the_total_counts_the_tasks_of_a_role_with_a_computed_name() {
    let project = "#- site.yml
- {hosts: all, vars: {part: app}, roles: ['{{ part }}']}
#- roles/app/tasks/main.yml
- debug: {msg: one}
- {debug: {msg: two}, when: false}";
    let tasks = report(project, json!({})).coverage.tasks;
    assert_eq!((tasks.reached, tasks.total), (1, 2));
}

#[test]
fn the_roles_that_a_computed_name_could_choose_are_checked() {
    for name in ["cloud-{{ kind }}", "{{ 'other' if kind == 'none' else 'cloud-' + kind }}"] {
        let project = format!(
            r#"#- site.yml
- hosts: all
  vars: {{kind: east, region: north}}
  tasks: [{{include_role: {{name: "{name}"}}}}]
#- roles/cloud-east/tasks/main.yml
- debug: {{var: region}}
#- roles/cloud-west/tasks/main.yml
- debug: {{msg: "{{{{ regoin }}}}"}}
#- roles/clouds/tasks/main.yml
- debug: {{msg: "{{{{ kidn }}}}"}}"#
        );
        let findings = report(&project, json!({})).findings;
        assert_eq!(Vec::from_iter(findings.iter().map(|it| &it.message)), ["nothing sets `regoin`"], "{name}");
    }
}
