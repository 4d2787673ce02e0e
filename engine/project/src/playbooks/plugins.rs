//! Collections and plugin folders: what the project could define that Ansible itself does not.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, Result, path};
use kjinja_core::value::{Name, Value};
use kjinja_core::yaml::Node;
use kjinja_modules::{builtin_name, split_full_name};
use kjinja_plugins::PluginKind;

use super::{PlaybookEntry, Project, grammar};

/// Whether a plugin's source takes its table of filters or tests from elsewhere, rather than writing it out.
fn hides_its_names(source: &str) -> bool {
    ["def filters(", "def tests("]
        .iter()
        .filter_map(|method| source.split_once(method))
        .any(|(_, body)| !body.contains(['{', '[']) && !body.contains("dict("))
}

/// The names in a program that stand before a quote or an `=`.
fn keys_in(source: &str) -> impl Iterator<Item = &str> {
    let words = source.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter_map(|word| word.strip_suffix(['\'', '"', '='])).filter(|word| Name::is_valid(word))
}

impl Project {
    /// Most roles have no such folder or file, and so leave all that is known of modules and plugins as it is.
    pub(super) fn may_hold_plugins(&self, folder: &str) -> bool {
        let counts = |name: &str| {
            name.ends_with("_plugins")
                || matches!(name, "library" | "collections" | "galaxy.yml" | "requirements.yml" | "requirements.yaml")
        };
        self.files().may_have_entry(folder, counts)
    }

    /// The folder of a collection: beside a playbook, installed, or the checkout that is being tested.
    pub(super) fn collection_path(&self, name: &str) -> Option<String> {
        let below = format!("ansible_collections/{}", name.replace('.', "/"));
        let homes = self.plugin_homes.borrow();
        let beside = homes.iter().map(|home| path::join(home, "collections"));
        let mut installed =
            beside.chain(self.config.collections_paths.iter().cloned()).map(|root| path::join(&root, &below));
        installed.find(|folder| self.files().is_folder(folder)).or_else(|| {
            let checkout = &self.files().working_dir;
            (self.collection_in(checkout).as_deref() == Some(name)).then(|| checkout.clone())
        })
    }

    /// The name of the collection whose source is in `folder`.
    pub fn collection_in(&self, folder: &str) -> Option<String> {
        let manifest = path::join(folder, "galaxy.yml");
        let manifest = self.files().is_file(&manifest).then(|| self.loader.node(&manifest).ok())???;
        let part = |key| manifest.get(key).and_then(Node::as_str);
        Some(format!("{}.{}", part("namespace")?, part("name")?))
    }

    /// The file of a playbook that is named as `namespace.collection.playbook`, and its collection.
    pub fn collection_playbook<'a>(&self, name: &'a str) -> Option<(String, &'a str)> {
        let (collection, playbook) = split_full_name(name)?;
        let folder = path::join(&self.collection_path(collection)?, "playbooks");
        let stem = playbook.trim_end_matches(".yml").trim_end_matches(".yaml").replace('.', "/");
        let files = ["yml", "yaml"].map(|extension| path::join(&folder, &format!("{stem}.{extension}")));
        Some((files.into_iter().find(|file| self.files().is_file(file))?, collection))
    }

    /// The playbooks of collections that these files import, themselves or through other files.
    pub fn collection_playbooks_imported_by(&self, files: &[String]) -> Vec<String> {
        let mut playbooks: IndexSet<_> = files.iter().filter(|file| self.files().is_file(file)).cloned().collect();
        let mut found = Vec::new();
        let mut next = 0;
        while let Some(file) = playbooks.get_index(next).cloned() {
            next += 1;
            let Ok(playbook) = self.playbook(&file) else { continue };
            for entry in &playbook.entries {
                let PlaybookEntry::Import { file: imported, .. } = entry else { continue };
                let Some(name) = imported.value.as_str() else { continue };
                match self.collection_playbook(name) {
                    Some((imported, _)) => found.push(imported),
                    None => drop(playbooks.insert(path::join(path::parent(&file), name))),
                }
            }
        }
        found
    }

    /// Whether Python code of the project, or of a collection on disk, could define a plugin.
    pub fn may_define(&self, kind: PluginKind, name: &str) -> bool {
        let key = (kind as u8, name.to_owned(), self.plugin_homes.borrow().len());
        if let Some(&known) = self.definable.borrow().get(&key) {
            return known;
        }
        let answer = self.search_plugins(kind, name);
        self.definable.borrow_mut().insert(key, answer);
        answer
    }

    fn search_plugins(&self, kind: PluginKind, name: &str) -> bool {
        let (word, configured) = match kind {
            PluginKind::Filter => ("filter", &self.config.filter_plugins),
            PluginKind::Test => ("test", &self.config.test_plugins),
            PluginKind::Lookup => ("lookup", &self.config.lookup_plugins),
        };
        let (folders, short) = match split_full_name(name).filter(|_| builtin_name(name).is_none()) {
            Some((collection, short)) => {
                let folder = self.collection_path(collection).map(|root| path::join(&root, &format!("plugins/{word}")));
                (Vec::from_iter(folder), short)
            }
            None => (self.plugin_folders(&format!("{word}_plugins"), configured), builtin_name(name).unwrap_or(name)),
        };
        let files = self.files();
        // A folder that may not be read could hold anything.
        let may_hold = |folder: &String| {
            files.walk(folder).map_or(true, |sources| {
                sources.iter().filter(|file| path::extension(file) == Some("py")).any(|file| {
                    path::file_name(file).strip_suffix(".py") == Some(short)
                        || files
                            .read(file)
                            .map_or(true, |source| source.text.contains(short) || hides_its_names(&source.text))
                })
            })
        };
        folders.iter().filter(|folder| files.is_folder(folder)).any(may_hold)
    }

    /// Refuses the name of a strategy, connection or become method that is one edit from Ansible's own.
    /// Any other may be installed where the project is deployed from.
    pub fn check_plugin_name(&self, kind: &str, name: &Value) -> Result<()> {
        let dialect = &self.config.dialect;
        let Some(name) = name.as_str().filter(|name| name.len() > 2 && !grammar::takes(kind, name, dialect)) else {
            return Ok(());
        };
        let Some(meant) = grammar::nearest(kind, name, dialect) else { return Ok(()) };
        let configured = self.config.plugin_folders(kind);
        let folders = self.plugin_folders(&format!("{kind}_plugins"), &configured);
        if folders.iter().any(|folder| self.files().exists(&path::join(folder, &format!("{name}.py")))) {
            return Ok(());
        }
        let error = Error::new(ErrorKind::InvalidPlaybook, format!("there is no {kind} plugin `{name}`"));
        Err(error.help(format!("did you mean `{meant}`?")))
    }

    pub(super) fn plugin_folders(&self, name: &str, configured: &[String]) -> Vec<String> {
        self.plugin_homes.borrow().iter().map(|home| path::join(home, name)).chain(configured.iter().cloned()).collect()
    }

    /// The names that a module of the project, or of a collection on disk, could set as facts: the words that its source
    /// quotes or passes as keywords, if it speaks of facts at all.
    pub fn possible_facts(&self, module: &str) -> Rc<[Name]> {
        if let Some(known) = self.fact_modules.borrow().get(module) {
            return known.clone();
        }
        let mut names = IndexSet::new();
        for file in self.modules().resolve(module, &[]).ok().flatten().iter().flat_map(|module| &module.files) {
            if let Some(source) = self.files().read(file).ok().filter(|source| source.text.contains("ansible_facts")) {
                names.extend(keys_in(&source.text).map(Name::new));
            }
        }
        self.fact_modules.borrow_mut().entry(module.to_owned()).insert_entry(names.into_iter().collect()).get().clone()
    }
}
