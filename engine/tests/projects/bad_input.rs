use insta::assert_snapshot;
use kjinja_engine::{MemoryWorld, Request, Session};
use serde_json::json;

use super::tasks;
use crate::fixture::check;

#[test]
fn one_broken_task_costs_one_finding() {
    assert_snapshot!(tasks(r#"
- {command: reboot, whne: true}
- tempalte: {src: a, dest: b}
- {command: a, chdir: /tmp}
- debug: {msg: "{{ 1 | }}"}
- {command: a, notify: nobody}"#), @r"
    site.yml:3:23 error invalid-playbook [] `whne` is not a keyword of a task
    site.yml:4:5 error invalid-playbook [] there is no module `tempalte`
    site.yml:5:18 error invalid-playbook [] this task has two modules, `command` and `chdir`
    site.yml:6:26 error jinja-syntax [web1] expected a name, but found `}}`
    ");
}

#[test]
fn a_variable_that_needs_itself_is_named() {
    assert_snapshot!(tasks(r#"
- {debug: {msg: "{{ ping }}"}, vars: {ping: "{{ pong }}", pong: "{{ ping }}"}}"#), @"site.yml:3:71 error recursive-variable [web1] the value of `ping` needs itself");
}

#[test]
fn cycles_end() {
    let project = r#"
#- site.yml
- {hosts: all, tasks: [include_tasks: a.yml]}
- {hosts: all, tasks: [import_tasks: b.yml]}
- {hosts: all, roles: [hen]}
- import_playbook: site.yml
#- a.yml
[include_tasks: a.yml, include_tasks: a.yml]
#- b.yml
[import_tasks: b.yml]
#- roles/hen/meta/main.yml
dependencies: [egg]
#- roles/egg/meta/main.yml
dependencies: [hen]"#;
    assert_snapshot!(check(project, json!({})), @r"
    a.yml:1:2 error invalid-playbook [web1] `a.yml` includes itself without end
    a.yml:1:24 error invalid-playbook [web1] `a.yml` includes itself without end
    b.yml:1:2 error invalid-playbook [] `b.yml` includes itself without end
    roles/egg/meta/main.yml:1:16 error invalid-playbook [] these roles depend on each other in a circle: hen -> egg -> hen
    site.yml:4:20 error invalid-playbook [] `site.yml` imports itself without end
    ");
}

#[test]
fn a_broken_file_of_defaults_leaves_its_names_unknown() {
    let project = r#"
#- site.yml
- {hosts: all, roles: [web]}
#- roles/web/defaults/main.yml
port: [80
#- roles/web/tasks/main.yml
- debug: {msg: "{{ port }}"}"#;
    assert_snapshot!(check(project, json!({})), @"roles/web/defaults/main.yml:2:1 error yaml-syntax [] invalid YAML: did not find expected ',' or ']' while parsing a flow sequence that starts on line 1");
}

#[test]
fn a_missing_role_names_the_configuration_that_would_find_it() {
    let project = r#"
#- deploy/site.yml
- {hosts: all, roles: [web]}
#- deploy/ansible.cfg
[defaults]
roles_path = ../shared
#- shared/web/tasks/main.yml
- ping:"#;
    let report = crate::fixture::report(project, json!({"targets": ["deploy/site.yml"]}));
    assert_snapshot!(report.findings[0].help.as_ref().unwrap(), @"`deploy/ansible.cfg` would find it, but was not read: run from `deploy`, or set ANSIBLE_CONFIG=deploy/ansible.cfg");
}

#[test]
fn a_run_that_checked_nothing_is_refused() {
    let refusal = |playbook: &str| {
        let mut world = MemoryWorld::new("/project");
        world.insert("site.yml", playbook);
        world.insert("hosts.ini", "[web]\nweb1\n");
        let mut request = Request::default();
        request.targets = vec!["site.yml".into()];
        request.inventories = vec!["hosts.ini".into()];
        Session::new(world).test(&request).unwrap_err().to_string()
    };
    assert_snapshot!(refusal("- {hosts: wbe, tasks: [ping: ]}"), @"`wbe` matches no host, and no other play runs on one either");
    assert_snapshot!(refusal("- {hosts: web, tasks: [{ping: , when: false}]}"), @"no task was reached, so nothing was checked");
}

#[test]
fn a_result_needs_a_name_that_can_be_read() {
    let findings = super::tasks("\n- {ping: , register: my-result}");
    assert!(findings.contains("error invalid-playbook [] `register` takes a variable's name"), "{findings}");
}
