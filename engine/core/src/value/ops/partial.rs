//! Text with unknown parts: building it, and what is certain about it.

use crate::source::Result;
use crate::value::repr::Printer;
use crate::value::{Holds, Kind, Part, Unknown, Value, ops};

/// The values as text, one after the other.
pub fn concat(values: &[Value]) -> Result<Value> {
    print(values, "", Printer::text)
}

/// The values as text, with a separator between them.
pub fn join(values: &[Value], separator: &str) -> Result<Value> {
    print(values, separator, Printer::text)
}

/// Python's `repr`, with unknown parts.
pub fn repr_of(value: &Value) -> Result<Value> {
    print(std::slice::from_ref(value), "", Printer::repr)
}

fn print(values: &[Value], separator: &str, write: fn(&mut Printer, &Value)) -> Result<Value> {
    if values.iter().any(|value| value.holds().any(Holds::OBJECT)) {
        return print_loaded(&values.iter().map(ops::materialize).collect::<Result<Vec<_>>>()?, separator, write);
    }
    print_loaded(values, separator, write)
}

fn print_loaded(values: &[Value], separator: &str, write: fn(&mut Printer, &Value)) -> Result<Value> {
    let mut printer = Printer::with_holes();
    for (at, value) in values.iter().enumerate() {
        printer.written.push_str(if at == 0 { "" } else { separator });
        if !value.is_blank() {
            write(&mut printer, value.defined()?);
        }
    }
    let Some(unknown) = values.iter().find_map(Value::first_unknown) else { return Ok(printer.written.into()) };
    let usual = values.iter().map(Value::usual).collect::<Option<Vec<_>>>();
    let usual = usual.and_then(|usual| print_loaded(&usual, separator, write).ok());
    let mut parts = printer.into_parts();
    if let [Part::Hole(_)] = parts[..] {
        parts.clear();
    }
    Ok(Unknown { parts, ..unknown.derived().of_kind(Kind::Text).usually(usual) }.into())
}

/// Applies a change that treats each character on its own, such as `lower`, to the known parts and the usual value.
pub fn map_known(value: &Value, change: impl Fn(&str) -> String) -> Result<Value> {
    let text = concat(std::slice::from_ref(value))?;
    let Some(unknown) = text.as_unknown() else { return Ok(change(&text.to_shared_text()).into()) };
    let parts = unknown.parts.iter().map(|part| match part {
        Part::Known(known) => Part::Known(change(known).into()),
        Part::Hole(_) => part.clone(),
    });
    let usual = unknown.usual.as_ref().map(|usual| change(&usual.to_shared_text()).into());
    Ok(Unknown { parts: parts.collect(), usual, ..(**unknown).clone() }.into())
}

impl Part {
    fn known(&self) -> Option<&str> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }
}

impl Unknown {
    pub fn known_parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(Part::known)
    }

    /// The known text before the first hole.
    pub fn head(&self) -> &str {
        self.parts.first().and_then(Part::known).unwrap_or_default()
    }

    /// The known text after the last hole.
    pub fn tail(&self) -> &str {
        self.parts.last().and_then(Part::known).unwrap_or_default()
    }

    pub fn starts_with(&self, prefix: &str) -> Option<bool> {
        let is_certain = self.head().starts_with(prefix);
        (is_certain || !prefix.starts_with(self.head())).then_some(is_certain)
    }

    pub fn ends_with(&self, suffix: &str) -> Option<bool> {
        let is_certain = self.tail().ends_with(suffix);
        (is_certain || !suffix.ends_with(self.tail())).then_some(is_certain)
    }

    /// Whether the holes can be filled so as to give this text.
    pub fn could_be(&self, text: &str) -> bool {
        let Some(middle) = text.strip_prefix(self.head()).and_then(|rest| rest.strip_suffix(self.tail())) else {
            return false;
        };
        let inner = self.parts.get(1..self.parts.len().saturating_sub(1)).unwrap_or_default();
        inner.iter().filter_map(Part::known).try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}
