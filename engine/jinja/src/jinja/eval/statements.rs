//! Runs a template's text and tags.

use kjinja_core::source::{Budget, ErrorKind, Result};
use kjinja_core::value::{Unknown, Value, ops};

use super::functions::Namespace;
use super::{Evaluator, Need, Output};
use crate::jinja::tree::{
    Arm, AssignTarget, Body, Capture, Expr, ExprKind, Extent, ScopedBody, Statement, StatementKind,
};

impl Evaluator<'_> {
    pub(super) fn body(&mut self, statements: &[Statement], out: &mut Output) -> Result<()> {
        for (index, statement) in statements.iter().enumerate() {
            self.statement(statement, out)?;
            if let Some(skips) = self.skips_rest() {
                return self.unless_skipped(skips, &statements[index + 1..], statement.at, out);
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, out: &mut Output) -> Result<()> {
        let at = statement.at;
        let outcome = match &statement.kind {
            StatementKind::Text(_) | StatementKind::Print(_) | StatementKind::Block(_) if out.is_muted => Ok(()),
            StatementKind::Text(text) => out.literal(text, || self.place(at), self.conventions, self.budget),
            StatementKind::Print(expr) => self.print(expr, out),
            _ => self.deeper(at, |this| this.tag(statement, out)),
        };
        self.placed(outcome, at)
    }

    fn tag(&mut self, statement: &Statement, out: &mut Output) -> Result<()> {
        let at = statement.at;
        self.budget.spend(1)?;
        match &statement.kind {
            StatementKind::Text(_) | StatementKind::Print(_) => self.statement(statement, out),
            StatementKind::If(arms) => self.arms(arms, out),
            StatementKind::For(each) => self.each(each, out),
            StatementKind::Set(target, expr) => {
                let (value, is_secret) = self.watching_secrets(|this| this.reference(expr, Need::Anything))?;
                self.assign(target, value, is_secret)
            }
            StatementKind::Capture(capture) => self.capture(capture, at, out),
            StatementKind::With(values, frame) => self.with(values, frame, out),
            StatementKind::Macro(definition) => {
                self.locals.keep_frames();
                self.bind(definition.name, self.closure(definition), false)
            }
            StatementKind::CallWith(call, caller) => {
                let ExprKind::Call(callee, arguments) = &call.kind else { return Ok(()) };
                let caller = Some(self.closure(caller));
                let (value, is_secret) =
                    self.watching_secrets(|this| this.call(callee, arguments, caller, call.at, Need::Outcome))?;
                self.write(value, at, is_secret, out)
            }
            StatementKind::Include { name, is_optional, with_context } => {
                self.include(name, *is_optional, *with_context, out)
            }
            StatementKind::Import(import) => self.import(import),
            StatementKind::Extends(name) => self.extend(name, out),
            StatementKind::Block(block) => self.block_in_place(block, at, out),
            StatementKind::Do(expr) => self.reference(expr, Need::Anything).map(drop),
            StatementKind::Break | StatementKind::Continue => {
                self.jump(matches!(statement.kind, StatementKind::Break));
                Ok(())
            }
        }
    }

    fn print(&mut self, expr: &Expr, out: &mut Output) -> Result<()> {
        let (value, is_secret) = match self.watching_secrets(|this| this.value(expr, Need::Outcome)) {
            Ok(printed) => printed,
            // The rest of a way that may not be taken can hold other failures, and most of a file.
            Err(error) => {
                self.excuse(error)?;
                let place = self.place(expr.at);
                (Unknown::new(place.text(), place.span()).into(), false)
            }
        };
        self.write(value, expr.at, is_secret, out)
    }

    pub(super) fn write(&self, value: Value, at: Extent, is_secret: bool, out: &mut Output) -> Result<()> {
        if out.is_muted { Ok(()) } else { out.print(value, self.place(at), is_secret, self.conventions, self.budget) }
    }

    /// Runs the body of an `if`, `elif`, `else` or `for`.
    pub(super) fn branch_body(&mut self, body: &Body, out: &mut Output) -> Result<()> {
        if self.is_recording {
            self.scope.entered(&self.source, body.at.range());
        }
        self.body(&body.statements, out)
    }

    fn arms(&mut self, arms: &[Arm], out: &mut Output) -> Result<()> {
        for (index, Arm { test, body }) in arms.iter().enumerate() {
            let Some(test) = test else { return self.branch_body(body, out) };
            let truth = self.truth(test)?;
            if truth.known() != Some(false) {
                return self.branch(truth, test.at, out, &mut |this, is_true, out| {
                    if is_true { this.branch_body(body, out) } else { this.arms(&arms[index + 1..], out) }
                });
            }
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: &AssignTarget, value: Value, is_secret: bool) -> Result<()> {
        match target {
            AssignTarget::Name(name) => self.bind(*name, value, is_secret),
            AssignTarget::Field(name, field, at) => {
                let owner = self.name(*name, *at)?;
                self.has_secret_cell |= is_secret;
                match owner.as_object::<Namespace>() {
                    Some(namespace) => self.set_field(namespace, field, value),
                    None if owner.as_unknown().is_some() => Ok(()),
                    None => {
                        let message =
                            format!("`{name}` is {}, and only a namespace's fields can be set", owner.describe());
                        let help = format!("for a dict, write `{{% set _ = {name}.update({{'{field}': ...}}) %}}`");
                        Err(owner.blame(ErrorKind::Type, message).help(help).at(self.place(*at)))
                    }
                }
            }
            AssignTarget::Tuple(targets, at) => {
                let items = unpack(&self.latest(value), targets.len(), self.budget);
                let items = self.placed(items, *at)?;
                targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item, is_secret))
            }
        }
    }

    fn with(&mut self, values: &[(AssignTarget, Expr)], frame: &ScopedBody, out: &mut Output) -> Result<()> {
        let evaluated =
            values.iter().map(|(_, expr)| self.watching_secrets(|this| this.reference(expr, Need::Anything)));
        let evaluated = evaluated.collect::<Result<Vec<_>>>()?;
        self.in_frame(self.locals.current, |this| {
            for ((target, _), (value, is_secret)) in values.iter().zip(evaluated) {
                this.assign(target, value, is_secret)?;
            }
            this.enter(frame)?;
            this.body(&frame.body.statements, out)
        })
    }

    fn capture(&mut self, capture: &Capture, at: Extent, out: &mut Output) -> Result<()> {
        let (value, is_secret) = self.watching_secrets(|this| {
            this.in_frame(this.locals.current, |this| {
                let mut own = Output::default();
                let ran = this.enter(&capture.frame).and_then(|()| this.body(&capture.frame.body.statements, &mut own));
                let value = this.flowing(ran.and_then(|()| this.conventions.captured(own.written())))?;
                capture.filters.iter().try_fold(value, |value, filter| this.apply(filter, value, None, Need::Anything))
            })
        })?;
        match &capture.target {
            Some(target) => self.assign(target, value, is_secret),
            None => self.write(value, at, is_secret, out),
        }
    }
}

/// The items of a value that is given to `count` names.
fn unpack(value: &Value, count: usize, budget: &Budget) -> Result<Vec<Value>> {
    let items = ops::iterate(value, budget)?;
    let mut values = items.to_vec();
    if let Some(rest) = items.rest().filter(|_| values.len() <= count) {
        let usual = rest.usual.as_ref().and_then(Value::as_list).filter(|more| values.len() + more.len() == count);
        let unknown = |at: usize| rest.derived().usually(usual.and_then(|more| more[at].usual())).into();
        values.extend((0..count - values.len()).map(unknown));
    }
    if values.len() == count {
        return Ok(values);
    }
    let message = format!("{count} names are given {} of length {}", value.describe(), values.len());
    let error = value.blame(ErrorKind::Value, message);
    let help = "to go through a dict's keys and values, loop over its `.items()`";
    Err(if count == 2 && value.as_str().is_some() { error.help(help) } else { error })
}
