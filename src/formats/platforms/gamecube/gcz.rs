//! Dolphin's GCZ. `nod` reads it only in blocks of 32 KiB or more, and Dolphin long wrote 16 KiB.

use std::ops::Range;

use crate::bytes::cache::Weigh;
use crate::bytes::{Endian, Error, Layer, Reader, Result};
use crate::formats::kit::blocks;
use crate::formats::kit::blocks::{BlockTable, Fault, Geometry};

const HEADER_BYTES: u64 = 32;
/// An offset of 8 bytes in one table, and a checksum of 4 in the next.
const ENTRY_BYTES: u64 = 12;
/// The top bit of an offset.
const IS_STORED: u64 = 1 << 63;

pub struct Table {
    geometry: Geometry,
    /// Where offsets count from.
    data_start: u64,
    /// With one more for the end of the last block.
    offsets: Vec<u64>,
    /// Of each block as it is stored.
    checksums: Vec<u32>,
}

impl Weigh for Table {
    fn weight(&self) -> usize {
        self.offsets.weight() + self.checksums.weight()
    }
}

impl BlockTable for Table {
    /// Traces end at the disc offset, as they do in the containers that `nod` reads.
    const IS_TRACED: bool = false;

    fn load(file: &Layer) -> Result<Self> {
        let (data_bytes, geometry, count) = Reader::quietly(&file.span(0, HEADER_BYTES), |r| {
            r.set_endian(Endian::Little);
            r.skip("magic_and_type", 8)?;
            let data_bytes = r.u64("compressed_size")?;
            let geometry = Geometry::new(r.u64("disc_size")?, r.u32("block_size")?.into())?;
            let count = u64::from(r.u32("block_count")?);
            if count != geometry.count() {
                return Err(r.damaged(
                    "gcz.block_count",
                    format!("the disc takes {} blocks, not {count}", geometry.count()),
                ));
            }
            Ok((data_bytes, geometry, count))
        })?;
        let tables = file.span(HEADER_BYTES, count * ENTRY_BYTES);
        if !file.all().contains(&tables) {
            return Err(Error::damaged("gcz.cut_short", "this GCZ image is cut off inside its tables")
                .at(tables.clipped()));
        }
        let stored = tables.read()?;
        let (offsets, checksums) = stored.split_at(8 * count as usize);
        Ok(Self {
            geometry,
            data_start: tables.end(),
            offsets: offsets
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u64::from_le_bytes)
                .chain([data_bytes])
                .collect(),
            checksums: checksums.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect(),
        })
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn stored(&self, number: u64) -> Range<u64> {
        let offset = |number: u64| self.data_start + (self.offsets[number as usize] & !IS_STORED);
        offset(number)..offset(number + 1)
    }

    fn decompress(&self, number: u64, stored: &[u8], output: &mut [u8]) -> Result<usize, Fault> {
        if adler32(stored) != self.checksums[number as usize] {
            Err(Fault::WrongChecksum)
        } else if self.offsets[number as usize] & IS_STORED != 0 {
            Ok(blocks::copy(stored, output))
        } else {
            blocks::inflate(stored, true, output)
        }
    }
}

/// `flate2` does not offer it.
fn adler32(bytes: &[u8]) -> u32 {
    const MODULUS: u32 = 65_521;
    /// The most bytes that cannot overflow the sums.
    const RUN: usize = 5552;
    let (low, high) = bytes.chunks(RUN).fold((1, 0), |sums, run| {
        let (low, high) = run
            .iter()
            .fold(sums, |(low, high), byte| (low + u32::from(*byte), high + low + u32::from(*byte)));
        (low % MODULUS, high % MODULUS)
    });
    high << 16 | low
}
