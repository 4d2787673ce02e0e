//! The methods of lists, tuples and sets.

use super::MethodArguments;
use super::arguments::clamp;
use crate::source::{Error, ErrorKind, Result, bail};
use crate::value::{List, ListKind, Value, ops};

pub(super) fn changes(name: &str) -> bool {
    matches!(name, "append" | "extend" | "insert" | "remove" | "pop" | "clear" | "sort" | "reverse" | "__setitem__")
}

pub(super) fn has(kind: ListKind, name: &str) -> bool {
    match name {
        "count" | "index" => kind.is_indexed(),
        "copy" => matches!(kind, ListKind::List | ListKind::Set),
        "isdisjoint" => kind.is_set_like(),
        "union" | "intersection" | "difference" | "symmetric_difference" | "issubset" | "issuperset" => {
            kind == ListKind::Set
        }
        _ => kind == ListKind::List && changes(name),
    }
}

#[cold]
fn not_found(item: &Value, arguments: &MethodArguments) -> Error {
    item.blame(ErrorKind::Value, format!("`{}` did not find this in the list", arguments.name))
}

pub(super) fn read(list: &List, arguments: &MethodArguments) -> Result<Value> {
    // A list that is often searched from its start finds text by its hash.
    let is_quick = matches!((arguments.name, arguments.positional), ("index", [Value::Str(_)]));
    arguments.budget.spend(if is_quick { 1 } else { list.holds().weight() / 2 })?;
    match arguments.name {
        "copy" => arguments.take::<0>(0).map(|[]| list.clone().into()),
        "count" => {
            let wanted = arguments.take::<1>(1)?[0].defined()?;
            list.iter().try_for_each(|item| item.defined().map(drop))?;
            Ok(list.iter().filter(|item| *item == wanted).count().into())
        }
        "index" => {
            let [wanted, start, end] = arguments.take(1)?;
            let start = clamp(arguments.int_or(start, 0)?, list.len());
            let end = clamp(arguments.int_or(end, i64::MAX)?, list.len());
            let found = if start == 0 { list.position(wanted) } else { (start..end).find(|at| list[*at] == *wanted) };
            found.filter(|at| *at < end).map(Value::from).ok_or_else(|| not_found(wanted, arguments))
        }
        name => {
            let other = ops::iterate(arguments.take::<1>(1)?[0], arguments.budget)?;
            let (shared, own): (Vec<_>, Vec<_>) = list.iter().cloned().partition(|item| other.position(item).is_some());
            let foreign: Vec<_> = other.iter().filter(|item| list.position(item).is_none()).cloned().collect();
            match name {
                "isdisjoint" => Ok(shared.is_empty().into()),
                "issubset" => Ok(own.is_empty().into()),
                "issuperset" => Ok(foreign.is_empty().into()),
                "intersection" => ops::set_of(shared),
                "difference" => ops::set_of(own),
                "symmetric_difference" => ops::set_of([own, foreign].concat()),
                _ => ops::set_of([list, &foreign[..]].concat()),
            }
        }
    }
}

/// Whether the change does not hang on anything unknown.
pub(super) fn is_certain(list: &List, arguments: &MethodArguments) -> bool {
    let first = arguments.positional.first();
    list.rest().is_none()
        && match arguments.name {
            "append" => true,
            "sort" | "remove" => list.iter().all(|item| !item.has_unknown()) && arguments.first_unknown().is_none(),
            _ => first.is_none_or(|first| first.doubt().is_none()),
        }
}

pub(super) fn change(list: &mut List, arguments: &MethodArguments) -> Result<Value> {
    let length = list.len();
    let position = |index: i64| match (-(length as i64)..length as i64).contains(&index) {
        true => Ok(clamp(index, length)),
        false => bail!(Value, "`{}` needs item {index}, but the list has {length} items", arguments.name),
    };
    arguments.budget.spend(if matches!(arguments.name, "append" | "extend") { 1 } else { length / 8 })?;
    match arguments.name {
        "append" => list.push(arguments.take::<1>(1)?[0].clone()),
        "extend" => {
            let items = ops::iterate(arguments.take::<1>(1)?[0], arguments.budget)?;
            arguments.budget.spend(items.len())?;
            items.iter().for_each(|item| list.push(item.clone()));
        }
        "insert" => {
            let [index, item] = arguments.take(2)?;
            let at = clamp(arguments.int(index)?, length);
            list.edit(|items| items.insert(at, item.clone()));
        }
        "__setitem__" => {
            let [index, item] = arguments.take(2)?;
            let at = position(arguments.int(index)?)?;
            list.edit(|items| items[at] = item.clone());
        }
        "remove" => {
            let [item] = arguments.take(1)?;
            let at = list.position(item).ok_or_else(|| not_found(item, arguments))?;
            list.edit(|items| items.remove(at));
        }
        "pop" => {
            let at = position(arguments.int_or(arguments.take::<1>(0)?[0], -1)?)?;
            return Ok(list.edit(|items| items.remove(at)));
        }
        "sort" => {
            let [key, reverse] = arguments.bind(["key", "reverse"], 0)?;
            if !key.is_none() {
                return Err(key.wrong_type("sort", "a function as its key").help("use `| sort(attribute=...)`"));
            }
            let sorted = ops::sorted(list.to_vec(), |item| Ok(item.clone()), ops::is_true(reverse)?)?;
            list.edit(|items| *items = sorted);
        }
        "reverse" => arguments.take::<0>(0).map(|[]| list.edit(|items| items.reverse()))?,
        _ => arguments.take::<0>(0).map(|[]| list.edit(Vec::clear))?,
    }
    arguments.budget.items(list.len())?;
    Ok(Value::None)
}
