//! Runs jobs and judges their reports: expectations, ignore comments, rule levels and the baseline, in that order.

mod baseline;
mod document;
mod expect;
mod ignore;

pub use self::baseline::{Baseline, BaselineEntry};
use super::{Plan, PlannedJob, Result, RuleLevel, WorldView, paths};
use crate::text::counted;
use crate::{Finding, Refusal, Report, Request, Session, Severity};

/// From best to worst; each is also its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Failed,
    Refused,
}

impl Verdict {
    pub fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Passed }
    }

    pub fn of_all(outcomes: &[Outcome]) -> Self {
        outcomes.iter().map(Outcome::verdict).max().unwrap_or(Self::Refused)
    }
}

pub struct Outcome<'a> {
    pub job: &'a PlannedJob,
    /// If the run was refused, it holds just the cause.
    pub report: Report,
    pub is_refused: bool,
}

impl Plan {
    /// Leaves out the findings that the baseline lists.
    pub fn hide_baseline(&self, world: &WorldView, outcomes: &mut [Outcome]) -> Result<()> {
        if let Some(path) = &self.baseline {
            Baseline::read(world, path)?.hide_known(outcomes);
        }
        Ok(())
    }
}

impl<'a> Outcome<'a> {
    /// Runs a job. `session` is on its world, and `request` is its own with whatever else the caller needs kept.
    pub fn of(job: &'a PlannedJob, session: &Session, request: &Request) -> Self {
        let mut fuller = request.clone();
        expect::prepare(job, &mut fuller);
        let mut outcome = match session.test(&fuller) {
            Ok(report) => Self { job, report, is_refused: false },
            Err(refusal) => return Self::refused(job, refusal),
        };
        let unmet = expect::check(&mut outcome);
        ignore::hide_ignored(&mut outcome);
        outcome.report.findings.extend(unmet);
        outcome.apply_levels();
        // These were kept only for the expectations.
        if !request.keep_files {
            outcome.report.files = Vec::new();
            outcome.report.fetches = Vec::new();
        }
        if !request.keep_tasks {
            outcome.report.tasks = Vec::new();
        }
        outcome
    }

    /// Expectations are about the user's own settings, so a search is not held to them.
    pub fn of_search(job: &'a PlannedJob, searched: Result<Report, Refusal>) -> Self {
        let mut outcome = match searched {
            Ok(report) => Self { job, report, is_refused: false },
            Err(refusal) => return Self::refused(job, refusal),
        };
        ignore::hide_ignored(&mut outcome);
        outcome.apply_levels();
        outcome
    }

    fn refused(job: &'a PlannedJob, refusal: Refusal) -> Self {
        let mut report = Report::default();
        report.version = 1;
        report.findings = vec![*refusal.finding];
        Self { job, report, is_refused: true }
    }

    fn apply_levels(&mut self) {
        let levels = &self.job.rules;
        for finding in &mut self.report.findings {
            match levels.get(&finding.rule) {
                Some(RuleLevel::Error) => finding.severity = Severity::Error,
                Some(RuleLevel::Warning) => finding.severity = Severity::Warning,
                Some(RuleLevel::Off) | None => {}
            }
        }
        self.hide("of rules that are off", |finding| matches!(levels.get(&finding.rule), Some(RuleLevel::Off)));
    }

    /// Drops findings, and says in the summary how many and why.
    fn hide(&mut self, why: &str, mut is_hidden: impl FnMut(&Finding) -> bool) {
        let before = self.report.findings.len();
        self.report.findings.retain(|finding| !is_hidden(finding));
        let hidden = before - self.report.findings.len();
        if hidden > 0 {
            self.report.summary.remarks.push(format!("Not shown: {} {why}.", counted(hidden, "finding")));
        }
    }

    /// Whether a finding is severe enough to fail the run.
    pub fn is_failure(&self, finding: &Finding) -> bool {
        finding.severity >= self.job.fail_on.into()
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_refused {
            return Verdict::Refused;
        }
        Verdict::failed_if(self.report.findings.iter().any(|finding| self.is_failure(finding)))
    }

    /// A report's path as seen from `folder`, which may lie outside the project.
    pub fn path_from(&self, folder: &str, file: &str) -> String {
        paths::shorten(&self.job.world.absolute(file), folder).to_owned()
    }
}
