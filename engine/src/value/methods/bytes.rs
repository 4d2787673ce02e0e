//! `str.encode` and the methods of `bytes`, most of which are those of text with one character for each byte.

use super::{Arguments, read, text as text_methods};
use crate::source::{ErrorKind, Result};
use crate::value::{List, Value, text};

pub(super) fn has(name: &str) -> bool {
    let is_for_text_only = matches!(name, "encode" | "format" | "format_map" | "casefold" | "maketrans" | "translate");
    matches!(name, "decode" | "hex") || (text_methods::has(name) && !is_for_text_only)
}

pub(super) fn call(whole: &[u8], arguments: &Arguments) -> Result<Value> {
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
                &read(&text::from_latin1(whole).into(), &Arguments { positional: &positional, ..*arguments })?,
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

#[derive(Clone, Copy)]
enum Codec {
    Utf8,
    /// One byte a character, up to this one.
    Narrow(char),
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
}

/// The codec, and what stands for a character that it lacks: none for an error, or text.
fn settings(arguments: &Arguments, replacement: &'static str) -> Result<(Codec, Option<&'static str>)> {
    let [name, errors] = arguments.bind(["encoding", "errors"], 0)?;
    let codec = match &*arguments.optional_text(name)?.unwrap_or("utf8").to_lowercase().replace(['-', '_'], "") {
        "utf8" => Codec::Utf8,
        "ascii" | "usascii" => Codec::Narrow('\x7f'),
        "latin1" | "latin" | "iso88591" => Codec::Narrow('\u{ff}'),
        "utf16" => Codec::Utf16 { is_big_endian: false, has_mark: true },
        "utf16le" => Codec::Utf16 { is_big_endian: false, has_mark: false },
        "utf16be" => Codec::Utf16 { is_big_endian: true, has_mark: false },
        _ => return Err(name.blame(ErrorKind::Value, "kjinja knows the encodings UTF-8, UTF-16, ASCII and Latin-1")),
    };
    let stand_in = match arguments.optional_text(errors)? {
        Some("ignore") => Some(""),
        Some("replace") => Some(replacement),
        _ => None,
    };
    Ok((codec, stand_in))
}

pub(super) fn encode(whole: &str, arguments: &Arguments) -> Result<Value> {
    let bytes: Vec<u8> = match settings(arguments, "?")? {
        (Codec::Utf8, _) => whole.into(),
        (Codec::Narrow(last), None) if whole.contains(|c| c > last) => {
            return Err(
                Value::from(whole).blame(ErrorKind::Value, "this string has characters that the encoding lacks")
            );
        }
        (Codec::Narrow(last), stand_in) => text::to_latin1(&whole.replace(|c| c > last, stand_in.unwrap_or_default())),
        (Codec::Utf16 { is_big_endian, has_mark }, _) => {
            let units = has_mark.then_some(0xfeff).into_iter().chain(whole.encode_utf16());
            units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
        }
    };
    Ok(bytes[..].into())
}

fn decode(whole: &[u8], arguments: &Arguments) -> Result<Value> {
    const REPLACEMENT: &str = "\u{fffd}";
    let (codec, stand_in) = settings(arguments, REPLACEMENT)?;
    let (decoded, has_errors) = match codec {
        Codec::Utf8 => encoding_rs::UTF_8.decode_without_bom_handling(whole),
        Codec::Narrow(last) => {
            let wide = text::from_latin1(whole);
            (wide.replace(|c| c > last, REPLACEMENT).into(), wide.contains(|c| c > last))
        }
        Codec::Utf16 { has_mark: true, .. } => encoding_rs::UTF_16LE.decode_with_bom_removal(whole),
        Codec::Utf16 { is_big_endian: true, .. } => encoding_rs::UTF_16BE.decode_without_bom_handling(whole),
        Codec::Utf16 { .. } => encoding_rs::UTF_16LE.decode_without_bom_handling(whole),
    };
    match stand_in {
        _ if !has_errors => Ok((*decoded).into()),
        Some(stand_in) => Ok(decoded.replace(REPLACEMENT, stand_in).into()),
        None => Err(Value::from(whole).blame(ErrorKind::Value, "these bytes are not text in that encoding")),
    }
}
