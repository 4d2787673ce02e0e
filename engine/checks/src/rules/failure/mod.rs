//! Findings for what fails in the run itself, and how much each counts.

mod blame;
mod explain;
mod rescues;
mod rules;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use explain::Explanation;
use kjinja_core::source::{Error, ErrorKind, Files, Place, Result, Span};
use kjinja_core::value::{Holds, Name, has_template_markers};
use kjinja_project::playbooks::{ActionKind, Survey};
use kjinja_run::executor::{Event, Handling, TaskFailure};
use rescues::{Caught, Rescues};
pub(super) use rules::{RULES, rule_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::Uses;
use super::{Check, Draft, Findings};
use crate::report::{Finding, Refusal, Severity};

type Missing = (Option<Span>, Option<Rc<str>>);

pub(super) struct Failures<'a> {
    survey: &'a Survey,
    /// Every name that some file of the project sets.
    set_somewhere: OnceCell<FxHashSet<Name>>,
    uses: OnceCell<Option<Uses>>,
    /// Whether the name that is missing at a place is a typo. Each host would otherwise search all names again.
    typos: RefCell<FxHashMap<Missing, bool>>,
    rescues: Rescues,
}

impl<'a> Failures<'a> {
    pub fn new(survey: &'a Survey) -> Self {
        Self {
            survey,
            set_somewhere: OnceCell::new(),
            uses: OnceCell::new(),
            typos: RefCell::default(),
            rescues: Rescues::default(),
        }
    }

    /// What a failure counts as, unless the project ignores or rescues it.
    fn severity(&self, failure: &TaskFailure<'_>, explanation: &Explanation<'_>, span: Option<&Span>) -> Severity {
        let is_typo = || {
            let is_set = |name: &str| {
                let project = failure.view.map(|view| view.state.project());
                project.is_some_and(|project| {
                    self.set_somewhere.get_or_init(|| self.survey.names_set(project)).contains(&Name::new(name))
                })
            };
            let is_variable = failure.error.kind == ErrorKind::UndefinedVariable;
            let is_optional = |name: &str| {
                let uses =
                    failure.view.map(|view| self.uses.get_or_init(|| Uses::collect(&view.state, self.survey).ok()));
                uses.into_iter().flatten().any(|uses| uses.names.get(&Name::new(name)).is_some_and(|it| it.is_optional))
            };
            let is_meant = |name| is_set(name) || is_optional(name);
            explanation.near_miss().is_some()
                && !(is_variable && failure.error.missing.as_deref().is_some_and(is_meant))
        };
        let is_error = match failure.doubts {
            _ if explanation.is_version_guard() || failure.error.kind == ErrorKind::DoubtfulArgument => false,
            Some(doubts) if doubts.is_usual != Some(true) => {
                failure.error.kind == ErrorKind::TaskFailed
                    || is_refused_as_written(failure, span)
                    || *self
                        .typos
                        .borrow_mut()
                        .entry((span.cloned(), failure.error.missing.clone()))
                        .or_insert_with(is_typo)
                    || explanation.is_users_value()
            }
            _ => true,
        };
        if is_error { Severity::Error } else { Severity::Warning }
    }
}

/// Whether a module would refuse the task whatever its templates give.
fn is_refused_as_written(failure: &TaskFailure<'_>, span: Option<&Span>) -> bool {
    let Some((at, span)) = failure.at.zip(span).filter(|_| failure.error.kind == ErrorKind::Argument) else {
        return false;
    };
    let action = &at.step.task.action;
    if *span == action.name.span {
        return action.more_args.is_none() && !action.args.holds().any(Holds::PENDING);
    }
    !has_template_markers(span.text())
}

/// The run follows the good path: a task that is there to fail is taken not to, if that hangs on an unknown. Nor does a
/// task run whose file is missing, if a check that the file exists could stand before it.
fn is_on_the_bad_path(failure: &TaskFailure<'_>) -> bool {
    let Some((at, doubts)) = failure.at.zip(failure.doubts) else { return false };
    match failure.error.kind {
        ErrorKind::Assertion => matches!(at.step.task.action.kind, ActionKind::Assert | ActionKind::Fail),
        ErrorKind::TaskFailed => at.view.state.request().mocks.is_empty(),
        ErrorKind::MissingFile => {
            let is_full_path = failure.error.missing.as_deref().is_some_and(|name| name.starts_with('/'));
            is_full_path && doubts.asks_for_a_path
        }
        _ => false,
    }
}

/// The faulty expression, else the nearest thing to it that has a place.
pub(super) fn span_of(error: &Error) -> Option<Span> {
    error.place.as_ref().and_then(Place::span).or_else(|| error.chain.iter().find_map(|step| step.set_at.clone()))
}

impl Check for Failures<'_> {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        if let Event::Block { host, section, doubts } = event {
            self.rescues.enter(*host, *section, *doubts);
        }
        let Event::Failed(failure) = event else { return Ok(()) };
        let passed_on = self.rescues.passed_on_by(failure);
        if let Some(at) = failure.at.filter(|_| !passed_on.is_empty()) {
            for caught in passed_on {
                if failure.handling == Handling::Rescued {
                    self.rescues.catch(at.host, caught, failure.doubts);
                } else if caught.severity == Severity::Error {
                    findings.unrescue(caught.rule, caught.span);
                }
            }
            return Ok(());
        }
        if is_on_the_bad_path(failure) {
            return Ok(());
        }
        let span = span_of(failure.error).or_else(|| Some(failure.at?.step.task.action.name.span.clone()));
        let explanation = Explanation::new(failure);
        let rule = rule_of(failure.error.kind);
        let mut severity = Severity::Warning;
        match (failure.handling, failure.at) {
            (Handling::Fatal, _) => severity = self.severity(failure, &explanation, span.as_ref()),
            (Handling::Rescued, Some(at)) => {
                let unless_rescued = self.severity(failure, &explanation, span.as_ref());
                let caught = Caught { rule, span: span.clone(), severity: unless_rescued };
                self.rescues.catch(at.host, caught, failure.doubts);
                span.iter().for_each(|span| findings.need_words(rule, span));
            }
            _ => {}
        }
        findings.report(rule, severity, span.as_ref(), failure.at, || explanation.draft());
        Ok(())
    }
}

/// An error that no task was running at.
pub(super) fn plain_draft(error: &Error) -> Draft {
    Draft { help: error.help.clone(), ..Draft::new(&error.message) }
}

pub(super) fn finding(failure: &TaskFailure<'_>, files: &Files) -> Finding {
    let (rule, span) = (rule_of(failure.error.kind), span_of(failure.error));
    let mut finding = Explanation::new(failure).draft().into_finding(rule.name, Severity::Error, span.as_ref(), files);
    if let Some(view) = failure.view {
        crate::secrets::Guard::protect_answer(&mut finding, view, failure.at);
    }
    finding
}

/// Why the job could not be done.
pub fn refusal(error: &Error, files: &Files) -> Refusal {
    let finding =
        plain_draft(error).into_finding(rule_of(error.kind).name, Severity::Error, span_of(error).as_ref(), files);
    Refusal { finding: Box::new(finding) }
}
