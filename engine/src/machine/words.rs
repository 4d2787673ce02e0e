//! Compares names: with shell-style wildcards, and with the name that was probably meant.

/// A pattern with `*`, `?` and `[a-z]`, as Python's `fnmatchcase` reads it: `*` matches `/` too.
#[derive(Clone, Debug)]
pub(crate) struct Wildcard(glob::Pattern);

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        let mut plain = String::with_capacity(pattern.len());
        let last_close = pattern.rfind(']');
        for (at, character) in pattern.char_indices() {
            match character {
                '*' if plain.ends_with('*') => {}
                '[' if last_close.is_none_or(|close| close < at + 2) => plain.push_str("[[]"),
                _ => plain.push(character),
            }
        }
        let literal = |_| glob::Pattern::new(&glob::Pattern::escape(pattern));
        Self(glob::Pattern::new(&plain).or_else(literal).unwrap_or_default())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.matches(text)
    }
}

/// The candidate that `word` most likely misspells: one edit or swap away, or two for a long word.
pub(crate) fn near_miss<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let reach = if word.len() < 8 { 1 } else { 2 };
    let plausible = candidates.into_iter().filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= reach);
    plausible
        .map(|candidate| (strsim::osa_distance(word, candidate.as_ref()), candidate))
        .filter(|(distance, _)| (1..=reach).contains(distance))
        .min_by(|(a, first), (b, second)| (a, first.as_ref()).cmp(&(b, second.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// The help for a word that is none of `choices`: the near miss, or else all of them.
pub(crate) fn one_of(word: &str, choices: &[&str]) -> String {
    match near_miss(word, choices) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of `{}`", choices.join("`, `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_in_python() {
        assert!(Wildcard::new("*/etcd*").matches("/usr/local/bin/etcdctl"));
        assert!(Wildcard::new("a**b").matches("a/x/b"));
        assert!(Wildcard::new("ansible_*_ipv[46]*").matches("ansible_default_ipv4"));
        assert!(!Wildcard::new("node[!1]").matches("node1"));
        assert!(Wildcard::new("test [ -f *").matches("test [ -f /etc/hosts"));
    }

    #[test]
    fn a_near_miss_is_close_but_not_equal() {
        assert_eq!(near_miss("reslut", ["rest", "result"]), Some("result"));
        assert_eq!(near_miss("task", ["task", "hosts"]), None);
        assert_eq!(one_of("x", &["task", "hosts"]), "use one of `task`, `hosts`");
    }
}
