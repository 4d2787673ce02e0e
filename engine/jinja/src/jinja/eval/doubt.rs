//! Takes both ways at a condition that is unknown.
//!
//! Each way runs on the real state, and a journal undoes its writes. What the two ways leave different becomes
//! unknown. A failure on one way is handed to the scope, and the render goes on.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Error, Result};
use kjinja_core::value::{Cause, Holds, Name, Truth, Undefined, Unknown, Value, attempt};
use rustc_hash::FxBuildHasher;

use super::names::Cell;
use super::{Evaluator, Output};
use crate::jinja::Doubt;
use crate::jinja::tree::Extent;

/// How often a macro or template may be open at once, with a further unknown condition before each call.
const MOST_DOUBTFUL_ENTRIES: usize = 2;

/// Somewhere that a template can write.
#[derive(Clone)]
pub(super) enum WriteTarget {
    Local(usize, Name),
    Cell(Rc<Cell>),
}

impl WriteTarget {
    fn identity(&self) -> (usize, Option<Name>) {
        match self {
            Self::Local(frame, name) => (*frame, Some(*name)),
            Self::Cell(cell) => (Rc::as_ptr(cell).addr(), None),
        }
    }
}

impl PartialEq for WriteTarget {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for WriteTarget {}

impl Hash for WriteTarget {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

type Slots<T> = IndexMap<WriteTarget, T, FxBuildHasher>;

/// What the slots that one way wrote held before it.
pub(super) struct Journal {
    /// Frames from this one on are the way's own.
    first_own_frame: usize,
    before: Slots<Option<Value>>,
}

/// A condition that is unknown.
pub(super) struct Fork {
    pub cause: Rc<Cause>,
    /// Whether it is true on the usual path.
    pub usual: Option<bool>,
    pub condition: Extent,
}

impl Fork {
    /// Of what the true and the false way gave, the usual way's.
    pub fn usual_of<T>(&self, [yes, no]: [Option<T>; 2]) -> Option<T> {
        if self.usual? { yes } else { no }
    }

    /// One value for what the true and the false way gave. A way that failed gave nothing.
    pub fn merge(&self, ways: [Option<Value>; 2]) -> Value {
        match &ways {
            [Some(yes), Some(no)] if yes.is_same(no) || (yes.is_undefined() && no.is_undefined()) => {
                return yes.clone();
            }
            _ => {}
        }
        let values = || ways.iter().flatten();
        let mut kinds = values().filter(|value| !value.is_undefined()).map(Value::kind);
        let kind = kinds.next().flatten().filter(|first| kinds.all(|kind| kind == Some(*first)));
        let may_be_undefined =
            values().any(|value| value.is_undefined() || value.as_unknown().is_some_and(|it| it.may_be_undefined));
        let unknown = Unknown { may_be_undefined, ..Unknown::from_cause(self.cause.clone()).of_kind(kind) };
        unknown.usually(self.usual_of(ways).as_ref().and_then(plain_usual)).into()
    }
}

/// A value's usual value, unless printing that would fail.
fn plain_usual(value: &Value) -> Option<Value> {
    value.usual().filter(|usual| usual.is_undefined() || !usual.holds().any(Holds::UNDEFINED))
}

impl Evaluator<'_> {
    /// Called before a slot is written.
    pub(super) fn note(&mut self, slot: WriteTarget) {
        let Some(journal) = &self.journal else { return };
        if matches!(slot, WriteTarget::Local(frame, _) if frame >= journal.first_own_frame) {
            return;
        }
        let before = self.read_slot(&slot);
        if let Some(journal) = &mut self.journal {
            journal.before.entry(slot).or_insert(before);
        }
    }

    fn read_slot(&self, slot: &WriteTarget) -> Option<Value> {
        match slot {
            WriteTarget::Local(frame, name) => self.locals.get(*frame, *name).map(|binding| binding.value.clone()),
            WriteTarget::Cell(cell) => cell.borrow().clone(),
        }
    }

    fn write_slot(&mut self, slot: &WriteTarget, value: Option<Value>, is_secret: bool) {
        match slot {
            WriteTarget::Local(frame, name) => self.locals.put(*frame, *name, value, is_secret),
            WriteTarget::Cell(cell) => *cell.borrow_mut() = value,
        }
    }

    /// Hands a failure to the scope if it happened on a way that may not be taken; else it stands.
    pub(super) fn excuse(&self, error: Error) -> Result<()> {
        match &self.doubt {
            Some(doubt) if !error.is_fatal() => {
                self.scope.doubtful_failure(error, doubt.clone());
                Ok(())
            }
            _ => Err(error),
        }
    }

    /// The doubt of a way inside the present one. It is off the usual path if either is.
    pub(super) fn doubt_within(&self, condition: Extent, is_usual: Option<bool>) -> Doubt {
        let rank = |is_usual| match is_usual {
            Some(true) => 2,
            None => 1,
            Some(false) => 0,
        };
        let outer = self.doubt.clone().filter(|outer| rank(outer.is_usual) < rank(is_usual));
        outer.unwrap_or_else(|| Doubt { condition: self.place(condition), is_usual })
    }

    /// Runs the true way and the false way, and gives their outcomes, in that order.
    pub(super) fn both_ways<T>(
        &mut self,
        fork: &Fork,
        way: &mut dyn FnMut(&mut Self, bool) -> Result<T>,
    ) -> Result<[Option<T>; 2]> {
        let mut outcomes = [None, None];
        let mut written = Slots::<[Option<Value>; 2]>::default();
        let secrecy = self.secrecy();
        for (index, is_true) in [true, false].into_iter().enumerate() {
            let doubt = self.doubt_within(fork.condition, fork.usual.map(|usual| usual == is_true));
            let journal = Journal { first_own_frame: self.locals.live, before: Slots::default() };
            let outer = (self.doubt.replace(doubt), self.journal.replace(journal));
            self.forks += 1;
            let outcome = self.deeper(fork.condition, |this| way(this, is_true));
            self.forks -= 1;
            let outcome = outcome.map(Some).or_else(|error| self.excuse(error).map(|()| None));
            self.doubt = outer.0;
            let before = std::mem::replace(&mut self.journal, outer.1).map(|journal| journal.before);
            for (slot, value) in before.unwrap_or_default() {
                let after = self.read_slot(&slot);
                self.write_slot(&slot, value, false);
                written.entry(slot).or_default()[index] = after;
            }
            outcomes[index] = outcome?;
        }
        self.placed(self.budget.spend(1 + written.len()), fork.condition)?;
        for (slot, ways) in written {
            let merged = self.merge_slot(fork, &slot, ways.clone())?;
            self.note_doubtful_undefineds(fork, &ways, &merged);
            self.note(slot.clone());
            self.write_slot(&slot, Some(merged), self.secrecy() != secrecy);
        }
        Ok(outcomes)
    }

    /// What a slot holds after a fork, given what each way wrote to it, if anything.
    fn merge_slot(&mut self, fork: &Fork, slot: &WriteTarget, ways: [Option<Value>; 2]) -> Result<Value> {
        if ways.iter().all(Option::is_some) {
            return Ok(fork.merge(ways));
        }
        let (before, name) = match slot {
            WriteTarget::Cell(_) => (self.read_slot(slot), Name::new("field")),
            WriteTarget::Local(frame, name) => {
                (attempt(self.visible(Some(*frame), *name))?.flatten().map(|it| it.value.clone()), *name)
            }
        };
        // A macro or namespace is of use only as itself, and whoever uses it knows that it is there.
        if let (None, Some(object @ Value::Object(_))) = (&before, ways.iter().flatten().next())
            && object.as_mapping_object().is_none()
        {
            return Ok(object.clone());
        }
        let before = before.unwrap_or_else(|| Undefined::Variable { name, at: None }.into());
        let fork = Fork { usual: fork.usual.or(Some(ways[0].is_none())), cause: fork.cause.clone(), ..*fork };
        Ok(fork.merge(ways.map(|way| way.or_else(|| Some(before.clone())))))
    }

    /// Runs a macro or a template, unless only an unknown could end its recursion. Then it gives an unknown.
    pub(super) fn unless_endless<T>(
        &mut self,
        callee: usize,
        at: Extent,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<std::result::Result<T, Value>> {
        self.open_calls.push((callee, self.forks));
        let mut forks: Vec<_> =
            self.open_calls.iter().filter(|(open, _)| *open == callee).map(|(_, forks)| forks).collect();
        forks.dedup();
        let is_usual = self.doubt.as_ref().is_none_or(|doubt| doubt.is_usual == Some(true));
        let outcome = if is_usual || forks.len() <= MOST_DOUBTFUL_ENTRIES {
            run(self).map(Ok)
        } else {
            let place = self.place(at);
            Ok(Err(Unknown::new(place.text(), place.span()).into()))
        };
        self.open_calls.pop();
        outcome
    }

    /// Runs the way that a condition chooses, or both.
    pub(super) fn branch(
        &mut self,
        truth: Truth,
        condition: Extent,
        out: &mut Output,
        way: &mut dyn FnMut(&mut Self, bool, &mut Output) -> Result<()>,
    ) -> Result<()> {
        let Truth::Maybe(cause, usual) = truth else { return way(self, matches!(truth, Truth::Yes), out) };
        let fork = Fork { cause, usual, condition };
        let outputs = self.both_ways(&fork, &mut |this, is_true| {
            let mut own = out.for_branch();
            this.note_jumps();
            way(this, is_true, &mut own)?;
            own.flush(this.conventions, this.budget)?;
            Ok(own)
        })?;
        let joined = out.join(&fork, outputs, self.place(condition), self.conventions, self.budget);
        self.placed(joined, condition)
    }
}
