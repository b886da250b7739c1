//! Every way of storing pixels that the program knows.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use super::channels::Packed;
use super::id_from;
use crate::asset::{Palette, PerElement, Picture};
use crate::bytes::{Result, Span};
use crate::codec::cdi::{Bitmap, Coding, run_length};
use crate::codec::gamecube::gx;
use crate::codec::n64::{TexelFormat, Texels};

/// Rows that differ in length are counted no further.
const MOST_ROWS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelFormat {
    Packed(Packed),
    Blocks(Blocks),
    N64 { format: TexelFormat, is_swizzled: bool },
    GameCube { format: gx::Format, is_tiled: bool },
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
        Packed::COMMON
            .into_iter()
            .filter_map(Packed::parse)
            .map(Self::Packed)
            .chain([Blocks::Bc1, Blocks::Bc2, Blocks::Bc3].map(Self::Blocks))
            .chain(n64.concat())
            .chain(gamecube.concat().into_iter().filter(exists))
            .chain(cdi)
            .chain(games.map(Self::Game))
    }

    pub fn id(self) -> String {
        id_from(self)
    }

    /// The channel string, or the one of `known` that has this id.
    pub fn named(id: &str, known: &[Self]) -> Option<Self> {
        Packed::parse(id).map(Self::Packed).or_else(|| known.iter().copied().find(|format| format.id() == id))
    }

    /// How many palette entries it can name; none if it stores colours.
    pub fn colour_count(self) -> Option<usize> {
        match self {
            Self::GameCube { format, .. } => Some(format.palette_len()).filter(|count| *count > 0),
            Self::Cdi(coding) => coding.colour_count(),
            Self::Game(coding) => coding.colour_count,
            Self::Packed(packed) => packed.colour_count(),
            Self::Blocks(_) | Self::N64 { .. } => None,
        }
    }

    pub fn tile(self) -> UVec2 {
        match self {
            Self::GameCube { format, is_tiled } => {
                gx::Layout { is_tiled, ..gx::Layout::new(format, UVec2::ONE) }.tile()
            }
            Self::Blocks(_) => UVec2::splat(4),
            _ => UVec2::ONE,
        }
    }

    /// The bytes of one row, or one row of tiles. None where rows differ in length.
    pub fn row_bytes(self, width: u32) -> Option<u64> {
        let tile = self.tile();
        let of_bits =
            |bits: u32| (u64::from(width.next_multiple_of(tile.x)) * u64::from(tile.y * bits)).div_ceil(8);
        match self {
            Self::Packed(packed) => Some(of_bits(packed.bits())),
            Self::Blocks(blocks) => Some(of_bits(blocks.bytes() as u32 / 2)),
            Self::N64 { format, .. } => Some(of_bits(format.bits())),
            Self::GameCube { format, .. } => Some(of_bits(format.bits() as u32)),
            Self::Cdi(coding) => (!coding.is_run_length()).then(|| coding.line_bytes(width) as u64),
            Self::Game(_) => None,
        }
    }

    /// How many rows of this width `span` reaches into.
    pub fn height_of(self, span: &Span, width: u32) -> Result<u64> {
        Ok(match (self, self.row_bytes(width)) {
            (Self::Cdi(Coding::Rgb555), Some(row_bytes)) => (span.len / 2).div_ceil(row_bytes),
            (_, Some(row_bytes)) => span.len.div_ceil(row_bytes) * u64::from(self.tile().y),
            (Self::Game(coding), _) => (coding.row_count)(&span.read()?, MOST_ROWS).max(1) as u64,
            (_, None) => {
                let units = width.div_ceil(if self == Self::Cdi(Coding::Rl3) { 2 } else { 1 });
                let stored = span.read()?;
                run_length::runs(&stored, units as usize, MOST_ROWS)
                    .last()
                    .map_or(0, |run| run.row as u64 + 1)
            }
        })
    }

    /// The bytes of a whole picture. None where rows differ in length.
    pub fn picture_bytes(self, size: UVec2) -> Option<u64> {
        let planes = if self == Self::Cdi(Coding::Rgb555) { 2 } else { 1 };
        Some(self.row_bytes(size.x)? * u64::from(size.y.div_ceil(self.tile().y)) * planes)
    }

    /// The picture, or its first `most_rows`.
    pub fn picture(
        self,
        span: &Span,
        width: u32,
        most_rows: u32,
        palette: Option<&Palette>,
    ) -> Result<Picture> {
        self.decode(
            span,
            UVec2::new(width, self.height_of(span, width)?.min(most_rows.into()) as u32),
            palette,
        )
    }

    pub fn decode(self, span: &Span, size: UVec2, palette: Option<&Palette>) -> Result<Picture> {
        match self {
            Self::Packed(packed) => packed.decode(span, size, palette),
            Self::Blocks(blocks) => blocks.decode(span, size),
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
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Packed(packed) => packed.fmt(f),
            Self::Blocks(blocks) => write!(f, "BC{}", blocks as usize + 1),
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

/// Direct3D's compression in blocks of four by four pixels, once called DXT1, DXT3 and DXT5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    Bc1,
    Bc2,
    Bc3,
}

impl Blocks {
    fn bytes(self) -> usize {
        if self == Self::Bc1 { 8 } else { 16 }
    }

    fn decode(self, span: &Span, size: UVec2) -> Result<Picture> {
        let (mut picture, width, len) = (Picture::blank(size)?, size.x.max(1) as usize, self.bytes());
        let across = width.div_ceil(4);
        let span = span.sub(0, span.len.min((across * len) as u64 * u64::from(size.y.div_ceil(4))));
        let mut block = Picture::blank(UVec2::splat(4))?;
        for (index, stored) in span.read()?.chunks_exact(len).enumerate() {
            let decode = [bcdec_rs::bc1, bcdec_rs::bc2, bcdec_rs::bc3][self as usize];
            decode(stored, block.pixels.as_flattened_mut(), 16);
            picture.paste(&block, glam::ivec2((index % across * 4) as i32, (index / across * 4) as i32));
        }
        let (layer, count) = (span.layer.clone(), picture.pixels.len());
        let locate = move |pixel: usize| {
            let start = span.start + ((pixel / width / 4 * across + pixel % width / 4) * len) as u64;
            Some(start..start + len as u64).filter(|bytes| bytes.end <= span.end())
        };
        Ok(Picture {
            source: Arc::new(PerElement { layer, count, locate, describe: |_, origin| origin }),
            ..picture
        })
    }
}
