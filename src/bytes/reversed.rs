//! A layer with the bytes of every word in reverse, as in a byte-swapped ROM or sound track.

use std::ops::Range;

use smol_str::SmolStr;

use super::{Bytes, Layer, Ranges, Region, Result, Source, Span};

impl Span {
    /// Every `unit` bytes in reverse, without any last partial unit. `unit` is a power of two.
    pub fn reversed(&self, name: impl Into<SmolStr>, unit: u64) -> Layer {
        let stored = self.sub(0, self.len - self.len % unit);
        Layer::derive(name, stored.len, [stored.clone()], Reversed { stored, unit })
    }
}

#[derive(Hash)]
struct Reversed {
    stored: Span,
    unit: u64,
}

impl Reversed {
    /// The mapping is its own inverse. Whole units stay where they are, so only the ends of a range move.
    fn counterpart(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let low_bits = self.unit - 1;
        let start = range.start.next_multiple_of(self.unit).min(range.end);
        let end = (range.end & !low_bits).max(start);
        let ends = (range.start..start).chain(end..range.end).map(move |offset| offset ^ low_bits);
        ends.map(|offset| offset..offset + 1).chain(std::iter::once(start..end))
    }
}

impl Source for Reversed {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let (unit, skipped) = (self.unit as usize, (start % self.unit) as usize);
        let mut units = vec![0; (skipped + buffer.len()).next_multiple_of(unit)];
        self.stored.layer.read_into(self.stored.start + start - skipped as u64, &mut units)?;
        // With a constant size, the compiler reverses many units at once.
        match unit {
            2 => units.as_chunks_mut::<2>().0.iter_mut().for_each(|unit| unit.reverse()),
            4 => units.as_chunks_mut::<4>().0.iter_mut().for_each(|unit| unit.reverse()),
            _ => units.chunks_exact_mut(unit).for_each(<[u8]>::reverse),
        }
        buffer.copy_from_slice(&units[skipped..][..buffer.len()]);
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let Span { layer, start: base, len } = &self.stored;
        let stored = ranges.within(0..*len).flat_map(|range| self.counterpart(range));
        vec![Region::new(layer, stored.map(|range| base + range.start..base + range.end))]
    }

    fn down(&self, region: &Region) -> Ranges {
        let (inside, base) = (region.ranges.within(self.stored.range()), self.stored.start);
        inside.flat_map(|range| self.counterpart(range.start - base..range.end - base)).collect()
    }

    fn is_view(&self) -> bool {
        true
    }

    fn in_parents(&self, start: u64, bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        let part = |stored: Range<u64>| {
            let held = stored.clone().map(|offset| bytes[((offset ^ (self.unit - 1)) - start) as usize]);
            (self.stored.sub(stored.start, stored.end - stored.start), held.collect())
        };
        Ok(self.counterpart(start..start + bytes.len() as u64).map(part).collect())
    }

    fn pack(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(Some(bytes.chunks(self.unit as usize).flat_map(|unit| unit.iter().rev()).copied().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Trail;

    #[test]
    fn every_range_reads_and_maps_through_the_swap() {
        let file = Layer::of_bytes("file", (0..19).collect::<Vec<u8>>());
        for (base, unit, len) in [(0, 2, 18), (0, 4, 16), (1, 2, 18), (3, 8, 16)] {
            let swapped = file.all().after(base).reversed("swapped", unit);
            assert_eq!(swapped.len(), len);
            for (start, end) in (0..len).flat_map(|start| (start + 1..=len).map(move |end| (start, end))) {
                let offsets = (start..end).map(|offset| base + (offset ^ (unit - 1)));
                let span = swapped.span(start, end - start);
                assert_eq!(span.read().unwrap(), offsets.clone().map(|it| it as u8).collect::<Vec<_>>());
                let in_file = Trail::new(span).seen_from(&file);
                assert_eq!(in_file, offsets.map(|it| it..it + 1).collect());
                let back = Trail::new(Region { layer: file.clone(), ranges: in_file }).seen_from(&swapped);
                assert_eq!(back, (start..end).into());
            }
        }
    }
}
