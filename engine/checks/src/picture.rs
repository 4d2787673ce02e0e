//! How each task fares on each host, small enough for thousands of hosts.

use kjinja_run::Status;
use serde::{Deserialize, Serialize};

use crate::report::{Call, TaskPlace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub tasks: Vec<PictureTask>,
    pub groups: Vec<HostGroup>,
    /// For each run of the detailed host, in the order of its group's runs.
    pub details: Vec<RunDetail>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PictureTask {
    pub task: TaskPlace,
    pub role: Option<String>,
    pub action: String,
}

/// Hosts on which every task ends alike.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HostGroup {
    pub hosts: Vec<String>,
    /// Each a position in [`Picture::tasks`]. Without a status, the host was unreachable.
    pub runs: Vec<(usize, Option<Status>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunDetail {
    pub calls: Vec<Call>,
    /// The condition that was false.
    pub skipped_by: Option<String>,
    pub error: Option<String>,
    /// Of a task that failed.
    pub arguments: Vec<ArgumentDetail>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ArgumentDetail {
    pub name: String,
    /// As written, if it cannot be templated.
    pub value: serde_json::Value,
    pub is_at_fault: bool,
}
