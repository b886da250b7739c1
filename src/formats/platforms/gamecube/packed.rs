//! The compressed and sparse containers of a disc, which `nod` undoes, but for GCZ.

use std::hash::{Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use nod::common::Format;
use nod::read::{DiscOptions, DiscReader};
use parking_lot::Mutex;

use super::gcz;
use crate::bytes::cache::{Key, Pool, Weigh};
use crate::bytes::limits::Limit;
use crate::bytes::{Check, Endian, Error, Layer, Ranges, Reader, Region, Result, Source};
use crate::formats::kit::blocks;
use crate::jobs::{Progress, contain_panic};

/// What `nod` keeps of each image that it reads, with no way to ask for less.
const READER_CACHE_BYTES: u64 = 128 << 20;
const BLOCK_BYTES: Limit =
    Limit { code: "limit.gamecube.block_bytes", name: "bytes in one block of a disc image", max: 64 << 20 };

/// The bytes as they lie on the disc.
pub fn unpack(file: &Layer, format: Format) -> Result<Layer> {
    if format == Format::Gcz {
        return blocks::unpack::<gcz::Table>("disc", file);
    }
    BLOCK_BYTES.check(block_len(file, format)?)?;
    let unpacked = Unpacked { file: file.clone(), format };
    let len = unpacked.reader()?.0.lock().disc_size();
    let disc = Layer::derive("disc", len, vec![file.all()], unpacked);
    Ok(disc.checked_by(Readable { disc: disc.clone(), intact: Mutex::default() }))
}

/// `nod` allocates several buffers of whatever size the container states.
fn block_len(file: &Layer, format: Format) -> Result<u64> {
    let word = |at, endian| {
        Reader::quietly(&file.span(at, 4), |r| {
            r.set_endian(endian);
            r.u32("block_size").map(u64::from)
        })
    };
    match format {
        Format::Ciso => word(4, Endian::Little),
        Format::Wia | Format::Rvz => word(0x54, Endian::Big),
        Format::Wbfs => {
            word(8, Endian::Big).map(|shifts| 1 << (shifts >> 24).max(shifts >> 16 & 0xFF).min(63))
        }
        _ => Ok(0),
    }
}

/// Some damaged containers make `nod` panic, by a block size of 0 for one.
fn guarded<T, E: ToString>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let result = contain_panic(call).map_err(|_| "its tables contradict each other".to_owned())?;
    result.map_err(|error| error.to_string())
}

/// The containers do not say which of their bytes make which, so trails end in this layer.
struct Unpacked {
    file: Layer,
    format: Format,
}

/// The file decides the format.
impl Hash for Unpacked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.file.hash(state);
    }
}

struct OpenReader(Mutex<DiscReader>);

impl Weigh for OpenReader {
    fn weight(&self) -> usize {
        READER_CACHE_BYTES as usize
    }
}

impl Unpacked {
    /// Only the last two stay open, so that a folder of images takes no more memory than a pair.
    fn reader(&self) -> Result<Arc<OpenReader>> {
        self.file.all().cached(&Opened, || {
            let reader =
                guarded(|| DiscReader::new_from_cloneable_read(self.file.stream(), &DiscOptions::default()));
            let damaged = |cause| {
                Error::damaged(
                    "gamecube.image",
                    format!("this {} image cannot be opened: {cause}", self.format),
                )
            };
            reader.map(|reader| OpenReader(reader.into())).map_err(damaged)
        })
    }
}

impl Source for Unpacked {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let open = self.reader()?;
        let mut reader = open.0.lock();
        let read = guarded(|| reader.seek(SeekFrom::Start(start)).and_then(|_| reader.read_exact(buffer)));
        read.map_err(|error| {
            Error::damaged(
                "gamecube.block",
                format!("the image is damaged at disc offset {start:#X}: {error}"),
            )
        })
    }

    fn inputs(&self, _: &Ranges) -> Vec<Region> {
        vec![self.file.all().into()]
    }
}

/// `nod` finds damage only by reading, so this reads whatever has not been read for it before.
struct Readable {
    disc: Layer,
    intact: Mutex<Ranges>,
}

impl Check for Readable {
    fn damage(&self, ranges: &Ranges, progress: &Progress) -> Result<Vec<Error>> {
        const SECTOR_BYTES: u64 = 0x8000;
        for range in ranges.within(0..self.disc.len()) {
            // Whole sectors, so that what is known of neighbouring files merges.
            let (mut start, end) = (range.start - range.start % SECTOR_BYTES, range.end);
            while start < end {
                progress.check()?;
                let known = self.intact.lock().within(start..u64::MAX).next();
                if let Some(known) = known.filter(|known| known.start == start) {
                    start = known.end;
                    continue;
                }
                let run = self
                    .disc
                    .span(start, (end - start).min(1 << 20).next_multiple_of(SECTOR_BYTES))
                    .clipped();
                if let Err(error) = run.read() {
                    return Ok(vec![error.at(run)]);
                }
                start = run.end();
                let mut intact = self.intact.lock();
                *intact = intact.iter().chain([run.range()]).collect();
            }
        }
        Ok(Vec::new())
    }
}

#[derive(Hash)]
struct Opened;

impl Key for Opened {
    type Value = OpenReader;
    const POOL: Pool = Pool::Readers;
    const READS_INNER_LAYERS: bool = false;
}
