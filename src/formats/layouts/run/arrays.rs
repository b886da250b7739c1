//! Repeated fields. Their elements are read to find where each starts, and then forgotten.

use std::ops::Range;
use std::slice;

use super::failure::{Failure, Outcome};
use super::heap::{Array, Item, Mark, Slot, Spot};
use super::{Machine, Scope};
use crate::formats::layouts::datum::{ArrayId, Datum, StreamId, Stretch, StructId};
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{Interest, Member, Repeat, Stored};

impl<'a> Machine<'a> {
    pub(super) fn read_array(
        &mut self,
        spot: Spot,
        stored: &'a Stored,
        repeat: Repeat,
        stream: StreamId,
        item: &mut Item,
    ) -> Outcome<()> {
        // Kaitai's runtimes take a negative count for none.
        let count = match repeat {
            Repeat::Count(count) => {
                self.integer(count, &Scope::of(spot.owner))?.clamp(0, u64::MAX.into()) as u64
            }
            Repeat::ToEnd | Repeat::Until(_) => u64::MAX,
        };
        let is_bits = self.member_at(spot).is_bits();
        let (id, start) = (self.heap.arrays.len(), self.heap.streams[stream].position);
        let fixed =
            stored.fixed.filter(|_| (is_bits || start % 8 == 0) && !matches!(repeat, Repeat::Until(_)));
        let room = (self.heap.streams[stream].extent.len * 8).saturating_sub(start);
        let (stride, len) = (fixed.map(|it| it.bits), fixed.map_or(0, |it| count.min(room / it.bits)));
        let end = start + len * stride.unwrap_or(0);
        let starts = Vec::new();
        self.heap.arrays.push(Array {
            spot,
            stream,
            len: len as usize,
            start,
            end,
            stride,
            starts,
            is_open: true,
        });
        self.heap.streams[stream].position = end;
        (item.datum, item.is_dense) = (Datum::Array(id), fixed.is_none_or(|it| it.is_dense));
        // An element may refer to those before it.
        let slot = self.heap.slot_of(spot);
        self.heap.slots[slot] = Slot::Read(item.clone());
        let outcome = self.read_elements(id, stored, repeat, count, &mut item.is_dense);
        let array = &mut self.heap.arrays[id];
        (array.end, array.is_open) = (self.heap.streams[stream].position, false);
        item.extent = self.array_extent(id);
        outcome
    }

    fn read_elements(
        &mut self,
        id: ArrayId,
        stored: &'a Stored,
        repeat: Repeat,
        count: u64,
        is_dense: &mut bool,
    ) -> Outcome<()> {
        let Array { spot, stream, len, stride, .. } = self.heap.arrays[id];
        let mut empty_elements = 0;
        for index in len..usize::try_from(count).unwrap_or(usize::MAX) {
            let start = self.heap.streams[stream].position;
            if matches!(repeat, Repeat::ToEnd) && self.heap.streams[stream].is_at_end() {
                break;
            }
            self.spend(1)?;
            if stride.is_none() {
                self.heap.arrays[id].starts.push(start);
                self.heap.starts += 1;
            }
            let (mark, spent) = (self.heap.mark(), self.spent);
            let touched_before = std::mem::replace(&mut self.touched, StructId::MAX);
            let (spot, mut item) = (Spot { index: Some(index), ..spot }, Item::default());
            let outcome = self.read_item(spot, stored, stream, &mut item);
            self.heap.arrays[id].len += usize::from(outcome.is_ok() || !item.datum.is_absent());
            *is_dense &= item.is_dense;
            let is_last = match (repeat, &outcome) {
                (Repeat::Until(condition), Ok(())) => {
                    // The condition may ask the array for this very element.
                    self.heap.keep(id, index, Slot::Read(item.clone()));
                    self.holds(
                        condition,
                        &Scope { this: spot.owner, index: spot.index, locals: slice::from_ref(&item) },
                    )
                }
                _ => Ok(false),
            };
            let must_stay = self.touched < mark.structs || self.was_costly(&mark, spent);
            self.touched = self.touched.min(touched_before);
            if outcome.is_err() || must_stay {
                let slot = self.settle(spot, item, outcome);
                self.heap.keep(id, index, slot.clone());
                slot.failure().map_or(Ok(()), |failure| Err(failure.clone()))?;
            } else {
                self.heap.rewind(&mark);
            }
            if is_last? {
                break;
            }
            empty_elements += u64::from(self.heap.streams[stream].position == start);
            limits::EMPTY_ELEMENTS.check(empty_elements)?;
        }
        Ok(())
    }

    /// Whether reading something again would take long, for the memory that keeping it takes.
    fn was_costly(&self, mark: &Mark, spent_before: u64) -> bool {
        self.spent.saturating_sub(spent_before) > 64 + 16 * (self.heap.slots.len() - mark.slots) as u64
    }

    fn array_element(&mut self, id: ArrayId, index: usize) -> Slot {
        let array = self.observe(id);
        let (spot, stream) = (Spot { index: Some(index), ..array.spot }, array.stream);
        let start =
            array.stride.map_or_else(|| array.starts[index], |bits| array.start + index as u64 * bits);
        if let Some(kept) = self.heap.kept.get(&(id, index)) {
            return kept.clone();
        }
        let member = self.member_at(spot);
        let Some(stored) = member.stored() else { return Slot::Unread };
        let (mark, spent, uses, mut item) = (self.heap.mark(), self.spent, self.uses.take(), Item::default());
        let before = std::mem::replace(&mut self.heap.streams[stream].position, start);
        let outcome = self.nested(1, |this| this.read_item(spot, stored, stream, &mut item));
        (self.heap.streams[stream].position, self.uses) = (before, uses);
        let is_worth_keeping =
            outcome.is_ok() && (member.interest == Interest::Places || self.was_costly(&mark, spent));
        let slot = self.settle(spot, item, outcome);
        if is_worth_keeping {
            self.heap.keep(id, index, slot.clone());
            self.touched = self.touched.min(spot.owner);
        }
        slot
    }

    fn observe(&mut self, id: ArrayId) -> &Array {
        let array = &self.heap.arrays[id];
        if array.is_open {
            self.touched = self.touched.min(array.spot.owner);
        }
        array
    }

    /// How many elements an array, a list or some bytes have.
    pub fn len_of(&mut self, datum: &Datum) -> Outcome<usize> {
        match datum {
            Datum::Array(id) => Ok(self.observe(*id).len),
            Datum::List(items) => Ok(items.len()),
            Datum::Bytes(blob) => Ok(blob.len() as usize),
            other => Err(Failure::in_expression(format!("{} has no elements", other.describe()))),
        }
    }

    /// `index` is less than [`Machine::len_of`].
    pub fn element(&mut self, datum: &Datum, index: usize) -> Slot {
        match datum {
            Datum::Array(id) => self.array_element(*id, index),
            Datum::List(items) => Slot::Read(items[index].clone().into()),
            Datum::Bytes(blob) => match self.byte(blob, index) {
                Ok(item) => Slot::Read(item),
                Err(failure) => Slot::Failed(Box::new((Item::default(), failure))),
            },
            _ => Slot::Unread,
        }
    }

    /// The struct and the member that an array belongs to.
    pub fn array_member(&self, id: ArrayId) -> (StructId, &'a Member) {
        let spot = self.heap.arrays[id].spot;
        (spot.owner, self.member_at(spot))
    }

    /// Whether its elements are whole bytes of one size. The last may have been cut short.
    pub fn has_stride(&self, id: ArrayId) -> bool {
        let Array { len, start, end, stride, .. } = self.heap.arrays[id];
        stride.is_some_and(|bits| bits % 8 == 0 && start % 8 == 0 && start + bits * len as u64 == end)
    }

    pub(super) fn array_extent(&self, id: ArrayId) -> Stretch {
        let array = &self.heap.arrays[id];
        self.heap.streams[array.stream].between(array.start, array.end)
    }

    /// The elements that may hold some of these bytes, which count from the array's first.
    pub fn elements_at(&self, id: ArrayId, bytes: Range<u64>) -> Range<usize> {
        let Array { len, start, stride, ref starts, .. } = self.heap.arrays[id];
        let [from, to] =
            [bytes.start, bytes.end].map(|offset| (start / 8).saturating_add(offset).saturating_mul(8));
        let started_before = |position: u64| match stride {
            Some(bits) => position.saturating_sub(start).div_ceil(bits) as usize,
            None => starts.partition_point(|start| *start < position),
        };
        let end = started_before(to).min(len);
        started_before(from).saturating_sub(1).min(end)..end
    }
}
