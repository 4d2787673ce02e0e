//! Time spans and calendar events, as systemd.time(7) describes them.

use std::ops::RangeInclusive;

const UNITS: &str = "usec us µs μs msec ms seconds second sec s minutes minute min m hours hour hr h days day d weeks week w \
     months month M years year y";
const SHORTHANDS: &str = "minutely hourly daily weekly monthly quarterly yearly annually anually semiannually semi-annually biannually \
     bi-annually";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Splits `1.5 h 20` into `1.5` and `h 20`.
pub fn leading_number(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    number.parse::<f64>().ok()?;
    Some((number, rest.trim_start()))
}

/// `90`, `1min 30s` or `infinity`.
pub fn is_span(text: &str) -> bool {
    if text == "infinity" {
        return true;
    }
    let mut rest = text;
    while let Some((number, after)) = leading_number(rest) {
        let (unit, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        if number.ends_with('.') || !(unit.is_empty() || UNITS.split(' ').any(|known| known == unit)) {
            return false;
        }
        rest = after.trim_start();
        if rest.is_empty() {
            return true;
        }
    }
    false
}

/// `[weekdays] [date] [time] [zone]`, or a shorthand such as `daily`.
pub fn is_calendar_event(text: &str) -> bool {
    let mut parts: Vec<_> = text.split(' ').filter(|part| !part.is_empty()).collect();
    if parts.len() > 1 {
        parts.pop_if(|last| may_be_zone(last));
    }
    if let [word] = parts[..]
        && SHORTHANDS.split(' ').any(|shorthand| shorthand.eq_ignore_ascii_case(word))
    {
        return true;
    }
    let mut rest = parts.into_iter().peekable();
    rest.next_if(|part| are_weekdays(part));
    if rest.next_if(|part| part.strip_prefix('@').is_some_and(|seconds| seconds.parse::<u64>().is_ok())).is_none() {
        rest.next_if(|part| is_date(part));
        rest.next_if(|part| is_time(part));
    }
    rest.next().is_none()
}

/// Only the host has the list of zones.
fn may_be_zone(word: &str) -> bool {
    let is_name = word.starts_with(|c: char| c.is_ascii_uppercase()) && !matches!(word, "AM" | "PM");
    word.eq_ignore_ascii_case("UTC") || (is_name && !are_weekdays(word))
}

fn are_weekdays(part: &str) -> bool {
    let number = |name: &str| {
        WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(name) || day[..3].eq_ignore_ascii_case(name))
    };
    part.strip_suffix(',').unwrap_or(part).split(',').all(|item| {
        let (first, last) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        number(first).zip(number(last)).is_some_and(|(first, last)| first <= last)
    })
}

fn is_date(part: &str) -> bool {
    let Some((before, day)) = part.rsplit_once(['-', '~']) else { return false };
    let (year, month) = before.split_once('-').unwrap_or(("*", before));
    // After `~`, days count back from the month's end.
    let has_day = if part.contains('~') { is_component(day, 1..=28, |_, _| true) } else { is_ascending(day, 1..=31) };
    has_day
        && is_ascending(month, 1..=12)
        && (is_ascending(year, 1970..=2199) || is_component(year, 0..=99, |_, _| true))
}

fn is_time(part: &str) -> bool {
    match part.split(':').collect::<Vec<_>>()[..] {
        [hour, minute] => is_ascending(hour, 0..=23) && is_ascending(minute, 0..=59),
        [hour, minute, second] => {
            let has_fraction = second.replace("..", "").contains('.');
            is_ascending(hour, 0..=23) && is_ascending(minute, 0..=59) && (has_fraction || is_ascending(second, 0..=59))
        }
        _ => false,
    }
}

/// A step must lead to a second value within the range.
fn is_ascending(text: &str, range: RangeInclusive<u32>) -> bool {
    let end = *range.end();
    is_component(text, range, |start, step| start.saturating_add(step) <= end)
}

/// `*`, or a list of `start[..stop][/step]`.
fn is_component(text: &str, range: RangeInclusive<u32>, step_fits: impl Fn(u32, u32) -> bool) -> bool {
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let is_item = |item: &str| {
        let (values, step) = match item.split_once('/') {
            Some((values, step)) => (values, number(step).filter(|&step| step > 0)?),
            None => (item, 0),
        };
        let Some((start, stop)) = values.split_once("..") else {
            let start = number(values)?;
            return Some(range.contains(&start) && step_fits(start, step));
        };
        let (start, stop) = number(start).zip(number(stop))?;
        // A range ends at the last value that its steps reach.
        let reached = stop.checked_sub(stop.checked_sub(start)? % step.max(1))?;
        Some(range.contains(&start) && range.contains(&reached))
    };
    text == "*" || text.split(',').all(|item| is_item(item) == Some(true))
}
