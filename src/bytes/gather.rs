//! A layer joined from pieces of other layers, such as the payloads of sectors.

use std::ops::Range;

use smol_str::SmolStr;

use super::{Bytes, Layer, Ranges, Region, Result, Source, Span};

/// The most that is read at once to serve several pieces.
const BATCH_BYTES: u64 = 256 << 10;
/// Reading through a gap of this size costs about as much as another call to the system.
const GAP_BYTES: u64 = 6 << 10;

/// Collects the pieces of a joined layer, in order.
#[derive(Default, Hash)]
pub struct Pieces {
    /// For each parent, the hull of its pieces.
    origins: Vec<Span>,
    runs: Vec<Run>,
    len: u64,
}

/// Equal pieces at equal distances, so that a whole file of sectors costs one entry.
#[derive(Hash)]
struct Run {
    parent: usize,
    /// Where the first piece starts, in the joined layer and in the parent.
    start: u64,
    parent_start: u64,
    piece_len: u64,
    stride: u64,
    count: u64,
}

impl Run {
    fn end(&self) -> u64 {
        self.start + self.piece_len * self.count
    }

    fn parent_end(&self) -> u64 {
        self.parent_start + self.stride * (self.count - 1) + self.piece_len
    }

    fn to_parent(&self, offset: u64) -> u64 {
        let inside = offset - self.start;
        self.parent_start + inside / self.piece_len * self.stride + inside % self.piece_len
    }

    /// The joined offset of the first byte at or after `offset` of the parent.
    fn to_joined(&self, offset: u64) -> u64 {
        let inside = offset - self.parent_start;
        self.start + inside / self.stride * self.piece_len + (inside % self.stride).min(self.piece_len)
    }

    /// The ranges of the parent that hold `range`.
    fn pieces(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            let left = range.end.checked_sub(at).filter(|left| *left > 0)?;
            let len = left.min(self.piece_len - (at - self.start) % self.piece_len);
            let start = self.to_parent(at);
            at += len;
            Some(start..start + len)
        })
    }
}

impl Pieces {
    /// Appends the part of `piece` that exists.
    pub fn push(&mut self, piece: &Span) {
        self.push_strided(piece, piece.len, 1);
    }

    /// Appends `count` pieces like `first`, each `stride` bytes after the last, as far as they exist.
    pub fn push_strided(&mut self, first: &Span, stride: u64, count: u64) {
        let stride = stride.max(first.len);
        if first.len == 0 || count == 0 {
            return;
        }
        let room = first.layer.len().checked_sub(first.end());
        let whole = room.map_or(0, |room| room / stride + 1).min(count);
        self.append(first, stride, whole);
        if whole < count {
            let cut = first.sub(whole * stride, first.len).clipped();
            self.append(&cut, cut.len, 1);
        }
    }

    fn append(&mut self, first: &Span, stride: u64, count: u64) {
        if first.len == 0 || count == 0 {
            return;
        }
        let parent =
            self.origins.iter().position(|origin| origin.layer == first.layer).unwrap_or_else(|| {
                self.origins.push(first.clone());
                self.origins.len() - 1
            });
        let run =
            Run { parent, start: self.len, parent_start: first.start, piece_len: first.len, stride, count };
        let origin = &mut self.origins[parent];
        let end = origin.end().max(run.parent_end());
        origin.start = origin.start.min(first.start);
        origin.len = end - origin.start;
        self.len = run.end();

        if let Some(last) = self.runs.last_mut()
            && (count, last.parent, last.piece_len) == (1, parent, first.len)
            && first.start >= last.parent_end()
            && (last.count == 1 || first.start == last.parent_start + last.stride * last.count)
        {
            last.stride = (first.start - last.parent_start) / last.count;
            last.count += 1;
        } else {
            self.runs.push(run);
        }
    }

    pub fn into_layer(self, name: impl Into<SmolStr>) -> Layer {
        Layer::derive(name, self.len, self.origins.clone(), self)
    }

    fn runs_in(&self, range: Range<u64>) -> impl Iterator<Item = (&Run, Range<u64>)> {
        let first = self.runs.partition_point(|run| run.end() <= range.start);
        let overlapping = self.runs[first..].iter().take_while(move |run| run.start < range.end);
        overlapping.map(move |run| (run, range.start.max(run.start)..range.end.min(run.end())))
    }
}

/// Pieces of one parent that are read together.
#[derive(Default)]
struct Batch {
    /// Each holds some pieces and the small gaps between them.
    reads: Vec<Range<u64>>,
    /// Where the pieces lie among the bytes that are read.
    pieces: Vec<Range<usize>>,
    len: usize,
    bytes: Vec<u8>,
}

impl Batch {
    fn add(&mut self, piece: Range<u64>) {
        let len = (piece.end - piece.start) as usize;
        match self.reads.last_mut().filter(|it| (it.end..=it.end + GAP_BYTES).contains(&piece.start)) {
            Some(read) => self.len += (piece.end - std::mem::replace(&mut read.end, piece.end)) as usize,
            None => {
                self.len += len;
                self.reads.push(piece);
            }
        }
        self.pieces.push(self.len - len..self.len);
    }

    /// Fills the start of `buffer` with the pieces, and forgets them.
    fn read(&mut self, parent: &Layer, buffer: &mut &mut [u8]) -> Result<()> {
        let wanted = self.pieces.iter().map(Range::len).sum();
        let mut target = buffer.split_off_mut(..wanted).unwrap_or_default();
        if wanted == self.len {
            parent.source().read_ranges(&self.reads, target)?;
        } else {
            self.bytes.resize(self.bytes.len().max(self.len), 0);
            parent.source().read_ranges(&self.reads, &mut self.bytes[..self.len])?;
            for piece in &self.pieces {
                let part = target.split_off_mut(..piece.len()).unwrap_or_default();
                part.copy_from_slice(&self.bytes[piece.clone()]);
            }
        }
        self.reads.clear();
        self.pieces.clear();
        self.len = 0;
        Ok(())
    }
}

impl Source for Pieces {
    fn read_into(&self, start: u64, mut buffer: &mut [u8]) -> Result<()> {
        let runs = self.runs_in(start..start + buffer.len() as u64);
        let mut pieces =
            runs.flat_map(|(run, range)| run.pieces(range).map(|it| (run.parent, it))).peekable();
        let mut batch = Batch::default();
        while let Some((parent, first)) = pieces.next() {
            batch.add(first);
            while let Some((_, piece)) = pieces.next_if(|(other, piece)| {
                *other == parent && batch.len as u64 + (piece.end - piece.start) <= BATCH_BYTES
            }) {
                batch.add(piece);
            }
            batch.read(&self.origins[parent].layer, &mut buffer)?;
        }
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let mut by_parent = vec![Vec::new(); self.origins.len()];
        for (run, range) in ranges.iter().flat_map(|range| self.runs_in(range)) {
            by_parent[run.parent].extend(run.pieces(range));
        }
        self.origins
            .iter()
            .zip(by_parent)
            .map(|(origin, ranges)| Region::new(&origin.layer, ranges))
            .collect()
    }

    fn down(&self, region: &Region) -> Ranges {
        let runs = self.runs.iter().filter(|run| self.origins[run.parent].layer == region.layer);
        runs.flat_map(|run| {
            let inside = region.ranges.within(run.parent_start..run.parent_end());
            inside.map(|range| run.to_joined(range.start)..run.to_joined(range.end))
        })
        .collect()
    }

    fn is_view(&self) -> bool {
        true
    }

    fn in_parents(&self, start: u64, mut bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        let mut parts = Vec::new();
        for (run, range) in self.runs_in(start..start + bytes.len() as u64) {
            for Range { start, end } in run.pieces(range) {
                let span = self.origins[run.parent].layer.span(start, end - start);
                parts.push((span, bytes.split_to((end - start) as usize)));
            }
        }
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Trail;

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn a_joined_layer_reads_and_maps_like_its_pieces(
            runs in prop::collection::vec((0..260u64, 0..6u64, 0..9u64, 0..5u64), 1..8),
            chosen in 0..250u64,
        ) {
            let file = Layer::of_bytes("file", (0..250).collect::<Vec<u8>>());
            let mut pieces = Pieces::default();
            let mut expected = Vec::new();
            for (start, len, gap, count) in runs {
                match gap % 2 {
                    0 => pieces.push_strided(&file.span(start, len), len + gap, count),
                    _ => (0..count).for_each(|i| pieces.push(&file.span(start + i * (len + gap), len))),
                }
                let offsets = (0..count).flat_map(|i| (0..len).map(move |j| start + i * (len + gap) + j));
                expected.extend(offsets.filter(|offset| *offset < 250).map(|offset| offset as u8));
            }
            let joined = pieces.into_layer("joined");
            prop_assert_eq!(joined.all().read().unwrap(), &expected);
            let mut holders = Vec::new();
            for (offset, byte) in (0..).zip(expected.iter().map(|byte| u64::from(*byte))) {
                prop_assert_eq!(Trail::new(joined.span(offset, 1)).seen_from(&file), (byte..byte + 1).into());
                prop_assert_eq!(joined.all().after(offset).read().unwrap(), &expected[offset as usize..]);
                holders.extend((byte == chosen).then_some(offset..offset + 1));
            }
            prop_assert_eq!(Trail::new(file.span(chosen, 1)).seen_from(&joined), holders.into_iter().collect());
        }
    }
}
