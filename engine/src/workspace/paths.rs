//! Paths as the engine takes them: absolute text.

pub use kjinja_core::source::path::{is_within, join, parent};

/// Relative to `folder` if it lies inside it, else as it is.
pub fn shorten<'a>(path: &'a str, folder: &str) -> &'a str {
    if path.is_empty() || !is_within(path, folder) {
        return path;
    }
    let below = &path[folder.trim_end_matches('/').len()..];
    match below.trim_matches('/') {
        "" => ".",
        inside => inside,
    }
}
