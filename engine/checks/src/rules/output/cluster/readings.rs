//! Keeps what Kubernetes would say of a file for as long as the session keeps its parsed text.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use kjinja_core::source::Files;
use kjinja_products::document::Document;
use kjinja_products::kubernetes::{self, Destination, KubernetesReading, Release};
use rustc_hash::FxHashMap;

/// The documents' address, the version, and whether they are applied.
type ReadingKey = (usize, Release, bool);

/// The weak reference keeps the address from being used again.
type KnownReading = (Weak<Vec<Document>>, KubernetesReading);

#[derive(Default)]
struct KnownReadings(RefCell<FxHashMap<ReadingKey, KnownReading>>);

/// `destination` must have definitions that nothing has asked yet.
pub(super) fn read(documents: &Rc<Vec<Document>>, destination: Destination<'_>, files: &Files) -> KubernetesReading {
    let known = files.kept::<KnownReadings>();
    let mut readings = known.0.borrow_mut();
    let key = (Rc::as_ptr(documents).addr(), destination.release, destination.is_applied);
    if let Some((_, reading)) = readings.get(&key) {
        return reading.clone();
    }
    let reading = kubernetes::read(documents, destination);
    if !destination.definitions.were_asked() {
        if readings.len() == readings.capacity() {
            readings.retain(|_, (documents, _)| documents.strong_count() > 0);
        }
        readings.insert(key, (Rc::downgrade(documents), reading.clone()));
    }
    reading
}
