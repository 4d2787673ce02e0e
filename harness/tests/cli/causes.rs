//! One value that breaks several places, in each format and under each way of setting findings aside.

use crate::support::Project;

const ONE_VALUE: &str = "
#- site/hosts.ini
web1
#- site/group_vars/all.yml
release: v2.1
#- kit/site.yml
- hosts: all
  tasks:
    - {name: Start, command: probe, register: probe}
    - {name: Old, ping: , when: \"release is version('1.0', '>=')\"}
    - {name: New, ping: , when: \"release is version('2.0', '>=')\"}
    - {name: Rare, debug: {msg: '{{ never_set }}'}, when: probe.stdout == 'yes'}
";
const TEST: &str = "test site.yml --project kit -i site/hosts.ini";

#[test]
fn each_format_points_at_the_users_line() {
    let project = Project::new(ONE_VALUE);
    project.run(TEST).exits(1).says("--> site/group_vars/all.yml:1:1").says("1 error, 0 warnings");
    project.run(&format!("{TEST} --format short")).says("site/group_vars/all.yml:1:1: error");
    project
        .run(&format!("{TEST} --format github"))
        .says("file=site/group_vars/all.yml,line=1")
        .says("breaks: site.yml:4");
    let gitlab = project.run(&format!("{TEST} --format gitlab")).json();
    assert_eq!(gitlab.as_array().unwrap().len(), 1);
    assert_eq!(gitlab[0]["location"]["path"], "site/group_vars/all.yml");
    let sarif = project.run(&format!("{TEST} --format sarif")).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "site/group_vars/all.yml");

    let json = project.run(&format!("{TEST} --format json")).json();
    let finding = &json["findings"][0];
    assert_eq!((&finding["file"], &finding["line"]), (&"site.yml".into(), &4.into()));
    assert_eq!(finding["cause"]["variable"], "release");
    assert_eq!(finding["also"][0]["task"]["name"], "New");
    assert_eq!(json["findings"][1]["folded"], true);
}

#[test]
fn a_folded_warning_is_counted_and_can_be_shown() {
    let project = Project::new(&ONE_VALUE.replace("v2.1", "'2.1'"));
    project.run(TEST).exits(0).says("1 warning in the project's own code").never_says("never_set");
    project.run(&format!("{TEST} --format short")).says("1 warning in the project's own code").never_says("never_set");
    project.run(&format!("{TEST} --all-warnings")).exits(0).says("never_set").never_says("own code");
    project.run(&format!("{TEST} --fail-on warning")).exits(1).says("never_set");
    project.run(&format!("{TEST} --rule undefined-variable=error")).exits(1).says("never_set");
}

#[test]
fn each_place_is_set_aside_on_its_own() {
    let project = Project::new(ONE_VALUE);
    project.edit("kit/site.yml", "    - {name: Old", "    # kjinja: ignore[wrong-value]\n    - {name: Old");
    project.run(TEST).exits(1).says("1 finding under an ignore comment").says("task: New").never_says("also breaks");

    let with_baseline = format!("{TEST} --baseline known.json");
    project.run(&format!("{with_baseline} --update-baseline")).exits(0);
    project.edit("kit/site.yml", "    # kjinja: ignore[wrong-value]\n", "");
    project.run(&with_baseline).exits(1).says("task: Old").never_says("also breaks");

    project.write("site/group_vars/all.yml", "release: v2.1  # kjinja: ignore[wrong-value]\n");
    project.run(TEST).exits(0).says("2 findings under an ignore comment");
}
