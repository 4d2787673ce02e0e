//! Turns libyaml's complaints into messages that name the cause.
//!
//! No message quotes the file, which may have come out of a vault.

use std::rc::Rc;

use super::Node;
use super::libyaml::Problem;
use crate::source::{Error, ErrorKind, File, Span};

const UNQUOTED_TEMPLATE: (&str, &str) = (
    "YAML reads a value that starts with `{{` as a dict, not as a template",
    "put the whole value in quotes: `\"{{ ... }}\"`",
);

/// `base` is the offset in `file` at which libyaml began.
#[cold]
pub(super) fn explain(file: &Rc<File>, base: usize, problem: &Problem) -> Error {
    let offset = file.text.floor_char_boundary(base + problem.offset);
    let (context, began) = problem.context.map_or(("", offset), |(context, began)| (context, base + began));
    let line = file.line_range(file.line_of(offset));
    let (text, column) = (&file.text[line.clone()], offset - line.start);
    let (before, found) = (text.get(..column).unwrap_or(text), file.text[offset..].chars().next());
    let value = value_of(text);
    let indentation = &text[..text.len() - text.trim_start().len()];

    let (at, (message, help)) = if let Some(marker) = line_starting_with(&file.text, "<<<<<<< ") {
        (marker, ("this file holds a merge conflict", "resolve it, and remove the marker lines"))
    } else if let Some(fence) = line_starting_with(&file.text, "```").filter(|&fence| fence <= offset) {
        (fence, ("this is a Markdown code fence, not YAML", "remove the lines of backticks"))
    } else if let Some(colon) = file.text[..line.end].rfind(":\u{a0}") {
        (colon + 1, ("a no-break space follows this colon", "replace it with an ordinary space"))
    } else if found == Some('\t') || problem.text.contains("tab character") {
        let tab = text.find('\t').filter(|_| found != Some('\t')).map_or(offset, |tab| line.start + tab);
        (tab, ("YAML does not allow a tab here", "use spaces instead"))
    } else if indentation.contains('\u{a0}') {
        (line.start, ("this line is indented with no-break spaces", "replace them with ordinary spaces"))
    } else if problem.text.contains("control characters") {
        (offset, ("YAML does not allow this control character", "remove it, or write it as an escape in double quotes"))
    } else if problem.text.contains("escape") || problem.text.contains("hexdecimal") {
        let message = "in double quotes a backslash starts an escape, and this is not one";
        (offset, (message, "use single quotes, or double the backslash"))
    } else if context.contains("quoted scalar") {
        (began, ("this quote is never closed", "add the closing quote"))
    } else if value.starts_with("{{") {
        (line.end - value.len(), UNQUOTED_TEMPLATE)
    } else if value.starts_with("{%") {
        let message = "YAML reads a value that starts with `{%` as a dict, not as a template";
        (line.end - value.len(), (message, "put the whole value in quotes, or below a `>-`"))
    } else if problem.text.contains("cannot start any token") || context.contains("alias") || context.contains("anchor")
    {
        (began, ("an unquoted value cannot start with this character", "put the value in quotes"))
    } else if value.starts_with(['"', '\'']) && before.len() > text.len() - value.len() {
        let help = "quote the whole value, with the other kind of quotes inside it";
        (offset, ("this value starts with a quote, but goes on after the closing one", help))
    } else if problem.text.contains("mapping values") && before.contains(": ") {
        (offset, ("an unquoted value cannot hold a colon before a space or the line's end", "put the value in quotes"))
    } else if problem.text.contains("mapping values") {
        let help = "check this line's indentation, and that the key above it ends in a colon and a space";
        (offset, ("this key continues the value on the line above", help))
    } else if problem.text.contains("expected ':'") {
        (began, ("this line is not `key: value`", "add a colon and a space after the key, or indent the line"))
    } else if context.contains("parsing a block") && before.trim().is_empty() {
        (offset, ("this line does not fit the list or dict above it", "line it up with the entries that it belongs to"))
    } else {
        let began = format!(" {context} that starts on line {}", file.line_of(began));
        let message = format!("invalid YAML: {}{}", problem.text, if context.is_empty() { "" } else { &began });
        return Error::new(ErrorKind::YamlSyntax, message).at(Span::new(file, offset..offset + 1));
    };
    Error::new(ErrorKind::YamlSyntax, message).at(Span::new(file, at..at + 1)).help(help)
}

/// A list or dict where a key belongs, which is how YAML reads `{{ name }}`.
#[cold]
pub(super) fn unusable_key(key: &Node) -> Error {
    let Span { file, start, end } = &key.span;
    if key.is_map() && file.text[..*start as usize].ends_with('{') {
        let (message, help) = UNQUOTED_TEMPLATE;
        let span = Span::new(file, *start as usize - 1..*end as usize + 1);
        return Error::new(ErrorKind::YamlSyntax, message).at(span).help(help);
    }
    Error::new(ErrorKind::YamlSyntax, format!("{} cannot be a key", key.describe()))
        .at(&key.span)
        .help("if it is meant as text, put it in quotes")
}

/// What follows a line's dashes and key.
fn value_of(line: &str) -> &str {
    let mut rest = line.trim_start();
    while let Some(item) = rest.strip_prefix("- ") {
        rest = item.trim_start();
    }
    match rest.split_once(": ") {
        Some((key, value)) if !key.contains(['{', '"', '\'']) => value.trim_start(),
        _ => rest,
    }
}

fn line_starting_with(text: &str, start: &str) -> Option<usize> {
    text.match_indices(start).map(|(at, _)| at).find(|&at| at == 0 || text[..at].ends_with('\n'))
}
