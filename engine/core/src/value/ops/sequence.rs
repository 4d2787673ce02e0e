//! Walking, measuring and building collections.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::lift_shapes;
use crate::source::{Budget, ErrorKind, Result, bail};
use crate::value::{Dict, Holds, Kind, List, ListKind, Map, Object, Undefined, Value};

/// What a `for` loop walks. An unknown gives an open list.
pub fn iterate(value: &Value, budget: &Budget) -> Result<Rc<List>> {
    let usual = value.as_unknown().and_then(|_| value.usual_shape());
    let characters = match usual.as_ref().unwrap_or(value) {
        Value::Str(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        _ => 0,
    };
    budget.items(characters).and_then(|()| budget.spend(characters))?;
    walk(value, usize::MAX)
}

/// The two items of a pair, or `None` if it has more or fewer.
pub fn pair(value: &Value) -> Result<Option<[Value; 2]>> {
    Ok(walk(value, 3)?.as_array().cloned())
}

/// Stops after so many characters, as text takes far more memory once it is split up.
fn walk(value: &Value, characters: usize) -> Result<Rc<List>> {
    let (items, rest) = match value {
        Value::List(list) => return Ok(list.clone()),
        Value::Str(text) => (text.split_inclusive(|_| true).take(characters).map(Value::from).collect(), None),
        Value::Bytes(bytes) => (bytes.iter().take(characters).map(|byte| Value::Int((*byte).into())).collect(), None),
        Value::Dict(dict) => (dict.keys().cloned().collect(), dict.rest()),
        Value::Unknown(unknown) => (Vec::new(), Some(unknown)),
        Value::Object(object) if let Some(keys) = object.keys() => (keys, None),
        _ => {
            let message = format!("this is {}, so it has no items to go through", value.describe());
            return Err(value.blame(ErrorKind::Type, message));
        }
    };
    let rest = rest.map(|rest| {
        let usual = value.usual_shape().and_then(|usual| walk(&usual, characters).ok());
        Rc::new(rest.derived().usually(usual.map(|all| all.iter().skip(items.len()).cloned().collect())))
    });
    Ok(Rc::new(List::new(items, ListKind::List, rest)))
}

/// A dict's entries, as `dict()` and `update` read them: from a dict, or from a list of pairs.
pub fn entries(value: &Value, user: &str) -> Result<Map> {
    if let Some(object) = value.as_mapping_object() {
        return load(object, |entry| Ok(entry.clone()));
    }
    if let Value::Dict(dict) = value {
        return Ok((***dict).clone());
    }
    let wanted = "a dict or a list of pairs";
    let pairs = walk(value, 1).map_err(|_| value.wrong_type(user, wanted))?;
    let entries = pairs.iter().map(|item| match pair(item).map_err(|_| item.wrong_type(user, wanted))? {
        Some([key, value]) => check_key(&key).map(|()| (key, value)),
        None => Err(item.blame(ErrorKind::Value, format!("`{user}` needs pairs of a key and a value"))),
    });
    entries.collect()
}

pub fn length(value: &Value) -> Result<Value> {
    let length = match value {
        _ if value.doubt().is_some() => {
            return lift_shapes(std::slice::from_ref(value), Some(Kind::Int), |usual| length(&usual[0]));
        }
        Value::Str(text) => Some(text.chars().count()),
        Value::Bytes(bytes) => Some(bytes.len()),
        Value::List(list) => Some(list.len()),
        Value::Dict(dict) => Some(dict.len()),
        Value::Object(object) => object.length(),
        _ => None,
    };
    let lacks_one = || value.blame(ErrorKind::Type, format!("this is {}, so it has no length", value.describe()));
    length.map(Value::from).ok_or_else(lacks_one)
}

/// Turns every lazy mapping in a value into a dict.
pub fn materialize(value: &Value) -> Result<Value> {
    materialize_within(value, 0)
}

fn materialize_within(value: &Value, mappings: usize) -> Result<Value> {
    // `vars` holds `hostvars`, which holds each host's variables; any deeper and a mapping holds itself.
    const MOST_MAPPINGS: usize = 4;
    let inner = |entry: &Value| materialize_within(entry, mappings);
    Ok(match value {
        _ if !value.holds().any(Holds::OBJECT) => value.clone(),
        Value::List(list) => {
            List::new(list.iter().map(inner).collect::<Result<_>>()?, list.kind, list.rest().cloned()).into()
        }
        Value::Dict(dict) => {
            let entries = dict.iter().map(|(key, entry)| Ok((key.clone(), inner(entry)?)));
            Dict::new(entries.collect::<Result<_>>()?, dict.rest().cloned()).into()
        }
        Value::Object(object) if object.is_mapping() => {
            if mappings == MOST_MAPPINGS {
                bail!(Recursion, "these variables hold themselves, so they cannot be read as a whole");
            }
            Value::dict(load(&**object, |entry| materialize_within(entry, mappings + 1))?)
        }
        _ => value.clone(),
    })
}

/// An entry that needs an undefined value stays undefined: it is an error only if something uses it.
fn load(mapping: &dyn Object, finish: impl Fn(&Value) -> Result<Value>) -> Result<Map> {
    let mut entries = Map::default();
    for key in mapping.keys().unwrap_or_default() {
        match mapping.get(&key) {
            Ok(None) => None,
            Ok(Some(entry)) => entries.insert(key, finish(&entry)?),
            Err(error) if error.is_undefined() => entries.insert(key, Undefined::Failed(error).into()),
            Err(error) => return Err(error),
        };
    }
    Ok(entries)
}

pub fn range(start: i64, stop: i64, step: i64, budget: &Budget) -> Result<Value> {
    if step == 0 {
        bail!(Value, "the step of a range cannot be zero");
    }
    let span = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
    let length = span.max(0).unsigned_abs().div_ceil(step.unsigned_abs().into());
    let length = usize::try_from(length).unwrap_or(usize::MAX);
    budget.items(length)?;
    budget.spend(length)?;
    let items = std::iter::successors(Some(start), |at| at.checked_add(step)).take(length).map(Value::Int);
    Ok(List::new(items.collect(), ListKind::Range { start, stop, step }, None).into())
}

/// Refuses what Python cannot hash.
pub fn check_key(key: &Value) -> Result<()> {
    match key {
        Value::List(list) if list.kind.is_tuple() => list.iter().try_for_each(check_key),
        Value::List(list) if matches!(list.kind, ListKind::Range { .. } | ListKind::DictValues) => Ok(()),
        Value::List(_) | Value::Dict(_) | Value::Undefined(_) => {
            Err(key.blame(ErrorKind::Type, format!("{} cannot be a dict's key or a set's item", key.describe())))
        }
        _ => Ok(()),
    }
}

/// A set, in the order of first mention.
pub fn set_of(items: impl IntoIterator<Item = Value>) -> Result<Value> {
    let distinct = items.into_iter().map(|item| check_key(&item).map(|()| item));
    let distinct = distinct.collect::<Result<IndexSet<_, FxBuildHasher>>>()?;
    Ok(List::new(distinct.into_iter().collect(), ListKind::Set, None).into())
}
