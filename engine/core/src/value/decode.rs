//! Reads typed data out of JSON that kjinja wrote itself.
//!
//! `serde_json` also reads each struct from a list. The playground would download that code for every type of a report.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde_json::{Error, Map, Value as Json};

/// The inverse of `serde_json::to_value`, for types whose maps have texts as keys.
pub fn decode<T: DeserializeOwned>(json: &Json) -> Result<T, Error> {
    T::deserialize(Decoder(json))
}

struct Decoder<'a>(&'a Json);

impl<'a> Decoder<'a> {
    fn object(&self) -> Result<&'a Map<String, Json>, Error> {
        self.0.as_object().ok_or_else(|| Error::custom("expected an object"))
    }
}

fn entries(object: &Map<String, Json>) -> MapDeserializer<'_, impl Iterator<Item = (&str, Decoder<'_>)>, Error> {
    MapDeserializer::new(object.iter().map(|(key, value)| (key.as_str(), Decoder(value))))
}

impl<'a> IntoDeserializer<'a, Error> for Decoder<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Decoder<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Json::Null => visitor.visit_unit(),
            Json::Bool(flag) => visitor.visit_bool(*flag),
            Json::Number(number) => number.deserialize_any(visitor),
            Json::String(text) => visitor.visit_str(text),
            Json::Array(_) => self.deserialize_seq(visitor),
            Json::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.0.as_array().ok_or_else(|| Error::custom("expected a list"))?;
        visitor.visit_seq(SeqDeserializer::new(items.iter().map(Decoder)))
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(entries(self.object()?))
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Json::String(variant) => visitor.visit_enum(variant.as_str().into_deserializer()),
            _ => visitor.visit_enum(MapAccessDeserializer::new(entries(self.object()?))),
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct
        identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};
    use serde_json::json;

    use super::*;

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    enum Shape {
        Plain,
        Wrapped(Option<u8>),
        Pair(String, f64),
        Named { inner: Vec<Shape> },
    }

    #[derive(Serialize, Deserialize, PartialEq, Debug)]
    struct Holder {
        #[serde(flatten)]
        result: Result<Vec<Shape>, String>,
        data: Json,
    }

    #[test]
    fn what_was_serialised_comes_back() {
        let inner = vec![Shape::Plain, Shape::Wrapped(None), Shape::Wrapped(Some(1)), Shape::Pair("a".into(), 0.5)];
        let shapes = vec![Shape::Named { inner }];
        assert_eq!(decode::<Vec<Shape>>(&json!(shapes)).unwrap(), shapes);
        let holder = Holder { result: Ok(shapes), data: json!({"a": [null, true, -1, u64::MAX]}) };
        assert_eq!(decode::<Holder>(&json!(holder)).unwrap(), holder);
    }

    #[test]
    fn another_shape_is_an_error() {
        assert!(decode::<Shape>(&json!("Other")).is_err());
        assert!(decode::<Vec<Shape>>(&json!({})).is_err());
        assert!(decode::<Holder>(&json!([])).is_err());
    }
}
