//! The methods of dicts and of lazy mappings.

use super::MethodArguments;
use crate::source::{Error, ErrorKind, Result, bail};
use crate::value::{Dict, List, ListKind, Map, Value, ops};

pub(super) fn reads(name: &str) -> bool {
    matches!(name, "get" | "keys" | "values" | "items" | "copy" | "fromkeys")
}

pub(super) fn changes(name: &str) -> bool {
    matches!(name, "update" | "setdefault" | "pop" | "popitem" | "clear" | "__setitem__" | "__delitem__")
}

pub(super) fn read(receiver: &Value, arguments: &MethodArguments) -> Result<Value> {
    match arguments.name {
        "get" => arguments.take(1).and_then(|[key, default]| get(receiver, key, default, arguments)),
        "copy" => arguments.take::<0>(0).map(|[]| receiver.as_dict().map_or(receiver.clone(), |it| it.clone().into())),
        "fromkeys" => {
            let [keys, value] = arguments.take(1)?;
            crate::value::lift(std::slice::from_ref(keys), receiver.kind(), |keys| {
                let keys = ops::iterate(&keys[0], arguments.budget)?;
                keys.iter().try_for_each(ops::check_key)?;
                Ok(Value::dict(keys.iter().map(|key| (key.clone(), value.clone())).collect()))
            })
        }
        _ => arguments.take::<0>(0).and_then(|[]| ops::keep_known(receiver, |known| view(known, arguments))),
    }
}

fn get(receiver: &Value, key: &Value, default: &Value, arguments: &MethodArguments) -> Result<Value> {
    ops::check_key(key)?;
    let found = match receiver {
        _ if key.as_unknown().is_some() => Some(ops::item(receiver, key, arguments.dialect)?),
        Value::Object(object) => object.get(key)?,
        Value::Dict(dict) if dict.rest().is_none() => dict.get(key).cloned(),
        _ => Some(ops::item(receiver, key, arguments.dialect)?),
    };
    Ok(match found {
        Some(Value::Unknown(unknown)) if unknown.may_be_undefined => unknown.or_default(default).into(),
        found => found.unwrap_or_else(|| default.clone()),
    })
}

fn view(mapping: &Value, arguments: &MethodArguments) -> Result<Value> {
    let entries = || ops::entries(mapping, arguments.name).map(Map::into_iter);
    let (items, kind) = match arguments.name {
        "keys" => (ops::iterate(mapping, arguments.budget)?.to_vec(), ListKind::DictKeys),
        "values" => (entries()?.map(|(_, value)| value).collect(), ListKind::DictValues),
        _ => (entries()?.map(|(key, value)| Value::tuple(vec![key, value])).collect(), ListKind::DictItems),
    };
    arguments.budget.spend(items.len())?;
    Ok(List::new(items, if arguments.dialect.views_are_lists { ListKind::List } else { kind }, None).into())
}

/// Whether the change does not hang on anything unknown.
pub(super) fn is_certain(dict: &Dict, arguments: &MethodArguments) -> bool {
    let first = arguments.positional.first();
    match (arguments.name, first) {
        ("update", Some(Value::List(pairs))) if pairs.iter().any(|pair| pair.doubt().is_some()) => false,
        _ if first.is_some_and(|first| first.doubt().is_some()) => false,
        ("update" | "__setitem__", _) => true,
        _ => dict.rest().is_none() || first.is_some_and(|key| dict.contains_key(key)),
    }
}

pub(super) fn change(dict: &mut Dict, arguments: &MethodArguments) -> Result<Value> {
    let key = arguments.positional.first().filter(|_| arguments.name != "update");
    key.map(ops::check_key).transpose()?;
    match arguments.name {
        "update" => {
            MethodArguments { named: &[], ..*arguments }.take::<1>(0)?;
            let given = arguments.positional.first().map(|given| ops::entries(given, "update")).transpose()?;
            let named = arguments.named.iter().map(|(name, value)| (name.clone().into(), value.clone()));
            for (key, value) in given.into_iter().flatten().chain(named) {
                arguments.budget.spend(1)?;
                dict.insert(key, value);
            }
        }
        "__setitem__" => arguments.take(2).map(|[key, value]| dict.insert(key.clone(), value.clone()))?,
        "setdefault" => {
            let [key, default] = arguments.take(1)?;
            return Ok(dict.get(key).cloned().unwrap_or_else(|| {
                dict.insert(key.clone(), default.clone());
                default.clone()
            }));
        }
        "pop" | "__delitem__" => {
            let [key, _] = arguments.take(1)?;
            let removed = dict.edit(|entries| entries.shift_remove(key)).or(arguments.positional.get(1).cloned());
            let removed = removed.ok_or_else(|| missing_key(dict, key, arguments.name))?;
            return Ok(if arguments.name == "pop" { removed } else { Value::None });
        }
        "popitem" => match arguments.take::<0>(0).map(|[]| dict.edit(Map::pop))? {
            Some((key, value)) => return Ok(Value::tuple(vec![key, value])),
            None => bail!(Value, "`popitem` needs a dict that is not empty"),
        },
        _ => arguments.take::<0>(0).map(|[]| dict.edit(Map::clear))?,
    }
    arguments.budget.items(dict.len())?;
    Ok(Value::None)
}

#[cold]
fn missing_key(dict: &Dict, key: &Value, method: &str) -> Error {
    let key = key.to_text();
    Value::from(dict.clone()).blame(ErrorKind::Value, format!("`{method}` found no key `{key}`")).missing(&key)
}
