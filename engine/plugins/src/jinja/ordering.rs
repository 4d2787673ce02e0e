//! Filters that compare items with one another. They need to know each item's key, but not the rest of it.

use std::cmp::Ordering;

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, List, ListKind, Unknown, Value, attempt, ops};
use rustc_hash::FxHashSet;

use super::keys::Path;
use super::sequences::no_item;
use super::{is_v2, is_v3};
use crate::builtin::Implementation;
use crate::{Builtin, BuiltinCall};

const GROUP_BY: &str = "The items in groups that share an attribute.";
const MIN: &str = "The smallest item.";
const MAX: &str = "The largest item.";

const fn to_list(
    name: &'static str,
    parameters: &'static [&'static str],
    run: Implementation,
    about: &'static str,
) -> Builtin {
    Builtin::new(name, parameters, run, about).gives(Kind::List).keeps_known().keeps_objects()
}

const fn to_item(name: &'static str, parameters: &'static [&'static str], about: &'static str) -> Builtin {
    Builtin::new(name, parameters, extreme, about).may_give_undefined().sees_unknown_entries().keeps_objects()
}

pub(super) const FILTERS: &[Builtin] = &[
    to_list("dictsort", &["case_sensitive=False", "by='key'", "reverse=False"], sort_dict, "A dict's pairs, sorted."),
    to_item("max", &["case_sensitive=False", "attribute=None"], MAX).when(is_v3),
    to_item("min", &["case_sensitive=False", "attribute=None"], MIN).when(is_v3),
    to_list("sort", &["reverse=False", "case_sensitive=False", "attribute=None"], sort, "The items, sorted."),
];

pub(super) const WRAPPED_BY_ANSIBLE: &[Builtin] = &[
    to_list("groupby", &["attribute"], group_by, GROUP_BY).sees_unknown_entries().when(is_v2),
    to_list("groupby", &["attribute", "default=None", "case_sensitive=False"], group_by, GROUP_BY)
        .sees_unknown_entries()
        .when(is_v3),
    to_item("max", &["*", "case_sensitive=False", "attribute=None"], MAX).when(is_v2),
    to_item("min", &["*", "case_sensitive=False", "attribute=None"], MIN).when(is_v2),
    to_list("unique", &["case_sensitive=None", "attribute=None"], unique, "The items, without repeats."),
];

/// Each item with its key.
fn keyed(items: &[Value], key_of: impl Fn(&Value) -> Result<Value>) -> Result<Vec<(Value, Value)>> {
    items.iter().map(|item| Ok((key_of(item)?, item.clone()))).collect()
}

fn unknown_key(keyed: &[(Value, Value)]) -> Option<&Unknown> {
    keyed.iter().find_map(|(key, _)| key.first_unknown()).map(|unknown| &**unknown)
}

/// The filter's result on the usual input.
fn on_usual(call: &BuiltinCall, run: Implementation) -> Result<Option<Value>> {
    let usual = call.value.usual().filter(|_| call.value.has_unknown());
    usual.map_or(Ok(None), |usual| attempt(run(&call.on(usual))))
}

/// With an unknown key, every item is still there, but in an unknown place.
fn in_order(call: &BuiltinCall, keyed: Vec<(Value, Value)>, run: Implementation) -> Result<Value> {
    if let Some(doubt) = unknown_key(&keyed) {
        return Ok(keyed.iter().map(|(_, item)| item.clone()).collect::<Value>().opened(doubt, on_usual(call, run)?));
    }
    let is_reversed =
        if call.dialect().sort_takes_any_reverse { call.flag("reverse")? } else { call.int("reverse")? != 0 };
    Ok(ops::sorted_by_keys(keyed, is_reversed)?.into_iter().map(|(_, item)| item).collect())
}

fn sort(call: &BuiltinCall) -> Result<Value> {
    let attributes = match call.arg("attribute") {
        Value::Str(several) => several.split(',').map(Value::from).collect(),
        one => vec![one.clone()],
    };
    let paths: Vec<_> = attributes.iter().map(|attribute| Path::new(attribute, call.dialect())).collect();
    let is_case_sensitive = call.flag("case_sensitive")?;
    // In a list, keys that are equal need no order.
    let key_of = |item: &Value| paths.iter().map(|path| path.key(item, is_case_sensitive)).collect::<Result<Value>>();
    in_order(call, keyed(&call.items()?, key_of)?, sort)
}

fn sort_dict(call: &BuiltinCall) -> Result<Value> {
    let by = ["key", "value"].into_iter().position(|by| call.arg("by").as_str() == Some(by));
    let by = by.ok_or_else(|| call.refuse(call.arg("by"), "sorts by `key` or by `value`"))?;
    if call.value.kind() != Some(Kind::Dict) {
        return Err(call.wrong_type(&call.value, "a dict"));
    }
    let entries = ops::entries(&call.value, call.name)?.into_iter();
    let pairs: Vec<_> = entries.map(|(key, value)| Value::tuple(vec![key, value])).collect();
    call.budget().spend(pairs.len())?;
    let (path, is_case_sensitive) = (Path::new(&by.into(), call.dialect()), call.flag("case_sensitive")?);
    in_order(call, keyed(&pairs, |pair| path.key(pair, is_case_sensitive))?, sort_dict)
}

fn extreme(call: &BuiltinCall) -> Result<Value> {
    let (path, is_case_sensitive) = (Path::of(call), call.flag("case_sensitive")?);
    let keyed = keyed(&call.items()?, |item| path.key(item, is_case_sensitive))?;
    if let Some(doubt) = unknown_key(&keyed).filter(|_| keyed.len() > 1) {
        return Ok(doubt.derived().usually(on_usual(call, extreme)?).into());
    }
    let better = if call.name == "min" { Ordering::Less } else { Ordering::Greater };
    let Some((first, others)) = keyed.split_first() else { return Ok(no_item(call)) };
    let best = others.iter().try_fold(first, |best, next| {
        ops::order(&next.0, &best.0).map(|order| if order == better { next } else { best })
    });
    Ok(best?.1.clone())
}

fn group_by(call: &BuiltinCall) -> Result<Value> {
    // From 2.19 a missing attribute fails before the default can stand in for it.
    let path = Path::of(call).or_default(call.given("default").filter(|_| !call.dialect().undefined_flows))?;
    let is_case_sensitive = call.dialect().jinja2_v2 || call.flag("case_sensitive")?;
    let keyed = keyed(&call.items()?, |item| path.key(item, is_case_sensitive))?;
    if let Some(doubt) = unknown_key(&keyed) {
        return Ok(doubt.derived().of_kind(Kind::List).usually(on_usual(call, group_by)?).into());
    }
    let kind = if call.dialect().jinja2_v2 { ListKind::Tuple } else { ListKind::Group };
    let sorted = ops::sorted_by_keys(keyed, false)?;
    let groups = sorted.chunk_by(|a, b| a.0 == b.0).map(|group| {
        let members = group.iter().map(|(_, item)| item.clone()).collect();
        Ok(Value::from(List::new(vec![path.follow(&group[0].1)?, members], kind, None)))
    });
    groups.collect()
}

fn unique(call: &BuiltinCall) -> Result<Value> {
    let (items, path, is_case_sensitive) = (call.items()?, Path::of(call), call.flag("case_sensitive")?);
    let mut keyed = keyed(&items, |item| path.key(item, is_case_sensitive)?.usable().cloned())?;
    // Where Jinja cannot hash an item, Ansible compares the items as they are, unless the arguments rule that out.
    if let Err(error) = keyed.iter().try_for_each(|(key, _)| ops::check_key(key)) {
        if matches!(call.arg("case_sensitive"), Value::Bool(false)) || call.flag("attribute")? {
            return Err(error);
        }
        keyed = self::keyed(&items, |item| Ok(item.clone()))?;
    }
    let mut seen = FxHashSet::default();
    let distinct: Value = keyed.iter().filter(|(key, _)| seen.insert(key)).map(|(_, item)| item.clone()).collect();
    match unknown_key(&keyed).filter(|_| keyed.len() > 1) {
        Some(doubt) => Ok(distinct.opened(doubt, on_usual(call, unique)?)),
        None => Ok(distinct),
    }
}
