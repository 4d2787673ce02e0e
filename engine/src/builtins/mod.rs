//! Filters, tests and lookups: plain functions in tables, a file for each family.

mod ansible;
mod builtin;
mod call;
mod dispatch;
mod functions;
mod host;
mod jinja;
mod registry;

use builtin::{Builtin, Family};
use call::Call;
pub(crate) use functions::function;
pub(crate) use host::{LookupHost, PluginKind};
pub(crate) use registry::{catalog, check_exists};

use crate::jinja::Args;
use crate::source::Result;
use crate::value::Value;

pub(crate) fn filter(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
    registry::call(host, PluginKind::Filter, name, value, args)
}

pub(crate) fn test(host: &dyn LookupHost, name: &str, value: Value, args: Args) -> Result<Value> {
    registry::call(host, PluginKind::Test, name, value, args)
}

/// The plugin's list, as `with_NAME` and `query` see it. It may be open or unknown.
pub(crate) fn lookup(host: &dyn LookupHost, name: &str, args: Args) -> Result<Value> {
    let results = registry::call(host, PluginKind::Lookup, name, Value::None, args)?;
    results.defined().cloned()
}
