//! Reads the world's files for a run: each once, and only where the user allowed.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cache::{CachedFile, CachedWorld, Shelf};
use super::{Budget, EntryKind, Error, ErrorKind, File, FileCache, OrderBy, Result, Secrets, Span, World, path};

/// A path and each folder above it.
fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    let all = std::iter::successors(Some(path), |folder| (*folder != "/").then(|| path::parent(folder)));
    all.take_while(|folder| !folder.is_empty())
}

/// A repository's own folder is no part of its project: CI keeps a token there. Playbooks do ask for the commit.
fn is_gits_own(path: &str, root: &str) -> bool {
    let below = path.get(root.trim_end_matches('/').len()..).unwrap_or_default();
    match below.split_once("/.git/") {
        Some((_, inside)) => inside != "HEAD" && !inside.starts_with("refs/"),
        None => below.ends_with("/.git"),
    }
}

/// All paths are absolute; [`Files::absolute`] makes them so.
pub struct Files {
    pub world: Rc<dyn World>,
    pub working_dir: String,
    pub budget: Rc<Budget>,
    /// What the run must not show.
    pub secrets: Secrets,
    cache: Rc<FileCache>,
    allowed: RefCell<Vec<String>>,
    verdicts: RefCell<FxHashMap<String, bool>>,
}

impl Files {
    /// Allows the project: its outermost git work tree, else the working directory.
    pub fn new(world: Rc<dyn World>, cache: Rc<FileCache>, budget: Rc<Budget>) -> Self {
        let working_dir = world.working_dir();
        let files = Self {
            world,
            working_dir,
            budget,
            secrets: Secrets::default(),
            cache,
            allowed: RefCell::default(),
            verdicts: RefCell::default(),
        };
        files.trust(files.work_tree_around(&files.working_dir).unwrap_or(&files.working_dir));
        files
    }

    fn cached_world(&self) -> CachedWorld<'_> {
        CachedWorld { world: &*self.world, cache: &self.cache, working_dir: &self.working_dir }
    }

    /// The outermost git work tree that holds a folder.
    fn work_tree_around<'a>(&self, folder: &'a str) -> Option<&'a str> {
        ancestors(folder).filter(|folder| self.exists(&path::join(folder, ".git"))).last()
    }

    /// Lets the run read a file or folder that the user named, unless a project's link chose what that name means.
    pub fn allow(&self, path: &str) {
        if !ancestors(path).any(|entry| self.leads_out_of_its_project(entry)) {
            self.trust(path);
        }
    }

    /// Lets the run read a file or folder, wherever its links lead.
    pub fn trust(&self, path: &str) {
        self.allowed.borrow_mut().push(self.real_path(path));
        self.verdicts.borrow_mut().clear();
    }

    /// Whether this is a link that a pull request could have made, to something that it could not.
    fn leads_out_of_its_project(&self, entry: &str) -> bool {
        if !self.cached_world().may_be_link(entry) {
            return false;
        }
        let folder = self.world.real_path(path::parent(entry));
        let working_dir = self.world.real_path(&self.working_dir);
        let project = self.work_tree_around(&folder).or(path::is_within(&folder, &working_dir).then_some(&working_dir));
        project.is_some_and(|project| !path::is_within(&self.world.real_path(entry), project))
    }

    /// As [`World::real_path`]. Inside the working directory, each folder on the way is resolved once.
    pub fn real_path(&self, path: &str) -> String {
        if let Some(real) = self.cache.real_paths.borrow().get(path) {
            return real.clone();
        }
        let name = path::file_name(path);
        let is_below = path.len() > self.working_dir.len() && path::is_within(path, &self.working_dir);
        let real = if is_below
            && path.len() <= path::LONGEST
            && !matches!(name, "" | "." | "..")
            && !self.cached_world().may_be_link(path)
        {
            path::join(&self.real_path(path::parent(path)), name)
        } else {
            self.world.real_path(path)
        };
        self.cache.real_paths.borrow_mut().insert(path.to_owned(), real.clone());
        real
    }

    pub fn is_allowed(&self, path: &str) -> bool {
        // A plain entry of an allowed folder is allowed, and asking so is far cheaper than resolving its whole path.
        let is_plain =
            !matches!(path::file_name(path), "" | "." | ".." | ".git") && !self.cached_world().may_be_link(path);
        (is_plain && self.leads_to_allowed(path::parent(path))) || self.leads_to_allowed(path)
    }

    fn leads_to_allowed(&self, path: &str) -> bool {
        if let Some(&verdict) = self.verdicts.borrow().get(path) {
            return verdict;
        }
        let real = self.real_path(path);
        let verdict =
            self.allowed.borrow().iter().any(|root| path::is_within(&real, root) && !is_gits_own(&real, root));
        self.verdicts.borrow_mut().insert(path.to_owned(), verdict);
        verdict
    }

    /// Fails with [`ErrorKind::Refused`] outside the allowed paths.
    pub fn check_allowed(&self, path: &str) -> Result<()> {
        if self.is_allowed(path) {
            return Ok(());
        }
        let mut real = self.world.real_path(path);
        // A run needs more of a collection than one file.
        if let Some((before, _)) = real.split_once("/ansible_collections/") {
            real = format!("{before}/ansible_collections");
        }
        Err(Error::new(
            ErrorKind::Refused,
            format!("`{}` lies outside the project, so it is not read", self.display(path)),
        )
        .help(format!("if you trust it, add `--allow-path {real}`")))
    }

    /// Resolves `~` and a relative path as a shell in the working directory would.
    pub fn absolute(&self, path: &str) -> String {
        self.resolve(&self.working_dir, path)
    }

    /// Resolves `~`, and a relative path against `base`.
    pub fn resolve(&self, base: &str, path: &str) -> String {
        let below_home = path.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with('/'));
        match below_home.and_then(|rest| Some((self.world.env("HOME")?, rest))) {
            Some((home, rest)) => path::join(&home, rest.trim_start_matches('/')),
            None if path.contains("..") => self.join_through_links(base, path),
            None => path::join(base, path),
        }
    }

    /// `..` after a link leads to the folder that holds the link's target.
    fn join_through_links(&self, base: &str, path: &str) -> String {
        let (mut reached, mut rest) = (base.to_owned(), path);
        let is_whole_part = |rest: &str, at: usize| {
            (at == 0 || rest[..at].ends_with('/')) && rest.as_bytes().get(at + 2).is_none_or(|next| *next == b'/')
        };
        while let Some(at) = memchr::memmem::find_iter(rest.as_bytes(), "..").find(|at| is_whole_part(rest, *at)) {
            reached = path::join(&reached, &rest[..at]);
            if self.is_folder(&reached) && self.cached_world().may_be_link(&reached) {
                reached = self.real_path(&reached);
            }
            reached.truncate(path::parent(&reached).len());
            rest = rest[at + 2..].trim_start_matches('/');
        }
        path::join(&reached, rest)
    }

    /// A path as reports show it: relative inside the working directory, else absolute.
    pub fn display(&self, path: &str) -> String {
        if path::is_within(path, &self.working_dir) { path::relative(path, &self.working_dir) } else { path.to_owned() }
    }

    /// It may take an executable for a plain file.
    pub fn kind(&self, path: &str) -> Option<EntryKind> {
        self.cached_world().kind(path)
    }

    pub fn is_executable(&self, path: &str) -> bool {
        self.world.kind(path) == Some(EntryKind::Executable)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.kind(path).is_some()
    }

    pub fn is_file(&self, path: &str) -> bool {
        matches!(self.kind(path), Some(EntryKind::File | EntryKind::Executable))
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.kind(path) == Some(EntryKind::Folder)
    }

    /// The names in a folder, sorted.
    pub fn list(&self, path: &str) -> Result<Vec<String>> {
        self.check_allowed(path)?;
        let mut names = match self.cached_world().listed(path).filter(|_| self.is_folder(path)) {
            Some(listed) => listed.entries.keys().cloned().collect(),
            None => self.world.list(path).map_err(|error| self.unreadable(path, &error))?,
        };
        names.order();
        Ok(names)
    }

    /// False if a folder certainly has no such name. Names are given in lower case.
    pub fn may_have_entry(&self, folder: &str, is_wanted: fn(&str) -> bool) -> bool {
        let listed = self.cached_world().listed(folder);
        listed.is_none_or(|listed| listed.entries.keys().any(|name| is_wanted(&name.to_ascii_lowercase())))
    }

    /// Every file below a folder, sorted. Hidden names and folders that links lead back into are left out.
    pub fn walk(&self, folder: &str) -> Result<Vec<String>> {
        let (mut found, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            if !seen.insert(self.real_path(&folder)) {
                continue;
            }
            for name in self.list(&folder)?.iter().rev().filter(|name| !name.starts_with('.')) {
                let entry = path::join(&folder, name);
                match self.kind(&entry) {
                    Some(EntryKind::Folder) if self.is_allowed(&entry) => pending.push(entry),
                    Some(EntryKind::Folder) | None => {}
                    Some(_) => found.push(entry),
                }
            }
        }
        found.order();
        Ok(found)
    }

    /// A file's text, exactly: a byte order mark is kept, since Ansible copies it into rendered files.
    pub fn read(&self, path: &str) -> Result<Rc<File>> {
        Ok(self.cached(path)?.file.clone())
    }

    /// Refuses a file with a byte that is not UTF-8, as Ansible does for YAML alone.
    pub fn check_utf8(&self, path: &str) -> Result<()> {
        let cached = self.cached(path)?;
        let Some(at) = cached.odd_byte else { return Ok(()) };
        let valid = File::new(path, &cached.file.text[..at]);
        Err(Error::new(ErrorKind::YamlSyntax, format!("`{}` is not UTF-8 text", self.display(path)))
            .at(Span::new(&valid, at..at))
            .help("save it as UTF-8, which is what Ansible reads"))
    }

    /// Parses a file once for each type `T`, for the whole session. `parse` must depend on the file alone.
    pub fn parsed<T: Any>(&self, path: &str, parse: impl FnOnce(&Rc<File>) -> Result<T>) -> Result<Rc<T>> {
        let cached = self.cached(path)?;
        match cached.parsed.get() {
            Some(kept) => Ok(kept),
            None => Ok(cached.parsed.put(parse(&cached.file)?)),
        }
    }

    /// The session's one value of a type, in which a run leaves work for the next. No change of a file clears it.
    pub fn kept<T: Any + Default>(&self) -> Rc<T> {
        self.cache.kept.get().unwrap_or_else(|| self.cache.kept.put(T::default()))
    }

    /// How often the session was told that a path has changed.
    pub fn changes(&self) -> u64 {
        self.cache.changes.get()
    }

    /// A file's bytes, which are not kept.
    pub fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        self.check_allowed(path)?;
        let limit = usize::try_from(self.budget.limits.file_size).unwrap_or(usize::MAX).saturating_add(1);
        let bytes = self.world.read(path, limit).map_err(|error| self.unreadable(path, &error))?;
        let start = || Span::whole(&File::new(path, ""));
        self.budget.file_size(bytes.len()).map_err(|error| error.at(start()))?;
        Ok(bytes)
    }

    fn cached(&self, path: &str) -> Result<Rc<CachedFile>> {
        self.check_allowed(path)?;
        if let Some(cached) = self.cache.files.borrow().get(path) {
            return Ok(cached.clone());
        }
        let bytes = self.read_bytes(path)?;
        let (file, odd_byte) = match std::str::from_utf8(&bytes) {
            Ok(text) => (File::new(path, text), None),
            Err(error) => (File::new(path, &String::from_utf8_lossy(&bytes)), Some(error.valid_up_to())),
        };
        let cached = Rc::new(CachedFile { file, odd_byte, parsed: Shelf::default() });
        self.cache.files.borrow_mut().insert(path.to_owned(), cached.clone());
        Ok(cached)
    }

    fn unreadable(&self, path: &str, error: &std::io::Error) -> Error {
        let reason = match self.kind(path) {
            None => "there is no such file".to_owned(),
            Some(EntryKind::Folder) if error.kind() != std::io::ErrorKind::PermissionDenied => {
                "it is a folder".to_owned()
            }
            Some(_) => error.kind().to_string(),
        };
        Error::new(ErrorKind::MissingFile, format!("cannot read `{}`: {reason}", self.display(path)))
    }

    /// Files for a unit test, in the working directory `/project`.
    pub fn for_test(files: &[(&str, &str)]) -> Self {
        let mut world = super::MemoryWorld::new("/project");
        for (path, text) in files {
            world.insert(path, *text);
        }
        Self::new(Rc::new(world), Rc::default(), Rc::default())
    }
}
