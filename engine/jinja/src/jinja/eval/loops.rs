//! Runs `for` loops.
//!
//! Each turn is certain, or hangs on an unknown: the loop's filter, an unknown rest of its items, or a `break`.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::source::{Budget, Error, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::{Cause, Kind, List, Object, Truth, Undefined, Unknown, Value, ops};

use super::doubt::{Fork, WriteTarget};
use super::names::{Cell, content};
use super::{Evaluator, Need, Output};
use crate::jinja::Args;
use crate::jinja::tree::{Expr, ExprKind, Extent, ForLoop, Statement};

/// An item, and whether the loop takes it.
type Turn = (Value, Truth);

/// A count of turns, some of which may not happen.
#[derive(Clone, Copy, Debug, Default)]
struct TurnCount {
    certain: i64,
    doubtful: i64,
    /// Of the doubtful ones, those on the usual path, and those of which that is not known.
    usual: i64,
    unforeseen: i64,
}

impl TurnCount {
    fn count(&mut self, turn: &Truth, step: i64) {
        match turn {
            Truth::No => {}
            Truth::Yes => self.certain += step,
            Truth::Maybe(_, usual) => {
                self.doubtful += step;
                self.usual += if *usual == Some(true) { step } else { 0 };
                self.unforeseen += if usual.is_none() { step } else { 0 };
            }
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            certain: self.certain + other.certain,
            doubtful: self.doubtful + other.doubtful,
            usual: self.usual + other.usual,
            unforeseen: self.unforeseen + other.unforeseen,
        }
    }
}

/// Where a loop stands.
#[derive(Debug, Default)]
struct LoopPosition {
    before: TurnCount,
    after: TurnCount,
    /// The cause of the first turn that may not happen.
    cause: Option<Rc<Cause>>,
    previous: Option<Turn>,
    next: Option<Turn>,
}

impl LoopPosition {
    fn number(&self, tally: TurnCount, more: i64) -> Value {
        let Some(cause) = self.cause.as_ref().filter(|_| tally.doubtful > 0) else {
            return (tally.certain + more).into();
        };
        let usual = (tally.unforeseen == 0).then(|| (tally.certain + tally.usual + more).into());
        Unknown::from_cause(cause.clone()).of_kind(Kind::Int).usually(usual).into()
    }

    fn is_empty(&self, tally: TurnCount) -> Truth {
        match &self.cause {
            Some(cause) if tally.certain == 0 && tally.doubtful > 0 => {
                Truth::Maybe(cause.clone(), (tally.usual > 0 || tally.unforeseen == 0).then_some(tally.usual == 0))
            }
            _ => (tally.certain == 0).into(),
        }
    }
}

/// The `loop` variable.
#[derive(Debug)]
pub(super) struct LoopState {
    tree: Rc<ForLoop>,
    source: Rc<Snippet>,
    /// The frame around the loop.
    frame: Option<usize>,
    depth: usize,
    position: RefCell<LoopPosition>,
    /// What `changed` last saw.
    last_seen: RefCell<Option<Rc<Cell>>>,
}

impl LoopState {
    pub fn index0(&self) -> Value {
        let position = self.position.borrow();
        position.number(position.before, 0)
    }
}

impl Object for LoopState {
    fn describe(&self) -> &'static str {
        "the state of a loop"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let at = self.position.borrow();
        let neighbour = |turn: &Option<Turn>, which: &str| match turn {
            Some((_, Truth::Maybe(cause, _))) => Unknown::from_cause(cause.clone()).or_undefined().into(),
            Some((item, _)) => item.clone(),
            None => {
                Undefined::Failed(Error::new(ErrorKind::UndefinedAttribute, format!("there is no {which} item"))).into()
            }
        };
        Ok(Some(match key.as_str().unwrap_or_default() {
            "index" => at.number(at.before, 1),
            "index0" => at.number(at.before, 0),
            "revindex" => at.number(at.after, 1),
            "revindex0" => at.number(at.after, 0),
            "length" => at.number(at.before.and(at.after), 1),
            "first" => at.is_empty(at.before).into(),
            "last" => at.is_empty(at.after).into(),
            "depth" => (self.depth + 1).into(),
            "depth0" => self.depth.into(),
            "previtem" => neighbour(&at.previous, "previous"),
            "nextitem" => neighbour(&at.next, "next"),
            _ => return Ok(None),
        }))
    }

    fn length(&self) -> Option<usize> {
        let position = self.position.borrow();
        let others = position.before.and(position.after);
        usize::try_from(others.certain + others.doubtful + 1).ok()
    }

    fn is_callable(&self) -> bool {
        true
    }
}

/// Whether the innermost loop that has a `break` or `continue` met one. They are cells, so that doubt merges them.
#[derive(Clone)]
pub(super) struct Jumps {
    skips_turn: Rc<Cell>,
    ends_loop: Rc<Cell>,
}

/// The turns that stand for a list's unknown rest: its usual items, or else one item.
fn unknown_turns(rest: &Unknown) -> Vec<Turn> {
    let usual = rest.usual.as_ref().and_then(Value::as_list);
    let turn = |item: Option<&Value>, is_usual| {
        (rest.derived().usually(item.and_then(Value::usual)).into(), rest.maybe(is_usual))
    };
    match usual {
        Some(items) if !items.is_empty() => items.iter().map(|item| turn(Some(item), Some(true))).collect(),
        _ => vec![turn(None, usual.map(|_| false))],
    }
}

/// The items that a loop goes through, and the list or dict that they come from, which the body may change.
struct Walk {
    items: Rc<List>,
    source: Value,
    is_secret: bool,
}

impl Evaluator<'_> {
    pub(super) fn each(&mut self, tree: &Rc<ForLoop>, out: &mut Output) -> Result<()> {
        let (value, is_secret) = self.watching_secrets(|this| this.value(&tree.items, Need::Operand))?;
        self.note_walk(&value, &tree.items);
        let items = items_of(&value, self.budget)
            .map_err(|error| self.blame(error, tree.items.at, &[(&value, &tree.items)]))?;
        let source = self.viewed_dict(&tree.items)?.unwrap_or(value);
        self.walk(tree, Walk { items, source, is_secret }, 0, out)
    }

    /// The dict in `name.items()`, if the template may change it.
    fn viewed_dict(&mut self, expr: &Expr) -> Result<Option<Value>> {
        if self.changes.is_expected
            && !self.dialect.views_are_lists
            && let ExprKind::Call(callee, _) = &expr.kind
            && let ExprKind::Attribute(owner, method) = &callee.kind
            && matches!((&owner.kind, method.as_str()), (ExprKind::Name(_), Some("items" | "keys" | "values")))
        {
            return self.owner(owner, Need::Anything).map(Some);
        }
        Ok(None)
    }

    /// `loop(items)` in a recursive loop.
    pub(super) fn call_loop(&mut self, state: &LoopState, args: Args, is_secret: bool, at: Extent) -> Result<Value> {
        let [source] = &args.positional[..] else { bail!(Type, "`loop` takes one argument: the items to go through") };
        if !state.tree.is_recursive {
            bail!(Type, "`loop` can be called only in a loop that is marked `recursive`");
        }
        // What an unknown item holds is unknown again, without end.
        if let Some(unknown) = source.as_unknown() {
            return Ok(unknown.derived().into());
        }
        let walk = Walk { items: items_of(source, self.budget)?, source: source.clone(), is_secret };
        let mut out = Output::default();
        let was_in_call = std::mem::replace(&mut self.is_in_loop_call, self.dialect.strict_loop_calls);
        let outcome = self.within(&state.source, at, |this| {
            this.in_frame(state.frame, |this| this.walk(&state.tree, walk, state.depth + 1, &mut out))
        });
        self.is_in_loop_call = was_in_call;
        outcome.and_then(|()| self.conventions.returned(out.written()))
    }

    fn walk(&mut self, tree: &Rc<ForLoop>, walk: Walk, depth: usize, out: &mut Output) -> Result<()> {
        let state = Rc::new(LoopState {
            tree: tree.clone(),
            source: self.source.clone(),
            frame: self.locals.current,
            depth,
            position: RefCell::default(),
            last_seen: RefCell::default(),
        });
        let mut jumps = None;
        if tree.jumps {
            let (skips_turn, ends_loop) = (self.new_cell(Some(false.into()))?, self.new_cell(Some(false.into()))?);
            jumps = Some(Jumps { skips_turn, ends_loop });
        }
        let outer_jumps = std::mem::replace(&mut self.jumps, jumps);
        let outcome = self.turns(&state, &walk, out);
        self.jumps = outer_jumps;
        state.position.take();
        let has_finished_turn = outcome?;
        let Some(otherwise) = &tree.otherwise else { return Ok(()) };
        self.branch(!has_finished_turn, tree.items.at, out, &mut |this, is_empty, out| {
            if !is_empty {
                return Ok(());
            }
            this.in_frame(this.locals.current, |this| {
                this.enter(otherwise)?;
                this.branch_body(&otherwise.body, out)
            })
        })
    }

    /// Runs the turns, and says whether one ran to its end: as in Jinja, the `else` body runs unless one did.
    fn turns(&mut self, state: &Rc<LoopState>, walk: &Walk, out: &mut Output) -> Result<Truth> {
        let tree = &*state.tree;
        let mut turns: Vec<Turn> = walk.items.iter().map(|item| (item.clone(), Truth::Yes)).collect();
        turns.extend(walk.items.rest().into_iter().flat_map(|rest| unknown_turns(rest)));
        // A filter that runs turn by turn sees what the body changed. It runs ahead only if the body asks for that.
        if tree.looks_ahead {
            for turn in &mut turns {
                turn.1 = self.passes(tree, turn, walk.is_secret)?;
            }
            turns.retain(|(_, is_taken)| is_taken.known() != Some(false));
            let mut position = state.position.borrow_mut();
            turns.iter().for_each(|(_, is_taken)| position.after.count(is_taken, 1));
            position.cause = turns.iter().find_map(|(_, is_taken)| cause_of(is_taken));
        }
        let (mut index, mut length, mut has_finished_turn) = (0, walk.items.len(), Truth::No);
        while let Some(turn) = turns.get(index) {
            index += 1;
            self.budget.spend(1)?;
            let is_taken = if tree.looks_ahead { turn.1.clone() } else { self.passes(tree, turn, walk.is_secret)? };
            if is_taken.known() == Some(false) {
                continue;
            }
            let goes_on = match self.jumps.clone() {
                Some(jumps) => {
                    self.set_cell(&jumps.skips_turn, false.into());
                    !ops::truth(&content(&jumps.ends_loop))?
                }
                None => Truth::Yes,
            };
            if goes_on.known() == Some(false) {
                break;
            }
            if tree.looks_ahead {
                let mut position = state.position.borrow_mut();
                position.after.count(&is_taken, -1);
                position.next = turns.get(index).cloned();
            }
            let condition = tree.filter.as_ref().filter(|_| index <= length).map_or(tree.items.at, |filter| filter.at);
            let runs = goes_on.and(is_taken.clone());
            self.branch(runs.clone(), condition, out, &mut |this, runs, out| {
                if runs { this.turn(state, &turn.0, walk.is_secret, out) } else { Ok(()) }
            })?;
            has_finished_turn = has_finished_turn.or(runs.and(!self.skips_rest().unwrap_or(Truth::No)));
            let mut position = state.position.borrow_mut();
            position.before.count(&is_taken, 1);
            position.cause = position.cause.take().or_else(|| cause_of(&is_taken));
            position.previous = tree.reads_loop.then(|| (turn.0.clone(), is_taken));
            if !self.changes.is_empty() {
                turns.extend(self.appended(walk, &mut length)?);
            }
        }
        Ok(has_finished_turn)
    }

    /// The turns for items that the body added to the list being walked. A dict must not change its size.
    fn appended(&mut self, walk: &Walk, length: &mut usize) -> Result<Vec<Turn>> {
        match self.latest(walk.source.clone()) {
            Value::Dict(dict) if dict.len() != *length => {
                let error =
                    Error::new(ErrorKind::Value, "this loop adds or removes keys of the dict that it goes through");
                Err(error.help("go through a copy of its keys: add `| list`"))
            }
            Value::List(list) if list.len() > *length => {
                let added = &list[std::mem::replace(length, list.len())..];
                Ok(added.iter().map(|item| (item.clone(), Truth::Yes)).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Whether a turn is taken, once the loop's filter has had its say.
    fn passes(&mut self, tree: &ForLoop, (item, is_there): &Turn, is_secret: bool) -> Result<Truth> {
        let Some(filter) = &tree.filter else { return Ok(is_there.clone()) };
        let test = |this: &mut Self| {
            this.in_frame(this.locals.current, |this| {
                this.assign(&tree.target, item.clone(), is_secret)?;
                this.truth(filter)
            })
        };
        let Truth::Maybe(cause, usual) = is_there else { return test(self) };
        let fork = Fork { cause: cause.clone(), usual: *usual, condition: tree.items.at };
        let [passes, _] =
            self.both_ways(&fork, &mut |this, is_there| if is_there { test(this) } else { Ok(Truth::No) })?;
        Ok(is_there.clone().and(passes.unwrap_or(Truth::Yes)))
    }

    fn turn(&mut self, state: &Rc<LoopState>, item: &Value, is_secret: bool, out: &mut Output) -> Result<()> {
        let tree = &*state.tree;
        self.in_frame(self.locals.current, |this| {
            this.assign(&tree.target, item.clone(), is_secret)?;
            if let Some(name) = tree.frame.given.last().filter(|_| tree.reads_loop) {
                this.bind(*name, Value::Object(state.clone()), false)?;
                this.has_secret_cell |= is_secret && tree.looks_ahead;
            }
            this.enter(&tree.frame)?;
            this.branch_body(&tree.frame.body, out)
        })
    }

    /// `loop.changed(values)`.
    pub(super) fn changed(&mut self, state: &LoopState, values: Value) -> Result<Value> {
        let known = state.last_seen.borrow().clone();
        let cell = known.map_or_else(|| self.new_cell(Some(Value::None)), Ok)?;
        let is_same = ops::equals(&content(&cell), &values)?;
        self.set_cell(&cell, values);
        state.last_seen.replace(Some(cell));
        Ok((!is_same).into())
    }

    pub(super) fn jump(&mut self, ends_loop: bool) {
        if let Some(jumps) = self.jumps.clone() {
            self.set_cell(&jumps.skips_turn, true.into());
            if ends_loop {
                self.set_cell(&jumps.ends_loop, true.into());
            }
        }
    }

    /// Counts not jumping as a way's own doing, so that it is not taken for the usual path.
    pub(super) fn note_jumps(&mut self) {
        for cell in self.jumps.clone().into_iter().flat_map(|jumps| [jumps.skips_turn, jumps.ends_loop]) {
            self.note(WriteTarget::Cell(cell));
        }
    }

    /// Whether a jump passes over the rest of the turn, unless it certainly does not.
    #[inline]
    pub(super) fn skips_rest(&self) -> Option<Truth> {
        let skips = ops::truth(&content(&self.jumps.as_ref()?.skips_turn)).ok();
        skips.filter(|skips| skips.known() != Some(false))
    }

    pub(super) fn unless_skipped(
        &mut self,
        skips: Truth,
        rest: &[Statement],
        at: Extent,
        out: &mut Output,
    ) -> Result<()> {
        self.branch(skips, at, out, &mut |this, skips, out| match this.jumps.clone() {
            Some(jumps) if !skips => {
                this.set_cell(&jumps.skips_turn, false.into());
                this.body(rest, out)
            }
            _ => Ok(()),
        })
    }
}

fn items_of(value: &Value, budget: &Budget) -> Result<Rc<List>> {
    if value.is_blank() { ops::iterate(&Value::list(Vec::new()), budget) } else { ops::iterate(value, budget) }
}

fn cause_of(truth: &Truth) -> Option<Rc<Cause>> {
    if let Truth::Maybe(cause, _) = truth { Some(cause.clone()) } else { None }
}
