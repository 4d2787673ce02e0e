//! A parsed YAML or JSON value that remembers where each part was written.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::source::{Error, ErrorKind, Result, Snippet, Span};
use crate::value::{Layer, Name, Pending, Rung, Value};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: NodeKind,
}

/// Merge keys are resolved, aliases are copies, and of a repeated key only the last value is left.
#[derive(Clone, Debug)]
pub enum NodeKind {
    Scalar(Value),
    List(Vec<Node>),
    /// Keys are scalars, and never [`Value::Pending`].
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub(super) fn scalar(value: Value, span: Span) -> Self {
        Self { span, kind: NodeKind::Scalar(value) }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            NodeKind::Scalar(value) => value.clone(),
            NodeKind::List(items) => items.iter().map(Self::to_value).collect(),
            NodeKind::Map(entries) => {
                Value::dict(entries.iter().map(|(key, value)| (key.to_value(), value.to_value())).collect())
            }
        }
    }

    /// The value of a map's key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    /// A map's entries. Anything else has none.
    pub fn entries(&self) -> &[(Node, Node)] {
        if let NodeKind::Map(entries) = &self.kind { entries } else { &[] }
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Node] {
        if let NodeKind::List(items) = &self.kind { items } else { &[] }
    }

    pub fn as_scalar(&self) -> Option<&Value> {
        if let NodeKind::Scalar(value) = &self.kind { Some(value) } else { None }
    }

    /// A string as it was written, whether or not it is a template.
    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar()?.as_written()
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, NodeKind::Scalar(Value::None))
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, NodeKind::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, NodeKind::List(_))
    }

    /// For messages: "a list".
    pub fn describe(&self) -> &'static str {
        match &self.kind {
            NodeKind::Scalar(value) => value.describe(),
            NodeKind::List(_) => "a list",
            NodeKind::Map(_) => "a dict",
        }
    }

    /// Any string, ready to be parsed as Jinja. Only a template gives the same snippet each time.
    pub fn snippet(&self) -> Option<Rc<Snippet>> {
        match self.as_scalar()? {
            Value::Pending(pending) if let Pending::Template(snippet) = &**pending => Some(snippet.clone()),
            other => Some(Snippet::new(other.as_written()?, Some(self.span.clone()))),
        }
    }

    /// The variables that a map sets. An empty file sets none; a key that is not a string names none.
    pub fn to_layer(&self, rung: Rung) -> Result<Layer> {
        if !self.is_map() && !self.is_null() {
            let message = format!("variables must be a dict of names and values, but this is {}", self.describe());
            let mut error = Error::new(ErrorKind::InvalidPlaybook, message).at(&self.span);
            if self.as_str().is_some_and(|text| text.contains(['=', ':'])) {
                error = error.help("write each as `name: value`, with a space after the colon");
            }
            return Err(error);
        }
        let mut layer = Layer::default();
        layer.definitions.reserve(self.entries().len());
        for (key, value) in self.entries() {
            if let Some(name) = key.as_str() {
                layer.set(Name::new(name), value.to_value(), Some(key.span.clone()), rung);
            }
        }
        Ok(layer)
    }
}

/// A map being read. As in a Python dict, a repeated key keeps its first position and takes its last value.
#[derive(Default)]
pub(super) struct Entries {
    entries: Vec<(Node, Node)>,
    /// Filled once the map is too long to search. Most maps never are.
    positions: FxHashMap<Value, usize>,
}

impl Entries {
    const SEARCHED: usize = 12;

    /// For a repeated key, gives its place and the earlier one's.
    pub fn insert(&mut self, key: Node, value: Node) -> Option<(Span, Span)> {
        let known = if self.entries.len() < Self::SEARCHED {
            self.entries.iter().position(|(earlier, _)| earlier.as_scalar() == key.as_scalar())
        } else {
            if self.positions.is_empty() {
                self.positions = self.entries.iter().map(|(earlier, _)| earlier.to_value()).zip(0..).collect();
            }
            Some(*self.positions.entry(key.to_value()).or_insert(self.entries.len()))
        };
        let Some((first, old)) = known.and_then(|at| self.entries.get_mut(at)) else {
            self.entries.push((key, value));
            return None;
        };
        *old = value;
        Some((key.span.clone(), std::mem::replace(&mut first.span, key.span)))
    }

    pub fn into_vec(self) -> Vec<(Node, Node)> {
        self.entries
    }
}

impl FromIterator<(Node, Node)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Node, Node)>>(pairs: I) -> Self {
        let mut entries = Self::default();
        for (key, value) in pairs {
            entries.insert(key, value);
        }
        entries
    }
}
