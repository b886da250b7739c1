//! Neill Corlett's ECM: an image without the checksums and parity that can be computed from its sectors.
//!
//! Sources:
//! - Neill Corlett's own tools: <https://github.com/alucryd/ecm-tools>

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use crc_fast::{CrcAlgorithm, Digest};
use parking_lot::Mutex;

use super::parity;
use crate::bytes::cache::{Key, Pool, Weigh};
use crate::bytes::{Check, Endian, Error, Layer, Ranges, Reader, Result, Span};
use crate::formats::kit::blocks;
use crate::formats::kit::blocks::{BlockTable, Fault, Geometry};
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, FORM_2_BYTES, Layout, RAW_BYTES, SYNC};
use crate::jobs::Progress;

pub const MAGIC: &[u8] = b"ECM\0";
const BUFFER_BYTES: usize = 64 << 10;

/// The image that `file` stands for, as far as it can be read.
pub fn unpack(r: &mut Reader, file: &Layer) -> Result<Layer> {
    r.group("ecm", |r| {
        r.open(&file.span(0, MAGIC.len() as u64), |r| r.tag("magic"))?;
        let (index, image) = (blocks::load::<Index>(file)?, blocks::unpack::<Index>("image", file)?);
        let Some(end) = r.recover(index.end.clone()) else {
            r.member("records", &file.all().after(MAGIC.len() as u64));
            return Ok(image);
        };
        r.member("records", &file.span(0, end).after(MAGIC.len() as u64));
        let field = file.span(end, 4);
        let expected = r.attempt(|r| {
            r.open(&field, |r| {
                r.set_endian(Endian::Little);
                r.hex::<u32>(("edc", "A checksum of the whole image."))
            })
        });
        Ok(match expected {
            Some(expected) => image.checked_by(WholeEdc { image: image.clone(), field, expected }),
            None => image,
        })
    })
}

/// What the items of a record are.
#[derive(Clone, Copy)]
enum Item {
    Byte,
    Mode1,
    /// Mode 2 sectors start at their subheader. Their sync and header are stored as bytes.
    Form1,
    Form2,
}

impl Item {
    fn stored_bytes(self) -> u64 {
        [1, 3 + FORM_1_BYTES, 4 + FORM_1_BYTES, 4 + FORM_2_BYTES][self as usize] as u64
    }

    fn bytes(self) -> u64 {
        let headerless = Layout::Headerless.stride();
        [1, RAW_BYTES, headerless, headerless][self as usize] as u64
    }

    /// Makes one item of its stored bytes, in `sector`.
    fn restore<'a>(self, stored: &'a [u8], sector: &'a mut [u8; RAW_BYTES]) -> &'a [u8] {
        let checked = match self {
            Self::Byte => return stored,
            Self::Mode1 => {
                let (address, data) = stored.split_at(3);
                sector.fill(0);
                blocks::copy(&[&SYNC[..], address, &[1], data].concat(), sector);
                0..Layout::Mode1.user_start() + FORM_1_BYTES
            }
            Self::Form1 | Self::Form2 => {
                sector[..16].fill(0);
                blocks::copy(&stored[..4], &mut sector[16..]);
                16..20 + blocks::copy(stored, &mut sector[20..])
            }
        };
        let edc = crc_fast::checksum(CrcAlgorithm::Crc32CdRomEdc, &sector[checked.clone()]) as u32;
        blocks::copy(&edc.to_le_bytes(), &mut sector[checked.end..]);
        if !matches!(self, Self::Form2) {
            parity::write(sector);
        }
        &sector[checked.start..]
    }
}

/// Reads the type and the count that start a record, and gives how many bytes they take. The last has no count.
fn read_record(input: &mut impl Read) -> io::Result<(Item, Option<u32>, u64)> {
    let mut next = || {
        let mut byte = [0];
        input.read_exact(&mut byte).map(|()| byte[0])
    };
    let (mut byte, mut len) = (next()?, 1);
    let item = [Item::Byte, Item::Mode1, Item::Form1, Item::Form2][usize::from(byte & 3)];
    let mut count_less_one = u64::from(byte >> 2 & 0x1F);
    while byte & 0x80 != 0 && len < 5 {
        byte = next()?;
        count_less_one |= u64::from(byte & 0x7F) << (7 * len - 2);
        len += 1;
    }
    let count_less_one = u32::try_from(count_less_one).ok().filter(|_| byte & 0x80 == 0);
    Ok((item, count_less_one.ok_or(io::ErrorKind::InvalidData)?.checked_add(1), len))
}

/// Where the decoder stands as it starts a block of the image.
#[derive(Clone, Copy)]
struct Position {
    /// Of the item that the block starts in.
    offset: u64,
    item: Item,
    /// Items left in the record, with this one.
    left: u32,
    /// The bytes of this item that belong to the block before.
    skipped: u16,
}

/// ECM has no index, so one pass over the records makes one. Its blocks have the size of a sector.
struct Index {
    geometry: Geometry,
    positions: Vec<Position>,
    items_end: u64,
    /// Where the checksum lies, or why the records stop short of it.
    end: Result<u64>,
}

impl Index {
    fn read_records(&mut self, file: &Layer) -> Result<Result<u64>> {
        let mut input = BufReader::with_capacity(BUFFER_BYTES, file.stream());
        let mut offset = MAGIC.len() as u64;
        input.seek_relative(offset as i64)?;
        let damaged =
            |offset, cause| Ok(Err(Error::damaged("ecm.stream", cause).at(file.span(offset, 1).clipped())));
        loop {
            let (item, count, header_bytes) = match read_record(&mut input) {
                Ok(record) => record,
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return damaged(offset, "the ECM file is cut off");
                }
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    return damaged(offset, "this ECM record has an invalid count");
                }
                Err(error) => return Err(error.into()),
            };
            offset += header_bytes;
            let Some(count) = count else { return Ok(Ok(offset)) };
            let present = u64::from(count).min((file.len() - offset) / item.stored_bytes());
            let start = self.geometry.len;
            self.geometry = Geometry::new(start + present * item.bytes(), RAW_BYTES as u64)?;
            for block in self.positions.len() as u64..self.geometry.count() {
                let inside = block * RAW_BYTES as u64 - start;
                let (index, skipped) = (inside / item.bytes(), (inside % item.bytes()) as u16);
                let offset = offset + index * item.stored_bytes();
                self.positions.push(Position { offset, item, left: count - index as u32, skipped });
            }
            offset += present * item.stored_bytes();
            self.items_end = offset;
            if present < count.into() {
                return damaged(offset, "the ECM file is cut off");
            }
            input.seek_relative((present * item.stored_bytes()) as i64)?;
        }
    }
}

impl Weigh for Index {
    fn weight(&self) -> usize {
        self.positions.weight()
    }
}

impl BlockTable for Index {
    const NOUN: &str = "sector";

    fn load(file: &Layer) -> Result<Self> {
        let geometry = Geometry::new(0, RAW_BYTES as u64)?;
        let mut index = Self { geometry, positions: Vec::new(), items_end: 0, end: Ok(0) };
        index.end = index.read_records(file)?;
        index.positions.shrink_to_fit();
        Ok(index)
    }

    fn geometry(&self) -> Geometry {
        self.geometry
    }

    fn stored(&self, number: u64) -> Range<u64> {
        let end = |next: &Position| next.offset + if next.skipped > 0 { next.item.stored_bytes() } else { 0 };
        self.positions[number as usize].offset
            ..self.positions.get(number as usize + 1).map_or(self.items_end, end)
    }

    fn decompress(&self, number: u64, mut stored: &[u8], output: &mut [u8]) -> Result<usize, Fault> {
        let Position { mut item, mut left, mut skipped, .. } = self.positions[number as usize];
        let (mut written, mut sector) = (0, [0; RAW_BYTES]);
        while written < output.len() && !stored.is_empty() {
            if left == 0 {
                let (next, count, _) = read_record(&mut stored).map_err(|_| Fault::Invalid)?;
                (item, left) = (next, count.ok_or(Fault::Invalid)?);
                continue;
            }
            // Bytes are taken as many at a time as fit.
            let count = if let Item::Byte = item { left.min(stored.len() as u32) } else { 1 };
            let taken =
                stored.split_off(..count as usize * item.stored_bytes() as usize).ok_or(Fault::Invalid)?;
            written +=
                blocks::copy(&item.restore(taken, &mut sector)[skipped.into()..], &mut output[written..]);
            (left, skipped) = (left - count, 0);
        }
        Ok(written)
    }
}

/// The only sign of damage in an ECM file. A sector's own EDC is computed from whatever its data has become.
struct WholeEdc {
    image: Layer,
    field: Span,
    expected: u32,
}

#[derive(Default)]
struct Sum(Mutex<Option<u32>>);

impl Weigh for Sum {}

impl WholeEdc {
    /// Other threads wait for the first. Its reads are too short to be shared out, so it never waits for them.
    fn sum(&self, progress: &Progress) -> Result<u32> {
        let shared: Arc<Sum> = self.image.all().cached(&Summed, || Ok(Sum::default()))?;
        let mut known = shared.0.lock();
        if let Some(sum) = *known {
            return Ok(sum);
        }
        let mut digest = Digest::new(CrcAlgorithm::Crc32CdRomEdc);
        progress.expect(self.image.len());
        for block in self.image.all().blocks(BUFFER_BYTES as u64) {
            progress.check()?;
            digest.update(&block.read()?);
            progress.advance(block.len);
        }
        Ok(*known.insert(digest.finalize() as u32))
    }
}

impl Check for WholeEdc {
    fn damage(&self, _: &Ranges, progress: &Progress) -> Result<Vec<Error>> {
        let name = self.field.layer.name();
        let error = || {
            Error::damaged("ecm.edc", format!("the EDC of {name} does not match: some part of it is damaged"))
        };
        Ok((self.sum(progress)? != self.expected)
            .then(|| error().at(self.field.clone()))
            .into_iter()
            .collect())
    }
}

#[derive(Hash)]
struct Summed;

impl Key for Summed {
    type Value = Sum;
    const POOL: Pool = Pool::Tables;
    const READS_INNER_LAYERS: bool = false;
}
