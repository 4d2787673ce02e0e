//! `--watch`: runs a command again when something that it looked at changes.
//!
//! It polls just those paths, so it ignores the command's own output and works on any file system.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use kjinja_engine::text::printable;
use kjinja_engine::workspace::{Failure, Result, Verdict, paths};

use crate::world::Disk;
use crate::{Context, sessions};

const INTERVAL: Duration = Duration::from_millis(200);

/// What a run learned from a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Interest {
    Presence,
    Content,
}

#[derive(PartialEq)]
enum PathVersion {
    Absent,
    Present,
    Version(Option<SystemTime>, u64),
}

impl PathVersion {
    fn of(path: &str, interest: Interest) -> Self {
        match (fs::metadata(path), interest) {
            (Err(_), _) => Self::Absent,
            (Ok(_), Interest::Presence) => Self::Present,
            (Ok(metadata), Interest::Content) => Self::Version(metadata.modified().ok(), metadata.len()),
        }
    }
}

/// Each path that a run looked at, as it was before the first look.
#[derive(Default)]
pub struct Watchlist(Mutex<HashMap<(String, Interest), PathVersion>>);

impl Watchlist {
    pub fn add(&self, path: &str, interest: Interest) {
        self.stamps().entry((path.to_owned(), interest)).or_insert_with(|| PathVersion::of(path, interest));
    }

    fn stamps(&self) -> MutexGuard<'_, HashMap<(String, Interest), PathVersion>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn paths_named(&self, name: &str) -> Vec<String> {
        let ending = format!("/{name}");
        self.stamps().keys().map(|(path, _)| path).filter(|path| path.ends_with(&ending)).cloned().collect()
    }

    /// The paths that are no longer as they were. Each is told once.
    pub fn take_changed(&self) -> Vec<String> {
        let mut stamps = self.stamps();
        let changed = stamps.extract_if(|(path, interest), stamp| PathVersion::of(path, *interest) != *stamp);
        changed.map(|((path, _), _)| path).collect()
    }

    fn wait_for_change(&self) -> String {
        loop {
            thread::sleep(INTERVAL);
            let changed = self.take_changed();
            changed.iter().for_each(|path| sessions::forget(path));
            // A file says more than the folder that changed with it.
            if let Some(path) = changed.into_iter().max() {
                return path;
            }
        }
    }
}

/// Ends only when the user interrupts it.
pub fn repeat(mut context: Context, command: impl Fn(&Context) -> Result<Verdict>) -> Result<Verdict> {
    let watchlist = Arc::new(Watchlist::default());
    context.disk = Disk::open(Some(watchlist.clone()))?;
    loop {
        context.console.conclude(command(&context));
        if watchlist.stamps().is_empty() {
            return Err(Failure::new("this command read no file, so there is nothing to watch"));
        }
        context.console.tell("\nWatching for changes. Press Ctrl-C to stop.\n");
        let changed = watchlist.wait_for_change();
        context.console.tell(&format!("\n{} changed\n\n", printable(paths::shorten(&changed, &context.disk.folder))));
    }
}
