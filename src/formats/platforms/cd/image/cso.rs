//! CSO and ZSO: an ISO image whose blocks are compressed with Deflate or LZ4. Neither has a checksum.
//!
//! Sources:
//! - maxcso's description of both: <https://github.com/unknownbrackets/maxcso/blob/master/README_CSO.md>

use std::ops::Range;

use super::{Image, bare};
use crate::bytes::cache::Weigh;
use crate::bytes::{Bytes, Endian, Error, Layer, Reader, Result};
use crate::formats::kit::blocks;
use crate::formats::kit::blocks::{BlockTable, Fault, Geometry};
use crate::formats::platforms::cd::sector::FORM_1_BYTES;

const HEADER_BYTES: u64 = 24;
/// The top bit of an index entry.
const FLAG: u32 = 1 << 31;

/// A GameCube's CISO has the same magic, followed by a block size that is a multiple of 32 KiB.
pub fn is_cso(head: &[u8]) -> bool {
    let word =
        |at: usize| head.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |it| u32::from_le_bytes(*it));
    let has_shape = word(4) == HEADER_BYTES as u32 || (word(4) < 0x8000 && word(16).is_power_of_two());
    (head.starts_with(b"CISO") || head.starts_with(b"ZISO")) && has_shape
}

pub fn read(r: &mut Reader, file: &Layer) -> Result<Image> {
    Index::read(r, file)?;
    let image = blocks::unpack::<Index>("image", file)?;
    image.origins().iter().for_each(|stored| r.member(("blocks", "Compressed runs of sectors."), stored));
    bare::read(r, image.all(), FORM_1_BYTES)
}

#[derive(Clone, Copy)]
enum Variant {
    /// The flag marks a stored block.
    Version1,
    /// The flag marks LZ4, and a block that takes its full size is stored.
    Version2,
    /// As version 1, with LZ4.
    Zso,
}

struct Index {
    geometry: Geometry,
    variant: Variant,
    shift: u8,
    /// One for each block, and one for the end of the last.
    entries: Bytes,
}

impl Index {
    fn read(r: &mut Reader, file: &Layer) -> Result<Self> {
        let header = file.span(0, HEADER_BYTES).clipped();
        let mut index = r.open(&header, |r| r.group("header", Self::read_header))?;
        let (count, shift) = (index.geometry.count() + 1, index.shift);
        let entries = file.span(HEADER_BYTES, 4 * count);
        if !file.all().contains(&entries) {
            return Err(Error::damaged(
                "cso.index.cut_short",
                "the file is cut off before the end of its index",
            )
            .at(entries.clipped()));
        }
        index.entries = r.open(&entries, |r| {
            r.set_endian(Endian::Little);
            r.lazy_array("index", count as usize, 4, move |r| {
                let entry = r.hex::<u32>("entry")?;
                r.last().means(|| format!("at {:#X}", u64::from(entry & !FLAG) << shift));
                r.last().flag("flag", FLAG.into());
                Ok(())
            })
        })?;
        Ok(index)
    }

    fn read_header(r: &mut Reader) -> Result<Self> {
        r.set_endian(Endian::Little);
        let magic = r.tag("magic")?;
        r.u32(("header_size", "Some programs leave it zero."))?;
        let geometry = Geometry::new(r.u64("image_size")?, r.u32("block_size")?.into())?;
        let variant = match (&magic, r.u8("version")?) {
            (b"ZISO", 0 | 1) => Variant::Zso,
            (b"CISO", 0 | 1) => Variant::Version1,
            (b"CISO", 2) => Variant::Version2,
            (_, version) => {
                return Err(Error::unsupported("cso.version", format!("version {version} cannot be read")));
            }
        };
        let shift = r.u8(("index_shift", "How far the index's offsets are shifted left."))?;
        if shift > 31 {
            return Err(r.damaged("cso.shift", format!("offsets cannot be shifted by {shift} bits")));
        }
        r.skip("padding", 2)?;
        Ok(Self { geometry, variant, shift, entries: Bytes::new() })
    }

    fn entry(&self, number: u64) -> u32 {
        u32::from_le_bytes(self.entries.as_chunks().0[number as usize])
    }
}

impl Weigh for Index {
    fn weight(&self) -> usize {
        self.entries.len()
    }
}

impl BlockTable for Index {
    fn load(file: &Layer) -> Result<Self> {
        let index = Self::read(&mut Reader::silent(file), file)?;
        // A slice would keep the whole of a small file alive.
        Ok(Self { entries: Bytes::copy_from_slice(&index.entries), ..index })
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn stored(&self, number: u64) -> Range<u64> {
        let offset = |number| u64::from(self.entry(number) & !FLAG) << self.shift;
        offset(number)..offset(number + 1)
    }

    fn decompress(&self, number: u64, stored: &[u8], output: &mut [u8]) -> Result<usize, Fault> {
        let wanted = (self.geometry.len - number * self.geometry.block_bytes).min(output.len() as u64);
        match (self.variant, self.entry(number) & FLAG != 0) {
            (Variant::Version1 | Variant::Zso, true) => Ok(blocks::copy(stored, output)),
            (Variant::Version2, _) if stored.len() >= output.len() => Ok(blocks::copy(stored, output)),
            (Variant::Version1 | Variant::Version2, false) => blocks::inflate(stored, false, output),
            (Variant::Version2, true) | (Variant::Zso, false) => {
                lz4(stored, output, wanted as usize).ok_or(Fault::Invalid)
            }
        }
    }
}

/// Decodes an LZ4 block until it has given `wanted` bytes. Nothing else marks its end, since padding may follow.
fn lz4(mut stored: &[u8], output: &mut [u8], wanted: usize) -> Option<usize> {
    const SHORTEST_MATCH: usize = 4;
    let length = |stored: &mut &[u8], nibble: u8| {
        let (mut length, mut goes_on) = (usize::from(nibble), nibble == 15);
        while goes_on {
            let byte = *stored.split_off_first()?;
            (length, goes_on) = (length + usize::from(byte), byte == 255);
        }
        Some(length)
    };
    let mut at = 0;
    while at < wanted {
        let token = *stored.split_off_first()?;
        let count = length(&mut stored, token >> 4)?;
        output.get_mut(at..at + count)?.copy_from_slice(stored.split_off(..count)?);
        at += count;
        if at < wanted {
            let distance = usize::from(u16::from_le_bytes(*stored.split_off(..2)?.first_chunk()?));
            let end = at + length(&mut stored, token & 15)? + SHORTEST_MATCH;
            if !(1..=at).contains(&distance) || end > output.len() {
                return None;
            }
            (at..end).for_each(|index| output[index] = output[index - distance]);
            at = end;
        }
    }
    Some(at)
}
