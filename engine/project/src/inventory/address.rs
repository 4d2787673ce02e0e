//! Host names as inventories write them: with a port (`db:2222`, `[::1]:22`) and ranges (`web[01:10:2]`).

use std::net::Ipv6Addr;

use kjinja_core::source::{Budget, Error, ErrorKind, Result, bail};

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A name or address, which may hold ranges, and its port. `None` if it is neither.
pub(super) fn parse(text: &str) -> Option<(&str, Option<i64>)> {
    let with_port = text.rsplit_once(':').and_then(|(host, port)| {
        let port = port.parse().ok().filter(|_| port.bytes().all(|byte| byte.is_ascii_digit()))?;
        let bracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        Some((bracketed.or_else(|| without_ranges(host).filter(|bare| !bare.contains(':')).map(|_| host))?, Some(port)))
    });
    let (host, port) = with_port.unwrap_or((text, None));
    let bare = without_ranges(host)?;
    let is_label = |label: &str| {
        !label.is_empty()
            && !label.starts_with('-')
            && !label.ends_with(['-', '_'])
            && label.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    };
    (bare.split('.').all(is_label) || bare.parse::<Ipv6Addr>().is_ok()).then_some((host, port))
}

/// As [`parse`], but what is no address is taken whole, as a name.
pub(super) fn split_port(text: &str) -> (&str, Option<i64>) {
    parse(text).unwrap_or((text, None))
}

/// With a digit in place of each range, if all brackets hold one.
fn without_ranges(mut text: &str) -> Option<String> {
    let mut bare = String::new();
    while let Some((before, rest)) = text.split_once('[') {
        let (range, after) = rest.split_once(']')?;
        let is_bound = |bound: &str| !bound.is_empty() && bound.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !range.contains(':') || !range.split(':').all(is_bound) {
            return None;
        }
        bare.extend([before, "0"]);
        text = after;
    }
    Some(bare + text)
}

/// Every name that the ranges in `pattern` stand for.
pub(super) fn expand(pattern: &str, budget: &Budget) -> Result<Vec<String>> {
    let (mut names, mut rest) = (vec![String::new()], pattern);
    while let Some((before, opened)) = rest.split_once('[') {
        let Some((range, after)) = opened.split_once(']') else { bail!(InvalidInventory, "this `[` is never closed") };
        let steps = steps(range, budget)?;
        let count = names.len().saturating_mul(steps.len());
        budget.hosts(count)?;
        budget.text_size(count.saturating_mul(pattern.len()))?;
        budget.spend(count * (1 + pattern.len() / 64))?;
        names = names.iter().flat_map(|name| steps.iter().map(move |step| format!("{name}{before}{step}"))).collect();
        rest = after;
    }
    Ok(names.into_iter().map(|name| name + rest).collect())
}

fn steps(range: &str, budget: &Budget) -> Result<Vec<String>> {
    let malformed = || {
        Error::new(ErrorKind::InvalidInventory, "this is not a range of hosts")
            .help("write `[FIRST:LAST]` or `[FIRST:LAST:STEP]`, with numbers or single letters")
    };
    let (first, last, step) = match range.split(':').collect::<Vec<_>>()[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.parse().ok().filter(|&step| step > 0).ok_or_else(malformed)?),
        _ => return Err(malformed()),
    };
    let letter = |bound: &str| LETTERS.find(bound).filter(|_| !bound.is_empty());
    if let (Some(first), Some(last)) = (letter(first), letter(last)) {
        let letters = LETTERS.get(first..=last).filter(|_| first <= last).ok_or_else(malformed)?;
        return Ok(letters.chars().step_by(step).map(String::from).collect());
    }
    let width = if first.len() > 1 && first.starts_with('0') { first.len() } else { 0 };
    if width > 0 && last.len() != width {
        bail!(InvalidInventory, "both ends of a range with leading zeros must have as many digits");
    }
    let number = |bound: &str| bound.parse::<i64>().map_err(|_| malformed());
    let (first, last) = (if first.is_empty() { 0 } else { number(first)? }, number(last)?);
    let count = usize::try_from(last.saturating_sub(first).max(0)).unwrap_or(usize::MAX) / step;
    budget.hosts(count)?;
    budget.text_size(count.saturating_mul(width))?;
    Ok((first..=last)
        .step_by(step)
        .map(|number| number.to_string())
        .map(|digits| "0".repeat(width.saturating_sub(digits.len())) + &digits)
        .collect())
}
