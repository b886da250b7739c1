//! What this thread has lately got from a cache. Most look-ups repeat one of those, and cores that all took
//! the store's lock for them would spend their time passing it to and fro.

use std::any::Any;
use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::Slot;

const ENTRIES: usize = 1024;
/// Then the store is asked again, and so learns that the value is still in use.
const USES: u8 = 32;

/// It keeps no value alive, so the store's budget holds.
struct Entry {
    slot: Slot,
    value: Weak<dyn Any + Send + Sync>,
    uses_left: u8,
}

thread_local! {
    static RECENT: RefCell<Vec<Option<Entry>>> = RefCell::new((0..ENTRIES).map(|_| None).collect());
}

fn position(slot: &Slot) -> usize {
    slot.fingerprint as usize % ENTRIES
}

pub fn find<T: Any + Send + Sync>(slot: &Slot) -> Option<Arc<T>> {
    let found = RECENT.with_borrow_mut(|recent| {
        let entry = recent[position(slot)].as_mut().filter(|entry| entry.slot == *slot)?;
        entry.uses_left = entry.uses_left.checked_sub(1)?;
        entry.value.upgrade()
    });
    found?.downcast().ok()
}

pub fn remember<T: Any + Send + Sync>(slot: Slot, value: &Arc<T>) {
    let entry = Entry { slot, value: Arc::<T>::downgrade(value), uses_left: USES };
    RECENT.with_borrow_mut(|recent| recent[position(&slot)] = Some(entry));
}
