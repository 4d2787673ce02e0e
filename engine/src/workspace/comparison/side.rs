//! One run's record, laid out for a comparison.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use kjinja_checks::record::{Record, RecordedVariable};

use crate::workspace::Outcome;
use crate::workspace::host_files::{HostTexts, LocalFolders, Slot, portable, tasks};

pub(super) struct Side<'a> {
    pub outcome: &'a Outcome<'a>,
    pub record: &'a Record,
    pub folders: LocalFolders,
    pub files: HostTexts,
    /// The text of each call.
    pub texts: Vec<String>,
    /// The calls that write each file.
    pub writers: BTreeMap<Slot, Vec<usize>>,
    pub variables: HashMap<&'a str, &'a RecordedVariable>,
}

impl<'a> Side<'a> {
    pub fn new(outcome: &'a Outcome<'a>, record: &'a Record) -> Self {
        let folders = LocalFolders::of(outcome.job);
        let mut side = Self {
            outcome,
            record,
            files: portable(outcome, None),
            texts: record.calls.iter().map(|call| tasks::call_text(call, &folders)).collect(),
            writers: BTreeMap::new(),
            variables: record.variables.iter().map(|variable| (variable.name.as_str(), variable)).collect(),
            folders,
        };
        for of_host in &record.by_host {
            for &call in &of_host.calls {
                if let Some(slot) = side.written_by(&of_host.host, call) {
                    side.writers.entry(slot).or_default().push(call);
                }
            }
        }
        side
    }

    pub fn written_by(&self, host: &str, call: usize) -> Option<Slot> {
        let written = self.record.calls[call].writes.as_ref()?;
        Some(Slot::new(None, host, &self.folders.rename(&written.dest)))
    }

    pub fn notified_by(&self, calls: &IndexSet<usize>) -> Vec<String> {
        let handlers: IndexSet<_> = calls.iter().flat_map(|call| &self.record.calls[*call].notifies).collect();
        handlers.into_iter().cloned().collect()
    }
}
