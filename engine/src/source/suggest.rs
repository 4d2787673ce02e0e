//! Finds the name that a typo was meant to be.

/// The first candidate that is a single edit or swap away from `name`.
pub(crate) fn near_miss<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    candidates.into_iter().find(|candidate| {
        let candidate = candidate.as_ref();
        candidate.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(candidate, name) == 1
    })
}

/// The help for a word that is none of `choices`: the near miss, or else all of them.
pub(crate) fn one_of(word: &str, choices: &[&str]) -> String {
    match near_miss(word, choices) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}
