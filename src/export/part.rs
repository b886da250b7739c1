//! Exporting only a part of an asset, and at the pace that it was seen at.

use std::ops::Range;
use std::sync::Arc;

use super::raster::sequences;
use crate::asset::{Asset, Raster, Samples, Sound, Untraced};
use crate::bytes::{Error, Region, Result};

/// What a viewer is showing of its asset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    pub frame: Option<usize>,
    /// The animation and direction that plays, unless all frames do.
    pub frames: Option<Range<usize>>,
    pub frames_per_second: Option<f32>,
    /// The stretch of sound that is marked.
    pub samples: Option<Range<usize>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Part {
    #[default]
    Whole,
    Frames(Range<usize>),
    /// By the name that its file has, such as `walk_SW`.
    Animation(String),
    Samples(Range<usize>),
    Bytes(Region),
}

/// A part of an asset, as an asset of its own.
pub struct Cut {
    pub asset: Asset,
    /// The number that its first frame has in the whole.
    pub first_frame: usize,
    /// Tells its files from those of other parts. Empty for the whole.
    pub suffix: String,
}

impl Part {
    /// `frames_per_second` is for frames that have no time of their own.
    pub fn cut(&self, whole: &Asset, frames_per_second: Option<f32>) -> Result<Cut> {
        let mut cut = Cut { asset: whole.clone(), first_frame: 0, suffix: String::new() };
        let (raster, sound) = match &mut cut.asset {
            Asset::Sprite(raster) | Asset::Image(raster) => (Some(raster), None),
            Asset::Timeline(timeline) => (timeline.raster.as_mut(), timeline.sound.as_mut()),
            Asset::Sound(sound) => (None, Some(sound)),
            _ => (None, None),
        };
        match (self, raster, sound) {
            (Self::Whole | Self::Bytes(_), raster, _) => {
                raster.into_iter().for_each(|it| pace(it, frames_per_second));
            }
            (Self::Frames(_) | Self::Animation(_), Some(raster), sound) => {
                pace(raster, frames_per_second);
                let (name, frames) = self.frames_of(raster)?;
                let seconds = |count: usize| {
                    raster.frames[..count]
                        .iter()
                        .map(|it| it.seconds.unwrap_or(Raster::FRAME_SECONDS))
                        .sum::<f32>()
                };
                if let Some(sound) = sound {
                    let [start, end] = [frames.start, frames.end]
                        .map(|it| sound.len.min((seconds(it) * sound.rate as f32) as usize));
                    *sound = stretch(sound, start..end);
                }
                (raster.frames, raster.animations) = (raster.frames[frames.clone()].to_vec(), Vec::new());
                (cut.first_frame, cut.suffix) = (frames.start, format!("_{name}"));
            }
            (Self::Samples(samples), _, Some(sound)) if !samples.is_empty() && samples.end <= sound.len => {
                *sound = stretch(sound, samples.clone());
                cut.suffix = format!("_{}-{}", samples.start, samples.end - 1);
            }
            (Self::Samples(_), _, Some(sound)) => {
                return Err(Error::usage(format!("the sound has {} samples", sound.len)));
            }
            (Self::Samples(_), ..) => return Err(Error::usage("this has no sound")),
            _ => return Err(Error::usage("this has no frames")),
        }
        Ok(cut)
    }

    fn frames_of(&self, raster: &Raster) -> Result<(String, Range<usize>)> {
        let all = sequences(raster);
        let found = all.iter().find(|(name, frames)| match self {
            Self::Animation(wanted) => name.eq_ignore_ascii_case(wanted),
            _ => frames.len() > 1 && *self == Self::Frames(frames.clone()),
        });
        match (found, self) {
            (Some(found), _) => Ok(found.clone()),
            (_, Self::Frames(frames)) if frames.is_empty() || frames.end > raster.frames.len() => {
                Err(Error::usage(format!("there are {} frames, which count from 0", raster.frames.len())))
            }
            (_, Self::Frames(frames)) if frames.len() == 1 => {
                Ok((format!("{:03}", frames.start), frames.clone()))
            }
            (_, Self::Frames(frames)) => {
                Ok((format!("{:03}-{:03}", frames.start, frames.end - 1), frames.clone()))
            }
            _ => {
                let names: Vec<_> = all.into_iter().map(|(name, _)| name).collect();
                Err(Error::usage(format!("there is no such animation; there are {}", names.join(", "))))
            }
        }
    }
}

fn pace(raster: &mut Raster, frames_per_second: Option<f32>) {
    raster
        .frames
        .iter_mut()
        .for_each(|frame| frame.seconds = frame.seconds.or(frames_per_second.map(f32::recip)));
}

fn stretch(sound: &Sound, samples: Range<usize>) -> Sound {
    let channels = usize::from(sound.channels);
    let kept =
        Stretch { whole: sound.samples.clone(), kept: samples.start * channels..samples.end * channels };
    Sound {
        len: samples.len(),
        samples: Arc::new(kept),
        loop_range: None,
        source: Arc::new(Untraced),
        ..*sound
    }
}

/// Sounds are decoded from their start, since each sample builds on those before.
struct Stretch {
    whole: Arc<dyn Samples>,
    kept: Range<usize>,
}

impl Samples for Stretch {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        let mut passed = 0;
        self.whole.decode(&mut |block| {
            let [start, end] =
                [self.kept.start, self.kept.end].map(|it| it.saturating_sub(passed).min(block.len()));
            passed += block.len();
            if start < end { sink(&block[start..end]) } else { Ok(()) }
        })
    }
}
