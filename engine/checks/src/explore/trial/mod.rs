//! Runs one trial, and says what it reached, what it found, and what to try next.

mod candidates;
mod hints;
mod knowledge;
mod proposals;
mod route;
mod samples;
mod settings;
mod solver;
mod systems;
mod trial_findings;
mod watch;

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::source::{Result, sorted_set};
use kjinja_run::{Request, RunState, machine};
use knowledge::Knowledge;
use trial_findings::Examiner;
use watch::Watch;

use super::changes::{Changes, Choice, Names, Parameter};
use super::messages::{Aim, GoalId, Observed, Proposal, Trial, TrialOutcome};
use crate::job::{EarlierTrials, Job, Targets};
use crate::report::Refusal;

/// What one thread keeps between its trials. None of it depends on which trials those were.
pub struct TrialRunner {
    targets: Targets,
    knowledge: Knowledge,
    earlier: RefCell<EarlierTrials>,
}

impl TrialRunner {
    /// `job` is the user's own run.
    pub fn new(job: &Job) -> Result<Self> {
        let state = job.state()?;
        let targets = Targets::choose(job, &state)?;
        Ok(Self { knowledge: Knowledge::gather(&state, &targets.survey)?, targets, earlier: RefCell::default() })
    }

    /// `job` is that of the trial's request.
    pub fn run(&self, job: &Job, trial: &Trial) -> Result<TrialOutcome> {
        // The summary comes from the user's own run, and tells of things that no replay repeats.
        if trial.changes.is_empty() {
            self.earlier.take();
        }
        let (state, mut watch) = (job.trial_state(&mut self.earlier.borrow_mut())?, Watch::new(&self.knowledge, trial));
        let report = job.test_watched(&state, &self.targets, &mut watch);
        let mut observed = watch.finish(&state);
        if watch.is_refused() {
            return Ok(TrialOutcome(Ok(observed)));
        }
        let mut report = report?;
        if trial.changes.is_empty() {
            observed.proposals.extend(self.other_hosts(&job.state()?));
        }
        let project = state.project();
        let examiner = Examiner { knowledge: &self.knowledge, project, watch: &watch, changes: &trial.changes };
        report.findings.retain(|finding| !examiner.is_about_a_made_up_value(finding));
        let trial_findings = std::mem::take(&mut report.findings).into_iter().map(|it| examiner.found(it)).collect();
        let rendered = state.rendered_templates();
        let templates = self.targets.survey.templates.iter().map(String::as_str).chain(rendered.iter().map(Rc::as_ref));
        let templates = templates.filter(|_| !report.coverage.lines.is_empty());
        let templates = sorted_set(templates).into_iter().map(|it| project.files().display(it)).collect();
        Ok(TrialOutcome(Ok(Observed { report, templates, trial_findings, ..observed })))
    }

    /// Each system and each fault, on all hosts and on one, and each optional group empty and absent.
    fn other_hosts(&self, state: &RunState) -> Vec<Proposal> {
        let inventory = state.inventory();
        let hosts: Vec<_> = inventory.hosts().map(|host| format!(":{}", inventory.name(host))).collect();
        // Plays often treat their first host apart.
        let (first, last) = if let [first, .., last] = &hosts[..] { (Some(first), Some(last)) } else { (None, None) };
        let mut flags = Vec::new();
        for (fault, _) in machine::faults() {
            let places = last.into_iter().chain(first).map(String::as_str).chain([""]);
            flags.extend(places.map(|hosts| (Aim::Fault, Parameter::Fault, format!("{fault}{hosts}"))));
        }
        for system in self.knowledge.systems.names() {
            flags.push((Aim::System, Parameter::System, system.to_owned()));
            flags.extend(last.map(|host| (Aim::SystemOnOneHost, Parameter::System, format!("{system}{host}"))));
        }
        for group in self.knowledge.hints.optional_groups.iter().filter(|it| !matches!(*it, "all" | "ungrouped")) {
            let members = inventory.groups().field(group).and_then(|members| members.as_list().map(|it| it.len()));
            let empty = (members != Some(0)).then(|| format!("{group}:"));
            let changes = empty.into_iter().chain(members.map(|_| format!("!{group}")));
            flags.extend(changes.map(|change| (Aim::Value, Parameter::Group(group.to_owned()), change)));
        }
        let proposal = |(aim, parameter, text): (Aim, Parameter, String)| {
            let changes = Changes::of(parameter, Choice::flag(text));
            Proposal { goal: GoalId::of(&changes), aim, changes, depends_on: Names::new() }
        };
        flags.into_iter().map(proposal).collect()
    }
}

impl Trial {
    pub fn request(&self, users: &Request) -> Request {
        let mut plain = users.clone();
        plain.keep_lines = true;
        plain.keep_files = false;
        plain.keep_tasks = false;
        plain.question = None;
        self.changes.to_variation().applied_to(&plain)
    }
}

impl From<Refusal> for TrialOutcome {
    fn from(refusal: Refusal) -> Self {
        Self(Err(refusal))
    }
}
