//! Which of a call's arguments may be shown.

use kjinja_core::source::SECRET;
use kjinja_core::value::Value;
use kjinja_project::playbooks::Key;

use super::ActionCall;
use super::arguments::entries;
use super::task::Execution;

/// The arguments of a call that must not be shown.
#[derive(Clone, Default)]
pub enum HiddenArguments {
    #[default]
    None,
    /// By their names: each was built from a secret.
    These(Vec<Value>),
    /// The task has `no_log`.
    All,
}

impl HiddenArguments {
    pub fn has(&self, name: &str) -> bool {
        match self {
            Self::None => false,
            Self::These(names) => names.iter().any(|hidden| *hidden.to_shared_text() == *name),
            Self::All => true,
        }
    }
}

impl ActionCall {
    pub fn is_secret_argument(&self, name: &str) -> bool {
        self.hidden.has(name)
    }

    /// The arguments as a report may show them.
    pub fn shown_args(&self) -> Value {
        if matches!(self.hidden, HiddenArguments::None) {
            return self.args.clone();
        }
        let shown = |(name, value): (Value, Value)| {
            let value = if self.hidden.has(&name.to_shared_text()) { SECRET.into() } else { value };
            (name, value)
        };
        Value::dict(entries(&self.args).map(shown).collect())
    }
}

impl Execution<'_, '_> {
    pub(super) fn is_unlogged(&self) -> bool {
        self.runner.store.mode.honours_no_log && self.step.flag(self.view, Key::NoLog)
    }

    pub(super) fn hidden_arguments(&self, args: &Value) -> HiddenArguments {
        if self.is_unlogged() {
            return HiddenArguments::All;
        }
        if !self.view.has_read_secret() {
            return HiddenArguments::None;
        }
        let task = &self.step.task;
        // An argument that the task does not spell out comes from `args` or `module_defaults`, which are judged whole.
        let is_secret = |name: &Value| {
            let written = task.action.args.as_dict().and_then(|written| written.get(name));
            task.span.file.is_secret || written.is_none_or(|written| self.view.reads_secret(written))
        };
        HiddenArguments::These(entries(args).map(|(name, _)| name).filter(is_secret).collect())
    }
}
