//! The values at a place, and beside each `{{ }}`.

use kjinja_checks::outline::{SeenExpression, SeenValue};
use kjinja_core::source::OrderBy;
use serde::{Deserialize, Serialize};

use super::{Assistant, Cursor, cursor};
use crate::text::{counted, listed};
use crate::{Location, Origin};

const MOST_ENTRIES: usize = 8;
const LONGEST_VALUE: usize = 2000;
const LONGEST_HINT: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hover {
    pub place: Location,
    /// The expression.
    pub title: String,
    pub entries: Vec<HoverEntry>,
    /// What limits the answer.
    pub remarks: Vec<String>,
}

/// A value on which some hosts agree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HoverEntry {
    pub hosts: String,
    pub value: String,
    /// Where it was set, what it hides, and why it is not certain.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct InlayHint {
    pub line: usize,
    pub column: usize,
    pub text: String,
}

impl Assistant {
    pub fn hover(&self, cursor: &Cursor) -> Option<Hover> {
        let seen = self.seen.get(cursor.file)?;
        let Some(expression) = seen.expression_at(cursor) else { return self.hover_without_value(cursor) };
        let title = cursor::words_at(&seen.text.lines().collect::<Vec<_>>(), &expression.place);
        let mut place = cursor.place_of(&cursor.path());
        if seen.line_like(cursor).is_some() && !title.is_empty() {
            place.column = expression.place.column;
            place.end_column = expression.place.end_column;
        }
        let mut remarks = Vec::new();
        if expression.has_more || expression.values.len() > MOST_ENTRIES {
            remarks.push("It has further values.".to_owned());
        }
        if seen.outline.unwatched_hosts > 0 {
            remarks.push(format!(
                "{} of the same groups are left out.",
                counted(seen.outline.unwatched_hosts, "more host")
            ));
        }
        if !seen.is_current {
            remarks.push("These values are from before the file stopped parsing.".to_owned());
        }
        let entries = expression.values.iter().take(MOST_ENTRIES).map(|value| self.entry(value)).collect();
        Some(Hover { place, title, entries, remarks })
    }

    /// For a variable in code that no host gets to.
    fn hover_without_value(&self, cursor: &Cursor) -> Option<Hover> {
        let word = cursor.word();
        let is_filter = cursor.text[..word.start].trim_end().ends_with('|');
        if word.is_empty() || cursor.path() != word || is_filter || !cursor.is_in_jinja() {
            return None;
        }
        let title = cursor.text[word.clone()].to_owned();
        let definitions = self.places_of(&title).definitions;
        if definitions.is_empty() {
            return None;
        }
        let places: Vec<_> = definitions.iter().map(|place| self.place_text(place)).collect();
        let remarks = vec!["No host evaluates this.".to_owned(), format!("Set at {}.", listed(&places))];
        Some(Hover { place: cursor.place_of(&word), title, entries: Vec::new(), remarks })
    }

    fn place_text(&self, place: &Location) -> String {
        format!("{}:{}", crate::workspace::paths::shorten(&place.file, &self.job.home), place.line)
    }

    fn entry(&self, seen: &SeenValue) -> HoverEntry {
        let origin = |origin: &Origin| match &origin.place {
            Some(place) => format!("at {} ({})", self.place_text(place), origin.precedence),
            None => format!("by {}", origin.precedence),
        };
        let mut notes = Vec::new();
        if let Some((winner, hidden)) = seen.definitions.split_first() {
            notes.push(format!("set {}", origin(winner)));
            notes.extend(
                hidden.iter().map(|other| {
                    format!("hides {} {}", shortened(&other.value.to_string(), LONGEST_HINT), origin(other))
                }),
            );
        }
        notes.extend(
            seen.doubt.iter().map(|label| format!("not certain: it hangs on {label}, which only a real run can tell")),
        );
        let value = if seen.is_undefined {
            "undefined".to_owned()
        } else {
            shortened(&format!("{:#}", seen.value), LONGEST_VALUE)
        };
        HoverEntry { hosts: listed(&seen.hosts), value, notes }
    }

    /// None for a text that no run has seen.
    pub fn inlay_hints(&self, file: &str, text: &str) -> Vec<InlayHint> {
        let Some(seen) = self.seen.get(file).filter(|seen| seen.text == text) else { return Vec::new() };
        let lines: Vec<_> = text.lines().collect();
        let mut hints: Vec<InlayHint> = Vec::new();
        // The outermost of the expressions that end at one place comes first.
        let mut expressions: Vec<_> = seen.outline.expressions.iter().collect();
        expressions.order_by(|it| (it.place.end_line, it.place.end_column, it.place.line, it.place.column));
        for expression in expressions {
            let place = &expression.place;
            let Some(line) = lines.get(place.end_line.wrapping_sub(1)) else { continue };
            let after: String = line.chars().skip(place.end_column.saturating_sub(1)).collect();
            let Some(rest) = after.trim_start_matches([' ', '-', ')']).strip_prefix("}}") else { continue };
            let column = line.chars().count() - rest.chars().count() + 1;
            if hints.last().is_none_or(|last| (last.line, last.column) != (place.end_line, column)) {
                hints.push(InlayHint { line: place.end_line, column, text: hint_text(expression) });
            }
        }
        hints.retain(|hint| !hint.text.is_empty());
        hints
    }
}

/// Empty unless there are few values, and all are short.
fn hint_text(expression: &SeenExpression) -> String {
    let mut texts = Vec::new();
    for seen in expression.values.iter().filter(|seen| !seen.is_undefined) {
        let text =
            seen.value.as_str().filter(|text| !text.is_empty()).map_or_else(|| seen.value.to_string(), str::to_owned);
        let text = if seen.doubt.is_some() { format!("{text}?") } else { text };
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    let text = texts.join(" | ");
    let is_telling =
        !text.contains(['\n', '\r']) && !text.contains("__unknown:") && !text.contains(kjinja_core::source::SECRET);
    if is_telling && text.chars().count() <= LONGEST_HINT && !expression.has_more { text } else { String::new() }
}

fn shortened(text: &str, longest: usize) -> String {
    if text.len() <= longest { text.to_owned() } else { format!("{}...", &text[..text.floor_char_boundary(longest)]) }
}
