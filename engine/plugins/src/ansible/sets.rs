//! Lists as sets. Items are hashed, so long lists cost no more than their length.

use indexmap::IndexSet;
use kjinja_core::source::{Budget, Result};
use kjinja_core::value::{Kind, List, ListKind, Value, attempt, ops};
use rustc_hash::FxBuildHasher;

use super::set_order::IntegerSet;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("union", &["b"], |call| Operation::Union.filter(call), "The items of either list.").sees_unknowns(),
    Builtin::new("intersect", &["b"], |call| Operation::Intersection.filter(call), "The items of both lists.")
        .sees_unknowns(),
    Builtin::new(
        "difference",
        &["b"],
        |call| Operation::Difference.filter(call),
        "The items that the other list lacks.",
    )
    .sees_unknowns(),
    Builtin::new(
        "symmetric_difference",
        &["b"],
        |call| Operation::Symmetric.filter(call),
        "The items of just one list.",
    )
    .sees_unknowns(),
];

pub(super) const TESTS: &[Builtin] = &[
    Builtin::new(
        "subset|issubset",
        &["b"],
        |call| is_subset(&call.value, call.arg("b"), call.budget()),
        "The other list has all its items.",
    ),
    Builtin::new(
        "superset|issuperset",
        &["b"],
        |call| is_subset(call.arg("b"), &call.value, call.budget()),
        "It has all the other list's items.",
    ),
    Builtin::new(
        "contains",
        &["value"],
        |call| ops::contains(&call.value, call.arg("value")).map(Value::from),
        "It holds the value.",
    )
    .sees_unknowns()
    .keeps_objects(),
];

type Set<'a> = IndexSet<&'a Value, FxBuildHasher>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
    Symmetric,
}

impl Operation {
    /// The result in the order of first mention.
    pub fn on_items(self, left: &[Value], right: &[Value]) -> Vec<Value> {
        let (left, right): (Set, Set) = (left.iter().collect(), right.iter().collect());
        match self {
            Self::Union => left.union(&right).copied().cloned().collect(),
            Self::Intersection => left.intersection(&right).copied().cloned().collect(),
            Self::Difference => left.difference(&right).copied().cloned().collect(),
            Self::Symmetric => left.symmetric_difference(&right).copied().cloned().collect(),
        }
    }

    fn on_integers(self, left: &[Value], right: &[Value]) -> Option<Value> {
        let set = |items: &[Value]| -> Option<IntegerSet> {
            items.iter().map(|item| if let Value::Int(number) = item { Some(*number) } else { None }).collect()
        };
        let operation = match self {
            Self::Union => IntegerSet::union,
            Self::Intersection => IntegerSet::intersection,
            Self::Difference => IntegerSet::difference,
            Self::Symmetric => IntegerSet::symmetric_difference,
        };
        Some(operation(&set(left)?, &set(right)?).iter().collect())
    }

    fn filter(self, call: &BuiltinCall) -> Result<Value> {
        let (left, right) = (&call.value, call.arg("b"));
        let has_keys_only = |value: &Value| value.as_dict().is_some_and(|dict| dict.rest().is_none());
        let doubt = [left, right].into_iter().filter(|side| !has_keys_only(side)).find_map(Value::first_unknown);
        let Some(doubt) = doubt else { return self.on_known(call, left, right) };
        let usual = |side: &Value| side.usual().or_else(|| side.usual_shape().filter(|_| self == Self::Union));
        let usual = usual(left).zip(usual(right)).map_or(Ok(None), |(a, b)| attempt(self.on_known(call, &a, &b)))?;
        let (left, right) = (ops::iterate(left, call.budget())?, ops::iterate(right, call.budget())?);
        call.budget().spend(left.len() + right.len())?;
        let is_empty = |side: &List| side.is_empty() && side.rest().is_none();
        if (is_empty(&left) && matches!(self, Self::Intersection | Self::Difference))
            || (is_empty(&right) && self == Self::Intersection)
        {
            return Ok(Value::list(Vec::new()));
        }
        let mut certain = self.on_items(&left, &right);
        let is_right_known = !right.holds().any(kjinja_core::value::Holds::UNKNOWN);
        match self {
            Self::Union | Self::Intersection => {}
            Self::Difference if is_right_known => certain.retain(|item| !item.has_unknown()),
            Self::Difference | Self::Symmetric => return Ok(doubt.derived().of_kind(Kind::List).usually(usual).into()),
        }
        Ok(Value::list(certain).opened(doubt, usual))
    }

    fn on_known(self, call: &BuiltinCall, left: &Value, right: &Value) -> Result<Value> {
        let items = |side: &Value| {
            attempt(ops::iterate(side, call.budget()))?.ok_or_else(|| call.wrong_type(side, "two lists"))
        };
        let (own, joins) = (items(left)?, matches!(self, Self::Union | Self::Symmetric));
        if own.is_empty() && !joins {
            return Ok(Value::list(Vec::new()));
        }
        let other = items(right)?;
        call.budget().spend(own.holds().weight() + other.holds().weight())?;
        let is_hashable = |value: &Value| ops::check_key(value).is_ok();
        let uses_sets = if call.dialect().ordered_set_filters {
            is_hashable(left) && is_hashable(right)
        } else {
            own.iter().chain(other.iter()).all(|item| is_hashable(item) || item.is_undefined())
        };
        if uses_sets {
            own.iter().chain(other.iter()).try_for_each(|item| item.usable().map(drop))?;
            let kind = if call.dialect().ordered_set_filters { ListKind::Set } else { ListKind::List };
            let in_own_order = || List::new(self.on_items(&own, &other), kind, None).into();
            return Ok(self.on_integers(&own, &other).unwrap_or_else(in_own_order));
        }
        // Without sets, Ansible uses `+` and `in`, which are particular about types.
        if joins {
            ops::binary(ops::Operator::Add, left, right, call.budget())?;
        } else if let Value::Str(text) = right {
            let found = |item: &Value| {
                item.as_str().map(|part| text.contains(part)).ok_or_else(|| call.wrong_type(right, "two lists"))
            };
            let shared = own.iter().filter_map(|item| found(item).map(|found| found.then(|| item.clone())).transpose());
            return Ok(Value::list(self.on_items(&own, &shared.collect::<Result<Vec<_>>>()?)));
        }
        Ok(Value::list(self.on_items(&own, &other)))
    }
}

fn is_subset(part: &Value, whole: &Value, budget: &Budget) -> Result<Value> {
    let (part, whole) = (ops::iterate(part, budget)?, ops::iterate(whole, budget)?);
    part.iter().chain(whole.iter()).try_for_each(ops::check_key)?;
    Ok(Operation::Difference.on_items(&part, &whole).is_empty().into())
}
