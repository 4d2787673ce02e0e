//! A project as it is written: `ansible.cfg`, inventories, playbooks and roles.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![forbid(unsafe_code)]

pub mod config;
pub mod inventory;
pub mod playbooks;
