//! Filters that measure, cut and join sequences.

use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::{Kind, List, ListKind, Undefined, Value, attempt, ops};

use super::is_v3;
use super::keys::Path;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("batch", &["linecount", "fill_with=None"], batch, "The items in lists of a given length.")
        .gives(Kind::List)
        .sees_unknown_entries(),
    Builtin::new("first", &[], |call| end(call, <[Value]>::first), "The first item.")
        .may_give_undefined()
        .sees_unknown_entries()
        .keeps_objects(),
    Builtin::new("items", &[], items, "A dict's pairs of key and value.")
        .gives(Kind::List)
        .keeps_known()
        .saw_undefined()
        .keeps_objects()
        .when(is_v3),
    Builtin::new("join", &["d=''", "attribute=None"], join, "The items as text, with a separator between them.")
        .gives(Kind::Text)
        .sees_nested_unknowns()
        .keeps_objects(),
    Builtin::new("last", &[], |call| end(call, <[Value]>::last), "The last item.")
        .may_give_undefined()
        .sees_unknown_entries()
        .keeps_objects(),
    Builtin::new("length|count", &[], |call| ops::length(&call.value), "The number of items or characters.")
        .sees_unknowns()
        .keeps_objects(),
    Builtin::new("list", &[], list, "The items, keys or characters as a list.")
        .gives(Kind::List)
        .sees_nested_unknowns()
        .keeps_objects(),
    Builtin::new("reverse", &[], reverse, "The items or characters, last first.").keeps_known().keeps_objects(),
    Builtin::new("slice", &["slices", "fill_with=None"], slice, "The items in a given number of lists.")
        .gives(Kind::List)
        .sees_unknown_entries(),
];

/// What a filter gives that finds no item.
pub(super) fn no_item(call: &BuiltinCall) -> Value {
    let message = format!("`{}` has no item to give, because its input is empty", call.name);
    Undefined::Failed(Error::new(ErrorKind::UndefinedAttribute, message).about(&call.value)).into()
}

fn end(call: &BuiltinCall, pick: fn(&[Value]) -> Option<&Value>) -> Result<Value> {
    let items = if let Value::List(list) = &call.value { list.clone() } else { call.items()? };
    if items.kind == ListKind::Set && call.name == "last" {
        return Err(call.wrong_type(&call.value, "a list"));
    }
    Ok(pick(&items).cloned().unwrap_or_else(|| no_item(call)))
}

fn list(call: &BuiltinCall) -> Result<Value> {
    match &call.value {
        Value::List(list) if list.kind == ListKind::List && call.value.wholly_defined().is_ok() => {
            Ok(call.value.clone())
        }
        _ => call.items().map(|items| List::new(items.to_vec(), ListKind::List, items.rest().cloned()).into()),
    }
}

fn reverse(call: &BuiltinCall) -> Result<Value> {
    match &call.value {
        Value::Str(text) => Ok(text.chars().rev().collect::<String>().into()),
        _ => Ok(call.items()?.iter().rev().cloned().collect()),
    }
}

fn items(call: &BuiltinCall) -> Result<Value> {
    match &call.value {
        Value::Undefined(_) => Ok(Value::list(Vec::new())),
        dict if dict.kind() == Some(Kind::Dict) => {
            let entries = ops::entries(dict, call.name)?;
            call.budget().spend(entries.len())?;
            Ok(entries.into_iter().map(|(key, value)| Value::tuple(vec![key, value])).collect())
        }
        other => Err(call.wrong_type(other, "a dict")),
    }
}

fn join(call: &BuiltinCall) -> Result<Value> {
    let (items, path, separator) = (call.items()?, Path::of(call), call.arg("d").to_text());
    let mut pieces = items.iter().map(|item| path.follow(item)).collect::<Result<Vec<_>>>()?;
    let size_of = |piece: &Value| piece.as_str().map_or(piece.holds().weight(), str::len) + separator.len();
    let size = pieces.iter().map(size_of).fold(0, usize::saturating_add);
    call.budget().allow_text(size)?;
    if call.dialect().undefined_flows {
        pieces.iter().try_for_each(Value::wholly_usable)?;
    }
    pieces.extend(items.rest().map(|rest| rest.derived().into()));
    match ops::join(&pieces, &separator)? {
        Value::Unknown(partial) if items.rest().is_some() => {
            let usual = call.value.usual_shape().map_or(Ok(None), |usual| attempt(join(&call.on(usual))))?;
            Ok((*partial).clone().usually(usual).into())
        }
        joined => Ok(joined),
    }
}

fn batch(call: &BuiltinCall) -> Result<Value> {
    let (size, mut batches, mut current) = (call.arg("linecount"), Vec::new(), Vec::new());
    for item in call.items()?.iter() {
        if Value::from(current.len()) == *size {
            batches.push(Value::list(std::mem::take(&mut current)));
        }
        current.push(item.clone());
    }
    if current.is_empty() {
        return Ok(Value::list(batches));
    }
    if let Some(filler) = call.given("fill_with")
        && ops::order(&current.len().into(), size)?.is_lt()
    {
        let size = usize::try_from(call.int("linecount")?).unwrap_or(usize::MAX);
        call.budget().items(size)?;
        current.resize(size, filler.clone());
    }
    batches.push(Value::list(current));
    Ok(Value::list(batches))
}

fn slice(call: &BuiltinCall) -> Result<Value> {
    let items = call.items()?;
    let count = match call.int("slices")? {
        0 => return Err(call.refuse(call.arg("slices"), "needs at least one slice")),
        count => usize::try_from(count.max(0)).unwrap_or(usize::MAX),
    };
    call.budget().items(count).and_then(|()| call.budget().spend(count))?;
    let slices = (0..count).map(|at| {
        let (size, longer) = (items.len() / count, items.len() % count);
        let start = |at: usize| at * size + at.min(longer);
        let filler = call.given("fill_with").filter(|_| at >= longer);
        items[start(at)..start(at + 1)].iter().chain(filler).cloned().collect::<Value>()
    });
    Ok(slices.collect())
}
