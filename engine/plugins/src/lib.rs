//! Filters, tests and lookups: plain functions in tables, a file for each family.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

mod ansible;
mod builtin;
mod call;
mod community;
mod dispatch;
mod functions;
mod host;
mod jinja;
mod json;
mod lookups;
mod names;
mod network;
mod partly_known;
pub mod regex;
mod registry;
mod seeded;
mod versions;

pub use ansible::choices::to_bool;
use builtin::{Builtin, Family};
use call::BuiltinCall;
pub use functions::function;
pub use host::{LookupHost, PluginKind};
use kjinja_core::source::Result;
use kjinja_core::value::{List, ListKind, Value};
use kjinja_jinja::jinja::{Args, verbatim};
pub use lookups::search::{data_folders, missing_file};
pub use registry::{catalog, check_exists};

pub fn filter(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
    let dialect = host.dialect();
    Ok(match registry::call(host, PluginKind::Filter, name, value, args)? {
        // Ansible turns the ranges and views that a filter gives into lists.
        Value::List(list) if !(matches!(list.kind, ListKind::List | ListKind::Set) || list.kind.is_tuple()) => {
            List::new(list.to_vec(), ListKind::List, list.rest().cloned()).into()
        }
        result if (dialect.verbatim_text || dialect.jinja2_native) && verbatim::FILTERS.contains(&name) => {
            verbatim::marked(&result, dialect)
        }
        result => result,
    })
}

pub fn test(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
    registry::call(host, PluginKind::Test, name, value, args)
}

/// The plugin's list, as `with_NAME` and `query` see it. It may be open or unknown.
pub fn lookup(host: &dyn LookupHost, name: &str, args: Args) -> Result<Value> {
    let results = registry::call(host, PluginKind::Lookup, name, Value::None, args)?;
    results.defined().cloned()
}
