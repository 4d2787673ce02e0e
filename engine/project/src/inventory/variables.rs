//! A host's variables from the inventory itself and from `group_vars` and `host_vars`, as layers in Ansible's order.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use kjinja_core::source::{Files, Result, Span, path};
use kjinja_core::value::{Definition, Layer, Name, Rung, Value};
use kjinja_core::yaml::Loader;
use rustc_hash::FxHashSet;

use super::groups::{ALL, GroupId};
use super::{HostId, Inventory};
use crate::config::Config;

/// What inventory files set on one host or group, weakest first.
#[derive(Clone, Default)]
pub(super) struct Variables {
    /// Shared with the other hosts of the source.
    origin: Option<Rc<Layer>>,
    layers: Vec<Rc<Layer>>,
}

impl Variables {
    pub fn of(origin: Rc<Layer>) -> Self {
        Self { origin: Some(origin), layers: Vec::new() }
    }

    pub fn set(&mut self, name: &str, value: Value, span: Option<&Span>, rung: Rung, merges: bool) {
        self.define(Name::new(name), Rc::new(Definition::new(value, span.cloned(), rung)), merges);
    }

    /// Tells whether any value changed.
    pub fn extend(&mut self, added: Layer, merges: bool) -> bool {
        let mut changed = false;
        for (name, definition) in added.definitions {
            let old = self.layers.iter().rev().find_map(|layer| layer.get(name));
            changed |= old.is_none_or(|old| old.value != definition.value);
            self.define(name, definition, merges);
        }
        changed
    }

    /// Where dicts merge, a second one of a name starts a new layer, and whoever reads the layers merges them.
    fn define(&mut self, name: Name, definition: Rc<Definition>, merges: bool) {
        let is_merged = |layer: &Rc<Layer>| merges && definition.value.as_dict().is_some() && layer.get(name).is_some();
        if self.layers.last().is_none_or(is_merged) {
            self.layers.push(Rc::default());
        }
        if let Some(layer) = self.layers.last_mut() {
            Rc::make_mut(layer).definitions.insert(name, definition);
        }
    }

    pub fn layers(&self) -> impl Iterator<Item = Rc<Layer>> {
        self.origin.iter().chain(&self.layers).cloned()
    }
}

/// Where `group_vars` and `host_vars` are looked for.
pub(super) struct VarsFolders {
    /// The folder of each source, in order.
    beside_sources: Vec<String>,
    precedence: Vec<String>,
    is_enabled: bool,
    /// The sops plugin would replace the encrypted values of its files.
    skips_sops_files: bool,
    /// The names in each folder that exists, listed once: most hosts have no file.
    listings: RefCell<BTreeMap<String, Rc<FxHashSet<String>>>>,
}

impl VarsFolders {
    pub fn new(sources: &[String], files: &Files, config: &Config) -> Self {
        let mut beside_sources = Vec::<String>::new();
        for source in sources.iter().filter(|source| source.starts_with('/')) {
            let folder = if files.is_folder(source) { source } else { path::parent(source) };
            beside_sources.retain(|earlier| earlier != folder);
            beside_sources.push(folder.to_owned());
        }
        let is_enabled = |name: &str| config.inventory.enabled_vars_plugins.iter().any(|plugin| plugin.ends_with(name));
        Self {
            beside_sources,
            precedence: config.inventory.precedence.clone(),
            is_enabled: is_enabled("host_group_vars"),
            skips_sops_files: is_enabled("sops"),
            listings: RefCell::default(),
        }
    }

    /// Adds the folders that a source refers to.
    pub fn add(&mut self, folders: Vec<String>) {
        self.beside_sources.retain(|earlier| !folders.contains(earlier));
        self.beside_sources.extend(folders);
    }

    /// Refuses a folder that leads outside the allowed paths, whether or not any host would read it.
    pub fn check_allowed(&self, files: &Files) -> Result<()> {
        let mut folders =
            self.beside_sources.iter().flat_map(|base| ["group_vars", "host_vars"].map(|kind| path::join(base, kind)));
        folders.try_for_each(|folder| self.listing(&folder, files).map(drop))
    }

    fn listing(&self, folder: &str, files: &Files) -> Result<Option<Rc<FxHashSet<String>>>> {
        if !self.is_enabled || !files.is_folder(folder) {
            return Ok(None);
        }
        if !self.listings.borrow().contains_key(folder) {
            let names = files.list(folder)?.into_iter().collect();
            self.listings.borrow_mut().insert(folder.to_owned(), Rc::new(names));
        }
        Ok(self.listings.borrow().get(folder).cloned())
    }

    /// The layers of the named hosts or groups, from the folders in `bases`.
    fn read(&self, bases: &[&str], rung: Rung, names: &[&str], loader: &Loader) -> Result<Vec<Rc<Layer>>> {
        let mut layers = Vec::new();
        for base in bases {
            let folder = path::join(base, if rung == Rung::HostVars { "host_vars" } else { "group_vars" });
            let Some(listing) = self.listing(&folder, &loader.files)? else { continue };
            for name in names.iter().filter(|name| loader.vars_names(name).any(|entry| listing.contains(&entry))) {
                for file in loader.vars_files(&folder, name)? {
                    if !(self.skips_sops_files && path::file_name(&file).contains(".sops.")) {
                        layers.push(loader.layer(&file, rung)?);
                    }
                }
            }
        }
        layers.retain(|layer| !layer.is_empty());
        Ok(layers)
    }

    /// The sources' folders but for the playbook's, whose files are read later anyway.
    fn apart_from(&self, playbook_dir: Option<&str>) -> Vec<&str> {
        self.beside_sources.iter().map(String::as_str).filter(|&base| Some(base) != playbook_dir).collect()
    }
}

impl Inventory {
    /// The layers that its own files set on hosts and groups.
    pub fn own_layers_mut(&mut self) -> impl Iterator<Item = &mut Rc<Layer>> {
        let of_hosts = self.hosts.iter_mut().map(|host| &mut host.variables);
        of_hosts.chain(self.groups.values_mut().map(|group| &mut group.variables)).flat_map(|it| &mut it.layers)
    }

    /// A host's variables, weakest first. Hosts share the layers of their groups.
    pub fn layers(&self, host: HostId, playbook_dir: &str, loader: &Loader) -> Result<Vec<Rc<Layer>>> {
        let (membership, folders) = (self.membership(host), &self.vars_folders);
        let kept = membership.layers.borrow().get(playbook_dir).cloned();
        let mut layers = match kept {
            Some(layers) => layers,
            None => {
                let layers = self.layers_of_groups(&membership.groups, playbook_dir, loader)?;
                membership.layers.borrow_mut().insert(playbook_dir.to_owned(), layers.clone());
                layers
            }
        };
        let mut bases = folders.apart_from(Some(playbook_dir));
        bases.push(playbook_dir);
        layers.extend(self.hosts[host.index()].variables.layers());
        layers.extend(folders.read(&bases, Rung::HostVars, &[self.name(host)], loader)?);
        Ok(layers)
    }

    fn layers_of_groups(&self, groups: &[GroupId], playbook_dir: &str, loader: &Loader) -> Result<Vec<Rc<Layer>>> {
        let folders = &self.vars_folders;
        let unread = self.unread.clone().map(|unknown| Rc::new(Layer { unread: Some(unknown), ..Layer::default() }));
        let mut layers = Vec::from_iter(unread);
        for step in &folders.precedence {
            let Some((whose, place)) = step.split_once('_') else { continue };
            let groups = if whose == "all" { &[ALL] } else { groups };
            let bases = match place {
                "plugins_inventory" => folders.apart_from(Some(playbook_dir)),
                "plugins_play" => vec![playbook_dir],
                _ => {
                    layers.extend(groups.iter().flat_map(|&group| self.groups[group].variables.layers()));
                    continue;
                }
            };
            let names: Vec<_> = groups.iter().map(|&group| self.group_name(group)).collect();
            layers.extend(folders.read(&bases, Rung::GroupVars, &names, loader)?);
        }
        Ok(layers)
    }

    /// What a host has while the sources are still being read. Its groups need not hang from `all` yet.
    pub(super) fn layers_so_far(&self, host: HostId, files: Option<&Loader>) -> Result<Vec<Rc<Layer>>> {
        let (membership, bases) = (self.membership(host), self.vars_folders.apart_from(None));
        let groups: Vec<_> =
            membership.is_in_all.then_some(ALL).into_iter().chain(membership.groups.iter().copied()).collect();
        let from_files = |rung, names: &[&str]| {
            files.map_or(Ok(Vec::new()), |loader| self.vars_folders.read(&bases, rung, names, loader))
        };
        let mut layers: Vec<_> = groups.iter().flat_map(|&group| self.groups[group].variables.layers()).collect();
        layers.extend(from_files(
            Rung::GroupVars,
            &groups.iter().map(|&group| self.group_name(group)).collect::<Vec<_>>(),
        )?);
        layers.extend(self.hosts[host.index()].variables.layers());
        layers.extend(from_files(Rung::HostVars, &[self.name(host)])?);
        Ok(layers)
    }

    /// The folder of each source.
    pub fn source_folders(&self) -> &[String] {
        &self.vars_folders.beside_sources
    }

    /// The `group_vars` and `host_vars` folders that were found so far.
    pub fn vars_folders(&self) -> Vec<String> {
        self.vars_folders.listings.borrow().keys().cloned().collect()
    }
}
