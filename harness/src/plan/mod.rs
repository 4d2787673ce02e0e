//! Turns the flags and `kjinja.yml` into jobs for the engine, one for each scenario.

mod flags;
mod layer;

use std::collections::BTreeMap;

use kjinja_engine::text::listed;
use kjinja_engine::{EntryKind, Excerpt, Limits, Request, World};

pub use self::flags::RunFlags;
use self::layer::Layer;
use crate::failure::{Failure, Result};
use crate::settings::{Expectation, FILE_NAME, FailOn, Level, Settings, SettingsFile, find_rule};
use crate::world::Disk;
use crate::{examples, paths};

const DEFAULT_SNAPSHOTS: &str = "snapshots";

/// One run of the engine, and how to judge its report.
#[derive(Clone)]
pub struct Job {
    pub scenario: Option<String>,
    /// Seen from the project.
    pub disk: Disk,
    /// The folder of `kjinja.yml`, else the one where kjinja was started.
    pub home: String,
    pub request: Request,
    pub fail_on: FailOn,
    pub rules: BTreeMap<String, Level>,
    /// Each with the line where it is written.
    pub expectations: Vec<(Expectation, Excerpt)>,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// Absolute.
    pub baseline: Option<String>,
    /// Absolute.
    pub snapshots: String,
}

impl Plan {
    /// The scenarios that the flags name, else all of them. A playbook or inventory among the flags makes a run of its own.
    pub fn of_all(flags: &RunFlags, disk: &Disk) -> Result<Self> {
        Planner::new(flags, disk)?.plan(false)
    }

    /// For a command about one run, which is that of the shared settings unless the flags name a scenario.
    pub fn of_one(flags: &RunFlags, disk: &Disk) -> Result<Self> {
        let plan = Planner::new(flags, disk)?.plan(true)?;
        if plan.jobs.len() > 1 {
            let names: Vec<_> = plan.jobs.iter().filter_map(|job| job.scenario.as_deref()).collect();
            let help = format!("choose one with `--scenario`: {}", listed(&names));
            return Err(Failure::new("this command takes one scenario at a time").help(help));
        }
        Ok(plan)
    }
}

impl Job {
    pub fn from_flags(flags: &RunFlags, disk: &Disk) -> Result<Self> {
        Ok(Plan::of_one(flags, disk)?.jobs.swap_remove(0))
    }
}

struct Planner<'a> {
    flags: &'a RunFlags,
    /// The flags' settings, without a folder that only stood for its `kjinja.yml`.
    typed: Settings,
    file: Option<SettingsFile>,
    disk: Disk,
}

impl<'a> Planner<'a> {
    fn new(flags: &'a RunFlags, disk: &Disk) -> Result<Self> {
        let (mut disk, mut typed) = (disk.clone(), flags.settings.clone());
        for (name, level) in &flags.rule {
            find_rule(name)?;
            typed.rules.insert(name.clone(), *level);
        }
        let in_folder = |disk: &Disk, folder: &str| {
            let candidates = [FILE_NAME, "kjinja.yaml"].map(|name| paths::join(&disk.absolute(folder), name));
            candidates.into_iter().find(|path| disk.exists(path))
        };
        let path = match (&flags.example, typed.playbook.as_slice()) {
            _ if flags.no_config || flags.config.is_some() => flags.config.clone(),
            (Some(name), _) => {
                disk.mount(&examples::root(name), examples::files(name)?);
                in_folder(&disk, &examples::root(name))
            }
            (None, [folder]) if in_folder(&disk, folder).is_some() => in_folder(&disk, &typed.playbook.remove(0)),
            (None, _) => in_folder(&disk, ".").or_else(|| in_folder(&disk, typed.project.as_ref()?)),
        };
        if let Some(found) = path.as_ref().filter(|_| flags.config.is_none()) {
            refuse_outside_link(&disk, found)?;
        }
        let file = path.map(|path| SettingsFile::read(&disk, &path)).transpose()?;
        Ok(Self { flags, typed, file, disk })
    }

    fn plan(&self, prefers_shared: bool) -> Result<Plan> {
        let mut request = self.flags.request()?;
        request.allow_paths = self.flags.allow_path.iter().map(|path| self.disk.absolute(path)).collect();
        let is_own_run =
            self.flags.scenario.is_empty() && !(self.typed.playbook.is_empty() && self.typed.inventory.is_empty());
        let of_file = |scenario| Some(Layer::of_file(self.file.as_ref()?, scenario, &self.disk, &request.allow_paths));
        let (shared, typed) = (of_file(None), Layer::of_flags(&self.typed, &self.disk));
        let home = shared.as_ref().map_or(&self.disk, |shared| &shared.disk);

        let mut disk = self.disk.clone();
        let mut jobs = Vec::new();
        for scenario in self.scenarios(is_own_run, prefers_shared)? {
            let own = scenario.and_then(|_| of_file(scenario));
            let layers: Vec<_> = shared.iter().chain(&own).chain([&typed]).collect();
            let project = layers.iter().rev().find_map(|layer| layer.project().transpose()).transpose()?;
            let project = project.unwrap_or_else(|| disk.real_path(&home.folder));
            if disk.kind(&project) != Some(EntryKind::Folder) {
                mount_archive(&mut disk, &project, &request.limits)?;
            }
            let mut job = Job {
                scenario: scenario.map(|(name, _)| name.clone()),
                disk: disk.seen_from(&project),
                home: home.folder.clone(),
                request: request.clone(),
                fail_on: FailOn::default(),
                rules: BTreeMap::new(),
                expectations: Vec::new(),
            };
            layers.iter().try_for_each(|layer| layer.apply(&mut job))?;
            if is_own_run {
                job.expectations.clear();
            }
            jobs.push(job);
        }

        let names_baseline = |layer: &Layer| Some(layer.own_path("baseline", layer.settings.baseline.as_ref()?));
        let baseline = names_baseline(&typed).or_else(|| names_baseline(shared.as_ref()?)).transpose()?;
        let outermost = shared.as_ref().unwrap_or(&typed);
        let snapshots = outermost.settings.snapshots.as_deref().unwrap_or(DEFAULT_SNAPSHOTS);
        Ok(Plan { jobs, baseline, snapshots: outermost.own_path("snapshots", snapshots)? })
    }

    /// Never empty: `None` stands for the shared settings alone.
    fn scenarios(&self, is_own_run: bool, prefers_shared: bool) -> Result<Vec<Option<(&String, &Settings)>>> {
        let all = || self.file.iter().flat_map(|file| &file.shared.scenarios);
        let named = &self.flags.scenario;
        if let Some(unknown) = named.iter().find(|name| all().all(|(known, _)| known != *name)) {
            return Err(Failure::unknown("scenario", unknown, all().map(|(name, _)| name.as_str())));
        }
        let is_shared_whole = self.file.as_ref().is_some_and(|file| !file.shared.playbook.is_empty());
        if named.is_empty() && (is_own_run || all().next().is_none() || prefers_shared && is_shared_whole) {
            return Ok(vec![None]);
        }
        Ok(all().filter(|(name, _)| named.is_empty() || named.contains(name)).map(Some).collect())
    }
}

/// A mistake in a settings file is shown with its line, so a link in its place could reveal another file.
fn refuse_outside_link(disk: &Disk, path: &str) -> Result<()> {
    if paths::is_within(&disk.real_path(path), &disk.project_around(&paths::parent(path))) {
        return Ok(());
    }
    let shown = paths::shorten(path, &disk.folder);
    Err(Failure::new(format!("`{shown}` is a link to a file outside the project"))
        .help(format!("if you trust it, add `--config {shown}`")))
}

/// Makes an archive appear as a folder at its own path.
fn mount_archive(disk: &mut Disk, path: &str, limits: &Limits) -> Result<()> {
    let shown = paths::shorten(path, &disk.folder).to_owned();
    let most =
        limits.list().into_iter().find(|limit| limit.0 == "archive-size").and_then(|limit| limit.1.try_into().ok());
    let bytes = disk.read(path, most.unwrap_or(usize::MAX).saturating_add(1));
    let bytes = bytes.map_err(|error| Failure::io("read", &shown, &error))?;
    let files = kjinja_engine::unpack(&bytes, limits).map_err(|mut refusal| {
        refusal.finding.place.file = shown;
        refusal
    })?;
    disk.mount(path, files);
    Ok(())
}
