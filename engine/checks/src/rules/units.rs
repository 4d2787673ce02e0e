//! `missing-instance`: a task starts one of systemd's template units.

use kjinja_core::source::Result;
use kjinja_products::systemd;
use kjinja_project::playbooks::Key;
use kjinja_run::executor::{ActionCall, Event};

use super::cause::UserValue;
use super::{Check, Draft, Findings, Rule};
use crate::report::Severity;

pub(super) static RULE: Rule = Rule {
    name: "missing-instance",
    about: "A task starts a systemd template unit, such as `app@.service`, without naming an instance.",
    page: include_str!("missing-instance.md"),
};

pub(super) struct StartedUnits;

impl Check for StartedUnits {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        let Some((argument, unit)) = started_template(call) else { return Ok(()) };
        let is_unusual = at.view.doubts().is_some_and(|doubts| doubts.is_usual == Some(false));
        let is_tolerated = at.step.flag(at.view, Key::IgnoreErrors) || !at.step.task.failed_when.is_empty();
        let severity = if is_unusual || is_tolerated { Severity::Warning } else { Severity::Error };
        let span = at.step.task.action.arg_span(argument);
        findings.report(&RULE, severity, Some(span), Some(at), || Draft {
            help: Some(format!("start an instance of it, such as `{}`", unit.replacen('@', "@main", 1))),
            cause: UserValue::behind(span.text(), at).filter(|_| span.text().contains("{{")),
            ..Draft::new(format!("`{unit}` is a template unit, which systemd cannot start without an instance name"))
        });
        Ok(())
    }
}

/// The argument, and the unit that it names.
fn started_template(call: &ActionCall) -> Option<(&'static str, String)> {
    let first_of =
        |names: &[&'static str]| names.iter().find_map(|&name| Some((name, call.args.field(name)?.as_str()?)));
    match &*call.module {
        "systemd" | "systemd_service" | "service" => {
            let (argument, unit) = first_of(&["name", "service", "unit"])?;
            let (_, state) = first_of(&["state"])?;
            let is_started = matches!(state, "started" | "restarted" | "reloaded");
            (is_started && systemd::lacks_instance(unit)).then(|| (argument, unit.to_owned()))
        }
        "command" | "shell" => {
            let (argument, command) = first_of(&["_raw_params", "cmd"])?;
            Some((argument, systemd::template_started_by(command)?))
        }
        _ => None,
    }
}
