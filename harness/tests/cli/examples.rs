//! The report of each project in `test-inventories/`, as the user sees it.

use std::fs;

use crate::support::{Project, REPOSITORY};

#[test]
fn each_example_gives_its_report_both_from_disk_and_built_in() {
    let outside = Project::new("");
    for folder in fs::read_dir(format!("{REPOSITORY}/test-inventories")).unwrap() {
        let folder = folder.unwrap();
        let name = folder.file_name().into_string().unwrap();
        let run = outside.run(&format!("test '{}'", folder.path().display()));
        assert_eq!(outside.run(&format!("test --example {name}")).out, run.out);
        insta::assert_snapshot!(name, format!("{}{}exit code {}", run.out, run.err, run.code.unwrap()));
    }
}

#[test]
fn the_missing_address_comes_from_the_fault_alone() {
    let project = Project::example("missing-address");
    project.run("test").exits(1).says("node1");
    project.run("test --no-config site.yml -i hosts.ini").exits(0);
}
