//! What a run found. Paths are relative to the working directory where they lie inside it; lines and columns count from 1.

use kjinja_run::Status;
pub use kjinja_run::machine::HostSummary;
use serde::{Deserialize, Serialize};

#[cfg(feature = "schema")]
const FETCH_KINDS: [&str; 9] = ["url", "package", "image", "file", "pull", "kubeadm", "values", "chart", "repo"];

/// Declares report types: plain data that later releases may add fields to.
macro_rules! data {
    ($($(#[$about:meta])* pub struct $name:ident { $($body:tt)* })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
            #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
            #[serde(default)]
            #[non_exhaustive]
            pub struct $name { $($body)* }
        )*
    };
}

data! {
    /// The outcome of `Session::test`.
    pub struct Report {
        /// The version of this format: 1.
        pub version: u32,
        /// One for each cause, in the order of the run.
        pub findings: Vec<Finding>,
        /// How much of the project was evaluated.
        pub coverage: Coverage,
        /// What the run assumed and read.
        pub summary: Summary,
        /// What each host would be given, if asked for.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub files: Vec<HostFile>,
        /// What each host would download, if asked for.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub fetches: Vec<Fetch>,
        /// Every task on every host, skipped ones too, if asked for.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub tasks: Vec<TaskRun>,
        /// The answer to the request's question.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub answer: Option<Answer>,
        /// What a `Search` tried.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub exploration: Option<Exploration>,
        /// The name and first place of each variable that the user set, if asked for.
        #[doc(hidden)]
        #[cfg_attr(feature = "schema", schemars(skip))]
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub user_variables: Vec<Origin>,
        /// What the run does and why, if asked for.
        #[doc(hidden)]
        #[cfg_attr(feature = "schema", schemars(skip))]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub record: Option<crate::record::Record>,
        /// The values in the watched files.
        #[doc(hidden)]
        #[cfg_attr(feature = "schema", schemars(skip))]
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub outline: Vec<crate::outline::FileOutline>,
        /// How each task fares on each host, if asked for.
        #[doc(hidden)]
        #[cfg_attr(feature = "schema", schemars(skip))]
        #[serde(skip_serializing_if = "Option::is_none")]
        pub picture: Option<crate::picture::Picture>,
    }

    /// One cause of failure, with all the hosts that it affects.
    pub struct Finding {
        /// The rule's name, such as `undefined-attribute`.
        pub rule: String,
        /// Whether it fails the run.
        pub severity: Severity,
        /// One line.
        pub message: String,
        /// The faulty expression. `file` is empty if it has no place.
        #[serde(flatten)]
        pub place: Location,
        /// The hosts on which it happens.
        pub hosts: Vec<String>,
        /// The first task that meets it.
        pub task: Option<TaskPlace>,
        /// The text to show: the faulty expression first, then what led there.
        pub excerpts: Vec<Excerpt>,
        /// Further facts, each with a short heading such as `value`, `via` or `included from`.
        pub notes: Vec<Note>,
        /// The fix, where one is certain.
        pub help: Option<String>,
        /// From a `Search`: the smallest change to the request that shows it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub variation: Option<Variation>,
        /// The user's variable that is at fault, if one is.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub cause: Option<VariablePlace>,
        /// The further places that the same cause breaks.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub also: Vec<Finding>,
        /// A warning in the project's own code that the user cannot act on. Text for people only counts it.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub folded: bool,
    }

    /// A variable, and where the user set it.
    pub struct VariablePlace {
        /// Its name.
        pub variable: String,
        /// The key that it lacks, where its other keys are not at fault.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub part: Option<String>,
        /// The name, where it is set. For `-e` on the command line, `file` is `--extra-vars`.
        #[serde(flatten)]
        pub place: Location,
    }

    /// A change to a request, under the keys of a scenario.
    pub struct Variation {
        /// Variables that win over all others.
        #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
        pub vars: serde_json::Map<String, serde_json::Value>,
        /// For `Request::systems`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub os: Vec<String>,
        /// For `Request::faults`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub faults: Vec<String>,
        /// For `Request::groups`.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub groups: Vec<String>,
        /// As `--limit`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit: Option<String>,
        /// As `--check`.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        pub check: bool,
    }

    /// What a search tried, and what held it back.
    pub struct Exploration {
        /// With `runs`, it repeats the search.
        pub seed: u64,
        /// The runs within the budget.
        pub runs: usize,
        /// The runs after it, which only narrowed findings down.
        pub finishing_runs: usize,
        /// The runs whose settings the project refused. They give no findings.
        pub refused: usize,
        /// Variables that the user must supply with some setting.
        pub needs_input: Vec<NeededInput>,
        /// Why tasks were not reached, the widest cause first.
        pub blockers: Vec<Blocker>,
    }

    /// A variable that the user must supply.
    pub struct NeededInput {
        /// The variable.
        pub name: String,
        /// The setting that needs it.
        pub with: Variation,
        /// Where it is needed.
        #[serde(flatten)]
        pub place: Location,
    }

    /// What keeps some tasks from being reached.
    pub struct Blocker {
        /// The condition that stayed false. `None` for tasks that nothing included or notified.
        pub condition: Option<String>,
        /// The file of the condition, else of the tasks.
        pub file: String,
        /// The line of the first of them.
        pub line: usize,
        /// How many tasks it holds back.
        pub tasks: usize,
    }

    /// A place in a file.
    pub struct Location {
        /// The file.
        pub file: String,
        /// The first line.
        pub line: usize,
        /// The first character.
        pub column: usize,
        /// The last line.
        pub end_line: usize,
        /// One past the last character.
        pub end_column: usize,
    }

    /// Whole lines of a file, with one marked range.
    pub struct Excerpt {
        /// The marked range.
        #[serde(flatten)]
        pub place: Location,
        /// The lines from `place.line` to `place.end_line`.
        pub text: String,
        /// What to say at the mark.
        pub label: String,
    }

    /// A fact about a finding.
    pub struct Note {
        /// A word or two.
        pub heading: String,
        /// The fact.
        pub text: String,
    }

    /// A task, as written.
    pub struct TaskPlace {
        /// The file that holds it.
        pub file: String,
        /// Where it starts.
        pub line: usize,
        /// Its name, or else its action.
        pub name: String,
    }

    /// How much of the project a run evaluated.
    pub struct Coverage {
        /// Tasks and handlers whose arguments were evaluated on some host.
        pub tasks: Reach,
        /// Template files that were rendered.
        pub templates: Reach,
        /// What kjinja could not evaluate, and treated as unknown.
        pub unsupported: Vec<Unsupported>,
        /// For each file, the lines that start a task or a template's branch, if asked for.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub lines: Vec<FileLines>,
    }

    /// A part of a whole.
    pub struct Reach {
        /// All that the run could use.
        pub total: usize,
        /// Those that it did.
        pub reached: usize,
    }

    /// Something that kjinja could not evaluate.
    pub struct Unsupported {
        /// Such as `filter my.own.filter`.
        pub what: String,
        /// At how many tasks it was met.
        pub count: usize,
    }

    /// The coverage of one file.
    pub struct FileLines {
        /// The file.
        pub file: String,
        /// Lines that were reached.
        pub reached: Vec<usize>,
        /// Lines that were not.
        pub missed: Vec<usize>,
    }

    /// What a run assumed and read.
    pub struct Summary {
        /// The version of ansible-core that was followed.
        pub ansible_version: String,
        /// Why that one.
        pub ansible_version_source: String,
        /// The `ansible.cfg` that was read.
        pub config: Option<String>,
        /// The inventory sources that were read.
        pub inventories: Vec<String>,
        /// The `group_vars` and `host_vars` folders that were read.
        pub vars_folders: Vec<String>,
        /// The inventory's hosts, and what stood in for each.
        pub hosts: Vec<HostSummary>,
        /// The playbooks, and the roles that ran alone, in order.
        pub ran: Vec<String>,
        /// What kjinja chose itself and could not run.
        pub skipped: Vec<Skipped>,
        /// Anything else that limits the result, a sentence each.
        pub remarks: Vec<String>,
    }

    /// A playbook or role that did not run.
    pub struct Skipped {
        /// Its path.
        pub target: String,
        /// What it wanted.
        pub reason: String,
    }

    /// A file that a run would put on a host. A later task's file replaces an earlier one's.
    pub struct HostFile {
        /// The host that gets it: the delegate, if there is one.
        pub host: String,
        /// The path there, as the task gave it. It may be relative or hold `..`.
        pub dest: String,
        /// With placeholders for unknown parts and secrets.
        pub content: String,
        /// Whether there is a placeholder in it.
        pub has_placeholders: bool,
        /// The template file, if there is one.
        pub template: Option<String>,
        /// The task that writes it.
        pub task: TaskPlace,
    }

    /// Something that a host would download.
    pub struct Fetch {
        /// The host.
        pub host: String,
        /// `url`, `package` or `image`; or, where a tool does the fetching, `file`, `pull`, `kubeadm`, `values`, `chart` or `repo`.
        #[cfg_attr(feature = "schema", schemars(extend("enum" = FETCH_KINDS)))]
        pub kind: String,
        /// The address or name.
        pub source: String,
        /// The task that asks for it.
        pub task: TaskPlace,
    }

    /// One task on one host.
    pub struct TaskRun {
        /// The inventory name.
        pub host: String,
        /// The task.
        #[serde(flatten)]
        pub task: TaskPlace,
        /// The role that holds it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub role: Option<String>,
        /// The module's short name.
        pub action: String,
        /// How it ended.
        pub status: Status,
        /// One for each loop item that ran.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        pub calls: Vec<Call>,
        /// The first error.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub error: Option<String>,
    }

    /// One call of a module.
    pub struct Call {
        /// The templated arguments.
        #[serde(serialize_with = "kjinja_core::value::serialize_exactly")]
        pub args: serde_json::Value,
        /// What `template` rendered.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub content: Option<String>,
    }

    /// The answer to a `Question`.
    pub struct Answer {
        /// The host that was asked.
        pub host: String,
        /// The task at which it was asked.
        pub task: Option<TaskPlace>,
        /// The value, with placeholders for unknown parts and secrets. A template's is its text.
        pub value: serde_json::Value,
        /// Why the value is not certain, if it is not.
        pub doubt: Option<String>,
        /// Why there is no value.
        pub failure: Option<Finding>,
        /// For a variable: the definition that won, then each one that it hides.
        pub definitions: Vec<Origin>,
        /// The variables that the value was built from, each followed by its own sources, one level deeper.
        pub built_from: Vec<Origin>,
    }

    /// One definition of a variable.
    pub struct Origin {
        /// The variable.
        pub name: String,
        /// Where it is set. Facts and Ansible's own variables have no place.
        pub place: Option<Location>,
        /// Its rung of the precedence ladder, such as `role defaults`.
        pub precedence: String,
        /// As written among `definitions`; templated among `built_from`.
        pub value: serde_json::Value,
        /// Among `built_from`: 0 for a variable that was read directly.
        pub depth: usize,
    }

    /// One entry of a [`Catalog`].
    pub struct Entry {
        /// The name to use in flags and settings.
        pub name: String,
        /// One line.
        pub about: String,
        /// A page of Markdown, for a rule.
        pub page: String,
    }

    /// What is built in.
    pub struct Catalog {
        /// Names for `Request::systems`.
        pub systems: Vec<Entry>,
        /// Names for `Request::faults`.
        pub faults: Vec<Entry>,
        /// The rules of findings.
        pub rules: Vec<Entry>,
        /// Jinja filters.
        pub filters: Vec<Entry>,
        /// Jinja tests.
        pub tests: Vec<Entry>,
        /// Lookups.
        pub lookups: Vec<Entry>,
    }
}

impl Note {
    /// A fact under a heading.
    pub fn new(heading: impl Into<String>, text: impl Into<String>) -> Self {
        Self { heading: heading.into(), text: text.into() }
    }
}

/// How much a finding counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Ansible may fail here, goes on after failing, or does something unintended.
    Warning,
    /// Ansible would fail here, or write a file that cannot be used.
    #[default]
    Error,
}

/// Why kjinja could not do the job: wrong usage, unreadable input, or a limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    /// The cause, with its place and fix.
    pub finding: Box<Finding>,
}

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self { finding: Box::new(finding) }
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.finding.message)
    }
}

impl std::error::Error for Refusal {}
