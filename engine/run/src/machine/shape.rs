//! Values that are only partly known, written as tagged YAML in the built-in data.
//!
//! - `!text`, `!int`, `!bool`, `!list`, `!dict` and `!any` are unknowns of that type. What follows is the usual value.
//! - `!maybe` is an unknown that may not exist at all, and `!maybe-bool` a boolean of that sort.
//! - `!arg NAME` is unknown text, usually the module's argument of that name.
//! - A dict with the key `...` is open, and so is a list that ends in `!rest`.

use std::rc::Rc;

use kjinja_core::source::Span;
use kjinja_core::value::{Dict, Kind, List, ListKind, Map, Unknown, Value};
use serde_yaml::Value as Yaml;

pub(super) type ValueShape = Yaml;

/// Builds values from shapes. Each unknown is labelled with its path: `result.stat.exists`.
#[derive(Default)]
pub(super) struct ShapeBuilder<'a> {
    pub from: Option<&'a Span>,
    pub args: Option<&'a Value>,
}

impl ShapeBuilder<'_> {
    pub fn unknown(&self, label: &str) -> Unknown {
        Unknown::new(label, self.from.cloned())
    }

    pub fn value(&self, shape: &ValueShape, label: &str) -> Value {
        match shape {
            Yaml::Null => Value::None,
            Yaml::Bool(flag) => (*flag).into(),
            Yaml::Number(number) => number.as_i64().map_or(Value::None, Value::Int),
            Yaml::String(text) => text.as_str().into(),
            Yaml::Sequence(shapes) => {
                let is_rest = |shape: &&ValueShape| matches!(shape, Yaml::Tagged(tagged) if tagged.tag == "rest");
                let items = shapes.iter().filter(|shape| !is_rest(shape)).map(|shape| self.value(shape, label));
                let rest = shapes.iter().find(is_rest).and_then(|shape| self.rest(shape, label));
                List::new(items.collect(), ListKind::List, rest).into()
            }
            Yaml::Mapping(_) => {
                let rest = shape
                    .as_mapping()
                    .into_iter()
                    .flatten()
                    .find(|(key, _)| *key == "...")
                    .and_then(|(_, shape)| self.rest(shape, label));
                Dict::new(self.entries(shape, "", &[label, "."].concat()), rest).into()
            }
            Yaml::Tagged(tagged) => {
                let kinds = [
                    ("text", Kind::Text),
                    ("arg", Kind::Text),
                    ("int", Kind::Int),
                    ("bool", Kind::Bool),
                    ("maybe-bool", Kind::Bool),
                    ("list", Kind::List),
                    ("dict", Kind::Dict),
                ];
                let usual = match &tagged.value {
                    Yaml::Null => None,
                    Yaml::String(name) if tagged.tag == "arg" => self.args.and_then(|args| args.field(name)).cloned(),
                    usual => Some(self.value(usual, label)),
                };
                let kind = kinds.into_iter().find(|(tag, _)| tagged.tag == *tag).map(|(_, kind)| kind);
                let unknown = self.unknown(label).of_kind(kind).usually(usual);
                if tagged.tag == "maybe" || tagged.tag == "maybe-bool" { unknown.or_undefined() } else { unknown }
                    .into()
            }
        }
    }

    /// The known entries of a dict's shape, each key and label behind its prefix.
    pub fn entries(&self, shape: &ValueShape, key_prefix: &str, label_prefix: &str) -> Map {
        self.some_entries(shape, key_prefix, label_prefix, &|_| true)
    }

    pub fn some_entries(
        &self,
        shape: &ValueShape,
        key_prefix: &str,
        label_prefix: &str,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Map {
        let mut entries = Map::default();
        entries.reserve(shape.as_mapping().map_or(0, |shapes| shapes.len()));
        for (key, shape) in shape.as_mapping().into_iter().flatten() {
            if let Some(key) = key.as_str().filter(|key| *key != "..." && is_wanted(key)) {
                let name = if key_prefix.is_empty() { key.into() } else { [key_prefix, key].concat().into() };
                entries.insert(name, self.value(shape, &[label_prefix, key].concat()));
            }
        }
        entries
    }

    fn rest(&self, shape: &ValueShape, label: &str) -> Option<Rc<Unknown>> {
        self.value(shape, label).as_unknown().cloned()
    }
}

/// Reads a built-in data file. Tests load each one, so a broken file cannot be released.
pub(super) fn built_in<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_yaml::from_str(text).expect("built-in data is well formed")
}
