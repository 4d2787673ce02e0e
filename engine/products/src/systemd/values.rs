//! Whether a directive takes a value.

use std::net::{Ipv6Addr, SocketAddrV4};

use kjinja_core::source::one_of;

use super::directives::Directive;
use super::{commands, names, time};
use crate::Reaction;

const SIGNALS: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP \
                       TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";
const URL_STARTS: [&str; 5] = ["http://", "https://", "file:/", "info:", "man:"];

/// What is wrong with one line.
pub struct LineFlaw {
    pub reaction: Reaction,
    /// It follows the key in a sentence.
    pub message: String,
    pub help: Option<String>,
    pub is_in_key: bool,
}

impl LineFlaw {
    pub fn new(reaction: Reaction, message: String) -> Self {
        Self { reaction, message, help: None, is_in_key: false }
    }
}

pub fn flaw(directive: &Directive, value: &str) -> Option<LineFlaw> {
    if directive.kind == "any"
        || (value.is_empty() && directive.may_be_empty())
        || directive.keywords().contains(&value)
    {
        return None;
    }
    let mut is_vital = directive.is_vital;
    let message = match directive.kind {
        "command" => {
            is_vital &= !commands::is_optional(value);
            commands::fault(value)?
        }
        "environment" | "units" | "urls" | "paths" | "relative-paths" => list_fault(directive.kind, value)?,
        kind => {
            is_vital &= !(kind == "optional-path" && value.starts_with('-'));
            let shown = if value.is_empty() { "empty".to_owned() } else { format!("`{value}`") };
            format!("is {shown}, but must be {}", wanted_instead(directive, value)?)
        }
    };
    let reaction = if is_vital { Reaction::Refuses } else { Reaction::Ignores };
    Some(LineFlaw { help: help(directive, value), ..LineFlaw::new(reaction, message) })
}

fn help(directive: &Directive, value: &str) -> Option<String> {
    let words = directive.keywords();
    let help = match directive.kind {
        "command" => return None,
        _ if value.contains(" #") => "a comment needs a line of its own",
        "environment" => "put an assignment whose value has spaces in quotes: `\"NAME=a b\"`",
        _ if value.starts_with(['"', '\'']) => "drop the quotes",
        "calendar" if value.split_whitespace().count() == 5 => "systemd does not read cron's format",
        _ if !words.is_empty() && directive.kind != "boolean" => return Some(one_of(value, &words)),
        _ => return None,
    };
    Some(help.to_owned())
}

/// `None` if the value is of the directive's kind.
fn wanted_instead(directive: &Directive, value: &str) -> Option<String> {
    let is_unlimited = value == "infinity";
    let (fits, wanted) = match directive.kind {
        "word" => (false, "one of its keywords"),
        "boolean" => (boolean(value).is_some(), "`yes` or `no`"),
        "span" => (time::is_span(value), "a time span such as `90`, `5s` or `1h 30min`"),
        "calendar" => (
            value.contains('%') || time::is_calendar_event(value),
            "a calendar event such as `daily` or `Mon *-*-* 02:15`",
        ),
        "mode" => (
            u32::from_str_radix(value.trim_start_matches("0o"), 8).is_ok_and(|mode| mode <= 0o7777),
            "an octal mode such as `0755`",
        ),
        "size" => (is_size(value), "a size such as `512M`"),
        "percent" => (percentage(value).is_some_and(|percent| percent > 0.0), "a percentage above 0, such as `50%`"),
        "memory" if value == "0" && matches!(directive.name, "MemoryMax" | "MemoryHigh") => {
            (false, "above 0, or `infinity`")
        }
        "memory" => {
            (is_unlimited || is_share(value) || is_size(value), "a size such as `512M`, a percentage or `infinity`")
        }
        "count" => (
            is_unlimited || is_share(value) || integer(value).is_some_and(|count| count > 0),
            "a number above 0, a percentage or `infinity`",
        ),
        "limit" => (
            is_limit(value, |text| integer(text).is_some_and(|count| count >= 0)),
            "a number, `infinity` or `SOFT:HARD`",
        ),
        "size-limit" => (is_limit(value, is_size), "a size such as `512M`, `infinity` or `SOFT:HARD`"),
        "span-limit" => (is_limit(value, time::is_span), "a time span, `infinity` or `SOFT:HARD`"),
        "signal" => (is_signal(value), "a signal such as `SIGTERM`"),
        "path" => (is_absolute(value), "an absolute path without `..`"),
        "optional-path" => {
            let path = value.strip_prefix('-').unwrap_or(value);
            (
                is_absolute(path) || (path == "~" && directive.name == "WorkingDirectory"),
                "an absolute path without `..`",
            )
        }
        "stream" => (is_stream(value), "one of its keywords, or `file:` and an absolute path"),
        "user" => (is_user(value), "a name or a number"),
        "listener" => (is_listener(value), "a port, an IP address with a port, or an absolute path"),
        range => {
            let (least, most) = range.split_once("..")?;
            let fits = (integer(least)?..=integer(most)?).contains(&integer(value).unwrap_or(i128::MAX));
            return (!fits).then(|| format!("a number from {least} to {most}"));
        }
    };
    (!fits).then(|| wanted.to_owned())
}

fn list_fault(kind: &str, value: &str) -> Option<String> {
    let Some(words) = commands::unquoted_words(value) else { return Some("has a quote that is not closed".to_owned()) };
    let (is_valid, wanted): (fn(&str) -> bool, _) = match kind {
        "environment" => (is_variable, "`NAME=value`"),
        "units" => (names::is_unit_name, "a unit's name such as `network.target`"),
        "urls" => (is_url, "a URL such as `https://...` or `man:...`"),
        "paths" => (|word| is_absolute(word.trim_start_matches(['-', '+'])), "an absolute path"),
        _ => (|word| !word.starts_with('/'), "a relative path"),
    };
    match words.iter().find(|word| !is_valid(word)) {
        Some(word) => Some(format!("holds `{word}`, which is not {wanted}")),
        None => commands::specifier_fault(value),
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    match &*text.to_ascii_lowercase() {
        "1" | "yes" | "y" | "true" | "t" | "on" => Some(true),
        "0" | "no" | "n" | "false" | "f" | "off" => Some(false),
        _ => None,
    }
}

fn integer(text: &str) -> Option<i128> {
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| text.starts_with(prefix));
    match prefixed {
        Some((prefix, radix)) => i128::from_str_radix(&text[prefix.len()..], radix).ok(),
        None => text.parse().ok(),
    }
}

/// `512M`, or several from the largest unit down: `1G 512M`.
fn is_size(text: &str) -> bool {
    let mut units = "EPTGMKB";
    let mut rest = text;
    while let Some((_, after)) = time::leading_number(rest) {
        let Some(unit) = after.chars().next() else { return true };
        let Some((_, smaller)) = units.split_once(unit) else { return false };
        units = smaller;
        rest = after[1..].trim_start();
        if rest.is_empty() {
            return true;
        }
    }
    false
}

fn percentage(text: &str) -> Option<f64> {
    let (number, sign) = time::leading_number(text)?;
    let (_, per_percent) = [("%", 1.0), ("‰", 10.0), ("‱", 100.0)].into_iter().find(|(known, _)| *known == sign)?;
    Some(number.parse::<f64>().ok()? / per_percent)
}

fn is_share(text: &str) -> bool {
    percentage(text).is_some_and(|percent| percent <= 100.0)
}

fn is_limit(text: &str, is_amount: fn(&str) -> bool) -> bool {
    let (soft, hard) = text.split_once(':').unwrap_or((text, text));
    let is_inverted = match (integer(soft), integer(hard)) {
        (Some(soft), Some(hard)) => soft > hard,
        _ => soft == "infinity" && hard != "infinity",
    };
    !is_inverted && [soft, hard].into_iter().all(|part| part == "infinity" || is_amount(part))
}

fn is_signal(text: &str) -> bool {
    let name = text.strip_prefix("SIG").unwrap_or(text);
    SIGNALS.split(' ').any(|signal| signal == name)
        || name.starts_with("RTM")
        || integer(text).is_some_and(|number| (1..=64).contains(&number))
}

/// A specifier may stand for a folder.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '%']) && path.split('/').all(|part| part != "..")
}

fn is_stream(text: &str) -> bool {
    match text.split_once(':') {
        Some(("file" | "append" | "truncate", path)) => is_absolute(path),
        Some(("fd", _)) => true,
        _ => false,
    }
}

fn is_user(text: &str) -> bool {
    match text.parse::<i64>() {
        Ok(id) => (0..0xffff_ffff).contains(&id) && id != 0xffff,
        Err(_) => !text.contains([':', '/']),
    }
}

fn is_listener(text: &str) -> bool {
    let is_port = |text: &str| text.parse::<u16>().is_ok_and(|port| port > 0);
    if text.starts_with(['/', '@']) || text.starts_with("vsock") || text.contains('%') {
        return true;
    }
    match text.strip_prefix('[').and_then(|rest| rest.split_once("]:")) {
        Some((address, port)) => address.parse::<Ipv6Addr>().is_ok() && is_port(port),
        None => is_port(text) || text.parse::<SocketAddrV4>().is_ok_and(|address| address.port() > 0),
    }
}

fn is_variable(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    !name.is_empty()
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '%' | '\\'))
}

fn is_url(word: &str) -> bool {
    word.starts_with('%') || URL_STARTS.iter().any(|start| word.starts_with(start))
}
