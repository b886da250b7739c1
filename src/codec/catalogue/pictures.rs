//! Any bytes as a picture.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use super::start_of;
use crate::asset::{Palette, Picture, Raster, Strided};
use crate::bytes::{Error, Pieces, Result, Span};
use crate::codec::cdi::palette::{Shape, false_colour, grey};
use crate::codec::cdi::{Bitmap, Coding, run_length};
use crate::codec::gamecube::gx;
use crate::codec::n64::{TexelFormat, Texels};
use crate::codec::rgb565::rgb565;
use crate::jobs::Progress;

pub const WIDEST: u32 = 4096;
pub const TALLEST: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    /// Little-endian, as on a PC.
    Rgb565,
    N64 {
        format: TexelFormat,
        is_swizzled: bool,
    },
    GameCube {
        format: gx::Format,
        is_tiled: bool,
    },
    Cdi(Coding),
    Game(&'static GameCoding),
}

/// One game's own coding, with rows that differ in length. Games add these to the registry.
#[derive(Debug)]
pub struct GameCoding {
    pub name: &'static str,
    pub colour_count: Option<usize>,
    /// How many rows the bytes hold, up to the given number.
    pub row_count: fn(&[u8], usize) -> usize,
    pub picture: fn(&Span, UVec2, Option<&Palette>) -> Result<Picture>,
}

impl PartialEq for GameCoding {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for GameCoding {}

impl PixelFormat {
    pub fn all(games: impl Iterator<Item = &'static GameCoding>) -> impl Iterator<Item = Self> {
        let n64 =
            [false, true].map(|is_swizzled| TexelFormat::ALL.map(|format| Self::N64 { format, is_swizzled }));
        let gamecube =
            [true, false].map(|is_tiled| gx::Format::ALL.map(|format| Self::GameCube { format, is_tiled }));
        // Some formats exist only in tiles, and some only in rows.
        let exists = |it: &Self| matches!(it, Self::GameCube { is_tiled, .. } if *is_tiled == (it.tile() != UVec2::ONE));
        let cdi = Coding::ALL.map(|(_, _, coding)| Self::Cdi(coding));
        [Self::Rgb565]
            .into_iter()
            .chain(n64.concat())
            .chain(gamecube.concat().into_iter().filter(exists))
            .chain(cdi)
            .chain(games.map(Self::Game))
    }

    /// How many palette entries it can name; none if it stores colours.
    pub fn colour_count(self) -> Option<usize> {
        match self {
            Self::GameCube { format, .. } => Some(format.palette_len()).filter(|count| *count > 0),
            Self::Cdi(coding) => coding.colour_count(),
            Self::Game(coding) => coding.colour_count,
            Self::Rgb565 | Self::N64 { .. } => None,
        }
    }

    fn tile(self) -> UVec2 {
        let Self::GameCube { format, is_tiled } = self else { return UVec2::ONE };
        gx::Layout { is_tiled, ..gx::Layout::new(format, UVec2::ONE) }.tile()
    }

    /// The bytes of one row, or one row of tiles. None where rows differ in length.
    fn row_bytes(self, width: u32) -> Option<u64> {
        let tile = self.tile();
        let of_bits =
            |bits: u32| (u64::from(width.next_multiple_of(tile.x)) * u64::from(tile.y * bits)).div_ceil(8);
        match self {
            Self::Rgb565 => Some(of_bits(16)),
            Self::N64 { format, .. } => Some(of_bits(format.bits())),
            Self::GameCube { format, .. } => Some(of_bits(format.bits() as u32)),
            Self::Cdi(coding) => (!coding.is_run_length()).then(|| coding.line_bytes(width) as u64),
            Self::Game(_) => None,
        }
    }

    /// How many rows of this width `span` reaches into.
    fn height_of(self, span: &Span, width: u32) -> Result<u64> {
        Ok(match (self, self.row_bytes(width)) {
            (Self::Cdi(Coding::Rgb555), Some(row_bytes)) => (span.len / 2).div_ceil(row_bytes),
            (_, Some(row_bytes)) => span.len.div_ceil(row_bytes) * u64::from(self.tile().y),
            (Self::Game(coding), _) => (coding.row_count)(&span.read()?, TALLEST as usize).max(1) as u64,
            (_, None) => {
                let units = width.div_ceil(if self == Self::Cdi(Coding::Rl3) { 2 } else { 1 });
                let stored = span.read()?;
                run_length::runs(&stored, units as usize, TALLEST as usize)
                    .last()
                    .map_or(0, |run| run.row as u64 + 1)
            }
        })
    }

    /// The picture, or its first `most_rows`.
    fn picture(self, span: &Span, width: u32, most_rows: u32, palette: Option<&Palette>) -> Result<Picture> {
        let size = UVec2::new(width, self.height_of(span, width)?.min(most_rows.into()) as u32);
        match self {
            Self::Rgb565 => {
                let mut picture = Picture::blank(size)?;
                let span = span.sub(0, span.len.min(2 * picture.pixels.len() as u64));
                for (pixel, stored) in picture.pixels.iter_mut().zip(span.read()?.as_chunks().0) {
                    *pixel = rgb565(u16::from_le_bytes(*stored));
                }
                Ok(Picture { source: Arc::new(Strided { span, stride: 2 }), ..picture })
            }
            Self::N64 { format, is_swizzled } => {
                Texels { is_swizzled, ..Texels::rows(format, size) }.decode(span, None)
            }
            Self::GameCube { format, is_tiled } => {
                gx::Layout { is_tiled, ..gx::Layout::new(format, size) }.decode(span, palette)
            }
            Self::Game(coding) => (coding.picture)(span, size, palette),
            Self::Cdi(coding) => {
                let lower_plane = Some(span.len as usize / 2);
                Bitmap { palette: palette.cloned(), lower_plane, ..Bitmap::new(coding, span.clone(), size) }
                    .picture()
            }
        }
    }

    /// The width at which rows are most like their neighbours, if one stands out.
    pub fn suggest_width(self, span: &Span, progress: &Progress) -> Result<Option<u32>> {
        const NARROWEST: u32 = 8;
        const TRIED_WIDEST: u32 = 1024;
        const SAMPLE_PIXELS: u32 = 8192;
        /// How far the best has to lie below the median.
        const STANDS_OUT: f64 = 0.8;
        let (span, tile) = (start_of(span), self.tile());
        // Pictures often start with a plain margin, so rows of one length are sampled further in.
        let sample = |width: u32| match self.row_bytes(width).filter(|_| self != Self::Cdi(Coding::Rgb555)) {
            Some(row_bytes) => span.after(span.len / row_bytes / 4 * row_bytes),
            None => span.clone(),
        };
        let step = if self.row_bytes(1) == self.row_bytes(2) { tile.x.max(2) } else { 1 };
        let widths: Vec<u32> = (NARROWEST..=TRIED_WIDEST).step_by(step as usize).collect();
        progress.expect(widths.len() as u64);
        let (mut scores, palette) = (Vec::new(), self.colour_count().map(grey));
        for width in widths {
            progress.check()?;
            progress.advance(1);
            let picture = self.picture(
                &sample(width),
                width,
                (SAMPLE_PIXELS / width).max(2 * tile.y),
                palette.as_ref(),
            )?;
            if picture.size.y < 4.max(2 * tile.y) {
                break;
            }
            scores.push((roughness(&picture, tile.y as usize), width));
        }
        scores.sort_by(|left, right| left.0.total_cmp(&right.0));
        let median = scores.get(scores.len() / 2).map_or(0.0, |(score, _)| *score);
        Ok(scores.first().filter(|(best, _)| *best < STANDS_OUT * median).map(|(_, width)| *width))
    }
}

/// How much the first row of each band differs from the row above, for how much pixels differ at all.
fn roughness(picture: &Picture, band: usize) -> f64 {
    let (width, pixels) = (picture.size.x as usize, &picture.pixels);
    let distance = |left: usize, right: usize| {
        let ([red, green, blue, _], [other_red, other_green, other_blue, _]) = (pixels[left], pixels[right]);
        u64::from(red.abs_diff(other_red))
            + u64::from(green.abs_diff(other_green))
            + u64::from(blue.abs_diff(other_blue))
    };
    let (mut vertical, mut at_large) = (1, 1);
    for start in (band * width..pixels.len()).step_by(band * width) {
        for pixel in start..start + width {
            vertical += distance(pixel, pixel - width);
            // A large prime scatters the pixels that it is compared with.
            at_large += distance(pixel, pixel * 7919 % pixels.len());
        }
    }
    vertical as f64 / at_large as f64
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Rgb565 => f.write_str("RGB565, little-endian"),
            Self::N64 { format, is_swizzled } => {
                write!(f, "N64 {}{}", format.name(), if is_swizzled { ", swizzled" } else { "" })
            }
            Self::GameCube { format, is_tiled } => {
                write!(f, "GameCube {}, in {}", format.name(), if is_tiled { "tiles" } else { "rows" })
            }
            Self::Cdi(coding) => write!(f, "CD-i {coding}"),
            Self::Game(coding) => f.write_str(coding.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaletteCoding {
    /// One row of pixels.
    Row(PixelFormat),
    Cdi(Shape),
}

impl PaletteCoding {
    pub fn all() -> impl Iterator<Item = Self> {
        use gx::Format::{Bgr8, Ia8, Rgb5a3, Rgb8, Rgb565};
        let n64 = [TexelFormat::Rgba16, TexelFormat::Rgba32]
            .map(|format| PixelFormat::N64 { format, is_swizzled: false });
        let gamecube =
            [Rgb8, Bgr8, Rgb565, Rgb5a3, Ia8].map(|format| PixelFormat::GameCube { format, is_tiled: false });
        let rows = [PixelFormat::Rgb565].into_iter().chain(n64).chain(gamecube).map(Self::Row);
        rows.chain([Shape::Plte, Shape::Program].map(Self::Cdi))
    }

    fn palette(self, span: &Span, count: usize) -> Result<Palette> {
        const LONGEST_PROGRAM: u64 = 4 * (256 + 4);
        let first = |len: u64| span.sub(0, span.len.min(len));
        match self {
            Self::Cdi(shape) => shape.palette(&first(LONGEST_PROGRAM)),
            Self::Row(format) => {
                let width = count as u32;
                let row = format.picture(&first(format.row_bytes(width).unwrap_or(0)), width, 1, None)?;
                Ok(Palette { colours: row.pixels, source: row.source })
            }
        }
    }
}

impl fmt::Display for PaletteCoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(PixelFormat::GameCube { format, .. }) => f.write_str(format.name()),
            Self::Row(format) => format.fmt(f),
            Self::Cdi(Shape::Program) => f.write_str("CD-i display program"),
            Self::Cdi(_) => f.write_str("CD-i PLTE"),
        }
    }
}

/// What indices stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Colours {
    Grey,
    False,
    Stored(Span, PaletteCoding),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PictureLayout {
    pub format: PixelFormat,
    pub width: u32,
    /// Of a longer selection, only the start is shown.
    pub most_rows: u32,
    /// Bytes after each row that are not part of it.
    pub row_padding: u64,
    pub colours: Colours,
}

impl Default for PictureLayout {
    fn default() -> Self {
        Self {
            format: PixelFormat::Cdi(Coding::Clut8),
            width: 256,
            most_rows: 320,
            row_padding: 0,
            colours: Colours::Grey,
        }
    }
}

impl PictureLayout {
    /// The bytes of one row, or one row of tiles. None where rows differ in length.
    pub fn row_bytes(&self) -> Option<u64> {
        self.format.row_bytes(self.width.clamp(1, WIDEST))
    }

    pub fn raster(&self, span: &Span) -> Result<Raster> {
        let palette = self.format.colour_count().map(|count| match &self.colours {
            Colours::Grey => Ok(grey(count)),
            Colours::False => Ok(false_colour(count)),
            Colours::Stored(span, coding) => coding.palette(span, count),
        });
        let (palette, width) = (palette.transpose()?, self.width.clamp(1, WIDEST));
        let picture = self.format.picture(
            &self.without_padding(&start_of(span)),
            width,
            self.most_rows.min(TALLEST),
            palette.as_ref(),
        )?;
        if picture.pixels.is_empty() {
            return Err(Error::usage("these bytes are too few for a picture"));
        }
        Ok(Raster { palette, ..Raster::still(picture) })
    }

    /// The rows as a layer of their own, which leads back to the bytes whatever decodes it.
    fn without_padding(&self, span: &Span) -> Span {
        let Some(row_bytes) = self.row_bytes().filter(|_| self.row_padding > 0) else { return span.clone() };
        let (stride, mut rows) = (row_bytes.saturating_add(self.row_padding), Pieces::default());
        rows.push_strided(
            &span.sub(0, row_bytes),
            stride,
            span.len.saturating_add(self.row_padding) / stride,
        );
        rows.into_layer(format!("{row_bytes} of every {stride} bytes")).all()
    }
}
