//! The variables that Ansible sets by itself.

use std::rc::Rc;

use kjinja_core::value::{Kind, Layer, Name, OMIT, Rung, Unknown, Value};
use kjinja_project::inventory::Inventory;

use super::likeness::Grain;
use super::mappings::AllVariables;
use super::{Store, View};

macro_rules! names {
    ($($name:ident)*) => {
        /// The names that are computed on demand, interned once.
        pub(super) struct Names { $(pub $name: Name,)* }

        impl Names {
            pub fn new() -> Self {
                Self { $($name: Name::new(stringify!($name)),)* }
            }
        }
    };
}

names! {
    inventory_hostname inventory_hostname_short group_names groups hostvars vars ansible_search_path ansible_facts
    ansible_local ansible_host ansible_delegated_vars
}

impl Names {
    /// Those whose value is computed for each host or task.
    pub fn of_each_host(&self) -> [Name; 5] {
        [self.inventory_hostname, self.inventory_hostname_short, self.group_names, self.vars, self.ansible_facts]
    }
}

impl Store {
    /// The tags of `--tags`, else of the configuration.
    pub fn run_tags(&self) -> Vec<String> {
        let tags = split_tags(&self.request.tags, &self.config().run_tags);
        if tags.is_empty() { vec!["all".to_owned()] } else { tags }
    }

    pub fn verbosity(&self) -> i64 {
        let configured = self.config().setting("DEFAULT_VERBOSITY").and_then(|level| level.as_int());
        configured.unwrap_or(0).saturating_add(self.request.verbosity.into())
    }

    pub fn skip_tags(&self) -> Vec<String> {
        split_tags(&self.request.skip_tags, &self.config().skip_tags)
    }
}

fn split_tags(given: &[String], configured: &[String]) -> Vec<String> {
    let tags = configured.iter().chain(given).flat_map(|tags| tags.split(',')).map(|tag| tag.trim().to_owned());
    tags.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

pub(super) fn constants(store: &Store, inventory: &Inventory) -> Layer {
    let (request, config) = (&store.request, store.config());
    let version = config.version;
    let number = |part: u32| Value::Int(part.into());
    let version = Value::record([
        ("string", version.to_string().into()),
        ("full", version.to_string().into()),
        ("major", number(version.major)),
        ("minor", number(version.minor)),
        ("revision", number(version.patch)),
    ]);
    let constants = [
        ("omit", OMIT.into()),
        ("ansible_version", version),
        ("ansible_check_mode", request.check.into()),
        ("ansible_diff_mode", (request.diff || config.shows_diffs).into()),
        ("ansible_verbosity", store.verbosity().into()),
        ("ansible_forks", config.setting("DEFAULT_FORKS").unwrap_or(Value::Int(5))),
        ("ansible_run_tags", store.run_tags().into_iter().collect()),
        ("ansible_skip_tags", store.skip_tags().into_iter().collect()),
        ("ansible_inventory_sources", inventory.sources.iter().cloned().collect()),
        ("ansible_config_file", config.path.clone().map_or(Value::None, Value::from)),
        ("ansible_playbook_python", Unknown::new("ansible_playbook_python", None).of_kind(Kind::Text).into()),
    ];
    let limit = request.limit.as_deref().map(|limit| ("ansible_limit", limit.into()));
    Layer::of_magic(constants.into_iter().chain(limit))
}

impl View {
    /// The variables that no definition can hide. A host's names are as strong as its variables in the inventory.
    pub(super) fn computed(&self, name: Name) -> Option<Value> {
        let (store, names) = (&self.store, &self.store.names);
        let is_hidden = || self.winner(name).is_some_and(|write| write.definition.rung > Rung::InventoryHost);
        if [names.inventory_hostname, names.inventory_hostname_short].contains(&name) && is_hidden() {
            return None;
        }
        Some(if name == names.inventory_hostname {
            store.host_name(self.host?).into()
        } else if name == names.groups {
            store.groups()?
        } else if name == names.group_names {
            self.note_input(name, Grain::Whole);
            store.loaded_inventory()?.group_names(self.host?)
        } else if name == names.inventory_hostname_short {
            store.loaded_inventory()?.short_name(self.host?).into()
        } else if name == names.hostvars {
            self.stack.as_ref().and(store.loaded_inventory())?;
            store.hostvars.clone()
        } else if name == names.vars {
            self.stack.as_ref()?;
            Value::Object(Rc::new(AllVariables(self.this.clone())))
        } else if name == names.ansible_search_path {
            self.stack.as_ref()?.search_path.clone()
        } else {
            return None;
        })
    }

    /// The variables that exist only where nothing sets them: `ansible_facts`, and a task's connection.
    pub(super) fn fallback(&self, name: Name) -> Option<Value> {
        let (store, names, host) = (&self.store, &self.store.names, self.host?);
        if name == names.ansible_facts {
            return Some(store.host(host).namespaced_facts().clone());
        }
        self.connection_variable(name)
    }

    /// The names of [`View::computed`] and [`View::fallback`] that are set here.
    pub(super) fn computed_names(&self) -> impl Iterator<Item = Name> {
        let names = &self.store.names;
        let of_hosts = [names.inventory_hostname, names.inventory_hostname_short, names.group_names, names.groups];
        let of_tasks = [names.ansible_facts, names.hostvars, names.ansible_search_path, names.ansible_host];
        of_hosts
            .into_iter()
            .chain(of_tasks)
            .filter(|name| self.computed(*name).or_else(|| self.fallback(*name)).is_some())
    }
}
