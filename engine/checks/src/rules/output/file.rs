//! A file that a task would write, and the way from its lines back to the template's.

use std::ops::Range;

use kjinja_core::source::{File, Place, Span};
use kjinja_jinja::jinja::{Rendered, Stretch, StretchKind};

use crate::report::{Excerpt, Location};
use crate::rules::findings::SECRET;

#[derive(Clone, Copy)]
pub struct OutputFile<'a> {
    /// The path on the host.
    pub dest: &'a str,
    pub rendered: &'a Rendered,
}

impl<'a> OutputFile<'a> {
    pub fn text(&self) -> &'a str {
        &self.rendered.text
    }

    pub fn stretch_at(&self, offset: usize) -> Option<&'a Stretch> {
        let stretches = &self.rendered.stretches;
        stretches.get(stretches.partition_point(|stretch| stretch.range.end <= offset)).or(stretches.last())
    }

    /// Whether the placeholder at an offset stands for a branch or loop, rather than for one value.
    pub fn is_branch(&self, offset: usize) -> bool {
        let Some(Stretch { kind: StretchKind::Placeholder, from: Place::InSnippet(snippet, start, _), .. }) =
            self.stretch_at(offset)
        else {
            return false;
        };
        let before = snippet.text.get(..*start as usize).unwrap_or_default();
        !before.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '-' | '+' | '(')).ends_with("{{")
    }

    /// The expression that wrote the byte at an offset, or the line of the template's own text that holds it.
    pub fn origin(&self, offset: usize) -> Option<Span> {
        let stretch = self.stretch_at(offset)?;
        let (StretchKind::Literal, Place::InSnippet(snippet, start, _)) = (&stretch.kind, &stretch.from) else {
            // The `content` of `copy` is one stretch, in which the line may stand as it is.
            let (span, line) = (stretch.from.span()?, self.text()[line_at(self.text(), offset)].trim());
            let start = span.text().find(line).filter(|_| !line.is_empty()).map(|at| span.range().start + at);
            return Some(start.map_or_else(|| span.clone(), |start| Span::new(&span.file, start..start + line.len())));
        };
        // Line breaks may have been converted, so lines are counted instead of bytes.
        let before = self.text().get(stretch.range.start..offset.min(stretch.range.end))?.matches('\n').count();
        let skipped: usize = stretch.from.text().split_inclusive('\n').take(before).map(str::len).sum();
        snippet.place(trimmed(&snippet.text, line_at(&snippet.text, *start as usize + skipped))).span()
    }

    /// The stretches that expressions wrote in a range, or else right at its edge: an empty value has no bytes.
    pub fn printed_in(&self, range: &Range<usize>) -> impl Iterator<Item = &'a Stretch> {
        let stretches = &self.rendered.stretches;
        let first = stretches.partition_point(|stretch| stretch.range.end < range.start);
        let near = stretches[first..].iter().take_while(|stretch| stretch.range.start <= range.end);
        near.filter(|stretch| !matches!(stretch.kind, StretchKind::Literal))
    }

    /// The first offset in a range that an expression wrote, or else the range's start.
    pub fn first_printed_in(&self, range: &Range<usize>) -> usize {
        let mut inside = self.printed_in(range).map(|stretch| &stretch.range);
        let first = inside.find(|printed| printed.end > range.start && printed.start < range.end);
        first.map_or(range.start, |printed| printed.start.max(range.start))
    }

    /// The ranges that hold only what a host usually gives.
    pub fn guesses(&self) -> Vec<Range<usize>> {
        let is_guess = |stretch: &&Stretch| matches!(&stretch.kind, StretchKind::Printed(value) if value.has_unknown());
        self.rendered.stretches.iter().filter(is_guess).map(|stretch| stretch.range.clone()).collect()
    }

    pub fn has_secret_in(&self, range: &Range<usize>) -> bool {
        self.secrets_in(range).next().is_some()
    }

    pub fn secrets_in(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let secrets = self.rendered.stretches.iter().filter(|stretch| matches!(stretch.kind, StretchKind::Secret));
        let clipped = secrets.map(|secret| secret.range.start.max(range.start)..secret.range.end.min(range.end));
        clipped.filter(|secret| !secret.is_empty())
    }

    /// The rendered line at an offset, with its secrets hidden.
    pub fn excerpt(&self, offset: usize, label: &str) -> Excerpt {
        let line = line_at(self.text(), offset);
        let (mut text, mut copied) = (String::new(), line.start);
        for secret in self.secrets_in(&line) {
            text.extend([&self.text()[copied..secret.start], SECRET]);
            copied = secret.end;
        }
        text.push_str(&self.text()[copied..line.end]);
        let number = self.text()[..line.start].matches('\n').count() + 1;
        let marked = Span::new(&File::new("", &text), trimmed(&text, 0..text.len()));
        let (column, width) = (marked.column(), marked.text().chars().count());
        let place =
            Location { file: self.dest.to_owned(), line: number, column, end_line: number, end_column: column + width };
        Excerpt { place, text, label: label.to_owned() }
    }
}

/// The line that holds an offset, without its line break.
pub(super) fn line_at(text: &str, offset: usize) -> Range<usize> {
    let offset = text.floor_char_boundary(offset);
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    start..text[offset..].find('\n').map_or(text.len(), |at| offset + at)
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[range].trim().len()
}
