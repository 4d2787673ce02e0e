//! Python's `int()`, `float()` and `round()`.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Pow};

use super::{Value, text};
use crate::source::{ErrorKind, Result};

/// Python refuses to read longer integers, because that takes quadratic time.
const MOST_DIGITS: usize = 4300;

/// Python's `int(text, base)`. Base 0 goes by the prefix.
pub fn parse_int(text: &str, base: u32) -> Option<Value> {
    let text = text.trim_matches(text::is_space);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let prefix = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    let (digits, radix) = match prefix {
        Some(radix) if base == 0 || base == radix => (unsigned[2..].strip_prefix('_').unwrap_or(&unsigned[2..]), radix),
        _ if base == 0 && unsigned.starts_with('0') && unsigned.contains(|c| !matches!(c, '0' | '_')) => return None,
        _ => (unsigned, if base == 0 { 10 } else { base }),
    };
    let is_group = |group: &str| !group.is_empty() && group.chars().all(|c| c.is_digit(radix));
    if !(2..=36).contains(&radix) || digits.len() > MOST_DIGITS || !digits.split('_').all(is_group) {
        return None;
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::from_str_radix(digits, radix) {
        Ok(number) => Some((number * sign).into()),
        Err(_) => Some((BigInt::parse_bytes(digits.as_bytes(), radix)? * sign).into()),
    }
}

/// Python's `float(text)`.
pub fn parse_float(text: &str) -> Option<f64> {
    let text = text.trim_matches(text::is_space);
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_grouped_well = text.match_indices('_').all(|(at, _)| is_digit(at.wrapping_sub(1)) && is_digit(at + 1));
    text.replace('_', "").parse().ok().filter(|_| is_grouped_well)
}

/// Drops a float's fraction.
pub fn truncate(number: f64) -> Result<Value> {
    let whole = BigInt::from_f64(number.trunc()).map(Value::from);
    whole.ok_or_else(|| Value::from(number).blame(ErrorKind::Value, "only a finite number can become an integer"))
}

/// A number as a float, for `user`.
pub fn to_float(value: &Value, user: &str) -> Result<f64> {
    match value.as_float() {
        Some(number) if number.is_infinite() && matches!(value, Value::Big(_)) => {
            Err(value.blame(ErrorKind::Value, "this integer is too large for a decimal number"))
        }
        Some(number) => Ok(number),
        None => Err(value.wrong_type(user, "a number")),
    }
}

/// Python's `round(number, digits)`: halves go to the even neighbour, and the type stays.
pub fn round(value: &Value, digits: i64) -> Option<Value> {
    let Value::Float(number) = *value else { return Some(round_integer(value.as_big()?, false, digits).into()) };
    let rounded = match (usize::try_from(digits), BigInt::from_f64(number.abs().trunc())) {
        (Ok(digits), _) => format!("{number:.*}", digits.min(400)).parse().ok()?,
        (_, Some(whole)) => Value::from(round_integer(whole, number.fract() != 0.0, digits)).as_float()?,
        (_, None) => number,
    };
    Some(f64::copysign(rounded, number).into())
}

fn round_integer(number: BigInt, has_fraction: bool, digits: i64) -> BigInt {
    if digits >= 0 {
        return number;
    }
    let unit: BigInt = BigInt::from(10).pow(digits.unsigned_abs().min(number.bits() + 1));
    let (units, rest) = number.div_mod_floor(&unit);
    let goes_up = match (rest * 2u8).cmp(&unit) {
        Ordering::Equal => has_fraction || units.is_odd(),
        side => side.is_gt(),
    };
    (units + u8::from(goes_up)) * unit
}

/// The exact order of two numbers; none if one is NaN or no number.
pub(super) fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Float(float), integer) => match BigInt::from_f64(float.trunc()) {
            Some(whole) => Some(whole.cmp(&integer.as_big()?).then(float.fract().partial_cmp(&0.0)?)),
            None => float.partial_cmp(&0.0),
        },
        (_, Value::Float(_)) => order(b, a).map(Ordering::reverse),
        _ => Some(a.as_big()?.cmp(&b.as_big()?)),
    }
}
