//! Remembers each templated value with what it read, and reuses it wherever each read still gives the same answer.
//!
//! A read of the host's own variable is checked by its value, so hosts that agree on it share the result. Reads
//! through `hostvars` may be thousands: they are checked by counting the writes of each name on any host.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::{Error, OrderBy, Result};
use kjinja_core::value::{Name, Value};
use kjinja_jinja::jinja::Scope;
use kjinja_project::inventory::HostId;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::origin::holds_the_very;
use super::readings::Readings;
use super::sharing::Sharing;
use super::{Effect, OnUndefined, Store, Taint, View};

/// How many results are kept for one template.
pub(super) const RESULTS_KEPT: usize = 4;
/// Steps of work from which even a result that is seldom needed again is kept.
const COSTLY: u64 = 24;

#[cfg(feature = "fresh-evaluation")]
thread_local! {
    /// Turns all reuse off, so that a test can compare it with fresh evaluation.
    pub static FORGETS: Cell<bool> = const { Cell::new(false) };
    /// Has each host run each task itself, and leaves the reuse of values on.
    pub static RUNS_EACH_HOST: Cell<bool> = const { Cell::new(false) };
}

#[derive(Clone)]
pub(super) struct Read {
    pub value: Value,
    pub taint: Taint,
}

#[derive(Clone)]
pub(super) enum ReadAnswer {
    Value(Read),
    Unset,
    Failure(Rc<str>),
}

impl ReadAnswer {
    pub fn of(read: &Result<Option<Read>>) -> Self {
        match read {
            Ok(Some(read)) => Self::Value(read.clone()),
            Ok(None) => Self::Unset,
            Err(error) => Self::Failure(error.message.as_str().into()),
        }
    }

    #[inline]
    pub fn is(&self, read: &Result<Option<Read>>) -> bool {
        match (self, read) {
            (Self::Value(then), Ok(Some(now))) => {
                then.taint.without(Taint::LOCAL) == now.taint.without(Taint::LOCAL) && is_alike(&then.value, &now.value)
            }
            (Self::Unset, Ok(None)) => true,
            (Self::Failure(message), Err(error)) => **message == *error.message,
            _ => false,
        }
    }
}

/// Whether no expression could tell two values apart, as far as that is cheap to see.
pub(super) fn is_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        _ if a.is_same(b) => true,
        (Value::Unknown(a), Value::Unknown(b)) => {
            let has_same_usual = match (&a.usual, &b.usual) {
                (Some(a), Some(b)) => is_alike(a, b) || (a.is_undefined() && b.is_undefined()),
                (a, b) => a.is_none() && b.is_none(),
            };
            let traits = |it: &kjinja_core::value::Unknown| (it.kind, it.may_be_undefined, it.parts.len());
            has_same_usual
                && a.parts.is_empty()
                && traits(a) == traits(b)
                && (&a.cause.label, &a.cause.from) == (&b.cause.label, &b.cause.from)
        }
        _ => false,
    }
}

type WriteCounts = Box<[(Name, u32)]>;

/// One result of a template, and all that it hangs on.
struct Remembered {
    value: Value,
    taint: Taint,
    reads: Box<[(Name, ReadAnswer)]>,
    /// The names read through `hostvars`, with their counts of writes, and the store's epoch.
    elsewhere: Option<(WriteCounts, u32)>,
    effects: Option<Rc<[Effect]>>,
    /// The memory that it may take, in steps of work.
    size: u64,
}

/// A template's address, and how it was evaluated.
pub(super) type Key = (usize, Option<OnUndefined>);

pub(super) type KeptResults = FxHashMap<Key, Results>;

pub(super) struct Results {
    /// Keeps the address from being used again.
    _template: Rc<dyn Any>,
    /// The most recently used first.
    kept: Vec<Rc<Remembered>>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub sharing: Sharing,
    /// Set while variables are evaluated without `jinja2_native`, which gives them other values.
    pub is_textual: Cell<bool>,
    pub taint: Cell<Taint>,
    pub secrets_read: Cell<usize>,
    pub effects: RefCell<Vec<Effect>>,
    reads: RefCell<Vec<(Name, ReadAnswer)>>,
    elsewhere: RefCell<Vec<Name>>,
    open: RefCell<Vec<(usize, Option<HostId>)>>,
    pub readings: Readings,
    pub results: RefCell<KeptResults>,
    /// The addresses of the cheap templates that were evaluated.
    met: RefCell<FxHashSet<usize>>,
    /// Of all the results.
    pub size: Cell<u64>,
}

/// Where the logs stood when an evaluation began.
pub(super) struct LogPosition {
    reads: usize,
    pub leaves: usize,
    pub parts: usize,
    elsewhere: usize,
    effects: usize,
}

/// A value that is being templated.
pub(super) struct OpenValue<'a>(&'a Memory);

impl Drop for OpenValue<'_> {
    fn drop(&mut self) {
        self.0.open.borrow_mut().pop();
    }
}

impl Memory {
    pub fn is_off(&self) -> bool {
        #[cfg(feature = "fresh-evaluation")]
        if FORGETS.get() {
            return true;
        }
        self.is_textual.get()
    }

    pub fn start_afresh(&self) {
        self.rewind(&LogPosition { reads: 0, leaves: 0, parts: 0, elsewhere: 0, effects: 0 });
        self.taint.set(Taint::NONE);
    }

    /// Keeps the first read of each name. A loop that adds to a value would otherwise keep every stage of it.
    pub fn thin_reads(&self) {
        let mut reads = self.reads.borrow_mut();
        let mut names = FxHashSet::with_capacity_and_hasher(reads.len(), FxBuildHasher);
        reads.retain(|(name, _)| names.insert(*name));
    }

    /// Forgets all results if they take over half of the limit. Only for the time between two evaluations.
    pub fn make_room(&self, limit: u64) {
        if self.size.get() <= limit / 2 {
            return;
        }
        self.size.set(0);
        self.results.take();
        self.readings.forget_values();
    }

    /// Whether a cheap template is met for the second time, as one is that many tasks inherit. Most never are.
    fn comes_again(&self, key: Key, taint: Taint) -> bool {
        !taint.has(Taint::LOCAL)
            && !self.met.borrow_mut().insert(key.0)
            && self.results.borrow().get(&key).is_none_or(|results| results.kept.len() < RESULTS_KEPT / 2)
    }

    /// `None` if the value is being templated already, for the task's host or that one of `hostvars`.
    pub fn open(&self, address: usize, host: Option<HostId>) -> Option<OpenValue<'_>> {
        let mut open = self.open.borrow_mut();
        (!open.contains(&(address, host))).then(|| {
            open.push((address, host));
            OpenValue(self)
        })
    }

    pub fn mark(&self) -> LogPosition {
        let (reads, elsewhere) = (self.reads.borrow().len(), self.elsewhere.borrow().len());
        LogPosition {
            reads,
            leaves: self.readings.leaves.borrow().len(),
            parts: self.readings.parts.borrow().len(),
            elsewhere,
            effects: self.effects.borrow().len(),
        }
    }

    pub fn rewind(&self, mark: &LogPosition) {
        self.forget_reads(mark);
        self.forget_reads_elsewhere(mark);
        self.readings.rewind(mark);
        self.effects.borrow_mut().truncate(mark.effects);
    }

    pub fn forget_reads(&self, mark: &LogPosition) {
        self.reads.borrow_mut().truncate(mark.reads);
    }

    pub fn has_read_elsewhere_since(&self, mark: &LogPosition) -> bool {
        self.elsewhere.borrow().len() > mark.elsewhere
    }

    pub fn forget_reads_elsewhere(&self, mark: &LogPosition) {
        self.elsewhere.borrow_mut().truncate(mark.elsewhere);
    }

    pub fn note_read(&self, name: Name, read: &Result<Option<Read>>) {
        self.reads.borrow_mut().push((name, ReadAnswer::of(read)));
    }

    pub fn note_taint(&self, read: &Option<Read>) {
        if let Some(read) = read {
            self.add_taint(read.taint.without(Taint::TEMPLATED | Taint::UNTRACKED));
        }
    }

    pub fn add_taint(&self, taint: Taint) {
        self.taint.set(self.taint.get() | taint);
        self.secrets_read.set(self.secrets_read.get() + usize::from(taint.has(Taint::SECRET)));
    }

    /// The variables that the evaluation has read by itself so far, rather than through other variables.
    pub fn reads_since(&self, mark: Option<&LogPosition>) -> Vec<Name> {
        distinct_reads(&self.reads.borrow()[mark.map_or(0, |mark| mark.reads)..])
            .iter()
            .map(|(name, _)| *name)
            .collect()
    }

    /// The direct reads since a mark, unless one failed or the evaluation met anything besides its values.
    pub fn plain_reads_since(&self, mark: &LogPosition) -> Option<Vec<(Name, Option<Read>)>> {
        if self.effects.borrow().len() > mark.effects || self.has_read_elsewhere_since(mark) {
            return None;
        }
        let mut plain = Vec::new();
        for (name, answer) in distinct_reads(self.reads.borrow().get(mark.reads..)?) {
            match answer {
                ReadAnswer::Value(read) if !read.taint.has(Taint::SECRET) => plain.push((name, Some(read))),
                ReadAnswer::Unset => plain.push((name, None)),
                _ => return None,
            }
        }
        Some(plain)
    }

    pub fn change_failures(&self, mark: &LogPosition, change: impl Fn(Error) -> Error) {
        for effect in &mut self.effects.borrow_mut()[mark.effects..] {
            if let Effect::Failure(failure) = effect {
                *failure = Rc::new((change(failure.0.clone()), failure.1.clone()));
            }
        }
    }

    /// Each once, so that replaying them does not multiply them.
    pub fn effects_since(&self, mark: &LogPosition) -> Option<Rc<[Effect]>> {
        if self.effects.borrow().len() == mark.effects {
            return None;
        }
        let mut distinct: Vec<Effect> = Vec::new();
        for effect in &self.effects.borrow()[mark.effects..] {
            let is_same = |other: &Effect| match (effect, other) {
                (Effect::Unsupported(a), Effect::Unsupported(b)) => a == b,
                (Effect::Failure(a), Effect::Failure(b)) => a.0.message == b.0.message,
                (Effect::WalkedText(a), Effect::WalkedText(b)) => a.1.text() == b.1.text(),
                _ => false,
            };
            if !distinct.iter().any(is_same) {
                distinct.push(effect.clone());
            }
        }
        Some(distinct.into())
    }

    #[inline]
    pub fn replay(&self, effects: &Option<Rc<[Effect]>>) {
        if let Some(effects) = effects {
            self.effects.borrow_mut().extend_from_slice(effects);
        }
    }
}

impl Store {
    pub(super) fn note_read_elsewhere(&self, name: Name) {
        self.memory.elsewhere.borrow_mut().push(name);
        self.inputs.note_elsewhere(name);
    }
}

impl View {
    /// The result of `evaluate`, or an earlier one that still holds. Either way its reads are left in the log.
    pub(super) fn remembered(
        &self,
        key: Key,
        template: impl FnOnce() -> Rc<dyn Any>,
        is_worth_keeping: bool,
        evaluate: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let memory = &self.store.memory;
        let mark = memory.mark();
        if memory.is_off() {
            return evaluate();
        }
        if let Some(value) = self.reuse(key, &mark)? {
            return Ok(value);
        }
        let spent = self.budget().spent();
        let (value, taint) = self.tainted(evaluate);
        let value = value?;
        // Hosts that keep a large value should keep the very same one.
        let is_costly = self.budget().spent() - spent >= COSTLY || value.holds().weight() as u64 >= COSTLY;
        // A journal would miss those reads, and a later run has other counts of writes.
        let hides_reads = self.store.journal.is_kept() && memory.has_read_elsewhere_since(&mark);
        if taint.has(Taint::UNTRACKED)
            || hides_reads
            || !(is_worth_keeping || is_costly || memory.comes_again(key, taint))
        {
            return Ok(value);
        }
        let mut elsewhere = memory.elsewhere.borrow_mut().split_off(mark.elsewhere);
        elsewhere.order_by(|name| name.index());
        elsewhere.dedup();
        memory.elsewhere.borrow_mut().extend_from_slice(&elsewhere);
        let counted = |name: &Name| (*name, self.store.writes_of(*name));
        let remembered = Remembered {
            value: value.clone(),
            taint: taint.lasting(),
            reads: distinct_reads(&memory.reads.borrow()[mark.reads..]),
            elsewhere: (!elsewhere.is_empty())
                .then(|| (elsewhere.iter().map(counted).collect(), self.store.epoch.get())),
            effects: memory.effects_since(&mark),
            size: (self.budget().spent() - spent).min(value.holds().weight() as u64),
        };
        let mut results = memory.results.borrow_mut();
        let kept = &mut results.entry(key).or_insert_with(|| Results { _template: template(), kept: Vec::new() }).kept;
        let dropped = if kept.len() == RESULTS_KEPT { kept.pop() } else { None };
        memory.size.set(memory.size.get() + remembered.size - dropped.map_or(0, |dropped| dropped.size));
        kept.insert(0, Rc::new(remembered));
        Ok(value)
    }

    fn reuse(&self, key: Key, mark: &LogPosition) -> Result<Option<Value>> {
        let memory = &self.store.memory;
        let taint = memory.taint.get();
        let open_identity_reads = self.store.inputs.open_identity_reads.get();
        for rank in 0..RESULTS_KEPT {
            let Some(result) = memory.results.borrow().get(&key).and_then(|results| results.kept.get(rank).cloned())
            else {
                break;
            };
            if !self.still_holds(&result)? {
                memory.rewind(mark);
                memory.taint.set(taint);
                self.store.inputs.open_identity_reads.set(open_identity_reads);
                continue;
            }
            memory.effects.borrow_mut().truncate(mark.effects);
            memory.replay(&result.effects);
            memory.add_taint(result.taint);
            if let Some((names, _)) = &result.elsewhere {
                names.iter().for_each(|(name, _)| self.store.note_read_elsewhere(*name));
            }
            if rank > 0
                && let Some(used) =
                    memory.results.borrow_mut().get_mut(&key).and_then(|results| results.kept.get_mut(..=rank))
            {
                used.rotate_right(1);
            }
            return Ok(Some(result.value.clone()));
        }
        Ok(None)
    }

    fn still_holds(&self, result: &Remembered) -> Result<bool> {
        if let Some((names, epoch)) = &result.elsewhere
            && (*epoch != self.store.epoch.get()
                || names.iter().any(|(name, count)| self.store.writes_of(*name) != *count))
        {
            return Ok(false);
        }
        if !self.gives_the_same(&result.reads, Some(&result.value))? {
            return Ok(false);
        }
        self.store.memory.reads.borrow_mut().extend_from_slice(&result.reads);
        Ok(true)
    }

    /// Reads are repeated in their order, so none is made that a fresh evaluation would not make. `value` is what they gave.
    pub(super) fn gives_the_same(&self, reads: &[(Name, ReadAnswer)], value: Option<&Value>) -> Result<bool> {
        for (name, answer) in reads {
            let read = self.read(*name);
            if !answer.is(&read) {
                return read.map(|_| false).or_else(|error| if error.is_fatal() { Err(error) } else { Ok(false) });
            }
            // A finding's cause goes by identity, and must not hang on where an earlier trial had the same text from.
            if self.store.journal.is_kept()
                && let (ReadAnswer::Value(then), Ok(Some(now)), Some(value)) = (answer, &read, value)
                && then.value.as_str().is_some()
                && !holds_the_very(&now.value, &then.value)
                && holds_the_very(value, &then.value)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub(super) fn distinct_reads(reads: &[(Name, ReadAnswer)]) -> Box<[(Name, ReadAnswer)]> {
    const SEARCHED: usize = 12;
    if reads.len() <= SEARCHED && !(1..reads.len()).any(|at| reads[..at].iter().any(|(name, _)| *name == reads[at].0)) {
        return reads.into();
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(reads.len(), FxBuildHasher);
    reads.iter().filter(|(name, _)| seen.insert(*name)).cloned().collect()
}
