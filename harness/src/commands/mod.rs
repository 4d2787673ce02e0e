//! The subcommands. Each is a struct of flags with a `run` method, named once in `cli`.

pub mod ask;
pub mod catalog;
pub mod diff;
pub mod explore;
pub mod init;
pub mod render;
pub mod snapshot;
pub mod test;
pub mod trace;
