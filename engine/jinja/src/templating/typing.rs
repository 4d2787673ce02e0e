//! Decides the type of what a template wrote.
//!
//! Before 2.19 every result is text, which is parsed if it looks like a list, a dict or a boolean. A value that would
//! come back from that unchanged is handed on as it is.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, ErrorKind, Result, Snippet};
use kjinja_core::value::literal::{self, Extras};
use kjinja_core::value::{Holds, Kind, Part, Unknown, Value, markup, ops};

use super::printing::{self, with_usual};
use crate::jinja::tree::{ExprKind, Template};
use crate::jinja::verbatim::looks_parsable;
use crate::jinja::{Conventions, Scope, Syntax, Written, verbatim};

/// What a template's result is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Argument,
    Variable,
    File,
    /// The `template` lookup with `convert_data=false`.
    LookedUpText,
}

pub(super) struct Typing<'a> {
    snippet: &'a Snippet,
    template: &'a Template,
    syntax: &'a Syntax,
    scope: &'a dyn Scope,
    dialect: &'a Dialect,
    purpose: Purpose,
}

impl Conventions for Typing<'_> {
    fn printable(&self, value: &Value) -> Result<Value> {
        if value.is_none() && self.prints_null() {
            return Ok(value.clone());
        }
        printing::printable(value, self.dialect, self.scope.budget())
    }

    fn prints_null(&self) -> bool {
        self.is_native()
    }

    fn captured(&self, written: Written) -> Result<Value> {
        if self.dialect.typed_results {
            Ok(written.into_value())
        } else if self.dialect.parses_set_blocks && self.converts() && !self.is_native() {
            self.each(written, |value| self.converted(value))
        } else {
            self.returned(written)
        }
    }

    fn returned(&self, written: Written) -> Result<Value> {
        match written {
            _ if self.dialect.typed_results => Ok(printing::unrolled(written.into_value())),
            _ if self.is_native() && !self.dialect.jinja2_v2 => self.each(written, |value| self.native(value)),
            Written::One(ref value, ref place)
                if self.is_native() && value.kind().is_some_and(|it| it != Kind::Text) =>
            {
                let message = "with `jinja2_native`, this version can print only strings in a macro or block";
                Err(value.blame(ErrorKind::Type, message).help("add `| string`").at(place.clone()))
            }
            Written::Nothing => Ok("".into()),
            _ => self.each(written, |value| self.text(value)),
        }
    }

    fn expanded(&self, template: &Rc<Snippet>) -> Result<Value> {
        let _level = self.scope.budget().descend()?;
        super::variable(template, self.scope)
    }

    fn has_function(&self, name: &str) -> bool {
        matches!(name, "lookup" | "query" | "q" | "now" | "undef")
    }
}

impl<'a> Typing<'a> {
    pub fn new(
        snippet: &'a Snippet,
        template: &'a Template,
        syntax: &'a Syntax,
        scope: &'a dyn Scope,
        purpose: Purpose,
    ) -> Self {
        Self { snippet, template, syntax, scope, dialect: scope.dialect(), purpose }
    }

    fn converts(&self) -> bool {
        matches!(self.purpose, Purpose::Argument | Purpose::Variable)
    }

    fn is_native(&self) -> bool {
        self.dialect.jinja2_native && self.converts() && !self.dialect.typed_results
    }

    /// Applies a change to what was written, and places its error.
    fn each(&self, written: Written, change: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
        match written {
            Written::One(value, place) => change(value).at(place),
            written => change(written.into_value()),
        }
    }

    pub fn result(&self, written: Written) -> Result<Value> {
        let value = self.each(written, |value| match value {
            Value::Str(ref text) if !self.is_native() && !looks_parsable(text) => Ok(value),
            _ if self.dialect.typed_results && self.purpose == Purpose::Variable => Ok(value),
            _ if self.dialect.typed_results => printing::storable(value, self.scope.budget()),
            _ if self.is_scalar_as_written(&value) => Ok(value),
            _ if self.is_native() => self.native(value),
            _ if !self.converts() || self.ends_in_text_filter(&value) => self.text(value),
            Value::Bool(_) | Value::Str(_) if self.dialect.evaluates_rendered_text => {
                self.converted(if self.snippet.text.ends_with('\n') {
                    self.with_newlines(self.text(value)?)
                } else {
                    value
                })
            }
            _ => self.converted(value),
        })?;
        let value = self.with_newlines(markup::plain(value));
        Ok(if self.purpose == Purpose::LookedUpText && (self.dialect.verbatim_text || self.dialect.jinja2_native) {
            verbatim::marked(&value, self.dialect)
        } else {
            value
        })
    }

    /// Whether the template is just `{{ name }}`, for a variable that was given as a number, a boolean or null.
    fn is_scalar_as_written(&self, value: &Value) -> bool {
        let usual = value.as_unknown().and_then(|unknown| unknown.usual.as_ref());
        let kind = value.kind().or_else(|| usual?.kind());
        let Some(expr) = self.template.sole_expression() else { return false };
        let (ExprKind::Name(name), Some(Kind::None | Kind::Bool | Kind::Int | Kind::Float)) = (&expr.kind, kind) else {
            return false;
        };
        let (before, after) = (&self.snippet.text[..expr.at.range().start], &self.snippet.text[expr.at.range().end..]);
        before.trim_end() == "{{" && matches!(after.trim_start(), "}}" | "}}\n") && !self.scope.is_templated(*name)
    }

    /// Whether a filter such as `to_json` keeps the result from being parsed, where the value cannot tell.
    fn ends_in_text_filter(&self, value: &Value) -> bool {
        if self.dialect.evaluates_rendered_text {
            return has_text_filter(&self.snippet.text);
        }
        let filter = self.template.sole_expression().map(|expr| &expr.kind);
        value.as_unknown().is_some()
            && matches!(filter, Some(ExprKind::Filter(_, it)) if verbatim::FILTERS.contains(&&*it.name))
    }

    /// The line breaks that ended the template and do not end this text.
    pub fn missing_newlines(&self, text: &str) -> String {
        let count = |text: &str| text.len() - text.trim_end_matches('\n').len();
        self.syntax.newline.repeat(count(&self.snippet.text[self.syntax.start..]).saturating_sub(count(text)))
    }

    fn with_newlines(&self, value: Value) -> Value {
        match &value {
            _ if !self.snippet.text.ends_with('\n') => value,
            Value::Str(text) => match self.missing_newlines(text) {
                ending if ending.is_empty() => value,
                ending => [&**text, &ending].concat().into(),
            },
            Value::Unknown(unknown) => {
                let mut unknown = (**unknown).clone();
                let ending = self.missing_newlines(unknown.tail());
                if unknown.parts.is_empty() && unknown.kind == Some(Kind::Text) {
                    unknown.parts.push(Part::Hole(unknown.cause.clone()));
                }
                match unknown.parts.last_mut() {
                    Some(Part::Known(tail)) => *tail = [&**tail, &ending].concat().into(),
                    Some(Part::Hole(_)) if !ending.is_empty() => unknown.parts.push(Part::Known(ending.into())),
                    _ => {}
                }
                unknown.usual = unknown.usual.map(|usual| self.with_newlines(usual));
                unknown.into()
            }
            _ => value,
        }
    }

    fn text(&self, value: Value) -> Result<Value> {
        if let Value::Str(_) = value { Ok(value) } else { ops::concat(&[self.printable(&value)?]) }
    }

    /// The value that comes of printing this one and parsing the text.
    fn converted(&self, value: Value) -> Result<Value> {
        let text = match value {
            Value::Bool(_) => return Ok(value),
            Value::Unknown(unknown) => return self.converted_unknown(&unknown).map(Value::from),
            Value::Str(text) if verbatim::is_marked(&text) => return Ok(text.into()),
            Value::Object(ref object) if object.is_mapping() && self.purpose == Purpose::Variable => return Ok(value),
            Value::List(_) | Value::Dict(_) | Value::Object(_) => {
                let value = printing::unrolled(printing::checked(&ops::materialize(&value)?, self.dialect)?);
                let is_tuple = value.as_tuple().is_some();
                let changes = Holds::UNDEFINED | Holds::OBJECT | Holds::NO_LITERAL | Holds::SPECIAL_LIST;
                let is_defined = !value.holds().any(Holds::UNDEFINED | Holds::OBJECT);
                if !value.holds().any(changes) || (value.has_unknown() && is_defined && !is_tuple) {
                    return Ok(value);
                }
                self.text(value)?
            }
            _ => self.text(value)?,
        };
        let extras = if self.dialect.evaluates_rendered_text { Extras::Arithmetic } else { Extras::JsonWords };
        let parsable = text.as_str().filter(|text| looks_parsable(text) && !text.starts_with("{{"));
        Ok(parsable.and_then(|text| literal::parse_with(text, extras, self.scope.budget())).unwrap_or(text))
    }

    fn converted_unknown(&self, unknown: &Unknown) -> Result<Unknown> {
        let (head, tail) = (unknown.head(), unknown.tail().trim_end());
        let may_be_parsed = unknown.parts.is_empty()
            || ["True", "False"].into_iter().any(|word| unknown.could_be(word))
            || ((head.is_empty() || head.starts_with(['[', '{']))
                && (tail.is_empty() || tail.ends_with([']', '}', ')'])));
        let kind = match unknown.kind {
            Some(Kind::List | Kind::Dict | Kind::Bool) => unknown.kind,
            Some(Kind::Text | Kind::Bytes) | None if may_be_parsed => None,
            _ => Some(Kind::Text),
        };
        let may_be_undefined = unknown.may_be_undefined && self.purpose == Purpose::Variable;
        let converted = with_usual(unknown, |usual| match usual {
            Value::Undefined(_) if may_be_undefined && !usual.is_blank() => Ok(usual.clone()),
            _ => self.converted(usual.clone()),
        });
        Ok(Unknown { may_be_undefined, ..converted?.of_kind(kind) })
    }

    /// With `jinja2_native`, a value keeps its type, and any text that is a Python literal is parsed.
    fn native(&self, value: Value) -> Result<Value> {
        Ok(match &value {
            Value::Str(text) if !verbatim::is_marked(text) && !self.ends_in_text_filter(&value) => {
                let parsed = literal::parse(text, self.scope.budget()).filter(|_| !text.starts_with([' ', '\t']));
                parsed.filter(|parsed| self.dialect.jinja2_v2 || parsed.as_str().is_none()).unwrap_or(value)
            }
            Value::Unknown(unknown) => {
                let kind = unknown.kind.filter(|kind| *kind != Kind::Text);
                with_usual(unknown, |usual| self.native(usual.clone()))?.of_kind(kind).into()
            }
            _ if value.is_blank() => "".into(),
            _ => {
                let value = ops::materialize(&value)?;
                value.wholly_defined()?;
                printing::unrolled(value)
            }
        })
    }
}

/// Whether the first line has a filter such as `to_json` that ends its `{{ }}`. That is how 2.12 tells.
fn has_text_filter(source: &str) -> bool {
    let first_line = source.find('\n').unwrap_or(source.len());
    source[..first_line].match_indices('|').any(|(at, _)| {
        let call = source[at + 1..].trim_start();
        let ends = |rest: &str| rest.trim_start().strip_prefix(')').unwrap_or(rest).trim_start().starts_with("}}");
        verbatim::FILTERS.iter().filter_map(|name| call.strip_prefix(name)).any(|rest| {
            let arguments = rest.strip_prefix('(').and_then(|rest| rest.split('|').next()).unwrap_or_default();
            ends(rest) || arguments.match_indices(')').any(|(at, _)| ends(&arguments[at + 1..]))
        })
    })
}
