//! Layers that undo what a rip did to its sectors.

use std::sync::LazyLock;

use smol_str::SmolStr;

use super::FRAME_BYTES;
use crate::bytes::{Bytes, Layer, Pieces, Ranges, Region, Result, Source, Span};
use crate::formats::platforms::cd::sector::{RAW_BYTES, SYNC};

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
    let stored = sectors.sub(0, sectors.len - sectors.len % RAW_BYTES as u64);
    Layer::derive("descrambled", stored.len, [stored.clone()], Descrambled(stored)).all()
}

pub fn byte_swapped(samples: &Span) -> Span {
    samples.reversed("byte-swapped", 2).all()
}

/// Whole sectors. Each byte comes from the one in its own place.
#[derive(Hash)]
struct Descrambled(Span);

impl Source for Descrambled {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        let skipped = start as usize % RAW_BYTES;
        let mut sectors = vec![[0; RAW_BYTES]; (skipped + buffer.len()).div_ceil(RAW_BYTES)];
        self.0.layer.read_into(self.0.start + start - skipped as u64, sectors.as_flattened_mut())?;
        for sector in sectors.iter_mut().filter(|it| it.starts_with(&SYNC) && is_scrambled_mode(it[15])) {
            sector[SYNC.len()..].iter_mut().zip(SCRAMBLER.iter()).for_each(|(byte, key)| *byte ^= key);
        }
        buffer.copy_from_slice(&sectors.as_flattened()[skipped..][..buffer.len()]);
        Ok(())
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let base = self.0.start;
        vec![Region::new(&self.0.layer, ranges.iter().map(|range| base + range.start..base + range.end))]
    }

    fn down(&self, region: &Region) -> Ranges {
        let base = self.0.start;
        region.ranges.within(self.0.range()).map(|range| range.start - base..range.end - base).collect()
    }

    fn is_view(&self) -> bool {
        true
    }

    /// Scrambling is an XOR, so the stored bytes change in the same bits.
    fn in_parents(&self, start: u64, bytes: Bytes) -> Result<Vec<(Span, Bytes)>> {
        let (span, mut old) = (self.0.sub(start, bytes.len() as u64), vec![0; bytes.len()]);
        self.read_into(start, &mut old)?;
        let new =
            span.read()?.iter().zip(old).zip(bytes).map(|((stored, old), new)| stored ^ old ^ new).collect();
        Ok(vec![(span, new)])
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
