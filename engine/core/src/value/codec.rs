//! Python's text encodings, as far as kjinja has them.

use yore::{CodePage, code_pages};

use super::{Value, text};
use crate::source::{ErrorKind, Result};

const MARK: char = '\u{feff}';
/// How the names of Python's further encodings start.
const OTHER_FAMILIES: &str =
    "utf iso latin cp ibm koi mac ms gb big5 euc shift sjis hz johab tis idna punycode unicode raw";

#[derive(Clone, Copy)]
pub enum Codec {
    Utf8 {
        has_mark: bool,
    },
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    /// Each byte is a character, up to this one.
    Bytewise(char),
    Page(&'static dyn CodePage),
}

impl Codec {
    /// The encoding that Python knows by this name. `None` for one that kjinja lacks.
    pub fn named(name: &str) -> Result<Option<Self>> {
        Ok(Some(match &*name.to_lowercase().replace(['-', '_'], "").replace("windows", "cp") {
            plain @ ("utf8" | "utf8sig") => Self::Utf8 { has_mark: plain == "utf8sig" },
            plain @ ("utf16" | "utf16le" | "utf16be") => {
                Self::Utf16 { is_big_endian: plain == "utf16be", has_mark: plain == "utf16" }
            }
            "ascii" | "usascii" => Self::Bytewise('\x7f'),
            "latin1" | "latin" | "iso88591" => Self::Bytewise('\u{ff}'),
            "cp437" => Self::Page(&code_pages::CP437),
            "cp850" => Self::Page(&code_pages::CP850),
            "cp1250" => Self::Page(&code_pages::CP1250),
            "cp1251" => Self::Page(&code_pages::CP1251),
            "cp1252" => Self::Page(&code_pages::CP1252),
            other if OTHER_FAMILIES.split(' ').any(|family| other.starts_with(family)) => return Ok(None),
            _ => return Err(Value::from(name).blame(ErrorKind::Value, format!("there is no encoding `{name}`"))),
        }))
    }

    /// `stand_in` takes the place of a character that the encoding lacks. Without one, there is no result then.
    pub fn encode(self, text: &str, stand_in: Option<&str>) -> Option<Vec<u8>> {
        let mark = |has_mark: bool| has_mark.then_some(MARK).into_iter().chain(text.chars()).collect::<String>();
        let writable = |lacks: &dyn Fn(char) -> bool| match stand_in {
            Some(stand_in) => Some(text.replace(lacks, stand_in)),
            None => (!text.contains(lacks)).then(|| text.to_owned()),
        };
        Some(match self {
            Self::Utf8 { has_mark } => mark(has_mark).into_bytes(),
            Self::Utf16 { is_big_endian, has_mark } => {
                let to_bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                mark(has_mark).encode_utf16().flat_map(to_bytes).collect()
            }
            Self::Bytewise(last) => text::to_latin1(&writable(&|c| c > last)?),
            Self::Page(page) => {
                page.encode(&writable(&|c| page.encode(c.encode_utf8(&mut [0; 4])).is_err())?).ok()?.into_owned()
            }
        })
    }

    /// `stand_in` takes the place of bytes that are no character. Without one, there is no result then.
    pub fn decode(self, bytes: &[u8], stand_in: Option<&str>) -> Option<String> {
        let join = |characters: &mut dyn Iterator<Item = Option<char>>| {
            let mut text = String::with_capacity(bytes.len());
            for character in characters {
                match character {
                    Some(character) => text.push(character),
                    None => text.push_str(stand_in?),
                }
            }
            Some(text)
        };
        match self {
            Self::Utf8 { has_mark } => {
                let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf").filter(|_| has_mark).unwrap_or(bytes);
                join(&mut unmarked.utf8_chunks().flat_map(|chunk| {
                    chunk.valid().chars().map(Some).chain((!chunk.invalid().is_empty()).then_some(None))
                }))
            }
            Self::Utf16 { is_big_endian, has_mark } => {
                let (is_big_endian, unmarked) = match bytes {
                    [0xfe, 0xff, rest @ ..] if has_mark => (true, rest),
                    [0xff, 0xfe, rest @ ..] if has_mark => (false, rest),
                    _ => (is_big_endian, bytes),
                };
                let (pairs, odd) = unmarked.as_chunks();
                let units =
                    pairs.iter().copied().map(if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes });
                join(&mut char::decode_utf16(units).map(|unit| unit.ok()).chain(odd.first().map(|_| None)))
            }
            Self::Bytewise(last) => join(&mut bytes.iter().map(|byte| Some(char::from(*byte)).filter(|c| *c <= last))),
            Self::Page(page) => join(&mut bytes.chunks(1).map(|byte| page.decode(byte).ok()?.chars().next())),
        }
    }
}
