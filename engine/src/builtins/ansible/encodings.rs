//! Filters that encode, decode and digest text.

use std::borrow::Cow;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512, Sha512_224, Sha512_256};

use crate::builtins::{Builtin, Call};
use crate::source::Result;
use crate::value::{Kind, Value, text};

const BASE64: &[&str] = &["encoding='utf-8'", "urlsafe=None"];

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("b64encode", BASE64, b64encode, "Text as Base64.").gives(Kind::Text),
    Builtin::new("b64decode", BASE64, b64decode, "Base64 as text.").gives(Kind::Text),
    Builtin::new(
        "hash",
        &["hashtype='sha1'"],
        |call| digest(call, call.text("hashtype")?),
        "An MD5, SHA-1 or SHA-2 digest.",
    )
    .gives(Kind::Text),
    Builtin::new("checksum|sha1", &[], |call| digest(call, "sha1"), "The SHA-1 digest.").gives(Kind::Text),
    Builtin::new("md5", &[], |call| digest(call, "md5"), "The MD5 digest.").gives(Kind::Text),
    Builtin::new("to_uuid", &["namespace='361e6d51-faec-444a-9079-341386da8e2e'"], to_uuid, "A version 5 UUID.")
        .gives(Kind::Text),
];

/// Any value as text, and bytes as the text that they hold.
pub(in crate::builtins) fn text_of(value: &Value) -> Rc<str> {
    if let Value::Bytes(bytes) = value { String::from_utf8_lossy(bytes).into() } else { value.to_shared_text() }
}

pub(in crate::builtins) fn bytes_of(value: &Value) -> Cow<'_, [u8]> {
    match value {
        Value::Bytes(bytes) => Cow::Borrowed(bytes),
        Value::Str(text) => Cow::Borrowed(text.as_bytes()),
        _ => Cow::Owned(value.to_text().into_bytes()),
    }
}

#[derive(Clone, Copy)]
pub(in crate::builtins) enum Encoding {
    /// Each byte is a character, up to this one.
    Bytewise(char),
    Utf16 {
        is_big_endian: bool,
        has_mark: bool,
    },
    Other(&'static encoding_rs::Encoding),
}

impl Encoding {
    fn of(call: &Call) -> Result<Self> {
        Self::named(call, call.text("encoding")?)
    }

    /// The encoding that Python knows by this name.
    pub fn named(call: &Call, name: &str) -> Result<Self> {
        let name = name.to_lowercase().replace('_', "-");
        Ok(match name.replace('-', "").as_str() {
            "ascii" | "usascii" => Self::Bytewise('\x7f'),
            "latin1" | "iso88591" => Self::Bytewise('\u{ff}'),
            plain @ ("utf16" | "utf16le" | "utf16be") => {
                Self::Utf16 { is_big_endian: plain == "utf16be", has_mark: plain == "utf16" }
            }
            _ => Self::Other(
                encoding_rs::Encoding::for_label(name.as_bytes())
                    .ok_or_else(|| call.refuse(&name.as_str().into(), "does not know this encoding"))?,
            ),
        })
    }

    pub fn is_utf8(self) -> bool {
        matches!(self, Self::Other(encoding) if encoding == encoding_rs::UTF_8)
    }

    fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Bytewise(last) => text.chars().all(|c| c <= last).then(|| text::to_latin1(text)),
            Self::Utf16 { is_big_endian, has_mark } => {
                let units = has_mark.then_some(0xfeff).into_iter().chain(text.encode_utf16());
                Some(units.flat_map(if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes }).collect())
            }
            Self::Other(encoding) => {
                let (bytes, _, is_lossy) = encoding.encode(text);
                (!is_lossy).then(|| bytes.into_owned())
            }
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        let encoding = match self {
            Self::Bytewise(last) => {
                return bytes.iter().all(|byte| char::from(*byte) <= last).then(|| text::from_latin1(bytes).into());
            }
            Self::Utf16 { has_mark: true, .. } => return Some(encoding_rs::UTF_16LE.decode(bytes).0),
            Self::Utf16 { is_big_endian: true, .. } => encoding_rs::UTF_16BE,
            Self::Utf16 { .. } => encoding_rs::UTF_16LE,
            Self::Other(encoding) => encoding,
        };
        encoding.decode_without_bom_handling_and_without_replacement(bytes)
    }
}

fn is_url_safe(call: &Call) -> Result<bool> {
    match call.given("urlsafe") {
        Some(flag) if !call.dialect().newest_builtins => Err(call.refuse(flag, "has no `urlsafe` in this version")),
        _ => call.flag("urlsafe"),
    }
}

fn b64encode(call: &Call) -> Result<Value> {
    let bytes = match &call.value {
        Value::Bytes(bytes) => bytes.to_vec(),
        value => Encoding::of(call)?
            .encode(&value.to_shared_text())
            .ok_or_else(|| call.refuse(value, "cannot write this text in that encoding"))?,
    };
    call.budget().text_size(bytes.len() / 3 * 4)?;
    call.budget().spend(bytes.len() / 48)?;
    Ok(if is_url_safe(call)? {
        general_purpose::URL_SAFE.encode(bytes)
    } else {
        general_purpose::STANDARD.encode(bytes)
    }
    .into())
}

/// As in Python, what is not Base64 is passed over, but the padding must be there. What is not text stays bytes.
fn b64decode(call: &Call) -> Result<Value> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
    let (is_url_safe, input) = (is_url_safe(call)?, bytes_of(&call.value));
    call.budget().spend(input.len() / 64)?;
    let (mut digits, mut padding) = (Vec::new(), 0);
    for byte in input.iter() {
        let digit = match byte {
            b'=' if digits.len() % 4 >= 2 => {
                padding += 1;
                if digits.len() % 4 + padding >= 4 && !call.dialect().newest_builtins {
                    break;
                }
                continue;
            }
            b'-' if is_url_safe => b'+',
            b'_' if is_url_safe => b'/',
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' => *byte,
            _ => continue,
        };
        digits.push(digit);
        padding = 0;
    }
    let is_padded = digits.len() % 4 == 0 || digits.len() % 4 + padding >= 4;
    let bytes = LENIENT.decode(&digits).ok().filter(|_| is_padded);
    let bytes = bytes
        .ok_or_else(|| call.refuse(&call.value, "needs Base64, but this is cut short or lacks its `=` padding"))?;
    Ok(Encoding::of(call)?.decode(&bytes).map_or_else(|| Value::Bytes(bytes[..].into()), |text| Value::from(&*text)))
}

fn digest(call: &Call, algorithm: &str) -> Result<Value> {
    let bytes = bytes_of(&call.value);
    call.budget().spend(bytes.len() / 64)?;
    Ok(Value::from(match algorithm.to_lowercase().as_str() {
        "md5" => hex::encode(Md5::digest(bytes)),
        "sha1" | "sha-1" => hex::encode(Sha1::digest(bytes)),
        "sha224" | "sha-224" => hex::encode(Sha224::digest(bytes)),
        "sha256" | "sha-256" => hex::encode(Sha256::digest(bytes)),
        "sha384" | "sha-384" => hex::encode(Sha384::digest(bytes)),
        "sha512" | "sha-512" => hex::encode(Sha512::digest(bytes)),
        "sha512_224" => hex::encode(Sha512_224::digest(bytes)),
        "sha512_256" => hex::encode(Sha512_256::digest(bytes)),
        other @ ("sha3_224" | "sha3_256" | "sha3_384" | "sha3_512" | "blake2b" | "blake2s" | "ripemd160" | "sm3") => {
            return Ok(call.host.unsupported(&format!("filter hash with {other}")));
        }
        _ => return Err(call.refuse(&algorithm.into(), "does not know this algorithm")),
    }))
}

fn to_uuid(call: &Call) -> Result<Value> {
    let digits = call.text("namespace")?.replace("urn:", "").replace("uuid:", "").replace(['{', '}', '-'], "");
    let namespace = hex::decode(digits).ok().filter(|bytes| bytes.len() == 16);
    let namespace = namespace.ok_or_else(|| call.refuse(call.arg("namespace"), "needs a UUID for `namespace`"))?;
    let mut bytes = Sha1::new().chain_update(namespace).chain_update(bytes_of(&call.value)).finalize();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x50, bytes[8] & 0x3f | 0x80);
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-").into())
}
