//! Values to and from JSON, for reports, facts and mocks. The `to_json` filter has rules of its own.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::{Pending, Value, float_repr, ops};

/// The one key of an object that stands for an integer which `serde_json` cannot hold.
const DIGITS: &str = "$kjinja::integer";

/// Writes the result of [`Value::to_exact_json`].
pub fn serialize_exactly<S: Serializer>(json: &Json, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(transparent)]
    struct Exact<'a>(#[serde(serialize_with = "serialize_exactly")] &'a Json);

    match json {
        _ if let Some(Ok(digits)) = json[DIGITS].as_str().map(serde_json::from_str::<&RawValue>) => {
            digits.serialize(serializer)
        }
        Json::Array(items) => serializer.collect_seq(items.iter().map(Exact)),
        Json::Object(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, Exact(value)))),
        _ => json.serialize(serializer),
    }
}

impl Value {
    /// An unknown becomes its usual value, else a placeholder. What JSON has no type for becomes text.
    pub fn to_json(&self) -> Json {
        self.to_json_with(|digits| digits.parse().unwrap_or_else(|_| digits.into()))
    }

    /// The same, for [`serialize_exactly`]: an integer beyond 64 bits keeps all its digits.
    pub fn to_exact_json(&self) -> Json {
        self.to_json_with(|digits| digits.parse::<u64>().map_or_else(|_| json!({DIGITS: digits}), Json::from))
    }

    fn to_json_with(&self, big: fn(String) -> Json) -> Json {
        let convert = |value: &Self| value.to_json_with(big);
        if let Some(usual) = self.doubt().and_then(|_| self.usual_shape()).filter(|usual| !usual.is_undefined()) {
            return convert(&usual);
        }
        let placeholder = self.rest().map(|rest| rest.cause.placeholder());
        match self {
            Self::None => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Big(number) => big(number.to_string()),
            Self::Float(number) if number.is_finite() => (*number).into(),
            Self::Float(number) => float_repr(*number).into(),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::List(list) => list.iter().map(convert).chain(placeholder.map(Json::from)).collect(),
            Self::Dict(dict) => {
                let entries = dict.iter().map(|(key, value)| (key.to_json_key(), convert(value)));
                entries.chain(placeholder.map(|text| (text.clone(), text.into()))).collect()
            }
            Self::Pending(pending) if let Pending::Unsafe(value) = &**pending => convert(value),
            Self::Object(_) if let Ok(dict @ Self::Dict(_)) = ops::materialize(self) => convert(&dict),
            _ => self.to_text().into(),
        }
    }

    fn to_json_key(&self) -> String {
        if matches!(self, Self::None | Self::Bool(_)) { self.to_json().to_string() } else { self.to_text() }
    }

    /// Text stays plain text, even if it holds `{{`.
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::None,
            Json::Bool(flag) => (*flag).into(),
            Json::Number(number) => match number.as_i128() {
                Some(integer) => num_bigint::BigInt::from(integer).into(),
                None => number.as_f64().unwrap_or(f64::NAN).into(),
            },
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Self::from_json).collect(),
            Json::Object(entries) => Self::record(entries.iter().map(|(key, value)| (&**key, Self::from_json(value)))),
        }
    }
}
