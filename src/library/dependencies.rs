//! What a document was made from, so that it is made again when any of that changes, and only then.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

/// Set once a file or folder on disk has been forgotten, to be read anew.
#[derive(Clone, Default)]
pub struct Staleness(Arc<AtomicBool>);

impl Staleness {
    pub fn mark(&self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// It is filled in as a format looks around.
#[derive(Default)]
pub struct Dependencies(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    on_disk: Vec<Staleness>,
    /// If the format asked what is open, how often that had changed by then.
    root_changes: Option<u64>,
}

impl Dependencies {
    /// A file that is stale already is left out, since decoding again would only reach it again.
    pub(super) fn add(&self, file: &Staleness) {
        let on_disk = &mut self.0.lock().on_disk;
        if !file.0.load(Ordering::SeqCst) && !on_disk.last().is_some_and(|last| Arc::ptr_eq(&last.0, &file.0))
        {
            on_disk.push(file.clone());
        }
    }

    pub(super) fn add_roots(&self, changes: &AtomicU64) {
        self.0.lock().root_changes.get_or_insert(changes.load(Ordering::SeqCst));
    }

    pub(super) fn has_stale_file(&self) -> bool {
        self.0.lock().on_disk.iter().any(|file| file.0.load(Ordering::SeqCst))
    }

    pub(super) fn has_other_roots(&self, changes: &AtomicU64) -> bool {
        self.0.lock().root_changes.is_some_and(|seen| seen != changes.load(Ordering::SeqCst))
    }
}
