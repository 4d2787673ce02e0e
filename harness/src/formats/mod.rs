//! The report formats, one small file each.

mod github;
mod gitlab;
pub mod human;
pub mod json;
mod junit;
pub mod lcov;
mod sarif;
mod short;

use clap::ValueEnum;
use kjinja_engine::text::{Colors, counted, printable};
use kjinja_engine::workspace::{Outcome, Result};
use kjinja_engine::{Finding, Severity};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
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

impl Format {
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

/// A finding, with its file as seen from the folder where kjinja was started.
struct Placed<'a> {
    outcome: &'a Outcome<'a>,
    finding: &'a Finding,
    file: Option<String>,
}

fn placed<'a>(outcomes: &'a [Outcome], folder: &'a str) -> impl Iterator<Item = Placed<'a>> {
    outcomes.iter().flat_map(move |outcome| {
        outcome.report.findings.iter().map(move |finding| {
            let file = Some(&finding.place.file).filter(|file| !file.is_empty());
            Placed { outcome, finding, file: file.map(|file| outcome.path_from(folder, file)) }
        })
    })
}

impl Placed<'_> {
    /// The message and each further fact, a line each.
    fn lines(&self) -> Vec<String> {
        let scenario = self.outcome.job.scenario.iter().map(|name| ("scenario", name.clone()));
        let facts = scenario.chain(self.finding.facts()).map(|(heading, text)| format!("{heading}: {text}"));
        std::iter::once(self.finding.message.clone()).chain(facts).map(|line| printable(&line)).collect()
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
    if !coverage.unsupported.is_empty() {
        line += &format!("; {}", counted(coverage.unsupported.len(), "unsupported feature"));
    }
    line
}
