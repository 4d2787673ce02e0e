//! The report formats, one small file each.

mod anchor;
mod github;
mod gitlab;
pub mod human;
pub mod json;
mod junit;
pub mod lcov;
pub mod markdown;
mod sarif;
mod short;

use clap::ValueEnum;
use kjinja_engine::text::{Colors, counted, printable};
use kjinja_engine::workspace::{Outcome, Result};
use kjinja_engine::{Finding, Location, Severity};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    /// The marked source, the values and the fix
    Human,
    /// One line for each finding
    Short,
    /// The whole report
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for test reports
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab code quality report
    Gitlab,
}

/// For commands whose output is not a list of findings.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum PlainFormat {
    Human,
    Json,
}

impl ReportFormat {
    /// Formats that tools read give paths from `folder`, where kjinja was started.
    pub fn render(self, outcomes: &[Outcome], folder: &str, colors: Colors) -> Result<String> {
        let placed = || placed(outcomes, folder);
        match self {
            Self::Human => Ok(human::render(outcomes, colors)),
            Self::Short => Ok(short::render(outcomes, placed())),
            Self::Json => json::render(outcomes),
            Self::Sarif => sarif::render(outcomes, placed()),
            Self::Junit => junit::render(outcomes),
            Self::Github => Ok(github::render(outcomes, placed())),
            Self::Gitlab => gitlab::render(placed()),
        }
    }
}

/// A finding, with its places as seen from the folder where kjinja was started.
struct Placed<'a> {
    outcome: &'a Outcome<'a>,
    finding: &'a Finding,
    /// Where the user should look. It may be in no file, such as `--extra-vars`, or have an empty `file`.
    lead: Location,
    /// The nearest place in a real file, for tools that take no other.
    anchor: Option<Location>,
}

fn placed<'a>(outcomes: &'a [Outcome], folder: &'a str) -> impl Iterator<Item = Placed<'a>> {
    outcomes.iter().flat_map(move |outcome| {
        outcome.report.shown_findings().map(move |finding| {
            let places = anchor::Places { outcome, finding, folder };
            Placed { outcome, finding, lead: places.lead(), anchor: places.anchor() }
        })
    })
}

impl Placed<'_> {
    /// The message and each further fact, a line each, to show at the anchor.
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.finding.message.clone()];
        if !self.lead.file.is_empty() && self.anchor.as_ref() != Some(&self.lead) {
            lines.push(format!("at: {}:{}", self.lead.file, self.lead.line.max(1)));
        }
        let faulty = &self.finding.place;
        if self.finding.cause.is_some() && !faulty.file.is_empty() {
            lines.push(format!("breaks: {}:{}", faulty.file, faulty.line.max(1)));
        }
        lines.extend(self.outcome.job.scenario.iter().map(|name| format!("scenario: {name}")));
        lines.extend(self.finding.facts().iter().map(|(heading, text)| format!("{heading}: {text}")));
        lines.iter().map(|line| printable(line)).collect()
    }
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// The summary in one line, which still admits what was not checked.
pub fn one_line(outcome: &Outcome) -> String {
    let scenario = outcome.job.scenario.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    if outcome.is_refused {
        return format!("{scenario}could not run");
    }
    let coverage = &outcome.report.coverage;
    let mut line = format!("{scenario}{}; reached {} of ", outcome.report.tally(), coverage.tasks.reached);
    line += &counted(coverage.tasks.total, "task");
    if let Some(tally) = outcome.report.folded_tally() {
        line += &format!("; {tally} not shown");
    }
    if !coverage.unsupported.is_empty() {
        line += &format!("; {}", counted(coverage.unsupported.len(), "unsupported feature"));
    }
    line
}
