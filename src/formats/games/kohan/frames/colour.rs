//! From stored pixels to RGBA.

use super::runs::{Ink, LEGEND, Opcodes, Run, RunType};
use crate::asset::Rgba;
use crate::bytes::{Array, Endian, Hex, Label, Notation, Reader, Result, Stored};
use crate::codec::rgb565::{from_five_bits, rgb565};

pub const CLEAR: Rgba = [0; 4];
/// More than the longest run.
pub const BLOCK_PIXELS: usize = 32;

type Block = [Rgba; BLOCK_PIXELS];

pub fn from_hex(colour: u32) -> Rgba {
    (colour << 8 | 0xFF).to_be_bytes()
}

fn as_hex([red, green, blue, _]: Rgba) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

/// A colour as it is stored.
#[derive(Clone, Copy)]
pub struct Rgb565(pub u16);

impl Stored for Rgb565 {
    const BYTES: usize = 2;

    #[inline(always)]
    fn decode(bytes: &[u8], _: Endian) -> Self {
        Self(u16::decode(bytes, Endian::Little))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        let Hex(stored) = r.value(label.doc("RGB565."))?;
        r.last().means(|| as_hex(rgb565(stored))).typed_as(Notation::Rgb565);
        Ok(())
    }
}

pub fn read_rgb565(r: &mut Reader, label: impl Into<Label>) -> Result<Rgba> {
    r.value(label).map(|Rgb565(stored)| rgb565(stored))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Colours,
    RunTypes,
}

/// Everything but a frame's own bytes that decides its pixels.
pub struct Style {
    pub opcodes: Opcodes,
    /// `None` at 16 bits.
    pub palette: Option<Array<Rgba>>,
    pub shades: [Rgba; 32],
    pub view: View,
}

impl Style {
    /// Whether its pixels are simply RGB565 colours that its operands hold.
    #[inline(always)]
    pub fn is_plain(&self, run: &Run) -> bool {
        self.view == View::Colours
            && self.palette.is_none()
            && matches!(run.run_type, RunType::Fill | RunType::Literal)
    }

    /// Paints a run at the start of `block`, and may spoil the rest of it: runs are short, and a fixed length
    /// is faster than their own.
    #[inline(always)]
    pub fn paint(&self, run: &Run, block: &mut Block) {
        match (self.view, run.run_type) {
            (View::RunTypes, run_type) => block.fill(LEGEND[run_type as usize].1),
            (_, RunType::Literal | RunType::PlayerRun) => {
                for (index, pixel) in block[..run.pixels].iter_mut().enumerate() {
                    *pixel = self.rgba(run.ink(index));
                }
            }
            _ => block.fill(self.rgba(run.ink(0))),
        }
    }

    #[inline(always)]
    fn rgba(&self, ink: Ink) -> Rgba {
        let (colour, alpha) = match ink {
            Ink::Clear => return CLEAR,
            Ink::Shadow(alpha) => return [0, 0, 0, alpha],
            Ink::Colour { stored, alpha } => (self.colour(stored), alpha),
            Ink::Player { shade, alpha } => (Some(self.shades[usize::from(shade & 31)]), alpha),
        };
        colour.map_or(CLEAR, |[red, green, blue, _]| [red, green, blue, from_five_bits(alpha.into()) as u8])
    }

    /// `None` for an index that is past the palette.
    #[inline]
    pub fn colour(&self, stored: u16) -> Option<Rgba> {
        match &self.palette {
            None => Some(rgb565(stored)),
            Some(palette) => palette.get(usize::from(stored)).copied(),
        }
    }

    pub fn read_colour(&self, r: &mut Reader) -> Result<()> {
        if self.palette.is_none() {
            return read_rgb565(r, "colour").map(drop);
        }
        let index = r.u8(("colour", "An index into the palette."))?;
        r.last().means(|| self.colour(index.into()).map_or("past the palette".to_owned(), as_hex));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_channel_value_is_rounded() {
        for value in 0..64 {
            assert_eq!(u16::from(rgb565(value << 5)[1]), (value * 255 + 31) / 63);
            assert_eq!(from_five_bits(value / 2), (value / 2 * 255 + 15) / 31);
        }
    }
}
