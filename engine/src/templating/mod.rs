//! Ansible's layer over Jinja: what type a result has, how newlines and backslashes are read, what a condition is.

use std::ops::Range;
use std::rc::Rc;

use crate::config::Dialect;
use crate::jinja::{Rendered, Scope};
use crate::source::{Budget, Place, Result, Snippet, bail};
use crate::value::{Map, Name, Truth, Value};

/// How a snippet is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A string in YAML.
    String,
    /// A template file.
    File,
    /// A bare expression, as after `when`.
    Condition,
}

/// What a snippet could read and where it could branch, found without evaluating it.
#[derive(Debug, Default)]
pub(crate) struct Inspection {
    /// Each read of a name that the snippet does not set itself.
    pub names: Vec<(Name, Place)>,
    /// Attribute names and string literals: any of them could name a variable, as in `hostvars[host].ip`.
    pub words: Vec<Rc<str>>,
    pub branches: Vec<Branch>,
}

/// The body of an `if`, `elif`, `else` or `for`.
#[derive(Debug)]
pub(crate) struct Branch {
    /// As given to [`Scope::entered`].
    pub body: Range<usize>,
    /// What leads into it, outermost first: each test or looped-over value, and whether it must be true or false.
    pub conditions: Vec<(Place, bool)>,
}

/// A templated string from YAML. The result is never undefined, and holds no object.
pub(crate) fn string(_snippet: &Rc<Snippet>, _scope: &dyn Scope) -> Result<Value> {
    bail!(Usage, "templates cannot be evaluated yet")
}

/// As [`string`], for the value of a variable.
pub(crate) fn variable(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Value> {
    string(snippet, scope)
}

/// A template file. `options` are those of the `template` module or lookup.
pub(crate) fn file(snippet: &Rc<Snippet>, _options: &Map, scope: &dyn Scope) -> Result<(Value, Rendered)> {
    Ok((string(snippet, scope)?, Rendered::default()))
}

/// A bare expression. The result may be undefined.
pub(crate) fn expression(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Value> {
    string(snippet, scope)
}

/// A condition that was written as text.
pub(crate) fn condition(snippet: &Rc<Snippet>, scope: &dyn Scope) -> Result<Truth> {
    string(snippet, scope).map(|_| Truth::No)
}

/// A condition that YAML read as something other than text: a boolean, a number, null, a dict.
pub(crate) fn literal_condition(_value: &Value, _dialect: &Dialect) -> Result<Truth> {
    bail!(Usage, "conditions cannot be evaluated yet")
}

/// Checks a snippet's syntax and lists what it reads.
pub(crate) fn inspect(_snippet: &Rc<Snippet>, _form: Form, _dialect: &Dialect, _budget: &Budget) -> Result<Inspection> {
    bail!(Usage, "templates cannot be inspected yet")
}
