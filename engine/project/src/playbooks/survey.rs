//! What a playbook could use, whatever its conditions say: found by reading, without running anything.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Error, ErrorKind, Result, Span, path};
use kjinja_core::value::{Layer, Name, Rung, Value};
use rustc_hash::FxHashSet;

use super::{
    ActionKind, EntryFiles, Keywords, Play, PlaybookEntry, Project, Role, RoleMention, RoleSearch, Step, Task,
};

/// Files are absolute paths.
#[derive(Clone, Default)]
pub struct Survey {
    pub playbooks: IndexSet<String>,
    /// By their folders.
    pub roles: IndexMap<Rc<str>, Rc<Role>>,
    /// Files of tasks and handlers.
    pub task_files: IndexSet<String>,
    pub templates: IndexSet<String>,
    pub tasks: Vec<Rc<Task>>,
    pub plays: Vec<Rc<Play>>,
    /// Those of plays, imported playbooks, roles and blocks. A task has its own.
    pub keywords: Vec<Keywords>,
    /// What plays and dependencies pass to roles.
    pub parameters: Vec<Rc<Layer>>,
    /// Files of variables that belong to no role.
    pub vars_files: IndexSet<String>,
    /// What could not be read.
    pub faults: Vec<Error>,
    /// Roles, and entry points of roles, that are named with a literal and were not found.
    pub missing_roles: Vec<Error>,
}

/// Where the file being surveyed was reached from.
#[derive(Clone, Copy)]
struct Site<'a> {
    project: &'a Project,
    playbook_dir: &'a str,
    collections: &'a [Rc<str>],
    depth: usize,
}

impl<'a> Site<'a> {
    fn role_search(self, beside: Option<&'a str>) -> RoleSearch<'a> {
        RoleSearch { playbook_dir: self.playbook_dir, beside, collections: self.collections }
    }

    /// The file that a literal names, beside the file that holds the literal or beside the playbook.
    fn find(self, name: &Value, written_at: &Span) -> Option<String> {
        let name = name.as_str()?;
        let files = [path::parent(&written_at.file.path), self.playbook_dir].map(|folder| path::join(folder, name));
        files.into_iter().find(|file| self.project.files().is_file(file))
    }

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
                    PlaybookEntry::Import { file, keywords } => {
                        self.keywords.push((**keywords).clone());
                        pending.extend(file.value.as_str().map(|name| {
                            project.collection_playbook(name).map_or_else(
                                || path::join(playbook_dir, name.split(' ').next().unwrap_or(name)),
                                |(file, _)| file,
                            )
                        }));
                    }
                    PlaybookEntry::Play(play) => {
                        let site = Site { project, playbook_dir, collections: &play.keywords.collections, depth: 0 };
                        self.add_play(site, play)?;
                    }
                }
            }
            self.add_templates(project, playbook_dir)?;
            let beside = project.files().walk(&path::join(playbook_dir, "vars")).unwrap_or_default();
            self.vars_files.extend(beside.into_iter().filter(|file| project.loader.has_yaml_extension(file)));
        }
        Ok(())
    }

    fn add_play(&mut self, site: Site<'_>, play: &Rc<Play>) -> Result<()> {
        self.plays.push(play.clone());
        self.keywords.push(play.keywords.clone());
        for setting in play.vars_files.iter().flatten() {
            self.vars_files.extend(site.find(&setting.value, &setting.span));
        }
        for mention in &play.roles {
            self.add_mention(site, mention, None)?;
        }
        play.sections().into_iter().try_for_each(|steps| self.add_steps(site, steps))
    }

    pub fn add_task_file(&mut self, project: &Project, file: &str, playbook_dir: &str) -> Result<()> {
        self.add_file(Site { project, playbook_dir, collections: &[], depth: 0 }, file)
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

    fn add_mention(&mut self, site: Site<'_>, mention: &RoleMention, beside: Option<&str>) -> Result<()> {
        self.keywords.push(mention.keywords.clone());
        self.parameters.extend(mention.params.clone());
        self.add_named_role(site, &mention.name.value, &mention.name.span, beside)
    }

    /// A role that cannot be found is no fault: the run fails only if its condition lets it be included.
    fn add_named_role(&mut self, site: Site<'_>, name: &Value, span: &Span, beside: Option<&str>) -> Result<()> {
        let search = site.role_search(beside);
        if let Some((folder, _)) = name.as_written().and_then(|name| name.split_once("/{{")) {
            // `plugins/{{ plugin }}` could be any role in `plugins`.
            let Ok(parent) = site.project.role(folder, &search, &EntryFiles::default()) else { return Ok(()) };
            let mut inner = site.project.files().list(&parent.path).unwrap_or_default();
            inner.retain(|inner| site.project.is_role(&path::join(&parent.path, inner)));
            let mut names = inner.iter().map(|inner| format!("{folder}/{inner}").into());
            return names.try_for_each(|name| self.add_named_role(site.deeper()?, &name, span, beside));
        }
        if let (None, Some(template)) = (name.as_str(), name.as_written()) {
            for candidate in possible_roles(site, template) {
                self.add_named_role(site.deeper()?, &candidate.into(), span, beside)?;
            }
        }
        match name.as_str().map(|name| site.project.role(name, &search, &EntryFiles::default())) {
            Some(Ok(role)) => self.add_loaded_role(site, &role),
            Some(Err(error)) if error.is_fatal() => Err(error),
            Some(Err(error)) if error.kind == ErrorKind::MissingFile => {
                self.missing_roles.push(error.at(span));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn add_included_role(&mut self, site: Site<'_>, task: &Task) -> Result<()> {
        let Some((key, name)) = task.action.arg(&["name", "role"]) else { return Ok(()) };
        let missing_before = self.missing_roles.len();
        self.add_named_role(site, name, task.action.arg_span(key), None)?;
        if self.missing_roles.len() == missing_before
            && let Some(name) = name.as_str()
            && let Some(entry) = task.action.args.field("tasks_from").and_then(Value::as_str)
        {
            let entry = EntryFiles { tasks: Some(entry.to_owned()), ..EntryFiles::default() };
            if let Err(error) = site.project.role(name, &site.role_search(None), &entry)
                && error.kind == ErrorKind::MissingFile
            {
                self.missing_roles.push(error.at(task.action.arg_span("tasks_from")));
            }
        }
        Ok(())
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
            self.add_mention(site, mention, Some(&role.home))?;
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
        let first = self.tasks.len();
        self.list_steps(steps);
        for index in first..self.tasks.len() {
            let task = self.tasks[index].clone();
            let named_file = || site.find(task.action.arg(&["file", "_raw_params"])?.1, &task.span);
            match task.action.kind {
                ActionKind::ImportRole | ActionKind::IncludeRole => self.add_included_role(site, &task)?,
                ActionKind::IncludeVars => self.vars_files.extend(named_file()),
                kind if kind.is_inclusion() => named_file().map_or(Ok(()), |file| self.add_file(site, &file))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn list_steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Task(task) => self.tasks.push(task.clone()),
                Step::Broken(error) => self.faults.push(error.clone()),
                Step::Block(block) => {
                    self.keywords.push(block.keywords.clone());
                    for section in [&block.body, &block.rescue, &block.always] {
                        self.list_steps(section);
                    }
                }
            }
        }
    }
}

/// The roles that a template such as `cloud-{{ kind }}` or `{{ 'local' if here else 'cloud-' ~ kind }}` could name.
fn possible_roles(site: Site<'_>, template: &str) -> Vec<String> {
    let lead = template.split('{').next().unwrap_or_default();
    let quoted: Vec<_> = template.split(['\'', '"']).skip(1).step_by(2).collect();
    let starts =
        |name: &str, start: &str| start.len() > 1 && start.ends_with(['-', '_', '.']) && name.starts_with(start);
    let mut names = Vec::new();
    for home in site.project.role_homes(site.playbook_dir) {
        for name in site.project.files().list(&home).unwrap_or_default() {
            let is_named = lead.is_empty() && quoted.iter().any(|text| *text == name || starts(&name, text));
            if (is_named || starts(&name, lead)) && site.project.is_role(&path::join(&home, &name)) {
                names.push(name);
            }
        }
    }
    names
}
