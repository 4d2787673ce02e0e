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
    bases.map(|base| format!("{}/{name}", base.trim_end_matches('/'))).collect()
}

/// The first place where `name` exists. Failing that, the first that lies outside the allowed paths: only the
/// deploying machine could tell whether it is there.
pub(crate) fn find_file(files: &Files, search_path: &[String], folder: &str, name: &str) -> Option<String> {
    find_as_written(files, search_path, folder, name).map(|place| files.absolute(&place))
}

/// As [`find_file`], with the `..` parts of the way there.
pub(super) fn find_as_written(files: &Files, search_path: &[String], folder: &str, name: &str) -> Option<String> {
    // The system follows `a/..` only if there is a folder `a`.
    let is_passable =
        |place: &String| place.match_indices("/..").all(|(at, _)| files.is_folder(&files.absolute(&place[..at])));
    let all = places(files, search_path, folder, name);
    let (inside, outside): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|place| files.is_allowed(&files.absolute(place)));
    // `../vars` from a role also leads out of the project, by way of the playbook's folder. That is no reason for doubt.
    let could_be_meant = |place: &&String| inside.is_empty() || files.is_folder(path::parent(&files.absolute(place)));
    let found = inside.iter().find(|place| files.exists(&files.absolute(place)) && is_passable(place));
    found.or_else(|| outside.iter().find(could_be_meant)).cloned()
}

#[cold]
pub(super) fn not_found(files: &Files, search_path: &[String], folder: &str, name: &str) -> Error {
    let mut tried: Vec<_> =
        places(files, search_path, folder, name).iter().map(|place| files.display(&files.absolute(place))).collect();
    tried.dedup();
    Error::new(ErrorKind::MissingFile, format!("there is no file `{name}`")).help(format!("tried {}", tried.join(", ")))
}
