//! What filters, tests and lookups ask of the run.

use std::rc::Rc;

use kjinja_core::source::{Files, Result};
use kjinja_core::value::{Map, Name, Value};
use kjinja_jinja::jinja::{Rendered, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PluginKind {
    Filter,
    Test,
    Lookup,
}

pub trait LookupHost: Scope {
    fn files(&self) -> &Files;

    /// The folders that relative paths are tried in (`ansible_search_path`), with the playbook's folder last.
    fn search_path(&self) -> Vec<String>;

    /// The folder that `first_found` prefers for the running task: `templates`, `vars` or `files`.
    fn preferred_folder(&self) -> &'static str;

    /// A file's text, decrypted if it is a vault; unknown if it is refused or its password is missing.
    fn read_text(&self, path: &str) -> Result<Value>;

    /// Renders a template file with further variables. `options` are the `template` lookup's (`variable_start_string`).
    /// Gives the result as a value, which may be unknown, and as text.
    fn render_file(&self, path: &str, variables: &Map, options: &Map) -> Result<(Value, Rendered)>;

    /// The value of a bare expression that sees one more variable, `item`.
    fn evaluate_for_item(&self, expression: &str, item: Value) -> Result<Value>;

    /// The name of every variable that is set.
    fn variable_names(&self) -> Vec<Name>;

    /// The names of the hosts that a pattern matches.
    fn hosts_matching(&self, pattern: &str) -> Result<Vec<Value>>;

    /// An environment variable of the deploying machine: text, null if it is unset, or unknown.
    fn env(&self, name: &str) -> Value;

    /// A setting of `ansible.cfg`, by its constant's name (`DEFAULT_ROLES_PATH`); unknown if kjinja does not read it.
    fn setting(&self, name: &str) -> Value;

    /// Whether an earlier task may have made files on the deploying machine.
    fn may_have_written_files(&self) -> bool {
        false
    }

    /// What the mocks answer for a lookup that leaves the process.
    fn mocked_lookup(&self, name: &str) -> Option<Value>;

    /// Whether the project's own plugin folders, or a collection on disk, could define this plugin.
    fn project_may_define(&self, kind: PluginKind, name: &str) -> bool;

    /// The plugin that a collection's `meta/runtime.yml` leads to. `kind` is its word there.
    fn redirect(&self, _kind: &str, _name: &str) -> Option<String> {
        None
    }

    /// Whether the only collections are those on disk and those of the `ansible` package, as in a trace. Otherwise any
    /// collection may be installed where the project is deployed from.
    fn has_only_packaged_collections(&self) -> bool {
        false
    }

    /// Counts something that kjinja lacks (`filter my.own.filter`), and gives the unknown that stands for its result.
    fn unsupported(&self, what: &str) -> Value;

    /// Notes that a value is secret, as a password is.
    fn mark_secret(&self, value: &Value);

    /// The texts that are secret so far, the longest first.
    fn secrets(&self) -> Vec<Rc<str>> {
        Vec::new()
    }
}
