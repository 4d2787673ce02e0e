//! The lookups behind `with_items` and its kin, which only rearrange their terms.

use kjinja_core::source::Result;
use kjinja_core::value::{Dict, Kind, ListKind, Map, TextKey, Value, ops};

use super::TERMS;
use crate::ansible::dicts::{entry_list, members, pair_with_items};
use crate::ansible::lists::{Flatten, cartesian, columns, rows};
use crate::ansible::random::any_of;
use crate::partly_known::from_known_entries;
use crate::{Builtin, BuiltinCall, to_bool};

const fn rearranging(name: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(name, TERMS, function, about).sees_unknowns()
}

pub(crate) const LOOKUPS: &[Builtin] = &[
    rearranging("list", |call| Ok(Value::list(call.rest.clone())), "The terms themselves.").keeps_objects(),
    rearranging("items", |call| flat(call, &call.rest, 1), "The terms, with the items of those that are lists.")
        .keeps_objects(),
    rearranging("indexed_items", indexed_items, "As `items`, each with its position."),
    rearranging("dict", dict, "The `key` and `value` of each entry.").keeps_objects(),
    rearranging("nested", nested, "Every way to take one item from each list."),
    rearranging("together", together, "The lists' items, paired by position."),
    rearranging("subelements", subelements, "Pairs each dict with each item of a list in it."),
    rearranging(
        "random_choice",
        |call| Ok(call.rest.first().map(|_| any_of(&call.rest)).into_iter().collect()),
        "One term, by chance.",
    ),
];

pub(crate) const COMMUNITY_LOOKUPS: &[Builtin] = &[
    rearranging("cartesian", |call| product(call, true, 1), "Every way to take one item from each list."),
    rearranging("flattened", flattened, "The items of lists at any depth."),
];

fn flat(call: &BuiltinCall, items: &[Value], levels: usize) -> Result<Value> {
    items.iter().try_for_each(Value::wholly_usable)?;
    Flatten { levels, skips_nulls: false, budget: call.budget() }.apply(&Value::list(items.to_vec()))
}

fn indexed_items(call: &BuiltinCall) -> Result<Value> {
    ops::lift_shapes(&[flat(call, &call.rest, 1)?], Some(Kind::List), |items| {
        Ok(ops::iterate(&items[0], call.budget())?
            .iter()
            .enumerate()
            .map(|(at, item)| Value::tuple(vec![at.into(), item.clone()]))
            .collect())
    })
}

fn dict(call: &BuiltinCall) -> Result<Value> {
    let entries = |term: &Value| {
        let term = if let Value::Object(_) = term { Value::dict(ops::entries(term, call.name)?) } else { term.clone() };
        entry_list(call, &term, [&"key".into(), &"value".into()])
    };
    from_known_entries(&call.rest, &Value::dict(Map::default()), |dicts| {
        let lists = dicts.iter().map(entries).collect::<Result<Value>>()?;
        Flatten { levels: 1, skips_nulls: false, budget: call.budget() }.apply(&lists)
    })
}

/// The terms, each as something that has items.
fn lists(call: &BuiltinCall, wraps_scalars: bool) -> Result<Vec<Value>> {
    if call.rest.is_empty() {
        return Err(call.refuse(&Value::list(Vec::new()), "needs at least one list"));
    }
    let list = |term: &Value| match term.kind() {
        Some(Kind::List | Kind::Dict) | None => term.clone(),
        _ if wraps_scalars => Value::list(vec![term.clone()]),
        _ => term.clone(),
    };
    call.rest.iter().map(|term| term.wholly_defined().map(|()| list(term))).collect()
}

/// A row's items, with those of the lists in it. An unknown in a row is taken for one item, so that `item.1` stays known.
fn spliced(row: Vec<Value>, levels: usize) -> Vec<Value> {
    let items = |item: Value| match &item {
        Value::List(inner) if levels > 0 && matches!(inner.kind, ListKind::List | ListKind::Tuple) => {
            spliced(inner.to_vec(), levels - 1)
        }
        _ => vec![item],
    };
    row.into_iter().flat_map(items).collect()
}

fn as_rows(rows: Vec<Vec<Value>>, levels: usize) -> Value {
    rows.into_iter().map(|row| Value::list(spliced(row, levels))).collect()
}

fn product(call: &BuiltinCall, wraps_scalars: bool, levels: usize) -> Result<Value> {
    from_known_entries(&lists(call, wraps_scalars)?, &Value::list(Vec::new()), |lists| {
        Ok(as_rows(cartesian(&columns(lists, call.budget())?, call.budget())?, levels))
    })
}

fn nested(call: &BuiltinCall) -> Result<Value> {
    product(call, call.dialect().lookups_wrap_scalars, 2)
}

fn together(call: &BuiltinCall) -> Result<Value> {
    ops::lift_shapes(&lists(call, call.dialect().lookups_wrap_scalars)?, Some(Kind::List), |lists| {
        let columns = columns(lists, call.budget())?;
        let longest = columns.iter().map(|column| column.len()).max().unwrap_or(0);
        Ok(as_rows(rows(&columns, longest, &Value::None, call.budget())?, 1))
    })
}

fn flattened(call: &BuiltinCall) -> Result<Value> {
    /// As in Ansible, the word `None` or `null` ends its list.
    fn up_to_null(value: &Value) -> Value {
        let Value::List(list) = value else { return value.clone() };
        let items = list.iter().take_while(|item| item.is_none() || !Flatten::is_null(item)).map(up_to_null);
        kjinja_core::value::List::new(items.collect(), ListKind::List, list.rest().cloned()).into()
    }
    flat(call, &[up_to_null(&Value::list(call.rest.clone()))], usize::MAX)
}

fn is_skipped(result: &Value) -> bool {
    result.field("skipped").is_some_and(|skipped| ops::truth(skipped).is_ok_and(|it| it.known() == Some(true)))
}

fn subelements(call: &BuiltinCall) -> Result<Value> {
    let (owners, path, flags) = match &call.rest[..] {
        [_, Value::Unknown(unknown), ..] => return Ok(unknown.derived().of_kind(Kind::List).into()),
        [owners, Value::Str(path)] => (owners, path, None),
        [owners, Value::Str(path), Value::Dict(flags)] => (owners, path, flags.field("skip_missing")),
        terms => {
            return Err(
                call.refuse(&Value::list(terms.to_vec()), "needs a list, a key and, if wanted, a dict of flags")
            );
        }
    };
    let skips_missing = flags.is_some_and(|flag| flag.has_unknown() || to_bool(flag) == Some(true));
    from_known_entries(std::slice::from_ref(owners), &Value::list(Vec::new()), |owners| {
        let (mut rests, mut lists) = (Vec::new(), Vec::new());
        let owners = if is_skipped(&owners[0]) { Vec::new() } else { members(call, &owners[0])? };
        for owner in owners.iter().filter(|owner| !is_skipped(owner)) {
            match take_out(owner, path) {
                Some((rest, list)) => {
                    rests.push(rest);
                    lists.push(list);
                }
                None if skips_missing && owner.as_dict().is_some() => {}
                None => return Err(call.refuse(owner, &format!("needs a dict with `{path}` in every item"))),
            }
        }
        pair_with_items(call, &rests, &lists)
    })
}

/// A dict without the entry at a dotted path, and that entry.
fn take_out(owner: &Value, path: &str) -> Option<(Value, Value)> {
    let (key, below) = path.split_once('.').map_or((path, None), |(key, below)| (key, Some(below)));
    let Some(entry) = owner.field(key) else {
        return owner.doubt().map(|doubt| (owner.clone(), doubt.derived().into()));
    };
    let mut entries = (**owner.as_dict()?).clone();
    let taken = match below {
        Some(below) => {
            let (rest, taken) = take_out(entry, below)?;
            entries.insert(key.into(), rest);
            taken
        }
        None => entries.shift_remove(&TextKey(key))?,
    };
    Some((Dict::new(entries, owner.rest().cloned()).into(), taken))
}
