//! Finds the Jinja in tasks and values, without evaluating it.

use std::rc::Rc;

use kjinja_core::source::Snippet;
use kjinja_core::value::{Holds, Pending, Value};
use kjinja_jinja::templating::Form;

use super::{Condition, Keywords, Task};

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

fn each_condition<'a>(conditions: impl IntoIterator<Item = &'a Condition>, visit: &mut impl FnMut(&Rc<Snippet>, Form)) {
    for condition in conditions {
        if let Condition::Expression(snippet) = condition {
            visit(snippet, Form::Condition);
        }
    }
}

/// Every condition and template in the keywords of a play, role, block or task, but for its name.
pub fn each_snippet_in(keywords: &Keywords, visit: &mut impl FnMut(&Rc<Snippet>, Form)) {
    each_condition(&keywords.when, visit);
    let settings = keywords.settings.iter().map(|(_, setting)| setting);
    for setting in settings.chain(&keywords.environment).chain(&keywords.module_defaults) {
        each_template(&setting.value, visit);
    }
    for definition in keywords.vars.iter().flat_map(|vars| vars.definitions.values()) {
        each_template(&definition.value, visit);
    }
}

/// Every condition and template that a task is written with, but for its name.
pub fn each_snippet(task: &Task, visit: &mut impl FnMut(&Rc<Snippet>, Form)) {
    let action = &task.action;
    for keywords in std::iter::once(&task.keywords).chain(&action.apply) {
        each_snippet_in(keywords, visit);
    }
    for conditions in [&task.changed_when, &task.failed_when, &task.until, &action.assertions] {
        each_condition(conditions, visit);
    }
    each_condition(task.projections.iter().map(|(_, expression)| expression), visit);
    if let Some(looping) = &task.looping {
        each_condition(&looping.break_when, visit);
        for setting in std::iter::once(&looping.items).chain(&looping.label) {
            each_template(&setting.value, visit);
        }
    }
    for setting in std::iter::once(&action.name).chain(&action.more_args) {
        each_template(&setting.value, visit);
    }
    each_template(&action.args, visit);
}
