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
