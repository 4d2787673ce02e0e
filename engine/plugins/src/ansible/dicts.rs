//! Filters that build dicts, take them apart and reach into them.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, ListKind, Map, Value, ops};

use super::lists::Flatten;
use super::merge::Merge;
use crate::partly_known::from_known_entries;
use crate::{Builtin, BuiltinCall};

const ENTRY_NAMES: &[&str] = &["key_name='key'", "value_name='value'"];

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "combine",
        &["*dicts", "recursive=False", "list_merge='replace'"],
        combine,
        "Merges dicts; later ones win.",
    )
    .gives(Kind::Dict)
    .sees_unknown_input(),
    Builtin::new("dict2items", ENTRY_NAMES, dict2items, "A dict as a list of `key` and `value` entries.")
        .gives(Kind::List)
        .sees_unknown_input(),
    Builtin::new("items2dict", ENTRY_NAMES, items2dict, "A list of `key` and `value` entries as a dict.")
        .gives(Kind::Dict)
        .sees_unknown_input(),
    Builtin::new(
        "rekey_on_member",
        &["key", "duplicates='error'"],
        rekey_on_member,
        "Dicts, keyed by one of their fields.",
    )
    .gives(Kind::Dict)
    .sees_unknown_input(),
    Builtin::new(
        "subelements",
        &["subelements", "skip_missing=False"],
        subelements,
        "Pairs each dict with each item of a list in it.",
    )
    .gives(Kind::List)
    .sees_unknown_input(),
    Builtin::new("extract", &["container", "morekeys=None"], extract, "Looks the value up in a container.")
        .sees_unknowns()
        .sees_undefined()
        .keeps_objects(),
];

fn combine(call: &BuiltinCall) -> Result<Value> {
    let mut dicts = Vec::new();
    for term in std::iter::once(&call.value).chain(&call.rest) {
        term.wholly_defined()?;
        match term {
            Value::List(list) => {
                dicts.extend(list.iter().cloned());
                let more = list.rest().map(|rest| (rest, rest.usual.as_ref().and_then(Value::as_list)));
                dicts.extend(more.map(|(rest, usual)| {
                    let usual = usual.filter(|more| more.is_empty()).map(|_| Value::dict(Map::default()));
                    rest.derived().usually(usual).into()
                }));
            }
            _ => dicts.push(term.clone()),
        }
    }
    dicts.retain(|term| !Flatten::is_null(term));
    let Some(newest) = dicts.pop() else { return Ok(Value::dict(Map::default())) };
    let is_no_dict = |term: &&Value| !matches!(term, Value::Dict(_) | Value::Unknown(_));
    let misfit = dicts.iter().chain([&newest]).find(is_no_dict).cloned();
    match misfit {
        _ if dicts.is_empty() && newest.kind().is_some() => Ok(newest),
        Some(other) => Err(call.wrong_type(&other, "dicts")),
        None if dicts.is_empty() => Merge::of(call)?.dicts(&Value::dict(Map::default()), &newest),
        None => {
            let merge = Merge::of(call)?;
            dicts.iter().rev().try_fold(newest, |newer, older| merge.dicts(older, &newer))
        }
    }
}

/// A dict's entries, each as a dict with these two keys.
pub(crate) fn entry_list(call: &BuiltinCall, dict: &Value, [key_name, value_name]: [&Value; 2]) -> Result<Value> {
    let entries = dict.as_dict().ok_or_else(|| call.wrong_type(dict, "a dict"))?;
    call.budget().spend(entries.len())?;
    let entry = |(key, value): (&Value, &Value)| [(key_name.clone(), key.clone()), (value_name.clone(), value.clone())];
    Ok(entries.iter().map(|pair| Value::dict(entry(pair).into_iter().collect())).collect())
}

fn dict2items(call: &BuiltinCall) -> Result<Value> {
    let names = [call.arg("key_name"), call.arg("value_name")];
    names.into_iter().try_for_each(ops::check_key)?;
    from_known_entries(std::slice::from_ref(&call.value), &Value::dict(Map::default()), |dict| {
        entry_list(call, &dict[0], names)
    })
}

/// A dict of pairs. A pair with an unknown key leaves it open.
pub(crate) fn dict_of(pairs: Vec<(Value, Value)>) -> Result<Value> {
    pairs.iter().try_for_each(|(key, _)| ops::check_key(key))?;
    let Some(doubt) = pairs.iter().find_map(|(key, _)| key.first_unknown()) else {
        return Ok(Value::dict(pairs.into_iter().collect()));
    };
    let known = pairs.iter().filter(|(key, _)| !key.has_unknown()).cloned().collect();
    let usual = pairs.iter().map(|(key, value)| Some((key.usual()?, value.clone()))).collect::<Option<Map>>();
    Ok(Value::dict(known).opened(doubt, usual.map(Value::dict)))
}

/// Python's `owner[key]`, which fails at once.
fn required(call: &BuiltinCall, owner: &Value, key: &Value) -> Result<Value> {
    let found = ops::item(owner.defined()?, key, call.dialect())?;
    let is_held = owner.as_dict().is_some_and(|dict| dict.contains_key(key));
    if !is_held && matches!(found, Value::Undefined(_) | Value::Object(_)) {
        return Err(call.refuse(owner, &format!("needs `{}` in every item", key.to_text())));
    }
    Ok(found)
}

fn items2dict(call: &BuiltinCall) -> Result<Value> {
    from_known_entries(std::slice::from_ref(&call.value), &Value::list(Vec::new()), |list| {
        let items = list[0].as_list().ok_or_else(|| call.wrong_type(&list[0], "a list"))?;
        call.budget().spend(items.len())?;
        let pair =
            |item| Ok((required(call, item, call.arg("key_name"))?, required(call, item, call.arg("value_name"))?));
        dict_of(items.iter().map(pair).collect::<Result<_>>()?)
    })
}

/// A list's items, or a dict's values.
pub(crate) fn members(call: &BuiltinCall, value: &Value) -> Result<Vec<Value>> {
    call.budget().spend(value.as_list().map_or(0, |list| list.len()))?;
    match value {
        Value::List(list) => Ok(list.to_vec()),
        Value::Dict(dict) => Ok(dict.values().cloned().collect()),
        _ => Err(call.wrong_type(value, "a list or a dict")),
    }
}

/// Dicts by the value that each has under `key`.
pub(crate) fn keyed(call: &BuiltinCall, dicts: &[Value], key: &Value, may_repeat: bool) -> Result<Value> {
    let pair = |dict: &Value| match dict {
        Value::Dict(_) | Value::Unknown(_) => Ok((required(call, dict, key)?, dict.clone())),
        _ => Err(call.wrong_type(dict, "dicts")),
    };
    let keyed = dict_of(dicts.iter().map(pair).collect::<Result<_>>()?)?;
    if !may_repeat && keyed.doubt().is_none() && keyed.as_dict().is_some_and(|keyed| keyed.len() < dicts.len()) {
        return Err(call.refuse(&call.value, &format!("found two items with the same `{}`", key.to_text())));
    }
    Ok(keyed)
}

fn rekey_on_member(call: &BuiltinCall) -> Result<Value> {
    let may_repeat = match call.arg("duplicates") {
        way if matches!(way.as_str(), Some("overwrite" | "error")) => way.as_str() == Some("overwrite"),
        way => return Err(call.refuse(way, "takes error or overwrite for `duplicates`")),
    };
    from_known_entries(std::slice::from_ref(&call.value), &Value::list(Vec::new()), |dicts| {
        keyed(call, &members(call, &dicts[0])?, call.arg("key"), may_repeat)
    })
}

/// Pairs each owner with each item of its own list.
pub(crate) fn pair_with_items(call: &BuiltinCall, owners: &[Value], lists: &[Value]) -> Result<Value> {
    from_known_entries(lists, &Value::list(Vec::new()), |lists| {
        let mut pairs = Vec::new();
        for (owner, list) in owners.iter().zip(lists) {
            let items = list.as_list().filter(|list| list.kind == ListKind::List);
            let items = items.ok_or_else(|| call.wrong_type(list, "a list under that key"))?;
            call.budget().items(pairs.len() + items.len())?;
            call.budget().spend(items.len())?;
            pairs.extend(items.iter().map(|item| Value::tuple(vec![owner.clone(), item.clone()])));
        }
        Ok(Value::list(pairs))
    })
}

fn subelements(call: &BuiltinCall) -> Result<Value> {
    let path: Vec<Value> = match call.arg("subelements") {
        Value::Str(path) => path.split('.').map(Value::from).collect(),
        Value::List(path) => path.to_vec(),
        other => return Err(call.wrong_type(other, "a key or a list of keys")),
    };
    let skips_missing = call.flag("skip_missing")?;
    let list_in = |owner: &Value| {
        let mut found = owner.clone();
        for key in &path {
            if skips_missing && found.as_dict().is_some_and(|dict| dict.rest().is_none() && !dict.contains_key(key)) {
                return Ok(Value::list(Vec::new()));
            }
            found = required(call, &found, key)?;
        }
        Ok(found)
    };
    from_known_entries(std::slice::from_ref(&call.value), &Value::list(Vec::new()), |owners| {
        let owners = members(call, &owners[0])?;
        pair_with_items(call, &owners, &owners.iter().map(list_in).collect::<Result<Vec<_>>>()?)
    })
}

fn extract(call: &BuiltinCall) -> Result<Value> {
    let more = match call.arg("morekeys") {
        Value::None => &[][..],
        Value::List(keys) if keys.kind == ListKind::List => keys,
        key => std::slice::from_ref(key),
    };
    let mut found = call.arg("container").clone();
    for key in std::iter::once(&call.value).chain(more) {
        if key.is_undefined() && call.dialect().undefined_flows {
            return Ok(key.clone());
        }
        found = ops::item(&found, key.defined()?, call.dialect())?;
    }
    Ok(found)
}
