//! Finds what a name stands for: a local of some frame, a variable of the scope, or a function.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::source::Result;
use kjinja_core::value::{Name, Undefined, Value};

use super::Evaluator;
use super::doubt::WriteTarget;
use super::functions::Function;
use crate::jinja::Scope;
use crate::jinja::tree::{Extent, ScopedBody};

/// State that a template changes in place. Empty until it is first set.
pub(super) type Cell = RefCell<Option<Value>>;

pub(super) struct Binding {
    pub name: Name,
    pub value: Value,
    is_secret: bool,
}

#[derive(Default)]
struct LocalNames {
    bindings: Vec<Binding>,
    outer: Option<usize>,
    /// In a template imported or included without context.
    hides_variables: bool,
}

/// The frames of a render. They are reused, so that a loop's turn allocates nothing.
#[derive(Default)]
pub(super) struct Locals {
    frames: Vec<LocalNames>,
    pub current: Option<usize>,
    /// How many frames are in use.
    pub live: usize,
    /// How many stay in use to the end, since a macro may see them.
    kept: usize,
}

impl Locals {
    pub fn keep_frames(&mut self) {
        self.kept = self.live;
    }

    pub fn hide_variables(&mut self) {
        if let Some(current) = self.current {
            self.frames[current].hides_variables = true;
        }
    }

    pub fn bindings(&self, frame: usize) -> &[Binding] {
        &self.frames[frame].bindings
    }

    pub fn get(&self, frame: usize, name: Name) -> Option<&Binding> {
        self.bindings(frame).iter().find(|binding| binding.name == name)
    }

    /// Sets or removes a name. One that has held a secret stays secret.
    pub fn put(&mut self, frame: usize, name: Name, value: Option<Value>, is_secret: bool) {
        let bindings = &mut self.frames[frame].bindings;
        match (bindings.iter().position(|binding| binding.name == name), value) {
            (Some(at), Some(value)) => {
                bindings[at] = Binding { name, value, is_secret: is_secret || bindings[at].is_secret }
            }
            (None, Some(value)) => bindings.push(Binding { name, value, is_secret }),
            (_, None) => bindings.retain(|binding| binding.name != name),
        }
    }

    fn find(&self, mut frame: Option<usize>, name: Name) -> Option<&Binding> {
        while let Some(index) = frame {
            if let Some(binding) = self.get(index, name) {
                return Some(binding);
            }
            frame = self.frames[index].outer;
        }
        None
    }

    fn hides_variables(&self, frame: Option<usize>) -> bool {
        frame.is_some_and(|frame| self.frames[frame].hides_variables)
    }
}

/// A variable of the scope. Where the dialect puts off the failure of its template, it is an undefined value.
pub fn read_variable(scope: &dyn Scope, name: Name) -> Result<Option<Value>> {
    scope.variable(name).or_else(|error| {
        let dialect = scope.dialect();
        let is_put_off = if error.is_undefined() { !dialect.eager_variables } else { dialect.defers_failures };
        if is_put_off && !error.is_fatal() { Ok(Some(Undefined::Failed(error).into())) } else { Err(error) }
    })
}

/// Searching this many names counts as a step of work.
const NAMES_PER_STEP: usize = 64;

impl Evaluator<'_> {
    /// Runs with a fresh frame inside `outer`.
    pub(super) fn in_frame<T>(&mut self, outer: Option<usize>, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let locals = &mut self.locals;
        let index = locals.live;
        if index == locals.frames.len() {
            self.budget.items(index)?;
            locals.frames.push(LocalNames::default());
        }
        // A macro that outlives its frame, or comes from another render, sees no locals.
        let outer = outer.filter(|outer| *outer < index);
        locals.frames[index].hides_variables = locals.hides_variables(outer);
        locals.frames[index].outer = outer;
        locals.live += 1;
        let caller = locals.current.replace(index);
        let outcome = run(self);
        self.locals.current = caller;
        if index >= self.locals.kept {
            self.locals.frames[index].bindings.clear();
            self.locals.live = index;
        }
        outcome
    }

    /// Does what Jinja does on entering a frame, once its given names are set.
    pub(super) fn enter(&mut self, frame: &ScopedBody) -> Result<()> {
        let is_eager = !self.dialect.defers_failures;
        if !is_eager && self.locals.current.is_none() {
            return Ok(());
        }
        let names = frame.names();
        for &name in &names.hidden {
            if self.locals.find(self.locals.current, name).is_none() {
                self.bind(name, Undefined::Variable { name, at: None }.into(), false)?;
            }
        }
        for &(name, at) in names.fetched.iter().filter(|_| is_eager) {
            let fetched = self.visible(self.locals.current, name).map(drop);
            self.placed(fetched, at)?;
        }
        Ok(())
    }

    pub(super) fn bind(&mut self, name: Name, value: Value, is_secret: bool) -> Result<()> {
        let Some(frame) = self.locals.current else { return Ok(()) };
        self.note(WriteTarget::Local(frame, name));
        self.locals.put(frame, name, Some(value), is_secret);
        self.spend_on_search(self.locals.bindings(frame).len())
    }

    fn spend_on_search(&self, names: usize) -> Result<()> {
        if names < NAMES_PER_STEP { Ok(()) } else { self.budget.spend(names / NAMES_PER_STEP) }
    }

    /// The local or variable that a frame sees.
    pub(super) fn visible(&mut self, frame: Option<usize>, name: Name) -> Result<Option<&Binding>> {
        if self.locals.find(frame, name).is_some() || self.locals.hides_variables(frame) {
            return Ok(self.locals.find(frame, name));
        }
        self.spend_on_search(self.variables.len())?;
        if let Some(at) = self.variables.iter().position(|binding| binding.name == name) {
            return Ok(self.variables.get(at));
        }
        let (value, is_secret) = self.watching_secrets(|this| read_variable(this.scope, name))?;
        let Some(value) = value else { return Ok(None) };
        let value = self.own_copy(value)?;
        self.variables.push(Binding { name, value, is_secret });
        Ok(self.variables.last())
    }

    /// A name's value, if it is a local or a variable.
    pub(super) fn find(&mut self, name: Name, at: Extent) -> Result<Option<Value>> {
        let found = self.visible(self.locals.current, name).map(|it| it.map(|it| (it.value.clone(), it.is_secret)));
        let Some((value, is_secret)) = self.placed(found, at)? else { return Ok(None) };
        self.secrets_read += usize::from(is_secret);
        Ok(Some(value))
    }

    pub(super) fn name(&mut self, name: Name, at: Extent) -> Result<Value> {
        let unset = |this: &Self| Undefined::Variable { name, at: Some(this.place(at)) }.into();
        Ok(match self.find(name, at)? {
            Some(Value::Undefined(it)) if matches!(*it, Undefined::Variable { at: None, .. }) => unset(self),
            Some(value) => value,
            None => Function::named(&name.text(), self.conventions).map_or_else(|| unset(self), Function::into_value),
        })
    }

    pub(super) fn new_cell(&mut self, value: Option<Value>) -> Result<Rc<Cell>> {
        self.budget.items(self.cells.len())?;
        let cell = Rc::new(Cell::new(value));
        self.cells.push(cell.clone());
        Ok(cell)
    }

    pub(super) fn set_cell(&mut self, cell: &Rc<Cell>, value: Value) {
        self.note(WriteTarget::Cell(cell.clone()));
        cell.replace(Some(value));
    }
}

pub(super) fn content(cell: &Cell) -> Value {
    cell.borrow().clone().unwrap_or_default()
}
