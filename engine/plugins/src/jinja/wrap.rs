//! The `wordwrap` filter, which breaks lines where Python's `textwrap` does.

use std::collections::VecDeque;

use kjinja_core::source::Result;
use kjinja_core::value::{Value, text};

use crate::BuiltinCall;

pub(super) fn word_wrap(call: &BuiltinCall) -> Result<Value> {
    let separator = call.optional_text("wrapstring")?.unwrap_or("\n");
    // Each word and each gap is an item.
    call.budget().items(call.input_text()?.len() / 4)?;
    let mut paragraphs = Vec::new();
    for line in text::lines(call.input_text()?, false) {
        let width = call.arg("width").as_float().ok_or_else(|| call.wrong_type(call.arg("width"), "a number"))?;
        if width <= 0.0 {
            return Err(call.refuse(call.arg("width"), "needs a positive width"));
        }
        let wrapper = Wrapper {
            width: (width as usize).max(1),
            breaks_words: call.flag("break_long_words")?,
            breaks_at_hyphens: call.flag("break_on_hyphens")?,
        };
        call.budget().text_size(call.input_text()?.len().saturating_mul(separator.len()) / wrapper.width)?;
        paragraphs.push(wrapper.wrap(&line.chars().collect::<Vec<_>>()).join(separator));
    }
    Ok(paragraphs.join(separator).into())
}

struct Wrapper {
    width: usize,
    breaks_words: bool,
    breaks_at_hyphens: bool,
}

fn is_blank(chunk: &[char]) -> bool {
    chunk.iter().copied().all(text::is_space)
}

impl Wrapper {
    fn wrap(&self, line: &[char]) -> Vec<String> {
        let ends = (1..=line.len()).filter(|at| *at == line.len() || self.may_break(line, *at));
        let mut chunks: VecDeque<_> =
            ends.scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end])).collect();
        let mut lines = Vec::new();
        while !chunks.is_empty() {
            chunks.pop_front_if(|chunk| !lines.is_empty() && is_blank(chunk));
            let (mut taken, mut room) = (Vec::new(), self.width);
            while let Some(chunk) = chunks.pop_front_if(|chunk| chunk.len() <= room) {
                room -= chunk.len();
                taken.push(chunk);
            }
            match chunks.front_mut().filter(|chunk| chunk.len() > self.width) {
                Some(long) if self.breaks_words => taken.extend(long.split_off(..self.cut(long, room))),
                Some(_) if taken.is_empty() => taken.extend(chunks.pop_front()),
                _ => {}
            }
            taken.pop_if(|chunk| is_blank(chunk));
            if !taken.is_empty() {
                lines.push(taken.concat().into_iter().collect());
            }
        }
        lines
    }

    /// How much of a word that is longer than a line goes into the room that is left.
    fn cut(&self, word: &[char], room: usize) -> usize {
        let hyphen = word[..room].iter().rposition(|c| *c == '-').filter(|_| self.breaks_at_hyphens);
        hyphen.filter(|at| word[..*at].iter().any(|c| *c != '-')).map_or(room, |at| at + 1)
    }

    /// Lines break at blanks, after the hyphen of a compound, and around a dash between words.
    fn may_break(&self, line: &[char], at: usize) -> bool {
        let (before, after) = line.split_at(at);
        let is_gap = |c: char| matches!(c, ' ' | '\t');
        if is_gap(line[at - 1]) || is_gap(line[at]) || !self.breaks_at_hyphens {
            return is_gap(line[at - 1]) != is_gap(line[at]);
        }
        let are_letters = |a: &char, b: &char| [*a, *b].into_iter().all(|c| text::is_word(c) && !text::is_decimal(c));
        let ends_a_part = matches!(before, [.., a, b, '-'] if are_letters(a, b))
            || matches!(before, [.., a, '-', b, '-'] if are_letters(a, b));
        let starts_a_part =
            matches!(after, [a, b, ..] if are_letters(a, b)) || matches!(after, [a, '-', b, ..] if are_letters(a, b));
        (ends_a_part && starts_a_part) || ((line[at - 1] == '-') != (line[at] == '-') && touches_a_dash(before, after))
    }
}

fn touches_a_dash(before: &[char], after: &[char]) -> bool {
    let behind = before.iter().rev().take_while(|c| **c == '-').count();
    let ahead = after.iter().take_while(|c| **c == '-').count();
    let ends_a_word = |c: &char| text::is_word(*c) || "!\"'&.,?".contains(*c);
    behind + ahead >= 2
        && before.iter().rev().nth(behind).is_some_and(ends_a_word)
        && after.get(ahead).is_some_and(|c| text::is_word(*c))
}
