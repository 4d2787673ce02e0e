//! The hosts and groups of another product's file, ready to be added to an inventory.

use kjinja_core::source::Span;
use kjinja_core::value::Value;

#[derive(Default)]
pub struct HostList {
    pub hosts: Vec<ListedHost>,
    pub groups: Vec<ListedGroup>,
}

pub struct ListedHost {
    pub name: String,
    pub span: Span,
    pub variables: Vec<ListedVariable>,
}

/// Several may have one name, and then add up.
#[derive(Default)]
pub struct ListedGroup {
    pub name: String,
    /// `None` for a group that the file only implies.
    pub span: Option<Span>,
    /// Names that are not among the hosts are left out.
    pub hosts: Vec<String>,
    pub children: Vec<String>,
    pub variables: Vec<ListedVariable>,
}

pub struct ListedVariable {
    pub name: String,
    pub value: Value,
    pub span: Span,
}

impl ListedGroup {
    pub(crate) fn implied(name: &str, children: &[&str]) -> Self {
        let children = children.iter().map(|child| (*child).to_owned()).collect();
        Self { name: name.to_owned(), children, ..Self::default() }
    }

    pub(crate) fn all(variables: Vec<ListedVariable>) -> Self {
        Self { variables, ..Self::implied("all", &[]) }
    }
}

impl ListedVariable {
    pub(crate) fn new(name: &str, value: impl Into<Value>, span: &Span) -> Self {
        Self { name: name.to_owned(), value: value.into(), span: span.clone() }
    }
}
