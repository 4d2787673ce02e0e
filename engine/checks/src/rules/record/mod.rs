//! Fills [`Report::record`]: each call that acts on a host, and the variables behind it.

mod arguments;
mod places;
mod variables;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Result, SECRET, Span};
use kjinja_core::value::{Name, Value};
use kjinja_project::playbooks::{ActionKind, Key};
use kjinja_run::executor::{ActionCall, Event, Moment, Repetition};
use rustc_hash::FxHashMap;

use self::arguments::RecordedArguments;
use self::variables::{ReadNames, VariableTable};
use super::findings::task_place;
use super::output::cluster::sent;
use super::{Check, Ending, Findings, files};
use crate::record::{HostCalls, Record, RecordedCall, SentText};
use crate::report::{Report, TaskPlace};
use crate::secrets;

/// The call that stands for the `environment` of a host's tasks.
const ENVIRONMENT: &str = "environment";

fn digest_of(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

struct KeptCall {
    call: RecordedCall,
    reads: ReadNames,
    includes: Vec<Span>,
    is_unlogged: bool,
}

#[derive(Default)]
pub(super) struct Recorder {
    /// By a digest of the task and of all that it is given.
    calls: IndexMap<u64, KeptCall>,
    by_host: IndexMap<Rc<str>, Vec<usize>>,
    variables: VariableTable,
    /// What each include has read, by its place.
    includes: FxHashMap<Span, Vec<ReadNames>>,
}

impl Recorder {
    fn add_call(&mut self, at: Moment<'_>, call: &ActionCall) -> Result<()> {
        let task = &at.step.task;
        let arguments = RecordedArguments::of(at, call);
        let key = digest_of((&task.span, arguments.digest, arguments.writes.as_ref().map(|it| it.digest)));
        if !self.calls.contains_key(&key) {
            let manifest = sent::piped(at, call)
                .map(|sent| SentText { content: files::shown(&sent.file.rendered, at), dest: sent.file.dest });
            let recorded = RecordedCall {
                task: task_place(task, at.view.state.files()),
                action: call.module.to_string(),
                args: arguments.shown(at, call),
                digest: arguments.digest,
                writes: arguments.writes,
                manifest,
                notifies: call.notices.clone(),
                ..RecordedCall::default()
            };
            at.view.state.keep_for_report(at.host, kjinja_jinja::jinja::text_size(&call.args))?;
            places::each_fed(at, call, &mut |name, place| self.variables.note_place(name, place));
            let reads = self.variables.read_at(at);
            self.keep(key, recorded, reads, at);
        }
        let position = self.calls.get_index_of(&key).unwrap_or_default();
        self.by_host.entry(call.target.clone()).or_default().push(position);
        Ok(())
    }

    /// A proxy setting reaches every task, so each distinct `environment` is listed once, as if it were a task.
    fn add_environment(&mut self, at: Moment<'_>, host: &Rc<str>) {
        let Some((environment, is_secret)) = at.step.environment(at.view) else { return };
        let digest = digest_of(arguments::portable(&environment.to_json().to_string(), at));
        if !self.calls.contains_key(&digest) {
            let is_hidden = is_secret || at.step.flag(at.view, Key::NoLog);
            let recorded = RecordedCall {
                task: TaskPlace { name: "the environment of tasks".to_owned(), ..TaskPlace::default() },
                action: ENVIRONMENT.to_owned(),
                args: if is_hidden { SECRET.into() } else { secrets::without_passwords(environment.to_json()) },
                digest,
                ..RecordedCall::default()
            };
            let reads = self.variables.behind(at.step.environment_reads(at.view), at);
            self.keep(digest, recorded, reads, at);
        }
        let position = self.calls.get_index_of(&digest).unwrap_or_default();
        let calls = self.by_host.entry(host.clone()).or_default();
        if !calls.contains(&position) {
            calls.push(position);
        }
    }

    fn keep(&mut self, key: u64, call: RecordedCall, reads: ReadNames, at: Moment<'_>) {
        let includes = at.step.frame.links().map(|link| link.span.clone()).collect();
        let is_unlogged = at.view.aside(|| at.step.flag(at.view, Key::NoLog));
        self.calls.insert(key, KeptCall { call, reads, includes, is_unlogged });
    }

    fn note_setter(&mut self, at: Moment<'_>, names: impl Iterator<Item = Name>) {
        let reads = self.variables.read_at(at);
        for name in names {
            self.variables.note_made_from(name, &reads);
        }
    }
}

impl Check for Recorder {
    fn repetition(&self) -> Repetition {
        Repetition::WithCalls
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        match *event {
            Event::Called { at, call } => match at.step.task.action.kind {
                ActionKind::Module | ActionKind::Template | ActionKind::Pause => {
                    self.add_call(at, call)?;
                    self.add_environment(at, &call.target);
                }
                ActionKind::SetFact => {
                    let keys = call.args.as_dict().into_iter().flat_map(|args| args.keys());
                    self.note_setter(at, keys.filter_map(Value::as_str).map(Name::new));
                }
                _ => {}
            },
            Event::Finished { at, .. } if at.step.task.action.kind.is_inclusion() => {
                let reads = self.variables.read_at(at);
                let known = self.includes.entry(at.step.task.span.clone()).or_default();
                if !known.iter().any(|other| Rc::ptr_eq(other, &reads)) {
                    known.push(reads);
                }
            }
            Event::Finished { at, .. } if let Some(name) = at.step.task.register => {
                self.note_setter(at, std::iter::once(name));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        self.variables.add_definitions(ending, &mut self.by_host)?;
        let mut calls = Vec::new();
        let mut unlogged = Vec::new();
        for KeptCall { mut call, reads, includes, is_unlogged } in std::mem::take(&mut self.calls).into_values() {
            let of_includes = includes.iter().filter_map(|span| self.includes.get(span)).flatten();
            call.reads = self.variables.positions(&reads);
            call.further_reads = self.variables.further_positions(&reads, of_includes);
            if is_unlogged {
                unlogged.extend(&call.reads);
            }
            calls.push(call);
        }
        let variables = std::mem::take(&mut self.variables).into_variables(&unlogged, &calls);
        let by_host = self.by_host.drain(..).map(|(host, calls)| HostCalls { host: host.to_string(), calls }).collect();
        report.record = Some(Record { calls, by_host, variables });
        Ok(())
    }
}
