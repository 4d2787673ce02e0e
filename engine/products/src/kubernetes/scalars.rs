//! Reads the values that Go and Kubernetes write as text: durations, quantities, addresses and schedules.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::IpNet;

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

fn split_sign(text: &str) -> (f64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// In seconds.
pub fn duration(text: &str) -> Option<f64> {
    const LONGEST: f64 = i64::MAX as f64 / 1e9;
    let (sign, mut rest) = split_sign(text);
    if rest == "0" {
        return Some(0.0);
    }
    let mut seconds = 0.0;
    loop {
        let (number, after) = split_number(rest);
        let (unit, after) = after.split_at(after.find(|c: char| c.is_ascii_digit() || c == '.').unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1e-9,
            "us" | "µs" | "μs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            return (seconds <= LONGEST).then_some(sign * seconds);
        }
    }
}

pub fn quantity(text: &str) -> Option<f64> {
    if text.is_empty() {
        return None;
    }
    let (sign, unsigned) = split_sign(text);
    let (number, suffix) = split_number(unsigned);
    let power = |letters: &str| letters.find(suffix.get(..1)?).map(|index| index as i32 + 1);
    let scale = match suffix {
        "" => 1.0,
        "n" | "u" | "m" => 1000_f64.powi(-power("mun")?),
        "k" | "M" | "G" | "T" | "P" | "E" => 1000_f64.powi(power("kMGTPE")?),
        "Ki" | "Mi" | "Gi" | "Ti" | "Pi" | "Ei" => 1024_f64.powi(power("KMGTPE")?),
        _ => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    // Kubernetes reads a suffix alone as zero.
    let number = if matches!(number, "" | ".") { 0.0 } else { number.parse().ok()? };
    Some(sign * number * scale)
}

/// As Go's flags read one: `0x` and a leading zero change the base.
pub fn flag_integer(text: &str) -> Option<i64> {
    let (sign, unsigned) = split_sign(text);
    let unsigned = unsigned.replace('_', "").to_lowercase();
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (&unsigned[2..], 16),
        [b'0', b'o', ..] => (&unsigned[2..], 8),
        [b'0', b'b', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (&unsigned[..], 8),
        _ => (&unsigned[..], 10),
    };
    i64::from_str_radix(digits, radix).ok()?.checked_mul(sign as i64)
}

pub fn flag_boolean(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

fn digits<T: std::str::FromStr>(text: &str) -> Option<T> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { None }
}

/// Kubernetes allows leading zeros.
pub fn address(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse().ok();
    }
    let octets: Vec<u8> = text.split('.').map(digits).collect::<Option<_>>()?;
    Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets).ok()?).into())
}

pub fn network(text: &str) -> Option<IpNet> {
    let (start, length) = text.split_once('/')?;
    IpNet::new(address(start)?, digits(length)?).ok()
}

pub fn port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|&port| port > 0)
}

/// The two halves of `host:port` or `[host]:port`, neither of them checked.
pub fn host_and_port(text: &str) -> Option<(&str, &str)> {
    let (host, port) = text.rsplit_once(':')?;
    match host.strip_prefix('[') {
        Some(inside) => Some((inside.strip_suffix(']')?, port)),
        None if host.contains([':', '[', ']']) => None,
        None => Some((host, port)),
    }
}

pub fn is_base64(text: &str) -> bool {
    let joined = text.replace(['\r', '\n'], "");
    let unpadded = joined.trim_end_matches('=');
    joined.len().is_multiple_of(4)
        && joined.len() - unpadded.len() <= 2
        && unpadded.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

/// What is wrong with a CronJob's schedule.
pub fn schedule_fault(schedule: &str) -> Option<String> {
    const DESCRIPTORS: [&str; 7] = ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    const DAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
    const PARTS: [(&str, usize, usize, &[&str]); 5] = [
        ("minute", 0, 59, &[]),
        ("hour", 0, 23, &[]),
        ("day", 1, 31, &[]),
        ("month", 1, 12, &MONTHS),
        ("weekday", 0, 6, &DAYS),
    ];
    if schedule.starts_with('@') {
        let is_known = DESCRIPTORS.contains(&schedule) || schedule.strip_prefix("@every ").and_then(duration).is_some();
        return (!is_known).then(|| format!("a named schedule is one of `{}`", DESCRIPTORS.join("`, `")));
    }
    let parts: Vec<_> = schedule.split_whitespace().collect();
    if parts.len() != PARTS.len() {
        return Some("a schedule has five parts: minute, hour, day, month and weekday".to_owned());
    }
    for (part, (name, least, most, words)) in parts.into_iter().zip(PARTS) {
        let number = |text: &str| {
            let named = words.iter().position(|word| word.eq_ignore_ascii_case(text));
            named.map(|index| index + least).or(text.parse().ok()).filter(|number| (least..=most).contains(number))
        };
        for entry in part.split(',').filter(|entry| !entry.is_empty()) {
            let (range, step) = entry.split_once('/').unwrap_or((entry, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let is_ordered = number(first).zip(number(last)).is_some_and(|(first, last)| first <= last);
            if !(is_ordered || matches!(first, "*" | "?")) || !step.parse::<usize>().is_ok_and(|step| step > 0) {
                return Some(format!("`{entry}` is not a {name} from {least} to {most}, or a range of them"));
            }
        }
    }
    None
}
