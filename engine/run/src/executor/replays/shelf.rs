//! Keeps the tasks' runs from one trial to the next, and finds the one that fits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::Limits;
use kjinja_core::value::{Definition, Holds, Layer, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::super::task::TaskOutcome;
use super::Happening;
use super::plans::KeptPlan;
use crate::vars::{Answers, Consulted, Fingerprint, Legacy, View};

/// How many ways are tried for one task.
const MOST_WAYS: usize = 12;
/// Remembered values and plans do not tell when they were last used, so all are dropped after so many runs.
const RUNS_WITH_VALUES: u32 = 64;
/// The part of the `work` limit that the replays may take as memory: by default, some 200 MB.
const SHARE_OF_WORK: u64 = 10;

pub(super) struct Replay {
    pub happenings: Box<[Happening]>,
    pub outcome: Rc<TaskOutcome>,
    /// Its memory, in steps of work.
    pub size: usize,
}

/// All that a task has consulted on one way through its conditions and templates.
struct Way {
    consulted: Consulted,
    /// If a variable stands by its value: the other answers with which the task has come to read it.
    leading_to_value: FxHashSet<u64>,
    last_run: u32,
}

/// What the runs of one request keep for each other. Only its variables, systems, faults, groups, limit and check mode
/// may differ between them.
#[derive(Default)]
pub struct Replays {
    /// By the fingerprint of a task's setting, the most recently used first.
    ways: RefCell<FxHashMap<u64, Vec<Way>>>,
    /// By the fingerprints of a setting and of the answers on one of its ways, each with the last run that used it.
    kept: RefCell<FxHashMap<u64, (Rc<Replay>, u32)>>,
    /// By the fingerprint of a play and of what it inherits.
    plans: RefCell<FxHashMap<u64, Rc<KeptPlan>>>,
    size: Cell<usize>,
    room: Cell<usize>,
    runs: Cell<u32>,
    answers: RefCell<Answers>,
    /// Those of `-e` and of the inventory, by their fingerprints.
    given_values: RefCell<FxHashMap<u64, Value>>,
    pub(crate) legacy: RefCell<Legacy>,
}

impl Replays {
    pub(crate) fn start_run(&self, limits: &Limits) {
        self.runs.set(self.runs.get() + 1);
        self.room.set(usize::try_from(limits.work / SHARE_OF_WORK).unwrap_or(usize::MAX));
        self.answers.borrow_mut().start_run();
        if !self.has_room() {
            self.make_room();
        }
        if self.runs.get().is_multiple_of(RUNS_WITH_VALUES) {
            self.legacy.take();
            self.plans.take();
            self.answers.borrow().fingerprints.sweep();
        }
    }

    /// Drops what has been unused for longest, until a quarter of the room is free.
    fn make_room(&self) {
        let mut kept = self.kept.borrow_mut();
        let mut sizes = vec![0; self.runs.get() as usize];
        kept.values().for_each(|(replay, last_run)| sizes[*last_run as usize] += replay.size);
        let mut oldest = 0;
        self.size.set(sizes.iter().sum());
        while self.size.get() > self.room.get() / 4 * 3 {
            self.size.set(self.size.get() - sizes[oldest]);
            oldest += 1;
        }
        let is_recent = |last_run: u32| last_run as usize >= oldest;
        kept.retain(|_, (_, last_run)| is_recent(*last_run));
        self.ways.borrow_mut().retain(|_, ways| {
            ways.retain(|way| is_recent(way.last_run));
            !ways.is_empty()
        });
    }

    /// Gives a layer that each run reads anew the values of the earlier runs. A finding leads to its cause by a value's
    /// identity, so what those have passed on must be the very same value.
    pub(crate) fn share_values(&self, layer: &mut Rc<Layer>) {
        // One that the session holds too is the same in each run already.
        let Some(layer) = Rc::get_mut(layer) else { return };
        let fingerprints = &self.answers.borrow().fingerprints;
        for (name, definition) in &mut layer.definitions {
            let (Definition { value, span, .. }, mut print) = (Rc::make_mut(definition), Fingerprint::new());
            print.add(name);
            print.add_span(span.as_ref());
            // A template knows its place, which in `-e` moves from run to run.
            if !value.holds().any(Holds::PENDING) && fingerprints.add_value(&mut print, value).is_some() {
                *value = self.given_values.borrow_mut().entry(print.finish()).or_insert(value.clone()).clone();
            }
        }
    }

    pub(super) fn plan(&self, key: u64) -> Option<Rc<KeptPlan>> {
        self.plans.borrow().get(&key).cloned()
    }

    pub(super) fn keep_plan(&self, key: u64, plan: KeptPlan) {
        self.plans.borrow_mut().insert(key, Rc::new(plan));
    }

    pub(super) fn has_room(&self) -> bool {
        self.size.get() < self.room.get()
    }

    /// `view` is the task's before it has bound anything, as for [`Self::keep`].
    pub(super) fn find(&self, setting: u64, view: &View) -> Option<Rc<Replay>> {
        let mut ways = self.ways.borrow_mut();
        let ways = ways.get_mut(&setting)?;
        for rank in 0..ways.len() {
            if let Some(replay) = self.find_on(&ways[rank], setting, view) {
                ways[rank].last_run = self.runs.get();
                ways[..=rank].rotate_right(1);
                return Some(replay);
            }
        }
        None
    }

    fn find_on(&self, way: &Way, setting: u64, view: &View) -> Option<Rc<Replay>> {
        let (mut answers, mut kept) = (self.answers.borrow_mut(), self.kept.borrow_mut());
        let of_definitions = answers.of(&way.consulted, view)?;
        if way.consulted.has_value() && !way.leading_to_value.contains(&of_definitions) {
            return None;
        }
        let all = answers.with_value(of_definitions, &way.consulted, view)?;
        let (replay, last_run) = kept.get_mut(&setting.wrapping_add(all))?;
        *last_run = self.runs.get();
        Some(replay.clone())
    }

    /// `None` if something that it consulted has no fingerprint.
    pub(super) fn keep(&self, setting: u64, consulted: Consulted, replay: Replay, view: &View) -> Option<()> {
        let (mut ways, mut answers) = (self.ways.borrow_mut(), self.answers.borrow_mut());
        let of_definitions = answers.of(&consulted, view)?;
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
        self.kept.borrow_mut().insert(setting.wrapping_add(all), (Rc::new(replay), self.runs.get()));
        Some(())
    }
}
