//! Jinja's parser and evaluator, and Ansible's layer over them.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

pub mod jinja;
pub mod templating;
