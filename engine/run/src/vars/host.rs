//! What a run has learned about one host: its facts, and the variables that tasks set.

use std::cell::OnceCell;
use std::rc::Rc;

use kjinja_core::source::Span;
use kjinja_core::value::{Cause, Definition, Dict, Layer, Name, NameMap, Rung, Unknown, Value};

use super::Taint;
use super::sharing::{Class, Spread};

/// The unknown conditions that some code runs under.
#[derive(Clone, Debug)]
pub struct Doubts {
    /// Each condition, named by its text. Code under the same ones sees this code's writes as certain.
    pub conditions: Vec<Name>,
    pub cause: Rc<Cause>,
    /// Whether the usual path runs it, if that is known.
    pub is_usual: Option<bool>,
    /// The innermost condition, to show.
    pub span: Option<Span>,
    /// Whether one of them hangs on whether a path exists.
    pub asks_for_a_path: bool,
}

impl Doubts {
    /// `outer` with one more condition.
    pub fn within(
        outer: Option<&Rc<Self>>,
        text: &str,
        span: Option<&Span>,
        cause: Rc<Cause>,
        usual: Option<bool>,
    ) -> Rc<Self> {
        let mut conditions = outer.map(|outer| outer.conditions.clone()).unwrap_or_default();
        conditions.push(Name::new(text));
        let is_usual = match (outer.map_or(Some(true), |outer| outer.is_usual), usual) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (outer, own) => outer.and(own),
        };
        let asks_for_a_path = cause.is_about_a_path() || outer.is_some_and(|outer| outer.asks_for_a_path);
        Rc::new(Self { conditions, cause, is_usual, span: span.cloned(), asks_for_a_path })
    }

    /// Whether code fares the same under both.
    pub fn are_alike(a: Option<&Rc<Self>>, b: Option<&Rc<Self>>) -> bool {
        let (Some(a), Some(b)) = (a, b) else { return a.is_none() && b.is_none() };
        Rc::ptr_eq(a, b)
            || (a.conditions == b.conditions
                && (a.is_usual, a.asks_for_a_path) == (b.is_usual, b.asks_for_a_path)
                && (&a.span, &a.cause.label, &a.cause.from) == (&b.span, &b.cause.label, &b.cause.from))
    }

    pub fn hold_under(&self, reader: Option<&Rc<Self>>) -> bool {
        reader.is_some_and(|reader| self.conditions.iter().all(|condition| reader.conditions.contains(condition)))
    }
}

/// A fact's key in `ansible_facts`.
pub fn short_fact_name(name: &str) -> &str {
    name.strip_prefix("ansible_").filter(|short| *short != "local").unwrap_or(name)
}

/// A definition that a task made.
#[derive(Clone)]
pub struct Write {
    pub definition: Rc<Definition>,
    pub taint: Taint,
    /// Set if the task may not have run.
    pub doubts: Option<Rc<Doubts>>,
}

impl Write {
    pub fn new(value: Value, span: Option<&Span>, rung: Rung, taint: Taint, doubts: Option<Rc<Doubts>>) -> Self {
        Self { definition: Rc::new(Definition::new(value, span.cloned(), rung)), taint, doubts }
    }
}

/// The last write of a name and, while that is in doubt, those that would stand otherwise.
#[derive(Clone)]
pub(super) struct WriteSlot {
    pub last: Write,
    /// The last one that usually happened, and then the last certain one.
    pub earlier: Box<[Write]>,
}

#[derive(Clone, Default)]
pub struct HostState {
    /// Under the names that they are injected as.
    pub(super) facts: NameMap<WriteSlot>,
    pub(super) included: NameMap<WriteSlot>,
    pub(super) set: NameMap<WriteSlot>,
    /// The facts come from a built-in profile, which cannot know them all.
    pub has_open_facts: bool,
    pub has_gathered: bool,
    /// A task has made a fact of a secret, so `ansible_facts` holds one.
    pub(super) has_secret_fact: bool,
    /// Set when `include_vars` could not read a file.
    pub unread: Option<Rc<Unknown>>,
    /// Of the running play.
    pub vars_files: Vec<Rc<Layer>>,
    /// For the running playbook; read from the inventory on first use.
    pub(super) inventory: Option<Vec<Rc<Layer>>>,
    pub(super) class: Class,
    namespaced_facts: OnceCell<Value>,
}

impl HostState {
    pub(super) fn write(&mut self, name: Name, write: Write) {
        let slots = match write.definition.rung {
            Rung::Facts => {
                self.namespaced_facts.take();
                self.has_secret_fact |= write.taint.has(Taint::SECRET);
                &mut self.facts
            }
            Rung::IncludeVars => &mut self.included,
            _ => &mut self.set,
        };
        let mut earlier = Vec::new();
        if let Some(slot) = slots.get(&name).filter(|_| write.doubts.is_some()) {
            let before = || std::iter::once(&slot.last).chain(&slot.earlier);
            let is_usual = |write: &&Write| write.doubts.as_ref().is_none_or(|doubts| doubts.is_usual == Some(true));
            let usual = before().find(is_usual).unwrap_or(slot.earlier.first().unwrap_or(&slot.last));
            earlier.push(usual.clone());
            earlier.extend(before().find(|write| write.doubts.is_none() && usual.doubts.is_some()).cloned());
        }
        slots.insert(name, WriteSlot { last: write, earlier: earlier.into() });
    }

    /// Whether to write a fact that is not in doubt would change nothing.
    pub(super) fn has_fact(&self, name: Name, write: &Write) -> bool {
        let Some(WriteSlot { last, .. }) = self.facts.get(&name) else { return false };
        Rc::ptr_eq(&last.definition, &write.definition) && last.taint == write.taint
    }

    /// Every definition of a name that the host has apart from its play.
    pub(super) fn definitions_of(&self, name: Name, spread: Spread) -> Vec<Write> {
        let mut all = Vec::new();
        let tables = [(&self.set, spread.is_set), (&self.included, spread.is_set), (&self.facts, spread.is_a_fact)];
        for (slots, may_have_it) in tables {
            if may_have_it && let Some(slot) = slots.get(&name) {
                all.push(slot.last.clone());
                all.extend_from_slice(&slot.earlier);
            }
        }
        if spread.is_in_inventory {
            let in_inventory = self.inventory.iter().flatten().filter_map(|layer| layer.get(name));
            all.extend(in_inventory.cloned().map(super::ladder::written));
        }
        all
    }

    pub fn clear_facts(&mut self) {
        self.facts.clear();
        self.namespaced_facts.take();
        (self.has_gathered, self.has_open_facts) = (false, false);
    }

    /// What a fact cache would keep for the next run.
    pub fn cached(&self) -> Self {
        Self {
            facts: self.facts.clone(),
            has_open_facts: self.has_open_facts,
            has_gathered: self.has_gathered,
            has_secret_fact: self.has_secret_fact,
            ..Self::default()
        }
    }

    /// `ansible_facts`: the facts without their prefix.
    pub(super) fn namespaced_facts(&self) -> &Value {
        self.namespaced_facts.get_or_init(|| {
            let entries = self.facts.iter().map(|(name, slot)| {
                let name = name.text();
                let short = short_fact_name(&name);
                let value = &slot.last.definition.value;
                let in_doubt =
                    |doubts: &Rc<Doubts>| Unknown::from_cause(doubts.cause.clone()).usually(Some(value.clone()));
                let doubts = slot.last.doubts.as_ref().filter(|_| slot.earlier.is_empty());
                (
                    Name::new(short).text().into(),
                    doubts.map_or_else(|| value.clone(), |doubts| in_doubt(doubts).or_undefined().into()),
                )
            });
            let rest = self.has_open_facts.then(|| Rc::new(Unknown::new("ansible_facts", None).or_undefined()));
            Dict::new(entries.collect(), rest).into()
        })
    }
}
