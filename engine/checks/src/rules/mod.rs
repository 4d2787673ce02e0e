//! Turns the events of a run into a report: findings, coverage, and whatever else was asked for.
//!
//! Each [`Check`] has one file. To add one, list it in [`Checks::for_test`], and its rules in [`all`].

mod authors;
pub(crate) mod cause;
mod coverage;
mod failure;
mod fetches;
mod files;
mod findings;
mod output;
mod question;
mod tasks;
mod unreached;

pub use failure::refusal;
pub use findings::{Draft, Findings, Rule, location};
use kjinja_core::source::Result;
use kjinja_project::playbooks::Survey;
use kjinja_run::executor::{Event, Observer};
use kjinja_run::{Request, RunState};

use crate::report::{Report, TaskRun};

/// What is known once every playbook has run.
pub struct Ending<'a> {
    pub state: &'a RunState,
    /// All that the run could have used.
    pub survey: &'a Survey,
}

pub trait Check {
    fn see(&mut self, _event: &Event<'_>, _findings: &mut Findings) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self, _ending: &Ending<'_>, _findings: &mut Findings, _report: &mut Report) -> Result<()> {
        Ok(())
    }
}

/// Every rule, in the order of the manual.
pub fn all() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = failure::RULES.iter().collect();
    rules.extend(output::RULES);
    rules.push(&fetches::RULE);
    rules.extend(authors::RULES);
    rules
}

pub struct Checks<'a> {
    checks: Vec<Box<dyn Check + 'a>>,
    findings: Findings,
    wants_calls: bool,
}

impl<'a> Checks<'a> {
    pub fn for_test(state: &RunState, survey: &'a Survey) -> Result<Self> {
        let request: &Request = state.request();
        let mut checks = Self::basic(state, survey);
        checks.wants_calls = request.keep_tasks;
        checks.add(unreached::Unreached);
        checks.add(output::Outputs::new(request)?);
        checks.add(output::shared_address::SharedAddresses::default());
        if request.keep_files || !request.allow_sources.is_empty() {
            checks.add(fetches::Fetches::new(request)?);
        }
        if request.keep_tasks {
            checks.add(tasks::Kept::default());
        }
        if request.keep_files {
            checks.add(files::HostFiles::default());
        }
        if let Some(question) = &request.question {
            checks.add(question::Asking::new(question, state)?);
        }
        Ok(checks)
    }

    /// Adds the warnings for an inventory's authors. They search the whole project's text, so `explore` goes without.
    pub fn advise_authors(&mut self, state: &RunState, survey: &'a Survey) -> Result<()> {
        self.add(authors::Authors::new(state, survey)?);
        Ok(())
    }

    /// A trace shows what Ansible's modules would be given, under `no_log` too.
    pub fn for_trace(state: &RunState, survey: &'a Survey, each: &'a mut dyn FnMut(TaskRun)) -> Self {
        let mut checks = Self { wants_calls: true, ..Self::basic(state, survey) };
        checks.add(tasks::Trace(each));
        checks
    }

    fn basic(state: &RunState, survey: &'a Survey) -> Self {
        let checks: Vec<Box<dyn Check>> =
            vec![Box::new(failure::Failures::new(survey)), Box::new(coverage::CoverageCounter::default())];
        Self { checks, findings: Findings::new(state), wants_calls: false }
    }

    fn add(&mut self, check: impl Check + 'a) {
        self.checks.push(Box::new(check));
    }

    pub fn finish(mut self, ending: &Ending<'_>, mut report: Report) -> Result<Report> {
        for check in &mut self.checks {
            check.finish(ending, &mut self.findings, &mut report)?;
        }
        let guard = std::mem::take(&mut self.findings.guard);
        report.findings = self.findings.into_vec();
        guard.blank_unlogged_tasks(&mut report.findings, ending.state, ending.survey);
        Ok(report)
    }
}

impl Observer for Checks<'_> {
    fn see(&mut self, event: &Event<'_>) -> Result<()> {
        self.findings.guard.see(event);
        self.checks.iter_mut().try_for_each(|check| check.see(event, &mut self.findings))
    }

    fn wants_calls(&self) -> bool {
        self.wants_calls
    }
}
