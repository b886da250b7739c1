//! Reading structs, their members, and single values.

use std::slice;

use super::failure::{Failure, Outcome};
use super::heap::{Item, Slot, Spot, Stream, Struct};
use super::{Machine, Scope};
use crate::bytes::{Error, Role, Scalar};
use crate::formats::layouts::datum::{Blob, Datum, StreamId, Stretch, StructId};
use crate::formats::layouts::encoding::Encoding;
use crate::formats::layouts::program::{
    Check, Code, ExprId, Form, Member, Parent, ROOT, Size, Source, Stored, Switch, Test, TypeId,
};

/// Reading a struct takes the stack of several operators.
const STRUCT_LEVELS: u64 = 3;

impl Spot {
    fn scope(self) -> Scope<'static> {
        Scope { this: self.owner, index: self.index, locals: &[] }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn member_at(&self, spot: Spot) -> &'a Member {
        &self.type_of(spot.owner).members[spot.member]
    }

    pub(super) fn read_root(&mut self, arguments: Vec<Datum>, item: &mut Item) -> Outcome<()> {
        let (extent, root) = (self.heap.streams[0].extent, Some(0));
        self.heap.structs.push(Struct {
            ty: ROOT,
            first_slot: 0,
            stream: 0,
            extent,
            spot: None,
            parent: None,
            root,
            endian: None,
            opening: None,
        });
        item.extent = extent;
        self.read_struct(0, arguments, item)
    }

    /// `item` is filled as far as the reading gets.
    #[inline]
    fn read_struct(&mut self, id: StructId, arguments: Vec<Datum>, item: &mut Item) -> Outcome<()> {
        let (ty, Struct { first_slot, stream, .. }) = (self.type_of(id), &self.heap.structs[id]);
        let (first_slot, stream) = (*first_slot, *stream);
        for datum in arguments {
            self.heap.slots.push(Slot::Read(datum.into()));
        }
        self.heap.slots.resize_with(first_slot + ty.members.len(), Slot::default);
        let opening = self.skip(stream, ty.opening.all.bits, false);
        self.heap.structs[id].opening = opening;
        let (skipped, mut is_dense) =
            opening.map_or((0, true), |_| (ty.opening.starts.len(), ty.opening.all.is_dense));
        item.datum = Datum::Struct(id);
        self.nested(STRUCT_LEVELS, |this| {
            this.spend(ty.members.len() as u64)?;
            if let Some(switch) = &ty.endian {
                let undecided = || Failure::new("layout.endian", "no case says which byte order this has");
                this.heap.structs[id].endian =
                    Some(*this.choose(switch, &Scope::of(id))?.ok_or_else(undecided)?.1);
            }
            for (member, declared) in (ty.parameter_count + skipped..).zip(&ty.seq()[skipped..]) {
                if declared.follows_bits {
                    this.take(stream, 0)?;
                }
                let skipped = declared
                    .skippable
                    .and_then(|it| Some((this.skip(stream, it.bits, declared.is_bits())?, it.is_dense)));
                let is_whole = match skipped {
                    Some((position, is_dense)) => {
                        this.heap.slots[first_slot + member] = Slot::Skipped(position);
                        is_dense
                    }
                    None => {
                        this.fill(Spot { owner: id, member, index: None }, declared, first_slot + member)?
                    }
                };
                is_dense &= is_whole && matches!(declared.role, Role::Known | Role::Guess);
            }
            item.is_dense = is_dense;
            Ok(())
        })
    }

    /// A member as it stands, once an instance has been evaluated or a skipped field read.
    #[inline]
    pub fn slot(&mut self, owner: StructId, member: usize) -> &Slot {
        let spot = Spot { owner, member, index: None };
        let slot = self.heap.slot_of(spot);
        let ty = self.type_of(owner);
        let skipped = self.heap.skipped_at(owner, ty, member);
        if skipped.is_some() || member >= ty.first_instance && matches!(self.heap.slots[slot], Slot::Unread) {
            self.fill_late(spot, slot, skipped);
        }
        &self.heap.slots[slot]
    }

    fn fill_late(&mut self, spot: Spot, slot: usize, skipped: Option<u64>) {
        self.heap.will_fill(slot, skipped);
        self.touched = self.touched.min(spot.owner);
        // What reading it needs is no part of the expression that happens to ask first.
        let (uses, stream) = (self.uses.take(), self.heap.structs[spot.owner].stream);
        let before = self.heap.streams[stream].position;
        self.heap.streams[stream].position = skipped.unwrap_or(before);
        _ = self.fill(spot, self.member_at(spot), slot);
        (self.heap.streams[stream].position, self.uses) = (before, uses);
    }

    /// Reads or computes a member into its slot, and says whether it is dense.
    #[inline]
    fn fill(&mut self, spot: Spot, member: &'a Member, slot: usize) -> Outcome<bool> {
        let mut item = Item::default();
        let outcome = self.read_member(spot, member, &mut item);
        let (is_dense, failure) = (item.is_dense, outcome.err());
        let Some(failure) = failure else {
            self.heap.slots[slot] = Slot::Read(item);
            return Ok(is_dense);
        };
        self.heap.slots[slot] = self.failed(spot, item, failure);
        self.heap.slots[slot].failure().map_or(Ok(false), |failure| Err(failure.clone()))
    }

    #[inline]
    pub(super) fn settle(&self, spot: Spot, item: Item, outcome: Outcome<()>) -> Slot {
        match outcome {
            Ok(()) => Slot::Read(item),
            Err(failure) => self.failed(spot, item, failure),
        }
    }

    #[cold]
    fn failed(&self, spot: Spot, mut item: Item, failure: Failure) -> Slot {
        if item.extent.len == 0 {
            item.extent =
                Stretch { len: 0, ..self.heap.streams[self.heap.structs[spot.owner].stream].rest() };
        }
        item.is_dense = false;
        let failure = failure.on_line(&self.member_at(spot).at).at(self.span(item.extent));
        Slot::Failed(Box::new((item, failure.in_field(|| self.path_of_spot(spot)))))
    }

    #[inline]
    fn read_member(&mut self, spot: Spot, member: &'a Member, item: &mut Item) -> Outcome<()> {
        let (scope, own_stream) = (spot.scope(), self.heap.structs[spot.owner].stream);
        if let Some(condition) = member.condition
            && !self.holds(condition, &scope)?
        {
            item.is_dense = true;
            return Ok(());
        }
        match &member.source {
            Source::Parameter(_) => Ok(()),
            Source::Value(value) => self.evaluate(*value, &scope).map(|datum| *item = datum.into()),
            Source::Stored(stored) if spot.member < self.type_of(spot.owner).first_instance => {
                self.read_stored(spot, stored, own_stream, item)
            }
            Source::Stored(stored) => self.read_elsewhere(spot, stored, own_stream, item),
        }
    }

    /// Reads an instance, and leaves its stream where it was.
    fn read_elsewhere(
        &mut self,
        spot: Spot,
        stored: &'a Stored,
        own: StreamId,
        item: &mut Item,
    ) -> Outcome<()> {
        let stream = match stored.stream.map(|stream| self.evaluate(stream, &spot.scope())).transpose()? {
            None => own,
            Some(Datum::Stream(stream)) => stream,
            Some(other) => return Err(Failure::in_expression(format!("`io` is {}", other.describe()))),
        };
        let Stream { extent, position: before } = self.heap.streams[stream];
        let position: Option<u64> =
            stored.position.map(|position| self.count(position, &spot.scope())).transpose()?;
        self.heap.streams[stream].position = position.map_or(before, |bytes| bytes.min(extent.len) * 8);
        let outcome = self.read_stored(spot, stored, stream, item);
        self.heap.streams[stream].position = before;
        outcome.map_err(|failure| match position.filter(|position| *position > extent.len) {
            Some(position) => Failure::new(
                "layout.position",
                format!("{position:#X} is past the stream's end at {:#X}", extent.len),
            ),
            None => failure,
        })
    }

    #[inline]
    fn read_stored(
        &mut self,
        spot: Spot,
        stored: &'a Stored,
        stream: StreamId,
        item: &mut Item,
    ) -> Outcome<()> {
        match stored.repeat {
            None => self.read_item(spot, stored, stream, item),
            Some(repeat) => self.read_array(spot, stored, repeat, stream, item),
        }
    }

    /// The position and the option of the case that applies.
    #[inline]
    pub fn choose<'s, T>(&mut self, switch: &'s Switch<T>, scope: &Scope) -> Outcome<Option<(usize, &'s T)>> {
        let Some(on) = switch.on else { return Ok(switch.options().enumerate().next()) };
        let on = match self.integer_at_hand(&self.program.expressions[on].code, scope) {
            Some(number) => Datum::Integer(number),
            None => self.evaluate(on, scope)?,
        };
        for (position, (value, option)) in switch.cases.iter().enumerate() {
            let applies = match value.map(|value| (value, &self.program.expressions[value].code)) {
                None => true,
                Some((_, Code::Constant(value))) => self.spend(1).and_then(|()| self.equal(&on, value))?,
                Some((value, _)) => self.evaluate(value, scope).and_then(|value| self.equal(&on, &value))?,
            };
            if applies {
                return Ok(Some((position, option)));
            }
        }
        Ok(None)
    }

    /// One value: a member that does not repeat, or an element of one that does.
    pub(super) fn read_item(
        &mut self,
        spot: Spot,
        stored: &'a Stored,
        stream: StreamId,
        item: &mut Item,
    ) -> Outcome<()> {
        let Some((case, form)) = self.choose(&stored.form, &spot.scope())? else {
            item.is_dense = true;
            return Ok(());
        };
        (item.case, item.is_dense) = (case as u32, stored.process.is_none());
        match form {
            &Form::Number { scalar, has_endian } => {
                item.extent = self.take(stream, scalar.size() as u64)?;
                item.datum = self.number(spot.owner, scalar, has_endian, item.extent)?;
            }
            &Form::Bits { count, endian, is_flag } => {
                let bits;
                (bits, item.extent, item.first_bit) = self.take_bits(stream, count, endian)?;
                item.datum = if is_flag { Datum::Bool(bits != 0) } else { Datum::Integer(bits.into()) };
            }
            Form::Bytes => {
                item.datum = Datum::Bytes(Blob::Stored(self.content(spot, stored, None, stream, item)?));
            }
            Form::Text { encoding, ends_at_zero } => {
                let zero = ends_at_zero.then(|| &[0; 2][..encoding.unit()]);
                let content = self.content(spot, stored, zero, stream, item)?;
                item.datum = self.decode(&Blob::Stored(content), encoding)?;
            }
            Form::Struct { id, arguments } => {
                self.read_child(spot, stored, (*id, arguments), stream, item)?;
            }
        }
        stored.checks.iter().try_for_each(|check| self.validate(spot, check, item))
    }

    #[inline(always)]
    pub(super) fn number(
        &mut self,
        owner: StructId,
        scalar: Scalar,
        has_endian: bool,
        bytes: Stretch,
    ) -> Outcome<Datum> {
        let scalar = if has_endian { scalar } else { self.in_order_of(owner, scalar)? };
        let stored = self.bytes(bytes)?;
        let float = || scalar.read(stored).and_then(|value| value.as_f64()).map(Datum::Float);
        Ok(scalar.read_integer(stored).map(Datum::Integer).or_else(float).unwrap_or_default())
    }

    pub fn in_order_of(&self, owner: StructId, scalar: Scalar) -> Outcome<Scalar> {
        let undecided = || Failure::new("layout.endian", "the byte order has not been decided here");
        Ok(scalar.with_endian(self.heap.structs[owner].endian.ok_or_else(undecided)?))
    }

    /// Takes the bytes of a field that has bounds, and gives them trimmed and processed.
    #[inline(always)]
    fn content(
        &mut self,
        spot: Spot,
        stored: &Stored,
        usual_terminator: Option<&[u8]>,
        stream: StreamId,
        item: &mut Item,
    ) -> Outcome<Stretch> {
        let size = match stored.bounds.size {
            None => None,
            Some(Size::Rest) => Some(self.heap.streams[stream].rest().len),
            Some(Size::Of(size)) => Some(self.count(size, &spot.scope())?),
        };
        let (terminator, content);
        terminator = stored.bounds.terminator.as_deref().or(usual_terminator);
        (item.extent, content) = self.delimit(stream, size, terminator, &stored.bounds)?;
        let Some(process) = &stored.process else { return Ok(content) };
        self.process(process, content, spot, &spot.scope())
    }

    fn read_child(
        &mut self,
        spot: Spot,
        stored: &Stored,
        (ty, arguments): (TypeId, &[ExprId]),
        outer: StreamId,
        item: &mut Item,
    ) -> Outcome<()> {
        let (scope, start) = (spot.scope(), self.heap.streams[outer].position);
        let substream =
            if stored.bounds.is_set() { Some(self.content(spot, stored, None, outer, item)?) } else { None };
        if let Some(extent) = substream {
            self.heap.streams.push(Stream { extent, position: 0 });
        }
        let stream = if substream.is_some() { self.heap.streams.len() - 1 } else { outer };
        let mut values = Vec::new();
        for argument in arguments {
            values.push(self.evaluate(*argument, &scope)?);
        }
        let top = self.program.types[ty].top;
        let is_local = top == self.type_of(spot.owner).top;
        let parent = match stored.parent {
            Parent::Owner => is_local.then_some(spot.owner),
            Parent::Nothing => None,
            Parent::Of(parent) => self.evaluate(parent, &scope)?.as_struct().ok(),
        };
        let (id, owner) = (self.heap.structs.len(), &self.heap.structs[spot.owner]);
        let root = if is_local { owner.root } else { (ty == top).then_some(id) };
        let extent = substream.unwrap_or_else(|| self.heap.streams[outer].between(start, start));
        let (first_slot, endian) = (self.heap.slots.len(), owner.endian);
        item.is_dense = false;
        self.heap.structs.push(Struct {
            ty,
            first_slot,
            stream,
            extent,
            spot: Some(spot),
            parent,
            root,
            endian,
            opening: None,
        });
        let outcome = self.read_struct(id, values, item);
        let read = self.heap.streams[stream];
        if substream.is_some() {
            item.is_dense &= extent == item.extent && read.rest().len == 0;
        } else {
            item.extent = read.between(start, read.position);
            self.heap.structs[id].extent = item.extent;
        }
        outcome
    }

    pub(super) fn decode(&mut self, blob: &Blob, encoding: &Encoding) -> Outcome<Datum> {
        if let Encoding::Unknown(name) = encoding {
            return Err(
                Error::unsupported("layout.encoding", format!("the encoding {name:?} is not known")).into()
            );
        }
        self.make(blob.len())?;
        let text = encoding.decode(self.load(blob)?).map(|text| Datum::Text(text.into()));
        text.ok_or_else(|| {
            Failure::new(
                "layout.text",
                format!("these bytes are not {}; ISO-8859-1 reads any", encoding.name()),
            )
        })
    }

    fn validate(&mut self, spot: Spot, check: &Check, item: &Item) -> Outcome<()> {
        // A rule may call the field by its name.
        if spot.index.is_none() {
            let slot = self.heap.slot_of(spot);
            self.heap.slots[slot] = Slot::Read(item.clone());
        }
        let scope = Scope { locals: slice::from_ref(item), ..spot.scope() };
        let holds = match &check.test {
            Test::Holds(condition) => self.holds(*condition, &scope)?,
            Test::AnyHolds(conditions) => conditions
                .iter()
                .try_fold(false, |held, it| Ok::<_, Failure>(held || self.holds(*it, &scope)?))?,
            Test::IsLabelled => {
                self.member_at(spot).labels.is_some_and(|it| self.label(it, &item.datum).is_some())
            }
        };
        if holds {
            return Ok(());
        }
        Err(Failure::new("layout.invalid", format!("{:.80} must {}", self.show(&item.datum)?, check.rule)))
    }
}
