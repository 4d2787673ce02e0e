//! Runs a project against simulated hosts, and tells what happens as events.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

pub mod executor;
mod indexed;
pub mod machine;
mod mode;
mod request;
mod state;
pub mod vars;

pub use executor::Status;
pub use mode::Mode;
pub use request::{Question, Request, Subject};
pub use state::RunState;
