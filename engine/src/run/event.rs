//! What the executor tells its observer.

use std::rc::Rc;

use super::Planned;
use crate::api::Status;
use crate::inventory::HostId;
use crate::jinja::Rendered;
use crate::project::{Condition, Play};
use crate::source::{Error, Result};
use crate::value::{Truth, Value};
use crate::vars::{Doubts, Stack, Store, View};

pub(crate) trait Observer {
    /// An error ends the run.
    fn see(&mut self, event: &Event<'_>) -> Result<()>;

    /// Whether [`Event::Finished`] should list the calls. They take memory in long loops.
    fn wants_calls(&self) -> bool {
        false
    }
}

/// One task on one host. The view still holds the task's variables, and what it has read.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub step: &'a Planned,
    pub host: HostId,
    pub view: &'a View,
}

pub(crate) enum Event<'a> {
    /// A play's hosts are chosen. `patterns` are templated; `hosts` are within the limit, and may be none.
    PlayStarted {
        play: &'a Play,
        patterns: &'a str,
        hosts: &'a [HostId],
        view: &'a View,
    },
    /// A batch has run its last task. `stack` is what the play's own tasks see.
    PlayEnded {
        store: &'a Rc<Store>,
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
        call: &'a Call,
    },
    Failed(&'a Failure<'a>),
    /// kjinja could not evaluate something, and went on with an unknown.
    Unsupported {
        at: Option<Moment<'a>>,
        what: &'a str,
    },
    Finished {
        at: Moment<'a>,
        status: Status,
        calls: &'a [Call],
        error: Option<&'a Error>,
    },
}

#[derive(Clone)]
pub(crate) struct Call {
    /// The module's short name.
    pub module: Rc<str>,
    /// A dict.
    pub args: Value,
    /// The name of the host that it acts on: the delegate, if there is one.
    pub target: Rc<str>,
    /// Whether an argument was built from a secret, or the task has `no_log`.
    pub is_secret: bool,
    pub output: Option<Rc<Output>>,
}

/// What the `template` module rendered.
pub(crate) struct Output {
    /// None if its name is unknown.
    pub template: Option<String>,
    pub rendered: Rendered,
}

pub(crate) struct Failure<'a> {
    pub error: &'a Error,
    /// None while a play or file is being loaded.
    pub at: Option<Moment<'a>>,
    pub view: Option<&'a View>,
    pub handling: Handling,
    /// Set if the failing code may not run.
    pub doubts: Option<&'a Doubts>,
}

/// What the project does about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handling {
    Fatal,
    Ignored,
    Rescued,
}
