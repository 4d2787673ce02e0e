//! `--project`: an inventory of one's own, against playbooks that lie elsewhere.

use crate::support::Project;

/// The folder holds an inventory alone; the playbooks are in `../upstream`, and in an archive of it.
fn own_inventory() -> Project {
    let project = Project::example("registries-string");
    let script = "mkdir ../upstream && mv roles site.yml ../upstream && rm kjinja.yml
        ln -s site.yml ../upstream/linked.yml && tar -czf ../upstream.tar.gz -C .. upstream";
    project.shell(script).exits(0);
    project
}

#[test]
fn a_folder_and_its_archive_give_the_same_report() {
    let project = own_inventory();
    let from_folder = project.run("test linked.yml --project ../upstream -i hosts.ini").exits(1).says("config.toml.j2");
    assert_eq!(project.run("test linked.yml --project ../upstream.tar.gz -i hosts.ini").exits(1).out, from_folder.out);
}

#[test]
fn a_bare_test_follows_the_project_of_the_settings() {
    let project = own_inventory();
    project.run("init site.yml -i hosts.ini --project ../upstream.tar.gz").exits(0);
    project.run("test").exits(1).says("config.toml.j2");
    project.run("test --max archive-size=1000").exits(2).says("--max archive-size=N");
    project.run("test --project hosts.ini").exits(2).says("not a .zip");
    project.run("test --project absent").exits(2).says("there is no folder or archive `absent`");
}

#[test]
fn a_collections_playbook_runs_on_the_ansible_that_the_collection_asks_for() {
    let project = Project::new(
        "#- upstream/galaxy.yml
{namespace: lab, name: tools}
#- upstream/meta/runtime.yml
requires_ansible: '>=2.16.4'
#- upstream/playbooks/hello.yml
- {hosts: all, tasks: [ping: ]}
",
    );
    project.run("test lab.tools.hello --project upstream -i web1,").exits(0).says("ansible  2.16.4");
}

#[test]
fn tools_get_paths_from_where_kjinja_was_started() {
    let project = own_inventory();
    let run = project.shell("mv ../upstream . && kjinja test site.yml --project upstream -i hosts.ini --format short");
    assert!(run.out.starts_with("group_vars/nodes.yml:1:1"), "{run:?}");
    assert!(run.out.contains(" upstream/roles/runtime/templates/config.toml.j2:3"), "{run:?}");
}
