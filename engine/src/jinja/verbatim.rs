//! Text that must stay text, such as the result of `to_json`, where rendered text is otherwise parsed.

use std::rc::Rc;

use crate::value::{Mark, Value};

pub(crate) const FILTERS: [&str; 5] = ["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"];

/// A marked copy of a string, or of an unknown's usual string.
pub(crate) fn marked(value: &Value) -> Value {
    match value {
        Value::Str(text) => Mark::Verbatim.put_on(text).into(),
        Value::Unknown(unknown) if unknown.usual.is_some() => {
            (**unknown).clone().usually(unknown.usual.as_ref().map(marked)).into()
        }
        _ => value.clone(),
    }
}

pub(crate) fn is_marked(text: &Rc<str>) -> bool {
    Mark::Verbatim.is_on(text)
}
