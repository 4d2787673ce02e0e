//! Lets a task's run on one host stand for its run on every other host that gives it the same inputs.
//!
//! A run in which anything fails, or that the observer has noted for its host, stands for no other. So each finding
//! comes from an evaluation on its own host.

use std::rc::Rc;

use kjinja_core::source::{At, Result};
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::ActionKind;

use super::strategy::HostCursor;
use super::task::TaskOutcome;
use super::{Event, Moment, Notes, Planned, Repetition, Runner, Status};
use crate::indexed::entry_at;
use crate::vars::{Doubts, Inputs, View};

/// For one kind of host. Past it, each host is evidently unlike the others.
const MOST_PRECEDENTS: usize = 12;
/// A longer loop's calls are not kept for an observer that wants them again.
pub(super) const MOST_REPEATED_CALLS: usize = 200;

/// Hosts share the values of a repeated run, so only a loop that sets many names takes memory worth counting.
const MOST_UNCOUNTED_WRITES: usize = 16;

/// What a run leaves behind besides its outcome.
#[derive(Default)]
pub(super) struct Traces {
    pub risks: usize,
    /// Set if it asked whether the host's connection variables were checked: whether they were.
    pub was_connected: Option<bool>,
    pub calls: Vec<super::ActionCall>,
}

struct Precedent {
    doubts: Option<Rc<Doubts>>,
    inputs: Inputs,
    outcome: Rc<TaskOutcome>,
}

/// The runs of one task so far.
#[derive(Default)]
pub(super) struct Precedents {
    /// The store's generation, to which they belong.
    generation: (u32, bool),
    /// By the kind of host: under a narrow one those that have stood for it, under a broad one the first few.
    by_kind: Vec<Vec<Rc<Precedent>>>,
}

impl Runner<'_> {
    /// `is_last` tells that no further host will run the task.
    pub(super) fn run_or_repeat(
        &mut self,
        step: &Planned,
        cursor: &HostCursor,
        precedents: &mut Precedents,
        is_last: bool,
    ) -> Result<Rc<TaskOutcome>> {
        if let Some(replays) = self.replays() {
            return self.run_or_replay(step, cursor, &replays);
        }
        let has_no_use = is_last && precedents.by_kind.is_empty();
        if has_no_use || self.repetition == Repetition::Never || self.is_singled_out(cursor.host) {
            return self.run_task(step, cursor).map(Rc::new);
        }
        let generation = self.store.generation();
        if std::mem::replace(&mut precedents.generation, generation) != generation {
            precedents.by_kind.clear();
        }
        let kind = self.store.kind_of(cursor.host);
        let (narrow, broad) = (kind.narrow as usize, kind.broad as usize);
        let by_kind = &mut precedents.by_kind;
        if by_kind.len() <= narrow.max(broad) {
            by_kind.resize_with(narrow.max(broad) + 1, Vec::new);
        }
        if let Some(precedent) = by_kind[narrow].iter().find(|precedent| self.applies(precedent, cursor)) {
            return self.repeat(step, precedent, cursor.host).at(&step.task.span);
        }
        let has_room = by_kind[narrow].len() < MOST_PRECEDENTS;
        let is_untried = |precedent: &&Rc<Precedent>| !by_kind[narrow].iter().any(|own| Rc::ptr_eq(own, precedent));
        let mut of_others = by_kind[broad].iter().filter(|_| has_room).filter(is_untried);
        if let Some(precedent) = of_others.find(|precedent| self.applies(precedent, cursor)).cloned() {
            by_kind[narrow].push(precedent.clone());
            return self.repeat(step, &precedent, cursor.host).at(&step.task.span);
        }
        if is_last || !has_room {
            return self.run_task(step, cursor).map(Rc::new);
        }
        self.store.inputs.start();
        self.observer.take_notes();
        let outcome = self.run_task(step, cursor).map(Rc::new);
        let inputs = self.store.inputs.finish(cursor.host, &self.store);
        let outcome = outcome?;
        if let Some(inputs) = inputs
            && self.observer.take_notes() == Notes::None
            && self.store.generation() == generation
            && can_be_repeated(step, &outcome)
        {
            let precedent = Rc::new(Precedent { doubts: cursor.doubts.clone(), inputs, outcome: outcome.clone() });
            if broad != narrow && by_kind[broad].len() < MOST_PRECEDENTS {
                by_kind[broad].push(precedent.clone());
            }
            by_kind[narrow].push(precedent);
        }
        Ok(outcome)
    }

    /// Asked once in each of the store's generations, as gathering facts starts a new one.
    pub(super) fn is_singled_out(&mut self, host: HostId) -> bool {
        let generation = self.store.generation();
        match *entry_at(&mut self.singled_out, host.index()) {
            Some((asked_in, answer)) if asked_in == generation => answer,
            _ => {
                let answer = self.observer.singles_out(host);
                self.singled_out[host.index()] = Some((generation, answer));
                answer
            }
        }
    }

    fn applies(&self, precedent: &Precedent, cursor: &HostCursor) -> bool {
        Doubts::are_alike(precedent.doubts.as_ref(), cursor.doubts.as_ref())
            && (precedent.outcome.traces.was_connected != Some(true) || self.play.connected.contains(&cursor.host))
            && precedent.inputs.hold_for(cursor.host, &self.store)
    }

    /// Does to the run what the task did besides its writes, when it ran for another host or run.
    pub(super) fn leave_traces(&mut self, host: HostId, outcome: &TaskOutcome) -> Result<()> {
        if outcome.traces.risks > 0 {
            *self.play.risks.entry(host).or_default() += outcome.traces.risks;
        }
        if outcome.traces.was_connected == Some(false) {
            self.play.connected.insert(host);
        }
        if outcome.writes.len() > MOST_UNCOUNTED_WRITES {
            self.store.start_task(host);
            for (_, name, write) in &outcome.writes {
                self.store.holdings.borrow_mut().set(host, *name, &write.definition.value, self.budget())?;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, step: &Planned, precedent: &Precedent, host: HostId) -> Result<Rc<TaskOutcome>> {
        let outcome = &precedent.outcome;
        self.leave_traces(host, outcome)?;
        if self.repetition == Repetition::Silent {
            return Ok(outcome.clone());
        }
        self.store.start_task(host);
        let view = View::new(&self.store, Some(host), step.stack.clone());
        let mut calls = outcome.traces.calls.clone();
        for call in calls.iter_mut().filter(|call| call.acts_on_own_host) {
            call.target = self.store.host_name(host);
        }
        let at = Moment { step, host, view: &view };
        view.set_doubts(precedent.doubts.clone());
        self.observer.see(&Event::Repeated { at, status: outcome.status, calls: &calls })?;
        Ok(outcome.clone())
    }
}

pub(super) fn can_be_repeated(step: &Planned, outcome: &TaskOutcome) -> bool {
    let is_about_the_host = matches!(
        step.task.action.kind,
        ActionKind::AddHost | ActionKind::GatherFacts | ActionKind::GroupBy | ActionKind::Setup
    );
    (outcome.status == Status::Skipped || !is_about_the_host)
        && outcome.writes.iter().all(|(target, ..)| target.is_none())
}
