//! Python's `json.dumps`.

use std::fmt::Write;

use kjinja_core::source::{Budget, Error, ErrorKind, OrderBy, Result};
use kjinja_core::value::{Dict, ListKind, Value, float_repr, ops};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    AsInserted,
    /// Fails on keys of mixed types.
    ByValue,
    ByText,
}

#[derive(Clone, Debug)]
pub struct Style {
    /// One level of indentation. Without it, all is on one line.
    pub indent: Option<String>,
    pub item_separator: String,
    pub key_separator: String,
    pub key_order: KeyOrder,
    pub ascii_only: bool,
    pub allows_nan: bool,
    /// Leaves out the entries whose keys are not scalars, instead of failing.
    pub skips_keys: bool,
    /// Writes ranges and a dict's keys, values and items as lists, instead of failing.
    pub takes_any_sequence: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            indent: None,
            item_separator: ", ".into(),
            key_separator: ": ".into(),
            key_order: KeyOrder::AsInserted,
            ascii_only: true,
            allows_nan: true,
            skips_keys: false,
            takes_any_sequence: false,
        }
    }
}

/// Writes a known value.
pub fn dump(value: &Value, style: &Style, budget: &Budget) -> Result<String> {
    budget.spend(value.holds().weight())?;
    let mut writer = JsonWriter { out: String::new(), style, budget };
    writer.value(value, 0)?;
    budget.spend_on_text(writer.out.len())?;
    Ok(writer.out)
}

struct JsonWriter<'a> {
    out: String,
    style: &'a Style,
    budget: &'a Budget,
}

fn unwritable(value: &Value, role: &str) -> Error {
    let error = Error::new(ErrorKind::Type, format!("{} cannot be {role} in JSON", value.describe())).about(value);
    match value {
        Value::List(list) if !matches!(list.kind, ListKind::List | ListKind::Tuple) => {
            Error::new(ErrorKind::Type, "a range, a set or a view of a dict cannot be written as JSON")
                .about(value)
                .help("add `| list` to it")
        }
        _ => error,
    }
}

impl JsonWriter<'_> {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        self.budget.nesting(depth)?;
        match value.defined()? {
            Value::Str(text) => self.string(text),
            Value::Date(date) => self.string(&date.iso("T")),
            Value::List(list)
                if self.style.takes_any_sequence
                    || matches!(list.kind, ListKind::List | ListKind::Tuple | ListKind::Group) =>
            {
                self.members(['[', ']'], list, depth, |writer, item| writer.value(item, depth + 1))?;
            }
            Value::Dict(dict) => self.members(['{', '}'], &self.entries(dict)?, depth, |writer, (key, item)| {
                writer.string(key);
                writer.out.push_str(&writer.style.key_separator);
                writer.value(item, depth + 1)
            })?,
            _ => self.out.push_str(&self.bare(value).ok_or_else(|| unwritable(value, "a value"))?),
        }
        self.budget.text_size(self.out.len())
    }

    /// The scalars that are written without quotes.
    fn bare(&self, value: &Value) -> Option<String> {
        Some(match value {
            Value::None => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Int(_) | Value::Big(_) => value.to_text(),
            Value::Float(number) if number.is_finite() => float_repr(*number),
            Value::Float(number) if self.style.allows_nan => number.to_string().replace("inf", "Infinity"),
            _ => return None,
        })
    }

    fn entries(&self, dict: &Dict) -> Result<Vec<(std::rc::Rc<str>, Value)>> {
        let mut keys: Vec<_> = dict.keys().cloned().collect();
        if self.style.key_order == KeyOrder::ByValue {
            keys = ops::sorted(keys, |key| Ok(key.clone()), false)?;
        }
        let mut entries = Vec::with_capacity(keys.len());
        for key in keys {
            let text = if let Value::Str(text) = &key { Some(text.clone()) } else { self.bare(&key).map(Into::into) };
            match text.zip(dict.get(&key).cloned()) {
                Some(entry) => entries.push(entry),
                None if self.style.skips_keys => {}
                None => return Err(unwritable(&key, "a key")),
            }
        }
        if self.style.key_order == KeyOrder::ByText {
            entries.order_by(|(key, _)| key.clone());
        }
        Ok(entries)
    }

    fn members<T>(
        &mut self,
        [open, close]: [char; 2],
        members: &[T],
        depth: usize,
        mut write: impl FnMut(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        self.out.push(open);
        for (position, member) in members.iter().enumerate() {
            if position > 0 {
                self.out.push_str(&self.style.item_separator);
            }
            self.new_line(depth + 1)?;
            write(self, member)?;
        }
        if !members.is_empty() {
            self.new_line(depth)?;
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        let Some(indent) = &self.style.indent else { return Ok(()) };
        self.budget.text_size(indent.len().saturating_mul(depth).saturating_add(self.out.len()))?;
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(indent.as_str(), depth));
        Ok(())
    }

    fn string(&mut self, text: &str) {
        self.out.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => self.out.extend(['\\', character]),
                '\n' => self.out.push_str("\\n"),
                '\r' => self.out.push_str("\\r"),
                '\t' => self.out.push_str("\\t"),
                '\x08' => self.out.push_str("\\b"),
                '\x0c' => self.out.push_str("\\f"),
                ' '..='~' => self.out.push(character),
                '\x7f'.. if !self.style.ascii_only => self.out.push(character),
                _ => {
                    for unit in character.encode_utf16(&mut [0; 2]) {
                        let _ = write!(self.out, "\\u{unit:04x}");
                    }
                }
            }
        }
        self.out.push('"');
    }
}
