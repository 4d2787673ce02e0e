//! Writes below a folder that the user named, and nowhere else.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use kjinja_engine::workspace::{Failure, Result, WorldView, paths};

pub struct Folder {
    root: PathBuf,
    pub shown: String,
}

impl Folder {
    pub fn new(disk: &WorldView, path: &str) -> Self {
        let root = disk.absolute(path);
        Self { shown: paths::shorten(&root, &disk.folder).to_owned(), root: root.into() }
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

/// Writes one file that the user named.
pub fn write_file(disk: &WorldView, path: &str, content: &str) -> Result<()> {
    let absolute = disk.absolute(path);
    let path = Path::new(&absolute);
    // A device or a pipe, such as /dev/stdout, is written to and never replaced.
    let is_special = path.exists() && !path.is_file();
    let written = if is_special { fs::write(path, content) } else { replace(path, content.as_bytes()) };
    written.map_err(|error| Failure::io("write", paths::shorten(&absolute, &disk.folder), &error))
}

/// An interruption leaves the old content or the new, never a part.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".kjinja-").make_in(folder, |draft| fs::File::create_new(draft))?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}
