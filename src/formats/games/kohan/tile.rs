//! Terrain tiles and alpha masks, which are stored without runs. Only their sizes are documented.

use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Frame, NewPicture, Origin, PerElement, Picture};
use crate::bytes::{Error, Patches, Reader, Result, Span, guess};
use crate::codec::rgb565::{narrow, rgb565, to_rgb565};
use crate::formats::games::kohan::frames::colour::Rgb565;

const CELLS: usize = 1024;
const DIAMOND: UVec2 = UVec2::new(64, 32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Terrain,
    Mask,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// In stored order, which assumes nothing.
    Grid,
    /// Centred rows of 2, 6, … 62, 62, … 6, 2 cells.
    Diamond,
}

impl Layout {
    pub fn size(self, tile: Tile) -> UVec2 {
        match (self, tile) {
            (Self::Grid, Tile::Terrain) => UVec2::new(32, 32),
            (Self::Grid, Tile::Mask) => UVec2::new(32, 16),
            (Self::Diamond, _) => DIAMOND,
        }
    }

    /// The stored cell that a pixel shows.
    fn cell(self, pixel: usize) -> Option<usize> {
        if self == Self::Grid {
            return Some(pixel);
        }
        let (width, height) = (DIAMOND.x as usize, DIAMOND.y as usize);
        let cells_in = |y: usize| 4 * y.min(height - 1 - y) + 2;
        let (x, y) = (pixel % width, pixel / width);
        let along = x.checked_sub((width - cells_in(y)) / 2).filter(|along| *along < cells_in(y))?;
        Some((0..y).map(cells_in).sum::<usize>() + along)
    }
}

pub fn read_tile(r: &mut Reader, tile: Tile, layout: Layout) -> Result<Frame> {
    // The colours of a terrain tile, or the weights of a mask.
    let (colours, weights) = match tile {
        Tile::Terrain => (Some(r.values::<Rgb565>("colours", CELLS)?), None),
        Tile::Mask => {
            let label = guess("weights", "Probably two 4-bit blend weights to a byte.");
            (None, Some(r.values::<u8>(label, CELLS / 2)?))
        }
    };
    let (span, size) = (r.last_span(), layout.size(tile));
    let stored_at = move |pixel: usize| {
        layout.cell(pixel).map(|cell| match (tile, layout) {
            (Tile::Terrain, _) => cell * 2..cell * 2 + 2,
            (Tile::Mask, Layout::Grid) => cell..cell + 1,
            (Tile::Mask, Layout::Diamond) => cell / 2..cell / 2 + 1,
        })
    };
    let value = move |pixel: usize| {
        let cell = layout.cell(pixel)?;
        let Some(weights) = &weights else { return Some(colours.as_ref()?.get(cell)?.0) };
        let weight = match layout {
            Layout::Grid => weights.get(cell)?,
            Layout::Diamond if cell.is_multiple_of(2) => weights.get(cell / 2)? >> 4,
            Layout::Diamond => weights.get(cell / 2)? & 15,
        };
        Some(weight.into())
    };
    let colour = move |value: u16| {
        let grey = (value as u8).wrapping_mul(if layout == Layout::Diamond { 17 } else { 1 });
        if tile == Tile::Terrain { rgb565(value) } else { [grey, grey, grey, 255] }
    };
    let (start, count, described) = (span.start, size.element_product() as usize, value.clone());
    let source = Arc::new(PerElement {
        layer: span.layer,
        count,
        locate: move |pixel| stored_at(pixel).map(|it| start + it.start as u64..start + it.end as u64),
        describe: move |pixel, origin: Origin| match (described(pixel).unwrap_or(0), tile) {
            (stored, Tile::Terrain) => origin.value("RGB565", format!("{stored:#06X}")),
            (stored, Tile::Mask) => origin.value("weight", stored),
        },
    });
    Ok(Frame::painted(size, move || {
        let pixels = (0..count).map(|pixel| value(pixel).map_or([0; 4], colour)).collect();
        Arc::new(Picture { size, pixels, source: source.clone() })
    }))
}

/// `stored` starts at the tile's first cell. A mask takes its weights from the red channel.
pub fn store_tile(
    new: &NewPicture,
    stored: &Span,
    tile: Tile,
    layout: Layout,
    patches: &mut Patches,
) -> Result<()> {
    if stored.start == 0 {
        return Err(Error::usage("this tile is empty, and has no cells to paint"));
    }
    let stored = stored.sub(0, if tile == Tile::Terrain { CELLS * 2 } else { CELLS / 2 } as u64);
    let mut bytes = stored.read()?.to_vec();
    for (cell, colour) in new.changes().filter_map(|(pixel, colour)| Some((layout.cell(pixel)?, colour))) {
        match (tile, layout) {
            (Tile::Terrain, _) => bytes[cell * 2..][..2].copy_from_slice(&to_rgb565(colour).to_le_bytes()),
            (Tile::Mask, Layout::Grid) => bytes[cell] = colour[0],
            (Tile::Mask, Layout::Diamond) => {
                let shift = if cell.is_multiple_of(2) { 4 } else { 0 };
                bytes[cell / 2] = bytes[cell / 2] & !(15 << shift) | (narrow(colour[0], 4) as u8) << shift;
            }
        }
    }
    patches.update(&stored, bytes)
}
