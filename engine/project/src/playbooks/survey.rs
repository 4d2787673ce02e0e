//! What a playbook could use, whatever its conditions say: found by reading, without running anything.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Error, Result, path};
use kjinja_core::value::{Layer, Name, Rung, Value};
use rustc_hash::FxHashSet;

use super::{ActionKind, EntryFiles, PlaybookEntry, Project, Role, RoleSearch, Step, Task, each_task};

/// Files are absolute paths.
#[derive(Default)]
pub struct Survey {
    pub playbooks: IndexSet<String>,
    /// By their folders.
    pub roles: IndexMap<Rc<str>, Rc<Role>>,
    /// Files of tasks and handlers.
    pub task_files: IndexSet<String>,
    pub templates: IndexSet<String>,
    pub tasks: Vec<Rc<Task>>,
    /// What could not be read.
    pub faults: Vec<Error>,
    /// The user named roles or folders, and so asked about every file in them.
    pub is_asked_for_whole: bool,
}

/// Where the file being surveyed was reached from.
#[derive(Clone, Copy)]
struct Site<'a> {
    project: &'a Project,
    playbook_dir: &'a str,
    collections: &'a [Rc<str>],
    depth: usize,
}

impl Site<'_> {
    fn deeper(self) -> Result<Self> {
        self.project.files().budget.include_depth(self.depth + 1)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl Survey {
    pub fn add_playbook(&mut self, project: &Project, file: &str) -> Result<()> {
        let mut pending = vec![file.to_owned()];
        while let Some(file) = pending.pop() {
            if !self.playbooks.insert(file.clone()) {
                continue;
            }
            let Some(playbook) = self.keep_fault(project.playbook(&file))? else { continue };
            let playbook_dir = path::parent(&file);
            for entry in &playbook.entries {
                match entry {
                    PlaybookEntry::Broken(error) => self.faults.push(error.clone()),
                    PlaybookEntry::Import { file, .. } => pending.extend(file.value.as_str().map(|name| {
                        project.collection_playbook(name).map_or_else(
                            || path::join(playbook_dir, name.split(' ').next().unwrap_or(name)),
                            |(file, _)| file,
                        )
                    })),
                    PlaybookEntry::Play(play) => {
                        let site = Site { project, playbook_dir, collections: &play.keywords.collections, depth: 0 };
                        for mention in &play.roles {
                            self.add_named_role(site, &mention.name.value, None)?;
                        }
                        play.sections().into_iter().try_for_each(|steps| self.add_steps(site, steps))?;
                    }
                }
            }
            self.add_templates(project, playbook_dir)?;
        }
        Ok(())
    }

    pub fn add_role(&mut self, project: &Project, role: &Rc<Role>, playbook_dir: &str) -> Result<()> {
        self.add_loaded_role(Site { project, playbook_dir, collections: &[], depth: 0 }, role)
    }

    /// Every file in the roles' `defaults` and `vars`, and why some could not be read.
    pub fn variable_files(&self, project: &Project) -> (Vec<Rc<Layer>>, Vec<Error>) {
        let (mut layers, mut faults) = (Vec::new(), Vec::new());
        for (part, rung) in [("defaults", Rung::RoleDefaults), ("vars", Rung::RoleVars)] {
            let files =
                self.roles.keys().flat_map(|role| project.files().walk(&path::join(role, part)).unwrap_or_default());
            for file in files.filter(|file| matches!(path::extension(file), Some("yml" | "yaml" | "json"))) {
                project.loader.layer(&file, rung).map_or_else(|fault| faults.push(fault), |layer| layers.push(layer));
            }
        }
        (layers, faults)
    }

    /// The names that some role or task sets.
    pub fn names_set(&self, project: &Project) -> FxHashSet<Name> {
        let of_tasks = self.tasks.iter().filter_map(|task| task.keywords.vars.clone());
        let layers: Vec<_> = self.variable_files(project).0.into_iter().chain(of_tasks).collect();
        let written = layers.iter().flat_map(|layer| layer.definitions.keys().copied());
        written.chain(self.tasks.iter().flat_map(|task| task.names_set())).collect()
    }

    fn keep_fault<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !error.is_fatal() => self.faults.push(error),
            _ => return result.map(Some),
        }
        Ok(None)
    }

    /// A role that cannot be found is left to the run: it is a fault only if its condition lets it be included.
    fn add_named_role(&mut self, site: Site<'_>, name: &Value, beside: Option<&str>) -> Result<()> {
        let search = RoleSearch { playbook_dir: site.playbook_dir, beside, collections: site.collections };
        if let Some((folder, _)) = name.as_written().and_then(|name| name.split_once("/{{")) {
            // `plugins/{{ plugin }}` could be any role in `plugins`.
            let Ok(parent) = site.project.role(folder, &search, &EntryFiles::default()) else { return Ok(()) };
            let mut inner = site.project.files().list(&parent.path).unwrap_or_default();
            inner.retain(|inner| site.project.is_role(&path::join(&parent.path, inner)));
            let mut names = inner.iter().map(|inner| format!("{folder}/{inner}").into());
            return names.try_for_each(|name| self.add_named_role(site.deeper()?, &name, beside));
        }
        match name.as_str().map(|name| site.project.role(name, &search, &EntryFiles::default())) {
            Some(Ok(role)) => self.add_loaded_role(site, &role),
            Some(Err(error)) if error.is_fatal() => Err(error),
            _ => Ok(()),
        }
    }

    fn add_loaded_role(&mut self, site: Site<'_>, role: &Rc<Role>) -> Result<()> {
        if self.roles.contains_key(&role.path) {
            return Ok(());
        }
        self.roles.insert(role.path.clone(), role.clone());
        self.faults.extend(role.faults.iter().cloned());
        let collections = if role.collections.is_empty() { site.collections } else { &role.collections };
        let site = Site { collections, ..site.deeper()? };
        for mention in &role.dependencies {
            self.add_named_role(site, &mention.name.value, Some(&role.home))?;
        }
        for part in ["tasks", "handlers"] {
            for file in self.files_below(site.project, &path::join(&role.path, part))? {
                if matches!(path::extension(&file), Some("yml" | "yaml")) {
                    self.add_file(site, &file)?;
                }
            }
        }
        self.add_templates(site.project, &role.path)
    }

    fn add_templates(&mut self, project: &Project, folder: &str) -> Result<()> {
        let templates = self.files_below(project, &path::join(folder, "templates"))?;
        self.templates.extend(templates);
        Ok(())
    }

    fn files_below(&mut self, project: &Project, folder: &str) -> Result<Vec<String>> {
        if !project.files().is_folder(folder) {
            return Ok(Vec::new());
        }
        Ok(self.keep_fault(project.files().walk(folder))?.unwrap_or_default())
    }

    fn add_file(&mut self, site: Site<'_>, file: &str) -> Result<()> {
        if !self.task_files.insert(file.to_owned()) {
            return Ok(());
        }
        let Some(steps) = self.keep_fault(site.project.steps(file))? else { return Ok(()) };
        self.add_steps(site.deeper()?, &steps)
    }

    fn add_steps(&mut self, site: Site<'_>, steps: &[Step]) -> Result<()> {
        let mut inclusions = Vec::new();
        each_task(steps, &mut |task| match task {
            Ok(task) if task.action.kind.is_inclusion() => {
                inclusions.push(task);
                self.tasks.push(task.clone());
            }
            Ok(task) => self.tasks.push(task.clone()),
            Err(error) => self.faults.push(error.clone()),
        });
        for task in inclusions {
            if matches!(task.action.kind, ActionKind::ImportRole | ActionKind::IncludeRole) {
                if let Some((_, name)) = task.action.arg(&["name", "role"]) {
                    self.add_named_role(site, name, None)?;
                }
            } else if let Some(name) = task.action.arg(&["file", "_raw_params"]).and_then(|(_, name)| name.as_str()) {
                let files =
                    [path::parent(&task.span.file.path), site.playbook_dir].map(|folder| path::join(folder, name));
                if let Some(file) = files.iter().find(|file| site.project.files().is_file(file)) {
                    self.add_file(site, file)?;
                }
            }
        }
        Ok(())
    }
}
