//! A stretch of a sound, so that a long one is never held whole.

use std::ops::Range;

use crate::asset::Sound;
use crate::bytes::Result;
use crate::jobs::{Interrupted, Progress};

/// Samples in each channel: 24 seconds of CD audio.
const PAGE: usize = 1 << 20;

/// Two pages. One that starts a page later can thus be decoded while this one is still of use.
pub struct Excerpt {
    page: usize,
    channels: usize,
    /// Channels interleaved. They stop short at the sound's end, or at damage.
    samples: Vec<i16>,
}

impl Excerpt {
    /// The longest sound that one excerpt holds.
    pub const LEN: usize = 2 * PAGE;

    pub fn page_of(position: usize) -> usize {
        position / PAGE
    }

    /// Each sample depends on those before it, so they are decoded too, and dropped.
    pub fn decode(sound: &Sound, page: usize, progress: &Progress) -> Result<Self> {
        let channels = usize::from(sound.channels.max(1));
        let mut skipped = page.saturating_mul(PAGE * channels);
        let wanted = sound.len.saturating_sub(page * PAGE).min(Self::LEN) * channels;
        let mut samples = Vec::with_capacity(wanted);
        // An error is the one way to stop a decoder. Damage is reported by whoever reads the whole sound.
        _ = sound.samples.decode(&mut |block| {
            let (before, rest) = block.split_at(skipped.min(block.len()));
            skipped -= before.len();
            samples.extend_from_slice(&rest[..rest.len().min(wanted - samples.len())]);
            Ok(if samples.len() < wanted { progress.check() } else { Err(Interrupted::Cancelled) }?)
        });
        progress.check()?;
        Ok(Self { page, channels, samples })
    }

    pub fn page(&self) -> usize {
        self.page
    }

    /// The positions that it answers for, even where it has no samples.
    pub fn range(&self) -> Range<usize> {
        self.page * PAGE..self.page * PAGE + Self::LEN
    }

    /// One sample of every channel.
    pub fn at(&self, position: usize) -> Option<&[i16]> {
        self.samples.chunks_exact(self.channels).nth(position.checked_sub(self.range().start)?)
    }

    /// One channel's samples, if all of `range` is answered for.
    pub fn channel(&self, channel: usize, range: Range<usize>) -> Option<impl Iterator<Item = i16>> {
        let own = self.range();
        let first = range.start.checked_sub(own.start).filter(|_| range.end <= own.end)?;
        let from = self.samples.get(first * self.channels + channel..).unwrap_or_default();
        Some(from.iter().step_by(self.channels).take(range.len()).copied())
    }
}

#[cfg(test)]
pub mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::asset::{Samples, Untraced};

    pub fn sound(channels: u16, len: usize, samples: impl Samples + 'static) -> Sound {
        let (samples, source) = (Arc::new(samples), Arc::new(Untraced));
        Sound { rate: 10, channels, len, samples, loop_range: None, source }
    }

    /// Stereo without end, in blocks of 1,000: the block's number on the left, and its negative on the right.
    pub struct Steps;

    impl Samples for Steps {
        fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
            (0..).try_for_each(|step: i16| sink([[step, -step]; 1000].as_flattened()))
        }
    }

    #[test]
    fn only_two_pages_of_a_long_sound_are_held() {
        let excerpt = Excerpt::decode(&sound(2, 1 << 29, Steps), 3, &Progress::default()).unwrap();
        assert_eq!(excerpt.samples.capacity(), 2 * Excerpt::LEN);
        let around = [3 * PAGE - 1, 3 * PAGE, 5 * PAGE - 1, 5 * PAGE].map(|position| excerpt.at(position));
        assert_eq!(around, [None, Some(&[3145, -3145][..]), Some(&[5242, -5242][..]), None]);
        assert!(excerpt.channel(1, 3_999_999..4_000_001).unwrap().eq([-3999, -4000]));
        assert!(excerpt.channel(1, 5 * PAGE - 1..5 * PAGE + 1).is_none());
    }
}
