//! Turns what the user named into playbooks and lone roles to run.
//!
//! Roles lean on what earlier roles and plays set, so they run inside the project's playbooks where one uses them.

use std::rc::Rc;

use indexmap::IndexSet;

use super::probe::WantsInput;
use super::{Job, run_target};
use crate::api::Skipped;
use crate::project::{EntryFiles, Playbook, Project, RoleSearch, Survey};
use crate::run::{OnFailure, Runner};
use crate::source::{Error, ErrorKind, Result, near_miss, path};
use crate::vars::Store;

/// The folders of a role that hold its own files, and so no further role.
const ROLE_PARTS: &[&str] =
    &["tasks", "handlers", "defaults", "vars", "meta", "templates", "files", "library", "molecule", "tests"];
/// Folders that hold no role or playbook of the project's own making.
const PASSED_OVER: &[&str] =
    &["node_modules", "target", "venv", "site-packages", "ansible_collections", "group_vars", "host_vars"];
const DEEPEST_ROLE: usize = 8;

pub(super) enum Target {
    Playbook {
        file: String,
        collection: Option<String>,
        is_chosen: bool,
    },
    /// A role that runs alone, as if from a playbook in `project`.
    Role {
        folder: String,
        project: String,
    },
    /// A play without tasks, for a question about the inventory.
    Nothing,
}

impl Target {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Playbook { file: path, .. } | Self::Role { folder: path, .. } => Some(path),
            Self::Nothing => None,
        }
    }

    /// Playbooks that the user names in a row share their hosts' state, as they do in Ansible.
    pub fn starts_afresh(&self) -> bool {
        !matches!(self, Self::Playbook { is_chosen: false, .. })
    }
}

#[derive(Default)]
pub(crate) struct Targets {
    pub(super) to_run: Vec<Target>,
    pub skipped: Vec<Skipped>,
    pub survey: Survey,
}

/// What the folders that the user named hold.
#[derive(Default)]
struct Contents {
    roles: IndexSet<String>,
    playbooks: IndexSet<String>,
    /// Where to look for playbooks that use the roles.
    projects: IndexSet<String>,
}

impl Targets {
    pub fn choose(job: &Job, store: &Store) -> Result<Self> {
        let (project, files) = (&*job.project, job.project.files());
        let (mut targets, mut contents) = (Self::default(), Contents::default());
        for named in &job.request.targets {
            let absolute = files.absolute(named);
            let (file, collection) = if files.is_file(&absolute) {
                (absolute, None)
            } else if let Some(folder) =
                Some(absolute).filter(|it| files.is_folder(it)).or_else(|| role_by_name(project, named))
            {
                contents.add_folder(project, &folder, named)?;
                continue;
            } else {
                let (file, collection) = project.collection_playbook(named).ok_or_else(|| not_found(project, named))?;
                (file, Some(collection.to_owned()))
            };
            targets.survey.add_playbook(project, &file)?;
            targets.to_run.push(Target::Playbook { file, collection, is_chosen: false });
        }
        if !contents.projects.is_empty() {
            targets.add_contents(job, &contents)?;
        }
        if job.request.targets.is_empty() && job.request.question.is_some() {
            targets.to_run.push(Target::Nothing);
        } else if job.request.targets.is_empty() && store.inventory().clusters.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "there is nothing to check")
                .help("name a playbook, a role, or a folder of them"));
        }
        Ok(targets)
    }

    fn add_contents(&mut self, job: &Job, contents: &Contents) -> Result<()> {
        let project = &*job.project;
        let mut candidates = contents.playbooks.clone();
        for folder in contents.projects.iter().flat_map(|folder| [folder.clone(), path::join(folder, "playbooks")]) {
            candidates.extend(playbooks_in(project, &folder));
        }
        let mut surveys = Vec::new();
        for file in candidates {
            let mut survey = Survey::default();
            survey.add_playbook(project, &file)?;
            surveys.push((file, survey));
        }
        let is_part_of_another =
            |file: &String| surveys.iter().any(|(other, it)| other != file && it.playbooks.contains(file));
        let wanted_roles =
            |survey: &Survey| contents.roles.iter().filter(|role| survey.roles.contains_key(role.as_str())).count();
        let mut order: Vec<_> = surveys.iter().collect();
        order.sort_by_key(|(file, survey)| {
            (std::cmp::Reverse((wanted_roles(survey), survey.roles.len())), is_part_of_another(file))
        });
        let mut passed_over = IndexSet::new();
        for (file, survey) in order {
            let is_new = |role: &String| {
                survey.roles.contains_key(role.as_str()) && !self.survey.roles.contains_key(role.as_str())
            };
            let is_named = contents.playbooks.contains(file) && !is_part_of_another(file);
            if self.survey.playbooks.contains(file)
                || passed_over.contains(file)
                || !(is_named || contents.roles.iter().any(is_new))
            {
                continue;
            }
            let target = Target::Playbook { file: file.clone(), collection: None, is_chosen: true };
            if self.add_unless_it_wants_input(job, target)? {
                self.survey.add_playbook(project, file)?;
            } else if survey.playbooks.len() > 1 && only_imports(project, file) {
                passed_over.extend(survey.playbooks.get_index(1).cloned());
            }
        }
        self.add_lone_roles(job, contents, |role| surveys.iter().any(|(_, survey)| survey.roles.contains_key(role)))
    }

    /// Runs the roles that no playbook uses, and surveys all the others too.
    fn add_lone_roles(&mut self, job: &Job, contents: &Contents, is_used: impl Fn(&str) -> bool) -> Result<()> {
        let project = &*job.project;
        let home = contents.projects.last().unwrap_or(&project.files().working_dir);
        let search = RoleSearch { playbook_dir: home, beside: None, collections: &[] };
        let mut roles = Vec::new();
        for folder in contents.roles.iter().filter(|folder| !self.survey.roles.contains_key(folder.as_str())) {
            let mut survey = Survey::default();
            let role = project.role(folder, &search, &EntryFiles::default());
            role.iter().try_for_each(|role| survey.add_role(project, role, home))?;
            roles.push((folder, role, survey.roles.len()));
        }
        roles.sort_by_key(|(_, _, width)| std::cmp::Reverse(*width));
        let mut covered = Survey::default();
        for (folder, role, _) in roles {
            let is_due = !is_used(folder) && !covered.roles.contains_key(folder.as_str());
            if is_due && role.as_ref().map_or(true, |role| !role.tasks.is_empty() || !role.dependencies.is_empty()) {
                self.add_unless_it_wants_input(job, Target::Role { folder: folder.clone(), project: home.clone() })?;
                role.iter().try_for_each(|role| covered.add_role(project, role, home))?;
            }
            role.iter().try_for_each(|role| self.survey.add_role(project, role, home))?;
        }
        self.survey.is_asked_for_whole = true;
        Ok(())
    }

    fn add_unless_it_wants_input(&mut self, job: &Job, target: Target) -> Result<bool> {
        let store = Store::load(job.project.clone(), Rc::clone(&job.request), false)?;
        let mut probe = WantsInput::default();
        let outcome = run_target(&mut Runner::new(&store, OnFailure::GoOn, &mut probe), &target, job.project.files());
        let Some(reason) = probe.reason else {
            self.to_run.push(target);
            return outcome.map(|()| true);
        };
        self.skipped.push(Skipped { target: job.project.files().display(target.path().unwrap_or_default()), reason });
        Ok(false)
    }
}

/// Whether a playbook does nothing but import another.
fn only_imports(project: &Project, file: &str) -> bool {
    project.playbook(file).is_ok_and(|playbook| playbook.entries.len() == 1)
}

impl Contents {
    fn add_folder(&mut self, project: &Project, folder: &str, named: &str) -> Result<()> {
        let before = (self.roles.len(), self.playbooks.len());
        self.add_roles(project, folder, 0)?;
        if !project.is_role(folder) || has_roles_folder(project, folder) {
            self.playbooks.extend(
                [folder, &path::join(folder, "playbooks")].into_iter().flat_map(|it| playbooks_in(project, it)),
            );
        }
        if before == (self.roles.len(), self.playbooks.len()) && !self.roles.contains(folder) {
            return Err(Error::new(ErrorKind::Usage, format!("`{named}` holds no role and no playbook")));
        }
        let ancestors = std::iter::successors(Some(folder), |folder| (*folder != "/").then(|| path::parent(folder)));
        let above_roles = ancestors.into_iter().find(|ancestor| path::file_name(ancestor) == "roles").map(path::parent);
        let own =
            if has_roles_folder(project, folder) || !self.playbooks.is_empty() { Some(folder) } else { above_roles };
        self.projects.extend([project.files().working_dir.clone()].into_iter().chain(own.map(str::to_owned)));
        Ok(())
    }

    fn add_roles(&mut self, project: &Project, folder: &str, depth: usize) -> Result<()> {
        let files = project.files();
        let is_role =
            project.is_role(folder) && !has_roles_folder(project, folder) && playbooks_in(project, folder).is_empty();
        let is_role = is_role
            || (project.is_role(folder)
                && !project.loader.vars_files(&path::join(folder, "tasks"), "main")?.is_empty());
        if is_role {
            self.roles.insert(folder.to_owned());
        }
        for name in files.list(folder)? {
            let inner = path::join(folder, &name);
            let is_passed_over =
                name.starts_with('.') || PASSED_OVER.contains(&&*name) || ROLE_PARTS.contains(&&*name) && is_role;
            let is_plain_folder = files.is_folder(&inner)
                && files.is_allowed(&inner)
                && !path::is_within(&files.world.real_path(folder), &files.world.real_path(&inner));
            if is_plain_folder && !is_passed_over && depth < DEEPEST_ROLE {
                files.budget.spend(100)?;
                self.add_roles(project, &inner, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn has_roles_folder(project: &Project, folder: &str) -> bool {
    project.files().is_folder(&path::join(folder, "roles"))
}

/// A file that cannot be parsed counts if its text has a play's `hosts`, so that its error is reported.
fn playbooks_in(project: &Project, folder: &str) -> Vec<String> {
    let files = project.files();
    let names = files.list(folder).unwrap_or_default().into_iter();
    let yaml = names.filter(|name| !name.starts_with('.') && matches!(path::extension(name), Some("yml" | "yaml")));
    let starts_a_play = |line: &str| line.starts_with("- hosts:") || line.starts_with("  hosts:");
    let is_playbook = |file: &String| match project.loader.node(file) {
        Ok(node) => node.is_some_and(|node| Playbook::looks_like_one(&node)),
        Err(_) => files
            .read(file)
            .is_ok_and(|it| it.text.contains("\n- ") | it.text.starts_with("- ") && it.text.lines().any(starts_a_play)),
    };
    yaml.map(|name| path::join(folder, &name)).filter(is_playbook).collect()
}

fn role_by_name(project: &Project, name: &str) -> Option<String> {
    let search = RoleSearch { playbook_dir: &project.files().working_dir, beside: None, collections: &[] };
    Some(project.role(name, &search, &EntryFiles::default()).ok()?.path.to_string())
}

fn not_found(project: &Project, named: &str) -> Error {
    let files = project.files();
    let siblings = files.list(path::parent(&files.absolute(named))).unwrap_or_default();
    let mut error = Error::new(ErrorKind::Usage, format!("`{named}` is no playbook, role or folder"));
    error.help = near_miss(path::file_name(named), siblings).map(|meant| format!("did you mean `{meant}`?"));
    error
}
