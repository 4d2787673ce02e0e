//! What all the rest builds on: files and places, versions of Ansible, values, and the syntaxes that hold values.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![deny(unsafe_code)]

pub mod dialect;
pub mod ini;
pub mod key_value;
pub mod source;
pub mod value;
pub mod yaml;
