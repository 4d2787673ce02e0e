//! The lookup `dependent`: nested loops, in which an inner list may be an expression over the outer items.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Map, Value, ops};

use super::TERMS;
use crate::ansible::dicts::entry_list;
use crate::{Builtin, BuiltinCall};

pub(crate) const LOOKUPS: &[Builtin] =
    &[Builtin::new("dependent", TERMS, dependent, "Nested loops whose lists may read the outer items.")
        .sees_unknowns()];

fn dependent(call: &BuiltinCall) -> Result<Value> {
    if let Some(doubt) = call.rest.iter().find_map(Value::doubt) {
        return Ok(doubt.derived().of_kind(Kind::List).into());
    }
    let mut rows = Vec::from_iter(call.rest.first().map(|_| Map::default()));
    let mut doubt = None;
    for (name, source) in &levels(call)? {
        let mut longer = Vec::new();
        for row in &rows {
            let choices = match source.as_str() {
                Some(expression) => call.host.evaluate_for_item(expression, Value::dict(row.clone()))?,
                None => source.clone(),
            };
            doubt = doubt.or_else(|| choices.doubt().cloned());
            for choice in known_items(call, &choices)? {
                call.budget().spend(1 + row.len())?;
                call.budget().items(longer.len() + 1)?;
                longer.push(row.clone().into_iter().chain([(name.clone(), choice)]).collect());
            }
        }
        rows = longer;
    }
    let rows: Value = rows.into_iter().map(Value::dict).collect();
    Ok(doubt.map_or(rows.clone(), |doubt| rows.opened(&doubt, None)))
}

/// Each loop's name, with its list, dict or expression.
fn levels(call: &BuiltinCall) -> Result<Map> {
    let mut levels = Map::default();
    for term in &call.rest {
        term.wholly_defined()?;
        let Some((name, source)) = term.as_dict().filter(|dict| dict.len() == 1).and_then(|dict| dict.first()) else {
            return Err(call.wrong_type(term, "dicts of one entry as its terms"));
        };
        if !matches!(source.kind(), Some(Kind::List | Kind::Dict | Kind::Text) | None) {
            return Err(call.wrong_type(source, "a list, a dict or an expression for each name"));
        }
        if levels.insert(name.clone(), source.clone()).is_some() {
            return Err(call.refuse(name, "takes each name once"));
        }
    }
    Ok(levels)
}

/// A dict gives its entries, sorted by key.
fn known_items(call: &BuiltinCall, choices: &Value) -> Result<Vec<Value>> {
    match choices {
        Value::Unknown(_) => Ok(Vec::new()),
        Value::Dict(_) => {
            let entries = entry_list(call, choices, [&"key".into(), &"value".into()])?;
            let key_of = |entry: &Value| Ok(entry.field("key").cloned().unwrap_or_default());
            ops::sorted(ops::iterate(&entries, call.budget())?.to_vec(), key_of, false)
        }
        _ => Ok(ops::iterate(choices, call.budget())?.to_vec()),
    }
}
