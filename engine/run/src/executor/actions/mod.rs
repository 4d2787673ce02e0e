//! Carries out a call: the engine does what Ansible does on the controller, and `machine` answers for the rest.

mod facts;
mod groups;
mod include_vars;
mod messages;
mod modules;
mod sources;
mod template;

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Result, near_miss};
use kjinja_core::value::{Kind, Truth, Unknown, Value, ops};
use kjinja_modules::traits_of;
use kjinja_plugins::to_bool;
use kjinja_project::playbooks::{ActionKind, Key, Shape, check_variable_name};
pub(super) use sources::LocalWrites;

use super::arguments::check_shape;
use super::precedents::MOST_REPEATED_CALLS;
use super::replays::Happening;
use super::reply::Reply;
use super::task::Execution;
use super::{ActionCall, Event, Repetition};
use crate::machine::ModuleCall;
use crate::vars::Taint;

impl Execution<'_, '_> {
    pub(super) fn call(&mut self, module: &str, args: &Value, notices: &[String]) -> Result<Reply> {
        let action = &self.step.task.action;
        let is_templated = action.name.value.as_str().is_none();
        if is_templated {
            self.view.store.note_personal();
        }
        let known = self.known_module(module)?;
        let kind = match &known {
            Some(known) if action.kind == ActionKind::Module && known.is_builtin() => ActionKind::of(&known.short_name),
            _ => action.kind,
        };
        let short_name =
            if is_templated { module.rsplit('.').next().unwrap_or_default().into() } else { action.short_name.clone() };
        let hidden = self.hidden_arguments(args);
        let output = if kind == ActionKind::Template { Some(Rc::new(self.render(args)?)) } else { None };
        let delegate = self.delegate.as_ref().and_then(Value::usual).map(|name| name.to_shared_text());
        let own_name = self.view.store.host_name(self.host);
        let call = ActionCall {
            module: short_name,
            known,
            args: if kind == ActionKind::Assert { messages::without_that(args) } else { args.clone() },
            acts_on_own_host: delegate.as_ref().is_none_or(|name| *name == own_name),
            target: delegate.unwrap_or(own_name),
            doubts: self.view.doubts(),
            is_secret: self.taint().has(Taint::SECRET),
            hidden,
            output,
            notices: notices.to_vec(),
        };
        let reply = match kind {
            ActionKind::AddHost => self.add_host(args, &call.hidden),
            ActionKind::Assert => self.assert(args),
            ActionKind::Debug => self.debug(args),
            ActionKind::Fail => self.fail(args),
            ActionKind::GatherFacts | ActionKind::Setup => Ok(self.gather_facts(args)),
            ActionKind::GroupBy => self.group_by(args),
            ActionKind::IncludeVars => self.include_vars(args),
            ActionKind::SetFact => self.set_fact(args),
            ActionKind::SetStats => self.set_stats(args),
            ActionKind::ValidateArguments => self.validate_arguments(args),
            _ => self.call_machine(module, &call, args),
        }?;
        if self.view.store.mode.judges_calls {
            self.judge_arguments(module, call.known.as_deref(), args)?;
            if let Some(known) = &call.known {
                self.check_source(known, args)?;
            }
            if matches!(kind, ActionKind::Module | ActionKind::Template) {
                self.note_local_writes(&call.module, call.known.as_deref(), args);
            }
        }
        self.runner.budget().spend(args.holds().weight())?;
        self.tell(&Event::Called { at: self.at(), call: &call })?;
        let log = &self.view.store.inputs;
        if log.is_on() && self.runner.repetition == Repetition::WithCalls {
            // Without the view that made it, nobody could tell what to hide of it.
            if call.is_secret || self.outcome.traces.calls.len() == MOST_REPEATED_CALLS {
                log.make_personal();
            }
            self.outcome.traces.calls.push(call.clone());
        }
        if self.runner.observer.wants_calls() {
            self.outcome.calls.push(call);
        }
        Ok(reply)
    }

    fn call_machine(&mut self, full_name: &str, call: &ActionCall, args: &Value) -> Result<Reply> {
        if let Some(skipped) = call.known.as_ref().and_then(|known| self.skip_in_check_mode(known, args)) {
            return Ok(skipped);
        }
        let module = &*call.module;
        let (task, store, label) = (&self.step.task, &self.view.store, self.label());
        let answer = store.machines().run_module(&ModuleCall {
            host: self.view.delegate().unwrap_or(self.host),
            is_delegated: self.delegate.is_some(),
            host_name: &store.host_name(self.host),
            task_name: task.name().unwrap_or_default(),
            module,
            args,
            label: &label,
            span: Some(&task.span),
            is_read: self.needs_result() || task.has_result_conditions(),
        });
        if answer.hangs_on_the_host {
            store.note_personal();
        }
        let target = self.view.delegate().unwrap_or(self.host);
        if answer.hangs_on_the_system {
            store.journal.note_system(self.view.delegate());
        }
        let is_local = store.inventory().localhost() == target
            || self.step.setting(Key::Connection).is_some_and(|it| it.value.as_str() == Some("local"));
        let traits = traits_of(module);
        if !store.mode.is_deploying_machine && (traits.has("writes-locally") || is_local && !traits.has("reads-only")) {
            store.writes_locally.set(true);
            self.note_happening(|| Happening::MayHaveWritten);
        }
        let result = match &call.known {
            Some(known) if self.needs_result() => modules::with_documented_fields(&answer.result, known),
            _ => answer.result,
        };
        let unknown = |field: &str| Unknown::new(&label, Some(task.span.clone())).member(&field.into());
        let stated = |field| result.field(field).map(ops::truth).transpose();
        let is_tolerated = || {
            !task.failed_when.is_empty()
                || self.runner.play.is_rescued()
                || self.step.flag(self.view, Key::IgnoreErrors)
        };
        let failed = match stated("failed")? {
            Some(stated) => stated,
            None if answer.is_mocked => result
                .field("rc")
                .is_some_and(|code| !code.has_unknown() && *code != 0.into() && *code != "0".into())
                .into(),
            None if is_tolerated() => unknown("failed").maybe(Some(false)),
            None => Truth::No,
        };
        let may_have_failed = failed.known().is_none();
        let changed = stated("changed")?
            .unwrap_or_else(|| if answer.is_mocked { Truth::No } else { unknown("changed").maybe(None) });
        let error = matches!(failed, Truth::Yes).then(|| {
            let error = Error::new(ErrorKind::TaskFailed, format!("`{module}` fails on the host, as the mocks say"));
            error.about(&result).at(&task.action.name.span)
        });
        if let Some(facts) = result.field("ansible_facts").filter(|_| error.is_none()) {
            self.keep_facts(facts, facts.doubt().is_some());
        }
        if result.rest().is_some() && result.field("ansible_facts").is_none_or(|facts| facts.rest().is_some()) {
            self.doubt_facts_of(full_name, &unknown("ansible_facts"));
        }
        let is_skipped = matches!(stated("skipped")?, Some(Truth::Yes));
        // A command tells its output even when it fails.
        let result =
            if may_have_failed && !traits.has("command") { modules::of_possible_failure(&result) } else { result };
        Ok(Reply { returned: result, changed, failed, error, is_skipped, ..Reply::ok() })
    }

    /// An error in what an action was given.
    fn misuse(&self, argument: &str, message: impl Into<String>) -> Error {
        Error::new(ErrorKind::InvalidPlaybook, message).at(self.step.task.action.arg_span(argument))
    }

    fn check_shape_of(&self, args: &Value, name: &str, shape: Shape) -> Result<()> {
        args.field(name).map_or(Ok(()), |value| check_shape(value, shape, name, self.runner.dialect())).at(self
            .step
            .task
            .action
            .arg_span(name))
    }

    /// Refuses an argument whose type is known, and is none that `fits`.
    fn check_type_of(&self, args: &Value, name: &str, wanted: &str, fits: fn(&Value) -> bool) -> Result<()> {
        match argument(args, &[name]).filter(|value| value.kind().is_some() && !fits(value)) {
            Some(value) => Err(value.wrong_type(name, wanted).at(self.step.task.action.arg_span(name))),
            None => Ok(()),
        }
    }

    /// Refuses an argument that is not among `known`.
    fn check_arguments(&self, args: &Value, known: &[&str]) -> Result<()> {
        let names = args.as_dict().into_iter().flat_map(|args| args.keys()).map(Value::to_shared_text);
        let Some(stray) = names.into_iter().find(|name| !known.contains(&&**name)) else { return Ok(()) };
        let mut error =
            self.misuse(&stray, format!("`{}` has no argument `{stray}`", self.step.task.action.short_name));
        error.help = near_miss(&stray, known).map(|meant| format!("did you mean `{meant}`?"));
        Err(error)
    }
}

/// The first of these arguments that is given.
fn argument<'a>(args: &'a Value, names: &[&str]) -> Option<&'a Value> {
    names.iter().find_map(|name| args.field(name).filter(|value| !value.is_none()))
}

fn flag(args: &Value, name: &str) -> bool {
    args.field(name).and_then(Value::usual).as_ref().and_then(to_bool) == Some(true)
}

/// A list of names, or text that has them between commas. Unknown ones are left out.
fn names(value: Option<&Value>) -> Vec<String> {
    let Some(value) = value.and_then(Value::usual_shape) else { return Vec::new() };
    match value.as_list() {
        Some(list) => list.iter().filter_map(Value::usual).map(|name| name.to_text().trim().to_owned()).collect(),
        None if value.kind() == Some(Kind::None) => Vec::new(),
        None => value.to_text().split(',').map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect(),
    }
}
