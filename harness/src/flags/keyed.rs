//! The flags that are also keys of `kjinja.yml`.
//!
//! Each field has the name of its key in the engine's `Settings`, and gets there by that name.

use clap::Args;
use kjinja_engine::workspace::{Failure, Result, Settings};
use serde::Serialize;

#[derive(Args, Clone, Default, Serialize)]
#[command(about = None, long_about = None)]
pub struct KeyedFlags {
    /// Playbooks, roles, folders of either, or a collection's playbook by its full name
    #[arg(value_name = "PLAYBOOK")]
    pub playbook: Vec<String>,

    /// Run as if started in this folder, or in this .tar.gz or .zip archive
    #[arg(long, value_name = "DIR|ARCHIVE", help_heading = "What to run")]
    pub project: Option<String>,

    /// An inventory file or folder, or host names with commas
    #[arg(short, long, alias = "inventory-file", value_name = "SOURCE", help_heading = "What to run")]
    pub inventory: Vec<String>,

    /// Variables that win over all others: key=value, YAML or JSON, or @FILE
    #[arg(short, long, value_name = "VARS", help_heading = "What to run")]
    pub extra_vars: Vec<String>,

    /// Run only on the hosts that match this pattern
    #[arg(short, long, value_name = "PATTERN", help_heading = "What to run")]
    pub limit: Option<String>,

    /// Run only the tasks with these tags
    #[arg(short, long, help_heading = "What to run")]
    pub tags: Vec<String>,

    /// Leave out the tasks with these tags
    #[arg(long, value_name = "TAGS", help_heading = "What to run")]
    pub skip_tags: Vec<String>,

    /// Run in Ansible's check mode
    #[arg(short = 'C', long, help_heading = "What to run", num_args = 0, default_missing_value = "true")]
    pub check: Option<bool>,

    /// The version of ansible-core to follow; by default the project's own, else the newest
    #[arg(long, value_name = "VERSION", help_heading = "What to run")]
    pub ansible_version: Option<String>,

    /// A file that holds a vault password, as FILE or LABEL@FILE
    #[arg(long, value_name = "FILE", help_heading = "What to run")]
    #[arg(visible_alias = "vault-password-file", alias = "vault-pass-file")]
    pub vault_id: Vec<String>,

    /// A glob of the names that locked vaults and vars plugins set, so that all others are checked
    #[arg(long, value_name = "GLOB", help_heading = "What to run")]
    pub vault_names: Vec<String>,

    /// A built-in system, for all hosts or for some; see `kjinja list`
    #[arg(long, value_name = "NAME[:HOSTS]", help_heading = "Simulated hosts")]
    pub os: Vec<String>,

    /// A built-in fault, for all hosts or for some; see `kjinja list`
    #[arg(long = "fault", value_name = "NAME[:HOSTS]", help_heading = "Simulated hosts")]
    pub faults: Vec<String>,

    /// Add hosts to a group; NAME: leaves it empty, and !NAME takes it out
    #[arg(long = "group", value_name = "NAME:HOSTS", help_heading = "Simulated hosts")]
    pub groups: Vec<String>,

    /// Real facts: a fact cache, or the output of `ansible -m setup`
    #[arg(long, value_name = "PATH", help_heading = "Simulated hosts")]
    pub facts: Vec<String>,

    /// A file of results for modules and lookups
    #[arg(long, value_name = "FILE", help_heading = "Simulated hosts")]
    pub mocks: Vec<String>,

    /// A URL or image that hosts may fetch; once one is given, any other is an error
    #[arg(long = "allow-source", value_name = "GLOB", help_heading = "Findings")]
    pub allow_sources: Vec<String>,

    /// The format of rendered files whose names do not tell it
    #[arg(long = "file-format", value_name = "GLOB=FORMAT", help_heading = "Findings")]
    pub file_formats: Vec<String>,

    /// A JSON Schema for the rendered files that match
    #[arg(long = "file-schema", value_name = "GLOB=FILE", help_heading = "Findings")]
    pub file_schemas: Vec<String>,

    /// The version of Kubernetes, unless the run's kubeadm configuration tells it; by default the newest
    #[arg(long, value_name = "VERSION", help_heading = "Findings")]
    pub kubernetes_version: Option<String>,

    /// A file or folder with definitions of custom resources that the cluster has already
    #[arg(long = "crd", value_name = "PATH", help_heading = "Findings")]
    pub crds: Vec<String>,

    /// The least severity that gives exit code 1; by default error
    #[arg(long, value_name = "SEVERITY", value_parser = ["error", "warning"], help_heading = "Findings")]
    pub fail_on: Option<String>,

    /// Show the warnings in the project's own code too, which are otherwise only counted
    #[arg(long, help_heading = "Findings", num_args = 0, default_missing_value = "true")]
    pub all_warnings: Option<bool>,

    /// A file of known findings, which are not reported
    #[arg(long, value_name = "FILE", help_heading = "Findings")]
    pub baseline: Option<String>,
}

impl KeyedFlags {
    pub fn to_settings(&self) -> Result<Settings> {
        let settings = serde_json::to_value(self).and_then(serde_json::from_value);
        settings.map_err(|error| Failure::new(error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_flag_is_a_key() {
        super::KeyedFlags::default().to_settings().unwrap();
    }
}
