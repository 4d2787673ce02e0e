//! Python's `date`, `datetime` and `timedelta`.

use std::fmt::Write;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, Timelike};

use super::{Object, Result, Value};

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;

/// Python's `date`, or its `datetime` when there is a time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    /// Days since 1970-01-01.
    pub days: i64,
    /// Microseconds since midnight.
    pub time: Option<i64>,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
}

impl Date {
    /// None if Python's calendar, from year 1 to 9999, has no such day.
    pub fn from_parts(year: i64, month: u32, day: u32) -> Option<Self> {
        let date = NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day)?;
        Some(Self { time: None, ..Self::from_naive(date.into())? })
    }

    pub fn from_naive(moment: NaiveDateTime) -> Option<Self> {
        let micros = moment.and_utc().timestamp_micros();
        let date = Self { days: micros.div_euclid(DAY), time: Some(micros.rem_euclid(DAY)), offset: None };
        (1..=9999).contains(&moment.year()).then_some(date)
    }

    /// The time on the wall clock.
    pub fn naive(&self) -> NaiveDateTime {
        DateTime::from_timestamp_micros(self.wall_micros()).unwrap_or_default().naive_utc()
    }

    fn wall_micros(&self) -> i64 {
        self.days.saturating_mul(DAY).saturating_add(self.time.unwrap_or(0))
    }

    /// Whether it has a time and a zone, which two dates must agree on to be compared; then microseconds since 1970.
    pub fn instant(&self) -> ((bool, bool), i64) {
        let micros = self.wall_micros().saturating_sub(i64::from(self.offset.unwrap_or(0)) * SECOND);
        ((self.time.is_some(), self.offset.is_some()), micros)
    }

    /// None if the result leaves the calendar.
    pub fn shifted(&self, micros: i128) -> Option<Self> {
        let moved = i64::try_from(i128::from(self.wall_micros()) + micros).ok()?;
        let date = Self::from_naive(DateTime::from_timestamp_micros(moved)?.naive_utc())?;
        Some(Self { days: date.days, time: self.time.and(date.time), offset: self.offset })
    }

    /// Python's `isoformat`.
    pub fn iso(&self, separator: &str) -> String {
        let Some(time) = self.time else { return self.strftime("%Y-%m-%d") };
        let clock = self.strftime(if time % SECOND == 0 { "%H:%M:%S%:z" } else { "%H:%M:%S.%f%:z" });
        format!("{}{separator}{clock}", self.strftime("%Y-%m-%d"))
    }

    /// As with the C library, a directive that does not exist is printed as it stands.
    pub fn strftime(&self, format: &str) -> String {
        let zone = FixedOffset::east_opt(self.offset.unwrap_or(0));
        let Some(moment) = zone.and_then(|zone| self.naive().and_local_timezone(zone).single()) else {
            return format.to_owned();
        };
        let (mut text, mut rest) = (String::new(), format);
        while let Some((before, after)) = rest.find('%').map(|at| rest.split_at(at)) {
            let letter = after.char_indices().skip(1).find(|(_, c)| !matches!(c, '-' | '_' | '0' | '^' | ':'));
            let directive;
            (directive, rest) = after.split_at(letter.map_or(after.len(), |(at, c)| at + c.len_utf8()));
            let mut field = String::new();
            let written = match &*directive.replace('^', "") {
                "%z" | "%:z" | "%Z" if self.offset.is_none() => Ok(()),
                "%Z" if self.offset == Some(0) => field.write_str("UTC"),
                "%Z" => write!(field, "UTC{}", moment.format("%:z")),
                "%f" => write!(field, "{}", moment.format("%6f")),
                "%q" | "%v" | "%+" => Err(std::fmt::Error),
                plain => write!(field, "{}", moment.format(plain)),
            };
            if directive.contains('^') {
                field.make_ascii_uppercase();
            }
            text.extend([before, if written.is_ok() { &field } else { directive }]);
        }
        text + rest
    }

    pub(super) fn field(&self, name: &str) -> Option<Value> {
        let moment = self.naive();
        let number = match name {
            "year" => return Some(moment.year().into()),
            "month" => moment.month(),
            "day" => moment.day(),
            _ if self.time.is_none() => return None,
            "hour" => moment.hour(),
            "minute" => moment.minute(),
            "second" => moment.second(),
            "microsecond" => moment.nanosecond() / 1000,
            "tzinfo" => return Some(self.offset.map_or(Value::None, |_| self.strftime("%Z").into())),
            _ => return None,
        };
        Some(i64::from(number).into())
    }

    pub(super) fn repr(&self) -> String {
        let day = self.strftime("%-Y, %-m, %-d");
        let Some(time) = self.time else { return format!("datetime.date({day})") };
        let mut text = format!("datetime.datetime({day}, {}", self.strftime("%-H, %-M"));
        if time % (60 * SECOND) != 0 {
            text += &self.strftime(", %-S");
        }
        if time % SECOND != 0 {
            text += &format!(", {}", time % SECOND);
        }
        match self.offset.map(|seconds| Duration { micros: (i64::from(seconds) * SECOND).into() }) {
            None => text + ")",
            Some(Duration { micros: 0 }) => text + ", tzinfo=datetime.timezone.utc)",
            Some(offset) => format!("{text}, tzinfo=datetime.timezone({}))", offset.repr()),
        }
    }
}

/// Python's `timedelta`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration {
    pub micros: i128,
}

impl Duration {
    /// Days, seconds and microseconds; only the days can be negative.
    fn parts(self) -> (i64, i64, i64) {
        let within_day = self.micros.rem_euclid(DAY.into()) as i64;
        (self.micros.div_euclid(DAY.into()) as i64, within_day / SECOND, within_day % SECOND)
    }

    pub(super) fn text(self) -> String {
        let (days, seconds, micros) = self.parts();
        let days = match days {
            0 => String::new(),
            1 | -1 => format!("{days} day, "),
            _ => format!("{days} days, "),
        };
        let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
        format!("{days}{}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }
}

impl Object for Duration {
    fn describe(&self) -> &'static str {
        "a time span"
    }

    fn get(&self, key: &Value) -> Result<Option<Value>> {
        let (days, seconds, micros) = self.parts();
        Ok(match key.as_str() {
            Some("days") => Some(days.into()),
            Some("seconds") => Some(seconds.into()),
            Some("microseconds") => Some(micros.into()),
            _ => None,
        })
    }

    fn repr(&self) -> String {
        let (days, seconds, micros) = self.parts();
        let parts = [("days", days), ("seconds", seconds), ("microseconds", micros)];
        let parts: Vec<_> = parts.iter().filter(|part| part.1 != 0).map(|(name, n)| format!("{name}={n}")).collect();
        format!("datetime.timedelta({})", if parts.is_empty() { "0".to_owned() } else { parts.join(", ") })
    }
}
