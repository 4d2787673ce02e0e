//! Splits a unit into its sections and `Key=value` lines.

use std::ops::Range;

use crate::document::Gaps;

pub struct SectionHeader<'a> {
    pub name: &'a str,
    pub place: Range<usize>,
}

pub struct UnitAssignment<'a> {
    pub section: &'a str,
    /// False after unknown lines, which may have opened another section.
    pub is_section_sure: bool,
    pub key: String,
    pub key_place: Range<usize>,
    /// With its continuation lines. `None` if a part of it is unknown.
    pub value: Option<String>,
    /// For an empty value, the key's.
    pub value_place: Range<usize>,
}

#[derive(Default)]
pub struct UnitText<'a> {
    pub headers: Vec<SectionHeader<'a>>,
    pub assignments: Vec<UnitAssignment<'a>>,
    pub has_unknown_lines: bool,
}

/// A line and those that continue it.
struct JoinedLine {
    text: String,
    first: Range<usize>,
    end: usize,
}

impl<'a> UnitText<'a> {
    pub fn parse(text: &'a str, gaps: &Gaps) -> Self {
        let mut unit = Self { has_unknown_lines: gaps.have_lines_in(&(0..text.len())), ..Self::default() };
        let mut section = "";
        let mut section_start = 0;
        let mut previous = 0..0;
        for line in joined_lines(text) {
            let start = line.first.start;
            let first = &text[line.first.clone()];
            // Unknown lines may end in a backslash.
            let may_continue = start > 0 && gaps.have_lines_in(&previous);
            previous = start..line.end;
            if let Some(name) = first.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                section = name;
                section_start = start;
                if gaps.touch(&line.first) {
                    unit.has_unknown_lines = true;
                } else {
                    unit.headers.push(SectionHeader { name, place: line.first });
                }
                continue;
            }
            let Some((key, value)) = line.text.split_once('=').filter(|_| first.contains('=')) else {
                // Old versions read another file at `.include`.
                unit.has_unknown_lines |= first.starts_with(".include");
                continue;
            };
            let key_place = start..start + key.trim_end().len();
            if may_continue || gaps.touch(&key_place) {
                unit.has_unknown_lines = true;
                continue;
            }
            let value_start = line.first.end - first[key.len() + 1..].trim_start().len();
            unit.assignments.push(UnitAssignment {
                section,
                is_section_sure: !gaps.have_lines_in(&(section_start..start)),
                key: key.trim_end().to_owned(),
                value: (!gaps.touch(&previous)).then(|| value.trim().to_owned()),
                value_place: if value_start < line.end { value_start..line.end } else { key_place.clone() },
                key_place,
            });
        }
        unit
    }
}

fn joined_lines(text: &str) -> Vec<JoinedLine> {
    let mut lines = Vec::<JoinedLine>::new();
    let mut next = 0;
    let mut is_continued = false;
    for raw in text.split_inclusive('\n') {
        let unindented = raw.trim_start_matches('\u{feff}').trim_start();
        let start = next + raw.len() - unindented.len();
        next += raw.len();
        let line = unindented.trim_end();
        if line.starts_with(['#', ';']) {
            continue;
        }
        let end = start + line.len();
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        let goes_on = backslashes % 2 == 1;
        let content = if goes_on { &line[..line.len() - 1] } else { line };
        match lines.last_mut() {
            Some(joined) if is_continued => {
                joined.text.extend([" ", content]);
                joined.end = end;
            }
            _ if line.is_empty() => {}
            _ => lines.push(JoinedLine { text: content.to_owned(), first: start..end, end }),
        }
        is_continued = goes_on;
    }
    lines
}
