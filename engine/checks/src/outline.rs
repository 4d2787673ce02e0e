//! What an editor asks about a file: the values that a run saw in it, and the places that its names lead to.

use serde::{Deserialize, Serialize};

use crate::report::{Location, Origin, TaskPlace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileOutline {
    /// Absolute.
    pub file: String,
    pub expressions: Vec<SeenExpression>,
    /// Where its includes and templates led, also under computed names.
    pub links: Vec<FollowedLink>,
    /// The first task in it or that renders it, and the host that ran it.
    pub task: Option<TaskPlace>,
    pub host: Option<String>,
    /// How many of the inventory's hosts were not watched.
    pub unwatched_hosts: usize,
}

/// An expression, or a part of one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeenExpression {
    pub place: Location,
    pub values: Vec<SeenValue>,
    /// Whether a loop gave it more values than are listed.
    pub has_more: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeenValue {
    pub hosts: Vec<String>,
    /// Null for an undefined one.
    pub value: serde_json::Value,
    pub is_undefined: bool,
    /// What it hangs on, if only a real host could tell it.
    pub doubt: Option<String>,
    /// For a variable: the one that wins, then those that it hides.
    pub definitions: Vec<Origin>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FollowedLink {
    /// The task.
    pub place: Location,
    /// A file, or the folder of a role.
    pub file: String,
}

/// What the whole project says of a word, whatever a run reaches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WordPlaces {
    /// As a variable.
    pub definitions: Vec<Location>,
    pub reads: Vec<Location>,
    /// As the name of a handler or topic.
    pub handlers: Vec<Location>,
    pub notices: Vec<Location>,
    /// As the name of a file or role.
    pub files: Vec<String>,
}

/// An argument of a module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleArgument {
    pub name: String,
    pub is_required: bool,
    pub choices: Vec<String>,
}
