//! The interpreter: reads bytes as a [`Program`] says, and evaluates its expressions.
//!
//! Everything that is read lies in one heap, which is used like a stack. An array keeps only where its
//! elements start, and reads one again when it is wanted, so a million records take 8 MB. Whoever keeps a
//! place between calls therefore keeps a [`Route`] to it, and not an index into the heap.

mod arrays;
mod evaluate;
mod failure;
mod heap;
mod loops;
mod methods;
mod process;
mod read;
mod routes;
mod streams;

use std::sync::Arc;

pub use failure::{Failure, Outcome};
pub use heap::{Item, Slot};
use parking_lot::Mutex;
pub use routes::Route;

use self::heap::{Heap, Mark, Page};
use super::datum::{Datum, Stretch, StructId};
use super::limits;
use super::program::{Program, Type, TypeId};
use crate::bytes::limits::Limit;
use crate::bytes::{Bytes, Problem, Span};
use crate::jobs::{Progress, may_take_long};

/// Steps between two looks at the limit and at whether the work is still wanted.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 12;

/// Some bytes, read as far as the root's `seq` goes.
pub struct Parse {
    pub program: Arc<Program>,
    /// What ended the reading early.
    pub failure: Option<Problem>,
    heap: Mutex<Heap>,
    /// Whatever is read later can be dropped again.
    base: Mark,
    steps: Option<Limit>,
}

impl Parse {
    pub fn new(program: &Arc<Program>, span: &Span, arguments: Vec<Datum>, progress: &Progress) -> Self {
        Self::read(program, Heap::new(span), arguments, None, progress)
    }

    /// Reads only a little, to see what the bytes are. `head` is their start, which is often enough.
    pub fn sample(program: &Arc<Program>, span: &Span, arguments: Vec<Datum>, head: Bytes) -> Self {
        let mut heap = Heap::new(span);
        heap.page = Page { layer: 0, start: span.start, bytes: head };
        Self::read(program, heap, arguments, Some(limits::MATCH_STEPS), &Progress::default())
    }

    /// Without a limit on `steps`, that depends on the size of the data.
    fn read(
        program: &Arc<Program>,
        mut heap: Heap,
        arguments: Vec<Datum>,
        steps: Option<Limit>,
        progress: &Progress,
    ) -> Self {
        let mut root = Item::default();
        let read = Machine::new(program, &mut heap, steps, progress).read_root(arguments, &mut root);
        let (failure, base) = (read.err().map(Failure::into_problem), heap.mark());
        Self { program: program.clone(), failure, heap: Mutex::new(heap), base, steps }
    }

    /// Indices into the heap hold only until `work` ends.
    pub fn with<T>(&self, progress: &Progress, work: impl FnOnce(&mut Machine) -> T) -> T {
        may_take_long();
        let mut heap = self.heap.lock();
        let mut machine = Machine::new(&self.program, &mut heap, self.steps, progress);
        let result = work(&mut machine);
        // An instance that failed only because this work was given up must not stay failed for the next.
        if machine.has_given_up {
            heap.rewind(&self.base);
        } else {
            heap.tidy(&self.base);
        }
        result
    }

    /// Gives up what can be read again, for a parse that is kept long and used seldom.
    pub fn shrink(&self) {
        self.heap.lock().shrink(&self.base);
    }
}

/// What the names in an expression stand for.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub this: StructId,
    pub index: Option<usize>,
    pub locals: &'a [Item],
}

impl Scope<'_> {
    pub fn of(this: StructId) -> Self {
        Self { this, index: None, locals: &[] }
    }
}

/// Some bytes that an expression has read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Use {
    pub bytes: Stretch,
    /// Whether they only chose an element or a branch.
    pub is_indirect: bool,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    heap: &'a mut Heap,
    progress: &'a Progress,
    steps: Option<Limit>,
    spent: u64,
    next_check: u64,
    has_given_up: bool,
    depth: u64,
    /// The oldest struct that has been changed, or seen in a state that will not last. An element that did
    /// either to a struct older than itself could not be read again with the same result.
    touched: StructId,
    uses: Option<Vec<Use>>,
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, heap: &'a mut Heap, steps: Option<Limit>, progress: &'a Progress) -> Self {
        Self {
            program,
            heap,
            progress,
            steps,
            spent: 0,
            next_check: 0,
            has_given_up: false,
            depth: 0,
            touched: 0,
            uses: None,
        }
    }

    pub fn type_of(&self, id: StructId) -> &'a Type {
        &self.program.types[self.heap.structs[id].ty]
    }

    pub fn type_id(&self, id: StructId) -> TypeId {
        self.heap.structs[id].ty
    }

    pub fn span(&self, stretch: Stretch) -> Span {
        self.heap.layers[stretch.layer].span(stretch.start, stretch.len)
    }

    /// The size of the data, with what has been unpacked of it.
    pub fn data_bytes(&self) -> u64 {
        self.heap.data_bytes
    }

    /// Starts the count of steps anew, for work that is limited in another way.
    pub fn forgive_steps(&mut self) {
        (self.spent, self.next_check) = (0, 0);
    }

    /// The bytes that `work` reads.
    pub fn trace(&mut self, work: impl FnOnce(&mut Self)) -> Vec<Use> {
        let outer = self.uses.replace(Vec::new());
        work(self);
        std::mem::replace(&mut self.uses, outer).unwrap_or_default()
    }

    #[inline]
    pub fn spend(&mut self, steps: u64) -> Outcome<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent < self.next_check { Ok(()) } else { self.check_steps() }
    }

    #[cold]
    fn check_steps(&mut self) -> Outcome<()> {
        let limit = self.steps.unwrap_or_else(|| limits::steps(self.data_bytes()));
        let is_wanted = self.progress.check().map_err(crate::bytes::Error::from);
        is_wanted
            .and(limit.check(self.spent))
            .and(self.heap.check_limits())
            .inspect_err(|_| self.has_given_up = true)?;
        self.next_check = self.spent + STEPS_BETWEEN_CHECKS;
        Ok(())
    }

    #[inline]
    fn nested<T>(&mut self, levels: u64, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.spend(1)?;
        if self.depth + levels > limits::DEPTH.max {
            return Err(limits::DEPTH.exceeded(self.depth + levels).into());
        }
        self.depth += levels;
        let result = work(self);
        self.depth -= levels;
        result
    }
}
