//! What modules take and return: a table made from each version of Ansible, and the modules on disk, which win over it.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

mod actions;
mod catalog;
mod convert;
mod disk;
mod groups;
mod judge;
mod module;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod traits;
mod validate;

pub use actions::{LocalSource, in_check_mode, local_source};
pub use catalog::{ModuleHomes, ModuleMemory, Modules, builtin_name, split_full_name};
pub use convert::{OptionType, convert};
pub use judge::CallVerdict;
pub use module::{Authority, KnownModule};
pub use spec::{ArgumentSpec, ModuleOption, OptionRule, OptionRuleKind};
pub use traits::{ModuleTraits, traits_of};
pub use validate::{ArgumentFault, Blame};
