//! Hands the remembered values of one trial on to the next.
//!
//! That is sound only between runs that keep a journal: they remember no value that hangs on more than its reads.

use super::memo::KeptResults;
use super::readings::SharedReadings;
use super::{KnownLayers, Store};

#[derive(Default)]
pub(crate) struct Legacy {
    results: KeptResults,
    shared: SharedReadings,
    layers: KnownLayers,
    size: u64,
    /// The counts that the shared readings go by.
    changes: u64,
    page: u64,
}

impl Store {
    /// Has the run keep a journal, and start from what the last one remembered.
    pub fn inherit(&self, legacy: Legacy) {
        self.journal.keep();
        self.memory.results.replace(legacy.results);
        self.memory.readings.shared.replace(legacy.shared);
        self.known_layers.replace(legacy.layers);
        self.memory.size.set(legacy.size);
        self.memory.sharing.skip_changes(legacy.changes);
        self.journal.page.set(legacy.page);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Each run must come upon its secrets itself, to learn what to hide.
        let may_hand_on = self.journal.is_kept() && self.project.files().secrets.is_empty();
        if let Some(replays) = self.replays.as_ref().filter(|_| may_hand_on) {
            replays.legacy.replace(Legacy {
                results: self.memory.results.take(),
                shared: self.memory.readings.shared.take(),
                layers: self.known_layers.take(),
                size: self.memory.size.get(),
                changes: self.memory.sharing.changes(),
                page: self.journal.page.get(),
            });
        }
    }
}
