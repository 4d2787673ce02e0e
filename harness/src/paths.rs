//! Paths as the engine takes them: absolute text.

use std::path::{Component, Path, PathBuf};

/// `path` seen from `base`, without `.` and `..` parts.
pub fn join(base: &str, path: &str) -> String {
    let mut joined = PathBuf::new();
    for part in Path::new(base).join(path).components() {
        if part == Component::ParentDir {
            joined.pop();
        } else {
            joined.push(part);
        }
    }
    joined.to_string_lossy().into_owned()
}

pub fn parent(path: &str) -> String {
    join(path, "..")
}

pub fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// Relative to `folder` if it lies inside it, else as it is.
pub fn shorten<'a>(path: &'a str, folder: &str) -> &'a str {
    match Path::new(path).strip_prefix(folder).ok().and_then(Path::to_str) {
        Some("") => ".",
        Some(inside) => inside,
        None => path,
    }
}
