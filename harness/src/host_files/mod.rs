//! The files that a run would put on its hosts, laid out as `[SCENARIO/]HOST/path/on/host`.
//!
//! Host names and destinations are someone else's text, so each part of a path is made harmless here.

pub mod changes;
pub mod fetches;
pub mod folder;
pub mod store;

use std::collections::BTreeMap;

use kjinja_engine::workspace::{Outcome, PlannedJob, paths};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::{Digest, Sha256};

/// Where one file lies. Sorted by name first, so that the hosts' copies of a file are neighbours.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    /// The path below the host's folder.
    pub name: String,
    /// `HOST` or `SCENARIO/HOST`.
    pub owner: String,
}

impl Slot {
    fn new(scenario: Option<&str>, host: &str, dest: &str) -> Self {
        let name = paths::join("/", dest).split('/').skip(1).map(harmless).collect::<Vec<_>>().join("/");
        Self {
            name,
            owner: scenario.map_or_else(|| harmless(host), |scenario| format!("{scenario}/{}", harmless(host))),
        }
    }

    pub fn path(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }
}

pub type Files = BTreeMap<Slot, String>;

/// The rendered files, byte for byte.
pub fn exact(outcome: &Outcome) -> Files {
    let slot = |host, dest| Slot::new(outcome.job.scenario.as_deref(), host, dest);
    let files = outcome.report.files.iter().map(|file| (slot(&file.host, &file.dest), file.content.clone()));
    without_clashes(files.collect())
}

/// The rendered files and each host's list of downloads, the same wherever the project lies.
pub fn portable(outcome: &Outcome, scenario: Option<&str>) -> Files {
    let folders = local_folders(outcome.job);
    let portable = |text: &str| folders.iter().fold(text.to_owned(), |text, (path, name)| rename(&text, path, name));
    let rendered = outcome.report.files.iter().map(|file| (&*file.host, &*file.dest, portable(&file.content)));
    let lists = fetches::lists(&outcome.report).map(|(host, list)| (host, fetches::FILE_NAME, portable(&list)));
    let files = rendered.chain(lists).map(|(host, dest, text)| (Slot::new(scenario, host, &portable(dest)), text));
    without_clashes(files.collect())
}

/// The folders of this machine that `playbook_dir`, `role_path` and `inventory_dir` reveal, innermost first.
fn local_folders(job: &PlannedJob) -> Vec<(String, &'static str)> {
    let mut folders = vec![(job.world.folder.clone(), "<project>"), (job.home.clone(), "<here>")];
    for source in job.request.inventories.iter().filter(|source| job.world.exists(source)) {
        let path = job.world.absolute(source);
        if !folders.iter().any(|(folder, _)| paths::is_within(&path, folder)) {
            let is_folder = std::path::Path::new(&path).is_dir();
            folders.push((if is_folder { path } else { paths::parent(&path).to_owned() }, "<inventory>"));
        }
    }
    folders.retain(|(path, _)| path != "/");
    folders.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    folders
}

/// Replaces `folder` wherever a path starts with it.
fn rename(text: &str, folder: &str, name: &str) -> String {
    let is_in_name = |character: char| character.is_alphanumeric() || "-_.>".contains(character);
    let (mut renamed, mut copied) = (String::with_capacity(text.len()), 0);
    for (start, _) in text.match_indices(folder) {
        let end = start + folder.len();
        if !text[..start].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
            renamed.extend([&text[copied..start], name]);
            copied = end;
        }
    }
    renamed + &text[copied..]
}

/// One name that any file system takes, and that leads nowhere else.
fn harmless(name: &str) -> String {
    const LONGEST: usize = 200;
    if name.is_empty() {
        return "%".into();
    }
    let is_special = [".", "..", ".git"].iter().any(|special| name.eq_ignore_ascii_case(special));
    let encoded = name.split_inclusive(|_| true).map(|character| {
        if is_special && character == "." || character.contains(|it: char| it.is_control() || "/\\".contains(it)) {
            utf8_percent_encode(character, NON_ALPHANUMERIC).into()
        } else {
            std::borrow::Cow::Borrowed(character)
        }
    });
    let encoded: String = encoded.collect();
    if encoded.len() <= LONGEST {
        return encoded;
    }
    let digest = hex::encode(&Sha256::digest(name)[..8]);
    format!("{}%{digest}", &encoded[..encoded.floor_char_boundary(LONGEST - digest.len() - 1)])
}

/// Where one task writes `/a` and another `/a/b`, the first becomes `a.file`.
fn without_clashes(mut files: Files) -> Files {
    let folders = files.keys().flat_map(|slot| {
        slot.name.match_indices('/').map(|(end, _)| Slot { name: slot.name[..end].into(), owner: slot.owner.clone() })
    });
    let clashes: Vec<_> = folders.filter(|folder| files.contains_key(folder)).collect();
    for mut slot in clashes {
        if let Some(content) = files.remove(&slot) {
            slot.name += ".file";
            files.insert(slot, content);
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_host_or_destination_leads_out_of_the_folder() {
        let path = |host, dest| Slot::new(None, host, dest).path();
        assert_eq!(path("web1", "/etc/é/x.conf"), "web1/etc/é/x.conf");
        assert_eq!(path("..", "../../etc/../x"), "%2E%2E/x");
        assert_eq!(path("../a", "/.git/a\nb"), "..%2Fa/%2Egit/a%0Ab");
        assert_eq!(path("", "/"), "%/%");
        assert_eq!(path("h", &"é".repeat(500)).len(), 201);
    }

    #[test]
    fn only_whole_paths_are_renamed() {
        let text = "/app/x '/app' /application /var/app/x";
        assert_eq!(rename(text, "/app", "<project>"), "<project>/x '<project>' /application /var/app/x");
    }

    #[test]
    fn a_file_gives_way_to_a_folder_of_its_name() {
        let files = ["/a", "/a/b", "/ab"].map(|dest| (Slot::new(None, "h", dest), String::new()));
        let paths: Vec<_> = without_clashes(files.into()).keys().map(Slot::path).collect();
        assert_eq!(paths, ["h/a.file", "h/a/b", "h/ab"]);
    }
}
