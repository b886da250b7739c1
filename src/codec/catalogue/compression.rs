//! Any bytes as a compressed stream.

use std::fmt;
use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;
use flate2::write::ZlibEncoder;

use super::lz::Handheld;
use super::start_of;
use crate::bytes::cache::Key;
use crate::bytes::{Bytes, Codec, Error, Layer, Ranges, Region, Result, Source, Span, limits};
use crate::codec::bolt::Scheme;
use crate::codec::n64::Lz;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Lz(Lz),
    Handheld(Handheld),
    Bolt(Scheme),
    Block(Block),
}

impl Compression {
    pub const ALL: [Self; 9] = [
        Self::Lz(Lz::Mio0),
        Self::Lz(Lz::Yay0),
        Self::Lz(Lz::Yaz0),
        Self::Handheld(Handheld::Lz10),
        Self::Handheld(Handheld::Lz11),
        Self::Bolt(Scheme::Late),
        Self::Bolt(Scheme::Early),
        Self::Block(Block::Zlib),
        Self::Block(Block::Lz4),
    ];

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Lz(Lz::Mio0) => ["mio0", "MIO0"],
            Self::Lz(Lz::Yay0) => ["yay0", "Yay0"],
            Self::Lz(Lz::Yaz0) => ["yaz0", "Yaz0"],
            Self::Handheld(Handheld::Lz10) => ["lz10", "LZ10"],
            Self::Handheld(Handheld::Lz11) => ["lz11", "LZ11"],
            Self::Bolt(Scheme::Late) => ["bolt", "BOLT"],
            Self::Bolt(Scheme::Early) => ["bolt_early", "early BOLT"],
            Self::Block(Block::Zlib) => ["zlib", "zlib"],
            Self::Block(Block::Lz4) => ["lz4", "LZ4"],
        }
    }

    pub fn id(self) -> &'static str {
        self.names()[0]
    }

    /// As much as the stream at the start of `span` gives.
    pub fn unpack(self, span: &Span) -> Result<Layer> {
        self.unpack_exactly(&start_of(span), self.to_string(), None)
    }

    /// Without `len`, the stream has to tell.
    pub fn unpack_exactly(self, span: &Span, name: String, len: Option<u64>) -> Result<Layer> {
        let head = span.sub(0, span.len.min(Lz::HEADER_BYTES)).read()?;
        let other = || {
            Error::damaged("block.signature", format!("these bytes do not start with {self}"))
                .at(span.clone())
        };
        Ok(match self {
            Self::Lz(scheme) => {
                let (_, promised) = Lz::of(&head).filter(|(found, _)| *found == scheme).ok_or_else(other)?;
                scheme.unpack(span, name, len.unwrap_or(promised))
            }
            Self::Handheld(scheme) => {
                span.unpacked(name, len.unwrap_or(scheme.promised_len(&head).ok_or_else(other)?), scheme)
            }
            Self::Bolt(scheme) => {
                // Nothing in the stream says how long its output is, so it is followed as far as it makes sense.
                let mut reached = 0;
                if len.is_none() {
                    let most = limits::UNPACKED_BYTES.max as usize;
                    scheme.replay(&span.read()?, most, &mut |token| reached = token.output.end as u64);
                }
                span.unpacked(name, len.or((reached > 0).then_some(reached)).ok_or_else(other)?, scheme)
            }
            Self::Block(scheme) => {
                let source = Expanded { packed: span.clone(), scheme };
                let whole = source.output()?.len() as u64;
                if let Some(len) = len.filter(|len| *len != whole) {
                    return Err(Error::damaged(
                        "block.length",
                        format!("expands to {whole} bytes, not {len}"),
                    ));
                }
                Layer::derive(name, whole, [span.clone()], source)
            }
        })
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.names()[1])
    }
}

/// Schemes whose libraries give no tokens, so that every byte traces to the whole block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Block {
    Zlib,
    /// One raw block, without a frame.
    Lz4,
}

impl Block {
    fn expand(self, packed: &[u8]) -> Result<Vec<u8>> {
        /// No byte of LZ4 stands for more than this many.
        const LZ4_RATIO: usize = 255;
        let broken = |cause: &dyn fmt::Display| {
            Error::damaged(
                "block.stream",
                format!("the {} stream is broken: {cause}", Compression::Block(self)),
            )
        };
        let most = limits::UNPACKED_BYTES.max;
        let output = match self {
            Self::Zlib => {
                let mut output = Vec::new();
                ZlibDecoder::new(packed).take(most + 1).read_to_end(&mut output).map_err(|it| broken(&it))?;
                output
            }
            Self::Lz4 => lz4_flex::block::decompress(packed, (packed.len() * LZ4_RATIO).min(most as usize))
                .map_err(|it| broken(&it))?,
        };
        limits::UNPACKED_BYTES.check(output.len() as u64).map(|()| output)
    }
}

#[derive(Hash)]
struct Expanded {
    packed: Span,
    scheme: Block,
}

impl Key for Expanded {
    type Value = Bytes;
    const READS_INNER_LAYERS: bool = false;
}

impl Expanded {
    fn output(&self) -> Result<Arc<Bytes>> {
        let expand = || {
            let output = self.scheme.expand(&self.packed.read()?)?.into_boxed_slice();
            self.packed.charge_expansion(output.len() as u64).map(|()| output.into())
        };
        self.packed.cached(self, expand).map_err(|error| error.at(self.packed.clone()))
    }
}

impl Source for Expanded {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.read(start..start + buffer.len() as u64)?);
        Ok(())
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.output()?.slice(range.start as usize..range.end as usize))
    }

    fn up(&self, _: &Ranges) -> Vec<Region> {
        vec![self.packed.clone().into()]
    }

    fn down(&self, region: &Region) -> Ranges {
        let output = region.ranges.overlaps(self.packed.range()).then(|| self.output().ok()).flatten();
        output.map(|output| (0..output.len() as u64).into()).unwrap_or_default()
    }

    fn is_exact(&self) -> bool {
        false
    }

    fn pack(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(Some(match self.scheme {
            Block::Lz4 => lz4_flex::block::compress(bytes),
            Block::Zlib => {
                let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::best());
                encoder.write_all(bytes).and_then(|()| encoder.finish())?
            }
        }))
    }
}
