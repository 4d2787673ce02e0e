//! Leads from faulty bytes of a rendered file to the user's variable behind them.

use std::ops::Range;

use kjinja_core::source::{Place, identifiers};
use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::{Stretch, StretchKind};
use kjinja_run::executor::Moment;

use super::file::OutputFile;
use crate::rules::cause::{UserValue, variables_in};

/// A long value is written by many expressions, and each costs a search.
const MOST_STRETCHES: usize = 24;

/// `places` come likeliest first.
pub(super) fn user_value(
    file: &OutputFile,
    places: &[Range<usize>],
    message: &str,
    at: Moment<'_>,
) -> Option<UserValue> {
    let mut suspects = Vec::new();
    for stretch in places.iter().flat_map(|place| file.printed_in(place)).take(MOST_STRETCHES) {
        suspects.extend(UserValue::all_behind(names_read(stretch), at));
        if let StretchKind::Printed(value) = &stretch.kind {
            suspects.extend(UserValue::holding(value, at.view));
        }
    }
    // Of several variables, the one to blame is the one whose text the message quotes.
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let value_of = |suspect: &UserValue| at.view.source_named(suspect.name).map(|source| source.value);
    let mut best = None;
    for suspect in suspects {
        let score = value_of(&suspect).map_or(0, |value| quoted_length(&value, &quoted));
        if best.as_ref().is_none_or(|(highest, _)| score > *highest) {
            best = Some((score, suspect));
        }
    }
    let (_, mut cause) = best?;
    // A list or dict can hold several mistakes.
    if matches!(value_of(&cause), Some(Value::List(_) | Value::Dict(_))) && !file.has_secret_in(places.first()?) {
        let faulty = file.text().get(places.first()?.clone())?;
        cause.part = Some(faulty.trim_matches(['"', '\'', ' ', ',']).into());
    }
    Some(cause)
}

/// The length of the longest text in a value that is quoted, or that holds something quoted.
fn quoted_length(value: &Value, quoted: &[&str]) -> usize {
    match value {
        Value::List(list) => list.iter().map(|item| quoted_length(item, quoted)).max().unwrap_or(0),
        Value::Dict(dict) => {
            let lengths = dict.iter().map(|(key, inner)| quoted_length(key, quoted).max(quoted_length(inner, quoted)));
            lengths.max().unwrap_or(0)
        }
        Value::Str(text) => {
            let shared = quoted.iter().filter(|part| part.contains(&**text) || text.contains(**part));
            shared.map(|part| part.len().min(text.len())).max().unwrap_or(0)
        }
        _ => 0,
    }
}

/// The names in an expression, and those that the template's own `for` and `set` made them from.
fn names_read(stretch: &Stretch) -> Vec<Name> {
    let mut names = variables_in(stretch.from.text());
    let Place::InSnippet(snippet, start, _) = &stretch.from else { return names };
    let before = snippet.text.get(..*start as usize).unwrap_or_default();
    for tag in before.rsplit("{%").filter_map(|rest| Some(rest.split_once("%}")?.0)) {
        let tag = tag.trim_matches(['-', '+']).trim();
        let binding = match tag.split_once(' ') {
            Some(("for", rest)) => rest.split_once(" in "),
            Some(("set", rest)) => rest.split_once('='),
            _ => None,
        };
        let Some((targets, source)) = binding else { continue };
        let targets: Vec<_> = identifiers(targets).map(Name::new).collect();
        if names.iter().any(|name| targets.contains(name)) {
            names.retain(|name| !targets.contains(name));
            names.extend(variables_in(source));
        }
    }
    names
}
