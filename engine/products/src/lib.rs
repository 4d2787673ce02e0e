//! What kjinja knows of other products: the files that they read, and what they refuse or ignore in them.
//!
//! A reader takes a [`document::Document`] and gives [`Complaint`]s. It knows nothing of Ansible, hosts or templates.
//!
//! This crate is an inner part of `kjinja-engine`. Nothing in it is promised to stay as it is.

#![deny(unsafe_code)]

mod complaint;
pub mod containerd;
pub mod document;
mod field_types;
mod file;
mod go;
pub mod host_list;
pub mod json_schema;
pub mod kubekey;
pub mod kubernetes;
pub mod kubespray;
pub mod molecule;
pub mod ostree;
pub mod shell;
pub mod sources;
pub mod systemd;

pub use complaint::{Complaint, Complaints, FaultKind, Reaction};
pub use file::{Format, ProductFile, read};
