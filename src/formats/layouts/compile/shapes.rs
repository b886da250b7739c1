//! What can be told of a type without any data: its size, and whether a walk has to look inside it.

use super::names;
use super::pending::Site;
use super::typing::{Checker, Shape, Typed, Typing, element_type, mistake};
use crate::bytes::Role;
use crate::formats::layouts::datum::Datum;
use crate::formats::layouts::limits;
use crate::formats::layouts::program::{
    Code, EnumId, Fixed, Form, Interest, Member, Opening, Program, Repeat, Size, Source, Stored, Ty, Type,
    TypeId,
};
use crate::formats::layouts::syntax::{Syntax, TypeName};

/// What the checker has found out about each member of each type.
pub struct Notes(Vec<Vec<Note>>);

struct Note {
    labels: Option<EnumId>,
    fixed: Option<Fixed>,
    interest: Interest,
}

impl Notes {
    pub fn apply(self, program: &mut Program) {
        let members = program.types.iter_mut().flat_map(|ty| &mut ty.members);
        for (member, note) in members.zip(self.0.into_iter().flatten()) {
            (member.labels, member.interest) = (note.labels, note.interest);
            if let Source::Stored(stored) = &mut member.source {
                stored.fixed = note.fixed;
                let is_single = stored.repeat.is_none() && member.condition.is_none();
                member.skippable = note.fixed.filter(|_| is_single && note.interest == Interest::Nothing);
            }
        }
        program.types.iter_mut().for_each(|ty| ty.opening = opening(ty));
    }
}

fn opening(ty: &Type) -> Opening {
    let Opening { mut starts, mut all } = Opening::default();
    // A switch on the byte order may look at the stream's position.
    for member in ty.seq().iter().take_while(|it| ty.endian.is_none() && !it.is_bits() && !it.follows_bits) {
        let Some((own, end)) = member.skippable.and_then(|it| Some((it, all.bits.checked_add(it.bits)?)))
        else {
            break;
        };
        starts.push(std::mem::replace(&mut all.bits, end));
        all.is_dense &= own.is_dense && matches!(member.role, Role::Known | Role::Guess);
    }
    Opening { starts, all }
}

fn size(bits: Option<u64>, in_bits: bool, syntax: &Syntax) -> Typing<Typed> {
    let Some(bits) = bits else {
        return mistake(syntax, "this has no one size, since it depends on the data");
    };
    Ok((Code::Constant(Datum::Integer(if in_bits { bits } else { bits.div_ceil(8) }.into())), Ty::Integer))
}

impl Checker<'_> {
    pub fn size_of_name(
        &mut self,
        name: &TypeName,
        in_bits: bool,
        syntax: &Syntax,
        site: &Site,
    ) -> Typing<Typed> {
        if let Ty::Struct(id) = self.names.ty(name, site.owner).or_else(|message| mistake(syntax, message))? {
            return self.size_of_type(id, in_bits, syntax);
        }
        let word = name.path.join("::");
        let of_number = names::number(&word).map(|(scalar, _)| 8 * scalar.size() as u64);
        size(of_number.or(names::bits(&word).map(|(count, _)| count.into())), in_bits, syntax)
    }

    pub fn size_of_type(&mut self, id: TypeId, in_bits: bool, syntax: &Syntax) -> Typing<Typed> {
        size(self.type_shape(id).map(|shape| shape.bits), in_bits, syntax)
    }

    pub fn size_of_member(&mut self, owner: TypeId, member: usize, syntax: &Syntax) -> Typing<Typed> {
        size(self.member_shape(&self.program.types[owner].members[member]).map(|it| it.bits), false, syntax)
    }

    fn type_shape(&mut self, id: TypeId) -> Option<Shape> {
        if let Some(known) = self.shapes.get(&id) {
            return *known;
        }
        limits::DEPTH.check(self.depth).ok()?;
        // A type that holds itself has no one size.
        self.shapes.insert(id, None);
        self.depth += 1;
        let ty = &self.program.types[id];
        let empty = Shape { bits: 0, is_plain: ty.endian.is_none(), is_dense: true };
        let shape = ty.seq().iter().try_fold(empty, |before, member| {
            let (own, is_bits) = (self.member_shape(member)?, member.is_bits());
            let start = if is_bits { before.bits } else { before.bits.checked_next_multiple_of(8)? };
            Some(Shape {
                bits: start.checked_add(own.bits)?,
                is_plain: before.is_plain && own.is_plain && (is_bits || own.bits % 8 == 0),
                is_dense: before.is_dense && own.is_dense && matches!(member.role, Role::Known | Role::Guess),
            })
        });
        self.depth -= 1;
        self.shapes.insert(id, shape);
        shape
    }

    fn member_shape(&mut self, member: &Member) -> Option<Shape> {
        let stored = member.stored().filter(|_| member.condition.is_none())?;
        let count = match stored.repeat {
            None => 1,
            Some(Repeat::Count(count)) => self.constant(count)?,
            Some(Repeat::ToEnd | Repeat::Until(_)) => return None,
        };
        let each = self.element_shape(stored)?;
        Some(Shape { bits: each.bits.checked_mul(count)?, ..each })
    }

    fn element_shape(&mut self, stored: &Stored) -> Option<Shape> {
        let form = stored.form.only()?;
        let natural = match form {
            Form::Number { scalar, .. } => {
                Some(Shape { bits: 8 * scalar.size() as u64, is_plain: true, is_dense: true })
            }
            Form::Bits { count, .. } => Some(Shape { bits: (*count).into(), is_plain: true, is_dense: true }),
            Form::Bytes | Form::Text { .. } => None,
            Form::Struct { id, arguments } => self.type_shape(*id).map(|shape| {
                // Any other argument could come from the element before, which would then have to be read too.
                let mut codes = arguments.iter().map(|argument| self.code(*argument));
                let are_free = codes.all(|code| matches!(code, Some(Code::Index | Code::Constant(_))));
                Shape { is_plain: shape.is_plain && are_free, ..shape }
            }),
        };
        let shape = match stored.bounds.size {
            None => natural.filter(|_| stored.bounds.terminator.is_none())?,
            Some(Size::Rest) => return None,
            Some(Size::Of(size)) => {
                let bits = self.constant(size)?.checked_mul(8)?;
                let is_whole = stored.bounds.terminator.is_none() && stored.bounds.padding.is_none();
                match (form, natural.filter(|inner| is_whole && inner.bits <= bits)) {
                    (Form::Bytes | Form::Text { .. }, _) => Shape { bits, is_plain: true, is_dense: true },
                    (_, Some(inner)) => {
                        Shape { bits, is_dense: inner.is_dense && inner.bits == bits, ..inner }
                    }
                    (_, None) => Shape { bits, is_plain: false, is_dense: false },
                }
            }
        };
        Some(Shape {
            is_plain: shape.is_plain && stored.checks.is_empty() && stored.process.is_none(),
            ..shape
        })
    }

    pub fn member_notes(&mut self) -> Notes {
        let types = &self.program.types;
        let notes_of =
            |owner: TypeId| (0..types[owner].members.len()).map(|it| self.note(owner, it)).collect();
        let mut notes: Vec<Vec<Note>> = (0..types.len()).map(notes_of).collect();
        // What is of interest in a type is of interest in every field that reads it.
        let own = |(ty, notes): (&Type, &Vec<Note>)| {
            let has_place = ty.members[ty.first_instance..].iter().any(|member| member.stored().is_some());
            notes.iter().map(|note| note.interest).chain(has_place.then_some(Interest::Places)).max()
        };
        let mut interests: Vec<Interest> =
            types.iter().zip(&notes).map(|it| own(it).unwrap_or_default()).collect();
        let mut changed: Vec<TypeId> = (0..types.len()).collect();
        while let Some(id) = changed.pop() {
            for (user, _) in &self.users[id] {
                if interests[*user] < interests[id] {
                    interests[*user] = interests[id];
                    changed.push(*user);
                }
            }
        }
        for (member, note) in types.iter().flat_map(|ty| &ty.members).zip(notes.iter_mut().flatten()) {
            for form in member.stored().into_iter().flat_map(|stored| stored.form.options()) {
                if let Form::Struct { id, .. } = form {
                    note.interest = note.interest.max(interests[*id]);
                }
            }
        }
        Notes(notes)
    }

    fn note(&mut self, owner: TypeId, index: usize) -> Note {
        let member = &self.program.types[owner].members[index];
        let ty = self.member_type(owner, index).unwrap_or(Ty::Any);
        let labels =
            if let Ty::Enum(id) = element_type(ty.clone()).unwrap_or(ty.clone()) { Some(id) } else { None };
        let interest = match &member.source {
            Source::Parameter(_) => Interest::Nothing,
            Source::Value(_) if ty.is_plain() => Interest::Values,
            Source::Value(_) => Interest::Places,
            Source::Stored(stored) if stored.process.is_some() => Interest::Places,
            Source::Stored(stored) => {
                let has_text = stored.form.options().any(|form| matches!(form, Form::Text { .. }));
                if has_text { Interest::Values } else { Interest::Nothing }
            }
        };
        let fixed = member.stored().and_then(|stored| {
            let Shape { bits, is_plain, is_dense } = self.element_shape(stored)?;
            let keeps_step = bits % 8 == 0 || matches!(stored.form.only()?, Form::Bits { .. });
            (is_plain && bits > 0 && keeps_step).then_some(Fixed { bits, is_dense })
        });
        Note { labels, fixed, interest }
    }
}
