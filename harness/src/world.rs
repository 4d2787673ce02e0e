//! The engine's world on disk.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use kjinja_engine::workspace::{Failure, Result, WorldView, paths};
use kjinja_engine::{EntryKind, World};

use crate::watch::{Interest, Watchlist};

pub struct Disk {
    /// Where kjinja was started.
    folder: String,
    watchlist: Option<Arc<Watchlist>>,
}

impl Disk {
    /// The disk as seen from the current folder. Each path that is looked at goes onto the watchlist.
    pub fn open(watchlist: Option<Arc<Watchlist>>) -> Result<WorldView> {
        let folder = std::env::current_dir().map_err(|error| Failure::io("open the folder", ".", &error))?;
        let folder = folder.into_os_string().into_string();
        let folder = folder.map_err(|_| Failure::new("the name of the current folder is not UTF-8 text"))?;
        Ok(WorldView::new(Self { folder, watchlist }))
    }

    fn watch(&self, path: &str, interest: Interest) {
        if let Some(watchlist) = &self.watchlist {
            watchlist.add(path, interest);
        }
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

impl World for Disk {
    fn working_dir(&self) -> String {
        self.folder.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.watch(path, Interest::Presence);
        Some(match fs::metadata(path).ok()? {
            metadata if metadata.is_dir() => EntryKind::Folder,
            metadata if is_executable(&metadata) => EntryKind::Executable,
            _ => EntryKind::File,
        })
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.watch(path, Interest::Content);
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Opening a pipe or a device could wait for ever.
        if !metadata.is_file() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).map_or(limit, |size| size.min(limit)));
        File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.watch(path, Interest::Content);
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// Of a path that does not exist, resolves the part that does.
    fn real_path(&self, path: &str) -> String {
        self.watch(path, Interest::Presence);
        for existing in Path::new(path).ancestors() {
            if let (Ok(real), Some(existing)) = (fs::canonicalize(existing), existing.to_str()) {
                return paths::join(&real.to_string_lossy(), paths::shorten(path, existing));
            }
        }
        path.to_owned()
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.watch(path, Interest::Presence);
        Path::new(path).is_symlink()
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}
