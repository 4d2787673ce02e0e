//! Which facts a `setup` call's `gather_subset` and `filter` let through.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use kjinja_core::source::Wildcard;
use kjinja_core::value::{Dict, Value};
use rustc_hash::FxHashMap;

/// Every other fact is in `min`.
const SUBSETS: [(&str, &str); 3] = [
    ("network", "interfaces default_ipv? all_ipv?_addresses locally_reachable_ips lo eth? en[ops]*"),
    (
        "hardware",
        "mem* swap* processor* mounts device* bios_* board_* chassis_* product_* form_factor system_vendor lvm \
         uptime_seconds",
    ),
    ("virtual", "virtualization_*"),
];

/// The facts of `min` that the collector of each other subset needs, and so brings along.
const PREREQUISITES: [&str; 8] =
    ["distribution", "os_family", "system", "kernel", "machine", "architecture", "python_version", "hostname"];

fn subset_of(fact: &str) -> &'static str {
    static PATTERNS: LazyLock<Vec<(&str, Wildcard)>> = LazyLock::new(|| {
        let each = |&(subset, globs): &(&'static str, &'static str)| {
            globs.split(' ').map(move |glob| (subset, Wildcard::new(glob)))
        };
        SUBSETS.iter().flat_map(each).collect()
    });
    PATTERNS.iter().find(|(_, pattern)| pattern.matches(fact)).map_or("min", |(subset, _)| subset)
}

/// The arguments of one call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct GatherArguments {
    subsets: Vec<String>,
    filters: Vec<String>,
    /// Whether a subset may also be named by one of its facts (`mounts`), and brings what it needs.
    follows_collectors: bool,
}

impl GatherArguments {
    pub fn new(args: &Dict, follows_collectors: bool) -> Self {
        let words = |name| match args.field(name).and_then(Value::usual) {
            None | Some(Value::None) => Vec::new(),
            Some(Value::List(words)) => words.iter().map(|word| word.to_text().trim().to_owned()).collect(),
            Some(text) => text.to_text().split(',').map(|word| word.trim().to_owned()).collect(),
        };
        let [subsets, filters] = ["gather_subset", "filter"].map(|name| {
            let words: Vec<String> = words(name);
            words.into_iter().filter(|word| !word.is_empty()).collect()
        });
        Self { subsets, filters, follows_collectors }
    }

    fn gathers(&self, fact: &str) -> bool {
        let subset = subset_of(fact);
        let is_asked = |name: &str| self.subsets.iter().any(|word| word == name);
        let is_refused = |name: &str| self.subsets.iter().any(|word| word.strip_prefix('!') == Some(name));
        let mut named = self.subsets.iter().filter(|word| !word.starts_with('!'));
        let wants_all = is_asked("all") || (!is_refused("all") && named.clone().next().is_none());
        if (subset == "min" || wants_all || is_asked(subset)) && !is_refused(subset) {
            return true;
        }
        let brings = |word: &String| match subset {
            "min" => fact.starts_with(word.as_str()) || PREREQUISITES.iter().any(|stem| fact.starts_with(stem)),
            _ => subset_of(word) == subset,
        };
        self.follows_collectors && named.any(brings)
    }
}

/// A selection that remembers its answers, since every host asks about the same names.
pub(super) struct Selection {
    wanted: GatherArguments,
    filters: Vec<Wildcard>,
    answers: RefCell<FxHashMap<Rc<str>, bool>>,
}

impl Selection {
    pub fn new(wanted: GatherArguments) -> Self {
        let filters = wanted.filters.iter().map(|filter| Wildcard::new(filter)).collect();
        Self { wanted, filters, answers: RefCell::default() }
    }

    pub fn has(&self, name: &Value) -> bool {
        let Value::Str(name) = name else { return false };
        *self.answers.borrow_mut().entry(name.clone()).or_insert_with(|| {
            let short = name.strip_prefix("ansible_").unwrap_or(name);
            let passes = |filter: &Wildcard| filter.matches(name) || filter.matches(short);
            self.wanted.gathers(short) && (self.filters.is_empty() || self.filters.iter().any(passes))
        })
    }

    /// Whether the facts of network interfaces, which a profile cannot list, would be among those gathered.
    pub fn has_interfaces(&self) -> bool {
        let names_one = |filter: &String| {
            super::profile::may_be_fact(&format!("ansible_{}", filter.trim_start_matches("ansible_")))
                && !filter.contains("ipv")
        };
        self.has(&"ansible_eth0".into()) || (self.wanted.gathers("eth0") && self.wanted.filters.iter().any(names_one))
    }
}
