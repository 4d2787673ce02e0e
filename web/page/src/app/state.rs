//! All that the page shows, and all that can happen to it.

use js_sys::Promise;
use kjinja_engine::workspace::{Offers, paths};
use kjinja_engine::{Catalog, Finding, HostSummary, Question, Report, Subject, Variation};
use kjinja_workbench::ROOT;
use kjinja_workbench::messages::{Control, Run, SettingsEdit, Viewpoint, Wanted};

use crate::browser::SavedProject;
use crate::model::history::History;
use crate::model::patch::Patch;
use crate::model::{EditedProject, FileChanges, FileList, NoReport, Shared};

#[derive(Clone, Default)]
pub struct State {
    /// Counts the projects that this tab has opened, so that nothing of one outlasts it.
    pub project_number: u64,
    pub project: Shared<EditedProject>,
    /// Its id in the browser's storage, once it is there.
    pub stored_as: Option<String>,
    pub stored: Shared<Vec<SavedProject>>,
    pub history: Shared<History>,
    pub offers: Shared<Offers>,
    pub catalog: Shared<Catalog>,
    pub scenario: Option<String>,
    /// The change from a search that is in force.
    pub variation: Option<Variation>,
    /// The last run whose settings could be read.
    pub run: Option<Shared<Run>>,
    /// Why the last run gave no report.
    pub failure: Option<NoReport>,
    pub is_running: bool,
    /// Files were just added, and it is not known yet whether one is an inventory to switch to.
    pub may_change_inventory: bool,
    /// The uses of controls that the engine has yet to write down.
    pub waiting_controls: usize,
    /// The report's hosts, with the switches that were set since.
    pub hosts: Shared<Vec<HostSummary>>,
    /// The host that the user last asked about.
    pub chosen_host: Option<String>,
    pub open: Option<Shared<EditorTarget>>,
    /// Renewed when a file changes other than by typing. The state can lag behind typing, so the editor heeds only this.
    pub rewrite: Shared<()>,
    pub tab: Tab,
    pub expression: String,
    /// What the last search found, or has found so far.
    pub explored: Option<Shared<Report>>,
    pub search: SearchState,
    pub notice: Option<String>,
    pub dialog: Option<Dialog>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SearchState {
    #[default]
    Finished,
    UnderWay,
    Stopped,
    /// The project has changed since.
    Stale,
}

/// Where the editor is told to go.
#[derive(Default)]
pub struct EditorTarget {
    pub path: String,
    /// The line and column, or else wherever the cursor was.
    pub position: Option<(usize, usize)>,
    pub takes_focus: bool,
}

impl EditorTarget {
    pub fn file(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn at(path: &str, line: usize, column: usize) -> Self {
        Self { path: path.to_owned(), position: Some((line, column)), takes_focus: true }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Findings,
    Run,
    Rendered,
    Changes,
    Expression,
    Explore,
}

#[derive(Clone)]
pub enum Dialog {
    /// Adding these files would replace those.
    Overwrite(FileList, Vec<String>),
    NewFile,
    /// Rename, move or remove this file or folder.
    Manage(String),
    DeleteProject,
    Share,
    /// A link holds only changes to the release of this name.
    NeedsRelease(String),
}

/// A project on its way in.
#[derive(Default)]
pub struct Arrival {
    pub project: EditedProject,
    /// Its id and revision, if it comes from storage.
    pub stored: Option<(String, u32)>,
    pub open: Option<String>,
    pub notice: Option<String>,
}

pub enum UserAction {
    Open(Box<Arrival>),
    OpenStored(String),
    /// Takes the promise of an upload: a project, unless it is loose files or a folder is given to add it to.
    Receive {
        upload: Promise,
        into: Option<String>,
    },
    FollowLink,
    /// Takes the changes that a link holds.
    Patch(Box<Patch>),
    /// The settings for the project of this number, which came without.
    Guessed(u64, String),
    /// The project of this number was stored under an id, and whether as a copy.
    Saved(u64, String, bool),
    ListStored,
    Stored(Vec<SavedProject>),
    DeleteProject,
    /// Adds files, once the user agrees to replace any.
    Add(FileList),
    /// Adds files, and removes these.
    Replace(FileList, Vec<String>),
    Write(FileChanges),
    /// Writes a file whose new text the editor already shows.
    Typed(String, String),
    Move {
        old: String,
        new: String,
    },
    Undo,
    Redo,
    Go(EditorTarget),
    Control(Control),
    /// The engine's edit of the settings for the project of this number.
    Controlled(u64, Box<(super::editing::ControlUse, Result<SettingsEdit, NoReport>)>),
    SetInventory(Option<String>),
    SetSystem {
        host: String,
        system: String,
    },
    ToggleFault {
        host: String,
        fault: String,
    },
    EditFacts(String),
    GiveFacts {
        host: String,
        facts: serde_json::Value,
    },
    DropFacts(String),
    ChooseScenario(String),
    ChooseHost(String),
    ChooseTab(Tab),
    TypeExpression(String),
    Run,
    /// The outcome of the run with this number.
    Ran(u64, Box<Result<Run, NoReport>>),
    Offered(u64, Offers),
    Explore,
    /// The outcome of a step of the search.
    Explored(Box<Result<(bool, Report), NoReport>>),
    StopExploring,
    /// Puts a change from the search in force, in place of the last one.
    Vary(Option<Box<Variation>>),
    Listed(Box<Catalog>),
    Download,
    Notify(Option<String>),
    Show(Option<Dialog>),
}

impl State {
    pub fn open_path(&self) -> Option<&str> {
        self.open.as_ref().map(|place| place.path.as_str())
    }

    pub fn is_busy(&self) -> bool {
        self.is_running || self.may_change_inventory || self.waiting_controls > 0
    }

    /// The chosen host while the inventory has it, else the first.
    pub fn host(&self) -> Option<&str> {
        let names = || self.hosts.iter().map(|host| host.name.as_str()).chain(["localhost"]);
        names().find(|name| Some(*name) == self.chosen_host.as_deref()).or(names().next())
    }

    pub fn findings(&self) -> Vec<&Finding> {
        match (&self.failure, &self.run) {
            (Some(NoReport::Refused(finding)), _) => vec![finding],
            (None, Some(run)) => run.report.shown_findings().collect(),
            _ => Vec::new(),
        }
    }

    /// A report's path as the tree has it.
    pub fn path_of(&self, file: &str) -> String {
        let folder = self.run.as_ref().filter(|_| self.failure.is_none()).map_or(".", |run| &run.folder);
        paths::shorten(&paths::join(&paths::join(ROOT, folder), file), ROOT).to_owned()
    }

    /// The run that is on screen.
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint { scenario: self.scenario.clone(), variation: self.variation.clone() }
    }

    /// Tasks and files are most of a report's size, so they are asked for only while they are on screen.
    pub fn wanted(&self) -> Wanted {
        match self.tab {
            Tab::Run => Wanted::Picture(self.chosen_host.clone()),
            Tab::Rendered => Wanted::Files(self.chosen_host.clone()),
            _ => Wanted::Nothing,
        }
    }

    pub fn question(&self, subject: Subject, task: Option<String>) -> Question {
        let mut question = Question::new(subject);
        question.host = self.host().map(str::to_owned);
        question.task = task;
        question
    }

    /// The entry of `facts` that gives this host's, and the file that it stands for.
    pub fn facts_of(&self, host: &str) -> Option<(&String, String)> {
        for entry in &self.run.as_ref()?.settings.facts {
            let given = entry.trim_end_matches('/');
            let is_the_hosts = |path: &str| path.trim_end_matches(".json").rsplit('/').next() == Some(host);
            let mut paths = [given.to_owned(), format!("{given}/{host}.json"), format!("{given}/{host}")].into_iter();
            if let Some(path) = paths.find(|path| is_the_hosts(path) && self.project.content(path).is_some()) {
                return Some((entry, path));
            }
        }
        None
    }
}
