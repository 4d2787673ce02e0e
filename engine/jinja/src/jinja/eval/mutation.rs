//! Lets a template change lists and dicts in place, as Python does, though values never change.
//!
//! A changed value's address leads to a cell with its present content, and every read looks there. So all the names,
//! lists and loop variables that share a value see a change to it, and nothing outside the render does.

use std::any::Any;
use std::rc::{Rc, Weak};

use kjinja_core::source::Result;
use kjinja_core::value::{Dict, List, Value, methods};
use rustc_hash::FxHashMap;

use super::Evaluator;
use super::doubt::WriteTarget;
use super::expressions::size_in_steps;
use super::names::{Cell, content};
use crate::jinja::tree::Extent;
use crate::jinja::{Args, verbatim};

#[derive(Default)]
pub(super) struct Mutations {
    /// Whether a template of this render has a mutating call, so that values that Python keeps apart must be.
    pub is_expected: bool,
    /// The weak reference keeps the address from being used again.
    cells: FxHashMap<usize, (Weak<dyn Any>, Rc<Cell>)>,
}

fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(list) => Some(Rc::as_ptr(list).addr()),
        Value::Dict(dict) => Some(Rc::as_ptr(dict).addr()),
        Value::Unknown(unknown) => Some(Rc::as_ptr(unknown).addr()),
        _ => None,
    }
}

impl Mutations {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    fn cell(&self, value: &Value) -> Option<&Rc<Cell>> {
        self.cells.get(&address(value)?).map(|(_, cell)| cell)
    }

    /// Makes a value another name for a cell.
    fn link(&mut self, value: &Value, cell: &Rc<Cell>) {
        let pin: Weak<dyn Any> = match value {
            Value::List(list) => Rc::<List>::downgrade(list),
            Value::Dict(dict) => Rc::<Dict>::downgrade(dict),
            Value::Unknown(unknown) => Rc::<kjinja_core::value::Unknown>::downgrade(unknown),
            _ => return,
        };
        if self.cells.len() == self.cells.capacity() {
            self.cells.retain(|_, (pin, _)| pin.strong_count() > 0);
            self.cells.reserve(self.cells.len());
        }
        self.cells.insert(pin.as_ptr().addr(), (pin, cell.clone()));
    }

    /// Drops the link of a value that nothing else holds, so that it can be changed without a copy.
    fn release(&mut self, value: &Value) {
        if let Some(address) = address(value)
            && self.cells.get(&address).is_some_and(|(pin, _)| pin.strong_count() == 1)
        {
            self.cells.remove(&address);
        }
    }
}

/// A list or dict with each entry mapped, or `None` if the value is neither.
fn rebuilt(value: &Value, mut entry: impl FnMut(&Value) -> Result<Value>) -> Result<Option<Value>> {
    Ok(Some(match value {
        Value::List(list) => {
            List::new(list.iter().map(entry).collect::<Result<_>>()?, list.kind, list.rest().cloned()).into()
        }
        Value::Dict(dict) => {
            let entries = dict.iter().map(|(key, value)| Ok((key.clone(), entry(value)?)));
            Dict::new(entries.collect::<Result<_>>()?, dict.rest().cloned()).into()
        }
        _ => return Ok(None),
    }))
}

fn deep_copy(value: &Value) -> Result<Value> {
    match value {
        Value::Unknown(unknown) => Ok((**unknown).clone().into()),
        _ => Ok(rebuilt(value, deep_copy)?.unwrap_or_else(|| value.clone())),
    }
}

impl Evaluator<'_> {
    /// A value from outside, which may share its parts with others where Python's would not.
    pub(super) fn own_copy(&self, value: Value) -> Result<Value> {
        if !self.changes.is_expected {
            return Ok(value);
        }
        self.budget.spend(value.holds().weight())?;
        deep_copy(&value)
    }

    /// The result of an operation that makes a new object in Python, though here it may have handed `source` on.
    pub(super) fn distinct(&self, result: Value, source: &Value) -> Value {
        match (&result, source) {
            (Value::Str(text), Value::Str(same)) if Rc::ptr_eq(text, same) && verbatim::is_marked(text) => {
                (**text).into()
            }
            _ if self.changes.is_expected && address(&result) == address(source) => {
                rebuilt(&result, |entry| Ok(entry.clone())).ok().flatten().unwrap_or(result)
            }
            _ => result,
        }
    }

    /// A value with the changes to itself, though not those to its entries.
    #[inline]
    pub(super) fn latest(&mut self, value: Value) -> Value {
        if self.changes.is_empty() {
            return value;
        }
        let Some(cell) = self.changes.cell(&value).cloned() else { return value };
        let latest = content(&cell);
        self.secrets_read += usize::from(self.has_secret_cell);
        self.changes.link(&latest, &cell);
        latest
    }

    /// A value with all the changes to it, at any depth.
    pub(super) fn up_to_date(&mut self, value: Value) -> Result<Value> {
        let value = self.latest(value);
        if self.changes.is_empty() || (value.holds().depth() < 2 && !value.has_unknown()) {
            return Ok(value);
        }
        let budget = self.budget;
        let _level = budget.descend()?;
        budget.spend(size_in_steps(&value))?;
        let mut has_changed = false;
        let current = rebuilt(&value, |entry| {
            let current = self.up_to_date(entry.clone())?;
            has_changed |= address(&current) != address(entry);
            Ok(current)
        })?;
        let Some(current) = current.filter(|_| has_changed) else { return Ok(value) };
        let cell = self.cell_of(&value)?;
        self.changes.link(&current, &cell);
        Ok(current)
    }

    fn cell_of(&mut self, value: &Value) -> Result<Rc<Cell>> {
        if let Some(cell) = self.changes.cell(value) {
            return Ok(cell.clone());
        }
        let cell = self.new_cell(Some(value.clone()))?;
        self.changes.link(value, &cell);
        Ok(cell)
    }

    /// Calls a method that changes its receiver.
    pub(super) fn mutate(&mut self, receiver: Value, name: &str, args: &Args, at: Extent) -> Result<Value> {
        let cell = self.cell_of(&receiver)?;
        drop(receiver);
        self.note(WriteTarget::Cell(cell.clone()));
        let mut value = cell.take().unwrap_or_default();
        self.changes.release(&value);
        let before = address(&value);
        let result = methods::mutate(&mut value, name, &args.positional, &args.named, self.dialect, self.budget);
        let copied = if address(&value) == before { 0 } else { size_in_steps(&value) };
        cell.replace(Some(value.clone()));
        self.budget.spend(copied)?;
        self.budget.items(size_in_steps(&value))?;
        self.bounded(value, at).and(result)
    }
}
