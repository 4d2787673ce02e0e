//! Lets a task's run stand for its runs in later trials of `explore`, where all that it consulted is the same.
//!
//! The observer gets the same events again. A run that fails, or that the observer has made a finding of, is not kept.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::{At, Result};
use kjinja_core::value::{Holds, Layer, Truth, Value};
use kjinja_project::playbooks::Project;
use rustc_hash::{FxHashMap, FxHashSet};

use super::actions::LocalWrites;
use super::precedents::can_be_repeated;
use super::strategy::HostCursor;
use super::task::{Execution, TaskOutcome};
use super::{ActionCall, Event, Frame, Moment, Notes, Planned, Runner};
use crate::vars::{Answers, Consulted, Fingerprint, Footprints, Legacy, Locals, View};

/// With more hosts, sharing a task among them saves more than replaying it on each.
pub(super) const MOST_HOSTS: usize = 8;
/// How many sets of consulted things are tried for one task.
const MOST_WAYS: usize = 12;
/// What so many runs have not used is dropped.
const RUNS_KEPT: u32 = 64;
/// The memory of a replay without its values, in steps of work.
const REPLAY_SIZE: usize = 16;

/// One thing that a task's run has told the observer, or done to the run.
pub(super) enum Happening {
    /// With the position among the entries of `when`.
    Decided(usize, Truth),
    Reached,
    Evaluated(Box<Footprints>),
    Wrote(Box<LocalWrites>),
    MayHaveWritten,
    Called(Box<(ActionCall, Locals)>),
    Unsupported(Box<str>),
    Finished(Locals),
}

struct Replay {
    happenings: Box<[Happening]>,
    outcome: Rc<TaskOutcome>,
    /// Its memory, in steps of work.
    size: usize,
    last_run: Cell<u32>,
}

/// All that a run consulted on one way through its task's conditions and templates.
struct Way {
    consulted: Consulted,
    /// If a variable stands by its value: the other answers with which the task has come to read it.
    leading_to_value: FxHashSet<u64>,
    last_run: u32,
}

/// What the runs of one request with other variables, systems, faults, groups and limits keep for each other.
#[derive(Default)]
pub struct Replays {
    /// By the fingerprint of a task's setting, the most recently used first.
    ways: RefCell<FxHashMap<u64, Vec<Way>>>,
    /// By the fingerprint of a setting and the answers on one of its ways.
    kept: RefCell<FxHashMap<u64, Rc<Replay>>>,
    /// The values of `-e`, by their fingerprints.
    extra_values: RefCell<FxHashMap<u64, Value>>,
    answers: RefCell<Answers>,
    pub(crate) legacy: RefCell<Legacy>,
    size: Cell<usize>,
    runs: Cell<u32>,
}

impl Replays {
    /// `extra` are the run's layers of `-e`.
    pub(crate) fn start_run(&self, project: &Project, extra: &mut [Rc<Layer>]) {
        self.runs.set(self.runs.get() + 1);
        self.answers.borrow_mut().start_run();
        let mut age = RUNS_KEPT;
        if self.runs.get().is_multiple_of(RUNS_KEPT / 2) {
            self.drop_older_than(age);
            self.answers.borrow().fingerprints.sweep();
        }
        if self.runs.get().is_multiple_of(RUNS_KEPT) {
            self.legacy.take();
        }
        while self.size.get() > room(project) / 2 && age > 0 {
            age /= 2;
            self.drop_older_than(age);
        }
        extra.iter_mut().for_each(|layer| self.share_values(layer));
    }

    fn drop_older_than(&self, age: u32) {
        let is_recent = |last_run: u32| self.runs.get() - last_run <= age;
        let mut kept = self.kept.borrow_mut();
        kept.retain(|_, replay| is_recent(replay.last_run.get()));
        self.size.set(kept.values().map(|replay| replay.size).sum());
        self.ways.borrow_mut().retain(|_, ways| {
            ways.retain(|way| is_recent(way.last_run));
            !ways.is_empty()
        });
    }

    /// A finding leads to its cause by a value's identity, so a replayed task must have passed on the very value of `-e`.
    fn share_values(&self, layer: &mut Rc<Layer>) {
        // A file's layer is the same in each run already.
        let Some(layer) = Rc::get_mut(layer) else { return };
        for (name, definition) in &mut layer.definitions {
            let (value, mut print) = (&mut Rc::make_mut(definition).value, Fingerprint::new());
            print.add(name);
            if !value.holds().any(Holds::PENDING)
                && self.answers.borrow().fingerprints.add_value(&mut print, value).is_some()
            {
                *value = self.extra_values.borrow_mut().entry(print.finish()).or_insert(value.clone()).clone();
            }
        }
    }

    fn find(&self, setting: u64, view: &View) -> Option<Rc<Replay>> {
        let (mut ways, mut answers) = (self.ways.borrow_mut(), self.answers.borrow_mut());
        let ways = ways.get_mut(&setting)?;
        let mut replay_on = |way: &Way| {
            let of_definitions = answers.to(&way.consulted, view)?;
            if way.consulted.has_value() && !way.leading_to_value.contains(&of_definitions) {
                return None;
            }
            let all = answers.with_value(of_definitions, &way.consulted, view)?;
            self.kept.borrow().get(&setting.wrapping_add(all)).cloned()
        };
        let (rank, replay) = ways.iter().enumerate().find_map(|(rank, way)| Some((rank, replay_on(way)?)))?;
        ways[rank].last_run = self.runs.get();
        ways[..=rank].rotate_right(1);
        replay.last_run.set(self.runs.get());
        Some(replay)
    }

    fn keep(&self, setting: u64, consulted: Consulted, replay: Replay, view: &View) -> Option<()> {
        let (mut ways, mut answers) = (self.ways.borrow_mut(), self.answers.borrow_mut());
        let of_definitions = answers.to(&consulted, view)?;
        let all = answers.with_value(of_definitions, &consulted, view)?;
        let ways = ways.entry(setting).or_default();
        let mut way = match ways.iter().position(|way| way.consulted.is_same(&consulted)) {
            Some(known) => ways.remove(known),
            None => Way { consulted, leading_to_value: FxHashSet::default(), last_run: 0 },
        };
        way.last_run = self.runs.get();
        way.leading_to_value.extend(way.consulted.has_value().then_some(of_definitions));
        ways.truncate(MOST_WAYS - 1);
        ways.insert(0, way);
        self.size.set(self.size.get() + replay.size);
        self.kept.borrow_mut().insert(setting.wrapping_add(all), Rc::new(replay));
        Some(())
    }
}

/// How much the replays may take, in steps of work.
fn room(project: &Project) -> usize {
    usize::try_from(project.files().budget.limits.work / 2).unwrap_or(usize::MAX)
}

/// The fingerprints that many tasks in a row have in common.
#[derive(Default)]
pub(super) struct Surroundings {
    frame: Option<(Rc<Frame>, u64)>,
    are_local: Vec<bool>,
    /// With the store's generation and that of the folders of plugins.
    run: Option<(((u32, bool), usize), u64)>,
}

impl Runner<'_> {
    pub(super) fn run_or_replay(
        &mut self,
        step: &Planned,
        cursor: &HostCursor,
        replays: &Replays,
    ) -> Result<Rc<TaskOutcome>> {
        // Whatever is evaluated beside a secret may become one.
        if step.task.is_implicit || !self.project.files().secrets.is_empty() || self.is_singled_out(cursor.host) {
            return self.run_task(step, cursor).map(Rc::new);
        }
        let setting = self.setting_of(step, cursor);
        let view = View::new(&self.store, Some(cursor.host), step.stack.clone());
        if let Some(replay) = replays.find(setting, &view)
            && replay.outcome.notices.iter().all(|notice| self.check_notice(notice).is_ok())
        {
            self.replay(Moment { step, host: cursor.host, view: &view }, cursor, &replay).at(&step.task.span)?;
            return Ok(replay.outcome.clone());
        }
        if replays.size.get() < room(&self.project) {
            self.store.journal.open();
        }
        self.observer.take_notes();
        self.happenings.clear();
        let spent = self.budget().spent();
        let outcome = self.run_task(step, cursor).map(Rc::new);
        self.store.journal.close();
        let outcome = outcome?;
        if matches!(self.happenings.last(), Some(Happening::Finished(_)))
            && self.observer.take_notes() != Notes::Finding
            && self.project.files().secrets.is_empty()
            && can_be_repeated(step, &outcome)
            && let Some(size) = size_of(&self.happenings, &outcome)
        {
            let spent = usize::try_from(self.budget().spent() - spent).unwrap_or(usize::MAX);
            let replay = Replay {
                happenings: self.happenings.drain(..).collect(),
                outcome: outcome.clone(),
                size: REPLAY_SIZE + size.min(spent),
                last_run: replays.runs.clone(),
            };
            replays.keep(setting, self.store.journal.consulted(), replay, &view);
        }
        Ok(outcome)
    }

    /// The fingerprint of all that a task's run hangs on without consulting it.
    fn setting_of(&mut self, step: &Planned, cursor: &HostCursor) -> u64 {
        let mut print = Fingerprint::new();
        print.add((self.run_fingerprint(), self.frame_fingerprint(&step.frame), Rc::as_ptr(&step.task)));
        print.add(self.surroundings.are_local[cursor.host.index()]);
        print.add((self.play.is_rescued(), self.play.connected.contains(&cursor.host)));
        print.add_doubts(cursor.doubts.as_deref());
        print.finish()
    }

    fn run_fingerprint(&mut self) -> u64 {
        let (store, homes) = (&self.store, self.project.plugin_homes());
        let generation = (store.generation(), homes.len());
        if let Some((known_in, known)) = self.surroundings.run
            && known_in == generation
        {
            return known;
        }
        let mut print = Fingerprint::new();
        print.add((store.playbook_dir(), store.request.check, store.writes_locally.get(), &*homes));
        let inventory = store.inventory();
        store.all_hosts().for_each(|host| print.add((inventory.name(host), inventory.is_implicit(host))));
        self.surroundings.are_local = store.all_hosts().map(|host| store.is_local(host)).collect();
        self.surroundings.run.insert((generation, print.finish())).1
    }

    fn frame_fingerprint(&mut self, frame: &Rc<Frame>) -> u64 {
        match &self.surroundings.frame {
            Some((last, known)) if Rc::ptr_eq(last, frame) => *known,
            _ => self.surroundings.frame.insert((frame.clone(), frame.fingerprint())).1,
        }
    }

    fn replay(&mut self, at: Moment<'_>, cursor: &HostCursor, replay: &Replay) -> Result<()> {
        let (Moment { step, host, view }, outcome) = (at, &replay.outcome);
        self.store.start_task(host);
        self.budget().spend(replay.happenings.len())?;
        view.set_doubts(cursor.doubts.clone());
        self.leave_traces(host, outcome)?;
        self.observer.see(&Event::Starting(at))?;
        for happening in &replay.happenings {
            match happening {
                Happening::Decided(position, truth) => {
                    if let Some(condition) = step.conditions().nth(*position) {
                        self.observer.see(&Event::Decided { at, condition, truth })?;
                    }
                }
                Happening::Reached => self.observer.see(&Event::Reached(at))?,
                Happening::Evaluated(footprints) => view.retrace(footprints)?,
                Happening::Wrote(writes) => self.local_writes.add(writes),
                Happening::MayHaveWritten => self.store.writes_locally.set(true),
                Happening::Called(called) => {
                    view.restore(&called.1);
                    let (call, own_name) = (&called.0, self.store.host_name(host));
                    let moved = (call.acts_on_own_host && call.target != own_name)
                        .then(|| ActionCall { target: own_name, ..call.clone() });
                    self.observer.see(&Event::Called { at, call: moved.as_ref().unwrap_or(call) })?;
                }
                Happening::Unsupported(what) => self.observer.see(&Event::Unsupported { at: Some(at), what })?,
                Happening::Finished(locals) => view.restore(locals),
            }
        }
        self.observer.see(&Event::Finished { at, status: outcome.status, calls: &outcome.calls, error: None })
    }
}

/// The memory of a run's values, in steps of work. `None` if one belongs to its run, such as `hostvars`.
fn size_of(happenings: &[Happening], outcome: &TaskOutcome) -> Option<usize> {
    let mut holds = outcome.result.holds();
    let mut size = happenings.len();
    for happening in happenings {
        let Happening::Called(called) = happening else { continue };
        holds = holds | called.0.args.holds();
        if let Some(output) = &called.0.output {
            size += output.rendered.text.len() / kjinja_core::source::BYTES_PER_STEP + output.rendered.stretches.len();
        }
    }
    for (_, _, write) in &outcome.writes {
        holds = holds | write.definition.value.holds();
    }
    for inclusion in &outcome.inclusions {
        holds = inclusion.locals.iter().fold(holds | inclusion.args.holds(), |holds, (_, value)| holds | value.holds());
    }
    (!holds.any(Holds::OBJECT | Holds::UNDEFINED)).then_some(size + holds.weight())
}

impl Execution<'_, '_> {
    pub(super) fn note_happening(&mut self, happening: impl FnOnce() -> Happening) {
        let journal = &self.view.store.journal;
        if journal.is_open() {
            self.runner.happenings.extend(journal.take_footprints().map(Happening::Evaluated));
            self.runner.happenings.push(happening());
        }
    }

    pub(super) fn note_event(&mut self, event: &Event<'_>) {
        let (step, view) = (self.step, self.view);
        match *event {
            _ if !view.store.journal.is_open() => {}
            Event::Starting(_) => {}
            Event::Decided { condition, truth, .. }
                if let Some(position) = step.conditions().position(|own| std::ptr::eq(own, condition)) =>
            {
                self.note_happening(|| Happening::Decided(position, truth.clone()));
            }
            Event::Reached(_) => self.note_happening(|| Happening::Reached),
            Event::Called { call, .. } => {
                self.note_happening(|| Happening::Called(Box::new((call.clone(), view.locals()))));
            }
            Event::Unsupported { what, .. } => self.note_happening(|| Happening::Unsupported(what.into())),
            _ => view.store.journal.close(),
        }
    }
}
