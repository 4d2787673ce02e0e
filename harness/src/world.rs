//! The engine's world on disk. An archive or a built-in example appears in it as a folder, held in memory.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::sync::Arc;

use kjinja_engine::{EntryKind, MemoryWorld, World};

use crate::failure::{Failure, Result};
use crate::paths;
use crate::progress::Progress;
use crate::watch::{Interest, Watchlist};

#[derive(Clone)]
pub struct Disk {
    /// The working directory.
    pub folder: String,
    pub progress: Option<Arc<Progress>>,
    pub watchlist: Option<Arc<Watchlist>>,
    mounts: Vec<(String, Arc<MemoryWorld>)>,
}

impl Disk {
    pub fn here() -> Result<Self> {
        let folder = std::env::current_dir().map_err(|error| Failure::io("open the folder", ".", &error))?;
        let folder = folder.into_os_string().into_string();
        let folder = folder.map_err(|_| Failure::new("the name of the current folder is not UTF-8 text"))?;
        Ok(Self { folder, progress: None, watchlist: None, mounts: Vec::new() })
    }

    /// The same world, seen from another working directory.
    pub fn seen_from(&self, folder: &str) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// Makes `files` appear below `root`, in place of whatever the disk has there.
    pub fn mount(&mut self, root: &str, files: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let mut memory = MemoryWorld::new(root);
        for (path, content) in files {
            memory.insert(&path, content);
        }
        self.mounts.push((root.to_owned(), Arc::new(memory)));
    }

    /// Resolves `~` and a relative path, as a shell in the working directory would.
    pub fn absolute(&self, path: &str) -> String {
        let below_home = path.strip_prefix("~/").or((path == "~").then_some(""));
        match below_home.zip(self.env("HOME")) {
            Some((rest, home)) => paths::join(&home, rest.trim_start_matches('/')),
            None => paths::join(&self.folder, path),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.kind(&self.absolute(path)).is_some()
    }

    /// The real path of the outermost git work tree that holds a folder, else of the folder itself.
    pub fn project_around(&self, folder: &str) -> String {
        let ancestors = std::path::Path::new(folder).ancestors().filter_map(|ancestor| ancestor.to_str());
        let work_tree = ancestors.filter(|ancestor| self.exists(&paths::join(ancestor, ".git"))).last();
        self.real_path(work_tree.unwrap_or(folder))
    }

    /// One of kjinja's own text files, without a byte order mark.
    pub fn read_text(&self, path: &str) -> Result<String> {
        const LARGEST: usize = 64 << 20;
        let shown = paths::shorten(path, &self.folder);
        let bytes = self.read(&self.absolute(path), LARGEST + 1).map_err(|error| Failure::io("read", shown, &error))?;
        if bytes.len() > LARGEST {
            return Err(Failure::new(format!("`{shown}` is larger than {LARGEST} bytes")));
        }
        let text = std::str::from_utf8(&bytes)
            .map_err(|_| Failure::new(format!("`{shown}` is not UTF-8 text")).help("save it as UTF-8"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    /// The files in memory that hold `path`. If there are none, notes that the disk is looked at.
    fn mounted(&self, path: &str, interest: Interest) -> Option<&MemoryWorld> {
        let mount = self.mounts.iter().rev().find(|(root, _)| paths::is_within(path, root));
        if let (None, Some(watchlist)) = (mount, &self.watchlist) {
            watchlist.add(path, interest);
        }
        mount.map(|(_, memory)| &**memory)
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
        if let Some(memory) = self.mounted(path, Interest::Presence) {
            return memory.kind(path);
        }
        Some(match fs::metadata(path).ok()? {
            metadata if metadata.is_dir() => EntryKind::Folder,
            metadata if is_executable(&metadata) => EntryKind::Executable,
            _ => EntryKind::File,
        })
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        if let Some(memory) = self.mounted(path, Interest::Content) {
            return memory.read(path, limit);
        }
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
        if let Some(memory) = self.mounted(path, Interest::Content) {
            return memory.list(path);
        }
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// Of a path that does not exist, resolves the part that does.
    fn real_path(&self, path: &str) -> String {
        if self.mounted(path, Interest::Presence).is_some() {
            return path.to_owned();
        }
        let resolved = std::path::Path::new(path).ancestors().find_map(|existing| {
            let real = fs::canonicalize(existing).ok()?;
            Some(paths::join(&real.to_string_lossy(), paths::shorten(path, existing.to_str()?)))
        });
        resolved.unwrap_or_else(|| path.to_owned())
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.mounted(path, Interest::Presence).is_none() && std::path::Path::new(path).is_symlink()
    }

    fn env(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn progress(&self, task: &str) {
        if let Some(progress) = &self.progress {
            progress.task_started(task);
        }
    }
}
