//! Types of a fixed size. One declaration gives both a fast decoder and the fields, so the two cannot disagree.

use std::marker::PhantomData;

use glam::{Mat4, Quat, Vec2, Vec3};

use super::Reader;
use crate::bytes::{Bytes, ElementLayout, Endian, Label, Naming, Result, Scalar, Span, Storage};

/// Declare a structure with [`record!`] instead of implementing this.
pub trait Stored: Sized + 'static {
    const BYTES: usize;
    /// False if some member is unknown or padding.
    const HAS_ONE_ROLE: bool = true;
    /// Whether its fields have the same names whatever it holds.
    const HAS_FIXED_NAMES: bool = false;

    /// `bytes` has at least [`Stored::BYTES`].
    fn decode(bytes: &[u8], endian: Endian) -> Self;

    /// Records the value at the cursor as one field.
    fn describe(r: &mut Reader, label: Label) -> Result<()>;
}

macro_rules! numbers {
    ($($form:ident: $($type:ident)*;)*) => {$($(
        impl Stored for $type {
            const BYTES: usize = size_of::<Self>();
            const HAS_FIXED_NAMES: bool = true;

            #[inline(always)]
            fn decode(bytes: &[u8], endian: Endian) -> Self {
                let stored = bytes.first_chunk().copied().unwrap_or_default();
                if endian == Endian::Big { Self::from_be_bytes(stored) } else { Self::from_le_bytes(stored) }
            }

            fn describe(r: &mut Reader, label: Label) -> Result<()> {
                r.field(label, Self::BYTES, Storage::Number(Scalar::$form(Self::BYTES, r.endian)))
            }
        }
    )*)*};
}

numbers! {
    unsigned: u8 u16 u32 u64;
    signed: i8 i16 i32 i64;
    float: f32 f64;
}

/// A number that is shown in hexadecimal.
#[derive(Clone, Copy)]
pub struct Hex<T>(pub T);

impl<T: Stored> Stored for Hex<T> {
    const BYTES: usize = T::BYTES;
    const HAS_FIXED_NAMES: bool = T::HAS_FIXED_NAMES;

    #[inline(always)]
    fn decode(bytes: &[u8], endian: Endian) -> Self {
        Self(T::decode(bytes, endian))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        T::describe(r, label).map(|()| _ = r.last().in_hex())
    }
}

/// A four-letter code.
#[derive(Clone, Copy)]
pub struct FourCc(pub [u8; 4]);

impl Stored for FourCc {
    const BYTES: usize = 4;
    const HAS_FIXED_NAMES: bool = true;

    #[inline(always)]
    fn decode(bytes: &[u8], endian: Endian) -> Self {
        Self(Stored::decode(bytes, endian))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        r.field(label, Self::BYTES, Storage::Tag)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    const BYTES: usize = N * T::BYTES;
    const HAS_ONE_ROLE: bool = T::HAS_ONE_ROLE;
    const HAS_FIXED_NAMES: bool = T::HAS_FIXED_NAMES;

    #[inline(always)]
    fn decode(bytes: &[u8], endian: Endian) -> Self {
        std::array::from_fn(|index| T::decode(&bytes[index * T::BYTES..], endian))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        r.deferred(label, |r| (0..N).try_for_each(|index| T::describe(r, index.into())))
    }
}

/// Declares a structure whose members are [`Stored`], in the order given.
///
/// A member's doc comment, of one line, is its field's description.
macro_rules! record {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident {
        $($(#[doc = $doc:literal])? $member:ident: $type:ty,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "a member may be there only to be shown")]
        $visibility struct $name {
            $($(#[doc = $doc])? pub $member: $type,)*
        }

        impl $crate::bytes::Stored for $name {
            const BYTES: usize = 0 $(+ <$type as $crate::bytes::Stored>::BYTES)*;
            const HAS_ONE_ROLE: bool = true $(
                && $crate::bytes::is_plain_name(stringify!($member))
                && <$type as $crate::bytes::Stored>::HAS_ONE_ROLE
            )*;
            const HAS_FIXED_NAMES: bool = true $(&& <$type as $crate::bytes::Stored>::HAS_FIXED_NAMES)*;

            #[inline(always)]
            fn decode(bytes: &[u8], endian: $crate::bytes::Endian) -> Self {
                let mut rest = &bytes[..Self::BYTES];
                let mut next = |len: usize| rest.split_off(..len).unwrap_or_default();
                Self {
                    $($member: $crate::bytes::Stored::decode(next(<$type as $crate::bytes::Stored>::BYTES), endian),)*
                }
            }

            fn describe(r: &mut $crate::bytes::Reader, label: $crate::bytes::Label) -> $crate::bytes::Result<()> {
                r.group(label, |r| {
                    $(
                        let label = (stringify!($member), concat!("" $(, $doc)?).trim_ascii_start());
                        <$type as $crate::bytes::Stored>::describe(r, label.into())?;
                    )*
                    Ok(())
                })
            }
        }
    };
}

pub(crate) use record;

/// Whether a field of this name has no role of its own; see [`Label`].
pub const fn is_plain_name(name: &str) -> bool {
    !matches!(name.as_bytes(), [b'u', b'n', b'k', ..] | [b'p', b'a', b'd', ..] | [b'j', b'u', b'n', b'k', ..])
}

record! {
    pub struct Rgb8 {
        red: u8,
        green: u8,
        blue: u8,
    }
}

record! {
    #[derive(Default)]
    pub struct Rgba8 {
        red: u8,
        green: u8,
        blue: u8,
        alpha: u8,
    }
}

impl From<Rgb8> for [u8; 3] {
    #[inline]
    fn from(Rgb8 { red, green, blue }: Rgb8) -> Self {
        [red, green, blue]
    }
}

impl From<Rgba8> for [u8; 4] {
    #[inline]
    fn from(Rgba8 { red, green, blue, alpha }: Rgba8) -> Self {
        [red, green, blue, alpha]
    }
}

macro_rules! vectors {
    ($($type:ident: $($member:ident)*;)*) => {$(
        /// As stored, and not normalised.
        impl Stored for $type {
            const BYTES: usize = size_of::<Self>();
            const HAS_FIXED_NAMES: bool = true;

            #[inline(always)]
            fn decode(bytes: &[u8], endian: Endian) -> Self {
                Self::from_array(Stored::decode(bytes, endian))
            }

            fn describe(r: &mut Reader, label: Label) -> Result<()> {
                r.group(label, |r| [$(stringify!($member)),*].into_iter().try_for_each(|name| f32::describe(r, name.into())))
            }
        }
    )*};
}

vectors! {
    Vec2: x y;
    Vec3: x y z;
    Quat: x y z w;
}

/// Sixteen floats, with the translation in the last four.
impl Stored for Mat4 {
    const BYTES: usize = size_of::<Self>();
    const HAS_FIXED_NAMES: bool = true;

    #[inline]
    fn decode(bytes: &[u8], endian: Endian) -> Self {
        Self::from_cols_array(&Stored::decode(bytes, endian))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        let (stored, endian) = (r.window.bytes.slice(r.position..r.end), r.endian);
        <[f32; 16]>::describe(r, label)?;
        let Vec3 { x, y, z } = Self::decode(&stored, endian).w_axis.truncate();
        r.last().means(|| format!("at {x:?}, {y:?}, {z:?}"));
        Ok(())
    }
}

/// An array that stays as it is stored. Each element is decoded when it is asked for.
#[derive(Clone)]
pub struct Values<T> {
    pub span: Span,
    bytes: Bytes,
    endian: Endian,
    element: PhantomData<fn() -> T>,
}

impl<T: Stored> Values<T> {
    pub fn len(&self) -> usize {
        self.bytes.len() / T::BYTES
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<T> {
        let stored = self.bytes.get(index.checked_mul(T::BYTES)?..)?.get(..T::BYTES)?;
        Some(T::decode(stored, self.endian))
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> {
        self.bytes.chunks_exact(T::BYTES).map(|stored| T::decode(stored, self.endian))
    }

    pub fn span_of(&self, index: usize) -> Span {
        self.span.sub((index * T::BYTES) as u64, T::BYTES as u64)
    }
}

impl Reader {
    /// Reads `count` values as one field, whose elements are made only when they are shown.
    #[inline]
    pub fn values<T: Stored>(&mut self, label: impl Into<Label>, count: usize) -> Result<Values<T>> {
        let label = label.into();
        let bytes = if self.is_tally() && T::HAS_ONE_ROLE {
            let bytes = self.take(self.elements_ahead(&label, count, T::BYTES)?);
            self.tally(label.role);
            bytes
        } else {
            let bytes = self.lazy_array(label, count, T::BYTES, |r| T::describe(r, "value".into()))?;
            let layout = if T::HAS_ONE_ROLE { ElementLayout::Dense } else { ElementLayout::Uniform };
            let naming = if T::HAS_FIXED_NAMES { Naming::Alike } else { Naming::Varied };
            self.last().mark_layout(layout).mark_naming(naming);
            bytes
        };
        Ok(Values { span: self.last_span(), bytes, endian: self.endian, element: PhantomData })
    }
}
