//! Lookups that would start a process, open a socket or write a file. They never do: a mock answers, or nothing is known.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value};

use super::TERMS;
use crate::partly_known::unknowable;
use crate::{Builtin, BuiltinCall};

const fn outside(names: &'static str, function: fn(&BuiltinCall) -> Result<Value>, about: &'static str) -> Builtin {
    Builtin::new(names, TERMS, function, about).sees_unknowns()
}

pub(crate) const LOOKUPS: &[Builtin] = &[
    outside("pipe", |call| Ok(one_for_each(call, Some(Kind::Text))), "A command's output; unknown unless mocked."),
    outside("lines", any_number, "The lines of a command's output; unknown unless mocked."),
    outside("url", url, "What a URL serves; unknown unless mocked."),
    outside(
        "password",
        |call| Ok(secret(call, Some(Kind::Text))),
        "A stored or new password; unknown unless mocked. No file is written.",
    ),
];

pub(crate) const COMMUNITY_LOOKUPS: &[Builtin] = &[
    outside("dig|dnstxt|consul_kv|etcd|redis", any_number, "A server's answer; unknown unless mocked."),
    outside(
        "keyring|lastpass|onepassword|passwordstore",
        |call| Ok(secret(call, None)),
        "A stored secret; unknown unless mocked.",
    ),
    outside("random_string|random_words|random_pet", made_up, "Random text; unknown unless mocked."),
];

fn answer(call: &BuiltinCall, kind: Option<Kind>) -> Value {
    call.host.mocked_lookup(call.name).unwrap_or_else(|| unknowable(call.name, kind))
}

fn one_for_each(call: &BuiltinCall, kind: Option<Kind>) -> Value {
    call.rest.iter().map(|_| answer(call, kind)).collect()
}

fn any_number(call: &BuiltinCall) -> Result<Value> {
    Ok(if call.host.mocked_lookup(call.name).is_some() {
        one_for_each(call, None)
    } else {
        unknowable(call.name, Kind::List)
    })
}

fn url(call: &BuiltinCall) -> Result<Value> {
    if super::switch(call, "split_lines", true) { any_number(call) } else { Ok(one_for_each(call, Some(Kind::Text))) }
}

fn secret(call: &BuiltinCall, kind: Option<Kind>) -> Value {
    let secrets = one_for_each(call, kind);
    secrets.as_list().iter().flat_map(|list| list.iter()).for_each(|secret| call.host.mark_secret(secret));
    secrets
}

fn made_up(call: &BuiltinCall) -> Result<Value> {
    Ok(Value::list(vec![answer(call, Some(Kind::Text))]))
}
