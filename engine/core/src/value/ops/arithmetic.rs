//! `+ - * / // % **` on numbers, text, lists and dates.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use super::{concat, iterate, set_of};
use crate::source::{Budget, Error, ErrorKind, Result};
use crate::value::Growth;
use crate::value::{Duration, Kind, List, ListKind, Unknown, Value, attempt, format, lift, markup, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
}

use Operator::{Add, Divide, FloorDivide, Modulo, Multiply, Power, Subtract};

impl Operator {
    pub fn symbol(self) -> &'static str {
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            FloorDivide => "//",
            Modulo => "%",
            Power => "**",
        }
    }
}

pub fn binary(operator: Operator, a: &Value, b: &Value, budget: &Budget) -> Result<Value> {
    if let (Modulo, Value::Str(_)) = (operator, a) {
        return format::percent(a, b, budget);
    }
    let (a, b) = (a.defined()?, b.defined()?);
    if let Some(doubt) = a.doubt().or(b.doubt()) {
        return with_unknown(operator, a, b, doubt, budget);
    }
    if let (Value::Int(x), Value::Int(y)) = (a, b)
        && let Some(result) = small_integers(operator, *x, *y)
    {
        return Ok(result.into());
    }
    if let Some((x, y)) = a.as_big().zip(b.as_big()) {
        return integers(operator, x, y, budget);
    }
    if a.as_float().is_some() && b.as_float().is_some() {
        return floats(operator, number::to_float(a, operator.symbol())?, number::to_float(b, operator.symbol())?);
    }
    match sequences(operator, a, b, budget)? {
        Some(result) => Ok(result),
        None => times(operator, a, b).ok_or_else(|| mismatch(operator, a, b)),
    }
}

fn with_unknown(operator: Operator, a: &Value, b: &Value, doubt: &Unknown, budget: &Budget) -> Result<Value> {
    let usual = match a.usual_shape().zip(b.usual_shape()) {
        Some((a, b)) => attempt(binary(operator, &a, &b, budget))?,
        None => None,
    };
    let both_may_be = |kind| {
        [a, b].iter().any(|side| side.kind() == Some(kind))
            && [a, b].iter().all(|side| side.kind() == Some(kind) || side.as_unknown().is_some())
    };
    if operator == Add && both_may_be(Kind::List) {
        let known = [a, b].into_iter().filter_map(Value::as_list).map(|list| &list[..]).collect::<Vec<_>>();
        return Ok(joined(&known, ListKind::List, budget)?.opened(doubt, usual));
    }
    if operator == Add
        && both_may_be(Kind::Text)
        && let Value::Unknown(text) = concat(&[a.clone(), b.clone()])?
    {
        budget.text_size(text.known_parts().map(str::len).sum::<usize>() + text.parts.len())?;
        return Ok((*text).clone().usually(usual).into());
    }
    let kind = match (operator, a.kind(), b.kind()) {
        (Divide, Some(Kind::Int | Kind::Float), _) => Some(Kind::Float),
        (Add | Subtract | Multiply | FloorDivide | Modulo, Some(Kind::Int), Some(Kind::Int)) => Some(Kind::Int),
        (_, Some(Kind::Float), _) | (_, Some(Kind::Int), Some(Kind::Float)) => Some(Kind::Float),
        (Multiply | Modulo, Some(Kind::Text), _) => Some(Kind::Text),
        _ => None,
    };
    Ok(doubt.derived().of_kind(kind).usually(usual).into())
}

fn small_integers(operator: Operator, a: i64, b: i64) -> Option<i64> {
    match operator {
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        FloorDivide if b > 0 => Some(a.div_euclid(b)),
        Modulo if b > 0 => Some(a.rem_euclid(b)),
        _ => None,
    }
}

fn integers(operator: Operator, a: BigInt, b: BigInt, budget: &Budget) -> Result<Value> {
    let allow = |bits: u64| {
        let bits = usize::try_from(bits).unwrap_or(usize::MAX);
        budget.integer_bits(bits).and_then(|()| budget.spend(bits / 64))
    };
    allow(if operator == Multiply { a.bits() + b.bits() } else { a.bits().max(b.bits()) })?;
    Ok(match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        FloorDivide if !b.is_zero() => a.div_floor(&b),
        Modulo if !b.is_zero() => a.mod_floor(&b),
        Power if !b.is_negative() => {
            // 0, 1 and -1 stay small under any exponent; only its parity counts.
            let exponent = b.to_u64().unwrap_or(u64::MAX - u64::from(b.is_even()));
            allow(a.bits().saturating_sub(1).saturating_mul(exponent))?;
            a.pow(exponent)
        }
        _ => return floats(operator, number::to_float(&a.into(), "/")?, number::to_float(&b.into(), "/")?),
    }
    .into())
}

fn floats(operator: Operator, a: f64, b: f64) -> Result<Value> {
    let refuse = |message| Err(Error::new(ErrorKind::Value, message).about(&b.into()));
    // Python's remainder has the sign of the divisor.
    let remainder = || match a % b {
        0.0 => 0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Ok(Value::Float(match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide | FloorDivide | Modulo if b == 0.0 => return refuse("division by zero"),
        Divide => a / b,
        FloorDivide => {
            // Nearly whole already. A half, which only rounding leaves, goes down.
            let quotient = (a - a % b) / b - f64::from(remainder() != a % b);
            (quotient.floor() + f64::from(quotient - quotient.floor() > 0.5)).copysign(a / b)
        }
        Modulo => remainder(),
        Power if a.is_finite() && b.is_finite() && !a.powf(b).is_finite() => {
            return refuse("this power has no finite, real result");
        }
        Power => a.powf(b),
    }))
}

fn sequences(operator: Operator, a: &Value, b: &Value, budget: &Budget) -> Result<Option<Value>> {
    let allow = |bytes: usize| budget.allow_text(bytes);
    let is_joinable = |list: &List| list.kind == ListKind::List || list.kind.is_tuple();
    let is_set = |value: &Value| value.as_list().is_some_and(|list| list.kind.is_set_like());
    let is_view = |value: &Value| is_set(value) && value.as_list().is_some_and(|list| list.kind != ListKind::Set);
    let count = b.as_int().map(|count| usize::try_from(count.max(0)).unwrap_or(usize::MAX));
    Ok(Some(match (operator, a, b, count) {
        (Add, Value::Str(x), Value::Str(y), _) => {
            allow(x.len() + y.len())?;
            if markup::is_safe(a) || markup::is_safe(b) {
                markup::safe(&(markup::html(a) + &markup::html(b)))
            } else {
                [&**x, y].concat().into()
            }
        }
        (Add, Value::Bytes(x), Value::Bytes(y), _) => {
            allow(x.len() + y.len())?;
            [&**x, y].concat().as_slice().into()
        }
        (Add, Value::List(x), Value::List(y), _) if is_joinable(x) && x.kind.is_like(y.kind) => match () {
            () if y.is_empty() => a.clone(),
            () if x.is_empty() => b.clone(),
            () if x.kind == ListKind::List && Growth::suits(x.len(), y.len()) => Growth::appended(x, y, budget)?,
            () => joined(&[x, y], x.kind, budget)?,
        },
        (Multiply, Value::Str(text), _, Some(count)) => {
            allow(text.len().saturating_mul(count))?;
            markup::like(a, &text.repeat(count))
        }
        (Multiply, Value::Bytes(bytes), _, Some(count)) => {
            allow(bytes.len().saturating_mul(count))?;
            bytes.repeat(count).as_slice().into()
        }
        (Multiply, Value::List(list), _, Some(count)) if is_joinable(list) => {
            budget.items(list.len().saturating_mul(count))?;
            joined(&vec![&list[..]; if list.is_empty() { 0 } else { count }], list.kind, budget)?
        }
        (Multiply, Value::Int(_) | Value::Bool(_), _, None) => return sequences(operator, b, a, budget),
        (Subtract, ..) if is_view(a) || is_view(b) || (is_set(a) && is_set(b)) => {
            let (kept, removed) =
                (iterate(a, budget)?, iterate(&set_of(iterate(b, budget)?.iter().cloned())?, budget)?);
            set_of(kept.iter().filter(|item| removed.position(item).is_none()).cloned())?
        }
        _ => return Ok(None),
    }))
}

/// The lists, one after the other.
pub fn joined(lists: &[&[Value]], kind: ListKind, budget: &Budget) -> Result<Value> {
    let length = lists.iter().map(|list| list.len()).sum();
    budget.items(length)?;
    budget.spend(length)?;
    Ok(List::new(lists.concat(), if kind.is_tuple() { ListKind::Tuple } else { kind }, None).into())
}

/// Arithmetic on dates and time spans.
fn times(operator: Operator, a: &Value, b: &Value) -> Option<Value> {
    /// Python's limit is a billion days.
    const LONGEST: f64 = 8.64e19;
    let micros = |value: &Value| value.as_object::<Duration>().map(|span| span.micros);
    let span = |micros: i128| ((micros as f64).abs() < LONGEST).then(|| Duration { micros }.into());
    let scaled = |micros: f64| micros.is_finite().then(|| span(micros.round_ties_even() as i128))?;
    match (operator, a, b, micros(a), micros(b)) {
        (Subtract, Value::Date(a), Value::Date(b), ..) if a.instant().0 == b.instant().0 => {
            span(i128::from(a.instant().1) - i128::from(b.instant().1))
        }
        (Add, Value::Date(date), .., Some(by)) | (Add, _, Value::Date(date), Some(by), _) => {
            date.shifted(by).map(Value::from)
        }
        (Subtract, Value::Date(date), .., Some(by)) => date.shifted(-by).map(Value::from),
        (Add, .., Some(a), Some(b)) => span(a + b),
        (Subtract, .., Some(a), Some(b)) => span(a - b),
        (.., Some(_), Some(0)) => None,
        (Divide, .., Some(a), Some(b)) => Some((a as f64 / b as f64).into()),
        (FloorDivide, .., Some(a), Some(b)) => Some(BigInt::from(Integer::div_floor(&a, &b)).into()),
        (Modulo, .., Some(a), Some(b)) => span(a.mod_floor(&b)),
        (Multiply, _, factor, Some(span), None) | (Multiply, factor, _, None, Some(span)) => {
            scaled(span as f64 * factor.as_float()?)
        }
        (Divide, .., Some(span), None) => scaled(span as f64 / b.as_float()?),
        (FloorDivide, .., Some(span), None) => scaled((span as f64 / b.as_int()? as f64).floor()),
        _ => None,
    }
}

#[cold]
fn mismatch(operator: Operator, a: &Value, b: &Value) -> Error {
    let is_number = |value: &Value| value.as_float().is_some();
    let is_left_at_fault = a.is_none() || (is_number(b) && !(operator == Add && a.as_list().is_some()));
    let message = format!("`{}` cannot combine {} with {}", operator.symbol(), a.describe(), b.describe());
    let error = if is_left_at_fault { a } else { b }.blame(ErrorKind::Type, message);
    let has_text = a.as_str().or(b.as_str()).is_some();
    match (operator, a, b) {
        (Add, Value::Dict(_), Value::Dict(_)) => error.help("merge dicts with `| combine(...)`"),
        (Add, Value::List(list), _) | (Add, _, Value::List(list)) if list.kind != ListKind::List => {
            error.help("turn it into a list with `| list`")
        }
        (Add, Value::List(_), Value::Str(_)) => error.help("to add one item, put it in brackets: `+ [item]`"),
        (Add, ..) if has_text && (is_number(a) || is_number(b)) => {
            error.help("join text with `~`, or turn the string into a number with `| int`")
        }
        _ if has_text && (is_number(a) || is_number(b)) => error.help("turn the string into a number with `| int`"),
        _ => error,
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    signed(value, "-", |known| match known {
        Value::Float(number) => Some((-number).into()),
        Value::Object(_) => known.as_object::<Duration>().map(|span| Duration { micros: -span.micros }.into()),
        _ => known.as_big().map(|number| (-number).into()),
    })
}

pub fn positive(value: &Value) -> Result<Value> {
    signed(value, "+", |known| match known {
        Value::Float(_) => Some(known.clone()),
        Value::Object(_) => known.as_object::<Duration>().map(|_| known.clone()),
        _ => known.as_big().map(Value::from),
    })
}

fn signed(value: &Value, sign: &str, apply: fn(&Value) -> Option<Value>) -> Result<Value> {
    let kind = value.kind().filter(|kind| matches!(kind, Kind::Int | Kind::Float));
    lift(std::slice::from_ref(value), kind, |known| {
        apply(&known[0]).ok_or_else(|| known[0].wrong_type(sign, "a number"))
    })
}
