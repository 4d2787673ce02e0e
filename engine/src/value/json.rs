//! Values to and from JSON, for reports, facts and mocks. The `to_json` filter has rules of its own.

use serde_json::Value as Json;

use super::{Pending, Value, float_repr, ops};

impl Value {
    /// An unknown becomes its usual value, else a placeholder. What JSON has no type for becomes text.
    pub fn to_json(&self) -> Json {
        if let Some(usual) = self.doubt().and_then(|_| self.usual_shape()).filter(|usual| !usual.is_undefined()) {
            return usual.to_json();
        }
        let placeholder = self.rest().map(|rest| rest.cause.placeholder());
        match self {
            Self::None => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Big(number) => number.to_string().parse().unwrap_or_else(|_| number.to_string().into()),
            Self::Float(number) if number.is_finite() => (*number).into(),
            Self::Float(number) => float_repr(*number).into(),
            Self::Bytes(bytes) => String::from_utf8_lossy(bytes).into(),
            Self::List(list) => list.iter().map(Self::to_json).chain(placeholder.map(Json::from)).collect(),
            Self::Dict(dict) => {
                let entries = dict.iter().map(|(key, value)| (key.to_json_key(), value.to_json()));
                entries.chain(placeholder.map(|text| (text.clone(), text.into()))).collect()
            }
            Self::Pending(pending) if let Pending::Unsafe(value) = &**pending => value.to_json(),
            Self::Object(_) if let Ok(dict @ Self::Dict(_)) = ops::materialize(self) => dict.to_json(),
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
