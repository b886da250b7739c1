//! What a parser says of a field once it has read it.

use std::fmt::Display;

use smol_str::SmolStr;

use super::{Reader, Reference};
use crate::bytes::field::Inside;
use crate::bytes::{Address, ElementLayout, Field, Label, Naming, Notation, Role, Scalar, Storage, Value};

/// The field that was read last: `r.last().bits("shift", 0xF0).bits("predictor", 0x0F)`.
///
/// Closures are called only if someone will see what they give. Nothing here answers, so a parser cannot tell.
pub struct LastField<'a>(&'a mut Reader);

impl Reader {
    #[inline]
    pub fn last(&mut self) -> LastField<'_> {
        LastField(self)
    }

    #[inline]
    pub(super) fn last_field(&mut self) -> Option<&mut Field> {
        if self.recording && self.fields.len() > self.sealed { self.fields.last_mut() } else { None }
    }
}

impl LastField<'_> {
    /// Says in words what the value means. An empty text says nothing.
    #[inline]
    pub fn means<T: Display>(self, meaning: impl FnOnce() -> T) -> Self {
        self.if_shown(|field| {
            field.meaning = Some(meaning().to_string()).filter(|it| !it.is_empty()).map(Into::into);
        })
    }

    /// Says how the number can be typed.
    #[inline]
    pub fn typed_as(self, notation: Notation) -> Self {
        self.if_shown(|field| field.notation = notation)
    }

    /// Names the values that it can take.
    #[inline]
    pub fn one_of<N: Into<SmolStr>>(self, names: impl IntoIterator<Item = (i64, N)>) -> Self {
        let names = names.into_iter().map(|(value, name)| (value, name.into()));
        self.if_shown(|field| field.notation = Notation::Names(names.collect()))
    }

    /// Says that its value is the position of one of `names`.
    #[inline]
    pub fn picks(self, names: &[&'static str], otherwise: &'static str) -> Self {
        let named = |field: &mut Field| {
            let position = field.value.as_integer().and_then(|value| usize::try_from(value).ok());
            field.meaning = Some(position.and_then(|it| names.get(it).copied()).unwrap_or(otherwise).into());
        };
        self.if_shown(named).one_of((0..).zip(names.iter().copied()))
    }

    /// Gives a number a child for the adjacent bits of `mask`.
    #[inline]
    pub fn bits(self, label: impl Into<Label>, mask: u64) -> Self {
        self.masked(label, mask, false)
    }

    /// [`LastField::bits`] for one bit that is true or false.
    #[inline]
    pub fn flag(self, label: impl Into<Label>, mask: u64) -> Self {
        self.masked(label, mask, true)
    }

    /// Gives it a child that explains its value, and owns no bytes.
    pub fn part(self, label: impl Into<Label>, storage: Storage, value: impl Into<Value>) -> Self {
        self.if_shown(|field| {
            let part = Field::new(label, field.span.clone(), storage, value.into());
            field.inside = Inside::Parts(field.children().iter().chain([part]).collect());
        })
    }

    /// Says that it refers to another node.
    #[inline]
    pub fn link<A: Into<Option<Address>>>(self, target: impl FnOnce() -> A) -> Self {
        let Some(target) = (!self.0.is_terse).then(target).and_then(Into::into) else { return self };
        self.0.findings.references.push(Reference { span: self.0.last_span(), target: target.clone() });
        self.if_recorded(|field| field.link = Some(target))
    }

    /// Changes its role, where that depends on its value.
    pub fn mark(self, role: Role) -> Self {
        self.0.split_tally();
        self.if_recorded(|field| field.role = role)
    }

    /// Says what is known of the fields below it, so that coverage need not make them all.
    #[inline]
    pub fn mark_layout(self, layout: ElementLayout) -> Self {
        self.if_recorded(|field| field.layout = layout)
    }

    /// Says what is known of the names below it, so that a query need not make them all.
    #[inline]
    pub fn mark_naming(self, naming: Naming) -> Self {
        self.if_recorded(|field| field.naming = naming)
    }

    #[inline]
    pub(super) fn in_hex(self) -> Self {
        self.if_shown(|field| {
            if let Value::Int(number @ 0..) = field.value {
                field.value = Value::Hex(number as u64);
            }
        })
    }

    #[inline]
    fn masked(self, label: impl Into<Label>, mask: u64, is_flag: bool) -> Self {
        if self.0.is_terse || self.0.last_field().is_none() {
            return self;
        }
        let stored = &self.0.window.bytes[self.0.last..self.0.position];
        let storage = Storage::Bits { of: Scalar::unsigned(stored.len(), self.0.endian), mask, is_flag };
        let value = storage.decode(stored).unwrap_or_default();
        self.part(label, storage, value)
    }

    #[inline]
    fn if_shown(self, change: impl FnOnce(&mut Field)) -> Self {
        if self.0.is_terse { self } else { self.if_recorded(change) }
    }

    #[inline]
    fn if_recorded(self, change: impl FnOnce(&mut Field)) -> Self {
        if let Some(field) = self.0.last_field() {
            change(field);
        }
        self
    }
}
