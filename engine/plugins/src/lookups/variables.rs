//! Lookups that read the run itself: its variables, hosts, settings and environment.

use kjinja_core::source::{Error, ErrorKind, OrderBy, Result};
use kjinja_core::value::{Kind, Name, Undefined, Value, lift, ops};

use super::{TERMS, each_term, each_term_list};
use crate::regex::{self, Options};
use crate::{Builtin, BuiltinCall};

pub(crate) const LOOKUPS: &[Builtin] = &[
    Builtin::new("vars", TERMS, vars, "Variables, by name.").sees_unknowns().sees_undefined().keeps_objects(),
    Builtin::new("varnames", TERMS, varnames, "The names of the variables that a pattern matches.").sees_unknowns(),
    Builtin::new("env", TERMS, env, "Environment variables; unknown unless passed on with `--env`.")
        .sees_unknowns()
        .sees_undefined(),
    Builtin::new("inventory_hostnames", TERMS, inventory_hostnames, "The hosts that a pattern matches.")
        .gives(Kind::List),
    Builtin::new("config", TERMS, config, "Settings of `ansible.cfg`; unknown for those that kjinja does not read.")
        .sees_unknowns(),
];

pub(crate) const COMMUNITY_LOOKUPS: &[Builtin] = &[Builtin::new(
    "merge_variables",
    &["*terms", "pattern_type='regex'", "initial_value=None", "override='error'", "groups=None"],
    merge_variables,
    "Merges the lists or dicts whose variables' names match.",
)];

fn vars(call: &BuiltinCall) -> Result<Value> {
    let default = call.option("default").filter(|default| !default.is_none());
    each_term(call, None, |name| {
        let name = Name::new(name);
        match (call.host.variable(name)?, default) {
            (Some(Value::Unknown(unknown)), Some(default)) if unknown.may_be_undefined => {
                Ok(unknown.or_default(default).into())
            }
            (Some(value), _) => value.defined().cloned(),
            (None, Some(default)) => default.defined().cloned(),
            (None, None) => Err(Undefined::Variable { name, at: None }.error()),
        }
    })
}

/// The names of the variables that a pattern matches.
fn names_matching(call: &BuiltinCall, pattern: &str) -> Result<Vec<Name>> {
    let mut matching = Vec::new();
    for name in call.host.variable_names() {
        call.budget().spend(1)?;
        matching.extend(regex::is_match(pattern, &name.text(), Options::default(), call.budget())?.then_some(name));
    }
    Ok(matching)
}

fn varnames(call: &BuiltinCall) -> Result<Value> {
    each_term_list(call, |pattern| Ok(names_matching(call, pattern)?.into_iter().map(Name::text).collect()))
}

fn env(call: &BuiltinCall) -> Result<Value> {
    let default = call.option("default").filter(|default| call.dialect().env_takes_default && !default.is_none());
    each_term(call, Some(Kind::Text), |term| {
        let name =
            term.split_whitespace().next().ok_or_else(|| call.refuse(&term.into(), "needs a variable's name"))?;
        match (call.host.env(name), default) {
            (Value::None, Some(Value::Undefined(_))) => {
                Err(Error::new(ErrorKind::UndefinedVariable, format!("the environment variable `{name}` is not set"))
                    .missing(name))
            }
            (Value::None, default) => Ok(default.cloned().unwrap_or_else(|| "".into())),
            (Value::Unknown(unknown), Some(default)) if default.kind() != Some(Kind::Text) => {
                Ok(unknown.derived().into())
            }
            (value, _) => Ok(value),
        }
    })
}

fn inventory_hostnames(call: &BuiltinCall) -> Result<Value> {
    let patterns = call.rest.iter().map(|term| term.as_str().ok_or_else(|| call.wrong_type(term, "host patterns")));
    call.host.hosts_matching(&patterns.collect::<Result<Vec<_>>>()?.join(",")).map(Value::list)
}

fn config(call: &BuiltinCall) -> Result<Value> {
    if call.option("plugin_name").is_some() {
        return each_term(call, None, |_| Ok(call.host.unsupported("lookup config (for a plugin)")));
    }
    let if_missing = call.option("on_missing").and_then(Value::as_str).unwrap_or("error").to_lowercase();
    if !matches!(&*if_missing, "error" | "warn" | "skip") {
        return Err(call.refuse(&if_missing.into(), "takes error, warn or skip for `on_missing`"));
    }
    each_term_list(call, |name| match name.contains(char::is_lowercase) {
        true if if_missing == "error" => {
            Err(call.refuse(&name.into(), "needs a setting's name in capitals, such as `DEFAULT_FORKS`"))
        }
        true => Ok(Value::list(Vec::new())),
        false => Ok(Value::list(vec![call.host.setting(name)])),
    })
}

fn merge_variables(call: &BuiltinCall) -> Result<Value> {
    each_term(call, None, |term| {
        if call.given("groups").is_some() {
            return Ok(call.host.unsupported("lookup merge_variables (with `groups`)"));
        }
        let pattern = match call.text("pattern_type")? {
            "prefix" => format!("^{}", regex::escape(term)),
            "suffix" => format!("{}$", regex::escape(term)),
            "regex" => term.to_owned(),
            _ => return Err(call.refuse(call.arg("pattern_type"), "takes prefix, suffix or regex for `pattern_type`")),
        };
        let mut names = names_matching(call, &pattern)?;
        names.order_by(|name| name.text());
        let mut values = Vec::from_iter(call.given("initial_value").cloned());
        for name in names {
            values.extend(call.host.variable(name)?);
        }
        lift(&values, None, |values| match values {
            [] => Ok(Value::None),
            [first, others @ ..]
                if values
                    .iter()
                    .all(|it| matches!(it, Value::List(_) | Value::Dict(_)) && it.kind() == first.kind()) =>
            {
                others.iter().try_fold(first.clone(), |merged, next| merge_deeply(call, &merged, next))
            }
            _ => Err(call.refuse(&term.into(), "needs variables that are all lists or all dicts")),
        })
    })
}

fn merge_deeply(call: &BuiltinCall, older: &Value, newer: &Value) -> Result<Value> {
    match (older, newer) {
        (Value::List(_), Value::List(_)) => ops::binary(ops::Operator::Add, older, newer, call.budget()),
        (Value::Dict(old), Value::Dict(new)) => {
            call.budget().spend(old.len() + new.len())?;
            let mut merged = (***old).clone();
            for (key, entry) in new.iter() {
                merged.insert(
                    key.clone(),
                    old.get(key).map_or(Ok(entry.clone()), |older| merge_deeply(call, older, entry))?,
                );
            }
            Ok(Value::dict(merged))
        }
        _ if older != newer && call.text("override")? == "error" => {
            Err(call.refuse(newer, "would replace a value").help("allow it with `override='ignore'`"))
        }
        _ => Ok(newer.clone()),
    }
}
