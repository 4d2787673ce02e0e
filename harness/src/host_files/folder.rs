//! Writes below a folder that the user named, and nowhere else.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use kjinja_engine::World;
use kjinja_engine::workspace::{Failure, Result, WorldView, paths};

pub use super::output::write_file;
use super::output::{is_gits, refuse_escape, replace};

pub struct Folder {
    root: PathBuf,
    /// With its links resolved.
    pub(super) real: String,
    pub shown: String,
}

impl Folder {
    pub fn new(disk: &WorldView, path: &str) -> Result<Self> {
        let root = disk.absolute(path);
        let shown = paths::shorten(&root, &disk.folder).to_owned();
        refuse_escape(disk, &root)?;
        let real = disk.real_path(&root);
        if is_gits(paths::shorten(&real, &disk.folder)) {
            return Err(Failure::new(format!("`{shown}` is git's own folder")).help("name another"));
        }
        Ok(Self { root: root.into(), real, shown })
    }

    pub(super) fn is_named_for_snapshots(&self) -> bool {
        self.real.ends_with("snapshots")
    }

    /// Nothing, if it is no folder or cannot be read.
    pub(super) fn names_in(&self, relative: &str) -> Vec<String> {
        let entries = self.resolve(relative).ok().and_then(|path| fs::read_dir(path).ok());
        entries.into_iter().flatten().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    /// The paths of all that is no folder, at any depth.
    pub(super) fn files_below(&self, relative: &str) -> Vec<String> {
        let mut files = Vec::new();
        let mut pending = vec![relative.to_owned()];
        while let Some(folder) = pending.pop() {
            for name in self.names_in(&folder) {
                let entry = format!("{folder}/{name}");
                if self.root.join(&entry).is_dir() { pending.push(entry) } else { files.push(entry) }
            }
        }
        files
    }

    pub fn has(&self, relative: &str) -> bool {
        self.root.join(relative).is_file()
    }

    /// `None` if there is no such file.
    pub fn read(&self, relative: &str) -> Result<Option<String>> {
        let path = self.resolve(relative)?;
        let bytes = path.is_file().then(|| fs::read(path)).transpose();
        let bytes = bytes.map_err(|error| self.failure("read", relative, &error))?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> Result<()> {
        replace(&self.resolve(relative)?, content.as_ref()).map_err(|error| self.failure("write", relative, &error))
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, relative: &str) -> Result<()> {
        let path = self.resolve(relative)?;
        if path.is_file() {
            fs::remove_file(&path).map_err(|error| self.failure("remove", relative, &error))?;
        }
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != self.root) {
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }

    /// The folder may come from a pull request, so a link inside it is never followed.
    fn resolve(&self, relative: &str) -> Result<PathBuf> {
        let mut path = self.root.clone();
        for part in Path::new(relative).components() {
            path.push(part);
            if !matches!(part, Component::Normal(_)) || path.is_symlink() {
                return Err(Failure::new(format!("`{relative}` could lead out of `{}`", self.shown))
                    .help("kjinja follows no link and no `..` there; remove it"));
            }
        }
        Ok(path)
    }

    fn failure(&self, verb: &str, relative: &str, error: &io::Error) -> Failure {
        Failure::io(verb, &format!("{}/{relative}", self.shown), error)
    }
}
