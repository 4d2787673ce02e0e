//! The filters of `community.general` on lists and dicts.

use indexmap::IndexMap;
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, ListKind, Value, ops};

use crate::ansible::dicts::{dict_of, keyed};
use crate::ansible::merge::Merge;
use crate::ansible::sets::Operation;
use crate::versions::Scheme;
use crate::{Builtin, BuiltinCall};

const fn on_lists(name: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(name, &["*others", "flatten=False"], function, about).gives(Kind::List)
}

pub(crate) const FILTERS: &[Builtin] = &[
    Builtin::new("dict", &[], dict, "A list of pairs as a dict.").gives(Kind::Dict).keeps_known(),
    Builtin::new(
        "dict_kv",
        &["key"],
        |call| dict_of(vec![(call.arg("key").clone(), call.value.clone())]),
        "A dict with just this value.",
    )
    .sees_unknowns()
    .saw_undefined(),
    Builtin::new("counter", &[], counter, "How often each item occurs.").gives(Kind::Dict),
    Builtin::new(
        "groupby_as_dict",
        &["attribute"],
        |call| keyed(call, &sequence(call)?, call.arg("attribute"), false),
        "Dicts, keyed by one of their fields.",
    )
    .gives(Kind::Dict)
    .keeps_known(),
    Builtin::new(
        "lists_mergeby",
        &["*lists", "recursive=False", "list_merge='replace'"],
        merge_by,
        "Merges the dicts that share a field's value.",
    )
    .gives(Kind::List),
    on_lists("lists_union", |call| fold(call, Operation::Union), "`union` of several lists, in their order."),
    on_lists(
        "lists_intersect",
        |call| fold(call, Operation::Intersection),
        "`intersect` of several lists, in their order.",
    ),
    on_lists(
        "lists_difference",
        |call| fold(call, Operation::Difference),
        "`difference` of several lists, in their order.",
    ),
    on_lists(
        "lists_symmetric_difference",
        |call| fold(call, Operation::Symmetric),
        "`symmetric_difference` of several lists, in their order.",
    ),
    Builtin::new("accumulate", &[], accumulate, "The running sums.").gives(Kind::List),
    Builtin::new("version_sort", &["reverse=False"], version_sort, "Sorts versions.").gives(Kind::List),
];

fn sequence(call: &BuiltinCall) -> Result<std::rc::Rc<kjinja_core::value::List>> {
    if call.value.as_dict().is_some() { Err(call.wrong_type(&call.value, "a list")) } else { call.items() }
}

fn dict(call: &BuiltinCall) -> Result<Value> {
    if let Some(unknown) = call.value.as_list().and_then(|pairs| pairs.iter().find_map(Value::doubt)) {
        return Ok(unknown.derived().of_kind(Kind::Dict).into());
    }
    dict_of(ops::entries(&call.value, call.name)?.into_iter().collect())
}

fn counter(call: &BuiltinCall) -> Result<Value> {
    let mut counts = IndexMap::<Value, usize>::new();
    for item in sequence(call)?.iter() {
        *counts.entry(item.clone()).or_default() += 1;
    }
    dict_of(counts.into_iter().map(|(item, count)| (item, count.into())).collect())
}

/// The lists among the operands; a list that holds only lists stands for those.
fn lists<'a>(call: &BuiltinCall, operands: impl Iterator<Item = &'a Value>, unwraps: bool) -> Result<Vec<&'a [Value]>> {
    let items = |list: &'a Value| list.as_list().map(|list| &list[..]).ok_or_else(|| call.wrong_type(list, "lists"));
    let mut lists = Vec::new();
    for operand in operands {
        match items(operand)? {
            inner @ [_, ..] if unwraps && inner.iter().all(|item| item.as_list().is_some()) => {
                lists.extend(inner.iter().map(items).collect::<Result<Vec<_>>>()?);
            }
            list => lists.push(list),
        }
    }
    Ok(lists)
}

fn merge_by(call: &BuiltinCall) -> Result<Value> {
    let Some((key @ Value::Str(_), others)) = call.rest.split_last() else {
        return Err(call.refuse(&call.value, "needs a field's name as its last argument"));
    };
    let mut lists = lists(call, std::iter::once(&call.value).chain(others), true)?;
    lists.retain(|list| !list.is_empty());
    if let [only] = lists[..] {
        return Ok(Value::list(only.to_vec()));
    }
    let (merge, mut merged) = (Merge::of(call)?, IndexMap::<Value, Value>::new());
    for item in lists.into_iter().flatten() {
        let Some(name) = item.as_dict().ok_or_else(|| call.wrong_type(item, "dicts"))?.get(key) else { continue };
        ops::check_key(name)?;
        let whole = merged.get(name).map_or(Ok(item.clone()), |older| merge.dicts(older, item))?;
        merged.insert(name.clone(), whole);
    }
    let names = ops::sorted(merged.keys().cloned().collect(), |name| Ok(name.clone()), false)?;
    Ok(names.iter().filter_map(|name| merged.get(name).cloned()).collect())
}

fn fold(call: &BuiltinCall, operation: Operation) -> Result<Value> {
    let joins = matches!(operation, Operation::Union | Operation::Symmetric);
    let as_list = |operand: &Value| match operand.as_list() {
        Some(list) if list.kind == ListKind::List => Ok(operand.clone()),
        _ if joins => Err(call.wrong_type(operand, "lists")),
        _ => Ok(Value::list(call.on(operand.clone()).items()?.to_vec())),
    };
    let operands = std::iter::once(&call.value).chain(&call.rest).map(as_list).collect::<Result<Vec<_>>>()?;
    let lists = lists(call, operands.iter(), call.flag("flatten")?)?;
    let mut result = lists[0].to_vec();
    for list in &lists[1..] {
        call.budget().spend(result.len())?;
        result = operation.on_items(&result, list);
    }
    Ok(Value::list(result))
}

fn accumulate(call: &BuiltinCall) -> Result<Value> {
    let mut sums = Vec::new();
    for item in sequence(call)?.iter() {
        sums.push(
            sums.last().map_or(Ok(item.clone()), |sum| ops::binary(ops::Operator::Add, sum, item, call.budget()))?,
        );
    }
    Ok(Value::list(sums))
}

fn version_sort(call: &BuiltinCall) -> Result<Value> {
    let key =
        |version: &Value| version.as_str().map(Scheme::loose_key).ok_or_else(|| call.wrong_type(version, "strings"));
    ops::sorted(call.items()?.to_vec(), key, call.flag("reverse")?).map(Value::list)
}
