//! Parses a file that has unknown parts.
//!
//! A file is broken only if no filling of its holes mends it. At each break the nearest holes are filled in other
//! ways, and the filling that lets the parser get furthest is kept. So a hole causes no finding and hides none.

use std::ops::Range;

use kjinja_core::source::{Files, OrderBy, Result};
use kjinja_products::document::{Gap, Gaps};

use super::file::{OutputFile, line_at};
use super::format::Format;
use super::syntax::{Break, ParseOutcome, ParsedText, parse};

pub const PLACEHOLDER_START: &str = "__unknown:";

/// Bounds the parses of one file.
const MOST_REPAIRS: usize = 64;

#[derive(Clone)]
struct Hole {
    range: Range<usize>,
    /// Whether it may stand for whole lines, or for part of the file's structure.
    is_block: bool,
    filler: String,
}

/// A file's text with something in each hole.
pub(super) struct Filling<'a> {
    original: &'a str,
    holes: Vec<Hole>,
    guesses: Vec<Range<usize>>,
    /// Empty until the filled text parses.
    pub parsed: ParsedText,
}

pub(super) enum Readability<'a> {
    Parses(Filling<'a>),
    /// The offset is one of the original text.
    Broken(Break),
    /// An unknown part may explain a break, and nothing after it can be judged.
    Undecided,
}

pub(super) fn judge<'a>(file: &OutputFile<'a>, format: Format, files: &Files) -> Result<Readability<'a>> {
    let mut filling = Filling::new(file, format);
    let mut broken = filling.first_break(format, files)?;
    for _ in 0..MOST_REPAIRS {
        let Some(first) = broken else { return Ok(Readability::Parses(filling)) };
        broken = filling.refill(&first, format, files)?;
        if broken.as_ref().is_some_and(|still| still.offset == first.offset) {
            if !filling.may_explain(&first, format) {
                return Ok(Readability::Broken(first));
            }
            if matches!(format, Format::Json | Format::Xml) {
                break;
            }
            filling.give_up_line(first.offset);
            broken = filling.first_break(format, files)?;
        }
    }
    Ok(Readability::Undecided)
}

impl<'a> Filling<'a> {
    fn new(file: &OutputFile<'a>, format: Format) -> Self {
        let original = file.text();
        let hole = |(index, range): (usize, Range<usize>)| {
            let starts_line = original[..range.start].chars().rev().take_while(|&c| c != '\n').all(char::is_whitespace);
            let is_branch = file.is_branch(range.start);
            // A number fits most places in every format, and each hole gets its own, as it may be a key.
            let filler = if is_branch && starts_line { String::new() } else { (900_001 + index).to_string() };
            Hole { range, is_block: is_branch || starts_line, filler }
        };
        Self {
            original,
            holes: unknown_parts(original, format).into_iter().enumerate().map(hole).collect(),
            guesses: file.guesses(),
            parsed: ParsedText::default(),
        }
    }

    pub fn text(&self) -> String {
        let (mut text, mut copied) = (String::with_capacity(self.original.len()), 0);
        for hole in &self.holes {
            text.extend([&self.original[copied..hole.range.start], &hole.filler]);
            copied = hole.range.end;
        }
        text + &self.original[copied..]
    }

    pub fn gaps(&self) -> Gaps {
        let mut gaps: Vec<Gap> = Vec::with_capacity(self.holes.len());
        for hole in &self.holes {
            let start = match gaps.last() {
                Some(last) => last.filled.end + (hole.range.start - last.rendered.end),
                None => hole.range.start,
            };
            // A filler that is more than a word stands for some of the file's structure.
            let is_block = hole.is_block || hole.filler.contains([':', '=', ',']);
            gaps.push(Gap { rendered: hole.range.clone(), filled: start..start + hole.filler.len(), is_block });
        }
        Gaps::new(gaps, self.guesses.clone())
    }

    /// Where an offset of the filled text stands in the original.
    pub fn original_offset(&self, offset: usize) -> usize {
        let (mut filled, mut original) = (0, 0);
        for hole in &self.holes {
            let start = filled + hole.range.start - original;
            if offset < start + hole.filler.len() {
                return (original + offset - filled).min(hole.range.start);
            }
            (filled, original) = (start + hole.filler.len(), hole.range.end);
        }
        original + offset - filled
    }

    /// Whether unknown lines or structure touch a range of the original text.
    pub fn has_block_in(&self, range: Range<usize>) -> bool {
        self.holes.iter().any(|hole| hole.is_block && hole.range.start <= range.end && range.start <= hole.range.end)
    }

    fn first_break(&mut self, format: Format, files: &Files) -> Result<Option<Break>> {
        match parse(format, self.text(), self.gaps(), files)? {
            ParseOutcome::Parses(parsed) => {
                self.parsed = parsed;
                Ok(None)
            }
            ParseOutcome::Breaks(found) => {
                let offset = self.original_offset(found.offset).min(self.original.trim_end().len().saturating_sub(1));
                Ok(Some(Break { offset: self.original.floor_char_boundary(offset), ..found }))
            }
        }
    }

    /// Changes the one filler that helps most, and gives the break that is left.
    fn refill(&mut self, first: &Break, format: Format, files: &Files) -> Result<Option<Break>> {
        let line = line_at(self.original, first.offset);
        let reach = self.holes.partition_point(|hole| hole.range.start <= line.end);
        let at_break = self.holes.partition_point(|hole| hole.range.start <= first.offset);
        let mut best = (first.clone(), None);
        for index in (at_break.saturating_sub(3)..reach.min(at_break + 2)).rev() {
            let kept = self.holes[index].filler.clone();
            for filler in fillers(format, index, self.holes[index].is_block) {
                self.holes[index].filler = filler;
                match self.first_break(format, files)? {
                    None => return Ok(None),
                    Some(next) if next.offset > best.0.offset => {
                        best = (next, Some((index, self.holes[index].clone())))
                    }
                    Some(_) => {}
                }
            }
            self.holes[index].filler = kept;
        }
        if let Some((index, hole)) = best.1 {
            self.holes[index] = hole;
        }
        Ok(Some(best.0))
    }

    /// Whether unknown lines, for which no filler was found, come right before a break.
    fn may_explain(&self, first: &Break, format: Format) -> bool {
        let line = line_at(self.original, first.offset);
        let is_unbalanced = format == Format::Xml && (first.reason.contains("tag") || first.reason.contains("root"));
        let start = if is_unbalanced { 0 } else { self.original[..line.start].trim_end().len() };
        self.has_block_in(start..line.end)
    }

    /// Makes a whole line one empty hole, so that the parser can pick up again below it.
    fn give_up_line(&mut self, offset: usize) {
        let range = line_at(self.original, offset);
        self.holes.retain(|hole| hole.range.end <= range.start || hole.range.start >= range.end);
        let index = self.holes.partition_point(|hole| hole.range.end <= range.start);
        self.holes.insert(index, Hole { range, is_block: true, filler: String::new() });
    }
}

/// In order: the placeholders, and in YAML any `{{ }}` that is left for a program such as Helm to fill in.
fn unknown_parts(text: &str, format: Format) -> Vec<Range<usize>> {
    let pieces = |opening: &'static str| {
        // `contains` is several times faster than `match_indices`, and most texts have no such part.
        let text = if text.contains(opening) { text } else { "" };
        let starts = text.match_indices(opening).map(|(start, _)| start);
        starts.zip(text.split(opening).skip(1)).map(move |(start, piece)| (start, start + opening.len(), piece))
    };
    let placeholders = pieces(PLACEHOLDER_START).filter_map(|(start, inside, piece)| {
        let word = piece.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | '-')).next()?;
        Some(start..inside + word.rfind("__")? + 2)
    });
    let tags =
        pieces("{{").filter_map(|(start, inside, piece)| Some(start..inside + piece.lines().next()?.find("}}")? + 2));
    let mut parts: Vec<_> = placeholders.chain(tags.take_while(|_| format == Format::Yaml)).collect();
    parts.order_by(|part| part.start);
    parts.dedup_by(|later, earlier| later.start < earlier.end);
    parts
}

/// What a hole may hold. None opens a quote or a comment, which would swallow a real break.
fn fillers(format: Format, index: usize, is_block: bool) -> Vec<String> {
    let (values, blocks): (&[&str], &[&str]) = match format {
        Format::Yaml => (&["KEY: 0"], &["KEY:", "KEY: 0\n", "- 0", "\n", "KEY: ["]),
        Format::Json => {
            (&["\"KEY\"", "\"KEY\": 0", ","], &["0,", ",0", "\"KEY\": 0,", ",\"KEY\": 0", "{", "[", "}", "]"])
        }
        Format::Toml => (&["\"KEY\"", "KEY = 0", ","], &["[KEY]\n", "KEY = [\n", "]\n", "\n"]),
        Format::Xml => (&["\"KEY\"", "KEY=\"0\""], &["<KEY/>"]),
        Format::Systemd => (&["KEY=0", "\\"], &["[KEY]\n", "KEY=0 \\\n", "\n"]),
    };
    let mut fillers: Vec<String> = ["", "KEY", "0"].iter().chain(values).map(|&filler| filler.to_owned()).collect();
    if is_block {
        fillers.extend(blocks.iter().map(|&filler| filler.to_owned()));
    }
    if is_block && format == Format::Yaml {
        let indented = |width| ["KEY:\n", "- KEY:\n"].map(|opening| format!("\n{:width$}{opening}", ""));
        fillers.extend((0..=12).step_by(2).flat_map(indented));
    }
    fillers.into_iter().map(|filler| filler.replace("KEY", &format!("unknown{index}"))).collect()
}
