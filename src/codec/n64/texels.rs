//! The texel formats of the Reality Display Processor that need no colour table.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Origin, PerElement, Picture, Rgba};
use crate::bytes::{Address, Result, Span};
use crate::codec::rgb565::{narrow, packed, widen};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelFormat {
    Rgba16,
    Rgba32,
    Ia4,
    Ia8,
    Ia16,
    I4,
    I8,
}

impl TexelFormat {
    pub const ALL: [Self; 7] =
        [Self::Rgba16, Self::Rgba32, Self::Ia4, Self::Ia8, Self::Ia16, Self::I4, Self::I8];

    /// By the hardware's format code: 0 RGBA, 3 intensity and alpha, 4 intensity.
    pub fn from_code(code: u32, bits: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|format| (format.code(), format.bits()) == (code, bits))
    }

    fn code(self) -> u32 {
        match self {
            Self::Rgba16 | Self::Rgba32 => 0,
            Self::Ia4 | Self::Ia8 | Self::Ia16 => 3,
            Self::I4 | Self::I8 => 4,
        }
    }

    /// Whether one value is both a texel's grey and its alpha.
    pub fn is_intensity(self) -> bool {
        matches!(self, Self::I4 | Self::I8)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Ia4 | Self::I4 => 4,
            Self::Ia8 | Self::I8 => 8,
            Self::Rgba16 | Self::Ia16 => 16,
            Self::Rgba32 => 32,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rgba16 => "RGBA16",
            Self::Rgba32 => "RGBA32",
            Self::Ia4 => "IA4",
            Self::Ia8 => "IA8",
            Self::Ia16 => "IA16",
            Self::I4 => "I4",
            Self::I8 => "I8",
        }
    }

    /// Channels are widened by repeating their bits. Plain intensity is its own alpha.
    #[inline(always)]
    pub fn colour(self, texel: u32) -> Rgba {
        let grey = |level: u8, alpha: u8| [level, level, level, alpha];
        let [.., high, low] = texel.to_be_bytes();
        match self {
            Self::Rgba16 => {
                let widened = |shift: u32| widen(texel as u16, shift, 5);
                packed([widened(11), widened(6), widened(1), (texel as u16 & 1) * 255])
            }
            Self::Rgba32 => texel.to_be_bytes(),
            Self::Ia4 => {
                let level = low >> 1 & 7;
                grey(level << 5 | level << 2 | level >> 1, (low & 1) * 255)
            }
            Self::Ia8 => grey((low >> 4) * 17, (low & 15) * 17),
            Self::Ia16 => grey(high, low),
            Self::I4 => [(low & 15) * 17; 4],
            Self::I8 => [low; 4],
        }
    }

    /// The nearest texel. Grey formats take a colour's brightness, and plain intensity is no brighter than its alpha.
    pub fn texel(self, colour @ [red, green, blue, alpha]: Rgba) -> u32 {
        let grey = ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue) + 128) >> 8) as u8;
        u32::from(match self {
            Self::Rgba32 => return u32::from_be_bytes(colour),
            Self::Rgba16 => {
                narrow(red, 5) << 11 | narrow(green, 5) << 6 | narrow(blue, 5) << 1 | narrow(alpha, 1)
            }
            Self::Ia4 => narrow(grey, 3) << 1 | narrow(alpha, 1),
            Self::Ia8 => narrow(grey, 4) << 4 | narrow(alpha, 4),
            Self::Ia16 => u16::from_be_bytes([grey, alpha]),
            Self::I4 | Self::I8 => narrow(grey.min(alpha), self.bits()),
        })
    }

    /// Texel `x` of a row whose byte offsets are exclusive-ored with `swizzle`.
    #[inline(always)]
    fn fetch(self, row: &[u8], x: usize, swizzle: usize) -> Option<u32> {
        let stored = row.get((x * self.bits() as usize / 8) ^ swizzle..)?;
        Some(match self.bits() {
            4 => u32::from(stored.first()? >> if x.is_multiple_of(2) { 4 } else { 0 } & 15),
            8 => u32::from(*stored.first()?),
            16 => u32::from(u16::from_be_bytes(*stored.first_chunk()?)),
            _ => u32::from_be_bytes(*stored.first_chunk()?),
        })
    }

    /// Each arm is compiled for its own format, so no texel pays for the choice.
    fn decode_row(self, row: &[u8], first: usize, swizzle: usize, pixels: &mut [Rgba]) {
        macro_rules! for_formats {
            ($($format:ident)*) => {match self {$(
                Self::$format => Self::$format.decode_texels(row, first, swizzle, pixels),
            )*}};
        }
        for_formats!(Rgba16 Rgba32 Ia4 Ia8 Ia16 I4 I8);
    }

    /// Whole words of texture memory where it can, since those need no check for each texel.
    #[inline(always)]
    fn decode_texels(self, row: &[u8], first: usize, swizzle: usize, pixels: &mut [Rgba]) {
        let (mut x, words) = (first, if first == 0 { row.as_chunks::<8>().0 } else { &[] });
        for (word, pixels) in words.iter().zip(pixels.chunks_exact_mut(64 / self.bits() as usize)) {
            let word = u64::from_le_bytes(*word).rotate_left(8 * swizzle as u32).to_le_bytes();
            for (at, pixel) in pixels.iter_mut().enumerate() {
                *pixel = self.colour(self.fetch(&word, at, 0).unwrap_or(0));
            }
            x += pixels.len();
        }
        for (x, pixel) in (x..).zip(&mut pixels[x - first..]) {
            if let Some(texel) = self.fetch(row, x, swizzle) {
                *pixel = self.colour(texel);
            }
        }
    }
}

/// How a picture lies in its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texels {
    pub format: TexelFormat,
    pub size: UVec2,
    /// The picture is stored in pieces of this size, left to right and then downwards. Those of the last
    /// band have only the rows that remain.
    pub tile_size: UVec2,
    pub tile_columns: u32,
    /// From one row of a tile to the next.
    pub row_bytes: u32,
    /// How many texels of each row come before the picture, for a cutting from a wider one.
    pub first_column: u32,
    /// Whether a tile's odd rows have the halves of each 8 bytes exchanged, as in texture memory.
    pub is_swizzled: bool,
    /// Whether the first stored row becomes the bottom of the picture.
    pub is_flipped: bool,
}

impl Texels {
    /// Plain rows, each starting on a whole byte.
    pub fn rows(format: TexelFormat, size: UVec2) -> Self {
        let row_bytes = size.x.saturating_mul(format.bits()).div_ceil(8);
        Self {
            format,
            size,
            tile_size: size,
            tile_columns: 1,
            row_bytes,
            first_column: 0,
            is_swizzled: false,
            is_flipped: false,
        }
    }

    /// How many bytes reach the last texel, but for swizzling.
    pub fn stored_len(&self) -> u64 {
        let Some(last) = self.size.checked_sub(UVec2::ONE) else { return 0 };
        let (row, x, _) = self.locate(UVec2::new(last.x, if self.is_flipped { 0 } else { last.y }));
        row + (u64::from(x + 1) * u64::from(self.format.bits())).div_ceil(8)
    }

    /// The picture that `span` holds. Texels past its end are transparent. `owner` is the node that the
    /// bytes belong to, for pictures that other nodes show.
    pub fn decode(self, span: &Span, owner: Option<Address>) -> Result<Picture> {
        let (stored, width) = (span.read()?, self.size.x.max(1) as usize);
        let texels = stored.clone();
        let mut picture = Picture::painted(self.size, move |pixels| self.paint(&texels, pixels))?;
        let locate =
            move |pixel: usize| self.locate(UVec2::new((pixel % width) as u32, (pixel / width) as u32));
        let (bits, bounds) = (u64::from(self.format.bits()), span.range());
        picture.source = Arc::new(PerElement {
            layer: span.layer.clone(),
            count: self.size.element_product() as usize,
            locate: move |pixel: usize| -> Option<Range<u64>> {
                let (row, x, swizzle) = locate(pixel);
                let start = bounds.start + row + ((u64::from(x) * bits / 8) ^ swizzle as u64);
                Some(start..start + bits.div_ceil(8)).filter(|texel| texel.end <= bounds.end)
            },
            describe: move |pixel: usize, origin: Origin| {
                let (row, x, swizzle) = locate(pixel);
                let row = stored.get(row as usize..).unwrap_or_default();
                let texel = self.format.fetch(row, x as usize, swizzle).unwrap_or(0);
                let digits = bits as usize / 4;
                Origin {
                    owner: owner.clone(),
                    ..origin.value(self.format.name(), format!("0x{texel:0digits$X}"))
                }
            },
        });
        Ok(picture)
    }

    fn paint(self, stored: &[u8], pixels: &mut [Rgba]) {
        let tile_width = self.tile_size.x.max(1) as usize;
        for (y, pixels) in (0..).zip(pixels.chunks_mut(self.size.x.max(1) as usize)) {
            for (x, pixels) in (0usize..).step_by(tile_width).zip(pixels.chunks_mut(tile_width)) {
                let (row, first, swizzle) = self.locate(UVec2::new(x as u32, y));
                let row = stored.get(row as usize..).unwrap_or_default();
                self.format.decode_row(row, first as usize, swizzle, pixels);
            }
        }
    }

    /// Stores colours at their pixels' numbers. Texels past the end of `stored` are left out.
    pub fn encode(self, colours: impl IntoIterator<Item = (usize, Rgba)>, stored: &mut [u8]) {
        let (width, bits) = (self.size.x.max(1) as usize, self.format.bits() as usize);
        for (pixel, colour) in colours {
            let (row, x, swizzle) = self.locate(UVec2::new((pixel % width) as u32, (pixel / width) as u32));
            let (start, texel) =
                (row as usize + ((x as usize * bits / 8) ^ swizzle), self.format.texel(colour));
            match (stored.get_mut(start..start + bits.div_ceil(8)), bits) {
                (Some([pair]), 4) if x.is_multiple_of(2) => *pair = *pair & 0x0F | (texel as u8) << 4,
                (Some([pair]), 4) => *pair = *pair & 0xF0 | texel as u8,
                (Some(bytes), _) => bytes.copy_from_slice(&texel.to_be_bytes()[4 - bits / 8..]),
                (None, _) => {}
            }
        }
    }

    /// Where a pixel's row starts, its place in that row, and the row's swizzle.
    fn locate(&self, pixel: UVec2) -> (u64, u32, usize) {
        let stored = pixel.with_y(if self.is_flipped { self.size.y - 1 - pixel.y } else { pixel.y });
        let tile_size = self.tile_size.max(UVec2::ONE);
        let (tile, inside) = (stored / tile_size, stored % tile_size);
        let band_top = stored.y - inside.y;
        let band_height = tile_size.y.min(self.size.y - band_top);
        let rows_before = u64::from(band_top) * u64::from(self.tile_columns)
            + u64::from(tile.x) * u64::from(band_height)
            + u64::from(inside.y);
        let swizzle = if self.is_swizzled && inside.y % 2 == 1 { 4 } else { 0 };
        (rows_before * u64::from(self.row_bytes), self.first_column + inside.x, swizzle)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::{Layer, Trail};

    #[test]
    fn channels_widen_to_the_full_range() {
        assert_eq!(TexelFormat::Rgba16.colour(0xF821), [255, 0, 132, 255]);
        assert_eq!(TexelFormat::Ia4.colour(0b1010), [182, 182, 182, 0]);
        assert_eq!(TexelFormat::Ia8.colour(0x3F), [51, 51, 51, 255]);
        assert_eq!(TexelFormat::Ia16.colour(0x1234), [0x12, 0x12, 0x12, 0x34]);
        assert_eq!(TexelFormat::I4.colour(7), [119; 4]);
    }

    #[test]
    fn each_pixel_of_a_tiled_picture_traces_to_its_own_byte_and_back() {
        let file = Layer::of_bytes("file", (0..90).collect::<Vec<u8>>());
        let tiled = Texels {
            tile_size: UVec2::new(8, 3),
            tile_columns: 2,
            row_bytes: 8,
            ..Texels::rows(TexelFormat::I8, UVec2::new(13, 5))
        };
        for is_flipped in [false, true] {
            let texels = Texels { is_swizzled: true, is_flipped, ..tiled };
            let picture = texels.decode(&file.all().after(10), None).unwrap();
            assert_eq!(picture.pixels[if is_flipped { 3 * 13 } else { 13 }][0], 10 + 12);
            for (pixel, [level, ..]) in picture.pixels.iter().enumerate() {
                let byte = picture.source.origin(pixel).unwrap().focus;
                assert_eq!(byte, file.span(u64::from(*level), 1));
                assert_eq!(
                    picture.source.elements(&Trail::new(byte)).members().collect::<Vec<_>>(),
                    [pixel as u64]
                );
            }
        }
    }

    #[test]
    fn texels_past_the_end_are_transparent_and_untraced() {
        let file = Layer::of_bytes("file", vec![0xFF; 5]);
        let picture = Texels::rows(TexelFormat::Rgba16, UVec2::new(2, 2)).decode(&file.all(), None).unwrap();
        assert_eq!(picture.pixels, [[255; 4], [255; 4], [0; 4], [0; 4]]);
        assert!(picture.source.origin(2).is_none());
    }
}
