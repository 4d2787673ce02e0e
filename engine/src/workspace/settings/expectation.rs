//! An entry of `expect`, as written.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::find_rule;
use crate::workspace::{Failure, Result};

/// Something that must be true of a run. It has exactly one of finding, task and file.
#[derive(Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// A rule that must give a finding, which then does not fail the run
    finding: Option<String>,
    /// A task, by a glob of its name or as FILE:LINE
    task: Option<String>,
    /// A rendered file, by a glob of its path on the host
    file: Option<String>,
    /// A glob of host names; the expectation must hold on each
    pub hosts: Option<String>,
    /// With finding: text that its message contains
    pub message: Option<String>,
    /// With task: whether it runs, which is the default, or is skipped
    pub status: Option<TaskStatus>,
    /// With task: arguments that one of its calls has
    pub args: Option<Map<String, Value>>,
    /// With file: a place in its YAML, JSON or TOML, such as spec.containers[0].image
    pub path: Option<String>,
    /// With file: the value at path, or without path its whole text
    #[serde(deserialize_with = "even_null")]
    pub equals: Option<Value>,
    /// With file: an item of the list at path, or a part of the text
    pub contains: Option<Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    #[default]
    Runs,
    Skipped,
}

/// What an expectation is about.
#[derive(Clone, Copy)]
pub enum Expected<'a> {
    Finding(&'a str),
    Task(&'a str),
    File(&'a str),
}

impl Expectation {
    pub fn subject(&self) -> Result<Expected<'_>> {
        match (&self.finding, &self.task, &self.file) {
            (Some(rule), None, None) => Ok(Expected::Finding(rule)),
            (None, Some(task), None) => Ok(Expected::Task(task)),
            (None, None, Some(file)) => Ok(Expected::File(file)),
            _ => Err(Failure::new("an expectation needs exactly one of `finding`, `task` and `file`")),
        }
    }

    /// Refuses keys that would have no effect, so that nothing passes unchecked.
    pub(super) fn validate(&self) -> Result<()> {
        if let Expected::Finding(rule) = self.subject()? {
            find_rule(rule)?;
        }
        let is_running_task = self.task.is_some() && self.status != Some(TaskStatus::Skipped);
        let needs = [
            ("message", self.message.is_some(), "`finding`", self.finding.is_some()),
            ("status", self.status.is_some(), "`task`", self.task.is_some()),
            ("args", self.args.is_some(), "a `task` that runs", is_running_task),
            ("path", self.path.is_some(), "`file`", self.file.is_some()),
            ("equals", self.equals.is_some(), "`file`", self.file.is_some()),
            ("contains", self.contains.is_some(), "`file`", self.file.is_some()),
        ];
        for (key, is_given, need, is_met) in needs {
            if is_given && !is_met {
                return Err(Failure::new(format!("`{key}` goes only with {need}")));
            }
        }
        Ok(())
    }
}

/// Tells `equals: null` from no `equals`.
fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}
