//! The projects of `test-inventories/`, built into the binary.

use include_dir::{Dir, DirEntry, include_dir};
use kjinja_engine::workspace::{Failure, Result, paths};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/test-inventories");

pub fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.dirs().filter_map(|example| example.path().to_str())
}

/// An example's files, with paths relative to its folder.
pub fn files(name: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let example = EXAMPLES.dirs().find(|example| example.path().as_os_str() == name);
    let mut pending: Vec<_> =
        example.ok_or_else(|| Failure::unknown("example", name, names()))?.entries().iter().collect();
    let mut files = Vec::new();
    while let Some(entry) = pending.pop() {
        match entry {
            DirEntry::Dir(folder) => pending.extend(folder.entries()),
            DirEntry::File(file) => {
                files.push((paths::shorten(&file.path().to_string_lossy(), name).to_owned(), file.contents().to_vec()));
            }
        }
    }
    Ok(files)
}

/// Where an example appears in the world.
pub fn root(name: &str) -> String {
    format!("/kjinja-examples/{name}")
}
