//! Decides whether a value of the user's causes a failure, and advises on that value.

use kjinja_core::source::{ErrorKind, Place};
use kjinja_core::value::{Name, Value};
use kjinja_project::playbooks::{ActionKind, Condition};
use kjinja_run::executor::{Moment, TaskFailure};
use kjinja_run::vars::Source;

use crate::rules::cause::{UserValue, variables_in};
use crate::text::listed;

pub(super) struct Culprit {
    pub cause: UserValue,
    /// What would work. It replaces advice on the project's code.
    pub advice: Option<String>,
}

/// `source` is the variable that holds the faulty value.
pub(super) fn blame(failure: &TaskFailure<'_>, source: Option<&Source>) -> Option<Culprit> {
    let error = failure.error;
    if let Some(setting) = &error.setting {
        let cause = UserValue { name: setting.name, span: setting.set_at.clone()?, default: None, part: None };
        return Some(Culprit { cause, advice: None });
    }
    let at = failure.at?;
    let holder = source.and_then(|source| UserValue::of_source(source, at.view));
    let cause = match error.kind {
        ErrorKind::UndefinedAttribute => {
            if let Some(blame) = computed_key(failure, at) {
                return Some(blame);
            }
            let mut cause = holder?;
            if matches!(error.subject, Some(Value::Dict(_))) {
                cause.part.clone_from(&error.missing);
            }
            cause
        }
        ErrorKind::Assertion => holder.or_else(|| behind_assertion(failure, at))?,
        ErrorKind::Type | ErrorKind::Value | ErrorKind::Conditional | ErrorKind::InvalidPlaybook => {
            holder.or_else(|| UserValue::behind_names(operands(failure), at))?
        }
        ErrorKind::Argument | ErrorKind::DoubtfulArgument | ErrorKind::MissingFile | ErrorKind::MissingSource => {
            holder.or_else(|| behind_written_value(failure, at))?
        }
        _ => return None,
    };
    let advice = cause.shape_advice(at.view);
    Some(Culprit { cause, advice })
}

/// The variables of the faulty expression, those of its input first.
fn operands(failure: &TaskFailure<'_>) -> Vec<Name> {
    let error = failure.error;
    let places = error.subject_place.iter().chain(&error.input_place).chain(&error.place);
    places.flat_map(|place| variables_in(unquoted(place))).collect()
}

/// A condition's place in a file holds the quotes that YAML puts around it.
fn unquoted(place: &Place) -> &str {
    let text = place.text();
    if let Place::InFile(_) = place {
        for quote in ['"', '\''] {
            if let Some(inner) = text.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
                return inner;
            }
        }
    }
    text
}

fn behind_assertion(failure: &TaskFailure<'_>, at: Moment<'_>) -> Option<UserValue> {
    let mut names = operands(failure);
    if at.step.task.action.kind == ActionKind::Fail {
        for condition in at.step.task.keywords.when.iter().rev() {
            if let Condition::Expression(snippet) = condition {
                names.extend(variables_in(&snippet.text));
            }
        }
    }
    UserValue::behind_names(names, at)
}

fn behind_written_value(failure: &TaskFailure<'_>, at: Moment<'_>) -> Option<UserValue> {
    let written = failure.error.place.as_ref().map(Place::text)?;
    UserValue::behind_names(at.view.reads_of(&Value::written(written, || None)), at)
}

/// A table of the project's that lacks a key which comes from the user, as in `checksums[version]`.
fn computed_key(failure: &TaskFailure<'_>, at: Moment<'_>) -> Option<Culprit> {
    let missing = failure.error.missing.as_deref()?;
    let written = failure.error.place.as_ref()?.text();
    let table = failure.error.subject_place.as_ref()?.text();
    let is_the_key = |name: &Name| at.view.source_named(*name).is_some_and(|it| *it.value.to_text() == *missing);
    let key = variables_in(written.strip_prefix(table)?).into_iter().find(is_the_key)?;
    let cause = UserValue::behind_names([key], at)?;

    let dict = failure.error.subject.as_ref().and_then(Value::as_dict);
    let keys: Vec<_> = dict.iter().flat_map(|dict| dict.keys()).map(|key| format!("`{}`", key.to_text())).collect();
    let advice = if keys.is_empty() {
        None
    } else if cause.name == key {
        Some(format!("set `{key}` to one of {}", listed(&keys)))
    } else {
        Some(format!("set `{}` so that `{key}` becomes one of {}", cause.name, listed(&keys)))
    };
    Some(Culprit { cause, advice })
}
