//! One record of an archive, before its payload is read.

use std::borrow::Cow;

use super::types::Type;
use crate::bytes::{Endian, Layer, Stored};

/// Which build of the engine wrote a record.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// Little-endian means PlayStation 2.
    pub endian: Endian,
    pub version: Version,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// Every banner but that of 1.75 is taken for this.
    V173,
    /// *Spirits & Spells*.
    V175,
    /// The banner says 1.75, but the record only reads as 1.73. Mod tools write any banner.
    V173UnderBanner175,
}

impl Dialect {
    #[inline]
    pub fn u32_at(self, bytes: &[u8], offset: usize) -> Option<u32> {
        Some(u32::decode(bytes.get(offset..)?.get(..4)?, self.endian))
    }

    pub fn is_ps2(self) -> bool {
        self.endian == Endian::Little
    }
}

#[derive(Clone)]
pub struct Record {
    /// 0 for a loose file whose name does not give it.
    pub id: u32,
    pub link: u32,
    pub type_id: u32,
    /// The payload, without the 16 bytes before it in an archive.
    pub bytes: Layer,
    pub dialect: Dialect,
}

impl Record {
    pub fn kind_of(&self) -> Option<Type> {
        Type::from_id(self.type_id)
    }

    pub fn type_name(&self) -> Cow<'static, str> {
        Type::name_of(self.type_id)
    }
}
