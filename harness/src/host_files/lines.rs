//! Prints the lines in which two texts differ.

use clap::builder::styling::Style;
use kjinja_engine::workspace::host_files::changes::LineDiff;
use similar::ChangeTag;

use crate::console::{ADDED, Console, FAINT, HEADING, REMOVED};

const COLUMN_WIDTH: usize = 70;

#[derive(Clone, Copy)]
pub enum Layout {
    Unified,
    SideBySide,
}

/// Two texts under a heading.
pub struct ListedChange<'a> {
    pub heading: String,
    pub old: &'a str,
    pub new: &'a str,
    /// How many equal lines to show around a change.
    pub context: usize,
}

type Line<'a> = similar::Change<&'a str>;

impl ListedChange<'_> {
    pub fn to_text(&self, layout: Layout, console: Console) -> String {
        let diff = LineDiff::of(self.old, self.new);
        let mut hunks = Vec::new();
        for hunk in diff.hunks(self.context) {
            let runs = hunk.iter().map(|edit| diff.lines(edit));
            hunks.push(match layout {
                Layout::Unified => runs.flatten().map(|line| unified(&line, console)).collect::<String>(),
                Layout::SideBySide => runs.map(|lines| side_by_side(&lines, console)).collect(),
            });
        }
        let gap = if self.context == 0 { String::new() } else { console.paint(FAINT, "      ...") + "\n" };
        format!("{}\n{}\n", console.paint(HEADING, &self.heading), hunks.join(&gap))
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
