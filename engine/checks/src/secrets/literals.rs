//! Tells the values in a few lines of YAML from its keys and its Jinja.
//!
//! The lines may be those of a syntax error, so they are scanned and not parsed.

use std::ops::Range;

use kjinja_core::source::{Secrets, placed_identifiers};

/// Keys whose value is an expression without braces.
const EXPRESSION_KEYS: [&str; 7] = ["when", "that", "until", "failed_when", "changed_when", "var", "register"];
/// Values that tell nothing.
const BLAND: [&str; 17] =
    ["", "true", "false", "yes", "no", "on", "off", "null", "none", "~", "|", "|-", "|+", ">", ">-", "!vault |", "..."];

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The key of the list, dict or block of text that a line is in. `before` is the text up to that line.
pub(super) fn enclosing_key<'a>(before: &'a str, line: &str) -> Option<&'a str> {
    // An item may stand as far left as the key of its list.
    let is_item = |line: &str| line.trim_start().starts_with("- ");
    let depth = |line: &str| 2 * indentation(line) + usize::from(is_item(line));
    if depth(line) == 0 {
        return None;
    }
    let outer = before.lines().rev().find(|outer| !outer.trim().is_empty() && depth(outer) < depth(line))?;
    let (key, rest) = outer.trim_start_matches([' ', '-']).split_once(':')?;
    is_bland(rest).then_some(key.trim_matches(['"', '\'']))
}

pub(super) fn is_bland(text: &str) -> bool {
    BLAND.iter().any(|bland| text.trim().eq_ignore_ascii_case(bland))
}

/// The parts of `text[range]` that are outside of Jinja's tags.
pub(super) fn outside_tags(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = range.start;
    while start < range.end {
        let rest = &text[start..range.end];
        let open = ["{{", "{%"].iter().filter_map(|tag| rest.find(tag)).min();
        // Without its end it is a syntax error, which the user needs to see.
        let close = open.map(|open| tag_end(&rest[open..]).map_or(rest.len(), |end| open + end));
        parts.push(start..start + open.unwrap_or(rest.len()));
        start += close.unwrap_or(rest.len());
    }
    parts
}

fn tag_end(text: &str) -> Option<usize> {
    ["}}", "%}"].iter().filter_map(|tag| text.find(tag)).min().map(|at| at + 2)
}

/// A range without the spaces, quotes and brackets at its ends, unless it tells nothing.
pub(super) fn telling(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let is_frame = |character: char| character.is_whitespace() || "\"'{}[],".contains(character);
    let whole = &text[range.clone()];
    let mut inner = whole.trim_start_matches(is_frame);
    if let Some(item) = inner.strip_prefix("- ") {
        inner = item.trim_start_matches(is_frame);
    }
    let start = range.end - inner.len();
    let inner = inner.trim_end_matches(is_frame);
    (!is_bland(inner)).then(|| start..start + inner.len())
}

/// The literal values in some lines of a task. `before` precedes them in their file. `mark` is the faulty expression.
pub(super) fn in_task(text: &str, before: &str, mark: &Range<usize>) -> Vec<Range<usize>> {
    let is_in_tag = before.rfind("{{").max(before.rfind("{%")) > before.rfind("}}").max(before.rfind("%}"));
    let start = if is_in_tag { tag_end(text).unwrap_or(text.len()) } else { 0 };
    let first_line = text.lines().next().unwrap_or_default();
    let mut is_expression = enclosing_key(before, first_line).is_some_and(|key| EXPRESSION_KEYS.contains(&key));
    let mut found = Vec::new();
    let mut code_start = 0;
    for part in outside_tags(text, start..text.len()) {
        found.extend(strings(text, code_start..part.start, mark));
        code_start = part.end;
        let mut value_start = part.start;
        for key in keys(text, part.clone()).into_iter().chain(std::iter::once(part.end..part.end)) {
            if is_expression {
                found.extend(strings(text, value_start..key.start, mark));
            } else {
                found.extend(telling(text, value_start..key.start));
            }
            if !key.is_empty() {
                is_expression = EXPRESSION_KEYS.contains(&&text[key.start..key.end - 1]);
            }
            value_start = key.end;
        }
    }
    found.extend(strings(text, code_start..text.len(), mark));
    Secrets::joined(found)
}

/// Each key with its colon.
fn keys(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut keys = Vec::new();
    for (offset, word) in placed_identifiers(&text[range.clone()]) {
        let end = range.start + offset + word.len();
        let Some(after) = text[end..].strip_prefix(':') else { continue };
        // A module's name has its collection before it.
        let before = text[..end].trim_end_matches(|it: char| it.is_alphanumeric() || matches!(it, '_' | '.'));
        let lead = before.trim_end_matches([' ', '\t', '-']);
        let may_start_key = lead.is_empty() || lead.ends_with(['\n', '{', ',']);
        if may_start_key && before.len() >= range.start && after.chars().next().is_none_or(char::is_whitespace) {
            keys.push(before.len()..end + 1);
        }
    }
    keys
}

/// What the string literals of an expression hold, but for subscripts and the faulty expression itself.
fn strings(text: &str, range: Range<usize>, mark: &Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = range.start;
    while let Some(open) = text[start..range.end].find(['"', '\'']).map(|at| start + at) {
        let Some(length) = text[open + 1..range.end].find(&text[open..=open]) else { break };
        let inside = open + 1..open + 1 + length;
        // YAML's own quotes may stand around a whole expression.
        let is_expression = inside.start <= mark.start && mark.end <= inside.end;
        if is_expression {
            start = open + 1;
            continue;
        }
        let before = text[..open].strip_suffix('[').unwrap_or_default();
        let is_subscript = before.ends_with(|it: char| it.is_alphanumeric() || matches!(it, '_' | ']' | ')'));
        start = inside.end + 1;
        if !is_subscript && text[inside.clone()].contains(char::is_alphanumeric) {
            found.push(inside);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use kjinja_core::source::{SECRET, masked};

    #[test]
    fn keys_and_expressions_stay() {
        for (before, text, expected) in [
            ("", r#"  - command: "register abc {{ region }} def""#, r##"  - command: "# {{ region }} #""##),
            (
                "",
                "- a.b.user: {name: ann, shell: \"{{ x['k'] | d('sh') }}\"}",
                "- a.b.user: {name: #, shell: \"{{ x['k'] | d('#') }}\"}",
            ),
            ("  when:\n", "  - code == 'abc'", "  - code == '#'"),
            ("  loop:\n", "  - abc", "  - #"),
            ("  msg: >\n    {{ a\n", "    | first }} abc", "    | first }} #"),
        ] {
            assert_eq!(masked(text, &super::in_task(text, before, &(0..0))).replace(SECRET, "#"), expected);
        }
    }
}
