//! Lets the runs on one thread share what they have parsed.

use std::cell::RefCell;

use kjinja_engine::Session;
use kjinja_engine::workspace::WorldView;

thread_local! {
    /// The session of the last run, and the files that it has read from.
    static LAST: RefCell<Option<(WorldView, Session)>> = const { RefCell::new(None) };
}

/// A session that goes on from this thread's last one, if that had the same files.
pub fn session_for(world: WorldView) -> Session {
    let last = LAST.take().filter(|(earlier, _)| earlier.has_same_files_as(&world));
    let (files, session) = last.unwrap_or_else(|| {
        let mut files = world.clone();
        // It would keep a progress line alive.
        files.on_task = None;
        (files.clone(), Session::new(files))
    });
    let next = session.with_world(world);
    LAST.set(Some((files, session)));
    next
}

/// Tells this thread's session that a path has changed.
pub fn forget(path: &str) {
    LAST.with_borrow(|last| last.iter().for_each(|(_, session)| session.forget(path)));
}

/// For the end of the program, which would otherwise free all that was parsed, piece by piece.
pub fn abandon() {
    std::mem::forget(LAST.take());
}
