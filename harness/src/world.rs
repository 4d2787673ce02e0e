//! The engine's world on disk.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use kjinja_engine::workspace::{Failure, Listing, Result, WorldView, paths};
use kjinja_engine::{EntryKind, World};

use crate::watch::{Interest, Watchlist};

pub struct Disk {
    /// Where kjinja was started.
    folder: String,
    watchlist: Option<Arc<Watchlist>>,
    /// The entries whose names are not UTF-8, by the paths under which they were listed.
    odd_names: Mutex<BTreeMap<String, PathBuf>>,
}

impl Disk {
    /// The disk as seen from the current folder. Each path that is looked at goes onto the watchlist.
    pub fn open(watchlist: Option<Arc<Watchlist>>) -> Result<WorldView> {
        let folder = std::env::current_dir().map_err(|error| Failure::io("open the folder", ".", &error))?;
        let folder = folder.into_os_string().into_string();
        let folder = folder.map_err(|_| Failure::new("the name of the current folder is not UTF-8 text"))?;
        Ok(WorldView::new(Self { folder, watchlist, odd_names: Mutex::default() }))
    }

    fn on_disk<'a>(&self, path: &'a str) -> Cow<'a, Path> {
        if path.contains(char::REPLACEMENT_CHARACTER)
            && let Some(odd) = self.odd_names.lock().ok().and_then(|names| names.get(path).cloned())
        {
            return odd.into();
        }
        Path::new(path).into()
    }

    fn entries(&self, folder: &str) -> io::Result<Listing> {
        let mut entries = Listing::new();
        for entry in fs::read_dir(self.on_disk(folder))? {
            let entry = entry?;
            let kind = match entry.file_type() {
                Ok(kind) if kind.is_dir() => Some(EntryKind::Folder),
                Ok(kind) if kind.is_file() => Some(EntryKind::File),
                _ => None,
            };
            let name = entry.file_name().to_string_lossy().into_owned();
            // The engine judges a link by where its name leads, which it cannot ask for such a name.
            if entry.path().to_str().is_none()
                && !entry.path().is_symlink()
                && let Ok(mut odd_names) = self.odd_names.lock()
            {
                odd_names.insert(paths::join(folder, &name), entry.path());
            }
            entries.push((name, kind));
        }
        Ok(entries)
    }

    fn watch(&self, path: &str, interest: Interest) {
        if let Some(watchlist) = &self.watchlist {
            watchlist.add(path, interest);
        }
    }
}

#[cfg(unix)]
fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&metadata.permissions())
}

#[cfg(not(unix))]
fn mode(_: &Metadata) -> u32 {
    0
}

impl World for Disk {
    fn working_dir(&self) -> String {
        self.folder.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.watch(path, Interest::Presence);
        Some(match fs::metadata(self.on_disk(path)).ok()? {
            metadata if metadata.is_dir() => EntryKind::Folder,
            metadata if mode(&metadata) & 0o111 != 0 => EntryKind::Executable,
            _ => EntryKind::File,
        })
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.watch(path, Interest::Content);
        let metadata = fs::metadata(self.on_disk(path))?;
        if metadata.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Opening a pipe or a device could wait for ever.
        if !metadata.is_file() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).map_or(limit, |size| size.min(limit)));
        File::open(self.on_disk(path))?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.watch(path, Interest::Content);
        Ok(self.entries(path)?.into_iter().map(|(name, _)| name).collect())
    }

    fn listing(&self, path: &str) -> Option<Listing> {
        // A watch must learn each single path that matters, or any new file would start a run.
        if self.watchlist.is_some() {
            return None;
        }
        match self.entries(path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Some(Listing::new())
            }
            entries => entries.ok(),
        }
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
        self.on_disk(path).is_symlink()
    }

    fn is_writable_by_all(&self, folder: &str) -> bool {
        fs::metadata(folder).is_ok_and(|metadata| mode(&metadata) & 0o002 != 0)
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }
}
