//! What a session keeps of its world between runs: which paths exist, the files' text, and all that is built from it.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{EntryKind, File, Listing, World, path};

/// One value for each type.
#[derive(Default)]
pub(super) struct Shelf(RefCell<FxHashMap<TypeId, Rc<dyn Any>>>);

impl Shelf {
    pub fn get<T: Any>(&self) -> Option<Rc<T>> {
        self.0.borrow().get(&TypeId::of::<T>())?.clone().downcast().ok()
    }

    pub fn put<T: Any>(&self, value: T) -> Rc<T> {
        let value = Rc::new(value);
        self.0.borrow_mut().insert(TypeId::of::<T>(), value.clone());
        value
    }
}

pub(super) struct CachedFile {
    pub file: Rc<File>,
    /// Where the first byte stands that is not UTF-8.
    pub odd_byte: Option<usize>,
    pub parsed: Shelf,
}

/// A folder's listing, which answers for all its entries, and for those that it lacks.
pub(super) struct ListedFolder {
    pub entries: FxHashMap<String, Option<EntryKind>>,
    /// The names with capitals, in lower case.
    folded: FxHashSet<String>,
}

impl ListedFolder {
    fn new(listing: Listing) -> Self {
        let has_capitals = |name: &&String| name.bytes().any(|byte| byte.is_ascii_uppercase());
        let folded = listing.iter().map(|(name, _)| name).filter(has_capitals).map(|name| name.to_ascii_lowercase());
        Self { folded: folded.collect(), entries: listing.into_iter().collect() }
    }

    /// What a name stands for, unless only the world can tell: it is a link, or the disk may know it in another spelling.
    fn plain_kind(&self, name: &str) -> Option<Option<EntryKind>> {
        if let Some(kind) = self.entries.get(name) {
            return kind.map(Some);
        }
        let has_one_spelling = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        (has_one_spelling && !self.folded.contains(name)).then_some(None)
    }
}

#[derive(Default)]
pub struct FileCache {
    folders: RefCell<FxHashMap<String, Option<Rc<ListedFolder>>>>,
    /// Of the paths for which no listing answers, as is the next.
    kinds: RefCell<FxHashMap<String, Option<EntryKind>>>,
    links: RefCell<FxHashMap<String, bool>>,
    pub(super) real_paths: RefCell<FxHashMap<String, String>>,
    pub(super) files: RefCell<FxHashMap<String, Rc<CachedFile>>>,
    pub(super) kept: Shelf,
    pub(super) changes: Cell<u64>,
}

impl FileCache {
    pub fn forget(&self, path: &str) {
        self.changes.set(self.changes.get() + 1);
        self.folders.borrow_mut().clear();
        self.kinds.borrow_mut().clear();
        self.links.borrow_mut().clear();
        self.real_paths.borrow_mut().clear();
        self.files.borrow_mut().retain(|kept, _| !path::is_within(kept, path));
    }
}

/// A world behind its cache.
#[derive(Clone, Copy)]
pub(super) struct CachedWorld<'a> {
    pub world: &'a dyn World,
    pub cache: &'a FileCache,
    /// Only it and the folders below it are listed: any other may be huge.
    pub working_dir: &'a str,
}

impl CachedWorld<'_> {
    pub fn listed(self, folder: &str) -> Option<Rc<ListedFolder>> {
        if let Some(listed) = self.cache.folders.borrow().get(folder) {
            return listed.clone();
        }
        let mut listing = None;
        if path::is_within(folder, self.working_dir) && folder.len() <= path::LONGEST {
            let is_absent = folder != self.working_dir && self.plain_kind(folder) == Some(None);
            listing = if is_absent { Some(Listing::new()) } else { self.world.listing(folder) };
        }
        let listed = listing.map(|listing| Rc::new(ListedFolder::new(listing)));
        self.cache.folders.borrow_mut().insert(folder.to_owned(), listed.clone());
        listed
    }

    fn plain_kind(self, path: &str) -> Option<Option<EntryKind>> {
        let name = path::file_name(path);
        if matches!(name, "" | "." | "..") {
            return None;
        }
        self.listed(path::parent(path))?.plain_kind(name)
    }

    /// It may take an executable for a plain file.
    pub fn kind(self, path: &str) -> Option<EntryKind> {
        self.plain_kind(path).unwrap_or_else(|| asked_once(&self.cache.kinds, path, || self.world.kind(path)))
    }

    pub fn may_be_link(self, path: &str) -> bool {
        self.plain_kind(path).is_none() && asked_once(&self.cache.links, path, || self.world.may_be_link(path))
    }
}

fn asked_once<T: Copy>(answers: &RefCell<FxHashMap<String, T>>, path: &str, ask: impl FnOnce() -> T) -> T {
    if let Some(&answer) = answers.borrow().get(path) {
        return answer;
    }
    let answer = ask();
    answers.borrow_mut().insert(path.to_owned(), answer);
    answer
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    /// A disk that ignores case, with a link from `/project/linked` to `/project/Roles`.
    #[derive(Default)]
    struct Disk {
        asked: RefCell<Vec<String>>,
    }

    impl World for Disk {
        fn working_dir(&self) -> String {
            "/project".into()
        }

        fn kind(&self, path: &str) -> Option<EntryKind> {
            self.asked.borrow_mut().push(path.to_owned());
            match path.to_lowercase().replace("linked", "roles").as_str() {
                "/project" | "/project/roles" => Some(EntryKind::Folder),
                "/project/site.yml" | "/project/roles/a.yml" | "/etc/hosts" => Some(EntryKind::File),
                _ => None,
            }
        }

        fn listing(&self, path: &str) -> Option<Listing> {
            let entries = match path.to_lowercase().as_str() {
                "/project" => {
                    vec![("site.yml", Some(EntryKind::File)), ("Roles", Some(EntryKind::Folder)), ("linked", None)]
                }
                "/project/roles" | "/project/linked" => vec![("a.yml", Some(EntryKind::File))],
                other => panic!("{other} is absent, or outside the project"),
            };
            Some(entries.into_iter().map(|(name, kind)| (name.to_owned(), kind)).collect())
        }

        fn read(&self, _: &str, _: usize) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::Unsupported.into())
        }

        fn list(&self, _: &str) -> io::Result<Vec<String>> {
            Err(io::ErrorKind::Unsupported.into())
        }
    }

    #[test]
    fn a_listing_answers_as_the_disk_would_and_leaves_it_links_and_other_spellings() {
        let (disk, cache) = (Disk::default(), FileCache::default());
        let cached = CachedWorld { world: &disk, cache: &cache, working_dir: "/project" };
        let answered =
            ["/project/site.yml", "/project/Roles", "/project/none", "/project/none/a", "/project/linked/a.yml"];
        let left_to_the_disk = ["/project/SITE.yml", "/project/roles", "/project/linked", "/etc/hosts"];
        for path in answered.iter().chain(&left_to_the_disk) {
            assert_eq!(cached.kind(path), Disk::default().kind(path), "{path}");
        }
        assert_eq!(*disk.asked.borrow(), left_to_the_disk);
        assert!(cached.may_be_link("/project/linked") && !cached.may_be_link("/project/site.yml"));
    }
}
