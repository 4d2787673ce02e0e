//! Finds the secrets in a text.
//!
//! A long secret is hidden anywhere, and so is any part of it. One such as `root` or `1` stands in many innocent places,
//! so it is hidden only in text that is known to be built from some secret.

use std::ops::Range;

use super::outline::{Outline, STRETCH, fingerprint};
use super::{KnownSecrets, SECRET, Secrecy, Secrets, TELLING};
use crate::source::OrderBy;

/// With fewer letters, a secret could be any number or abbreviation.
const DISTINCT: usize = 4;

/// How much a text must look like a secret to be taken for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scrutiny {
    /// The name of a file, host or task. What the project has in the open stays.
    Name,
    /// Any text.
    Text,
    /// Text that was built from some secret.
    Suspect,
}

/// A text with a placeholder for each range. The ranges are in order and apart.
pub fn masked(text: &str, ranges: &[Range<usize>]) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        shown.push_str(&text[copied..range.start]);
        shown.push_str(SECRET);
        copied = range.end;
    }
    shown + &text[copied..]
}

impl Secrets {
    /// Where a text has secrets: ranges that are in order and apart.
    pub fn find(&self, text: &str, scrutiny: Scrutiny) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.is_empty() {
            return found;
        }
        let known = self.known.borrow();
        let mut start = 0;
        // A placeholder has the letters of a word that may well be part of a secret.
        for piece in text.split(SECRET) {
            let search = SecretSearch { secrets: self, known: &known, text: piece, scrutiny };
            found.extend(search.all().into_iter().map(|range| start + range.start..start + range.end));
            start += piece.len() + SECRET.len();
        }
        Self::joined(found)
    }

    /// The same bytes as ranges that are in order and apart.
    pub fn joined(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
        ranges.order_by(|range| range.start);
        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in ranges {
            match joined.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => joined.push(range),
            }
        }
        joined
    }

    /// The secrets in a text that was built from some secret. Words that `written` shows are its author's, and stay.
    pub fn find_beyond(&self, text: &str, written: &str) -> Vec<Range<usize>> {
        let mut found = self.find(text, Scrutiny::Suspect);
        found.retain(|range| !has_words(written, &text[range.clone()]));
        found
    }
}

fn has_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + words.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Whether it has both letters and digits, as few words do and many passwords.
fn is_mixed(letters: &[u8]) -> bool {
    letters.len() >= DISTINCT && letters.iter().any(u8::is_ascii_digit) && !letters.iter().all(u8::is_ascii_digit)
}

struct SecretSearch<'a> {
    secrets: &'a Secrets,
    known: &'a KnownSecrets,
    text: &'a str,
    scrutiny: Scrutiny,
}

impl SecretSearch<'_> {
    fn all(&self) -> Vec<Range<usize>> {
        let mut found = self.exact();
        let outline = Outline::of(self.text);
        for (start, stretch) in outline.letters.windows(STRETCH).enumerate() {
            if self.known.stretches.contains(&fingerprint(stretch)) && !self.secrets.has_public(stretch) {
                let place = outline.place_of(outline.words_at(start..start + STRETCH));
                match found.last_mut() {
                    Some(last) if last.contains(&place.start) => last.end = last.end.max(place.end),
                    _ => found.push(place),
                }
            }
        }
        for word in 0..outline.word_count() {
            for run in outline.runs_from(word) {
                let letters = outline.letters_of(run.clone());
                let place = outline.place_of(run.clone());
                if self.is_whole_secret(letters, &place) || (run.len() == 1 && self.is_part(letters, &place)) {
                    found.push(place);
                }
            }
        }
        found
    }

    fn exact(&self) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        let bytes = self.text.as_bytes();
        for (start, window) in bytes.windows(TELLING).enumerate() {
            if found.last().is_some_and(|last| start < last.end) {
                continue;
            }
            let Some(alike) = window.first_chunk().and_then(|window| self.known.exact.get(window)) else { continue };
            let here = alike.iter().filter(|secret| bytes[start..].starts_with(secret.as_bytes()));
            let Some(secret) = here.max_by_key(|secret| secret.len()) else { continue };
            if self.scrutiny != Scrutiny::Name || !self.secrets.is_public(secret) {
                found.push(start..start + secret.len());
            }
        }
        found
    }

    fn is_whole_secret(&self, letters: &[u8], place: &Range<usize>) -> bool {
        let Some(&secrecy) = self.known.short.get(&fingerprint(letters)) else { return false };
        let is_likely = match secrecy {
            Secrecy::Value if self.scrutiny == Scrutiny::Suspect => return !self.is_line_number(place),
            Secrecy::Derived if self.scrutiny == Scrutiny::Suspect => !self.is_line_number(place),
            Secrecy::Name => true,
            _ if self.text[..place.start].ends_with('`') && self.text[place.end..].starts_with('`') => true,
            _ => letters.len() >= DISTINCT && !self.is_prose(place),
        };
        is_likely && !self.secrets.has_public(letters)
    }

    /// Whether a word is one of a longer secret, or has a short secret within it.
    fn is_part(&self, letters: &[u8], place: &Range<usize>) -> bool {
        let is_suspect = self.scrutiny == Scrutiny::Suspect && !self.is_prose(place) && !self.is_line_number(place);
        if !is_suspect && !is_mixed(letters) {
            return false;
        }
        let is_secret = |inner: &[u8]| match self.known.short.get(&fingerprint(inner)) {
            Some(Secrecy::Value | Secrecy::Name) => is_suspect || is_mixed(inner),
            Some(Secrecy::Derived) => is_mixed(inner) || (is_suspect && inner.len() >= DISTINCT),
            Some(Secrecy::Key) | None => false,
        };
        let has_secret = || (1..STRETCH.min(letters.len())).any(|length| letters.windows(length).any(is_secret));
        (self.known.words.contains(&fingerprint(letters)) || has_secret()) && !self.secrets.has_public(letters)
    }

    /// Whether these are plain words in a sentence, and so as likely kjinja's own.
    fn is_prose(&self, place: &Range<usize>) -> bool {
        let before = &self.text[..place.start];
        let after = &self.text[place.end..];
        let ends_word =
            after.trim_start_matches([',', '.', ':', ';', '?']).chars().next().is_none_or(char::is_whitespace);
        let is_alone = before.is_empty() && after.is_empty();
        let is_plain = self.text[place.clone()].bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ');
        is_plain && !is_alone && ends_word && (before.is_empty() || before.ends_with(' '))
    }

    fn is_line_number(&self, place: &Range<usize>) -> bool {
        [".yml:", ".yaml:", ".j2:", ".ini:", ".json:"].iter().any(|end| self.text[..place.start].ends_with(end))
    }
}
