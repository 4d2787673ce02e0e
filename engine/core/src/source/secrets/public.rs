//! What the project says in the open. Text that stands there gives nothing away, and to hide it would tell a secret.

use std::rc::Rc;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::outline::{Outline, STRETCH, fingerprint, letters_in};

/// Beyond so many bytes, further text does not count as public. That only hides more.
const MOST_BYTES: usize = 4 << 20;

/// From so many questions on, it is quicker to index every text than to search them for each.
const MOST_SEARCHES: usize = 256;

#[derive(Default)]
pub(super) struct PublicText {
    /// Kept, so that an address stands for one text.
    texts: Vec<Rc<str>>,
    addresses: FxHashSet<usize>,
    /// How many of the texts are outlined. Most runs never ask, and outline none.
    outlined: usize,
    outlined_bytes: usize,
    /// The texts that are not in `pieces` yet, each with its letters.
    waiting: Vec<(Rc<str>, Vec<u8>)>,
    searches: usize,
    pieces: FxHashSet<u64>,
}

impl PublicText {
    pub fn add(&mut self, text: &Rc<str>) {
        if self.addresses.insert(text.as_ptr().addr()) {
            self.texts.push(text.clone());
        }
    }

    /// `letters` are a word, a short run of words, or a stretch.
    pub fn has(&mut self, letters: &[u8]) -> bool {
        let wanted = fingerprint(letters);
        if self.pieces.contains(&wanted) {
            return true;
        }
        for text in &self.texts[self.outlined..] {
            if self.outlined_bytes + text.len() <= MOST_BYTES {
                self.outlined_bytes += text.len();
                self.waiting.push((text.clone(), letters_in(text)));
            }
        }
        self.outlined = self.texts.len();
        self.searches += 1;
        let finder = Finder::new(letters);
        for position in (0..self.waiting.len()).rev() {
            if self.searches > MOST_SEARCHES || finder.find(&self.waiting[position].1).is_some() {
                let (text, _) = self.waiting.swap_remove(position);
                self.index(&Outline::of(&text));
                if self.pieces.contains(&wanted) {
                    return true;
                }
            }
        }
        false
    }

    fn index(&mut self, outline: &Outline) {
        self.pieces.extend(outline.letters.windows(STRETCH).map(fingerprint));
        for word in 0..outline.word_count() {
            self.pieces.extend(outline.runs_from(word).map(|run| fingerprint(outline.letters_of(run))));
        }
    }
}
