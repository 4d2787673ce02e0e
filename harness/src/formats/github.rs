//! Workflow commands that GitHub Actions shows as annotations.

use kjinja_engine::text::printable;
use kjinja_engine::workspace::Outcome;

use super::{Placed, one_line, severity_name};

pub(super) fn render<'a>(outcomes: &[Outcome], findings: impl Iterator<Item = Placed<'a>>) -> String {
    let summaries = outcomes.iter().map(|outcome| format!("::notice title=kjinja::{}\n", message(&one_line(outcome))));
    findings.map(|placed| annotation(&placed)).chain(summaries).collect()
}

fn annotation(placed: &Placed) -> String {
    let finding = placed.finding;
    let mut properties = format!("title={}", property(&format!("kjinja ({})", finding.rule)));
    if let Some(place) = &placed.anchor {
        let line = place.line.max(1);
        properties += &format!(",file={},line={line},endLine={}", property(&place.file), place.end_line.max(line));
        // GitHub takes columns only within one line.
        if place.line == place.end_line && place.column > 0 {
            properties += &format!(",col={},endColumn={}", place.column, place.end_column);
        }
    }
    let lines: Vec<_> = placed.lines().iter().map(|line| message(line)).collect();
    format!("::{} {properties}::{}\n", severity_name(finding.severity), lines.join("%0A"))
}

fn message(line: &str) -> String {
    printable(line).replace('%', "%25")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}
