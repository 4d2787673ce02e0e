//! Brings a baseline up to date. A run that did not look for a finding is no evidence that it is gone.

use std::io;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Baseline, Outcome, Verdict};
use crate::World;
use crate::workspace::{Failure, Plan, Result, WorldView, paths};

/// A finding of these rules keeps a run from a file, and so from the findings in it.
const UNREAD_FILE: [&str; 8] = [
    "yaml-syntax",
    "jinja-syntax",
    "missing-file",
    "invalid-playbook",
    "invalid-inventory",
    "vault",
    "refused-path",
    "limit",
];

/// A JSON report also has a version and findings, so only its further keys tell it from a baseline.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BaselineKeys {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(rename = "findings")]
    _findings: IgnoredAny,
}

pub struct BaselineUpdate<'a> {
    /// Absolute.
    pub path: &'a str,
    old: Baseline,
    is_partial: bool,
}

pub struct UpdatedBaseline {
    pub baseline: Baseline,
    /// How many of its entries the runs did not find, and could not have.
    pub unseen: usize,
}

impl<'a> BaselineUpdate<'a> {
    /// Refuses a file that is no baseline.
    pub fn start(plan: &'a Plan, world: &WorldView) -> Result<Self> {
        let Some(path) = &plan.baseline else {
            return Err(Failure::new("there is no baseline to update")
                .help("name its file with `--baseline kjinja-baseline.json`"));
        };
        Ok(Self { path, old: old_baseline(world, path)?, is_partial: plan.is_partial })
    }

    /// `None` if a run was refused, or checked nothing: the file must then stay as it is.
    pub fn finish(self, outcomes: &mut [Outcome]) -> Option<UpdatedBaseline> {
        for outcome in outcomes.iter_mut() {
            outcome.refuse_if_stopped();
        }
        if Verdict::of_all(outcomes) == Verdict::Refused {
            return None;
        }
        let mut baseline = Baseline::of(outcomes);
        let found = baseline.findings.len();
        if self.is_partial || outcomes.iter().any(|outcome| self.misses_a_further_file(outcome)) {
            baseline.take_in(self.old);
        }
        baseline.hide_known(outcomes);
        Some(UpdatedBaseline { unseen: baseline.findings.len() - found, baseline })
    }

    fn misses_a_further_file(&self, outcome: &Outcome) -> bool {
        let mut findings = outcome.report.separate().zip(self.old.recognise(outcome));
        findings.any(|(finding, is_known)| !is_known && UNREAD_FILE.contains(&finding.rule.as_str()))
    }
}

fn old_baseline(world: &WorldView, path: &str) -> Result<Baseline> {
    // A pipe or a device holds nothing that could be lost.
    let is_stream = world.read(path, 0).is_err_and(|error| error.kind() == io::ErrorKind::Unsupported);
    if is_stream || !world.exists(path) {
        return Ok(Baseline::of(&[]));
    }
    let text = world.read_text(path)?;
    if text.trim().is_empty() {
        return Ok(Baseline::of(&[]));
    }
    let shown = paths::shorten(path, &world.folder);
    let old = Baseline::parse(&text, shown)?;
    serde_json::from_str::<BaselineKeys>(&text).map_err(|error| Baseline::misread(shown, &error))?;
    Ok(old)
}
