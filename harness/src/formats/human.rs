//! The engine's own text, under a heading for each scenario.

use kjinja_engine::text::Colors;
use kjinja_engine::workspace::Outcome;

use super::one_line;
use crate::console::{Console, HEADING};

/// Leaves out the cause of a refusal, which belongs on the standard error.
pub fn render(outcomes: &[Outcome], colors: Colors) -> String {
    let reports = outcomes.iter().filter(|outcome| !outcome.is_refused);
    let mut parts: Vec<_> = reports.map(|it| heading(it, colors) + &it.with_short_paths().to_text(colors)).collect();
    if outcomes.len() > 1 {
        parts.push(outcomes.iter().map(|outcome| one_line(outcome) + "\n").collect());
    }
    parts.join("\n")
}

/// Prints the cause of each refused run.
pub fn tell_refusals(outcomes: &[Outcome], console: Console) {
    outcomes.iter().filter(|outcome| outcome.is_refused).for_each(|outcome| tell_findings(outcome, console));
}

/// For commands whose output is something else: prints each finding that fails a run, and a line about each run.
pub fn tell_briefly(outcomes: &[Outcome], console: Console) {
    for outcome in outcomes {
        tell_findings(outcome, console);
        if !outcome.is_refused {
            console.tell(&(one_line(outcome) + "\n"));
        }
    }
}

fn tell_findings(outcome: &Outcome, console: Console) {
    let report = outcome.with_short_paths();
    let failures = report.findings.iter().filter(|finding| outcome.is_failure(finding));
    let texts: Vec<_> = failures.map(|finding| finding.to_text(console.error_colors)).collect();
    if !texts.is_empty() {
        let gap = if outcome.is_refused { "" } else { "\n" };
        console.tell(&(heading(outcome, console.error_colors) + &texts.join("\n") + gap));
    }
}

fn heading(outcome: &Outcome, colors: Colors) -> String {
    let heading = |name| colors.paint(HEADING.underline(), &format!("scenario {name}")) + "\n\n";
    outcome.job.scenario.as_ref().map(heading).unwrap_or_default()
}
