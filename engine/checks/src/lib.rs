//! Turns the events of a run into a report, and searches for settings that break a project.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

mod catalog;
pub mod explore;
pub mod job;
mod merging;
pub mod outline;
pub mod picture;
pub mod record;
pub mod report;
pub mod rules;
pub mod secrets;
pub mod text;
