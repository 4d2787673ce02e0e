//! Writes a file that the user named, as a shell's `>` would.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::Path;

use kjinja_engine::World;
use kjinja_engine::workspace::{Failure, Result, WorldView, paths};

/// A file keeps its mode. A link, a pipe or a device is written through.
pub fn write_file(disk: &WorldView, path: &str, content: &str) -> Result<()> {
    let absolute = disk.absolute(path);
    let path = Path::new(&absolute);
    let present = fs::metadata(path).ok();
    let written = match &present {
        // Opening it anew would empty the file behind a `>>`.
        Some(present) if let Some(mut stream) = standard_stream(present) => stream.write_all(content.as_bytes()),
        Some(present) if is_stream(present) => fs::write(path, content),
        _ => {
            refuse_escape(disk, &absolute)?;
            if path.is_symlink() || present.as_ref().is_some_and(has_other_names) {
                fs::write(path, content)
            } else {
                replace(path, content.as_bytes())
            }
        }
    };
    written.map_err(|error| Failure::io("write", paths::shorten(&absolute, &disk.folder), &error))
}

/// A pull request can put a link at any name in the project, so such a link must stay among the project's files.
pub(super) fn refuse_escape(disk: &WorldView, path: &str) -> Result<()> {
    let project = disk.project_around(&disk.folder);
    let links = Path::new(path).ancestors().filter(|ancestor| ancestor.is_symlink());
    for link in links.filter_map(Path::to_str) {
        if !paths::is_within(&disk.real_path(paths::parent(link)), &project) {
            continue;
        }
        let target = final_target(disk, link);
        if !paths::is_within(&target, &project) || is_gits(paths::shorten(&target, &project)) {
            let shown = paths::shorten(link, &disk.folder);
            return Err(Failure::new(format!("`{shown}` is a link to `{target}`, which is no file of the project"))
                .help("if kjinja should write there, name that path itself"));
        }
    }
    Ok(())
}

/// Whether a path leads into a repository's own folder, where a file can be a hook or hold a token.
pub(super) fn is_gits(path: &str) -> bool {
    path.split('/').any(|name| name.eq_ignore_ascii_case(".git"))
}

/// Where a link ends, also if nothing is there yet.
fn final_target(disk: &WorldView, link: &str) -> String {
    const MOST_LINKS: usize = 40;
    let mut path = disk.real_path(link);
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        // The system resolves each link before a `..` that follows it, so the text is not tidied first.
        let next = Path::new(paths::parent(&path)).join(target);
        path = disk.real_path(&next.to_string_lossy());
    }
    path
}

/// An interruption leaves the old content or the new, never a part.
pub(super) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let present = fs::metadata(path).ok().filter(Metadata::is_file);
    let mut draft = match tempfile::Builder::new().prefix(".kjinja-").make_in(folder, |draft| File::create_new(draft)) {
        // The file may be ours where its folder is not.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied && present.is_some() => {
            return fs::write(path, content);
        }
        draft => draft?,
    };
    if let Some(present) = present {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

/// The standard output or error, if it is this very file.
#[cfg(unix)]
fn standard_stream(file: &Metadata) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let streams = [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let is_same = |stream: &File| stream.metadata().is_ok_and(|own| own.dev() == file.dev() && own.ino() == file.ino());
    streams.into_iter().flatten().map(File::from).find(is_same)
}

#[cfg(unix)]
fn is_stream(file: &Metadata) -> bool {
    use std::os::unix::fs::FileTypeExt;

    file.file_type().is_fifo() || file.file_type().is_char_device()
}

/// Replacing it would part it from its hard links, or put a file where something else was.
#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    !file.is_file() || std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn standard_stream(_: &Metadata) -> Option<File> {
    None
}

#[cfg(not(unix))]
fn is_stream(file: &Metadata) -> bool {
    !file.is_file() && !file.is_dir()
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}
