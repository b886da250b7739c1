//! One bounded store for whatever is made from bytes and can be made again.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};

use super::{Bytes, LayerId, Result, Span};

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
        size_of_val(self.as_slice())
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
    get_by_id(span.id(), variant, make)
}

pub(super) fn get_by_id<T: Weigh + Any + Send + Sync>(
    id: LayerId,
    variant: u64,
    make: impl FnOnce() -> Result<T>,
) -> Result<Arc<T>> {
    static STORE: LazyLock<Store<(LayerId, u64, TypeId)>> =
        LazyLock::new(|| Store::with_share_for_favourites(CAPACITY_BYTES, FAVOURITES_SHARE));
    STORE.get((id, variant, TypeId::of::<T>()), make)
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

impl<K: Clone + Eq + std::hash::Hash> Store<K> {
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
        if let Some(found) = self.0.get(&key).and_then(|(value, _)| value.downcast().ok()) {
            return Ok(found);
        }
        let made = Arc::new(make()?);
        let weighed: Weighed = (made.clone(), made.weight() as u64 + ENTRY_OVERHEAD);
        let Ok((kept, _)) = self.0.get_or_insert_with(&key, || Ok::<_, Infallible>(weighed));
        Ok(kept.downcast().unwrap_or(made))
    }
}
