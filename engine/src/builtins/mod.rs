//! Filters, tests and lookups: plain functions in tables, a file for each family.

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
mod network;
mod partly_known;
pub(crate) mod regex;
mod registry;
mod seeded;
mod versions;

pub(crate) use ansible::choices::to_bool;
use builtin::{Builtin, Family};
use call::Call;
pub(crate) use functions::function;
pub(crate) use host::{LookupHost, PluginKind};
pub(crate) use lookups::search::{data_folders, missing_file};
pub(crate) use registry::{catalog, check_exists};

use crate::jinja::{Args, verbatim};
use crate::source::Result;
use crate::value::{List, ListKind, Value};

pub(crate) fn filter(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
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

pub(crate) fn test(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
    registry::call(host, PluginKind::Test, name, value, args)
}

/// The plugin's list, as `with_NAME` and `query` see it. It may be open or unknown.
pub(crate) fn lookup(host: &dyn LookupHost, name: &str, args: Args) -> Result<Value> {
    let results = registry::call(host, PluginKind::Lookup, name, Value::None, args)?;
    results.defined().cloned()
}
