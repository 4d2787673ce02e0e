//! A project as it was opened, and the user's edits on top of it.

use std::collections::BTreeMap;

use kjinja_engine::workspace::sorted_set;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::Shared;

/// Paths and contents, as they cross to and from JavaScript.
pub type FileList = Vec<(String, ByteBuf)>;

/// New contents for some paths. `None` removes a file.
pub type FileChanges = Vec<(String, Option<Vec<u8>>)>;

pub fn is_inside(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

#[derive(Clone, Default)]
pub struct EditedProject {
    pub name: String,
    pub is_example: bool,
    originals: Shared<BTreeMap<String, ByteBuf>>,
    /// `None` stands for a removed file.
    edits: BTreeMap<String, Option<Shared<ByteBuf>>>,
}

/// What is stored on each change: all but the original files.
#[derive(Serialize, Deserialize)]
pub struct Work {
    name: String,
    is_example: bool,
    edits: Vec<(String, Option<ByteBuf>)>,
    pub open: Option<String>,
}

impl EditedProject {
    pub fn new(name: String, files: FileList) -> Self {
        Self { name, originals: Shared::new(files.into_iter().collect()), ..Self::default() }
    }

    pub fn example<T: Into<String>>(name: T, files: impl IntoIterator<Item = (T, T)>) -> Self {
        let files = files.into_iter().map(|(path, text)| (path.into(), ByteBuf::from(text.into()))).collect();
        Self { is_example: true, ..Self::new(name.into(), files) }
    }

    pub fn restore(work: Work, originals: FileList) -> Self {
        let edits = work.edits.into_iter().map(|(path, content)| (path, content.map(Shared::new))).collect();
        Self { is_example: work.is_example, edits, ..Self::new(work.name, originals) }
    }

    pub fn work(&self, open: Option<String>) -> Work {
        let edits = self.edits.iter().map(|(path, content)| (path.clone(), content.as_deref().cloned())).collect();
        Work { name: self.name.clone(), is_example: self.is_example, edits, open }
    }

    pub fn originals(&self) -> Vec<(&String, &ByteBuf)> {
        self.originals.iter().collect()
    }

    /// In the order of their paths.
    pub fn files(&self) -> Vec<(&str, &Bytes)> {
        let paths = sorted_set(self.originals.keys().chain(self.edits.keys()));
        paths.into_iter().filter_map(|path| Some((path.as_str(), Bytes::new(self.content(path)?)))).collect()
    }

    pub fn content(&self, path: &str) -> Option<&[u8]> {
        self.edits.get(path).map_or_else(|| self.original(path), |edit| edit.as_ref().map(|bytes| bytes.as_slice()))
    }

    pub fn original(&self, path: &str) -> Option<&[u8]> {
        self.originals.get(path).map(|content| content.as_slice())
    }

    /// `None` also for a file that is not UTF-8.
    pub fn text(&self, path: &str) -> Option<&str> {
        str::from_utf8(self.content(path)?).ok()
    }

    /// Writes a file, or removes it.
    pub fn set(&mut self, path: &str, content: Option<Vec<u8>>) {
        if content.as_deref() == self.original(path) {
            self.edits.remove(path);
        } else {
            self.edits.insert(path.to_owned(), content.map(|bytes| Shared::new(bytes.into())));
        }
    }

    /// Adds a file as if the project had come with it.
    pub fn supply(&mut self, path: &str, text: String) {
        self.originals.change().insert(path.to_owned(), ByteBuf::from(text));
    }

    pub fn is_edited(&self, path: &str) -> bool {
        self.edits.contains_key(path)
    }

    pub fn edit_count(&self) -> usize {
        self.edits.len()
    }

    pub fn edited_paths(&self) -> impl Iterator<Item = &String> {
        self.edits.keys()
    }

    /// The changes that would bring the project back to how it was opened.
    pub fn as_opened(&self) -> FileChanges {
        self.edits.keys().map(|path| (path.clone(), self.original(path).map(<[u8]>::to_vec))).collect()
    }

    /// The file at a path, or all below it.
    pub fn paths_at(&self, path: &str) -> Vec<&str> {
        self.files().into_iter().map(|(own, _)| own).filter(|own| *own == path || is_inside(own, path)).collect()
    }

    /// The existing files that these would replace, or leave no room for.
    pub fn clashes(&self, added: &FileList) -> Vec<String> {
        let present: Vec<_> = self.files().into_iter().map(|(path, _)| path).collect();
        let mut clashes = Vec::new();
        for (path, content) in added {
            if self.content(path).is_some_and(|own| own != content.as_slice()) {
                clashes.push(path.as_str());
            }
            let folder = format!("{path}/");
            let below = present[present.partition_point(|other| **other < *folder)..].iter();
            clashes.extend(below.take_while(|other| other.starts_with(&folder)).copied());
            clashes.extend(
                path.match_indices('/')
                    .map(|(end, _)| &path[..end])
                    .filter(|above| present.binary_search(above).is_ok()),
            );
        }
        sorted_set(clashes).into_iter().map(str::to_owned).collect()
    }

    /// The path that the user typed for a file or folder, or what is wrong with it. `old` is the one that it has now.
    pub fn new_path<'a>(&self, typed: &'a str, old: Option<&str>) -> Result<&'a str, &'static str> {
        let path = typed.trim();
        let is_in_the_way =
            |other: &str| other == path || is_inside(other, path) || (is_inside(path, other) && Some(other) != old);
        if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\\')) {
            Err("Give a path inside the project, such as group_vars/all.yml.")
        } else if self.files().iter().any(|(other, _)| is_in_the_way(other)) {
            Err("A file or folder already has that name.")
        } else {
            Ok(path)
        }
    }

    /// The changes that give a file or folder a path which is free.
    pub fn moved(&self, old: &str, new: &str) -> FileChanges {
        let paths = self.paths_at(old);
        let removals = paths.iter().map(|path| ((*path).to_owned(), None));
        let copies =
            paths.iter().map(|path| (format!("{new}{}", &path[old.len()..]), self.content(path).map(<[u8]>::to_vec)));
        removals.chain(copies).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_restores_the_original_is_no_edit() {
        let mut project = EditedProject::example("demo", [("a", "one"), ("b", "two")]);
        project.set("a", Some("changed".into()));
        project.set("b", None);
        assert_eq!(project.files(), [("a", Bytes::new(b"changed"))]);
        project.set("a", Some("one".into()));
        assert_eq!((project.is_edited("a"), project.edit_count()), (false, 1));
    }

    #[test]
    fn an_added_file_clashes_with_other_content_and_with_a_folder_of_its_name() {
        let project = EditedProject::example("demo", [("same", "x"), ("other", "x"), ("folder/a", ""), ("file", "")]);
        let added = ["same", "folder", "file/b", "new"].map(|path| (path.to_owned(), ByteBuf::from("x")));
        assert_eq!(project.clashes(&added.to_vec()), ["file", "folder/a"]);
        assert_eq!(project.clashes(&vec![("other".to_owned(), ByteBuf::from("y"))]), ["other"]);
    }

    #[test]
    fn a_new_file_stays_inside_and_replaces_nothing() {
        let project = EditedProject::example("demo", [("roles/a.yml", "")]);
        assert_eq!(project.new_path(" roles/b.yml ", None), Ok("roles/b.yml"));
        for typed in ["", "/etc/x", "../x", "roles", "roles/a.yml", "roles/a.yml/b", "a//b"] {
            assert!(project.new_path(typed, None).is_err(), "{typed}");
        }
    }
}
