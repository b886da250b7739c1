//! A sound's outline: a pyramid of peaks, so that any stretch draws in the same time.

use std::ops::Range;

use crate::asset::Sound;
use crate::bytes::{Error, ErrorKind, Result, limits};
use crate::jobs::Progress;

/// How many samples make one entry of the finest level.
pub const GRAIN: usize = 256;
/// How many entries of one level make one of the next.
const FAN_IN: usize = 32;

/// The lowest and highest sample of a stretch.
pub type Peak = [i16; 2];

const NO_PEAK: Peak = [i16::MAX, i16::MIN];

fn merge([low, high]: Peak, other: Peak) -> Peak {
    [low.min(other[0]), high.max(other[1])]
}

pub fn peak_of(samples: impl Iterator<Item = i16>) -> Option<Peak> {
    samples.map(|sample| [sample; 2]).reduce(merge)
}

pub struct Peaks {
    /// For each channel, the levels from fine to coarse.
    pyramids: Vec<Vec<Vec<Peak>>>,
    /// Why the samples stop early, if they do.
    pub failure: Option<Error>,
}

impl Peaks {
    /// Decodes the whole sound, and keeps none of its samples.
    pub fn of(sound: &Sound, progress: &Progress) -> Result<Self> {
        let channels = usize::from(sound.channels.max(1));
        let count = sound.len.saturating_mul(channels);
        limits::SOUND_SAMPLES.check(count as u64)?;
        progress.expect(count as u64);
        let (mut finest, mut grain) = (vec![Vec::new(); channels], Vec::new());
        let mut close = |grain: &mut Vec<i16>| {
            for (channel, level) in finest.iter_mut().enumerate() {
                level.extend(peak_of(grain.iter().skip(channel).step_by(channels).copied()));
            }
            grain.clear();
        };
        let mut left = count;
        let decoded = sound.samples.decode(&mut |block| {
            let mut block = &block[..block.len().min(left)];
            left -= block.len();
            progress.advance(block.len() as u64);
            while let Some(lacking) = block.split_off(..GRAIN * channels - grain.len()) {
                grain.extend_from_slice(lacking);
                close(&mut grain);
            }
            grain.extend_from_slice(block);
            Ok(progress.check()?)
        });
        close(&mut grain);
        match decoded {
            Err(error) if error.kind() == ErrorKind::Cancelled || left == count => Err(error),
            _ => Ok(Self { pyramids: finest.into_iter().map(pyramid).collect(), failure: decoded.err() }),
        }
    }

    /// Of the whole grains that `samples` touch. Blocks come from above, and ragged ends from the level below.
    pub fn peak(&self, channel: usize, samples: Range<usize>) -> Option<Peak> {
        let levels = self.pyramids.get(channel)?;
        let (mut start, mut end) = (samples.start / GRAIN, samples.end.div_ceil(GRAIN).min(levels[0].len()));
        let mut peak = NO_PEAK;
        for level in levels {
            let (inner_start, inner_end) = (start.div_ceil(FAN_IN), end / FAN_IN);
            if inner_start >= inner_end || level.len() <= FAN_IN {
                peak = (start..end).map(|index| level[index]).fold(peak, merge);
                break;
            }
            let ends = (start..inner_start * FAN_IN).chain(inner_end * FAN_IN..end);
            peak = ends.map(|index| level[index]).fold(peak, merge);
            (start, end) = (inner_start, inner_end);
        }
        (peak != NO_PEAK).then_some(peak)
    }
}

fn pyramid(finest: Vec<Peak>) -> Vec<Vec<Peak>> {
    let coarser = |level: &Vec<Peak>| {
        let merged = level.chunks(FAN_IN).map(|block| block.iter().copied().fold(NO_PEAK, merge));
        (level.len() > FAN_IN).then(|| merged.collect())
    };
    std::iter::successors(Some(finest), coarser).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::asset::Samples;
    use crate::testing::seeded;
    use crate::ui::playback::excerpt::tests::sound;

    /// Blocks that part the two channels of a sample.
    struct Ragged(Vec<i16>);

    impl Samples for Ragged {
        fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
            self.0.chunks(777).try_for_each(sink)
        }
    }

    proptest! {
        #![proptest_config(seeded(16))]
        #[test]
        fn peaks_equal_those_of_the_samples(slope in -9..9i32, first in 0..200usize, grains in 0..1300usize) {
            const LEN: usize = 1100 * GRAIN + 5;
            let sample = |n: i32| (n / 300 * slope + n % 251 * (n / 997 % 13)) as i16;
            let samples: Vec<i16> = (0..2 * LEN as i32).map(sample).collect();
            let (start, len) = (first * GRAIN, grains * GRAIN);
            let right = samples.iter().skip(1).step_by(2).skip(start).take(len).copied();
            let expected = right.clone().min().zip(right.max()).map(Peak::from);
            let peaks = Peaks::of(&sound(2, LEN, Ragged(samples)), &Progress::default()).unwrap();
            prop_assert_eq!(peaks.peak(1, start..start + len), expected);
        }
    }
}
