//! Any bytes as a picture or a palette.

use std::fmt;
use std::sync::Arc;

use super::channels::Packed;
use super::pixels::PixelFormat;
use super::{id_from, start_of};
use crate::asset::{Palette, Raster};
use crate::bytes::{Address, Error, Pieces, Result, Span};
use crate::codec::cdi::palette::{Shape, false_colour, grey};
use crate::codec::gamecube::gx;

pub const WIDEST: u32 = 4096;
pub const TALLEST: u32 = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaletteCoding {
    /// One row of pixels.
    Row(PixelFormat),
    Cdi(Shape),
}

impl PaletteCoding {
    pub fn all() -> impl Iterator<Item = Self> {
        let packed = Packed::COMMON.into_iter().filter_map(Packed::parse).filter(|it| it.bits() > 8);
        let gamecube = [gx::Format::Rgb5a3, gx::Format::Ia8]
            .map(|format| PixelFormat::GameCube { format, is_tiled: false });
        let rows = packed.map(PixelFormat::Packed).chain(gamecube).map(Self::Row);
        rows.chain([Shape::Plte, Shape::Program].map(Self::Cdi))
    }

    pub fn id(self) -> String {
        if let Self::Row(format) = self { format.id() } else { id_from(self) }
    }

    /// The most bytes that `count` colours can take.
    pub fn most_bytes(self, count: usize) -> u64 {
        const LONGEST_PROGRAM: u64 = 4 * (256 + 4);
        if let Self::Row(format) = self {
            format.row_bytes(count as u32).unwrap_or(0)
        } else {
            LONGEST_PROGRAM
        }
    }

    pub fn palette(self, span: &Span, count: usize) -> Result<Palette> {
        let span = span.sub(0, span.len.min(self.most_bytes(count)));
        match self {
            Self::Cdi(shape) => shape.palette(&span),
            Self::Row(format) => {
                let row = format.picture(&span, count as u32, 1, None)?;
                Ok(Palette { colours: row.pixels.into(), source: row.source })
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
#[derive(Clone, PartialEq)]
pub enum Colours {
    Grey,
    False,
    Stored(Span, PaletteCoding),
    Lent(Lent),
}

/// Another asset's palette.
#[derive(Clone)]
pub struct Lent {
    pub owner: Address,
    pub palette: Arc<Palette>,
}

impl PartialEq for Lent {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.palette, &other.palette)
    }
}

impl Colours {
    pub fn palette(&self, count: usize) -> Result<Palette> {
        match self {
            Self::Grey => Ok(grey(count)),
            Self::False => Ok(false_colour(count)),
            Self::Stored(span, coding) => coding.palette(span, count),
            Self::Lent(lent) => Ok(Palette::clone(&lent.palette)),
        }
    }
}

#[derive(Clone, PartialEq)]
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
            format: PixelFormat::Packed(Packed::INDEX8),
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
        self.format.row_bytes(self.width.max(1))
    }

    pub fn raster(&self, span: &Span) -> Result<Raster> {
        let palette = self.format.colour_count().map(|count| self.colours.palette(count));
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
    pub fn without_padding(&self, span: &Span) -> Span {
        let Some(row_bytes) = self.row_bytes().filter(|_| self.row_padding > 0) else { return span.clone() };
        let (stride, mut rows) = (row_bytes.saturating_add(self.row_padding), Pieces::default());
        rows.push_strided(
            &span.sub(0, row_bytes),
            stride,
            span.len.saturating_add(self.row_padding) / stride,
        );
        // The last row may be cut short.
        let rest = span.after(span.len.saturating_add(self.row_padding) / stride * stride);
        rows.push(&rest);
        rows.into_layer(format!("{row_bytes} of every {stride} bytes")).all()
    }
}
