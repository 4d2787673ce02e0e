//! Tells where a value came from. Only findings and questions ask, so nothing is recorded for it on the way.

use std::rc::Rc;

use kjinja_core::source::OrderBy;
use kjinja_core::value::{Definition, Holds, Name, Value};
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashSet;

use super::mappings::VariablesOf;
use super::{OnUndefined, Taint, View};

/// The variable that holds a value.
#[derive(Clone)]
pub struct Source {
    pub name: Name,
    /// None for one that Ansible computes.
    pub definition: Option<Rc<Definition>>,
    /// The host, if the variable was read through `hostvars`.
    pub host: Option<HostId>,
    pub value: Value,
    pub is_secret: bool,
}

/// The variable that an expression starts with.
pub fn root_name(expression: &str) -> Option<Name> {
    let expression = expression.trim_start_matches(['(', ' ']);
    let end = expression.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(expression.len());
    (end > 0).then(|| Name::new(&expression[..end]))
}

/// Whether `part` is the very value that stands somewhere in `whole`. Numbers have no identity.
pub(super) fn holds_the_very(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Str(a), Value::Str(b)) => Rc::ptr_eq(a, b),
        (Value::List(_) | Value::Dict(_), _) if whole.is_same(part) => true,
        (Value::List(list), _) => list.iter().any(|item| holds_the_very(item, part)),
        (Value::Dict(dict), _) => {
            dict.iter().any(|(key, entry)| holds_the_very(key, part) || holds_the_very(entry, part))
        }
        _ => false,
    }
}

impl View {
    /// A variable's winning definition and its value, if it has one.
    pub fn source_named(&self, name: Name) -> Option<Source> {
        let read = self.read(name).ok()??;
        let definition = self.definitions(name).first().map(|write| write.definition.clone());
        let host = self.host.filter(|_| self.stack.is_none());
        Some(Source { name, definition, host, value: read.value, is_secret: read.taint.has(Taint::SECRET) })
    }

    /// The variables that the evaluation read by itself, each once.
    pub fn direct_reads(&self) -> Vec<Name> {
        self.store.memory.reads_since(None)
    }

    /// The variables that a value's own templates read.
    pub fn reads_of(&self, written: &Value) -> Vec<Name> {
        let memory = &self.store.memory;
        let mark = memory.mark();
        let names = self.reads_during(|| self.template(written, OnUndefined::Variable)).1;
        memory.rewind(&mark);
        names
    }

    /// Evaluates, and tells which variables that read by itself.
    pub fn reads_during<T>(&self, evaluate: impl FnOnce() -> T) -> (T, Vec<Name>) {
        let mark = self.store.memory.mark();
        (evaluate(), self.store.memory.reads_since(Some(&mark)))
    }

    /// Evaluates as if some variables had other values.
    pub fn supposing<T>(&self, variables: Vec<(Name, Value)>, evaluate: impl FnOnce() -> T) -> T {
        if variables.is_empty() { evaluate() } else { self.with_locals(variables.into_iter(), evaluate) }
    }

    /// A variable's value, if the evaluation has read it by itself, or at all once it is [followed](crate::RunState::follow).
    pub fn value_read(&self, name: Name) -> Option<Value> {
        self.store.memory.readings.value_seen(name, self.stamp.get())
    }

    /// Every variable that the evaluation has read so far, by name.
    pub fn sources_read(&self) -> Vec<Source> {
        let seen = self.store.memory.readings.seen_by(self.stamp.get());
        let mut sources: Vec<_> = seen.into_iter().filter_map(|name| self.source_named(name)).collect();
        // What a value was built from is not read again when hosts share it.
        let mut names: FxHashSet<_> = sources.iter().map(|source| source.name).collect();
        let mut next = 0;
        while let Some(source) = sources.get(next).cloned() {
            let inner = source.definition.iter().flat_map(|definition| self.reads_of(&definition.value));
            sources.extend(inner.filter(|name| names.insert(*name)).filter_map(|name| self.source_named(name)));
            next += 1;
        }
        sources.order_by(|source| source.name.text());
        sources
    }

    /// The host whose variables a value is, if it is `hostvars[host]`.
    pub fn host_of(value: &Value) -> Option<HostId> {
        value.as_object::<VariablesOf>().map(|variables| variables.host)
    }

    /// The variable in which a value was first written down. `mentioned` are names that it may have been read by.
    pub fn source_of(&self, value: &Value, mentioned: &[Name]) -> Option<Source> {
        let is_written_in =
            |source: &Source| source.definition.as_ref().is_some_and(|it| holds_the_very(&it.value, value));
        let is_item = |source: &Source| {
            source.definition.as_ref().is_some_and(|it| it.rung == kjinja_core::value::Rung::LoopItem)
        };
        let mut sources = self.sources_read();
        sources.extend(mentioned.iter().filter_map(|name| self.source_named(*name)));
        sources.retain(|source| !is_item(source) && holds_the_very(&source.value, value));
        let facts = self.store.names.ansible_facts;
        let own = sources.iter().find(|source| is_written_in(source)).cloned();
        own.or_else(|| self.source_on_any_host(value, mentioned)).or_else(|| {
            let is_computed_here =
                |source: &&Source| source.definition.as_ref().is_some_and(|it| it.value.holds().any(Holds::PENDING));
            sources.iter().find(is_computed_here).or(sources.iter().find(|source| source.name != facts)).cloned()
        })
    }

    fn source_on_any_host(&self, value: &Value, mentioned: &[Name]) -> Option<Source> {
        let prefixed = |name: &Name| [*name, Name::new(&format!("ansible_{name}"))];
        let names: Vec<_> = mentioned.iter().flat_map(prefixed).collect();
        self.host.into_iter().chain(self.store.all_hosts()).find_map(|host| {
            let view = View::of_host(&self.store, host).ok()?;
            let holds_it =
                |name: &&Name| view.winner(**name).is_some_and(|it| holds_the_very(&it.definition.value, value));
            let source = view.source_named(*names.iter().find(holds_it)?)?;
            Some(Source { host: source.host.filter(|_| self.host != Some(host)), ..source })
        })
    }
}
