//! The files and downloads that differ.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::sorted_set;

use super::{Difference, DifferenceKind, Side, Traced};
use crate::workspace::host_files::Slot;
use crate::workspace::host_files::changes::{self, Change, FileChange};

pub(super) fn differences(sides: &[Side; 2]) -> Vec<Traced> {
    let mut changes = changes::between(&sides[0].files, &sides[1].files);
    changes.extend(hidden_changes(sides));
    let mut traced = Vec::new();
    for change in changes {
        let calls = sides
            .each_ref()
            .map(|side| if change.is_of_downloads() { fetchers(&change, side) } else { writers(&change, side) });
        let first = &change.files[0];
        let difference = Difference {
            kind: if change.is_of_downloads() { DifferenceKind::Downloads } else { DifferenceKind::File },
            title: change.title(),
            task: None,
            hosts: change.owners().into_iter().map(str::to_owned).collect(),
            old: first.old.map(str::to_owned),
            new: first.new.map(str::to_owned),
            notifies: if change.is_of_downloads() { Vec::new() } else { sides[1].notified_by(&calls[1]) },
            variables: Vec::new(),
        };
        traced.push(Traced { difference, calls });
    }
    traced
}

/// The files that look the same, and are not.
fn hidden_changes<'a>([old, new]: &'a [Side; 2]) -> Vec<Change<'a>> {
    let digests = |side: &Side, slot: &Slot| {
        let calls = side.writers.get(slot).into_iter().flatten();
        sorted_set(calls.filter_map(|call| Some(side.record.calls[*call].writes.as_ref()?.digest)))
    };
    let mut by_name: IndexMap<&str, Vec<FileChange>> = IndexMap::new();
    for (slot, text) in &new.files {
        if old.files.get(slot) == Some(text) && digests(old, slot) != digests(new, slot) {
            by_name.entry(&slot.name).or_default().push(FileChange { slot, old: Some(text), new: Some(text) });
        }
    }
    by_name.into_values().map(|files| Change { files }).collect()
}

fn writers(change: &Change, side: &Side) -> IndexSet<usize> {
    change.files.iter().filter_map(|file| side.writers.get(file.slot)).flatten().copied().collect()
}

/// The calls of the tasks whose downloads come or go.
fn fetchers(change: &Change, side: &Side) -> IndexSet<usize> {
    let first = &change.files[0];
    let edits = changes::edits(first.old.unwrap_or_default(), first.new.unwrap_or_default());
    let mut tasks = HashSet::new();
    for fetch in &side.outcome.report.fetches {
        if fetch.host == first.slot.owner && edits.contains(&fetch.source) {
            tasks.insert((&fetch.task.file, fetch.task.line));
        }
    }
    let calls = side.record.calls.iter().enumerate();
    calls.filter(|(_, call)| tasks.contains(&(&call.task.file, call.task.line))).map(|(position, _)| position).collect()
}
