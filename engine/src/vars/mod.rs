//! Finds the definition of a variable that wins on one host, and templates it on demand.
//!
//! Layers are searched from the top and never flattened, so a finding can name the file that set a value and the
//! definitions that it hides. Start reading at [`View`].

mod connection;
mod extra;
mod host;
mod ladder;
mod magic;
mod mappings;
mod memo;
mod origin;
mod plugins;
mod resolve;
mod sharing;
mod stack;
mod store;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use host::{Doubts, HostState, Write};
pub(crate) use memo::{Effect, Taint};
pub(crate) use origin::{Source, root_name};
pub(crate) use plugins::TemplateVariables;
pub(crate) use resolve::Mode;
pub(crate) use stack::{PlayVariables, Shelf, Stack};
pub(crate) use store::Store;
pub(crate) use view::{View, either};
