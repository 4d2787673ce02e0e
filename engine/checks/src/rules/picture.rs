//! Fills [`Report::picture`].

use indexmap::IndexMap;
use kjinja_core::source::{Error, Result, SECRET, Span};
use kjinja_core::value::Truth;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::Key;
use kjinja_run::executor::{Event, Moment, Repetition};
use kjinja_run::{RunState, Status};
use rustc_hash::FxBuildHasher;

use super::failure::span_of;
use super::findings::task_place;
use super::question::as_written;
use super::{Check, Ending, Findings};
use crate::picture::{ArgumentDetail, HostGroup, Picture, PictureTask, RunDetail};
use crate::report::{Call, Report};
use crate::secrets::{self, Guard};

/// Nobody reads more of one loop.
const MOST_CALLS: usize = 50;

type Runs = Vec<(u32, Option<Status>)>;

#[derive(Default)]
pub(super) struct Painter {
    tasks: IndexMap<Span, PictureTask, FxBuildHasher>,
    runs: IndexMap<HostId, Runs, FxBuildHasher>,
    is_unreachable: bool,
    detailed_host: Option<HostId>,
    running: RunDetail,
    details: Vec<RunDetail>,
}

impl Painter {
    pub fn new(state: &RunState) -> Self {
        let detailed_host = state.request().detailed_host.as_ref().and_then(|name| state.inventory().find(name));
        Self { detailed_host, ..Self::default() }
    }

    fn add_run(&mut self, at: Moment<'_>, status: Status) {
        let task = &at.step.task;
        let entry = self.tasks.entry(task.span.clone());
        let position = entry.index() as u32;
        entry.or_insert_with(|| PictureTask {
            task: task_place(task, at.view.state.files()),
            role: at.step.frame.role_name().map(str::to_owned),
            action: task.action.short_name.to_string(),
        });
        let is_reached = !std::mem::take(&mut self.is_unreachable);
        self.runs.entry(at.host).or_default().push((position, is_reached.then_some(status)));
    }

    fn see_detail(&mut self, event: &Event<'_>) {
        let is_detailed = |at: Moment<'_>| Some(at.host) == self.detailed_host;
        match *event {
            Event::Decided { at, condition, truth: Truth::No } if is_detailed(at) => {
                let is_secret = condition.span().is_some_and(|span| span.file.is_secret);
                self.running.skipped_by =
                    Some(if is_secret { SECRET.to_owned() } else { condition.as_written().to_text() });
            }
            Event::Called { at, call } if is_detailed(at) && self.running.calls.len() < MOST_CALLS => {
                self.running.calls.push(Call { args: call.shown_args().to_json(), content: None });
            }
            Event::Failed(failure)
                if let Some(at) = failure.at.filter(|at| is_detailed(*at))
                    && self.running.error.is_none() =>
            {
                self.running.error = Some(Guard::shown_error(failure.error, at));
                self.running.arguments = arguments(at, failure.error);
            }
            Event::Finished { at, status, .. } if is_detailed(at) => {
                self.running.skipped_by.take_if(|_| status != Status::Skipped);
                self.details.push(std::mem::take(&mut self.running));
            }
            _ => {}
        }
    }
}

/// Each by itself, since the task as a whole has none.
fn arguments(at: Moment<'_>, error: &Error) -> Vec<ArgumentDetail> {
    let task = &at.step.task;
    let is_unlogged = at.view.aside(|| at.step.flag(at.view, Key::NoLog)) || task.span.file.is_secret;
    let fault = span_of(error);
    let mut all = Vec::new();
    for (name, written) in task.action.args.as_dict().into_iter().flat_map(|args| args.iter()) {
        let name = name.to_text();
        let own = task.action.arg_span(&name);
        let holds_fault = fault
            .as_ref()
            .is_some_and(|it| it.file.path == own.file.path && own.start <= it.start && it.end <= own.end);
        let templated = at.view.template_unnoticed(written).filter(|(value, _)| value.wholly_defined().is_ok());
        let is_at_fault = holds_fault || templated.is_none();
        let (value, is_secret) = templated.unwrap_or_else(|| (as_written(written), false));
        let value =
            if is_secret || is_unlogged || secrets::is_password_like(&name) { SECRET.into() } else { value.to_json() };
        all.push(ArgumentDetail { name, value, is_at_fault });
    }
    all
}

impl Check for Painter {
    fn repetition(&self) -> Repetition {
        Repetition::WithStatus
    }

    fn singles_out(&self, host: HostId, _: &RunState) -> bool {
        Some(host) == self.detailed_host
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        match *event {
            Event::Unreachable(_) => self.is_unreachable = true,
            Event::Finished { at, status, .. } => self.add_run(at, status),
            _ => {}
        }
        self.see_detail(event);
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        let mut hosts_of: IndexMap<Runs, Vec<String>, FxBuildHasher> = IndexMap::default();
        for (host, runs) in self.runs.drain(..) {
            hosts_of.entry(runs).or_default().push(ending.state.host_name(host).to_string());
        }
        let mut groups = Vec::new();
        for (runs, hosts) in hosts_of {
            groups.push(HostGroup {
                hosts,
                runs: runs.into_iter().map(|(task, status)| (task as usize, status)).collect(),
            });
        }
        let tasks = self.tasks.drain(..).map(|(_, task)| task).collect();
        report.picture = Some(Picture { tasks, groups, details: std::mem::take(&mut self.details) });
        Ok(())
    }
}
