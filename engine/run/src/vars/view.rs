//! The variables as one host sees them at one task.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use kjinja_core::source::{ChainStep, Error, Result, Span};
use kjinja_core::value::{Definition, Dict, Holds, Layer, List, ListKind, Name, Rung, Unknown, Value};
use kjinja_project::inventory::HostId;

use super::memo::Read;
use super::readings::Stamp;
use super::{Doubts, Effect, OnUndefined, Stack, Store, Taint, Write};
use crate::RunState;

/// Most tasks have none, and a replay shares them.
type LocalVariables = Option<Rc<Vec<(Name, Write)>>>;

pub struct View {
    pub(crate) store: Rc<Store>,
    /// What other crates may see of the store.
    pub state: RunState,
    /// A play's keywords and an import's path are templated for no host.
    pub host: Option<HostId>,
    pub(super) delegate: Cell<Option<HostId>>,
    /// The folder that `with_first_found` prefers for the running action.
    pub preferred_folder: Cell<Option<&'static str>>,
    /// None behind `hostvars`, which shows a host outside any play.
    pub(super) stack: Option<Rc<Stack>>,
    /// The play's `vars_files`, when there is no host to hold them.
    pub(super) vars_files: Vec<Rc<Layer>>,
    /// The names in `vars_files` see only the rungs below them, and extra variables.
    pub(super) reads_vars_files: Cell<bool>,
    /// The run's count of reads of secrets when the view was made.
    pub(super) secrets_read_before: usize,
    pub(super) this: Weak<Self>,
    pub(super) stamp: Cell<Stamp>,
    /// Whether it is a host's in the running play, and so has the steady variables in common with others.
    pub(super) shares: bool,
    /// The era in which its stack was admitted.
    admitted_in: Cell<Option<u64>>,
    /// What the task sets for itself as it runs: the loop's item, its result so far.
    locals: RefCell<LocalVariables>,
    doubts: RefCell<Option<Rc<Doubts>>>,
}

/// What a task has set in its view at one moment.
pub(crate) struct Locals {
    variables: LocalVariables,
    delegate: Option<HostId>,
    doubts: Option<Rc<Doubts>>,
}

impl View {
    fn build(
        store: &Rc<Store>,
        host: Option<HostId>,
        stack: Option<Rc<Stack>>,
        vars_files: Vec<Rc<Layer>>,
        shares: bool,
    ) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            store: store.clone(),
            state: RunState::of(store),
            host,
            delegate: Cell::new(None),
            preferred_folder: Cell::new(None),
            stack,
            vars_files,
            reads_vars_files: Cell::new(false),
            secrets_read_before: store.memory.secrets_read.get(),
            this: this.clone(),
            stamp: Cell::new(store.memory.readings.new_stamp()),
            shares,
            admitted_in: Cell::new(None),
            locals: RefCell::default(),
            doubts: RefCell::default(),
        })
    }

    /// Starts an evaluation: what earlier views read is forgotten. The host's inventory variables must be read already.
    pub(crate) fn new(store: &Rc<Store>, host: Option<HostId>, stack: Rc<Stack>) -> Rc<Self> {
        store.memory.start_afresh();
        let shares = host.is_some_and(|host| store.host(host).inventory.is_some());
        Self::build(store, host, Some(stack), Vec::new(), shares)
    }

    /// A view for no host, in a play with these `vars_files`.
    pub(crate) fn of_play(store: &Rc<Store>, stack: Rc<Stack>, vars_files: &[Rc<Layer>]) -> Rc<Self> {
        store.memory.start_afresh();
        Self::build(store, None, Some(stack), vars_files.to_vec(), false)
    }

    /// The view in which the name of a play's next `vars_files` entry is templated, after those before it were read.
    pub(crate) fn for_vars_files(
        store: &Rc<Store>,
        host: Option<HostId>,
        stack: Rc<Stack>,
        before: &[Rc<Layer>],
    ) -> Rc<Self> {
        let view = Self::build(store, host, Some(stack), before.to_vec(), false);
        view.reads_vars_files.set(true);
        view
    }

    #[inline]
    pub(super) fn admit_stack(&self) {
        let sharing = &self.store.memory.sharing;
        if self.admitted_in.replace(Some(sharing.era())) != Some(sharing.era())
            && let Some(stack) = &self.stack
        {
            sharing.admit(stack, &self.store.play());
        }
    }

    pub fn delegate(&self) -> Option<HostId> {
        self.delegate.get()
    }

    pub fn set_delegate(&self, host: Option<HostId>) {
        if self.delegate.replace(host) != host {
            self.forget_local_values();
        }
    }

    /// What a play's own tasks see on a host.
    pub fn in_play(state: &RunState, host: HostId, stack: &Rc<Stack>) -> Rc<Self> {
        Self::new(state.store(), Some(host), stack.clone())
    }

    /// What `hostvars[host]` shows.
    pub(crate) fn of_host(store: &Rc<Store>, host: HostId) -> Result<Rc<Self>> {
        store.read_inventory_variables(host)?;
        Ok(Self::build(store, Some(host), None, Vec::new(), false))
    }

    /// Sets a variable above all others, for the rest of this view.
    pub fn bind(&self, name: Name, value: Value, span: Option<&Span>, taint: Taint) {
        let write = Write::new(value, span, Rung::LoopItem, taint | Taint::LOCAL, None);
        let mut locals = self.locals.borrow_mut();
        let locals = Rc::make_mut(locals.get_or_insert_default());
        if let Some((_, known)) = locals.iter_mut().find(|(local, _)| *local == name) {
            *known = write;
            self.forget_local_values();
        } else {
            locals.push((name, write));
            self.store.memory.sharing.let_vary(name);
            self.forget_values();
        }
    }

    /// Evaluates with further variables that are gone afterwards.
    pub(super) fn with_locals<T>(
        &self,
        variables: impl Iterator<Item = (Name, Value)>,
        evaluate: impl FnOnce() -> T,
    ) -> T {
        let (before, stamp) = (self.locals.borrow().clone(), self.stamp.get());
        self.forget_values();
        variables.for_each(|(name, value)| {
            let taint = self.taint_of(&value);
            self.bind(name, value, None, taint);
        });
        let outcome = evaluate();
        self.locals.replace(before);
        self.stamp.set(stamp);
        outcome
    }

    pub(crate) fn locals(&self) -> Locals {
        Locals { variables: self.locals.borrow().clone(), delegate: self.delegate(), doubts: self.doubts() }
    }

    pub(crate) fn restore(&self, locals: &Locals) {
        for (name, _) in locals.variables.as_deref().into_iter().flatten() {
            self.store.memory.sharing.let_vary(*name);
        }
        self.locals.replace(locals.variables.clone());
        self.delegate.set(locals.delegate);
        self.doubts.replace(locals.doubts.clone());
        self.forget_values();
    }

    fn forget_values(&self) {
        self.stamp.set(self.store.memory.readings.new_stamp());
    }

    fn forget_local_values(&self) {
        self.stamp.set(self.stamp.get().with_other_locals());
    }

    pub(super) fn local(&self, name: Name) -> Option<Write> {
        self.locals.borrow().as_ref()?.iter().find(|(local, _)| *local == name).map(|(_, write)| write.clone())
    }

    pub(super) fn local_names(&self) -> Vec<Name> {
        self.locals.borrow().as_deref().into_iter().flatten().map(|(name, _)| *name).collect()
    }

    /// Whether the task has bound nothing yet but its delegate.
    pub(super) fn has_no_own_variables(&self) -> bool {
        self.local_names().iter().all(|name| *name == self.store.names.ansible_delegated_vars)
    }

    /// The unknown conditions that the evaluation runs under.
    pub fn doubts(&self) -> Option<Rc<Doubts>> {
        self.doubts.borrow().clone()
    }

    pub fn set_doubts(&self, doubts: Option<Rc<Doubts>>) {
        if doubts.is_some() || self.doubts.borrow().is_some() {
            self.doubts.replace(doubts);
            self.forget_local_values();
        }
    }

    /// Between two items of a loop.
    pub(crate) fn thin_reads(&self) {
        self.store.memory.thin_reads();
    }

    /// What evaluation has met since the last call, besides values and errors.
    pub fn take_effects(&self) -> Vec<Effect> {
        self.store.memory.effects.take()
    }

    /// What all that was read so far is tainted with.
    pub fn taint(&self) -> Taint {
        self.store.memory.taint.get().lasting()
    }

    pub fn add_taint(&self, taint: Taint) {
        self.store.memory.add_taint(taint);
    }

    /// Evaluates, and tells what that alone was tainted with.
    pub fn tainted<T>(&self, evaluate: impl FnOnce() -> T) -> (T, Taint) {
        let taint = &self.store.memory.taint;
        let outer = taint.replace(Taint::NONE);
        let outcome = evaluate();
        let own = taint.replace(outer | taint.get());
        (outcome, own)
    }

    /// Evaluates something that is no part of the task's own values, and so leaves them no taint.
    pub fn aside<T>(&self, evaluate: impl FnOnce() -> T) -> T {
        let before = self.store.memory.taint.get();
        let outcome = evaluate();
        self.store.memory.taint.set(before);
        outcome
    }

    /// A variable's value, or `None` if nothing sets it.
    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.read(Name::new(name))?.map(|read| read.value))
    }

    pub(super) fn read(&self, name: Name) -> Result<Option<Read>> {
        if self.stack.is_none() {
            return self.read_outside_play(name, OnUndefined::Variable);
        }
        let log = &self.store.inputs;
        if log.is_on() && self.store.is_identity(name) {
            log.open_identity_reads.set(log.open_identity_reads.get() + 1);
        } else if name == self.store.names.ansible_delegated_vars {
            self.store.note_untraceable();
        }
        self.read_in_play(name).inspect(|read| self.store.memory.note_taint(read))
    }

    /// For the view behind `hostvars`.
    pub(super) fn read_outside_play(&self, name: Name, mode: OnUndefined) -> Result<Option<Read>> {
        self.store.note_read_elsewhere(name);
        self.evaluate(name, mode).inspect(|read| self.store.memory.note_taint(read))
    }

    pub(super) fn evaluate(&self, name: Name, mode: OnUndefined) -> Result<Option<Read>> {
        let plain = |value, taint| Ok(Some(Read { value, taint }));
        let winner = match self.local(name) {
            Some(local) => Some(local),
            None => match self.computed(name) {
                Some(value) => {
                    self.note_consulted(name);
                    return plain(value, Taint::NONE);
                }
                None => self.winner(name),
            },
        };
        match winner {
            Some(write) if let Some(hidden) = self.above_default(name, &write) => Ok(Some(hidden)),
            Some(write) if write.doubts.is_some() => self.evaluate_in_doubt(name, mode),
            Some(write) if self.store.config().merges && write.definition.value.as_dict().is_some() => {
                self.evaluate_write(name, &self.merged(name, write), mode).map(Some)
            }
            Some(write) => self.evaluate_write(name, &write, mode).map(Some),
            None => match self.tainted(|| self.fallback(name)) {
                (Some(value), _) if name == self.store.names.ansible_facts => {
                    let has_secret = self.host.is_some_and(|host| self.store.host(host).has_secret_fact);
                    plain(value, Taint::UNSAFE | Taint::secret_if(has_secret))
                }
                (Some(value), stored) => {
                    let (value, read) = self.tainted(|| self.template(&value, OnUndefined::Variable));
                    plain(value?, (stored | read).lasting() | Taint::LOCAL)
                }
                (None, _) => Ok(self.out_of_sight(name)),
            },
        }
    }

    fn evaluate_write(&self, name: Name, write: &Write, mode: OnUndefined) -> Result<Read> {
        let written = &write.definition.value;
        if !written.holds().any(Holds::PENDING) {
            return Ok(Read { value: with_plain_lists(written), taint: write.taint });
        }
        let memory = &self.store.memory;
        let mark = memory.mark();
        let outer = memory.taint.replace(Taint::NONE);
        let log = &self.store.inputs;
        let open_identity_reads = log.open_identity_reads.get();
        let value = self.template(written, mode);
        // Whoever reads the variable sees no read of the host's name, and so could ask no question for it.
        if log.open_identity_reads.get() > open_identity_reads {
            log.make_personal();
        }
        let taint = memory.taint.replace(outer) | write.taint;
        memory.forget_reads(&mark);
        let through = |mut error: Error| {
            let host = self.host.filter(|_| self.stack.is_none()).map(|host| self.store.host_name(host));
            error.chain.push(ChainStep { name, set_at: write.definition.span.clone(), host });
            error
        };
        memory.change_failures(&mark, through);
        if value.is_err() {
            memory.taint.set(outer | taint);
        }
        let is_template = matches!(written, Value::Pending(_));
        Ok(Read { value: value.map_err(through)?, taint: if is_template { taint | Taint::TEMPLATED } else { taint } })
    }

    /// The winner was written by code that may not have run.
    fn evaluate_in_doubt(&self, name: Name, mode: OnUndefined) -> Result<Option<Read>> {
        let own = self.doubts();
        let mut writes = self.definitions(name);
        let is_certain = |write: &Write| write.doubts.as_ref().is_none_or(|doubts| doubts.hold_under(own.as_ref()));
        writes.truncate(writes.iter().position(is_certain).map_or(writes.len(), |certain| certain + 1));
        let mut so_far: Option<Read> = None;
        for write in writes.iter().rev() {
            let read = match (self.evaluate_write(name, write, mode), &write.doubts) {
                (Err(error), _) if error.is_fatal() || (writes.len() == 1 && is_certain(write)) => return Err(error),
                (Err(_), _) => {
                    Read { value: Unknown::new(&name.text(), None).or_undefined().into(), taint: write.taint }
                }
                (Ok(read), Some(doubts)) if !is_certain(write) => {
                    let taint = so_far.as_ref().map_or(read.taint, |earlier| earlier.taint | read.taint);
                    Read { value: either(name, read.value, so_far.map(|earlier| earlier.value), doubts), taint }
                }
                (Ok(read), _) => read,
            };
            so_far = Some(read);
        }
        Ok(so_far.map(|read| Read { taint: read.taint | Taint::LOCAL, ..read }))
    }

    /// With `hash_behaviour = merge`, a dict is merged into the dicts that it would hide.
    fn merged(&self, name: Name, winner: Write) -> Write {
        let is_mergeable =
            |write: &&Write| write.definition.value.as_dict().is_some() && write.definition.rung < Rung::Magic;
        let definitions = self.definitions(name);
        let dicts: Vec<_> = definitions.iter().take_while(is_mergeable).collect();
        let values = dicts.iter().rev().map(|write| write.definition.value.clone());
        let Some(value) = values.reduce(|weaker, stronger| weaker.merged_with(&stronger)) else { return winner };
        let taint = dicts.iter().fold(winner.taint, |taint, write| taint | write.taint);
        Write { definition: Rc::new(Definition { value, ..(*winner.definition).clone() }), taint, doubts: None }
    }
}

/// A tuple that is read from a variable is a list.
fn with_plain_lists(value: &Value) -> Value {
    match value {
        _ if !value.holds().any(Holds::SPECIAL_LIST) => value.clone(),
        Value::List(list) if list.kind != ListKind::Set => {
            List::new(list.iter().map(with_plain_lists).collect(), ListKind::List, list.rest().cloned()).into()
        }
        Value::Dict(dict) => {
            let entries = dict.iter().map(|(key, entry)| (key.clone(), with_plain_lists(entry)));
            Dict::new(entries.collect(), dict.rest().cloned()).into()
        }
        _ => value.clone(),
    }
}

/// The value of a name that is `new` if some code ran, and else `old`.
pub fn either(name: Name, new: Value, old: Option<Value>, doubts: &Doubts) -> Value {
    if old.as_ref().is_some_and(|old| old.is_same(&new) || old.kind() == new.kind() && *old == new) {
        return new;
    }
    let may_be_undefined = old.as_ref().is_none_or(|old| old.as_unknown().is_some_and(|old| old.may_be_undefined));
    let kind = new.kind().filter(|kind| old.as_ref().is_none_or(|old| old.kind() == Some(*kind)));
    let usual = match (doubts.is_usual, old) {
        (Some(true), Some(old)) if new.usual_shape().is_none() => old,
        (Some(true), _) | (None, None) => new,
        (_, Some(old)) => old,
        (Some(false), None) => kjinja_core::value::Undefined::Variable { name, at: None }.into(),
    };
    let unknown = Unknown::new(&name.text(), doubts.cause.from.clone()).of_kind(kind).usually(Some(usual));
    Unknown { may_be_undefined, ..unknown }.into()
}
