//! The engine's one error. Inner code says what went wrong; its callers add where.

use std::rc::Rc;

use super::Place;
use crate::value::{Name, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Decides the rule of the finding, and whether the run can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    UndefinedVariable,
    /// A missing attribute, key or index.
    UndefinedAttribute,
    /// A value of the wrong type or shape for an operation.
    Type,
    /// A value of the right type that an operation refuses.
    Value,
    JinjaSyntax,
    YamlSyntax,
    /// A filter, test or lookup that nothing could define.
    UnknownPlugin,
    /// A variable whose value needs itself.
    Recursion,
    /// A condition that this version of Ansible refuses.
    Conditional,
    MissingFile,
    /// A play, role or task that Ansible refuses to load or run as written.
    InvalidPlaybook,
    /// A call that its module refuses.
    Argument,
    /// The same, where the real module may be another than the one that kjinja knows.
    DoubtfulArgument,
    /// A file that a module would take from the deploying machine.
    MissingSource,
    InvalidInventory,
    Vault,
    /// A failed `assert` or `fail`, `mandatory`, or a role's argument specification.
    Assertion,
    /// A module's result, `failed_when` or `until` says that the task failed.
    TaskFailed,
    /// A path outside those that the user allowed.
    Refused,
    /// One of the [`Limits`](super::Limits). Nothing catches it: the run ends.
    Limit,
    /// A flag or setting that kjinja cannot use.
    Usage,
}

/// One box, so that results stay small.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub kind: ErrorKind,
    /// In the user's words (a list, a dict, text), with names in backticks. Values belong in `subject`.
    pub message: String,
    pub place: Option<Place>,
    /// The value at fault. Findings show it, unless it is secret, and look up where it was set.
    pub subject: Option<Value>,
    /// The expression that gave `subject`.
    pub subject_place: Option<Place>,
    /// The expression that the failing filter, test or subscript was applied to.
    pub input_place: Option<Place>,
    /// The variable, attribute or plugin that was not found.
    pub missing: Option<Rc<str>>,
    pub help: Option<String>,
    /// The variables whose values were being computed, innermost first.
    pub chain: Vec<ChainStep>,
    /// A setting of `ansible.cfg` that would have prevented the error, had that file been read.
    pub setting: Option<ChainStep>,
}

/// A variable on the way to an error.
#[derive(Clone, Debug)]
pub struct ChainStep {
    pub name: Name,
    pub set_at: Option<super::Span>,
    /// The host whose variable it is, when it was read through `hostvars`.
    pub host: Option<Rc<str>>,
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            place: None,
            subject: None,
            subject_place: None,
            input_place: None,
            missing: None,
            help: None,
            chain: Vec::new(),
            setting: None,
        }))
    }

    /// Places the error, unless inner code already has.
    pub fn at(mut self, place: impl Into<Place>) -> Self {
        self.place.get_or_insert_with(|| place.into());
        self
    }

    pub fn about(mut self, subject: &Value) -> Self {
        self.subject.get_or_insert_with(|| subject.clone());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn missing(mut self, name: &str) -> Self {
        self.missing = Some(name.into());
        self
    }

    /// Whether `default` and `is defined` could have guarded against it.
    pub fn is_undefined(&self) -> bool {
        matches!(self.kind, ErrorKind::UndefinedVariable | ErrorKind::UndefinedAttribute)
    }

    /// Whether it ends the run. Code that drops or catches errors must pass these on.
    pub fn is_fatal(&self) -> bool {
        self.kind == ErrorKind::Limit
    }

    /// Whether it means that kjinja cannot do the job, rather than that the project has a fault.
    pub fn ends_the_job(&self) -> bool {
        matches!(self.kind, ErrorKind::Limit | ErrorKind::Refused | ErrorKind::Usage)
    }

    /// Whether the project or a mock asked for the failure.
    pub fn is_deliberate(&self) -> bool {
        matches!(self.kind, ErrorKind::Assertion | ErrorKind::TaskFailed)
    }
}

impl std::ops::Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// Places the error of a result.
pub trait At {
    fn at(self, place: impl Into<Place>) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, place: impl Into<Place>) -> Self {
        self.map_err(|error| error.at(place))
    }
}

/// Returns an error of the named kind: `bail!(Type, "`{name}` takes a list")`.
#[macro_export]
macro_rules! bail {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::source::Error::new($crate::source::ErrorKind::$kind, format!($($message)*)))
    };
}
pub use bail;
