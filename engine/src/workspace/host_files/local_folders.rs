//! The folders of this machine that `playbook_dir`, `role_path` and `inventory_dir` reveal, and names for them.

use std::path::Path;

use kjinja_core::source::OrderBy;

use crate::workspace::{PlannedJob, paths};
use crate::{EntryKind, World};

/// A root that no host has. A run below it shows which paths move with the project.
pub const MOVED_ROOT: &str = "/kjinja-moved-root";

/// Each folder with its name, innermost first.
pub struct LocalFolders(Vec<(String, String)>);

impl LocalFolders {
    pub fn of(job: &PlannedJob) -> Self {
        let mut folders = vec![(job.world.folder.clone(), "<project>".into()), (job.home.clone(), "<here>".to_owned())];
        for source in job.request.inventories.iter().filter(|source| job.world.exists(source)) {
            let path = job.world.absolute(source);
            if !folders.iter().any(|(folder, _)| paths::is_within(&path, folder)) {
                let is_folder = job.world.kind(&path) == Some(EntryKind::Folder);
                let folder = if is_folder { path } else { paths::parent(&path).to_owned() };
                folders.push((folder, "<inventory>".into()));
            }
        }
        // Under a root that no host has, a folder above these cannot be taken for a host's `/home` or `/var/lib`.
        for (folder, mut name) in folders.clone() {
            let above = Path::new(&folder).ancestors().skip(1).filter_map(Path::to_str);
            for ancestor in above.filter(|ancestor| paths::is_within(ancestor, MOVED_ROOT)) {
                name += "/..";
                folders.push((ancestor.to_owned(), name.clone()));
            }
        }
        folders.retain(|(path, _)| path != "/");
        folders.order_by(|(path, _)| std::cmp::Reverse(path.len()));
        Self(folders)
    }

    pub fn rename(&self, text: &str) -> String {
        let mut renamed = text.to_owned();
        for (folder, name) in &self.0 {
            renamed = rename(&renamed, folder, name);
        }
        renamed
    }

    /// Whether the text holds a path that starts as one of the folders does. It may be this machine's, or a host's.
    pub fn may_be_in(&self, text: &str) -> bool {
        self.0.iter().any(|(folder, _)| {
            let top = folder.match_indices('/').nth(1).map_or(folder.as_str(), |(end, _)| &folder[..end]);
            starts_of(top, text).next().is_some()
        })
    }
}

/// Where a path starts with `folder`.
fn starts_of<'a>(folder: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_in_name = |character: char| character.is_alphanumeric() || "-_.>".contains(character);
    let is_whole = move |start: &usize| {
        // No host has the moved root, so it is ours even in `-I/root` or `/backup/root`.
        let starts_path = folder.starts_with(MOVED_ROOT) || !text[..*start].ends_with(is_in_name);
        starts_path && !text[start + folder.len()..].starts_with(is_in_name)
    };
    text.match_indices(folder).map(|(start, _)| start).filter(is_whole)
}

fn rename(text: &str, folder: &str, name: &str) -> String {
    let mut renamed = String::with_capacity(text.len());
    let mut copied = 0;
    for start in starts_of(folder, text) {
        renamed.extend([&text[copied..start], name]);
        copied = start + folder.len();
    }
    renamed + &text[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_paths_are_renamed() {
        let text = "/app/x '/app' /application /var/app/x";
        assert_eq!(super::rename(text, "/app", "<project>"), "<project>/x '<project>' /application /var/app/x");
    }
}
