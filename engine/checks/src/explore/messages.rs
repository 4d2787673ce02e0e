//! What passes between the planner and the threads that run its trials.

use std::hash::{DefaultHasher, Hash, Hasher};

use kjinja_core::source::Files;
use serde::{Deserialize, Serialize};

use super::changes::{Changes, Names};
use crate::report::{Blocker, Finding, Location, Refusal, Report};
use crate::secrets::{self, Releasable};

/// A file as reports name it, and a line.
pub(super) type FileLine = (String, usize);

/// Names a task or branch to reach, or a value to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct GoalId(pub u64);

impl GoalId {
    pub fn of(what: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        what.hash(&mut hasher);
        // JavaScript's numbers hold 53 bits.
        Self(hasher.finish() >> 11)
    }
}

/// In order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct GoalSet(pub Vec<GoalId>);

impl GoalSet {
    pub fn contains(&self, goal: &GoalId) -> bool {
        self.0.binary_search(goal).is_ok()
    }
}

/// One run for an `Explorer` to make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub(super) changes: Changes,
    /// `None` if only the findings matter.
    pub(super) progress: Option<SearchProgress>,
    /// The checks that fail in the user's own run too, and so say nothing about a trial.
    #[serde(default)]
    pub(super) standing_objections: GoalSet,
    /// The same for its warnings, by their rules and places.
    #[serde(default)]
    pub(super) standing_warnings: Vec<(String, Location)>,
}

/// Spares a trial the work that earlier ones have done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SearchProgress {
    pub met: GoalSet,
    /// Goals that need no further proposals.
    pub provided_for: GoalSet,
}

/// What a [`Trial`] showed, for `Search::record`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialOutcome(pub(super) Result<Observed, Refusal>);

impl Releasable for TrialOutcome {
    fn release(mut self, files: &Files) -> kjinja_core::source::Result<Self> {
        for found in self.0.iter_mut().flat_map(|observed| &mut observed.trial_findings) {
            secrets::blank_passwords(&mut found.finding, files);
        }
        secrets::release(self, files)
    }
}

/// It stays within its explorer, and shows nothing.
impl Releasable for super::TrialRunner {
    fn release(self, _: &Files) -> kjinja_core::source::Result<Self> {
        Ok(self)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Observed {
    /// Its findings are among the trial findings.
    pub report: Report,
    /// Which of the files in the report's coverage are templates.
    pub templates: Vec<String>,
    pub trial_findings: Vec<TrialFinding>,
    pub objections: Vec<Objection>,
    pub reached: Vec<GoalId>,
    pub proposals: Vec<Proposal>,
    /// Goals for which a way was looked for.
    pub studied: Vec<GoalId>,
    pub blocked: Vec<Blocked>,
}

/// A task that was skipped on every host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Blocked {
    pub task: FileLine,
    /// How many of its conditions held, where most did.
    pub depth: usize,
    pub blocker: Blocker,
}

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Aim {
    Fault,
    /// A value that much lies behind: it chooses an included role or file, or stands in for an undefined variable.
    Gate,
    Task,
    Branch,
    Value,
    /// A `fail` task. Reaching it spoils the trial for all other aims.
    Refusal,
    System,
    SystemOnOneHost,
}

/// Changes that should meet a goal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Proposal {
    pub goal: GoalId,
    pub aim: Aim,
    /// With those of its trial that led to the goal.
    pub changes: Changes,
    /// What must otherwise stay as the user has it.
    pub depends_on: Names,
}

/// The project refused the trial's settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Objection {
    pub task: GoalId,
    /// The trial's changes that the refusing task can see.
    pub blamed: Changes,
    pub place: Location,
    /// Further changes that would satisfy it.
    pub repair: Option<Changes>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TrialFinding {
    pub finding: Finding,
    /// The trial's changes that probably cause it: a narrow guess, then a wide one.
    pub suspects: [Changes; 2],
    /// What the way to it depends on.
    pub depends_on: Names,
    /// A value has another shape than its reader takes.
    pub is_misfit: bool,
    /// The variable, if one is undefined.
    pub undefined: Option<String>,
    /// Whether the user is meant to supply it.
    pub is_input: bool,
}
