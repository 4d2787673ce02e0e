//! Lists the files of the whole project, also those that the run could not use.

use kjinja_core::source::path;
use rustc_hash::FxHashSet;

use super::Ending;

/// In a larger tree, nothing is claimed to be absent.
const MOST_FILES: usize = 20_000;
const UNSEARCHED_FOLDERS: [&str; 4] = ["node_modules", "target", "site-packages", "__pycache__"];
const CODE_EXTENSIONS: [&str; 7] = ["yml", "yaml", "json", "j2", "jinja2", "ini", "py"];
const NOTE_EXTENSIONS: [&str; 7] = ["md", "rst", "sh", "cfg", "sample", "example", "dist"];

/// Which files are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breadth {
    /// What Ansible could load.
    Code,
    /// Manuals, samples and scripts too.
    WithNotes,
}

/// `None` if the project is too large to search.
pub fn list(ending: &Ending<'_>, breadth: Breadth) -> Option<Vec<String>> {
    let files = ending.state.files();
    let mut pending = vec![files.working_dir.clone()];
    pending.extend(ending.survey.playbooks.iter().map(|playbook| path::parent(playbook).to_owned()));
    pending.extend(ending.survey.roles.values().flat_map(|role| [role.path.to_string(), role.home.clone()]));
    pending.extend_from_slice(ending.state.inventory().source_folders());
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut count = 0;
    while let Some(folder) = pending.pop() {
        if !seen.insert(files.real_path(&folder)) {
            continue;
        }
        for name in files.list(&folder).unwrap_or_default().iter().filter(|name| !name.starts_with('.')) {
            count += 1;
            if count > MOST_FILES {
                return None;
            }
            let is_unsearched = UNSEARCHED_FOLDERS.contains(&&**name) || name == "docs" && breadth == Breadth::Code;
            // A role may have any name.
            if is_unsearched && !folder.ends_with("/roles") {
                continue;
            }
            let entry = path::join(&folder, name);
            if files.is_folder(&entry) {
                pending.push(entry);
            } else if is_wanted(&entry, breadth) {
                found.push(entry);
            }
        }
    }
    Some(found)
}

fn is_wanted(file: &str, breadth: Breadth) -> bool {
    let Some(extension) = path::extension(file) else { return true };
    CODE_EXTENSIONS.contains(&extension)
        || file.contains("/templates/")
        || breadth == Breadth::WithNotes && NOTE_EXTENSIONS.contains(&extension)
}
