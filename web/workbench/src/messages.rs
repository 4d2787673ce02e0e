//! What the page asks, and what it is told. Both cross to the worker as JSON.

use kjinja_engine::workspace::picture::RunDetail;
use kjinja_engine::{Question, Report, Severity, TaskPlace, Variation};
use serde::{Deserialize, Serialize};

/// Which run a call is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    /// By default the first that fails, else the first.
    pub scenario: Option<String>,
    /// A change that a search found, on top of the settings.
    pub variation: Option<Variation>,
}

/// Each names the type of its answer.
#[derive(Serialize, Deserialize)]
pub enum Call {
    /// `Offers`.
    Offers,
    /// The text of a `kjinja.yml` for a project that has none.
    Guess,
    /// [`Run`].
    Run(Viewpoint, Wanted),
    /// [`SettingsEdit`].
    Control(Viewpoint, Control),
    /// `Answer`.
    Ask(Viewpoint, Question),
    /// `Option<Hover>`.
    Hover(Viewpoint, EditorPlace),
    /// A list of `Location`s.
    Definitions(Viewpoint, EditorPlace),
    /// `Completions`.
    Completions(Viewpoint, EditorPlace),
    /// [`ChangePlan`], against a project in which these files had this content, or were absent.
    Changes(Viewpoint, Vec<(String, Option<Vec<u8>>)>),
    /// Whether the search goes on, and its `Report`. With a viewpoint it starts anew.
    Explore(Option<Viewpoint>),
}

/// What is needed of a run besides its findings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wanted {
    Nothing,
    /// With the tasks of one host.
    Picture(Option<String>),
    /// The files of one host, by default the first.
    Files(Option<String>),
}

#[derive(Serialize, Deserialize)]
pub struct EditorPlace {
    pub path: String,
    /// As the editor has it, which may be ahead of the project.
    pub text: String,
    pub line: usize,
    pub column: usize,
}

/// A use of one of the page's menus and switches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Control {
    Set {
        key: String,
        value: Option<String>,
    },
    /// Also drops what was set for the hosts that it replaces.
    SetInventory {
        source: Option<String>,
        old_hosts: Vec<String>,
    },
    SetSystem {
        host: String,
        system: String,
    },
    /// Gives a fault to just these hosts.
    SetFault {
        fault: String,
        hosts: Vec<String>,
    },
    AddFacts(String),
    /// Takes these entries out of whichever list has them.
    Drop(Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub struct SettingsEdit {
    pub path: String,
    pub old: String,
    pub new: String,
}

/// How a task or a run ended. A cell shows the greatest among its tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Mark {
    #[default]
    Skipped,
    MayRun,
    Passed,
    Unreachable,
    Warning,
    Error,
}

impl From<Severity> for Mark {
    fn from(severity: Severity) -> Self {
        if severity == Severity::Error { Self::Error } else { Self::Warning }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// Over all scenarios.
    pub mark: Mark,
    pub verdict: String,
    /// Each name, and whether it fails.
    pub scenarios: Vec<(String, bool)>,
    /// All that follows is of this one.
    pub scenario: Option<String>,
    /// If it was refused, it holds just the cause.
    pub report: Report,
    pub is_refused: bool,
    /// Whether it reached too few tasks for its silence to mean much.
    pub is_thin: bool,
    /// The folder of the project that the report's paths start at.
    pub folder: String,
    pub settings: ShownSettings,
    /// The entries of the settings that got the run refused, as they name a host that is not there.
    pub stale_entries: Vec<String>,
    pub picture: Option<RunPicture>,
    /// The inventory's hosts, and others that get a file.
    pub file_hosts: Vec<String>,
}

/// As `kjinja.yml` has them, the scenario's over the shared ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShownSettings {
    pub about: String,
    pub playbook: Vec<String>,
    pub inventory: Vec<String>,
    pub ansible_version: Option<String>,
    pub facts: Vec<String>,
}

/// Roles by groups of hosts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunPicture {
    /// Roles, and files of tasks outside any role, in the order of the run.
    pub rows: Vec<String>,
    /// The worst first.
    pub columns: Vec<PictureColumn>,
    pub detailed_host: Option<String>,
    pub tasks: Vec<DetailedTask>,
}

/// Hosts that fare alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PictureColumn {
    pub hosts: Vec<String>,
    /// For each row that they meet: the greatest mark, and how many tasks have it.
    pub cells: Vec<Option<(Mark, usize)>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DetailedTask {
    pub row: usize,
    pub mark: Mark,
    pub task: TaskPlace,
    pub action: String,
    pub detail: RunDetail,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChangePlan {
    /// Each line with its depth.
    pub summary: Vec<(usize, String)>,
    /// Each heading, and the changed lines with those around them. A line starts with its sign.
    pub details: Vec<(String, Vec<String>)>,
}
