//! Templates a value as it was written, at every depth.

use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, Result, Snippet, Span};
use kjinja_core::value::{Dict, Holds, Kind, List, Map, Pending, Truth, Undefined, Value, has_template_markers};
use kjinja_jinja::jinja::Scope;
use kjinja_jinja::templating;

use super::mappings::Untemplated;
use super::questions::QuestionForm;
use super::{Taint, View};

/// What becomes of an entry whose template needs something undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnUndefined {
    /// It fails: a task's arguments and keywords.
    Strict,
    /// It fails or, where containers are lazy, waits until it is read.
    Variable,
    /// It stays as it was written: `hostvars` in the older versions.
    AsWritten,
    /// It becomes undefined, for a lookup to judge.
    Terms,
}

impl View {
    pub fn template(&self, value: &Value, mode: OnUndefined) -> Result<Value> {
        if !value.holds().any(Holds::PENDING) {
            return Ok(value.clone());
        }
        let address = match value {
            Value::Pending(pending) => Rc::as_ptr(pending).addr(),
            Value::List(list) => Rc::as_ptr(list).addr(),
            Value::Dict(dict) => Rc::as_ptr(dict).addr(),
            _ => return Ok(value.clone()),
        };
        let Some(_open) = self.store.memory.open(address, self.host.filter(|_| self.stack.is_none())) else {
            return self.reentered(value);
        };
        let _level = self.budget().descend()?;
        match value {
            Value::Pending(pending) if let Pending::Template(snippet) = &**pending => {
                let form = if mode == OnUndefined::Strict { QuestionForm::Argument } else { QuestionForm::Variable };
                self.asking(snippet, form, || self.template_once(value, address, mode))
            }
            _ => self.template_once(value, address, mode),
        }
    }

    /// The value of `delegate_to`, which often is just the host's own name.
    pub(crate) fn template_delegate(&self, value: &Value) -> Result<Value> {
        match value {
            Value::Pending(pending) if let Pending::Template(snippet) = &**pending => {
                self.asking(snippet, QuestionForm::OwnName, || self.template(value, OnUndefined::Strict))
            }
            _ => self.template(value, OnUndefined::Strict),
        }
    }

    fn template_once(&self, value: &Value, address: usize, mode: OnUndefined) -> Result<Value> {
        let is_worth_keeping = mode != OnUndefined::Strict;
        self.remembered(
            (address, Some(mode)),
            || Rc::new(value.clone()),
            is_worth_keeping,
            || match value {
                Value::Pending(pending) => self.template_text(pending, mode),
                Value::List(list) => {
                    let items = list.iter().map(|item| self.template_entry(item, mode)).collect::<Result<_>>()?;
                    self.within_limits(List::new(items, list.kind, list.rest().cloned()).into())
                }
                Value::Dict(dict) => {
                    // A copy keeps the table of keys, which then need no hashing.
                    let mut entries = Map::clone(dict);
                    for entry in entries.values_mut() {
                        *entry = self.template_entry(entry, mode)?;
                    }
                    self.within_limits(Dict::new(entries, dict.rest().cloned()).into())
                }
                _ => Ok(value.clone()),
            },
        )
    }

    fn within_limits(&self, value: Value) -> Result<Value> {
        self.budget().nesting(value.holds().depth())?;
        self.budget().items(value.holds().weight())?;
        Ok(value)
    }

    pub(super) fn template_entry(&self, entry: &Value, mode: OnUndefined) -> Result<Value> {
        let waits = |error: &Error| match mode {
            OnUndefined::Variable => self.dialect().lazy_containers && !error.is_fatal(),
            OnUndefined::Terms => error.is_undefined(),
            OnUndefined::Strict | OnUndefined::AsWritten => false,
        };
        match self.template(entry, mode) {
            Err(error) if waits(&error) => Ok(Undefined::Failed(error).into()),
            Ok(value) if mode == OnUndefined::Strict => value.defined().cloned(),
            outcome => outcome,
        }
    }

    fn template_text(&self, pending: &Pending, mode: OnUndefined) -> Result<Value> {
        self.budget().spend(1)?;
        match pending {
            Pending::Template(snippet) => {
                let value = if mode == OnUndefined::Strict {
                    templating::string(snippet, self)
                } else {
                    templating::variable(snippet, self)
                };
                let may_stay = mode == OnUndefined::AsWritten || self.dialect().keeps_undefined_templates;
                let value = match value {
                    Err(error) if may_stay && error.is_undefined() => snippet.text.clone().into(),
                    value => value?,
                };
                if !self.dialect().trusted_templates && value.as_str().is_some_and(has_template_markers) {
                    self.store.memory.add_taint(Taint::MARKERS);
                }
                Ok(value)
            }
            Pending::Unsafe(value) => {
                self.store.memory.add_taint(Taint::UNSAFE);
                Ok(value.clone())
            }
            Pending::Vault(envelope, span) => self.decrypt(envelope, span),
        }
    }

    fn decrypt(&self, envelope: &str, span: &Span) -> Result<Value> {
        let loader = &self.store.project.loader;
        match loader.decrypt(envelope) {
            Err(error) if error.is_fatal() => Err(error),
            // Ansible decrypts a value only when it is used.
            Err(error) => Ok(Undefined::Failed(error.at(span)).into()),
            Ok(Some(text)) => {
                self.store.memory.add_taint(Taint::SECRET);
                Ok(text.into())
            }
            Ok(None) => Ok(self.locked_text(Some(span.clone()))),
        }
    }

    /// A value is needed while it is being templated.
    #[cold]
    fn reentered(&self, value: &Value) -> Result<Value> {
        if value.as_dict().is_some() && self.dialect().lazy_containers {
            return Ok(Value::Object(Rc::new(Untemplated { view: self.this.clone(), dict: value.clone() })));
        }
        Err(Error::new(ErrorKind::Recursion, "a variable's value needs the variable itself"))
    }

    /// Text from a host or a lookup is never evaluated as an expression.
    fn refuse_unsafe_condition(&self, snippet: &Rc<Snippet>) -> Result<()> {
        let ((built, taint), names) = self.reads_during(|| self.tainted(|| templating::variable(snippet, self)));
        let is_text = match &built {
            Ok(Value::Unknown(unknown)) => unknown.parts.len() > 1,
            built => matches!(built, Ok(Value::Str(_))),
        };
        if !is_text || !taint.has(Taint::UNSAFE) {
            return Ok(());
        }
        // Only text carries the mark, also inside a list or a dict. Without any unsafe variable, a lookup gave it.
        let reads = names.iter().filter_map(|name| self.read(*name).ok().flatten());
        let unsafe_reads: Vec<_> = reads.filter(|read| read.taint.has(Taint::UNSAFE)).collect();
        let holds_text = |value: &Value| matches!(value.kind(), Some(Kind::Text | Kind::List | Kind::Dict));
        if !unsafe_reads.is_empty() && !unsafe_reads.iter().any(|read| holds_text(&read.value)) {
            return Ok(());
        }
        let message = "this condition is built from a fact, a result or a lookup, so Ansible refuses it as unsafe";
        Err(Error::new(ErrorKind::Conditional, message).help("leave out the braces, and name the variable itself"))
    }

    /// A condition that was written as text.
    pub fn condition(&self, snippet: &Rc<Snippet>) -> Result<Truth> {
        let evaluate = || {
            if self.dialect().refuses_unsafe_conditions && has_template_markers(&snippet.text) {
                self.refuse_unsafe_condition(snippet)?;
            }
            templating::condition(snippet, self).map(Value::from)
        };
        let remembered = || self.remembered((Rc::as_ptr(snippet).addr(), None), || snippet.clone(), false, evaluate);
        Ok(match self.asking(snippet, QuestionForm::Condition, remembered)? {
            Value::Unknown(unknown) => {
                Truth::Maybe(unknown.cause.clone(), unknown.usual.as_ref().map(|usual| *usual == true.into()))
            }
            known => (known == true.into()).into(),
        })
    }
}
