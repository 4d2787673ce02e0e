//! GitLab's code quality report.

use std::collections::HashSet;

use kjinja_engine::Severity;
use kjinja_engine::workspace::{BaselineEntry, Result};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Placed, json};

pub(super) fn render<'a>(findings: impl Iterator<Item = Placed<'a>>) -> Result<String> {
    let mut taken = HashSet::new();
    let entries = findings.map(|placed| {
        let Placed { outcome, finding, anchor, .. } = &placed;
        let (path, line) = anchor.as_ref().map_or((".", 1), |place| (&place.file, place.line.max(1)));
        // GitLab follows a finding by its fingerprint, and shows only one of those that share it.
        let mut digest = Sha256::digest(json!([outcome.job.scenario, BaselineEntry::of(finding, outcome)]).to_string());
        while !taken.insert(digest) {
            digest = Sha256::digest(digest);
        }
        json!({
            "check_name": finding.rule,
            "description": placed.lines().join("; "),
            "severity": if finding.severity == Severity::Error { "major" } else { "minor" },
            "fingerprint": hex::encode(digest),
            "location": {"path": path, "lines": {"begin": line}},
        })
    });
    json::pretty(&entries.collect::<Vec<_>>())
}
