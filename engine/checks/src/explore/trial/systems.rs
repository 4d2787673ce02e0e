//! The facts of each built-in system, to tell without a run which of them satisfies a condition.

use kjinja_core::source::Result;
use kjinja_core::value::{Dict, Map, Name, Value};
use kjinja_run::machine::{self, Identity, Machines};
use kjinja_run::{Request, RunState};
use rustc_hash::FxHashMap;

use super::super::changes::Names;

pub(super) struct Systems {
    /// Newer releases come first, and arm64 last.
    systems: Vec<SystemFacts>,
    /// These and the next have no prefix.
    differing: Names,
    all: Names,
}

/// The facts in which one system differs from others.
struct SystemFacts {
    name: String,
    /// As variables, and as the entries of `ansible_facts`.
    injected: Vec<(Name, Value)>,
    namespaced: Value,
}

impl Systems {
    pub fn gather(state: &RunState) -> Result<Self> {
        let inventory = state.inventory();
        let host = inventory.localhost();
        let identity = Identity { id: host, name: inventory.name(host).clone(), ip: None, ansible_host: None };
        let machines = |systems| {
            let mut request = Request::default();
            request.systems = systems;
            Machines::new(&request, &state.project().loader, &inventory)
        };
        let mut names: Vec<_> = machine::systems().into_iter().map(|(name, _)| name).collect();
        let distribution = |name: &String| name.rsplit_once('-').map_or(name.clone(), |(start, _)| start.to_owned());
        names.chunk_by_mut(|a, b| distribution(a) == distribution(b)).for_each(<[_]>::reverse);
        names.push(format!("{}-arm64", machines(Vec::new())?.summary(host, "").system));

        let (mut facts, mut texts) = (Vec::new(), FxHashMap::<String, Names>::default());
        for name in names {
            let gathered = machines(vec![name.clone()])?.gather(&identity, &Dict::new(Map::default(), None));
            let entries = gathered.iter().filter_map(|facts| facts.values.as_dict()).flat_map(|values| values.iter());
            let short = |(name, value): (&Value, &Value)| Some((unprefixed(name.as_str()?).to_owned(), value.clone()));
            let own: Vec<_> = entries.filter_map(short).collect();
            for (name, value) in &own {
                texts.entry(name.clone()).or_default().insert(value.to_repr());
            }
            facts.push((name, own));
        }
        let differing: Names =
            texts.iter().filter(|(_, texts)| texts.len() > 1).map(|(name, _)| name.clone()).collect();
        let mut systems = Vec::new();
        for (name, mut own) in facts {
            own.retain(|(name, _)| differing.contains(name));
            let injected =
                own.iter().map(|(name, value)| (Name::new(&format!("ansible_{name}")), value.clone())).collect();
            let namespaced = Value::record(own.iter().map(|(name, value)| (name.as_str(), value.clone())));
            systems.push(SystemFacts { name, injected, namespaced });
        }
        Ok(Self { systems, differing, all: texts.into_keys().collect() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.systems.iter().map(|system| system.name.as_str())
    }

    pub fn differ_in(&self, name: &str) -> bool {
        self.differing.contains(unprefixed(name))
    }

    /// Whether it is a fact that does not come from the system, and so one that a fault may change.
    pub fn is_fact_of_host(&self, name: &str) -> bool {
        self.all.contains(unprefixed(name)) && !self.differ_in(name)
    }

    /// The variables that a host with these `ansible_facts` would have on another system.
    pub fn variables(&self, system: &str, present: Option<Value>) -> Vec<(Name, Value)> {
        let Some(system) = self.systems.iter().find(|known| known.name == system) else { return Vec::new() };
        let facts = present.unwrap_or_default().merged_with(&system.namespaced);
        system.injected.iter().cloned().chain([(Name::new("ansible_facts"), facts)]).collect()
    }
}

fn unprefixed(name: &str) -> &str {
    name.strip_prefix("ansible_").unwrap_or(name)
}
