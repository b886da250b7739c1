//! Keeps what is made from several assets for as long as none of those has been edited.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use parking_lot::Mutex;

use super::container::form::Tag;
use crate::bytes::cache::{Key, Weigh};
use crate::bytes::{LayerId, Result};

/// An asset by type and index, and its content when it was read.
pub type Input = ((Tag, usize), LayerId);

thread_local! {
    /// What has been read so far for the value that this thread is making.
    static INPUTS: RefCell<Option<Vec<Input>>> = const { RefCell::new(None) };
}

/// Says that the value which is being made depends on these assets.
pub fn depend_on(inputs: &[Input]) {
    INPUTS.with_borrow_mut(|known| known.iter_mut().for_each(|known| known.extend(inputs)));
}

pub struct Made<V> {
    pub value: Arc<V>,
    pub inputs: Vec<Input>,
}

impl<V> Made<V> {
    pub fn by(make: impl FnOnce() -> Result<V>) -> Result<Self> {
        let outer = INPUTS.replace(Some(Vec::new()));
        let value = make();
        let mut inputs = INPUTS.replace(outer).unwrap_or_default();
        inputs.sort_unstable_by_key(|(asset, _)| *asset);
        inputs.dedup();
        // Whoever goes on without the value still depends on why it failed.
        let value = value.inspect_err(|_| depend_on(&inputs))?.into();
        Ok(Self { value, inputs })
    }
}

/// Two versions of a value, so that both sides of a comparison with the unedited game stay at hand.
pub struct Versions<V> {
    pub first: Made<V>,
    /// What the whole game held when the first was made. While that stands, its inputs need no check.
    pub contents: u64,
    pub latest: Mutex<Option<Arc<Made<V>>>>,
}

impl<V: Weigh> Weigh for Versions<V> {
    fn weight(&self) -> usize {
        self.first.value.weight() + self.first.inputs.weight()
    }
}

/// A key within a game whose assets lie as `arrangement` says.
#[derive(Hash)]
pub struct VersionsOf<K> {
    pub key: K,
    pub arrangement: u64,
}

impl<K: Key> Key for VersionsOf<K> {
    type Value = Versions<K::Value>;
}
