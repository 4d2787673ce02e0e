//! Ansible's layer over Jinja: what type a result has, how newlines and backslashes are read, what a condition is.

mod conditions;
mod inspect;
mod printing;
mod settings;
mod typing;

use std::rc::Rc;

pub use conditions::{condition, literal_condition};
pub use inspect::{Branch, Form, Inspection, inspect, tree};
use kjinja_core::source::{At, Result, Snippet};
use kjinja_core::value::{Kind, Map, TextKey, Value, ops};
use typing::{Purpose, Typing};

use crate::jinja::tree::{Expr, ExprKind, Template};
use crate::jinja::{Entry, Evaluator, Need, Output, Rendered, Scope, Syntax, Written, parse, read_variable};

/// A templated string from YAML. The result is never undefined, and holds no object.
pub fn string(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Value> {
    templated(snippet, scope, Purpose::Argument)
}

/// As [`string`], for the value of a variable: it may be a lazy mapping, and in some dialects hold undefined entries.
pub fn variable(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Value> {
    templated(snippet, scope, Purpose::Variable)
}

fn templated(snippet: &Rc<Snippet>, scope: &dyn Scope, purpose: Purpose) -> Result<Value> {
    let syntax = settings::of_string(snippet, scope.dialect(), scope.budget())?;
    let template = parse(snippet, &syntax, scope.budget())?;
    let typing = Typing::new(snippet, &template, &syntax, scope, purpose);
    let Some(expr) = template.sole_expression() else {
        let (mut evaluator, mut out) = (Evaluator::new(snippet, &syntax, scope, &typing), Output::default());
        evaluator.render(&template, &mut out)?;
        return typing.result(out.written());
    };
    let known = match expr.kind {
        ExprKind::Name(name) if !scope.watches(snippet) => {
            read_variable(scope, name).at(snippet.place(expr.at.range()))?
        }
        _ => None,
    };
    let value = match known {
        Some(ref value @ Value::Undefined(ref undefined)) if !value.is_blank() => {
            return Err(undefined.error().at(snippet.place(expr.at.range())));
        }
        Some(value) => value,
        None => Evaluator::new(snippet, &syntax, scope, &typing).evaluate(&template, expr, Need::Outcome)?,
    };
    typing.result(Written::One(value, snippet.place(expr.at.range())))
}

/// A template file. `options` are those of the `template` module or lookup. With the lookup's `convert_data` the
/// value is typed as a string's is; without it, it is the text.
pub fn file(snippet: &Rc<Snippet>, options: &Map, scope: &dyn Scope) -> Result<(Value, Rendered)> {
    let (dialect, budget) = (scope.dialect(), scope.budget());
    let syntax = settings::of_file(snippet, options, dialect, budget)?;
    let template = parse(snippet, &syntax, budget)?;
    let purpose = match options.get(&TextKey("convert_data")).map(ops::is_true).transpose()? {
        None => Purpose::File,
        Some(converts) if (converts && !dialect.jinja2_native) || dialect.typed_results => Purpose::Argument,
        Some(_) => Purpose::LookedUpText,
    };
    let typing = Typing::new(snippet, &template, &syntax, scope, purpose);
    let (mut evaluator, mut out) = (Evaluator::new(snippet, &syntax, scope, &typing), Output::recording());
    evaluator.render(&template, &mut out)?;
    out.flush(&typing, budget)?;

    let written = out.written();
    let is_value = match &written {
        Written::Nothing => true,
        Written::One(value, _) => value.usual().is_some_and(|usual| usual.kind() != Some(Kind::Text)),
        Written::Text(_) => false,
    };
    if let (Written::One(value, place), true) = (&written, dialect.typed_results) {
        printing::storable(value.clone(), budget).at(place.clone())?;
    }
    let ending = typing.missing_newlines(out.usual_text());
    if !(ending.is_empty() || (is_value && dialect.typed_results)) {
        let end = snippet.text.len();
        out.literal(&ending, || snippet.place(end - 1..end), &typing, budget)?;
    }
    let value = match (purpose, out.text_value()) {
        (Purpose::File, Value::Unknown(text)) => (*text).clone().of_kind(Kind::Text).into(),
        (Purpose::File, text) => text,
        _ => typing.result(written)?,
    };
    Ok((value, out.into_rendered()))
}

/// A bare expression. The result may be undefined.
pub fn expression(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Value> {
    let syntax = Syntax {
        backslashes: settings::kept_backslashes(scope.dialect()),
        ..Syntax::new(Entry::Tuple, scope.dialect())
    };
    let template = parse(snippet, &syntax, scope.budget())?;
    bare(snippet, &template, &syntax, scope, Need::Anything)
}

/// One expression from a snippet's [`tree`]. The result may be undefined.
pub fn part(snippet: &Rc<Snippet>, template: &Template, expr: &Expr, scope: &dyn Scope) -> Result<Value> {
    let syntax = Syntax::new(Entry::Tuple, scope.dialect());
    let typing = Typing::new(snippet, template, &syntax, scope, Purpose::Variable);
    Evaluator::new(snippet, &syntax, scope, &typing).evaluate(template, expr, Need::Anything)
}

/// Evaluates a tree that was parsed from a bare expression.
fn bare(snippet: &Rc<Snippet>, template: &Template, syntax: &Syntax, scope: &dyn Scope, need: Need) -> Result<Value> {
    let typing = Typing::new(snippet, template, syntax, scope, Purpose::Variable);
    let mut evaluator = Evaluator::new(snippet, syntax, scope, &typing);
    if scope.dialect().strict_conditionals && need != Need::Anything {
        evaluator.expand_literals();
    }
    template.sole_expression().map_or(Ok(Value::None), |expr| evaluator.evaluate(template, expr, need))
}
