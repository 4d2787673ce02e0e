//! Answers `eval`, `explain` and `render FILE` from inside the run.

use kjinja_core::source::{Error, ErrorKind, File, Files, Result, Snippet, Span};
use kjinja_core::value::{Map, Name, Pending, Rung, Undefined, Value};
use kjinja_jinja::templating;
use kjinja_plugins::LookupHost;
use kjinja_project::inventory::HostId;
use kjinja_run::executor::{Event, Handling, Moment, TaskFailure};
use kjinja_run::vars::{Taint, TemplateVariables, View, Write};
use kjinja_run::{Question, RunState, Subject};

use super::findings::{SECRET, location, task_place};
use super::{Check, Ending, Findings, failure, files};
use crate::report::{Answer, Origin, Report};

/// How far back the variables that a value was built from are followed.
const DEEPEST: usize = 4;

/// How well the place of an answer fits the question. A later answer replaces one that fits no better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    FailedAtEnd,
    AtEnd,
    BeforeTask,
    /// Only the first answer of this kind counts.
    InTask,
}

pub(super) struct Asking {
    question: Question,
    host: HostId,
    /// The absolute path of a template that is asked for.
    template: Option<String>,
    best: Option<(Fit, Answer)>,
}

impl Asking {
    pub fn new(question: &Question, state: &RunState) -> Result<Self> {
        let (inventory, files) = (state.inventory(), state.files());
        let host = match &question.host {
            None => inventory.hosts().next().unwrap_or(inventory.localhost()),
            Some(name) => inventory.find(name).ok_or_else(|| {
                let mut error = Error::new(ErrorKind::Usage, format!("the inventory has no host `{name}`"));
                error.help = inventory.nearest_name(name).map(|meant| format!("did you mean `{meant}`?"));
                error
            })?,
        };
        let template = if let Subject::Template(file) = &question.subject { Some(files.absolute(file)) } else { None };
        if let Some(file) = &template {
            files.allow(file);
            files.read(file)?;
        }
        Ok(Self { question: question.clone(), host, template, best: None })
    }

    fn names_task(&self, at: Moment<'_>) -> bool {
        let Some(wanted) = &self.question.task else { return false };
        let place = task_place(&at.step.task, at.view.files());
        match wanted.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<usize>().ok()?))) {
            Some((file, line)) => {
                let span = &at.step.task.span;
                let lines = place.line..=span.file.line_of(span.start as usize + span.text().trim_end().len());
                lines.contains(&line) && *span.file.path == at.view.files().absolute(file)
            }
            None => place.name == *wanted || glob::Pattern::new(wanted).is_ok_and(|glob| glob.matches(&place.name)),
        }
    }

    fn is_open_to(&self, fit: Fit) -> bool {
        self.best.as_ref().is_none_or(|(best, _)| *best < fit || (*best == fit && fit <= Fit::AtEnd))
    }

    fn keep(&mut self, fit: Fit, answer: Answer, at: Option<Moment<'_>>) {
        let fit = if fit == Fit::AtEnd && answer.failure.is_some() { Fit::FailedAtEnd } else { fit };
        if self.is_open_to(fit) {
            self.best = Some((fit, Answer { task: at.map(|at| task_place(&at.step.task, at.view.files())), ..answer }));
        }
    }

    fn ask(&mut self, fit: Fit, view: &View, at: Option<Moment<'_>>) -> Result<()> {
        if !self.is_open_to(fit) {
            return Ok(());
        }
        let mut answer = Answer::default();
        let ((outcome, taint), reads) = view.reads_during(|| view.tainted(|| self.evaluate(view, &mut answer)));
        view.take_effects();
        match outcome {
            Ok(value) => {
                answer.doubt = value
                    .first_unknown()
                    .map(|unknown| format!("it hangs on `{}`, which only a real run can tell", unknown.cause.label));
                answer.value = shown(&value, self.template.is_none() && taint.has(Taint::SECRET));
            }
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => {
                let failure =
                    TaskFailure { error: &error, at, view: Some(view), handling: Handling::Fatal, doubts: None };
                answer.failure = Some(failure::finding(&failure, view.files()));
            }
        }
        let reads =
            if let Subject::Variable(name) = &self.question.subject { reads_of(view, Name::new(name)) } else { reads };
        if self.template.is_none() {
            add_sources(view, &reads, 0, &mut answer.built_from);
        }
        self.keep(fit, answer, at);
        Ok(())
    }

    fn evaluate(&self, view: &View, answer: &mut Answer) -> Result<Value> {
        match &self.question.subject {
            Subject::Variable(name) => {
                let name = Name::new(name);
                let files = view.state.files();
                answer.definitions =
                    view.definitions(name).iter().map(|write| written_origin(name, write, files)).collect();
                let value = view.get(&name.text())?.unwrap_or_else(|| Undefined::Variable { name, at: None }.into());
                kjinja_core::value::ops::materialize(value.defined()?)
            }
            Subject::Expression(text) => {
                let file = File::new("expression", text);
                let snippet = Snippet::new(text.as_str(), Some(Span::whole(&file)));
                let is_template = kjinja_core::value::has_template_markers(text) && text.trim_start().starts_with('{');
                let value = if is_template {
                    templating::string(&snippet, view)?
                } else {
                    templating::expression(&snippet, view)?
                };
                value.wholly_defined()?;
                kjinja_core::value::ops::materialize(&value)
            }
            Subject::Template(src) => {
                let variables = TemplateVariables { src, dest: None, more: &Map::default() };
                let (_, rendered) =
                    view.render(self.template.as_deref().unwrap_or(src), &variables, &Map::default())?;
                Ok(files::without_secrets(&rendered).into())
            }
            _ => Err(Error::new(ErrorKind::Usage, "this kind of question has no answer")),
        }
    }
}

fn shown(value: &Value, is_secret: bool) -> serde_json::Value {
    if is_secret { SECRET.into() } else { value.to_json() }
}

pub(super) fn as_written(value: &Value) -> Value {
    match value {
        Value::Pending(pending) if matches!(**pending, Pending::Vault(..)) => SECRET.into(),
        Value::Pending(_) => value.as_written().unwrap_or_default().into(),
        Value::List(list) => list.iter().map(as_written).collect(),
        Value::Dict(dict) => Value::dict(dict.iter().map(|(key, entry)| (key.clone(), as_written(entry))).collect()),
        _ => value.clone(),
    }
}

/// A definition as it is written.
pub(super) fn written_origin(name: Name, write: &Write, files: &Files) -> Origin {
    let definition = &write.definition;
    let value = shown(&as_written(&definition.value), write.taint.has(Taint::SECRET));
    origin(files, name, definition.span.as_ref(), definition.rung, value)
}

fn origin(files: &Files, name: Name, span: Option<&Span>, rung: Rung, value: serde_json::Value) -> Origin {
    let place = span.map(|span| location(span, files));
    Origin { name: name.to_string(), place, precedence: rung.describe().to_owned(), value, depth: 0 }
}

/// The variables that a variable's own template reads.
fn reads_of(view: &View, name: Name) -> Vec<Name> {
    let Some(winner) = view.definitions(name).into_iter().next() else { return Vec::new() };
    view.reads_of(&winner.definition.value)
}

fn add_sources(view: &View, names: &[Name], depth: usize, origins: &mut Vec<Origin>) {
    for source in names.iter().filter_map(|name| view.source_named(*name)) {
        if matches!(source.value, Value::Object(_)) || origins.iter().any(|origin| *origin.name == *source.name.text())
        {
            continue;
        }
        let (span, rung) = source.definition.as_ref().map_or((None, Rung::Magic), |it| (it.span.as_ref(), it.rung));
        origins.push(Origin {
            depth,
            ..origin(view.files(), source.name, span, rung, shown(&source.value, source.is_secret))
        });
        if depth < DEEPEST {
            add_sources(view, &reads_of(view, source.name), depth + 1, origins);
        }
    }
}

impl Check for Asking {
    fn singles_out(&self, host: HostId, _: &RunState) -> bool {
        host == self.host
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        let is_anywhere = self.question.task.is_none();
        match *event {
            Event::Starting(at) if at.host == self.host && self.names_task(at) => {
                self.ask(Fit::BeforeTask, at.view, Some(at))
            }
            Event::Reached(at) if at.host == self.host && self.template.is_none() && self.names_task(at) => {
                self.ask(Fit::InTask, at.view, Some(at))
            }
            Event::Called { at, call } if at.host == self.host && (is_anywhere || self.names_task(at)) => {
                if let Some(output) =
                    call.output.as_ref().filter(|it| it.template.is_some() && it.template == self.template)
                {
                    self.keep(
                        Fit::InTask,
                        Answer { value: files::shown(&output.rendered, at).into(), ..Answer::default() },
                        Some(at),
                    );
                }
                Ok(())
            }
            Event::Failed(failure @ &TaskFailure { at: Some(at), .. }) if at.host == self.host => {
                if failure::span_of(failure.error)
                    .is_some_and(|span| Some(&*span.file.path) == self.template.as_deref())
                {
                    let failure = Some(failure::finding(failure, at.view.files()));
                    self.keep(Fit::InTask, Answer { failure, ..Answer::default() }, Some(at));
                }
                Ok(())
            }
            Event::PlayEnded { state, stack, hosts } if is_anywhere && hosts.contains(&self.host) => {
                self.ask(Fit::AtEnd, &View::in_play(state, self.host, stack), None)
            }
            _ => Ok(()),
        }
    }

    fn finish(&mut self, ending: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        let host = ending.state.host_name(self.host).to_string();
        let Some((_, answer)) = self.best.take() else {
            return Err(Error::new(
                ErrorKind::Usage,
                match &self.question.task {
                    Some(task) => format!("the run of `{host}` never gets to a task `{task}`"),
                    None => format!("no play runs on `{host}`"),
                },
            ));
        };
        report.answer = Some(Answer { host, ..answer });
        Ok(())
    }
}
