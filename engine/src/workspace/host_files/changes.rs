//! The differences between two sets of host files: one for all the hosts whose file changes in the same lines.

use std::collections::HashMap;

use kjinja_core::source::{OrderBy, sorted_set};

pub use super::line_diff::{LineDiff, edits};
use super::{HostTexts, Slot, fetches};
use crate::text::listed;

pub const CONTEXT_LINES: usize = 3;

/// One host's file. `None` where it does not exist.
pub struct FileChange<'a> {
    pub slot: &'a Slot,
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
}

impl FileChange<'_> {
    pub fn kind(&self) -> &'static str {
        match (self.old, self.new) {
            (None, _) => "new",
            (_, None) => "vanished",
            _ => "changed",
        }
    }
}

/// The same change to the same file of one or more hosts.
pub struct Change<'a> {
    /// Never empty.
    pub files: Vec<FileChange<'a>>,
}

pub fn between<'a>(old: &'a HostTexts, new: &'a HostTexts) -> Vec<Change<'a>> {
    let mut changes: Vec<Change> = Vec::new();
    let mut index_of = HashMap::new();
    for slot in sorted_set(old.keys().chain(new.keys())) {
        let file = FileChange { slot, old: old.get(slot).map(String::as_str), new: new.get(slot).map(String::as_str) };
        if file.old == file.new {
            continue;
        }
        let edits = edits(file.old.unwrap_or_default(), file.new.unwrap_or_default());
        let index = *index_of.entry((&slot.name, file.kind(), edits)).or_insert(changes.len());
        match changes.get_mut(index) {
            Some(change) => change.files.push(file),
            None => changes.push(Change { files: vec![file] }),
        }
    }
    // Downloads say most about an upgrade, so they come first.
    changes.order_by(|change| !change.is_of_downloads());
    changes
}

/// Such as `2 changed, 1 new, 0 vanished`, counting each host's file.
pub fn tally(changes: &[&Change]) -> String {
    let count = |kind| changes.iter().flat_map(|change| &change.files).filter(|file| file.kind() == kind).count();
    ["changed", "new", "vanished"].map(|kind| format!("{} {kind}", count(kind))).join(", ")
}

impl Change<'_> {
    pub fn is_of_downloads(&self) -> bool {
        self.files[0].slot.name == fetches::FILE_NAME
    }

    pub fn title(&self) -> String {
        if self.is_of_downloads() { "downloads".into() } else { format!("/{}", self.files[0].slot.name) }
    }

    pub fn owners(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.slot.owner.as_str()).collect()
    }

    /// The heading alone.
    pub fn to_line(&self) -> String {
        format!("{} {} on {}", self.files[0].kind(), self.title(), listed(&self.owners()))
    }

    /// How many equal lines to show around a change. In a sorted list of downloads they tell nothing.
    pub fn context(&self) -> usize {
        if self.is_of_downloads() { 0 } else { CONTEXT_LINES }
    }
}
