//! Any bytes as sound.

use std::fmt;
use std::sync::Arc;

use super::id_from;
use crate::asset::{Samples, Sound, Strided};
use crate::bytes::{Error, Result, Scalar, Span, limits};
use crate::codec::cdi::{Adpcm, Packing};
use crate::codec::gamecube::dsp;
use crate::codec::n64::vadpcm;

fn too_short(span: &Span, coding: impl fmt::Display) -> Error {
    Error::damaged("sound.empty", format!("{} bytes are too few for {coding}", span.len))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    Plain(Scalar),
    Coded(SoundCoding),
}

impl SampleFormat {
    pub fn takes_rate(self) -> bool {
        !matches!(self, Self::Coded(coding) if !coding.takes_rate())
    }
}

/// Uncompressed samples, channels interleaved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pcm {
    pub scalar: Scalar,
    pub rate: u32,
    pub channels: u16,
}

impl Pcm {
    pub fn sound(self, span: &Span) -> Result<Sound> {
        let channels = self.channels.max(1);
        let stride = self.scalar.size() as u64 * u64::from(channels);
        let len = span.len / stride;
        if len == 0 {
            return Err(too_short(span, "one sample"));
        }
        limits::SOUND_SAMPLES.check(len * u64::from(channels))?;
        let span = span.sub(0, len * stride);
        let samples = Arc::new(PlainSamples { span: span.clone(), scalar: self.scalar, stride });
        let source = Arc::new(Strided { span, stride });
        Ok(Sound { rate: self.rate, channels, len: len as usize, samples, loop_range: None, source })
    }
}

struct PlainSamples {
    span: Span,
    scalar: Scalar,
    stride: u64,
}

impl Samples for PlainSamples {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        const BLOCK_BYTES: u64 = 1 << 16;
        let level = |stored: &[u8]| (self.scalar.read_level(stored).unwrap_or(0.0) * 32768.0) as i16;
        self.span.blocks(BLOCK_BYTES.next_multiple_of(self.stride)).try_for_each(|block| {
            sink(&block.read()?.chunks_exact(self.scalar.size()).map(level).collect::<Vec<_>>())
        })
    }
}

/// The consoles' codings keep their predictors apart from the sound. Without them it is thin, but can be
/// told from noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SoundCoding {
    Cdi(Adpcm, Packing),
    N64,
    GameCube,
}

impl SoundCoding {
    pub fn all() -> impl Iterator<Item = Self> {
        let packings = [Packing::Groups, Packing::Sectors].into_iter();
        let cdi = packings.flat_map(|packing| Adpcm::LEVELS.map(|(_, _, level)| Self::Cdi(level, packing)));
        [Self::N64, Self::GameCube].into_iter().chain(cdi)
    }

    pub fn id(self) -> String {
        match self {
            Self::Cdi(..) => id_from(self),
            Self::N64 => "n64_vadpcm".to_owned(),
            Self::GameCube => "gamecube_adpcm".to_owned(),
        }
    }

    /// Whether the coding leaves the rate open.
    pub fn takes_rate(self) -> bool {
        !matches!(self, Self::Cdi(..))
    }

    pub fn sound(self, span: &Span, rate: u32) -> Result<Sound> {
        let sound = match self {
            Self::Cdi(level, packing) => level.sound(span, packing)?,
            Self::N64 => vadpcm::sound(span, vadpcm::CodeBook::blank(), rate),
            Self::GameCube => dsp::sound(span, dsp::Coefficients::default(), rate, None)?,
        };
        if sound.len == 0 { Err(too_short(span, self)) } else { Ok(sound) }
    }
}

impl fmt::Display for SoundCoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cdi(level, Packing::Groups) => write!(f, "CD-i ADPCM, {level}"),
            Self::Cdi(level, Packing::Sectors) => write!(f, "CD-i ADPCM, {level}, in sectors"),
            Self::N64 => f.write_str("N64 VADPCM, without its code book"),
            Self::GameCube => f.write_str("GameCube ADPCM, without its coefficients"),
        }
    }
}
