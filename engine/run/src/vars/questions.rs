//! Expressions that read who the host is, and still give most hosts the same: `inventory_hostname in groups.etcd`.
//!
//! Such an expression is a function of the host and of the other values that it reads. So each host is asked once, for
//! all the tasks that have the same text and values.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, ErrorKind, Result, Snippet};
use kjinja_core::value::{Holds, Name, Value, has_template_markers};
use kjinja_jinja::jinja::{Args, Doubt, Scope};
use kjinja_jinja::templating;
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashMap;

use super::likeness::have_same_content;
use super::memo::{Read, is_alike};
use super::{Stack, Store, Taint, View};
use crate::indexed::entry_at;

/// How many questions are kept for one text.
const MOST_KEPT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum QuestionForm {
    Condition,
    Argument,
    Variable,
    /// A `delegate_to` that gives the host's own name.
    OwnName,
}

pub(super) struct HostQuestion {
    snippet: Rc<Snippet>,
    form: QuestionForm,
    /// All else that it read.
    reads: Vec<(Name, Option<Read>)>,
    answer: Value,
    /// The store's epoch and its count of writes of facts, if it reads those.
    facts_version: Option<(u32, u32)>,
    /// For each host, whether its answer is the same.
    is_same: RefCell<Vec<Option<bool>>>,
}

/// By their text.
#[derive(Default)]
pub(super) struct HostQuestions(RefCell<FxHashMap<Rc<str>, Vec<Rc<HostQuestion>>>>);

impl View {
    /// Evaluates a snippet. If that reads who the host is, a question stands for those reads where one can.
    #[inline]
    pub(super) fn asking(
        &self,
        snippet: &Rc<Snippet>,
        form: QuestionForm,
        evaluate: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let (log, memory) = (&self.store.inputs, &self.store.memory);
        if !log.is_on() || self.stack.is_none() {
            return evaluate();
        }
        let (open, mark) = (log.open_identity_reads.get(), memory.mark());
        let answer = evaluate()?;
        if log.is_on()
            && log.open_identity_reads.get() > open
            && let Some(reads) = memory.plain_reads_since(&mark)
            && let Some(question) = self.question(snippet, form, reads, &answer)
        {
            log.open_identity_reads.set(open);
            let mut questions = log.questions.borrow_mut();
            questions.retain(|other| !Rc::ptr_eq(other, &question));
            questions.push(question);
        }
        Ok(answer)
    }

    pub(crate) fn has_asked_for_own_name(&self) -> bool {
        self.store.inputs.questions.borrow().last().is_some_and(|question| question.form == QuestionForm::OwnName)
    }

    #[cold]
    fn question(
        &self,
        snippet: &Rc<Snippet>,
        form: QuestionForm,
        all_reads: Vec<(Name, Option<Read>)>,
        answer: &Value,
    ) -> Option<Rc<HostQuestion>> {
        let (store, host) = (&self.store, self.host?);
        let own_name = store.host_name(host);
        let is_fit = match (form, answer) {
            (QuestionForm::OwnName, _) => answer.as_str() == Some(&own_name),
            (QuestionForm::Condition, _) => !has_template_markers(&snippet.text),
            (_, Value::Str(text)) => !text.contains(&*own_name),
            _ => !answer.holds().any(Holds::OBJECT | Holds::UNDEFINED),
        };
        if !is_fit || store.memory.is_textual.get() {
            return None;
        }
        let (mut reads, mut facts_version) = (Vec::new(), None);
        for (name, read) in all_reads {
            match store.identity(host, name) {
                // Something else has set the name.
                Some(own) if !read.as_ref()?.value.is_same(&own) => return None,
                Some(_) if name == store.names.ansible_facts => facts_version = Some(store.facts_version()),
                Some(_) => {}
                None if read.as_ref().is_some_and(|read| read.value.holds().any(Holds::OBJECT)) => return None,
                None => reads.push((name, read)),
            }
        }
        let answer = if form == QuestionForm::OwnName { Value::None } else { answer.clone() };
        let new =
            HostQuestion { snippet: snippet.clone(), form, reads, answer, facts_version, is_same: RefCell::default() };
        let mut by_text = store.questions.0.borrow_mut();
        let kept = by_text.entry(snippet.text.clone()).or_default();
        if let Some(known) = kept.iter().find(|known| known.is_like(&new)) {
            return Some(known.clone());
        }
        kept.truncate(MOST_KEPT - 1);
        Some(kept.insert_mut(0, Rc::new(new)).clone())
    }
}

impl Store {
    #[inline]
    pub(super) fn is_identity(&self, name: Name) -> bool {
        let names = &self.names;
        name == names.inventory_hostname || name == names.inventory_hostname_short || name == names.ansible_facts
    }

    fn identity(&self, host: HostId, name: Name) -> Option<Value> {
        if name == self.names.inventory_hostname {
            Some(self.host_name(host).into())
        } else if name == self.names.inventory_hostname_short {
            Some(self.inventory().short_name(host).into())
        } else if name == self.names.ansible_facts {
            Some(self.host(host).namespaced_facts().clone())
        } else {
            None
        }
    }

    fn facts_version(&self) -> (u32, u32) {
        (self.epoch.get(), self.writes_of(self.names.ansible_facts))
    }
}

impl HostQuestion {
    fn is_like(&self, other: &Self) -> bool {
        type NamedRead = (Name, Option<Read>);
        let are_alike = |(a, b): (&NamedRead, &NamedRead)| match (&a.1, &b.1) {
            _ if a.0 != b.0 => false,
            (Some(a), Some(b)) => {
                a.taint.has(Taint::TEMPLATED) == b.taint.has(Taint::TEMPLATED) && is_alike(&a.value, &b.value)
            }
            (a, b) => a.is_none() && b.is_none(),
        };
        self.form == other.form
            && self.facts_version == other.facts_version
            && have_same_content(&self.answer, &other.answer)
            && self.reads.len() == other.reads.len()
            && self.reads.iter().zip(&other.reads).all(are_alike)
    }

    /// Only for the time between two tasks.
    #[inline]
    pub fn has_same_answer_on(&self, host: HostId, store: &Rc<Store>) -> bool {
        if self.facts_version.is_some_and(|version| version != store.facts_version()) {
            return self.ask(host, store);
        }
        if let Some(Some(is_same)) = self.is_same.borrow().get(host.index()) {
            return *is_same;
        }
        let answer = self.ask(host, store);
        *entry_at(&mut self.is_same.borrow_mut(), host.index()) = Some(answer);
        answer
    }

    fn ask(&self, host: HostId, store: &Rc<Store>) -> bool {
        thread_local! {
            static NO_STACK: Rc<Stack> = Rc::default();
        }
        store.start_task(host);
        let view = View::of_play(store, NO_STACK.with(Rc::clone), &[]);
        let scope = QuestionScope { question: self, host, view: &view, has_strayed: Cell::new(false) };
        let answer = match self.form {
            QuestionForm::Condition => templating::condition(&self.snippet, &scope).map(Value::from),
            QuestionForm::Variable => templating::variable(&self.snippet, &scope),
            QuestionForm::Argument | QuestionForm::OwnName => templating::string(&self.snippet, &scope),
        };
        let own_name = (self.form == QuestionForm::OwnName).then(|| Value::from(store.host_name(host)));
        let is_same = answer.is_ok_and(|answer| have_same_content(&answer, own_name.as_ref().unwrap_or(&self.answer)));
        is_same && !scope.has_strayed.get() && view.take_effects().is_empty()
    }
}

/// Knows only what the question read. A host for which that is not enough has its own answer.
struct QuestionScope<'a> {
    question: &'a HostQuestion,
    host: HostId,
    view: &'a View,
    has_strayed: Cell<bool>,
}

impl QuestionScope<'_> {
    fn stray(&self) -> Error {
        self.has_strayed.set(true);
        Error::new(ErrorKind::Value, "the expression takes another way on this host")
    }

    fn read(&self, name: Name) -> Option<&Option<Read>> {
        self.question.reads.iter().find(|(own, _)| *own == name).map(|(_, read)| read)
    }
}

impl Scope for QuestionScope<'_> {
    fn dialect(&self) -> &Dialect {
        self.view.dialect()
    }

    fn budget(&self) -> &Budget {
        self.view.budget()
    }

    fn variable(&self, name: Name) -> Result<Option<Value>> {
        let store = &self.view.store;
        if let Some(read) = self.read(name) {
            return Ok(read.as_ref().map(|read| read.value.clone()));
        }
        if name == store.names.ansible_facts && self.question.facts_version.is_none() {
            return Err(self.stray());
        }
        store.identity(self.host, name).map(Some).ok_or_else(|| self.stray())
    }

    fn is_templated(&self, name: Name) -> bool {
        self.read(name).and_then(Option::as_ref).is_some_and(|read| read.taint.has(Taint::TEMPLATED))
    }

    fn filter(&self, name: &str, value: Value, args: Args) -> Result<Value> {
        self.view.filter(name, value, args)
    }

    fn test(&self, name: &str, value: Value, args: Args) -> Result<Value> {
        self.view.test(name, value, args)
    }

    fn check_filter(&self, name: &str) -> Result<()> {
        self.view.check_filter(name)
    }

    fn check_test(&self, name: &str) -> Result<()> {
        self.view.check_test(name)
    }

    fn function(&self, _: &str, _: Args) -> Option<Result<Value>> {
        Some(Err(self.stray()))
    }

    fn template(&self, _: &str) -> Result<Option<Rc<Snippet>>> {
        Err(self.stray())
    }

    fn doubtful_failure(&self, _: Error, _: Doubt) {
        self.has_strayed.set(true);
    }

    fn walked_text(&self, _: &Value, _: kjinja_core::source::Place) {
        self.has_strayed.set(true);
    }
}
