//! `map`, `select` and their kin. An item whose test is unknown moves to the open rest of the result.

use std::rc::Rc;

use kjinja_core::source::{Result, bail};
use kjinja_core::value::{Kind, Truth, Unknown, Value, ops};
use kjinja_jinja::jinja::Args;

use super::keys::Path;
use crate::builtin::Implementation;
use crate::{Builtin, BuiltinCall};

const fn over_items(name: &'static str, run: Implementation, about: &'static str) -> Builtin {
    Builtin::new(name, &["*arguments", "**named"], run, about).sees_unknowns().saw_undefined().keeps_objects()
}

pub(super) const FILTERS: &[Builtin] = &[
    over_items("map", |call| each(call, map), "A filter's result for each item, or an attribute of each."),
    over_items("reject", |call| each(call, select), "The items that fail a test."),
    over_items("rejectattr", |call| each(call, select), "The items whose attribute fails a test."),
    over_items("select", |call| each(call, select), "The items that pass a test."),
    over_items("selectattr", |call| each(call, select), "The items whose attribute passes a test."),
];

fn each(call: &BuiltinCall, run: fn(&BuiltinCall, &[Value]) -> Result<Value>) -> Result<Value> {
    let result = ops::keep_known(&call.value, |known| match ops::is_true(known)? {
        true => run(call, &call.on(known.clone()).items_or_undefined()?),
        false => Ok(Value::list(Vec::new())),
    })?;
    Ok(match result.as_unknown() {
        Some(unknown) => (**unknown).clone().of_kind(Kind::List).into(),
        None => result,
    })
}

/// Applies the filter or test that an argument names.
fn apply(
    call: &BuiltinCall,
    name: &Value,
    arguments: &[Value],
    run: impl FnOnce(&str, Args) -> Result<Value>,
) -> Result<Value> {
    match name {
        Value::Str(name) => run(name, Args { positional: arguments.to_vec(), named: call.options.clone() }),
        Value::Unknown(unknown) => Ok(unknown.derived().into()),
        _ => Err(call.wrong_type(name, "the name of a filter or test")),
    }
}

fn map(call: &BuiltinCall, items: &[Value]) -> Result<Value> {
    let results: Result<_> = match (&call.rest[..], call.option("attribute")) {
        ([name, arguments @ ..], _) => {
            let filter = |item: &Value| {
                let result = apply(call, name, arguments, |name, args| call.host.filter(name, item.clone(), args))?;
                call.budget().spend_on_text(result.as_str().map_or(0, str::len)).map(|()| result)
            };
            items.iter().map(filter).collect()
        }
        ([], Some(attribute)) => {
            if let Some((other, _)) = call.options.iter().find(|(name, _)| !matches!(&**name, "attribute" | "default"))
            {
                bail!(Type, "`map` has no argument named `{other}`");
            }
            let path = Path::new(attribute, call.dialect()).or_default(call.option("default"))?;
            items.iter().map(|item| path.follow(item)).collect()
        }
        ([], None) => bail!(Type, "`map` needs the name of a filter, or `attribute=`"),
    };
    results.map(Value::list).map_err(|mut error| {
        if error.missing.as_deref().is_some_and(|name| items.iter().any(|item| item.field(name).is_some())) {
            error.help = error.missing.as_ref().map(|name| format!("to read a field, write `map(attribute='{name}')`"));
        }
        error
    })
}

fn select(call: &BuiltinCall, items: &[Value]) -> Result<Value> {
    let mut arguments = &call.rest[..];
    let attribute = match call.name.ends_with("attr").then(|| arguments.split_off_first()) {
        Some(None) => bail!(Type, "`{}` needs the name of an attribute", call.name),
        attribute => attribute.flatten().cloned().unwrap_or_default(),
    };
    let (path, rejects) = (Path::new(&attribute, call.dialect()), call.name.starts_with("reject"));
    let (mut certain, mut usual, mut doubt) = (Vec::new(), Some(Vec::new()), None);
    for item in items {
        let mut verdict = path.follow(item)?;
        if let [name, arguments @ ..] = arguments {
            verdict = apply(call, name, arguments, |name, args| call.host.test(name, verdict, args))?;
        }
        let is_kept = if rejects { !ops::truth(&verdict)? } else { ops::truth(&verdict)? };
        match (&mut usual, is_kept.usual()) {
            (Some(usual), Some(true)) => usual.push(item.clone()),
            (_, None) => usual = None,
            _ => {}
        }
        match is_kept {
            Truth::Yes => certain.push(item.clone()),
            Truth::Maybe(cause, _) if doubt.is_none() => doubt = Some(Rc::clone(&cause)),
            _ => {}
        }
    }
    let certain = Value::list(certain);
    Ok(doubt.map_or(certain.clone(), |cause| certain.opened(&Unknown::from_cause(cause), usual.map(Value::list))))
}
