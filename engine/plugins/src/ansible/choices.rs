//! Filters and tests about truth, presence and type.

use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::{Kind, ListKind, Truth, Value, lift, ops};

use crate::partly_known::common_kind;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("bool", &[], boolean, "True for `yes`, `on`, `true` and `1`; false for all else.").gives(Kind::Bool),
    Builtin::new("ternary", &["true_val", "false_val", "none_val=None"], ternary, "One of two values, by truth.")
        .sees_unknowns()
        .sees_undefined()
        .keeps_objects(),
    Builtin::new("mandatory", &["msg=None"], mandatory, "Fails if the value is undefined.")
        .sees_unknowns()
        .sees_undefined()
        .keeps_objects(),
    Builtin::new("type_debug", &[], type_debug, "The name of the value's Python type.")
        .sees_unknowns()
        .sees_undefined()
        .keeps_objects(),
];

pub(super) const TESTS: &[Builtin] = &[
    Builtin::new("truthy", &["convert_bool=False"], |call| truthy(call).map(Value::from), "Python takes it as true.")
        .sees_unknowns(),
    Builtin::new("falsy", &["convert_bool=False"], |call| Ok((!truthy(call)?).into()), "Python takes it as false.")
        .sees_unknowns(),
    Builtin::new("all", &[], |call| every(call, true).map(Value::from), "Every item is true.").sees_unknowns(),
    Builtin::new("any", &[], |call| Ok((!every(call, false)?).into()), "Some item is true.").sees_unknowns(),
];

/// Ansible's words and numbers for yes and no, as keywords and module arguments read them.
pub fn to_bool(value: &Value) -> Option<bool> {
    match value {
        Value::Str(text) => match text.trim().to_lowercase().as_str() {
            "y" | "yes" | "on" | "1" | "true" | "t" => Some(true),
            "n" | "no" | "off" | "0" | "false" | "f" => Some(false),
            _ => None,
        },
        _ => [true, false].into_iter().find(|flag| *value == Value::Int((*flag).into())),
    }
}

fn boolean(call: &BuiltinCall) -> Result<Value> {
    Ok(match &call.value {
        Value::None if call.dialect().bool_keeps_null => Value::None,
        Value::Str(text) => ["yes", "on", "1", "true"].iter().any(|word| text.eq_ignore_ascii_case(word)).into(),
        other => (*other == Value::Int(1)).into(),
    })
}

fn ternary(call: &BuiltinCall) -> Result<Value> {
    if call.value.usable().is_err() && call.dialect().undefined_flows {
        return Ok(call.value.clone());
    }
    let if_null = call.given("none_val");
    let choose = |value: &Value, truth: bool| {
        if_null.filter(|_| value.is_none()).unwrap_or(call.arg(if truth { "true_val" } else { "false_val" })).clone()
    };
    let truth = ops::truth(&call.value)?;
    if let Some(truth) = truth.known() {
        return Ok(choose(&call.value, truth));
    }
    let branches: Vec<_> = [call.arg("true_val"), call.arg("false_val")].into_iter().chain(if_null).cloned().collect();
    let (Value::Unknown(doubt), false) = (truth.clone().into(), branches.windows(2).all(|two| two[0].is_same(&two[1])))
    else {
        return Ok(call.arg("true_val").clone());
    };
    let usual = truth.usual().map(|truth| choose(&call.value.usual_shape().unwrap_or(truth.into()), truth));
    Ok(doubt.derived().of_kind(common_kind(&branches)).usually(usual).into())
}

fn mandatory(call: &BuiltinCall) -> Result<Value> {
    let Err(missing) = call.value.defined() else { return Ok(call.value.clone()) };
    let mut error = Error::new(ErrorKind::Assertion, format!("a mandatory value is missing: {}", missing.message));
    (error.place, error.missing) = (missing.place.clone(), missing.missing.clone());
    error.help = call.given("msg").filter(|message| !message.is_undefined()).map(Value::to_text);
    Err(error)
}

fn type_debug(call: &BuiltinCall) -> Result<Value> {
    let name = match &call.value {
        Value::Undefined(_) if call.dialect().undefined_flows => "UndefinedMarker",
        Value::Undefined(_) => "AnsibleUndefined",
        Value::Unknown(unknown) if unknown.kind.is_none() => {
            let usual = unknown.usual.as_ref().map(|usual| python_type(usual).into());
            return Ok(unknown.derived().of_kind(Kind::Text).usually(usual).into());
        }
        value => python_type(value),
    };
    Ok(name.into())
}

pub(crate) fn python_type(value: &Value) -> &'static str {
    match value {
        Value::List(list) => match list.kind {
            ListKind::Tuple | ListKind::Group => "tuple",
            ListKind::Set => "set",
            ListKind::Range { .. } => "range",
            ListKind::DictKeys => "dict_keys",
            ListKind::DictValues => "dict_values",
            ListKind::DictItems => "dict_items",
            _ => "list",
        },
        Value::Date(date) if date.time.is_none() => "date",
        Value::Object(object) if object.is_mapping() => "dict",
        _ if value.as_object::<kjinja_core::value::Duration>().is_some() => "timedelta",
        _ if kjinja_core::value::markup::is_safe(value) => "Markup",
        _ => match value.kind() {
            Some(Kind::None) => "NoneType",
            Some(Kind::Bool) => "bool",
            Some(Kind::Int) => "int",
            Some(Kind::Float) => "float",
            Some(Kind::Text) => "str",
            Some(Kind::Bytes) => "bytes",
            Some(Kind::Date) => "datetime",
            Some(Kind::List) => "list",
            Some(Kind::Dict) => "dict",
            Some(Kind::Other) | None => "object",
        },
    }
}

fn truthy(call: &BuiltinCall) -> Result<Truth> {
    if ops::truth(call.arg("convert_bool"))?.known() == Some(false) {
        return ops::truth(&call.value);
    }
    let converted = lift(std::slice::from_ref(&call.value), None, |known| {
        Ok(to_bool(&known[0]).map_or_else(|| known[0].clone(), Value::from))
    });
    ops::truth(&converted?)
}

/// Whether each item's truth is the `wanted` one.
fn every(call: &BuiltinCall, wanted: bool) -> Result<Truth> {
    let (items, mut answer) = (call.items()?, Truth::Yes);
    for item in items.iter() {
        answer = answer.and(if wanted { ops::truth(item)? } else { !ops::truth(item)? });
        if answer.known() == Some(false) {
            return Ok(answer);
        }
    }
    let Some(rest) = items.rest() else { return Ok(answer) };
    let usual = rest.usual.as_ref().and_then(Value::as_list).and_then(|more| {
        more.iter().try_fold(true, |all, item| Some(all && ops::truth(item).ok()?.usual()? == wanted))
    });
    Ok(answer.and(Truth::Maybe(rest.cause.clone(), usual)))
}
