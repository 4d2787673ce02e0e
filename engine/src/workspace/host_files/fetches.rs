//! What the hosts would download, as lines such as `image registry.example/pause:3.10`.

use std::collections::{BTreeMap, BTreeSet};

use super::HostTexts;
use crate::text::printable;
use crate::{Fetch, Report};

/// The name of a host's list among its files.
pub const FILE_NAME: &str = "kjinja-fetches.txt";

pub fn line(fetch: &Fetch) -> String {
    printable(&format!("{:7} {}", fetch.kind, fetch.source))
}

/// Each host's list.
pub fn lists(report: &Report) -> impl Iterator<Item = (&str, String)> {
    let mut lists: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for fetch in &report.fetches {
        lists.entry(&fetch.host).or_default().insert(line(fetch) + "\n");
    }
    lists.into_iter().map(|(host, lines)| (host, lines.into_iter().collect()))
}

/// The same files, without the kinds of download that the first edition of snapshots did not list.
pub fn of_first_edition(mut files: HostTexts) -> HostTexts {
    let is_known = |line: &&str| matches!(line.split(' ').next(), Some("url" | "image" | "package"));
    files.retain(|slot, content| {
        if slot.name != FILE_NAME {
            return true;
        }
        *content = content.split_inclusive('\n').filter(is_known).collect();
        !content.is_empty()
    });
    files
}
