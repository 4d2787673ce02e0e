//! The global functions that Ansible adds to Jinja: `lookup`, `query`, `now` and `undef`.

use kjinja_core::source::{Error, ErrorKind, Result};
use kjinja_core::value::{Kind, Undefined, Unknown, Value, ops};
use kjinja_jinja::jinja::Args;

use super::builtin::Implementation;
use super::call::Signature;
use super::{BuiltinCall, LookupHost};

/// Calls the function of that name, if there is one.
pub fn function(host: &dyn LookupHost, name: &str, args: Args) -> Option<Result<Value>> {
    // No keyword can name the first parameter, so that `name=` reaches the plugin.
    const LOOKUP: &[&str] =
        &["a lookup", "*terms", "wantlist=False", "errors='strict'", "allow_unsafe=False", "**options"];
    let (parameters, run): (&[&str], Implementation) = match name {
        "lookup" | "query" | "q" => (LOOKUP, lookup),
        "now" => (&["utc=False", "fmt=None"], now),
        "undef" => (&["hint=None"], undef),
        _ => return None,
    };
    Some(Signature::parse(parameters).bind(host, name, Value::None, args).and_then(|call| run(&call)))
}

fn lookup(call: &BuiltinCall) -> Result<Value> {
    if let Some(unknown) = call.arg("a lookup").as_unknown() {
        return Ok(unknown.derived().into());
    }
    let wants_list = call.name != "lookup" || call.flag("wantlist")?;
    let ignores_errors = matches!(call.arg("errors").as_str(), Some("ignore" | "warn"));
    let args = Args { positional: call.rest.clone(), named: call.options.clone() };
    match super::lookup(call.host, call.text("a lookup")?, args) {
        Err(error) if error.is_undefined() && call.dialect().undefined_flows => Ok(Undefined::Failed(error).into()),
        Err(error) if error.is_fatal() || error.is_undefined() || error.kind == ErrorKind::UnknownPlugin => Err(error),
        Err(_) if ignores_errors => Ok(if wants_list { Value::list(Vec::new()) } else { Value::None }),
        Ok(results) if !wants_list => ops::lift_shapes(&[results], None, |results| as_one(&results[0])),
        outcome => outcome,
    }
}

/// One result stands for itself, and several strings are joined by commas.
fn as_one(results: &Value) -> Result<Value> {
    match results.as_list().map(|list| &list[..]) {
        Some([only]) => Ok(only.clone()),
        Some(all @ [_, ..]) if all.iter().all(|result| result.kind() == Some(Kind::Text)) => ops::join(all, ","),
        Some(all) if let Some(untyped) = all.iter().find_map(|it| it.as_unknown().filter(|it| it.kind.is_none())) => {
            Ok(untyped.derived().usually(results.usual().and_then(|usual| as_one(&usual).ok())).into())
        }
        _ => Ok(results.clone()),
    }
}

fn now(call: &BuiltinCall) -> Result<Value> {
    Ok(Unknown::new("now", None).of_kind(if call.flag("fmt")? { Kind::Text } else { Kind::Date }).into())
}

fn undef(call: &BuiltinCall) -> Result<Value> {
    let hint = call.given("hint").filter(|hint| !hint.is_undefined());
    let message = hint.map_or("`undef()` stands for a value that must be set".to_owned(), Value::to_text);
    Ok(Undefined::Failed(Error::new(ErrorKind::UndefinedVariable, message)).into())
}
