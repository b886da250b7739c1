//! Layers that a library makes as a stream. Small ones are unpacked into the cache, large ones to disk.
//!
//! Where the stream breaks, the bytes before the break can still be read.

use std::any::TypeId;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::spill::Spill;
use crate::bytes::cache::{self, Key, Pool, Weigh};
use crate::bytes::{Bytes, Error, Layer, Ranges, Region, Result, Source, Span, limits};

/// Keeps the made-up size of a refused member from overflowing the sums that it is added to.
const LARGEST_CLAIM: u64 = 1 << 40;
const WRITE_BYTES: usize = 256 << 10;
/// So many large outputs are kept on disk whatever their size.
const FEWEST_KEPT: usize = 4;
const KEPT_BYTES: usize = Pool::Spilled.capacity_bytes();

thread_local! {
    /// The large output that this thread read last. Without it, many threads would push each other's outputs
    /// out of the cache, and unpack them again for every read.
    static IN_USE: Cell<Option<Arc<Output>>> = const { Cell::new(None) };
}

/// Writes so many of the first bytes of the output.
pub trait Unpack: Fn(u64, &mut dyn Write) -> Result<()> + Send + Sync + 'static {}

impl<F: Fn(u64, &mut dyn Write) -> Result<()> + Send + Sync + 'static> Unpack for F {}

/// The `len` bytes that `unpack` makes of `packed`. `method` holds whatever `unpack` has captured that
/// decides those bytes.
pub fn layer<U: Unpack>(
    name: &str,
    packed: &Span,
    len: u64,
    method: impl Hash + 'static,
    unpack: U,
) -> Layer {
    let (packed, len) = (packed.clipped(), len.min(LARGEST_CLAIM));
    let recipe = cache::fingerprint(&(TypeId::of::<U>(), method, len));
    let source = Streamed { packed: packed.clone(), len, unpack, recipe, spilled: Mutex::default() };
    Layer::derive(name, len, [packed], source)
}

/// A layer that has a length and a place, but can only say why it is not unpacked.
pub fn refused(name: &str, packed: &Span, len: u64, reason: Error) -> Layer {
    let (packed, len) = (packed.clipped(), len.min(LARGEST_CLAIM));
    Layer::derive(name, len, [packed.clone()], Refused { reason, packed, len })
}

/// Copies exactly `len` bytes from a decoder.
pub fn copy(decoder: impl Read, len: u64, sink: &mut dyn Write) -> io::Result<()> {
    match io::copy(&mut decoder.take(len), sink)? {
        copied if copied == len => Ok(()),
        copied => Err(io::Error::other(format!("it ends after {copied} of the {len} bytes that it claims"))),
    }
}

/// A decoder's complaint about `what`. An error of our own that only passed through it stays as it was.
pub fn broken(what: &str, error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|cause| {
        Error::damaged("stream.broken", format!("{what} cannot be unpacked: {cause}"))
    })
}

struct Output {
    held: Held,
    failure: Option<Error>,
}

enum Held {
    Memory(Bytes),
    Disk(Spill),
}

impl Output {
    fn len(&self) -> u64 {
        match &self.held {
            Held::Memory(bytes) => bytes.len() as u64,
            Held::Disk(spill) => spill.len(),
        }
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        match &self.held {
            Held::Memory(bytes) => Ok(bytes.slice(range.start as usize..range.end as usize)),
            Held::Disk(spill) => {
                let mut buffer = vec![0; (range.end - range.start) as usize];
                spill.read_into(range.start, &mut buffer).map(|()| buffer.into())
            }
        }
    }
}

impl Weigh for Output {
    fn weight(&self) -> usize {
        self.len() as usize
    }
}

struct Kept(Arc<Output>);

impl Weigh for Kept {
    /// Leaves a little room for what the store adds to each entry.
    fn weight(&self) -> usize {
        self.0.weight().min(KEPT_BYTES / FEWEST_KEPT - 4096)
    }
}

struct Streamed<U> {
    packed: Span,
    len: u64,
    unpack: U,
    /// Stands for the type of `unpack`, its method and `len`.
    recipe: u64,
    /// Locked while unpacking, so that other threads wait for the output and do not make it too.
    spilled: Mutex<Weak<Output>>,
}

impl<U: Unpack> Streamed<U> {
    /// The output, if it is good up to `end`.
    fn output(&self, end: u64) -> Result<Arc<Output>> {
        let mut spilled = self.spilled.lock();
        let output = if self.len <= limits::UNPACKED_BYTES.max {
            self.packed.cached(&InMemory(self.recipe), || Ok(self.in_memory(self.len)))?
        } else {
            let revive = || Ok(Kept(spilled.upgrade().unwrap_or_else(|| Arc::new(self.on_disk()))));
            let output = self.packed.cached(&OnDisk(self.recipe), revive)?.0.clone();
            *spilled = Arc::downgrade(&output);
            IN_USE.set(Some(output.clone()));
            output
        };
        self.check(&output, end).map(|()| output)
    }

    /// A failure after the last byte, such as a wrong checksum, counts against that byte.
    fn check(&self, output: &Output, end: u64) -> Result<()> {
        let failure = match &output.failure {
            Some(failure) if end > output.len() || end == self.len => failure.clone(),
            None if end > output.len() => {
                Error::damaged("stream.length", format!("the data unpacks to only {} bytes", output.len()))
            }
            _ => return Ok(()),
        };
        Err(failure.at(self.packed.clone()))
    }

    fn in_memory(&self, len: u64) -> Output {
        let mut bytes = Vec::with_capacity(len as usize);
        let failure = (self.unpack)(len, &mut bytes).err();
        bytes.shrink_to_fit();
        Output { held: Held::Memory(bytes.into()), failure }
    }

    fn on_disk(&self) -> Output {
        let mut sink = BufWriter::with_capacity(WRITE_BYTES, Spill::default());
        let unpacked = (self.unpack)(self.len, &mut sink);
        let failure = unpacked.and(sink.flush().map_err(Error::from)).err();
        Output { held: Held::Disk(sink.into_parts().0), failure }
    }
}

impl<U: Unpack> Source for Streamed<U> {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let end = start + buffer.len() as u64;
        match &self.output(end)?.held {
            Held::Memory(bytes) => buffer.copy_from_slice(&bytes[start as usize..end as usize]),
            Held::Disk(spill) => spill.read_into(start, buffer)?,
        }
        Ok(())
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.output(range.end)?.read(range)
    }

    fn head(&self, len: u64) -> Result<Bytes> {
        let output = self.in_memory(len);
        self.check(&output, len)?;
        output.read(0..len)
    }

    fn up(&self, _: &Ranges) -> Vec<Region> {
        vec![self.packed.clone().into()]
    }

    fn down(&self, region: &Region) -> Ranges {
        all_or_none(&self.packed, self.len, region)
    }

    fn is_exact(&self) -> bool {
        false
    }
}

impl<U> Hash for Streamed<U> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.recipe.hash(state);
    }
}

#[derive(Hash)]
struct InMemory(u64);

impl Key for InMemory {
    type Value = Output;
    const READS_INNER_LAYERS: bool = false;
}

#[derive(Hash)]
struct OnDisk(u64);

impl Key for OnDisk {
    type Value = Kept;
    const POOL: Pool = Pool::Spilled;
    const READS_INNER_LAYERS: bool = false;
}

struct Refused {
    reason: Error,
    packed: Span,
    len: u64,
}

/// It has no bytes that could differ.
impl Hash for Refused {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Source for Refused {
    fn read_into(&self, _: u64, _: &mut [u8]) -> Result<()> {
        Err(self.reason.clone())
    }

    fn up(&self, _: &Ranges) -> Vec<Region> {
        vec![self.packed.clone().into()]
    }

    fn down(&self, region: &Region) -> Ranges {
        all_or_none(&self.packed, self.len, region)
    }

    fn is_exact(&self) -> bool {
        false
    }
}

/// Any packed byte may have a part in any of the `len` unpacked ones.
fn all_or_none(packed: &Span, len: u64, region: &Region) -> Ranges {
    (0..if region.ranges.overlaps(packed.range()) { len } else { 0 }).into()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;
    use crate::bytes::cache::Cache;

    const LARGE: u64 = limits::UNPACKED_BYTES.max + 1;

    /// Bytes of the value 7, in a stream that breaks after `good` of them. The count is of its runs.
    fn sevens(len: u64, good: u64, cache: &Cache) -> (Layer, Arc<AtomicU64>) {
        let runs = Arc::new(AtomicU64::new(0));
        let counted = runs.clone();
        let layer =
            layer("sevens", &Layer::in_memory("file", vec![0], cache).all(), len, good, move |len, sink| {
                counted.fetch_add(1, Ordering::Relaxed);
                copy(io::repeat(7).take(good), len, sink).map_err(|error| broken("the stream", error))
            });
        (layer, runs)
    }

    #[test]
    fn the_bytes_before_a_break_can_be_read() {
        for len in [100, LARGE] {
            let (layer, runs) = sevens(len, len - 10, &Cache::default());
            assert_eq!(layer.span(len - 12, 2).read().unwrap(), [7, 7][..]);
            let error = layer.span(len - 11, 2).read().unwrap_err().placed();
            assert!(error.ends_with(&format!("stream.broken {} {len}", len - 10)), "{error}");
            assert_eq!(runs.load(Ordering::Relaxed), 1);
        }
    }

    #[test]
    fn only_so_much_is_kept_on_disk_and_the_rest_is_unpacked_again() {
        let cache = Cache::default();
        let layers: Vec<_> = (0..=KEPT_BYTES as u64 / LARGE).map(|_| sevens(LARGE, LARGE, &cache)).collect();
        for (layer, _) in layers.iter().chain(&layers[..1]) {
            assert_eq!(layer.span(LARGE - 1, 1).read().unwrap(), [7][..]);
        }
        assert_eq!(layers[0].1.load(Ordering::Relaxed), 2);
    }
}
