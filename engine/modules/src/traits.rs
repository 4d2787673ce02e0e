//! What modules do, by their short names: `data/traits.txt`, which also explains the words.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static TRAITS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("../data/traits.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).map(|(name, words)| (name, words.split(' ').collect())).collect()
});

#[derive(Clone, Copy)]
pub struct ModuleTraits(&'static [&'static str]);

pub fn traits_of(short_name: &str) -> ModuleTraits {
    ModuleTraits(TRAITS.get(short_name).map_or(&[], Vec::as_slice))
}

impl ModuleTraits {
    pub fn has(self, word: &str) -> bool {
        self.0.contains(&word)
    }

    /// What follows `word=`.
    pub fn value(self, word: &str) -> Option<&'static str> {
        self.0.iter().find_map(|own| own.strip_prefix(word)?.strip_prefix('='))
    }
}
