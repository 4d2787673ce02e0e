//! Where text comes from, and how to point back into it.

mod error;
mod files;
mod limits;
pub(crate) mod path;
mod sort;
mod span;
mod suggest;
mod wildcard;
mod world;

pub(crate) use error::{At, Error, ErrorKind, Result, Step, bail};
pub(crate) use files::{FileCache, Files};
pub use limits::Limits;
pub(crate) use limits::{BYTES_PER_STEP, Budget};
pub(crate) use sort::{OrderBy, sorted_positions};
pub(crate) use span::{File, Place, Snippet, Span};
pub(crate) use suggest::{are_edits_apart, near_miss, one_of};
pub(crate) use wildcard::Wildcard;
pub use world::{EntryKind, MemoryWorld, World};
