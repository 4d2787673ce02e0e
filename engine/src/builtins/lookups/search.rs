//! Finds a file along a task's search path.

use crate::source::{Error, ErrorKind, Files, path};

/// The places where `name` may be, in order: in each folder of the search path, first below `folder` (`files`,
/// `templates` or `vars`), then directly.
fn places(files: &Files, search_path: &[String], folder: &str, name: &str) -> Vec<String> {
    if name.starts_with(['/', '~']) {
        return vec![files.absolute(name)];
    }
    let is_named = name.split('/').next() == Some(folder);
    let bases = search_path
        .iter()
        .flat_map(|base| (!is_named).then(|| path::join(base, folder)).into_iter().chain([base.clone()]));
    bases.map(|base| path::join(&base, name)).collect()
}

/// The first place where `name` exists. Failing that, the first that lies outside the allowed paths: only the
/// deploying machine could tell whether it is there.
pub(crate) fn find_file(files: &Files, search_path: &[String], folder: &str, name: &str) -> Option<String> {
    let places = places(files, search_path, folder, name);
    let found = places.iter().find(|place| files.is_allowed(place) && files.exists(place));
    found.or_else(|| places.iter().find(|place| !files.is_allowed(place))).cloned()
}

#[cold]
pub(super) fn not_found(files: &Files, search_path: &[String], folder: &str, name: &str) -> Error {
    let mut tried: Vec<_> = places(files, search_path, folder, name).iter().map(|place| files.display(place)).collect();
    tried.dedup();
    Error::new(ErrorKind::MissingFile, format!("there is no file `{name}`")).help(format!("tried {}", tried.join(", ")))
}
