//! `eval` and `explain`.

use insta::assert_snapshot;

use crate::support::Project;

#[test]
fn explain_shows_the_winner_and_all_that_it_hides() {
    let project = Project::example("web-stack");
    assert_snapshot!(project.run("explain app_workers --host web2").exits(0).out);
    assert_snapshot!(project.run("explain app_url --task 'Download*'").exits(0).out);
}

#[test]
fn eval_answers_at_a_task_or_at_the_end() {
    let project = Project::new(
        "#- site.yml
- hosts: all
  vars: {n: 1}
  tasks:
    - {name: Raise it, set_fact: {n: 2}}
",
    );
    assert_eq!(project.run("eval '{{ n + 1 }}' site.yml -i web1,").exits(0).json(), 3);
    assert_eq!(project.run("eval n site.yml -i web1, --task site.yml:4").exits(0).json(), 1);
    assert_eq!(project.run("eval inventory_hostname -i web1,web2 --host web2").exits(0).json(), "web2");
    project.run("eval absent site.yml -i web1,").exits(1).says("`absent`");
    project.run("eval n site.yml -i web1, --host web9").exits(2).says("web9");
    project.run("eval n site.yml -i web1, --task Lower").exits(2).says("Lower");
}
