//! Collects findings: one for each cause, which is a rule and a place, with all of its hosts.

use indexmap::IndexMap;
pub use kjinja_core::source::SECRET;
use kjinja_core::source::{Files, Span, identifiers};
use kjinja_core::value::Value;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::Task;
use kjinja_run::RunState;
use kjinja_run::executor::{Moment, Notes};
use rustc_hash::FxHashSet;

use super::cause::UserValue;
use crate::report::{Excerpt, Finding, Location, Note, Severity, TaskPlace, VariablePlace};

/// Lines of source that one excerpt shows at most.
const EXCERPT_LINES: usize = 6;

pub struct Rule {
    pub name: &'static str,
    /// One line.
    pub about: &'static str,
    /// Markdown without a title: the harm, a bad example, and the repair.
    pub page: &'static str,
}

/// The words of a finding. They are worked out once for each cause.
#[derive(Default)]
pub struct Draft {
    pub message: String,
    /// What to say at the faulty expression.
    pub label: String,
    /// Further places, each with what to say there.
    pub related: Vec<(Span, String)>,
    /// Lines that no file of the project holds, such as those of a rendered file.
    pub excerpts: Vec<Excerpt>,
    pub notes: Vec<Note>,
    pub help: Option<String>,
    /// The user's variable that is at fault. The finding leads with it, and merges with others that it causes.
    pub cause: Option<UserValue>,
    /// Whether it is only counted, if it is a warning without a cause. Never for a likely misspelling.
    pub may_fold: bool,
}

impl Draft {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn note(&mut self, heading: &str, text: impl Into<String>) {
        self.notes.push(Note { heading: heading.to_owned(), text: text.into() });
    }

    /// Shows the user's line, and the default that it hides.
    fn point_to(&mut self, cause: &UserValue, files: &Files) -> VariablePlace {
        if !self.related.iter().any(|(span, _)| *span == cause.span) {
            self.related.push((cause.span.clone(), format!("`{}` is set here", cause.name)));
        }
        if let Some(default) = cause.default.as_ref().and_then(|default| default.span.as_ref()) {
            self.note("default", format!("`{}` hides the one at {}", cause.name, file_and_line(default, files)));
        }
        let part = cause.part.as_deref().map(str::to_owned);
        VariablePlace { variable: cause.name.to_string(), part, place: location(&cause.span, files) }
    }

    pub fn into_finding(mut self, rule: &str, severity: Severity, span: Option<&Span>, files: &Files) -> Finding {
        let cause = self.cause.take().map(|cause| self.point_to(&cause, files));
        let marks = span
            .map(|span| (span, &self.label))
            .into_iter()
            .chain(self.related.iter().map(|(span, label)| (span, label)));
        let mut excerpts: Vec<_> = marks.filter_map(|(span, label)| excerpt(span, label, files)).collect();
        excerpts.extend(self.excerpts);
        // A baseline knows a finding that has no excerpt by its message, which must then stay as it is.
        if let Some(cause) = &cause
            && span.is_some_and(|span| !span.file.is_secret)
            && !identifiers(&self.message).any(|word| word == cause.variable)
        {
            self.message = cause.lead_in() + &self.message;
        }
        Finding {
            rule: rule.to_owned(),
            severity,
            message: self.message,
            place: span.map(|span| location(span, files)).unwrap_or_default(),
            excerpts,
            notes: self.notes,
            help: self.help,
            folded: self.may_fold && severity == Severity::Warning && cause.is_none(),
            cause,
            ..Finding::default()
        }
    }
}

/// A rule's name and a place.
type FindingKey = (&'static str, Option<Span>);

pub struct Findings {
    pub(super) state: RunState,
    pub(super) notes: Notes,
    /// Each rule and place where a warning would be no news. It gets no words, and is left out in the end.
    pub(super) known_warnings: Vec<(String, Location)>,
    pub(super) guard: crate::secrets::Guard,
    causes: IndexMap<FindingKey, (Finding, FxHashSet<HostId>)>,
}

impl Findings {
    pub(super) fn new(state: &RunState) -> Self {
        Self {
            state: state.clone(),
            notes: Notes::None,
            known_warnings: Vec::new(),
            guard: Default::default(),
            causes: IndexMap::new(),
        }
    }

    /// For whatever keeps something for the running task's own host, so that this run stands for that on no other.
    pub(super) fn note_for_host(&mut self) {
        self.notes = self.notes.max(Notes::ForHost);
    }

    pub fn any_of(&self, rule: &Rule) -> bool {
        self.causes.keys().any(|(name, _)| *name == rule.name)
    }

    /// Whether some rule has a finding that overlaps this place.
    pub fn any_at(&self, span: &Span) -> bool {
        self.causes.keys().any(|(_, other)| other.as_ref().is_some_and(|other| overlap(span, other)))
    }

    /// Adds a finding, or this host to the one that the cause has. The most severe occurrence gives the words.
    pub fn report(
        &mut self,
        rule: &'static Rule,
        severity: Severity,
        span: Option<&Span>,
        at: Option<Moment<'_>>,
        describe: impl FnOnce() -> Draft,
    ) {
        let (files, key) = (self.state.files(), (rule.name, span.cloned()));
        if severity == Severity::Warning && span.is_some_and(|span| self.known_warning(rule, span).is_some()) {
            self.causes
                .entry(key)
                .or_insert_with(|| (Finding { severity, ..Finding::default() }, FxHashSet::default()));
            return;
        }
        self.notes = Notes::Finding;
        if self.causes.get(&key).is_none_or(|(finding, _)| finding.severity < severity) {
            let mut draft = describe();
            if let Some(chain) = at.and_then(|at| include_chain(at, files)) {
                draft.note("from", chain);
            }
            let task = at.map(|at| task_place(&at.step.task, files));
            let mut finding = Finding { task, ..draft.into_finding(rule.name, severity, span, files) };
            self.guard.protect(&mut finding, span, at, files);
            self.causes.insert(key.clone(), (finding, FxHashSet::default()));
        }
        if let (Some(at), Some((finding, hosts))) = (at, self.causes.get_mut(&key))
            && finding.severity == severity
            && hosts.insert(at.host)
        {
            finding.hosts.push(self.state.host_name(at.host).to_string());
        }
    }

    fn known_warning(&self, rule: &Rule, span: &Span) -> Option<usize> {
        let line = span.line();
        let is_here = |place: &Location| place.line == line && *place == location(span, self.state.files());
        self.known_warnings.iter().position(|(name, place)| name == rule.name && is_here(place))
    }

    /// For a warning that may yet become an error.
    pub(super) fn need_words(&mut self, rule: &'static Rule, span: &Span) {
        if let Some(position) = self.known_warning(rule, span) {
            self.known_warnings.swap_remove(position);
            self.causes.retain(|key, (finding, _)| *key != (rule.name, Some(span.clone())) || has_words(finding));
        }
    }

    /// Treats the findings of an undefined name at these places as a misspelling. Tells whether there are any.
    pub(super) fn mark_misspelling(&mut self, places: &[Span], name: &str, meant: &str) -> bool {
        let mut has_any = false;
        for ((_, span), (finding, _)) in &mut self.causes {
            let is_there = span.as_ref().is_some_and(|span| places.iter().any(|place| overlap(span, place)));
            if is_there && identifiers(&finding.message).any(|word| word == name) {
                finding.folded = false;
                finding.help.get_or_insert_with(|| format!("did you mean `{meant}`?"));
                has_any = true;
            }
        }
        has_any
    }

    /// Adds to a finding what was learnt after its first occurrence.
    pub(super) fn add_note(&mut self, rule: &'static Rule, span: &Span, note: Note) {
        if let Some((finding, _)) = self.causes.get_mut(&(rule.name, Some(span.clone()))) {
            finding.notes.push(note);
        }
    }

    /// Makes an error of a failure that was reported as rescued, since its `rescue` fails again.
    pub(super) fn unrescue(&mut self, rule: &'static Rule, span: Option<Span>) {
        let Some((finding, _)) = self.causes.get_mut(&(rule.name, span)) else { return };
        finding.severity = Severity::Error;
        finding.folded = false;
        for note in finding.notes.iter_mut().filter(|note| note.heading == "rescued") {
            *note = Note::new("not rescued", "a `rescue` catches this failure, and then fails itself");
        }
    }

    pub(super) fn into_vec(self) -> Vec<Finding> {
        self.causes.into_values().map(|(finding, _)| finding).filter(has_words).collect()
    }
}

fn has_words(finding: &Finding) -> bool {
    !finding.rule.is_empty()
}

fn overlap(one: &Span, other: &Span) -> bool {
    one.file.path == other.file.path && one.start <= other.end && other.start <= one.end
}

/// The includes, roles and imports that led to a task, innermost first.
fn include_chain(at: Moment<'_>, files: &Files) -> Option<String> {
    let links = at.step.frame.links().filter(|link| link.span.file.path.starts_with('/'));
    let places: indexmap::IndexSet<_> = links.map(|link| file_and_line(&link.span, files)).collect();
    (!places.is_empty()).then(|| Vec::from_iter(places).join(" <- "))
}

pub fn file_and_line(span: &Span, files: &Files) -> String {
    match span.file.path.starts_with('/') {
        true => format!("{}:{}", files.display(&span.file.path), span.line()),
        false => span.file.path.to_string(),
    }
}

pub fn task_place(task: &Task, files: &Files) -> TaskPlace {
    TaskPlace { file: files.display(&task.span.file.path), line: task.span.line(), name: task.title().to_owned() }
}

pub fn location(span: &Span, files: &Files) -> Location {
    let end = span.start as usize + span.text().trim_end().len();
    let end = Span::new(&span.file, end..end);
    let file = files.display(&span.file.path);
    Location { file, line: span.line(), column: span.column(), end_line: end.line(), end_column: end.column() }
}

fn excerpt(span: &Span, label: &str, files: &Files) -> Option<Excerpt> {
    if span.file.is_secret || span.file.text.is_empty() {
        return None;
    }
    let mut place = location(span, files);
    if place.end_line >= place.line + EXCERPT_LINES {
        let first = span.file.line_range(place.line);
        place = location(&Span::new(&span.file, span.start as usize..first.end), files);
    }
    let lines = span.file.line_range(place.line).start..span.file.line_range(place.end_line).end;
    Some(Excerpt { place, text: span.file.text[lines].to_owned(), label: label.to_owned() })
}

/// A value as findings show it: JSON on one line, cut short if it is long.
pub fn preview(value: &Value) -> String {
    const LONGEST: usize = 100;
    let text = match value {
        Value::Object(_) | Value::Undefined(_) => return value.describe().to_owned(),
        _ if value.holds().weight() > 10_000 => return value.describe().to_owned(),
        _ => spaced_json(&value.to_json()),
    };
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

fn spaced_json(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Array(items) => {
            format!("[{}]", items.iter().map(spaced_json).collect::<Vec<_>>().join(", "))
        }
        serde_json::Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                format!("{}: {}", serde_json::Value::from(key.as_str()), spaced_json(value))
            };
            format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
