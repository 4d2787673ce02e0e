//! Searches a finding closely when its task has `no_log`, or has read a secret or a password.
//!
//! Only there is it safe to hide a text as short or as common as `root`. No rule needs to know of this: its words are
//! searched for the task's own values.

use std::ops::Range;

use kjinja_core::source::{Error, Files, Place, SECRET, Scrutiny, Secrecy, Secrets, Span, each_text, masked, path};
use kjinja_core::value::{Rung, Value};
use kjinja_jinja::jinja::StretchKind;
use kjinja_project::playbooks::{Key, Survey};
use kjinja_run::RunState;
use kjinja_run::executor::{ActionCall, Event, HiddenArguments, Moment};
use kjinja_run::vars::{Source, View};
use rustc_hash::FxHashMap;

use super::fields::{FieldKind, Masker};
use super::{excerpts, literals, passwords};
use crate::report::{Excerpt, Finding};

/// Projects put `no_log` on downloads for the sake of credentials. This rule hides those, and must show the address.
const SHOWS_ADDRESSES: &str = "forbidden-source";
/// A larger value is the inventory or the like, and not a password.
const HEAVIEST: usize = 10_000;

#[derive(Default)]
pub(crate) struct Guard {
    /// The last call of each task that had a secret, by the task's place.
    calls: FxHashMap<Span, ActionCall>,
}

/// What one finding must not show, besides the secrets of the whole run.
#[derive(Default)]
struct Sensitive {
    is_unlogged: bool,
    has_secret: bool,
    values: Secrets,
    passwords: Secrets,
    /// The names of the module and its arguments.
    names: String,
}

impl Guard {
    pub fn see(&mut self, event: &Event<'_>) {
        if let Event::Called { at, call } = event
            && call.is_secret
        {
            self.calls.insert(at.step.task.span.clone(), (*call).clone());
        }
    }

    /// `span` is the finding's place.
    pub fn protect(&self, finding: &mut Finding, span: Option<&Span>, at: Option<Moment<'_>>, files: &Files) {
        let mut sensitive =
            Sensitive { has_secret: span.is_some_and(|span| span.file.is_secret), ..Sensitive::default() };
        if let Some(at) = at {
            sensitive.is_unlogged = at.view.aside(|| at.step.flag(at.view, Key::NoLog));
            sensitive.add_reads(at.view);
            if sensitive.is_unlogged {
                sensitive.add_arguments(
                    &at.step.task.action.short_name,
                    &at.step.task.action.args,
                    &HiddenArguments::All,
                );
            }
            if let Some(call) = self.calls.get(&at.step.task.span) {
                sensitive.add_call(call);
            }
        } else if let Some(span) = span {
            for (task, call) in &self.calls {
                let template = call.output.as_ref().and_then(|output| output.template.as_deref());
                if holds(task, span) || template == Some(&span.file.path) {
                    sensitive.add_call(call);
                }
            }
        }
        sensitive.hide_in(finding, files);
    }

    /// For a finding of a question, which need not be at a task.
    pub fn protect_answer(finding: &mut Finding, view: &View, at: Option<Moment<'_>>) {
        if at.is_some() {
            return Self::default().protect(finding, None, at, view.state.files());
        }
        let mut sensitive = Sensitive::default();
        sensitive.add_reads(view);
        sensitive.hide_in(finding, view.state.files());
    }

    /// The message of a task's error, for a list of tasks. It evaluates nothing, so that asking for the list changes no run.
    pub fn shown_error(error: &Error, at: Moment<'_>) -> String {
        let state = &at.view.state;
        let is_trace = !state.mode().honours_no_log;
        if is_trace && state.request().show_secrets {
            return error.message.clone();
        }
        if !is_trace && at.step.flag(at.view, Key::NoLog) {
            return SECRET.to_owned();
        }
        if !at.view.has_read_secret() {
            return error.message.clone();
        }
        // A value that only `no_log` made secret is not known by its content.
        if !is_trace {
            return SECRET.to_owned();
        }
        let written = error.place.as_ref().and_then(Place::span).filter(|span| !span.file.is_secret);
        let found = state.files().secrets.find_beyond(&error.message, written.as_ref().map_or("", Span::text));
        masked(&error.message, &found)
    }

    /// Blanks the literal values in each excerpt of a `no_log` task, whichever finding shows it.
    pub fn blank_unlogged_tasks(&self, findings: &mut [Finding], state: &RunState, survey: &Survey) {
        if findings.is_empty() || state.request().ignore_no_log {
            return;
        }
        let mut tasks: Vec<&Span> = Vec::new();
        for task in &survey.tasks {
            let own = task.keywords.settings.iter().find(|(key, _)| *key == Key::NoLog);
            if own.map_or(state.config().no_log, |(_, setting)| kjinja_plugins::to_bool(&setting.value) == Some(true)) {
                tasks.push(&task.span);
            }
        }
        let unlogged = self.calls.iter().filter(|(_, call)| matches!(call.hidden, HiddenArguments::All));
        tasks.extend(unlogged.map(|(task, _)| task));
        let files = state.files();
        let mut lines = rustc_hash::FxHashSet::default();
        for task in tasks {
            let last = task.file.line_of(task.start as usize + task.text().trim_end().len());
            lines.extend((task.line()..=last).map(|line| (task.file.path.clone(), line)));
        }
        for finding in findings.iter_mut().filter(|finding| finding.rule != SHOWS_ADDRESSES) {
            for excerpt in &mut finding.excerpts {
                if lines.contains(&(files.absolute(&excerpt.place.file).into(), excerpt.place.line)) {
                    blank_literals(excerpt, files);
                }
            }
        }
    }
}

fn holds(outer: &Span, inner: &Span) -> bool {
    outer.file.path == inner.file.path && outer.range().contains(&inner.range().start)
}

fn blank_literals(excerpt: &mut Excerpt, files: &Files) {
    let before = excerpts::text_before(excerpt, files);
    let literals = literals::in_task(&excerpt.text, &before, &excerpts::mark(excerpt));
    excerpts::mask(excerpt, &literals);
}

impl Sensitive {
    fn add(&self, value: &Value) {
        each_text(value, &mut |text, secrecy| {
            if secrecy == Secrecy::Value {
                self.values.add(text, secrecy);
            }
        });
    }

    fn add_reads(&mut self, view: &View) {
        self.has_secret |= view.has_read_secret();
        let is_set = |source: &Source| {
            source.definition.as_ref().is_some_and(|it| !matches!(it.rung, Rung::Magic | Rung::Facts))
        };
        for source in view.sources_behind() {
            if source.value.holds().weight() > HEAVIEST {
                continue;
            }
            passwords::collect(&source.name.text(), &source.value, &self.passwords);
            if source.is_secret || (self.is_unlogged && is_set(&source)) {
                self.add(&source.value);
            }
        }
    }

    fn add_arguments(&mut self, module: &str, args: &Value, hidden: &HiddenArguments) {
        self.names += &format!(" {module}");
        for (name, value) in args.as_dict().into_iter().flat_map(|args| args.iter()) {
            let name = name.to_text();
            // A template's words are the names of variables.
            if hidden.has(&name) && !matches!(value, Value::Pending(_)) {
                self.add(value);
            }
            self.names += &format!(" {name}");
        }
    }

    fn add_call(&mut self, call: &ActionCall) {
        self.has_secret = true;
        self.is_unlogged |= matches!(call.hidden, HiddenArguments::All);
        self.add_arguments(&call.module, &call.args, &call.hidden);
        let Some(output) = &call.output else { return };
        for stretch in &output.rendered.stretches {
            let is_hidden = match stretch.kind {
                StretchKind::Secret => true,
                StretchKind::Printed(_) => self.is_unlogged,
                _ => false,
            };
            if is_hidden {
                self.values.add(&output.rendered.text[stretch.range.clone()], Secrecy::Value);
            }
        }
    }

    fn hide_in(mut self, finding: &mut Finding, files: &Files) {
        if finding.rule == SHOWS_ADDRESSES {
            self.is_unlogged = false;
            self.values = Secrets::default();
        }
        if !self.is_unlogged && !self.has_secret && self.passwords.is_empty() {
            return;
        }
        // What the excerpts show of the project is no secret in the words around them either.
        let mut written = self.names.clone();
        for excerpt in &mut finding.excerpts {
            if excerpts::source_file(excerpt, files).is_none() {
                let whole = Range { start: 0, end: excerpt.text.len() };
                let found = if self.is_unlogged { vec![whole] } else { self.find(&excerpt.text, "", files) };
                excerpts::mask(excerpt, &found);
                continue;
            }
            let file = &excerpt.place.file;
            let is_template = path::extension(file) == Some("j2") || file.contains("templates/");
            if self.is_unlogged && !is_template {
                blank_literals(excerpt, files);
            }
            let passwords = passwords::in_source(&excerpt.text, &excerpts::text_before(excerpt, files));
            written += &format!("\n{}", masked(&excerpt.text, &passwords));
        }
        if self.is_unlogged {
            finding.message = masked(&finding.message, &computed_names(finding, files));
        }
        let sources: Vec<_> = finding.excerpts.iter_mut().map(|excerpt| std::mem::take(&mut excerpt.text)).collect();
        let find =
            |text: &str, kind| if kind == FieldKind::Name { Vec::new() } else { self.find(text, &written, files) };
        match Masker(&find).apply(finding.clone()) {
            Ok(shown) => *finding = shown,
            Err(_) => {
                *finding = Finding { message: SECRET.to_owned(), place: finding.place.clone(), ..Finding::default() }
            }
        }
        for (excerpt, text) in finding.excerpts.iter_mut().zip(sources) {
            excerpt.text = text;
        }
    }

    fn find(&self, text: &str, written: &str, files: &Files) -> Vec<Range<usize>> {
        let mut found = self.values.find_beyond(text, written);
        found.extend(self.passwords.find(text, Scrutiny::Text));
        if self.has_secret {
            found.extend(files.secrets.find_beyond(text, written));
        }
        // The place that a value is from may have a word in common with it.
        found.retain(|range| !is_in_a_place(text, range, files));
        Secrets::joined(found)
    }
}

/// Whether a range is part of `FILE:LINE`, for one of the project's files.
fn is_in_a_place(text: &str, range: &Range<usize>, files: &Files) -> bool {
    let start = text[..range.start].rfind([' ', '(', '`']).map_or(0, |at| at + 1);
    let word = text[start..].split([' ', ')', '`', ',']).next().unwrap_or_default();
    let is_within = range.end <= start + word.len();
    is_within && word.rsplit_once(':').is_some_and(|(file, _)| files.is_file(&files.absolute(file)))
}

/// What a failure's message has in backticks that no file of the project has: the task has computed it.
fn computed_names(finding: &Finding, files: &Files) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !matches!(&*finding.rule, "undefined-variable" | "undefined-attribute" | "missing-file" | "wrong-value") {
        return found;
    }
    let mut start = 0;
    for (index, piece) in finding.message.split('`').enumerate() {
        if index % 2 == 1 && !piece.contains(SECRET) && !files.secrets.is_public(piece) {
            found.push(start..start + piece.len());
        }
        start += piece.len() + 1;
    }
    found
}
