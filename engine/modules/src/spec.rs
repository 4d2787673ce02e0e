//! The arguments that a module takes, and the rules between them.

use std::rc::Rc;

use kjinja_core::value::Value;

use crate::convert::OptionType;

#[derive(Clone, Debug, Default)]
pub struct ArgumentSpec {
    pub options: Vec<ModuleOption>,
    pub rules: Vec<OptionRule>,
    /// It has further options or aliases that could not be read.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ModuleOption {
    pub name: Rc<str>,
    pub aliases: Vec<Rc<str>>,
    pub kind: OptionType,
    pub elements: OptionType,
    pub is_required: bool,
    /// The host's environment may give it.
    pub has_fallback: bool,
    pub is_secret: bool,
    /// Unknown where its value was not kept.
    pub default: Option<Value>,
    pub choices: Option<Vec<Value>>,
    /// The options of a dict, or of each dict in a list.
    pub inner: Option<Box<ArgumentSpec>>,
    /// Its inner options are checked even if it is left out.
    pub applies_defaults: bool,
}

#[derive(Clone, Debug)]
pub struct OptionRule {
    pub kind: OptionRuleKind,
    pub names: Vec<Rc<str>>,
}

#[derive(Clone, Debug)]
pub enum OptionRuleKind {
    Exclusive,
    Together,
    OneOf,
    /// All of the names are needed if the option has this value.
    AllIf(Rc<str>, Value),
    AnyIf(Rc<str>, Value),
    /// All of the names are needed if the option is given.
    NeededBy(Rc<str>),
}

impl ModuleOption {
    /// Its own name first. Of those that a call gives, the last one counts.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &Rc<str>> {
        std::iter::once(&self.name).chain(&self.aliases)
    }
}

impl ArgumentSpec {
    pub fn answering_to(&self, name: &str) -> Option<&ModuleOption> {
        self.options.iter().find(|option| option.names().any(|own| &**own == name))
    }
}
