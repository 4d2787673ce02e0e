//! Asks each format's parser where a text first breaks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::{Budget, File, Files, Result, Span};
use kjinja_core::yaml;
use kjinja_products::document::{Document, Gaps};
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

use super::format::Format;

/// Where a parser gave up.
#[derive(Clone, Debug)]
pub(super) struct Break {
    pub offset: usize,
    pub reason: String,
    /// Many programs that read the format let it pass.
    pub is_often_allowed: bool,
}

impl Break {
    fn new(offset: usize, reason: impl Into<String>) -> Self {
        Self { offset, reason: reason.into(), is_often_allowed: false }
    }
}

/// What a text that parses holds.
#[derive(Clone, Default)]
pub(super) struct ParsedText {
    /// XML and systemd's format have none.
    pub documents: Rc<Vec<Document>>,
    /// Each repeated key, and its earlier twin. TOML refuses those, and XML and systemd allow them.
    pub repeated_keys: Vec<(Span, Span)>,
}

#[derive(Clone)]
pub(super) enum ParseOutcome {
    Parses(ParsedText),
    Breaks(Break),
}

type FilledText = (Format, String, Gaps);

/// The texts that a session has parsed. One run renders much the same as the next.
#[derive(Default)]
struct KnownTexts {
    /// Each with whether it was asked for since the last sweep.
    outcomes: RefCell<FxHashMap<FilledText, (ParseOutcome, bool)>>,
    new_bytes: Cell<usize>,
}

/// After so many bytes of new text, the session drops what it has not asked for meanwhile.
const BYTES_PER_SWEEP: usize = 2 << 20;

/// Fails only at a limit.
pub(super) fn parse(format: Format, text: String, gaps: Gaps, files: &Files) -> Result<ParseOutcome> {
    files.budget.spend_on_text(text.len())?;
    let (known, key) = (files.kept::<KnownTexts>(), (format, text, gaps));
    let mut outcomes = known.outcomes.borrow_mut();
    if let Some((outcome, is_in_use)) = outcomes.get_mut(&key) {
        *is_in_use = true;
        return Ok(outcome.clone());
    }
    let outcome = parse_anew(format, &key.1, &key.2, &files.budget)?;
    if known.new_bytes.replace(known.new_bytes.get() + key.1.len()) > BYTES_PER_SWEEP {
        outcomes.retain(|_, (_, is_in_use)| std::mem::take(is_in_use));
        known.new_bytes.set(key.1.len());
    }
    outcomes.insert(key, (outcome.clone(), false));
    Ok(outcome)
}

fn parse_anew(format: Format, text: &str, gaps: &Gaps, budget: &Budget) -> Result<ParseOutcome> {
    let found = match format {
        Format::Yaml => return parse_yaml(text, gaps, budget),
        Format::Toml => return Ok(parse_toml(text, gaps)),
        Format::Json => json_break(text),
        Format::Xml => xml_break(text, budget)?,
        Format::Systemd => unit_break(text),
    };
    Ok(match found {
        Some(found) => ParseOutcome::Breaks(found),
        // The YAML parser reads JSON too, and knows where its keys stand.
        None if format == Format::Json
            && let parsed @ ParseOutcome::Parses(_) = parse_yaml(text, gaps, budget)? =>
        {
            parsed
        }
        None => ParseOutcome::Parses(ParsedText::default()),
    })
}

fn parse_yaml(text: &str, gaps: &Gaps, budget: &Budget) -> Result<ParseOutcome> {
    match yaml::parse_documents(&File::new("", text), budget) {
        Ok(yaml::Documents { nodes, repeated_keys, .. }) => {
            Ok(ParseOutcome::Parses(ParsedText { documents: Document::from_yaml(&nodes, gaps).into(), repeated_keys }))
        }
        Err(error) if error.is_fatal() => Err(error),
        Err(error) => {
            let offset = error.place.as_ref().and_then(|place| place.span()).map_or(0, |span| span.range().start);
            Ok(ParseOutcome::Breaks(Break::new(offset, error.message.trim_start_matches("invalid YAML: "))))
        }
    }
}

fn line_start(text: &str, line: usize) -> usize {
    text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
}

fn json_break(text: &str) -> Option<Break> {
    let strict = strict_json_break(text)?;
    let comment = Break { is_often_allowed: true, ..Break::new(strict.offset, "only some programs allow comments") };
    strict_json_break(&without_comments(text)).or(Some(comment))
}

fn strict_json_break(text: &str) -> Option<Break> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let offset = (line_start(text, error.line()) + error.column()).saturating_sub(1);
    Some(Break::new(offset, error.to_string().split(" at line ").next()?))
}

/// Each `//`, `#` and `/* */` comment becomes spaces, so that all else keeps its offset.
fn without_comments(json: &str) -> String {
    let mut plain = String::with_capacity(json.len());
    let (mut is_in_string, mut is_escaped) = (false, false);
    while let Some(next) = json[plain.len()..].chars().next() {
        let rest = &json[plain.len()..];
        let comment = match next {
            _ if is_in_string => None,
            '/' if rest.starts_with("/*") => rest.split_inclusive("*/").next(),
            '/' if rest.starts_with("//") => rest.lines().next(),
            '#' => rest.lines().next(),
            _ => None,
        };
        if let Some(comment) = comment {
            plain.push_str(&" ".repeat(comment.len()));
            continue;
        }
        is_in_string ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        plain.push(next);
    }
    plain
}

fn parse_toml(text: &str, gaps: &Gaps) -> ParseOutcome {
    let (table, errors) = toml::de::DeTable::parse_recoverable(text);
    let placed = errors.iter().map(|error| (error.span().map_or(0, |span| span.start), error.message()));
    if let Some((offset, reason)) = placed.min_by_key(|&(offset, _)| offset) {
        return ParseOutcome::Breaks(Break::new(offset, reason));
    }
    let documents = vec![Document::from_toml(table.get_ref(), gaps)].into();
    ParseOutcome::Parses(ParsedText { documents, repeated_keys: Vec::new() })
}

fn xml_break(text: &str, budget: &Budget) -> Result<Option<Break>> {
    // The parser recurses once for each open element.
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1) {
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.contains("/>") {
            depth += 1;
            budget.nesting(depth / 10)?;
        }
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let Err(error) = roxmltree::Document::parse_with_options(text, options) else { return Ok(None) };
    let offset = match error {
        // An external definition may declare it.
        roxmltree::Error::UnknownEntityReference(..) if text.contains("<!DOCTYPE") => return Ok(None),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => text.len(),
        _ => {
            let start = line_start(text, error.pos().row as usize);
            let before = text[start..].chars().take((error.pos().col as usize).saturating_sub(1));
            start + before.map(char::len_utf8).sum::<usize>()
        }
    };
    Ok(Some(Break::new(offset, error.to_string().replace(&format!(" at {}", error.pos()), ""))))
}

fn unit_break(text: &str) -> Option<Break> {
    let (mut next, mut has_section, mut is_continued) = (0, false, false);
    for raw in text.split_inclusive('\n') {
        let offset = next + raw.len() - raw.trim_start().len();
        next += raw.len();
        let line = raw.trim_start_matches('\u{feff}').trim();
        if line.starts_with(['#', ';']) {
            continue;
        }
        let was_continued = std::mem::replace(&mut is_continued, line.ends_with('\\'));
        has_section |= line.starts_with('[');
        let reason = match line {
            _ if was_continued || line.is_empty() || line.starts_with(".include ") => continue,
            _ if line.starts_with('[') && line.ends_with(']') => continue,
            _ if line.starts_with('[') => "a section's header must stand alone on its line, and end in `]`",
            _ if !has_section => "this line comes before the first section",
            _ if line.starts_with('-') => "this option starts a line, but the line above does not end in `\\`",
            _ if line.starts_with('=') || !line.contains('=') => "this line is not `Key=value`",
            _ => continue,
        };
        return Some(Break::new(offset, reason));
    }
    None
}
