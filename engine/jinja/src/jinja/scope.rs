//! All that a template asks of its surroundings.

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Budget, Error, Place, Result, Snippet};
use kjinja_core::value::{Name, Value};

/// The arguments of a call, after the filtered or tested value.
#[derive(Clone, Debug, Default)]
pub struct Args {
    pub positional: Vec<Value>,
    pub named: Vec<(Rc<str>, Value)>,
}

/// A branch that only an unknown condition leads into.
#[derive(Clone, Debug)]
pub struct Doubt {
    pub condition: Place,
    /// Whether the usual path takes it, if that is known.
    pub is_usual: Option<bool>,
}

pub trait Scope {
    fn dialect(&self) -> &Dialect;

    fn budget(&self) -> &Budget;

    /// A variable's value, fully templated. `None` if nothing sets it; the error of its own template if that fails.
    fn variable(&self, name: Name) -> Result<Option<Value>>;

    /// Whether a variable is written as a template, and not as its value. Asked only right after it was read.
    fn is_templated(&self, name: Name) -> bool;

    fn filter(&self, name: &str, value: Value, args: Args) -> Result<Value>;

    fn test(&self, name: &str, value: Value, args: Args) -> Result<Value>;

    /// Fails if nothing could define this filter. Jinja asks before it runs a template.
    fn check_filter(&self, name: &str) -> Result<()>;

    /// As [`Scope::check_filter`], for a test.
    fn check_test(&self, name: &str) -> Result<()>;

    /// Calls a global function that Jinja itself lacks (`lookup`, `now`), if there is one of that name.
    fn function(&self, name: &str, args: Args) -> Option<Result<Value>>;

    /// The source of a template that `include`, `import` or `extends` names, if it exists.
    fn template(&self, name: &str) -> Result<Option<Rc<Snippet>>>;

    /// Takes an error from a branch that may not run. Evaluation goes on with an unknown.
    fn doubtful_failure(&self, error: Error, doubt: Doubt);

    /// Told when a template's `if`, `elif`, `else` or `for` body is entered, for coverage.
    fn entered(&self, _body: &Rc<Snippet>, _range: Range<usize>) {}

    /// Whether to tell [`Scope::observed`] of each part of a snippet that is about to be evaluated.
    fn watches(&self, _snippet: &Snippet) -> bool {
        false
    }

    /// The value of one part of an expression. `name` is set if that part is a bare name.
    fn observed(&self, _place: Place, _name: Option<Name>, _value: &Value) {}

    /// Told when a loop or filter goes through text one character at a time.
    fn walked_text(&self, _text: &Value, _place: Place) {}

    /// Counts reads of secrets so far. If it grows while an expression is evaluated, its value is secret.
    fn secrets_read(&self) -> usize {
        0
    }

    /// Told of each operation that may have made new text of a secret. `operands` gives what went into it.
    fn built(&self, _result: &Value, _operands: &dyn Fn() -> Vec<Value>) -> Result<()> {
        Ok(())
    }
}

/// The text that a template wrote, and where each stretch came from.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    /// With usual values and usual branches; what has neither is a placeholder.
    pub text: String,
    /// In order, without gaps.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug)]
pub struct Stretch {
    /// Bytes of the rendered text.
    pub range: Range<usize>,
    /// The template's own text, or the expression or tag that wrote it.
    pub from: Place,
    pub kind: StretchKind,
}

#[derive(Clone, Debug)]
pub enum StretchKind {
    /// The template's own text.
    Literal,
    /// An expression's value, which may be a usual one.
    Printed(Value),
    /// An expression's value that was built from a secret.
    Secret,
    /// Stands for an unknown value, or for a whole branch or loop that hangs on one.
    Placeholder,
}
