//! Spares a view the work of reading a variable that it, or another view of the play, has read before.
//!
//! A variable with a steady name has the same definition everywhere, and so have the steady ones that it is built from.
//! Its value then hangs only on its *leaves*: the other names at the ends of those chains. Hundreds of variables often
//! have a handful of them, and only these are read again. After a change of the play, the value stands if each
//! variable behind it is still steady and has the very same definition.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::Result;
use kjinja_core::value::{Definition, Name, Value};

use super::mappings::{AllVariables, Untemplated};
use super::memo::{LogPosition, RESULTS_KEPT, Read, ReadAnswer, distinct_reads};
use super::{Effect, OnUndefined, Taint, View};
use crate::indexed::entry_at;

/// Names one view and the state of its local variables.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Stamp {
    view: u64,
    locals: u32,
}

impl Stamp {
    pub fn with_other_locals(self) -> Self {
        Self { locals: self.locals + 1, ..self }
    }
}

/// A value of a variable that any view may use in which its leaves are the same.
pub(super) struct SharedReading {
    pub name: Name,
    read: Option<Read>,
    effects: Option<Rc<[Effect]>>,
    leaves: Box<[(Name, ReadAnswer)]>,
    definition: Option<Rc<Definition>>,
    /// The steady variables that it has read.
    pub parts: Box<[Rc<Self>]>,
    /// A count of changes, and whether it and its parts had the same definitions then.
    checked: Cell<(u64, bool)>,
    /// The page of the journal on which it was last noted.
    pub noted_on: Cell<u64>,
}

impl SharedReading {
    /// Whether its leaves are all that it hangs on, as far as is known at this count of changes.
    #[inline]
    fn is_current(&self, changes: u64) -> bool {
        self.checked.get() == (changes, true)
    }
}

/// By the index of the name, the most recently used first.
pub(super) type SharedReadings = Vec<Vec<Rc<SharedReading>>>;

/// A variable as one view has read it.
#[derive(Default)]
struct Reading {
    stamp: Stamp,
    read: Option<Read>,
    effects: Option<Rc<[Effect]>>,
    shared: Option<Rc<SharedReading>>,
    /// The page of the journal on which all that it hangs on was noted.
    page: u64,
}

#[derive(Default)]
pub(super) struct Readings {
    /// By the index of the name.
    latest: RefCell<Vec<Reading>>,
    pub shared: RefCell<SharedReadings>,
    views: Cell<u64>,
    /// Of the steady variables that are being evaluated.
    pub leaves: RefCell<Vec<(Name, ReadAnswer)>>,
    /// The shared values that those are built from.
    pub parts: RefCell<Vec<Rc<SharedReading>>>,
    /// Whether the innermost variable that is being evaluated is one of those.
    wants_leaves: Cell<bool>,
}

/// Whether it stands for one moment of one view: `vars`, and a dict that is read while it is being templated.
fn is_fleeting(read: &Read) -> bool {
    read.value.as_object::<Untemplated>().is_some() || read.value.as_object::<AllVariables>().is_some()
}

impl Readings {
    pub fn new_stamp(&self) -> Stamp {
        self.views.set(self.views.get() + 1);
        Stamp { view: self.views.get(), locals: 0 }
    }

    pub fn rewind(&self, mark: &LogPosition) {
        self.leaves.borrow_mut().truncate(mark.leaves);
        self.parts.borrow_mut().truncate(mark.parts);
    }

    pub fn forget_values(&self) {
        self.shared.take();
        for reading in self.latest.borrow_mut().iter_mut() {
            // That it was read still counts.
            let read = reading.read.take().map(|_| Read { value: Value::None, taint: Taint::NONE });
            *reading = Reading { read, ..Reading::default() };
        }
    }

    pub fn was_read(&self, name: Name) -> bool {
        self.latest.borrow().get(name.index()).is_some_and(|reading| reading.read.is_some())
    }

    /// The value of a variable, if this view has read it, or a template file that it rendered under a later stamp.
    pub fn value_seen(&self, name: Name, stamp: Stamp) -> Option<Value> {
        let latest = self.latest.borrow();
        Some(latest.get(name.index()).filter(|it| it.stamp.view >= stamp.view)?.read.as_ref()?.value.clone())
    }

    /// Every variable that a view has read so far, directly or not.
    pub fn seen_by(&self, stamp: Stamp) -> Vec<Name> {
        let latest = self.latest.borrow();
        let seen = latest.iter().enumerate().filter(|(_, it)| it.stamp.view == stamp.view && it.read.is_some());
        seen.map(|(index, _)| Name::from_index(index)).collect()
    }

    fn shared(&self, name: Name, rank: usize) -> Option<Rc<SharedReading>> {
        self.shared.borrow().get(name.index())?.get(rank).cloned()
    }

    fn share(&self, name: Name, reading: &Rc<SharedReading>) {
        let mut shared = self.shared.borrow_mut();
        let kept = entry_at(&mut shared, name.index());
        kept.truncate(RESULTS_KEPT - 1);
        kept.insert(0, reading.clone());
    }

    fn with_leaves_wanted<T>(&self, are_wanted: bool, evaluate: impl FnOnce() -> T) -> T {
        let outer = self.wants_leaves.replace(are_wanted);
        let outcome = evaluate();
        self.wants_leaves.set(outer);
        outcome
    }
}

impl View {
    /// A variable of the running play.
    #[inline]
    pub(super) fn read_in_play(&self, name: Name) -> Result<Option<Read>> {
        self.admit_stack();
        match self.recall(name) {
            Some(read) => Ok(read),
            None => self.read_anew(name),
        }
    }

    /// Tells the journal, and the variable that is being evaluated, what a read hangs on.
    #[inline]
    fn pass_on(&self, name: Name, reading: &Reading) {
        let (journal, memory) = (&self.store.journal, &self.store.memory);
        if let Some(shared) = &reading.shared {
            journal.note_shared(shared);
        }
        if !memory.readings.wants_leaves.get() {
            return;
        }
        let mut leaves = memory.readings.leaves.borrow_mut();
        match &reading.shared {
            Some(shared) if shared.is_current(memory.sharing.changes()) => {
                leaves.extend_from_slice(&shared.leaves);
                memory.readings.parts.borrow_mut().push(shared.clone());
            }
            _ => leaves.push((name, reading.read.clone().map_or(ReadAnswer::Unset, ReadAnswer::Value))),
        }
    }

    #[inline]
    fn recall(&self, name: Name) -> Option<Option<Read>> {
        let (memory, stamp) = (&self.store.memory, self.stamp.get());
        let changes = memory.sharing.changes();
        let mut latest = memory.readings.latest.borrow_mut();
        let reading = latest.get_mut(name.index()).filter(|_| !memory.is_off())?;
        if self.shares && reading.shared.as_ref().is_some_and(|it| it.is_current(changes) && it.leaves.is_empty()) {
            (reading.stamp, reading.page) = (stamp, self.store.journal.page.get());
        }
        let is_local = || reading.read.as_ref().is_some_and(|read| read.taint.has(Taint::LOCAL));
        if reading.stamp.view != stamp.view || (reading.stamp.locals != stamp.locals && is_local()) {
            return None;
        }
        if !self.store.journal.covers(reading.page) {
            return None;
        }
        memory.replay(&reading.effects);
        self.pass_on(name, reading);
        Some(reading.read.clone())
    }

    fn read_anew(&self, name: Name) -> Result<Option<Read>> {
        let memory = &self.store.memory;
        let readings = &memory.readings;
        let mark = memory.mark();
        let names_before = self.store.journal.enter(name, || self.local(name).is_some());
        let is_steady = self.shares && !memory.is_off() && memory.sharing.rely_on(name);
        let reused =
            if is_steady { readings.with_leaves_wanted(false, || self.reuse_shared(name, &mark))? } else { None };
        // The attempt may have shown that the name varies.
        let outcome = reused.map_or_else(|| self.work_out(name, is_steady && memory.sharing.rely_on(name), &mark), Ok);
        self.store.journal.leave(name, names_before, || {
            let is_plain = |read: &Read| !read.taint.has(Taint::LOCAL | Taint::UNTRACKED);
            !is_steady
                && self.has_no_own_variables()
                && outcome.as_ref().is_ok_and(|it| it.effects.is_none() && it.read.as_ref().is_some_and(is_plain))
        });
        // Whoever asked depends on the value alone, however it came about.
        memory.forget_reads_elsewhere(&mark);
        readings.rewind(&mark);
        let mut reading = outcome.inspect_err(|error| {
            if readings.wants_leaves.get() {
                readings.leaves.borrow_mut().push((name, ReadAnswer::of(&Err(error.clone()))));
            }
        })?;
        self.pass_on(name, &reading);
        reading.page = self.store.journal.page.get();
        let read = reading.read.clone();
        if !memory.is_off() && !read.as_ref().is_some_and(is_fleeting) {
            *entry_at(&mut readings.latest.borrow_mut(), name.index()) = reading;
        }
        Ok(read)
    }

    fn reuse_shared(&self, name: Name, mark: &LogPosition) -> Result<Option<Reading>> {
        let memory = &self.store.memory;
        for rank in 0..RESULTS_KEPT {
            let Some(shared) = memory.readings.shared(name, rank) else { break };
            if !self.has_same_definitions(&shared) {
                continue;
            }
            let value = shared.read.as_ref().map(|read| &read.value);
            let (holds, taint) = self.aside(|| self.tainted(|| self.gives_the_same(&shared.leaves, value)));
            memory.rewind(mark);
            if !holds? || !shared.is_current(memory.sharing.changes()) {
                continue;
            }
            memory.replay(&shared.effects);
            if let Some(used) = memory.readings.shared.borrow_mut()[name.index()].get_mut(..=rank) {
                used.rotate_right(1);
            }
            let mut read = shared.read.clone();
            if let Some(read) = &mut read {
                let local = if taint.has(Taint::LOCAL) { Taint::LOCAL } else { Taint::NONE };
                read.taint = read.taint.without(Taint::LOCAL) | local;
            }
            return Ok(Some(Reading {
                stamp: self.stamp.get(),
                read,
                effects: shared.effects.clone(),
                shared: Some(shared),
                page: 0,
            }));
        }
        Ok(None)
    }

    /// Most changes, such as a new role or play, leave most definitions as they are.
    fn has_same_definitions(&self, shared: &SharedReading) -> bool {
        let (store, name) = (&self.store, shared.name);
        let changes = store.memory.sharing.changes();
        if shared.checked.get().0 == changes {
            return shared.checked.get().1;
        }
        let starts_alike = || match (self.computed(name), self.strongest(name)) {
            (Some(computed), _) => shared.read.as_ref().is_some_and(|read| read.value.is_same(&computed)),
            (None, Some(now)) => shared.definition.as_ref().is_some_and(|then| Rc::ptr_eq(then, &now.definition)),
            (None, None) => shared.read.is_none() && self.is_certainly_unset(name),
        };
        // With these settings, more than the strongest definition counts.
        let is_same = !(store.config().merges || store.hidden.are_named())
            && store.memory.sharing.rely_on(name)
            && starts_alike()
            && shared.parts.iter().all(|part| self.has_same_definitions(part));
        shared.checked.set((changes, is_same));
        is_same
    }

    fn work_out(&self, name: Name, is_steady: bool, mark: &LogPosition) -> Result<Reading> {
        let memory = &self.store.memory;
        let changes = memory.sharing.changes();
        let read = memory.readings.with_leaves_wanted(is_steady, || self.evaluate(name, OnUndefined::Variable))?;
        let effects = memory.effects_since(mark);
        let mut reading = Reading { stamp: self.stamp.get(), read, effects, shared: None, page: 0 };
        if is_steady && let Some(leaves) = self.leaves_of(&reading, mark) {
            let shared = Rc::new(SharedReading {
                name,
                read: reading.read.clone(),
                effects: reading.effects.clone(),
                leaves,
                definition: self.strongest(name).map(|write| write.definition),
                checked: Cell::new((changes, true)),
                parts: memory.readings.parts.borrow_mut().drain(mark.parts..).collect(),
                noted_on: Cell::new(0),
            });
            memory.readings.share(name, &shared);
            reading.shared = Some(shared);
        }
        Ok(reading)
    }

    /// `None` if they do not tell all. The variable is then a leaf itself, as is one that asks who the host is.
    fn leaves_of(&self, reading: &Reading, mark: &LogPosition) -> Option<Box<[(Name, ReadAnswer)]>> {
        let memory = &self.store.memory;
        let is_untracked =
            reading.read.as_ref().is_some_and(|read| read.taint.has(Taint::UNTRACKED) || is_fleeting(read));
        let is_plain = |(name, answer): &(Name, ReadAnswer)| match answer {
            ReadAnswer::Value(read) => !self.store.is_identity(*name) && !is_fleeting(read),
            ReadAnswer::Unset => true,
            ReadAnswer::Failure(_) => false,
        };
        let leaves = &memory.readings.leaves.borrow()[mark.leaves..];
        let tells_all = !is_untracked && !memory.has_read_elsewhere_since(mark) && leaves.iter().all(is_plain);
        tells_all.then(|| distinct_reads(leaves))
    }
}
