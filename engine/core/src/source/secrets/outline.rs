//! Text reduced to its letters and digits, in lower case.
//!
//! Quoting, escaping, wrapping and a change of case leave that much alone, so secrets are compared in this form.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::source::identifiers::placed_words;

/// So many letters in a row are no coincidence, wherever they start. Single English words are nearly all shorter.
pub(super) const STRETCH: usize = 12;

pub(super) fn fingerprint(letters: &[u8]) -> u64 {
    FxBuildHasher.hash_one(letters)
}

/// The letters of a text's outline, without its words.
pub(super) fn letters_in(text: &str) -> Vec<u8> {
    if !text.is_ascii() {
        return Outline::of(text).letters;
    }
    // Each byte is written, and only a letter moves the end on. That spares a branch which no processor can foresee.
    let (mut letters, mut end) = (vec![0; text.len()], 0);
    for byte in text.bytes() {
        letters[end] = byte.to_ascii_lowercase();
        end += usize::from(byte.is_ascii_alphanumeric());
    }
    letters.truncate(end);
    letters
}

struct OutlineWord {
    in_text: Range<u32>,
    /// Where its letters end. They start where those of the word before it end.
    end: u32,
}

pub(super) struct Outline {
    pub letters: Vec<u8>,
    words: Vec<OutlineWord>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let mut outline = Self { letters: Vec::with_capacity(text.len()), words: Vec::new() };
        for (start, word) in placed_words(text) {
            if word.is_ascii() {
                outline.letters.extend(word.bytes().map(|byte| byte.to_ascii_lowercase()));
            } else {
                outline.letters.extend(word.to_lowercase().bytes());
            }
            let in_text = start as u32..(start + word.len()) as u32;
            outline.words.push(OutlineWord { in_text, end: outline.letters.len() as u32 });
        }
        outline
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The letters of some words.
    pub fn letters_of(&self, words: Range<usize>) -> &[u8] {
        let start = words.start.checked_sub(1).map_or(0, |before| self.words[before].end);
        &self.letters[start as usize..self.words[words.end - 1].end as usize]
    }

    /// Where some words stand in the text.
    pub fn place_of(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].in_text.start as usize..self.words[words.end - 1].in_text.end as usize
    }

    /// The words that some letters belong to.
    pub fn words_at(&self, letters: Range<usize>) -> Range<usize> {
        let word_of = |letter: usize| self.words.partition_point(|word| word.end as usize <= letter);
        word_of(letters.start)..word_of(letters.end - 1) + 1
    }

    /// A word alone, and with those after it for as long as that is shorter than a stretch.
    pub fn runs_from(&self, first: usize) -> impl Iterator<Item = Range<usize>> {
        let runs = (first + 1..=self.words.len()).map(move |end| first..end);
        runs.take_while(|run| run.len() == 1 || self.letters_of(run.clone()).len() < STRETCH)
    }

    pub fn add_words_to(&self, set: &mut FxHashSet<u64>) {
        set.extend((0..self.words.len()).map(|word| fingerprint(self.letters_of(word..word + 1))));
    }
}
