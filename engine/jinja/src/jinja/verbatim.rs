//! Text that must stay text, such as the result of `to_json`, where rendered text is otherwise parsed.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::value::{TextMark, Value};

pub const FILTERS: [&str; 5] = ["string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml"];

/// Whether rendered text is given to Python's parser, without `jinja2_native`.
pub fn looks_parsable(text: &str) -> bool {
    text.starts_with(['[', '{']) || matches!(text, "True" | "False")
}

/// A marked copy of a string, or of an unknown's usual string, unless it would stay text anyway.
pub fn marked(value: &Value, dialect: &Dialect) -> Value {
    match value {
        Value::Str(text) if dialect.jinja2_native || looks_parsable(text) => TextMark::Verbatim.put_on(text).into(),
        Value::Unknown(unknown) if unknown.usual.is_some() => {
            (**unknown).clone().usually(unknown.usual.as_ref().map(|usual| marked(usual, dialect))).into()
        }
        _ => value.clone(),
    }
}

pub fn is_marked(text: &Rc<str>) -> bool {
    TextMark::Verbatim.is_on(text)
}
