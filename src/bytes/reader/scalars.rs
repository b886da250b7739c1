//! Numbers, text and raw bytes.

use encoding_rs::WINDOWS_1252;

use super::{FourCc, Hex, Reader, Stored, is_plain_name};
use crate::bytes::storage::text_in;
use crate::bytes::{Bytes, Error, Field, Label, Result, Storage, Value};

macro_rules! numbers {
    ($($type:ident)*) => {$(
        #[inline(always)]
        pub fn $type(&mut self, label: impl Into<Label>) -> Result<$type> {
            self.value(label)
        }
    )*};
}

impl Reader {
    numbers!(u8 u16 i16 u32 i32 u64 f32);

    /// Reads one value of any stored type: `let position: Vec3 = r.value("position")?`.
    #[inline(always)]
    pub fn value<T: Stored>(&mut self, label: impl Into<Label>) -> Result<T> {
        self.stored(label, T::describe)
    }

    /// A number that is shown in hexadecimal.
    #[inline(always)]
    pub fn hex<T: Stored>(&mut self, label: impl Into<Label>) -> Result<T> {
        self.stored(label, Hex::<T>::describe)
    }

    /// Like values that have these names: `r.tuple::<i16, _>("hotspot", ["x", "y"])`.
    #[inline(always)]
    pub fn tuple<T: Stored, const N: usize>(
        &mut self,
        label: impl Into<Label>,
        names: [&'static str; N],
    ) -> Result<[T; N]> {
        debug_assert!(names.into_iter().all(is_plain_name), "all parts have the role of the whole");
        self.stored(label, |r, label| {
            r.group(label, |r| names.into_iter().try_for_each(|name| T::describe(r, name.into())))
        })
    }

    /// `describe` makes the field, and runs only if that is wanted or the value is cut short.
    #[inline(always)]
    fn stored<T: Stored>(
        &mut self,
        label: impl Into<Label>,
        describe: impl FnOnce(&mut Self, Label) -> Result<()>,
    ) -> Result<T> {
        let Some(stored) = self.peek().get(..T::BYTES) else {
            return Err(self.cut_short_in(label.into(), T::BYTES, describe));
        };
        let value = T::decode(stored, self.endian);
        if !self.recording {
            self.advance(T::BYTES);
        } else if self.is_terse && T::HAS_ONE_ROLE {
            self.advance(T::BYTES);
            self.tally(label.into().role);
        } else {
            describe(self, label.into())?;
        }
        Ok(value)
    }

    /// Records the members that are there, and names the first that is not.
    #[cold]
    fn cut_short_in(
        &mut self,
        label: Label,
        len: usize,
        describe: impl FnOnce(&mut Self, Label) -> Result<()>,
    ) -> Error {
        describe(self, label.clone()).err().unwrap_or_else(|| self.missing(label, len as u64))
    }

    /// A field of `len` bytes, whose value is what its storage makes of them.
    pub(super) fn field(&mut self, label: impl Into<Label>, len: usize, storage: Storage) -> Result<()> {
        let stored = self.peek().get(..len).filter(|_| self.is_describing());
        let value = stored.and_then(|stored| storage.decode(stored)).unwrap_or_default();
        self.decoded(label, len, storage, value)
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
        self.value(label).map(|FourCc(tag)| tag)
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
