//! Living with old findings: the baseline, ignore comments and severities.

use crate::support::Project;

const TASKS: &str = "roles/runtime/tasks/main.yml";

#[test]
fn a_baseline_survives_moved_lines_but_not_a_second_copy() {
    let project = Project::example("registries-dict");
    project.run("test --baseline known.json").exits(2).says("--update-baseline");
    project.run("test --baseline known.json --update-baseline").exits(0).says("Wrote 1 finding");
    let tasks = project.read(TASKS);
    project.write(TASKS, format!("# moved\n\n{tasks}"));
    project.run("test --baseline known.json").exits(0).says("1 finding in the baseline");
    project.write(TASKS, tasks.repeat(2));
    project.run("test --baseline known.json").exits(1).says("1 error");
}

#[test]
fn an_ignore_comment_hides_only_its_rule() {
    let project = Project::example("registries-dict");
    project.edit(TASKS, "- name: Make", "# kjinja: ignore[undefined-variable]\n- name: Make");
    project.run("test").exits(1);
    project.edit(TASKS, "undefined-variable", "undefined-attribute");
    project.run("test").exits(0).says("1 finding under an ignore comment");
}

#[test]
fn a_rule_can_be_a_warning_or_off() {
    let project = Project::example("registries-dict");
    project.run("test --rule undefined-attribute=warning").exits(0).says("warning[undefined-attribute]");
    project.run("test --rule undefined-attribute=warning --fail-on warning").exits(1);
    project.write("kjinja.yml", project.read("kjinja.yml") + "rules: {undefined-attribute: off}");
    project.run("test --fail-on warning").exits(0).says("1 finding of rules that are off");
    project.run("test --rule undefined-attribute=error").exits(1);
}
