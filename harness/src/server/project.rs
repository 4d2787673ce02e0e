//! The project that the editor has open: its settings, and an assistant for each scenario.

use std::sync::Arc;

use kjinja_engine::workspace::assist::Assistant;
use kjinja_engine::workspace::{FILE_NAME, Outcome, Plan, Result, Settings, WorldView, first_settings, paths};
use kjinja_engine::{Finding, Session, World};

use super::buffers::{Buffers, EditedWorld};
use crate::flags::RunFlags;
use crate::watch::Watchlist;
use crate::world::Disk;

/// A finding, and the world in which its paths start.
pub struct PlacedFinding {
    pub finding: Finding,
    pub world: WorldView,
}

pub struct OpenProject {
    flags: RunFlags,
    world: WorldView,
    buffers: Arc<Buffers>,
    watchlist: Arc<Watchlist>,
    /// `None` until the settings are read, and again once they may have changed.
    plan: Option<Plan>,
    /// One for each of the plan's jobs.
    assistants: Vec<Assistant>,
    pub hosts: Vec<String>,
    /// For the user. Each is said once.
    messages: Vec<String>,
    said: usize,
}

impl OpenProject {
    pub fn new(flags: RunFlags, root: &str, buffers: Arc<Buffers>) -> Result<Self> {
        let watchlist = Arc::new(Watchlist::default());
        let disk = Disk::open(Some(watchlist.clone()))?.seen_from(root);
        let world = WorldView::new(EditedWorld { disk, buffers: buffers.clone() });
        Ok(Self {
            flags,
            world,
            buffers,
            watchlist,
            plan: None,
            assistants: Vec::new(),
            hosts: Vec::new(),
            messages: Vec::new(),
            said: 0,
        })
    }

    /// The first whose run uses the file.
    pub fn assistant_for(&self, path: &str) -> Option<&Assistant> {
        self.assistants.iter().find(|assistant| assistant.has_values_in(path)).or(self.assistants.first())
    }

    pub fn start_afresh(&mut self) {
        self.plan = None;
        self.assistants.clear();
    }

    pub fn forget(&mut self, path: &str) {
        let name = paths::shorten(path, paths::parent(path));
        let is_config = self.flags.config.as_ref().is_some_and(|config| self.world.absolute(config) == path);
        if is_config || matches!(name, FILE_NAME | "kjinja.yaml" | "molecule.yml") {
            return self.start_afresh();
        }
        // The run may know the file by a path that leads through a link.
        let aliases = self.watchlist.paths_named(name).into_iter().filter(|other| self.world.real_path(other) == path);
        for known in aliases.chain([path.to_owned()]) {
            self.assistants.iter().for_each(|assistant| assistant.session.forget(&known));
        }
        if self.buffers.get(path).is_none() {
            self.assistants.iter_mut().for_each(|assistant| assistant.forget(path));
        }
    }

    /// Tells whether anything that a run looked at has changed on disk.
    pub fn notice_disk(&mut self) -> bool {
        let changed = self.watchlist.take_changed();
        changed.iter().for_each(|path| self.forget(path));
        !changed.is_empty()
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        self.messages[std::mem::replace(&mut self.said, self.messages.len())..].to_vec()
    }

    fn say(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    /// Runs every scenario, and gives what the terminal would show.
    pub fn run(&mut self) -> Vec<PlacedFinding> {
        let findings = self
            .try_run()
            .unwrap_or_else(|failure| vec![PlacedFinding { finding: *failure.0, world: self.world.clone() }]);
        for PlacedFinding { finding, world } in &findings {
            let is_placed = !finding.place.file.is_empty() && world.exists(&finding.place.file);
            if !is_placed && !self.buffers.has_waiting_edit() {
                let help = finding.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
                self.say(format!("kjinja: {}{help}", finding.message));
            }
        }
        findings
    }

    fn try_run(&mut self) -> Result<Vec<PlacedFinding>> {
        let plan = match self.plan.take() {
            Some(plan) => plan,
            None => self.read_plan()?,
        };
        let plan = self.plan.insert(plan);
        let mut outcomes = Vec::new();
        for (job, assistant) in plan.jobs.iter().zip(&mut self.assistants) {
            let mut request = job.request.clone();
            request.watched_files = self.buffers.paths();
            let mut outcome = Outcome::of(job, &assistant.session, &request);
            assistant.learn(&mut outcome.report);
            outcomes.push(outcome);
        }
        plan.compare_scenarios(&mut outcomes);
        plan.hide_baseline(&self.world, &mut outcomes)?;
        let mut findings = Vec::new();
        self.hosts.clear();
        for Outcome { job, report, .. } in &outcomes {
            findings.extend(
                report.shown_findings().map(|it| PlacedFinding { finding: it.clone(), world: job.world.clone() }),
            );
            self.hosts.extend(report.summary.hosts.iter().map(|host| host.name.clone()));
        }
        self.hosts.sort_unstable();
        self.hosts.dedup();
        Ok(findings)
    }

    fn read_plan(&mut self) -> Result<Plan> {
        let mut plan = self.flags.plan_all(&self.world)?;
        let path = self.world.absolute(FILE_NAME);
        if plan.jobs.iter().all(|job| job.request.targets.is_empty() && job.request.inventories.is_empty())
            && !self.world.exists(&path)
        {
            let guess = first_settings(&self.world, &Settings::default())?;
            let words: Vec<_> =
                guess.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect();
            self.say(format!(
                "kjinja found no {FILE_NAME}, and guessed: {}. `kjinja init` writes that down.",
                words.join(" ")
            ));
            let mut world = self.world.clone();
            world.mount(&path, [(path.clone(), guess.into_bytes())]);
            plan = self.flags.plan_all(&world)?;
        }
        self.assistants =
            plan.jobs.iter().map(|job| Assistant::new(job.clone(), Session::new(job.world.clone()))).collect();
        Ok(plan)
    }
}
