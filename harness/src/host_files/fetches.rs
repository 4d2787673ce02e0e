//! What the hosts would download, as lines such as `image registry.example/pause:3.10`.

use std::collections::{BTreeMap, BTreeSet};

use kjinja_engine::text::{listed, printable};
use kjinja_engine::{Fetch, Report};

use super::Files;
use crate::console::{Console, HEADING};

/// The name of a host's list among its files.
pub const FILE_NAME: &str = "kjinja-fetches.txt";

fn line(fetch: &Fetch) -> String {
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
pub fn of_first_edition(mut files: Files) -> Files {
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

/// Each download once, under the hosts that share it.
pub fn to_text(report: &Report, console: Console) -> String {
    let mut hosts_of: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for fetch in &report.fetches {
        hosts_of.entry(line(fetch)).or_default().insert(&fetch.host);
    }
    let mut lines_of: BTreeMap<Vec<&str>, String> = BTreeMap::new();
    for (line, hosts) in hosts_of {
        *lines_of.entry(hosts.into_iter().collect()).or_default() += &format!("  {line}\n");
    }
    let heading = |hosts: &[&str]| console.paint(HEADING, &format!("Fetched by {}", listed(hosts)));
    lines_of.iter().map(|(hosts, lines)| format!("{}\n{lines}\n", heading(hosts))).collect()
}
