//! The lists of what is built in.

use kjinja_plugins::PluginKind;
use kjinja_run::machine;

use crate::report::{Catalog, Entry};
use crate::{explore, rules};

/// The workspace gives these findings, once a run has ended.
static EXPECTATION: rules::Rule = rules::Rule {
    name: "expectation",
    about: "An entry of `expect` in `kjinja.yml` does not hold.",
    page: include_str!("expectation.md"),
};

impl Catalog {
    /// Everything that this build knows.
    pub fn built_in() -> Self {
        let mut rules = Vec::new();
        for rule in rules::all().into_iter().chain([&explore::CONFLICTING_SHAPES, &EXPECTATION]) {
            rules.push(Entry { name: rule.name.into(), about: rule.about.into(), page: rule.page.into() });
        }
        Self {
            systems: entries(machine::systems()),
            faults: entries(machine::faults()),
            rules,
            filters: entries(kjinja_plugins::catalog(PluginKind::Filter)),
            tests: entries(kjinja_plugins::catalog(PluginKind::Test)),
            lookups: entries(kjinja_plugins::catalog(PluginKind::Lookup)),
        }
    }
}

fn entries(described: Vec<(String, String)>) -> Vec<Entry> {
    described.into_iter().map(|(name, about)| Entry { name, about, page: String::new() }).collect()
}
