//! Bounded stores for whatever is made from bytes and can be made again. Each library owns its own.

mod recent;

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use foldhash::quality::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use super::{Bytes, Layer, LayerId, Result, Span};

/// What a key and the bookkeeping add to a value.
const ENTRY_BYTES: usize = 256;

/// Roughly how much memory a value keeps alive.
pub trait Weigh {
    fn weight(&self) -> usize {
        size_of_val(self)
    }
}

impl<T: Weigh> Weigh for Option<Arc<T>> {
    fn weight(&self) -> usize {
        self.as_deref().map_or(0, T::weight)
    }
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

/// Says what is made from some bytes. It holds everything besides the bytes that the result depends on.
pub trait Key: Hash + 'static {
    type Value: Weigh + Any + Send + Sync;
    const POOL: Pool = Pool::General;
    /// False if the value depends on the stored bytes alone, and so outlasts an edit of what they unpack to.
    const READS_INNER_LAYERS: bool = true;
}

/// Declares a [`Key`] and what it gives: `key!(struct MeshOf(LayerId) => Mesh)`.
macro_rules! key {
    ($visibility:vis struct $name:ident $(($($part:ty),*))? => $value:ty) => {
        #[derive(Hash)]
        $visibility struct $name $(($(pub $part),*))?;

        impl $crate::bytes::cache::Key for $name {
            type Value = $value;
        }
    };
}

pub(crate) use key;

/// The key of a `T` that depends on nothing but the bytes.
pub struct OfType<T>(PhantomData<T>);

impl<T> OfType<T> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<T> Hash for OfType<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T: Weigh + Any + Send + Sync> Key for OfType<T> {
    type Value = T;
}

/// Values in different pools never push each other out.
#[derive(Clone, Copy)]
pub enum Pool {
    General,
    /// Pages of large files, which a long scan goes through.
    Pages,
    /// Decompressed blocks of disc images, likewise.
    Blocks,
    /// The block tables of disc images. That of a DVD takes tens of megabytes.
    Tables,
    /// Open readers of the `nod` crate, each of which keeps up to 128 MiB.
    Readers,
    /// Large decompressed members. These lie in a temporary file.
    Spilled,
}

impl Pool {
    const ALL: [Self; 6] =
        [Self::General, Self::Pages, Self::Blocks, Self::Tables, Self::Readers, Self::Spilled];

    pub const fn capacity_bytes(self) -> usize {
        let mib = match self {
            Self::General => 56,
            Self::Pages => 1,
            Self::Blocks => 16,
            Self::Tables => 128,
            Self::Readers => 320,
            Self::Spilled => 256,
        };
        mib << 20
    }
}

/// Stands for a value and its type.
pub fn fingerprint<T: Hash + 'static>(value: &T) -> u64 {
    hash((TypeId::of::<T>(), value))
}

pub(super) fn hash(value: impl Hash) -> u64 {
    // The seed differs in each process, so nobody can make a file in which two things get one hash.
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    HASHER.hash_one(value)
}

/// Clones share everything. Every layer reaches the cache of the library that opened its file.
#[derive(Clone)]
pub struct Cache(Arc<[Store<Slot>; Pool::ALL.len()]>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    file: LayerId,
    /// Of the bytes and the key.
    fingerprint: u64,
}

impl Default for Cache {
    fn default() -> Self {
        Self(Arc::new(Pool::ALL.map(|pool| Store::new(pool.capacity_bytes()))))
    }
}

impl Cache {
    /// `bytes` identifies what the value is made from, within `file`.
    pub(super) fn get<K: Key>(
        &self,
        file: LayerId,
        bytes: impl Hash,
        key: &K,
        make: impl FnOnce() -> Result<K::Value>,
    ) -> Result<Arc<K::Value>> {
        let fingerprint = hash((bytes, TypeId::of::<K>(), key));
        let slot = Slot { file, fingerprint };
        if let Some(value) = recent::find(&slot) {
            return Ok(value);
        }
        self.0[K::POOL as usize].get(slot, make).inspect(|value| recent::remember(slot, value))
    }

    /// Frees whatever was made from these files.
    pub fn forget<'a>(&self, files: impl IntoIterator<Item = &'a Layer>) {
        let files: HashSet<LayerId> = files.into_iter().map(Layer::root_id).collect();
        self.0.iter().for_each(|store| store.retain(|slot, _| !files.contains(&slot.file)));
    }

    /// Frees everything, and keeps nothing from now on. Values hold layers, and layers hold their cache, so
    /// without this it would never be freed.
    pub fn close(&self) {
        for store in self.0.iter() {
            store.held.lock().capacity_bytes = 0;
            store.retain(|_, _| false);
        }
    }
}

impl Span {
    /// What `key` makes of these bytes, calling `make` if it is not at hand.
    pub fn cached<K: Key>(&self, key: &K, make: impl FnOnce() -> Result<K::Value>) -> Result<Arc<K::Value>> {
        match self.layer.cache() {
            Some(cache) => {
                cache.get(self.layer.root_id(), (self, self.version(K::READS_INNER_LAYERS)), key, make)
            }
            None => make().map(Arc::new),
        }
    }
}

/// A cache that holds at most so many bytes, and lets go of what was used longest ago.
///
/// A policy that favours what is used again would hold something else after each pass over the same files,
/// and so let the process grow from one pass to the next.
pub struct Store<K> {
    held: Mutex<Held<K>>,
}

struct Held<K> {
    capacity_bytes: usize,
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
        Self { held: Mutex::new(Held { capacity_bytes, values, bytes: 0 }) }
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

    pub fn retain(&self, is_wanted: impl Fn(&K, &dyn Any) -> bool) {
        let mut held = self.held.lock();
        let keys: Vec<K> = held
            .values
            .iter()
            .filter(|(key, it)| !is_wanted(key, &*it.value))
            .map(|(key, _)| key.clone())
            .collect();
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
        // Declared first, so that they are freed once the lock is released.
        let mut evicted = Vec::new();
        let mut held = self.held.lock();
        let room = held.capacity_bytes.checked_sub(new.bytes)?;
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
        store.retain(|key, _| *key == 'a');
        fill(&store, 'f', 2000);
        assert_eq!(keys(&store), "fa");
    }

    #[derive(Hash)]
    struct Copied(u8);

    impl Key for Copied {
        type Value = Vec<u8>;
    }

    #[test]
    fn forgetting_a_file_frees_what_was_made_inside_it_and_no_more() {
        let cache = Cache::default();
        let [closed, open] = ["closed", "open"].map(|name| Layer::in_memory(name, vec![0; 8], &cache));
        let inside = closed.span(2, 4).to_layer("member");
        let keep = |layer: &Layer| Arc::downgrade(&layer.all().cached(&Copied(0), || Ok(vec![1])).unwrap());
        let [gone, kept] = [&inside, &open].map(keep);
        cache.forget([&closed]);
        assert!(gone.upgrade().is_none() && kept.upgrade().is_some());
        cache.close();
        assert!(kept.upgrade().is_none() && keep(&open).upgrade().is_none());
    }

    #[test]
    fn equal_bytes_under_two_names_share_a_value_and_two_keys_do_not() {
        let file = Layer::in_memory("file", vec![0; 8], &Cache::default());
        let get = |name, key, value| {
            file.span(2, 4).to_layer(name).all().cached(&Copied(key), || Ok(vec![value])).unwrap()[0]
        };
        assert_eq!([get("a", 0, 1), get("b", 0, 2), get("a", 1, 3)], [1, 1, 3]);
    }
}
