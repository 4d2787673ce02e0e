//! What a project can and cannot make kjinja read or run.

use crate::support::Project;

const SECRET: &str = "kept-outside";

/// A project whose one task prints `expression`, beside a folder that it must not read.
fn printing(expression: &str) -> Project {
    let project = Project::new(&format!(
        "#- ../outside/vars.yml
secret: {SECRET}
#- ../outside/all.yml
secret: {SECRET}
#- ../outside/hosts.ini
{SECRET}
#- ../outside/roles/far/tasks/main.yml
- debug: msg={SECRET}
#- hosts.ini
web1
#- site.yml
- hosts: all
  tasks:
    - copy: {{dest: /out, content: \"{{{{ {expression} }}}}\"}}
"
    ));
    project.link("link.yml", "../outside/vars.yml");
    project
}

const RENDER: &str = "render site.yml -i hosts.ini --out out";

#[test]
fn a_lookup_outside_the_project_is_unknown_and_counted() {
    for lookup in ["file", "template"] {
        for path in ["'../outside/vars.yml'", "'link.yml'", "playbook_dir | dirname ~ '/outside/vars.yml'"] {
            let project = printing(&format!("lookup('{lookup}', {path})"));
            project.run(RENDER).exits(0).says("1 unsupported").says("1 with placeholders");
            assert!(!project.read("out/web1/out").contains(SECRET));
            project.run(&format!("{RENDER} --allow-path ../outside")).exits(0);
            assert!(project.read("out/web1/out").contains(SECRET));
        }
    }
}

#[test]
fn no_task_reads_outside_the_project() {
    for task in [
        "include_vars: ../outside/vars.yml",
        "include_vars: link.yml",
        "include_vars: {dir: ../outside, ignore_unknown_extensions: true, depth: 1}",
        "template: {src: link.yml, dest: /x}",
        "include_tasks: ../outside/roles/far/tasks/main.yml",
        "debug: {msg: \"{% include 'link.yml' %}\"}",
    ] {
        let project = printing("secret | default('')");
        project.edit("site.yml", "  tasks:\n", &format!("  tasks:\n    - {task}\n"));
        project.run("trace site.yml -i hosts.ini").never_says(SECRET);
        project.run("trace site.yml -i hosts.ini --allow-path ../outside").says(SECRET);
    }
}

#[test]
fn refused_settings_stop_the_run_and_name_the_flag() {
    let inventory = printing("inventory_hostname");
    inventory.write("ansible.cfg", "[defaults]\ninventory = ../outside/hosts.ini\n");
    let vars_folder = printing("secret");
    vars_folder.link("group_vars", "../outside");
    let role = printing("1");
    role.write("ansible.cfg", "[defaults]\nroles_path = ../outside/roles\n");
    role.edit("site.yml", "  tasks:", "  roles: [far]\n  tasks:");
    for (project, args) in [(inventory, ""), (vars_folder, "-i hosts.ini"), (role, "-i hosts.ini")] {
        project.run(&format!("trace site.yml {args}")).exits(2).says("--allow-path").never_says(SECRET);
        project.run(&format!("trace site.yml {args} --allow-path ../outside")).exits(0).says(SECRET);
    }
}

#[test]
fn what_the_user_names_is_read() {
    printing("secret").run("trace site.yml -i hosts.ini -e @../outside/vars.yml").exits(0).says(SECRET);
    printing("1").run("trace site.yml -i ../outside/hosts.ini").exits(0).says(SECRET);
}

#[test]
fn the_settings_file_cannot_widen_what_is_read() {
    for setting in [
        "extra_vars: '@../outside/vars.yml'",
        "extra_vars: '@link.yml#/'",
        "facts: ../outside",
        "mocks: link.yml",
        "vault_id: label@link.yml",
        "limit: '@../outside/hosts.ini'",
        "project: ..",
        "baseline: link.yml",
        "snapshots: ../outside",
        "scenarios: {a: {inventory: ../outside/hosts.ini}}",
        "scenarios: {a: {playbook: ../outside/roles/far}}",
    ] {
        let project = printing("secret");
        project.write("kjinja.yml", format!("playbook: site.yml\ninventory: hosts.ini\n{setting}"));
        project.run("test").exits(2).says("kjinja.yml:3").says("--allow-path").never_says(SECRET);
    }
    let project = printing("1");
    project.link("kjinja.yml", "../outside/vars.yml");
    project.run("test").exits(2).says("--config").never_says(SECRET);
}

#[test]
fn the_environment_is_read_only_by_name() {
    let project = printing("lookup('env', 'TOKEN')");
    project.shell(&format!("TOKEN={SECRET} kjinja {RENDER} && cat out/web1/out")).exits(0).never_says(SECRET);
    project.shell(&format!("TOKEN={SECRET} kjinja {RENDER} --env TOKEN && cat out/web1/out")).exits(0).says(SECRET);
}

#[test]
fn no_script_is_run() {
    let project = printing("lookup('pipe', './script')");
    project.write("script", "#!/bin/sh\ntouch ran\n");
    project.shell("chmod +x script").exits(0);
    project.run("test site.yml -i hosts.ini").exits(0);
    project.run("test site.yml -i script").exits(2).says("ansible-inventory");
    project.run("test site.yml -i hosts.ini --vault-password-file script").says("script");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_pipe_in_the_project_is_refused_and_not_waited_for() {
    let project = printing("1");
    project.shell("mkfifo pipe.yml && kjinja test pipe.yml -i hosts.ini").says("cannot read `pipe.yml`");
}
