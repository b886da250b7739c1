//! Numbers, text and raw bytes, and remarks on the field that was read last.

use std::fmt::Display;

use encoding_rs::WINDOWS_1252;
use smol_str::SmolStr;

use super::{Reader, Stored};
use crate::bytes::field::Inside;
use crate::bytes::storage::text_in;
use crate::bytes::{Bytes, Error, Field, Label, Notation, Result, Role, Scalar, Storage, Value};

macro_rules! numbers {
    ($($type:ident)*) => {$(
        #[inline(always)]
        pub fn $type(&mut self, label: impl Into<Label>) -> Result<$type> {
            self.value(label)
        }
    )*};
}

impl Reader {
    /// Says how the last field's number can be typed.
    #[inline]
    pub fn typed_as(&mut self, notation: impl FnOnce() -> Notation) {
        if let Some(field) = self.last_shown_field() {
            field.notation = notation();
        }
    }

    /// Names the values that the last field can take.
    #[inline]
    pub fn one_of<N: Into<SmolStr>>(&mut self, names: impl IntoIterator<Item = (i64, N)>) {
        self.typed_as(|| {
            Notation::Names(names.into_iter().map(|(value, name)| (value, name.into())).collect())
        });
    }

    numbers!(u8 u16 i16 u32 i32 u64 f32);

    /// Reads one value of any stored type: `let position: Vec3 = r.value("position")?`.
    #[inline(always)]
    pub fn value<T: Stored>(&mut self, label: impl Into<Label>) -> Result<T> {
        let Some(stored) = self.peek().get(..T::BYTES) else {
            return Err(self.cut_short_in::<T>(label.into()));
        };
        let value = T::decode(stored, self.endian);
        if self.recording {
            self.record_value::<T>(label.into())?;
        } else {
            self.advance(T::BYTES);
        }
        Ok(value)
    }

    #[inline]
    fn record_value<T: Stored>(&mut self, label: Label) -> Result<()> {
        if !(self.is_terse && T::HAS_ONE_ROLE) {
            return T::describe(self, label);
        }
        self.advance(T::BYTES);
        self.tally(label.role);
        Ok(())
    }

    /// Records the members that are there, and names the first that is not.
    #[cold]
    fn cut_short_in<T: Stored>(&mut self, label: Label) -> Error {
        T::describe(self, label.clone()).err().unwrap_or_else(|| self.missing(label, T::BYTES as u64))
    }

    /// A field of `len` bytes, whose value is what its storage makes of them.
    pub fn field(&mut self, label: impl Into<Label>, len: usize, storage: Storage) -> Result<()> {
        let stored = self.peek().get(..len).filter(|_| self.is_describing());
        let value = stored.and_then(|stored| storage.decode(stored)).unwrap_or_default();
        self.decoded(label, len, storage, value)
    }

    /// A group of like values with these names: `r.tuple("hotspot", ["x", "y"], Reader::i16)`.
    #[inline(always)]
    pub fn tuple<T: Copy + Default, const N: usize>(
        &mut self,
        label: impl Into<Label>,
        names: [&'static str; N],
        read: impl Fn(&mut Self, &'static str) -> Result<T>,
    ) -> Result<[T; N]> {
        self.small_group(label, N * size_of::<T>(), |r| {
            let mut values = [T::default(); N];
            for (value, name) in values.iter_mut().zip(names) {
                *value = read(r, name)?;
            }
            Ok(values)
        })
    }

    pub fn bytes(&mut self, label: impl Into<Label>, len: usize) -> Result<Bytes> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        let bytes = self.take(len);
        if self.recording {
            self.record(label, Storage::Bytes, Value::Bytes(bytes.clone()));
        }
        Ok(bytes)
    }

    /// Passes over padding, junk or unknown bytes. No field is made of none.
    #[inline]
    pub fn skip(&mut self, label: impl Into<Label>, len: usize) -> Result<()> {
        if len > self.remaining() || (self.is_describing() && len > 0) {
            return self.bytes(label, len).map(drop);
        }
        self.advance(len);
        if self.recording && len > 0 {
            self.tally(label.into().role);
        }
        Ok(())
    }

    /// Whatever is left of the scope, as one field if there is anything.
    pub fn rest(&mut self, label: impl Into<Label>) -> Bytes {
        match self.remaining() {
            0 => Bytes::new(),
            len => self.bytes(label, len).unwrap_or_default(),
        }
    }

    /// Whatever is left of the scope: padding if it is all zeros, unknown otherwise.
    pub fn tail(&mut self) {
        self.rest(if self.peek().iter().all(|byte| *byte == 0) { "padding" } else { "unknown_tail" });
    }

    /// Windows-1252 text in `len` bytes, ending at the first NUL if there is one.
    pub fn text(&mut self, label: impl Into<Label>, len: usize) -> Result<String> {
        let text = text_in(&self.peek()[..len.min(self.remaining())], WINDOWS_1252);
        self.field(label, len, Storage::Text(WINDOWS_1252)).map(|()| text)
    }

    /// A four-letter code.
    pub fn tag(&mut self, label: impl Into<Label>) -> Result<[u8; 4]> {
        let tag = self.peek().first_chunk().copied().unwrap_or_default();
        self.field(label, tag.len(), Storage::Tag).map(|()| tag)
    }

    /// A value of `len` bytes that only the caller can decode, from [`Reader::peek`].
    pub fn decoded(
        &mut self,
        label: impl Into<Label>,
        len: usize,
        storage: Storage,
        value: impl Into<Value>,
    ) -> Result<()> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        self.advance(len);
        if self.recording {
            self.record(label, storage, value);
        }
        Ok(())
    }

    /// Shows the last field's number in hexadecimal.
    #[inline]
    pub fn in_hex(&mut self) {
        if let Some(Field { value, .. }) = self.last_shown_field()
            && let Value::Int(number @ 0..) = *value
        {
            *value = Value::Hex(number as u64);
        }
    }

    /// Says in words what the last field's value means. An empty text says nothing.
    #[inline]
    pub fn means<T: Display>(&mut self, meaning: impl FnOnce() -> T) {
        if let Some(field) = self.last_shown_field() {
            field.meaning = Some(meaning().to_string()).filter(|it| !it.is_empty()).map(Into::into);
        }
    }

    /// Changes the last field's role, where that depends on its value.
    pub fn mark(&mut self, role: Role) {
        self.split_tally();
        if let Some(field) = self.last_field() {
            field.role = role;
        }
    }

    /// Gives the last field, a number, a child for the adjacent bits of `mask`.
    #[inline]
    pub fn bits(&mut self, label: impl Into<Label>, mask: u64) {
        self.masked(label, mask, false);
    }

    /// [`Reader::bits`] for one bit that is true or false.
    #[inline]
    pub fn flag(&mut self, label: impl Into<Label>, mask: u64) {
        self.masked(label, mask, true);
    }

    #[inline]
    fn masked(&mut self, label: impl Into<Label>, mask: u64, is_flag: bool) {
        if self.last_shown_field().is_none() {
            return;
        }
        let stored = &self.window.bytes[self.last..self.position];
        let storage = Storage::Bits { of: Scalar::unsigned(stored.len(), self.endian), mask, is_flag };
        self.part(label, storage, storage.decode(stored).unwrap_or_default());
    }

    /// Gives the last field a child that explains its value, and owns no bytes.
    pub fn part(&mut self, label: impl Into<Label>, storage: Storage, value: impl Into<Value>) {
        if let Some(field) = self.last_shown_field() {
            let part = Field::new(label, field.span.clone(), storage, value.into());
            field.inside = Inside::Parts(field.children().iter().chain([part]).collect());
        }
    }

    #[inline]
    pub(super) fn last_field(&mut self) -> Option<&mut Field> {
        if self.recording && self.fields.len() > self.sealed { self.fields.last_mut() } else { None }
    }

    #[inline]
    fn last_shown_field(&mut self) -> Option<&mut Field> {
        if self.is_terse { None } else { self.last_field() }
    }

    /// A group of `len` bytes that costs nothing when it is neither recorded nor cut short.
    #[inline(always)]
    fn small_group<T>(
        &mut self,
        label: impl Into<Label>,
        len: usize,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.recording || len > self.remaining() {
            return self.group(label, read);
        }
        let start = self.position;
        let result = read(self);
        self.last = start;
        result
    }

    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        self.last = self.position;
        self.position += len;
    }

    pub(super) fn take(&mut self, len: usize) -> Bytes {
        self.advance(len);
        self.window.bytes.slice(self.last..self.position)
    }

    #[inline]
    fn record(&mut self, label: impl Into<Label>, storage: Storage, value: impl Into<Value>) {
        if self.is_terse { self.tally(label.into().role) } else { self.describe(label, storage, value) }
    }

    #[inline(never)]
    fn describe(&mut self, label: impl Into<Label>, storage: Storage, value: impl Into<Value>) {
        self.add(Field::new(label, self.last_span(), storage, value.into()));
    }
}
