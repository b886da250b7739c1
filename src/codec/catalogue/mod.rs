//! Every decoder that can be tried on bytes of unknown meaning, behind one interface for each kind.

mod pictures;
#[cfg(test)]
mod tests;

use std::fmt;

pub use pictures::{Colours, GameCoding, PaletteCoding, PictureLayout, PixelFormat, TALLEST, WIDEST};

use super::bolt::Scheme;
use super::cdi::{Adpcm, Packing};
use super::gamecube::dsp;
use super::n64::{Lz, vadpcm};
use crate::asset::Sound;
use crate::bytes::{Codec, Error, Layer, Result, Span, limits};

/// A trial reads no more of a longer selection.
const MOST_BYTES: u64 = 8 << 20;

fn start_of(span: &Span) -> Span {
    span.sub(0, span.len.min(MOST_BYTES))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Lz(Lz),
    Bolt(Scheme),
}

impl Compression {
    pub const ALL: [Self; 5] = [
        Self::Lz(Lz::Mio0),
        Self::Lz(Lz::Yay0),
        Self::Lz(Lz::Yaz0),
        Self::Bolt(Scheme::Late),
        Self::Bolt(Scheme::Early),
    ];

    /// As much as the stream at the start of `span` gives.
    pub fn unpack(self, span: &Span) -> Result<Layer> {
        let (span, name) = (start_of(span), self.to_string());
        let packed = span.read()?;
        let scheme = match (self, Lz::of(&packed)) {
            (Self::Bolt(scheme), _) => scheme,
            (Self::Lz(wanted), Some((found, len))) if found == wanted => {
                return Ok(found.unpack(&span, name, len));
            }
            _ => return Err(Error::usage(format!("these bytes do not start with {self}"))),
        };
        // Nothing in the stream says how long its output is, so it is followed as far as it makes sense.
        let mut len = 0;
        scheme.replay(&packed, limits::UNPACKED_BYTES.max as usize, &mut |token| len = token.output.end);
        if len == 0 {
            return Err(Error::usage(format!("these bytes do not start a {self} stream")));
        }
        Ok(span.unpacked(name, len as u64, scheme))
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lz(scheme) => scheme.name(),
            Self::Bolt(Scheme::Late) => "BOLT",
            Self::Bolt(Scheme::Early) => "early BOLT",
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

    /// Whether the coding leaves the rate open.
    pub fn takes_rate(self) -> bool {
        !matches!(self, Self::Cdi(..))
    }

    pub fn sound(self, span: &Span, rate: u32) -> Result<Sound> {
        let sound = match self {
            Self::Cdi(level, packing) => level.sound(&start_of(span), packing)?,
            Self::N64 => vadpcm::sound(&start_of(span), vadpcm::CodeBook::blank(), rate),
            Self::GameCube => dsp::sound(&start_of(span), dsp::Coefficients::default(), rate, None)?,
        };
        if sound.len == 0 {
            Err(Error::usage(format!("{} bytes are too few for {self}", span.len)))
        } else {
            Ok(sound)
        }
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
