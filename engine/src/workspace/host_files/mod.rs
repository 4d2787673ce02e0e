//! The files that a run would put on its hosts, laid out as `[SCENARIO/]HOST/path/on/host`.

pub mod changes;
pub mod fetches;
pub mod fields;
mod line_diff;
mod local_folders;
pub mod names;
pub mod tasks;

use std::collections::BTreeMap;

pub use self::local_folders::{LocalFolders, MOVED_ROOT};
use self::names::{harmless, without_clashes};
use super::{Outcome, paths};

/// Where one file lies. Sorted by name first, so that the hosts' copies of a file are neighbours.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// The path below the host's folder.
    pub name: String,
    /// `HOST` or `SCENARIO/HOST`.
    pub owner: String,
}

impl Slot {
    pub(super) fn new(scenario: Option<&str>, host: &str, dest: &str) -> Self {
        let name = paths::join("/", dest).split('/').skip(1).map(harmless).collect::<Vec<_>>().join("/");
        Self { name, owner: owner(scenario, host) }
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }
}

/// The folder of one host's files.
pub fn owner(scenario: Option<&str>, host: &str) -> String {
    match scenario {
        Some(scenario) => format!("{scenario}/{}", harmless(host)),
        None => harmless(host),
    }
}

pub type HostTexts = BTreeMap<Slot, String>;

/// The rendered files, byte for byte, and the manifests that go to kubectl.
pub fn exact(outcome: &Outcome) -> HostTexts {
    let slot = |host, dest| Slot::new(outcome.job.scenario.as_deref(), host, dest);
    let mut files = HostTexts::new();
    if let Some(record) = &outcome.report.record {
        for of_host in &record.by_host {
            for sent in of_host.calls.iter().filter_map(|call| record.calls[*call].manifest.as_ref()) {
                let text = files.entry(slot(&of_host.host, &sent.dest)).or_default();
                if !text.is_empty() && !sent.content.starts_with("---") {
                    text.push_str("---\n");
                }
                text.push_str(sent.content.trim_end_matches('\n'));
                text.push('\n');
            }
        }
    }
    for file in &outcome.report.files {
        files.insert(slot(&file.host, &file.dest), file.content.clone());
    }
    without_clashes(files)
}

/// The rendered files and each host's list of downloads, with names in place of the project's own folders.
pub fn portable(outcome: &Outcome, scenario: Option<&str>) -> HostTexts {
    let folders = LocalFolders::of(outcome.job);
    let mut files = HostTexts::new();
    for file in &outcome.report.files {
        files.insert(Slot::new(scenario, &file.host, &folders.rename(&file.dest)), folders.rename(&file.content));
    }
    for (host, list) in fetches::lists(&outcome.report) {
        files.insert(Slot::new(scenario, host, fetches::FILE_NAME), folders.rename(&list));
    }
    without_clashes(files)
}

/// Whether a file may hold a path that depends on where the project lies.
pub fn may_hold_local_path(outcome: &Outcome) -> bool {
    let folders = LocalFolders::of(outcome.job);
    let report = &outcome.report;
    let mut calls = report.record.iter().flat_map(|record| &record.calls);
    calls.any(|call| folders.may_be_in(&call.args.to_string()))
        || report.files.iter().any(|file| folders.may_be_in(&file.content) || folders.may_be_in(&file.dest))
        || report.fetches.iter().any(|fetch| folders.may_be_in(&fetch.source))
}
