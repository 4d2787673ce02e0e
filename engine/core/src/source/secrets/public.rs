//! What the project says in the open. Text that stands there gives nothing away, and to hide it would tell a secret.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::outline::{Outline, STRETCH, fingerprint};

/// Beyond so many bytes, further text does not count as public. That only hides more.
const MOST_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct PublicText {
    /// Kept, so that an address stands for one text.
    texts: Vec<Rc<str>>,
    addresses: FxHashSet<usize>,
    /// How many of the texts are in `pieces`. Most runs never ask, and index none.
    indexed: usize,
    indexed_bytes: usize,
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
        for text in &self.texts[self.indexed..] {
            if self.indexed_bytes + text.len() > MOST_BYTES {
                continue;
            }
            self.indexed_bytes += text.len();
            let outline = Outline::of(text);
            self.pieces.extend(outline.letters.windows(STRETCH).map(fingerprint));
            for word in 0..outline.word_count() {
                self.pieces.extend(outline.runs_from(word).map(|run| fingerprint(outline.letters_of(run))));
            }
        }
        self.indexed = self.texts.len();
        self.pieces.contains(&fingerprint(letters))
    }
}
