//! A sound decoded whole, with a pyramid of peaks so that any stretch draws in the same time.

use std::ops::Range;

use crate::asset::Sound;
use crate::bytes::{Error, ErrorKind, Result, limits};
use crate::jobs::Progress;

/// How many entries of one level of the pyramid make one of the next.
const FAN_IN: usize = 32;

/// The lowest and highest sample of a stretch.
pub type Peak = [i16; 2];

const NO_PEAK: Peak = [i16::MAX, i16::MIN];

fn merge([low, high]: Peak, other: Peak) -> Peak {
    [low.min(other[0]), high.max(other[1])]
}

pub struct Recording {
    pub rate: u32,
    pub channels: usize,
    /// Channels interleaved.
    pub samples: Vec<i16>,
    /// Why the samples stop early, if they do.
    pub failure: Option<Error>,
    /// For each channel, the levels from fine to coarse.
    peaks: Vec<Vec<Vec<Peak>>>,
}

impl Recording {
    pub fn decode(sound: &Sound, progress: &Progress) -> Result<Self> {
        let channels = usize::from(sound.channels.max(1));
        let count = sound.len.saturating_mul(channels);
        limits::SOUND_SAMPLES.check(count as u64)?;
        progress.expect(count as u64);
        let mut samples = Vec::new();
        samples.try_reserve_exact(count).map_err(Error::limit)?;
        let decoded = sound.samples.decode(&mut |block| {
            samples.extend_from_slice(&block[..block.len().min(count - samples.len())]);
            progress.advance(block.len() as u64);
            Ok(progress.check()?)
        });
        let failure = match decoded {
            Err(error) if error.kind() == ErrorKind::Cancelled || samples.is_empty() => return Err(error),
            decoded => decoded.err(),
        };
        samples.truncate(samples.len() / channels * channels);
        let peaks = (0..channels).map(|channel| pyramid(&samples, channel, channels)).collect();
        Ok(Self { rate: sound.rate.max(1), channels, samples, failure, peaks })
    }

    /// Samples in each channel.
    pub fn len(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// One sample of every channel.
    pub fn at(&self, position: usize) -> Option<&[i16]> {
        self.samples.chunks_exact(self.channels).nth(position)
    }

    /// Exact: whole blocks come from the pyramid, and the ragged ends from the level below.
    pub fn peak(&self, channel: usize, range: Range<usize>) -> Option<Peak> {
        let levels = self.peaks.get(channel)?;
        let entry = |level: usize, index: usize| match level.checked_sub(1) {
            Some(level) => levels[level][index],
            None => [self.samples[index * self.channels + channel]; 2],
        };
        let (mut start, mut end, mut peak) = (range.start, range.end.min(self.len()), NO_PEAK);
        for level in 0..=levels.len() {
            let (inner_start, inner_end) = (start.div_ceil(FAN_IN), end / FAN_IN);
            if inner_start >= inner_end || level == levels.len() {
                peak = (start..end).map(|index| entry(level, index)).fold(peak, merge);
                break;
            }
            let ends = (start..inner_start * FAN_IN).chain(inner_end * FAN_IN..end);
            peak = ends.map(|index| entry(level, index)).fold(peak, merge);
            (start, end) = (inner_start, inner_end);
        }
        (peak != NO_PEAK).then_some(peak)
    }
}

fn pyramid(samples: &[i16], channel: usize, channels: usize) -> Vec<Vec<Peak>> {
    let of_block = |block: &[i16]| {
        block[channel..].iter().step_by(channels).fold(NO_PEAK, |peak, sample| merge(peak, [*sample; 2]))
    };
    let finest: Vec<Peak> = samples.chunks(FAN_IN * channels).map(of_block).collect();
    let coarser = |level: &Vec<Peak>| {
        let merged = level.chunks(FAN_IN).map(|block| block.iter().copied().fold(NO_PEAK, merge));
        (level.len() > FAN_IN).then(|| merged.collect())
    };
    std::iter::successors(Some(finest), coarser).collect()
}

#[cfg(test)]
pub mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;

    use super::*;
    use crate::asset::Untraced;
    use crate::testing::seeded;

    pub fn recording(channels: u16, samples: Vec<i16>) -> Recording {
        let (len, source) = (samples.len() / usize::from(channels), Arc::new(Untraced));
        let sound = Sound { rate: 10, channels, len, samples: Arc::new(samples), loop_range: None, source };
        Recording::decode(&sound, &Progress::default()).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(32))]
        #[test]
        fn peaks_equal_those_of_the_samples(step: i16, start in 0..3000usize, len in 0..5000usize) {
            let samples: Vec<i16> = (0..9001i16).map(|n| n.wrapping_mul(n).wrapping_mul(step)).collect();
            let right = samples.iter().skip(1).step_by(2).skip(start).take(len).copied();
            let expected = right.clone().min().zip(right.max()).map(Peak::from);
            prop_assert_eq!(recording(2, samples).peak(1, start..start + len), expected);
        }
    }
}
