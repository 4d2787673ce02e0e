//! Chance. With a seed, the result is Python's; without one it is unknown, unless there is no choice.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, attempt, ops};
use num_bigint::{BigInt, Sign};
use num_integer::Integer;

use crate::partly_known::{common_kind, unknowable};
use crate::seeded::Generator;
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "random",
        &["start=None", "step=None", "seed=None"],
        random,
        "An item, or a number below a bound; unknown without `seed`.",
    )
    .sees_unknown_entries(),
    Builtin::new("shuffle", &["seed=None"], shuffle, "The items in random order; unknown without `seed`.")
        .gives(Kind::List)
        .sees_unknown_entries(),
];

fn random(call: &BuiltinCall) -> Result<Value> {
    let generator = call.given("seed").map(Generator::new).transpose()?;
    if matches!(call.value.kind(), Some(Kind::Int | Kind::Bool)) {
        return number(call, generator);
    }
    let items = call.items()?;
    if call.flag("start")? || call.flag("step")? {
        return Err(call.refuse(&call.value, "takes `start` and `step` only with an integer"));
    }
    match (&call.value, generator) {
        (Value::Dict(_), _) => Err(call.wrong_type(&call.value, "a list or an integer")),
        _ if items.is_empty() => Err(call.refuse(&call.value, "cannot choose from an empty list")),
        (_, Some(mut generator)) => Ok(items[generator.index_below(items.len())].clone()),
        (_, None) => Ok(any_of(&items)),
    }
}

/// One of these items, by chance.
pub(crate) fn any_of(items: &[Value]) -> Value {
    match items {
        [first, others @ ..] if others.iter().all(|other| other.is_same(first)) => first.clone(),
        _ => unknowable("random", common_kind(items)),
    }
}

fn number(call: &BuiltinCall, generator: Option<Generator>) -> Result<Value> {
    let integer = |value: &Value| match value {
        Value::Big(number) => Ok((**number).clone()),
        _ => value.as_int().map(BigInt::from).ok_or_else(|| call.wrong_type(value, "integers")),
    };
    let argument = |name, default: i32| if call.flag(name)? { integer(call.arg(name)) } else { Ok(default.into()) };
    let (start, step) = (argument("start", 0)?, argument("step", 1)?);
    let count = (integer(&call.value)? - &start).div_ceil(&step);
    match generator {
        _ if count.sign() != Sign::Plus => Err(call.refuse(&call.value, "has no number to choose below this bound")),
        _ if count == 1.into() => Ok(start.into()),
        Some(mut generator) => Ok((start + step * BigInt::from(generator.below(count.magnitude()))).into()),
        None => Ok(unknowable("random", Kind::Int)),
    }
}

/// As in Ansible, what cannot be shuffled comes back as it is.
fn shuffle(call: &BuiltinCall) -> Result<Value> {
    let Some(items) = attempt(ops::iterate(&call.value, call.budget()))? else { return Ok(call.value.clone()) };
    call.budget().spend(items.len())?;
    let mut items = items.to_vec();
    if !call.flag("seed")? {
        return Ok(vec![any_of(&items); items.len()].into_iter().map(distinct).collect());
    }
    if let Ok(mut generator) = Generator::new(call.arg("seed")) {
        generator.shuffle(&mut items);
    }
    Ok(Value::list(items))
}

/// Copies of one unknown would count as equal.
fn distinct(item: Value) -> Value {
    item.as_unknown().map_or_else(|| item.clone(), |unknown| (**unknown).clone().into())
}
