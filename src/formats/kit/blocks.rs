//! Disc images that are compressed a block at a time.
//!
//! A format gives a [`BlockTable`]. This makes a layer of it, which reads in parallel, traces to the stored
//! blocks and reports the damaged ones.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;

use crate::bytes::cache::{Key, Pool, Weigh};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{Bytes, Check, Error, Layer, Ranges, Region, Result, Source, Span};
use crate::jobs::Progress;

/// A dual-layer DVD has 4,173,824 sectors.
const BLOCKS: Limit =
    Limit { code: "limit.image.blocks", name: "blocks in a compressed disc image", max: 4_200_000 };
const IMAGE_BYTES: Limit =
    Limit { code: "limit.image.image_bytes", name: "bytes in a compressed disc image", max: 10 << 30 };
const BLOCK_BYTES: Limit =
    Limit { code: "limit.image.block_bytes", name: "bytes in one block of a disc image", max: 4 << 20 };
/// Empty stretches of a real disc shrink more than the budget allows other data to.
const BUDGET_DISCOUNT: u64 = 8;
/// No format stores a block in more than this many times its size.
const LARGEST_GROWTH: u64 = 8;
/// Longer reads are spread over the cores, in shares of about this size.
const SHARE_BYTES: u64 = 128 << 10;
const READ_AHEAD_BYTES: u64 = 32 << 10;

/// Where an image stores each block, and how.
pub trait BlockTable: Weigh + Sized + Send + Sync + 'static {
    /// The format's word for a block.
    const NOUN: &str = "block";
    /// Whether traces go on from the image to its stored blocks.
    const IS_TRACED: bool = true;

    /// Must call [`Geometry::new`] before it allocates anything for each block.
    fn load(file: &Layer) -> Result<Self>;

    fn geometry(&self) -> Geometry;

    /// The block that this one repeats, or its own number. The other methods are asked only about those.
    fn original(&self, number: u64) -> u64 {
        number
    }

    fn stored(&self, number: u64) -> Range<u64>;

    /// Gives the number of bytes written. `output` has the size of a whole block, even for the last.
    fn decompress(&self, number: u64, stored: &[u8], output: &mut [u8]) -> Result<usize, Fault>;
}

/// The sizes of an image and of its blocks, within the limits.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub len: u64,
    pub block_bytes: u64,
}

impl Geometry {
    pub fn new(len: u64, block_bytes: u64) -> Result<Self> {
        if block_bytes == 0 {
            return Err(Error::damaged(
                "image.block_size",
                "this image cannot be opened: its blocks have a size of 0",
            ));
        }
        BLOCK_BYTES.check(block_bytes)?;
        IMAGE_BYTES.check(len)?;
        BLOCKS.check(len.div_ceil(block_bytes)).map(|()| Self { len, block_bytes })
    }

    pub fn count(self) -> u64 {
        self.len.div_ceil(self.block_bytes)
    }

    fn range(self, number: u64) -> Range<u64> {
        number * self.block_bytes..self.len.min((number + 1) * self.block_bytes)
    }

    fn numbers(self, ranges: &Ranges) -> Ranges {
        ranges
            .within(0..self.len)
            .map(|it| it.start / self.block_bytes..it.end.div_ceil(self.block_bytes))
            .collect()
    }
}

/// Why a block cannot be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    CutOff,
    Invalid,
    WrongChecksum,
}

/// Inflates one whole stream, with or without zlib's header and checksum.
pub fn inflate(stored: &[u8], is_zlib: bool, output: &mut [u8]) -> Result<usize, Fault> {
    let mut inflater = Decompress::new(is_zlib);
    match inflater.decompress(stored, output, FlushDecompress::Finish) {
        Ok(Status::StreamEnd) => Ok(inflater.total_out() as usize),
        _ => Err(Fault::Invalid),
    }
}

/// Copies a block that is stored as it is. Padding may follow it.
pub fn copy(stored: &[u8], output: &mut [u8]) -> usize {
    let len = stored.len().min(output.len());
    output[..len].copy_from_slice(&stored[..len]);
    len
}

/// The image that `file` holds. Its origin is the stretch of the file that stores the blocks.
pub fn unpack<T: BlockTable>(name: &str, file: &Layer) -> Result<Layer> {
    let loaded = load::<T>(file)?;
    let blocks = || Blocks { file: file.clone(), load: load::<T> };
    // The table is shared with the same file under other edits, and so is the layer that it names.
    let hull = file.span(loaded.hull.start, loaded.hull.len);
    Ok(Layer::derive(name, loaded.geometry().len, [hull], blocks()).checked_by(blocks()))
}

pub fn load<T: BlockTable>(file: &Layer) -> Result<Arc<Loaded<T>>> {
    file.all().cached(&TableOf::<T>(PhantomData), || {
        let table = T::load(file)?;
        let geometry = table.geometry();
        let (mut originals, mut start, mut end) = (0, u64::MAX, 0);
        for stored in (0..geometry.count()).filter(|it| table.original(*it) == *it).map(|it| table.stored(it))
        {
            originals += 1;
            if !stored.is_empty() {
                (start, end) = (start.min(stored.start), end.max(stored.end));
            }
        }
        file.all()
            .charge_expansion(originals * geometry.block_bytes / BUDGET_DISCOUNT + table.weight() as u64)?;
        Ok(Loaded {
            hull: file.span(start.min(end), end.saturating_sub(start)).clipped(),
            is_intact: (0..geometry.count()).map(|_| AtomicBool::new(false)).collect(),
            table,
        })
    })
}

/// Layers do not keep their tables, since those of a folder of images would add up.
struct TableOf<T>(PhantomData<T>);

impl<T> Hash for TableOf<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl<T: BlockTable> Key for TableOf<T> {
    type Value = Loaded<T>;
    const POOL: Pool = Pool::Tables;
    const READS_INNER_LAYERS: bool = false;
}

/// The block of this number.
#[derive(Hash)]
struct Block(u64);

impl Key for Block {
    type Value = Vec<u8>;
    const POOL: Pool = Pool::Blocks;
    const READS_INNER_LAYERS: bool = false;
}

/// A table, and what has been learnt of its blocks.
pub struct Loaded<T> {
    table: T,
    hull: Span,
    /// Set once a block has been decompressed, so that checking it costs nothing more.
    is_intact: Vec<AtomicBool>,
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.table
    }
}

impl<T: Weigh> Weigh for Loaded<T> {
    fn weight(&self) -> usize {
        self.table.weight() + self.is_intact.len()
    }
}

/// Decompresses blocks on one thread, and reads the small ones from the file several at a time.
struct Cursor<'a, T> {
    loaded: &'a Loaded<T>,
    start: u64,
    ahead: Bytes,
}

impl<T: BlockTable> Loaded<T> {
    fn cursor(&self) -> Cursor<'_, T> {
        Cursor { loaded: self, start: 0, ahead: Bytes::new() }
    }

    fn span_of(&self, first: u64, last: u64) -> Span {
        let (start, end) = (self.stored(first).start, self.stored(last).end);
        self.hull.layer.span(start, end.saturating_sub(start)).clipped()
    }

    fn error(&self, first: u64, last: u64, fault: Fault) -> Error {
        let which = if first == last {
            format!("{} {first}", T::NOUN)
        } else {
            format!("{}s {first} to {last}", T::NOUN)
        };
        let cause = match fault {
            Fault::CutOff => "the file is cut off",
            Fault::Invalid => "the compressed data is invalid",
            Fault::WrongChecksum => "the checksum does not match the data",
        };
        Error::damaged("image.block", format!("{which} of {}: {cause}", self.hull.layer.name()))
            .at(self.span_of(first, last))
    }
}

impl<T: BlockTable> Cursor<'_, T> {
    /// The outer error is a failure to read the file.
    fn decompress(&mut self, number: u64) -> Result<Result<Vec<u8>, Fault>> {
        let (loaded, file) = (self.loaded, &self.loaded.hull.layer);
        let (geometry, Range { start, end }) = (loaded.geometry(), loaded.stored(number));
        let len = end.saturating_sub(start).min(LARGEST_GROWTH * geometry.block_bytes);
        if start.saturating_add(len) > file.len() {
            return Ok(Err(Fault::CutOff));
        }
        if start < self.start || start + len > self.start + self.ahead.len() as u64 {
            (self.ahead, self.start) = (file.span(start, len.max(READ_AHEAD_BYTES)).clipped().read()?, start);
        }
        let stored = &self.ahead[(start - self.start) as usize..][..len as usize];
        let (mut output, wanted) = (vec![0; geometry.block_bytes as usize], geometry.range(number));
        Ok(loaded.decompress(number, stored, &mut output).and_then(|written| {
            if (written as u64) < wanted.end - wanted.start {
                return Err(Fault::Invalid);
            }
            loaded.is_intact[number as usize].store(true, Ordering::Relaxed);
            Ok(output)
        }))
    }

    fn read_into(&mut self, mut start: u64, mut buffer: &mut [u8]) -> Result<()> {
        let (loaded, block_bytes) = (self.loaded, self.loaded.geometry().block_bytes);
        while !buffer.is_empty() {
            let number = loaded.original(start / block_bytes);
            let block = loaded.hull.cached(&Block(number), || {
                self.decompress(number)?.map_err(|fault| loaded.error(number, number, fault))
            })?;
            let len = copy(&block[(start % block_bytes) as usize..], buffer);
            (start, buffer) = (start + len as u64, &mut buffer[len..]);
        }
        Ok(())
    }
}

struct Blocks<T> {
    file: Layer,
    load: fn(&Layer) -> Result<Arc<Loaded<T>>>,
}

impl<T> Hash for Blocks<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.file.hash(state);
    }
}

impl<T: BlockTable> Source for Blocks<T> {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let loaded = (self.load)(&self.file)?;
        let share = SHARE_BYTES.next_multiple_of(loaded.geometry().block_bytes);
        if buffer.len() as u64 <= share {
            return loaded.cursor().read_into(start, buffer);
        }
        // Shares end where blocks do, or two cores would decompress the same one.
        let aligned = start.next_multiple_of(share);
        let (first, rest) = buffer.split_at_mut((aligned - start) as usize);
        let mut shares = vec![(start, first)];
        shares.extend((aligned..).step_by(share as usize).zip(rest.chunks_mut(share as usize)));
        shares.into_par_iter().try_for_each(|(start, target)| loaded.cursor().read_into(start, target))
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        if T::IS_TRACED { self.inputs(ranges) } else { Vec::new() }
    }

    fn inputs(&self, ranges: &Ranges) -> Vec<Region> {
        let Ok(loaded) = (self.load)(&self.file) else { return Vec::new() };
        let numbers = loaded.geometry().numbers(ranges);
        vec![Region::new(&self.file, numbers.members().map(|number| loaded.stored(loaded.original(number))))]
    }

    fn down(&self, region: &Region) -> Ranges {
        let (true, Ok(loaded)) = (T::IS_TRACED, (self.load)(&self.file)) else { return Ranges::default() };
        let is_touched = |number: &u64| region.ranges.overlaps(loaded.stored(loaded.original(*number)));
        (0..loaded.geometry().count())
            .filter(is_touched)
            .map(|number| loaded.geometry().range(number))
            .collect()
    }

    fn is_exact(&self) -> bool {
        false
    }
}

impl<T: BlockTable> Check for Blocks<T> {
    fn damage(&self, ranges: &Ranges, progress: &Progress) -> Result<Vec<Error>> {
        let loaded = (self.load)(&self.file)?;
        let numbers = loaded.geometry().numbers(ranges);
        let originals = numbers.members().map(|number| loaded.original(number));
        let mut pending: Vec<u64> =
            originals.filter(|number| !loaded.is_intact[*number as usize].load(Ordering::Relaxed)).collect();
        pending.sort_unstable();
        pending.dedup();
        let faults_of = |share: &[u64]| -> Result<Vec<(u64, Fault)>> {
            progress.check()?;
            let (mut cursor, mut faults) = (loaded.cursor(), Vec::new());
            for &number in share {
                faults.extend(cursor.decompress(number)?.err().map(|fault| (number, fault)));
            }
            progress.advance(share.len() as u64);
            Ok(faults)
        };
        progress.expect(pending.len() as u64);
        let shares = pending.par_chunks(SHARE_BYTES.div_ceil(loaded.geometry().block_bytes) as usize);
        let faults = shares.map(faults_of).collect::<Result<Vec<_>>>()?.concat();
        let runs = faults.chunk_by(|left, right| (left.0 + 1, left.1) == *right);
        let errors = runs.map(|run| loaded.error(run[0].0, run[run.len() - 1].0, run[0].1));
        Ok(errors.take(limits::PROBLEMS_KEPT).collect())
    }
}
