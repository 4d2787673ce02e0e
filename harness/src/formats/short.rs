//! `file:line:column: severity[rule]: message`, as editors read it.

use kjinja_engine::text::{listed, printable};
use kjinja_engine::workspace::Outcome;

use super::{Placed, one_line, severity_name};

pub(super) fn render<'a>(outcomes: &[Outcome], findings: impl Iterator<Item = Placed<'a>>) -> String {
    findings.map(|placed| line(&placed)).chain(outcomes.iter().map(one_line)).map(|it| printable(&it) + "\n").collect()
}

fn line(Placed { outcome, finding, lead, .. }: &Placed) -> String {
    let mut line = String::new();
    let file = &lead.file;
    if !file.is_empty() {
        // A line that starts with `::` would be a command to GitHub Actions.
        let prefix = if file.trim_start().starts_with(':') { "./" } else { "" };
        line += &format!("{prefix}{file}:{}:{}: ", lead.line, lead.column);
    }
    line += &format!("{}[{}]: {}", severity_name(finding.severity), finding.rule, finding.message);
    if finding.cause.is_some() && !finding.place.file.is_empty() {
        let file = outcome.path_from(&outcome.job.started_in, &finding.place.file);
        line += &format!(" (breaks {file}:{})", finding.place.line);
    }
    if !finding.hosts.is_empty() {
        line += &format!(" (on {})", listed(&finding.hosts));
    }
    if let Some(variation) = &finding.variation {
        line += &format!(" (with {})", variation.to_flags());
    }
    if let Some(scenario) = &outcome.job.scenario {
        line += &format!(" (scenario {scenario})");
    }
    line
}
