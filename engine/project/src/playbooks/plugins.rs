//! Collections and plugin folders: what the project could define that Ansible itself does not.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{File, Result, near_miss, path};
use kjinja_core::value::Name;
use kjinja_core::yaml::Node;
use kjinja_plugins::PluginKind;

use super::action::builtin_name;
use super::{Action, Project, invalid};

/// Ansible's own modules whose names are long enough for a typo to be told from another module.
const MODULES: &str = "add_host apt_key apt_repository assemble assert async_status blockinfile command deb822_repository \
    debconf debug dpkg_selections expect fetch gather_facts get_url getent group group_by hostname import_role \
    import_tasks include_role include_tasks include_vars iptables known_hosts lineinfile package package_facts pause \
    reboot replace rpm_key script service service_facts set_fact set_stats setup shell slurp subversion systemd \
    systemd_service sysvinit tempfile template unarchive wait_for wait_for_connection yum_repository copy file stat user";

/// `acme.platform.net.dns` is `net.dns` in the collection `acme.platform`.
pub(super) fn split_full_name(name: &str) -> Option<(&str, &str)> {
    let (second_dot, _) = name.match_indices('.').nth(1).filter(|_| !name.contains('/'))?;
    Some((&name[..second_dot], &name[second_dot + 1..]))
}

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

    fn plugin_folders(&self, name: &str, configured: &[String]) -> Vec<String> {
        self.plugin_homes.borrow().iter().map(|home| path::join(home, name)).chain(configured.iter().cloned()).collect()
    }

    /// The names that a module of the project, or of a collection on disk, could set as facts: the words that its source
    /// quotes or passes as keywords, if it speaks of facts at all.
    pub fn possible_facts(&self, module: &str) -> Rc<[Name]> {
        if let Some(known) = self.fact_modules.borrow().get(module) {
            return known.clone();
        }
        let source = self.module_source(module).filter(|source| source.text.contains("ansible_facts"));
        let names: IndexSet<_> = source.iter().flat_map(|source| keys_in(&source.text)).map(Name::new).collect();
        self.fact_modules.borrow_mut().entry(module.to_owned()).insert_entry(names.into_iter().collect()).get().clone()
    }

    fn module_source(&self, module: &str) -> Option<Rc<File>> {
        let (folders, short) = match split_full_name(module) {
            _ if let Some(short) = builtin_name(module) => {
                let mut folders = self.plugin_folders("library", &self.config.library);
                folders.push(path::join(&self.files().working_dir, "plugins/modules"));
                (folders, short)
            }
            parts => (vec![path::join(&self.collection_path(parts?.0)?, "plugins/modules")], parts?.1),
        };
        let folders = folders.iter().filter(|folder| self.files().is_folder(folder));
        let mut files = folders.flat_map(|folder| [format!("{folder}/{short}.py"), format!("{folder}/{short}")]);
        self.files().read(&files.find(|file| self.files().is_file(file))?).ok()
    }

    /// Refuses a module whose name is a typo of one of Ansible's own. Any other could come from a collection.
    pub fn check_module(&self, action: &Action) -> Result<()> {
        let Some(name) = action.name.value.as_str().and_then(builtin_name).filter(|name| name.len() >= 5) else {
            return Ok(());
        };
        if matches!(name, "command" | "shell") || MODULES.split(' ').any(|module| module == name) {
            return Ok(());
        }
        let Some(meant) = near_miss(name, MODULES.split(' ')) else { return Ok(()) };
        let mut folders = self.plugin_folders("library", &self.config.library);
        folders.extend(self.plugin_folders("action_plugins", &self.config.action_plugins));
        let modules = folders.iter().flat_map(|folder| self.files().walk(folder).unwrap_or_default());
        if modules.into_iter().any(|file| path::file_name(&file).split('.').next() == Some(name)) {
            return Ok(());
        }
        Err(invalid(format!("there is no module `{name}`"), &action.name.span).help(format!("did you mean `{meant}`?")))
    }
}
