//! Turns what the user asked for and `kjinja.yml` into jobs for the engine, one for each scenario.

mod builder;
mod layer;

use std::collections::BTreeMap;

use self::builder::PlanBuilder;
use super::settings::Expectation;
use super::{FailOn, Failure, Result, RuleLevel, Settings, WorldView};
use crate::text::listed;
use crate::{Excerpt, Request};

/// What the user asked for. Unlike `kjinja.yml`, which a pull request can change, it is trusted.
#[derive(Clone, Default)]
pub struct Invocation {
    /// They win over those of the file.
    pub settings: Settings,
    /// The scenarios to run. None stands for all.
    pub scenarios: Vec<String>,
    pub source: SettingsSource,
    /// What each job's request starts from: the permissions, limits and whatever else has no key.
    pub request: Request,
}

/// Where `kjinja.yml` is.
#[derive(Clone, Default)]
pub enum SettingsSource {
    /// In the folder that is named as the playbook, else in the working directory, else in the project.
    #[default]
    Search,
    Folder(String),
    File(String),
    Nowhere,
}

/// One run of the engine, and how to judge its report.
#[derive(Clone)]
pub struct PlannedJob {
    pub scenario: Option<String>,
    /// Seen from the project.
    pub world: WorldView,
    /// The folder of `kjinja.yml`, else the one where kjinja was started.
    pub home: String,
    /// The folder where kjinja was started.
    pub started_in: String,
    pub request: Request,
    pub fail_on: FailOn,
    /// Whether to show the warnings that are otherwise only counted.
    pub all_warnings: bool,
    /// Whether its snapshots hold the arguments of tasks.
    pub snapshot_tasks: bool,
    pub rules: BTreeMap<String, RuleLevel>,
    /// Each with the line where it is written.
    pub expectations: Vec<(Expectation, Excerpt)>,
}

pub struct Plan {
    /// Never empty.
    pub jobs: Vec<PlannedJob>,
    /// Absolute.
    pub baseline: Option<String>,
    /// Absolute.
    pub snapshots: String,
    /// Whether the user asked for less than `kjinja.yml` describes, such as some hosts, tags or scenarios.
    pub is_partial: bool,
    /// Asks for the scenarios that the user left out.
    left_out: Invocation,
    world: WorldView,
}

impl Plan {
    /// The jobs of the scenarios that the user left out, where they can be planned.
    pub(super) fn other_jobs(&self) -> Vec<PlannedJob> {
        let mut jobs = Vec::new();
        if !self.left_out.scenarios.is_empty()
            && let Ok(builder) = PlanBuilder::new(&self.left_out, &self.world)
        {
            let mut world = self.world.clone();
            for scenario in &self.left_out.scenarios {
                jobs.extend(builder.job(Some(scenario), &mut world));
            }
        }
        jobs
    }

    /// The scenarios that the user names, else all. A playbook or inventory that the user names makes a run of its own.
    pub fn of_all(invocation: &Invocation, world: &WorldView) -> Result<Self> {
        let builder = PlanBuilder::new(invocation, world)?;
        builder.build(&builder.chosen_scenarios()?)
    }

    /// For a command about one run, which is that of the shared settings unless the user names a scenario.
    pub fn of_one(invocation: &Invocation, world: &WorldView) -> Result<Self> {
        let builder = PlanBuilder::new(invocation, world)?;
        if invocation.scenarios.is_empty() && builder.shares_a_playbook() {
            return builder.build(&[]);
        }
        let scenarios = builder.chosen_scenarios()?;
        let plan = builder.build(&scenarios)?;
        if scenarios.len() > 1 {
            let help = format!("choose one with `--scenario`: {}", listed(&scenarios));
            return Err(Failure::new("this command takes one scenario at a time").help(help));
        }
        Ok(plan)
    }
}
