//! `str.encode` and the methods of `bytes`, most of which are those of text with one character for each byte.

use super::{MethodArguments, read, text as text_methods};
use crate::source::{ErrorKind, Result};
use crate::value::{Codec, Kind, List, Unknown, Value, text};

pub(super) fn has(name: &str) -> bool {
    let is_for_text_only = matches!(name, "encode" | "format" | "format_map" | "casefold" | "maketrans" | "translate");
    matches!(name, "decode" | "hex") || (text_methods::has(name) && !is_for_text_only)
}

pub(super) fn call(whole: &[u8], arguments: &MethodArguments) -> Result<Value> {
    match arguments.name {
        "decode" => decode(whole, arguments),
        "hex" => arguments.take::<0>(0).map(|[]| hex::encode(whole).into()),
        _ => {
            let as_text = |value: &Value| match value {
                Value::Bytes(bytes) => Ok(text::from_latin1(bytes).into()),
                Value::Str(_) => Err(value.wrong_type(arguments.name, "bytes")),
                _ => Ok(value.clone()),
            };
            let as_bytes =
                |value: &Value| Ok(value.as_str().map_or(value.clone(), |it| text::to_latin1(it)[..].into()));
            let positional = arguments.positional.iter().map(|it| convert(it, as_text)).collect::<Result<Vec<_>>>()?;
            convert(
                &read(&text::from_latin1(whole).into(), &MethodArguments { positional: &positional, ..*arguments })?,
                as_bytes,
            )
        }
    }
}

/// Converts a value, or the items of a list.
fn convert(value: &Value, one: impl Fn(&Value) -> Result<Value>) -> Result<Value> {
    let Value::List(list) = value else { return one(value) };
    Ok(List::new(list.iter().map(one).collect::<Result<_>>()?, list.kind, None).into())
}

/// The codec, and what stands for a character that it lacks: none for an error, or text.
fn settings(arguments: &MethodArguments, replacement: &'static str) -> Result<(Option<Codec>, Option<&'static str>)> {
    let [name, errors] = arguments.bind(["encoding", "errors"], 0)?;
    let stand_in = match arguments.optional_text(errors)? {
        Some("ignore") => Some(""),
        Some("replace") => Some(replacement),
        _ => None,
    };
    let name = arguments.optional_text(name)?.unwrap_or("utf8");
    Ok((Codec::named(name)?, stand_in))
}

fn in_another_encoding(kind: Kind) -> Value {
    Unknown::new("encoding", None).of_kind(kind).into()
}

pub(super) fn encode(whole: &str, arguments: &MethodArguments) -> Result<Value> {
    let (Some(codec), stand_in) = settings(arguments, "?")? else { return Ok(in_another_encoding(Kind::Bytes)) };
    let lacks = || Value::from(whole).blame(ErrorKind::Value, "this string has characters that the encoding lacks");
    codec.encode(whole, stand_in).map(|bytes| bytes[..].into()).ok_or_else(lacks)
}

fn decode(whole: &[u8], arguments: &MethodArguments) -> Result<Value> {
    let (Some(codec), stand_in) = settings(arguments, "\u{fffd}")? else { return Ok(in_another_encoding(Kind::Text)) };
    let is_no_text = || Value::from(whole).blame(ErrorKind::Value, "these bytes are not text in that encoding");
    codec.decode(whole, stand_in).map(Value::from).ok_or_else(is_no_text)
}
