//! Finds `kjinja.yml`, chooses its scenarios, and lays the settings of each over one another.

use std::collections::BTreeMap;

use super::layer::SettingsLayer;
use super::{Invocation, Plan, PlannedJob, SettingsSource};
use crate::workspace::{
    FILE_NAME, FailOn, Failure, Result, RuleLevel, Settings, SettingsFile, WorldView, find_rule, layout, paths,
};
use crate::{EntryKind, Limits, Request, World};

const DEFAULT_SNAPSHOTS: &str = "snapshots";

pub struct PlanBuilder<'a> {
    invocation: &'a Invocation,
    /// The user's settings, without a folder that only stood for its `kjinja.yml`.
    typed: Settings,
    /// The user's request, with absolute paths.
    request: Request,
    file: Option<SettingsFile>,
    world: &'a WorldView,
}

impl<'a> PlanBuilder<'a> {
    pub fn new(invocation: &'a Invocation, world: &'a WorldView) -> Result<Self> {
        let mut typed = invocation.settings.clone();
        for rule in typed.rules.keys() {
            find_rule(rule)?;
        }
        let path = match &invocation.source {
            SettingsSource::Search => search(world, &mut typed)?,
            SettingsSource::Folder(folder) => settings_in(world, folder)?,
            SettingsSource::File(path) => Some(path.clone()),
            SettingsSource::Nowhere => None,
        };
        let file = match path {
            Some(path) => Some(SettingsFile::read(world, &path)?),
            None if matches!(invocation.source, SettingsSource::Search) => layout::implied_settings(world, &mut typed)?,
            None => None,
        };
        let mut request = invocation.request.clone();
        for path in &mut request.allow_paths {
            *path = world.absolute(path);
        }
        Ok(Self { invocation, typed, request, file, world })
    }

    /// Whether the top of the file can run without a scenario.
    pub fn shares_a_playbook(&self) -> bool {
        self.file.as_ref().is_some_and(|file| !file.shared.playbook.is_empty())
    }

    /// Whether the user put a run together that the file does not describe.
    fn is_own_run(&self) -> bool {
        let names_inputs = !self.typed.playbook.is_empty() || !self.typed.inventory.is_empty();
        names_inputs && self.invocation.scenarios.is_empty()
    }

    fn all_scenarios(&self) -> Vec<&str> {
        let Some(file) = &self.file else { return Vec::new() };
        file.shared.scenarios.keys().map(String::as_str).collect()
    }

    /// Whether the user's own settings leave out hosts, tasks or rules.
    fn is_narrowed(&self, scenarios: &[&str]) -> bool {
        let typed = &self.typed;
        if typed.limit.is_some() || !typed.tags.is_empty() || !typed.skip_tags.is_empty() {
            return true;
        }
        if typed.rules.values().any(|level| matches!(level, RuleLevel::Off)) {
            return true;
        }
        let Some(file) = &self.file else { return false };
        let replaces = |own: &[String], written: &[String]| !own.is_empty() && !written.is_empty() && own != written;
        let mut sections = scenarios.iter().map(|name| &file.shared.scenarios[*name]).chain([&file.shared]);
        scenarios.len() < file.shared.scenarios.len()
            || sections.any(|written| {
                replaces(&typed.playbook, &written.playbook) || replaces(&typed.inventory, &written.inventory)
            })
    }

    /// In the order of their names. None stands for the shared settings alone.
    pub fn chosen_scenarios(&self) -> Result<Vec<&str>> {
        if self.is_own_run() {
            return Ok(Vec::new());
        }
        let mut scenarios = self.all_scenarios();
        let named = &self.invocation.scenarios;
        for name in named {
            if !scenarios.contains(&name.as_str()) {
                return Err(Failure::unknown("scenario", name, scenarios));
            }
        }
        if !named.is_empty() {
            scenarios.retain(|scenario| named.iter().any(|name| name == scenario));
        }
        Ok(scenarios)
    }

    pub fn build(&self, scenarios: &[&str]) -> Result<Plan> {
        // The jobs share it, so that an archive is unpacked once.
        let mut world = self.world.clone();
        let mut jobs = Vec::new();
        for scenario in scenarios {
            jobs.push(self.job(Some(scenario), &mut world)?);
        }
        if jobs.is_empty() {
            jobs.push(self.job(None, &mut world)?);
        }

        let layers = self.layers(None);
        let mut baseline = None;
        for layer in layers.iter().rev() {
            if let Some(named) = &layer.settings.baseline {
                baseline = Some(layer.own_path("baseline", named)?);
                break;
            }
        }
        let outermost = &layers[0];
        let snapshots = outermost.settings.snapshots.as_deref().unwrap_or(DEFAULT_SNAPSHOTS);
        let snapshots = outermost.own_path("snapshots", snapshots)?;

        let mut left_out = self.invocation.clone();
        if !left_out.scenarios.is_empty() {
            let others = self.all_scenarios().into_iter().filter(|name| !scenarios.contains(name));
            left_out.scenarios = others.map(str::to_owned).collect();
        }
        Ok(Plan { jobs, baseline, snapshots, is_partial: self.is_narrowed(scenarios), left_out, world })
    }

    /// The top of the file, the scenario and the user's settings. Later ones win, and the last is always there.
    fn layers<'s>(&'s self, scenario: Option<&'s str>) -> Vec<SettingsLayer<'s>> {
        let mut layers = Vec::new();
        if let Some(file) = &self.file {
            layers.push(SettingsLayer::of_file(file, None, self.world, &self.request.allow_paths));
            if scenario.is_some() {
                layers.push(SettingsLayer::of_file(file, scenario, self.world, &self.request.allow_paths));
            }
        }
        layers.push(SettingsLayer::of_user(&self.typed, self.world));
        layers
    }

    pub fn job(&self, scenario: Option<&str>, world: &mut WorldView) -> Result<PlannedJob> {
        let layers = self.layers(scenario);
        let home = layers[0].world.folder.clone();
        let project = match layers.iter().rev().find_map(|layer| layer.project().transpose()) {
            Some(named) => named?,
            None => world.real_path(&home),
        };
        if world.kind(&project) != Some(EntryKind::Folder) {
            mount_archive(world, &project, &self.request.limits)?;
        }
        let mut job = PlannedJob {
            scenario: scenario.map(str::to_owned),
            world: world.seen_from(&project),
            home,
            started_in: world.folder.clone(),
            request: self.request.clone(),
            fail_on: FailOn::default(),
            all_warnings: false,
            snapshot_tasks: false,
            rules: BTreeMap::new(),
            expectations: Vec::new(),
        };
        job.request.keep_user_variables = scenario.is_some();
        for layer in &layers {
            layer.apply(&mut job)?;
        }
        layout::arrange(&mut job);
        if self.is_own_run() {
            job.expectations.clear();
        }
        Ok(job)
    }
}

/// Takes the playbook out of `typed` if it is a folder that stands for its `kjinja.yml`.
fn search(world: &WorldView, typed: &mut Settings) -> Result<Option<String>> {
    if let [folder] = &*typed.playbook
        && let Some(path) = settings_in(world, folder)?
    {
        typed.playbook.0.clear();
        return Ok(Some(path));
    }
    if let Some(path) = settings_in(world, ".")? {
        return Ok(Some(path));
    }
    match &typed.project {
        Some(project) => settings_in(world, project),
        None => Ok(None),
    }
}

fn settings_in(world: &WorldView, folder: &str) -> Result<Option<String>> {
    for name in [FILE_NAME, "kjinja.yaml"] {
        let path = paths::join(&world.absolute(folder), name);
        if world.exists(&path) {
            refuse_outside_link(world, &path)?;
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// A mistake in a settings file is shown with its line, so a link in its place could reveal another file.
fn refuse_outside_link(world: &WorldView, path: &str) -> Result<()> {
    if paths::is_within(&world.real_path(path), &world.project_around(paths::parent(path))) {
        return Ok(());
    }
    let shown = paths::shorten(path, &world.folder);
    Err(Failure::new(format!("`{shown}` is a link to a file outside the project"))
        .help(format!("if you trust it, add `--config {shown}`")))
}

/// Makes an archive appear as a folder at its own path.
fn mount_archive(world: &mut WorldView, path: &str, limits: &Limits) -> Result<()> {
    let shown = paths::shorten(path, &world.folder).to_owned();
    let largest = usize::try_from(limits.archive_size).unwrap_or(usize::MAX);
    // One byte more lets `unpack` see that it is too large.
    let bytes = world.read(path, largest.saturating_add(1)).map_err(|error| Failure::io("read", &shown, &error))?;
    let files = crate::unpack(&bytes, limits).map_err(|mut refusal| {
        refusal.finding.place.file = shown;
        refusal
    })?;
    world.mount(path, files);
    Ok(())
}
