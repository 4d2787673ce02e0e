//! Hosts, groups and their variables, from every kind of source.
//!
//! What is derived from membership (a group's hosts, `groups`, `group_names`) is computed when first read and kept
//! until that membership changes, so that the work stays linear in the number of hosts.

mod address;
mod constructed;
mod for_test;
mod groups;
mod ini;
mod listed;
mod patterns;
mod sources;
#[cfg(test)]
mod tests;
mod toml;
mod tree;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use groups::{ALL, Group, GroupId, Membership, UNGROUPED};
use indexmap::IndexMap;
use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, Result, Snippet, Span};
use kjinja_core::value::{Kind, Layer, Name, Rung, Unknown, Value};
use kjinja_core::yaml::Loader;
use kjinja_products::kubekey;
pub use patterns::terms;
use rustc_hash::{FxBuildHasher, FxHashMap};
use variables::{Variables, VarsFolders};

use crate::config::Config;

const LOCALHOST: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// Dense, from 0. The implicit localhost has one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(pub u32);

impl HostId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Evaluates Jinja for the `constructed` plugin, on one host's variables (weakest layer first).
pub trait InventoryEvaluator {
    /// The value of `{{ expression }}`, typed as the dialect types a template's result. Undefined is an error.
    fn expression(&self, expression: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value>;

    /// The value of a templated string.
    fn string(&self, template: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value>;
}

#[derive(Clone)]
struct Host {
    name: Rc<str>,
    /// Those that list it themselves, sorted.
    groups: Vec<GroupId>,
    variables: Variables,
    is_implicit: bool,
}

#[derive(Clone)]
pub struct Inventory {
    /// As `ansible_inventory_sources` lists them: absolute paths, or host lists.
    pub sources: Vec<String>,
    /// What was not run, such as `inventory script hosts.py`.
    pub unsupported: Vec<String>,
    /// Set when a script, plugin or locked vault may set any name. It is in every host's layers too.
    pub unread: Option<Rc<Unknown>>,
    /// How many of the unsupported sources are vars plugins.
    vars_plugins: usize,
    /// What Ansible skips or misreads with no more than a warning.
    pub skipped: Vec<Error>,
    /// The KubeKey files among the sources.
    pub clusters: Vec<Rc<kubekey::Cluster>>,
    hosts: Vec<Host>,
    /// Without the implicit localhost.
    host_ids: FxHashMap<Rc<str>, HostId>,
    localhost: Option<HostId>,
    /// The implicit localhost takes the name by which a pattern first finds it.
    localhost_name: OnceCell<Rc<str>>,
    groups: IndexMap<Rc<str>, Group, FxBuildHasher>,
    /// The terms of `--limit`.
    limit: Option<Vec<String>>,
    dialect: Dialect,
    merges: bool,
    sanitizes_groups: bool,
    budget: Rc<Budget>,
    vars_folders: Rc<VarsFolders>,
    /// `inventory_file` and `inventory_dir` for the hosts that are added next.
    origin: Rc<Layer>,
    groups_value: OnceCell<Value>,
    depths: OnceCell<Vec<usize>>,
    /// By a host's own groups.
    memberships: RefCell<FxHashMap<Vec<GroupId>, Rc<Membership>>>,
}

impl Inventory {
    /// `sources` are as the user typed them, and are allowed here. With none, the configuration's are read.
    pub fn load(
        sources: &[String],
        loader: &Loader,
        config: &Config,
        evaluator: &dyn InventoryEvaluator,
    ) -> Result<Self> {
        let sources = sources::resolve(sources, &loader.files, config);
        let mut inventory = Self {
            vars_folders: Rc::new(VarsFolders::new(&sources, &loader.files, config)),
            sources,
            unsupported: Vec::new(),
            unread: None,
            vars_plugins: 0,
            skipped: Vec::new(),
            clusters: Vec::new(),
            hosts: Vec::new(),
            host_ids: FxHashMap::default(),
            localhost: None,
            localhost_name: OnceCell::new(),
            groups: ["all", "ungrouped"].into_iter().map(|name| (name.into(), Group::default())).collect(),
            limit: None,
            dialect: config.dialect,
            merges: config.merges,
            sanitizes_groups: config.inventory.sanitizes_groups,
            budget: loader.files.budget.clone(),
            origin: Rc::default(),
            groups_value: OnceCell::new(),
            depths: OnceCell::new(),
            memberships: RefCell::default(),
        };
        inventory.add_child(ALL, UNGROUPED)?;
        sources::read_all(&mut inventory, loader, config, evaluator)?;
        inventory.set_origin(None, None);
        inventory.adopt_groups(0)?;
        (0..inventory.hosts.len() as u32).try_for_each(|host| inventory.settle_ungrouped(HostId(host)))?;
        if inventory.localhost.is_none() {
            inventory.add_implicit_localhost();
        }
        inventory.vars_folders.check_allowed(&loader.files)?;
        Ok(inventory)
    }

    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }

    /// One more than the largest [`HostId`].
    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    pub fn name(&self, host: HostId) -> &Rc<str> {
        let host = &self.hosts[host.index()];
        self.localhost_name.get().filter(|_| host.is_implicit).unwrap_or(&host.name)
    }

    /// `inventory_hostname_short`.
    pub fn short_name(&self, host: HostId) -> &str {
        let name = self.name(host);
        let is_whole = !self.dialect.shortens_addresses && name.parse::<std::net::IpAddr>().is_ok();
        name.split_once('.').filter(|_| !is_whole).map_or(name, |(short, _)| short)
    }

    /// `localhost`, `127.0.0.1` and `::1` find the implicit localhost.
    pub fn find(&self, name: &str) -> Option<HostId> {
        self.host_ids.get(name).copied().or(self.localhost.filter(|_| LOCALHOST.contains(&name)))
    }

    /// In order of first mention, without the implicit localhost.
    pub fn hosts(&self) -> impl Iterator<Item = HostId> + '_ {
        (0..self.hosts.len() as u32).map(HostId).filter(|&host| !self.is_implicit(host))
    }

    pub fn localhost(&self) -> HostId {
        self.localhost.unwrap_or(HostId(0))
    }

    pub fn is_implicit(&self, host: HostId) -> bool {
        self.hosts[host.index()].is_implicit
    }

    /// What a KubeKey file tells of a host's hardware.
    pub fn machine(&self, host: HostId) -> Option<&kubekey::Machine> {
        self.clusters.iter().find_map(|cluster| cluster.machine(self.name(host)))
    }

    /// `add_host`. `name` may end in `:port`. Also tells whether anything changed.
    pub fn add_host(&mut self, name: &str, groups: &[&str], variables: Layer) -> Result<(HostId, bool)> {
        let (name, port) = address::split_port(name);
        let (mut changed, first_new_group) = (!self.host_ids.contains_key(name), self.groups.len());
        let host = self.declare_host(name, None, None)?;
        if changed {
            self.join(host, ALL)?;
        }
        let mut added = variables;
        if let Some(port) = port {
            let port = if self.dialect.added_port_is_text { port.to_string().into() } else { port.into() };
            added.set(Name::new("ansible_ssh_port"), port, None, Rung::InventoryHost);
        }
        changed |= self.hosts[host.index()].variables.extend(added, self.merges);
        for name in groups.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let group = self.declare_group(name, None)?;
            changed |= self.join(host, group)?;
        }
        self.adopt_groups(first_new_group)?;
        self.settle_ungrouped(host)?;
        Ok((host, changed))
    }

    /// `group_by`. Tells whether anything changed.
    pub fn add_to_group(&mut self, host: HostId, group: &str, parents: &[&str]) -> Result<bool> {
        let first_new_group = self.groups.len();
        let group = self.declare_group(group, None)?;
        let mut changed = false;
        for parent in if parents.is_empty() { &["all"] } else { parents } {
            let parent = self.declare_group(parent, None)?;
            changed |= self.add_child(parent, group)?;
        }
        changed |= self.join(host, group)?;
        self.adopt_groups(first_new_group)?;
        self.settle_ungrouped(host)?;
        Ok(changed)
    }

    /// Finds or makes a host. As in Ansible, only its first mention can give it a port.
    fn declare_host(&mut self, name: &str, port: Option<i64>, span: Option<&Span>) -> Result<HostId> {
        if let Some(&host) = self.host_ids.get(name) {
            return Ok(host);
        }
        self.budget.hosts(self.host_ids.len() + 1)?;
        let variables = Variables::of(self.origin.clone());
        let mut host = Host { name: name.into(), groups: Vec::new(), variables, is_implicit: false };
        if let Some(port) = port {
            host.variables.set("ansible_port", port.into(), span, Rung::InventoryHost, false);
        }
        // A run keeps facts by id, so the implicit localhost keeps its id when `add_host` names it.
        let id = match self.localhost.filter(|&id| self.is_implicit(id) && **self.name(id) == *name) {
            Some(id) => {
                host.groups = std::mem::take(&mut self.hosts[id.index()].groups);
                self.hosts[id.index()] = host;
                id
            }
            None => self.push(host),
        };
        self.host_ids.insert(self.name(id).clone(), id);
        if LOCALHOST.contains(&name) {
            self.localhost.get_or_insert(id);
        }
        Ok(id)
    }

    fn set_host_variable(&mut self, host: HostId, name: &str, value: Value, span: &Span) {
        self.hosts[host.index()].variables.set(name, value, Some(span), Rung::InventoryHost, self.merges);
    }

    fn add_implicit_localhost(&mut self) {
        let python = Unknown::new("ansible_python_interpreter", None).of_kind(Kind::Text);
        let mut variables = Variables::default();
        for (name, value) in [
            ("ansible_connection", "local".into()),
            ("ansible_python_interpreter", python.usually(Some("/usr/bin/python3".into())).into()),
        ] {
            variables.set(name, value, None, Rung::InventoryHost, false);
        }
        let host = Host { name: "localhost".into(), groups: Vec::new(), variables, is_implicit: true };
        self.localhost = Some(self.push(host));
    }

    fn push(&mut self, host: Host) -> HostId {
        self.hosts.push(host);
        HostId(self.hosts.len() as u32 - 1)
    }

    fn set_origin(&mut self, file: Option<&str>, folder: Option<&str>) {
        let mut layer = Layer::default();
        for (name, text) in [("inventory_file", file), ("inventory_dir", folder)] {
            layer.set(Name::new(name), text.map_or(Value::None, Value::from), None, Rung::InventoryHost);
        }
        self.origin = Rc::new(layer);
    }

    /// Whether a source that may hold hosts was not read. A vars plugin adds none.
    pub fn may_lack_hosts(&self) -> bool {
        self.unsupported.len() > self.vars_plugins
    }

    /// Notes a source of hosts or variables that kjinja cannot read.
    fn leave_unread(&mut self, what: String) {
        self.unread.get_or_insert_with(|| Rc::new(Unknown::new("inventory", None)));
        self.unsupported.push(what);
    }
}
