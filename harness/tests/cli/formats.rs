//! The report formats.

use insta::assert_snapshot;

use crate::support::Project;

#[test]
fn each_format_shows_the_finding() {
    let project = Project::example("registries-dict");
    for format in ["short", "json", "junit", "github", "gitlab"] {
        assert_snapshot!(format, project.run(&format!("test --format {format}")).exits(1).out);
    }
    let sarif = project.run("test --format sarif").exits(1).json();
    assert_snapshot!("sarif", format!("{:#}", sarif["runs"][0]["results"]));
}

#[test]
fn users_text_stays_text_in_every_format() {
    let project = Project::new("#- hosts.ini\nweb1\n");
    let hostile = r"\e[2J\x9b2J\n::add-mask::x\r::stop-commands::y %0A </failure><b>]]> [a](b)";
    let tasks = format!("- hosts: all\n  tasks:\n    - name: \"{hostile}\"\n      fail: {{msg: \"{hostile}\"}}\n");
    project.write("::a,b\n.yml", tasks);
    for format in ["human", "short", "json", "sarif", "junit", "github", "gitlab"] {
        let run = project.run(&format!("test ::a* -i hosts.ini --format {format}")).exits(1).says("add-mask");
        assert!(run.out.chars().all(|character| character == '\n' || !character.is_control()), "{}", run.out);
        let commands = run.out.lines().filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), if format == "github" { 2 } else { 0 }, "{}", run.out);
        match format {
            "junit" => run.never_says("<b>"),
            "sarif" => run.never_says("[a](b)"),
            "github" => run.says("%250A").says("file=%3A%3Aa%2Cb"),
            _ => run,
        };
    }
}

#[test]
fn scenarios_share_one_json_object() {
    let report = Project::example("web-stack").run("test --format json").exits(0).json();
    assert_eq!(report["findings"], serde_json::json!([]));
    assert_eq!(report["scenarios"][1]["name"], "rocky");
    assert_eq!(report["coverage"]["tasks"], serde_json::json!({"total": 10, "reached": 9}));
}

#[test]
fn a_report_can_go_to_a_file_beside_the_human_one() {
    let project = Project::example("registries-dict");
    project.run("test --format junit --output reports/kjinja.xml").exits(1).says("error[undefined-attribute]");
    assert_eq!(project.read("reports/kjinja.xml"), project.run("test --format junit").out);
}

#[test]
fn a_refusal_is_a_finding_for_tools_and_a_message_for_people() {
    let run = Project::example("registries-dict").run("test absent.yml --format json").exits(2);
    assert!(run.err.contains("absent.yml"));
    assert_eq!(run.json()["findings"][0]["severity"], "error");
}

#[test]
fn users_text_gives_no_command_to_a_runner_and_breaks_no_xml() {
    let project =
        Project::new("#- site.yml\n- hosts: all\n  tasks: [fail: {msg: \"##[error]a ##vso[b] \\uFFFE\\x9b\"}]\n");
    for format in ["human", "short", "json", "sarif", "junit", "github", "gitlab"] {
        let run = project.run(&format!("test site.yml -i h1, --format {format}")).exits(1);
        run.says("error]a").never_says("##[").never_says("##vso[").never_says("\u{fffe}");
    }
}

#[test]
fn every_finding_for_ci_lies_in_a_real_file() {
    let project = Project::new("#- site.yml\n- hosts: all\n  tasks: [debug: {msg: '{{ mirror }}'}]\n");
    project.shell("tar czf ../packed.tgz site.yml && mv ../packed.tgz .").exits(0);
    for (args, file) in [
        ("site.yml -i h1, -e 'mirror={{region}}'", "site.yml"),
        ("site.yml -i absent.ini", "site.yml"),
        ("site.yml -i h1, --project packed.tgz", "packed.tgz"),
        ("absent.yml", "packed.tgz"),
    ] {
        let sarif = project.run(&format!("test {args} --format sarif")).json();
        let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], file, "{args}");
        assert_eq!(project.run(&format!("test {args} --format gitlab")).json()[0]["location"]["path"], file);
        project.run(&format!("test {args} --format github")).says(&format!("file={file},"));
    }
}
