//! Turns what the user named into playbooks and lone roles to run.
//!
//! Roles lean on what earlier roles and plays set, so they run inside the project's playbooks where one uses them.

use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, OrderBy, Result, near_miss, path};
use kjinja_core::value::{Layer, Name, Rung, Unknown};
use kjinja_project::playbooks::{EntryFiles, Project, RoleSearch, Survey};
use kjinja_run::RunState;
use kjinja_run::executor::Runner;
use kjinja_run::vars::RoleInputs;
use rustc_hash::FxHashSet;

use super::contents::{Contents, playbooks_in};
use super::probe::Rehearsal;
use super::{Job, run_target};
use crate::report::Skipped;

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
        /// What a playbook or other roles would give it, as unknowns.
        inputs: Rc<RoleInputs>,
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
pub struct Targets {
    pub(super) to_run: Vec<Target>,
    pub skipped: Vec<Skipped>,
    pub survey: Survey,
}

impl Targets {
    pub fn choose(job: &Job, state: &RunState) -> Result<Self> {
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
        } else if job.request.targets.is_empty() && state.inventory().clusters.is_empty() {
            return Err(Error::new(ErrorKind::Usage, "there is nothing to check")
                .help("name a playbook, a role or a folder of them, or write a kjinja.yml with `kjinja init`"));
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
        order.order_by(|(file, survey)| {
            (std::cmp::Reverse((wanted_roles(survey), survey.roles.len())), is_part_of_another(file))
        });
        let (mut tried, mut reached) = (IndexSet::<&String>::new(), FxHashSet::<Rc<str>>::default());
        for (file, survey) in order {
            let is_named = contents.playbooks.contains(file) && !is_part_of_another(file);
            let is_new = |role: &str| contents.roles.contains(role) && !reached.contains(role);
            if tried.contains(file) || !(is_named || survey.roles.keys().any(|role| is_new(role))) {
                continue;
            }
            tried.extend(survey.playbooks.iter().take(if only_imports(project, file) { 2 } else { 1 }));
            let target = Target::Playbook { file: file.clone(), collection: None, is_chosen: true };
            let Some(roles) = self.rehearse(job, &target)? else { continue };
            // The first one runs in any case: it may fail before it gets to the roles.
            if is_named || self.to_run.is_empty() || roles.iter().any(|role| is_new(role)) {
                self.to_run.push(target);
                reached.extend(roles);
                tried.extend(&survey.playbooks);
            }
            self.survey.add_playbook(project, file)?;
        }
        self.add_lone_roles(job, contents, |role| surveys.iter().any(|(_, survey)| survey.roles.contains_key(role)))
    }

    /// Runs the roles that no playbook uses, and surveys all the others too.
    fn add_lone_roles(&mut self, job: &Job, contents: &Contents, is_used: impl Fn(&str) -> bool) -> Result<()> {
        let project = &*job.project;
        let home = contents.projects.last().unwrap_or(&project.files().working_dir);
        let search = RoleSearch { playbook_dir: home, beside: None, collections: &[] };
        let mut lone = Vec::new();
        for folder in &contents.roles {
            let (role, mut own) = (project.role(folder, &search, &EntryFiles::default()).ok(), Survey::default());
            role.iter().try_for_each(|role| self.survey.add_role(project, role, home))?;
            if !is_used(folder)
                && role.as_ref().is_none_or(|role| !role.tasks.is_empty() || !role.dependencies.is_empty())
            {
                role.iter().try_for_each(|role| own.add_role(project, role, home))?;
                lone.push((folder, own));
            }
        }
        lone.order_by(|(_, own)| std::cmp::Reverse(own.roles.len()));
        let set_anywhere =
            Rc::new(if lone.is_empty() { Layer::default() } else { as_unknowns(self.survey.names_set(project)) });
        let mut reached = FxHashSet::<Rc<str>>::default();
        for (folder, own) in lone {
            let inputs = Rc::new(inputs(&set_anywhere, &own, project));
            let target = Target::Role { folder: folder.clone(), project: home.clone(), inputs };
            if !reached.contains(folder.as_str())
                && let Some(roles) = self.rehearse(job, &target)?
            {
                self.to_run.push(target);
                reached.extend(roles);
            }
        }
        Ok(())
    }

    /// The roles that a target reaches. If it wants input instead, it is listed as skipped.
    fn rehearse(&mut self, job: &Job, target: &Target) -> Result<Option<FxHashSet<Rc<str>>>> {
        let (state, files, mut rehearsal) = (job.state()?, job.project.files(), Rehearsal::default());
        let outcome = run_target(&mut Runner::new(&state, &mut rehearsal), target, files);
        let Some(reason) = rehearsal.wants else { return outcome.map(|()| Some(rehearsal.roles)) };
        self.skipped.push(Skipped { target: files.display(target.path().unwrap_or_default()), reason });
        Ok(None)
    }
}

fn as_unknowns(names: FxHashSet<Name>) -> Layer {
    let mut names = Vec::from_iter(names);
    names.order_by(|name| name.text());
    let mut layer = Layer::default();
    for name in names {
        layer.set(name, Unknown::new(&name.text(), None).or_undefined().into(), None, Rung::RoleDefaults);
    }
    layer
}

/// The names that only other roles set, and the arguments that a lone role declares.
fn inputs(set_anywhere: &Rc<Layer>, own: &Survey, project: &Project) -> RoleInputs {
    let specification =
        own.roles.first().and_then(|(_, role)| role.specification.as_ref()?.value.field("options")?.as_dict());
    let options: Vec<_> = specification.into_iter().flat_map(|options| options.iter()).collect();
    let mut arguments = Layer::default();
    for (name, option) in options {
        let (name, is_required) = (name.to_text(), option.field("required") == Some(&true.into()));
        let unknown = Unknown { may_be_undefined: !is_required, ..Unknown::new(&name, None) };
        arguments.set(Name::new(&name), unknown.into(), None, Rung::RoleDefaults);
    }
    RoleInputs { arguments, set_anywhere: set_anywhere.clone(), own: own.names_set(project) }
}

/// Whether a playbook does nothing but import another.
fn only_imports(project: &Project, file: &str) -> bool {
    project.playbook(file).is_ok_and(|playbook| playbook.entries.len() == 1)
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
