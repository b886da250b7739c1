//! One bounded store for whatever is made from bytes and can be made again.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock, Once};

use foldhash::HashSet;
use foldhash::quality::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use super::{Bytes, Layer, LayerId, Result, Span};

const CAPACITY_BYTES: usize = 56 << 20;
/// What a key and the bookkeeping add to a value.
const ENTRY_BYTES: usize = 256;

/// Roughly how much memory a value keeps alive.
pub trait Weigh {
    fn weight(&self) -> usize;
}

impl Weigh for Bytes {
    fn weight(&self) -> usize {
        self.len()
    }
}

impl<T: Copy> Weigh for Vec<T> {
    fn weight(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

/// The `T` made from `span`, calling `make` if it is not at hand.
///
/// `variant` tells apart several `T` made from one span, such as the blocks of a compressed image.
pub fn get<T: Weigh + Any + Send + Sync>(
    span: &Span,
    variant: u64,
    make: impl FnOnce() -> Result<T>,
) -> Result<Arc<T>> {
    SHARED.get(Key::of::<T>(span, variant), make)
}

/// A variant for [`get`] that stands for all of `recipe`.
pub fn variant(recipe: impl Hash) -> u64 {
    // Seeded anew in each process, so that no file can be made to hold two things that are taken for one.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(recipe)
}

/// What [`get`] would give without making it.
pub fn find<T: Any + Send + Sync>(span: &Span, variant: u64) -> Option<Arc<T>> {
    SHARED.find(&Key::of::<T>(span, variant))
}

/// The bytes of a whole file.
pub(super) fn of_file(file: LayerId, read: impl FnOnce() -> Result<Bytes>) -> Result<Arc<Bytes>> {
    SHARED.get(Key { file, bytes: file, variant: 0, made: TypeId::of::<Bytes>() }, read)
}

/// Frees whatever was made from these files.
pub fn forget<'a>(files: impl IntoIterator<Item = &'a Layer>) {
    let files: HashSet<LayerId> = files.into_iter().map(Layer::root_id).collect();
    if !files.is_empty() {
        SHARED.retain(|key| !files.contains(&key.file));
    }
}

/// Gives the system the memory that has been freed. The allocator would keep it for some seconds, and for
/// good in an idle process.
pub fn release_freed_memory() {
    // Or else only whole huge pages are returned, and few are wholly free.
    const SMALLEST_KIB: std::ffi::c_long = 64;
    static SET: Once = Once::new();
    SET.call_once(|| mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_KIB));
    mimalloc::collect(true);
}

static SHARED: LazyLock<Store<Key>> = LazyLock::new(|| Store::new(CAPACITY_BYTES));

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    file: LayerId,
    bytes: LayerId,
    variant: u64,
    made: TypeId,
}

impl Key {
    fn of<T: Any>(span: &Span, variant: u64) -> Self {
        Self { file: span.layer.root_id(), bytes: span.id(), variant, made: TypeId::of::<T>() }
    }
}

/// A cache that holds at most so many bytes, and lets go of what was used longest ago.
///
/// A policy that favours what is used again would hold something else after each pass over the same files,
/// and so let the process grow from one pass to the next.
pub struct Store<K> {
    capacity_bytes: usize,
    held: Mutex<Held<K>>,
}

struct Held<K> {
    values: LruCache<K, Weighed, foldhash::fast::RandomState>,
    bytes: usize,
}

struct Weighed {
    value: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

impl<K: Clone + Eq + Hash> Store<K> {
    pub fn new(capacity_bytes: usize) -> Self {
        let values = LruCache::unbounded_with_hasher(Default::default());
        Self { capacity_bytes, held: Mutex::new(Held { values, bytes: 0 }) }
    }

    /// No lock is held while `make` runs, since it may use the store. Of two threads that both run it, the
    /// later gets the earlier's value.
    pub fn get<T: Weigh + Any + Send + Sync>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if let Some(found) = self.find(&key) {
            return Ok(found);
        }
        let made = Arc::new(make()?);
        let earlier = self.offer(key, Weighed { value: made.clone(), bytes: made.weight() + ENTRY_BYTES });
        Ok(earlier.and_then(|value| value.downcast().ok()).unwrap_or(made))
    }

    pub fn retain(&self, is_wanted: impl Fn(&K) -> bool) {
        let mut held = self.held.lock();
        let keys: Vec<K> =
            held.values.iter().map(|(key, _)| key).filter(|key| !is_wanted(key)).cloned().collect();
        let unwanted: Vec<Weighed> = keys.iter().filter_map(|key| held.values.pop(key)).collect();
        held.bytes -= unwanted.iter().map(|it| it.bytes).sum::<usize>();
        // Other threads need not wait while the values are freed.
        drop(held);
    }

    fn find<T: Any + Send + Sync>(&self, key: &K) -> Option<Arc<T>> {
        let found = self.held.lock().values.get(key)?.value.clone();
        found.downcast().ok()
    }

    /// Keeps a value that fits, or gives the one that the key has already.
    fn offer(&self, key: K, new: Weighed) -> Option<Arc<dyn Any + Send + Sync>> {
        let room = self.capacity_bytes.checked_sub(new.bytes)?;
        // Declared first, so that they are freed once the lock is released.
        let mut evicted = Vec::new();
        let mut held = self.held.lock();
        if let Some(earlier) = held.values.get(&key) {
            return Some(earlier.value.clone());
        }
        while held.bytes > room
            && let Some((_, oldest)) = held.values.pop_lru()
        {
            held.bytes -= oldest.bytes;
            evicted.push(oldest);
        }
        held.bytes += new.bytes;
        held.values.put(key, new);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(store: &Store<char>, key: char, len: usize) {
        store.get(key, || Ok(vec![0u8; len - ENTRY_BYTES])).unwrap();
    }

    fn keys(store: &Store<char>) -> String {
        store.held.lock().values.iter().map(|(key, _)| key).collect()
    }

    #[test]
    fn what_was_used_longest_ago_makes_room() {
        let store = Store::new(3000);
        "abca".chars().for_each(|key| fill(&store, key, 1000));
        fill(&store, 'd', 1500);
        assert_eq!(keys(&store), "da");
        fill(&store, 'e', 3001);
        assert_eq!(keys(&store), "da");
        store.retain(|key| *key == 'a');
        fill(&store, 'f', 2000);
        assert_eq!(keys(&store), "fa");
    }

    #[test]
    fn forgetting_a_file_frees_what_was_made_inside_it_and_no_more() {
        let [closed, open] = ["closed", "open"].map(|name| Layer::of_bytes(name, vec![0; 8]));
        let inside = closed.span(2, 4).to_layer("member");
        let [gone, kept] =
            [&inside, &open].map(|it| Arc::downgrade(&get(&it.all(), 0, || Ok(vec![1u8])).unwrap()));
        forget([&closed]);
        assert!(gone.upgrade().is_none() && kept.upgrade().is_some());
    }
}
