//! `old-python`: a system's own Python is older than the version of Ansible runs modules on.

use kjinja_core::source::Span;
use kjinja_core::value::Name;
use kjinja_project::playbooks::ActionKind;
use kjinja_run::executor::Moment;

use crate::report::Severity;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "old-python",
    about: "A host's system comes with a Python that is too old for this version of Ansible.",
    page: include_str!("pages/old-python.md"),
};

pub(super) fn check(at: Moment<'_>, findings: &mut Findings) {
    let (task, state) = (&at.step.task, &at.view.state);
    if !matches!(task.action.kind, ActionKind::GatherFacts | ActionKind::Setup) {
        return;
    }
    let Some((system, python)) = state.machines().python_of(at.host) else { return };
    let numbers: Vec<u32> = python.split('.').filter_map(|number| number.parse().ok()).collect();
    let [major, minor, ..] = numbers[..] else { return };
    let supported = state.config().dialect.oldest_pythons();
    if supported.iter().any(|oldest| oldest[0] == major && oldest[1] <= minor)
        || at.view.winner(Name::new("ansible_python_interpreter")).is_some()
    {
        return;
    }
    let Some([oldest_major, oldest_minor]) = supported.last() else { return };
    let first_line = Span::new(&task.span.file, task.span.file.line_range(task.span.line()));
    findings.report(&RULE, Severity::Warning, Some(&first_line), Some(at), || Draft {
        help: Some(format!(
            "install Python {oldest_major}.{oldest_minor} or later there, and name it in `ansible_python_interpreter`"
        )),
        ..Draft::new(format!(
            "{system} comes with Python {major}.{minor}, on which Ansible {} runs no module",
            state.config().version
        ))
    });
}
