//! Looks at a project's files. What cannot be read, or lies outside the project, is simply not there.

use std::rc::Rc;

use kjinja_core::source::{Budget, Files, path};
use kjinja_core::yaml::{self, Node};
use kjinja_project::config::Config;
use kjinja_project::playbooks::Playbook;

use crate::Limits;
use crate::workspace::WorldView;

pub const USUAL_PLAYBOOKS: [&str; 6] =
    ["site.yml", "site.yaml", "cluster.yml", "playbook.yml", "playbook.yaml", "main.yml"];
/// Folders that hold neither a project nor its inventories.
const PASSED_OVER: [&str; 11] = [
    "node_modules",
    "target",
    "venv",
    "site-packages",
    "group_vars",
    "host_vars",
    "roles",
    "molecule",
    "tests",
    "templates",
    "snapshots",
];
/// Bounds the search of a large repository.
const MOST_FOLDERS: usize = 2000;

/// Paths are absolute.
pub struct ProjectTree {
    pub files: Files,
}

impl ProjectTree {
    pub fn new(world: &WorldView) -> Self {
        Self { files: Files::new(Rc::new(world.clone()), Rc::default(), Rc::new(Budget::new(Limits::default()))) }
    }

    pub fn root(&self) -> &str {
        &self.files.working_dir
    }

    pub fn relative(&self, absolute: &str) -> String {
        path::relative(absolute, self.root())
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.files.exists(&path::join(folder, name))
    }

    pub fn entries(&self, folder: &str) -> Vec<String> {
        let names = self.files.list(folder).unwrap_or_default();
        names.iter().filter(|name| !name.starts_with('.')).map(|name| path::join(folder, name)).collect()
    }

    pub fn yaml(&self, file: &str) -> Option<Rc<Node>> {
        yaml::parse(&self.files.read(file).ok()?, &self.files.budget).ok().map(Rc::new)
    }

    /// A folder and those below it, level by level, but nothing below one for which `is_last` holds.
    pub fn folders(&self, top: &str, levels: usize, is_last: impl Fn(&str) -> bool) -> Vec<String> {
        let mut found = vec![top.to_owned()];
        let mut level = 0..1;
        for _ in 0..levels {
            for index in level.clone() {
                let folder = found[index].clone();
                if found.len() > MOST_FOLDERS || (index > 0 && is_last(&folder)) {
                    continue;
                }
                let inner = self.entries(&folder).into_iter();
                found
                    .extend(inner.filter(|it| self.files.is_folder(it) && !PASSED_OVER.contains(&path::file_name(it))));
            }
            level = level.end..found.len();
        }
        found
    }

    pub fn is_role(&self, folder: &str) -> bool {
        self.has(folder, "tasks/main.yml")
            || self.has(folder, "tasks/main.yaml")
            || self.role_metadata(folder).is_some_and(|meta| meta.get("galaxy_info").is_some())
    }

    pub fn role_metadata(&self, folder: &str) -> Option<Rc<Node>> {
        ["meta/main.yml", "meta/main.yaml"].iter().find_map(|name| self.yaml(&path::join(folder, name)))
    }

    /// Those in a folder and in its `playbooks`, with their contents. The usual names come first.
    pub fn playbooks(&self, folder: &str) -> Vec<(String, Rc<Node>)> {
        let (usual, others): (Vec<_>, Vec<_>) = [self.entries(folder), self.entries(&path::join(folder, "playbooks"))]
            .concat()
            .into_iter()
            .filter(|file| matches!(path::extension(file), Some("yml" | "yaml")))
            .partition(|file| USUAL_PLAYBOOKS.contains(&path::file_name(file)));
        let parsed = usual.into_iter().chain(others).filter_map(|file| self.yaml(&file).map(|node| (file, node)));
        parsed.filter(|(_, node)| Playbook::looks_like_one(node)).collect()
    }

    /// The inventories that Ansible reads when none is named.
    pub fn configured_inventories(&self) -> Vec<String> {
        Config::load(&self.files, None, &[]).map(|config| config.inventories).unwrap_or_default()
    }
}
