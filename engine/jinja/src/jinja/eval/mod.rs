//! Runs a template's tree.
//!
//! Where a condition is unknown it takes both ways and merges what they did (`doubt`). Values never change, so a
//! template's changes to a list or dict are kept beside them, for one render (`mutation`).

mod calls;
mod doubt;
mod doubtful_undefineds;
mod expressions;
mod functions;
mod loops;
mod macros;
mod mutation;
mod names;
mod output;
mod plugins;
mod statements;
mod templates;

use std::rc::Rc;

use doubt::Journal;
use doubtful_undefineds::DoubtfulUndefined;
pub use expressions::{Need, text_size};
use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, ErrorKind, Place, Result, Snippet};
use kjinja_core::value::{Undefined, Value};
use loops::Jumps;
use mutation::Mutations;
pub use names::read_variable;
use names::{Binding, Cell, Locals};
pub use output::{Output, Written};
use templates::Inheritance;

use super::tree::{Expr, Extent, Template};
use super::{Doubt, Scope, Syntax};

/// What the program that embeds Jinja decides.
pub trait Conventions {
    /// A value as it should be turned into text. Fails if it must not be printed.
    fn printable(&self, value: &Value) -> Result<Value>;

    /// Whether null is printed as any other value is. If not, it counts as nothing.
    fn prints_null(&self) -> bool;

    /// The value of what a `set` or `filter` block wrote.
    fn captured(&self, written: Written) -> Result<Value>;

    /// The value of what a macro wrote.
    fn returned(&self, written: Written) -> Result<Value>;

    /// The value of a template inside a string literal.
    fn expanded(&self, template: &Rc<Snippet>) -> Result<Value>;

    /// Whether [`Scope::function`] has a function of this name.
    fn has_function(&self, name: &str) -> bool;
}

/// This many nested expressions or bodies count as one level of the nesting limit, which guards the stack.
const STEPS_PER_LEVEL: usize = 8;

/// The state of one render.
pub struct Evaluator<'a> {
    scope: &'a dyn Scope,
    dialect: &'a Dialect,
    budget: &'a Budget,
    syntax: &'a Syntax,
    conventions: &'a dyn Conventions,
    /// The snippet whose tree is running.
    source: Rc<Snippet>,
    /// Whether the scope wants the value of each of its parts.
    is_watched: bool,
    depth: usize,

    /// The variables that were read from the scope.
    variables: Vec<Binding>,
    locals: Locals,
    cells: Vec<Rc<Cell>>,
    changes: Mutations,
    jumps: Option<Jumps>,
    inheritance: Inheritance,

    doubt: Option<Doubt>,
    journal: Option<Journal>,
    /// How many unknown conditions enclose what is running.
    forks: usize,
    /// The macros and included templates that are running, by address, each with the `forks` at its call.
    open_calls: Vec<(usize, usize)>,
    doubtful_undefineds: Vec<DoubtfulUndefined>,

    /// Whether a file is being rendered, so that coverage and secrets are followed.
    is_recording: bool,
    /// Reads of names and cells that hold a secret.
    secrets_read: usize,
    has_secret_cell: bool,
    /// Whether string literals are templates.
    expands_literals: bool,
    is_in_loop_call: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        source: &Rc<Snippet>,
        syntax: &'a Syntax,
        scope: &'a dyn Scope,
        conventions: &'a dyn Conventions,
    ) -> Self {
        Self {
            scope,
            dialect: scope.dialect(),
            budget: scope.budget(),
            syntax,
            conventions,
            source: source.clone(),
            is_watched: scope.watches(source),
            depth: 0,
            variables: Vec::new(),
            locals: Locals::default(),
            cells: Vec::new(),
            changes: Mutations::default(),
            jumps: None,
            inheritance: Inheritance::default(),
            doubt: None,
            journal: None,
            forks: 0,
            open_calls: Vec::new(),
            doubtful_undefineds: Vec::new(),
            is_recording: false,
            secrets_read: 0,
            has_secret_cell: false,
            expands_literals: false,
            is_in_loop_call: false,
        }
    }

    /// Treats `{{ }}` inside string literals as templates.
    pub fn expand_literals(&mut self) {
        self.expands_literals = true;
    }

    pub fn render(&mut self, template: &Template, out: &mut Output) -> Result<()> {
        self.is_recording = out.is_recording();
        if template.has_tags {
            self.in_frame(None, |this| this.template(template, out))
        } else {
            self.begin(template)?;
            self.body(&template.root.body.statements, out)
        }
    }

    /// The value of a template's [sole expression](Template::sole_expression).
    pub fn evaluate(&mut self, template: &Template, expr: &Expr, need: Need) -> Result<Value> {
        self.begin(template)?;
        self.value(expr, need)
    }

    fn begin(&mut self, template: &Template) -> Result<()> {
        if !template.is_checked.get() {
            self.check_plugins(&template.root.body, false)?;
            template.is_checked.set(true);
        }
        self.changes.is_expected |= template.mutates;
        self.enter(&template.root)
    }

    fn place(&self, at: Extent) -> Place {
        Place::InSnippet(self.source.clone(), at.start, at.end)
    }

    /// Places an error. If it is about one of the operands, that operand is pointed at too.
    #[cold]
    fn blame(&self, mut error: Error, at: Extent, operands: &[(&Value, &Expr)]) -> Error {
        if let (None, Some(subject)) = (&error.place, &error.subject) {
            let operand = operands.iter().find(|(value, _)| value.is_same(subject));
            error.subject_place = operand.map(|(_, expr)| self.place(expr.at));
        }
        if error.place.is_none() {
            error.input_place = operands.first().map(|(_, expr)| self.place(expr.at));
        }
        error.at(self.place(at))
    }

    /// Places the error of a result.
    #[inline]
    fn placed<T>(&self, result: Result<T>, at: Extent) -> Result<T> {
        result.map_err(|error| self.blame(error, at, &[]))
    }

    /// Goes one step deeper into the tree.
    #[inline]
    fn deeper<T>(&mut self, at: Extent, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let budget = self.budget;
        let is_level = (self.depth + 1).is_multiple_of(STEPS_PER_LEVEL);
        let _level = if is_level { Some(self.placed(budget.descend(), at)?) } else { None };
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    /// Runs part of a tree that was called, and may be another snippet's.
    fn within<T>(&mut self, source: &Rc<Snippet>, at: Extent, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let budget = self.budget;
        let _level = self.placed(budget.spend(1).and_then(|()| budget.descend()), at)?;
        let outer = std::mem::replace(&mut self.source, source.clone());
        let was_watched = std::mem::replace(&mut self.is_watched, self.scope.watches(source));
        let outcome = run(self);
        self.is_watched = was_watched;
        self.source = outer;
        outcome
    }

    /// Grows whenever a secret is read.
    fn secrecy(&self) -> usize {
        if self.is_recording { self.scope.secrets_read() + self.secrets_read } else { 0 }
    }

    /// An outcome, and whether it was built from a secret.
    fn watching_secrets<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, bool)> {
        let before = self.secrecy();
        Ok((run(self)?, self.secrecy() != before))
    }

    /// Where the dialect defers the failure of a filter, test or call, it becomes a value that fails when it is used.
    #[cold]
    fn deferred(&self, error: Error) -> Result<Value> {
        let is_deferred = self.dialect.defers_failures && !error.is_fatal() && error.kind != ErrorKind::UnknownPlugin;
        if is_deferred { Ok(Undefined::Failed(error).into()) } else { Err(error) }
    }

    /// Where undefined values flow, a failure for lack of one becomes such a value.
    fn flowing(&self, outcome: Result<Value>) -> Result<Value> {
        match outcome {
            Err(error) if self.dialect.undefined_flows && error.is_undefined() => Ok(Undefined::Failed(error).into()),
            outcome => outcome,
        }
    }
}

/// Cells may hold one another, in cycles or in long chains. Emptying each frees them all without recursion.
impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        for cell in &self.cells {
            cell.take();
        }
    }
}
