//! The rule `invalid-output`.

use kjinja_core::source::Place;
use kjinja_core::value::Value;
use kjinja_jinja::jinja::StretchKind;

use super::Flaw;
use super::file::{OutputFile, line_at};
use super::format::Format;
use super::syntax::Break;
use crate::report::Severity;
use crate::rules::Rule;

pub(super) static RULE: Rule = Rule {
    name: "invalid-output",
    about: "A rendered YAML, JSON, TOML or XML file, or a systemd unit, does not parse.",
    page: include_str!("pages/invalid-output.md"),
};

pub(super) fn flaw(file: &OutputFile, format: Format, found: &Break) -> Flaw {
    let line = line_at(file.text(), found.offset);
    // A parser's reason may quote the line.
    let reason = if file.has_secret_in(&line) { String::new() } else { format!(": {}", found.reason) };
    let message = format!("`{}` is not {}{reason}", file.dest, format.describe());
    let severity = if found.is_often_allowed { Severity::Warning } else { Severity::Error };
    Flaw {
        help: repair(file, format, found.offset),
        places: vec![line],
        further: Vec::from_iter(broken_toml_value(file, format, found.offset)),
        ..Flaw::new(&RULE, severity, message, file, found.offset, "it breaks here")
    }
}

/// The parser's reason never names the key.
fn broken_toml_value(file: &OutputFile, format: Format, offset: usize) -> Option<String> {
    let line = line_at(file.text(), offset);
    if format != Format::Toml || file.has_secret_in(&line) {
        return None;
    }
    let (key, value) = file.text()[line].split_once('=')?;
    let key = key.trim();
    if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')) {
        return None;
    }
    Some(if value.trim().is_empty() { format!("`{key}` has no value") } else { format!("this line sets `{key}`") })
}

/// The fix, for the mistakes that Jinja invites.
fn repair(file: &OutputFile, format: Format, offset: usize) -> Option<String> {
    let stretch = file.stretch_at(offset)?;
    let line = line_at(file.text(), offset);
    let help = match (&stretch.kind, format) {
        (StretchKind::Printed(Value::Bool(_)), Format::Json | Format::Toml) => {
            "Jinja prints a boolean as `True` or `False`; add `| lower`"
        }
        (StretchKind::Printed(Value::List(_) | Value::Dict(_)), Format::Json) => {
            "Jinja prints a list or dict as Python does; add `| to_json`"
        }
        (StretchKind::Printed(_), Format::Yaml) if line.start > stretch.range.start => {
            "this value has several lines, and only its first is placed by the template; use `| indent`"
        }
        (StretchKind::Literal, Format::Yaml) => {
            let Place::InSnippet(snippet, start, _) = &stretch.from else { return None };
            let written_before = file.text().get(line.start..stretch.range.start).filter(|text| !text.is_empty())?;
            if !snippet.text.get(..*start as usize)?.trim_end().ends_with("%}") {
                return None;
            } else if written_before.trim().is_empty() {
                "the spaces before a `{% %}` tag are printed too, and push this line right; start the tag at the margin"
            } else {
                "a `{% %}` tag has swallowed the line break before this text; drop its `-`, or give it a line of its own"
            }
        }
        _ => return None,
    };
    Some(help.to_owned())
}
