//! Finds a file along a task's search path.

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, Files, near_miss, path};

use crate::LookupHost;

/// The folders that a file of `kind` (`files`, `templates`, `vars`) is looked for in, best first.
pub fn data_folders(host: &dyn LookupHost, kind: &str, name: &str) -> Vec<String> {
    let names_its_kind = name.split('/').next() == Some(kind);
    let with_kind = |folder: String| (!names_its_kind).then(|| path::join(&folder, kind)).into_iter().chain([folder]);
    host.search_path().into_iter().flat_map(with_kind).collect()
}

/// The first place where `name` exists. Failing that, the first that lies outside the allowed paths: only the
/// deploying machine could tell whether it is there.
pub(super) fn find_file(host: &dyn LookupHost, kind: &str, name: &str) -> Option<String> {
    find_as_written(host, kind, name).map(|place| host.files().absolute(&place))
}

/// As [`find_file`], with the `..` parts of the way there.
pub(super) fn find_as_written(host: &dyn LookupHost, kind: &str, name: &str) -> Option<String> {
    let files = host.files();
    let places = match name.starts_with(['/', '~']) {
        true => vec![files.absolute(name)],
        false => {
            data_folders(host, kind, name).iter().map(|base| [base.trim_end_matches('/'), name].join("/")).collect()
        }
    };
    // The system follows `a/..` only if there is a folder `a`.
    let is_passable =
        |place: &String| place.match_indices("/..").all(|(at, _)| files.is_folder(&files.absolute(&place[..at])));
    let (mut outside, mut is_any_inside) = (Vec::new(), false);
    for place in places {
        let file = files.absolute(&place);
        if !files.is_allowed(&file) {
            outside.push((place, file));
        } else if files.exists(&file) && is_passable(&place) {
            return Some(place);
        } else {
            is_any_inside = true;
        }
    }
    // `../vars` from a role also leads out of the project, by way of the playbook's folder. That is no reason for doubt.
    let meant = outside.into_iter().find(|(_, file)| !is_any_inside || files.is_folder(path::parent(file)));
    meant.map(|(place, _)| place)
}

#[cold]
pub fn missing_file(files: &Files, folders: &[String], name: &str) -> Error {
    let homes = folders.iter().map(|folder| path::parent(&files.resolve(folder, name)).to_owned());
    let homes: IndexSet<_> = homes.filter(|home| files.is_folder(home)).collect();
    let searched: Vec<_> = homes.iter().map(|home| files.display(home)).collect();
    let message = match searched.is_empty() {
        true => format!("the file `{name}` was not found"),
        false => format!("the file `{name}` was not found in {}", searched.join(", ")),
    };
    let error = Error::new(ErrorKind::MissingFile, message).missing(name);
    match near_miss(path::file_name(name), homes.iter().flat_map(|home| files.list(home).unwrap_or_default())) {
        Some(sibling) => error.help(format!("did you mean `{sibling}`?")),
        None => error,
    }
}
