//! The only way out of the engine.

use std::collections::BTreeMap;
use std::io;

/// What a path names, once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryKind {
    /// A plain file.
    File,
    /// A file with an execute bit. Ansible would run it as an inventory or password script; kjinja never does.
    Executable,
    /// A folder.
    Folder,
}

/// A folder's names, each with its kind if it is a plain file or folder.
#[doc(hidden)]
pub type Listing = Vec<(String, Option<EntryKind>)>;

/// The files and environment that a run sees. Paths are absolute, with `/` between their parts.
pub trait World {
    /// The folder against which relative paths are resolved.
    fn working_dir(&self) -> String;

    /// What `path` names, if anything.
    fn kind(&self, path: &str) -> Option<EntryKind>;

    /// At most the first `limit` bytes of a file.
    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>>;

    /// The names in a folder, in any order.
    fn list(&self, path: &str) -> io::Result<Vec<String>>;

    /// All that is in a folder, if that is quicker to tell at once. Empty for a path that is no folder.
    #[doc(hidden)]
    fn listing(&self, _path: &str) -> Option<Listing> {
        None
    }

    /// `path` with its links resolved.
    fn real_path(&self, path: &str) -> String {
        path.to_owned()
    }

    /// Whether the last part of `path` may be a link. Saying no spares the engine a call of [`World::real_path`].
    fn may_be_link(&self, _path: &str) -> bool {
        true
    }

    /// Whether every user may write to a folder. Ansible reads no `ansible.cfg` there.
    fn is_writable_by_all(&self, _folder: &str) -> bool {
        false
    }

    /// An environment variable.
    fn env(&self, _name: &str) -> Option<String> {
        None
    }

    /// Told the name of each task as it starts.
    fn progress(&self, _task: &str) {}

    /// Asked before each task. Saying yes ends the run with a refusal.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// A [`World`] held in memory, for tests and the browser.
#[derive(Clone, Debug)]
pub struct MemoryWorld {
    working_dir: String,
    files: BTreeMap<String, Vec<u8>>,
    env: BTreeMap<String, String>,
}

impl MemoryWorld {
    /// An empty world whose working directory is the given absolute path.
    pub fn new(working_dir: &str) -> Self {
        Self { working_dir: working_dir.to_owned(), files: BTreeMap::new(), env: BTreeMap::new() }
    }

    /// Adds or replaces a file. A relative path starts at the working directory.
    pub fn insert(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.insert(super::path::join(&self.working_dir, path), content.into());
    }

    /// Removes a file.
    pub fn remove(&mut self, path: &str) {
        self.files.remove(&super::path::join(&self.working_dir, path));
    }

    /// Sets an environment variable.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.files.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl World for MemoryWorld {
    fn working_dir(&self) -> String {
        self.working_dir.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        if self.files.contains_key(path) {
            return Some(EntryKind::File);
        }
        (path == self.working_dir || self.below(path).next().is_some()).then_some(EntryKind::Folder)
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        let content = self.files.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(content[..content.len().min(limit)].to_vec())
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let names = super::sorted_set(self.below(path).filter_map(|rest| rest.split('/').next()));
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    fn env(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }
}

/// Lets a front end edit the files between runs of one session.
impl<W: World> World for std::rc::Rc<std::cell::RefCell<W>> {
    fn working_dir(&self) -> String {
        self.borrow().working_dir()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.borrow().kind(path)
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.borrow().read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.borrow().list(path)
    }

    fn real_path(&self, path: &str) -> String {
        self.borrow().real_path(path)
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.borrow().may_be_link(path)
    }

    fn is_writable_by_all(&self, folder: &str) -> bool {
        self.borrow().is_writable_by_all(folder)
    }

    fn env(&self, name: &str) -> Option<String> {
        self.borrow().env(name)
    }

    fn progress(&self, task: &str) {
        self.borrow().progress(task);
    }

    fn is_cancelled(&self) -> bool {
        self.borrow().is_cancelled()
    }
}
