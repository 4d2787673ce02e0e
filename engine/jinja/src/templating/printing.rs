//! Prepares a value to leave a template, inside text or as its result.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, ErrorKind, Result};
use kjinja_core::value::{Dict, Holds, List, ListKind, Unknown, Value, attempt, ops};

use crate::jinja::text_size;

/// An unknown with its usual value changed. It has none if the change fails.
pub(super) fn with_usual(unknown: &Unknown, change: impl FnOnce(&Value) -> Result<Value>) -> Result<Unknown> {
    let usual = unknown.usual.as_ref().map_or(Ok(None), |usual| attempt(change(usual)))?;
    Ok(unknown.clone().usually(usual))
}

/// A value as Ansible hands it to Python's `str`.
pub(super) fn printable(value: &Value, dialect: &Dialect, budget: &Budget) -> Result<Value> {
    match value {
        Value::None => Ok("".into()),
        _ if value.is_blank() || (dialect.typed_results && value.is_omit()) => Ok("".into()),
        Value::Undefined(undefined) => Err(undefined.error()),
        Value::Bytes(bytes) if dialect.prints_bytes_as_text => Ok(decoded(bytes)),
        Value::Unknown(unknown) => with_usual(unknown, |usual| printable(usual, dialect, budget)).map(Value::from),
        Value::List(_) | Value::Dict(_) | Value::Object(_) => {
            let value = checked(&ops::materialize(value)?, dialect)?;
            budget.spend(value.holds().weight())?;
            budget.text_size(text_size(&value))?;
            if dialect.typed_results { plain(&value, false) } else { Ok(unrolled(value)) }
        }
        _ => Ok(value.clone()),
    }
}

fn decoded(bytes: &[u8]) -> Value {
    (*String::from_utf8_lossy(bytes)).into()
}

/// Fails for an undefined entry that is not blank, where the dialect does.
pub(super) fn checked(value: &Value, dialect: &Dialect) -> Result<Value> {
    fn check(value: &Value) -> Result<()> {
        match value {
            _ if !value.holds().any(Holds::UNDEFINED) || value.is_blank() => Ok(()),
            Value::List(list) => list.iter().try_for_each(check),
            Value::Dict(dict) => dict.values().try_for_each(check),
            _ => value.defined().map(drop),
        }
    }
    if !dialect.prints_undefined_entries {
        check(value)?;
    }
    Ok(value.clone())
}

/// A range or a dict's view, as a list.
pub(super) fn unrolled(value: Value) -> Value {
    match &value {
        Value::List(list) if !matches!(list.kind, ListKind::List | ListKind::Set) && !list.kind.is_tuple() => {
            List::new(list.to_vec(), ListKind::List, list.rest().cloned()).into()
        }
        _ => value,
    }
}

/// A template's result where results keep their types: only what a variable can store.
pub(super) fn storable(value: Value, budget: &Budget) -> Result<Value> {
    let special = Holds::OBJECT | Holds::UNDEFINED | Holds::SPECIAL_LIST;
    match &value {
        Value::Bytes(bytes) => Ok(decoded(bytes)),
        Value::Undefined(undefined) if value.is_blank() => Err(undefined.error().help("add `else ''`, or `else omit`")),
        Value::Unknown(unknown) if unknown.usual.is_some() || unknown.may_be_undefined => {
            let unknown = with_usual(unknown, |usual| storable(usual.clone(), budget))?;
            Ok(Unknown { may_be_undefined: false, ..unknown }.into())
        }
        _ if value.holds().any(special) => {
            let value = ops::materialize(&value)?;
            value.wholly_defined()?;
            budget.spend(value.holds().weight())?;
            plain(&value, true)
        }
        _ => Ok(value),
    }
}

/// A value with lists for all its sequences, and without omitted entries. What cannot be stored may still be printed.
fn plain(value: &Value, is_stored: bool) -> Result<Value> {
    let inner = |entry: &Value| plain(entry, is_stored);
    Ok(match value {
        Value::List(list) if !is_stored && matches!(list.kind, ListKind::Range { .. } | ListKind::Group) => {
            value.clone()
        }
        Value::List(list) if matches!(list.kind, ListKind::Range { .. }) => {
            return Err(value.blame(ErrorKind::Type, "a range cannot be a template's result").help("add `| list`"));
        }
        Value::Object(object) if is_stored => {
            return Err(value.blame(ErrorKind::Type, format!("{} cannot be a template's result", object.describe())));
        }
        Value::List(list) => {
            let items = list.iter().filter(|item| !item.is_omit()).map(inner);
            List::new(items.collect::<Result<_>>()?, ListKind::List, list.rest().cloned()).into()
        }
        Value::Dict(dict) => {
            let entries = dict.iter().filter(|(_, entry)| !entry.is_omit());
            let entries = entries.map(|(key, entry)| Ok((key.clone(), inner(entry)?)));
            Dict::new(entries.collect::<Result<_>>()?, dict.rest().cloned()).into()
        }
        _ => value.clone(),
    })
}
