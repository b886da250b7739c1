//! Layers that undo what a rip did to its sectors.

use std::sync::LazyLock;

use smol_str::SmolStr;

use super::FRAME_BYTES;
use crate::bytes::{Layer, Pieces, Ranges, Region, Result, Source, Span};
use crate::formats::cdi::sector::{RAW_BYTES, SYNC};

/// What the disc XORs each data sector with, after its sync pattern.
pub static SCRAMBLER: LazyLock<[u8; RAW_BYTES - SYNC.len()]> = LazyLock::new(|| {
    let mut register = 1u16;
    let mut next_bit = move || {
        let bit = register & 1;
        register = register >> 1 | ((register ^ register >> 1) & 1) << 14;
        bit as u8
    };
    std::array::from_fn(|_| (0..8).fold(0, |byte, place| byte | next_bit() << place))
});

pub fn is_scrambled_mode(mode: u8) -> bool {
    matches!(mode, 0x61 | 0x62)
}

pub fn without_subcode(frames: &Span) -> Span {
    sectors_of_frames("sectors", frames, RAW_BYTES)
}

/// The first `stride` bytes of each frame.
pub fn sectors_of_frames(name: impl Into<SmolStr>, frames: &Span, stride: usize) -> Span {
    let mut pieces = Pieces::default();
    pieces.push_strided(&frames.sub(0, stride as u64), FRAME_BYTES as u64, frames.len / FRAME_BYTES as u64);
    pieces.into_layer(name).all()
}

pub fn descrambled(sectors: &Span) -> Span {
    let descramble = |sector: &mut [u8]| {
        if sector.starts_with(&SYNC) && is_scrambled_mode(sector[15]) {
            sector[SYNC.len()..].iter_mut().zip(SCRAMBLER.iter()).for_each(|(byte, key)| *byte ^= key);
        }
    };
    Mended { stored: sectors.clone(), unit: RAW_BYTES as u64, mend: descramble, flip: 0 }.named("descrambled")
}

pub fn byte_swapped(samples: &Span) -> Span {
    Mended { stored: samples.clone(), unit: 2, mend: <[u8]>::reverse, flip: 1 }.named("byte-swapped")
}

/// Units of one size, each changed in place.
struct Mended<F> {
    stored: Span,
    unit: u64,
    mend: F,
    /// A byte comes from its own offset XOR this, which is 0 or 1.
    flip: u64,
}

impl<F: Fn(&mut [u8]) + Send + Sync + 'static> Mended<F> {
    fn named(mut self, name: &str) -> Span {
        self.stored.len -= self.stored.len % self.unit;
        Layer::derive(name, self.stored.len, vec![self.stored.clone()], self).all()
    }

    /// Moves a range between the two layers, both counted from the start of the stored bytes.
    fn flipped(&self, start: u64, end: u64) -> [std::ops::Range<u64>; 3] {
        let byte = |at: u64| at ^ self.flip..(at ^ self.flip) + 1;
        [byte(start), start + (start & self.flip)..end - (end & self.flip), byte(end - 1)]
    }
}

impl<F: Fn(&mut [u8]) + Send + Sync + 'static> Source for Mended<F> {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let (skipped, len) = (start % self.unit, buffer.len() as u64);
        if skipped != 0 || !len.is_multiple_of(self.unit) {
            let mut whole = vec![0; (skipped + len).next_multiple_of(self.unit) as usize];
            self.read_into(start - skipped, &mut whole)?;
            buffer.copy_from_slice(&whole[skipped as usize..][..len as usize]);
            return Ok(());
        }
        self.stored.layer.read_into(self.stored.start + start, buffer)?;
        buffer.chunks_exact_mut(self.unit as usize).for_each(&self.mend);
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let stored = ranges.iter().flat_map(|range| self.flipped(range.start, range.end));
        let base = self.stored.start;
        vec![Region::new(&self.stored.layer, stored.map(|range| base + range.start..base + range.end))]
    }

    fn down(&self, region: &Region) -> Ranges {
        let (inside, base) = (region.ranges.within(self.stored.range()), self.stored.start);
        inside.flat_map(|range| self.flipped(range.start - base, range.end - base)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Trail;

    #[test]
    fn the_scrambler_is_the_standard_sequence() {
        let expected = "12e23b47b7728bbf5fb5c8e36a3aa7040df6e6586f1cc5e35a9eafd83fedd4b6";
        assert_eq!(crate::testing::sha256(*SCRAMBLER), expected);
    }

    #[test]
    fn swapped_bytes_trace_to_where_they_are_stored() {
        let file = Layer::of_bytes("file", (0..9).collect::<Vec<u8>>());
        let swapped = byte_swapped(&file.all().after(1));
        let middle = swapped.sub(1, 4);
        assert_eq!(middle.read().unwrap(), [1, 4, 3, 6][..]);
        assert_eq!(Trail::new(middle).seen_from(&file).members().collect::<Vec<_>>(), [1, 3, 4, 6]);
        assert_eq!(Trail::new(file.span(6, 1)).seen_from(&swapped.layer), (4..5).into());
    }
}
