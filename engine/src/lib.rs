//! Runs Ansible playbooks, roles and templates offline, against simulated hosts.
//!
//! The engine has no disk, clock, environment or network of its own: all of them come through a [`World`].
//! Give one to a [`Session`], and it turns a [`Request`] into a [`Report`].

#![deny(unsafe_code)]
#![warn(missing_docs)]

mod api;
mod builtins;
mod checks;
mod config;
mod explore;
#[cfg(test)]
mod fixture;
mod inventory;
mod jinja;
mod job;
mod machine;
mod project;
mod run;
mod source;
mod templating;
mod value;
mod vars;
mod yaml;

pub use api::*;
pub use source::{EntryKind, Limits, MemoryWorld, World};
