//! What Ansible refuses to load, by the verdicts in `refusals.txt`.

use kjinja_core::dialect::{Dialect, Version};
use kjinja_engine::{MemoryWorld, Request, Session, Severity};

const CASES: &str = include_str!("refusals.txt");

fn is_refused(path: &str, text: &str, minor: u32) -> bool {
    let mut world = MemoryWorld::new("/project");
    for (path, text) in CASES.lines().filter_map(|line| line.strip_prefix("== ")?.split_once(' ')) {
        world.insert(path, text);
    }
    world.insert(path, text);
    let mut request = Request::default();
    request.targets.push("site.yml".to_owned());
    request.inventories.push("web1,".to_owned());
    request.ansible_version = Some(format!("2.{minor}"));
    match Session::new(world).test(&request) {
        Ok(report) => report.findings.iter().any(|finding| finding.severity == Severity::Error),
        Err(refusal) => !refusal.finding.message.contains("nothing was checked"),
    }
}

#[test]
fn each_version_refuses_what_ansible_refuses() {
    let mut path = "";
    let mut wrong = Vec::new();
    for line in CASES.lines() {
        if let Some(file) = line.strip_prefix("== ") {
            path = file.split(' ').next().unwrap();
        } else if let Some((minors, text)) = line.split_once(" | ") {
            let refuses = |minor| Dialect::of(Version { minor, ..Version::NEWEST }).is_among(minors.trim());
            let differing: Vec<_> =
                (12..=22).filter(|&minor| is_refused(path, text, minor) != refuses(minor)).collect();
            if !differing.is_empty() {
                wrong.push(format!("{line} on {differing:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
