//! Finds what could be names in any text, without parsing it.

const OTHER: u8 = 1;
const ALPHANUMERIC: u8 = 2;
const UNDERSCORE: u8 = 4;

/// The class of each ASCII byte. Whole projects are searched, and a table is several times quicker than decoding them.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte: u8 = 0;
    while byte.is_ascii() {
        classes[byte as usize] = if byte.is_ascii_alphanumeric() { ALPHANUMERIC } else { OTHER };
        byte += 1;
    }
    classes[b'_' as usize] = UNDERSCORE;
    classes
};

/// Where the characters end that follow `at` and have one of some classes.
#[inline]
fn end_of_run(text: &str, mut at: usize, classes: u8) -> usize {
    let bytes = text.as_bytes();
    loop {
        while bytes.get(at).is_some_and(|byte| CLASSES[usize::from(*byte)] & classes != 0) {
            at += 1;
        }
        if bytes.get(at).is_none_or(u8::is_ascii) {
            return at;
        }
        let Some(character) = text[at..].chars().next() else { return at };
        if classes & if character.is_alphanumeric() { ALPHANUMERIC } else { OTHER } == 0 {
            return at;
        }
        at += character.len_utf8();
    }
}

/// Each run of characters that have one of some classes, with its offset.
pub struct CharacterRuns<'a> {
    text: &'a str,
    classes: u8,
    end: usize,
}

impl<'a> Iterator for CharacterRuns<'a> {
    type Item = (usize, &'a str);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let start = end_of_run(self.text, self.end, !self.classes);
        self.end = end_of_run(self.text, start, self.classes);
        (start < self.end).then(|| (start, &self.text[start..self.end]))
    }
}

/// Each run of letters and digits.
pub(super) fn placed_words(text: &str) -> CharacterRuns<'_> {
    CharacterRuns { text, classes: ALPHANUMERIC, end: 0 }
}

/// Each run of letters, digits and underscores.
pub fn placed_identifiers(text: &str) -> CharacterRuns<'_> {
    CharacterRuns { text, classes: ALPHANUMERIC | UNDERSCORE, end: 0 }
}

/// As [`placed_identifiers`], without their offsets.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    placed_identifiers(text).map(|(_, word)| word)
}

/// Where `word` stands in a text without being part of a longer name.
pub fn word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    // `contains` is several times faster than `match_indices`, and most texts lack the word.
    let searched = if text.contains(word) { text } else { "" };
    let offsets = searched.match_indices(word).map(|(at, _)| at);
    offsets.filter(move |at| !text[..*at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn identifiers_are_the_runs_of_word_characters(text in "[a-cZ0_ .é—٣\n]{0,24}") {
        let split = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        proptest::prop_assert_eq!(identifiers(&text).collect::<Vec<_>>(), split.collect::<Vec<_>>());
    }
}
