//! The types that YAML 1.1 gives to unquoted text: `yes`, `0755`, `1:30`, `2024-02-29`.

use std::rc::Rc;

use num_bigint::BigInt;

use crate::source::{Budget, Error, ErrorKind, Result};
use crate::value::{Date, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScalarType {
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    /// `<<`, which means something only as a key.
    Merge,
    /// `=`, which PyYAML can read only as a key.
    Default,
    Text,
}

impl ScalarType {
    /// The type of an unquoted scalar.
    pub fn of(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Self::Bool,
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Self::Bool,
            "<<" => Self::Merge,
            "=" => Self::Default,
            _ if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) => Self::Text,
            _ if is_int(without_sign(text)) => Self::Int,
            _ if is_float(text) => Self::Float,
            _ if Timestamp::scan(text).is_some_and(|stamp| stamp.time.is_some() || text.len() == 10) => Self::Timestamp,
            _ => Self::Text,
        }
    }

    /// The type that a tag such as `!!int` names.
    pub fn tagged(name: &str) -> Option<Self> {
        Some(match name {
            "null" => Self::Null,
            "bool" => Self::Bool,
            "int" => Self::Int,
            "float" => Self::Float,
            "timestamp" => Self::Timestamp,
            "str" | "python/unicode" => Self::Text,
            _ => return None,
        })
    }

    pub fn read(self, text: &str, budget: &Budget) -> Result<Value> {
        let (value, wanted) = match self {
            Self::Text => return Ok(text.into()),
            Self::Null => return Ok(Value::None),
            Self::Bool => (boolean(text).map(Value::Bool), "a boolean, but is neither true nor false"),
            Self::Int => {
                budget.integer_bits(text.len())?;
                (integer(text), "an integer, but is not a valid one")
            }
            Self::Float => (float(text).map(Value::Float), "a number, but is not a valid one"),
            Self::Timestamp => (Timestamp::scan(text).and_then(Timestamp::value), "a date, but there is no such date"),
            Self::Merge | Self::Default => (None, "a special key, so it cannot be a value"),
        };
        value.ok_or_else(|| {
            Error::new(ErrorKind::YamlSyntax, format!("YAML reads this as {wanted}")).help("put it in quotes")
        })
    }
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

/// Whether there are only digits and underscores, or nothing.
fn only_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c == '_' || c.is_digit(radix))
}

/// Digits, and perhaps further places in base 60: `1:30:00`.
fn is_whole_number(text: &str) -> bool {
    let mut places = text.split(':');
    places.next().is_some_and(|first| first.starts_with(|c: char| c.is_ascii_digit()) && only_digits(first, 10))
        && places.all(|place| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

/// The digits of an unsigned integer, and their base.
fn radix_of(text: &str) -> (&str, u32) {
    match text.as_bytes() {
        [b'0', b'b', _, ..] => (&text[2..], 2),
        [b'0', b'x', _, ..] => (&text[2..], 16),
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    }
}

fn is_int(text: &str) -> bool {
    match radix_of(text) {
        (digits, 10) => is_whole_number(digits),
        (digits, radix) => only_digits(digits, radix),
    }
}

fn is_float(text: &str) -> bool {
    let unsigned = without_sign(text);
    let Some((whole, rest)) = unsigned.split_once('.') else { return false };
    let (fraction, exponent) =
        rest.split_once(['e', 'E']).map_or((rest, None), |(before, after)| (before, Some(after)));
    let is_exponent = |exponent: &str| {
        let digits = exponent.strip_prefix(['-', '+']).unwrap_or("");
        !whole.contains(':') && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let starts_well = if whole.is_empty() {
        text == unsigned && fraction.starts_with(|c: char| c.is_ascii_digit())
    } else {
        is_whole_number(whole)
    };
    matches!(unsigned, ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
        || (starts_well && only_digits(fraction, 10) && exponent.is_none_or(is_exponent))
}

fn boolean(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_true = is_among(["yes", "true", "on"]);
    (is_true || is_among(["no", "false", "off"])).then_some(is_true)
}

fn integer(text: &str) -> Option<Value> {
    let bare = without_sign(text).replace('_', "");
    let (digits, radix) = radix_of(&bare);
    let mut places = digits.split(':').map(|place| BigInt::parse_bytes(place.as_bytes(), radix));
    let size = places.try_fold(BigInt::ZERO, |total, place| Some(total * 60 + place?))?;
    Some(Value::from(if text.starts_with('-') { -size } else { size }))
}

fn float(text: &str) -> Option<f64> {
    let bare = without_sign(text).replace('_', "").to_lowercase();
    let size = match &*bare {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => bare.split(':').try_fold(0.0, |total, place| Some(total * 60.0 + place.parse::<f64>().ok()?))?,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

/// The fields of text that has the shape of a date, which need not exist.
struct Timestamp {
    date: [u32; 3],
    /// Hours, minutes, seconds and microseconds.
    time: Option<[u32; 4]>,
    offset: Option<i32>,
}

impl Timestamp {
    fn scan(text: &str) -> Option<Self> {
        let rest = &mut { text };
        let date = [field(rest, "", 4, 4)?, field(rest, "-", 1, 2)?, field(rest, "-", 1, 2)?];
        if rest.is_empty() {
            return Some(Self { date, time: None, offset: None });
        }
        *rest = rest.strip_prefix(['T', 't']).unwrap_or(rest.trim_start_matches([' ', '\t']));
        let mut time = [field(rest, "", 1, 2)?, field(rest, ":", 2, 2)?, field(rest, ":", 2, 2)?, 0];
        if let Some(fraction) = rest.strip_prefix('.') {
            *rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
            time[3] = format!("{:0<6.6}", &fraction[..fraction.len() - rest.len()]).parse().ok()?;
        }
        let offset = match rest.trim_start_matches([' ', '\t']) {
            "" => None,
            "Z" => Some(0),
            zone => {
                *rest = zone.strip_prefix(['-', '+'])?;
                let hours = field(rest, "", 1, 2)?;
                let minutes = if rest.is_empty() { 0 } else { field(rest, ":", 2, 2).filter(|_| rest.is_empty())? };
                Some((hours * 3600 + minutes * 60) as i32 * if zone.starts_with('-') { -1 } else { 1 })
            }
        };
        Some(Self { date, time: Some(time), offset })
    }

    fn value(self) -> Option<Value> {
        let [year, month, day] = self.date;
        let mut date = Date::from_parts(year.into(), month, day)?;
        if let Some([hours, minutes, seconds, micros]) = self.time {
            if hours > 23 || minutes > 59 || seconds > 59 || self.offset.is_some_and(|offset| offset.abs() >= 86_400) {
                return None;
            }
            date.time = Some(i64::from(hours * 3600 + minutes * 60 + seconds) * 1_000_000 + i64::from(micros));
            date.offset = self.offset;
        }
        Some(Value::Date(Rc::new(date)))
    }
}

/// Takes `before` and then a number of `fewest` to `most` digits from the front of `rest`.
fn field(rest: &mut &str, before: &str, fewest: usize, most: usize) -> Option<u32> {
    let text = rest.strip_prefix(before)?;
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    *rest = &text[digits..];
    text[..digits].parse().ok().filter(|_| (fewest..=most).contains(&digits))
}
