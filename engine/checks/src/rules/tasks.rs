//! Lists each task as it ends: for `trace`, and for reports that ask for them.

use kjinja_core::source::{BYTES_PER_STEP, Error, Result};
use kjinja_jinja::jinja::Rendered;
use kjinja_plugins::LookupHost;
use kjinja_project::playbooks::ActionKind;
use kjinja_run::Status;
use kjinja_run::executor::{ActionCall, Event, Moment, Repetition};

use super::findings::task_place;
use super::{Check, Ending, Findings, files};
use crate::report::{self, Report, TaskRun};
use crate::secrets::Guard;

fn task_run(at: Moment<'_>, status: Status, calls: Vec<report::Call>, error: Option<&Error>) -> TaskRun {
    TaskRun {
        host: at.view.state.host_name(at.host).to_string(),
        task: task_place(&at.step.task, at.view.files()),
        role: at.step.frame.role_name().map(str::to_owned),
        action: at.step.task.action.short_name.to_string(),
        status,
        calls,
        error: error.map(|error| Guard::shown_error(error, at)),
    }
}

/// Hands over what Ansible's own output would list.
pub(super) struct TraceWriter<'a>(pub &'a mut dyn FnMut(TaskRun));

impl Check for TraceWriter<'_> {
    fn repetition(&self) -> Repetition {
        Repetition::WithCalls
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        let &Event::Finished { at, status, calls, error } = event else { return Ok(()) };
        let shows_secrets = at.view.state.request().show_secrets;
        let call = |call: &ActionCall| {
            let mut args = if shows_secrets { call.args.to_exact_json() } else { call.shown_args().to_exact_json() };
            if let Some(args) = args.as_object_mut() {
                args.retain(|name, _| !name.starts_with('_') || name == "_raw_params");
            }
            let text = |rendered: &Rendered| {
                if shows_secrets { rendered.text.clone() } else { files::without_secrets(rendered) }
            };
            report::Call { args, content: call.output.as_ref().map(|output| text(&output.rendered)) }
        };
        let is_quiet = matches!(at.step.task.action.kind, ActionKind::GatherFacts | ActionKind::ValidateArguments);
        if matches!(status, Status::Failed | Status::Ignored) {
            self.0(task_run(at, status, Vec::new(), error));
        } else if let Some(first) = calls.first().filter(|_| !is_quiet) {
            self.0(TaskRun {
                action: first.module.to_string(),
                ..task_run(at, Status::Ok, calls.iter().map(call).collect(), None)
            });
        }
        Ok(())
    }
}

/// Fills [`Report::tasks`].
#[derive(Default)]
pub(super) struct Kept(Vec<TaskRun>);

impl Check for Kept {
    fn repetition(&self) -> Repetition {
        Repetition::WithCalls
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        let &Event::Finished { at, status, calls, error } = event else { return Ok(()) };
        for call in calls {
            let content = call.output.as_ref().map_or(0, |output| output.rendered.text.len());
            at.view.state.keep_for_report(at.host, content + call.args.holds().weight() * BYTES_PER_STEP)?;
        }
        let call = |call: &ActionCall| {
            let args = call.shown_args().to_json();
            report::Call { args, content: call.output.as_ref().map(|output| files::shown(&output.rendered, at)) }
        };
        self.0.push(task_run(at, status, calls.iter().map(call).collect(), error));
        Ok(())
    }

    fn finish(&mut self, _: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        report.tasks = std::mem::take(&mut self.0);
        Ok(())
    }
}
