//! `json_query`: JMESPath, parsed by the `jmespath` crate and evaluated on our values.
//!
//! The crate's own evaluator would sort keys. Ours also reads only what the query asks for, so `hostvars` stays lazy
//! and an unknown elsewhere in the data does not matter.

mod functions;

use jmespath::Variable;
use jmespath::ast::{Ast, Comparator};
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, ListKind, Map, Value, lift, ops};

use crate::{Builtin, BuiltinCall};

pub(crate) const FILTERS: &[Builtin] =
    &[Builtin::new("json_query", &["expr"], json_query, "Selects from data with JMESPath.")
        .sees_nested_unknowns()
        .saw_undefined()
        .keeps_objects()];

fn json_query(call: &BuiltinCall) -> Result<Value> {
    let expression = call.text("expr")?;
    // The crate's parser recurses, and each of these characters can cost it a level.
    call.budget().nesting(expression.matches(['(', '[', '{', '!', '&', '.', '|', '*', '=', '<', '>']).count() / 2)?;
    let tree = jmespath::parse(&quote_bare_literals(expression)).map_err(|error| {
        let refusal =
            call.refuse(call.arg("expr"), &format!("cannot read this query, near character {}", error.offset + 1));
        refusal
            .help("numbers go in backticks, strings in single quotes, and keys with `-`, `.` or `/` in double quotes")
    })?;
    Query { call }.evaluate(&tree, &call.value).map_err(|mut error| {
        // The filter reports it as a failure of its own, which nothing forgives as undefined.
        if error.is_undefined() && !call.dialect().undefined_flows && !call.value.is_undefined() {
            error.kind = kjinja_core::source::ErrorKind::Value;
        }
        error
    })
}

/// Python's JMESPath reads a word in backticks as a string; the crate wants JSON there.
fn quote_bare_literals(expression: &str) -> String {
    let (mut out, mut rest) = (String::new(), expression);
    while let Some(start) = rest.find(['`', '\'', '"']) {
        let (before, quoted) = rest.split_at(start);
        let (quote, body) = quoted.split_at(1);
        let mut is_escaped = false;
        let end = body.find(|c: char| !std::mem::replace(&mut is_escaped, c == '\\') && quote.starts_with(c));
        let Some(end) = end else { break };
        let inside = &body[..end];
        if quote == "`" && serde_json::from_str::<serde::de::IgnoredAny>(&inside.replace("\\`", "`")).is_err() {
            out.extend([before, "`\"", inside.trim_start(), "\"`"]);
        } else {
            out.extend([before, quote, inside, quote]);
        }
        rest = &body[end + 1..];
    }
    out + rest
}

struct Query<'a> {
    call: &'a BuiltinCall<'a>,
}

fn is_true(value: &Value) -> bool {
    match value {
        Value::None | Value::Bool(false) => false,
        Value::Str(text) => !text.is_empty(),
        Value::List(list) => !list.is_empty(),
        Value::Dict(dict) => !dict.is_empty(),
        _ => true,
    }
}

/// Tuples and ranges are no arrays to JMESPath.
fn as_array(value: &Value) -> Option<&[Value]> {
    value.as_list().filter(|list| list.kind == ListKind::List).map(|list| &list[..])
}

fn literal(variable: &Variable) -> Value {
    serde_json::to_value(variable).map_or(Value::None, |json| Value::from_json(&json))
}

/// Goes on with a value whose shape is known, else with its usual one.
fn on_shape(value: &Value, proceed: impl FnOnce(&Value) -> Result<Value>) -> Result<Value> {
    ops::lift_shapes(std::slice::from_ref(value.defined()?), None, |known| proceed(&known[0]))
}

impl Query<'_> {
    fn evaluate(&self, tree: &Ast, data: &Value) -> Result<Value> {
        self.call.budget().spend(1)?;
        let of = |tree: &Ast| self.evaluate(tree, data);
        Ok(match tree {
            Ast::Identity { .. } => data.clone(),
            Ast::Literal { value, .. } => literal(value),
            Ast::Field { name, .. } => self.field(data, name)?,
            Ast::Subexpr { lhs, rhs, .. } => self.evaluate(rhs, &of(lhs)?)?,
            Ast::Index { idx, .. } => on_shape(data, |data| {
                let items = as_array(data).unwrap_or_default();
                let position =
                    if *idx < 0 { items.len().checked_sub(idx.unsigned_abs() as usize) } else { Some(*idx as usize) };
                Ok(position.and_then(|at| items.get(at)).cloned().unwrap_or_default())
            })?,
            Ast::Slice { start, stop, step, .. } => on_shape(data, |data| {
                let bound = |bound: &Option<i32>| bound.map_or(Value::None, Value::from);
                as_array(data)
                    .map_or(Ok(Value::None), |_| ops::slice(data, &bound(start), &bound(stop), &(*step).into()))
            })?,
            Ast::Projection { lhs, rhs, .. } => ops::keep_known(&of(lhs)?, |list| self.project(list, rhs))?,
            Ast::Flatten { node, .. } => ops::keep_known(&of(node)?, |list| self.flatten(list))?,
            Ast::ObjectValues { node, .. } => on_shape(&of(node)?, |dict| match dict {
                Value::Dict(_) | Value::Object(_) => Ok(ops::entries(dict, self.call.name)?.into_values().collect()),
                _ => Ok(Value::None),
            })?,
            Ast::MultiList { .. } | Ast::MultiHash { .. } if data.is_none() => Value::None,
            Ast::MultiList { elements, .. } => self.sized(elements.iter().map(of).collect::<Result<_>>()?)?,
            Ast::MultiHash { elements, .. } => {
                let entries = elements.iter().map(|entry| Ok((entry.key.as_str().into(), of(&entry.value)?)));
                self.sized(Value::dict(entries.collect::<Result<Map>>()?))?
            }
            Ast::Condition { predicate, then, .. } => {
                on_shape(&of(predicate)?, |it| if is_true(it) { of(then) } else { Ok(Value::None) })?
            }
            Ast::And { lhs, rhs, .. } => {
                on_shape(&of(lhs)?, |left| if is_true(left) { of(rhs) } else { Ok(left.clone()) })?
            }
            Ast::Or { lhs, rhs, .. } => {
                on_shape(&of(lhs)?, |left| if is_true(left) { Ok(left.clone()) } else { of(rhs) })?
            }
            Ast::Not { node, .. } => on_shape(&of(node)?, |value| Ok((!is_true(value)).into()))?,
            Ast::Comparison { comparator, lhs, rhs, .. } => {
                lift(&[of(lhs)?, of(rhs)?], None, |two| compare(comparator, &two[0], &two[1]))?
            }
            Ast::Function { name, args, .. } => self.function(name, args, data)?,
            Ast::Expref { .. } => {
                return Err(self.call.refuse(self.call.arg("expr"), "takes `&` only in a function's argument"));
            }
        })
    }

    /// Each `[@, @]` doubles what a walk over the result costs.
    fn sized(&self, value: Value) -> Result<Value> {
        self.call.budget().items(value.holds().weight() / 16).map(|()| value)
    }

    fn field(&self, data: &Value, name: &str) -> Result<Value> {
        let found = match data.defined()? {
            Value::Object(object) if object.is_mapping() => object.get(&name.into())?,
            Value::Dict(dict) if dict.rest().is_none() || dict.field(name).is_some() => dict.field(name).cloned(),
            _ if data.doubt().is_some() => return on_shape(data, |usual| self.field(usual, name)),
            _ => None,
        };
        Ok(found.unwrap_or_default().defined()?.clone())
    }

    /// An unknown result may be null, which a projection drops, so it leaves the list open.
    fn project(&self, list: &Value, each: &Ast) -> Result<Value> {
        let Some(items) = as_array(list) else { return Ok(Value::None) };
        let mut results = items.iter().map(|item| self.evaluate(each, item)).collect::<Result<Vec<_>>>()?;
        results.retain(|result| !result.is_none());
        let Some(doubt) = results.iter().find_map(|result| result.as_unknown().filter(|it| it.kind.is_none())) else {
            return Ok(Value::list(results));
        };
        let usual = results.iter().map(Value::usual_shape).collect::<Option<Vec<_>>>();
        let usual = usual.map(|usual| usual.into_iter().filter(|result| !result.is_none()).collect());
        Ok(results.iter().filter(|result| result.kind().is_some()).cloned().collect::<Value>().opened(doubt, usual))
    }

    fn flatten(&self, list: &Value) -> Result<Value> {
        if as_array(list).is_none() {
            return Ok(Value::None);
        }
        crate::ansible::lists::Flatten { levels: 1, skips_nulls: false, budget: self.call.budget() }.apply(list)
    }
}

fn is_number(value: &Value) -> bool {
    matches!(value.kind(), Some(Kind::Int | Kind::Float))
}

fn compare(comparator: &Comparator, left: &Value, right: &Value) -> Result<Value> {
    let is_equal = || left == right && is_number(left) == is_number(right);
    let is_ordered = |value: &Value| is_number(value) || value.as_str().is_some();
    Ok(Value::from(match comparator {
        Comparator::Equal => is_equal(),
        Comparator::NotEqual => !is_equal(),
        _ if !is_ordered(left) || !is_ordered(right) => return Ok(Value::None),
        Comparator::LessThan => ops::order(left, right)?.is_lt(),
        Comparator::LessThanEqual => ops::order(left, right)?.is_le(),
        Comparator::GreaterThan => ops::order(left, right)?.is_gt(),
        Comparator::GreaterThanEqual => ops::order(left, right)?.is_ge(),
    }))
}
