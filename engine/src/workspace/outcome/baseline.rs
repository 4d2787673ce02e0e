//! Known findings. They are told apart by their code and not their line, so moving lines keeps them known.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, expect};
use crate::workspace::{Failure, Result, WorldView, paths};
use crate::{Excerpt, Finding};

const VERSION: u32 = 1;

/// What stays the same of a finding when the lines around it change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BaselineEntry {
    rule: String,
    file: String,
    task: String,
    /// The marked source, or the message of a finding that has none.
    code: String,
}

impl BaselineEntry {
    pub fn of(finding: &Finding, outcome: &Outcome) -> Self {
        let marked = finding.excerpts.first().map(marked_code).unwrap_or_default();
        Self {
            rule: finding.rule.clone(),
            file: paths::shorten(&finding.place.file, &outcome.job.home).to_owned(),
            task: finding.task.as_ref().map(|task| task.name.clone()).unwrap_or_default(),
            code: if marked.is_empty() { finding.message.clone() } else { marked },
        }
    }
}

/// The marked part of an excerpt's first line.
fn marked_code(excerpt: &Excerpt) -> String {
    let place = &excerpt.place;
    let line = excerpt.text.lines().next().unwrap_or_default();
    let start = place.column.saturating_sub(1);
    let end = if place.end_line == place.line { place.end_column.saturating_sub(1) } else { usize::MAX };
    let marked: String = line.chars().take(end).skip(start).collect();
    marked.trim().to_owned()
}

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// An entry hides one finding of each run, so that a new copy of an old mistake still shows.
    pub findings: Vec<BaselineEntry>,
}

fn tally(entries: impl Iterator<Item = BaselineEntry>) -> BTreeMap<BaselineEntry, usize> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        *counts.entry(entry).or_default() += 1;
    }
    counts
}

impl Baseline {
    pub fn read(world: &WorldView, path: &str) -> Result<Self> {
        match world.read_text(path) {
            Ok(text) => Self::parse(&text, paths::shorten(path, &world.folder)),
            Err(failure) if world.exists(path) => Err(failure),
            Err(failure) => Err(failure.help("write it with `kjinja test --update-baseline`")),
        }
    }

    pub(super) fn parse(text: &str, shown: &str) -> Result<Self> {
        let baseline: Self = serde_json::from_str(text).map_err(|error| Self::misread(shown, &error))?;
        let version = baseline.version;
        if version != VERSION {
            let message = format!("`{shown}` has version {version}, and this kjinja reads version {VERSION}");
            return Err(Failure::new(message));
        }
        Ok(baseline)
    }

    pub(super) fn misread(shown: &str, error: &serde_json::Error) -> Failure {
        Failure::new(format!("`{shown}` is not a baseline: {error}"))
            .help("name another file, or remove this one and write it anew with `kjinja test --update-baseline`")
    }

    /// Every finding of these runs, but for unmet expectations.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let mut baseline = Self { version: VERSION, findings: Vec::new() };
        for outcome in outcomes {
            let findings = outcome.report.separate().filter(|finding| finding.rule != expect::RULE);
            let findings = findings.map(|finding| BaselineEntry::of(finding, outcome)).collect();
            baseline.take_in(Self { version: VERSION, findings });
        }
        baseline
    }

    /// Afterwards it has each entry as often as the one of the two that had it more often.
    pub(super) fn take_in(&mut self, other: Self) {
        let mut most = tally(self.findings.drain(..));
        for (entry, count) in tally(other.findings.into_iter()) {
            let kept = most.entry(entry).or_default();
            *kept = count.max(*kept);
        }
        for (entry, count) in most {
            self.findings.extend(std::iter::repeat_n(entry, count));
        }
    }

    pub fn hide_known(&self, outcomes: &mut [Outcome]) {
        for outcome in outcomes.iter_mut().filter(|outcome| !outcome.is_refused) {
            let mut are_known = self.recognise(outcome).into_iter();
            outcome.hide("in the baseline", |_| are_known.next().unwrap_or(false));
            outcome.refuse_if_silenced();
        }
    }

    /// For each of a run's separate findings, whether it is in the baseline.
    pub fn recognise(&self, outcome: &Outcome) -> Vec<bool> {
        let mut left = tally(self.findings.iter().cloned());
        let take_one = |finding| match left.get_mut(&BaselineEntry::of(finding, outcome)) {
            Some(count) if *count > 0 => {
                *count -= 1;
                true
            }
            _ => false,
        };
        outcome.report.separate().map(take_one).collect()
    }
}
