//! How one call ended, and what `register` makes of it.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, Result};
use kjinja_core::value::{Dict, Kind, List, ListKind, Map, Truth, Unknown, Value};
use kjinja_project::playbooks::Condition;

use crate::vars::Doubts;

/// The result stays in parts until something reads it, as most are never registered.
#[derive(Clone)]
pub(super) struct Reply {
    /// The dict that a module returned.
    pub returned: Value,
    pub added: Vec<(Value, Value)>,
    pub changed: Truth,
    pub failed: Truth,
    pub is_skipped: bool,
    /// Why it failed.
    pub error: Option<Error>,
    /// Set if the task's own conditions are in doubt.
    pub doubts: Option<Rc<Doubts>>,
    /// It failed and the host goes on all the same, so nothing is known of what it would have given.
    pub is_lost: bool,
    /// The condition that was false.
    pub skipped_by: Option<Condition>,
    /// It failed before any module was called.
    pub is_bare_failure: bool,
    pub is_loop: bool,
}

impl Reply {
    pub fn ok() -> Self {
        Self {
            returned: Value::None,
            added: Vec::new(),
            changed: Truth::No,
            failed: Truth::No,
            is_skipped: false,
            error: None,
            doubts: None,
            is_lost: false,
            skipped_by: None,
            is_bare_failure: false,
            is_loop: false,
        }
    }

    pub fn skipped(by: &Condition) -> Self {
        Self { is_skipped: true, skipped_by: Some(by.clone()), ..Self::ok() }
    }

    /// A failure that an action reports as its result, which `failed_when` can overrule.
    pub fn failed(error: Error, message: Value) -> Self {
        Self { failed: Truth::Yes, error: Some(error), ..Self::ok() }.with("msg", message)
    }

    /// A failure of templating.
    pub fn broken(error: Error) -> Self {
        let wording = Self::wording_of(&error);
        Self { is_bare_failure: true, ..Self::failed(error, wording) }
    }

    /// Its `changed_when` or `failed_when` could not be evaluated. What the module returned is kept.
    pub fn misjudged(self, key: &str, error: Error) -> Result<Self> {
        if error.ends_the_job() {
            return Err(error);
        }
        let wording = Self::wording_of(&error);
        Ok(Self { failed: Truth::Yes, error: Some(error), ..self }.with(key, wording))
    }

    /// Ansible's own words for an error are not known. They usually name what kjinja's do.
    pub fn wording_of(error: &Error) -> Value {
        Unknown::new("error-message", None).of_kind(Kind::Text).usually(Some(error.message.as_str().into())).into()
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.added.push((key.into(), value.into()));
        self
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.failed, Truth::Yes)
    }

    /// The registered value. `label` names its unknowns.
    pub fn to_value(&self, label: &str, dialect: &Dialect) -> Value {
        self.to_value_with(&[], label, dialect)
    }

    fn to_value_with(&self, loop_variables: &[(Value, Value)], label: &str, dialect: &Dialect) -> Value {
        let unknown = || Rc::new(Unknown::new(label, None).or_undefined());
        if self.is_lost {
            return Dict::new(loop_variables.iter().cloned().collect(), Some(unknown())).into();
        }
        const OWN_FIELDS: usize = 5;
        let mut fields = Map::default();
        fields.reserve(
            self.returned.as_dict().map_or(0, |it| it.len()) + self.added.len() + loop_variables.len() + OWN_FIELDS,
        );
        let is_complete = dialect.results_always_tell_failure;
        if is_complete || !self.is_bare_failure {
            fields.insert("changed".into(), self.changed.clone().into());
        }
        if is_complete {
            fields.insert("failed".into(), self.failed.clone().into());
        }
        let returned = self.returned.as_dict().into_iter().flat_map(|returned| returned.iter());
        let own = returned.filter(|(key, _)| !matches!(key.as_str(), Some("changed" | "failed")));
        fields.extend(own.map(|(key, value)| (key.clone(), value.clone())).chain(self.added.iter().cloned()));
        match &self.skipped_by {
            Some(condition) => {
                fields.extend([
                    ("skipped".into(), true.into()),
                    ("skip_reason".into(), "Conditional result was False".into()),
                ]);
                fields
                    .extend(dialect.names_false_condition.then(|| ("false_condition".into(), condition.as_written())));
            }
            None if self.is_loop && matches!(self.failed, Truth::No) => {}
            None => drop(fields.insert("failed".into(), self.failed.clone().into())),
        }
        let mut rest = self.returned.rest().cloned();
        if let Some(doubts) = &self.doubts {
            in_doubt(&mut fields, doubts, label);
            rest = rest.or_else(|| Some(unknown()));
        }
        fields.extend(loop_variables.iter().cloned());
        Dict::new(fields, rest).into()
    }
}

/// A result that may be that of a skipped task: each field is unknown, and may be missing.
fn in_doubt(fields: &mut Map, doubts: &Doubts, label: &str) {
    let whole = Unknown::new(label, doubts.cause.from.clone());
    for (key, value) in fields.iter_mut() {
        let is_always_there = key.as_str() == Some("changed");
        if !(is_always_there && *value == false.into()) {
            let field = whole.member(key).of_kind(value.kind()).usually(Some(value.clone()));
            *value = Unknown { may_be_undefined: !is_always_there, ..field }.into();
        }
    }
    let usually_skipped = doubts.is_usual.map(|runs| Value::Bool(!runs));
    fields
        .insert("skipped".into(), whole.member(&"skipped".into()).of_kind(Kind::Bool).usually(usually_skipped).into());
}

/// Sums up the replies of a loop's items.
pub(super) struct LoopReply {
    results: Vec<Value>,
    rest: Option<Rc<Unknown>>,
    whole: Reply,
    all_skipped: Truth,
    is_empty: bool,
}

impl LoopReply {
    pub fn new() -> Self {
        Self { results: Vec::new(), rest: None, whole: Reply::ok(), all_skipped: Truth::Yes, is_empty: true }
    }

    pub fn add(&mut self, reply: &Reply) {
        let may_run = |truth: &Truth| match (&reply.doubts, truth) {
            (Some(doubts), truth) => Truth::Maybe(doubts.cause.clone(), doubts.is_usual).and(truth.clone()),
            (None, truth) => truth.clone(),
        };
        self.is_empty = false;
        self.all_skipped = self.all_skipped.clone().and(!may_run(&(!reply.is_skipped).into()));
        self.whole.changed = self.whole.changed.clone().or(may_run(&reply.changed));
        if !reply.is_lost {
            self.whole.failed = self.whole.failed.clone().or(may_run(&reply.failed));
        }
    }

    /// Lists an item's result, for a task that something reads the result of.
    pub fn keep(&mut self, reply: &Reply, loop_variables: &[(Value, Value)], label: &str, dialect: &Dialect) {
        self.results.push(reply.to_value_with(loop_variables, label, dialect));
    }

    /// The results from the `certain`th on are those of items that may not exist.
    pub fn leave_open(&mut self, certain: usize, why: &Unknown, are_usual: bool) {
        let doubtful = self.results.split_off(certain.min(self.results.len()));
        self.rest = Some(Rc::new(why.derived().usually(are_usual.then(|| Value::list(doubtful)))));
    }

    pub fn finish(self, dialect: &Dialect) -> Reply {
        let is_skipped = matches!(self.all_skipped, Truth::Yes);
        let message = match (self.whole.has_failed(), is_skipped) {
            (true, _) => "One or more items failed",
            (_, true) => "All items skipped",
            _ => "All items completed",
        };
        let mut fields = vec![("results", List::new(self.results, ListKind::List, self.rest).into())];
        if self.is_empty {
            fields.extend([("skipped_reason", "No items in the list".into()), ("skipped", true.into())]);
        } else {
            fields.push(("msg", message.into()));
            fields.extend(
                (is_skipped || !dialect.results_always_tell_failure).then(|| ("skipped", self.all_skipped.into())),
            );
        }
        Reply { returned: Value::record(fields), is_skipped, is_loop: true, ..self.whole }
    }
}
