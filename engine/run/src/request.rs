//! What to run.

use kjinja_core::source::Limits;
use kjinja_project::playbooks::RoleHints;
use serde::{Deserialize, Serialize};

/// One run. Start from `Request::default()` and set fields; paths are relative to the world's working directory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// Playbooks, roles, folders of either, or a collection's playbook by its full name.
    pub targets: Vec<String>,
    /// As `-i`. When empty, `ansible.cfg` decides.
    pub inventories: Vec<String>,
    /// As `-e`: `key=value`, YAML or JSON text, or `@file`.
    pub extra_vars: Vec<String>,
    /// As `--limit`.
    pub limit: Option<String>,
    /// As `--tags`; an entry may hold several, with commas.
    pub tags: Vec<String>,
    /// As `--skip-tags`.
    pub skip_tags: Vec<String>,
    /// As `--check`.
    pub check: bool,
    /// As `--diff`.
    pub diff: bool,
    /// As `--force-handlers`.
    pub force_handlers: bool,
    /// How many times `-v` was given.
    pub verbosity: u8,
    /// As `--connection`.
    pub connection: Option<String>,
    /// As `--user`.
    pub remote_user: Option<String>,
    /// Files that hold a vault password, each as `--vault-id` takes it: `FILE` or `LABEL@FILE`.
    pub vault_ids: Vec<String>,
    /// Globs of the names that locked vaults and vars plugins set. Any other name is then checked as usual.
    pub vault_names: Vec<String>,
    /// The version of ansible-core to follow. By default the project's own, else the newest.
    pub ansible_version: Option<String>,
    /// Files or folders of facts.
    pub facts: Vec<String>,
    /// Files of mocks.
    pub mocks: Vec<String>,
    /// Built-in systems, each `NAME` or `NAME:HOSTS`. Later ones win.
    pub systems: Vec<String>,
    /// Built-in faults, each `NAME` or `NAME:HOSTS`.
    pub faults: Vec<String>,
    /// Changes to the inventory's groups: `NAME:HOSTS` adds hosts, `NAME:` leaves it empty, `!NAME` takes it out.
    pub groups: Vec<String>,
    /// The environment variables that `lookup('env')` may read.
    pub env: Vec<String>,
    /// Treats every `no_log` as false. What a vault holds stays hidden.
    pub ignore_no_log: bool,
    /// Lets `Session::trace` hand over what vaults hold. Nothing else heeds it.
    pub show_secrets: bool,
    /// Further files and folders that the run may read.
    pub allow_paths: Vec<String>,
    /// When not empty: globs of the only URLs and images that hosts may fetch.
    pub allow_sources: Vec<String>,
    /// Formats of rendered files that their names do not tell, each `GLOB=FORMAT`.
    pub file_formats: Vec<String>,
    /// The version of Kubernetes, for a run whose kubeadm configuration does not tell it. By default the newest.
    pub kubernetes_version: Option<String>,
    /// Files or folders with definitions of custom resources that the cluster has already.
    pub crds: Vec<String>,
    /// JSON Schemas for rendered files, each `GLOB=FILE`.
    pub file_schemas: Vec<String>,
    /// Bounds on size and work.
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, u64>"))]
    pub limits: Limits,
    /// Fills `Report::files` and `Report::fetches`.
    pub keep_files: bool,
    /// Fills `Report::tasks`.
    pub keep_tasks: bool,
    /// Fills `Coverage::lines`.
    pub keep_lines: bool,
    /// Fills `Report::user_variables`.
    #[doc(hidden)]
    #[serde(skip)]
    pub keep_user_variables: bool,
    /// Fills `Report::record`.
    #[doc(hidden)]
    #[serde(skip)]
    pub keep_record: bool,
    /// Fills `Report::outline` for these files.
    #[doc(hidden)]
    #[serde(skip)]
    pub watched_files: Vec<String>,
    /// Fills `Report::picture`.
    #[doc(hidden)]
    #[serde(skip)]
    pub keep_picture: bool,
    /// The host whose tasks the picture tells in full.
    #[doc(hidden)]
    #[serde(skip)]
    pub detailed_host: Option<String>,
    /// Where a test tool would put roles.
    #[doc(hidden)]
    #[serde(skip)]
    pub role_hints: RoleHints,
    /// Fills `Report::answer`.
    pub question: Option<Question>,
}

/// Something to find out about one host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Question {
    /// What to find out.
    pub subject: Subject,
    /// By default the first host.
    #[serde(default)]
    pub host: Option<String>,
    /// Asks just before this task runs: `FILE:LINE`, or a glob of its name. By default at the end of the run.
    #[serde(default)]
    pub task: Option<String>,
}

impl Question {
    /// Asks about the first host, at the end of the run.
    pub fn new(subject: Subject) -> Self {
        Self { subject, host: None, task: None }
    }
}

/// What a [`Question`] asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// The value of a Jinja expression.
    Expression(String),
    /// A variable's value, and where it was set.
    Variable(String),
    /// A template file, rendered with the variables of the task that uses it.
    Template(String),
}
