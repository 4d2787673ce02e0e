//! `loop` and the `with_` keywords.

use kjinja_core::source::{At, Error, ErrorKind, Result};
use kjinja_core::value::{Kind, Name, Truth, Value};
use kjinja_jinja::jinja::Args;
use kjinja_plugins::to_bool;
use kjinja_project::playbooks::{ActionKind, Loop, Setting, check_variable_name};

use super::reply::{LoopReply, Reply};
use super::task::Execution;
use crate::vars::{OnUndefined, Taint};

impl Execution<'_, '_> {
    pub(super) fn run_loop(&mut self, looping: &Loop) -> Result<Reply> {
        let (items, taint) = self.view.tainted(|| self.items(looping).at(&looping.items.span));
        self.report_effects()?;
        let items = match items {
            Ok(items) => items,
            Err(error) => return self.without_items(error),
        };
        let mut all = items.as_list().map_or(&[][..], |list| list).to_vec();
        all.retain(|item| !(item.is_omit() && self.runner.dialect().omits_list_items));
        let certain = all.len();
        let usual = items.doubt().and_then(|doubt| doubt.usual.as_ref()?.usual_shape());
        let usual = usual.as_ref().and_then(Value::as_list).map(|usual| usual.to_vec());
        let are_usual = usual.as_ref().map(|usual| !usual.is_empty());
        if let Some(doubt) = items.doubt() {
            let unknown_item = || vec![doubt.member(&"item".into()).certainly_defined().into()];
            all.extend(usual.filter(|usual| !usual.is_empty()).unwrap_or_else(unknown_item));
        }
        self.runner.budget().items(all.len()).at(&looping.items.span)?;
        let (mut whole, label, everything) = (LoopReply::new(), self.label(), Value::list(all.clone()));
        for (index, item) in all.iter().enumerate() {
            self.start_item()?;
            self.view.set_doubts(self.cursor_doubts.clone());
            if let Some(doubt) = items.doubt().filter(|_| index >= certain) {
                let span = &looping.items.span;
                self.assume(span.text(), Some(span), doubt.cause.clone(), are_usual);
            }
            let reply = match self.bind_item(looping, (index, item, &everything), taint) {
                Ok(()) => self.run_labelled_item(looping)?,
                Err(error) => self.settle(Err(error))?,
            };
            whole.add(&reply);
            if reply.is_bare_failure && !reply.is_lost && self.runner.dialect().broken_item_ends_loop {
                return Ok(reply);
            }
            if self.needs_result() {
                let shown = |(name, value): &(Name, Value)| (name.text().into(), value.clone());
                let variables: Vec<_> = self.loop_variables.iter().map(shown).collect();
                whole.keep(&reply, &variables, &label, self.runner.dialect());
            }
            self.bind_result(&reply);
            if !looping.break_when.is_empty() && matches!(self.all_hold(&looping.break_when), Ok((Truth::Yes, _))) {
                break;
            }
        }
        if let Some(doubt) = items.doubt() {
            whole.leave_open(certain, doubt, are_usual == Some(true));
        }
        Ok(whole.finish(self.runner.dialect()))
    }

    fn start_item(&mut self) -> Result<()> {
        self.view.thin_reads();
        // Unless the task keeps something of each item, its items are as good as tasks of their own.
        if !self.needs_result() && self.outcome.calls.is_empty() && self.outcome.inclusions.is_empty() {
            self.count_writes()?;
            self.runner.store.start_task(self.host);
        }
        self.runner.budget().spend(20)
    }

    /// A list that needs something undefined is no error for a task that is skipped anyway.
    fn without_items(&mut self, error: Error) -> Result<Reply> {
        if error.is_undefined() {
            match self.false_condition() {
                Ok(Some(condition)) => return Ok(Reply::skipped(condition)),
                Err(fatal) if fatal.is_fatal() => return Err(fatal),
                _ => {}
            }
        }
        self.tell(&super::Event::Reached(self.at()))?;
        self.settle(Err(error))
    }

    fn run_labelled_item(&mut self, looping: &Loop) -> Result<Reply> {
        let reply = self.run_item()?;
        match looping.label.as_ref().map(|label| self.view.template(&label.value, OnUndefined::Strict).at(&label.span))
        {
            Some(Err(error)) if !reply.has_failed() && self.runner.dialect().label_errors_fail => {
                self.settle(Err(error))
            }
            _ => Ok(reply),
        }
    }

    /// A list, which may be open, or an unknown.
    fn items(&self, looping: &Loop) -> Result<Value> {
        let Some(lookup) = looping.lookup.as_deref() else {
            let items = self.view.template(&looping.items.value, OnUndefined::Strict)?;
            return match items.kind() {
                None | Some(Kind::List) => Ok(items),
                _ if items.as_unknown().is_some() => Ok(items),
                Some(Kind::Dict) => {
                    Err(items.wrong_type("loop", "a list").help("add `| dict2items` for `item.key` and `item.value`"))
                }
                Some(_) => Err(items.wrong_type("loop", "a list")),
            };
        };
        self.view.preferred_folder.set(Some(match self.step.task.action.kind {
            ActionKind::Template => "templates",
            ActionKind::IncludeVars => "vars",
            _ => "files",
        }));
        let terms = match self.view.template(
            &looping.items.value,
            if lookup == "first_found" { OnUndefined::Terms } else { OnUndefined::Strict },
        ) {
            Err(error) if lookup == "first_found" && error.is_undefined() => {
                kjinja_core::value::Undefined::Failed(error).into()
            }
            terms => terms?,
        };
        let walks_terms = matches!(lookup, "items" | "list" | "flattened");
        let refuses_a_dict = match lookup {
            "list" => self.runner.dialect().with_list_refuses_a_dict,
            _ => lookup == "indexed_items" && !self.runner.dialect().loops_take_a_dict_whole,
        };
        let look_up = |terms: &Value| {
            let positional = match terms {
                Value::List(list) => list.to_vec(),
                Value::Dict(_) if refuses_a_dict => return Err(terms.wrong_type(&format!("with_{lookup}"), "a list")),
                Value::Dict(dict) if walks_terms && !self.runner.dialect().loops_take_a_dict_whole => {
                    dict.keys().cloned().collect()
                }
                one => vec![one.clone()],
            };
            kjinja_plugins::lookup(self.view, lookup, Args { positional, named: Vec::new() })
        };
        self.view.add_taint(Taint::UNSAFE);
        match terms.doubt() {
            Some(_) if walks_terms || terms.as_unknown().is_some() => {
                kjinja_core::value::ops::keep_known(&terms, look_up)
            }
            Some(doubt) if terms.as_list().is_some() => Ok(doubt.derived().into()),
            _ => look_up(&terms),
        }
    }

    fn bind_item(&mut self, looping: &Loop, (index, item, all): (usize, &Value, &Value), taint: Taint) -> Result<()> {
        let span = &looping.items.span;
        let name_of = |written: &Value| match self.view.template(written, OnUndefined::Strict)? {
            Value::Str(name) if self.runner.dialect().checks_loop_variables => {
                check_variable_name(&name, self.runner.dialect()).at(span).map(|()| name)
            }
            Value::Str(name) => Ok(name),
            other => {
                Err(Error::new(ErrorKind::InvalidPlaybook, "a loop's variable needs a name").about(&other).at(span))
            }
        };
        let item_name = name_of(&looping.item_name)?;
        let mut variables = vec![
            (Name::new(&item_name), self.as_stored(item, taint)),
            (Name::new("ansible_loop_var"), item_name.into()),
        ];
        if let Some(index_name) = looping.index_name.as_ref().map(name_of).transpose()? {
            variables
                .extend([(Name::new(&index_name), index.into()), (Name::new("ansible_index_var"), index_name.into())]);
        }
        let flag = |setting: &Option<Setting>| {
            to_bool(&self.view.template(&setting.as_ref()?.value, OnUndefined::Strict).ok()?)
        };
        if flag(&looping.extended) == Some(true) {
            variables
                .push((Name::new("ansible_loop"), extended(index, all, flag(&looping.lists_all_items) != Some(false))));
        }
        for (name, value) in &variables {
            self.view.bind(*name, value.clone(), Some(span), taint.lasting());
        }
        self.loop_variables = variables;
        Ok(())
    }
}

/// `ansible_loop`.
fn extended(index: usize, all: &Value, lists_all: bool) -> Value {
    let items = all.as_list().map_or(&[][..], |items| items);
    let length = items.len();
    let counts = [
        ("index", (index + 1).into()),
        ("index0", index.into()),
        ("first", (index == 0).into()),
        ("last", (index + 1 == length).into()),
        ("length", length.into()),
        ("revindex", (length - index).into()),
        ("revindex0", (length - index - 1).into()),
    ];
    let next = items.get(index + 1).map(|next| ("nextitem", next.clone()));
    let previous = index.checked_sub(1).map(|before| ("previtem", items[before].clone()));
    Value::record(lists_all.then(|| ("allitems", all.clone())).into_iter().chain(counts).chain(next).chain(previous))
}
