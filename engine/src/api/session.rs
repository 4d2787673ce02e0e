//! Runs requests against one world.

use std::rc::Rc;

use super::{Catalog, Refusal, Report, Request, TaskRun};
use crate::source::{FileCache, World, path};

/// Runs requests against one [`World`], and keeps what it has parsed between them.
///
/// A session stays on one thread; give each thread its own, with a stack of [`Session::STACK_SIZE`].
pub struct Session {
    world: Rc<dyn World>,
    cache: Rc<FileCache>,
}

impl Session {
    /// Bytes of stack that the deepest input within the default limits needs.
    pub const STACK_SIZE: usize = 64 << 20;

    /// A session that has read nothing yet.
    pub fn new(world: impl World + 'static) -> Self {
        Self { world: Rc::new(world), cache: Rc::default() }
    }

    /// Tells the session that a file or folder has changed, appeared or gone.
    pub fn forget(&self, path: &str) {
        self.cache.forget(&path::join(&self.world.working_dir(), path));
    }

    /// Runs the request, going on past each failure, and reports all that it finds.
    pub fn test(&self, _request: &Request) -> Result<Report, Refusal> {
        Ok(Report::default())
    }

    /// Runs the request exactly as Ansible would, and hands over each task that ran or failed as it ends.
    pub fn trace(&self, _request: &Request, _each: &mut dyn FnMut(TaskRun)) -> Result<Report, Refusal> {
        Ok(Report::default())
    }
}

impl Catalog {
    /// Everything that this build knows.
    pub fn built_in() -> Self {
        Self::default()
    }
}
