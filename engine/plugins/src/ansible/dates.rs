//! Reads and writes dates. The deploying machine's time zone is taken to be UTC.

use chrono::{DateTime, Days, NaiveDate};
use kjinja_core::source::Result;
use kjinja_core::value::{Date, Kind, Value, number};

use crate::partly_known::unknowable;
use crate::regex::{self, Anchor, Options, Regex};
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("to_datetime", &["format='%Y-%m-%d %H:%M:%S'"], to_datetime, "Reads a date and time.")
        .gives(Kind::Date),
    Builtin::new(
        "strftime",
        &["second=None", "utc=None"],
        strftime,
        "Formats seconds since 1970; unknown without them.",
    )
    .gives(Kind::Text),
];

const MONTHS: &str = "january|february|march|april|may|june|july|august|september|october|november|december";

fn strftime(call: &BuiltinCall) -> Result<Value> {
    let format = call.input_text()?;
    if let Some(utc) = call.given("utc").filter(|_| !call.dialect().strftime_takes_utc) {
        return Err(call.refuse(utc, "has no `utc` in this version"));
    }
    let Some(second) = call.given("second") else {
        return Ok(if format.contains('%') { unknowable("now", Kind::Text) } else { format.into() });
    };
    let seconds = second.as_str().map_or_else(|| number::to_float(second, call.name).ok(), number::parse_float);
    let moment =
        seconds.filter(|it| it.is_finite()).and_then(|it| DateTime::from_timestamp_micros((it * 1e6).round() as i64));
    let date = moment.and_then(|moment| Date::from_naive(moment.naive_utc()));
    let date = date.ok_or_else(|| call.refuse(second, "needs a number of seconds since 1970"))?;
    let has_zone = call.flag("utc")? || !call.dialect().strftime_lacks_zone;
    Ok(Date { offset: has_zone.then_some(0), ..date }.strftime(format).into())
}

/// What a directive of Python's `strptime` matches.
fn directive_pattern(directive: char) -> Option<&'static str> {
    Some(match directive {
        'Y' => r"\d{4}",
        'y' => r"\d\d",
        'm' | 'I' => "1[0-2]|0[1-9]|[1-9]",
        'd' => r"3[01]|[12]\d|0[1-9]|[1-9]| [1-9]",
        'j' => r"36[0-6]|3[0-5]\d|[12]\d\d|0[1-9]\d|00[1-9]|[1-9]\d|0[1-9]|[1-9]",
        'H' => r"2[0-3]|[01]\d|\d",
        'M' => r"[0-5]\d|\d",
        'S' => r"6[01]|[0-5]\d|\d",
        'f' => r"\d{1,6}",
        'w' => "[0-6]",
        'u' => "[1-7]",
        'z' => r"[+-]\d\d:?[0-5]\d|Z",
        'Z' => "utc|gmt",
        'p' => "am|pm",
        'a' => "mon|tue|wed|thu|fri|sat|sun",
        'A' => "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
        'b' => "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
        'B' => MONTHS,
        _ => return None,
    })
}

/// A pattern with a group for each directive, named after it.
fn format_pattern(format: &str) -> Option<String> {
    let (mut pattern, mut characters) = (String::new(), format.chars().peekable());
    while let Some(character) = characters.next() {
        pattern += &match character {
            '%' => match characters.next()? {
                '%' => "%".to_owned(),
                'c' => format_pattern("%a %b %d %H:%M:%S %Y")?,
                'x' => format_pattern("%m/%d/%y")?,
                'X' => format_pattern("%H:%M:%S")?,
                directive => format!("(?P<{directive}>{})", directive_pattern(directive)?),
            },
            _ if !character.is_whitespace() => regex::escape(&character.to_string()),
            _ if characters.peek().is_some_and(|next| next.is_whitespace()) => continue,
            _ => r"\s+".to_owned(),
        };
    }
    Some(pattern)
}

fn date_from<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Option<Date> {
    let number = |name| field(name).and_then(|digits| digits.trim().parse::<u32>().ok());
    let year = number("Y").or(number("y").map(|year| year + if year < 69 { 2000 } else { 1900 })).unwrap_or(1900);
    let named = field("b").or(field("B")).map(str::to_lowercase);
    let named = named.and_then(|name| MONTHS.split('|').zip(1..).find(|(month, _)| month.starts_with(&name)));
    let day = match number("j") {
        Some(day) => NaiveDate::from_yo_opt(year as i32, 1)?.checked_add_days(Days::new((day - 1).into())),
        None => NaiveDate::from_ymd_opt(
            year as i32,
            number("m").or(named.map(|it| it.1)).unwrap_or(1),
            number("d").unwrap_or(1),
        ),
    };
    let afternoon = if field("p").is_some_and(|half| half.eq_ignore_ascii_case("pm")) { 12 } else { 0 };
    let hour = number("H").or(number("I").map(|hour| hour % 12 + afternoon)).unwrap_or(0);
    let micros = field("f").map_or(Some(0), |digits| format!("{digits:0<6}").parse().ok())?;
    let moment = day?.and_hms_micro_opt(hour, number("M").unwrap_or(0), number("S").unwrap_or(0), micros)?;
    let offset =
        field("z").map(|zone| zone.replace(':', "").parse::<i32>().map_or(0, |it| it / 100 * 3600 + it % 100 * 60));
    Some(Date { offset, ..Date::from_naive(moment)? })
}

fn to_datetime(call: &BuiltinCall) -> Result<Value> {
    let pattern = format_pattern(call.text("format")?);
    let pattern =
        pattern.ok_or_else(|| call.refuse(call.arg("format"), "does not know a `%` directive in this format"))?;
    let options = Options { ignore_case: true, anchor: Anchor::Whole, ..Options::default() };
    let groups = Regex::new(&pattern, call.input_text()?, options, call.budget())?.first()?;
    let date = groups.and_then(|groups| date_from(|name| Some(groups.name(name)?.as_str())));
    let complaint = || format!("needs a date in the format `{}`", call.arg("format").to_text());
    date.map(|date| Value::Date(date.into())).ok_or_else(|| call.refuse(&call.value, &complaint()))
}
