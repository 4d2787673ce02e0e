//! Tells what kind each inventory source is, and hands it to its reader. Scripts and plugins are never run.

use std::rc::Rc;

use kjinja_core::source::{EntryKind, Error, ErrorKind, File, Files, OrderBy, Result, Span, path};
use kjinja_core::yaml::{Loader, Node};
use kjinja_plugins::regex;
use kjinja_products::kubekey::Cluster;
use kjinja_products::molecule::{self, MoleculeFile};
use rustc_hash::FxHashSet;

use super::{Inventory, InventoryEvaluator, address, constructed, ini, listed, toml, tree};
use crate::config::{Config, allow_inventory};

/// Makes paths absolute and allows those that the user typed. Host lists stay as they are.
pub(super) fn resolve(typed: &[String], files: &Files, config: &Config) -> Vec<String> {
    if typed.is_empty() {
        return config.inventories.clone();
    }
    let resolve = |source: &String| match files.absolute(source) {
        path if source.contains(',') && !files.exists(&path) => source.clone(),
        path => {
            allow_inventory(files, &path);
            path
        }
    };
    typed.iter().map(resolve).collect()
}

pub(super) fn read_all(
    inventory: &mut Inventory,
    loader: &Loader,
    config: &Config,
    evaluator: &dyn InventoryEvaluator,
) -> Result<()> {
    let sources = inventory.sources.clone();
    let mut reader = SourceReader {
        inventory,
        files: &loader.files,
        loader,
        config,
        evaluator,
        missed: Vec::new(),
        folders: FxHashSet::default(),
    };
    sources.iter().try_for_each(|source| reader.source(source))?;
    // Beside other hosts, what was passed over only limits the run. Without any, it is the reason why there are none.
    if reader.inventory.hosts.is_empty()
        && let Some(reason) = reader.missed.iter().chain(&reader.inventory.skipped).next()
    {
        return Err(reason.clone());
    }
    reader.note_vars_plugins();
    Ok(())
}

struct SourceReader<'a> {
    inventory: &'a mut Inventory,
    files: &'a Files,
    loader: &'a Loader,
    config: &'a Config,
    evaluator: &'a dyn InventoryEvaluator,
    /// Why a file that may list hosts was not read.
    missed: Vec<Error>,
    /// The real paths of the folders that were read for the present source.
    folders: FxHashSet<String>,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidInventory, message)
}

impl SourceReader<'_> {
    fn source(&mut self, source: &str) -> Result<()> {
        self.folders.clear();
        match self.files.kind(source).filter(|_| source.starts_with('/')) {
            Some(EntryKind::Folder) => self.folder(source),
            Some(_) => self.file(source),
            None if source.contains(',') => self.host_list(source),
            None => {
                let shown = self.files.display(source);
                let error = Error::new(ErrorKind::MissingFile, format!("there is no inventory `{shown}`"));
                Err(if shown.contains('/') {
                    error
                } else {
                    error.help(format!("for a single host, add a comma: `-i {shown},`"))
                })
            }
        }
    }

    fn host_list(&mut self, list: &str) -> Result<()> {
        // Ansible turns the folder that a host list lacks into text.
        self.inventory.set_origin(Some(list), Some("None"));
        for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
            let (name, port) =
                if entry.contains('[') && !entry.starts_with('[') { (entry, None) } else { address::split_port(entry) };
            if !self.inventory.host_ids.contains_key(name) {
                let host = self.inventory.declare_host(name, port, None)?;
                self.inventory.settle_ungrouped(host)?;
            }
        }
        Ok(())
    }

    fn folder(&mut self, folder: &str) -> Result<()> {
        // Links may lead to one folder in countless ways.
        if !self.folders.insert(self.files.world.real_path(folder)) {
            return Ok(());
        }
        let _level = self.files.budget.descend()?;
        for name in self.files.list(folder)? {
            self.files.budget.spend(100)?;
            let entry = path::join(folder, &name);
            if self.is_ignored(&name)? {
                if name.ends_with(".ini") {
                    let shown = self.files.display(&entry);
                    let message =
                        format!("Ansible {} skips `{shown}` when it is given the folder", self.config.version);
                    self.missed.push(invalid(message).help(format!("name the file itself: `-i {shown}`")));
                }
                continue;
            }
            match if self.files.is_folder(&entry) { self.folder(&entry) } else { self.file(&entry) } {
                Err(mut error) if self.is_passed_over(&error) => {
                    error.message = format!("Ansible skips the rest of this inventory file: {}", error.message);
                    self.inventory.skipped.push(error);
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Ansible only warns about a file in a folder that it cannot parse.
    fn is_passed_over(&self, error: &Error) -> bool {
        !self.config.inventory.is_strict
            && !matches!(error.kind, ErrorKind::Limit | ErrorKind::Refused | ErrorKind::Vault)
    }

    fn is_ignored(&self, name: &str) -> Result<bool> {
        let config = &self.config.inventory;
        let mut is_ignored = name.starts_with('.')
            || ["group_vars", "host_vars", "vars_plugins"].contains(&name)
            || config.ignored_endings.iter().any(|ending| name.ends_with(ending));
        for pattern in &config.ignored_patterns {
            is_ignored = is_ignored || regex::is_match(pattern, name, regex::Options::default(), &self.files.budget)?;
        }
        Ok(is_ignored)
    }

    fn file(&mut self, path: &str) -> Result<()> {
        self.inventory.set_origin(Some(path), Some(path::parent(path)));
        let shown = self.files.display(path);
        let Some(file) = self.loader.text(path)? else {
            self.inventory.leave_unread(format!("encrypted inventory {shown}"));
            let error = Error::new(ErrorKind::Vault, format!("the inventory `{shown}` is encrypted"));
            self.missed.push(error.help("pass its password with `--vault-password-file`"));
            return Ok(());
        };
        // An execute bit alone says nothing: checkouts on Windows drives set it on every file.
        if file.text.starts_with("#!") && (self.files.is_executable(path) || !is_data_name(path)) {
            self.not_run("inventory script", &file);
            return Ok(());
        }
        if path::extension(path) == Some("toml") {
            self.check_enabled("toml", &file)?;
            return tree::read_toml(self.inventory, &toml::parse(&file, &self.files.budget)?);
        }
        if file.is_secret {
            keep_assigned_secrets(&file.text, self.files);
        }
        if let Some(cluster) = Cluster::read(&file, &self.files.budget)? {
            listed::add(self.inventory, &cluster.host_list)?;
            self.inventory.clusters.push(Rc::new(cluster));
            return Ok(());
        }
        if path::file_name(path) == molecule::FILE_NAME
            && let Some(scenario) = self.loader.node(path)?.as_ref().and_then(MoleculeFile::of)
        {
            return self.molecule(&scenario);
        }
        let is_yaml_name = self.loader.has_yaml_extension(path);
        if !is_yaml_name && path::extension(path).is_some() {
            self.check_enabled("ini", &file)?;
            return ini::read(self.inventory, &file).map_err(|error| match looks_like_yaml(&file.text) {
                true => error.help("Ansible reads an inventory as YAML only if its name ends in `.yml`, `.yaml` or `.json`, or has no dot"),
                false => error,
            });
        }
        // Ansible tries YAML and then INI. If both fail, the error of the format that was meant is the useful one.
        let as_yaml = match self.loader.node(path) {
            Ok(Some(root)) if root.is_map() => return self.tree(&root, &file),
            Ok(Some(root)) if root.is_null() => return Ok(()),
            Ok(root) => {
                let found = root.map_or("empty", |root| root.describe());
                invalid(format!("a YAML inventory is a dict of groups, but this is {found}"))
                    .at(Span::new(&file, file.line_range(1)))
            }
            Err(error) if error.kind == ErrorKind::YamlSyntax => error,
            Err(error) => return Err(error),
        };
        if looks_like_yaml(&file.text) {
            return Err(as_yaml);
        }
        self.check_enabled("ini", &file)?;
        ini::read(self.inventory, &file)
    }

    fn check_enabled(&self, format: &str, file: &Rc<File>) -> Result<()> {
        if self.config.inventory.enabled_formats.iter().any(|enabled| enabled == format) {
            return Ok(());
        }
        let message = format!(
            "Ansible does not read `{}`, since `enable_plugins` lacks `{format}`",
            self.files.display(&file.path)
        );
        Err(invalid(message)
            .at(Span::new(file, 0..0))
            .help("add it there, in the section `[inventory]` of ansible.cfg"))
    }

    fn molecule(&mut self, scenario: &MoleculeFile) -> Result<()> {
        let _level = self.files.budget.descend()?;
        listed::add(self.inventory, &scenario.host_list())?;
        if let Some(hosts) = scenario.inline_inventory() {
            tree::read(self.inventory, hosts)?;
        }
        let mut vars_folders = scenario.linked_vars_folders();
        for source in scenario.linked_inventories().iter().filter(|source| self.files.exists(source)) {
            self.source(source)?;
            let folder = if self.files.is_folder(source) { source } else { path::parent(source) };
            vars_folders.push(folder.to_owned());
        }
        if let Some(known) = Rc::get_mut(&mut self.inventory.vars_folders) {
            known.add(vars_folders);
        }
        Ok(())
    }

    fn tree(&mut self, root: &Node, file: &Rc<File>) -> Result<()> {
        match root.get("plugin").and_then(Node::as_str) {
            None => self.check_enabled("yaml", file).and_then(|()| tree::read(self.inventory, root)),
            Some("constructed" | "ansible.builtin.constructed" | "ansible.legacy.constructed") => {
                constructed::read(self.inventory, root, self.loader, self.evaluator)
            }
            Some(plugin) => {
                self.not_run(&format!("inventory plugin {plugin} in"), file);
                Ok(())
            }
        }
    }

    fn not_run(&mut self, what: &str, file: &File) {
        let shown = self.files.display(&file.path);
        self.inventory.leave_unread(format!("{what} {shown}"));
        self.missed.push(
            invalid(format!("kjinja does not load the {what} `{shown}`"))
                .help(format!("run `ansible-inventory -i {shown} --list > hosts.json`, and pass `-i hosts.json`")),
        );
    }

    /// Those that the configuration enables, and those in plugin folders, which need no enabling.
    fn note_vars_plugins(&mut self) {
        let enabled =
            self.config.inventory.enabled_vars_plugins.iter().filter(|name| !name.ends_with("host_group_vars"));
        let mut plugins: Vec<_> = enabled.cloned().collect();
        for folder in self.config.vars_plugins.iter().filter(|folder| self.files.is_folder(folder)) {
            let names = self.files.list(folder).unwrap_or_default();
            plugins.extend(
                names
                    .iter()
                    .filter_map(|name| name.strip_suffix(".py"))
                    .filter(|name| !name.starts_with('_'))
                    .map(str::to_owned),
            );
        }
        plugins.order();
        plugins.dedup();
        self.inventory.vars_plugins = plugins.len();
        plugins.iter().for_each(|plugin| self.inventory.leave_unread(format!("vars plugin {plugin}")));
    }
}

/// Notes each `name=value` of an encrypted INI file as a secret. The loader does so for YAML.
fn keep_assigned_secrets(text: &str, files: &Files) {
    for line in text.lines() {
        for (at, _) in line.match_indices('=') {
            let rest = line[at + 1..].trim_start();
            let value = match rest.strip_prefix(['"', '\'']) {
                Some(quoted) => quoted.split(&rest[..1]).next(),
                // Under `[group:vars]`, a value runs to the end of its line.
                None if !line[..at].trim().contains(' ') => Some(rest),
                None => rest.split_whitespace().next(),
            };
            if let Some(value) = value.filter(|value| kjinja_plugins::to_bool(&(*value).into()).is_none()) {
                files.secrets.add(value, kjinja_core::source::Secrecy::Value);
            }
        }
    }
}

fn is_data_name(path: &str) -> bool {
    matches!(path::extension(path), Some("ini" | "yml" | "yaml" | "json"))
}

/// Whether the first line that says anything could only start a YAML or JSON file.
fn looks_like_yaml(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(|line| line.split('#').next().unwrap_or("").trim());
    lines.find(|line| !line.is_empty() && !line.starts_with(';')).is_some_and(|line| {
        let first_word = line.split_whitespace().next().unwrap_or("");
        line.starts_with(['{', '-', '%']) || first_word.ends_with(':') && !first_word.ends_with("::") || line == "["
    })
}
