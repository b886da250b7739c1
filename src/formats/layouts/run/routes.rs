//! The way from the root to a value, which outlasts the value's place in the heap.

use smallvec::SmallVec;

use super::Machine;
use super::failure::{Failure, Outcome};
use super::heap::{Slot, Spot};
use crate::formats::layouts::datum::{Blob, Datum, Stretch, StructId};
use crate::formats::layouts::program::ROOT;

/// The number of a member at each struct, and an index at each array.
pub type Route = SmallVec<[usize; 6]>;

impl Machine<'_> {
    pub fn follow(&mut self, route: &[usize]) -> Outcome<Datum> {
        route.iter().try_fold(Datum::Struct(ROOT), |datum, step| {
            let slot = match datum {
                Datum::Struct(id) if *step < self.type_of(id).members.len() => self.slot(id, *step).clone(),
                _ if *step < self.len_of(&datum)? => self.element(&datum, *step),
                _ => Slot::Unread,
            };
            Ok(slot.item().ok_or_else(|| Failure::in_expression("this cannot be read again"))?.datum.clone())
        })
    }

    /// Outermost first.
    fn spots_to(&self, last: Option<Spot>) -> Vec<Spot> {
        let mut spots: Vec<Spot> =
            std::iter::successors(last, |spot| self.heap.structs[spot.owner].spot).collect();
        spots.reverse();
        spots
    }

    pub fn route_of(&self, id: StructId) -> Route {
        let spots = self.spots_to(self.heap.structs[id].spot).into_iter();
        spots.flat_map(|spot| std::iter::once(spot.member).chain(spot.index)).collect()
    }

    /// `frames[3].name`
    pub(super) fn path_of_spot(&self, spot: Spot) -> String {
        let segment = |spot: Spot| {
            let index = spot.index.map(|index| format!("[{index}]")).unwrap_or_default();
            format!("{}{index}", self.member_at(spot).name)
        };
        self.spots_to(Some(spot)).into_iter().map(segment).collect::<Vec<_>>().join(".")
    }

    pub fn path_of(&self, id: StructId) -> String {
        self.heap.structs[id].spot.map(|spot| self.path_of_spot(spot)).unwrap_or_default()
    }

    /// The bytes that a struct, an array or stored bytes take, after any `process`.
    pub fn extent_of(&self, datum: &Datum) -> Option<Stretch> {
        match datum {
            Datum::Struct(id) => Some(self.heap.structs[*id].extent),
            Datum::Array(id) => Some(self.array_extent(*id)),
            Datum::Bytes(Blob::Stored(stretch)) => Some(*stretch),
            Datum::Stream(id) => Some(self.heap.streams[*id].extent),
            _ => None,
        }
    }

    /// Equal for two structs or arrays that read the same bytes in the same way.
    pub fn fingerprint(&self, datum: &Datum) -> Option<u64> {
        let (owner, member) = match datum {
            Datum::Struct(id) => (*id, None),
            Datum::Array(id) => (self.heap.arrays[*id].spot.owner, Some(self.heap.arrays[*id].spot.member)),
            _ => return None,
        };
        let (own, span) = (&self.heap.structs[owner], self.span(self.extent_of(datum)?));
        let parameters = &self.heap.slots[own.first_slot..][..self.type_of(owner).parameter_count];
        let numbers: Vec<i128> =
            parameters.iter().filter_map(|it| it.item()?.datum.as_integer().ok()).collect();
        Some(crate::bytes::cache::fingerprint(&(own.ty, member, span.layer.id(), span.start, numbers)))
    }
}
