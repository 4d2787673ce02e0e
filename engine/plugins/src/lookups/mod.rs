//! Lookups. Each gives a list, with one or more results for each of its terms.

pub(super) mod dependent;
pub(super) mod disk;
pub(super) mod files;
pub(super) mod first_found;
pub(super) mod loops;
pub(super) mod outside;
pub(super) mod search;
pub(super) mod sequence;
pub(super) mod tables;
pub(super) mod variables;

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, attempt};

use super::{BuiltinCall, to_bool};

/// Lookups pass over options that they do not know.
const TERMS: &[&str] = &["*terms", "**options"];

/// Answers each term, which must be text. For an unknown term the answer is unknown, of type `kind`.
fn each_term(call: &BuiltinCall, kind: Option<Kind>, answer: impl Fn(&str) -> Result<Value>) -> Result<Value> {
    let on_known = |term: &Value| answer(term.as_str().ok_or_else(|| call.wrong_type(term, "strings as its terms"))?);
    let answers = call.rest.iter().map(|term| match term {
        Value::Unknown(unknown) => {
            let usual = unknown.usual.as_ref().map_or(Ok(None), |usual| attempt(on_known(usual)))?;
            Ok(unknown.derived().of_kind(kind).usually(usual).into())
        }
        _ => on_known(term),
    });
    answers.collect()
}

/// Joins the lists that `answer` gives for each term.
fn each_term_list(call: &BuiltinCall, answer: impl Fn(&str) -> Result<Value>) -> Result<Value> {
    let lists = each_term(call, Some(Kind::List), answer)?;
    super::ansible::lists::Flatten { levels: 1, skips_nulls: false, budget: call.budget() }.apply(&lists)
}

/// An option that is yes or no. An unknown one takes its usual value, else the default.
fn switch(call: &BuiltinCall, name: &str, default: bool) -> bool {
    call.option(name)
        .and_then(Value::usual)
        .filter(|value| !value.is_none())
        .map_or(default, |value| to_bool(&value) == Some(true))
}
