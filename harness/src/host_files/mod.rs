//! The files that a run would put on its hosts, as they are printed and kept on disk.

pub mod fetches;
pub mod folder;
pub mod lines;
pub mod moved;
pub mod narrowing;
pub mod output;
mod ownership;
pub mod store;
