//! The methods of numbers, dates and time spans.

use chrono::{Datelike, NaiveDate};
use num_bigint::BigInt;
use num_traits::Float;

use super::MethodArguments;
use crate::source::{ErrorKind, Result};
use crate::value::{Date, Duration, Kind, Value};

const NUMBER: &[&str] = &["as_integer_ratio", "conjugate", "is_integer"];
const INTEGER: &[&str] = &["bit_count", "bit_length"];
const DATE: &[&str] =
    &["ctime", "isocalendar", "isoformat", "isoweekday", "replace", "strftime", "toordinal", "weekday"];
const MOMENT: &[&str] = &["date", "timestamp", "utcoffset"];
const SPAN: &[&str] = &["total_seconds"];

pub(super) fn any_has(name: &str) -> bool {
    [NUMBER, INTEGER, DATE, MOMENT, SPAN].iter().any(|names| names.contains(&name))
}

pub(super) fn has(receiver: &Value, name: &str) -> bool {
    match (receiver, receiver.kind()) {
        (Value::Date(date), _) => DATE.contains(&name) || (date.time.is_some() && MOMENT.contains(&name)),
        (_, Some(Kind::Bool | Kind::Int)) => NUMBER.contains(&name) || INTEGER.contains(&name),
        (_, Some(Kind::Float)) => NUMBER.contains(&name),
        _ => receiver.as_object::<Duration>().is_some() && SPAN.contains(&name),
    }
}

pub(super) fn call(receiver: &Value, arguments: &MethodArguments) -> Result<Value> {
    if let Value::Date(date) = receiver {
        return on_date(date, arguments);
    }
    let [] = arguments.take(0)?;
    Ok(match (arguments.name, receiver, receiver.as_big()) {
        _ if let Some(span) = receiver.as_object::<Duration>() => (span.micros as f64 / 1e6).into(),
        ("bit_length", _, Some(integer)) => (integer.bits() as i64).into(),
        ("bit_count", _, Some(integer)) => (integer.magnitude().count_ones() as i64).into(),
        ("is_integer", Value::Float(float), _) => (float.fract() == 0.0).into(),
        ("is_integer", ..) => true.into(),
        ("as_integer_ratio", _, Some(integer)) => Value::tuple(vec![integer.into(), 1.into()]),
        ("as_integer_ratio", Value::Float(float), _) => ratio(*float)?,
        (_, _, integer) => integer.map_or(receiver.clone(), Value::from),
    })
}

fn ratio(float: f64) -> Result<Value> {
    if !float.is_finite() {
        return Err(Value::from(float).blame(ErrorKind::Value, "only a finite number is a ratio of integers"));
    }
    let (mantissa, exponent, sign) = float.integer_decode();
    let (numerator, denominator) = (BigInt::from(mantissa) << exponent.max(0), BigInt::from(1) << -exponent.min(0));
    let common = num_integer::gcd(numerator.clone(), denominator.clone());
    Ok(Value::tuple(vec![(numerator * sign / &common).into(), (denominator / common).into()]))
}

fn on_date(date: &Date, arguments: &MethodArguments) -> Result<Value> {
    let day = date.naive().date();
    let number = |number: u32| Value::from(i64::from(number));
    let result = match arguments.name {
        "strftime" => return Ok(date.strftime(arguments.text(arguments.bind(["format"], 0)?[0])?).into()),
        "isoformat" => return iso_format(date, arguments),
        "replace" => return replace(date, arguments),
        "ctime" => date.strftime("%c").into(),
        "isocalendar" => {
            let week = day.iso_week();
            Value::tuple(vec![week.year().into(), number(week.week()), number(day.weekday().number_from_monday())])
        }
        "isoweekday" => number(day.weekday().number_from_monday()),
        "weekday" => number(day.weekday().num_days_from_monday()),
        "toordinal" => day.num_days_from_ce().into(),
        "date" => Date { days: date.days, time: None, offset: None }.into(),
        "timestamp" => (date.instant().1 as f64 / 1e6).into(),
        _ => date.offset.map_or(Value::None, |seconds| Duration { micros: i128::from(seconds) * 1_000_000 }.into()),
    };
    arguments.take::<0>(0).map(|[]| result)
}

fn iso_format(date: &Date, arguments: &MethodArguments) -> Result<Value> {
    if date.time.is_none() {
        return arguments.take::<0>(0).map(|[]| date.iso("").into());
    }
    let [separator, precision] = arguments.bind(["sep", "timespec"], 0)?;
    let separator = arguments.optional_text(separator)?.unwrap_or("T");
    let clock = match arguments.optional_text(precision)?.unwrap_or("auto") {
        "auto" => return Ok(date.iso(separator).into()),
        "hours" => date.strftime("%H"),
        "minutes" => date.strftime("%H:%M"),
        "seconds" => date.strftime("%H:%M:%S"),
        "milliseconds" => date.naive().format("%H:%M:%S%.3f").to_string(),
        "microseconds" => date.strftime("%H:%M:%S.%f"),
        _ => return Err(precision.blame(ErrorKind::Value, "`isoformat` has no such `timespec`")),
    };
    Ok([&date.strftime("%Y-%m-%d"), separator, &clock, &date.strftime("%:z")].concat().into())
}

fn replace(date: &Date, arguments: &MethodArguments) -> Result<Value> {
    const FIELDS: [&str; 8] = ["year", "month", "day", "hour", "minute", "second", "microsecond", "tzinfo"];
    let given = arguments.bind(FIELDS, 0)?;
    if let Some((_, null)) = arguments.named.iter().find(|(name, value)| &**name != "tzinfo" && value.is_none()) {
        return Err(null.wrong_type("replace", "integers"));
    }
    let mut parts = [0; 7];
    for ((part, name), given) in parts.iter_mut().zip(FIELDS).zip(given) {
        let current = date.field(name).and_then(|current| current.as_int()).unwrap_or(0);
        *part = u32::try_from(arguments.int_or(given, current)?).unwrap_or(u32::MAX);
    }
    let [year, month, day, hour, minute, second, micro] = parts;
    let moment = NaiveDate::from_ymd_opt(year.cast_signed(), month, day)
        .and_then(|day| Date::from_naive(day.and_hms_micro_opt(hour, minute, second, micro)?))
        .ok_or_else(|| {
            Value::from(date.clone()).blame(ErrorKind::Value, "`replace` gives a date that does not exist")
        })?;
    let offset = date.offset.filter(|_| !arguments.named.iter().any(|(name, _)| &**name == "tzinfo"));
    Ok(Date { days: moment.days, time: date.time.and(moment.time), offset }.into())
}
