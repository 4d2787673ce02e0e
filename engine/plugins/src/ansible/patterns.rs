//! Filters and tests that match text: by regular expression, and as a version.

use std::cmp::Ordering::{Equal, Greater, Less};

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, ops};

use crate::regex::{self, Anchor, Groups, Options, Regex, Replacement};
use crate::versions::Scheme;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "regex_replace",
        &["pattern=''", "replacement=''", "ignorecase=False", "multiline=False", "count=None", "mandatory_count=None"],
        replace,
        "Replaces what a pattern matches.",
    )
    .gives(Kind::Text),
    Builtin::new(
        "regex_search",
        &["regex", "*groups", "ignorecase=False", "multiline=False", "**ignored"],
        search,
        "The first match, or a list of its groups; null without one.",
    ),
    Builtin::new("regex_findall", &["regex", "multiline=False", "ignorecase=False"], find_all, "Every match.")
        .gives(Kind::List),
    Builtin::new("regex_escape", &["re_type='python'"], escape, "Text as a pattern that matches it.").gives(Kind::Text),
];

const MATCHING: &[&str] = &["pattern=''", "ignorecase=False", "multiline=False"];

pub(super) const TESTS: &[Builtin] = &[
    Builtin::new("match", MATCHING, |call| is_match(call, Anchor::Start), "A pattern matches at its start."),
    Builtin::new("search", MATCHING, |call| is_match(call, Anchor::Anywhere), "A pattern matches somewhere in it."),
    Builtin::new(
        "regex",
        &["pattern=''", "ignorecase=False", "multiline=False", "match_type='search'"],
        is_match_by_type,
        "A pattern matches, by `search`, `match` or `fullmatch`.",
    ),
    Builtin::new(
        "version|version_compare",
        &["version", "operator='eq'", "strict=None", "version_type=None"],
        version,
        "Compares two versions: loose, strict, semantic or PEP 440.",
    ),
];

fn options(call: &BuiltinCall, anchor: Anchor) -> Result<Options> {
    Ok(Options { ignore_case: call.flag("ignorecase")?, multiline: call.flag("multiline")?, anchor })
}

fn replace(call: &BuiltinCall) -> Result<Value> {
    let text = super::encodings::text_of(&call.value);
    let regex = Regex::new(call.text("pattern")?, &text, options(call, Anchor::Anywhere)?, call.budget())?;
    let count = |name| match call.given(name) {
        Some(count) if !call.dialect().regex_replace_counts => {
            Err(call.refuse(count, &format!("has no `{name}` in this version")))
        }
        Some(_) => Ok(Some(call.int(name)?).filter(|count| *count != 0).map(|count| count.try_into().unwrap_or(0))),
        None => Ok(None),
    };
    let replacement = Replacement::parse(call.text("replacement")?, &regex)?;
    let (replaced, times) = regex.replace(&replacement, count("count")?.unwrap_or(usize::MAX))?;
    match count("mandatory_count")? {
        Some(wanted) if wanted != times => {
            Err(call.refuse(&call.value, &format!("should match {wanted} times, but matches {times}")))
        }
        _ => Ok(replaced.into()),
    }
}

fn group(groups: &Groups, index: usize) -> Option<Value> {
    groups.get(index).map(|group| group.as_str().into())
}

/// The name or number in `\g<name>` or `\1`.
fn referred_group(reference: &str) -> Option<&str> {
    let rest = reference.strip_prefix('\\')?;
    let name = match rest.strip_prefix("g<") {
        Some(named) => named.rsplit_once('>')?.0,
        None => rest.split(|c: char| !c.is_ascii_digit()).next()?,
    };
    (!name.is_empty()).then_some(name)
}

fn search(call: &BuiltinCall) -> Result<Value> {
    let names = call.rest.iter().map(|reference| {
        let name = reference.as_str().and_then(referred_group);
        name.ok_or_else(|| call.refuse(reference, "takes only groups after the pattern, written `\\1` or `\\g<name>`"))
    });
    let (names, text) = (names.collect::<Result<Vec<_>>>()?, super::encodings::text_of(&call.value));
    let regex = Regex::new(call.text("regex")?, &text, options(call, Anchor::Anywhere)?, call.budget())?;
    let Some(groups) = regex.first()? else { return Ok(Value::None) };
    if names.is_empty() {
        return Ok(group(&groups, 0).unwrap_or_default());
    }
    let named = |name: &str| {
        let index = regex
            .group_index(name)
            .ok_or_else(|| call.refuse(call.arg("regex"), "is asked for a group that the pattern lacks"))?;
        Ok(group(&groups, index).unwrap_or_default())
    };
    names.into_iter().map(named).collect()
}

fn find_all(call: &BuiltinCall) -> Result<Value> {
    let text = super::encodings::text_of(&call.value);
    let regex = Regex::new(call.text("regex")?, &text, options(call, Anchor::Anywhere)?, call.budget())?;
    let (mut all, mut found) = (Vec::new(), regex.first()?);
    while let Some(groups) = found {
        call.budget().items(all.len() + 1)?;
        let text_of = |index| group(&groups, index).unwrap_or_else(|| "".into());
        call.budget().spend(
            (0..=regex.group_count()).filter_map(|at| groups.get(at)).map(|it| 1 + it.as_str().len() / 64).sum(),
        )?;
        all.push(match regex.group_count() {
            count @ (0 | 1) => text_of(count),
            count => Value::tuple((1..=count).map(text_of).collect()),
        });
        found = regex.after(&groups)?;
    }
    Ok(Value::list(all))
}

fn escape(call: &BuiltinCall) -> Result<Value> {
    let text = call.value.to_shared_text();
    call.budget().text_size(text.len().saturating_mul(2))?;
    Ok(Value::from(match call.arg("re_type").as_str() {
        Some("python") => regex::escape(&text),
        Some("posix_basic") => regex::escape_characters(&text, r"].[^$*\"),
        Some("posix_extended") if call.dialect().escapes_extended_patterns => {
            regex::escape_characters(&text, r"].[^$*\+?{}()|")
        }
        _ => return Err(call.refuse(call.arg("re_type"), "does not know this `re_type`")),
    }))
}

fn is_match(call: &BuiltinCall, anchor: Anchor) -> Result<Value> {
    let text = super::encodings::text_of(&call.value);
    regex::is_match(call.text("pattern")?, &text, options(call, anchor)?, call.budget()).map(Value::from)
}

fn is_match_by_type(call: &BuiltinCall) -> Result<Value> {
    let anchor = match call.text("match_type")? {
        "search" => Anchor::Anywhere,
        "findall" if !call.dialect().checks_match_type => Anchor::Anywhere,
        "match" => Anchor::Start,
        "fullmatch" => Anchor::Whole,
        _ => return Err(call.refuse(call.arg("match_type"), "takes search, match or fullmatch for `match_type`")),
    };
    is_match(call, anchor)
}

fn version(call: &BuiltinCall) -> Result<Value> {
    let scheme = match (call.given("strict"), call.optional_text("version_type")?) {
        (Some(strict), Some(_)) => return Err(call.refuse(strict, "takes `strict` or `version_type`, not both")),
        (Some(strict), None) if ops::is_true(strict)? => Scheme::Strict,
        (_, None | Some("loose" | "")) => Scheme::Loose,
        (_, Some("strict")) => Scheme::Strict,
        (_, Some("semver" | "semantic")) => Scheme::Semantic,
        (_, Some("pep440")) if call.dialect().knows_pep440 => Scheme::Pep440,
        _ => return Err(call.refuse(call.arg("version_type"), "does not know this `version_type`")),
    };
    let accepted: &[_] = match call.arg("operator").as_str() {
        Some("==" | "=" | "eq") => &[Equal],
        Some("!=" | "<>" | "ne") => &[Less, Greater],
        Some("<" | "lt") => &[Less],
        Some("<=" | "le") => &[Less, Equal],
        Some(">" | "gt") => &[Greater],
        Some(">=" | "ge") => &[Greater, Equal],
        _ => return Err(call.refuse(call.arg("operator"), "needs an operator such as `>=` as its second argument")),
    };
    let text = |version: &Value| match ops::is_true(version)? {
        true => Ok(version.to_shared_text()),
        false => Err(call.refuse(version, "cannot compare an empty version")),
    };
    Ok(accepted.contains(&scheme.compare(&text(&call.value)?, &text(call.arg("version"))?, call.budget())?).into())
}
