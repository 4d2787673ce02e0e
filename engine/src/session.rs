//! Runs requests against one world.

use std::rc::Rc;

use kjinja_checks::job::Job;
use kjinja_checks::rules::refusal;
use kjinja_checks::secrets::Releasable;
use kjinja_core::source::{Budget, FileCache, Files, World, path};

use crate::{Refusal, Report, Request, TaskRun};

/// Runs requests against one [`World`], and keeps what it has parsed between them.
///
/// A session stays on one thread; give each thread its own, with a stack of [`Session::STACK_SIZE`].
#[derive(Clone)]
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

    /// A session that shares what this one has parsed. Its world must have the same files.
    #[doc(hidden)]
    pub fn with_world(&self, world: impl World + 'static) -> Self {
        Self { world: Rc::new(world), cache: self.cache.clone() }
    }

    /// Tells the session that a file or folder has changed, appeared or gone.
    pub fn forget(&self, path: &str) {
        self.cache.forget(&path::join(&self.world.working_dir(), path));
    }

    /// Runs the request, going on past each failure, and reports all that it finds.
    pub fn test(&self, request: &Request) -> Result<Report, Refusal> {
        let mut report = self.run(request, Job::test)?;
        report.merge_findings();
        Ok(report)
    }

    /// Runs the request exactly as Ansible would, and hands over each task that ran or failed as it ends.
    pub fn trace(&self, request: &Request, each: &mut dyn FnMut(TaskRun)) -> Result<Report, Refusal> {
        let files = self.files(request);
        let mut withheld = None;
        let mut hand_over = |task: TaskRun| match if request.show_secrets { Ok(task) } else { task.release(&files) } {
            Ok(task) => each(task),
            Err(error) => withheld = Some(error),
        };
        let report = Job::new(&files, request).and_then(|job| job.trace(&mut hand_over));
        released(withheld.map_or(report, Err), &files)
    }

    pub(crate) fn run<T: Releasable>(
        &self,
        request: &Request,
        work: impl FnOnce(&Job) -> kjinja_core::source::Result<T>,
    ) -> Result<T, Refusal> {
        let files = self.files(request);
        released(Job::new(&files, request).and_then(|job| work(&job)), &files)
    }

    fn files(&self, request: &Request) -> Rc<Files> {
        let budget = Rc::new(Budget::new(request.limits.clone()));
        Rc::new(Files::new(self.world.clone(), self.cache.clone(), budget))
    }
}

/// Every result and every refusal leaves the engine here.
fn released<T: Releasable>(outcome: kjinja_core::source::Result<T>, files: &Files) -> Result<T, Refusal> {
    let error = match outcome.and_then(|result| result.release(files)) {
        Ok(result) => return Ok(result),
        Err(error) => error,
    };
    Err(refusal(&error, files).release(files).unwrap_or_else(|withheld| refusal(&withheld, files)))
}
