//! What the executor tells its observer.

use std::rc::Rc;

use kjinja_core::source::{Error, Place, Result};
use kjinja_core::value::{Truth, Value};
use kjinja_jinja::jinja::Rendered;
use kjinja_modules::KnownModule;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{Condition, Play};

use super::{HiddenArguments, Planned};
use crate::RunState;
use crate::vars::{Doubts, Stack, View};

pub trait Observer {
    /// An error ends the run.
    fn see(&mut self, event: &Event<'_>) -> Result<()>;

    /// Whether [`Event::Finished`] should list the calls. They take memory in long loops.
    fn wants_calls(&self) -> bool {
        false
    }

    fn repetition(&self) -> Repetition {
        Repetition::Never
    }

    /// What it has kept of the tasks' runs since it was last asked.
    fn take_notes(&mut self) -> Notes {
        Notes::None
    }

    /// Whether it must see every event of this host.
    fn singles_out(&self, _host: HostId) -> bool {
        false
    }
}

/// What an observer has kept of a task's run.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notes {
    #[default]
    None,
    /// Something for the task's own host, so the run stands for that on no other.
    ForHost,
    /// Its words take all that the view has read, so the run is not replayed either.
    Finding,
}

/// What an observer is told when a task's run on one host stands for its run on another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repetition {
    Silent,
    /// [`Event::Repeated`], without calls.
    WithStatus,
    WithCalls,
    /// Each host runs each task itself.
    Never,
}

/// One task on one host. The view still holds the task's variables, and what it has read.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub step: &'a Planned,
    pub host: HostId,
    pub view: &'a View,
}

pub enum Event<'a> {
    /// A play's hosts are chosen. `patterns` are templated; `hosts` are within the limit, and may be none.
    PlayStarted {
        play: &'a Play,
        patterns: &'a str,
        hosts: &'a [HostId],
        view: &'a View,
    },
    /// A batch has run its last task. `stack` is what the play's own tasks see.
    PlayEnded {
        state: &'a RunState,
        stack: &'a Rc<Stack>,
        hosts: &'a [HostId],
    },
    /// Before the task's loop and conditions.
    Starting(Moment<'a>),
    /// One entry of `when` was evaluated.
    Decided {
        at: Moment<'a>,
        condition: &'a Condition,
        truth: &'a Truth,
    },
    /// The conditions let the task, or one item of its loop, run: its arguments come next.
    Reached(Moment<'a>),
    /// A module was called, with these arguments.
    Called {
        at: Moment<'a>,
        call: &'a ActionCall,
    },
    Failed(&'a TaskFailure<'a>),
    /// A host comes to a section of a block that has a `rescue`.
    Block {
        host: HostId,
        section: BlockSection,
        doubts: Option<&'a Doubts>,
    },
    /// A loop or filter went through text one character at a time.
    WalkedText {
        at: Moment<'a>,
        text: &'a Value,
        place: &'a Place,
    },
    /// kjinja could not evaluate something, and went on with an unknown.
    Unsupported {
        at: Option<Moment<'a>>,
        what: &'a str,
    },
    /// The host does not answer, and so leaves the run.
    Unreachable(Moment<'a>),
    /// Stands for all of a task's events: it fares as it did on an earlier host. The view has read nothing.
    Repeated {
        at: Moment<'a>,
        status: Status,
        calls: &'a [ActionCall],
    },
    Finished {
        at: Moment<'a>,
        status: Status,
        calls: &'a [ActionCall],
        error: Option<&'a Error>,
    },
}

#[derive(Clone)]
pub struct ActionCall {
    /// The module's short name.
    pub module: Rc<str>,
    /// What kjinja knows of the module.
    pub known: Option<Rc<KnownModule>>,
    /// A dict. A report takes [`Self::shown_args`] instead.
    pub args: Value,
    /// The name of the host that it acts on: the delegate, if there is one.
    pub target: Rc<str>,
    pub(super) acts_on_own_host: bool,
    /// The unknown conditions that it is made under.
    pub doubts: Option<Rc<Doubts>>,
    /// Whether an argument was built from a secret, or the task has `no_log`.
    pub is_secret: bool,
    pub hidden: HiddenArguments,
    pub output: Option<Rc<TemplateOutput>>,
    /// The handlers and topics that it notifies if it changes something.
    pub notices: Vec<String>,
}

/// What the `template` module rendered.
pub struct TemplateOutput {
    /// None if its name is unknown.
    pub template: Option<String>,
    pub rendered: Rendered,
}

pub struct TaskFailure<'a> {
    pub error: &'a Error,
    /// None while a play or file is being loaded.
    pub at: Option<Moment<'a>>,
    pub view: Option<&'a View>,
    pub handling: Handling,
    /// Set if the failing code may not run.
    pub doubts: Option<&'a Doubts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockSection {
    Body,
    Rescue,
    /// After the body or the `rescue`, and before any `always`.
    End,
}

/// What the project does about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handling {
    Fatal,
    Ignored,
    Rescued,
}

/// How a task ended on a host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// It ran.
    #[default]
    Ok,
    /// Its condition hangs on an unknown.
    MayRun,
    /// Its condition is false.
    Skipped,
    /// It failed.
    Failed,
    /// It failed under `ignore_errors`.
    Ignored,
}
