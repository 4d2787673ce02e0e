//! Templates a task's arguments and keywords.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, Error, ErrorKind, Result};
use kjinja_core::value::{Dict, Kind, List, Map, Name, Value};
use kjinja_modules::traits_of;
use kjinja_plugins::to_bool;
use kjinja_project::playbooks::{ActionKind, Key, Setting, Shape};

use super::Planned;
use super::task::Execution;
use crate::vars::{OnUndefined, Taint, View};

impl Planned {
    /// A keyword's value, unless it is not given or cannot be templated. The task itself reports the latter.
    pub(super) fn templated(&self, view: &View, key: Key) -> Option<Value> {
        view.template(&self.setting(key)?.value, OnUndefined::Strict).ok()
    }

    /// An unknown `ignore_errors` or `no_log` counts as set, so that it hides rather than alarms.
    pub fn flag(&self, view: &View, key: Key) -> bool {
        if key == Key::NoLog && view.store.request.ignore_no_log {
            return false;
        }
        if key == Key::NoLog && self.setting(key).is_none() {
            return view.store.config().no_log;
        }
        self.templated(view, key).is_some_and(|value| match value.usual() {
            Some(usual) => to_bool(&usual) == Some(true),
            None => matches!(key, Key::IgnoreErrors | Key::NoLog),
        })
    }

    pub(super) fn number(&self, view: &View, key: Key) -> Option<i64> {
        as_number(&self.templated(view, key)?.usual()?).map(|number| number as i64)
    }
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or_else(|| value.as_str()?.trim().parse().ok())
}

fn is_taken_as_integer(number: &Value, dialect: &Dialect) -> bool {
    if dialect.refuses_fractions {
        return as_number(number).is_some_and(|number| number.fract() == 0.0);
    }
    number.as_str().is_none_or(|text| text.trim().parse::<i64>().is_ok())
}

/// Refuses a value that Ansible cannot convert for the setting `name`.
pub(super) fn check_shape(value: &Value, shape: Shape, name: &str, dialect: &Dialect) -> Result<()> {
    let wanted = match shape {
        _ if value.has_unknown() || value.is_omit() || value.is_none() => return Ok(()),
        Shape::Flag if to_bool(value).is_none() => "true or false",
        Shape::Number | Shape::Integer if as_number(value).is_none() => "a number",
        Shape::Integer if !is_taken_as_integer(value, dialect) => "a whole number",
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Type, format!("`{name}` must be {wanted}")).about(value))
}

impl Execution<'_, '_> {
    pub(super) fn template(&self, setting: &Setting) -> Result<Value> {
        self.view.template(&setting.value, OnUndefined::Strict).at(&setting.span)
    }

    /// The module's full name, and its arguments as it gets them.
    pub(super) fn arguments(&mut self) -> Result<(Rc<str>, Value)> {
        let (action, dialect) = (&self.step.task.action, self.runner.dialect());
        let module = self.template(&action.name)?.to_shared_text();
        let mut args = self.view.template(&action.args, OnUndefined::Strict)?;
        if let Some(written) = &action.more_args {
            let more = self.template(written)?;
            args = match (&more, more.doubt()) {
                (Value::Dict(_), _)
                    if action.kind == ActionKind::AddHost
                        && dialect.cmd_is_free_form
                        && entries(&args).next().is_none() =>
                {
                    Value::record([("_raw_params", more)])
                }
                (Value::Dict(_), _) => overlaid(&more, &args),
                (_, Some(unknown)) => overlaid(&Dict::new(Map::default(), Some(unknown.clone())).into(), &args),
                _ => return Err(more.wrong_type(&action.short_name, "a dict of arguments").at(&written.span)),
            };
        }
        let short_name = module.rsplit('.').next().unwrap_or_default();
        if let Some(defaults) = self.module_defaults(&module)? {
            args = overlaid(&defaults, &args);
        }
        args = without_omitted(&args, dialect.omits_list_items).unwrap_or(args);
        if dialect.cmd_is_free_form && args.field("cmd").is_some() && traits_of(short_name).has("runs-command") {
            let renamed = |key: &Value| if key.as_str() == Some("cmd") { "_raw_params".into() } else { key.clone() };
            args = Value::dict(entries(&args).map(|(key, value)| (renamed(&key), value)).collect());
        }
        self.outcome.last_args = args.clone();
        Ok((module, args))
    }

    /// Ansible templates every keyword before a module runs, whether or not it is used.
    pub(super) fn check_keywords(&self) -> Result<()> {
        let (task, frame) = (&self.step.task, &self.step.frame);
        for (key, written) in task.keywords.settings.iter().chain(&frame.settings) {
            let is_innermost = self.step.setting(*key).is_some_and(|innermost| std::ptr::eq(innermost, written));
            if !is_innermost || matches!(key, Key::DelegateTo | Key::Notify) {
                continue;
            }
            let (value, dialect) = (self.template(written)?, self.runner.dialect());
            let shape = if *key == Key::Delay && !dialect.delay_takes_fractions { Shape::Integer } else { key.shape() };
            check_shape(&value, shape, key.name(), dialect).at(&written.span)?;
            if *key == Key::Connection {
                self.runner.project.check_plugin_name("connection", &value).at(&written.span)?;
            }
        }
        for written in frame.environment.iter().chain(&task.keywords.environment) {
            match self.template(written) {
                // A play's environment may build on the one that its first task has yet to gather.
                Err(error) if error.missing.as_deref() == Some("ansible_env") => {}
                Err(error) if error.missing.as_deref() == Some("env") && task.is_implicit => {}
                outcome => drop(outcome?),
            }
        }
        Ok(())
    }

    /// The handlers and topics of `notify`.
    pub(super) fn notices(&self) -> Result<Vec<String>> {
        let Some(written) = self.step.setting(Key::Notify) else { return Ok(Vec::new()) };
        let notices = self.template(written)?;
        let notices = notices.one_or_many();
        let is_name = |notice: &Value| !notice.is_omit() && notice.kind() == Some(Kind::Text);
        Ok(notices.iter().filter_map(Value::usual).filter(is_name).map(|notice| notice.to_text()).collect())
    }

    pub(super) fn resolve_delegate(&mut self) -> Result<()> {
        let Some(written) = self.step.setting(Key::DelegateTo) else { return Ok(()) };
        self.view.set_delegate(None);
        self.delegate = None;
        let (name, taint) = self.view.tainted(|| self.view.template_delegate(&written.value).at(&written.span));
        let name = name?;
        // Where it is written out, the host's own name is another host's delegate.
        if name.as_str() == Some(&self.view.store.host_name(self.host)) && !self.view.has_asked_for_own_name() {
            self.view.store.note_personal();
        }
        self.view.note_name(&name.to_shared_text());
        let is_empty = name.is_none() || name.as_str() == Some("");
        let is_allowed = !matches!(written.value, Value::Pending(_)) || !self.runner.dialect().refuses_empty_delegate;
        if name.is_omit() || (is_empty && is_allowed) {
            return Ok(());
        }
        if is_empty {
            let error = name.blame(ErrorKind::Value, "`delegate_to` gives no host's name").at(&written.span);
            return Err(error.help("to stay on the task's own host, give `omit`"));
        }
        if name.kind().is_some_and(|kind| matches!(kind, Kind::List | Kind::Dict)) {
            return Err(name.wrong_type("delegate_to", "one host's name").at(&written.span));
        }
        self.view.set_delegate(name.as_str().and_then(|name| self.view.store.inventory().find(name)));
        let delegate = self.view.delegate().map(|host| View::variables_of(&self.view.store, host));
        let delegated = Value::record([(
            &*name.to_text(),
            delegate.unwrap_or_else(|| Value::record([("ansible_host", name.clone())])),
        )]);
        self.view.bind(
            Name::new("ansible_delegated_vars"),
            delegated,
            Some(&written.span),
            Taint::secret_if(taint.has(Taint::SECRET)),
        );
        self.delegate = Some(name);
        Ok(())
    }
}

pub(super) fn entries(dict: &Value) -> impl Iterator<Item = (Value, Value)> {
    dict.as_dict().into_iter().flat_map(|dict| dict.iter()).map(|(key, value)| (key.clone(), value.clone()))
}

pub(super) fn overlaid(weaker: &Value, stronger: &Value) -> Value {
    Dict::new(entries(weaker).chain(entries(stronger)).collect(), weaker.rest().or(stronger.rest()).cloned()).into()
}

/// `None` if there is nothing to drop.
fn without_omitted(value: &Value, in_lists: bool) -> Option<Value> {
    let cleaned = |entry: &Value| without_omitted(entry, in_lists).unwrap_or_else(|| entry.clone());
    match value {
        Value::Dict(dict) if holds_omitted(value, in_lists) => {
            let kept =
                dict.iter().filter(|(_, entry)| !entry.is_omit()).map(|(key, entry)| (key.clone(), cleaned(entry)));
            Some(Dict::new(kept.collect(), dict.rest().cloned()).into())
        }
        Value::List(list) if holds_omitted(value, in_lists) => {
            let kept = list.iter().filter(|item| !(in_lists && item.is_omit())).map(cleaned);
            Some(List::new(kept.collect(), list.kind, list.rest().cloned()).into())
        }
        _ => None,
    }
}

fn holds_omitted(value: &Value, in_lists: bool) -> bool {
    match value {
        Value::Dict(dict) => dict.values().any(|entry| entry.is_omit() || holds_omitted(entry, in_lists)),
        Value::List(list) if in_lists || list.holds().depth() > 1 => {
            list.iter().any(|item| (in_lists && item.is_omit()) || holds_omitted(item, in_lists))
        }
        _ => false,
    }
}
