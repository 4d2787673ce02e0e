//! Evaluates `when` and its like. From 2.19 on much that worked is refused, and each refusal gives its repair.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, ErrorKind, Result, Snippet};
use kjinja_core::value::{Kind, Truth, Value, has_template_markers, ops};

use crate::jinja::tree::{Expr, ExprKind, Template};
use crate::jinja::{Entry, Need, Scope, Syntax, parse};

/// A condition that was written as text.
pub fn condition(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Truth> {
    let dialect = scope.dialect();
    let outcome =
        if is_template(&snippet.text, dialect) { of_template(snippet, scope) } else { of_expression(snippet, scope) };
    outcome.or_else(|error| {
        let forgiven = error
            .missing
            .as_deref()
            .filter(|_| dialect.forgiving_conditions && error.kind == ErrorKind::UndefinedVariable);
        forgiven.and_then(|name| answer_if_undefined(&snippet.text, name)).ok_or_else(|| error.at(snippet.whole()))
    })
}

/// A condition that YAML read as something other than text: a boolean, a number, null, a dict.
pub fn literal_condition(value: &Value, dialect: &Dialect) -> Result<Truth> {
    let help = match value {
        Value::None if dialect.strict_conditionals => return Err(empty()),
        Value::None => return Ok(Truth::Yes),
        Value::Bool(_) | Value::Unknown(_) => return ops::truth(value),
        _ if !dialect.wants_boolean_conditions => return ops::truth(value),
        Value::Dict(_) => "YAML reads `: ` as the end of a key: put the whole condition in quotes",
        _ => "write `true` or `false`",
    };
    let message = format!("this condition is {}, and must be a boolean or an expression", value.describe());
    Err(Error::new(ErrorKind::Conditional, message).help(help))
}

fn empty() -> Error {
    Error::new(ErrorKind::Conditional, "this condition is empty").help("remove it, or write `true`")
}

/// Whether a condition is rendered first, and its result then taken as the condition.
pub(super) fn is_template(text: &str, dialect: &Dialect) -> bool {
    if !dialect.strict_conditionals {
        return has_template_markers(text);
    }
    let text = text.trim();
    ["{{", "{%", "{#"].iter().any(|open| text.starts_with(open))
        && ["}}", "%}", "#}"].iter().any(|it| text.ends_with(it))
}

pub(super) fn syntax(dialect: &Dialect) -> Syntax {
    let lenient = if dialect.conditions_are_tests { Entry::Test } else { Entry::Tuple };
    Syntax::new(if dialect.strict_conditionals { Entry::Expression } else { lenient }, dialect)
}

pub(super) fn tree(snippet: &Rc<Snippet>, syntax: &Syntax, dialect: &Dialect, budget: &Budget) -> Result<Rc<Template>> {
    parse(snippet, syntax, budget).map_err(|error| {
        let is_built = dialect.strict_conditionals && !error.is_fatal() && has_template_markers(&snippet.text);
        if is_built { built_from_template(snippet) } else { error }
    })
}

#[cold]
fn built_from_template(snippet: &Rc<Snippet>) -> Error {
    let error =
        Error::new(ErrorKind::Conditional, "a condition cannot be put together from templates").at(snippet.whole());
    if snippet.text.contains("{%") {
        return error.help("write it as one expression, with `and`, `or` and an inline `if`");
    }
    let (mut repaired, mut rest) = (String::new(), snippet.text.trim());
    while let Some((before, (inner, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?))) {
        let inner = inner.trim();
        let is_name = inner.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
        repaired.extend(if is_name { [before, "", inner, ""] } else { [before, "(", inner, ")"] });
        rest = after;
    }
    error.help(format!("leave out the braces: `{repaired}{rest}`"))
}

fn of_template(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Truth> {
    let dialect = scope.dialect();
    let value = super::variable(snippet, scope)?;
    let template = super::tree(snippet, super::Form::String, dialect, scope.budget())?;
    let expr = template.sole_expression();
    match &value {
        Value::None if dialect.strict_conditionals => Err(empty()),
        Value::Str(text) if text.is_empty() => {
            if dialect.strict_conditionals {
                Err(empty())
            } else {
                Ok(Truth::No)
            }
        }
        Value::Str(_) if dialect.strict_conditionals && !expr.is_some_and(hands_text_on) => {
            Err(built_from_template(snippet))
        }
        Value::Str(text) => of_expression(&Snippet::new(text.clone(), snippet.span.clone()), scope),
        // Text would be evaluated again, so only a usual boolean tells the usual answer.
        Value::Unknown(unknown) => Ok(unknown.maybe(match unknown.usual {
            Some(Value::Bool(usual)) => Some(usual),
            _ => None,
        })),
        _ => answer(&value, snippet, expr, dialect),
    }
}

/// Whether text that an expression gives can be a variable's own, which alone is trusted as an expression.
fn hands_text_on(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Filter(_, filter) => {
            matches!(filter.short_name(), "default" | "d" | "mandatory" | "ternary" | "first" | "last")
        }
        kind => {
            !matches!(kind, ExprKind::Literal(_) | ExprKind::Concat(_) | ExprKind::Binary(..) | ExprKind::Slice(..))
        }
    }
}

fn of_expression(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Truth> {
    let dialect = scope.dialect();
    if dialect.strict_conditionals && snippet.text.trim_start().is_empty() {
        return Err(empty());
    }
    if snippet.text.is_empty() {
        return Ok(Truth::Yes);
    }
    let syntax = syntax(dialect);
    let template = tree(snippet, &syntax, dialect, scope.budget())?;
    let need = if dialect.wants_boolean_conditions { Need::Outcome } else { Need::Truth };
    answer(&super::bare(snippet, &template, &syntax, scope, need)?, snippet, template.sole_expression(), dialect)
}

fn answer(value: &Value, snippet: &Rc<Snippet>, expr: Option<&Expr>, dialect: &Dialect) -> Result<Truth> {
    if !dialect.wants_boolean_conditions || value.kind().is_none_or(|kind| kind == Kind::Bool) && !value.is_blank() {
        return ops::truth(value);
    }
    if value.is_blank() {
        let error = Error::new(ErrorKind::Conditional, "this condition gives no value when its `if` is false");
        return Err(error.help("add `else false`"));
    }
    let last = expr.map(deciding_part);
    let place = last.map_or_else(|| snippet.whole(), |last| snippet.place(last.at.range()));
    let is_simple = last.is_some_and(|last| {
        use ExprKind::{Attribute, Call, Filter, Item, Name};
        matches!(last.kind, Name(_) | Attribute(..) | Item(..) | Filter(..) | Call(..))
            && !place.text().starts_with('(')
    });
    let part = if is_simple { place.text().to_owned() } else { format!("({})", place.text()) };
    let is_word =
        |text: &str| ["true", "false", "yes", "no", "on", "off"].iter().any(|word| word.eq_ignore_ascii_case(text));
    let help = match (value, last.map(|last| &last.kind)) {
        (Value::Str(_), Some(ExprKind::Literal(_) | ExprKind::Nested(_))) => "remove the quotes around it".to_owned(),
        (_, Some(ExprKind::Filter(_, filter))) if filter.short_name() == "regex_search" => {
            format!("write `{part} is not none`")
        }
        (Value::Str(text), _) if is_word(text) => format!("write `{part} | bool`"),
        // What a filter or a call gives may also be null or false, which have no length.
        (Value::Str(_) | Value::List(_) | Value::Dict(_), Some(ExprKind::Filter(..) | ExprKind::Call(..))) => {
            format!("write `{part} is truthy`")
        }
        (Value::Unknown(unknown), _) if unknown.kind == Some(Kind::Int) => format!("write `{part} != 0`"),
        (Value::Str(_) | Value::List(_) | Value::Dict(_), _) => format!("write `{part} | length > 0`"),
        (Value::Int(_), _) => format!("write `{part} != 0`"),
        _ => format!("write `{part} is truthy`"),
    };
    let mut error =
        value.blame(ErrorKind::Conditional, format!("this condition gives {}, not a boolean", value.describe()));
    error.subject_place = Some(place.clone());
    Err(error.help(help).at(place))
}

/// The operand of `and` or `or` that is most likely to have given a value that is no boolean.
fn deciding_part(expr: &Expr) -> &Expr {
    let (ExprKind::And(left, right) | ExprKind::Or(left, right)) = &expr.kind else { return expr };
    let right = deciding_part(right);
    let is_boolean = match &right.kind {
        ExprKind::Filter(_, filter) => filter.short_name() == "bool",
        kind => matches!(
            kind,
            ExprKind::Not(_) | ExprKind::Compare(..) | ExprKind::Test(..) | ExprKind::Literal(Value::Bool(_))
        ),
    };
    if is_boolean { deciding_part(left) } else { right }
}

/// The answer of the first `NAME is defined`, or its like, in a condition's text, for a name that is not.
fn answer_if_undefined(text: &str, name: &str) -> Option<Truth> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(name).filter(|(at, _)| !text[..*at].ends_with(is_in_word)).find_map(|(at, _)| {
        let rest =
            text[at + name.len()..].strip_prefix(char::is_whitespace)?.trim_start().strip_prefix("is")?.trim_start();
        let test = rest.strip_prefix("not").map_or(rest, str::trim_start);
        let asks_undefined = test.starts_with("undefined");
        (asks_undefined || test.starts_with("defined")).then(|| (asks_undefined == (test.len() == rest.len())).into())
    })
}
