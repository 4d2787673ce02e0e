//! Cuts a template into tokens with minijinja's lexer, and mends where that differs from Jinja2's.
//!
//! The lexer sees a copy of the same length in which what it would misread is blanked out. Tokens hold only offsets,
//! so all text is read from the original.

use std::borrow::Cow;
use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Snippet};
use minijinja::machinery::{Token as Lexed, tokenize};
use minijinja::syntax::SyntaxConfig;

use super::tree::Extent;
use super::{Delimiters, Entry, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Data,
    PrintStart,
    PrintEnd,
    TagStart,
    TagEnd,
    Name,
    String,
    Integer,
    Float,
    Symbol,
    End,
    /// Where the lexer gave up.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub at: Extent,
}

/// The tokens, of which the last is [`TokenKind::End`], or [`TokenKind::Invalid`] with its error.
pub(super) fn tokens(snippet: &Rc<Snippet>, syntax: &Syntax) -> (Vec<Token>, Option<Error>) {
    let (text, start) = (&*snippet.text, syntax.start);
    let mut tokens: Vec<Token> = Vec::with_capacity(16);
    let Ok(config) = config(syntax) else {
        let error = syntax_error("Jinja's delimiters must differ from one another, and none may be empty");
        return (
            vec![Token { kind: TokenKind::Invalid, at: (0..start).into() }],
            Some(error.at(snippet.place(0..start))),
        );
    };
    for lexed in tokenize(&masked(&text[start..]), syntax.entry != Entry::Template, config) {
        let Ok((token, span)) = lexed else {
            let (at, error) = failure(text, &tokens, syntax);
            tokens.push(Token { kind: TokenKind::Invalid, at });
            return (tokens, Some(error.at(snippet.place(at.range()))));
        };
        let mut range = start + span.start_offset as usize..start + span.end_offset as usize;
        let kind = match token {
            Lexed::TemplateData(_) => {
                range.start -= newline_after_raw(&text[..range.start], syntax);
                TokenKind::Data
            }
            Lexed::VariableStart => TokenKind::PrintStart,
            Lexed::VariableEnd => TokenKind::PrintEnd,
            Lexed::BlockStart => TokenKind::TagStart,
            Lexed::BlockEnd => TokenKind::TagEnd,
            Lexed::Ident(_) => TokenKind::Name,
            Lexed::Str(_) | Lexed::String(_) => TokenKind::String,
            Lexed::Int(_) | Lexed::Int128(_) => TokenKind::Integer,
            Lexed::Float(_) => TokenKind::Float,
            _ => TokenKind::Symbol,
        };
        let refuses_plus = kind == TokenKind::PrintEnd || (kind == TokenKind::TagEnd && syntax.is_v2);
        if refuses_plus && text[range.clone()].starts_with('+') {
            let message = format!("this version of Jinja does not know `{}`", &text[range.clone()]);
            tokens.push(Token { kind: TokenKind::Invalid, at: range.clone().into() });
            return (tokens, Some(syntax_error(message).at(snippet.place(range))));
        }
        tokens.push(Token { kind, at: range.into() });
    }
    let end = text.trim_end().len();
    tokens.push(Token { kind: TokenKind::End, at: (text.floor_char_boundary(end.saturating_sub(1))..end).into() });
    (tokens, None)
}

pub(super) fn syntax_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::JinjaSyntax, message)
}

fn config(syntax: &Syntax) -> Result<SyntaxConfig, minijinja::Error> {
    let mut builder = SyntaxConfig::builder();
    builder.trim_blocks(syntax.trim_blocks).lstrip_blocks(syntax.lstrip_blocks);
    builder.keep_trailing_newline(syntax.keep_trailing_newline);
    if let Some(delimiters) = &syntax.delimiters {
        let mask = |text: &String| masked(text).into_owned();
        builder
            .block_delimiters(mask(&delimiters.tag[0]), mask(&delimiters.tag[1]))
            .variable_delimiters(mask(&delimiters.print[0]), mask(&delimiters.print[1]))
            .comment_delimiters(mask(&delimiters.comment[0]), mask(&delimiters.comment[1]))
            .line_statement_prefix(mask(&delimiters.line_statement))
            .line_comment_prefix(mask(&delimiters.line_comment));
    }
    builder.build()
}

/// More digits than this may not fit the lexer's 128 bits.
const MOST_DIGITS: usize = 32;

/// Blanks out escapes that only Python knows, spaces outside ASCII, and the digits of huge integers.
fn masked(text: &str) -> Cow<'_, str> {
    if !may_be_misread(text) {
        return text.into();
    }
    let mut copy = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        if may_be_misread(line) { mask_onto(&mut copy, line) } else { copy.push_str(line) }
    }
    copy.into()
}

fn may_be_misread(text: &str) -> bool {
    // A huge integer fills at least one such chunk, wherever it starts.
    let mut chunks = text.as_bytes().chunks_exact(MOST_DIGITS / 2);
    !text.is_ascii() || text.contains('\\') || chunks.any(|chunk| chunk.iter().all(u8::is_ascii_hexdigit))
}

fn mask_onto(copy: &mut String, mut rest: &str) {
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if first == '\\' && rest[1..].starts_with(['\\', '\'', '"']) {
            length = 2;
            copy.push_str(&rest[..2]);
        } else if first == '\\' {
            copy.push('?');
        } else if first.is_ascii_digit() || (first.is_ascii_hexdigit() && copy.ends_with("0x")) {
            let radix = if copy.ends_with("0x") { 16 } else { 10 };
            length = rest.chars().take_while(|digit| digit.is_digit(radix)).count();
            copy.extend(rest[..length].chars().map(|digit| if length > MOST_DIGITS { '0' } else { digit }));
        } else if first.is_whitespace() && !first.is_ascii() {
            copy.extend(std::iter::repeat_n(' ', length));
        } else {
            copy.push(first);
        }
        rest = &rest[length..];
    }
}

/// The length of the line break that the lexer dropped after `{% raw %}`, where Jinja2 keeps it.
fn newline_after_raw(before: &str, syntax: &Syntax) -> usize {
    let [open, close] = syntax.delimiters.as_ref().map_or(["{%", "%}"], |it| [&*it.tag[0], &*it.tag[1]]);
    let Some(tag) = ["\r\n", "\n", "\r"].into_iter().find_map(|newline| before.strip_suffix(newline)) else { return 0 };
    let opening = tag.strip_suffix(close).and_then(|tag| tag.trim_end().strip_suffix("raw"));
    let is_raw = opening.is_some_and(|it| it.trim_end().trim_end_matches(['-', '+']).ends_with(open));
    if is_raw { before.len() - tag.len() } else { 0 }
}

/// Says what stopped the lexer, which it does not tell with a place.
#[cold]
fn failure(text: &str, tokens: &[Token], syntax: &Syntax) -> (Extent, Error) {
    let after = tokens.last().map_or(syntax.start, |token| token.at.end as usize);
    let is_in_text =
        tokens.last().is_none_or(|it| matches!(it.kind, TokenKind::Data | TokenKind::PrintEnd | TokenKind::TagEnd));
    if is_in_text && syntax.entry == Entry::Template {
        return unclosed(text, after, &syntax.delimiters.clone().unwrap_or_default());
    }
    let start = text.len() - text[after..].trim_start().len();
    let first = text[start..].chars().next().unwrap_or(' ');
    let error = match first {
        '\'' | '"' => syntax_error("this string is never closed"),
        '0'..='9' => syntax_error("this is not a valid number"),
        _ => syntax_error(format!("`{first}` has no meaning in a Jinja expression")),
    };
    let error = match first {
        '&' => error.help("write `and`"),
        '!' => error.help("write `not`"),
        '$' => error.help("if these braces are not meant for Jinja, put `{% raw %}` and `{% endraw %}` around them"),
        '‘' | '’' | '“' | '”' => error.help("write a straight quote"),
        _ => error,
    };
    ((start..text.ceil_char_boundary(start + 1)).into(), error)
}

/// Finds the comment or `raw` tag that has no end, past any comments that have one.
fn unclosed(text: &str, mut from: usize, delimiters: &Delimiters) -> (Extent, Error) {
    let Delimiters { comment: [open, close], tag: [tag, _], .. } = delimiters;
    let find = |from: usize, marker: &str| text[from..].find(marker).map(|at| from + at);
    let raw = find(from, tag);
    while let Some(start) = find(from, open).filter(|start| raw.is_none_or(|raw| *start < raw || raw < from)) {
        let Some(end) = find(start + open.len(), close) else {
            let error = syntax_error(format!("`{open}` starts a Jinja comment, and no `{close}` ends it"))
                .help("if it is not meant for Jinja, put `{% raw %}` and `{% endraw %}` around it");
            return ((start..start + open.len()).into(), error);
        };
        from = end + close.len();
    }
    let at = find(from, tag).map_or(from..from, |start| start..start + tag.len());
    (at.into(), syntax_error("this `raw` has no `endraw`"))
}
