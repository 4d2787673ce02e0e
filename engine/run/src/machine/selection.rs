//! Which facts a `setup` call's `gather_subset` and `filter` let through.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::source::Wildcard;
use kjinja_core::value::{Dict, Value};
use rustc_hash::FxHashMap;

use super::collectors;

/// The arguments of one call.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct GatherArguments {
    pub subsets: Vec<String>,
    filters: Vec<String>,
    /// Whether the subsets select as Ansible's collectors do. Exact mocks with given facts select more plainly.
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

    /// Each of `network`, `hardware` and `virtual` is there if it is asked for, and every other fact is in `min`.
    fn plainly_gathers(&self, collector: Option<&str>) -> bool {
        let subset = collector.filter(|name| ["network", "hardware", "virtual"].contains(name)).unwrap_or("min");
        let is_asked = |name: &str| self.subsets.iter().any(|word| word == name);
        let is_refused = |name: &str| self.subsets.iter().any(|word| word.strip_prefix('!') == Some(name));
        let wants_all = is_asked("all") || (!is_refused("all") && self.subsets.iter().all(|it| it.starts_with('!')));
        (subset == "min" || wants_all || is_asked(subset)) && !is_refused(subset)
    }
}

/// A selection that remembers its answers, since every host asks about the same names.
pub(super) struct Selection {
    wanted: GatherArguments,
    collectors: Vec<&'static str>,
    filters: Vec<Wildcard>,
    answers: RefCell<FxHashMap<Rc<str>, bool>>,
}

impl Selection {
    pub fn new(wanted: GatherArguments) -> Self {
        let filters = wanted.filters.iter().map(|filter| Wildcard::new(filter)).collect();
        Self { collectors: collectors::chosen(&wanted.subsets), wanted, filters, answers: RefCell::default() }
    }

    fn gathers(&self, fact: &str) -> bool {
        let collector = collectors::collector_of(fact);
        if !self.wanted.follows_collectors {
            return self.wanted.plainly_gathers(collector);
        }
        collector.is_none_or(|collector| self.collectors.contains(&collector))
    }

    /// The facts that tell of the call itself.
    pub fn own_facts(&self) -> Vec<(Value, Value)> {
        if !self.wanted.follows_collectors {
            return Vec::new();
        }
        let mut subsets: Vec<Value> = self.wanted.subsets.iter().map(|subset| subset.as_str().into()).collect();
        if subsets.is_empty() {
            subsets.push("all".into());
        }
        let mut facts = vec![("gather_subset".into(), Value::list(subsets)), ("module_setup".into(), true.into())];
        facts.retain(|(name, _)| self.has(name));
        facts
    }

    pub fn has(&self, name: &Value) -> bool {
        let Value::Str(name) = name else { return false };
        *self.answers.borrow_mut().entry(name.clone()).or_insert_with(|| {
            let short = name.strip_prefix("ansible_").unwrap_or(name);
            let passes = |filter: &Wildcard| filter.matches(name) || filter.matches(short);
            self.gathers(short) && (self.filters.is_empty() || self.filters.iter().any(passes))
        })
    }

    /// Whether the facts of network interfaces, which a profile cannot list, would be among those gathered.
    pub fn has_interfaces(&self) -> bool {
        let names_one = |filter: &String| {
            super::profile::may_be_fact(&format!("ansible_{}", filter.trim_start_matches("ansible_")))
                && !filter.contains("ipv")
        };
        self.has(&"ansible_eth0".into()) || (self.gathers("eth0") && self.wanted.filters.iter().any(names_one))
    }
}
