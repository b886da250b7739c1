//! From colours to GX texels, in the formats that games' own bitmaps use.

use super::gx::{Format, Layout};
use crate::asset::Rgba;
use crate::bytes::Endian;
use crate::codec::rgb565::{narrow, to_rgb565};

impl Layout {
    /// Stores a colour at a pixel's number. A texel past the end of `stored` is left out, as is one of a
    /// format that has no colours of its own.
    pub fn store_colour(&self, pixel: usize, colour @ [red, green, blue, alpha]: Rgba, stored: &mut [u8]) {
        let word =
            |word: u16| if self.endian == Endian::Big { word.to_be_bytes() } else { word.to_le_bytes() };
        let bytes: &[u8] = match self.format {
            Format::Rgb565 => &word(to_rgb565(colour)),
            Format::Rgb5a3 if alpha == u8::MAX => {
                &word(0x8000 | narrow(red, 5) << 10 | narrow(green, 5) << 5 | narrow(blue, 5))
            }
            Format::Rgb5a3 => {
                &word(narrow(alpha, 3) << 12 | narrow(red, 4) << 8 | narrow(green, 4) << 4 | narrow(blue, 4))
            }
            Format::Rgba8 if self.is_tiled => &[alpha, red, green, blue],
            Format::Rgba8 => &colour,
            Format::Bgr8 => &[blue, green, red],
            Format::Rgb8 => &[red, green, blue],
            _ => &[],
        };
        for (at, byte) in self.bytes_of(self.texel_at(pixel)).into_iter().flatten().zip(bytes) {
            stored.get_mut(at).into_iter().for_each(|place| *place = *byte);
        }
    }

    /// The palette index at a pixel's number.
    pub fn index_at(&self, pixel: usize, stored: &[u8]) -> Option<u8> {
        let (at, shift, mask) = self.index_place(pixel);
        Some(stored.get(at)? >> shift & mask)
    }

    pub fn store_index(&self, pixel: usize, index: u8, stored: &mut [u8]) {
        let (at, shift, mask) = self.index_place(pixel);
        stored.get_mut(at).into_iter().for_each(|byte| *byte = *byte & !(mask << shift) | index << shift);
    }

    /// The byte, and the shift and mask of the bits in it.
    fn index_place(&self, pixel: usize) -> (usize, u8, u8) {
        match self.texel_at(pixel) {
            texel if self.format.bits() == 8 => (texel, 0, 0xFF),
            texel => (texel / 2, if (texel % 2 == 1) == self.low_nibble_first { 4 } else { 0 }, 0x0F),
        }
    }

    fn texel_at(&self, pixel: usize) -> usize {
        let width = self.size.x.max(1) as usize;
        self.numbering()(pixel % width, pixel / width)
    }
}
