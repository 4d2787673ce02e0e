//! `setup` and `set_fact`, and how what a task sets reaches its hosts.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Result, Span};
use kjinja_core::value::{Dict, Kind, List, Name, Part, Rung, Unknown, Value, has_template_markers};
use kjinja_plugins::LookupHost;
use kjinja_products::kubespray;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{ActionKind, Key, Shape};

use super::super::arguments::entries;
use super::super::strategy::Halt;
use super::super::task::TaskOutcome;
use super::super::{Planned, Runner, search};
use super::{Execution, Reply, check_variable_name, flag};
use crate::machine::Identity;
use crate::vars::{Doubts, OnUndefined, Taint, View, Write, either, short_fact_name};

/// How far back a write looks for the one that it replaces.
const REPLACEABLE_WRITES: usize = 8;
const FACTS: &str = "ansible_facts";

impl Execution<'_, '_> {
    /// The host that gets the task's facts, if not the task's own. `Err` if that host is not in the inventory.
    fn fact_target(&self) -> Result<Option<HostId>, ()> {
        match self.delegate.is_some() && self.step.flag(self.view, Key::DelegateFacts) {
            true => self.view.delegate().map(Some).ok_or(()),
            false => Ok(None),
        }
    }

    /// Sets a name once the task is over. The rest of its loop sees the value at once.
    pub(super) fn set(&mut self, name: Name, value: Value, span: Option<&Span>, rung: Rung, taint: Taint) {
        let doubts = self.view.doubts();
        if self.step.task.looping.is_some() && rung != Rung::Facts {
            let is_certain = |doubts: &Rc<Doubts>| doubts.hold_under(self.cursor_doubts.as_ref());
            let seen = match doubts.as_ref().filter(|doubts| !is_certain(doubts)) {
                Some(doubts) => {
                    let new = self
                        .view
                        .template(&value, OnUndefined::Variable)
                        .unwrap_or_else(|_| Unknown::new(&name.text(), None).into());
                    either(name, new, self.view.get(&name.text()).ok().flatten(), doubts)
                }
                None => value.clone(),
            };
            self.view.bind(name, seen, span, taint);
        }
        let Ok(target) = self.fact_target() else { return };
        let writes = &mut self.outcome.writes;
        // A loop that adds to a few lists would otherwise keep every stage of them.
        let recent = writes.len().saturating_sub(REPLACEABLE_WRITES);
        let is_replaced =
            |(host, known, write): &(_, _, Write)| (*host, *known, write.definition.rung) == (target, name, rung);
        if doubts.is_none()
            && let Some(index) = writes[recent..].iter().rposition(is_replaced).map(|index| recent + index)
        {
            writes.remove(index);
            self.counted_writes -= usize::from(index < self.counted_writes);
        }
        writes.push((target, name, Write::new(value, span, rung, taint, doubts)));
    }

    /// Lets `changed_when`, `failed_when` and `until` read what their own task sets.
    pub(in super::super) fn bind_own_writes(&self) {
        let mut facts = Vec::new();
        for (_, name, Write { definition, taint, .. }) in &self.outcome.writes {
            let is_fact = definition.rung == Rung::Facts;
            // A loop has bound its variables already.
            if is_fact || self.step.task.looping.is_none() {
                self.view.bind(*name, definition.value.clone(), definition.span.as_ref(), *taint);
            }
            if is_fact && self.runner.dialect().conditions_see_own_ansible_facts {
                facts.push((Value::from(short_fact_name(&name.text())), definition.value.clone()));
            }
        }
        if !facts.is_empty()
            && let Ok(Some(Value::Dict(before))) = self.view.get(FACTS)
        {
            let mut all = Dict::clone(&before);
            facts.into_iter().for_each(|(name, value)| all.insert(name, value));
            self.view.bind(Name::new(FACTS), all.into(), None, self.taint() | Taint::UNSAFE);
        }
    }

    pub(super) fn keep_facts(&mut self, facts: &Value, is_open: bool) {
        for (name, value) in entries(facts) {
            self.set(Name::new(&name.to_shared_text()), value, None, Rung::Facts, Taint::UNSAFE);
        }
        self.view.store.note_personal();
        if let Ok(target) = self.fact_target() {
            self.outcome.gathered.push((target.unwrap_or(self.host), is_open));
        }
    }

    pub(super) fn gather_facts(&mut self, args: &Value) -> Reply {
        let (store, id) = (&self.view.store, self.view.delegate().unwrap_or(self.host));
        store.note_untraceable();
        let address = |name| View::of_host(store, id).ok()?.get(name).ok()??.as_str().map(str::to_owned);
        let identity = Identity {
            id,
            name: store.host_name(id),
            ip: address(kubespray::NODE_ADDRESS),
            ansible_host: address("ansible_host"),
        };
        let args = args.usual().unwrap_or_else(|| Value::record([]));
        if let Some(Err(error)) = args.as_dict().map(|args| store.machines().check_subsets(args)) {
            let wording = Reply::wording_of(&error);
            return Reply::failed(error.at(self.step.task.action.arg_span("gather_subset")), wording);
        }
        let Some(facts) = args.as_dict().and_then(|args| store.machines().gather(&identity, args)) else {
            if self.runner.store.mode.stops_at_failure {
                let error = Error::new(ErrorKind::TaskFailed, format!("there are no facts for `{}`", identity.name));
                return Reply::failed(error.at(&self.step.task.span), "the host is unreachable".into());
            }
            self.outcome.is_unreachable = self.delegate.is_none() && !self.step.flag(self.view, Key::IgnoreUnreachable);
            return Reply::ok().with("unreachable", true);
        };
        self.keep_facts(&facts.values, facts.is_open);
        Reply::ok().with("ansible_facts", facts.values)
    }

    pub(super) fn set_fact(&mut self, args: &Value) -> Result<Reply> {
        let (action, taint) = (&self.step.task.action, self.taint());
        let dialect = *self.runner.dialect();
        self.check_shape_of(args, "cacheable", Shape::Flag)?;
        let mut facts = Vec::new();
        for (key, value) in entries(args).filter(|(key, _)| key.as_str() != Some("cacheable")) {
            let written = key.to_shared_text();
            let span = action.arg_span(&written);
            let Some(name) =
                self.view.template(&Value::written(&written, || Some(span.clone())), OnUndefined::Strict)?.usual()
            else {
                self.view.unsupported("set_fact of a name that only a real host could tell");
                continue;
            };
            let name = name.to_shared_text();
            check_variable_name(&name, &dialect).at(span)?;
            let converts = !dialect.typed_results && !dialect.jinja2_native;
            let is_word = |words: [&str; 2]| {
                converts && value.as_str().is_some_and(|it| words.iter().any(|word| it.eq_ignore_ascii_case(word)))
            };
            let value = match &value {
                _ if is_word(["true", "yes"]) => true.into(),
                _ if is_word(["false", "no"]) => false.into(),
                Value::Unknown(unknown) => as_fact(unknown, converts),
                _ => value,
            };
            facts.push((name, value, span));
        }
        if args.doubt().is_none() && entries(args).all(|(key, _)| key.as_str() == Some("cacheable")) {
            return Err(self.misuse("", "`set_fact` sets no variable"));
        }
        self.outcome.unread = args.rest().cloned();
        let rungs = if flag(args, "cacheable") { &[Rung::Facts, Rung::SetFact][..] } else { &[Rung::SetFact] };
        for (name, value, span) in &facts {
            let stored = self.as_stored(value, taint);
            rungs.iter().for_each(|rung| self.set(Name::new(name), stored.clone(), Some(span), *rung, taint));
        }
        let is_read = self.needs_result() || !self.step.task.changed_when.is_empty();
        let listed = || Value::dict(facts.into_iter().map(|(name, value, _)| (name.into(), value)).collect());
        Ok(if is_read { Reply::ok().with("ansible_facts", listed()) } else { Reply::ok() })
    }

    /// In the older versions, stored text that looks like a template is templated again when it is read.
    pub(in super::super) fn as_stored(&self, value: &Value, taint: Taint) -> Value {
        if self.runner.dialect().trusted_templates || taint.has(Taint::UNSAFE) || !taint.has(Taint::MARKERS) {
            return value.clone();
        }
        as_templates(value)
    }

    /// After a failure that the host goes on from, what the task would have set is unknown.
    pub(in super::super) fn doubt_what_it_would_set(&mut self) {
        let task = &self.step.task;
        let why = Unknown::new("after-error", Some(task.span.clone()));
        let mut name = why.clone();
        if let Some((_, Value::Str(known))) = task.action.arg(&["file", "_raw_params"]) {
            name.parts.push(Part::Known(known.clone()));
        }
        match task.action.kind {
            ActionKind::SetFact => self.doubt_names(
                task.names_set().filter(|name| Some(*name) != task.register).collect(),
                Rung::SetFact,
                &why,
            ),
            ActionKind::IncludeVars => self.doubt_variable_files(&name),
            ActionKind::IncludeTasks | ActionKind::Include => {
                let folders = search::task_folders(&self.step.frame, task, &self.view.store.playbook_dir());
                self.doubt_names_set_by(&search::could_be(self.view.files(), &folders, &name), &why);
            }
            ActionKind::IncludeRole | ActionKind::GatherFacts | ActionKind::Setup => {
                self.outcome.unread = Some(Rc::new(why))
            }
            _ => {}
        }
    }

    /// A module that kjinja does not know may set facts. Names that are set already are taken to keep their values.
    pub(super) fn doubt_facts_of(&mut self, module: &str, why: &Unknown) {
        let possible = self.runner.project.possible_facts(module);
        let unset: Vec<_> = possible.iter().copied().filter(|name| self.view.winner(*name).is_none()).collect();
        if !unset.is_empty() {
            self.doubt_names(unset, Rung::Facts, why);
        }
    }

    /// Each of these names may now have any value.
    pub(in super::super) fn doubt_names(&mut self, names: Vec<Name>, rung: Rung, why: &Unknown) {
        let before = self.view.doubts();
        self.assume(&format!("{:?} sets names", self.step.task.span), None, why.cause.clone(), None);
        for name in names {
            self.set(
                name,
                Unknown::new(&name.text(), why.cause.from.clone()).into(),
                Some(&self.step.task.span),
                rung,
                Taint::NONE,
            );
        }
        self.view.set_doubts(before);
    }
}

/// Where text becomes a boolean, the type of unknown text is not certain.
fn as_fact(unknown: &Unknown, converts: bool) -> Value {
    let is_wholly_unknown = unknown.parts.iter().all(|part| matches!(part, Part::Hole(_)));
    let kind = unknown.kind.filter(|kind| !(converts && *kind == Kind::Text && is_wholly_unknown));
    unknown.clone().certainly_defined().of_kind(kind).into()
}

fn as_templates(value: &Value) -> Value {
    match value {
        Value::Str(text) if has_template_markers(text) => Value::written(text, || None),
        Value::List(list) => List::new(list.iter().map(as_templates).collect(), list.kind, list.rest().cloned()).into(),
        Value::Dict(dict) => {
            Dict::new(dict.iter().map(|(key, it)| (key.clone(), as_templates(it))).collect(), dict.rest().cloned())
                .into()
        }
        _ => value.clone(),
    }
}

impl Runner<'_> {
    /// Makes a task's outcome take effect. Under `run_once`, `hosts` are all of the batch.
    pub(in super::super) fn apply(&mut self, step: &Planned, outcome: &TaskOutcome, hosts: &[HostId]) -> Result<()> {
        for (target, name, write) in &outcome.writes {
            if target.is_some() {
                self.store.note_change();
            }
            for host in target.as_ref().map_or(hosts, std::slice::from_ref) {
                self.store.write(*host, *name, write.clone());
            }
        }
        for host in hosts.iter().filter(|_| outcome.unread.is_some()) {
            self.store.change_host(*host, |state| state.unread = outcome.unread.clone());
        }
        for &(host, is_open) in &outcome.gathered {
            let is_whole = step.task.action.kind == ActionKind::GatherFacts;
            self.store.change_host(host, |state| {
                state.has_open_facts |= is_open;
                state.has_gathered |= is_whole;
            });
            if self.play.play.as_ref().is_some_and(|play| !play.vars_files.is_empty()) {
                self.refresh_vars_files(host)?;
            }
        }
        if outcome.is_unreachable {
            self.play.halted.extend(hosts.iter().map(|host| (*host, Halt::Dead)));
            self.publish_play_hosts();
        }
        Ok(())
    }
}
