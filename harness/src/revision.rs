//! The disk as it would be with another git revision checked out, submodules included.
//!
//! What git ignores, such as installed collections and password files, belongs to no revision and stays as it is.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io;
use std::path::Path;

use gix::ObjectId;
use gix::object::tree::EntryKind as GitKind;
use kjinja_engine::workspace::{Failure, Result, WorldView, paths};
use kjinja_engine::{EntryKind, World};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

type GitResult<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

enum TreeEntry {
    Folder,
    /// Its repository is told by its position.
    File(EntryKind, usize, ObjectId),
    Link(String),
    /// Is read from the disk, with all below it.
    OnDisk,
}

struct RevisionWorld {
    disk: WorldView,
    root: String,
    repositories: Vec<gix::ThreadSafeRepository>,
    entries: BTreeMap<String, TreeEntry>,
}

/// `named` are files that come from the disk if the revision lacks them.
pub fn world_at<'a>(revision: &str, disk: &WorldView, named: impl Iterator<Item = &'a str>) -> Result<WorldView> {
    let mut world = RevisionWorld::open(revision, disk).map_err(|error| {
        Failure::new(format!("cannot read the revision `{revision}`: {error}"))
            .help("a shallow clone lacks other branches: fetch it first, or set `fetch-depth: 0` in GitHub Actions")
    })?;
    for path in named.map(|name| disk.absolute(name)) {
        if paths::is_within(&path, &world.root) && world.kind(&path).is_none() && disk.exists(&path) {
            world.take_from_disk(path);
        }
    }
    Ok(WorldView::new(world))
}

impl RevisionWorld {
    fn open(revision: &str, disk: &WorldView) -> GitResult<Self> {
        let repository = gix::discover(&disk.folder)?;
        let root = repository.workdir().and_then(Path::to_str).ok_or("the repository has no working tree")?;
        let root = disk.real_path(&disk.absolute(root));
        let tree = repository.rev_parse_single(revision)?.object()?.peel_to_tree()?.id;
        let mut world =
            Self { disk: disk.clone(), root: root.clone(), repositories: Vec::new(), entries: BTreeMap::new() };
        world.add_repository(&repository, tree, &root)?;
        Ok(world)
    }

    fn add_repository(&mut self, repository: &gix::Repository, tree: ObjectId, root: &str) -> GitResult<()> {
        let position = self.repositories.len();
        self.repositories.push(repository.clone().into_sync());
        let mut waiting = vec![(root.to_owned(), tree)];
        let mut folders = Vec::new();
        while let Some((folder, tree)) = waiting.pop() {
            for entry in repository.find_tree(tree)?.iter() {
                let entry = entry?;
                let name = entry.filename().to_string();
                // Git itself refuses to check such a name out.
                if name.contains('/') || matches!(name.as_str(), "" | "." | ".." | ".git") {
                    continue;
                }
                let (path, id) = (paths::join(&folder, &name), entry.object_id());
                let found = match entry.kind() {
                    GitKind::Blob => TreeEntry::File(EntryKind::File, position, id),
                    GitKind::BlobExecutable => TreeEntry::File(EntryKind::Executable, position, id),
                    GitKind::Link => TreeEntry::Link(String::from_utf8_lossy(&entry.object()?.data).into_owned()),
                    GitKind::Tree => {
                        waiting.push((path, id));
                        continue;
                    }
                    GitKind::Commit => {
                        self.add_submodule(repository, id, &path, root)?;
                        continue;
                    }
                };
                self.entries.insert(path, found);
            }
            self.entries.insert(folder.clone(), TreeEntry::Folder);
            folders.push(folder);
        }
        self.add_ignored(repository, root, folders)
    }

    fn add_submodule(&mut self, outer: &gix::Repository, commit: ObjectId, path: &str, root: &str) -> GitResult<()> {
        let name = paths::shorten(path, root);
        let kept = outer.common_dir().join("modules").join(name);
        let Ok(repository) = gix::open(path).or_else(|_| gix::open(kept)) else {
            // It was never checked out, so the working tree has an empty folder too.
            self.entries.insert(path.to_owned(), TreeEntry::Folder);
            return Ok(());
        };
        let found =
            repository.find_commit(commit).map_err(|_| format!("the submodule `{name}` lacks commit {commit}"))?;
        self.add_repository(&repository, found.tree_id()?.detach(), path)
    }

    /// `folders` are the revision's. Those that only the working tree has are searched too.
    fn add_ignored(&mut self, repository: &gix::Repository, root: &str, mut folders: Vec<String>) -> GitResult<()> {
        self.entries.insert(paths::join(root, ".git"), TreeEntry::OnDisk);
        if repository.workdir().is_none() {
            return Ok(());
        }
        let index = repository.index_or_empty()?;
        let mut rules = repository.excludes(&index, None, Default::default())?;
        while let Some(folder) = folders.pop() {
            for name in self.disk.list(&folder).unwrap_or_default() {
                let path = paths::join(&folder, &name);
                if self.entries.contains_key(&path) {
                    continue;
                }
                let is_folder = !self.disk.may_be_link(&path) && self.disk.kind(&path) == Some(EntryKind::Folder);
                let mode = is_folder.then_some(gix::index::entry::Mode::DIR);
                if rules.at_path(paths::shorten(&path, root), mode)?.is_excluded() {
                    self.take_from_disk(path);
                } else if is_folder && name != ".git" {
                    folders.push(path);
                }
            }
        }
        Ok(())
    }

    fn take_from_disk(&mut self, path: String) {
        let mut folder = paths::parent(&path);
        while paths::is_within(folder, &self.root) && !self.entries.contains_key(folder) {
            self.entries.insert(folder.to_owned(), TreeEntry::Folder);
            folder = paths::parent(folder);
        }
        self.entries.insert(path, TreeEntry::OnDisk);
    }

    /// The path without the revision's links, and what the revision has there. `None` if it has nothing.
    fn resolve(&self, path: &str) -> (String, Option<&TreeEntry>) {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if !paths::is_within(&path, &self.root) {
                return (path, Some(&TreeEntry::OnDisk));
            }
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            let mut steps = ends.filter_map(|end| Some((end, self.entries.get(&path[..end])?)));
            match steps.find(|(_, entry)| matches!(entry, TreeEntry::Link(_) | TreeEntry::OnDisk)) {
                Some((end, TreeEntry::Link(target))) => {
                    path = paths::join(paths::parent(&path[..end]), &format!("{target}{}", &path[end..]));
                }
                Some((_, on_disk)) => return (path, Some(on_disk)),
                None => {
                    let entry = self.entries.get(&path);
                    return (path, entry);
                }
            }
        }
        (path, None)
    }
}

impl World for RevisionWorld {
    fn working_dir(&self) -> String {
        self.disk.folder.clone()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        match self.resolve(path) {
            (path, Some(TreeEntry::OnDisk)) => self.disk.kind(&path),
            (_, Some(TreeEntry::File(kind, ..))) => Some(*kind),
            (_, entry) => entry.map(|_| EntryKind::Folder),
        }
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        match self.resolve(path) {
            (path, Some(TreeEntry::OnDisk)) => self.disk.read(&path, limit),
            (_, Some(TreeEntry::File(_, position, id))) => {
                let repository = self.repositories[*position].to_thread_local();
                let mut bytes = repository.find_blob(*id).map_err(io::Error::other)?.take_data();
                bytes.truncate(limit);
                Ok(bytes)
            }
            (_, Some(_)) => Err(io::ErrorKind::IsADirectory.into()),
            (_, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        match self.resolve(path) {
            (path, Some(TreeEntry::OnDisk)) => self.disk.list(&path),
            (path, Some(TreeEntry::Folder)) => {
                let prefix = format!("{}/", path.trim_end_matches('/'));
                let below = self.entries.range(prefix.clone()..).map_while(|(inner, _)| inner.strip_prefix(&prefix));
                let names: BTreeSet<_> = below.filter(|rest| !rest.contains('/')).collect();
                Ok(names.into_iter().map(str::to_owned).collect())
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn real_path(&self, path: &str) -> String {
        match self.resolve(path) {
            (path, Some(TreeEntry::OnDisk)) => self.disk.real_path(&path),
            (path, _) => path,
        }
    }

    fn is_writable_by_all(&self, folder: &str) -> bool {
        self.disk.is_writable_by_all(folder)
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }
}
