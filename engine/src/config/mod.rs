//! `ansible.cfg`, the `ANSIBLE_*` variables, and the version of Ansible to follow.
#![allow(unused_variables)]

mod dialect;
pub(crate) mod key_value;

pub(crate) use dialect::{Dialect, Version};

use crate::source::{Files, Result};
use crate::value::Value;

/// When a play that does not say so itself gathers facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gathering {
    Implicit,
    Explicit,
    /// Only for hosts that have none yet.
    Smart,
}

/// The settings of one run. Paths are absolute.
pub(crate) struct Config {
    /// The `ansible.cfg` that was read.
    pub path: Option<String>,
    pub version: Version,
    /// Why that version, for the summary.
    pub version_source: String,
    /// The version that the project asks for, even if the user chose another.
    pub project_version: Option<Version>,
    pub dialect: Dialect,
    /// The sources to read when the user names none. The built-in default is listed only if it exists.
    pub inventories: Vec<String>,
    pub roles_path: Vec<String>,
    /// Folders that hold an `ansible_collections` folder, a virtual environment's last.
    pub collections_paths: Vec<String>,
    pub filter_plugins: Vec<String>,
    pub test_plugins: Vec<String>,
    pub lookup_plugins: Vec<String>,
    pub action_plugins: Vec<String>,
    pub vars_plugins: Vec<String>,
    /// Folders of modules.
    pub library: Vec<String>,
    /// `hash_behaviour = merge`.
    pub merges: bool,
    pub gathering: Gathering,
    /// Empty unless it is set.
    pub gather_subset: Vec<String>,
    pub private_role_vars: bool,
    pub force_handlers: bool,
    pub error_on_missing_handler: bool,
    pub error_on_undefined_vars: bool,
    pub inject_facts: bool,
    pub any_errors_fatal: bool,
    pub run_tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub ansible_managed: String,
    /// Whether facts outlast a run.
    pub fact_caching: bool,
    pub remote_user: Option<String>,
    pub remote_port: Option<i64>,
    /// The default connection plugin.
    pub transport: String,
}

impl Config {
    /// `play_folders` hold the playbooks or roles to run: their project decides the version.
    pub fn load(files: &Files, requested_version: Option<&str>, play_folders: &[String]) -> Result<Self> {
        todo!()
    }

    /// A setting by its constant's name (`DEFAULT_ROLES_PATH`), if kjinja reads it.
    pub fn setting(&self, name: &str) -> Option<Value> {
        todo!()
    }
}
