//! Playbooks, roles, tasks and collections as they are written. Each file is parsed once, on demand.
//!
//! Nothing here evaluates a template: `run` works out a path, then asks for the file. A task that cannot be read
//! stays in its list as [`Step::Broken`], so that one mistake costs one finding.

mod action;
mod grammar;
mod keywords;
mod modules;
mod play;
mod plugins;
mod role;
mod role_shelf;
mod snippets;
mod steps;
mod survey;
mod task;

use std::cell::{OnceCell, Ref, RefCell};
use std::rc::Rc;

pub use action::{Action, ActionKind};
pub use grammar::{check_variable_name, takes};
pub use keywords::{Condition, Key, Keywords, Setting, Shape};
use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, ErrorKind, Files, Result, Span, path};
use kjinja_core::value::Name;
use kjinja_core::yaml::{Loader, Node};
use kjinja_modules::ModuleMemory;
pub use play::{Play, Playbook, PlaybookEntry};
pub use role::{EntryFiles, Role, RoleHints, RoleMention, RoleSearch};
use role_shelf::RoleKey;
pub use role_shelf::RoleShelf;
use rustc_hash::FxHashMap;
pub use snippets::{each_snippet, each_snippet_in, each_template};
pub use steps::{Step, Steps, each_task};
pub use survey::Survey;
pub use task::{Loop, Task};

use crate::config::Config;

/// A file as each version of Ansible that a session has followed reads it.
type ByDialect<T> = RefCell<Vec<(Dialect, Rc<T>)>>;

pub struct Project {
    pub loader: Rc<Loader>,
    pub config: Rc<Config>,
    roles: RefCell<FxHashMap<RoleKey, Rc<Role>>>,
    shelf: OnceCell<Rc<RoleShelf>>,
    /// The folders of the playbooks and roles loaded so far that may hold plugins and collections.
    plugin_homes: RefCell<Vec<String>>,
    /// The answers of [`Project::may_define`], by kind, name and how many such folders were known.
    definable: RefCell<FxHashMap<(u8, String, usize), bool>>,
    /// The answers of [`Project::possible_facts`].
    fact_modules: RefCell<FxHashMap<String, Rc<[Name]>>>,
    module_memory: ModuleMemory,
    role_hints: RoleHints,
}

impl Project {
    pub fn new(loader: Rc<Loader>, config: Rc<Config>) -> Self {
        Self {
            loader,
            config,
            roles: RefCell::default(),
            shelf: OnceCell::new(),
            plugin_homes: RefCell::default(),
            definable: RefCell::default(),
            fact_modules: RefCell::default(),
            module_memory: ModuleMemory::default(),
            role_hints: RoleHints::default(),
        }
    }

    pub fn with_hints(self, role_hints: RoleHints) -> Self {
        Self { role_hints, ..self }
    }

    pub fn files(&self) -> &Files {
        &self.loader.files
    }

    pub fn playbook(&self, file: &str) -> Result<Rc<Playbook>> {
        self.add_plugin_home(path::parent(file));
        self.parsed(file, Playbook::parse)
    }

    /// A file of tasks or handlers.
    pub fn steps(&self, file: &str) -> Result<Rc<Steps>> {
        self.parsed(file, |node, dialect| steps::parse_list(node, "a file of tasks", dialect))
    }

    fn parsed<T: 'static>(&self, file: &str, parse: impl FnOnce(&Node, &Dialect) -> Result<T>) -> Result<Rc<T>> {
        let Some(node) = self.loader.node(file)? else {
            let message = format!("`{}` is a vault, and no password opens it", self.files().display(file));
            return Err(Error::new(ErrorKind::Vault, message).help("pass `--vault-password-file`"));
        };
        let dialect = self.config.dialect;
        let readings = self.files().parsed(file, |_| Ok(ByDialect::<T>::default()))?;
        if let Some((_, known)) = readings.borrow().iter().find(|(read_by, _)| *read_by == dialect) {
            return Ok(known.clone());
        }
        let fresh = Rc::new(parse(&node, &dialect)?);
        readings.borrow_mut().push((dialect, fresh.clone()));
        Ok(fresh)
    }

    pub fn plugin_homes(&self) -> Ref<'_, Vec<String>> {
        self.plugin_homes.borrow()
    }

    fn add_plugin_home(&self, folder: &str) {
        let mut homes = self.plugin_homes.borrow_mut();
        if !homes.iter().any(|home| home == folder) && self.may_hold_plugins(folder) {
            homes.push(folder.to_owned());
        }
    }
}

fn invalid(message: impl Into<String>, span: &Span) -> Error {
    Error::new(ErrorKind::InvalidPlaybook, message).at(span)
}

/// A list's items, or else the node alone. Null is an empty list.
fn one_or_many(node: &Node) -> &[Node] {
    if node.is_list() || node.is_null() { node.items() } else { std::slice::from_ref(node) }
}
