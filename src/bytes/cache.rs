//! One bounded store for whatever is made from bytes and can be made again.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use foldhash::quality::RandomState;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use super::{Bytes, Layer, LayerId, Result, Span};

const CAPACITY_BYTES: u64 = 56 << 20;
/// The rest is for newcomers, which would otherwise be gone before the next scene asks for them.
const FAVOURITES_SHARE: f64 = 0.35;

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

static SHARED: LazyLock<Store<Key>> =
    LazyLock::new(|| Store::with_share_for_favourites(CAPACITY_BYTES, FAVOURITES_SHARE));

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

type Weighed = (Arc<dyn Any + Send + Sync>, u64);

#[derive(Clone)]
struct ByWeight;

impl<K> Weighter<K, Weighed> for ByWeight {
    fn weight(&self, _: &K, value: &Weighed) -> u64 {
        value.1
    }
}

/// A cache that holds at most so many bytes.
pub struct Store<K>(Cache<K, Weighed, ByWeight>);

impl<K: Clone + Eq + Hash> Store<K> {
    pub fn new(capacity_bytes: u64) -> Self {
        Self::with_share_for_favourites(capacity_bytes, 0.97)
    }

    /// Values that were used again keep this share of the room. No value that is larger is kept.
    fn with_share_for_favourites(capacity_bytes: u64, share: f64) -> Self {
        // One shard, because a value has to fit in its shard.
        let options = OptionsBuilder::new()
            .shards(1)
            .hot_allocation(share)
            .estimated_items_capacity(4096)
            .weight_capacity(capacity_bytes)
            .build();
        #[expect(clippy::expect_used, reason = "building fails only without the two capacities")]
        let options = options.expect("both capacities are given");
        Self(Cache::with_options(
            options,
            ByWeight,
            DefaultHashBuilder::default(),
            DefaultLifecycle::default(),
        ))
    }

    /// No lock is held while `make` runs, since it may use the store. Of two threads that both run it, the
    /// later gets the earlier's value.
    pub fn get<T: Weigh + Any + Send + Sync>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        const ENTRY_OVERHEAD: u64 = 256;
        if let Some(found) = self.find(&key) {
            return Ok(found);
        }
        let made = Arc::new(make()?);
        let weighed: Weighed = (made.clone(), made.weight() as u64 + ENTRY_OVERHEAD);
        let Ok((kept, _)) = self.0.get_or_insert_with(&key, || Ok::<_, Infallible>(weighed));
        Ok(kept.downcast().unwrap_or(made))
    }

    fn find<T: Any + Send + Sync>(&self, key: &K) -> Option<Arc<T>> {
        self.0.get(key)?.0.downcast().ok()
    }

    pub fn retain(&self, is_wanted: impl Fn(&K) -> bool) {
        self.0.retain(|key, _| is_wanted(key));
    }
}
