//! Python's methods on text, lists, dicts, numbers and dates.

mod arguments;
mod bytes;
mod dict;
mod list;
mod scalar;
mod text;

use std::rc::Rc;

use arguments::MethodArguments;

use super::{Kind, ListKind, Object, Undefined, Unknown, Value, attempt, ops};
use crate::dialect::Dialect;
use crate::source::{Budget, Result};

/// A method that was read but not yet called: `labels.items`.
#[derive(Debug)]
pub struct Method {
    pub receiver: Value,
    pub name: Rc<str>,
}

impl Object for Method {
    fn describe(&self) -> &'static str {
        "a method"
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        let owner = match self.receiver {
            Value::Str(_) => "str",
            Value::List(_) => "list",
            Value::Dict(_) => "dict",
            _ => "an",
        };
        format!("<built-in method {} of {owner} object>", self.name)
    }
}

/// Whether the value has this method; an unknown has those of every type.
pub fn exists(receiver: &Value, name: &str) -> bool {
    match receiver {
        Value::Str(_) => text::has(name) || is_operator(name),
        Value::Bytes(_) => bytes::has(name),
        Value::List(list) => list::has(list.kind, name) || is_operator(name),
        Value::Dict(_) => dict::reads(name) || dict::changes(name) || is_operator(name),
        Value::Object(object) if object.is_mapping() => dict::reads(name) && !matches!(name, "copy" | "fromkeys"),
        Value::Unknown(_) => {
            text::has(name)
                || bytes::has(name)
                || [ListKind::List, ListKind::Set].into_iter().any(|kind| list::has(kind, name))
                || dict::reads(name)
                || dict::changes(name)
                || scalar::any_has(name)
        }
        _ => scalar::has(receiver, name),
    }
}

fn is_operator(name: &str) -> bool {
    matches!(name, "__len__" | "__contains__" | "__getitem__")
}

/// Whether a method of this name changes its receiver.
pub fn is_mutating(name: &str) -> bool {
    list::changes(name) || dict::changes(name)
}

/// Calls a method. A change that it makes to its receiver is lost: see [`mutate`].
pub fn call(
    receiver: &Value,
    name: &str,
    positional: &[Value],
    named: &[(Rc<str>, Value)],
    dialect: &Dialect,
    budget: &Budget,
) -> Result<Value> {
    if is_mutating(name) {
        return mutate(&mut receiver.clone(), name, positional, named, dialect, budget);
    }
    read(receiver, &MethodArguments { name, positional, named, dialect, budget })
}

/// Calls a method that changes its receiver, in place unless the value is shared.
pub fn mutate(
    receiver: &mut Value,
    name: &str,
    positional: &[Value],
    named: &[(Rc<str>, Value)],
    dialect: &Dialect,
    budget: &Budget,
) -> Result<Value> {
    change(receiver, &MethodArguments { name, positional, named, dialect, budget })
}

fn check_exists(receiver: &Value, name: &str) -> Result<()> {
    if receiver.defined()?.as_unknown().is_some() || exists(receiver, name) {
        return Ok(());
    }
    Err(Undefined::Member { owner: receiver.clone(), key: name.into(), at: None, owner_at: None }.error())
}

fn read(receiver: &Value, arguments: &MethodArguments) -> Result<Value> {
    check_exists(receiver, arguments.name)?;
    let texts = arguments.positional.iter().chain([receiver]).filter_map(Value::as_str);
    arguments.budget.spend_on_text(texts.map(str::len).sum())?;
    let certain = match (receiver, arguments.name, arguments.positional) {
        (_, "__len__", []) => Some(ops::length(receiver)?),
        (_, "__contains__", [item]) => Some(ops::contains(receiver, item)?.into()),
        (_, "__getitem__", [key]) => Some(ops::item(receiver, key, arguments.dialect)?.defined()?.clone()),
        (Value::Str(text), ..) => text::with_unknown_arguments(text, arguments)?,
        (Value::Unknown(unknown), ..) => text::on_partial(receiver, unknown, arguments)?,
        _ if receiver.kind() == Some(Kind::Dict) => Some(dict::read(receiver, arguments)?),
        _ => None,
    };
    if let Some(result) = certain {
        return Ok(result);
    }
    let doubt = receiver.first_unknown().filter(|_| arguments.name != "copy" || receiver.as_unknown().is_some());
    if let Some(doubt) = doubt.or_else(|| arguments.first_unknown()) {
        let usual = if receiver.as_unknown().is_some() { receiver.usual_shape() } else { receiver.usual() };
        let usual = match usual {
            Some(usual) => arguments.on_usual(|arguments| read(&usual, arguments))?,
            None => None,
        };
        return Ok(doubt.derived().of_kind(result_kind(arguments.name)).usually(usual).into());
    }
    match receiver {
        Value::Str(whole) => text::call(receiver, whole, arguments),
        Value::Bytes(whole) => bytes::call(whole, arguments),
        Value::List(list) => list::read(list, arguments),
        _ => scalar::call(receiver, arguments),
    }
}

fn result_kind(name: &str) -> Option<Kind> {
    match name {
        "keys" | "values" | "items" => Some(Kind::List),
        "total_seconds" | "timestamp" => Some(Kind::Float),
        "strftime" | "isoformat" | "decode" => Some(Kind::Text),
        // Dates have a `replace` too, but text is what projects call it on.
        _ => text::result_kind(name),
    }
}

fn change(receiver: &mut Value, arguments: &MethodArguments) -> Result<Value> {
    check_exists(receiver, arguments.name)?;
    let is_certain = match receiver {
        Value::List(list) => list::is_certain(list, arguments),
        Value::Dict(dict) => dict::is_certain(dict, arguments),
        _ => false,
    };
    let doubt = receiver.first_unknown().filter(|_| !is_certain).or_else(|| arguments.first_unknown());
    if let Some(doubt) = doubt.filter(|_| !is_certain).cloned() {
        return change_in_doubt(receiver, &doubt, arguments);
    }
    let result = match receiver {
        Value::List(list) => list::change(Rc::make_mut(list), arguments),
        Value::Dict(dict) => dict::change(Rc::make_mut(dict), arguments),
        _ => Err(receiver.wrong_type(arguments.name, "a list or a dict")),
    };
    arguments.budget.nesting(receiver.holds().depth())?;
    result
}

/// Makes the change on the usual path. One that only adds entries leaves the known ones known.
fn change_in_doubt(receiver: &mut Value, doubt: &Unknown, arguments: &MethodArguments) -> Result<Value> {
    let usual = match receiver.usual() {
        Some(mut usual) => arguments.on_usual(|arguments| change(&mut usual, arguments))?.map(|result| (usual, result)),
        None => None,
    };
    let (usual, usual_result) = usual.unzip();
    let only_adds = matches!(arguments.name, "append" | "extend" | "insert" | "update" | "setdefault" | "__setitem__");
    *receiver = match receiver {
        Value::List(_) | Value::Dict(_) if only_adds => {
            let mut known = receiver.known_entries();
            let added = arguments.positional.iter().map(Value::known_entries).collect::<Vec<_>>();
            let is_shaped = |value: &Value| arguments.name == "append" || value.as_unknown().is_none();
            if added.first().is_some_and(is_shaped) && !matches!(arguments.name, "insert" | "setdefault") {
                attempt(change(&mut known, &MethodArguments { positional: &added, ..*arguments }))?;
            }
            known.opened(doubt, usual)
        }
        _ => doubt.derived().of_kind(receiver.kind()).usually(usual).into(),
    };
    let gives_an_entry = matches!(arguments.name, "pop" | "popitem" | "setdefault");
    Ok(if gives_an_entry { doubt.derived().usually(usual_result).into() } else { Value::None })
}
