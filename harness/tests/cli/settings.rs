//! `kjinja.yml`: scenarios, expectations and mistakes in it.

use insta::assert_snapshot;

use crate::support::Project;

fn with_settings(settings: &str) -> Project {
    let project = Project::example("web-stack");
    project.write("kjinja.yml", format!("playbook: site.yml\ninventory: inventory/production.ini\n{settings}"));
    project
}

#[test]
fn a_misspelled_key_is_placed_and_gets_a_suggestion() {
    assert_snapshot!(with_settings("scenarios:\n  a:\n    falts: low-memory\n").run("test").exits(2).err);
}

#[test]
fn other_mistakes_name_their_cause_and_line() {
    for (settings, message, line) in [
        ("rules: {undefined-varible: off}", "did you mean `undefined-variable`", 3),
        ("fail_on: warnings", "did you mean `warning`", 3),
        ("scenarios:\n  ../up: {}", "cannot name a scenario", 4),
        ("scenarios:\n  a: {baseline: x}", "belongs at the top", 4),
        ("scenarios:\n  a: {}\n  a: {}", "duplicate", 4),
        ("expect:\n  - task: x\n  - {task: x, equals: 1}", "`equals` goes only with `file`", 5),
        ("expect:\n  - hosts: web1", "exactly one of", 4),
        ("os: {name: rocky-8}", "a text or a list of texts", 3),
        ("scenarios:\n\ta: {}", "cannot start any token", 4),
        ("allow_paths: [/]", "pass `--allow-path` on the command line", 3),
    ] {
        with_settings(settings).run("test").exits(2).says(message).says(&format!("kjinja.yml:{line}:"));
    }
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let project = Project::example("web-stack");
    let clean = project.run("test").exits(0).out;
    project.write("kjinja.yml", format!("\u{feff}{}", project.read("kjinja.yml").replace('\n', " \r\n")));
    assert_eq!(project.run("test").exits(0).out, clean);
    project.write("kjinja.yml", "# nothing yet\n");
    project.run("test site.yml -i inventory/production.ini").exits(0);
}

#[test]
fn flags_win_over_a_scenario_which_wins_over_the_shared_settings() {
    let project =
        with_settings("vars: {a: shared, b: shared, c: shared}\nscenarios:\n  s:\n    vars: {b: own, c: own}");
    assert_eq!(project.run("eval '[a, b, c] | join(\" \")' -s s -e c=flag").exits(0).json(), "shared own flag");
    project.run("test -s t").exits(2).says("there is no scenario `t`");
}

#[test]
fn vars_are_read_as_ansible_reads_yaml() {
    let project = with_settings("vars:\n  all: [yes, 'yes', 0644]");
    assert_eq!(project.run("eval all").exits(0).json(), serde_json::json!([true, "yes", 420]));
    project.run("explain all").says("kjinja.yml:4");
}

#[test]
fn each_unmet_expectation_is_an_error_at_its_line() {
    let project = with_settings(
        "expect:
  - {finding: undefined-variable}
  - {task: Instal the web server}
  - {task: Install *, status: skipped}
  - {task: '*SELinux', hosts: 'web*'}
  - {task: Install *, args: {name: apache}}
  - {task: Install *, hosts: db1}
  - {file: /etc/shop/app.yaml, path: server.workers, equals: 8}
  - {file: /etc/shop/app.yaml, path: peers, contains: 192.0.2.99, hosts: web1}
  - {file: /etc/shop/app.yaml, path: server.threads}
  - {file: /etc/nginx/*, contains: listen 443}
  - {file: /etc/motd}
",
    );
    assert_snapshot!(project.run("test --format short").exits(1).out);
}

#[test]
fn an_expected_finding_passes_until_it_goes() {
    let project = Project::example("registries-dict");
    project.write("kjinja.yml", project.read("kjinja.yml") + "expect: [{finding: undefined-attribute, message: key}]");
    project.run("test").exits(0).says("1 finding that the scenario expects");
    project.edit("roles/runtime/tasks/main.yml", "with_items", "with_dict");
    project.run("test").exits(1).says("there is no `undefined-attribute` finding");
}

#[test]
fn a_refused_scenario_does_not_stop_the_others() {
    let project = with_settings("scenarios:\n  broken: {playbook: absent.yml}\n  sound:\n");
    project.run("test").exits(2).says("absent.yml").says("broken: could not run").says("sound: 0 errors");
}

#[test]
fn init_writes_settings_that_run_and_never_replaces_them() {
    let project = Project::example("registries-fixed");
    project.run("init").exits(2).says("`kjinja.yml` already exists");
    project.shell("rm kjinja.yml && kjinja init && kjinja test").exits(0).says("hosts.ini");
}

#[test]
fn a_variable_is_unused_only_if_no_scenario_reads_it() {
    let project = Project::new(
        "#- kjinja.yml
playbook: site.yml
scenarios:
  cluster: {project: cluster, inventory: inventory/all.ini}
  prepare: {project: prepare, inventory: inventory/some.ini}
#- inventory/all.ini
web1
web2
#- inventory/some.ini
web1
#- inventory/group_vars/all.yml
pod_range: a
tuning: b
#- inventory/host_vars/web2.yml
leftover: c
#- cluster/ansible.cfg
#- cluster/site.yml
- {hosts: all, tasks: [debug: {msg: '{{ pod_range }}'}]}
#- prepare/ansible.cfg
#- prepare/site.yml
- {hosts: all, tasks: [debug: {msg: '{{ tuning }}'}]}
",
    );
    for flags in ["", "-s cluster"] {
        let run = project.run(&format!("test --format short {flags}")).exits(0);
        run.says("nothing reads `leftover`").never_says("pod_range").never_says("tuning");
    }
    project.edit("prepare/site.yml", "tuning", "1");
    project.run("test -s cluster").says("nothing reads `tuning`");
}
