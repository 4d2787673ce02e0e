//! What a run does to its hosts, and the variables behind that. Two records make a comparison.
//!
//! A digest stands for text that may hold a secret, and a short secret could be guessed from it. So digests are only
//! ever compared: none may be printed or stored.

use serde::{Deserialize, Serialize};

use crate::report::{Location, TaskPlace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Each once, however many hosts make it.
    pub calls: Vec<RecordedCall>,
    pub by_host: Vec<HostCalls>,
    /// Those that the user sets, that a role has a value for, or that a call reads.
    pub variables: Vec<RecordedVariable>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HostCalls {
    pub host: String,
    /// Positions in [`Record::calls`], in the order of the run.
    pub calls: Vec<usize>,
}

/// A call of a module that acts on a host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedCall {
    pub task: TaskPlace,
    pub action: String,
    /// As they may be shown, without the content of a file that the report lists.
    pub args: serde_json::Value,
    /// Of the same arguments, with nothing hidden.
    pub digest: u64,
    pub writes: Option<WrittenContent>,
    /// What it gives to kubectl.
    pub manifest: Option<SentText>,
    /// Handlers and topics.
    pub notifies: Vec<String>,
    /// Positions in [`Record::variables`]: what the task reads, and what that is built from.
    pub reads: Vec<usize>,
    /// The same for the includes that led to it, and for the tasks that set what it reads.
    pub further_reads: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WrittenContent {
    pub dest: String,
    pub digest: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SentText {
    /// A name such as `stdin/coredns.yml`.
    pub dest: String,
    pub content: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedVariable {
    pub name: String,
    /// The user's definitions that win on some host.
    pub settings: Vec<RecordedSetting>,
    /// Those in the roles' `defaults`.
    pub defaults: Vec<RecordedSetting>,
    /// For one that the user sets: its value, and the one that it would have otherwise.
    pub evaluated: Option<Evaluated>,
    pub evaluated_default: Option<Evaluated>,
    /// For one that the user sets: whether anything in the project may read it.
    pub is_mentioned: bool,
    /// Whether that is only so because a template puts names like it together.
    pub is_only_built: bool,
    /// Digests of the places that it is written into: lines of files, arguments, and other variables.
    pub feeds: Vec<u64>,
}

/// One definition, as it is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordedSetting {
    /// Only for a short scalar that is no secret.
    pub value: Option<String>,
    pub digest: u64,
    pub place: Option<Location>,
    /// For the user's: positions in [`Record::by_host`].
    pub on_hosts: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluated {
    /// Such as `a list`, or `a version with a leading v`.
    pub kind: String,
    pub digest: u64,
}
