//! Prints what the hosts would download.

use std::collections::{BTreeMap, BTreeSet};

use kjinja_engine::Report;
use kjinja_engine::text::listed;
use kjinja_engine::workspace::host_files::fetches::line;

use crate::console::{Console, HEADING};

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
