//! Filters, tests and lookups: plain functions in tables, a file for each family.

mod host;

pub(crate) use host::{LookupHost, PluginKind};
