//! Which versions of Ansible know a plugin's name, from `names.txt`.
//!
//! A name of ansible-core's own that every version has is not listed.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::PluginKind;

/// For filters, tests and lookups in turn.
static VERSIONS: LazyLock<[FxHashMap<&str, &str>; 3]> = LazyLock::new(|| {
    ["filter", "test", "lookup"].map(|kind| {
        let rows = include_str!("names.txt").lines().filter_map(|line| line.strip_prefix(kind));
        rows.filter_map(|row| row.trim_start().split_once(' ')).collect()
    })
});

/// As `Dialect::is_among` takes them.
pub(crate) fn versions_of(kind: PluginKind, name: &str) -> Option<&'static str> {
    VERSIONS[kind as usize].get(name).copied()
}
