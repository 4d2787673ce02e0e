//! A world whose root folder also appears below another name, so that a run can tell which paths move with it.

use std::io;

use kjinja_engine::workspace::WorldView;
use kjinja_engine::workspace::host_files::MOVED_ROOT;
use kjinja_engine::{EntryKind, World};

struct MovedWorld(WorldView);

pub fn moved(world: &WorldView) -> WorldView {
    WorldView::new(MovedWorld(world.clone()))
}

fn unmoved(path: &str) -> &str {
    match path.strip_prefix(MOVED_ROOT) {
        Some("") => "/",
        Some(rest) => rest,
        None => path,
    }
}

fn below_root(path: &str) -> String {
    format!("{MOVED_ROOT}{}", path.trim_end_matches('/'))
}

impl World for MovedWorld {
    fn working_dir(&self) -> String {
        below_root(&self.0.folder)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.0.kind(unmoved(path))
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.0.read(unmoved(path), limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(unmoved(path))
    }

    fn real_path(&self, path: &str) -> String {
        below_root(&self.0.real_path(unmoved(path)))
    }

    fn may_be_link(&self, path: &str) -> bool {
        self.0.may_be_link(unmoved(path))
    }

    fn env(&self, name: &str) -> Option<String> {
        self.0.env(name)
    }
}
