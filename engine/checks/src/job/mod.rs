//! One request from start to end: what to run, in which order, and the summary of it.

mod blind_spots;
mod contents;
mod probe;
mod targets;

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, File, Files, Result, Span, path};
use kjinja_core::yaml::Loader;
use kjinja_project::config::Config;
use kjinja_project::playbooks::{Play, Project, RoleMention, RoleShelf, Setting};
use kjinja_run::executor::{Event, FactCache, Observer, Repetition, Replays, Runner};
use kjinja_run::{Mode, Request, RunState};
pub use probe::Onlooker;
use targets::Target;
pub use targets::Targets;

use crate::outline::{ModuleArgument, WordPlaces};
use crate::report::{Origin, Report, Skipped, Summary, TaskRun};
use crate::rules::{Checks, Ending, index};

pub struct Job {
    request: Rc<Request>,
    project: Rc<Project>,
}

/// The work that the trials of one request leave for each other. It spares time, and changes no outcome.
#[derive(Default)]
pub struct EarlierTrials {
    roles: Rc<RoleShelf>,
    replays: Rc<Replays>,
    file_changes: u64,
}

impl Job {
    pub fn new(files: &Rc<Files>, request: &Request) -> Result<Self> {
        request.allow_paths.iter().for_each(|allowed| files.trust(&files.absolute(allowed)));
        let named: Vec<_> =
            request.targets.iter().map(|target| files.absolute(target)).filter(|it| files.exists(it)).collect();
        let folder_of =
            |target: &String| if files.is_folder(target) { target.clone() } else { path::parent(target).to_owned() };
        let mut folders: Vec<_> = named.iter().map(folder_of).collect();
        folders.iter().for_each(|folder| files.allow(folder));
        let load = |folders: &[String]| -> Result<Project> {
            let config = Rc::new(Config::load(files, request.ansible_version.as_deref(), folders)?);
            let loader = Rc::new(Loader::new(files.clone(), &request.vault_ids, config.loader_options())?);
            Ok(Project::new(loader, config).with_hints(request.role_hints.clone()))
        };
        let mut project = load(&folders)?;
        // The configuration finds a collection, and the collection then decides the version of Ansible.
        let mut in_collections = Vec::new();
        for target in &request.targets {
            in_collections.extend(project.collection_playbook(target).map(|(file, _)| file));
        }
        if project.config.project_version.is_none() {
            in_collections.extend(project.collection_playbooks_imported_by(&named));
        }
        if !in_collections.is_empty() {
            folders.extend(in_collections.iter().map(folder_of));
            project = load(&folders)?;
        }
        Ok(Self { request: Rc::new(request.clone()), project: Rc::new(project) })
    }

    pub fn test(&self) -> Result<Report> {
        let state = self.state()?;
        let targets = Targets::choose(self, &state)?;
        let mut checks = Checks::for_test(&state, &targets.survey)?;
        checks.advise_authors(&state, &targets.survey)?;
        self.run_checks(checks, &state, &targets, &mut probe::Nobody)
    }

    pub fn places_of(&self, word: &str) -> Result<WordPlaces> {
        let state = self.state()?;
        index::places_of(word, &state, &Targets::choose(self, &state)?.survey)
    }

    pub fn settings(&self) -> Result<Vec<Origin>> {
        let state = self.state()?;
        Ok(index::settings(&state, &Targets::choose(self, &state)?.survey))
    }

    pub fn arguments_of(&self, module: &str) -> Result<Vec<ModuleArgument>> {
        Ok(index::arguments_of(module, &self.state()?))
    }

    /// The variables and hosts that a test starts from.
    pub fn state(&self) -> Result<RunState> {
        RunState::load(self.project.clone(), self.request.clone(), Mode::TEST)
    }

    /// The same for a trial of `explore`.
    pub fn trial_state(&self, earlier: &mut EarlierTrials) -> Result<RunState> {
        let file_changes = self.project.files().changes();
        if earlier.file_changes != file_changes {
            *earlier = EarlierTrials { file_changes, ..EarlierTrials::default() };
        }
        self.project.share_roles(&earlier.roles);
        RunState::load_trial(self.project.clone(), self.request.clone(), &earlier.replays)
    }

    /// The report may lack what the onlooker knows already.
    pub fn test_watched(&self, state: &RunState, targets: &Targets, onlooker: &mut dyn Onlooker) -> Result<Report> {
        let mut checks = Checks::for_test(state, &targets.survey)?;
        checks.leave_out(onlooker.known_warnings());
        self.run_checks(checks, state, targets, onlooker)
    }

    fn run_checks(
        &self,
        mut checks: Checks<'_>,
        state: &RunState,
        targets: &Targets,
        onlooker: &mut dyn Onlooker,
    ) -> Result<Report> {
        let mut hosts = probe::Hosts::new(&mut checks, onlooker);
        let summary = self.run(state, targets, &mut hosts)?;
        let unmatched = hosts.into_complaint(state);
        let mut ending = Ending::new(state, &targets.survey);
        ending.are_lines_known = onlooker.knows_all_reached(state);
        let report = checks.finish(&ending, Report { version: 1, summary, ..Report::default() })?;
        let has_error = report.findings.iter().any(|finding| finding.severity == crate::report::Severity::Error);
        match unmatched {
            _ if report.answer.is_some() || targets.to_run.is_empty() && targets.skipped.is_empty() => Ok(report),
            Some(error) => Err(error),
            None if report.coverage.tasks.reached == 0 && !has_error => Err(nothing_checked(&targets.skipped)),
            None => Ok(report),
        }
    }

    pub fn trace(&self, each: &mut dyn FnMut(TaskRun)) -> Result<Report> {
        let state = RunState::load(self.project.clone(), self.request.clone(), Mode::TRACE)?;
        let targets = Targets::choose(self, &state)?;
        let mut checks = Checks::for_trace(&state, &targets.survey, each);
        let summary = self.run(&state, &targets, &mut checks)?;
        checks.finish(&Ending::new(&state, &targets.survey), Report { version: 1, summary, ..Report::default() })
    }

    fn run(&self, state: &RunState, targets: &Targets, observer: &mut dyn Observer) -> Result<Summary> {
        let files = self.project.files();
        let cache = if state.mode() == Mode::TEST { self.fact_cache(targets)? } else { None };
        let mut runner = Runner::new(state, observer);
        for (index, target) in targets.to_run.iter().enumerate() {
            if target.starts_afresh() && index > 0 {
                runner.start_afresh();
            }
            if let Some(cache) = cache.as_ref().filter(|_| index == 0 || target.starts_afresh()) {
                runner.restore_facts(cache)?;
            }
            run_target(&mut runner, target, files)?;
        }
        state.machines().check_used()?;
        let (config, inventory) = (&self.project.config, state.inventory());
        let shown = |paths: Vec<String>| paths.iter().map(|path| files.display(path)).collect();
        let mut remarks = [self.project.loader.remarks(), state.machines().remarks(files)].concat();
        remarks.extend(config.remarks.iter().cloned());
        remarks.extend(blind_spots::remarks(state));
        remarks.extend(
            cache.map(|_| {
                "hosts outside --limit start with the facts that an unlimited run would have cached".to_owned()
            }),
        );
        if targets
            .to_run
            .iter()
            .any(|target| matches!(target, Target::Role { inputs, .. } if inputs.names().next().is_some()))
        {
            remarks.push(
                "for a role that ran alone, its declared arguments and what only other roles set are unknown"
                    .to_owned(),
            );
        }
        Ok(Summary {
            ansible_version: config.version.to_string(),
            ansible_version_source: config.version_source.clone(),
            config: config.path.as_ref().map(|config| files.display(config)),
            inventories: shown(inventory.sources.clone()),
            vars_folders: shown(inventory.vars_folders()),
            hosts: inventory.hosts().map(|host| state.machines().summary(host, inventory.name(host))).collect(),
            ran: shown(targets.to_run.iter().filter_map(Target::path).map(str::to_owned).collect()),
            skipped: targets.skipped.clone(),
            remarks,
        })
    }

    /// What a run without `--limit` would have left in the project's fact cache.
    fn fact_cache(&self, targets: &Targets) -> Result<Option<FactCache>> {
        struct Unobserved;
        impl Observer for Unobserved {
            fn repetition(&self) -> Repetition {
                Repetition::Silent
            }

            fn see(&mut self, _: &Event<'_>) -> Result<()> {
                Ok(())
            }
        }
        if self.request.limit.is_none() || !self.project.config.fact_caching {
            return Ok(None);
        }
        let mut unlimited = (*self.request).clone();
        unlimited.limit = None;
        unlimited.tags.clear();
        unlimited.skip_tags.clear();
        let state = RunState::load(self.project.clone(), Rc::new(unlimited), Mode::TEST)?;
        let known_hosts = state.inventory().host_count();
        let mut observer = Unobserved;
        let mut runner = Runner::new(&state, &mut observer);
        targets.to_run.iter().try_for_each(|target| run_target(&mut runner, target, self.project.files()))?;
        Ok(Some(runner.fact_cache(known_hosts)))
    }
}

fn run_target(runner: &mut Runner<'_>, target: &Target, files: &Files) -> Result<()> {
    let made_up = |text: &str| Setting { value: text.into(), span: Span::whole(&File::new(text, "")) };
    match target {
        Target::Playbook { file, collection, .. } => runner.run_playbook(file, collection.as_deref()),
        Target::Role { folder, project, inputs } => {
            let roles = path::join(project, "roles");
            let name = if path::is_within(folder, &roles) { path::relative(folder, &roles) } else { folder.clone() };
            let mention = RoleMention::plain(Setting { value: name.into(), ..made_up(&files.display(folder)) });
            runner.run_lone_play(Play::for_role(mention), project, Some(inputs))
        }
        Target::Nothing => runner.run_lone_play(Play::empty(made_up("all,localhost")), &files.working_dir, None),
    }
}

fn nothing_checked(skipped: &[Skipped]) -> Error {
    let error = Error::new(ErrorKind::Usage, "no task was reached, so nothing was checked");
    match skipped.first() {
        Some(skipped) => error.help(format!("`{}` was skipped: {}", skipped.target, skipped.reason)),
        None => error.help("look at the tags, the limit and the conditions of the first tasks"),
    }
}
