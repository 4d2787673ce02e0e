//! Masks parts of an excerpt, and keeps its mark on the same words.

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::source::{File, Files, SECRET, masked};
use kjinja_core::value::text;

use crate::report::Excerpt;

/// How far back the key or tag that an excerpt stands in is looked for.
const CONTEXT_BYTES: usize = 4096;

/// The marked bytes of the excerpt's text.
pub(super) fn mark(excerpt: &Excerpt) -> Range<usize> {
    let last_line = excerpt.text.rfind('\n').map_or(0, |at| at + 1);
    let start = text::offset(&excerpt.text, excerpt.place.column.saturating_sub(1));
    let end = last_line + text::offset(&excerpt.text[last_line..], excerpt.place.end_column.saturating_sub(1));
    start..end.max(start)
}

/// `ranges` are in order and apart. Line breaks stay, so that the lines keep their numbers.
pub(super) fn mask(excerpt: &mut Excerpt, ranges: &[Range<usize>]) {
    if ranges.is_empty() {
        return;
    }
    let mut pieces = Vec::new();
    for range in ranges {
        let mut start = range.start;
        for line in excerpt.text[range.clone()].split('\n') {
            if !line.trim().is_empty() {
                pieces.push(start + line.len() - line.trim_start().len()..start + line.trim_end().len());
            }
            start += line.len() + 1;
        }
    }
    let Range { start, end } = mark(excerpt);
    // A mark that starts or ends within a secret covers the whole placeholder.
    let start = pieces.iter().find(|piece| piece.contains(&start)).map_or(start, |piece| piece.start);
    let end = pieces.iter().find(|piece| piece.start < end && end < piece.end).map_or(end, |piece| piece.end);
    let shown = masked(&excerpt.text, &pieces);
    let column = |offset: usize| {
        let mut moved = offset;
        for piece in pieces.iter().filter(|piece| piece.end <= offset) {
            moved = moved + SECRET.len() - piece.len();
        }
        shown[..moved].rsplit('\n').next().map_or(0, |line| line.chars().count()) + 1
    };
    excerpt.place.column = column(start);
    excerpt.place.end_column = column(end);
    excerpt.text = shown;
}

/// The project's file that an excerpt is from. One of a rendered file has none.
pub(super) fn source_file(excerpt: &Excerpt, files: &Files) -> Option<Rc<File>> {
    let path = files.absolute(&excerpt.place.file);
    if !files.is_file(&path) {
        return None;
    }
    files.read(&path).ok()
}

/// The lines that precede an excerpt in its file.
pub(super) fn text_before(excerpt: &Excerpt, files: &Files) -> String {
    let Some(file) = source_file(excerpt, files) else { return String::new() };
    let end = file.line_range(excerpt.place.line).start;
    file.text[file.text.ceil_char_boundary(end.saturating_sub(CONTEXT_BYTES))..end].to_owned()
}
