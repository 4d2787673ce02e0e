//! The types of arguments, and which values Ansible can turn into each.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::Budget;
use kjinja_core::value::{Map, Value, literal, number};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptionType {
    /// Any value, as it is.
    #[default]
    Raw,
    Text,
    Path,
    Bool,
    Int,
    /// Python's own `int`, which also cuts a fraction off.
    Truncated,
    Float,
    List,
    Dict,
    Json,
    Bytes,
    Bits,
}

impl OptionType {
    /// A type that is not one of Ansible's takes any value.
    pub fn named(name: &str) -> Self {
        match name {
            "str" => Self::Text,
            "path" => Self::Path,
            "bool" => Self::Bool,
            "int" => Self::Int,
            "int()" => Self::Truncated,
            "float" => Self::Float,
            "list" => Self::List,
            "dict" => Self::Dict,
            "json" | "jsonarg" => Self::Json,
            "bytes" => Self::Bytes,
            "bits" => Self::Bits,
            _ => Self::Raw,
        }
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Raw => "any value",
            Self::Text => "a string",
            Self::Path => "a path",
            Self::Bool => "true or false",
            Self::Int | Self::Truncated => "a whole number",
            Self::Float => "a number",
            Self::List => "a list",
            Self::Dict => "a dict",
            Self::Json => "a string, a list or a dict",
            Self::Bytes | Self::Bits => "a size such as `10M`",
        }
    }
}

/// The value as an argument of that type, if Ansible can make it one. What is not known passes.
pub fn convert(value: &Value, wanted: OptionType, dialect: &Dialect) -> Option<Value> {
    use OptionType::{Bits, Bool, Bytes, Dict, Float, Int, Json, List, Path, Raw, Text, Truncated};
    match (wanted, value) {
        (Raw, _)
        | (_, Value::Unknown(_) | Value::Object(_) | Value::Bytes(_))
        | (Text | Path, Value::Str(_))
        | (Int | Truncated, Value::Int(_) | Value::Big(_) | Value::Bool(_))
        | (List, Value::List(_))
        | (Dict, Value::Dict(_))
        | (Json, Value::Str(_) | Value::List(_) | Value::Dict(_)) => Some(value.clone()),
        // A date reaches the module as text.
        (_, Value::Date(_)) => convert(&value.to_text().into(), wanted, dialect),
        (Text | Path, Value::None) if dialect.refuses_null_as_text => None,
        (Text | Path, Value::None) if dialect.checks_null_arguments => Some("".into()),
        (Text | Path, _) => match value.first_unknown() {
            Some(unknown) => Some(unknown.derived().into()),
            None => Some(value.to_text().into()),
        },
        (Bool, _) => as_flag(value).map(Value::Bool),
        (Int, _) if dialect.whole_decimals_are_integers => {
            as_number(value).filter(|number| number.fract() == 0.0).and_then(|number| number::truncate(number).ok())
        }
        (Int | Truncated, Value::Str(text)) => number::parse_int(text, 10),
        (Truncated, Value::Float(number)) => number::truncate(*number).ok(),
        (Float, _) => as_number(value).map(Value::Float),
        (List, Value::Str(text)) => Some(text.split(',').collect()),
        (List, Value::Int(_) | Value::Big(_) | Value::Float(_) | Value::Bool(_)) => {
            Some(Value::from_iter([value.to_text()]))
        }
        (Dict, Value::Str(text)) => dict_from_text(text),
        (Bytes, Value::Int(_) | Value::Float(_) | Value::Str(_)) => is_size(value, "B", "yte").then(|| value.clone()),
        (Bits, Value::Int(_) | Value::Float(_) | Value::Str(_)) => is_size(value, "b", "it").then(|| value.clone()),
        _ => None,
    }
}

pub(crate) fn as_flag(value: &Value) -> Option<bool> {
    let Some(text) = value.as_str() else {
        return [true, false].into_iter().find(|flag| *value == Value::Bool(*flag));
    };
    match text.trim().to_lowercase().as_str() {
        "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
        "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
        _ => None,
    }
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or_else(|| number::parse_float(value.as_str()?))
}

/// Reads JSON, a Python dict, or `key=value` pairs.
fn dict_from_text(text: &str) -> Option<Value> {
    if text.starts_with('{') {
        let parsed = match serde_json::from_str(text) {
            Ok(json) => Value::from_json(&json),
            Err(_) => literal::parse_with(text, literal::Extras::JsonWords, &Budget::default())?,
        };
        return parsed.as_dict().is_some().then_some(parsed);
    }
    let mut pairs = Map::default();
    for word in words_of(text.trim()).iter().filter(|word| !word.is_empty()) {
        let (key, value) = word.split_once('=')?;
        pairs.insert(key.into(), value.into());
    }
    (!pairs.is_empty()).then(|| Value::dict(pairs))
}

/// Parts text at spaces and commas outside quotes. Unlike a shell, it lets a quote stay open.
fn words_of(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = String::new();
    let mut open_quote = None;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, open_quote) {
            ('\\', _) => word.extend(letters.next()),
            ('"' | '\'', None) => open_quote = Some(letter),
            (' ' | ',', None) => words.push(std::mem::take(&mut word)),
            _ if open_quote == Some(letter) => open_quote = None,
            _ => word.push(letter),
        }
    }
    words.push(word);
    words
}

/// Whether it is a number with an optional unit, such as `10K` or `1.5 GB`.
fn is_size(value: &Value, short_unit: &str, end_of_long_unit: &str) -> bool {
    let text = value.to_text();
    let text = text.trim();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if unit.len() == text.len() {
        return false;
    }
    match unit.trim_start().strip_prefix(|c: char| "BKMGTPEZY".contains(c.to_ascii_uppercase())) {
        Some(rest) => rest.is_empty() || rest == short_unit || rest.to_lowercase().contains(end_of_long_unit),
        None => unit.is_empty(),
    }
}
