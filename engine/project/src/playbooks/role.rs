//! Finds a role, and loads its files.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::ini::{Ini, IniSyntax};
use kjinja_core::source::{self, Error, ErrorKind, File, Result, Span, near_miss, path};
use kjinja_core::value::{Layer, Name, Rung, Unknown, Value};
use kjinja_core::yaml::Node;
use kjinja_plugins::to_bool;

use super::keywords::Holder;
use super::{Keywords, Project, Setting, Step, Steps, grammar, invalid, one_or_many};

/// An entry of a play's `roles` or a role's `dependencies`.
#[derive(Debug)]
pub struct RoleMention {
    pub name: Setting,
    pub keywords: Keywords,
    /// The keys that are no keyword.
    pub params: Option<Rc<Layer>>,
}

impl RoleMention {
    pub fn plain(name: Setting) -> Self {
        Self { name, keywords: Keywords::default(), params: None }
    }

    pub(super) fn parse(node: &Node, dialect: &Dialect) -> Result<Self> {
        if node.as_scalar().is_some() && !node.is_null() {
            return Ok(Self::plain(Setting::of(node)));
        }
        let name = node.get("role").or_else(|| node.get("name"));
        let name = name.ok_or_else(|| invalid("this entry names no role", &node.span))?;
        Self::named(Setting::of(name), node, dialect)
    }

    /// A dependency may also be named by where Galaxy gets it from.
    fn parse_dependency(node: &Node, dialect: &Dialect) -> Result<Self> {
        match node.get("src").filter(|_| node.get("role").is_none() && node.get("name").is_none()) {
            Some(source) => {
                let address = source.as_str().unwrap_or_default().split(',').next().unwrap_or_default();
                let is_address = address.contains("://") || address.contains('@');
                let name = if is_address { path::file_name(address) } else { address };
                let name = name.trim_end_matches(".git").trim_end_matches(".tar.gz");
                Self::named(Setting { value: name.into(), span: source.span.clone() }, node, dialect)
            }
            None => Self::parse(node, dialect),
        }
    }

    fn named(name: Setting, node: &Node, dialect: &Dialect) -> Result<Self> {
        let (mut keywords, mut params) = (Keywords::default(), Layer::default());
        for (key, value) in node.entries() {
            let word = key.as_str().unwrap_or_default();
            if word == "role" {
                continue;
            }
            if keywords.take(Holder::Role, word, value)? {
                grammar::check_value(word, value, dialect)?;
            } else {
                params.set(Name::new(word), value.to_value(), Some(key.span.clone()), Rung::RoleParams);
            }
        }
        Ok(Self { name, keywords, params: (!params.is_empty()).then(|| Rc::new(params)) })
    }
}

/// The files that stand in for `main`: `tasks_from` and its like.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntryFiles {
    pub tasks: Option<String>,
    pub handlers: Option<String>,
    pub defaults: Option<String>,
    pub vars: Option<String>,
}

/// Where a role's name is looked for.
pub struct RoleSearch<'a> {
    pub playbook_dir: &'a str,
    /// The folder that holds the role which depends on it.
    pub beside: Option<&'a str>,
    pub collections: &'a [Rc<str>],
}

/// What a test tool would do about roles before it starts Ansible.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleHints {
    /// Further folders of roles.
    pub homes: Vec<String>,
    /// Further names, each with the folder of the role that has it.
    pub aliases: Vec<(String, String)>,
    /// The roles and collections that it installs.
    pub required: Vec<String>,
}

impl RoleHints {
    fn would_install(&self, role: &str) -> bool {
        let collection = kjinja_modules::split_full_name(role).map(|(collection, _)| collection);
        self.required.iter().any(|name| name == role || Some(name.as_str()) == collection)
    }
}

pub struct Role {
    /// As it was asked for, without its collection.
    pub name: Rc<str>,
    pub collection: Option<Rc<str>>,
    pub path: Rc<str>,
    /// The folder in which its name was found.
    pub home: String,
    pub defaults: Vec<Rc<Layer>>,
    pub vars: Vec<Rc<Layer>>,
    pub tasks: Rc<Steps>,
    pub handlers: Rc<Steps>,
    pub dependencies: Vec<Rc<RoleMention>>,
    pub allows_duplicates: bool,
    /// Searched for short names in it: its own, then those that it lists.
    pub collections: Vec<Rc<str>>,
    /// The argument specification of the entry point.
    pub specification: Option<Setting>,
    /// Files of variables or metadata that could not be read.
    pub faults: Vec<Error>,
    /// It stands, empty, for a role that would be installed first.
    pub is_absent: bool,
    /// Those that were read for it, but for vaults.
    pub(super) files: Vec<Rc<File>>,
}

/// Where a role was found.
struct RoleLocation {
    name: String,
    collection: Option<Rc<str>>,
    path: String,
    home: String,
}

impl Project {
    pub fn role(&self, name: &str, search: &RoleSearch<'_>, entry: &EntryFiles) -> Result<Rc<Role>> {
        let found = self.find_role(name, search)?;
        self.files().check_allowed(&found.path)?;
        let key = (format!("{}\0{}", found.path, found.name), entry.clone());
        if let Some(role) = self.roles.borrow().get(&key) {
            return Ok(role.clone());
        }
        let role = self.shelved_role(&key, || {
            self.add_plugin_home(&found.path);
            self.load_role(found, entry)
        })?;
        self.roles.borrow_mut().insert(key, role.clone());
        Ok(role)
    }

    /// Whether a folder has the layout of a role.
    pub fn is_role(&self, folder: &str) -> bool {
        let has = |part: &str| self.files().is_folder(&path::join(folder, part));
        let has_main =
            |part| self.loader.vars_files(&path::join(folder, part), "main").is_ok_and(|main| !main.is_empty());
        has("tasks") || ["meta", "defaults", "handlers", "vars"].into_iter().any(has_main)
    }

    /// The folders that are meant to hold roles.
    pub(super) fn role_homes(&self, playbook_dir: &str) -> Vec<String> {
        let mut homes = vec![path::join(playbook_dir, "roles")];
        homes.extend(self.config.roles_path.iter().chain(&self.role_hints.homes).cloned());
        homes
    }

    fn find_role(&self, name: &str, search: &RoleSearch<'_>) -> Result<RoleLocation> {
        let in_collection = |collection: &str, role: &str| {
            let path = path::join(&self.collection_path(collection)?, &format!("roles/{}", role.replace('.', "/")));
            let home = path::parent(&path).to_owned();
            let short = if role == name { role } else { role.rsplit('.').next().unwrap_or(role) };
            let found = RoleLocation { name: short.to_owned(), collection: Some(collection.into()), path, home };
            self.files().is_folder(&found.path).then_some(found)
        };
        let by_full_name =
            kjinja_modules::split_full_name(name).and_then(|(collection, role)| in_collection(collection, role));
        if let Some(found) = by_full_name.or_else(|| search.collections.iter().find_map(|c| in_collection(c, name))) {
            return Ok(found);
        }
        let at = |path: String| RoleLocation {
            name: name.to_owned(),
            collection: None,
            home: path::parent(&path).to_owned(),
            path,
        };
        if let Some((_, folder)) = self.role_hints.aliases.iter().find(|(alias, _)| alias == name) {
            return Ok(at(folder.clone()));
        }
        let mut homes = self.role_homes(search.playbook_dir);
        homes.extend(search.beside.map(str::to_owned));
        homes.extend([search.playbook_dir.to_owned(), self.files().working_dir.clone()]);
        for (rank, home) in homes.iter().enumerate() {
            let path = self.files().resolve(home, name);
            if self.files().is_folder(&path) {
                // A name that is only a path stands for its last part.
                let name = if rank + 1 == homes.len() { path::file_name(&path) } else { name };
                return Ok(RoleLocation {
                    name: name.to_owned(),
                    collection: None,
                    home: path::parent(&path).to_owned(),
                    path,
                });
            }
        }
        if self.role_hints.would_install(name) {
            return Ok(at(path::join(&homes[0], name)));
        }
        self.collection_of_playbooks(search.playbook_dir)
            .and_then(|collection| in_collection(&collection, name))
            .ok_or_else(|| self.missing_role(name, search, &homes[..homes.len() - 1]))
    }

    /// A collection's playbooks find its roles by their short names, also in its checkout once that is installed.
    fn collection_of_playbooks(&self, folder: &str) -> Option<String> {
        if let Some((_, below)) = folder.rsplit_once("/ansible_collections/")
            && let [namespace, name, "playbooks", ..] = below.split('/').collect::<Vec<_>>()[..]
        {
            return Some(format!("{namespace}.{name}"));
        }
        let checkout = &self.files().working_dir;
        self.collection_in(checkout).filter(|_| path::is_within(folder, &path::join(checkout, "playbooks")))
    }

    #[cold]
    fn missing_role(&self, name: &str, search: &RoleSearch<'_>, homes: &[String]) -> Error {
        let files = self.files();
        let mut searched: Vec<_> =
            homes.iter().filter(|home| files.is_folder(home)).map(|home| files.display(home)).collect();
        searched.dedup();
        let message = format!("the role `{name}` was not found in {}", searched.join(", "));
        let mut error = Error::new(ErrorKind::MissingFile, message).missing(name);
        let unread_config = [search.playbook_dir, path::parent(search.playbook_dir)]
            .map(|folder| path::join(folder, "ansible.cfg"))
            .into_iter()
            .filter(|config| self.config.path.as_ref() != Some(config))
            .find_map(|config| self.roles_path_that_finds(&config, name));
        let siblings =
            homes.iter().flat_map(|home| files.list(path::parent(&path::join(home, name))).unwrap_or_default());
        if let Some(setting) = unread_config {
            let config = files.display(&setting.file.path);
            let folder = files.display(path::parent(&setting.file.path));
            error.setting =
                Some(source::ChainStep { name: Name::new("roles_path"), set_at: Some(setting), host: None });
            error.help(format!(
                "`{config}` would find it, but was not read: run from `{folder}`, or set ANSIBLE_CONFIG={config}"
            ))
        } else if let Some(home) = homes.iter().find_map(|home| home.split('/').find(|part| part.contains('$'))) {
            error
                .help(format!("kjinja does not expand `{home}` in `roles_path`: set ANSIBLE_ROLES_PATH to the folders"))
        } else if let Some(sibling) = near_miss(path::file_name(name), siblings) {
            error.help(format!("did you mean `{sibling}`?"))
        } else {
            error.help("install it, or add its folder to `roles_path` in ansible.cfg")
        }
    }

    /// The line of `roles_path` in a configuration, if it leads to the role.
    fn roles_path_that_finds(&self, config: &str, name: &str) -> Option<Span> {
        let files = self.files();
        let syntax = IniSyntax { has_trailing_comments: true, ..IniSyntax::default() };
        let ini = Ini::parse(&files.read(config).ok()?, syntax).ok()?;
        let (folders, line) = ini.get("defaults.roles_path")?;
        let holds_role =
            |folder: &str| files.is_folder(&path::join(&files.resolve(path::parent(config), folder.trim()), name));
        folders.split(':').any(holds_role).then(|| line.clone())
    }

    fn load_role(&self, found: RoleLocation, entry: &EntryFiles) -> Result<Role> {
        let is_absent = !self.files().is_folder(&found.path);
        let entry = if is_absent { &EntryFiles::default() } else { entry };
        let (mut faults, read) = (Vec::new(), RefCell::new(Vec::new()));
        let mut keep_fault = |error: Error| {
            if error.is_fatal() {
                return Err(error);
            }
            faults.push(error);
            Ok(())
        };
        let mut layers = |part, from: &Option<String>, rung| -> Result<Vec<Rc<Layer>>> {
            let files = self.entry_files(&found, part, from.as_deref())?;
            read.borrow_mut().extend_from_slice(&files);
            let unread = || Layer { unread: Some(Rc::new(Unknown::new("unreadable-file", None))), ..Layer::default() };
            let load = |file: &String| {
                self.loader.layer(file, rung).or_else(|error| keep_fault(error).map(|()| Rc::new(unread())))
            };
            files.iter().map(load).collect()
        };
        let defaults = layers("defaults", &entry.defaults, Rung::RoleDefaults)?;
        let vars = layers("vars", &entry.vars, Rung::RoleVars)?;
        let steps = |part, from: &Option<String>| -> Result<Rc<Steps>> {
            let files = self.entry_files(&found, part, from.as_deref())?;
            read.borrow_mut().extend(files.first().cloned());
            let loaded = files.first().map_or_else(|| Ok(Rc::default()), |file| self.steps(file));
            loaded.or_else(|error| if error.is_fatal() { Err(error) } else { Ok(Rc::new(vec![Step::Broken(error)])) })
        };
        let mut metadata = |name| -> Result<Option<Rc<Node>>> {
            let files = self.loader.vars_files(&path::join(&found.path, "meta"), name)?;
            read.borrow_mut().extend(files.first().cloned());
            files
                .first()
                .map_or(Ok(None), |file| self.loader.node(file))
                .or_else(|error| keep_fault(error).map(|()| None))
        };
        let (meta, specs) = (metadata("main")?, metadata("argument_specs")?);
        let dialect = &self.config.dialect;
        faults.extend(meta.as_ref().and_then(|meta| grammar::check_metadata(meta, dialect).err()));
        let meta_key = |key| meta.as_deref()?.get(key);
        let listed = |key| meta_key(key).map(one_or_many).unwrap_or_default().iter();
        let specs = specs.as_deref().and_then(|file| file.get("argument_specs")).or_else(|| meta_key("argument_specs"));
        let collections = listed("collections").filter_map(Node::as_str).map(Rc::from);
        Ok(Role {
            tasks: steps("tasks", &entry.tasks)?,
            handlers: steps("handlers", &entry.handlers)?,
            dependencies: meta_key("dependencies")
                .map_or(&[][..], Node::items)
                .iter()
                .map(|node| RoleMention::parse_dependency(node, dialect).map(Rc::new))
                .collect::<Result<_>>()?,
            allows_duplicates: meta_key("allow_duplicates")
                .map(Node::to_value)
                .as_ref()
                .and_then(to_bool)
                .unwrap_or(false),
            collections: found.collection.iter().cloned().chain(collections).collect(),
            specification: specs
                .and_then(|specs| specs.get(entry.tasks.as_deref().unwrap_or("main")))
                .and_then(Setting::given),
            name: found.name.into(),
            collection: found.collection,
            path: found.path.into(),
            home: found.home,
            defaults,
            vars,
            faults,
            is_absent,
            files: read
                .take()
                .iter()
                .filter_map(|file| self.loader.text(file).ok()?)
                .filter(|file| !file.is_secret)
                .collect(),
        })
    }

    /// The files of one part of a role. A file that was asked for by name must exist.
    fn entry_files(&self, role: &RoleLocation, part: &str, from: Option<&str>) -> Result<Vec<String>> {
        let folder = path::join(&role.path, part);
        let name = from.unwrap_or("main");
        if !path::is_within(&path::join(&folder, name), &role.path) {
            return Err(Error::new(
                ErrorKind::InvalidPlaybook,
                format!("`{name}` leads out of the role `{}`", role.name),
            ));
        }
        let with_extension =
            [".yml", ".yaml", ".json", ""].map(|extension| path::join(&folder, &[name, extension].concat()));
        let files = match with_extension.into_iter().find(|file| self.files().is_file(file)) {
            Some(file) => vec![file],
            None if matches!(part, "defaults" | "vars") => self.loader.vars_files(&folder, name)?,
            None => Vec::new(),
        };
        if files.is_empty() && from.is_some() {
            let message = format!("the role `{}` has no `{part}/{name}`", role.name);
            return Err(Error::new(ErrorKind::MissingFile, message));
        }
        Ok(files)
    }
}

impl Role {
    /// With its collection, if it has one.
    pub fn full_name(&self) -> Value {
        match &self.collection {
            Some(collection) => format!("{collection}.{}", self.name).into(),
            None => self.name.clone().into(),
        }
    }
}
