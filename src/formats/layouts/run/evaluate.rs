//! Expressions and their operators.

use crate::bytes::Scalar;
use std::cmp::Ordering;

use super::failure::{Failure, Outcome};
use super::heap::{Item, Slot};
use super::streams::BYTES_PER_STEP;
use super::{Machine, Scope, Use};
use crate::formats::layouts::datum::{Blob, Datum, Stretch, StructId};
use crate::formats::layouts::program::{Code, ExprId, Form, Source, TypeId};
use crate::formats::layouts::syntax::{Binary, Unary};

/// An expression that reads more than this, such as the largest of an array, is traced to the first.
const MOST_USES: usize = 1024;

fn expected<T>(wanted: &str, found: &Datum) -> Outcome<T> {
    Err(Failure::in_expression(format!("expected {wanted}, found {}", found.describe())))
}

/// Types are checked when a layout is loaded, but a cast can be wrong and a field can be absent.
impl Datum {
    pub fn as_integer(&self) -> Outcome<i128> {
        if let Self::Integer(number) = self { Ok(*number) } else { expected("an integer", self) }
    }

    pub fn as_float(&self) -> Outcome<f64> {
        match *self {
            Self::Integer(number) => Ok(number as f64),
            Self::Float(number) => Ok(number),
            _ => expected("a number", self),
        }
    }

    pub fn as_struct(&self) -> Outcome<StructId> {
        if let Self::Struct(id) = self { Ok(*id) } else { expected("a struct", self) }
    }

    fn as_bool(&self) -> Outcome<bool> {
        match self {
            Self::Bool(flag) => Ok(*flag),
            Self::Absent => Ok(false),
            _ => expected("a boolean", self),
        }
    }
}

impl Slot {
    /// What was read of a struct or an array can be used, though the rest of it failed.
    pub fn usable(&self) -> Outcome<&Item> {
        match self {
            Self::Read(item) => Ok(item),
            Self::Failed(failed) if failed.0.datum.is_container() && !failed.1.is_exhaustion() => {
                Ok(&failed.0)
            }
            Self::Failed(failed) => Err(failed.1.clone()),
            Self::Unread | Self::Skipped(_) => {
                Err(Failure::in_expression("this needs a field that has not been read"))
            }
            Self::Busy => Err(Failure::in_expression("this instance depends on itself")),
        }
    }
}

impl Machine<'_> {
    pub fn evaluate(&mut self, id: ExprId, scope: &Scope) -> Outcome<Datum> {
        self.evaluate_to(id, scope, Ok)
    }

    #[inline]
    fn evaluate_to<T>(
        &mut self,
        id: ExprId,
        scope: &Scope,
        convert: impl FnOnce(Datum) -> Outcome<T>,
    ) -> Outcome<T> {
        let expression = &self.program.expressions[id];
        self.run(&expression.code, scope).and_then(convert).map_err(|failure| failure.on_line(&expression.at))
    }

    pub fn holds(&mut self, id: ExprId, scope: &Scope) -> Outcome<bool> {
        self.evaluate_to(id, scope, |datum| datum.as_bool())
    }

    pub fn integer(&mut self, id: ExprId, scope: &Scope) -> Outcome<i128> {
        self.evaluate_to(id, scope, |datum| datum.as_integer())
    }

    pub fn float(&mut self, id: ExprId, scope: &Scope) -> Outcome<f64> {
        self.evaluate_to(id, scope, |datum| datum.as_float())
    }

    /// A size, a position or the like.
    #[inline]
    pub fn count<T: TryFrom<i128>>(&mut self, id: ExprId, scope: &Scope) -> Outcome<T> {
        if let Some(Ok(count)) =
            self.integer_at_hand(&self.program.expressions[id].code, scope).map(T::try_from)
        {
            return Ok(count);
        }
        self.evaluate_to(id, scope, |datum| {
            let number = datum.as_integer()?;
            number.try_into().map_err(|_| Failure::in_expression(format!("{number} is out of range here")))
        })
    }

    #[inline]
    pub(super) fn run(&mut self, code: &Code, scope: &Scope) -> Outcome<Datum> {
        match self.integer_at_hand(code, scope) {
            Some(number) => Ok(Datum::Integer(number)),
            None => self.nested(1, |this| this.operate(code, scope)),
        }
    }

    /// Most sizes, counts and cases are a constant or a field that was passed over. Those cannot fail, and
    /// wrapping them as a datum would cost more than reading them.
    #[inline(always)]
    pub(super) fn integer_at_hand(&mut self, code: &Code, scope: &Scope) -> Option<i128> {
        let (scalar, bytes) = match code {
            Code::Constant(Datum::Integer(number)) => return Some(*number),
            Code::Member { of, owner, member } if matches!(**of, Code::This) => {
                self.skipped_number(scope.this, *owner, *member)?
            }
            _ => return None,
        };
        let number = scalar.read_integer(self.heap.page.get(bytes)?)?;
        self.note(bytes);
        Some(number)
    }

    /// How and where a number is stored that was passed over. It is decoded sooner than it is kept.
    #[inline(always)]
    fn skipped_number(&self, id: StructId, owner: TypeId, member: usize) -> Option<(Scalar, Stretch)> {
        let own = Some(&self.heap.structs[id]).filter(|own| own.ty == owner)?;
        let position = self.heap.skipped_at(id, &self.program.types[owner], member)?;
        let form = self.program.types[owner].members[member].stored()?.form.only()?;
        let &Form::Number { scalar, has_endian } = form else { return None };
        let scalar = if has_endian { scalar } else { scalar.with_endian(own.endian?) };
        let stream = &self.heap.streams[own.stream].extent;
        Some((
            scalar,
            Stretch { layer: stream.layer, start: stream.start + position / 8, len: scalar.size() as u64 },
        ))
    }

    fn operate(&mut self, code: &Code, scope: &Scope) -> Outcome<Datum> {
        match code {
            Code::Constant(datum) => Ok(datum.clone()),
            Code::This => Ok(Datum::Struct(scope.this)),
            Code::Local(position) => {
                Ok(scope.locals.get(*position).map(|it| self.used(it)).unwrap_or_default())
            }
            Code::Index => Ok(scope.index.map_or(Datum::Absent, |index| Datum::Integer(index as i128))),
            Code::Member { of, owner, member } => {
                let of = self.run(of, scope)?;
                self.member(&of, *owner, *member)
            }
            Code::Element(of, index) => self.subscript(of, index, scope),
            Code::Unary(operator, operand) => unary(*operator, &self.run(operand, scope)?),
            Code::Binary(operator, left, right) => self.binary(*operator, left, right, scope),
            Code::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let holds = self.indirectly(condition, scope)?.as_bool()?;
                self.run(if holds { then } else { otherwise }, scope)
            }
            Code::List(items) => self.all(items, scope).map(|items| Datum::List(items.into())),
            Code::Bytes(items) => self.byte_list(items, scope),
            Code::Template(parts) => self.all(parts, scope).and_then(|parts| self.join(&parts)),
            Code::Method(method, of, arguments) => self.method(method, of, arguments, scope),
        }
    }

    pub(super) fn all(&mut self, codes: &[Code], scope: &Scope) -> Outcome<Vec<Datum>> {
        self.make((codes.len() * size_of::<Datum>()) as u64)?;
        codes.iter().map(|code| self.run(code, scope)).collect()
    }

    fn byte_list(&mut self, items: &[Code], scope: &Scope) -> Outcome<Datum> {
        let bytes =
            self.all(items, scope)?.iter().map(|it| Ok(it.as_integer()? as u8)).collect::<Outcome<_>>()?;
        Ok(Datum::Bytes(Blob::Made(bytes)))
    }

    /// Accounts for memory that is about to be taken.
    pub(super) fn make(&mut self, bytes: u64) -> Outcome<()> {
        self.heap.made_bytes = self.heap.made_bytes.saturating_add(bytes);
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// The value of an item. Bytes are noted as used only when they are looked at.
    #[inline]
    pub fn used(&mut self, item: &Item) -> Datum {
        if self.uses.is_some() && !item.datum.is_container() && !matches!(item.datum, Datum::Bytes(_)) {
            self.note(item.extent);
        }
        item.datum.clone()
    }

    pub(super) fn note(&mut self, bytes: Stretch) {
        if let Some(uses) = self.uses.as_mut().filter(|uses| bytes.len > 0 && uses.len() < MOST_USES) {
            uses.push(Use { bytes, is_indirect: false });
        }
    }

    fn indirectly(&mut self, code: &Code, scope: &Scope) -> Outcome<Datum> {
        let before = self.uses.as_ref().map_or(0, Vec::len);
        let datum = self.run(code, scope);
        self.uses.iter_mut().flat_map(|uses| &mut uses[before..]).for_each(|it| it.is_indirect = true);
        datum
    }

    #[inline]
    fn member(&mut self, of: &Datum, owner: TypeId, member: usize) -> Outcome<Datum> {
        let id = match of {
            Datum::Struct(id) if self.heap.structs[*id].ty == owner => *id,
            _ => return Err(self.lacks_member(of, owner, member)),
        };
        if let Some((scalar, bytes)) = self.skipped_number(id, owner, member) {
            self.note(bytes);
            return self.number(id, scalar, true, bytes);
        }
        // A value is computed once, so it is computed again to see what it is made from.
        if self.uses.is_some()
            && let Source::Value(value) = self.program.types[owner].members[member].source
            && self.slot(id, member).has_value()
        {
            let _ = self.evaluate(value, &Scope::of(id));
        }
        if self.uses.is_none() {
            return Ok(self.slot(id, member).usable()?.datum.clone());
        }
        let item = self.slot(id, member).usable()?.clone();
        Ok(self.used(&item))
    }

    #[cold]
    fn lacks_member(&self, of: &Datum, owner: TypeId, member: usize) -> Failure {
        let found =
            of.as_struct().map_or(of.describe().to_owned(), |id| format!("a `{}`", self.type_of(id).name));
        let ty = &self.program.types[owner];
        Failure::in_expression(format!(
            "`{}` needs a `{}`, and this is {found}",
            ty.members[member].name, ty.name
        ))
    }

    fn subscript(&mut self, of: &Code, index: &Code, scope: &Scope) -> Outcome<Datum> {
        let (of, index) = (self.run(of, scope)?, self.indirectly(index, scope)?.as_integer()?);
        self.nth(&of, index)
    }

    pub(super) fn nth(&mut self, of: &Datum, index: i128) -> Outcome<Datum> {
        let len = self.len_of(of)?;
        let outside = || Failure::in_expression(format!("there is no element {index} among {len}"));
        let slot =
            self.element(of, usize::try_from(index).ok().filter(|index| *index < len).ok_or_else(outside)?);
        Ok(self.used(slot.usable()?))
    }

    fn binary(&mut self, operator: Binary, left: &Code, right: &Code, scope: &Scope) -> Outcome<Datum> {
        let left = self.run(left, scope)?;
        if let Binary::And | Binary::Or = operator {
            let is_decided = left.as_bool()? == (operator == Binary::Or);
            return if is_decided { left } else { self.run(right, scope)? }.as_bool().map(Datum::Bool);
        }
        let right = self.run(right, scope)?;
        self.apply(operator, left, right)
    }

    fn apply(&mut self, operator: Binary, left: Datum, right: Datum) -> Outcome<Datum> {
        let mut is_order =
            |holds: fn(Ordering) -> bool| Ok(Datum::Bool(self.order(&left, &right)?.is_some_and(holds)));
        match (operator, &left, &right) {
            (Binary::Less, ..) => is_order(Ordering::is_lt),
            (Binary::AtMost, ..) => is_order(Ordering::is_le),
            (Binary::Greater, ..) => is_order(Ordering::is_gt),
            (Binary::AtLeast, ..) => is_order(Ordering::is_ge),
            (Binary::Equal | Binary::Unequal, ..) => {
                Ok(Datum::Bool(self.equal(&left, &right)? == (operator == Binary::Equal)))
            }
            (Binary::Add, Datum::Text(_), Datum::Text(_)) => self.join(&[left, right]),
            (_, &Datum::Integer(left), &Datum::Integer(right)) => {
                let undefined =
                    || Failure::in_expression(format!("{left} {} {right} has no value", operator.spelling()));
                operator.of_integers(left, right).map(Datum::Integer).ok_or_else(undefined)
            }
            _ => of_floats(operator, left.as_float()?, right.as_float()?).map(Datum::Float),
        }
    }

    #[inline]
    pub(super) fn equal(&mut self, left: &Datum, right: &Datum) -> Outcome<bool> {
        match (left, right) {
            (Datum::Integer(left), Datum::Integer(right)) => Ok(left == right),
            (Datum::Absent, _) | (_, Datum::Absent) => Ok(left.is_absent() && right.is_absent()),
            (Datum::Bytes(left), Datum::Bytes(right)) if left.len() != right.len() => Ok(false),
            _ => Ok(self.order(left, right)? == Some(Ordering::Equal)),
        }
    }

    /// `None` where a float is not a number.
    pub(super) fn order(&mut self, left: &Datum, right: &Datum) -> Outcome<Option<Ordering>> {
        Ok(match (left, right) {
            (Datum::Integer(left), Datum::Integer(right)) => Some(left.cmp(right)),
            (Datum::Bool(left), Datum::Bool(right)) => Some(left.cmp(right)),
            (Datum::Text(left), Datum::Text(right)) => {
                self.spend(left.len().min(right.len()) as u64 / BYTES_PER_STEP)?;
                Some(left.cmp(right))
            }
            (Datum::Bytes(left), Datum::Bytes(right)) => {
                let left = self.load(left)?.to_vec();
                Some(left.as_slice().cmp(self.load(right)?))
            }
            _ => left.as_float()?.partial_cmp(&right.as_float()?),
        })
    }
}

fn unary(operator: Unary, operand: &Datum) -> Outcome<Datum> {
    Ok(match (operator, operand) {
        (Unary::Not, _) => Datum::Bool(!operand.as_bool()?),
        (Unary::Invert, _) => Datum::Integer(!operand.as_integer()?),
        (Unary::Negate, Datum::Float(number)) => Datum::Float(-number),
        (Unary::Negate, _) => Datum::Integer(operand.as_integer()?.saturating_neg()),
    })
}

fn of_floats(operator: Binary, left: f64, right: f64) -> Outcome<f64> {
    Ok(match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left * right,
        Binary::Divide => left / right,
        Binary::Modulo => left - right * (left / right).floor(),
        _ => return Err(Failure::in_expression(format!("`{}` takes integers", operator.spelling()))),
    })
}
