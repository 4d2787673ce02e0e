//! Filters for numbers.

use kjinja_core::source::Result;
use kjinja_core::value::ops::{self, Operator};
use kjinja_core::value::{Duration, Kind, ListKind, Value, number, text};

use super::keys::Path;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("abs", &[], abs, "A number without its sign."),
    Builtin::new("filesizeformat", &["binary=False"], file_size, "A number of bytes in kB, MB and so on.")
        .gives(Kind::Text),
    Builtin::new("float", &["default=0.0"], float, "A value as a decimal number, else the default.").gives(Kind::Float),
    Builtin::new("int", &["default=0", "base=10"], int, "A value as an integer, else the default.").gives(Kind::Int),
    Builtin::new("round", &["precision=0", "method='common'"], round, "A number rounded to so many decimals."),
    Builtin::new("sum", &["attribute=None", "start=0"], sum, "The sum of the items.")
        .sees_unknown_entries()
        .keeps_objects(),
];

fn abs(call: &BuiltinCall) -> Result<Value> {
    let span = call.value.as_object::<Duration>().map(|span| span.micros as f64);
    let number = call.value.as_float().or(span).ok_or_else(|| call.wrong_type(&call.value, "a number"))?;
    if number.is_sign_negative() { ops::negate(&call.value) } else { ops::positive(&call.value) }
}

/// Python's `float()`; none for what it cannot read.
fn to_float(call: &BuiltinCall) -> Result<Option<f64>> {
    Ok(match &call.value {
        Value::Str(text) => number::parse_float(text),
        Value::Bytes(bytes) => number::parse_float(&text::from_latin1(bytes)),
        other if other.as_float().is_some() => Some(number::to_float(other, call.name)?),
        _ => None,
    })
}

fn float(call: &BuiltinCall) -> Result<Value> {
    Ok(to_float(call)?.map_or_else(|| call.arg("default").clone(), Value::from))
}

fn int(call: &BuiltinCall) -> Result<Value> {
    let exact = match &call.value {
        Value::Str(text) => call.arg("base").as_int().and_then(|base| number::parse_int(text, base.try_into().ok()?)),
        other => other.as_big().map(Value::from),
    };
    if let Some(exact) = exact {
        return Ok(exact);
    }
    let forgives_infinity = call.value.as_float().is_none() && !call.dialect().jinja2_v2;
    match to_float(call)? {
        Some(float) if float.is_finite() || (float.is_infinite() && !forgives_infinity) => number::truncate(float),
        _ => Ok(call.arg("default").clone()),
    }
}

fn round(call: &BuiltinCall) -> Result<Value> {
    let to_whole = match call.arg("method").as_str() {
        Some("common") => return round_to_even(call),
        Some("ceil") => f64::ceil,
        Some("floor") => f64::floor,
        _ => return Err(call.refuse(call.arg("method"), "needs the method `common`, `ceil` or `floor`")),
    };
    number::to_float(&call.value, call.name)?;
    let scale = ops::binary(Operator::Power, &10.into(), call.arg("precision"), call.budget())?;
    let whole = match ops::binary(Operator::Multiply, &call.value, &scale, call.budget())? {
        Value::Float(scaled) => number::truncate(to_whole(scaled))?,
        integer => integer,
    };
    ops::binary(Operator::Divide, &whole, &scale, call.budget())
}

fn round_to_even(call: &BuiltinCall) -> Result<Value> {
    let digits = call.given("precision").map(|_| call.int("precision")).transpose()?;
    match number::round(&call.value, digits.unwrap_or(0)) {
        Some(Value::Float(whole)) if digits.is_none() => number::truncate(whole),
        Some(rounded) => Ok(rounded),
        None => Err(call.wrong_type(&call.value, "a number")),
    }
}

fn file_size(call: &BuiltinCall) -> Result<Value> {
    let bytes = to_float(call)?.ok_or_else(|| call.wrong_type(&call.value, "a number"))?;
    let (base, units) = match call.flag("binary")? {
        true => (1024f64, ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"]),
        false => (1000f64, ["kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB"]),
    };
    if bytes < base {
        let unit = if bytes == 1.0 { "Byte" } else { "Bytes" };
        return Ok(format!("{} {unit}", number::truncate(bytes)?.to_text()).into());
    }
    let fitting = units.into_iter().zip(2..).find(|(_, power)| bytes < base.powi(*power));
    let (unit, power) = fitting.unwrap_or((units[7], 9));
    Ok(format!("{} {unit}", format!("{:.1}", base * bytes / base.powi(power)).to_lowercase()).into())
}

fn sum(call: &BuiltinCall) -> Result<Value> {
    let (start, path) = (call.arg("start"), Path::of(call));
    if matches!(start, Value::Str(_) | Value::Bytes(_)) {
        return Err(call.refuse(start, "cannot add strings").help("use `| join`"));
    }
    let terms = call.items()?.iter().map(|item| path.follow(item)).collect::<Result<Vec<_>>>()?;
    let lists = std::iter::once(start).chain(&terms).map(|term| {
        term.as_list().filter(|list| list.kind == ListKind::List && list.rest().is_none()).map(|list| &list[..])
    });
    // Adding lists one by one would take quadratic time.
    if let Some(lists) = lists.collect::<Option<Vec<_>>>() {
        return ops::joined(&lists, ListKind::List, call.budget());
    }
    let (mut total, mut lost) = (start.clone(), 0.0);
    for term in &terms {
        let next = ops::binary(Operator::Add, &total, term, call.budget())?;
        if let (Value::Float(a), Some(b), Value::Float(sum)) = (&total, term.as_float(), &next) {
            lost += if a.abs() >= b.abs() { (a - sum) + b } else { (b - sum) + a };
        }
        total = next;
    }
    Ok(match total {
        Value::Float(total) if call.dialect().compensated_sum && lost.is_finite() => (total + lost).into(),
        total => total,
    })
}
