//! Puts a failure into words: the value, where it was set, the way there, and the fix.

use std::cell::OnceCell;
use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Place, identifiers, near_miss};
use kjinja_core::value::{Name, Rung, Value, literal};
use kjinja_plugins::LookupHost;
use kjinja_project::playbooks::{Key, Loop};
use kjinja_run::executor::{Handling, TaskFailure};
use kjinja_run::vars::{OnUndefined, Source, Taint, View, root_name};

use super::super::findings::{file_and_line, preview};
use super::blame::blame;
use super::{Draft, plain_draft};

/// How many of the variables that a failed assertion read are shown.
const VALUES_SHOWN: usize = 4;

pub(super) struct Explanation<'a> {
    failure: &'a TaskFailure<'a>,
    error: &'a Error,
    source: OnceCell<Option<Source>>,
    near_miss: OnceCell<Option<Rc<str>>>,
}

impl<'a> Explanation<'a> {
    pub fn new(failure: &'a TaskFailure<'a>) -> Self {
        Self { failure, error: failure.error, source: OnceCell::new(), near_miss: OnceCell::new() }
    }

    fn subject_text(&self) -> Option<&str> {
        self.error.subject_place.as_ref().or(self.error.place.as_ref()).map(Place::text)
    }

    /// The variable that holds the faulty value.
    fn source(&self) -> Option<&Source> {
        let find = || {
            let (view, subject) = (self.failure.view?, self.error.subject.as_ref()?);
            let mentioned: Vec<_> = identifiers(self.subject_text()?).take(20).map(Name::new).collect();
            let is_item = |source: &Source| source.definition.as_ref().is_some_and(|it| it.rung == Rung::LoopItem);
            let by_name = || {
                let root = view.source_named(root_name(self.error.subject_place.as_ref()?.text())?)?;
                if is_item(&root) { self.loop_source(view) } else { root.definition.is_some().then_some(root) }
            };
            let is_loops_list =
                || self.looping().is_some_and(|it| super::span_of(self.error).as_ref() == Some(&it.items.span));
            view.source_of(subject, &mentioned)
                .or_else(by_name)
                .or_else(|| self.loop_source(view).filter(|_| is_loops_list()))
        };
        self.source.get_or_init(find).as_ref()
    }

    fn looping(&self) -> Option<&Loop> {
        self.failure.at?.step.task.looping.as_ref()
    }

    /// The variable that the task's loop walks.
    fn loop_source(&self, view: &View) -> Option<Source> {
        let written = self.looping()?.items.value.as_written()?;
        view.source_named(root_name(written.trim_start().strip_prefix("{{")?)?)
    }

    /// Whether the faulty value came from the inventory, `-e` or a fault.
    pub fn is_users_value(&self) -> bool {
        let (Some(source), Some(view)) = (self.source(), self.failure.view) else { return false };
        let has_fault = || source.host.or(view.host).is_some_and(|host| view.state.machines().is_fault(host));
        source.definition.as_ref().is_some_and(|it| it.rung.is_users() || (it.rung == Rung::Facts && has_fault()))
    }

    /// The project's own check of Ansible's version, when the user asked to try another one.
    pub fn is_version_guard(&self) -> bool {
        let Some(view) = self.failure.view.filter(|_| self.error.kind == ErrorKind::Assertion) else { return false };
        let config = view.state.config();
        let is_another = config.project_version.is_some_and(|own| own.minor != config.version.minor);
        is_another && view.direct_reads().contains(&Name::new("ansible_version"))
    }

    /// The visible name that the missing one is a single edit away from.
    pub fn near_miss(&self) -> Option<Rc<str>> {
        self.near_miss.get_or_init(|| self.find_near_miss()).clone()
    }

    fn find_near_miss(&self) -> Option<Rc<str>> {
        let (view, missing) = (self.failure.view?, self.error.missing.as_deref()?);
        let mut candidates: Vec<Rc<str>> = match (self.error.kind, &self.error.subject) {
            (ErrorKind::UndefinedVariable, _) => {
                let own = self.error.place.iter().flat_map(names_set_by_template).map(Rc::from);
                view.names().into_iter().map(Name::text).chain(own).collect()
            }
            (ErrorKind::UndefinedAttribute, Some(Value::Dict(dict))) => {
                dict.keys().map(Value::to_shared_text).collect()
            }
            (ErrorKind::UndefinedAttribute, Some(Value::Object(object))) => {
                object.keys()?.iter().map(Value::to_shared_text).collect()
            }
            _ => return None,
        };
        // `node1` and `node2`, or `ip` and `ip6`, are names of their own.
        let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_numbered = missing.len() <= 5 || self.error.kind == ErrorKind::UndefinedAttribute;
        candidates.retain(|candidate| !is_numbered || letters(candidate) != letters(missing));
        near_miss(missing, candidates)
    }

    pub fn draft(&self) -> Draft {
        let mut draft = plain_draft(self.error);
        if let Some(view) = self.failure.view {
            self.show_value(&mut draft, view);
            self.show_way(&mut draft, view);
            draft.help = draft
                .help
                .or_else(|| self.loop_fix(view))
                .or_else(|| Some(format!("did you mean `{}`?", self.near_miss()?)))
                .or_else(|| self.fact_fix(view))
                .or_else(|| self.parsing_fix(view));
        }
        // A module fails only because the user's mocks say so.
        let is_mocked = self.error.kind == ErrorKind::TaskFailed;
        draft.may_fold = self.near_miss().is_none() && !self.is_version_guard() && !is_mocked;
        if let Some(blame) = blame(self.failure, self.source()) {
            draft.help = blame.advice.or(draft.help);
            draft.cause = Some(blame.cause);
        }
        if let Some(doubts) = self.failure.doubts {
            let usually = if doubts.is_usual == Some(true) { ", as it usually does" } else { "" };
            match &doubts.span {
                Some(span) => draft
                    .related
                    .push((span.clone(), format!("only a real host can tell whether this leads here{usually}"))),
                None => draft.note("may run", format!("only a real host can tell whether this runs{usually}")),
            }
        }
        match self.failure.handling {
            Handling::Ignored => {
                draft.note("ignored", "`ignore_errors` lets the run go on, without what this task was to do")
            }
            Handling::Rescued => draft.note("rescued", "a `rescue` catches this failure"),
            Handling::Fatal if self.is_version_guard() => {
                draft.note("passed over", "`--ansible-version` asks for this version")
            }
            Handling::Fatal => {}
        }
        draft
    }

    fn is_secret(&self, view: &View) -> bool {
        let is_unlogged = self.failure.at.is_some_and(|at| at.step.flag(view, Key::NoLog));
        is_unlogged || view.taint().has(Taint::SECRET) || self.source().is_some_and(|source| source.is_secret)
    }

    fn show_value(&self, draft: &mut Draft, view: &View) {
        let is_secret = self.is_secret(view);
        let shown =
            |value: &Value| if is_secret { format!("{} that is secret", value.describe()) } else { preview(value) };
        if self.error.kind == ErrorKind::Assertion {
            let is_set = |source: &Source| source.definition.as_ref().is_some_and(|it| it.rung != Rung::Magic);
            let sources: Vec<_> =
                view.direct_reads().into_iter().filter_map(|name| view.source_named(name)).filter(is_set).collect();
            let written = self.error.place.as_ref().map_or("", Place::text);
            let mentioned =
                sources.iter().filter(|source| identifiers(written).any(|word| *word == *source.name.text()));
            for source in mentioned.take(VALUES_SHOWN) {
                draft.note("value", format!("`{}` is {}{}", source.name, shown(&source.value), whence(source, view)));
            }
        }
        let Some(subject) = &self.error.subject else { return };
        if self.error.kind == ErrorKind::TaskFailed {
            let told = ["rc", "msg", "stderr", "stdout"].into_iter().filter_map(|key| Some((key, subject.field(key)?)));
            for (key, value) in told.filter(|(_, value)| !value.has_unknown() && value.as_str() != Some("")) {
                draft.note(key, shown(value));
            }
            return;
        }
        if let Some(host) = View::host_of(subject) {
            draft.message = format!("on {}, {}", view.state.host_name(host), draft.message);
            return;
        }
        let name =
            self.error.subject_place.as_ref().map(Place::text).filter(|text| text.len() <= 40 && !text.contains('\n'));
        if let Some(input) = self.error.subject_place.as_ref().map(Place::text).filter(|text| !text.contains('\n')) {
            draft.message = draft.message.replace("its input", &format!("`{input}`"));
        }
        draft.label = name.map_or_else(
            || format!("the value is {}", shown(subject)),
            |name| format!("`{name}` is {}", shown(subject)),
        );
        let Some(source) = self.source() else { return };
        if let Some(host) = source.host {
            let host = view.state.host_name(host);
            draft.message = format!("on {host}, {}", draft.message);
            draft.note(
                "value",
                format!("`{}` of {host} is {}{}", source.name, shown(&source.value), whence(source, view)),
            );
        } else {
            draft.note("value", format!("`{}` is {}{}", source.name, shown(&source.value), whence(source, view)));
        }
        let is_item =
            name.and_then(root_name).and_then(|root| view.definitions(root).first().map(|it| it.definition.rung));
        if let Some(looping) = self.looping().filter(|_| is_item == Some(Rung::LoopItem)) {
            draft.related.push((looping.items.span.clone(), format!("the loop walks {}", source.value.describe())));
        }
        let set_at = source.definition.as_ref().and_then(|definition| definition.span.clone());
        draft.related.extend(set_at.map(|span| (span, format!("`{}` is set here", source.name))));
    }

    /// The variables that were being templated, from the task inwards.
    fn show_way(&self, draft: &mut Draft, view: &View) {
        let step = |step: &kjinja_core::source::ChainStep| {
            let host = step.host.as_ref().map(|host| format!(" of {host}")).unwrap_or_default();
            let place = step
                .set_at
                .as_ref()
                .map(|span| format!(" ({})", file_and_line(span, view.files())))
                .unwrap_or_default();
            format!("`{}`{host}{place}", step.name)
        };
        if !self.error.chain.is_empty() {
            draft.note("via", self.error.chain.iter().rev().map(step).collect::<Vec<_>>().join(" -> "));
        }
        if let Some(innermost) = self.error.chain.first().filter(|_| self.error.missing.is_none()) {
            draft.message = format!("in `{}`, {}", innermost.name, draft.message);
        }
        if let (ErrorKind::Recursion, Some(first)) = (self.error.kind, self.error.chain.first()) {
            draft.message = format!("the value of `{}` needs itself", first.name);
            draft.help =
                Some("a variable cannot build on the one that it hides: give the new one another name".to_owned());
        }
    }

    fn fact_fix(&self, view: &View) -> Option<String> {
        let source = self.source().filter(|_| self.error.kind == ErrorKind::UndefinedAttribute)?;
        let is_empty_fact = source.definition.as_ref()?.rung == Rung::Facts && source.value.as_dict()?.is_empty();
        let host = view.state.host_name(source.host.or(view.host).filter(|_| is_empty_fact)?);
        Some(format!("{host} has nothing to report for `{}`: correct that host, or add `| default(...)`", source.name))
    }

    /// Older versions made a list or dict of rendered text that looks like one.
    fn parsing_fix(&self, view: &View) -> Option<String> {
        let subject = self.error.subject.as_ref()?.usual().filter(|_| view.state.config().dialect.typed_results)?;
        let parsed = literal::parse(subject.as_str()?.trim(), &view.files().budget)?;
        matches!(parsed, Value::List(_) | Value::Dict(_)).then(|| {
            format!(
                "from Ansible 2.19, text that looks like {} stays text: build it in one `{{{{ }}}}`, or add `| from_yaml`",
                parsed.describe()
            )
        })
    }

    fn loop_fix(&self, view: &View) -> Option<String> {
        let looping = self.looping().filter(|it| matches!(it.lookup.as_deref(), Some("items" | "list")))?;
        let wants_pair = matches!(self.error.missing.as_deref(), Some("key" | "value"));
        let walks_dict =
            wants_pair && view.template(&looping.items.value, OnUndefined::Strict).ok()?.as_dict().is_some();
        let keyword = format!("with_{}", looping.lookup.as_deref()?);
        walks_dict.then(|| format!("`{keyword}` walks a dict's keys; `with_dict` gives `item.key` and `item.value`"))
    }
}

/// Where a variable was set, to follow its value.
fn whence(source: &Source, view: &View) -> String {
    let Some(definition) = &source.definition else { return String::new() };
    let faults = source.host.or(view.host).filter(|_| definition.rung == Rung::Facts).map(|host| {
        let summary = view.state.machines().summary(host, &view.state.host_name(host));
        [vec![summary.system], summary.faults].concat().join(", ")
    });
    match (faults, &definition.span) {
        (Some(system), None) => format!(", a fact ({system})"),
        (_, Some(span)) if !span.file.path.starts_with('/') => format!(", from {}", span.file.path),
        (_, Some(span)) => format!(", from {} at {}", definition.rung.describe(), file_and_line(span, view.files())),
        (None, None) => format!(", from {}", definition.rung.describe()),
    }
}

/// The words in the `for`, `set` and `macro` tags of the template that holds a place.
fn names_set_by_template(place: &Place) -> Vec<&str> {
    let Place::InSnippet(snippet, ..) = place else { return Vec::new() };
    let tags = snippet.text.split("{%").skip(1).filter_map(|tag| tag.split("%}").next());
    let targets = tags.filter(|tag| matches!(identifiers(tag).next(), Some("for" | "set" | "macro" | "with")));
    let names = targets.flat_map(|tag| identifiers(tag.split(" in ").next().unwrap_or(tag)).skip(1));
    names.chain(snippet.text.contains("for ").then_some("loop")).collect()
}
