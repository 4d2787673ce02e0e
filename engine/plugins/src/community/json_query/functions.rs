//! JMESPath's functions.

use jmespath::ast::Ast;
use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::ops::{self, Operator};
use kjinja_core::value::{Kind, Value, lift, number};

use super::{Query, as_array, is_number};
use crate::json::{self, Style};

fn are_ordered(items: &[Value]) -> bool {
    items.iter().all(is_number) || items.iter().all(|item| item.as_str().is_some())
}

fn type_name(value: &Value) -> &'static str {
    match value.kind() {
        Some(Kind::Text) => "string",
        Some(Kind::Bool) => "boolean",
        Some(Kind::Int | Kind::Float) => "number",
        Some(Kind::List) => "array",
        Some(Kind::Dict) => "object",
        _ => "null",
    }
}

impl Query<'_> {
    pub(super) fn function(&self, name: &str, arguments: &[Ast], data: &Value) -> Result<Value> {
        let (key, operands) = match (name, arguments) {
            ("map", [Ast::Expref { ast, .. }, list])
            | ("sort_by" | "min_by" | "max_by", [list, Ast::Expref { ast, .. }]) => {
                (Some(&**ast), std::slice::from_ref(list))
            }
            _ => (None, arguments),
        };
        let operands = operands.iter().map(|operand| self.evaluate(operand, data)).collect::<Result<Vec<_>>>()?;
        let misfit = |known: &[Value]| {
            let types: Vec<_> = known.iter().map(type_name).collect();
            Error::new(ErrorKind::Type, format!("JMESPath has no function `{name}` that takes ({})", types.join(", ")))
                .about(known.first().unwrap_or(data))
        };
        match key {
            Some(key) => ops::lift_shapes(&operands, None, |known| {
                let items = as_array(&known[0]).ok_or_else(|| misfit(known))?;
                let keys = items.iter().map(|item| self.evaluate(key, item)).collect::<Result<Vec<_>>>()?;
                if name == "map" {
                    return Ok(Value::list(keys));
                }
                lift(&keys, None, |keys| by_keys(name, items, keys)?.ok_or_else(|| misfit(known)))
            }),
            None if matches!(
                name,
                "length" | "keys" | "values" | "type" | "not_null" | "to_array" | "reverse" | "merge"
            ) =>
            {
                ops::lift_shapes(&operands, None, |known| self.apply(name, known)?.ok_or_else(|| misfit(known)))
            }
            None => lift(&operands, None, |known| self.apply(name, known)?.ok_or_else(|| misfit(known))),
        }
    }

    /// `None` if no function of this name takes such arguments.
    fn apply(&self, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let budget = self.call.budget();
        let arguments = arguments.iter().map(ops::materialize).collect::<Result<Vec<_>>>()?;
        budget.spend(arguments.iter().map(|argument| argument.holds().weight()).sum())?;
        let sum = |items: &[Value]| {
            items.iter().try_fold(Value::Int(0), |sum, item| ops::binary(Operator::Add, &sum, item, budget))
        };
        Ok(Some(match (name, &arguments[..]) {
            ("abs", [value]) if is_number(value) && ops::order(value, &0.into())?.is_lt() => ops::negate(value)?,
            ("ceil", [Value::Float(float)]) => number::truncate(float.ceil())?,
            ("floor", [Value::Float(float)]) => number::truncate(float.floor())?,
            ("abs" | "ceil" | "floor" | "to_number", [value]) if is_number(value) => value.clone(),
            ("avg", [Value::List(items)]) if items.is_empty() => Value::None,
            ("avg", [Value::List(items)]) if items.iter().all(is_number) => {
                ops::binary(Operator::Divide, &sum(items)?, &items.len().into(), budget)?
            }
            ("sum", [Value::List(items)]) if items.iter().all(is_number) => sum(items)?,
            ("sort" | "min" | "max", [Value::List(items)]) => return by_keys(name, items, items),
            ("contains", [whole @ (Value::List(_) | Value::Str(_)), part]) => ops::contains(whole, part)?.into(),
            ("starts_with", [Value::Str(text), Value::Str(prefix)]) => text.starts_with(&**prefix).into(),
            ("ends_with", [Value::Str(text), Value::Str(suffix)]) => text.ends_with(&**suffix).into(),
            ("join", [Value::Str(glue), Value::List(items)]) if items.iter().all(|item| item.as_str().is_some()) => {
                let length = items.iter().filter_map(Value::as_str).map(|item| item.len() + glue.len());
                budget.text_size(length.fold(0, usize::saturating_add))?;
                ops::join(items, glue)?
            }
            ("keys", [Value::Dict(dict)]) => dict.keys().cloned().collect(),
            ("values", [Value::Dict(dict)]) => dict.values().cloned().collect(),
            ("length", [value @ (Value::Str(_) | Value::List(_) | Value::Dict(_))]) => ops::length(value)?,
            ("merge", dicts @ [_, ..]) if dicts.iter().all(|dict| dict.as_dict().is_some()) => {
                Value::dict(dicts.iter().filter_map(Value::as_dict).flat_map(|dict| (**dict).clone()).collect())
            }
            ("not_null", values @ [_, ..]) => values.iter().find(|value| !value.is_none()).cloned().unwrap_or_default(),
            ("reverse", [Value::Str(text)]) => text.chars().rev().collect::<String>().into(),
            ("reverse", [Value::List(items)]) => items.iter().rev().cloned().collect(),
            ("to_array", [value @ Value::List(_)]) | ("to_string", [value @ Value::Str(_)]) => value.clone(),
            ("to_array", [value]) => Value::list(vec![value.clone()]),
            ("to_string", [value]) => {
                let compact = Style { item_separator: ",".into(), key_separator: ":".into(), ..Style::default() };
                json::dump(value, &compact, budget)?.into()
            }
            ("to_number", [Value::Str(text)]) => {
                number::parse_int(text, 10).or_else(|| number::parse_float(text).map(Value::from)).unwrap_or_default()
            }
            ("to_number", [_]) => Value::None,
            ("type", [value]) => type_name(value).into(),
            _ => return Ok(None),
        }))
    }
}

/// Sorts items, or finds the first with the least or greatest key. `None` unless all keys are numbers, or all strings.
fn by_keys(name: &str, items: &[Value], keys: &[Value]) -> Result<Option<Value>> {
    if !are_ordered(keys) {
        return Ok(None);
    }
    let positions = (0..items.len()).map(Value::from).collect();
    let position = |value: &Value| value.as_int().unwrap_or(0) as usize;
    let sorted = ops::sorted(positions, |at| Ok(keys[position(at)].clone()), name.starts_with("max"))?;
    let mut sorted = sorted.iter().map(|at| items[position(at)].clone());
    Ok(Some(if name.starts_with("sort") { sorted.collect() } else { sorted.next().unwrap_or_default() }))
}
