//! Runs jobs and judges their reports: expectations, ignore comments, rule levels and the baseline, in that order.

mod baseline;
mod document;
mod expect;
mod ignore;
mod short_paths;
mod unused;
mod update;

pub use self::baseline::{Baseline, BaselineEntry};
use self::unused::VariableUse;
pub use self::update::{BaselineUpdate, UpdatedBaseline};
use super::{FailOn, Failure, Plan, PlannedJob, Result, RuleLevel, WorldView, paths};
use crate::text::counted;
use crate::{Finding, Note, Refusal, Report, Request, Session, Severity};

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
    /// The error that ended the run before its first task.
    stopped_by: Option<Finding>,
    variables: VariableUse,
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
            Ok(report) => Self::new(job, report),
            Err(refusal) => return Self::refused(job, refusal),
        };
        let unmet = expect::check(&mut outcome);
        outcome.set_aside(unmet);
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
            Ok(report) => Self::new(job, report),
            Err(refusal) => return Self::refused(job, refusal),
        };
        outcome.set_aside(Vec::new());
        outcome
    }

    fn new(job: &'a PlannedJob, mut report: Report) -> Self {
        let variables = VariableUse::take_from(&mut report);
        Self { job, report, is_refused: false, stopped_by: None, variables }
    }

    fn refused(job: &'a PlannedJob, refusal: Refusal) -> Self {
        let mut report = Report::default();
        report.version = 1;
        report.findings = vec![*refusal.finding];
        Self { is_refused: true, ..Self::new(job, report) }
    }

    /// Applies ignore comments and levels. Only a level applies to an unmet expectation.
    fn set_aside(&mut self, unmet: Vec<Finding>) {
        // A question, and an inventory that is checked alone, need no task.
        let needs_tasks = self.report.answer.is_none() && !self.job.request.targets.is_empty();
        if needs_tasks && self.report.coverage.tasks.reached == 0 {
            self.stopped_by = self.first_error().cloned();
        }
        ignore::hide_ignored(self);
        self.report.findings.extend(unmet);
        self.apply_levels();
        self.refuse_if_silenced();
    }

    fn first_error(&self) -> Option<&Finding> {
        self.report.findings.iter().find(|finding| finding.severity == Severity::Error)
    }

    /// A run that checked nothing must not pass for a clean one because its cause was set aside.
    fn refuse_if_silenced(&mut self) {
        if self.first_error().is_none() {
            self.refuse_if_stopped();
        }
    }

    fn refuse_if_stopped(&mut self) {
        let Some(cause) = self.stopped_by.take() else { return };
        let mut failure = Failure::new("no task was reached, so nothing was checked")
            .help("mend the cause: a baseline, an ignore comment or a rule's level cannot set it aside");
        failure.0.notes.push(Note::new("stopped by", format!("{} [{}]", cause.message, cause.rule)));
        failure.0.place = cause.place;
        failure.0.excerpts = cause.excerpts;
        *self = Self::refused(self.job, failure.into());
    }

    fn apply_levels(&mut self) {
        let levels = &self.job.rules;
        // A search is about the project's own code.
        let shows_all = self.job.all_warnings || matches!(self.job.fail_on, FailOn::Warning) || self.is_search();
        self.revise(|findings| {
            for finding in findings {
                match levels.get(&finding.rule) {
                    Some(RuleLevel::Error) => finding.severity = Severity::Error,
                    Some(RuleLevel::Warning) => finding.severity = Severity::Warning,
                    Some(RuleLevel::Off) | None => {}
                }
                if shows_all || finding.severity == Severity::Error {
                    finding.folded = false;
                }
            }
        });
        self.hide("of rules that are off", |finding| matches!(levels.get(&finding.rule), Some(RuleLevel::Off)));
    }

    /// Drops findings, and says in the summary how many and why.
    fn hide(&mut self, why: &str, mut is_hidden: impl FnMut(&Finding) -> bool) {
        let before = self.report.separate().count();
        self.revise(|findings| findings.retain(|finding| !is_hidden(finding)));
        let hidden = before - self.report.separate().count();
        if hidden > 0 {
            self.report.summary.remarks.push(format!("Not shown: {} {why}.", counted(hidden, "finding")));
        }
    }

    /// Baselines, ignore comments and levels judge each place on its own, whatever cause it shares with others.
    fn revise(&mut self, change: impl FnOnce(&mut Vec<Finding>)) {
        self.report.separate_findings();
        change(&mut self.report.findings);
        // Each finding of a search has its own variation.
        if !self.is_search() {
            self.report.merge_findings();
        }
    }

    fn is_search(&self) -> bool {
        self.report.exploration.is_some()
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
