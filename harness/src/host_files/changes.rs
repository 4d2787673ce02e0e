//! The differences between two sets of host files: one for all the hosts whose file changes in the same lines.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use clap::builder::styling::Style;
use kjinja_engine::text::listed;
use similar::{ChangeTag, TextDiff};

use super::{Files, Slot, fetches};
use crate::console::{ADDED, Console, FAINT, HEADING, REMOVED};

const CONTEXT_LINES: usize = 3;
/// Past this, the diff is still right but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(2);
const COLUMN_WIDTH: usize = 70;

#[derive(Clone, Copy)]
pub enum Layout {
    Unified,
    SideBySide,
}

/// One host's file. `None` where it does not exist.
pub struct FileChange<'a> {
    pub slot: &'a Slot,
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
}

impl FileChange<'_> {
    fn diff(&self) -> TextDiff<'_, '_, str> {
        TextDiff::configure().timeout(PATIENCE).diff_lines(self.old.unwrap_or_default(), self.new.unwrap_or_default())
    }

    fn kind(&self) -> &'static str {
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

pub fn between<'a>(old: &'a Files, new: &'a Files) -> Vec<Change<'a>> {
    let mut changes: Vec<Change> = Vec::new();
    let mut index_of = HashMap::new();
    for slot in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let file = FileChange { slot, old: old.get(slot).map(String::as_str), new: new.get(slot).map(String::as_str) };
        if file.old == file.new {
            continue;
        }
        let diff = file.diff();
        let edits = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
        let edits: String = edits.map(|line| format!("{}{}", line.tag(), line.value())).collect();
        drop(diff);
        let index = *index_of.entry((&slot.name, file.kind(), edits)).or_insert(changes.len());
        match changes.get_mut(index) {
            Some(change) => change.files.push(file),
            None => changes.push(Change { files: vec![file] }),
        }
    }
    // Downloads say most about an upgrade, so they come first.
    changes.sort_by_key(|change| !change.is_of_downloads());
    changes
}

/// Such as `2 changed, 1 new, 0 vanished`, counting each host's file.
pub fn tally(changes: &[&Change]) -> String {
    let count = |kind| changes.iter().flat_map(|change| &change.files).filter(|file| file.kind() == kind).count();
    ["changed", "new", "vanished"].map(|kind| format!("{} {kind}", count(kind))).join(", ")
}

type Line<'a> = similar::Change<&'a str>;

impl Change<'_> {
    fn is_of_downloads(&self) -> bool {
        self.files[0].slot.name == fetches::FILE_NAME
    }

    fn title(&self) -> String {
        if self.is_of_downloads() { "downloads".into() } else { format!("/{}", self.files[0].slot.name) }
    }

    fn owners(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.slot.owner.as_str()).collect()
    }

    /// The heading alone.
    pub fn to_line(&self) -> String {
        format!("{} {} on {}", self.files[0].kind(), self.title(), listed(&self.owners()))
    }

    /// Shows the first host's lines around the change.
    pub fn to_text(&self, layout: Layout, console: Console) -> String {
        let diff = self.files[0].diff();
        let context = if self.is_of_downloads() { 0 } else { CONTEXT_LINES };
        let hunks = diff.grouped_ops(context).into_iter().map(|hunk| {
            let runs = hunk.iter().map(|edit| diff.iter_changes(edit).collect::<Vec<_>>());
            match layout {
                Layout::Unified => runs.flatten().map(|line| unified(&line, console)).collect::<String>(),
                Layout::SideBySide => runs.map(|lines| side_by_side(&lines, console)).collect(),
            }
        });
        let gap = if context == 0 { String::new() } else { console.paint(FAINT, "      ...") + "\n" };
        format!("{}\n{}\n", console.paint(HEADING, &self.to_line()), hunks.collect::<Vec<_>>().join(&gap))
    }

    pub fn to_json(&self) -> serde_json::Value {
        let first = &self.files[0];
        let diff = first.diff().unified_diff().context_radius(CONTEXT_LINES).to_string();
        serde_json::json!({"change": first.kind(), "file": self.title(), "hosts": self.owners(), "diff": diff})
    }
}

fn number(index: Option<usize>) -> String {
    format!("{:>4}", index.map(|index| (index + 1).to_string()).unwrap_or_default())
}

fn marked(line: &Line) -> (Style, String) {
    let style = match line.tag() {
        ChangeTag::Equal => Style::new(),
        ChangeTag::Delete => REMOVED,
        ChangeTag::Insert => ADDED,
    };
    let text = line.value().strip_suffix('\n');
    let ending = if text.is_none() && line.tag() != ChangeTag::Equal { " (no newline at the end)" } else { "" };
    (style, format!("{}{}{ending}", line.tag(), text.unwrap_or(line.value())))
}

/// The line numbers in front also keep a file's text from starting a line of a CI log.
fn unified(line: &Line, console: Console) -> String {
    let (style, text) = marked(line);
    let numbers = format!("{} {} |", number(line.old_index()), number(line.new_index()));
    format!("{}{}\n", console.paint(FAINT, &numbers), console.paint(style, &text))
}

fn side_by_side(lines: &[Line], console: Console) -> String {
    let column = |index_of: fn(&Line) -> Option<usize>| -> Vec<String> {
        let rows = lines.iter().filter(|line| index_of(line).is_some()).flat_map(|line| {
            let (style, text) = marked(line);
            let characters: Vec<_> = text.replace('\t', "    ").chars().collect();
            let numbers = std::iter::once(index_of(line)).chain(std::iter::repeat(None));
            let rows = characters.chunks(COLUMN_WIDTH).zip(numbers).map(|(row, index)| {
                let row = format!("{:COLUMN_WIDTH$}", String::from_iter(row));
                console.paint(FAINT, &format!("{} |", number(index))) + &console.paint(style, &row)
            });
            rows.collect::<Vec<_>>()
        });
        rows.collect()
    };
    let (left, right) = (column(|line| line.old_index()), column(|line| line.new_index()));
    let blank = console.paint(FAINT, &format!("{} |{:COLUMN_WIDTH$}", number(None), ""));
    let row = |index| format!("{} {}", left.get(index).unwrap_or(&blank), right.get(index).unwrap_or(&blank));
    (0..left.len().max(right.len())).map(|index| row(index).trim_end().to_owned() + "\n").collect()
}
