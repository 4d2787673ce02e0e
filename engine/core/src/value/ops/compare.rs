//! Truth, equality, order and membership.

use std::cmp::Ordering;

use super::{check_key, materialize};
use crate::source::{Error, ErrorKind, Result, sorted_positions};
use crate::value::{Duration, Holds, Kind, List, ListKind, Truth, Unknown, Value, attempt, number};

pub fn truth(value: &Value) -> Result<Truth> {
    let is_true = match value {
        Value::None => false,
        Value::Bool(flag) => *flag,
        Value::Int(number) => *number != 0,
        Value::Float(number) => *number != 0.0,
        Value::Str(text) => !text.is_empty(),
        Value::Bytes(bytes) => !bytes.is_empty(),
        Value::List(list) => !list.is_empty(),
        Value::Dict(dict) => !dict.is_empty(),
        Value::Big(_) | Value::Date(_) | Value::Pending(_) => true,
        Value::Object(object) => object.is_mapping() || value.as_object() != Some(&Duration { micros: 0 }),
        Value::Undefined(_) if value.is_blank() => false,
        Value::Undefined(undefined) => return Err(undefined.error()),
        Value::Unknown(unknown) => unknown.kind == Some(Kind::Date) || unknown.known_parts().any(|it| !it.is_empty()),
    };
    match value.doubt() {
        Some(doubt) if !is_true => usually(doubt, value, value, |usual, _| truth(usual)),
        _ => Ok(is_true.into()),
    }
}

/// The truth of a value that is known.
pub fn is_true(value: &Value) -> Result<bool> {
    Ok(truth(value)?.usual().unwrap_or(false))
}

/// An uncertain answer, with the one that the usual values give.
fn usually(doubt: &Unknown, a: &Value, b: &Value, ask: impl FnOnce(&Value, &Value) -> Result<Truth>) -> Result<Truth> {
    let usual = match a.usual_shape().zip(b.usual_shape()) {
        Some((a, b)) => attempt(ask(&a, &b))?,
        None => None,
    };
    Ok(doubt.maybe(usual.and_then(|answer| answer.usual())))
}

/// Whether `==` on the values themselves gives Python's answer.
fn is_plain(value: &Value) -> bool {
    !value.holds().any(Holds::UNKNOWN | Holds::UNDEFINED | Holds::OBJECT)
}

fn is_numeric(kind: Option<Kind>) -> bool {
    matches!(kind, Some(Kind::Bool | Kind::Int | Kind::Float))
}

pub fn equals(a: &Value, b: &Value) -> Result<Truth> {
    if is_plain(a) && is_plain(b) {
        return Ok((a == b).into());
    }
    if a.is_blank() || b.is_blank() {
        return Ok((a.is_blank() && b.is_blank()).into());
    }
    if are_certainly_different(a.defined()?, b.defined()?) || are_certainly_different(b, a) {
        return Ok(Truth::No);
    }
    if let Some(doubt) = a.doubt().or(b.doubt()) {
        return usually(doubt, a, b, equals);
    }
    match (a, b) {
        (Value::List(a), Value::List(b)) if a.kind.is_like(b.kind) && a.len() == b.len() => {
            all(a.iter().zip(b.iter()).map(|(a, b)| equals(a, b)))
        }
        (Value::Dict(a), Value::Dict(b)) if a.len() == b.len() => {
            all(a.iter().map(|(key, a)| b.get(key).map_or(Ok(Truth::No), |b| equals(a, b))))
        }
        _ if !a.is_same(b) && a.as_mapping_object().or(b.as_mapping_object()).is_some() => {
            equals(&materialize(a)?, &materialize(b)?)
        }
        _ => Ok((a == b).into()),
    }
}

fn are_certainly_different(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Unknown(partial), Value::Str(text)) if !partial.could_be(text) => true,
        (Value::Unknown(a), Value::Unknown(b)) if a.starts_with(b.head()) == Some(false) => true,
        (Value::List(open), Value::List(closed)) => closed.rest().is_none() && open.len() > closed.len(),
        (Value::Dict(open), Value::Dict(closed)) => closed.rest().is_none() && open.len() > closed.len(),
        _ => a.kind().zip(b.kind()).is_some_and(|(x, y)| x != y) && !(is_numeric(a.kind()) && is_numeric(b.kind())),
    }
}

fn all(answers: impl Iterator<Item = Result<Truth>>) -> Result<Truth> {
    let mut so_far = Truth::Yes;
    for answer in answers {
        so_far = so_far.and(answer?);
        if so_far.known() == Some(false) {
            break;
        }
    }
    Ok(so_far)
}

pub fn less(a: &Value, b: &Value) -> Result<Truth> {
    is_ordered(a, b, Ordering::is_lt)
}

pub fn less_or_equal(a: &Value, b: &Value) -> Result<Truth> {
    is_ordered(a, b, Ordering::is_le)
}

fn is_ordered(a: &Value, b: &Value, accepts: fn(Ordering) -> bool) -> Result<Truth> {
    let Some(unknown) = a.defined()?.first_unknown().or(b.defined()?.first_unknown()) else {
        return Ok(partial_order(a, b)?.is_some_and(accepts).into());
    };
    let usual = a.usual().zip(b.usual()).and_then(|(a, b)| partial_order(&a, &b).ok());
    Ok(unknown.maybe(usual.map(|order| order.is_some_and(accepts))))
}

/// The order of two known values. Those that are neither less nor greater, such as NaN, count as equal.
pub fn order(a: &Value, b: &Value) -> Result<Ordering> {
    Ok(partial_order(a, b)?.unwrap_or(Ordering::Equal))
}

fn partial_order(a: &Value, b: &Value) -> Result<Option<Ordering>> {
    Ok(match (a, b) {
        (Value::Str(a), Value::Str(b)) => Some(a.cmp(b)),
        (Value::Bytes(a), Value::Bytes(b)) => Some(a.cmp(b)),
        _ if is_numeric(a.kind()) && is_numeric(b.kind()) => number::order(a, b),
        (Value::Date(a), Value::Date(b)) if a.instant().0 == b.instant().0 => Some(a.instant().cmp(&b.instant())),
        (Value::List(a), Value::List(b)) if a.kind.is_set_like() && b.kind.is_set_like() => {
            let (smaller, larger) = if a.len() <= b.len() { (a, b) } else { (b, a) };
            smaller.iter().all(|item| larger.position(item).is_some()).then(|| a.len().cmp(&b.len()))
        }
        (Value::List(a), Value::List(b)) if a.kind.is_like(b.kind) && a.kind.is_indexed() => {
            match a.iter().zip(b.iter()).find(|(a, b)| a != b) {
                Some((a, b)) => partial_order(a, b)?,
                None => Some(a.len().cmp(&b.len())),
            }
        }
        _ if let Some((a, b)) = a.as_object::<Duration>().zip(b.as_object()) => Some(a.cmp(b)),
        _ => return Err(unordered(a.defined()?, b.defined()?)),
    })
}

#[cold]
fn unordered(a: &Value, b: &Value) -> Error {
    let (culprit, other) = if is_numeric(a.kind()) || b.is_none() { (b, a) } else { (a, b) };
    let message = format!("cannot compare {} with {} by size", culprit.describe(), other.describe());
    let error = culprit.blame(ErrorKind::Type, message);
    if culprit.as_str().is_some() && is_numeric(other.kind()) {
        return error.help("turn the string into a number with `| int` or `| float`");
    }
    error
}

/// Python's `sorted`.
pub fn sorted(items: Vec<Value>, key_of: impl Fn(&Value) -> Result<Value>, reverse: bool) -> Result<Vec<Value>> {
    let keyed = items.into_iter().map(|item| Ok((key_of(&item)?, item))).collect::<Result<_>>()?;
    Ok(sorted_by_keys(keyed, reverse)?.into_iter().map(|(_, item)| item).collect())
}

/// Sorts pairs of a key and an item.
pub fn sorted_by_keys(items: Vec<(Value, Value)>, reverse: bool) -> Result<Vec<(Value, Value)>> {
    let goes_first = if reverse { Ordering::Greater } else { Ordering::Less };
    let positions = sorted_positions(items.len(), &|a, b| Ok(order(&items[a].0, &items[b].0)? == goes_first))?;
    Ok(positions.into_iter().map(|at| items[at].clone()).collect())
}

/// `item in container`.
pub fn contains(container: &Value, item: &Value) -> Result<Truth> {
    let found = match (container.defined()?, item) {
        (Value::List(list), _) => list_contains(list, item)?,
        (Value::Unknown(partial), Value::Str(text)) => partial.known_parts().any(|it| it.contains(&**text)).into(),
        (Value::Unknown(_), _) => Truth::No,
        (Value::Dict(dict), _) if dict.is_empty() && item.has_unknown() => Truth::No,
        _ if let Some(unknown) = item.as_unknown() => return usually(unknown, container, item, contains),
        (Value::Dict(dict), _) => {
            check_key(item)?;
            dict.get(item).map_or(Truth::No, |entry| entry.as_unknown().map_or(Truth::Yes, |it| it.is_defined()))
        }
        (Value::Object(object), _) if object.is_mapping() => object.has(item.defined()?)?,
        (Value::Str(text), Value::Str(part)) => text.contains(&**part).into(),
        (Value::Str(_), _) => {
            let message = format!("`in` looks only for a string inside a string, but got {}", item.describe());
            return Err(item.blame(ErrorKind::Type, message));
        }
        (Value::Bytes(bytes), Value::Bytes(part)) => {
            (part.is_empty() || bytes.windows(part.len()).any(|window| window == &**part)).into()
        }
        (Value::Bytes(bytes), _) => match item.as_int().and_then(|byte| u8::try_from(byte).ok()) {
            Some(byte) => bytes.contains(&byte).into(),
            None => return Err(item.wrong_type("in", "bytes to look for in bytes")),
        },
        _ => return Err(container.wrong_type("in", "a list, a dict or a string to look in")),
    };
    match container.doubt() {
        Some(doubt) if found.known() != Some(true) => usually(doubt, container, item, contains),
        _ => Ok(found),
    }
}

fn list_contains(list: &List, item: &Value) -> Result<Truth> {
    if matches!(list.kind, ListKind::Set | ListKind::DictKeys) {
        check_key(item)?;
    }
    if is_plain(item) && !list.holds().any(Holds::UNDEFINED | Holds::OBJECT) {
        let is_there = list.position(item).is_some();
        if is_there || !list.holds().any(Holds::UNKNOWN) {
            return Ok(is_there.into());
        }
    }
    Ok(!all(list.iter().map(|candidate| Ok(!equals(candidate, item)?)))?)
}

/// The work of a comparison, which builds nothing and so is quick for its size.
pub fn steps_to_compare(a: &Value, b: &Value) -> usize {
    a.holds().weight().min(b.holds().weight()) / 8
}

/// The work of [`contains`]. A dict finds its keys by their hash, and so does a list that is often searched for text.
pub fn steps_to_search(container: &Value, item: &Value) -> usize {
    match (container, item) {
        (Value::Dict(_), _) | (Value::List(_), Value::Str(_)) => item.holds().weight() / 8,
        _ => container.holds().weight() / 8,
    }
}
