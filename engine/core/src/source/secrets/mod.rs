//! The texts that a run must not show: what its vaults hold, and all that it builds from that.
//!
//! A variable's taint tells which values to leave out of a report. But messages, file names and host names are plain
//! text, which has no taint. So secrets are known by their content too, and that follows them by any route.

mod derived;
mod outline;
mod public;
mod search;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use derived::each_text;
use outline::{Outline, STRETCH, fingerprint};
use public::PublicText;
use rustc_hash::{FxHashMap, FxHashSet};
pub use search::{Scrutiny, masked};

/// Stands for a value that must not be shown.
pub const SECRET: &str = "__secret__";

/// A value of so many bytes is hidden even where the project has the same text in the open.
const TELLING: usize = 6;
/// Of a long text's further letters, only stretches that do not overlap are kept.
const CLOSELY_KEPT: usize = 4096;
/// Bounds the memory. Past it, only the start of each further secret is kept.
const MOST_STRETCHES: usize = 4 << 20;

/// What makes a text secret, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// A dict's key in a vault. Most are everyday words.
    Key,
    /// It was computed from a secret.
    Derived,
    /// A host or group that was named after a secret.
    Name,
    Value,
}

#[derive(Default)]
struct KnownSecrets {
    /// The telling values as they are, by their first bytes.
    exact: FxHashMap<[u8; TELLING], Vec<Rc<str>>>,
    /// Whole secrets that are shorter than a stretch.
    short: FxHashMap<u64, Secrecy>,
    words: FxHashSet<u64>,
    stretches: FxHashSet<u64>,
}

#[derive(Default)]
pub struct Secrets {
    has_any: Cell<bool>,
    known: RefCell<KnownSecrets>,
    public: RefCell<PublicText>,
}

impl Secrets {
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.has_any.get()
    }

    pub fn add(&self, text: &str, secrecy: Secrecy) {
        if secrecy == Secrecy::Value {
            self.add_exactly(text);
        }
        let outline = Outline::of(text);
        if outline.letters.is_empty() {
            return;
        }
        self.has_any.set(true);
        let mut known = self.known.borrow_mut();
        if outline.letters.len() < STRETCH {
            let strongest = known.short.entry(fingerprint(&outline.letters)).or_insert(secrecy);
            *strongest = secrecy.max(*strongest);
        }
        let has_room = known.stretches.len() < MOST_STRETCHES;
        if has_room {
            outline.add_words_to(&mut known.words);
        }
        for (start, stretch) in outline.letters.windows(STRETCH).enumerate() {
            if start > 0 && !has_room {
                break;
            }
            if start < CLOSELY_KEPT || start % STRETCH == 0 {
                known.stretches.insert(fingerprint(stretch));
            }
        }
    }

    /// Adds a text that nothing is built from, and that can therefore appear only as it is.
    pub fn add_exactly(&self, text: &str) {
        let text = text.trim();
        let Some(start) = text.as_bytes().first_chunk() else { return };
        self.has_any.set(true);
        let mut known = self.known.borrow_mut();
        let alike = known.exact.entry(*start).or_default();
        if !alike.iter().any(|other| **other == *text) {
            alike.push(text.into());
        }
    }

    /// Notes text that anyone who can read the project can see.
    pub fn add_public(&self, text: &Rc<str>) {
        self.public.borrow_mut().add(text);
    }

    /// Whether each word of a text stands in the project.
    pub fn is_public(&self, text: &str) -> bool {
        let outline = Outline::of(text);
        (0..outline.word_count()).all(|word| self.has_public(outline.letters_of(word..word + 1)))
    }

    fn has_public(&self, letters: &[u8]) -> bool {
        self.public.borrow_mut().has(letters)
    }
}
