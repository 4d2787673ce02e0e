//! All that the page shows, and all that can happen to it.

use js_sys::Promise;
use kjinja_engine::{Catalog, Finding, HostSummary, Question, Report, Request, Subject, Variation};

use crate::model::choices::Choices;
use crate::model::settings::Settings;
use crate::model::{Failure, FileList, Project, Shared};

#[derive(Clone, Default)]
pub struct State {
    pub project: Shared<Project>,
    pub settings: Settings,
    /// Why `kjinja.yml` cannot be read. Nothing runs until it can.
    pub settings_fault: Option<String>,
    pub choices: Shared<Choices>,
    pub catalog: Shared<Catalog>,
    /// The last run that ended in a report.
    pub report: Option<Shared<Report>>,
    /// The report from before the last edit.
    pub before: Option<Shared<Report>>,
    /// Why the last run gave no report.
    pub failure: Option<Failure>,
    pub is_running: bool,
    /// The report's hosts, with the switches that were set since.
    pub hosts: Shared<Vec<HostSummary>>,
    /// The host that the user last asked about.
    pub chosen_host: Option<String>,
    pub open: Option<Shared<Place>>,
    /// Renewed when a file changes other than by typing. The state can lag behind typing, so the editor heeds only this.
    pub rewrite: Shared<()>,
    pub tab: Tab,
    pub expression: String,
    /// What the last search found, or has found so far.
    pub explored: Option<Shared<Report>>,
    pub is_exploring: bool,
    pub notice: Option<String>,
    pub dialog: Option<Dialog>,
}

/// Where the editor is told to go.
#[derive(Default)]
pub struct Place {
    pub path: String,
    /// The line and column, or else wherever the cursor was.
    pub position: Option<(usize, usize)>,
    pub takes_focus: bool,
}

impl Place {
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
    Expression,
    Explore,
}

#[derive(Clone)]
pub enum Dialog {
    /// Opening this project would discard edits.
    Replace(Project),
    NewFile,
    Remove(String),
    Share,
}

pub enum Action {
    /// Opens a project, once the user agrees to lose their edits.
    Offer(Project),
    /// Opens a project at a file, or else at its first finding.
    Open(Project, Option<String>),
    /// Takes the promise of an upload: a project, unless it is loose files or `is_addition` says so.
    Receive {
        upload: Promise,
        is_addition: bool,
    },
    FollowLink,
    Add(FileList),
    /// Writes or removes a file.
    Write(String, Option<Vec<u8>>),
    /// Writes a file whose new text the editor already shows.
    Typed(String, String),
    Go(Place),
    /// Sets or unsets a key of `kjinja.yml`.
    Set(&'static str, Option<String>),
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
    ChooseHost(String),
    ChooseTab(Tab),
    TypeExpression(String),
    Run,
    /// The outcome of the run with this number.
    Ran(u64, Box<Result<Report, Failure>>),
    Explore,
    /// The outcome of a step of the search.
    Explored(Box<Result<(bool, Report), Failure>>),
    StopExploring,
    /// Makes the change under which the search found something.
    Vary(Box<Variation>),
    Listed(Box<Catalog>),
    Download,
    Notify(Option<String>),
    Show(Option<Dialog>),
}

impl State {
    pub fn open_path(&self) -> Option<&str> {
        self.open.as_ref().map(|place| place.path.as_str())
    }

    /// The chosen host while the inventory has it, else the first.
    pub fn host(&self) -> Option<&str> {
        let names = || self.hosts.iter().map(|host| host.name.as_str());
        names().find(|name| Some(*name) == self.chosen_host.as_deref()).or(names().next())
    }

    pub fn findings(&self) -> &[Finding] {
        match (&self.failure, &self.report) {
            (Some(Failure::Refused(finding)), _) => std::slice::from_ref(finding),
            (None, Some(report)) => &report.findings,
            _ => &[],
        }
    }

    /// Tasks are most of a report's size, so they are asked for only while they are on screen.
    pub fn request(&self) -> Request {
        let mut request = self.settings.request();
        request.keep_files = true;
        request.keep_lines = true;
        request.keep_tasks = self.tab == Tab::Run;
        request
    }

    pub fn question(&self, subject: Subject, task: Option<String>) -> Question {
        let mut question = Question::new(subject);
        question.host = self.host().map(str::to_owned);
        question.task = task;
        question
    }
}
