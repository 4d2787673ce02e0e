//! Python's view of text: its classes of characters, its lines and words, and its changes of case.

use unicode_general_category::{GeneralCategory as Category, get_general_category};

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

pub fn is_printable(c: char) -> bool {
    use Category::{Control, Format, PrivateUse, Unassigned};
    matches!(c, ' '..='~')
        || !(is_space(c) || matches!(get_general_category(c), Control | Format | PrivateUse | Unassigned))
}

pub fn is_letter(c: char) -> bool {
    get_general_category(c).abbreviation().starts_with('L')
}

pub fn is_decimal(c: char) -> bool {
    get_general_category(c) == Category::DecimalNumber
}

/// What `\w` matches.
pub fn is_word(c: char) -> bool {
    c == '_' || is_letter(c) || c.is_numeric()
}

fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase() || get_general_category(c) == Category::TitlecaseLetter
}

pub fn is_lower(text: &str) -> bool {
    text.chars().any(is_cased) && text.chars().all(|c| c.is_lowercase() || !is_cased(c))
}

pub fn is_upper(text: &str) -> bool {
    text.chars().any(is_cased) && text.chars().all(|c| c.is_uppercase() || !is_cased(c))
}

pub fn is_title(text: &str) -> bool {
    text.chars().any(is_cased) && title(text) == text
}

/// `ß` gives `Ss`.
fn title_case(c: char) -> impl Iterator<Item = char> {
    c.to_uppercase().take(1).chain(c.to_uppercase().skip(1).flat_map(char::to_lowercase))
}

pub fn capitalize(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(title_case).collect::<String>() + &chars.as_str().to_lowercase()
}

pub fn title(text: &str) -> String {
    text.split_inclusive(|c| !is_cased(c)).map(capitalize).collect()
}

pub fn swap_case(text: &str) -> String {
    let mut swapped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_uppercase() { swapped.extend(c.to_lowercase()) } else { swapped.extend(c.to_uppercase()) }
    }
    swapped
}

/// Python's `splitlines`.
pub fn lines(mut text: &str, keeps_ends: bool) -> impl Iterator<Item = &str> {
    let is_break = |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    std::iter::from_fn(move || {
        let (end, mark) = text.match_indices(is_break).next().unwrap_or((text.len(), ""));
        let next = end + if text[end..].starts_with("\r\n") { 2 } else { mark.len() };
        let line = &text[..if keeps_ends { next } else { end }];
        text = &text[next..];
        (next > 0).then_some(line)
    })
}

/// Python's `split` without a separator.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_space).filter(|word| !word.is_empty())
}

/// Python's `center`, which gives the odd space to the left if the width is odd.
pub fn center(text: &str, width: usize, fill: char) -> String {
    let spare = width.saturating_sub(text.chars().count());
    let left = spare / 2 + (spare & width & 1);
    padded(text, left, spare - left, fill)
}

pub fn padded(text: &str, left: usize, right: usize, fill: char) -> String {
    std::iter::repeat_n(fill, left).chain(text.chars()).chain(std::iter::repeat_n(fill, right)).collect()
}

/// The byte offset of a character, or the text's length if it has fewer.
pub fn offset(text: &str, characters: usize) -> usize {
    text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at)
}

/// One character for each byte, so that bytes can share the code for text.
pub fn from_latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

pub fn to_latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}
