//! Modules in a project's `library` folders and in installed collections. They are read, never run.

mod declaration;
mod python;

use std::rc::Rc;

use kjinja_core::source::{Files, Result, path};
use kjinja_core::yaml::{self, Node};
use rustc_hash::FxHashMap;

use self::declaration::Declaration;
use crate::catalog::{LEGACY, ModuleHomes};
use crate::module::{Authority, KnownModule};

/// Files beside modules that Ansible does not take for one.
const NOT_MODULES: [&str; 11] = ["bak", "ini", "md", "orig", "pyc", "pyo", "rst", "swp", "txt", "yaml", "yml"];

/// The module that a file would be.
fn module_name(file: &str) -> Option<&str> {
    let name = path::file_name(file);
    let stem = match path::extension(name) {
        Some(extension) if NOT_MODULES.contains(&extension) => return None,
        Some(extension) => &name[..name.len() - extension.len() - 1],
        None => name,
    };
    Some(stem).filter(|stem| !stem.starts_with("__"))
}

#[derive(Clone, Default)]
pub(crate) struct ModuleFiles {
    pub module: Option<String>,
    pub action: Option<String>,
}

impl ModuleFiles {
    pub fn all(&self) -> Vec<String> {
        self.module.iter().chain(&self.action).cloned().collect()
    }

    /// A module in Python wins over its twin for Windows.
    fn add_module(&mut self, file: String) {
        if self.module.as_deref().is_none_or(|known| path::extension(known) == Some("ps1")) {
            self.module = Some(file);
        }
    }

    /// An action plugin may change the arguments at will, which leaves only the documentation to go by.
    fn read(&self, files: &Files, named: KnownModule) -> KnownModule {
        let mut module = KnownModule { authority: Authority::Nothing, files: self.all(), ..named };
        module.has_action |= self.action.is_some();
        let read = |file: &String| files.parsed(file, |source| Ok(Declaration::read(&source.text, &files.budget))).ok();
        let Some(declared) = self.module.as_ref().and_then(read) else { return module };
        if declared.in_source.is_some() && !module.has_action {
            module.authority = Authority::Source;
            module.spec = declared.in_source.clone();
        } else if declared.in_documentation.is_some() {
            module.authority = Authority::Documentation;
            module.spec = declared.in_documentation.clone();
        }
        module.lacks_check_mode = declared.lacks_check_mode && !module.has_action;
        module
    }
}

/// The modules and action plugins of the project that belong to no collection.
pub(crate) struct Libraries {
    by_name: FxHashMap<String, ModuleFiles>,
    /// Names that several modules have. Which one wins depends on the order in which roles are loaded.
    contested: Vec<String>,
    /// Whether every folder could be read.
    pub is_whole: bool,
}

impl Libraries {
    pub fn list(homes: &dyn ModuleHomes) -> Self {
        let files = homes.files();
        let mut libraries = Self { by_name: FxHashMap::default(), contested: Vec::new(), is_whole: true };
        for file in libraries.files_in(&homes.library_folders(), files) {
            let Some(name) = module_name(&file) else { continue };
            // A leading `_` marks a module as deprecated, and is no part of its name.
            let name = name.strip_prefix('_').unwrap_or(name).to_owned();
            let entry = libraries.by_name.entry(name.clone()).or_default();
            let text = |file: &str| files.read(file).ok().map(|source| source.text.clone());
            let is_rival = |known: &str| path::extension(known) == path::extension(&file) && text(known) != text(&file);
            if entry.module.as_deref().is_some_and(is_rival) {
                libraries.contested.push(name);
            }
            entry.add_module(file);
        }
        for file in libraries.files_in(&homes.action_folders(), files) {
            if let Some(name) = module_name(&file).map(str::to_owned) {
                libraries.by_name.entry(name).or_default().action.get_or_insert(file);
            }
        }
        libraries
    }

    fn files_in(&mut self, folders: &[String], files: &Files) -> Vec<String> {
        let mut found = Vec::new();
        for folder in folders.iter().filter(|folder| files.is_folder(folder)) {
            match files.walk(folder) {
                Ok(inside) => found.extend(inside),
                Err(_) => self.is_whole = false,
            }
        }
        found
    }

    pub fn names(&self) -> Vec<String> {
        self.by_name.keys().cloned().collect()
    }

    pub fn module(&self, name: &str, files: &Files) -> Option<KnownModule> {
        let mut named = KnownModule { collection: LEGACY.into(), short_name: name.into(), ..KnownModule::default() };
        if self.contested.iter().any(|contested| contested == name) {
            named.doubt = Some(format!("the project has several modules named `{name}`").into());
        }
        Some(self.by_name.get(name)?.read(files, named))
    }
}

/// A collection on disk.
pub(crate) struct Installed<'a> {
    pub name: Rc<str>,
    pub folder: String,
    pub files: &'a Files,
}

/// What `meta/runtime.yml` says of a name.
#[derive(Clone)]
pub(crate) enum Routing {
    Redirect(String),
    Tombstone,
}

#[derive(Default)]
pub(crate) struct ActionGroup {
    pub members: Vec<String>,
    pub extends: Vec<String>,
}

/// A collection's `meta/runtime.yml` or `MANIFEST.json`.
struct CollectionMetadata(Node);

impl Installed<'_> {
    fn metadata(&self, name: &str) -> Option<Rc<CollectionMetadata>> {
        let file = path::join(&self.folder, name);
        if !self.files.is_file(&file) {
            return None;
        }
        self.files.parsed(&file, |source| yaml::parse(source, &self.files.budget).map(CollectionMetadata)).ok()
    }

    pub fn release(&self) -> Option<String> {
        let manifest = self.metadata("MANIFEST.json")?;
        Some(manifest.0.get("collection_info")?.get("version")?.as_str()?.to_owned())
    }

    fn routing<T>(&self, kind: &str, short: &str, read: impl FnOnce(&Node) -> Option<T>) -> Option<T> {
        read(self.metadata("meta/runtime.yml")?.0.get("plugin_routing")?.get(kind)?.get(short)?)
    }

    pub fn route(&self, kind: &str, short: &str) -> Option<Routing> {
        self.routing(kind, short, |entry| {
            if entry.get("tombstone").is_some_and(|tombstone| !tombstone.is_null()) {
                return Some(Routing::Tombstone);
            }
            let target = entry.get("redirect")?.as_str()?;
            let is_full = target.matches('.').count() >= 2;
            Some(Routing::Redirect(if is_full { target.to_owned() } else { format!("{}.{target}", self.name) }))
        })
    }

    pub fn action_group(&self, short: &str) -> ActionGroup {
        let mut group = ActionGroup::default();
        let Some(runtime) = self.metadata("meta/runtime.yml") else { return group };
        let Some(groups) = runtime.0.get("action_groups") else { return group };
        let members = groups.get(&format!("{}.{short}", self.name)).or(groups.get(short));
        for member in members.map(Node::items).unwrap_or_default() {
            group.members.extend(member.as_str().map(str::to_owned));
            if let Some(extended) = member.get("metadata").and_then(|metadata| metadata.get("extend_group")) {
                let names = extended.items().iter().chain([extended]).filter_map(Node::as_str);
                group.extends.extend(names.map(str::to_owned));
            }
        }
        group
    }

    /// Fails if the collection may not be read.
    pub fn files_of(&self, short: &str) -> Result<ModuleFiles> {
        self.files.check_allowed(&self.folder)?;
        let mut found = ModuleFiles::default();
        let stem = path::join(&self.folder, &format!("plugins/modules/{}", short.replace('.', "/")));
        let folder = path::parent(&stem);
        if self.files.is_folder(folder) {
            for name in self.files.list(folder)? {
                let file = path::join(folder, &name);
                if module_name(&name) == Some(path::file_name(&stem)) && self.files.is_file(&file) {
                    found.add_module(file);
                }
            }
        }
        let action = path::join(&self.folder, &format!("plugins/action/{}.py", short.replace('.', "/")));
        found.action = Some(action).filter(|action| self.files.is_file(action));
        Ok(found)
    }

    pub fn module_names(&self) -> Vec<String> {
        let folders = ["plugins/modules", "plugins/action"].map(|folder| path::join(&self.folder, folder));
        let names = folders.iter().flat_map(|folder| self.files.list(folder).unwrap_or_default());
        names.filter_map(|name| module_name(&name).map(str::to_owned)).collect()
    }

    pub fn module(&self, short: &str, files: &ModuleFiles) -> KnownModule {
        let mut named =
            KnownModule { collection: self.name.clone(), short_name: short.into(), ..KnownModule::default() };
        let names_a_plugin = self.routing("modules", short, |entry| entry.get("action_plugin").map(drop));
        named.has_action = names_a_plugin.is_some() || self.route("action", short).is_some();
        files.read(self.files, named)
    }
}
