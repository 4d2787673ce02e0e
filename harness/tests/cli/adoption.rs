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

const TWO_MISTAKES: &str = "
#- kjinja.yml
playbook: site.yml
inventory: h1,h2
baseline: known.json
#- site.yml
- hosts: all
  tasks:
    - {name: Start, ping: , tags: always}
    - {name: First, debug: {msg: '{{ region }}'}, when: inventory_hostname == 'h1', tags: first}
    - {name: More, include_tasks: more.yml}
#- more.yml
- {name: Second, debug: {msg: '{{ zone }}'}, when: inventory_hostname == 'h2'}
#- other.yml
- {hosts: all, tasks: [ping: ]}
";

#[test]
fn only_a_whole_run_drops_entries_of_the_baseline() {
    let project = Project::new(TWO_MISTAKES);
    project.run("test --update-baseline").exits(0).says("Wrote 2 findings");
    let whole = project.read("known.json");
    for flags in ["-l h1", "-t first", "--skip-tags first", "other.yml", "-i h1,", "--rule undefined-variable=off"] {
        project.run(&format!("test --update-baseline {flags}")).exits(0).says("Kept");
        assert_eq!(project.read("known.json"), whole, "{flags}");
    }
    project.run("test site.yml --update-baseline -e zone=a").exits(0).says("Wrote 1 finding ");
    project.run("test").exits(1).says("`zone`");
}

#[test]
fn a_baseline_keeps_the_entries_of_other_scenarios_and_of_a_broken_file() {
    let project = Project::new(TWO_MISTAKES);
    project.write("kjinja.yml", project.read("kjinja.yml") + "scenarios: {a: {limit: h1}, b: {limit: h2}}");
    project.run("test --update-baseline").exits(0).says("Wrote 2 findings");
    project.run("test --update-baseline -s a").exits(0).says("Kept 1");
    project.edit("more.yml", "- {name", "- [{name");
    project.run("test --update-baseline").exits(0).says("Kept 1");
    project.edit("more.yml", "- [{name", "- {name");
    project.run("test").exits(0);
    project.run("test --update-baseline").exits(0).says("Wrote 2 findings");
}

#[test]
fn only_a_baseline_or_an_empty_file_is_overwritten() {
    let project = Project::new(TWO_MISTAKES);
    project.run("test other.yml --no-config -i h1, --format json -o report.json").exits(0);
    project.write("newer.json", r#"{"version": 2, "findings": []}"#);
    for file in ["site.yml", "report.json", "newer.json"] {
        let before = project.read(file);
        project.run(&format!("test --update-baseline --baseline {file}")).exits(2).says(file);
        assert_eq!(project.read(file), before);
    }
    project.write("known.json", "");
    project.run("test --update-baseline").exits(0);
}

#[test]
fn nothing_sets_aside_the_error_that_kept_a_run_from_every_task() {
    let project = Project::new("#- site.yml\n- hosts: all\n  tasks: [ping: ]\n  taks: []\n");
    project.run("test site.yml -i h1,").exits(1).says("invalid-playbook");
    for flags in ["--rule invalid-playbook=warning", "--rule invalid-playbook=off", "--baseline b --update-baseline"] {
        project.run(&format!("test site.yml -i h1, {flags}")).exits(2).says("nothing was checked").says("taks");
    }
    assert!(!project.path("b").exists());
    let entry = r#"{"rule": "invalid-playbook", "file": "site.yml", "task": "", "code": "taks"}"#;
    project.write("b", format!(r#"{{"version": 1, "findings": [{entry}]}}"#));
    project.run("test site.yml -i h1, --baseline b").exits(2).says("nothing was checked");
    project.edit("site.yml", "taks: []", "taks: []  # kjinja: ignore[invalid-playbook]");
    project.run("test site.yml -i h1,").exits(2).says("nothing was checked");
}
