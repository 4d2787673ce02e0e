//! kjinja shows, changes and deletes only what is its own, and what it stores comes back from git.

use crate::support::Project;

const PRIVATE: &str = "made-up-private";

fn two_hosts() -> Project {
    Project::new(
        "#- kjinja.yml
playbook: site.yml
inventory: hosts
#- hosts
h1
h2
#- group_vars/all.yml
greeting: hello
#- site.yml
- hosts: all
  tasks:
    - {copy: {dest: /etc/motd, content: '{{ greeting }}'}, tags: a}
    - {blockinfile: {path: /etc/both, block: '{{ greeting }}', marker: 'a {mark}'}, tags: a}
    - {blockinfile: {path: /etc/both, block: other, marker: 'b {mark}'}, tags: b}
    - {copy: {dest: /etc/other, content: '{{ greeting }}'}, tags: b}
    - {package: {name: first}, tags: a}
    - {package: {name: second}, tags: b}
    - {copy: {dest: '/peers/{{ inventory_hostname }}', content: x}, delegate_to: h1}
",
    )
}

fn with_snapshots() -> Project {
    let project = two_hosts();
    project.shell("kjinja snapshot --update && cp -r snapshots ../before").exits(0);
    project
}

fn writing(dest: &str, content: &str) -> Project {
    Project::new(&format!("#- site.yml\n- hosts: all\n  tasks: [copy: {{dest: '{dest}', content: \"{content}\"}}]\n"))
}

#[test]
fn a_run_with_errors_changes_no_snapshot() {
    let project = with_snapshots();
    project.write("group_vars/all.yml", "other: 1\n");
    project.run("snapshot --update").exits(1).says("Changed nothing");
    project.shell_with_input("kjinja snapshot --review", "A\n").exits(1);
    project.shell("diff -r snapshots ../before").exits(0);
}

#[test]
fn a_narrowed_run_leaves_what_it_cannot_see() {
    let project = with_snapshots();
    for flags in ["--limit h1", "--limit h2", "--tags a", "--skip-tags a"] {
        project.run(&format!("snapshot --update {flags}")).exits(0).says("No change");
    }
    project.run("snapshot --update --limit h1 --tags a -e greeting=changed").exits(0).says("2 changed, 0 new");
    assert_eq!(project.read("snapshots/h1/etc/both"), "a BEGIN\nchanged\na END\nb BEGIN\nother\nb END\n");
    assert_eq!(project.read("snapshots/h1/etc/other"), "hello");
    assert_eq!(project.read("snapshots/h2/etc/motd"), "hello");
}

#[test]
fn a_limited_run_sees_a_file_vanish_from_its_own_hosts() {
    let project = with_snapshots();
    project.edit("site.yml", "/etc/other", "/etc/renamed");
    project.run("snapshot --update --limit h2").exits(0).says("1 new, 1 vanished");
    assert!(project.path("snapshots/h1/etc/other").exists());
}

#[test]
fn a_run_of_its_own_leaves_the_scenarios() {
    let project = Project::example("web-stack");
    project.run("snapshot --update").exits(0);
    project.run("snapshot site.yml --update").exits(0).says("0 vanished");
}

#[test]
fn a_manifest_cannot_claim_a_file_that_is_no_snapshot() {
    let claims = [(".", ".git", "config"), (".", "keys", "a/b"), ("keys", "a", "b"), ("linked", "a", "b")];
    for (folder, owner, name) in claims.into_iter().chain([(".", "h1", "etc/motd"), (".git", "hooks", "b")]) {
        let project = two_hosts();
        project.write("kjinja.yml", format!("playbook: site.yml\ninventory: hosts\nsnapshots: {folder}\n"));
        project.shell("mkdir keys h1 && ln -s keys linked && touch h1/notes").exits(0);
        let file = format!("{folder}/{owner}/{name}");
        project.write(&file, PRIVATE);
        let manifest = format!(r#"{{"version": 1, "files": {{"{owner}": ["{name}"]}}}}"#);
        project.write(&format!("{folder}/kjinja-manifest.json"), manifest);
        project.run("snapshot").exits(2).never_says(PRIVATE);
        project.run("snapshot --update").exits(2);
        assert_eq!(project.read(&file), PRIVATE);
    }
}

#[test]
fn snapshots_may_share_a_folder() {
    let project = two_hosts();
    project.run("snapshot --dir . --update").exits(0);
    project.run("snapshot --dir . --update -e greeting=changed").exits(0);
    assert!(!project.path(".gitignore").exists());
}

#[test]
fn a_link_of_the_project_opens_nothing_outside() {
    let project = writing("/a", "{{ lookup('file', 'linked/vars.yml') }}");
    project.write("../outside/vars.yml", format!("a: {PRIVATE}"));
    project.write("../outside/hosts", "h1");
    project.link("linked", "../outside");
    project.link("vars.yml", "../outside/vars.yml");
    for flags in ["-i linked/hosts", "-i linked", "-i h1, -e @vars.yml", "-i h1, --facts linked"] {
        project.run(&format!("trace site.yml {flags}")).exits(2).says("--allow-path").never_says(PRIVATE);
    }
    project.run("trace site.yml -i linked/hosts --allow-path linked").exits(0).says(PRIVATE);
}

#[test]
fn of_gits_folder_only_the_commit_is_read() {
    let project = writing("/a", "{{ lookup('file', '.git/HEAD') }} {{ lookup('file', '.git/config') }}");
    project.write(".git/HEAD", "the-commit");
    project.write(".git/config", PRIVATE);
    project.run("snapshot site.yml -i h1,").exits(1).says("the-commit").never_says(PRIVATE);
}

#[test]
fn a_link_of_the_project_leads_no_output_outside() {
    let project = two_hosts();
    project.write(".git/config", PRIVATE);
    project.link("absent.json", "../absent.json");
    project.link("config.json", ".git/config");
    project.link("up", "..");
    for command in ["test -o absent.json", "test -o config.json", "test --coverage up/a", "render --out up"] {
        project.run(command).exits(2).says("is a link to");
    }
    assert_eq!(project.shell("ls ..; cat .git/config").out, format!("project\n{PRIVATE}"));
}

#[test]
fn an_output_keeps_its_mode_and_is_written_through() {
    let project = two_hosts();
    let script = "touch private && chmod 600 private && ln -s target link && ln -s /dev/fd/1 out && echo first > log
        for name in private link out; do kjinja test --format json -o $name >> log; done
        test -L link && grep -l findings private target log && head -1 log && ls -l private";
    project.shell(script).exits(0).says("private\ntarget\nlog\nfirst\n-rw-------");
}

#[test]
fn a_folder_above_the_project_is_told_from_a_hosts_folder_of_that_name() {
    let project = writing("/a", "{{ playbook_dir | dirname }}/x {{ fixed }}");
    let above = project.path("").parent().unwrap().display().to_string();
    project.run(&format!("snapshot site.yml -i h1, -e fixed={above}/y --update")).exits(0);
    assert_eq!(project.read("snapshots/h1/a"), format!("<project>/../x {above}/y"));
}

#[test]
fn a_snapshot_under_its_plain_name_passes_until_it_changes() {
    let project = writing("/.gitignore", "{{ text }}");
    project.write("snapshots/kjinja-manifest.json", r#"{"version": 1, "files": {"h1": [".gitignore"]}}"#);
    project.write("snapshots/h1/.gitignore", "old");
    project.run("snapshot site.yml -i h1, -e text=old").exits(0);
    project.run("snapshot site.yml -i h1, -e text=new --update").exits(0);
    assert_eq!(project.shell("ls -A snapshots/h1").out, "%2Egitignore\n");
    assert!(project.read("snapshots/.gitattributes").contains("* -text"));
}
