//! Observers that tell whether a run makes sense at all.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Place, Result, Span};
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::ActionKind;
use kjinja_run::RunState;
use kjinja_run::executor::{Event, Handling, Notes, Observer, Repetition, TaskFailure};
use kjinja_run::vars::root_name;
use rustc_hash::FxHashSet;

use crate::report::Location;

/// Follows a test besides its checks.
pub trait Onlooker {
    /// Gets each event once the checks have seen it. An error ends the run.
    fn see(&mut self, _event: &Event<'_>) -> Result<()> {
        Ok(())
    }

    /// Each rule and place of a warning that it need not be told again.
    fn known_warnings(&self) -> Vec<(String, Location)> {
        Vec::new()
    }

    /// Whether it knows already of each task, template and branch that the run has reached.
    fn knows_all_reached(&self, _state: &RunState) -> bool {
        false
    }
}

pub(super) struct Nobody;

impl Onlooker for Nobody {}

/// Notices when the plays match none of the inventory's hosts. It passes every event on, and then shows it to the onlooker.
pub(super) struct Hosts<'a> {
    inner: &'a mut dyn Observer,
    onlooker: &'a mut dyn Onlooker,
    matched: Option<HostId>,
    first_unmatched: Option<(String, Span)>,
}

impl<'a> Hosts<'a> {
    pub fn new(inner: &'a mut dyn Observer, onlooker: &'a mut dyn Onlooker) -> Self {
        Self { inner, onlooker, matched: None, first_unmatched: None }
    }

    pub fn into_complaint(self, state: &RunState) -> Option<Error> {
        let inventory = state.inventory();
        let is_enough = |host: HostId| !inventory.is_implicit(host) || state.request().limit.is_some();
        let (pattern, span) = self.first_unmatched.filter(|_| !self.matched.is_some_and(is_enough))?;
        let error =
            Error::new(ErrorKind::Usage, format!("`{pattern}` matches no host, and no other play runs on one either"))
                .at(span);
        Some(match inventory.nearest_name(&pattern) {
            _ if inventory.sources.is_empty() => error.help("name an inventory with `--inventory`"),
            _ if inventory.hosts().next().is_none() => error.help("the inventory has no hosts"),
            Some(meant) => error.help(format!("did you mean `{meant}`?")),
            None => error,
        })
    }
}

impl Observer for Hosts<'_> {
    fn see(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::PlayStarted { play, patterns, hosts, view } = event {
            let inventory = view.state.inventory();
            let real = hosts.iter().copied().find(|host| !inventory.is_implicit(*host));
            self.matched = real.or(self.matched).or(hosts.first().copied());
            if hosts.is_empty() {
                self.first_unmatched.get_or_insert_with(|| ((*patterns).to_owned(), play.hosts.span.clone()));
            }
        }
        self.inner.see(event)?;
        self.onlooker.see(event)
    }

    fn wants_calls(&self) -> bool {
        self.inner.wants_calls()
    }

    fn repetition(&self) -> Repetition {
        self.inner.repetition()
    }

    fn take_notes(&mut self) -> Notes {
        self.inner.take_notes()
    }

    fn singles_out(&self, host: HostId) -> bool {
        self.inner.singles_out(host)
    }
}

/// Finds out which roles a playbook reaches. It ends the run if that wants input which the user has not given.
#[derive(Default)]
pub(super) struct Rehearsal {
    /// By their folders.
    pub roles: FxHashSet<Rc<str>>,
    pub wants: Option<String>,
}

fn wanted(failure: &TaskFailure<'_>) -> Option<String> {
    let (error, view) = (failure.error, failure.view?);
    let is_a_group = error.subject_place.as_ref().map(Place::text) == Some("groups");
    match (error.kind, failure.at) {
        _ if failure.handling != Handling::Fatal => None,
        (ErrorKind::UndefinedAttribute, _) if is_a_group => {
            Some(format!("it needs the group `{}`", error.missing.as_ref()?))
        }
        (ErrorKind::UndefinedVariable, None) => Some(format!("it needs the variable `{}`", error.missing.as_ref()?)),
        (ErrorKind::Assertion, Some(at))
            if failure.doubts.is_none()
                && matches!(at.step.task.action.kind, ActionKind::Assert | ActionKind::Fail) =>
        {
            let written = error.place.as_ref()?.text();
            let is_unset = |name: &kjinja_core::value::Name| view.get(&name.text()).is_ok_and(|value| value.is_none());
            let unset = root_name(written).filter(|name| view.direct_reads().contains(name)).filter(is_unset)?;
            Some(format!("it needs the variable `{unset}`"))
        }
        _ => None,
    }
}

impl Observer for Rehearsal {
    fn repetition(&self) -> Repetition {
        Repetition::Silent
    }

    fn see(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            Event::Failed(failure) => self.wants = self.wants.take().or_else(|| wanted(failure)),
            Event::Reached(at) => self.roles.extend(at.step.frame.role_folders().cloned()),
            _ => {}
        }
        self.wants.as_ref().map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Usage, reason)))
    }
}
