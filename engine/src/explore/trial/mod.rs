//! Runs one trial, and says what it reached, what it found, and what to try next.

mod candidates;
mod hints;
mod knowledge;
mod route;
mod samples;
mod settings;
mod sightings;
mod solver;
mod systems;
mod watch;
mod wishes;

use std::collections::BTreeSet;
use std::rc::Rc;

use knowledge::Knowledge;
use sightings::Examiner;
use watch::Watch;

use super::changes::{Changes, Choice, Knob, Names};
use super::messages::{Aim, GoalId, Observed, Trial, TrialOutcome, Wish};
use crate::api::{Refusal, Request};
use crate::job::{Job, Targets};
use crate::machine;
use crate::source::Result;
use crate::vars::Store;

/// What one thread keeps between its trials. None of it depends on which trials those were.
pub(crate) struct Lab {
    targets: Targets,
    knowledge: Knowledge,
}

impl Lab {
    /// `job` is the user's own run.
    pub fn new(job: &Job) -> Result<Self> {
        let store = job.store()?;
        let targets = Targets::choose(job, &store)?;
        Ok(Self { knowledge: Knowledge::gather(&store, &targets.survey)?, targets })
    }

    /// `job` is that of the trial's request.
    pub fn run(&self, job: &Job, trial: &Trial) -> Result<TrialOutcome> {
        let (store, mut watch) = (job.store()?, Watch::new(&self.knowledge, trial));
        let mut report = job.test_watched(&store, &self.targets, |event| watch.see(event))?;
        let mut observed = watch.finish(&store);
        if trial.changes.is_empty() {
            observed.wishes.extend(self.other_hosts(&*job.store()?));
        }
        let project = &*store.project;
        let examiner = Examiner { knowledge: &self.knowledge, project, watch: &watch, changes: &trial.changes };
        let sightings = std::mem::take(&mut report.findings).into_iter().map(|it| examiner.sighting(it)).collect();
        let rendered = store.rendered.borrow();
        let templates = self.targets.survey.templates.iter().map(String::as_str).chain(rendered.iter().map(Rc::as_ref));
        let templates = templates.collect::<BTreeSet<_>>().into_iter().map(|it| project.files().display(it)).collect();
        Ok(TrialOutcome(Ok(Observed { report, templates, sightings, ..observed })))
    }

    /// Each system and each fault, on all hosts and on one, and each optional group empty and absent.
    fn other_hosts(&self, store: &Store) -> Vec<Wish> {
        let inventory = store.inventory();
        let hosts: Vec<_> = inventory.hosts().map(|host| format!(":{}", inventory.name(host))).collect();
        // Plays often treat their first host apart.
        let (first, last) = if let [first, .., last] = &hosts[..] { (Some(first), Some(last)) } else { (None, None) };
        let mut flags = Vec::new();
        for fault in machine::catalog().faults {
            let places = last.into_iter().chain(first).map(String::as_str).chain([""]);
            flags.extend(places.map(|hosts| (Aim::Fault, Knob::Fault, format!("{}{hosts}", fault.name))));
        }
        for system in self.knowledge.systems.names() {
            flags.push((Aim::System, Knob::System, system.to_owned()));
            flags.extend(last.map(|host| (Aim::SystemOnOneHost, Knob::System, format!("{system}{host}"))));
        }
        for group in self.knowledge.hints.optional_groups.iter().filter(|it| !matches!(&***it, "all" | "ungrouped")) {
            let members = inventory.groups().field(group).and_then(|members| members.as_list().map(|it| it.len()));
            let empty = (members != Some(0)).then(|| format!("{group}:"));
            let changes = empty.into_iter().chain(members.map(|_| format!("!{group}")));
            flags.extend(changes.map(|change| (Aim::Value, Knob::Group(group.clone()), change)));
        }
        let wish = |(aim, knob, text): (Aim, Knob, String)| {
            let changes = Changes::of(knob, Choice::flag(text));
            Wish { goal: GoalId::of(&changes), aim, changes, depends_on: Names::new() }
        };
        flags.into_iter().map(wish).collect()
    }
}

impl Trial {
    pub(crate) fn request(&self, users: &Request) -> Request {
        let plain = Request { keep_lines: true, keep_files: false, keep_tasks: false, question: None, ..users.clone() };
        self.changes.to_variation().applied_to(&plain)
    }
}

impl From<Refusal> for TrialOutcome {
    fn from(refusal: Refusal) -> Self {
        Self(Err(refusal))
    }
}
