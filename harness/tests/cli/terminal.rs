//! Manners in a terminal: colours, closed pipes, `--watch` and pasted command lines.

use std::io::{BufRead, BufReader};

use crate::support::Project;

#[test]
fn colours_follow_the_flag_and_the_environment() {
    let project = Project::example("registries-dict");
    project.run("test").never_says("\x1b");
    project.run("test --color always").says("\x1b[");
    project.shell("CLICOLOR_FORCE=1 kjinja test").says("\x1b[");
    project.shell("CLICOLOR_FORCE=1 NO_COLOR=1 kjinja test").never_says("\x1b");
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_code() {
    for (example, command, code) in [("registries-dict", "test", 1), ("web-stack", "trace", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let project = Project::example(example);
        let output = project.command(&format!("kjinja {command}")).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(code), "".into()));
    }
}

#[test]
fn watch_runs_again_after_an_edit() {
    let project = Project::example("registries-dict");
    let mut child = project.command("exec timeout 60 kjinja test --watch --format short").spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut tallies = lines.filter(|line| line.contains("; reached"));
    let first = tallies.next();
    project
        .shell("sed s/with_items/with_dict/ roles/runtime/tasks/main.yml > new && mv new roles/runtime/tasks/main.yml");
    let second = tallies.next();
    project.shell(&format!("kill {}", child.id()));
    child.wait().unwrap();
    assert!(first.unwrap().starts_with("1 error"));
    assert!(second.unwrap().starts_with("0 errors"));
}

#[test]
fn watch_notices_a_file_that_was_missing() {
    let project =
        Project::new("#- hosts.ini\nweb1\n#- site.yml\n- {hosts: all, tasks: [{include_tasks: new/more.yml}]}");
    let command = "exec timeout 60 kjinja test site.yml -i hosts.ini --watch --format short";
    let mut child = project.command(command).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut tallies = lines.filter(|line| line.contains("; reached"));
    let first = tallies.next();
    project.shell("mkdir later && echo '[{ping: }]' > later/more.yml && mv later new");
    let second = tallies.next();
    project.shell(&format!("kill {}", child.id()));
    child.wait().unwrap();
    assert!(first.unwrap().starts_with("1 error"));
    assert!(second.unwrap().starts_with("0 errors"));
}

#[test]
fn an_ansible_playbook_command_line_can_be_pasted() {
    let flags = "-b --become-user=root -K -u deploy -c ssh -vvv -f 50 --private-key id --ssh-extra-args '-o A=b' -CD";
    Project::example("web-stack").run(&format!("test {flags} site.yml -l web1 -t all")).exits(0);
}
