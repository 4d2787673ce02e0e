//! Finds the Jinja in tasks and values, without evaluating it.

use std::rc::Rc;

use kjinja_core::source::Snippet;
use kjinja_core::value::{Holds, Pending, Value};
use kjinja_jinja::templating::Form;

use super::{Condition, Task};

/// Every template in a value as it was written.
pub fn each_template(value: &Value, visit: &mut impl FnMut(&Rc<Snippet>, Form)) {
    match value {
        _ if !value.holds().any(Holds::PENDING) => {}
        Value::Pending(pending) if let Pending::Template(snippet) = &**pending => visit(snippet, Form::String),
        Value::List(list) => list.iter().for_each(|item| each_template(item, visit)),
        Value::Dict(dict) => dict.values().for_each(|entry| each_template(entry, visit)),
        _ => {}
    }
}

/// Every condition and template that a task is written with.
pub fn each_snippet(task: &Task, visit: &mut impl FnMut(&Rc<Snippet>, Form)) {
    let conditions = [&task.keywords.when, &task.changed_when, &task.failed_when, &task.until, &task.action.assertions];
    for condition in conditions.into_iter().flatten() {
        if let Condition::Expression(snippet) = condition {
            visit(snippet, Form::Condition);
        }
    }
    let settings = task.keywords.settings.iter().map(|(_, setting)| setting).chain(&task.keywords.environment);
    let settings = settings.chain(task.looping.as_ref().map(|looping| &looping.items)).chain(&task.action.more_args);
    let variables =
        task.keywords.vars.iter().flat_map(|vars| vars.definitions.values()).map(|definition| &definition.value);
    settings
        .map(|setting| &setting.value)
        .chain(variables)
        .chain([&task.action.args])
        .for_each(|value| each_template(value, visit));
}
