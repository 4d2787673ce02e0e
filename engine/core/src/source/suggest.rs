//! Finds the name that a typo was meant to be.

/// The first candidate that is a single edit or swap away from `name`.
pub fn near_miss<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    candidates.into_iter().find(|candidate| are_edits_apart(candidate.as_ref(), name, 1))
}

/// Whether it takes just so many edits or swaps to turn one name into the other.
pub fn are_edits_apart(one: &str, other: &str, edits: usize) -> bool {
    // An edit adds one letter at most and drops one, which rules out most names at little cost.
    let letters = |name: &str| name.chars().fold(0_u128, |set, letter| set | 1 << (u32::from(letter) % 128));
    one.len().abs_diff(other.len()) <= edits
        && (letters(one) ^ letters(other)).count_ones() as usize <= 2 * edits
        && strsim::osa_distance(one, other) == edits
}

/// The help for a word that is none of `choices`: the near miss, or else all of them.
pub fn one_of(word: &str, choices: &[&str]) -> String {
    match near_miss(word, choices) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}

/// Whether `name` could be a slip of the hand for `other`. `node1` and `node2`, or `port` and `_port`, are names of their own.
pub fn is_slip_of(name: &str, other: &str) -> bool {
    // One slip leaves the start or the end alone, which rules out most names at once.
    let shares_an_end = name.bytes().next() == other.bytes().next() || name.bytes().last() == other.bytes().last();
    if !(shares_an_end || name.len() <= 2) || !are_edits_apart(name, other, 1) {
        return false;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    if name.ends_with(is_digit) && !other.ends_with(is_digit) {
        return false;
    }
    let without_numbers = |name: &str| {
        let words =
            name.trim_matches('_').split('_').map(|word| word.trim_end_matches(is_digit).replace(is_digit, "0"));
        words.collect::<Vec<_>>()
    };
    without_numbers(name) != without_numbers(other)
}
