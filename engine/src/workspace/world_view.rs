//! A world as seen from one folder. An archive or a built-in example appears in it as a folder, held in memory.

use std::io;
use std::sync::Arc;

use super::{Failure, Listing, Result, paths};
use crate::{EntryKind, MemoryWorld, World};

/// Bytes in one of kjinja's own files.
const LARGEST_TEXT: usize = 64 << 20;

type TaskListener = dyn Fn(&str) + Send + Sync;

/// Cheap to clone, and each clone can go to a thread of its own.
#[derive(Clone)]
pub struct WorldView {
    /// The working directory.
    pub folder: String,
    /// Told the name of each task as it starts.
    pub on_task: Option<Arc<TaskListener>>,
    world: Arc<dyn World + Send + Sync>,
    mounts: Vec<Arc<MemoryWorld>>,
    /// Environment variables that win over the world's.
    env: Vec<(String, String)>,
}

impl WorldView {
    pub fn new(world: impl World + Send + Sync + 'static) -> Self {
        Self { folder: world.working_dir(), on_task: None, world: Arc::new(world), mounts: Vec::new(), env: Vec::new() }
    }

    /// The same world, seen from another working directory.
    pub fn seen_from(&self, folder: &str) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// Whether one session can serve both.
    pub fn has_same_files_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.world, &other.world)
            && self.mounts.iter().map(Arc::as_ptr).eq(other.mounts.iter().map(Arc::as_ptr))
    }

    /// Makes `files` appear below `root`, in place of whatever the world has there.
    pub fn mount(&mut self, root: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let mut memory = MemoryWorld::new(root);
        for (path, content) in files {
            memory.insert(&path, content);
        }
        self.mounts.push(Arc::new(memory));
    }

    pub(super) fn set_env(&mut self, name: &str, value: &str) {
        self.env.push((name.to_owned(), value.to_owned()));
    }

    /// Resolves `~` and a relative path, as a shell in the working directory would.
    pub fn absolute(&self, path: &str) -> String {
        if (path == "~" || path.starts_with("~/"))
            && let Some(home) = self.env("HOME")
        {
            return paths::join(&home, path[1..].trim_start_matches('/'));
        }
        paths::join(&self.folder, path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.kind(&self.absolute(path)).is_some()
    }

    /// The real path of the outermost git work tree that holds a folder, else of the folder itself.
    pub fn project_around(&self, folder: &str) -> String {
        let mut outermost = folder;
        let mut ancestor = folder;
        loop {
            if self.exists(&paths::join(ancestor, ".git")) {
                outermost = ancestor;
            }
            if paths::parent(ancestor) == ancestor {
                return self.real_path(outermost);
            }
            ancestor = paths::parent(ancestor);
        }
    }

    /// One of kjinja's own text files, without a byte order mark.
    pub fn read_text(&self, path: &str) -> Result<String> {
        let shown = paths::shorten(path, &self.folder);
        let bytes = self.read(&self.absolute(path), LARGEST_TEXT + 1);
        let bytes = bytes.map_err(|error| Failure::io("read", shown, &error))?;
        if bytes.len() > LARGEST_TEXT {
            return Err(Failure::new(format!("`{shown}` is larger than {LARGEST_TEXT} bytes")));
        }
        let Ok(text) = std::str::from_utf8(&bytes) else {
            return Err(Failure::new(format!("`{shown}` is not UTF-8 text")).help("save it as UTF-8"));
        };
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    /// The last mount that holds `path`.
    fn mount_of(&self, path: &str) -> Option<&MemoryWorld> {
        let mut mounts = self.mounts.iter().rev().map(Arc::as_ref);
        mounts.find(|memory| paths::is_within(path, &memory.working_dir()))
    }

    fn holder_of(&self, path: &str) -> &dyn World {
        match self.mount_of(path) {
            Some(memory) => memory,
            None => &*self.world,
        }
    }
}

impl World for WorldView {
    fn working_dir(&self) -> String {
        self.folder.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.holder_of(path).kind(path)
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.holder_of(path).read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.holder_of(path).list(path)
    }

    fn listing(&self, path: &str) -> Option<Listing> {
        let hides_a_mount = self.mounts.iter().any(|memory| paths::is_within(&memory.working_dir(), path));
        if hides_a_mount { None } else { self.holder_of(path).listing(path) }
    }

    fn real_path(&self, path: &str) -> String {
        self.holder_of(path).real_path(path)
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.mount_of(path).is_none() && self.world.may_be_link(path)
    }

    fn is_writable_by_all(&self, folder: &str) -> bool {
        self.holder_of(folder).is_writable_by_all(folder)
    }

    fn env(&self, name: &str) -> Option<String> {
        match self.env.iter().find(|(own, _)| own == name) {
            Some((_, value)) => Some(value.clone()),
            None => self.world.env(name),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.world.is_cancelled()
    }

    fn progress(&self, task: &str) {
        if let Some(listener) = &self.on_task {
            listener(task);
        }
    }
}
