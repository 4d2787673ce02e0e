//! Finds what could be names in any text, without parsing it.

/// Each run of letters, digits and underscores.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// As [`identifiers`], each with its offset.
pub fn placed_identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    identifiers(text).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Where `word` stands in a text without being part of a longer name.
pub fn word_offsets<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    // `contains` is several times faster than `match_indices`, and most texts lack the word.
    let searched = if text.contains(word) { text } else { "" };
    let offsets = searched.match_indices(word).map(|(at, _)| at);
    offsets.filter(move |at| !text[..*at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}
