//! Runs Ansible playbooks, roles and templates offline, against simulated hosts.
//!
//! The engine has no disk, clock, environment or network of its own: all of them come through a [`World`].
//! Give one to a [`Session`], and it turns a [`Request`] into a [`Report`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod archive;
mod search;
mod session;
#[doc(hidden)]
pub mod workspace;

pub use archive::unpack;
#[doc(hidden)]
pub use kjinja_checks::explore::shell_word;
pub use kjinja_checks::explore::{SearchOptions, Trial, TrialOutcome};
pub use kjinja_checks::report::*;
pub use kjinja_checks::text;
pub use kjinja_core::source::{EntryKind, Limits, MemoryWorld, World};
pub use kjinja_run::{Question, Request, Status, Subject};
pub use search::{Explorer, Search};
pub use session::Session;
