//! Where text comes from, and how to point back into it.

mod cache;
mod error;
mod files;
mod identifiers;
mod limits;
pub mod path;
mod secrets;
mod sort;
mod span;
mod suggest;
mod wildcard;
mod world;

pub use cache::FileCache;
pub use error::{At, ChainStep, Error, ErrorKind, Result, bail};
pub use files::Files;
pub use identifiers::{identifiers, placed_identifiers, word_offsets};
pub use limits::{BYTES_PER_STEP, Budget, Limits};
pub use secrets::{SECRET, Scrutiny, Secrecy, Secrets, each_text, masked};
pub use sort::{OrderBy, sorted_positions, sorted_set};
pub use span::{File, Place, Snippet, Span};
pub use suggest::{are_edits_apart, is_slip_of, near_miss, one_of};
pub use wildcard::Wildcard;
pub use world::{EntryKind, Listing, MemoryWorld, World};
