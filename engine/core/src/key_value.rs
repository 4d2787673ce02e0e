//! Module arguments and `-e` in their `key=value` form.
//!
//! Words part at spaces and line breaks, but not inside quotes or Jinja's brackets. Each word keeps the extra
//! spacing that follows it, so that a free-form command can be put together again as it was written.

use std::rc::Rc;

use crate::source::{Error, ErrorKind, Result, Span};
use crate::value::Value;

/// The only keys that are not part of a free-form command.
const COMMAND_OPTIONS: [&str; 8] =
    ["chdir", "creates", "removes", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"];

const BRACKETS: [(&str, &str); 3] = [("{{", "}}"), ("{%", "%}"), ("{#", "#}")];

#[derive(Debug, Default)]
pub struct KeyValues {
    pub pairs: Vec<(Rc<str>, Value)>,
    /// The words that are no pair, with their spacing.
    pub free_form: Option<Value>,
}

/// With `keeps_free_form`, as for `command` and `shell`, only those modules' own options are pairs.
pub fn parse(text: &str, span: Option<&Span>, keeps_free_form: bool) -> Result<KeyValues> {
    let words = split(text).map_err(|mut error| {
        error.place = span.map(Into::into);
        error
    })?;
    let written = |text: &str| Value::written(text, || span.cloned());
    let (mut pairs, mut free_form) = (Vec::new(), None::<String>);
    for word in words {
        let decoded = unescape(&word);
        let equals = decoded.match_indices('=').find(|&(at, _)| at > 0 && !decoded[..at].ends_with('\\'));
        let word = match equals {
            Some((at, _)) if !keeps_free_form || COMMAND_OPTIONS.contains(&&decoded[..at]) => {
                pairs.push((decoded[..at].trim().into(), written(unquote(decoded[at + 1..].trim()))));
                continue;
            }
            None if decoded.contains('=') => decoded.replace("\\=", "="),
            _ => word,
        };
        let joined = free_form.get_or_insert_default();
        if !joined.is_empty() && !joined.ends_with('\n') {
            joined.push(' ');
        }
        joined.push_str(&word);
    }
    Ok(KeyValues { pairs, free_form: free_form.as_deref().map(written) })
}

/// Without one pair of quotes around the whole.
pub fn unquote(text: &str) -> &str {
    let inner = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    inner.filter(|inner| !inner.ends_with('\\')).unwrap_or(text)
}

/// What is open at some point of the text.
#[derive(Default, PartialEq)]
struct OpenDelimiters {
    quote: Option<char>,
    brackets: [usize; 3],
}

impl OpenDelimiters {
    fn is_any(&self) -> bool {
        *self != Self::default()
    }

    fn pass(&mut self, piece: &str) {
        for (at, quote) in piece.char_indices().filter(|(_, c)| matches!(c, '"' | '\'')) {
            if !piece[..at].ends_with('\\') && self.quote.is_none_or(|open| open == quote) {
                self.quote = self.quote.xor(Some(quote));
            }
        }
        if piece.contains(['{', '}']) {
            for (depth, (opening, closing)) in self.brackets.iter_mut().zip(BRACKETS) {
                *depth = (*depth + piece.matches(opening).count()).saturating_sub(piece.matches(closing).count());
            }
        }
    }
}

fn split(text: &str) -> Result<Vec<String>> {
    fn extend(words: &mut Vec<String>, text: &str) {
        match words.last_mut() {
            Some(word) => word.push_str(text),
            None => words.push(text.to_owned()),
        }
    }
    let (mut words, mut open) = (Vec::new(), OpenDelimiters::default());
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        let mut is_continued = false;
        for (index, piece) in line.split(' ').enumerate() {
            if piece == "\\" && open.quote.is_none() {
                is_continued = true;
                continue;
            }
            if open.is_any() || (piece.is_empty() && index > 0) {
                extend(&mut words, if index > 0 { " " } else { "" });
                extend(&mut words, piece);
            } else if !piece.is_empty() {
                words.push(piece.to_owned());
            }
            open.pass(piece);
        }
        if lines.peek().is_some() && !is_continued {
            extend(&mut words, "\n");
        }
    }
    if !open.is_any() {
        return Ok(words);
    }
    let bracket = BRACKETS.iter().zip(open.brackets).find(|(_, depth)| *depth > 0).map(|((opening, _), _)| opening);
    let unclosed = open.quote.map(String::from).or(bracket.map(|&opening| opening.to_owned())).unwrap_or_default();
    Err(Error::new(
        ErrorKind::InvalidPlaybook,
        format!("these arguments cannot be split: a `{unclosed}` is never closed"),
    )
    .help("close it, even in a shell comment, or give the arguments as a dict"))
}

/// Decodes Python's escapes, except octal and named ones. Any other backslash stays.
fn unescape(word: &str) -> String {
    let (mut decoded, mut rest) = (String::with_capacity(word.len()), word);
    while let Some((before, after)) = rest.split_once('\\') {
        let code = |digits: usize| {
            let hex = after.get(1..=digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, digits + 1))
        };
        let escape = after.chars().next().and_then(|letter| match letter {
            'x' => code(2),
            'u' => code(4),
            'U' => code(8),
            _ => Some(("\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth("\\'\"abfnrtv".find(letter)?)?, 1)),
        });
        let (character, length) = escape.unwrap_or(('\\', 0));
        decoded.push_str(before);
        decoded.push(character);
        rest = &after[length..];
    }
    decoded + rest
}
