//! What has been read, in lists that can be cut back to an earlier length.

use foldhash::HashMap;

use super::failure::Failure;
use crate::bytes::{Bytes, Endian, Layer, Result, Span};
use crate::formats::layouts::datum::{ArrayId, Datum, LayerIndex, StreamId, Stretch, StructId};
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{Type, TypeId};

/// How much may pile up before it is dropped, to be read again if need be.
const SLACK_BYTES: u64 = 16 << 20;

/// A value, and how it is stored.
#[derive(Clone, Default)]
pub struct Item {
    pub datum: Datum,
    /// Empty for a computed value.
    pub extent: Stretch,
    /// Which case of its field's switch read it.
    pub case: u32,
    /// For a bit field, the bits of its first byte that come before it.
    pub first_bit: u8,
    /// Whether each of its bytes belongs to a field whose meaning is known.
    pub is_dense: bool,
}

impl From<Datum> for Item {
    fn from(datum: Datum) -> Self {
        Self { datum, is_dense: true, ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub enum Slot {
    #[default]
    Unread,
    /// A field that was passed over at this position of its struct's stream.
    Skipped(u64),
    /// An instance that is being evaluated.
    Busy,
    Read(Item),
    /// With as much as had been read.
    Failed(Box<(Item, Failure)>),
}

impl Slot {
    pub fn item(&self) -> Option<&Item> {
        match self {
            Self::Unread | Self::Skipped(_) | Self::Busy => None,
            Self::Read(item) => Some(item),
            Self::Failed(failed) => Some(&failed.0),
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Self::Failed(failed) = self { Some(&failed.1) } else { None }
    }

    pub fn has_value(&self) -> bool {
        self.item().is_some_and(|item| !item.datum.is_absent())
    }
}

/// A member of a struct, or one element of that member.
#[derive(Clone, Copy)]
pub struct Spot {
    pub owner: StructId,
    pub member: usize,
    pub index: Option<usize>,
}

pub struct Struct {
    pub ty: TypeId,
    pub first_slot: usize,
    pub stream: StreamId,
    /// The bytes that its fields lie in.
    pub extent: Stretch,
    pub spot: Option<Spot>,
    pub parent: Option<StructId>,
    pub root: Option<StructId>,
    pub endian: Option<Endian>,
    /// Where its type's [opening](Type::opening) lies in the stream, if that was passed over.
    pub opening: Option<u64>,
}

/// Positions count bits from the start of the stream.
pub struct Array {
    pub spot: Spot,
    pub stream: StreamId,
    pub len: usize,
    pub start: u64,
    pub end: u64,
    /// The size of every element, or else where each starts.
    pub stride: Option<u64>,
    pub starts: Vec<u64>,
    /// Whether elements are still being added.
    pub is_open: bool,
}

#[derive(Clone, Copy)]
pub struct Stream {
    pub extent: Stretch,
    /// In bits.
    pub position: u64,
}

/// Some bytes of a layer, in memory.
#[derive(Default)]
pub struct Page {
    pub layer: LayerIndex,
    pub start: u64,
    pub bytes: Bytes,
}

/// A change to something that was there before, which cutting back has to undo.
enum Change {
    /// With the position that the field was skipped at, if it is no instance.
    Slot(usize, Option<u64>),
    Element(ArrayId, usize),
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub structs: usize,
    pub slots: usize,
    arrays: usize,
    streams: usize,
    layers: usize,
    changes: usize,
    starts: u64,
    made_bytes: u64,
    data_bytes: u64,
}

#[derive(Default)]
pub struct Heap {
    pub structs: Vec<Struct>,
    pub slots: Vec<Slot>,
    pub arrays: Vec<Array>,
    pub streams: Vec<Stream>,
    pub layers: Vec<Layer>,
    /// The elements that are not read again.
    pub kept: HashMap<(ArrayId, usize), Slot>,
    changes: Vec<Change>,
    /// The page that was used last, and a few before it.
    pub page: Page,
    pub earlier_pages: Vec<Page>,
    /// The lengths of all the arrays' `starts`.
    pub starts: u64,
    pub made_bytes: u64,
    pub data_bytes: u64,
}

impl Heap {
    pub fn new(span: &Span) -> Self {
        let extent = Stretch { layer: 0, start: span.start, len: span.len };
        let (layers, streams) = (vec![span.layer.clone()], vec![Stream { extent, position: 0 }]);
        Self { layers, streams, data_bytes: span.len, ..Self::default() }
    }

    pub fn slot_of(&self, spot: Spot) -> usize {
        self.structs[spot.owner].first_slot + spot.member
    }

    /// Where a member lies in its struct's stream, if it was passed over and has not been read since.
    #[inline(always)]
    pub fn skipped_at(&self, id: StructId, ty: &Type, member: usize) -> Option<u64> {
        let own = &self.structs[id];
        match self.slots[own.first_slot + member] {
            Slot::Skipped(position) => Some(position),
            Slot::Unread => {
                Some(own.opening? + ty.opening.starts.get(member.checked_sub(ty.parameter_count)?)?)
            }
            _ => None,
        }
    }

    /// Says that this slot, which was left for later, is about to be filled.
    pub fn will_fill(&mut self, slot: usize, skipped: Option<u64>) {
        self.changes.push(Change::Slot(slot, skipped));
        self.slots[slot] = Slot::Busy;
    }

    pub fn keep(&mut self, array: ArrayId, index: usize, element: Slot) {
        self.kept.insert((array, index), element);
        self.changes.push(Change::Element(array, index));
    }

    pub fn check_limits(&self) -> Result<()> {
        limits::HELD_FIELDS.check((self.slots.len() + self.structs.len() + self.kept.len()) as u64)?;
        limits::ELEMENTS.check(self.starts)?;
        limits::MADE_BYTES.check(self.made_bytes)
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark {
            structs: self.structs.len(),
            slots: self.slots.len(),
            arrays: self.arrays.len(),
            streams: self.streams.len(),
            layers: self.layers.len(),
            changes: self.changes.len(),
            starts: self.starts,
            made_bytes: self.made_bytes,
            data_bytes: self.data_bytes,
        }
    }

    /// Forgets everything since `mark`. Arrays that are older must not have grown meanwhile.
    #[inline]
    pub fn rewind(&mut self, mark: &Mark) {
        while self.changes.len() > mark.changes {
            match self.changes.pop() {
                Some(Change::Slot(slot, skipped)) => {
                    self.slots[slot] = skipped.map_or(Slot::Unread, Slot::Skipped);
                }
                Some(Change::Element(array, index)) => drop(self.kept.remove(&(array, index))),
                None => {}
            }
        }
        self.structs.truncate(mark.structs);
        self.slots.truncate(mark.slots);
        self.arrays.truncate(mark.arrays);
        self.streams.truncate(mark.streams);
        if self.layers.len() > mark.layers {
            self.layers.truncate(mark.layers);
            self.earlier_pages.push(std::mem::take(&mut self.page));
            self.earlier_pages.retain(|page| page.layer < mark.layers && !page.bytes.is_empty());
        }
        (self.starts, self.made_bytes, self.data_bytes) = (mark.starts, mark.made_bytes, mark.data_bytes);
    }

    /// Rewinds only when much has piled up, so that what is used often is seldom read again.
    pub fn tidy(&mut self, mark: &Mark) {
        let held = self.slots.len() - mark.slots + self.structs.len() - mark.structs + self.changes.len()
            - mark.changes;
        let others = (self.starts - mark.starts) * 8 + self.made_bytes - mark.made_bytes;
        if (held * size_of::<Slot>()) as u64 + others > SLACK_BYTES {
            self.rewind(mark);
        }
    }

    pub fn shrink(&mut self, mark: &Mark) {
        self.rewind(mark);
        self.structs.shrink_to_fit();
        self.slots.shrink_to_fit();
        self.kept.shrink_to_fit();
        (self.page, self.earlier_pages) = Default::default();
    }
}
