//! Ways for a filter or lookup to keep what is known about operands that are partly unknown.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::Result;
use kjinja_core::value::{Cause, Kind, Map, Part, Unknown, Value, attempt};

/// A value that the engine cannot know, though it knows its type.
pub(super) fn unknowable(label: &str, kind: impl Into<Option<Kind>>) -> Value {
    Unknown::new(label, None).of_kind(kind).into()
}

/// The type that all these values have, if they have one.
pub(super) fn common_kind(values: &[Value]) -> Option<Kind> {
    values.first()?.kind().filter(|kind| values.iter().all(|value| value.kind() == Some(*kind)))
}

/// Applies an operation whose result only grows when its operands do, so that what it gives for their known entries
/// is certain. `empty` stands in for an operand of which nothing is known.
pub(super) fn from_known_entries(
    operands: &[Value],
    empty: &Value,
    operation: impl Fn(&[Value]) -> Result<Value>,
) -> Result<Value> {
    let Some(doubt) = operands.iter().find_map(Value::doubt) else { return operation(operands) };
    let known = |operand: &Value| if operand.as_unknown().is_some() { empty.clone() } else { operand.known_entries() };
    let usual = match operands.iter().map(Value::usual_shape).collect::<Option<Vec<_>>>() {
        Some(usual) => attempt(operation(&usual))?,
        None => None,
    };
    Ok(operation(&operands.iter().map(known).collect::<Vec<_>>())?.opened(doubt, usual))
}

/// Writes a value as text. Each unknown in it is written as a word, which then becomes a hole in the text.
pub(super) fn write_with_holes(value: &Value, write: impl Fn(&Value) -> Result<String>) -> Result<Value> {
    let Some(unknown) = value.first_unknown() else { return write(value).map(Value::from) };
    let usual = value.usual().map_or(Ok(None), |usual| attempt(write(&usual)))?;
    let mut words = HoleWords::default();
    let is_wholly_unknown = value.as_unknown().is_some_and(|unknown| unknown.parts.is_empty());
    let text = if is_wholly_unknown { None } else { attempt(write(&words.stand_in(value)))? };
    let parts = text.map_or_else(Vec::new, |text| words.cut(&text));
    Ok(Unknown { parts, ..unknown.derived().of_kind(Kind::Text).usually(usual.map(Value::from)) }.into())
}

/// The causes of the holes, by the words that stand for them.
#[derive(Default)]
struct HoleWords(IndexMap<String, Rc<Cause>>);

impl HoleWords {
    const START: &str = "kjinjahole";
    const END: char = 'z';

    fn word(&mut self, cause: &Rc<Cause>) -> String {
        let word = format!("{}{}{}", Self::START, self.0.len(), Self::END);
        self.0.insert(word.clone(), cause.clone());
        word
    }

    fn stand_in(&mut self, value: &Value) -> Value {
        let rest = value.rest().filter(|rest| rest.usual.is_none());
        match value {
            _ if !value.has_unknown() => value.clone(),
            _ if let Some(usual) = value.doubt().and(value.usual_shape()) => self.stand_in(&usual),
            Value::Unknown(unknown) if unknown.parts.is_empty() => self.word(&unknown.cause).into(),
            Value::Unknown(unknown) => {
                let parts = unknown.parts.iter().map(|part| match part {
                    Part::Known(text) => text.to_string(),
                    Part::Hole(cause) => self.word(cause),
                });
                parts.collect::<String>().into()
            }
            Value::List(list) => {
                let more = rest.map(|rest| self.word(&rest.cause).into());
                list.iter().map(|item| self.stand_in(item)).chain(more).collect()
            }
            Value::Dict(dict) => {
                let more = rest.map(|rest| Value::from(self.word(&rest.cause))).map(|word| (word.clone(), word));
                Value::dict(
                    dict.iter().map(|(key, item)| (key.clone(), self.stand_in(item))).chain(more).collect::<Map>(),
                )
            }
            _ => value.clone(),
        }
    }

    fn cut(&self, text: &str) -> Vec<Part> {
        let (mut parts, mut copied) = (Vec::new(), 0);
        for (start, _) in text.match_indices(Self::START) {
            let word = text[start..].split_inclusive(Self::END).next().unwrap_or_default();
            let Some(cause) = self.0.get(word) else { continue };
            parts.extend([Part::Known(text[copied..start].into()), Part::Hole(cause.clone())]);
            copied = start + word.len();
        }
        if !parts.is_empty() {
            parts.push(Part::Known(text[copied..].into()));
        }
        parts.retain(|part| !matches!(part, Part::Known(text) if text.is_empty()));
        parts
    }
}
