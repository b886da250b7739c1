//! The hunks of a CHD: the `chd` crate's map and codecs, and the checksum of each hunk.
//!
//! The crate's own reader is not used, because each thread would need one with its own copy of the map.

use std::ops::Range;

use chd::codecs::{
    CdFlacCodec, CdLzmaCodec, CdZlibCodec, CdZstdCodec, CodecImplementation, HuffmanCodec, LzmaCodec,
    RawFlacCodec, ZlibCodec, ZstdCodec,
};
use chd::header::{CodecType, Header};
use chd::map::{CompressionTypeV5, Map, MapEntry};
use crc_fast::CrcAlgorithm;
use parking_lot::Mutex;

use crate::bytes::cache::Weigh;
use crate::bytes::{Error, Layer, Result};
use crate::formats::kit::blocks;
use crate::formats::kit::blocks::{BlockTable, Fault, Geometry};
use crate::jobs::contain_panic;

const MAP_ENTRY_BYTES: usize = 12;

type Codec = Box<dyn CodecImplementation + Send>;

pub struct Hunks {
    header: Header,
    geometry: Geometry,
    map: Map,
    /// An uncompressed CHD does not store its hunks of zeros, which count as repeats of the first.
    first_blank: Option<u64>,
    /// For each of the header's codecs, those that no thread is using.
    idle: [Mutex<Vec<Codec>>; 4],
}

/// The crate asserts what it assumes of its input, so a panic in it is damage too.
fn attempt<T>(work: impl FnOnce() -> chd::Result<T>) -> Result<T, Fault> {
    contain_panic(work).ok().and_then(Result::ok).ok_or(Fault::Invalid)
}

fn new_codec(kind: Option<CodecType>, hunk_bytes: u32) -> chd::Result<Codec> {
    fn boxed<C: CodecImplementation + Send + 'static>(hunk_bytes: u32) -> chd::Result<Codec> {
        Ok(Box::new(C::new(hunk_bytes)?))
    }
    match kind {
        Some(CodecType::ZLibV5) => boxed::<ZlibCodec>(hunk_bytes),
        Some(CodecType::LzmaV5) => boxed::<LzmaCodec>(hunk_bytes),
        Some(CodecType::FlacV5) => boxed::<RawFlacCodec>(hunk_bytes),
        Some(CodecType::ZstdV5) => boxed::<ZstdCodec>(hunk_bytes),
        Some(CodecType::HuffV5) => boxed::<HuffmanCodec>(hunk_bytes),
        Some(CodecType::ZLibCdV5) => boxed::<CdZlibCodec>(hunk_bytes),
        Some(CodecType::LzmaCdV5) => boxed::<CdLzmaCodec>(hunk_bytes),
        Some(CodecType::FlacCdV5) => boxed::<CdFlacCodec>(hunk_bytes),
        Some(CodecType::ZstdCdV5) => boxed::<CdZstdCodec>(hunk_bytes),
        _ => Err(chd::Error::UnsupportedFormat),
    }
}

fn is_blank(entry: &MapEntry) -> bool {
    matches!(entry, MapEntry::V5Uncompressed(it) if it.block_offset() == 0)
}

fn repeated(entry: &MapEntry) -> Option<u64> {
    let MapEntry::V5Compressed(entry) = entry else { return None };
    matches!(entry.hunk_type(), Ok(CompressionTypeV5::CompressionSelf)).then(|| entry.block_offset())
}

impl Hunks {
    fn run_codec(&self, slot: usize, stored: &[u8], output: &mut [u8]) -> Result<(), Fault> {
        let (kind, hunk_bytes) = (self.header.codecs()[slot], self.header.hunk_size());
        let idle = self.idle[slot].lock().pop();
        let mut codec = idle.map_or_else(|| attempt(|| new_codec(kind, hunk_bytes)), Ok)?;
        attempt(|| codec.decompress(stored, output))?;
        self.idle[slot].lock().push(codec);
        Ok(())
    }
}

impl Weigh for Hunks {
    fn weight(&self) -> usize {
        // A codec keeps a hunk or two in its buffers.
        self.map.len() * MAP_ENTRY_BYTES + 8 * self.geometry.block_bytes as usize
    }
}

impl BlockTable for Hunks {
    const NOUN: &str = "hunk";

    fn load(file: &Layer) -> Result<Self> {
        let header = attempt(|| Header::try_read_header(&mut file.stream())).map_err(|_| {
            Error::damaged("chd.header", "the header has a wrong length or names an unknown codec")
                .at(file.span(8, 24))
        })?;
        let geometry = Geometry::new(header.logical_bytes(), header.hunk_size().into())?;
        let map = attempt(|| Map::try_read_map(&header, file.stream())).map_err(|_| {
            Error::damaged("chd.map", "the hunk map is damaged, and nothing can be read without it")
        })?;
        for (number, entry) in (0..).zip(map.iter()) {
            let is_stored_earlier = |original: u64| {
                original < number
                    && map.get_entry(original as usize).is_some_and(|it| repeated(&it).is_none())
            };
            if !repeated(&entry).is_none_or(is_stored_earlier) {
                return Err(Error::damaged(
                    "chd.hunk.repeat",
                    format!("hunk {number} repeats one that is not stored before it"),
                ));
            }
        }
        let first_blank = map.iter().position(|entry| is_blank(&entry)).map(|number| number as u64);
        Ok(Self { header, geometry, map, first_blank, idle: Default::default() })
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn original(&self, number: u64) -> u64 {
        let entry = self.map.get_entry(number as usize);
        entry.and_then(|it| if is_blank(&it) { self.first_blank } else { repeated(&it) }).unwrap_or(number)
    }

    fn stored(&self, number: u64) -> Range<u64> {
        let (start, len) = match self.map.get_entry(number as usize).filter(|entry| !is_blank(entry)) {
            Some(MapEntry::V5Compressed(it)) => (it.block_offset(), it.block_size()),
            Some(MapEntry::V5Uncompressed(it)) => (it.block_offset(), it.block_size()),
            _ => (0, 0),
        };
        start..start + u64::from(len)
    }

    fn decompress(&self, number: u64, stored: &[u8], output: &mut [u8]) -> Result<usize, Fault> {
        let Some(MapEntry::V5Compressed(entry)) = self.map.get_entry(number as usize) else {
            blocks::copy(stored, output);
            return Ok(output.len());
        };
        match entry.hunk_type() {
            Ok(CompressionTypeV5::CompressionType0) => self.run_codec(0, stored, output)?,
            Ok(CompressionTypeV5::CompressionType1) => self.run_codec(1, stored, output)?,
            Ok(CompressionTypeV5::CompressionType2) => self.run_codec(2, stored, output)?,
            Ok(CompressionTypeV5::CompressionType3) => self.run_codec(3, stored, output)?,
            Ok(CompressionTypeV5::CompressionNone) if stored.len() == output.len() => {
                output.copy_from_slice(stored);
            }
            _ => return Err(Fault::Invalid),
        }
        let is_intact = crc_fast::checksum(CrcAlgorithm::Crc16Ibm3740, output) == u64::from(entry.hunk_crc());
        if is_intact { Ok(output.len()) } else { Err(Fault::WrongChecksum) }
    }
}
