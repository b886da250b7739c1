//! The plain layers: a file, bytes in memory, and a slice of another layer.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use smol_str::SmolStr;

use super::cache::{Cache, Key, Pool};
use super::source::parts_of;
use super::{Bytes, Error, Layer, LayerId, Ranges, Region, Result, Source, Span};

/// Files up to this size are read whole and shared; larger ones are read by position.
const SMALL_FILE_BYTES: u64 = 16 << 20;
/// Short reads of a large file come from pages of this size, so that neighbours share one call to the system.
const PAGE_BYTES: u64 = 16 << 10;
const SHORT_READ_BYTES: u64 = 1 << 10;

#[derive(Hash)]
struct WholeFile;

impl Key for WholeFile {
    type Value = Bytes;
}

/// The page that starts at this offset.
#[derive(Hash)]
struct Page(u64);

impl Key for Page {
    type Value = Bytes;
    const POOL: Pool = Pool::Pages;
}

impl Layer {
    /// The file at `path`, as `metadata` describes it. Nothing is read yet.
    pub fn of_file(path: &Path, metadata: &Metadata, cache: &Cache) -> Self {
        let (id, len, modified) = (LayerId::fresh(), metadata.len(), metadata.modified().ok());
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        let file = OnDisk {
            id,
            path: path.to_owned(),
            len,
            modified,
            is_in_use: false.into(),
            cache: cache.clone(),
        };
        Self::root(id, name, len, file, Some(cache.clone()))
    }

    /// A file that lies in memory.
    pub fn in_memory(name: impl Into<SmolStr>, bytes: impl Into<Bytes>, cache: &Cache) -> Self {
        let bytes = bytes.into();
        Self::root(LayerId::fresh(), name.into(), bytes.len() as u64, InMemory(bytes), Some(cache.clone()))
    }

    /// An empty layer that belongs to this one's file, and differs for each number.
    pub fn marker(&self, number: u64) -> Self {
        Self::derive("marker", 0, [self.span(0, 0)], Marker(number))
    }

    /// A few bytes that belong to no library, so nothing that is made from them is cached.
    pub fn of_bytes(name: impl Into<SmolStr>, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self::root(LayerId::fresh(), name.into(), bytes.len() as u64, InMemory(bytes), None)
    }
}

impl Span {
    /// The part of this span that exists, as a layer whose offsets count from its start.
    pub fn to_layer(&self, name: impl Into<SmolStr>) -> Layer {
        let span = self.clipped();
        Layer::derive(name, span.len, [span.clone()], Slice(span))
    }
}

/// Opened anew for each read, so that a folder of any size needs no more handles than the system has.
struct OnDisk {
    id: LayerId,
    path: PathBuf,
    len: u64,
    modified: Option<SystemTime>,
    is_in_use: AtomicBool,
    cache: Cache,
}

impl OnDisk {
    fn mark_in_use(&self) {
        // Storing on every read would make the cores that read one file fight over the cache line.
        if !self.is_in_use.load(Ordering::Relaxed) {
            self.is_in_use.store(true, Ordering::Relaxed);
        }
    }

    fn read_with<T>(&self, start: u64, read: impl FnOnce(File) -> io::Result<T>) -> Result<T> {
        let opened =
            File::open(&self.path).and_then(|mut file| file.seek(SeekFrom::Start(start)).map(|_| file));
        opened.and_then(read).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Error::io(self.path.display(), "the file shrank after it was opened")
            }
            _ => Error::io(self.path.display(), error),
        })
    }

    /// Gives a copy, since a slice would keep its whole page alive.
    fn read_paged(&self, range: Range<u64>) -> Result<Bytes> {
        let start = range.start - range.start % PAGE_BYTES;
        let end = self.len.min(start + PAGE_BYTES + SHORT_READ_BYTES);
        let page = self.cache.get(self.id, (), &Page(start), || self.read_uncached(start..end))?;
        Ok(Bytes::copy_from_slice(&page[(range.start - start) as usize..(range.end - start) as usize]))
    }

    fn read_uncached(&self, range: Range<u64>) -> Result<Bytes> {
        let len = range.end - range.start;
        self.read_with(range.start, |file| {
            let mut buffer = Vec::with_capacity(len as usize);
            let read = file.take(len).read_to_end(&mut buffer)?;
            if read as u64 == len { Ok(buffer.into()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
        })
    }
}

impl Source for OnDisk {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        self.mark_in_use();
        if self.len > SMALL_FILE_BYTES && buffer.len() as u64 > SHORT_READ_BYTES {
            return self.read_with(start, |mut file| file.read_exact(buffer));
        }
        buffer.copy_from_slice(&self.read(start..start + buffer.len() as u64)?);
        Ok(())
    }

    fn read_ranges(&self, ranges: &[Range<u64>], buffer: &mut [u8]) -> Result<()> {
        let mut parts = parts_of(ranges, buffer);
        if self.len <= SMALL_FILE_BYTES || ranges.len() == 1 {
            return parts.try_for_each(|(start, part)| self.read_into(start, part));
        }
        self.mark_in_use();
        self.read_with(0, |mut file| {
            parts.try_for_each(|(start, part)| {
                file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(part))
            })
        })
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.mark_in_use();
        if self.len > SMALL_FILE_BYTES {
            let is_short = range.end - range.start <= SHORT_READ_BYTES;
            return if is_short { self.read_paged(range) } else { self.read_uncached(range) };
        }
        let whole = self.cache.get(self.id, (), &WholeFile, || self.read_uncached(0..self.len))?;
        Ok(whole.slice(range.start as usize..range.end as usize))
    }

    fn head(&self, len: u64) -> Result<Bytes> {
        self.read_uncached(0..len)
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn use_mark(&self) -> Option<&AtomicBool> {
        Some(&self.is_in_use)
    }

    fn stamp(&self) -> Option<(u64, SystemTime)> {
        Some((self.len, self.modified?))
    }
}

#[derive(Hash)]
struct Marker(u64);

impl Source for Marker {
    fn read_into(&self, _: u64, _: &mut [u8]) -> Result<()> {
        Ok(())
    }
}

struct InMemory(Bytes);

impl Source for InMemory {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.0[start as usize..][..buffer.len()]);
        Ok(())
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.0.slice(range.start as usize..range.end as usize))
    }
}

#[derive(Hash)]
struct Slice(Span);

impl Source for Slice {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        self.0.layer.read_into(self.0.start + start, buffer)
    }

    fn read_ranges(&self, ranges: &[Range<u64>], buffer: &mut [u8]) -> Result<()> {
        let shifted: Vec<_> =
            ranges.iter().map(|it| self.0.start + it.start..self.0.start + it.end).collect();
        self.0.layer.source().read_ranges(&shifted, buffer)
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.0.layer.source().read(self.0.start + range.start..self.0.start + range.end)
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let shifted = ranges.iter().map(|range| self.0.start + range.start..self.0.start + range.end);
        vec![Region::new(&self.0.layer, shifted)]
    }

    fn down(&self, region: &Region) -> Ranges {
        let inside = region.ranges.within(self.0.range());
        inside.map(|range| range.start - self.0.start..range.end - self.0.start).collect()
    }

    fn is_view(&self) -> bool {
        true
    }

    fn in_parents(&self, start: u64, bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        Ok(vec![(self.0.sub(start, bytes.len() as u64), bytes)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Pieces;
    use crate::testing::folder_of;

    fn with_large_file(test: impl FnOnce(&Layer, &[u8])) {
        let len = SMALL_FILE_BYTES as usize + 5;
        let bytes = &(0..=250).collect::<Vec<u8>>().repeat(len / 250)[..len];
        let folder = folder_of(&[("large", bytes)]);
        let path = folder.path().join("large");
        test(&Layer::of_file(&path, &path.metadata().unwrap(), &Cache::default()), bytes);
    }

    #[test]
    fn pieces_of_a_large_file_are_joined_whether_near_or_far_or_out_of_order() {
        with_large_file(|file, bytes| {
            let runs = [
                (9_000_000, 2324, 2352, 300),
                (7, 2048, 40_000, 200),
                (100, 300_000, 300_000, 2),
                (0, 1, 1, 1),
            ];
            for (parent, shift) in [(file.clone(), 0), (file.all().after(3).to_layer("slice"), 3)] {
                let (mut pieces, mut expected) = (Pieces::default(), Vec::<u8>::new());
                for (start, len, stride, count) in runs {
                    pieces.push_strided(&parent.span(start, len), stride, count);
                    let starts = (0..count).map(|it| (shift + start + it * stride) as usize);
                    starts.for_each(|start| expected.extend(&bytes[start..][..len as usize]));
                }
                assert!(pieces.into_layer("joined").read_whole().unwrap() == expected);
            }
        });
    }

    #[test]
    fn short_reads_of_a_large_file_cross_pages_and_reach_its_end() {
        with_large_file(|file, bytes| {
            let len = file.len();
            for (start, count) in
                [(0, 0), (PAGE_BYTES - 1, SHORT_READ_BYTES), (PAGE_BYTES, 3), (len - 9, 9), (len, 0)]
            {
                assert_eq!(
                    file.span(start, count).read().unwrap(),
                    &bytes[start as usize..][..count as usize]
                );
            }
        });
    }
}
