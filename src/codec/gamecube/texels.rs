//! GX texels as fields. They are read through the same records that `gx` decodes with.

use glam::UVec2;

use super::gx::{AlphaRed, Bgr8, Format, GreenBlue, Layout};
use crate::bytes::{Endian, Hex, Label, Notation, Reader, Result, Rgb8, Rgba8, Stored};

/// A word that can be typed as a colour.
struct Rgb565;

impl Stored for Rgb565 {
    const BYTES: usize = 2;

    fn decode(_: &[u8], _: Endian) -> Self {
        Self
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        Hex::<u16>::describe(r, label).map(|()| _ = r.last().typed_as(Notation::Rgb565))
    }
}

impl Format {
    /// Records `count` texels, or pairs of them where they have four bits. Gives their length in bytes.
    pub fn read(self, r: &mut Reader, label: impl Into<Label>, count: usize) -> Result<usize> {
        let start = r.offset();
        match self {
            Self::C4 => {
                _ = r.lazy_array(label, count, 1, |r| r.value::<Hex<u8>>(("indices", "Two texels.")))?;
            }
            Self::Bgr8 => _ = r.values::<Bgr8>(label, count)?,
            Self::Rgb8 => _ = r.values::<Rgb8>(label, count)?,
            Self::Rgba8 => _ = r.values::<Rgba8>(label, count)?,
            Self::Rgb565 => _ = r.values::<Rgb565>(label, count)?,
            _ if self.bits() <= 8 => _ = r.values::<u8>(label, count)?,
            _ => _ = r.values::<Hex<u16>>(label, count)?,
        }
        Ok((r.offset() - start) as usize)
    }
}

impl Layout {
    /// Records the next `len` bytes as this picture's texels.
    pub fn read(&self, r: &mut Reader, len: usize) -> Result<()> {
        let format = self.format;
        let (texel_len, tile_len) =
            (format.bits().div_ceil(8), self.tile().element_product() as usize * format.bits() / 8);
        let read_tile = move |r: &mut Reader| match format {
            Format::Rgba8 => {
                r.values::<AlphaRed>("alpha_red", 16)?;
                r.values::<GreenBlue>("green_blue", 16).map(drop)
            }
            _ => format.read(r, "texels", tile_len / texel_len).map(drop),
        };
        let read = if self.tile() == UVec2::ONE {
            format.read(r, "texels", len / texel_len)?
        } else {
            r.lazy_array("tiles", len / tile_len, tile_len, read_tile)?.len()
        };
        r.skip("partial_tile", len - read)
    }
}
