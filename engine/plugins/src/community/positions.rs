//! The plugins of `ansible.utils` that tell where in a list or a tree a value is. Each is a filter and a lookup.

use kjinja_core::source::Result;
use kjinja_core::value::{ListKind, Map, Value, ops};
use kjinja_jinja::jinja::Args;

use crate::{Builtin, BuiltinCall};

const INDEX_OF: &str = "The positions of the items that pass a test.";
const TO_PATHS: &str = "A tree as a flat dict, keyed by the path to each leaf.";

pub(crate) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "index_of",
        &["test", "value=None", "key=None", "fail_on_missing=False", "wantlist=False"],
        |call| positions(call, &call.value).and_then(|found| as_wanted(call, found)),
        INDEX_OF,
    ),
    Builtin::new(
        "to_paths",
        &["prepend=None", "wantlist=False"],
        |call| as_wanted(call, vec![paths(call, &call.value)?]),
        TO_PATHS,
    ),
];

pub(crate) const LOOKUPS: &[Builtin] = &[
    Builtin::new(
        "index_of",
        &["data", "test", "value=None", "key=None", "fail_on_missing=False"],
        |call| positions(call, call.arg("data")).map(Value::list),
        INDEX_OF,
    ),
    Builtin::new(
        "to_paths",
        &["var", "prepend=None"],
        |call| Ok(Value::list(vec![paths(call, call.arg("var"))?])),
        TO_PATHS,
    ),
];

fn as_wanted(call: &BuiltinCall, results: Vec<Value>) -> Result<Value> {
    Ok(match &results[..] {
        [only] if !call.flag("wantlist")? => only.clone(),
        _ => Value::list(results),
    })
}

fn positions(call: &BuiltinCall, data: &Value) -> Result<Vec<Value>> {
    let written = call.text("test")?;
    let negated = written.strip_prefix("not ").or(written.strip_prefix('!').filter(|rest| *rest != "="));
    let (test, mut found) = (negated.unwrap_or(written), Vec::new());
    let operand = match call.arg("value") {
        value if test == "in" && value.as_list().is_none() => Some(Value::list(vec![value.clone()])),
        _ => call.given("value").cloned(),
    };
    for (position, item) in as_items(call, data)?.iter().enumerate() {
        let tested = match call.given("key") {
            Some(key) => item.as_dict().ok_or_else(|| call.wrong_type(item, "dicts when it has a `key`"))?.get(key),
            None => Some(item),
        };
        let Some(tested) = tested else {
            if call.flag("fail_on_missing")? {
                return Err(call.refuse(item, "found an item without the key"));
            }
            continue;
        };
        let args = Args { positional: Vec::from_iter(operand.clone()), named: Vec::new() };
        if ops::is_true(&call.host.test(test, tested.clone(), args)?)? == negated.is_none() {
            found.push(position.into());
        }
    }
    Ok(found)
}

/// A list's items. As with a module's list argument, a string or a number stands for the words between its commas.
fn as_items(call: &BuiltinCall, data: &Value) -> Result<Vec<Value>> {
    match data {
        Value::List(list) if list.kind == ListKind::List => Ok(list.to_vec()),
        _ if data.as_str().is_some() || data.as_float().is_some() => {
            Ok(data.to_text().split(',').map(Value::from).collect())
        }
        _ => Err(call.wrong_type(data, "a list")),
    }
}

fn paths(call: &BuiltinCall, tree: &Value) -> Result<Value> {
    let (mut leaves, root) = (Map::default(), call.optional_text("prepend")?.unwrap_or_default());
    if root.is_empty() && tree.as_list().is_some_and(|items| items.is_empty()) {
        return Ok(tree.clone());
    }
    collect_leaves(call, tree, root.into(), &mut leaves)?;
    Ok(Value::dict(leaves))
}

/// A key at the top is a path as it is, whatever its type.
fn collect_leaves(call: &BuiltinCall, tree: &Value, path: Value, leaves: &mut Map) -> Result<()> {
    let (is_top, written) = (!ops::is_true(&path)?, path.to_text());
    call.budget().spend(1 + written.len() / 64)?;
    match tree {
        Value::List(items) if !items.is_empty() => items
            .iter()
            .enumerate()
            .try_for_each(|(at, item)| collect_leaves(call, item, format!("{written}[{at}]").into(), leaves)),
        Value::Dict(entries) if !entries.is_empty() || is_top => entries.iter().try_for_each(|(key, entry)| {
            let below = match key.as_str() {
                _ if is_top => key.clone(),
                Some(name) if is_name(name) => format!("{written}.{name}").into(),
                Some(other) => format!("{written}['{other}']").into(),
                None => return Err(call.wrong_type(key, "strings as the keys of inner dicts")),
            };
            collect_leaves(call, entry, below, leaves)
        }),
        _ => {
            leaves.insert(path, tree.clone());
            Ok(())
        }
    }
}

fn is_name(key: &str) -> bool {
    !key.starts_with(|c: char| c.is_ascii_digit()) && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
