//! Password hashes, as `crypt` writes them. They are slow by design, so one that the run cannot afford is unknown.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose};
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value};
use md5::{Digest, Md5};

use super::encodings::bytes_of;
use crate::partly_known::unknowable;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[Builtin::new(
    "password_hash",
    &["hashtype='sha512'", "salt=None", "salt_size=None", "rounds=None", "ident=None"],
    password_hash,
    "An MD5, SHA-256, SHA-512 or bcrypt password hash; unknown without `salt`.",
)
.gives(Kind::Text)];

const DIGITS: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

#[derive(Clone, Copy, PartialEq, Eq)]
enum HashScheme {
    Md5,
    Sha256,
    Sha512,
    Bcrypt,
}

/// Whether passlib, which ansible-core 2.18 falls back on, has a family of schemes that this one belongs to.
fn is_passlib_scheme(name: &str) -> bool {
    name.ends_with("_crypt")
        || "argon2 atlassian bcrypt bigcrypt bsd crypt16 cta django dlitz fshp grub hex ldap lmhash mssql mysql nthash
            pbkdf2 phpass plaintext roundup scram scrypt"
            .split_whitespace()
            .any(|family| name.starts_with(family))
}

fn password_hash(call: &BuiltinCall) -> Result<Value> {
    if !matches!(call.value, Value::Str(_) | Value::Bytes(_)) {
        return Err(call.wrong_type(&call.value, "a string"));
    }
    let (scheme, salt_lengths, allowed_rounds, usual_rounds) = match call.text("hashtype")? {
        "md5" | "md5_crypt" => (HashScheme::Md5, 1..=8, 0..=u32::MAX, 1000),
        "sha256" | "sha256_crypt" => (HashScheme::Sha256, 1..=16, 1000..=999_999_999, 535_000),
        "sha512" | "sha512_crypt" => (HashScheme::Sha512, 1..=16, 1000..=999_999_999, 656_000),
        "blowfish" | "bcrypt" => (HashScheme::Bcrypt, 22..=22, 4..=31, 12),
        other if is_passlib_scheme(other) && !call.dialect().limits_hash_schemes => {
            return Ok(call.host.unsupported(&format!("filter password_hash with {other}")));
        }
        _ => return Err(call.refuse(call.arg("hashtype"), "takes md5, sha256, sha512 or bcrypt")),
    };
    let asked_rounds = if call.flag("rounds")? { Some(call.int("rounds")?.try_into().unwrap_or(0)) } else { None };
    if asked_rounds.is_some_and(|rounds| !allowed_rounds.contains(&rounds)) {
        return Err(call.refuse(
            call.arg("rounds"),
            &format!("needs {} to {} rounds", allowed_rounds.start(), allowed_rounds.end()),
        ));
    }
    if !call.flag("salt")? {
        call.given("salt_size").map(|_| call.int("salt_size")).transpose()?;
        return Ok(unknowable("password_hash", Kind::Text));
    }
    let (password, salt) = (bytes_of(&call.value), call.arg("salt").to_text());
    if !salt_lengths.contains(&salt.len()) || !salt.bytes().all(|byte| DIGITS.contains(&byte)) {
        let length = if scheme == HashScheme::Bcrypt { "exactly" } else { "at most" };
        return Err(call.refuse(
            call.arg("salt"),
            &format!("needs a salt of {length} {} letters, digits, `.` and `/`", salt_lengths.end()),
        ));
    }
    let is_plain = call.dialect().few_hash_rounds && scheme != HashScheme::Bcrypt;
    let rounds = asked_rounds.unwrap_or(if is_plain { 5000 } else { usual_rounds });
    let steps = match scheme {
        HashScheme::Bcrypt => 400_u64 << rounds,
        HashScheme::Md5 => 1000 * (1 + password.len() as u64 / 32),
        _ => (u64::from(rounds) + password.len() as u64) * (2 + password.len() as u64 / 32),
    };
    if !call.budget().spend_if_plentiful(steps / 3) {
        return Ok(call.host.unsupported("filter password_hash (past what the `work` limit allows)"));
    }
    let names_rounds = if is_plain { asked_rounds.is_some() } else { rounds != 5000 };
    let hash = match scheme {
        HashScheme::Md5 => Some(format!("$1${salt}${}", md5_crypt(&password, salt.as_bytes()))),
        HashScheme::Bcrypt => bcrypt(&password, &salt, rounds, call.optional_text("ident")?.unwrap_or("2b")),
        _ => sha_crypt(scheme, &password, &salt, rounds, names_rounds),
    };
    hash.map(Value::from).ok_or_else(|| call.refuse(call.arg("ident"), "takes 2a, 2b or 2y as `ident`"))
}

fn bcrypt(password: &[u8], salt: &str, cost: u32, ident: &str) -> Option<String> {
    let lenient =
        GeneralPurpose::new(&base64::alphabet::BCRYPT, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
    let version = match ident {
        "2a" => bcrypt::Version::TwoA,
        "2b" => bcrypt::Version::TwoB,
        "2y" => bcrypt::Version::TwoY,
        _ => return None,
    };
    Some(
        bcrypt::hash_with_salt(password, cost, lenient.decode(salt).ok()?.try_into().ok()?)
            .ok()?
            .format_for_version(version),
    )
}

/// `crypt`'s Base64: the digest's bytes in the given order, three at a time, lowest bits first.
fn encode(digest: &[u8], order: impl IntoIterator<Item = usize>) -> String {
    let bytes: Vec<_> = order.into_iter().map(|at| digest[at]).collect();
    let digits = bytes.chunks(3).flat_map(|group| {
        let bits = group.iter().fold(0, |bits, byte| bits << 8 | usize::from(*byte));
        (0..=group.len()).map(move |place| char::from(DIGITS[bits >> (6 * place) & 63]))
    });
    digits.collect()
}

fn sha_crypt(scheme: HashScheme, password: &[u8], salt: &str, rounds: u32, names_rounds: bool) -> Option<String> {
    let parameters = sha_crypt::Params::new(rounds).ok()?;
    let (id, hash) = if scheme == HashScheme::Sha512 {
        let order = (0..21).flat_map(|group| (0..3).map(move |place| group + 21 * ((group + place) % 3)));
        (6, encode(&sha_crypt::sha512_crypt(password, salt.as_bytes(), parameters), order.chain([63])))
    } else {
        let order = (0..10).flat_map(|group| (0..3).map(move |place| group + 10 * ((2 * group + place) % 3)));
        (5, encode(&sha_crypt::sha256_crypt(password, salt.as_bytes(), parameters), order.chain([31, 30])))
    };
    Some(if names_rounds { format!("${id}$rounds={rounds}${salt}${hash}") } else { format!("${id}${salt}${hash}") })
}

fn md5_crypt(password: &[u8], salt: &[u8]) -> String {
    let alternate = Md5::digest([password, salt, password].concat());
    let mut start = [password, b"$1$", salt].concat();
    start.extend(alternate.iter().cycle().take(password.len()));
    let length_bits = std::iter::successors(Some(password.len()), |bits| Some(bits / 2)).take_while(|bits| *bits > 0);
    start.extend(length_bits.map(|bits| if bits % 2 == 1 { 0 } else { password[0] }));
    let mut digest = Md5::digest(start);
    for round in 0..1000 {
        let (first, last) = if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        let unless_multiple = |divisor: u32, bytes| if round % divisor == 0 { &[][..] } else { bytes };
        digest = Md5::digest([first, unless_multiple(3, salt), unless_multiple(7, password), last].concat());
    }
    encode(&digest, [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11])
}
