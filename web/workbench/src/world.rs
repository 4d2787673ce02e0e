//! Files in memory that can change while a workspace holds them.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kjinja_engine::{EntryKind, MemoryWorld, World};

#[derive(Clone)]
pub struct SharedWorld(Arc<Mutex<MemoryWorld>>);

impl SharedWorld {
    pub fn new(files: MemoryWorld) -> Self {
        Self(Arc::new(Mutex::new(files)))
    }

    fn files(&self) -> MutexGuard<'_, MemoryWorld> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One whose files change apart from these.
    pub fn copy(&self) -> Self {
        Self::new(self.files().clone())
    }

    pub fn set(&self, path: &str, content: Option<Vec<u8>>) {
        match content {
            Some(content) => self.files().insert(path, content),
            None => self.files().remove(path),
        }
    }
}

impl World for SharedWorld {
    fn working_dir(&self) -> String {
        self.files().working_dir()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.files().kind(path)
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.files().read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.files().list(path)
    }

    fn may_be_link(&self, _: &str) -> bool {
        false
    }
}
