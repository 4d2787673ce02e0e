//! Lets a task's run stand for its runs in later trials of `explore`, where all that it consulted is the same.
//!
//! The observer gets the same events again, since each trial has checks of its own. A run in which anything fails, or
//! of which the observer has made a finding, is not kept. So each finding comes from an evaluation in its own trial.

mod happening;
mod plans;
mod shelf;

use std::rc::Rc;

pub(super) use happening::Happening;
use kjinja_core::source::{At, Result};
use kjinja_project::inventory::Inventory;
pub(super) use plans::Loaded;
use shelf::Replay;
pub use shelf::Replays;

use super::precedents::can_be_repeated;
use super::strategy::HostCursor;
use super::task::TaskOutcome;
use super::{Event, Frame, Moment, Notes, Planned, Runner};
use crate::vars::{Fingerprint, Journal, Store, View};

/// With more hosts, sharing a task among them saves more than replaying it on each.
const MOST_HOSTS: usize = 8;
/// The memory of a replay without its values, in steps of work.
const REPLAY_SIZE: usize = 16;

impl Replays {
    /// Whether a trial with this inventory replays at all.
    #[inline]
    pub(crate) fn pay_for(inventory: &Inventory) -> bool {
        Journal::CAN_BE_KEPT && inventory.hosts().count() <= MOST_HOSTS
    }
}

/// Has a trial start from the values that the last one remembered, if it replays at all.
pub(super) fn begin(store: &Store) {
    if let Some(replays) = store.replays.as_ref().filter(|_| Replays::pay_for(&store.inventory()) && store.may_reuse())
    {
        store.inherit(replays.legacy.take());
    }
}

/// The parts of a setting's fingerprint that many tasks in a row have in common.
#[derive(Default)]
pub(super) struct Surroundings {
    frame: Option<(Rc<Frame>, u64)>,
    /// The store's generation and the count of the folders of plugins, for which the next holds.
    generation: Option<((u32, bool), usize)>,
    of_hosts: Vec<u64>,
}

impl Runner<'_> {
    /// `None` unless this run replays.
    pub(super) fn replays(&self) -> Option<Rc<Replays>> {
        self.store.replays.clone().filter(|_| self.store.journal.is_kept())
    }

    pub(super) fn run_or_replay(
        &mut self,
        step: &Planned,
        cursor: &HostCursor,
        replays: &Replays,
    ) -> Result<Rc<TaskOutcome>> {
        if step.task.is_implicit || self.has_secrets() || self.is_singled_out(cursor.host) {
            return self.run_task(step, cursor).map(Rc::new);
        }
        let setting = self.setting_of(step, cursor);
        let view = View::new(&self.store, Some(cursor.host), step.stack.clone());
        if let Some(replay) = replays.find(setting, &view)
            && replay.outcome.notices.iter().all(|notice| self.check_notice(notice).is_ok())
        {
            view.set_doubts(cursor.doubts.clone());
            self.replay(&replay, Moment { step, host: cursor.host, view: &view }).at(&step.task.span)?;
            return Ok(replay.outcome.clone());
        }
        if replays.has_room() {
            self.store.journal.open();
        }
        self.observer.take_notes();
        self.happenings.clear();
        let outcome = self.run_task(step, cursor).map(Rc::new);
        self.store.journal.close();
        let outcome = outcome?;
        if let Some(replay) = self.replay_of(step, &outcome) {
            replays.keep(setting, self.store.journal.consulted(), replay, &view);
        }
        Ok(outcome)
    }

    /// Whatever is evaluated beside a secret may become one, which the run must then learn to hide.
    fn has_secrets(&self) -> bool {
        !self.project.files().secrets.is_empty()
    }

    /// Of the run that has just ended, if it can stand for others.
    fn replay_of(&mut self, step: &Planned, outcome: &Rc<TaskOutcome>) -> Option<Replay> {
        if !matches!(self.happenings.last(), Some(Happening::Finished(_)))
            || self.observer.take_notes() == Notes::Finding
            || self.has_secrets()
            || !can_be_repeated(step, outcome)
        {
            return None;
        }
        // What the task has not built is shared with something else.
        let size = REPLAY_SIZE + happening::size_of(&self.happenings, outcome)?.min(self.budget().spent_on_task());
        Some(Replay { happenings: self.happenings.drain(..).collect(), outcome: outcome.clone(), size })
    }

    fn replay(&mut self, Replay { happenings, outcome, .. }: &Replay, at: Moment<'_>) -> Result<()> {
        self.store.start_task(at.host);
        self.budget().spend(happenings.len())?;
        self.leave_traces(at.host, outcome)?;
        self.observer.see(&Event::Starting(at))?;
        for happening in happenings {
            self.let_happen(happening, at)?;
        }
        self.observer.see(&Event::Finished { at, status: outcome.status, calls: &outcome.calls, error: None })
    }

    /// The fingerprint of all that a task's run hangs on without consulting it.
    fn setting_of(&mut self, step: &Planned, cursor: &HostCursor) -> u64 {
        self.survey_hosts();
        let of_frame = match &self.surroundings.frame {
            Some((last, known)) if Rc::ptr_eq(last, &step.frame) => *known,
            _ => self.surroundings.frame.insert((step.frame.clone(), step.frame.fingerprint())).1,
        };
        let mut print = Fingerprint::new();
        // The session keeps each parsed task, so its address stays its own.
        print.add((Rc::as_ptr(&step.task), of_frame, self.surroundings.of_hosts[cursor.host.index()]));
        print.add((self.play.is_rescued(), self.play.connected.contains(&cursor.host)));
        print.add_doubts(cursor.doubts.as_deref());
        print.finish()
    }

    /// Works out each host's part of a setting, unless nothing has changed.
    fn survey_hosts(&mut self) {
        let (store, homes) = (&self.store, self.project.plugin_homes());
        let generation = Some((store.generation(), homes.len()));
        if std::mem::replace(&mut self.surroundings.generation, generation) == generation {
            return;
        }
        let (inventory, mut print) = (store.inventory(), Fingerprint::new());
        print.add((store.playbook_dir(), store.request.check, store.writes_locally.get(), &*homes));
        store.all_hosts().for_each(|host| print.add((inventory.name(host), inventory.is_implicit(host))));
        let of_host = |host| Fingerprint::of((print.finish(), store.is_local(host)));
        self.surroundings.of_hosts = store.all_hosts().map(of_host).collect();
    }
}
