//! Following the ids by which assets refer to each other.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use crate::bytes::cache::{self, Key};
use crate::bytes::{Address, Reader, Result, Span};
use crate::formats::Place;

/// The assets of one archive or folder, by the ids of its game.
pub trait Lookup: Any + Send + Sync {
    type Id: Copy;
    type Item;

    fn get(&self, id: Self::Id) -> Option<&Self::Item>;

    /// The address of the item's node, from the top of the archive or folder.
    fn path(item: &Self::Item) -> impl Display;
}

/// A catalog, and the node that its paths count from. Cheap to clone.
pub struct Resolver<C> {
    pub catalog: Arc<C>,
    pub top: Address,
    anchor: Span,
    /// Of `top`, since one node can be reached by several spellings of its address.
    spelling: u64,
}

impl<C> Clone for Resolver<C> {
    fn clone(&self) -> Self {
        Self { catalog: self.catalog.clone(), top: self.top.clone(), anchor: self.anchor.clone(), ..*self }
    }
}

impl<C: Lookup> Resolver<C> {
    pub fn new(catalog: Arc<C>, top: &dyn Place) -> Self {
        // Unlike its anchor, the start of a file is the same whatever has been edited.
        let anchor = top.bytes().map_or_else(|| top.anchor(), |bytes| bytes.span(0, 0));
        Self { catalog, top: top.address().clone(), anchor, spelling: cache::fingerprint(top.address()) }
    }

    /// That of `place` itself.
    pub fn of(place: &dyn Place) -> Option<Self> {
        Some(*place.identity().content.resolver(place)?.downcast().ok()?)
    }

    /// That of `place`, or of the nearest node around it that has one.
    pub fn around(place: &dyn Place) -> Option<Self> {
        std::iter::once(place).chain(outwards(place)).find_map(Self::of)
    }

    pub fn get(&self, id: C::Id) -> Option<&C::Item> {
        self.catalog.get(id)
    }

    pub fn address(&self, item: &C::Item) -> Address {
        self.top.join(C::path(item))
    }

    /// Makes the field that was read last a link to the asset, if there is one.
    #[inline]
    pub fn link(&self, r: &mut Reader, id: C::Id) -> Option<&C::Item> {
        self.get(id).inspect(|item| _ = r.last().link(|| self.address(item)))
    }

    /// Something made from several of the assets. It may hold their addresses, and outlasts their edits, so
    /// the key or the value must tell which bytes it was made from.
    pub fn cached<K: Key>(&self, key: K, make: impl FnOnce() -> Result<K::Value>) -> Result<Arc<K::Value>> {
        self.anchor.cached(&Below { spelling: self.spelling, key }, make)
    }
}

#[derive(Hash)]
struct Below<K> {
    spelling: u64,
    key: K,
}

impl<K: Key> Key for Below<K> {
    type Value = K::Value;
}

/// The folders and archives around a place, nearest first.
pub fn outwards(place: &dyn Place) -> impl Iterator<Item = &dyn Place> {
    std::iter::successors(place.outer(), |outer| outer.outer())
}
