//! Numbers, text and raw bytes, and remarks on the field that was read last.

use std::fmt::Display;

use glam::{Mat4, Quat, Vec2, Vec3};

use super::{Endian, Reader};
use crate::bytes::field::Inside;
use crate::bytes::{Bytes, Field, Label, Result, Role, Value, latin1};

macro_rules! numbers {
    ($($type:ident)*) => {$(
        #[inline(always)]
        pub fn $type(&mut self, label: impl Into<Label>) -> Result<$type> {
            const SIZE: usize = size_of::<$type>();
            let Some(&stored) = self.peek().first_chunk::<SIZE>() else {
                return Err(self.missing(label, SIZE as u64));
            };
            self.advance(SIZE);
            let (value, type_name) = match self.endian {
                _ if SIZE == 1 => (<$type>::from_be_bytes(stored), stringify!($type)),
                Endian::Big => (<$type>::from_be_bytes(stored), concat!(stringify!($type), "be")),
                Endian::Little => (<$type>::from_le_bytes(stored), concat!(stringify!($type), "le")),
            };
            if self.recording {
                self.record(label, type_name, value);
            }
            Ok(value)
        }
    )*};
}

impl Reader {
    numbers!(u8 i8 u16 i16 u32 i32 u64 f32);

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

    /// A group of a few like values, by index: `r.several::<_, 9>("uv_matrix", Reader::f32)`.
    #[inline]
    pub fn several<T: Copy + Default + 'static, const N: usize>(
        &mut self,
        label: impl Into<Label>,
        read: impl Fn(&mut Self, usize) -> Result<T> + Copy + Send + Sync + 'static,
    ) -> Result<[T; N]> {
        let read_all = move |r: &mut Self| {
            let mut values = [T::default(); N];
            for (index, value) in values.iter_mut().enumerate() {
                *value = read(r, index)?;
            }
            Ok(values)
        };
        self.dense(label, |r, label| r.deferred(label, read_all))
    }

    #[inline]
    pub fn vec2(&mut self, label: impl Into<Label>) -> Result<Vec2> {
        self.tuple(label, ["x", "y"], Self::f32).map(Vec2::from_array)
    }

    #[inline]
    pub fn vec3(&mut self, label: impl Into<Label>) -> Result<Vec3> {
        self.tuple(label, ["x", "y", "z"], Self::f32).map(Vec3::from_array)
    }

    /// As stored: x, y, z, w, and not normalised.
    pub fn quat(&mut self, label: impl Into<Label>) -> Result<Quat> {
        self.tuple(label, ["x", "y", "z", "w"], Self::f32).map(Quat::from_array)
    }

    /// Sixteen floats, with the translation in the last four.
    pub fn mat4(&mut self, label: impl Into<Label>) -> Result<Mat4> {
        let matrix = Mat4::from_cols_array(&self.several(label, Self::f32)?);
        self.means(|| format!("at {:?}, {:?}, {:?}", matrix.w_axis.x, matrix.w_axis.y, matrix.w_axis.z));
        Ok(matrix)
    }

    pub fn bytes(&mut self, label: impl Into<Label>, len: usize) -> Result<Bytes> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        let bytes = self.take(len);
        if self.recording {
            self.record(label, "bytes", Value::Bytes(bytes.clone()));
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

    /// Latin-1 text in `len` bytes, ending at the first NUL if there is one.
    pub fn text(&mut self, label: impl Into<Label>, len: usize) -> Result<String> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        let stored = self.take(len);
        let text = latin1(&stored[..memchr::memchr(0, &stored).unwrap_or(len)]);
        if self.recording {
            self.record(label, "text", text.as_str());
        }
        Ok(text)
    }

    /// A four-letter code.
    pub fn tag(&mut self, label: impl Into<Label>) -> Result<[u8; 4]> {
        let Some(&tag) = self.peek().first_chunk::<4>() else { return Err(self.missing(label, 4)) };
        self.advance(4);
        if self.recording {
            self.record(label, "tag", tag.escape_ascii().to_string());
        }
        Ok(tag)
    }

    /// A value of `len` bytes that the caller has decoded from [`Reader::peek`]: BCD, a 24-bit number.
    pub fn decoded(
        &mut self,
        label: impl Into<Label>,
        len: usize,
        type_name: &'static str,
        value: impl Into<Value>,
    ) -> Result<()> {
        if len > self.remaining() {
            return Err(self.missing(label, len as u64));
        }
        self.advance(len);
        if self.recording {
            self.record(label, type_name, value);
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

    /// Says in words what the last field's value means.
    #[inline]
    pub fn means<T: Display>(&mut self, meaning: impl FnOnce() -> T) {
        if let Some(field) = self.last_shown_field() {
            field.meaning = Some(meaning().to_string().into());
        }
    }

    /// Changes the last field's role, where that depends on its value.
    pub fn mark(&mut self, role: Role) {
        self.split_tally();
        if let Some(field) = self.last_field() {
            field.role = role;
        }
    }

    /// Gives the last field a child for some of its bits.
    pub fn part(&mut self, label: impl Into<Label>, value: impl Into<Value>) {
        let Some(field) = self.last_shown_field() else { return };
        let part = Field::new(label, field.span.clone(), "bits", value.into());
        field.inside = Inside::Parts(field.children().iter().chain([part]).collect());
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
    fn record(&mut self, label: impl Into<Label>, type_name: &'static str, value: impl Into<Value>) {
        if self.is_terse { self.tally(label.into().role) } else { self.describe(label, type_name, value) }
    }

    #[inline(never)]
    fn describe(&mut self, label: impl Into<Label>, type_name: &'static str, value: impl Into<Value>) {
        self.add(Field::new(label, self.last_span(), type_name, value.into()));
    }
}
