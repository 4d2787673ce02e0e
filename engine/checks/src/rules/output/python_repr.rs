//! The rule `python-repr`.

use kjinja_core::value::{ListKind, Value};
use kjinja_jinja::jinja::{Stretch, StretchKind};

use super::Flaw;
use super::file::{OutputFile, line_at};
use super::format::Format;
use crate::report::Severity;
use crate::rules::Rule;

pub(super) static RULE: Rule = Rule {
    name: "python-repr",
    about: "A list or dict is written in Python's notation where the file's format misreads it.",
    page: include_str!("pages/python-repr.md"),
};

/// Looks at a file that parses. Where a format refuses Python's notation outright, `invalid-output` says so.
pub(super) fn flaws(file: &OutputFile, format: Format) -> Vec<Flaw> {
    file.rendered.stretches.iter().filter_map(|stretch| flaw(file, format, stretch)).collect()
}

fn flaw(file: &OutputFile, format: Format, stretch: &Stretch) -> Option<Flaw> {
    let StretchKind::Printed(value @ (Value::List(_) | Value::Dict(_))) = &stretch.kind else { return None };
    let printed = file.text().get(stretch.range.clone())?;
    let before = file.text().get(line_at(file.text(), stretch.range.start).start..stretch.range.start)?.trim_start();
    if before.starts_with('#') {
        return None;
    }
    let starts_value = before.is_empty() || [":", "-", "=", ","].iter().any(|lead| before.trim_end().ends_with(lead));
    let is_quoted = before.matches('"').count() % 2 == 1;
    let is_data = matches!(format, Format::Yaml | Format::Json | Format::Toml) && starts_value && !is_quoted;
    let (harm, help) = if is_data && (format != Format::Yaml || before.is_empty() || before.ends_with(' ')) {
        (misread_in_yaml(value).filter(|_| format == Format::Yaml)?, "add `| to_json`")
    } else if printed.contains('\'') {
        ("its brackets and quotes become part of the text", "use `| join(',')` for plain text, or `| to_json` for data")
    } else {
        return None;
    };
    let message = format!("{} is written to `{}` in Python's notation: {harm}", value.describe(), file.dest);
    Some(Flaw {
        help: Some(help.to_owned()),
        places: vec![stretch.range.clone()],
        ..Flaw::new(&RULE, Severity::Warning, message, file, stretch.range.start, "as the file has it")
    })
}

/// Python's lists and dicts are nearly YAML. This says where one is not.
fn misread_in_yaml(value: &Value) -> Option<&'static str> {
    match value {
        Value::None => Some("YAML reads `None` as text, not as null"),
        Value::Str(text) if text.contains(['\n', '\t', '\\']) => {
            Some("YAML keeps the backslashes in its single quotes")
        }
        Value::List(list) if list.kind != ListKind::List => Some("YAML reads a tuple or a dict's view as text"),
        Value::List(list) => list.iter().find_map(misread_in_yaml),
        Value::Dict(dict) => dict.values().find_map(misread_in_yaml),
        _ => None,
    }
}
