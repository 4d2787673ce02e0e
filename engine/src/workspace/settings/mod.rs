//! The settings of a run. One type holds `kjinja.yml`, each of its scenarios, and what the flags say.
//!
//! To add a key, add a field here and carry it into the job in `plan/layer.rs`.

mod edit;
mod expectation;
mod file;
mod one_or_many;
mod place;

use std::collections::BTreeMap;

use serde::Deserialize;

pub(super) use self::edit::scalar;
pub use self::edit::with_key;
pub use self::expectation::{Expectation, Expected, TaskStatus};
pub use self::file::{FILE_NAME, SettingsFile};
pub use self::one_or_many::OneOrMany;
use super::{Failure, Result};
use crate::{Catalog, Entry, Severity};

/// The settings of kjinja.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// One line for readers
    pub about: Option<String>,

    /// Playbooks, roles, folders of either, or a collection's playbook by its full name
    pub playbook: OneOrMany,

    /// Run as if started in this folder, or in this .tar.gz or .zip archive
    pub project: Option<String>,

    /// An inventory file or folder, or host names with commas
    pub inventory: OneOrMany,

    /// Variables that win over all others: key=value, YAML or JSON, or @FILE
    pub extra_vars: OneOrMany,

    /// Variables that win over all others, extra_vars included
    #[cfg_attr(test, schemars(with = "Option<serde_json::Map<String, serde_json::Value>>"))]
    pub vars: Option<serde_yaml::Mapping>,

    /// Run only on the hosts that match this pattern
    pub limit: Option<String>,

    /// Run only the tasks with these tags
    pub tags: OneOrMany,

    /// Leave out the tasks with these tags
    pub skip_tags: OneOrMany,

    /// Run in Ansible's check mode
    pub check: Option<bool>,

    /// The version of ansible-core to follow; by default the project's own, else the newest
    #[cfg_attr(test, schemars(extend("type" = ["string", "number", "null"])))]
    pub ansible_version: Option<String>,

    /// A file that holds a vault password, as FILE or LABEL@FILE
    pub vault_id: OneOrMany,

    /// A glob of the names that locked vaults and vars plugins set, so that all others are checked
    pub vault_names: OneOrMany,

    /// A built-in system, for all hosts or for some; see `kjinja list`
    pub os: OneOrMany,

    /// A built-in fault, for all hosts or for some; see `kjinja list`
    pub faults: OneOrMany,

    /// Add hosts to a group; NAME: leaves it empty, and !NAME takes it out
    pub groups: OneOrMany,

    /// Real facts: a fact cache, or the output of `ansible -m setup`
    pub facts: OneOrMany,

    /// A file of results for modules and lookups
    pub mocks: OneOrMany,

    /// A URL or image that hosts may fetch; once one is given, any other is an error
    pub allow_sources: OneOrMany,

    /// The format of rendered files whose names do not tell it
    pub file_formats: OneOrMany,

    /// A JSON Schema for the rendered files that match, as GLOB=FILE
    pub file_schemas: OneOrMany,

    /// The version of Kubernetes, unless the run's kubeadm configuration tells it; by default the newest
    #[cfg_attr(test, schemars(extend("type" = ["string", "number", "null"])))]
    pub kubernetes_version: Option<String>,

    /// A file or folder with definitions of custom resources that the cluster has already
    pub crds: OneOrMany,

    /// The least severity that gives exit code 1; by default error
    pub fail_on: Option<FailOn>,

    /// Show the warnings in the project's own code too, which are otherwise only counted
    pub all_warnings: Option<bool>,

    /// The severity of each rule that should not have its own
    pub rules: BTreeMap<String, RuleLevel>,

    /// A file of known findings, which are not reported
    pub baseline: Option<String>,

    /// The folder of `kjinja snapshot`
    pub snapshots: Option<String>,

    /// Whether snapshots hold the arguments of each task too
    pub snapshot_tasks: Option<bool>,

    /// What must be true of the run
    pub expect: Vec<Expectation>,

    /// Named runs, each with its own settings on top of the others
    pub scenarios: BTreeMap<String, Settings>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
}

impl From<FailOn> for Severity {
    fn from(least: FailOn) -> Self {
        match least {
            FailOn::Error => Self::Error,
            FailOn::Warning => Self::Warning,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Level"))]
#[serde(rename_all = "snake_case")]
pub enum RuleLevel {
    Error,
    Warning,
    Off,
}

pub fn find_rule(name: &str) -> Result<Entry> {
    let rules = Catalog::built_in().rules;
    match rules.iter().find(|rule| rule.name == name) {
        Some(rule) => Ok(rule.clone()),
        None => Err(Failure::unknown("rule", name, rules.iter().map(|rule| rule.name.as_str()))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_published_schema_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../harness/kjinja.schema.json");
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(super::Settings)).unwrap() + "\n";
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(path, &schema).unwrap();
        }
        let published = fs::read_to_string(path).unwrap();
        assert!(schema == published, "kjinja.schema.json is stale: run the tests with UPDATE_GENERATED=1");
    }
}
