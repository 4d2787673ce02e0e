//! The unknown parts of a rendered text, and the way back from the filled text that a parser read.

use std::ops::Range;

const PLACEHOLDER: &str = "__unknown:";

/// One unknown part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    /// Its bytes in the text as it was rendered.
    pub rendered: Range<usize>,
    /// The bytes that stand for it in the text that was parsed.
    pub filled: Range<usize>,
    /// Whether it may stand for whole lines, or for part of the file's structure.
    pub is_block: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gaps {
    /// In order.
    gaps: Vec<Gap>,
    /// In order: bytes of the rendered text that are only what a host usually gives.
    guesses: Vec<Range<usize>>,
}

impl Gaps {
    pub fn new(gaps: Vec<Gap>, guesses: Vec<Range<usize>>) -> Self {
        Self { gaps, guesses }
    }

    /// For a text that is parsed as it is, with each placeholder as a value or a part of one.
    pub fn of_placeholders(text: &str) -> Self {
        let mut gaps = Vec::new();
        for (start, _) in text.match_indices(PLACEHOLDER) {
            let inside = start + PLACEHOLDER.len();
            let end = text[inside..].find("__").map_or(inside, |length| inside + length + 2);
            gaps.push(Gap { rendered: start..end, filled: start..end, is_block: false });
        }
        Self { gaps, guesses: Vec::new() }
    }

    /// Whether anything unknown lies in these bytes of the rendered text, or at their edge.
    pub fn touch(&self, rendered: &Range<usize>) -> bool {
        let gap = self.gaps.partition_point(|gap| gap.rendered.end < rendered.start);
        if self.gaps.get(gap).is_some_and(|gap| gap.rendered.start <= rendered.end) {
            return true;
        }
        let guess = self.guesses.partition_point(|guess| guess.end < rendered.start);
        self.guesses.get(guess).is_some_and(|guess| guess.start <= rendered.end)
    }

    /// Whether unknown lines lie in these bytes of the rendered text, or at their edge.
    pub fn have_lines_in(&self, rendered: &Range<usize>) -> bool {
        let first = self.gaps.partition_point(|gap| gap.rendered.end < rendered.start);
        self.gaps[first..].iter().take_while(|gap| gap.rendered.start <= rendered.end).any(|gap| gap.is_block)
    }

    /// Where bytes of the filled text stand in the rendered one. A part of a gap stands for all of it.
    pub fn place(&self, filled: Range<usize>) -> Range<usize> {
        let before = self.gaps.partition_point(|gap| gap.filled.start <= filled.start);
        let start = match self.gaps[..before].last() {
            Some(gap) if filled.start < gap.filled.end => gap.rendered.start,
            Some(gap) => gap.rendered.end + (filled.start - gap.filled.end),
            None => filled.start,
        };
        let before = self.gaps.partition_point(|gap| gap.filled.start < filled.end);
        let end = match self.gaps[..before].last() {
            Some(gap) => gap.rendered.end + filled.end.saturating_sub(gap.filled.end),
            None => filled.end,
        };
        start..end.max(start)
    }
}
