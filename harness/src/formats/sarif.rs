//! SARIF 2.1.0.

use kjinja_engine::workspace::{Outcome, Result};
use kjinja_engine::{Catalog, Location};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Placed, json, one_line, severity_name};

const NOT_IN_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn render<'a>(outcomes: &[Outcome], findings: impl Iterator<Item = Placed<'a>>) -> Result<String> {
    let rules = Catalog::built_in().rules.into_iter().map(|rule| {
        json!({"id": rule.name, "shortDescription": {"text": rule.about}, "help": {"text": rule.about, "markdown": rule.page}})
    });
    let summaries = outcomes.iter().map(|outcome| json!({"level": "note", "message": {"text": one_line(outcome)}}));
    json::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "kjinja", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Vec<_>>()}},
            "invocations": [{
                "executionSuccessful": outcomes.iter().all(|outcome| !outcome.is_refused),
                "toolExecutionNotifications": summaries.collect::<Vec<_>>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": findings.map(|placed| result(&placed)).collect::<Vec<_>>(),
        }],
    }))
}

fn result(placed: &Placed) -> Value {
    let place = placed.anchor.as_ref().unwrap_or(&placed.lead);
    json!({
        "ruleId": placed.finding.rule,
        "level": severity_name(placed.finding.severity),
        // Even in plain text, SARIF reads `[text](target)` as a link.
        "message": {"text": placed.lines().join("\n").replace("](", "] (")},
        "locations": [location(place)],
    })
}

fn location(place: &Location) -> Value {
    let file = if place.file.is_empty() { "." } else { &place.file };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let line = place.line.max(1);
    let mut region = json!({"startLine": line});
    if place.column > 0 {
        region["startColumn"] = place.column.into();
        region["endLine"] = place.end_line.max(line).into();
        region["endColumn"] = place.end_column.max(1).into();
    }
    json!({"physicalLocation": {
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(file, NOT_IN_URI_PATH))},
        "region": region,
    }})
}
