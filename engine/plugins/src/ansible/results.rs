//! Tests on a task's registered result. Each reads only its own field, so the rest may be unknown.

use kjinja_core::source::Result;
use kjinja_core::value::{Dict, Kind, Truth, Value, ops};

use crate::{Builtin, BuiltinCall};

const fn test(names: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(names, &[], function, about).sees_unknowns()
}

pub(super) const TESTS: &[Builtin] = &[
    test("failed|failure", |call| status(call, "failed"), "The task failed."),
    test("succeeded|success|successful", |call| negated(status(call, "failed")), "The task did not fail."),
    test("unreachable", |call| status(call, "unreachable"), "The host could not be reached."),
    test("reachable", |call| negated(status(call, "unreachable")), "The host was reached."),
    test("skipped|skip", |call| status(call, "skipped"), "The task was skipped."),
    test("changed|change", |call| read(call, |result| changed(call, result)), "The task changed something."),
    test("started", |call| progress(call, "started"), "The asynchronous task has started."),
    test("finished", |call| progress(call, "finished"), "The asynchronous task has finished."),
    test("timedout", timed_out, "The task ran past its `timeout`."),
];

fn read(call: &BuiltinCall, answer: impl Fn(&Dict) -> Result<Value>) -> Result<Value> {
    let on_dict = |result: &Value| answer(result.as_dict().ok_or_else(|| call.wrong_type(result, "a task's result"))?);
    let answer = match &call.value {
        Value::Unknown(unknown) => {
            let usual = unknown.usual.as_ref().and_then(|usual| on_dict(usual).ok());
            unknown.derived().of_kind(Kind::Bool).usually(usual).into()
        }
        result => on_dict(result)?,
    };
    if call.dialect().boolean_tests { ops::truth(&answer).map(Value::from) } else { Ok(answer) }
}

fn negated(answer: Result<Value>) -> Result<Value> {
    Ok((!ops::truth(&answer?)?).into())
}

/// The executor sets these fields itself, so even an open result that lacks one does not have it.
fn status(call: &BuiltinCall, field: &str) -> Result<Value> {
    read(call, |result| Ok(result.field(field).cloned().unwrap_or(false.into())))
}

/// A field that the module sets.
fn reported(result: &Dict, field: &str) -> Option<Value> {
    result.field(field).cloned().or_else(|| result.rest().map(|rest| rest.derived().into()))
}

fn changed(call: &BuiltinCall, result: &Dict) -> Result<Value> {
    if let Some(changed) = reported(result, "changed") {
        return Ok(changed);
    }
    let Some(items) = result.field("results").and_then(Value::as_list) else { return Ok(false.into()) };
    if items.is_empty() && items.rest().is_none() {
        return Err(call.refuse(&call.value, "needs `changed`, or `results` that are not empty"));
    }
    let mut answers = items.iter().filter_map(|item| reported(item.as_dict()?, "changed"));
    answers.try_fold(Truth::No, |any, changed| Ok(any.or(ops::truth(&changed)?))).map(Value::from)
}

fn progress(call: &BuiltinCall, field: &str) -> Result<Value> {
    read(call, |result| match reported(result, field) {
        None => Ok(true.into()),
        Some(state) if call.dialect().boolean_tests => Ok(state),
        Some(state) => ops::equals(&state, &1.into()).map(Value::from),
    })
}

fn timed_out(call: &BuiltinCall) -> Result<Value> {
    read(call, |result| match result.field("timedout") {
        Some(Value::Dict(details)) => Ok(details.field("period").cloned().unwrap_or(false.into())),
        Some(other) if ops::truth(other)?.known() == Some(true) => Err(call.wrong_type(other, "a dict in `timedout`")),
        other => Ok(other.cloned().unwrap_or(false.into())),
    })
}
