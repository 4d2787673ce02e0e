//! Holds a call against what is known of its module. A fault is reported, and the call goes on as if it had none.

use std::rc::Rc;

use kjinja_core::source::{At, Error, Result};
use kjinja_core::value::{Dict, Kind, Map, Truth, Unknown, Value};
use kjinja_modules::{Authority, KnownModule, in_check_mode};
use kjinja_project::playbooks::{ActionKind, Key};

use super::super::{Event, Handling, TaskFailure};
use super::{Execution, Reply};

impl Execution<'_, '_> {
    /// What the task's name for a module leads to, if kjinja can tell.
    pub(in super::super) fn known_module(&self, name: &str) -> Result<Option<Rc<KnownModule>>> {
        let task = &self.step.task;
        let resolved = self.runner.project.modules().resolve(name, &self.step.frame.collections_for(task));
        match task.action.kind {
            ActionKind::Module => resolved.at(&task.action.name.span),
            _ => Ok(resolved.ok().flatten()),
        }
    }

    pub(super) fn judge_arguments(&mut self, name: &str, module: Option<&KnownModule>, args: &Value) -> Result<()> {
        let task = &self.step.task;
        if task.is_implicit || !task.action.kind.has_specification() {
            return Ok(());
        }
        let Some(module) = module.filter(|module| module.authority != Authority::Nothing) else {
            if task.action.kind == ActionKind::Module {
                let what = format!("arguments of the module {name}");
                self.tell(&Event::Unsupported { at: Some(self.at()), what: &what })?;
            }
            return Ok(());
        };
        let opened = self.may_have_unseen_defaults(module).then(|| opened(args));
        for error in self.runner.project.argument_errors(task, module, opened.as_ref().unwrap_or(args)) {
            self.report_refusal(&error)?;
        }
        Ok(())
    }

    /// Reports that the module or its plugin would fail.
    pub(super) fn report_refusal(&mut self, error: &Error) -> Result<()> {
        let mut handling = self.runner.handling(self.step, self.view);
        if self.may_overrule_refusal()? {
            handling = Handling::Ignored;
        }
        let doubts = self.view.doubts();
        let failure =
            TaskFailure { error, at: Some(self.at()), view: Some(self.view), handling, doubts: doubts.as_deref() };
        self.tell(&Event::Failed(&failure))
    }

    /// A refusal is a result with nothing but a message, which `failed_when` may take for a success.
    fn may_overrule_refusal(&mut self) -> Result<bool> {
        let conditions = &self.step.task.failed_when;
        if conditions.is_empty() {
            return Ok(false);
        }
        self.report_effects()?;
        let message = Unknown::new("error-message", None).of_kind(Kind::Text);
        self.bind_result(&Reply { failed: Truth::Yes, ..Reply::ok() }.with("msg", message));
        let answer = conditions.iter().map(|it| self.decide(it)).find(|answer| !matches!(answer, Ok(Truth::Yes)));
        // The conditions are evaluated again for the call that goes on, and report their own faults then.
        self.view.take_effects();
        match answer {
            Some(Err(error)) if error.is_fatal() => Err(error),
            answer => Ok(matches!(answer, Some(Ok(_)))),
        }
    }

    /// The reply of a module that check mode skips. Mocks that state everything also answer there.
    pub(super) fn skip_in_check_mode(&self, module: &KnownModule, args: &Value) -> Option<Reply> {
        let is_checking = match self.step.templated(self.view, Key::CheckMode) {
            Some(given) if !given.is_omit() && !given.is_none() => self.step.flag(self.view, Key::CheckMode),
            _ => self.view.store.request.check,
        };
        if !is_checking || self.view.store.machines().is_exact() {
            return None;
        }
        Some(Reply { returned: in_check_mode(module, args)?, is_skipped: true, ..Reply::ok() })
    }
}

fn opened(args: &Value) -> Value {
    let known = args.as_dict().map(|args| Map::clone(args)).unwrap_or_default();
    Dict::new(known, Some(Rc::new(Unknown::new("module_defaults", None)))).into()
}

/// Gives an open result the types of its documented fields. Documentation is not always right, so each may be absent.
pub(super) fn with_documented_fields(result: &Value, module: &KnownModule) -> Value {
    let Some((known, rest)) = result.as_dict().zip(result.rest()) else { return result.clone() };
    let mut fields = Map::clone(known);
    for (name, kind) in module.fields_in("") {
        if kind.is_some() && known.field(name).is_none() {
            fields.insert(name.into(), rest.member(&name.into()).of_kind(kind).into());
        }
    }
    if module.is_builtin()
        && let Some(stat) = known.field("stat").and_then(Value::as_dict)
        && matches!(stat.field("exists"), Some(Value::Bool(false)))
    {
        // Of a path that is not there, `stat` tells nothing more.
        let mut stated = Map::clone(stat);
        stated.retain(|_, value| !value.has_unknown());
        fields.insert("stat".into(), Value::dict(stated));
    }
    Dict::new(fields, Some(rest.clone())).into()
}

/// A module that fails leaves out the fields that it would have worked out.
pub(super) fn of_possible_failure(result: &Value) -> Value {
    let Some(known) = result.as_dict() else { return result.clone() };
    let mut fields = Map::clone(known);
    for value in fields.values_mut() {
        if let Some(unknown) = value.as_unknown() {
            *value = Unknown::clone(unknown).or_undefined().into();
        }
    }
    Dict::new(fields, known.rest().cloned()).into()
}
