//! What a run with `--limit`, `--tags`, `--skip-tags` or `--check` may say about snapshots.
//!
//! Such a run sees part of the files, and sometimes part of a file: one block of several, or a few of a host's
//! downloads. So where it differs from the snapshots, a run without those flags is asked.

use std::collections::BTreeSet;

use kjinja_engine::workspace::Outcome;
use kjinja_engine::workspace::host_files::{HostTexts, fetches, owner, tasks};

use crate::flags::RunFlags;

#[derive(Clone, Copy, PartialEq)]
pub enum Narrowing {
    /// Every task runs, on some hosts.
    Hosts,
    Tasks,
}

impl Narrowing {
    /// What `kjinja.yml` leaves out is no part of its snapshots, so only flags count.
    pub fn of(flags: &RunFlags) -> Option<Self> {
        let typed = &flags.settings;
        if !typed.tags.is_empty() || !typed.skip_tags.is_empty() || typed.check == Some(true) {
            return Some(Self::Tasks);
        }
        typed.limit.as_ref().map(|_| Self::Hosts)
    }

    pub fn lifted_from(flags: &RunFlags) -> RunFlags {
        let mut whole = flags.clone();
        whole.settings.limit = None;
        whole.settings.check = None;
        whole.settings.tags.clear();
        whole.settings.skip_tags.clear();
        whole
    }

    /// The snapshots as they should be after `outcomes`, which wrote `seen`. `whole` is absent if that run has errors.
    pub fn merge(self, old: &HostTexts, seen: HostTexts, whole: Option<&HostTexts>, outcomes: &[Outcome]) -> HostTexts {
        let mut merged = old.clone();
        if let (Self::Hosts, Some(whole)) = (self, whole) {
            let mut ran = BTreeSet::new();
            for outcome in outcomes {
                let scenario = outcome.job.scenario.as_deref();
                ran.extend(outcome.report.tasks.iter().map(|task| owner(scenario, &task.host)));
            }
            merged.retain(|slot, _| !ran.contains(&slot.owner) || whole.contains_key(slot) || seen.contains_key(slot));
        }
        for (slot, content) in seen {
            let content = match (old.get(&slot), whole.and_then(|whole| whole.get(&slot))) {
                (Some(stored), _) if *stored == content => continue,
                (Some(stored), _) if self == Self::Tasks && slot.name == fetches::FILE_NAME => {
                    let lines = stored.split_inclusive('\n').chain(content.split_inclusive('\n'));
                    lines.collect::<BTreeSet<_>>().into_iter().collect()
                }
                (_, Some(complete)) => complete.clone(),
                (_, None) if self == Self::Tasks && slot.name == tasks::FILE_NAME => continue,
                (_, None) => content,
            };
            merged.insert(slot, content);
        }
        merged
    }
}
