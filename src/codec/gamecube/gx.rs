//! GX textures: texels in tiles of 32 or 64 bytes, and the same texels in plain rows.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Origin, Palette, Picture, Provenance, Rgba, Strided, Traced};
use crate::bytes::{Bytes, Endian, Ranges, Result, Rgb8, Rgba8, Span, Stored, Trail, record};
use crate::codec::rgb565::{packed, widen};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    I4,
    I8,
    Ia4,
    Ia8,
    Rgb565,
    Rgb5a3,
    Rgba8,
    C4,
    C8,
    /// Blocks of 4 x 4 texels between two colours.
    Cmpr,
    /// The 24-bit formats are unknown to the hardware, and never tiled.
    Bgr8,
    Rgb8,
}

impl Format {
    pub const ALL: [Self; 12] = {
        use Format::*;
        [I4, I8, Ia4, Ia8, Rgb565, Rgb5a3, Rgba8, C4, C8, Cmpr, Bgr8, Rgb8]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::I4 => "I4",
            Self::I8 => "I8",
            Self::Ia4 => "IA4",
            Self::Ia8 => "IA8",
            Self::Rgb565 => "RGB565",
            Self::Rgb5a3 => "RGB5A3",
            Self::Rgba8 => "RGBA8",
            Self::C4 => "C4",
            Self::C8 => "C8",
            Self::Cmpr => "CMPR",
            Self::Bgr8 => "BGR8",
            Self::Rgb8 => "RGB8",
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::I4 | Self::C4 | Self::Cmpr => 4,
            Self::I8 | Self::Ia4 | Self::C8 => 8,
            Self::Ia8 | Self::Rgb565 | Self::Rgb5a3 => 16,
            Self::Bgr8 | Self::Rgb8 => 24,
            Self::Rgba8 => 32,
        }
    }

    /// How many colours the texels can choose from; 0 if they are colours themselves.
    pub fn palette_len(self) -> usize {
        if matches!(self, Self::C4 | Self::C8) { 1 << self.bits() } else { 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaletteFormat {
    Rgb565,
    Rgb5a3,
    Rgba8,
}

impl PaletteFormat {
    /// The texel format that stores a colour in the same way.
    pub fn texel(self) -> Format {
        match self {
            Self::Rgb565 => Format::Rgb565,
            Self::Rgb5a3 => Format::Rgb5a3,
            Self::Rgba8 => Format::Rgba8,
        }
    }
}

record! {
    pub struct Bgr8 {
        blue: u8,
        green: u8,
        red: u8,
    }
}

record! {
    /// The first half of an RGBA8 tile has these.
    pub struct AlphaRed {
        alpha: u8,
        red: u8,
    }
}

record! {
    /// The second half has these.
    pub struct GreenBlue {
        green: u8,
        blue: u8,
    }
}

/// Every whole colour in `span`.
pub fn palette(span: &Span, format: PaletteFormat, endian: Endian) -> Result<Palette> {
    let stride = format.texel().bits() as u64 / 8;
    let size = UVec2::new(u32::try_from(span.len / stride).unwrap_or(u32::MAX), 1);
    let row = Layout { is_tiled: false, endian, ..Layout::new(format.texel(), size) };
    let source = Arc::new(Strided { span: span.clone(), stride });
    Ok(Palette { colours: row.decode(span, None)?.pixels.into(), source })
}

/// How a picture is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub format: Format,
    pub size: UVec2,
    pub is_tiled: bool,
    pub endian: Endian,
    pub low_nibble_first: bool,
}

impl Layout {
    /// As the hardware reads it.
    pub fn new(format: Format, size: UVec2) -> Self {
        Self { format, size, is_tiled: true, endian: Endian::Big, low_nibble_first: false }
    }

    /// In texels; 1 x 1 for plain rows.
    pub fn tile(&self) -> UVec2 {
        match self.format.bits() {
            4 if self.is_tiled || self.format == Format::Cmpr => UVec2::new(8, 8),
            8 if self.is_tiled => UVec2::new(8, 4),
            16 | 32 if self.is_tiled => UVec2::new(4, 4),
            _ => UVec2::ONE,
        }
    }

    /// The bytes of the picture, which is stored in whole tiles.
    pub fn stored_len(&self) -> u64 {
        let tile = self.tile();
        let padded = |side: u32, tile: u32| u64::from(side).next_multiple_of(tile.into());
        let texels = padded(self.size.x, tile.x).saturating_mul(padded(self.size.y, tile.y));
        texels.saturating_mul(self.format.bits() as u64).div_ceil(8)
    }

    /// Texels past the end of `span` are transparent. Without a palette, indices show as greys.
    pub fn decode(&self, span: &Span, palette: Option<&Palette>) -> Result<Picture> {
        let span = span.sub(0, span.len.min(self.stored_len())).clipped();
        let entries = palette.filter(|_| self.format.palette_len() > 0).map(|it| it.source.clone());
        let texels = Arc::new(Texels { layout: *self, stored: span.read()?, span, entries });
        let (source, len) = (texels.clone(), self.format.palette_len());
        let entries = palette.map(|palette| palette.colours.clone());
        let picture = Picture::painted(self.size, move |pixels| {
            let colours = std::array::from_fn(|index| match (&entries, len) {
                (_, 0) => Rgba::default(),
                (Some(entries), _) => entries.get(index).copied().unwrap_or_default(),
                (None, len) => grey((index * 255 / (len - 1)) as u8, 255),
            });
            texels.paint(pixels, &colours);
        });
        Ok(Picture { source, ..picture? })
    }

    /// From a pixel's column and row to its place in the order of storage.
    pub(super) fn numbering(&self) -> impl Fn(usize, usize) -> usize {
        let tile = self.tile();
        let (across, down) = (tile.x.trailing_zeros(), tile.y.trailing_zeros());
        let tiles_in_row = self.size.x.div_ceil(tile.x) as usize;
        move |x, y| {
            let tile_start = ((y >> down) * tiles_in_row + (x >> across)) << (across + down);
            tile_start + ((y & (tile.y as usize - 1)) << across) + (x & (tile.x as usize - 1))
        }
    }

    /// The bytes of a texel. The second range is empty unless the format splits them.
    pub(super) fn bytes_of(&self, texel: usize) -> [Range<usize>; 2] {
        match self.format {
            Format::Rgba8 if self.is_tiled => {
                let at = texel / 16 * 64 + texel % 16 * 2;
                [at..at + 2, at + 32..at + 34]
            }
            Format::Cmpr => {
                let (x, y) = (texel % 8, texel / 8 % 8);
                let block = texel / 64 * 32 + (y / 4 * 2 + x / 4) * 8;
                [block + 4 + y % 4..block + 5 + y % 4, block..block + 4]
            }
            format => [texel * format.bits() / 8..((texel + 1) * format.bits()).div_ceil(8), 0..0],
        }
    }
}

struct Texels {
    layout: Layout,
    span: Span,
    stored: Bytes,
    /// The palette's provenance.
    entries: Option<Traced>,
}

impl Texels {
    fn paint(&self, pixels: &mut [Rgba], palette: &[Rgba; 256]) {
        match self.layout.tile().x {
            4 => self.paint_tiles::<4>(pixels, palette),
            8 => self.paint_tiles::<8>(pixels, palette),
            _ => self.convert(&self.stored, palette, pixels),
        }
    }

    fn paint_tiles<const TILE_WIDTH: usize>(&self, pixels: &mut [Rgba], palette: &[Rgba; 256]) {
        let (width, tile_height) = (self.layout.size.x.max(1) as usize, self.layout.tile().y as usize);
        let tile_len = TILE_WIDTH * tile_height;
        let mut colours = vec![Rgba::default(); width.div_ceil(TILE_WIDTH) * tile_len];
        let band_bytes = colours.len() * self.layout.format.bits() / 8;
        for (band, stored) in pixels.chunks_mut(width * tile_height).zip(self.stored.chunks(band_bytes)) {
            if stored.len() < band_bytes {
                colours.fill(Rgba::default());
            }
            self.convert(stored, palette, &mut colours);
            let tile_rows = colours.as_chunks::<TILE_WIDTH>().0;
            for (y, row) in band.chunks_mut(width).enumerate() {
                let (whole, edge) = row.as_chunks_mut::<TILE_WIDTH>();
                for (pixels, tile) in whole.iter_mut().zip(tile_rows.chunks_exact(tile_height)) {
                    *pixels = tile[y];
                }
                if let Some(last) = tile_rows.get(whole.len() * tile_height + y) {
                    edge.copy_from_slice(&last[..edge.len()]);
                }
            }
        }
    }

    /// The colours of some tiles or of all plain rows, in their stored order. Each format has its own loop.
    fn convert(&self, stored: &[u8], palette: &[Rgba; 256], colours: &mut [Rgba]) {
        let Layout { format, is_tiled, endian, low_nibble_first, .. } = self.layout;
        let nibbles = |colours: &mut [Rgba], colour_of: [Rgba; 16]| {
            let pair_of = |byte: u8| {
                let byte = if low_nibble_first { byte.rotate_left(4) } else { byte };
                [colour_of[usize::from(byte >> 4)], colour_of[usize::from(byte & 15)]]
            };
            let (pairs, odd) = colours.as_chunks_mut::<2>();
            pairs.iter_mut().zip(stored).for_each(|(pair, byte)| *pair = pair_of(*byte));
            odd.iter_mut()
                .zip(stored.get(pairs.len()))
                .for_each(|(colour, byte)| *colour = pair_of(*byte)[0]);
        };
        let word = |stored| word(stored, endian);
        match format {
            Format::I4 => nibbles(colours, std::array::from_fn(|level| [level as u8 * 17; 4])),
            Format::C4 => nibbles(colours, std::array::from_fn(|index| palette[index])),
            Format::I8 => each(stored, colours, |[level]| [level; 4]),
            Format::C8 => each(stored, colours, |[index]| palette[usize::from(index)]),
            Format::Ia4 => each(stored, colours, |[both]| grey((both & 15) * 17, (both >> 4) * 17)),
            Format::Ia8 => each(stored, colours, |it| grey(word(it) as u8, (word(it) >> 8) as u8)),
            Format::Rgb565 => each(stored, colours, |it| rgb565(word(it))),
            Format::Rgb5a3 => each(stored, colours, |it| rgb5a3(word(it))),
            Format::Bgr8 => each(stored, colours, |bytes: [u8; Bgr8::BYTES]| {
                let Bgr8 { red, green, blue } = Stored::decode(&bytes, Endian::Big);
                [red, green, blue, 255]
            }),
            Format::Rgb8 => each(stored, colours, |bytes: [u8; Rgb8::BYTES]| {
                let Rgb8 { red, green, blue } = Stored::decode(&bytes, Endian::Big);
                [red, green, blue, 255]
            }),
            Format::Rgba8 if !is_tiled => {
                each(stored, colours, |bytes: [u8; Rgba8::BYTES]| Rgba8::decode(&bytes, Endian::Big).into());
            }
            Format::Rgba8 => {
                for (colours, tile) in colours.chunks_mut(16).zip(stored.as_chunks::<2>().0.chunks(32)) {
                    let (first, second) = tile.split_at(tile.len().min(16));
                    for (colour, (first, second)) in colours.iter_mut().zip(first.iter().zip(second)) {
                        let AlphaRed { alpha, red } = Stored::decode(first, Endian::Big);
                        let GreenBlue { green, blue } = Stored::decode(second, Endian::Big);
                        *colour = [red, green, blue, alpha];
                    }
                }
            }
            Format::Cmpr => {
                for (texel, colour) in colours.iter_mut().enumerate() {
                    *colour = self.compressed(stored, texel).unwrap_or_default();
                }
            }
        }
    }

    fn word_at(&self, stored: &[u8], offset: usize) -> Option<u16> {
        Some(word(*stored.get(offset..)?.first_chunk()?, self.layout.endian))
    }

    fn nibble(&self, texel: usize) -> Option<u8> {
        let byte = self.stored.get(texel / 2)?;
        Some(if (texel % 2 == 1) == self.layout.low_nibble_first { byte >> 4 } else { byte & 15 })
    }

    fn compressed(&self, tile: &[u8], texel: usize) -> Option<Rgba> {
        let [row, ends] = self.layout.bytes_of(texel).map(|bytes| bytes.start);
        let (first, second) = (self.word_at(tile, ends)?, self.word_at(tile, ends + 2)?);
        let (from, to) = (rgb565(first).map(u16::from), rgb565(second).map(u16::from));
        // The hardware blends in eighths, not in thirds.
        let mix = |eighths| [0, 1, 2, 3].map(|it| ((from[it] * (8 - eighths) + to[it] * eighths) / 8) as u8);
        Some(match (selector(*tile.get(row)?, texel), first > second) {
            (0, _) => mix(0),
            (1, _) => mix(8),
            (2, true) => mix(3),
            (_, true) => mix(5),
            (2, false) => mix(4),
            (_, false) => [mix(4)[0], mix(4)[1], mix(4)[2], 0],
        })
    }

    /// A texel as one number.
    fn value(&self, texel: usize) -> Option<u32> {
        let [first, second] = self.layout.bytes_of(texel);
        match self.layout.format {
            Format::I4 | Format::C4 => self.nibble(texel).map(u32::from),
            Format::Cmpr => self.stored.get(first.start).map(|row| selector(*row, texel).into()),
            Format::Ia8 | Format::Rgb565 | Format::Rgb5a3 => {
                self.word_at(&self.stored, first.start).map(u32::from)
            }
            _ => {
                let bytes = self.stored.get(first)?.iter().chain(self.stored.get(second)?);
                Some(bytes.fold(0, |value, byte| value << 8 | u32::from(*byte)))
            }
        }
    }

    fn in_layer(&self, texel: usize) -> [Range<u64>; 2] {
        self.layout
            .bytes_of(texel)
            .map(|it| self.span.start + it.start as u64..self.span.start + it.end as u64)
    }
}

impl Provenance for Texels {
    fn origin(&self, pixel: usize) -> Option<Origin> {
        let Layout { format, size, .. } = self.layout;
        let y = pixel.checked_div(size.x as usize).filter(|y| *y < size.y as usize)?;
        let texel = self.layout.numbering()(pixel % size.x as usize, y);
        let value = self.value(texel)?;
        let [first, second] = self.in_layer(texel);
        let origin = Origin::new(self.span.layer.span(first.start, first.end - first.start)).and(second);
        let origin = match format.palette_len() {
            0 => origin.value(format.name(), format!("0x{value:00$X}", format.bits() / 4)),
            _ => origin.value("palette index", value),
        };
        Some(match self.entries.as_ref().and_then(|entries| entries.origin(value as usize)) {
            Some(entry) => origin.also("palette entry", entry.bytes),
            None => origin,
        })
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let bytes = selected.seen_from(&self.span.layer);
        let entries = self.entries.as_ref().map(|entries| entries.elements(selected)).unwrap_or_default();
        if entries.is_empty() && !bytes.overlaps(self.span.range()) {
            return Ranges::default();
        }
        let (width, texel_at) = (self.layout.size.x as usize, self.layout.numbering());
        let touched = (0..width * self.layout.size.y as usize).filter(|pixel| {
            let texel = texel_at(pixel % width, pixel / width);
            self.value(texel).is_some_and(|value| {
                entries.contains(value.into())
                    || self.in_layer(texel).into_iter().any(|it| bytes.overlaps(it))
            })
        });
        touched.map(|pixel| pixel as u64..pixel as u64 + 1).collect()
    }
}

#[inline(always)]
fn each<const BYTES: usize>(stored: &[u8], colours: &mut [Rgba], colour_of: impl Fn([u8; BYTES]) -> Rgba) {
    for (colour, texel) in colours.iter_mut().zip(stored.as_chunks().0) {
        *colour = colour_of(*texel);
    }
}

#[inline]
fn word(stored: [u8; 2], endian: Endian) -> u16 {
    match endian {
        Endian::Big => u16::from_be_bytes(stored),
        Endian::Little => u16::from_le_bytes(stored),
    }
}

/// The two bits in a row of a compressed block that choose a texel's colour.
fn selector(row: u8, texel: usize) -> u8 {
    row >> (6 - texel % 4 * 2) & 3
}

fn grey(level: u8, alpha: u8) -> Rgba {
    [level, level, level, alpha]
}

#[inline]
fn rgb565(word: u16) -> Rgba {
    packed([widen(word, 11, 5), widen(word, 5, 6), widen(word, 0, 5), 255])
}

#[inline]
fn rgb5a3(word: u16) -> Rgba {
    packed(if word & 0x8000 != 0 {
        [widen(word, 10, 5), widen(word, 5, 5), widen(word, 0, 5), 255]
    } else {
        [widen(word, 8, 4), widen(word, 4, 4), widen(word, 0, 4), widen(word, 12, 3)]
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Layer;
    use crate::testing::seeded;

    fn decode(format: Format, size: UVec2, stored: &[u8]) -> Picture {
        Layout::new(format, size).decode(&Layer::of_bytes("texels", stored.to_vec()).all(), None).unwrap()
    }

    #[test]
    fn intensity_formats_widen_to_greys() {
        let first = |format| decode(format, UVec2::ONE, &[0x8F, 0x21]).pixels[0];
        assert_eq!(first(Format::I4), [0x88; 4]);
        assert_eq!(first(Format::I8), [0x8F; 4]);
        assert_eq!(first(Format::Ia4), [0xFF, 0xFF, 0xFF, 0x88]);
        assert_eq!(first(Format::Ia8), [0x21, 0x21, 0x21, 0x8F]);
    }

    #[test]
    fn compressed_blocks_blend_or_cut_out_by_the_order_of_their_colours() {
        let blocks = [0xF8, 0, 0, 0x1F, 0x1B, 0, 0, 0, 0, 0x1F, 0xF8, 0, 0xB0, 0, 0, 0];
        let row = decode(Format::Cmpr, UVec2::new(6, 1), &blocks).pixels;
        assert_eq!(row[..4], [[255, 0, 0, 255], [0, 0, 255, 255], [159, 0, 95, 255], [95, 0, 159, 255]]);
        assert_eq!(row[4..], [[127, 0, 127, 255], [127, 0, 127, 0]]);
    }

    proptest! {
        #![proptest_config(seeded(96))]

        #[test]
        fn a_byte_changes_only_the_pixels_that_it_is_traced_to(
            format in prop::sample::select(Format::ALL.to_vec()),
            (width, height, is_tiled) in (0..14u32, 0..14u32, any::<bool>()),
            mut stored in prop::collection::vec(any::<u8>(), 1..300),
            at in any::<prop::sample::Index>(),
        ) {
            let layout = Layout { is_tiled, ..Layout::new(format, UVec2::new(width, height)) };
            let (layer, at) = (Layer::of_bytes("before", stored.clone()), at.index(stored.len()));
            let before = layout.decode(&layer.all(), None).unwrap();
            stored[at] ^= 0xFF;
            let after = layout.decode(&Layer::of_bytes("after", stored).all(), None).unwrap();
            let traced = before.source.elements(&Trail::new(layer.span(at as u64, 1)));
            for pixel in 0..before.pixels.len() {
                let is_source = before.source.origin(pixel).is_some_and(|it| it.bytes.ranges.contains(at as u64));
                prop_assert_eq!(is_source, traced.contains(pixel as u64));
                prop_assert!(is_source || before.pixels[pixel] == after.pixels[pixel]);
            }
        }
    }
}
