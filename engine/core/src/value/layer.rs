//! A set of variables from one source, and that source's place on Ansible's precedence ladder.

use std::rc::Rc;

use super::{Name, NameMap, Unknown, Value};
use crate::source::Span;

/// The precedence ladder, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rung {
    RoleDefaults,
    InventoryGroup,
    GroupVars,
    InventoryHost,
    HostVars,
    Facts,
    PlayVars,
    VarsFiles,
    RoleVars,
    BlockVars,
    TaskVars,
    IncludeVars,
    SetFact,
    RoleParams,
    IncludeParams,
    ExtraVars,
    /// Set by Ansible itself: `groups`, `role_path`.
    Magic,
    LoopItem,
}

impl Rung {
    pub fn describe(self) -> &'static str {
        match self {
            Self::RoleDefaults => "role defaults",
            Self::InventoryGroup => "inventory group variables",
            Self::GroupVars => "group_vars",
            Self::InventoryHost => "inventory host variables",
            Self::HostVars => "host_vars",
            Self::Facts => "facts",
            Self::PlayVars => "play vars",
            Self::VarsFiles => "vars_files",
            Self::RoleVars => "role vars",
            Self::BlockVars => "block vars",
            Self::TaskVars => "task vars",
            Self::IncludeVars => "include_vars",
            Self::SetFact => "set_fact or register",
            Self::RoleParams => "role parameters",
            Self::IncludeParams => "include parameters",
            Self::ExtraVars => "extra vars",
            Self::Magic => "Ansible's own variables",
            Self::LoopItem => "the loop",
        }
    }

    /// Whether the person who runs the project sets it, rather than its authors.
    pub fn is_users(self) -> bool {
        matches!(self, Self::InventoryGroup | Self::GroupVars | Self::InventoryHost | Self::HostVars | Self::ExtraVars)
    }
}

/// One place that sets a variable.
#[derive(Clone, Debug)]
pub struct Definition {
    /// As written: it may hold templates.
    pub value: Value,
    /// The variable's name where it is set.
    pub span: Option<Span>,
    pub rung: Rung,
    /// A task built it from a secret. One that a vault holds is known by its `span` instead.
    pub is_derived_secret: bool,
}

impl Definition {
    pub fn new(value: Value, span: Option<Span>, rung: Rung) -> Self {
        Self { value, span, rung, is_derived_secret: false }
    }

    #[inline]
    pub fn is_secret(&self) -> bool {
        self.is_derived_secret || self.span.as_ref().is_some_and(|span| span.file.is_secret)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub definitions: NameMap<Rc<Definition>>,
    /// Set when the source could not be read (a vault without its password): any unset name may be in it.
    pub unread: Option<Rc<Unknown>>,
}

impl Layer {
    pub fn set(&mut self, name: Name, value: Value, span: Option<Span>, rung: Rung) {
        self.definitions.insert(name, Rc::new(Definition::new(value, span, rung)));
    }

    /// Notes that a variable was built from a secret.
    pub fn make_secret(&mut self, name: Name) {
        if let Some(definition) = self.definitions.get_mut(&name) {
            Rc::make_mut(definition).is_derived_secret = true;
        }
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<&Rc<Definition>> {
        self.definitions.get(&name)
    }

    pub fn is_empty(&self) -> bool {
        self.definitions.is_empty() && self.unread.is_none()
    }

    pub fn of_magic<'a>(variables: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let mut layer = Self::default();
        for (name, value) in variables {
            layer.set(Name::new(name), value, None, Rung::Magic);
        }
        layer
    }
}
