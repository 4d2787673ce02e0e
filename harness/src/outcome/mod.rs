//! Runs jobs and judges their reports: expectations, ignore comments, severities and the baseline, in that order.

mod baseline;
mod document;
mod expect;
mod ignore;

use std::process::ExitCode;
use std::sync::Arc;

use kjinja_engine::text::counted;
use kjinja_engine::{Finding, Refusal, Report, Request, Session};

pub use self::baseline::{Baseline, Identity};
use crate::failure::Result;
use crate::plan::{Job, Plan};
use crate::progress::Progress;
use crate::world::Disk;
use crate::{paths, threads};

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

impl From<Verdict> for ExitCode {
    fn from(verdict: Verdict) -> Self {
        Self::from(verdict as u8)
    }
}

pub struct Outcome<'a> {
    pub job: &'a Job,
    /// If the run was refused, it holds just the cause.
    pub report: Report,
    pub is_refused: bool,
}

/// Runs a plan's jobs, and leaves out the findings of its baseline.
pub fn run<'a>(plan: &'a Plan, disk: &Disk, adjust: impl Fn(&mut Request) + Sync) -> Result<Vec<Outcome<'a>>> {
    let mut outcomes = run_jobs(&plan.jobs, adjust);
    hide_baseline(plan, disk, &mut outcomes)?;
    Ok(outcomes)
}

pub fn hide_baseline(plan: &Plan, disk: &Disk, outcomes: &mut [Outcome]) -> Result<()> {
    if let Some(path) = &plan.baseline {
        let baseline = Baseline::read(disk, path)?;
        outcomes.iter_mut().filter(|outcome| !outcome.is_refused).for_each(|outcome| baseline.hide_known(outcome));
    }
    Ok(())
}

/// Runs jobs on as many threads as there are cores. `adjust` says what else the command needs in each report.
pub fn run_jobs(jobs: &[Job], adjust: impl Fn(&mut Request) + Sync) -> Vec<Outcome<'_>> {
    let progress = Progress::start(jobs.len()).map(Arc::new);
    threads::map(jobs, |job| {
        let (mut disk, mut request) = (job.disk.clone(), job.request.clone());
        disk.progress.clone_from(&progress);
        adjust(&mut request);
        let outcome = Outcome::of(job, &Session::new(disk), request);
        progress.iter().for_each(|progress| progress.run_ended());
        outcome
    })
}

impl<'a> Outcome<'a> {
    fn of(job: &'a Job, session: &Session, mut request: Request) -> Self {
        let (keeps_files, keeps_tasks) = (request.keep_files, request.keep_tasks);
        expect::prepare(job, &mut request);
        let mut outcome = match session.test(&request) {
            Ok(report) => Self { job, report, is_refused: false },
            Err(refusal) => return Self::refused(job, refusal),
        };
        let unmet = expect::check(&mut outcome);
        ignore::hide_ignored(&mut outcome);
        outcome.apply_levels();
        outcome.report.findings.extend(unmet);
        if !keeps_files {
            (outcome.report.files, outcome.report.fetches) = Default::default();
        }
        if !keeps_tasks {
            outcome.report.tasks = Vec::new();
        }
        outcome
    }

    /// Expectations are about the user's own settings, so a search is not held to them.
    pub fn of_search(job: &'a Job, searched: Result<Report, Refusal>) -> Self {
        let mut outcome = match searched {
            Ok(report) => Self { job, report, is_refused: false },
            Err(refusal) => return Self::refused(job, refusal),
        };
        ignore::hide_ignored(&mut outcome);
        outcome.apply_levels();
        outcome
    }

    fn refused(job: &'a Job, refusal: Refusal) -> Self {
        let mut report = Report::default();
        (report.version, report.findings) = (1, vec![*refusal.finding]);
        Self { job, report, is_refused: true }
    }

    fn apply_levels(&mut self) {
        let rules = &self.job.rules;
        self.hide("of rules that are off", |finding| {
            let severity = rules.get(&finding.rule).map_or(Some(finding.severity), |level| level.severity());
            finding.severity = severity.unwrap_or(finding.severity);
            severity.is_none()
        });
    }

    /// Drops findings, and says in the summary how many and why.
    fn hide(&mut self, why: &str, mut is_hidden: impl FnMut(&mut Finding) -> bool) {
        let before = self.report.findings.len();
        self.report.findings.retain_mut(|finding| !is_hidden(finding));
        if self.report.findings.len() < before {
            let hidden = counted(before - self.report.findings.len(), "finding");
            self.report.summary.remarks.push(format!("Not shown: {hidden} {why}."));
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
        paths::shorten(&self.job.disk.absolute(file), folder).to_owned()
    }
}
