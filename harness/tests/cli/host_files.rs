//! `render`, `snapshot` and `diff`.

use insta::assert_snapshot;

use crate::support::Project;

const TEMPLATE: &str = "roles/shop/templates/shop.conf.j2";
const SNAPSHOT: &str = "snapshots/production/web1/etc/nginx/conf.d/shop.conf";

fn with_snapshots() -> Project {
    let project = Project::example("web-stack");
    project.run("snapshot").exits(1).says("new /etc/shop/app.yaml");
    project.run("snapshot --update").exits(0);
    project
}

#[test]
fn render_writes_what_the_trace_shows_and_lists_downloads() {
    let project = Project::example("web-stack");
    assert_snapshot!(project.run("render site.yml --out out").exits(0).out);
    let trace = project.run("trace").exits(0).out;
    let records = trace.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let templates: Vec<_> = records.filter(|record| record["action"] == "template").collect();
    assert_eq!(templates.len(), 4);
    for record in templates {
        let call = &record["calls"][0];
        let path = format!("out/{}{}", record["host"].as_str().unwrap(), call["args"]["dest"].as_str().unwrap());
        assert_eq!(project.read(&path), call["content"]);
    }
    let one = project.run("render roles/shop/templates/app.yaml.j2 --host web2").exits(0);
    assert_eq!(one.out, project.read("out/web2/etc/shop/app.yaml"));
}

#[test]
fn the_file_of_a_no_log_task_is_a_placeholder_unless_asked_for() {
    let project =
        Project::new("#- site.yml\n- hosts: all\n  tasks: [{copy: {dest: /a, content: hidden}, no_log: true}]");
    project.shell("kjinja render site.yml -i web1, --out out && cat out/web1/a").exits(0).never_says("hidden");
    project.run("render site.yml -i web1, --out out --ignore-no-log").exits(0);
    assert_eq!(project.read("out/web1/a"), "hidden");
}

#[test]
fn nothing_is_written_outside_the_folder() {
    let project = Project::new(
        "#- hosts.yml
all: {hosts: {'..': {}, web1: {}}}
#- site.yml
- hosts: all
  tasks: [copy: {dest: ../../../escaped, content: x}]
",
    );
    project.run("render site.yml -i hosts.yml --out out").exits(0);
    assert_eq!(
        project.shell("find .. -name escaped | sort").out.lines().collect::<Vec<_>>(),
        ["../project/out/%2E%2E/escaped", "../project/out/web1/escaped"]
    );
    project.link("linked/web1", "../..");
    project.run("render site.yml -i hosts.yml --out linked").exits(2).says("could lead out of `linked`");
    assert!(!project.path("../escaped").exists());
}

#[test]
fn one_changed_line_gives_one_diff_for_all_hosts() {
    let project = with_snapshots();
    project.run("snapshot").exits(0);
    project.edit(TEMPLATE, "listen 80;", "listen 443;");
    assert_snapshot!(project.run("snapshot").exits(1).out);
}

#[test]
fn snapshots_are_the_same_in_another_folder() {
    let project = Project::example("web-stack");
    project.edit(TEMPLATE, "server {", "# {{ role_path }} {{ inventory_dir }}\nserver {");
    project.run("snapshot --update").exits(0);
    assert!(project.read(SNAPSHOT).starts_with("# <project>/roles/shop <project>/inventory\n"));
    project.shell("cp -r . ../copy && cd ../copy && kjinja snapshot").exits(0);
}

#[test]
fn an_update_touches_only_listed_files() {
    let project = with_snapshots();
    project.write("snapshots/production/web1/etc/shop/notes.txt", "mine");
    project.edit("roles/shop/tasks/main.yml", "/etc/shop/app.yaml", "/etc/shop/notes.txt");
    project.edit("kjinja.yml", "/etc/shop/app.yaml", "/etc/shop/notes.txt");
    project.run("snapshot").exits(1).says("vanished /etc/shop/app.yaml");
    project.run("snapshot --update").exits(2).says("is in the way");
    project.shell("cd snapshots/production/web1/etc/shop && mv notes.txt kept.txt").exits(0);
    project.run("snapshot --update").exits(0);
    assert_eq!(project.shell("ls snapshots/production/web1/etc/shop").out, "kept.txt\nnotes.txt\n");
}

#[test]
fn a_manifest_cannot_name_a_file_outside_its_folder() {
    let project = with_snapshots();
    project.write("snapshots/kjinja-manifest.json", r#"{"version": 1, "files": {"..": ["site.yml"]}}"#);
    project.run("snapshot --update").exits(2).says("could lead out of `snapshots`");
    assert!(project.path("site.yml").exists());
    project.write("snapshots/kjinja-manifest.json", r#"{"version": 2}"#);
    project.run("snapshot").exits(2).says("it has version 2");
}

#[test]
fn an_update_that_stops_halfway_can_be_finished() {
    let project = Project::example("web-stack");
    project.write("snapshots/rocky/web2/etc/shop", "a file where a folder must go");
    project.run("snapshot --update").exits(2).says("cannot write");
    project.shell("rm snapshots/rocky/web2/etc/shop && kjinja snapshot --update && kjinja snapshot").exits(0);
}

#[test]
fn one_scenario_leaves_the_snapshots_of_the_others() {
    let project = with_snapshots();
    project.run("snapshot --scenario rocky --update").exits(0).says("No change");
    assert!(project.path(SNAPSHOT).exists());
}

#[test]
fn a_review_keeps_only_what_was_accepted() {
    let project = with_snapshots();
    project.edit(TEMPLATE, "listen 80;", "listen 443;");
    project.edit("roles/shop/templates/app.yaml.j2", "peers:", "others:");
    project.shell_with_input("kjinja snapshot --review", "what?\na\nr\n").exits(1);
    project.run("snapshot").exits(1).says("others:").never_says("listen 443");
}

#[test]
fn diff_compares_files_downloads_and_findings() {
    let project = Project::example("web-stack");
    assert_snapshot!(project.run("diff --to-inventory inventory/staging.ini").exits(1).out);
    project.run("diff --to-ansible-version 2.18").exits(0).says("0 changed, 0 new, 0 vanished");
    project.run("diff --to-scenario rocky --side-by-side").exits(1).says("|+  port: 9090");

    let old = Project::example("registries-dict");
    let fixed = Project::example("registries-fixed");
    let report = old.run(&format!("diff --to-project '{}' --format json", fixed.path("").display())).exits(1).json();
    assert_eq!(report["gone_findings"][0]["rule"], "undefined-attribute");
    assert_eq!(report["new_findings"], serde_json::json!([]));
}

#[test]
fn a_source_that_is_not_allowed_is_an_error() {
    let project = Project::example("web-stack");
    project.run("test site.yml --allow-source 'https://mirror.example/*'").exits(1).says("app_url");
    project
        .run("test site.yml --allow-source 'https://mirror.example/*' -e download_site=https://mirror.example")
        .exits(0);
}
