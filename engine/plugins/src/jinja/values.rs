//! Filters for a value of any type.

use kjinja_core::source::{ErrorKind, Result};
use kjinja_core::value::{Kind, Truth, Undefined, Unknown, Value, markup, ops};

use super::pretty;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("attr", &["name"], attr, "An attribute of a value; never a dict's entry.")
        .may_give_undefined()
        .sees_nested_unknowns()
        .sees_undefined()
        .keeps_objects(),
    Builtin::new(
        "default|d",
        &["default_value=''", "boolean=False"],
        default,
        "Another value, if this one is undefined.",
    )
    .sees_unknowns()
    .sees_undefined()
    .keeps_objects(),
    Builtin::new("pprint", &[], pretty::print, "A value as Python's `pprint` lays it out.")
        .gives(Kind::Text)
        .saw_undefined(),
    Builtin::new("string", &[], string, "A value as text.").sees_unknowns(),
];

fn attr(call: &BuiltinCall) -> Result<Value> {
    let missing = || match &call.value {
        Value::Undefined(_) => call.value.clone(),
        owner => {
            Undefined::Member { owner: owner.clone(), key: call.arg("name").clone(), at: None, owner_at: None }.into()
        }
    };
    let name = if call.dialect().jinja2_v2 { call.arg("name").to_text() } else { call.text("name")?.to_owned() };
    Ok(match &call.value {
        Value::Object(object) if !object.is_mapping() => object.get(call.arg("name"))?,
        owner => ops::own_attribute(owner, &name, call.dialect()),
    }
    .unwrap_or_else(missing))
}

/// No guard catches a failure that has another cause than an undefined value.
pub(super) fn is_defined(value: &Value) -> Result<Truth> {
    match value {
        Value::Undefined(undefined) => match &**undefined {
            // A vault that no password opens is there all the same.
            Undefined::Failed(error) if error.kind == ErrorKind::Vault => Ok(Truth::Yes),
            Undefined::Failed(error) if !error.is_undefined() => Err(error.clone()),
            _ => Ok(Truth::No),
        },
        Value::Unknown(unknown) => Ok(unknown.is_defined()),
        _ => Ok(Truth::Yes),
    }
}

fn default(call: &BuiltinCall) -> Result<Value> {
    let (value, default) = (&call.value, call.arg("default_value"));
    let mut is_kept = is_defined(value)?;
    let wants_truth = ops::truth(call.arg("boolean"))?;
    if wants_truth.known() != Some(false) && !value.is_undefined() {
        is_kept = is_kept.and((!wants_truth).or(ops::truth(value)?));
    }
    Ok(match is_kept {
        Truth::Yes => value.clone(),
        Truth::No => default.clone(),
        Truth::Maybe(cause, is_usually_kept) => {
            let usual = is_usually_kept.and_then(|is_kept| if is_kept { value } else { default }.usual_shape());
            Unknown::from_cause(cause).of_kind(value.kind()).or_default(default).usually(usual).into()
        }
    })
}

fn string(call: &BuiltinCall) -> Result<Value> {
    if call.dialect().undefined_flows {
        call.value.wholly_usable()?;
    }
    call.budget().spend(call.value.holds().weight())?;
    if markup::is_safe(&call.value) { Ok(call.value.clone()) } else { ops::concat(std::slice::from_ref(&call.value)) }
}
