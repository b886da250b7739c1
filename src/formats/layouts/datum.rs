//! The values that fields hold and expressions give.

use std::sync::Arc;

use smol_str::SmolStr;

/// Structs, arrays, streams and layers are indices into the heap of one parse.
pub type StructId = usize;
pub type ArrayId = usize;
pub type StreamId = usize;
pub type LayerIndex = usize;

#[derive(Clone, Debug, Default)]
pub enum Datum {
    /// A field whose `if` is false, or whose switch has no case for it.
    #[default]
    Absent,
    Bool(bool),
    /// Wide enough for all of `u8` and of `s8`. An enum's value is one too.
    Integer(i128),
    Float(f64),
    Text(SmolStr),
    Bytes(Blob),
    Struct(StructId),
    /// A repeated field.
    Array(ArrayId),
    /// A list that an expression made.
    List(Arc<[Datum]>),
    Stream(StreamId),
}

#[derive(Clone, Debug)]
pub enum Blob {
    /// These are read only when an expression looks at them.
    Stored(Stretch),
    Made(Arc<[u8]>),
}

/// Whole bytes of one of a parse's layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stretch {
    pub layer: LayerIndex,
    pub start: u64,
    pub len: u64,
}

impl Stretch {
    pub fn end(self) -> u64 {
        self.start + self.len
    }
}

impl Blob {
    pub fn len(&self) -> u64 {
        match self {
            Self::Stored(stretch) => stretch.len,
            Self::Made(bytes) => bytes.len() as u64,
        }
    }
}

impl Datum {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether it has fields or elements.
    pub fn is_container(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Array(_) | Self::List(_))
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Absent => "an absent field",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "text",
            Self::Bytes(_) => "bytes",
            Self::Struct(_) => "a struct",
            Self::Array(_) | Self::List(_) => "an array",
            Self::Stream(_) => "a stream",
        }
    }
}
