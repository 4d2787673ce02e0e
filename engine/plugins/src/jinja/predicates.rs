//! Jinja's tests.

use std::rc::Rc;

use kjinja_core::source::Result;
use kjinja_core::value::ops::{self, Operator};
use kjinja_core::value::{Date, Kind, Map, Truth, Value, markup, text};

use super::is_v3;
use super::values::is_defined;
use crate::builtin::Implementation;
use crate::{Builtin, BuiltinCall, PluginKind, registry};

const fn of_type(name: &'static str, run: Implementation, about: &'static str) -> Builtin {
    Builtin::new(name, &[], run, about).sees_unknowns().saw_undefined().keeps_objects()
}

const fn comparison(names: &'static str, run: Implementation, about: &'static str) -> Builtin {
    Builtin::new(names, &["other"], run, about).sees_unknowns().keeps_objects()
}

const fn plain(
    name: &'static str,
    parameters: &'static [&'static str],
    run: Implementation,
    about: &'static str,
) -> Builtin {
    Builtin::new(name, parameters, run, about).gives(Kind::Bool)
}

pub(super) const TESTS: &[Builtin] = &[
    of_type("defined", |call| is_defined(&call.value).map(Value::from), "It has a value.").sees_undefined(),
    of_type("undefined", |call| Ok((!is_defined(&call.value)?).into()), "It has no value.").sees_undefined(),
    of_type("none", |call| has_type(call, Value::is_none), "It is null."),
    of_type("boolean", |call| has_type(call, |it| it.kind() == Some(Kind::Bool)), "It is a boolean."),
    of_type("true", |call| is_boolean(call, true), "It is the boolean true."),
    of_type("false", |call| is_boolean(call, false), "It is the boolean false."),
    of_type("integer", |call| has_type(call, |it| it.kind() == Some(Kind::Int)), "It is an integer."),
    of_type("float", |call| has_type(call, |it| it.kind() == Some(Kind::Float)), "It is a decimal number."),
    of_type("number", |call| has_type(call, |it| it.as_float().is_some()), "It is a number or a boolean."),
    of_type("string", is_string, "It is a string."),
    of_type("mapping", |call| has_type(call, |it| it.kind() == Some(Kind::Dict)), "It is a dict."),
    of_type("sequence", |call| has_type(call, is_sequence), "It is a list, a dict or a string."),
    of_type(
        "iterable",
        |call| if call.value.usable()?.is_blank() { Ok(true.into()) } else { has_type(call, is_iterable) },
        "It has items.",
    ),
    of_type("callable", |call| has_type(call, is_callable), "It is a function, a method or a macro."),
    of_type("escaped", |call| has_type(call, |it| it.is_undefined() || markup::is_safe(it)), "It is safe HTML."),
    comparison("==|eq|equalto", |call| compare(call, ops::equals), "It equals the argument."),
    comparison("!=|ne", |call| compare(call, |a, b| Ok(!ops::equals(a, b)?)), "It differs from the argument."),
    comparison("<|lt|lessthan", |call| compare(call, ops::less), "It is less than the argument."),
    comparison("<=|le", |call| compare(call, ops::less_or_equal), "It is at most the argument."),
    comparison(">|gt|greaterthan", |call| compare(call, |a, b| ops::less(b, a)), "It is greater than the argument."),
    comparison(">=|ge", |call| compare(call, |a, b| ops::less_or_equal(b, a)), "It is at least the argument."),
    comparison("sameas", is_same_as, "It is the very same value as the argument.").saw_undefined(),
    Builtin::new("in", &["seq"], is_in, "It is in the argument.").sees_unknowns().saw_undefined().keeps_objects(),
    plain("odd", &[], |call| leaves(call, &2.into(), 1), "It is an odd number."),
    plain("even", &[], |call| leaves(call, &2.into(), 0), "It is an even number."),
    plain("divisibleby", &["num"], |call| leaves(call, call.arg("num"), 0), "It is a multiple of the argument."),
    plain("lower", &[], |call| Ok(text::is_lower(&call.value.to_text()).into()), "Its letters are in lower case."),
    plain("upper", &[], |call| Ok(text::is_upper(&call.value.to_text()).into()), "Its letters are in upper case."),
    plain("filter", &[], |call| names_a(call, PluginKind::Filter), "It is the name of a filter.").when(is_v3),
    plain("test", &[], |call| names_a(call, PluginKind::Test), "It is the name of a test.").when(is_v3),
];

fn is_in(call: &BuiltinCall) -> Result<Value> {
    call.budget().spend(ops::steps_to_search(call.arg("seq"), &call.value))?;
    ops::contains(call.arg("seq"), &call.value).map(Value::from)
}

fn is_sequence(value: &Value) -> bool {
    is_iterable(value) && value.as_list().is_none_or(|list| list.kind.is_indexed())
}

fn is_iterable(value: &Value) -> bool {
    matches!(value.kind(), Some(Kind::Text | Kind::Bytes | Kind::List | Kind::Dict))
}

fn is_callable(value: &Value) -> bool {
    value.is_undefined() || matches!(value, Value::Object(object) if object.is_callable())
}

/// Some value of this type.
fn example(kind: Kind) -> Option<Value> {
    Some(match kind {
        Kind::None => Value::None,
        Kind::Bool => true.into(),
        Kind::Int => 0.into(),
        Kind::Float => 0.0.into(),
        Kind::Text => "".into(),
        Kind::Bytes => Value::Bytes(Rc::default()),
        Kind::Date => Date { days: 0, time: None, offset: None }.into(),
        Kind::List => Value::list(Vec::new()),
        Kind::Dict => Value::dict(Map::default()),
        Kind::Other => return None,
    })
}

fn has_type(call: &BuiltinCall, test: fn(&Value) -> bool) -> Result<Value> {
    let Some(unknown) = call.value.as_unknown() else { return Ok(test(&call.value).into()) };
    Ok(match unknown.kind.and_then(example) {
        Some(example) => Truth::from(test(&example)).and(unknown.is_defined()),
        None => unknown.maybe(unknown.usual.as_ref().map(test)),
    }
    .into())
}

fn is_string(call: &BuiltinCall) -> Result<Value> {
    // Where results keep their types, `omit` is an object of its own.
    let is_marker = call.value.is_omit() && call.dialect().typed_results;
    if is_marker { Ok(false.into()) } else { has_type(call, |it| it.kind() == Some(Kind::Text)) }
}

fn is_boolean(call: &BuiltinCall, wanted: bool) -> Result<Value> {
    Ok(identity(&call.value, &wanted.into()).into())
}

fn is_same_as(call: &BuiltinCall) -> Result<Value> {
    Ok(identity(&call.value, call.arg("other")).into())
}

fn identity(a: &Value, b: &Value) -> Truth {
    match a.as_unknown().or(b.as_unknown()) {
        None => a.is_same(b).into(),
        Some(_) if a.kind().zip(b.kind()).is_some_and(|(a, b)| a != b) => Truth::No,
        Some(unknown) => unknown.maybe(a.usual_shape().zip(b.usual_shape()).map(|(a, b)| a.is_same(&b))),
    }
}

fn compare(call: &BuiltinCall, holds: fn(&Value, &Value) -> Result<Truth>) -> Result<Value> {
    call.budget().spend(ops::steps_to_compare(&call.value, call.arg("other")))?;
    holds(&call.value, call.arg("other")).map(Value::from)
}

fn leaves(call: &BuiltinCall, divisor: &Value, remainder: i64) -> Result<Value> {
    let found = ops::binary(Operator::Modulo, &call.value, divisor, call.budget());
    let found = found.map_err(|error| match call.value {
        Value::Str(_) if !error.is_fatal() => call.wrong_type(&call.value, "a number"),
        _ => error,
    });
    Ok((found? == remainder.into()).into())
}

fn names_a(call: &BuiltinCall, kind: PluginKind) -> Result<Value> {
    let name = call.input_text()?;
    if registry::is_built_in(kind, name, call.dialect()) {
        return Ok(true.into());
    }
    let is_in_doubt = registry::check_exists(call.host, kind, name).is_ok();
    Ok(if is_in_doubt { call.host.unsupported(&format!("{} {name}", call.name)) } else { false.into() })
}
