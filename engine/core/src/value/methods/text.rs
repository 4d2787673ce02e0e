//! The methods of `str`.

use super::arguments::clamp;
use super::{MethodArguments, bytes};
use crate::source::{ErrorKind, Result};
use crate::value::{Kind, Map, Part, Unknown, Value, format, markup, ops, text};

pub(super) fn result_kind(name: &str) -> Option<Kind> {
    Some(match name {
        "capitalize" | "casefold" | "center" | "expandtabs" | "format" | "format_map" | "join" | "ljust" | "lower"
        | "lstrip" | "removeprefix" | "removesuffix" | "replace" | "rjust" | "rstrip" | "strip" | "swapcase"
        | "title" | "translate" | "upper" | "zfill" => Kind::Text,
        "endswith" | "isalnum" | "isalpha" | "isascii" | "isdecimal" | "isdigit" | "isidentifier" | "islower"
        | "isnumeric" | "isprintable" | "isspace" | "istitle" | "isupper" | "startswith" => Kind::Bool,
        "count" | "find" | "index" | "rfind" | "rindex" => Kind::Int,
        "partition" | "rpartition" | "rsplit" | "split" | "splitlines" => Kind::List,
        "encode" => Kind::Bytes,
        "maketrans" => Kind::Dict,
        _ => return None,
    })
}

pub(super) fn has(name: &str) -> bool {
    result_kind(name).is_some()
}

/// The methods that keep their own text around unknown arguments.
pub(super) fn with_unknown_arguments(whole: &str, arguments: &MethodArguments) -> Result<Option<Value>> {
    let MethodArguments { positional, dialect, budget, .. } = *arguments;
    match (arguments.name, positional) {
        ("format", _) => {
            let named = Value::record(arguments.named.iter().map(|(name, value)| (&**name, value.clone())));
            format::braces(whole, positional, &named, dialect, budget).map(Some)
        }
        ("join", [items]) if items.doubt().is_none() => {
            let items = ops::iterate(items, arguments.budget)?;
            if let Some(wrong) = items.iter().find(|item| !matches!(item, Value::Str(_) | Value::Unknown(_))) {
                return Err(wrong
                    .wrong_type("join", "strings")
                    .help("the filter `| join(...)` takes items of any type"));
            }
            arguments
                .budget
                .allow_text(items.iter().map(|item| item.as_str().map_or(0, str::len) + whole.len()).sum())?;
            ops::join(&items, whole).map(Some)
        }
        _ => Ok(None),
    }
}

/// What is certain about text with unknown parts.
pub(super) fn on_partial(receiver: &Value, partial: &Unknown, arguments: &MethodArguments) -> Result<Option<Value>> {
    let any_of = |wanted: &Value, test: fn(&Unknown, &str) -> Option<bool>| {
        let wanted = wanted.as_tuple().map_or(std::slice::from_ref(wanted), |tuple| tuple);
        let answers: Vec<_> = wanted.iter().map(|text| test(partial, text.as_str()?)).collect();
        let is_found = answers.contains(&Some(true));
        (is_found || !answers.contains(&None)).then(|| is_found.into())
    };
    Ok(match (arguments.name, arguments.positional) {
        _ if partial.parts.is_empty() => None,
        ("startswith", [prefixes]) => any_of(prefixes, Unknown::starts_with),
        ("endswith", [suffixes]) => any_of(suffixes, Unknown::ends_with),
        ("lower", []) => Some(ops::partial::map_known(receiver, str::to_lowercase)?),
        ("upper", []) => Some(ops::partial::map_known(receiver, str::to_uppercase)?),
        ("replace", [Value::Str(old), Value::Str(new)]) if old.chars().count() == 1 => {
            let longest = partial.known_parts().map(str::len).sum::<usize>().max(receiver.to_text().len());
            arguments.budget.allow_text(longest.saturating_mul(new.len()))?;
            Some(ops::partial::map_known(receiver, |known| known.replace(&**old, new))?)
        }
        ("strip" | "lstrip" | "rstrip", [] | [Value::None | Value::Str(_)]) => Some(strip_partial(partial, arguments)?),
        _ => None,
    })
}

fn strip_partial(partial: &Unknown, arguments: &MethodArguments) -> Result<Value> {
    let mut stripped = partial.clone();
    let last = stripped.parts.len().saturating_sub(1);
    for (name, at) in [("lstrip", 0), ("rstrip", last)] {
        if let Some(Part::Known(known)) =
            stripped.parts.get_mut(at).filter(|_| ["strip", name].contains(&arguments.name))
        {
            *known = strip(known, &MethodArguments { name, ..*arguments })?.into();
        }
    }
    let usual = partial.usual.as_ref().and_then(Value::as_str).map(|usual| strip(usual, arguments)).transpose()?;
    Ok(stripped.usually(usual.map(Value::from)).into())
}

pub(super) fn call(receiver: &Value, whole: &str, arguments: &MethodArguments) -> Result<Value> {
    let pieces = |pieces: Vec<&str>| pieces.into_iter().map(|piece| markup::like(receiver, piece)).collect::<Vec<_>>();
    Ok(match arguments.name {
        "startswith" | "endswith" => has_affix(whole, arguments)?.into(),
        "count" | "find" | "rfind" | "index" | "rindex" => search(whole, arguments)?.into(),
        "split" | "rsplit" => Value::list(pieces(split(whole, arguments)?)),
        "splitlines" => {
            let [keeps_ends] = arguments.bind(["keepends"], 0)?;
            arguments.budget.items(text::lines(whole, false).count())?;
            Value::list(pieces(text::lines(whole, arguments.int_or(keeps_ends, 0)? != 0).collect()))
        }
        "partition" | "rpartition" => Value::tuple(pieces(partition(whole, arguments)?.into())),
        "encode" => bytes::encode(whole, arguments)?,
        "maketrans" => translation_table(arguments)?,
        "format_map" => format::braces(whole, &[], arguments.take::<1>(1)?[0], arguments.dialect, arguments.budget)?,
        name if name.starts_with("is") => arguments.take::<0>(0).map(|[]| is_of_class(whole, name))?.into(),
        _ => markup::like(receiver, &transform(whole, arguments)?),
    })
}

fn transform(whole: &str, arguments: &MethodArguments) -> Result<String> {
    let plain = |change: fn(&str) -> String| arguments.take::<0>(0).map(|[]| change(whole));
    let affix = || arguments.text(arguments.take::<1>(1)?[0]);
    match arguments.name {
        "lower" => plain(str::to_lowercase),
        "upper" => plain(str::to_uppercase),
        "casefold" => plain(|whole| whole.to_uppercase().chars().flat_map(char::to_lowercase).collect()),
        "capitalize" => plain(text::capitalize),
        "title" => plain(text::title),
        "swapcase" => plain(text::swap_case),
        "strip" | "lstrip" | "rstrip" => strip(whole, arguments).map(String::from),
        "removeprefix" => Ok(whole.strip_prefix(affix()?).unwrap_or(whole).into()),
        "removesuffix" => Ok(whole.strip_suffix(affix()?).unwrap_or(whole).into()),
        "replace" => {
            let [old, new, count] = arguments.take(2)?;
            let (old, new, count) = (arguments.text(old)?, arguments.text(new)?, arguments.limit(count)?);
            let growth = whole.matches(old).take(count).count().saturating_mul(new.len());
            arguments.budget.allow_text(whole.len().saturating_add(growth))?;
            Ok(whole.replacen(old, new, count))
        }
        "center" | "ljust" | "rjust" | "zfill" => justify(whole, arguments),
        "expandtabs" => expand_tabs(whole, arguments),
        "translate" => translate(whole, arguments),
        _ => arguments.take::<1>(1).and_then(|[wrong]| Err(wrong.wrong_type(arguments.name, "a list"))),
    }
}

fn is_of_class(whole: &str, name: &str) -> bool {
    let all = |test: fn(char) -> bool| !whole.is_empty() && whole.chars().all(test);
    match name {
        "isalnum" => all(|c| c != '_' && text::is_word(c)),
        "isalpha" => all(text::is_letter),
        "isascii" => whole.is_ascii(),
        "isdecimal" => all(text::is_decimal),
        "isdigit" => all(|c| text::is_decimal(c) || matches!(c, '²' | '³' | '¹' | '⁰' | '⁴'..='⁹' | '₀'..='₉')),
        "isidentifier" => all(text::is_word) && !whole.starts_with(char::is_numeric),
        "islower" => text::is_lower(whole),
        "isnumeric" => all(char::is_numeric),
        "isprintable" => whole.chars().all(text::is_printable),
        "isspace" => all(text::is_space),
        "istitle" => text::is_title(whole),
        _ => text::is_upper(whole),
    }
}

fn strip<'a>(whole: &'a str, arguments: &MethodArguments) -> Result<&'a str> {
    let unwanted = arguments.optional_text(arguments.take::<1>(0)?[0])?;
    let unwanted: Option<rustc_hash::FxHashSet<char>> = unwanted.map(|unwanted| unwanted.chars().collect());
    let is_unwanted = |c| unwanted.as_ref().map_or_else(|| text::is_space(c), |unwanted| unwanted.contains(&c));
    Ok(match arguments.name {
        "lstrip" => whole.trim_start_matches(is_unwanted),
        "rstrip" => whole.trim_end_matches(is_unwanted),
        _ => whole.trim_matches(is_unwanted),
    })
}

/// The stretch between the optional `start` and `end`, and the characters before it. None if it starts past its end.
fn window<'a>(
    whole: &'a str,
    start: &Value,
    end: &Value,
    arguments: &MethodArguments,
) -> Result<Option<(usize, &'a str)>> {
    let length = whole.chars().count();
    let (start, end) = (arguments.int_or(start, 0)?, clamp(arguments.int_or(end, i64::MAX)?, length));
    let start = clamp(start, length + usize::from(start > 0));
    Ok((start <= end).then(|| (start, &whole[text::offset(whole, start)..text::offset(whole, end)])))
}

fn has_affix(whole: &str, arguments: &MethodArguments) -> Result<bool> {
    let [wanted, start, end] = arguments.take(1)?;
    let stretch = window(whole, start, end, arguments)?.map(|(_, stretch)| stretch);
    for affix in wanted.as_tuple().map_or(std::slice::from_ref(wanted), |tuple| tuple) {
        let affix = affix.as_str().ok_or_else(|| affix.wrong_type(arguments.name, "a string or a tuple of strings"))?;
        let is_at = |it: &str| if arguments.name == "startswith" { it.starts_with(affix) } else { it.ends_with(affix) };
        if stretch.is_some_and(is_at) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn search(whole: &str, arguments: &MethodArguments) -> Result<i64> {
    let [wanted, start, end] = arguments.take(1)?;
    let (part, window) = (arguments.text(wanted)?, window(whole, start, end, arguments)?);
    let found = window.and_then(|(before, stretch)| match arguments.name {
        "count" => Some(stretch.matches(part).count()),
        "find" | "index" => Some(before + stretch[..stretch.find(part)?].chars().count()),
        _ => Some(before + stretch[..stretch.rfind(part)?].chars().count()),
    });
    match (found, arguments.name) {
        (Some(found), _) => Ok(found as i64),
        (None, "count") => Ok(0),
        (None, "find" | "rfind") => Ok(-1),
        (None, name) => Err(wanted.blame(ErrorKind::Value, format!("`{name}` did not find this in the string"))),
    }
}

fn separator<'a>(value: &'a Value, arguments: &MethodArguments) -> Result<&'a str> {
    let is_empty =
        || value.blame(ErrorKind::Value, format!("`{}` needs a separator that is not empty", arguments.name));
    Some(arguments.text(value)?).filter(|separator| !separator.is_empty()).ok_or_else(is_empty)
}

fn split<'a>(whole: &'a str, arguments: &MethodArguments) -> Result<Vec<&'a str>> {
    let [at, limit] = arguments.bind(["sep", "maxsplit"], 0)?;
    let (most, from_end) = (arguments.limit(limit)?.saturating_add(1), arguments.name == "rsplit");
    let mut pieces: Vec<_> = match at {
        Value::None => split_at_spaces(whole, most, from_end),
        _ if from_end => whole.rsplitn(most, separator(at, arguments)?).collect(),
        _ => whole.splitn(most, separator(at, arguments)?).collect(),
    };
    arguments.budget.items(pieces.len())?;
    if from_end {
        pieces.reverse();
    }
    Ok(pieces)
}

fn split_at_spaces(mut rest: &str, most: usize, from_end: bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    loop {
        rest = if from_end { rest.trim_end_matches(text::is_space) } else { rest.trim_start_matches(text::is_space) };
        let cut = match from_end {
            true => rest.rsplit_once(text::is_space).map(|(before, word)| (word, before)),
            false => rest.split_once(text::is_space),
        };
        let Some((word, others)) = cut.filter(|_| pieces.len() + 1 < most) else { break };
        pieces.push(word);
        rest = others;
    }
    pieces.extend((!rest.is_empty()).then_some(rest));
    pieces
}

fn partition<'a>(whole: &'a str, arguments: &MethodArguments<'a>) -> Result<[&'a str; 3]> {
    let at = separator(arguments.take::<1>(1)?[0], arguments)?;
    Ok(match arguments.name {
        "partition" => whole.split_once(at).map_or([whole, "", ""], |(before, after)| [before, at, after]),
        _ => whole.rsplit_once(at).map_or(["", "", whole], |(before, after)| [before, at, after]),
    })
}

fn justify(whole: &str, arguments: &MethodArguments) -> Result<String> {
    let [width, fill] =
        if arguments.name == "zfill" { [arguments.take::<1>(1)?[0], &Value::None] } else { arguments.take(1)? };
    let width = arguments.int(width)?.max(0).try_into().unwrap_or(usize::MAX);
    let one = arguments.optional_text(fill)?.unwrap_or(" ").parse::<char>();
    let fill =
        one.map_err(|_| fill.blame(ErrorKind::Value, format!("`{}` fills with one character", arguments.name)))?;
    arguments.budget.allow_text(width)?;
    let spare = width.saturating_sub(whole.chars().count());
    Ok(match arguments.name {
        "center" => text::center(whole, width, fill),
        "ljust" => text::padded(whole, 0, spare, fill),
        "rjust" => text::padded(whole, spare, 0, fill),
        _ => {
            let (sign, digits) = whole.split_at(whole.starts_with(['+', '-']).into());
            sign.to_owned() + &text::padded(digits, spare, 0, '0')
        }
    })
}

fn expand_tabs(whole: &str, arguments: &MethodArguments) -> Result<String> {
    let size = arguments.int_or(arguments.bind(["tabsize"], 0)?[0], 8)?.max(0).try_into().unwrap_or(usize::MAX);
    arguments.budget.allow_text(whole.matches('\t').count().saturating_mul(size))?;
    let (mut expanded, mut column) = (String::new(), 0usize);
    for c in whole.chars() {
        let (printed, times) = if c == '\t' { (' ', size - column.checked_rem(size).unwrap_or(0)) } else { (c, 1) };
        expanded.extend(std::iter::repeat_n(printed, times));
        column = if matches!(c, '\n' | '\r') { 0 } else { column + times };
    }
    Ok(expanded)
}

fn code_of(c: char) -> Value {
    i64::from(u32::from(c)).into()
}

fn translation_table(arguments: &MethodArguments) -> Result<Value> {
    let [from, to, deleted] = arguments.take(1)?;
    if let (Value::Dict(table), Value::None) = (from, to) {
        let key = |key: &Value| key.as_str().and_then(|one| one.parse().ok()).map_or(key.clone(), code_of);
        return Ok(Value::dict(table.iter().map(|(from, to)| (key(from), to.clone())).collect()));
    }
    let (sources, targets) = (arguments.text(from)?.chars(), arguments.text(to)?.chars());
    if sources.clone().count() != targets.clone().count() {
        return Err(to.blame(ErrorKind::Value, "`maketrans` needs two strings of the same length"));
    }
    let mut table: Map = sources.map(code_of).zip(targets.map(code_of)).collect();
    table.extend(arguments.optional_text(deleted)?.unwrap_or_default().chars().map(|c| (code_of(c), Value::None)));
    Ok(Value::dict(table))
}

fn translate(whole: &str, arguments: &MethodArguments) -> Result<String> {
    let [table] = arguments.take(1)?;
    let table = table.as_dict().ok_or_else(|| table.wrong_type("translate", "a dict"))?;
    let mut translated = String::new();
    for c in whole.chars() {
        match table.get(&code_of(c)) {
            None => translated.push(c),
            Some(Value::Int(code)) if let Ok(Ok(c)) = u32::try_from(*code).map(char::try_from) => translated.push(c),
            Some(other) => translated.push_str(arguments.optional_text(other)?.unwrap_or_default()),
        }
        arguments.budget.text_size(translated.len())?;
    }
    Ok(translated)
}
