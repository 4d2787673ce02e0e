//! `--tags` and `--skip-tags`.

use crate::vars::Store;

pub(super) struct Filter {
    run: Vec<String>,
    skip: Vec<String>,
}

impl Filter {
    pub fn new(store: &Store) -> Self {
        Self { run: store.run_tags(), skip: store.skip_tags() }
    }

    /// Whether a task with these tags, its inherited ones included, runs.
    pub fn allows(&self, tags: &[&str]) -> bool {
        let is_tagged = !tags.is_empty();
        let has = |tag: &str| if is_tagged { tags.contains(&tag) } else { tag == "untagged" };
        let is_wanted = has("always")
            || self.run.iter().any(|wanted| match wanted.as_str() {
                "all" => !has("never"),
                "tagged" => is_tagged && !has("never"),
                tag => has(tag),
            });
        let is_skipped = self.skip.iter().any(|unwanted| match unwanted.as_str() {
            "all" => !has("always"),
            "tagged" => is_tagged,
            tag => has(tag),
        });
        is_wanted && !is_skipped
    }
}
