//! Nintendo's three compression schemes, told apart by their headers.

use smol_str::SmolStr;

use super::Mio0;
use super::yaz::Yaz;
use crate::bytes::{Codec, Layer, Span, TokenSource};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lz {
    Mio0,
    Yay0,
    Yaz0,
}

impl Lz {
    pub const HEADER_BYTES: u64 = 16;

    /// The scheme whose header starts `packed`, and the length that it promises.
    pub fn of(packed: &[u8]) -> Option<(Self, u64)> {
        let [signature, len, _, _, ..] = packed.as_chunks::<4>().0 else { return None };
        let scheme =
            [Self::Mio0, Self::Yay0, Self::Yaz0].into_iter().find(|it| it.name().as_bytes() == signature)?;
        Some((scheme, u32::from_be_bytes(*len).into()))
    }

    /// Its signature too.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mio0 => "MIO0",
            Self::Yay0 => "Yay0",
            Self::Yaz0 => "Yaz0",
        }
    }

    pub fn unpack(self, span: &Span, name: impl Into<SmolStr>, len: u64) -> Layer {
        match self {
            Self::Mio0 => span.unpacked(name, len, Mio0),
            Self::Yay0 => span.unpacked(name, len, Yaz::Yay0),
            Self::Yaz0 => span.unpacked(name, len, Yaz::Yaz0),
        }
    }

    /// How much of `packed` it takes to make `len` bytes. `None` if the stream breaks before that.
    pub fn packed_len(self, packed: &[u8], len: u64) -> Option<usize> {
        let codec: &dyn Codec = match self {
            Self::Mio0 => &Mio0,
            Self::Yay0 => &Yaz::Yay0,
            Self::Yaz0 => &Yaz::Yaz0,
        };
        let (mut made, mut end) = (0, Self::HEADER_BYTES as usize);
        codec.replay(packed, len as usize, &mut |token| {
            let literal_end =
                if let TokenSource::Literal(at) = token.source { at + token.output.len() } else { 0 };
            (made, end) = (token.output.end, end.max(token.code.end).max(literal_end));
        });
        (made as u64 == len).then_some(end)
    }
}
