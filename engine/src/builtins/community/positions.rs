//! The plugins of `ansible.utils` that tell where in a list or a tree a value is. Each is a filter and a lookup.

use crate::builtins::{Builtin, Call};
use crate::jinja::Args;
use crate::source::Result;
use crate::value::{Map, Value, ops};

const INDEX_OF: &str = "The positions of the items that pass a test.";
const TO_PATHS: &str = "A tree as a flat dict, keyed by the path to each leaf.";

pub(in crate::builtins) const FILTERS: &[Builtin] = &[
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

pub(in crate::builtins) const LOOKUPS: &[Builtin] = &[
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

fn as_wanted(call: &Call, results: Vec<Value>) -> Result<Value> {
    Ok(match &results[..] {
        [only] if !call.flag("wantlist")? => only.clone(),
        _ => Value::list(results),
    })
}

fn positions(call: &Call, data: &Value) -> Result<Vec<Value>> {
    let written = call.text("test")?;
    let negated = written.strip_prefix("not ").or(written.strip_prefix('!').filter(|rest| *rest != "="));
    let (test, mut found) = (negated.unwrap_or(written), Vec::new());
    let operand = call.given("value").map(|value| match value.as_list() {
        None if test == "in" => Value::list(vec![value.clone()]),
        _ => value.clone(),
    });
    for (position, item) in data.as_list().ok_or_else(|| call.wrong_type(data, "a list"))?.iter().enumerate() {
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

fn paths(call: &Call, tree: &Value) -> Result<Value> {
    let mut leaves = Map::default();
    collect_leaves(call, tree, call.optional_text("prepend")?.unwrap_or_default().to_owned(), &mut leaves)?;
    Ok(Value::dict(leaves))
}

fn collect_leaves(call: &Call, tree: &Value, path: String, leaves: &mut Map) -> Result<()> {
    call.budget().spend(1 + path.len() / 64)?;
    match tree {
        Value::List(items) if !items.is_empty() => items
            .iter()
            .enumerate()
            .try_for_each(|(at, item)| collect_leaves(call, item, format!("{path}[{at}]"), leaves)),
        Value::Dict(entries) if !entries.is_empty() || path.is_empty() => {
            entries.iter().try_for_each(|(key, entry)| {
                let key = key.to_text();
                let is_name = !key.starts_with(|c: char| c.is_ascii_digit())
                    && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
                let below = match (path.is_empty(), is_name) {
                    (true, _) => key,
                    (false, true) => format!("{path}.{key}"),
                    (false, false) => format!("{path}['{key}']"),
                };
                collect_leaves(call, entry, below, leaves)
            })
        }
        _ => {
            leaves.insert(path.into(), tree.clone());
            Ok(())
        }
    }
}
