//! Finds what could be names in any text, without parsing it.

/// Each run of letters, digits and underscores.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// As [`identifiers`], each with its offset.
pub fn placed_identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    identifiers(text).map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}
