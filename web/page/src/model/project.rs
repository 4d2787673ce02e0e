//! A project as it was opened, and the user's edits on top of it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::Shared;

/// Paths and contents, as they cross to and from JavaScript.
pub type FileList = Vec<(String, ByteBuf)>;

#[derive(Clone, Default)]
pub struct Project {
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

impl Project {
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
        let paths: BTreeSet<_> = self.originals.keys().chain(self.edits.keys()).collect();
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

    /// The path that the user typed for a new file, or what is wrong with it.
    pub fn new_path<'a>(&self, typed: &'a str) -> Result<&'a str, &'static str> {
        let path = typed.trim();
        let is_inside =
            |inner: &str, folder: &str| inner.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\\')) {
            Err("Give a path inside the project, such as group_vars/all.yml.")
        } else if self
            .files()
            .iter()
            .any(|(other, _)| *other == path || is_inside(other, path) || is_inside(path, other))
        {
            Err("A file or folder already has that name.")
        } else {
            Ok(path)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_restores_the_original_is_no_edit() {
        let mut project = Project::example("demo", [("a", "one"), ("b", "two")]);
        project.set("a", Some("changed".into()));
        project.set("b", None);
        assert_eq!(project.files(), [("a", Bytes::new(b"changed"))]);
        project.set("a", Some("one".into()));
        assert_eq!((project.is_edited("a"), project.edit_count()), (false, 1));
    }

    #[test]
    fn a_new_file_stays_inside_and_replaces_nothing() {
        let project = Project::example("demo", [("roles/a.yml", "")]);
        assert_eq!(project.new_path(" roles/b.yml "), Ok("roles/b.yml"));
        for typed in ["", "/etc/x", "../x", "roles", "roles/a.yml", "roles/a.yml/b", "a//b"] {
            assert!(project.new_path(typed).is_err(), "{typed}");
        }
    }
}
