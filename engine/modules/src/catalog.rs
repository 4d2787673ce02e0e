//! Finds the module that a task's name leads to: on disk first, then in the table, along every redirect.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::dialect::{Dialect, Version};
use kjinja_core::source::{Error, ErrorKind, Files, Result, near_miss};
use rustc_hash::FxHashMap;

use crate::disk::{Installed, Libraries, Routing};
use crate::module::{BUILTIN, KnownModule};
use crate::table::{MINORS, ModuleTable, TableEntry};

pub(crate) const LEGACY: &str = "ansible.legacy";
/// Redirects may go round in a circle.
pub(crate) const MOST_REDIRECTS: usize = 16;
/// A shorter name that is one edit from a module's may well be another module's.
const SHORTEST_TYPO: usize = 5;

/// Where a project keeps modules.
pub trait ModuleHomes {
    fn files(&self) -> &Files;

    /// Changes whenever the answers below may.
    fn generation(&self) -> usize;

    fn library_folders(&self) -> Vec<String>;

    fn action_folders(&self) -> Vec<String>;

    fn collection_folder(&self, collection: &str) -> Option<String>;

    /// Whether the project lists the collection among what must be installed.
    fn requires_collection(&self, collection: &str) -> bool;
}

/// A module; nothing, if kjinja cannot tell; or the error that there is none.
type Resolved = Result<Option<Rc<KnownModule>>>;

/// What [`Modules`] has worked out so far.
#[derive(Default)]
pub struct ModuleMemory {
    generation: Cell<usize>,
    by_name: RefCell<FxHashMap<String, Resolved>>,
    /// By the kind and the name.
    plugin_redirects: RefCell<FxHashMap<String, Option<String>>>,
    libraries: RefCell<Option<Rc<Libraries>>>,
    pub(crate) memberships: RefCell<FxHashMap<String, Option<bool>>>,
}

pub struct Modules<'a> {
    pub(crate) homes: &'a dyn ModuleHomes,
    pub(crate) memory: &'a ModuleMemory,
    pub(crate) dialect: &'a Dialect,
    pub(crate) minor: u32,
}

/// What one collection says of a name.
enum ModuleLookup {
    Module(Rc<KnownModule>),
    Redirect(String),
    Removed,
    /// With the names that it does have.
    Absent(Vec<String>),
    Unknown,
}

/// The short name, if a name could be that of one of Ansible's own modules.
pub fn builtin_name(name: &str) -> Option<&str> {
    let short = name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name);
    (!short.contains('.')).then_some(short)
}

/// `acme.platform.net.dns` is `net.dns` in the collection `acme.platform`.
pub fn split_full_name(name: &str) -> Option<(&str, &str)> {
    let (second_dot, _) = name.match_indices('.').nth(1).filter(|_| !name.contains('/'))?;
    Some((&name[..second_dot], &name[second_dot + 1..]))
}

impl<'a> Modules<'a> {
    pub fn new(homes: &'a dyn ModuleHomes, memory: &'a ModuleMemory, version: Version, dialect: &'a Dialect) -> Self {
        if memory.generation.replace(homes.generation()) != homes.generation() {
            memory.by_name.take();
            memory.plugin_redirects.take();
            memory.libraries.take();
            memory.memberships.take();
        }
        let minor = if version.major > 2 { u32::MAX } else { version.minor };
        Self { homes, memory, dialect, minor }
    }

    /// The module of that name; nothing, if kjinja cannot tell; or the error that there can be none.
    /// `collections` are those of the keyword, in which a short name is looked for first.
    pub fn resolve(&self, name: &str, collections: &[Rc<str>]) -> Resolved {
        let scoped = (!collections.is_empty()).then(|| format!("{name} {}", collections.join(" ")));
        let key = scoped.as_deref().unwrap_or(name);
        if let Some(known) = self.memory.by_name.borrow().get(key) {
            return known.clone();
        }
        let resolved = match split_full_name(name) {
            // A name with an unknown part in it.
            _ if name.contains(':') => Ok(None),
            Some((collection, short)) => self.follow(name, self.look_in(collection, short)),
            None if name.contains(['.', '/']) => Ok(None),
            None => self.resolve_short(name, collections),
        };
        self.memory.by_name.borrow_mut().insert(key.to_owned(), resolved.clone());
        resolved
    }

    /// The name that `meta/runtime.yml` gives a filter, test or lookup instead. `kind` is its word there.
    pub fn plugin_redirect(&self, kind: &str, name: &str) -> Option<String> {
        split_full_name(name)?;
        let key = format!("{kind} {name}");
        if let Some(known) = self.memory.plugin_redirects.borrow().get(&key) {
            return known.clone();
        }
        let target = self.follow_plugin(kind, name);
        self.memory.plugin_redirects.borrow_mut().insert(key, target.clone());
        target
    }

    fn follow_plugin(&self, kind: &str, name: &str) -> Option<String> {
        let mut target = None;
        for _ in 0..MOST_REDIRECTS {
            let next = split_full_name(target.as_deref().unwrap_or(name))
                .and_then(|(collection, short)| self.installed(collection)?.route(kind, short));
            match next {
                Some(Routing::Redirect(next)) => target = Some(next),
                _ => return target,
            }
        }
        None
    }

    fn resolve_short(&self, name: &str, collections: &[Rc<str>]) -> Resolved {
        let mut unseen = None;
        for collection in collections.iter().filter(|collection| !matches!(&***collection, BUILTIN | LEGACY)) {
            match self.look_in(collection, name) {
                ModuleLookup::Absent(_) => {}
                ModuleLookup::Unknown if ModuleTable::of(collection, self.minor).is_some() => {}
                ModuleLookup::Unknown => unseen = Some(collection),
                found => return self.follow(name, found),
            }
        }
        let resolved = self.follow(name, self.look_in(LEGACY, name));
        let Some(unseen) = unseen else { return resolved };
        let doubt = format!("`{unseen}` is searched first, is not on disk, and may have a `{name}` of its own");
        let in_doubt =
            |module: Rc<KnownModule>| Rc::new(KnownModule { doubt: Some(doubt.into()), ..KnownModule::clone(&module) });
        Ok(resolved.ok().flatten().map(in_doubt))
    }

    fn follow(&self, name: &str, mut found: ModuleLookup) -> Resolved {
        let mut reached = name.to_owned();
        for _ in 0..MOST_REDIRECTS {
            let refusal = |complaint: &str| {
                let way = if reached == name { String::new() } else { format!(" (to which `{name}` leads)") };
                Error::new(ErrorKind::InvalidPlaybook, complaint.replace("NAME", &format!("`{reached}`{way}")))
            };
            match found {
                ModuleLookup::Module(module) => return Ok(Some(module)),
                ModuleLookup::Unknown => return Ok(None),
                ModuleLookup::Removed => return Err(refusal("the module NAME was removed from its collection")),
                ModuleLookup::Absent(others) => {
                    let mut error = refusal("there is no module NAME");
                    let short = reached.rsplit('.').next().unwrap_or_default();
                    error.help = match near_miss(short, others) {
                        _ if self.is_only_in_other_versions(&reached) => {
                            Some("only other versions of Ansible have it".to_owned())
                        }
                        meant => meant.map(|meant| format!("did you mean `{meant}`?")),
                    };
                    return Err(error);
                }
                ModuleLookup::Redirect(target) => {
                    let Some((collection, short)) = split_full_name(&target) else { return Ok(None) };
                    found = self.look_in(collection, short);
                    reached = target;
                }
            }
        }
        Ok(None)
    }

    fn is_only_in_other_versions(&self, name: &str) -> bool {
        let (collection, short) = builtin_name(name).map(|short| (BUILTIN, short)).or(split_full_name(name)).unzip();
        let Some(table) = collection.and_then(|collection| ModuleTable::of(collection, self.minor)) else {
            return false;
        };
        MINORS.into_iter().any(|minor| table.in_version(minor).fact(short.unwrap_or_default(), "!module").is_some())
    }

    fn look_in(&self, collection: &str, short: &str) -> ModuleLookup {
        match collection {
            LEGACY => self.look_in_libraries(short),
            BUILTIN => self.look_in_builtin(short),
            _ => match self.installed(collection) {
                Some(installed) => self.look_on_disk(&installed, short),
                None => self.look_in_package(collection, short),
            },
        }
    }

    fn look_in_libraries(&self, short: &str) -> ModuleLookup {
        let libraries = self.libraries();
        if let Some(mut module) = libraries.module(short, self.homes.files()) {
            let builtin = ModuleTable::of(BUILTIN, self.minor).map(|table| table.listing(short));
            if matches!(builtin, Some(TableEntry::Module(builtin)) if builtin.has_action) {
                module.spec = None;
            }
            return ModuleLookup::Module(Rc::new(module));
        }
        let builtin = self.look_in_builtin(short);
        // The deploying machine may have a library of its own, so only a slip of the pen is certain.
        let ModuleLookup::Absent(mut names) = builtin else { return builtin };
        names.extend(libraries.names());
        let is_typo = short.len() >= SHORTEST_TYPO && near_miss(short, &names).is_some();
        if libraries.is_whole && (is_typo || self.is_only_in_other_versions(short)) {
            return ModuleLookup::Absent(names);
        }
        ModuleLookup::Unknown
    }

    fn look_in_builtin(&self, short: &str) -> ModuleLookup {
        let Some(table) = ModuleTable::of(BUILTIN, self.minor) else { return ModuleLookup::Unknown };
        let found = from_table(table, short);
        let family = short.split_once('_').map(|(prefix, _)| format!("{prefix}_*"));
        let leads_elsewhere = || family.is_some_and(|family| table.fact(&family, "!elsewhere").is_some());
        match found {
            ModuleLookup::Absent(_) if leads_elsewhere() => ModuleLookup::Unknown,
            ModuleLookup::Removed if self.minor < *MINORS.start() => ModuleLookup::Unknown,
            found => found,
        }
    }

    /// A collection that is not on disk, as the `ansible` package ships it. Another release may have more modules.
    fn look_in_package(&self, collection: &str, short: &str) -> ModuleLookup {
        let Some(table) = ModuleTable::of(collection, self.minor) else { return ModuleLookup::Unknown };
        let is_as_packaged = || self.minor >= *MINORS.start() && !self.homes.requires_collection(collection);
        match from_table(table, short) {
            ModuleLookup::Removed if !is_as_packaged() => ModuleLookup::Unknown,
            ModuleLookup::Absent(names) => {
                let is_typo = near_miss(short, &names).is_some()
                    && !short.ends_with(|c: char| c.is_ascii_digit())
                    && !self.is_only_in_other_versions(&format!("{collection}.{short}"));
                if is_typo { ModuleLookup::Absent(names) } else { ModuleLookup::Unknown }
            }
            found => found,
        }
    }

    fn look_on_disk(&self, installed: &Installed<'_>, short: &str) -> ModuleLookup {
        let Ok(files) = installed.files_of(short) else { return ModuleLookup::Unknown };
        // The table knows more of a release than its source gives away.
        if let Some(table) = self.table_of_release(installed)
            && let TableEntry::Module(module) = table.listing(short)
        {
            return ModuleLookup::Module(Rc::new(KnownModule { files: files.all(), ..KnownModule::clone(&module) }));
        }
        let action_route = installed.route("action", short);
        // An action's redirect only names the plugin that prepares the module, if there is a module.
        let route = installed.route("modules", short).or(action_route.clone().filter(|_| files.module.is_none()));
        match route {
            Some(Routing::Redirect(target)) => ModuleLookup::Redirect(target),
            Some(Routing::Tombstone) => ModuleLookup::Removed,
            None if files.all().is_empty() => ModuleLookup::Absent(installed.module_names()),
            None => ModuleLookup::Module(Rc::new(installed.module(short, &files))),
        }
    }

    fn table_of_release(&self, installed: &Installed<'_>) -> Option<ModuleTable> {
        let table = ModuleTable::of(&installed.name, self.minor)?;
        let release = installed.release()?;
        MINORS.map(|minor| table.in_version(minor)).find(|table| table.fact("", "!release") == Some(&release))
    }

    pub(crate) fn installed(&self, collection: &str) -> Option<Installed<'a>> {
        if matches!(collection, BUILTIN | LEGACY) {
            return None;
        }
        let folder = self.homes.collection_folder(collection)?;
        Some(Installed { name: collection.into(), folder, files: self.homes.files() })
    }

    fn libraries(&self) -> Rc<Libraries> {
        self.memory.libraries.borrow_mut().get_or_insert_with(|| Rc::new(Libraries::list(self.homes))).clone()
    }
}

fn from_table(table: ModuleTable, short: &str) -> ModuleLookup {
    match table.listing(short) {
        TableEntry::Module(module) => ModuleLookup::Module(module),
        TableEntry::Redirect(target) => ModuleLookup::Redirect(target),
        TableEntry::Removed => ModuleLookup::Removed,
        TableEntry::Absent => ModuleLookup::Absent(table.module_names().into_iter().map(str::to_owned).collect()),
    }
}
