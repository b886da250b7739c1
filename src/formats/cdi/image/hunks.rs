//! The frames of a CHD, decompressed a hunk at a time.

use std::ops::Range;
use std::sync::LazyLock;

use chd::Chd;
use chd::map::{CompressionTypeV5, MapEntry};
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::bytes::cache::Store;
use crate::bytes::{Error, ErrorKind, Layer, LayerId, Ranges, Region, Result, Source, Stream};
use crate::jobs::contain_panic;

/// Reads of at least this many hunks are spread over the cores.
const PARALLEL_HUNKS: usize = 8;

/// Apart from the general cache, which a whole disc passing through would empty.
static RECENT: LazyLock<Store<(LayerId, u32)>> = LazyLock::new(|| Store::new(16 << 20));

pub fn frames(file: &Layer) -> Result<Layer> {
    let decoder = open(file)?;
    let mut hunks: Vec<Hunk> = Vec::with_capacity(decoder.map().len());
    for (number, entry) in (0..).zip(decoder.map().iter()) {
        let stored = |offset: u64, len: u32| Hunk { number, stored: offset..offset + u64::from(len) };
        hunks.push(match entry {
            MapEntry::V5Compressed(it)
                if matches!(it.hunk_type(), Ok(CompressionTypeV5::CompressionSelf)) =>
            {
                let original = hunks.get(it.block_offset() as usize).cloned();
                original.ok_or_else(|| {
                    Error::damaged(format!("hunk {number} repeats one that does not precede it"))
                })?
            }
            MapEntry::V5Compressed(it) => stored(it.block_offset(), it.block_size()),
            MapEntry::V5Uncompressed(it) if it.block_offset() != 0 => {
                stored(it.block_offset(), it.block_size())
            }
            _ => stored(0, 0),
        });
    }
    let stored: Ranges = hunks.iter().map(|hunk| hunk.stored.clone()).collect();
    let hull = stored.hull().unwrap_or(0..0);
    let (len, hunk_bytes) = (decoder.header().logical_bytes(), decoder.header().hunk_size().into());
    let source = Frames { file: file.clone(), hunks, hunk_bytes, idle: Mutex::new(vec![decoder]) };
    Ok(Layer::derive("CHD frames", len, vec![file.span(hull.start, hull.end - hull.start).clipped()], source))
}

fn open(file: &Layer) -> Result<Chd<Stream>> {
    attempt("the hunk map", || Chd::open(file.stream(), None))
}

/// The decompressors assert what they assume of their input, so a panic in them is damage too.
fn attempt<T>(subject: &str, work: impl FnOnce() -> chd::Result<T>) -> Result<T> {
    let failure =
        |cause: &dyn std::fmt::Display| Error::damaged(format!("{subject} cannot be decompressed: {cause}"));
    contain_panic(work).map_err(|_| failure(&"invalid data"))?.map_err(|error| failure(&error))
}

#[derive(Clone)]
struct Hunk {
    /// Its own number, or that of the hunk which it repeats.
    number: u32,
    stored: Range<u64>,
}

struct Frames {
    file: Layer,
    hunks: Vec<Hunk>,
    hunk_bytes: u64,
    /// One decompressor for each thread that has read at the same time as another.
    idle: Mutex<Vec<Chd<Stream>>>,
}

impl Frames {
    fn decompress(&self, hunk: &Hunk) -> Result<Vec<u8>> {
        let stored = self.file.span(hunk.stored.start, hunk.stored.end - hunk.stored.start);
        let idle = self.idle.lock().pop();
        let mut decoder = idle.map_or_else(|| open(&self.file), Ok)?;
        let mut output = decoder.get_hunksized_buffer();
        let subject = format!("hunk {}", hunk.number);
        let result =
            attempt(&subject, || decoder.hunk(hunk.number)?.read_hunk_in(&mut Vec::new(), &mut output));
        self.idle.lock().push(decoder);
        // The decompressor does not tell a file that has vanished from one that is damaged.
        let unreadable = || stored.read().err().filter(|error| error.kind() == ErrorKind::Io);
        result.map(|_| output).map_err(|error| unreadable().unwrap_or(error).at(stored.clipped()))
    }

    /// `target` lies within one hunk.
    fn read_part(&self, start: u64, target: &mut [u8]) -> Result<()> {
        let hunk = self.hunks.get((start / self.hunk_bytes) as usize);
        let hunk = hunk.ok_or_else(|| Error::damaged("the hunk map is shorter than the disc"))?;
        let bytes = RECENT.get((self.file.id(), hunk.number), || self.decompress(hunk))?;
        target.copy_from_slice(&bytes[(start % self.hunk_bytes) as usize..][..target.len()]);
        Ok(())
    }
}

impl Source for Frames {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let aligned = start.next_multiple_of(self.hunk_bytes);
        let (first, rest) = buffer.split_at_mut(buffer.len().min((aligned - start) as usize));
        let mut parts = vec![(start, first)];
        parts.extend(
            (aligned..).step_by(self.hunk_bytes as usize).zip(rest.chunks_mut(self.hunk_bytes as usize)),
        );
        parts.retain(|(_, target)| !target.is_empty());
        if parts.len() < PARALLEL_HUNKS {
            return parts.into_iter().try_for_each(|(start, target)| self.read_part(start, target));
        }
        parts.into_par_iter().try_for_each(|(start, target)| self.read_part(start, target))
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let numbers =
            ranges.iter().flat_map(|it| it.start / self.hunk_bytes..it.end.div_ceil(self.hunk_bytes));
        vec![Region::new(
            &self.file,
            numbers.filter_map(|it| Some(self.hunks.get(it as usize)?.stored.clone())),
        )]
    }

    fn down(&self, region: &Region) -> Ranges {
        let touched = (0..).zip(&self.hunks).filter(|(_, hunk)| region.ranges.overlaps(hunk.stored.clone()));
        touched.map(|(number, _)| number * self.hunk_bytes..(number + 1) * self.hunk_bytes).collect()
    }

    fn is_exact(&self) -> bool {
        false
    }
}
