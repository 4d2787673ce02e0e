//! Shell-style wildcards.

/// A pattern with `*`, `?` and `[a-z]`, as Python's `fnmatchcase` reads it: `*` matches `/` too.
#[derive(Clone, Debug)]
pub struct Wildcard {
    pattern: glob::Pattern,
    /// The text that every match starts with, and the longest that it holds. They rule most texts out far sooner.
    start: String,
    longest: String,
}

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
        let escaped = |_| glob::Pattern::new(&glob::Pattern::escape(pattern));
        let mut literals = pattern.split('[').next().unwrap_or_default().split(['*', '?']);
        Self {
            pattern: glob::Pattern::new(&plain).or_else(escaped).unwrap_or_default(),
            start: literals.next().unwrap_or_default().to_owned(),
            longest: literals.max_by_key(|text| text.len()).unwrap_or_default().to_owned(),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        (self.start.is_empty() || text.starts_with(&self.start))
            && text.contains(&self.longest)
            && self.pattern.matches(text)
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
}
