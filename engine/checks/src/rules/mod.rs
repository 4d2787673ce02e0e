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
pub(crate) mod index;
mod met;
mod modules;
mod outline;
mod output;
mod picture;
mod project_files;
mod question;
mod record;
mod tasks;
mod units;
mod unreached;
mod uses;

use std::cell::OnceCell;

pub use failure::refusal;
pub use findings::{Draft, Findings, Rule, location};
use kjinja_core::source::Result;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::Survey;
use kjinja_run::executor::{Event, Notes, Observer, Repetition};
use kjinja_run::{Request, RunState};
use uses::Uses;

use crate::report::{Location, Report, TaskRun};

/// What is known once every playbook has run.
pub struct Ending<'a> {
    pub state: &'a RunState,
    /// All that the run could have used.
    pub survey: &'a Survey,
    /// Whether nobody would learn anything from the lines of coverage.
    pub are_lines_known: bool,
    uses: OnceCell<Uses>,
}

impl<'a> Ending<'a> {
    pub fn new(state: &'a RunState, survey: &'a Survey) -> Self {
        Self { state, survey, are_lines_known: false, uses: OnceCell::new() }
    }

    /// What all the Jinja in the survey reads. The first call parses it.
    fn uses(&self) -> Result<&Uses> {
        if let Some(uses) = self.uses.get() {
            return Ok(uses);
        }
        let uses = Uses::collect(self.state, self.survey)?;
        Ok(self.uses.get_or_init(|| uses))
    }
}

pub trait Check {
    fn see(&mut self, _event: &Event<'_>, _findings: &mut Findings) -> Result<()> {
        Ok(())
    }

    /// What it must hear of a task that fares on one host as it did on another.
    fn repetition(&self) -> Repetition {
        Repetition::Silent
    }

    /// Whether it must see every event of a host, with the view that led to it.
    fn singles_out(&self, _host: HostId, _state: &RunState) -> bool {
        false
    }

    fn finish(&mut self, _ending: &Ending<'_>, _findings: &mut Findings, _report: &mut Report) -> Result<()> {
        Ok(())
    }
}

/// Every rule, in the order of the manual.
pub fn all() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = failure::RULES.iter().collect();
    rules.extend(modules::RULES);
    rules.extend(output::RULES);
    rules.push(&units::RULE);
    rules.push(&fetches::RULE);
    rules.push(&unreached::RULE);
    rules.extend(authors::RULES);
    rules
}

pub struct Checks<'a> {
    checks: Vec<Box<dyn Check + 'a>>,
    findings: Findings,
    wants_calls: bool,
    survey: &'a Survey,
    met: met::MetParts,
}

impl<'a> Checks<'a> {
    pub fn for_test(state: &RunState, survey: &'a Survey) -> Result<Self> {
        let request: &Request = state.request();
        let mut checks = Self::basic(state, survey);
        checks.wants_calls = request.keep_tasks;
        checks.add(unreached::Unloadable);
        checks.add(output::Outputs::new(state)?);
        checks.add(output::shared_address::SharedAddresses::default());
        checks.add(units::StartedUnits);
        if request.keep_files || !request.allow_sources.is_empty() {
            checks.add(fetches::Fetches::new(request)?);
        }
        if request.keep_tasks {
            checks.add(tasks::Kept::default());
        }
        if request.keep_files {
            checks.add(files::HostFiles::default());
        }
        if request.keep_picture {
            checks.add(picture::Painter::new(state));
        }
        if !request.watched_files.is_empty() {
            checks.add(outline::Watcher::new(state, survey));
        }
        if request.keep_record {
            checks.add(record::Recorder::default());
        }
        if let Some(question) = &request.question {
            checks.add(question::Asking::new(question, state)?);
        }
        Ok(checks)
    }

    /// Adds the warnings for an inventory's authors and for unreached code. They read the whole project, so `explore` goes
    /// without.
    pub fn advise_authors(&mut self, state: &RunState, survey: &'a Survey) -> Result<()> {
        self.add(authors::Authors::new(state, survey)?);
        self.add(unreached::Unreached::default());
        self.add(modules::UnreachedCalls::default());
        self.add(modules::ResultFields::default());
        Ok(())
    }

    /// Leaves out the warnings of these rules at these places.
    pub fn leave_out(&mut self, warnings: Vec<(String, Location)>) {
        self.findings.known_warnings = warnings;
    }

    /// A trace shows what Ansible's modules would be given, under `no_log` too.
    pub fn for_trace(state: &RunState, survey: &'a Survey, each: &'a mut dyn FnMut(TaskRun)) -> Self {
        let mut checks = Self { wants_calls: true, ..Self::basic(state, survey) };
        checks.add(tasks::TraceWriter(each));
        checks
    }

    fn basic(state: &RunState, survey: &'a Survey) -> Self {
        let checks: Vec<Box<dyn Check>> =
            vec![Box::new(failure::Failures::new(survey)), Box::new(coverage::CoverageCounter::default())];
        Self { checks, findings: Findings::new(state), wants_calls: false, survey, met: met::MetParts::default() }
    }

    fn add(&mut self, check: impl Check + 'a) {
        self.checks.push(Box::new(check));
    }

    pub fn finish(mut self, ending: &Ending<'_>, mut report: Report) -> Result<Report> {
        let completed = self.met.complete(ending)?;
        let of_completed = completed.as_ref().map(|survey| Ending::new(ending.state, survey));
        let ending = of_completed.as_ref().unwrap_or(ending);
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
        if let &Event::Repeated { at, status, calls } = event {
            let own_doubts = at.view.doubts();
            for check in self.checks.iter_mut().filter(|check| check.repetition() != Repetition::Silent) {
                for call in calls {
                    at.view.set_doubts(call.doubts.clone());
                    check.see(&Event::Called { at, call }, &mut self.findings)?;
                }
                at.view.set_doubts(own_doubts.clone());
                check.see(&Event::Finished { at, status, calls, error: None }, &mut self.findings)?;
            }
            return Ok(());
        }
        self.findings.guard.see(event);
        self.met.see(event, self.survey);
        self.checks.iter_mut().try_for_each(|check| check.see(event, &mut self.findings))
    }

    fn wants_calls(&self) -> bool {
        self.wants_calls
    }

    fn repetition(&self) -> Repetition {
        self.checks.iter().map(|check| check.repetition()).max().unwrap_or(Repetition::Silent)
    }

    fn take_notes(&mut self) -> Notes {
        std::mem::take(&mut self.findings.notes)
    }

    fn singles_out(&self, host: HostId) -> bool {
        self.checks.iter().any(|check| check.singles_out(host, &self.findings.state))
    }
}
