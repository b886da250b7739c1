//! The orders in which cartridge copiers wrote a ROM.

use crate::bytes::{Layer, Ranges, Region, Result, Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Big,
    Swap16,
    Swap32,
}

impl ByteOrder {
    /// The order of a ROM, told by the bus timing word that every cartridge starts with.
    pub fn of_rom(head: &[u8]) -> Option<Self> {
        match head.first_chunk()? {
            [0x80, 0x37, 0x12, 0x40] => Some(Self::Big),
            [0x37, 0x80, 0x40, 0x12] => Some(Self::Swap16),
            [0x40, 0x12, 0x37, 0x80] => Some(Self::Swap32),
            _ => None,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Big => "big-endian (.z64)",
            Self::Swap16 => "16-bit units swapped (.v64)",
            Self::Swap32 => "32-bit units reversed (.n64)",
        }
    }

    /// `stored` in big-endian order, without any last partial unit.
    pub fn normalise(self, stored: &Layer) -> Layer {
        match self {
            Self::Big => stored.clone(),
            Self::Swap16 => Reversed::<2>::layer(stored),
            Self::Swap32 => Reversed::<4>::layer(stored),
        }
    }
}

/// Every `UNIT` bytes in reverse. The mapping is its own inverse.
struct Reversed<const UNIT: usize>(Span);

impl<const UNIT: usize> Reversed<UNIT> {
    const LOW_BITS: u64 = UNIT as u64 - 1;

    fn layer(stored: &Layer) -> Layer {
        let whole_units = stored.span(0, stored.len() & !Self::LOW_BITS);
        Layer::derive("big-endian", whole_units.len, vec![whole_units.clone()], Self(whole_units))
    }

    /// Whole units stay where they are, so only the ends of a range move.
    fn counterpart(&self, ranges: &Ranges) -> Ranges {
        let moved = ranges.within(self.0.range()).flat_map(|range| {
            let start = range.start.next_multiple_of(UNIT as u64).min(range.end);
            let end = (range.end & !Self::LOW_BITS).max(start);
            let ends = (range.start..start).chain(end..range.end).map(|offset| offset ^ Self::LOW_BITS);
            ends.map(|offset| offset..offset + 1).chain(std::iter::once(start..end))
        });
        moved.collect()
    }
}

impl<const UNIT: usize> Source for Reversed<UNIT> {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let skipped = start as usize % UNIT;
        let mut units = vec![[0; UNIT]; (skipped + buffer.len()).div_ceil(UNIT)];
        self.0.layer.read_into(start - skipped as u64, units.as_flattened_mut())?;
        units.iter_mut().for_each(|unit| unit.reverse());
        buffer.copy_from_slice(&units.as_flattened()[skipped..][..buffer.len()]);
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        vec![Region { layer: self.0.layer.clone(), ranges: self.counterpart(ranges) }]
    }

    fn down(&self, region: &Region) -> Ranges {
        self.counterpart(&region.ranges)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Trail;

    #[test]
    fn every_range_reads_and_maps_through_the_swap() {
        let file = Layer::of_bytes("file", (0..19).collect::<Vec<u8>>());
        for (order, mask, len) in [(ByteOrder::Swap16, 1, 18), (ByteOrder::Swap32, 3, 16)] {
            let rom = order.normalise(&file);
            assert_eq!(rom.len(), len);
            for (start, end) in (0..len).flat_map(|start| (start + 1..=len).map(move |end| (start, end))) {
                let offsets = (start..end).map(|offset| offset ^ mask);
                let span = rom.span(start, end - start);
                assert_eq!(span.read().unwrap(), offsets.clone().map(|it| it as u8).collect::<Vec<_>>());
                let in_file = Trail::new(span).seen_from(&file);
                assert_eq!(in_file, offsets.map(|it| it..it + 1).collect());
                let back = Trail::new(Region { layer: file.clone(), ranges: in_file }).seen_from(&rom);
                assert_eq!(back, (start..end).into());
            }
        }
    }
}
