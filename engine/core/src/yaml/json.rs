//! Reads a file as JSON, which Ansible tries before YAML. They differ: `1e3` is a number only in JSON.
//!
//! `serde_json` lends out the raw text of each value, and its address gives the span.

use std::fmt;
use std::rc::Rc;

use num_bigint::BigInt;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::compose::never_templated;
use super::node::Entries;
use super::{Node, NodeKind};
use crate::source::{At, Budget, Error, ErrorKind, File, Result, Span};
use crate::value::{Pending, Value};

/// `None` if the file is not a JSON object or array.
pub(super) fn parse(file: &Rc<File>, budget: &Budget) -> Option<Result<Node>> {
    if !file.text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let root = serde_json::from_str(&file.text).ok()?;
    Some(JsonNodeReader { file, budget, count: 0 }.node(root, 0))
}

struct JsonNodeReader<'a> {
    file: &'a Rc<File>,
    budget: &'a Budget,
    count: usize,
}

impl JsonNodeReader<'_> {
    fn span(&self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.file.text.as_ptr().addr();
        Span::new(self.file, start..start + raw.get().len())
    }

    fn read<'a, T: Deserialize<'a>>(&self, raw: &'a RawValue) -> Result<T> {
        serde_json::from_str(raw.get())
            .map_err(|_| Error::new(ErrorKind::YamlSyntax, "this JSON value is not valid").at(self.span(raw)))
    }

    fn node(&mut self, raw: &RawValue, depth: usize) -> Result<Node> {
        let (text, span) = (raw.get(), self.span(raw));
        self.count += 1;
        self.budget.yaml_nodes(self.count).and(self.budget.nesting(depth)).at(&span)?;
        let value = match text.as_bytes() {
            [b'{', ..] => return self.object(raw, depth),
            [b'[', ..] => {
                let items = self.read::<Vec<&RawValue>>(raw)?.into_iter().map(|item| self.node(item, depth + 1));
                return Ok(Node { kind: NodeKind::List(items.collect::<Result<_>>()?), span });
            }
            [b'"', ..] => Value::written(&self.read::<String>(raw)?, || Some(span.clone())),
            b"null" => Value::None,
            b"true" | b"false" => Value::Bool(text == "true"),
            digits => {
                self.budget.integer_bits(digits.len()).at(&span)?;
                BigInt::parse_bytes(digits, 10).map_or_else(|| text.parse().unwrap_or(f64::NAN).into(), Value::from)
            }
        };
        Ok(Node::scalar(value, span))
    }

    fn object(&mut self, raw: &RawValue, depth: usize) -> Result<Node> {
        let (mut entries, span) = (Entries::default(), self.span(raw));
        for (key, value) in self.read::<Pairs>(raw)?.0 {
            let (name, value) = (self.read::<String>(key)?, self.node(value, depth + 1)?);
            // How Ansible's own JSON carries YAML's tags.
            match (&*name, value.as_str()) {
                ("__ansible_unsafe", Some(text)) => return Ok(Node::scalar(never_templated(text.into()), span)),
                ("__ansible_vault", Some(text)) => {
                    return Ok(Node::scalar(Value::Pending(Rc::new(Pending::Vault(text.into(), span.clone()))), span));
                }
                _ => entries.insert(Node::scalar(name.into(), self.span(key)), value),
            };
        }
        Ok(Node { span, kind: NodeKind::Map(entries.into_vec()) })
    }
}

/// An object's keys and values, in order and unread.
struct Pairs<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Pairs<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Pairs<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
