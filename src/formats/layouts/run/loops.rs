//! `for` and `if`, the one loop of the keys.

use super::failure::Outcome;
use super::heap::{Item, Slot};
use super::{Machine, Scope};
use crate::formats::layouts::datum::{Datum, StructId};
use crate::formats::layouts::program::Loop;

/// Is given the names of one round, and its index in each array.
type Visit<'v> = dyn FnMut(&mut Machine, &Scope, &[usize]) -> Outcome<()> + 'v;

fn scope<'a>(this: StructId, locals: &'a [Item], indices: &[usize]) -> Scope<'a> {
    Scope { this, index: indices.last().copied(), locals }
}

impl Machine<'_> {
    pub fn for_each(&mut self, each: &Loop, this: StructId, visit: &mut Visit) -> Outcome<()> {
        self.rounds(each, this, &mut Vec::new(), &mut Vec::new(), visit)
    }

    fn rounds(
        &mut self,
        each: &Loop,
        this: StructId,
        locals: &mut Vec<Item>,
        indices: &mut Vec<usize>,
        visit: &mut Visit,
    ) -> Outcome<()> {
        let names = scope(this, locals, indices);
        let Some(array) = each.arrays.get(locals.len()) else {
            let is_wanted = each.condition.map_or(Ok(true), |condition| self.holds(condition, &names))?;
            return if is_wanted { visit(self, &names, indices) } else { Ok(()) };
        };
        let array = self.evaluate(*array, &names)?;
        if array.is_absent() {
            return Ok(());
        }
        self.each_element(&array, usize::MAX, |machine, index, slot| {
            locals.push(slot.usable()?.clone());
            indices.push(index);
            let outcome = machine.rounds(each, this, locals, indices, visit);
            locals.pop();
            indices.pop();
            outcome
        })
    }

    /// Visits at most `most` elements. What is read meanwhile may be forgotten after each.
    pub fn each_element(
        &mut self,
        array: &Datum,
        most: usize,
        mut visit: impl FnMut(&mut Self, usize, &Slot) -> Outcome<()>,
    ) -> Outcome<()> {
        let len = self.len_of(array)?.min(most);
        self.repeat(len, |this, index| {
            let slot = this.element(array, index);
            visit(this, index, &slot)
        })
    }

    /// What one round reads may be forgotten before the next.
    pub fn repeat(
        &mut self,
        count: usize,
        mut round: impl FnMut(&mut Self, usize) -> Outcome<()>,
    ) -> Outcome<()> {
        let mark = self.heap.mark();
        (0..count).try_for_each(|index| {
            self.heap.tidy(&mark);
            self.spend(1)?;
            round(self, index)
        })
    }

    /// Runs one round of a loop again.
    pub fn round<T>(
        &mut self,
        each: &Loop,
        this: StructId,
        indices: &[usize],
        work: impl FnOnce(&mut Self, &Scope) -> Outcome<T>,
    ) -> Outcome<T> {
        let mut locals = Vec::new();
        for (array, index) in each.arrays.iter().zip(indices) {
            let array = self.evaluate(*array, &scope(this, &locals, &indices[..locals.len()]))?;
            let slot =
                if *index < self.len_of(&array)? { self.element(&array, *index) } else { Slot::Unread };
            locals.push(slot.usable()?.clone());
        }
        work(self, &scope(this, &locals, indices))
    }
}
