//! JSON as Python's `json` module reads and writes it: integers of any size, `NaN`, and its layout options.

mod read;
mod write;

pub use read::parse;
pub use write::{KeyOrder, Style, dump};
