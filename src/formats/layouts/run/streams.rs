//! Taking bits and bytes from streams.

use super::Machine;
use super::failure::{Failure, Outcome};
use super::heap::{Page, Stream};
use crate::bytes::Endian;
use crate::formats::layouts::datum::{StreamId, Stretch};
use crate::formats::layouts::program::Bounds;

const PAGE_BYTES: u64 = 64 << 10;
const EARLIER_PAGES: usize = 15;
/// How many bytes can be searched or compared in the time of one step.
pub const BYTES_PER_STEP: u64 = 64;

impl Stream {
    /// What follows the last byte that has been touched.
    pub fn rest(&self) -> Stretch {
        let used = self.position.div_ceil(8).min(self.extent.len);
        Stretch { start: self.extent.start + used, len: self.extent.len - used, ..self.extent }
    }

    pub fn is_at_end(&self) -> bool {
        self.position / 8 >= self.extent.len
    }

    /// The bytes that hold the bits from one position to another.
    pub fn between(&self, from: u64, to: u64) -> Stretch {
        let end = to.div_ceil(8).min(self.extent.len);
        let start = if from < to { (from / 8).min(end) } else { end };
        Stretch { start: self.extent.start + start, len: end - start, ..self.extent }
    }
}

impl Page {
    #[inline]
    pub fn get(&self, wanted: Stretch) -> Option<&[u8]> {
        self.holds(wanted).then(|| &self.bytes[(wanted.start - self.start) as usize..][..wanted.len as usize])
    }

    #[inline]
    fn holds(&self, wanted: Stretch) -> bool {
        self.layer == wanted.layer
            && self.start <= wanted.start
            && wanted.end() <= self.start + self.bytes.len() as u64
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub fn bytes(&mut self, wanted: Stretch) -> Outcome<&[u8]> {
        if !self.heap.page.holds(wanted) {
            self.turn_page(wanted)?;
        }
        let page = &self.heap.page;
        Ok(&page.bytes[(wanted.start - page.start) as usize..][..wanted.len as usize])
    }

    #[cold]
    fn turn_page(&mut self, wanted: Stretch) -> Outcome<()> {
        let page = match self.heap.earlier_pages.iter().position(|page| page.holds(wanted)) {
            Some(known) => self.heap.earlier_pages.remove(known),
            None => {
                // A layout that reads one field of a large file has no use for the rest.
                let whole = self.heap.streams[0].extent;
                let bounds = if wanted.layer == whole.layer { whole.start..whole.end() } else { 0..u64::MAX };
                let page = wanted.start - wanted.start % PAGE_BYTES;
                let (start, end) =
                    (page.max(bounds.start), wanted.end().max((page + PAGE_BYTES).min(bounds.end)));
                let span = self.span(Stretch { start, len: end - start, ..wanted }).clipped();
                self.spend(span.len / BYTES_PER_STEP / 16)?;
                // Damage further on in the page must not cost the bytes before it.
                let exact = || self.span(wanted).read().map(|bytes| (wanted.start, bytes));
                let (start, bytes) = span.read().map(|bytes| (start, bytes)).or_else(|_| exact())?;
                Page { layer: wanted.layer, start, bytes }
            }
        };
        let (last, earlier) = (std::mem::replace(&mut self.heap.page, page), &mut self.heap.earlier_pages);
        if earlier.len() >= EARLIER_PAGES {
            earlier.remove(0);
        }
        earlier.extend(Some(last).filter(|page| page.bytes.len() as u64 <= 2 * PAGE_BYTES));
        Ok(())
    }

    /// Passes over whole bytes without reading them.
    #[inline(always)]
    pub(super) fn take(&mut self, id: StreamId, len: u64) -> Outcome<Stretch> {
        let stream = &mut self.heap.streams[id];
        let rest = stream.rest();
        if len > rest.len {
            return Err(self.too_few_bytes(id, len));
        }
        stream.position = (rest.start + len - stream.extent.start) * 8;
        Ok(Stretch { len, ..rest })
    }

    #[cold]
    fn too_few_bytes(&self, id: StreamId, len: u64) -> Failure {
        let rest = self.heap.streams[id].rest();
        self.cut_short(rest, &format!("{len} bytes are needed and {} are left", rest.len))
    }

    /// Passes over a field, if it is all there and starts where it has to. Gives where that was.
    #[inline]
    pub(super) fn skip(&mut self, id: StreamId, bits: u64, is_bit_field: bool) -> Option<u64> {
        let Stream { extent, position } = &mut self.heap.streams[id];
        let end = position.checked_add(bits).filter(|end| *end <= extent.len * 8)?;
        (is_bit_field || *position % 8 == 0).then(|| std::mem::replace(position, end))
    }

    #[cold]
    fn cut_short(&self, rest: Stretch, detail: &str) -> Failure {
        Failure::new("layout.cut_short", format!("the data ends early: {detail}")).at(self.span(rest))
    }

    /// The value, the bytes that hold it, and how many bits of the first of them come before it.
    pub(super) fn take_bits(
        &mut self,
        id: StreamId,
        count: u32,
        endian: Endian,
    ) -> Outcome<(u64, Stretch, u8)> {
        let stream = self.heap.streams[id];
        let (end, skipped) = (stream.position + u64::from(count), (stream.position % 8) as u32);
        let extent = stream.between(stream.position, end);
        if end.div_ceil(8) > stream.extent.len {
            let left = (stream.extent.len * 8).saturating_sub(stream.position);
            return Err(self.cut_short(extent, &format!("{count} bits are needed and {left} are left")));
        }
        self.heap.streams[id].position = end;
        let (bytes, append) = (self.bytes(extent)?, |word: u128, byte: &u8| word << 8 | u128::from(*byte));
        let word = match endian {
            Endian::Big => bytes.iter().fold(0, append) >> (8 * bytes.len() as u32 - skipped - count),
            Endian::Little => bytes.iter().rev().fold(0, append) >> skipped,
        };
        Ok((word as u64 & u64::MAX >> (u64::BITS - count), extent, skipped as u8))
    }

    /// Takes what `bounds` delimit. Gives all that was taken, and the part that is the value.
    #[inline(always)]
    pub(super) fn delimit(
        &mut self,
        id: StreamId,
        size: Option<u64>,
        terminator: Option<&[u8]>,
        bounds: &Bounds,
    ) -> Outcome<(Stretch, Stretch)> {
        let area = if let Some(size) = size { self.take(id, size)? } else { self.heap.streams[id].rest() };
        let found = if let Some(terminator) = terminator { self.search(area, terminator)? } else { None };
        let extra = |is_wanted: bool| {
            terminator.filter(|_| is_wanted && found.is_some()).map_or(0, <[u8]>::len) as u64
        };
        let len = match (found, bounds.padding) {
            (Some(len), _) => len,
            (None, _) if size.is_none() && bounds.needs_terminator => {
                return Err(self.cut_short(area, "there is no terminator"));
            }
            (None, Some(padding)) if size.is_some() => {
                self.spend(area.len / BYTES_PER_STEP)?;
                self.bytes(area)?.iter().rposition(|byte| *byte != padding).map_or(0, |last| last as u64 + 1)
            }
            (None, _) => area.len,
        };
        let taken =
            if size.is_some() { area } else { self.take(id, len + extra(bounds.consumes_terminator))? };
        Ok((taken, Stretch { len: len + extra(bounds.includes_terminator), ..area }))
    }

    /// The offset of the first terminator that starts at a multiple of its own length.
    fn search(&mut self, area: Stretch, terminator: &[u8]) -> Outcome<Option<u64>> {
        const UNITS_AT_ONCE: u64 = 256;
        let (unit, mut offset) = (terminator.len() as u64, 0);
        while offset < area.len {
            let len = (unit * UNITS_AT_ONCE).min(area.len - offset);
            self.spend(len / BYTES_PER_STEP)?;
            let bytes = self.bytes(Stretch { start: area.start + offset, len, ..area })?;
            let found = match terminator {
                [byte] => memchr::memchr(*byte, bytes),
                _ => bytes.chunks_exact(terminator.len()).position(|it| it == terminator),
            };
            if let Some(units) = found {
                return Ok(Some(offset + units as u64 * unit));
            }
            offset += len;
        }
        Ok(None)
    }
}
