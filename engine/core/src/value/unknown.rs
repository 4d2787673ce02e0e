//! What only a real host could tell. It flows through every operation and never causes an error.

use std::rc::Rc;

use super::{Dict, Kind, List, Map, Value};
use crate::source::{BYTES_PER_STEP, Result, Span};

/// Why a value is not known.
#[derive(Debug)]
pub struct Cause {
    /// Short and the same on every machine, since it is printed in rendered files: `kubeadm_token`.
    pub label: Rc<str>,
    /// The task or expression that it came from.
    pub from: Option<Span>,
}

/// A stretch of text that has unknown parts.
#[derive(Clone, Debug)]
pub enum Part {
    Known(Rc<str>),
    Hole(Rc<Cause>),
}

#[derive(Clone, Debug)]
pub struct Unknown {
    pub cause: Rc<Cause>,
    /// The type, where that is certain.
    pub kind: Option<Kind>,
    /// The value on the usual path. Never itself `Unknown`; `Undefined` if the name is usually not set.
    pub usual: Option<Value>,
    /// For text: its known and unknown stretches in order. Empty if nothing of it is known.
    pub parts: Vec<Part>,
    /// Whether `is defined` is unknown too.
    pub may_be_undefined: bool,
}

impl Unknown {
    pub fn new(label: &str, from: Option<Span>) -> Self {
        Self::from_cause(Rc::new(Cause { label: label.into(), from }))
    }

    pub fn from_cause(cause: Rc<Cause>) -> Self {
        Self { cause, kind: None, usual: None, parts: Vec::new(), may_be_undefined: false }
    }

    /// The result of an operation on this value: the same cause, and nothing else known.
    pub fn derived(&self) -> Self {
        Self::from_cause(self.cause.clone())
    }

    pub fn of_kind(self, kind: impl Into<Option<Kind>>) -> Self {
        Self { kind: kind.into(), ..self }
    }

    pub fn usually(self, usual: Option<Value>) -> Self {
        let usual = match usual {
            Some(Value::Unknown(inner)) => inner.usual.clone(),
            known => known,
        };
        Self { usual, ..self }
    }

    /// Roughly the bytes of what is known of it, or usual.
    pub(super) fn size(&self) -> usize {
        let usual = self.usual.as_ref().map_or(0, |usual| (usual.holds().weight() - 1).saturating_mul(BYTES_PER_STEP));
        usual.max(self.known_parts().map(str::len).sum())
    }

    pub fn or_undefined(self) -> Self {
        Self { may_be_undefined: true, ..self }
    }

    /// A field or item of this value, which may not exist. Its label names the field.
    pub fn member(&self, key: &Value) -> Self {
        let cause = match key {
            Value::Str(_) | Value::Int(_) => {
                let label = [&*self.cause.label, ".", &key.to_shared_text()].concat();
                Rc::new(Cause { label: label.into(), from: self.cause.from.clone() })
            }
            _ => self.cause.clone(),
        };
        Self::from_cause(cause).or_undefined()
    }

    /// A question about this value that has no certain answer.
    pub fn maybe(&self, usual: Option<bool>) -> Truth {
        Truth::Maybe(self.cause.clone(), usual)
    }

    /// This value where it is defined, and `default` where it is not.
    pub fn or_default(&self, default: &Value) -> Self {
        let usual = self.usual.as_ref().map(|usual| if usual.is_undefined() { default } else { usual });
        let may_be_undefined = default.is_undefined() || default.as_unknown().is_some_and(|it| it.may_be_undefined);
        let kind = self.kind.filter(|kind| default.kind() == Some(*kind));
        Self { may_be_undefined, ..self.derived().of_kind(kind).usually(usual.cloned()) }
    }

    pub fn is_defined(&self) -> Truth {
        if self.may_be_undefined { self.maybe(self.usual.as_ref().map(|it| !it.is_undefined())) } else { Truth::Yes }
    }

    pub fn certainly_defined(self) -> Self {
        Self { may_be_undefined: false, ..self }
    }
}

impl Cause {
    /// Whether it is the answer of `stat`, or of a test such as `exists`, for a path that kjinja cannot see.
    pub fn is_about_a_path(&self) -> bool {
        self.label.ends_with(".stat.exists") || &*self.label == "path"
    }

    /// Stands for the value in text. A plain word, so that it is valid wherever a scalar is.
    pub fn placeholder(&self) -> String {
        let word = self.label.replace(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '-'), "_");
        format!("__unknown:{word}__")
    }
}

/// The answer to a question that may hang on an unknown.
#[derive(Clone, Debug)]
pub enum Truth {
    Yes,
    No,
    /// With the answer on the usual path, if there is one.
    Maybe(Rc<Cause>, Option<bool>),
}

impl Truth {
    pub fn known(&self) -> Option<bool> {
        match self {
            Self::Yes => Some(true),
            Self::No => Some(false),
            Self::Maybe(..) => None,
        }
    }

    /// The answer for certain, else on the usual path.
    pub fn usual(&self) -> Option<bool> {
        if let Self::Maybe(_, usual) = self { *usual } else { self.known() }
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::No, _) | (_, Self::No) => Self::No,
            (Self::Yes, answer) | (answer, Self::Yes) => answer,
            (Self::Maybe(cause, a), Self::Maybe(_, b)) => {
                Self::Maybe(cause, if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) })
            }
        }
    }

    pub fn or(self, other: Self) -> Self {
        !(!self).and(!other)
    }
}

impl std::ops::Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Maybe(cause, usual) => Self::Maybe(cause, usual.map(|usual| !usual)),
        }
    }
}

impl From<bool> for Truth {
    fn from(answer: bool) -> Self {
        if answer { Self::Yes } else { Self::No }
    }
}

impl From<Truth> for Value {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::Maybe(cause, usual) => {
                Unknown::from_cause(cause).of_kind(Kind::Bool).usually(usual.map(Value::Bool)).into()
            }
            known => Self::Bool(matches!(known, Truth::Yes)),
        }
    }
}

impl Value {
    /// The first unknown in it, at any depth.
    pub fn first_unknown(&self) -> Option<&Rc<Unknown>> {
        match self {
            Self::Unknown(unknown) => Some(unknown),
            Self::List(list) if self.has_unknown() => list.iter().find_map(Self::first_unknown).or(list.rest()),
            Self::Dict(dict) if self.has_unknown() => dict.values().find_map(Self::first_unknown).or(dict.rest()),
            _ => None,
        }
    }

    /// The value on the usual path, with nothing unknown left in it, if every unknown in it has one.
    pub fn usual(&self) -> Option<Value> {
        if !self.has_unknown() {
            return Some(self.clone());
        }
        match self.usual_shape()? {
            Self::List(list) => {
                Some(List::new(list.iter().map(Self::usual).collect::<Option<_>>()?, list.kind, None).into())
            }
            Self::Dict(dict) => {
                let entries = dict.iter().map(|(key, value)| Some((key.clone(), value.usual()?)));
                Some(Dict::new(entries.collect::<Option<Map>>()?, None).into())
            }
            scalar => Some(scalar),
        }
    }
}

/// The outcome of work on usual values, whose failure is no finding. Only a limit still ends the run.
pub fn attempt<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_fatal() => Err(error),
        outcome => Ok(outcome.ok()),
    }
}

/// Applies an operation that needs known operands. With an unknown among them, at any depth, the result is an
/// unknown of type `kind`, whose usual value is the operation's on the usual operands, if that succeeds.
pub fn lift(
    operands: &[Value],
    kind: Option<Kind>,
    operation: impl FnOnce(&[Value]) -> Result<Value>,
) -> Result<Value> {
    let Some(unknown) = operands.iter().find_map(Value::first_unknown) else { return operation(operands) };
    let usual = match operands.iter().map(Value::usual).collect::<Option<Vec<_>>>() {
        Some(usual) => attempt(operation(&usual))?,
        None => None,
    };
    Ok(unknown.derived().of_kind(kind).usually(usual).into())
}
