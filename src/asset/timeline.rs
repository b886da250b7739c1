//! Lanes of equal slots over time, such as the sectors of a real-time file.

use std::ops::Range;

use super::{Raster, Sound, Table, Traced};
use crate::bytes::Address;
use crate::bytes::cache::Weigh;

#[derive(Clone)]
pub struct Timeline {
    /// What a slot is called: `sector`.
    pub unit: &'static str,
    pub slots_per_second: f32,
    pub lanes: Vec<Lane>,
    /// The lane of each slot.
    pub slots: Vec<u16>,
    pub marks: Vec<Mark>,
    pub stretches: Vec<Stretch>,
    /// By slot.
    pub source: Traced,
    /// Shown with the lanes, and exported as CSV: a census, or one row for each stretch.
    pub table: Table,
    /// Pictures and sound that play together.
    pub raster: Option<Raster>,
    pub sound: Option<Sound>,
}

#[derive(Clone, Debug)]
pub struct Lane {
    pub name: String,
    pub link: Option<Address>,
}

impl Lane {
    /// The name of the lane of slots that hold nothing.
    pub const EMPTY: &str = "empty";
}

/// A flag on one slot. Marks of one name share a symbol.
#[derive(Clone, Debug)]
pub struct Mark {
    pub name: &'static str,
    pub slot: usize,
}

/// A named run of slots.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub name: String,
    pub slots: Range<usize>,
    pub link: Option<Address>,
    /// The row of the table that describes it.
    pub row: Option<usize>,
}

impl Weigh for Timeline {
    fn weight(&self) -> usize {
        let media =
            self.raster.as_ref().map_or(0, Weigh::weight) + self.sound.as_ref().map_or(0, Weigh::weight);
        self.slots.weight() + size_of_val(self.marks.as_slice()) + self.table.weight() + media
    }
}
