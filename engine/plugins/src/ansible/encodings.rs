//! Filters that encode, decode and digest text.

use std::borrow::Cow;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use kjinja_core::source::Result;
use kjinja_core::value::{Codec, Kind, Value};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512, Sha512_224, Sha512_256};

use crate::{Builtin, BuiltinCall};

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
pub(crate) fn text_of(value: &Value) -> Rc<str> {
    if let Value::Bytes(bytes) = value { String::from_utf8_lossy(bytes).into() } else { value.to_shared_text() }
}

pub(crate) fn bytes_of(value: &Value) -> Cow<'_, [u8]> {
    match value {
        Value::Bytes(bytes) => Cow::Borrowed(bytes),
        Value::Str(text) => Cow::Borrowed(text.as_bytes()),
        _ => Cow::Owned(value.to_text().into_bytes()),
    }
}

/// Works with the named encoding. One that kjinja lacks is counted.
pub(crate) fn in_encoding(call: &BuiltinCall, name: &str, work: impl FnOnce(Codec) -> Result<Value>) -> Result<Value> {
    Codec::named(name)?.map_or_else(|| Ok(call.host.unsupported(&format!("encoding {name}"))), work)
}

fn is_url_safe(call: &BuiltinCall) -> Result<bool> {
    match call.given("urlsafe") {
        Some(flag) if !call.dialect().has_urlsafe_base64 => Err(call.refuse(flag, "has no `urlsafe` in this version")),
        _ => call.flag("urlsafe"),
    }
}

fn b64encode(call: &BuiltinCall) -> Result<Value> {
    if let Value::Bytes(bytes) = &call.value {
        return base64_of(call, bytes);
    }
    in_encoding(call, call.text("encoding")?, |codec| {
        let bytes = codec.encode(&call.value.to_shared_text(), None);
        base64_of(call, &bytes.ok_or_else(|| call.refuse(&call.value, "cannot write this text in that encoding"))?)
    })
}

fn base64_of(call: &BuiltinCall, bytes: &[u8]) -> Result<Value> {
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
fn b64decode(call: &BuiltinCall) -> Result<Value> {
    const LENIENT: GeneralPurpose =
        GeneralPurpose::new(&base64::alphabet::STANDARD, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
    let (is_url_safe, input) = (is_url_safe(call)?, bytes_of(&call.value));
    call.budget().spend_on_text(input.len())?;
    let (mut digits, mut padding) = (Vec::new(), 0);
    for byte in input.iter() {
        let digit = match byte {
            b'=' if digits.len() % 4 >= 2 => {
                padding += 1;
                if digits.len() % 4 + padding >= 4 && !call.dialect().decodes_past_padding {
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
    in_encoding(call, call.text("encoding")?, |codec| {
        Ok(codec.decode(&bytes, None).map_or_else(|| Value::Bytes(bytes[..].into()), Value::from))
    })
}

fn digest(call: &BuiltinCall, algorithm: &str) -> Result<Value> {
    let bytes = bytes_of(&call.value);
    call.budget().spend_on_text(bytes.len())?;
    Ok(Value::from(match algorithm.to_lowercase().as_str() {
        "md5" => hex::encode(Md5::digest(bytes)),
        "sha1" | "sha-1" => hex::encode(Sha1::digest(bytes)),
        "sha224" | "sha-224" => hex::encode(Sha224::digest(bytes)),
        "sha256" | "sha-256" => hex::encode(Sha256::digest(bytes)),
        "sha384" | "sha-384" => hex::encode(Sha384::digest(bytes)),
        "sha512" | "sha-512" => hex::encode(Sha512::digest(bytes)),
        "sha512_224" => hex::encode(Sha512_224::digest(bytes)),
        "sha512_256" => hex::encode(Sha512_256::digest(bytes)),
        "sha3_224" | "sha3-224" => hex::encode(sha3::Sha3_224::digest(bytes)),
        "sha3_256" | "sha3-256" => hex::encode(sha3::Sha3_256::digest(bytes)),
        "sha3_384" | "sha3-384" => hex::encode(sha3::Sha3_384::digest(bytes)),
        "sha3_512" | "sha3-512" => hex::encode(sha3::Sha3_512::digest(bytes)),
        "blake2b" => hex::encode(blake2::Blake2b512::digest(bytes)),
        "blake2s" => hex::encode(blake2::Blake2s256::digest(bytes)),
        other @ ("ripemd160" | "sm3") => {
            return Ok(call.host.unsupported(&format!("filter hash with {other}")));
        }
        _ => return Err(call.refuse(&algorithm.into(), "does not know this algorithm")),
    }))
}

fn to_uuid(call: &BuiltinCall) -> Result<Value> {
    let digits = call.text("namespace")?.replace("urn:", "").replace("uuid:", "").replace(['{', '}', '-'], "");
    let namespace = hex::decode(digits).ok().filter(|bytes| bytes.len() == 16);
    let namespace = namespace.ok_or_else(|| call.refuse(call.arg("namespace"), "needs a UUID for `namespace`"))?;
    let mut bytes = Sha1::new().chain_update(namespace).chain_update(bytes_of(&call.value)).finalize();
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x50, bytes[8] & 0x3f | 0x80);
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex::encode(&bytes[group])).join("-").into())
}
