//! Deflated members as layers. Small ones are inflated into the cache, large ones into a temporary file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::OnceLock;

use parking_lot::Mutex;
use zip::read::{ZipReadOptions, read_zipfile_from_stream_with_options};

use super::Member;
use crate::bytes::{Bytes, Error, Layer, Ranges, Region, Result, Source, Span, cache, limits};

/// More than the deflated form of any head that is asked for.
const HEAD_INPUT_BYTES: u64 = 1 << 16;
/// Keeps the made-up size of a refused member from overflowing the sums that it is added to.
const LARGEST_CLAIM: u64 = 1 << 40;

/// Reading it gives the error, if it was not `admitted`.
pub fn layer(name: &str, Member { record, stored, data }: &Member, admitted: Result<()>) -> Layer {
    let source = Deflated {
        stored: stored.clone(),
        data: data.clone(),
        size: record.size,
        crc32: record.crc32,
        admitted,
        spilled: OnceLock::new(),
    };
    Layer::derive(name, record.size.min(LARGEST_CLAIM), [data.clipped()], source)
}

struct Deflated {
    /// With the local header.
    stored: Span,
    data: Span,
    size: u64,
    crc32: u32,
    admitted: Result<()>,
    spilled: OnceLock<Result<Mutex<File>>>,
}

impl Deflated {
    /// Inflates the first `len` bytes. If that is all of them, they must match the size and the checksum.
    fn inflate(&self, len: u64, sink: &mut dyn Write) -> Result<()> {
        let is_whole = len == self.size;
        let unread = if is_whole { 0 } else { self.data.len.saturating_sub(len + HEAD_INPUT_BYTES) };
        let input = self.stored.sub(0, self.stored.len - unread).to_layer("member");
        let mut input = BufReader::with_capacity(HEAD_INPUT_BYTES as usize, input.stream());
        let options = ZipReadOptions::new()
            .override_compressed_size(self.data.len)
            .override_uncompressed_size(self.size)
            .override_crc(self.crc32);
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::damaged(format!("the member cannot be inflated: {cause}")).at(self.data.clipped())
        };
        let file = read_zipfile_from_stream_with_options(&mut input, options).map_err(|it| damaged(&it))?;
        let file = file.ok_or_else(|| damaged(&"it has no header"))?;
        // Asking for one byte more reaches the end of the stream, where the checksum is compared.
        match io::copy(&mut file.take(len + u64::from(is_whole)), sink).map_err(|it| damaged(&it))? {
            copied if copied == len => Ok(()),
            _ => Err(damaged(&format_args!("it does not have the {} bytes that it claims", self.size))),
        }
    }

    fn in_memory(&self, len: u64) -> Result<Bytes> {
        let mut bytes = Vec::with_capacity(len as usize);
        self.inflate(len, &mut bytes).map(|()| bytes.into())
    }

    fn spill(&self) -> Result<Mutex<File>> {
        let mut file =
            tempfile::tempfile().map_err(|error| Error::io("cannot make a temporary file", error))?;
        self.inflate(self.size, &mut file).map(|()| Mutex::new(file))
    }
}

impl Source for Deflated {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        self.admitted.clone()?;
        if self.size <= limits::UNPACKED_BYTES.max {
            buffer.copy_from_slice(&self.read(start..start + buffer.len() as u64)?);
            return Ok(());
        }
        let mut file = self.spilled.get_or_init(|| self.spill()).as_ref().map_err(Error::clone)?.lock();
        file.seek(SeekFrom::Start(start))?;
        Ok(file.read_exact(buffer)?)
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.admitted.clone()?;
        if self.size > limits::UNPACKED_BYTES.max {
            let mut buffer = vec![0; (range.end - range.start) as usize];
            return self.read_into(range.start, &mut buffer).map(|()| buffer.into());
        }
        let variant = self.size << 32 | u64::from(self.crc32);
        let whole = cache::get(&self.stored, variant, || self.in_memory(self.size))?;
        Ok(whole.slice(range.start as usize..range.end as usize))
    }

    fn head(&self, len: u64) -> Result<Bytes> {
        self.admitted.clone()?;
        self.in_memory(len)
    }

    fn up(&self, _: &Ranges) -> Vec<Region> {
        vec![self.data.clone().into()]
    }

    fn down(&self, region: &Region) -> Ranges {
        (0..if region.ranges.overlaps(self.data.range()) { self.size.min(LARGEST_CLAIM) } else { 0 }).into()
    }

    fn is_exact(&self) -> bool {
        false
    }
}
