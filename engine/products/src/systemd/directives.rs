//! The table of directives. A line is `Name kind words...`, under the sections that have it.

use std::sync::LazyLock;

use kjinja_core::source::near_miss;

pub struct Directive {
    pub name: &'static str,
    sections: &'static str,
    /// Such as `boolean`, `span` or `-20..19`.
    pub kind: &'static str,
    /// Whether a bad value keeps the unit from loading.
    pub is_vital: bool,
    /// Values that it takes beside those of its kind.
    words: &'static str,
}

static DIRECTIVES: LazyLock<Vec<Directive>> = LazyLock::new(|| {
    let mut directives = Vec::new();
    let mut sections = "";
    for line in include_str!("directives.txt").lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') {
            sections = line.trim_matches(['[', ']']);
        } else if let Some((name, rest)) = line.split_once(' ') {
            let (kind, words) = rest.split_once(' ').unwrap_or((rest, ""));
            directives.push(Directive {
                name,
                sections,
                kind: kind.trim_end_matches('!'),
                is_vital: kind.ends_with('!'),
                words,
            });
        }
    }
    directives
});

impl Directive {
    pub fn find(section: &str, name: &str) -> Option<&'static Self> {
        DIRECTIVES.iter().find(|directive| directive.name == name && directive.is_in(section))
    }

    /// The name that differs by one slip, or only in case and underscores.
    pub fn resembling(section: &str, key: &str) -> Option<&'static str> {
        let names = || DIRECTIVES.iter().filter(|directive| directive.is_in(section)).map(|directive| directive.name);
        let letters = key.replace(['_', '-'], "");
        names().find(|name| name.eq_ignore_ascii_case(&letters)).or_else(|| near_miss(key, names()))
    }

    fn is_in(&self, section: &str) -> bool {
        self.sections.split(' ').any(|own| own == section)
    }

    pub fn may_be_empty(&self) -> bool {
        self.words.starts_with("\"\"")
    }

    pub fn keywords(&self) -> Vec<&'static str> {
        self.words.trim_start_matches("\"\"").split_whitespace().collect()
    }
}
