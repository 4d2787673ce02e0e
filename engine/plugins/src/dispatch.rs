//! Runs a built-in, and spares it the undefined, unknown and lazy values that it has not asked to see.

use kjinja_core::source::Result;
use kjinja_core::value::{Holds, Undefined, Unknown, Value, attempt, ops};

use super::builtin::Sees;
use super::{Builtin, BuiltinCall};

pub(super) fn run(builtin: &Builtin, call: BuiltinCall) -> Result<Value> {
    let (flows, budget) = (call.dialect().undefined_flows, call.host.budget());
    budget.spend(1)?;
    let passes_on = flows && !(builtin.sees_undefined)(call.dialect());
    let maybe_unset = call.value.as_unknown().filter(|input| passes_on && input.may_be_undefined).cloned();
    match with_unknowns(builtin, call) {
        Ok(Value::Unknown(result)) if let Some(input) = maybe_unset => {
            let usual = input.usual.clone().filter(Value::is_undefined).or_else(|| result.usual.clone());
            Ok((*result).clone().or_undefined().usually(usual).into())
        }
        Err(error) if flows && error.is_undefined() => Ok(Undefined::Failed(error).into()),
        Ok(result) => result.holds().check(budget).map(|()| result),
        failure => failure,
    }
}

fn with_unknowns(builtin: &Builtin, mut call: BuiltinCall) -> Result<Value> {
    if !(builtin.sees_undefined)(call.dialect()) {
        call.operands().try_for_each(|operand| operand.usable().map(drop))?;
    }
    for operand in call.operands_mut().filter(|it| !builtin.keeps_objects && it.holds().any(Holds::OBJECT)) {
        *operand = ops::materialize(operand)?;
    }
    if builtin.needs_known_settings
        && let Some(doubt) = { call.settings_mut().find_map(|setting| setting.first_unknown().cloned()) }
    {
        let are_usual = call.settings_mut().all(|setting| setting.usual().map(|usual| *setting = usual).is_some());
        let usual = if are_usual { attempt(run(builtin, call))? } else { None };
        return Ok(doubt.derived().of_kind(builtin.gives).usually(usual).into());
    }
    let hidden = |operand| match builtin.sees {
        Sees::NoUnknown => Value::first_unknown(operand),
        Sees::Entries | Sees::KnownPart => Value::doubt(operand),
        Sees::Nested => Value::as_unknown(operand),
        Sees::Everything => None,
    };
    let Some(doubt) = call.operands().find_map(hidden) else { return with_known(builtin, &call) };
    let usual = on_usual(builtin, call.clone())?;
    let is_only_open = call.value.rest().is_some() && call.operands().skip(1).all(|it| hidden(it).is_none());
    if builtin.sees == Sees::KnownPart && is_only_open {
        return Ok(with_known(builtin, &call.on(call.value.known_entries()))?.opened(doubt, usual));
    }
    let may_be_undefined = builtin.may_give_undefined || (call.dialect().undefined_flows && doubt.may_be_undefined);
    Ok(Unknown { may_be_undefined, ..doubt.derived().of_kind(builtin.gives).usually(usual) }.into())
}

fn on_usual(builtin: &Builtin, mut call: BuiltinCall) -> Result<Option<Value>> {
    for operand in call.operands_mut() {
        match if builtin.sees == Sees::NoUnknown { operand.usual() } else { operand.usual_shape() } {
            Some(usual) => *operand = usual,
            None => return Ok(None),
        }
    }
    attempt(run(builtin, call))
}

fn with_known(builtin: &Builtin, call: &BuiltinCall) -> Result<Value> {
    // A function that needs its operands whole walks them, and would trip over an undefined entry. Any may read text.
    for operand in call.operands().filter(|operand| builtin.sees == Sees::NoUnknown || operand.as_str().is_some()) {
        call.budget().spend(operand.holds().weight() - 1)?;
        if !(builtin.sees_undefined)(call.dialect()) {
            operand.wholly_usable()?;
        }
    }
    (builtin.run)(call)
}
