//! Several pictures on one canvas, each pixel traced to the picture that shows there.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use crate::asset::{Origin, Picture, Provenance};
use crate::bytes::{Address, Ranges, Result, Span, Trail};

pub struct Piece {
    pub picture: Arc<Picture>,
    pub at: IVec2,
    /// The node that it belongs to and the record that puts it there, if it is not the asset's own.
    pub placement: Option<(Address, Span)>,
}

impl Piece {
    /// The number of the piece's pixel at a point of the canvas, unless it is transparent.
    fn pixel_at(&self, point: IVec2) -> Option<usize> {
        self.picture.index_of(point - self.at).filter(|index| self.picture.pixels[*index][3] > 0)
    }
}

/// Later pieces cover earlier ones.
pub fn paste(size: UVec2, pieces: Vec<Piece>) -> Result<Picture> {
    let mut canvas = Picture::blank(size)?;
    for Piece { picture, at, .. } in &pieces {
        let (start, end) = (at.max(IVec2::ZERO), (at + picture.size.as_ivec2()).min(size.as_ivec2()));
        let Ok(width @ 1..) = usize::try_from(end.x - start.x) else { continue };
        for row in (start.y..end.y).map(|y| IVec2::new(start.x, y)) {
            if let (Some(to), Some(from)) = (canvas.index_of(row), picture.index_of(row - at)) {
                for (under, over) in canvas.pixels[to..to + width].iter_mut().zip(&picture.pixels[from..]) {
                    *under = if over[3] > 0 { *over } else { *under };
                }
            }
        }
    }
    Ok(Picture { source: Arc::new(Collage { size, pieces }), ..canvas })
}

struct Collage {
    size: UVec2,
    pieces: Vec<Piece>,
}

impl Collage {
    /// The piece that shows at `point`, and its pixel there.
    fn topmost(&self, point: IVec2) -> Option<(usize, usize)> {
        let mut pieces = self.pieces.iter().enumerate().rev();
        pieces.find_map(|(number, piece)| Some((number, piece.pixel_at(point)?)))
    }

    fn point_of(&self, element: usize) -> Option<IVec2> {
        let width = self.size.x as usize;
        Some(IVec2::new(element.checked_rem(width)? as i32, (element / width) as i32))
    }
}

impl Provenance for Collage {
    fn origin(&self, element: usize) -> Option<Origin> {
        let (number, pixel) = self.topmost(self.point_of(element)?)?;
        let piece = &self.pieces[number];
        let origin = piece.picture.source.origin(pixel)?;
        Some(match piece.placement.clone() {
            Some((owner, record)) => origin.also("placement", record).owned_by(owner),
            None => origin,
        })
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let touched = |piece: &Piece| {
            let record = piece.placement.as_ref().map(|(_, record)| record);
            if record.is_some_and(|it| selected.seen_from(&it.layer).overlaps(it.range())) {
                (0..piece.picture.pixels.len() as u64).into()
            } else {
                piece.picture.source.elements(selected)
            }
        };
        let touched: Vec<Ranges> = self.pieces.iter().map(touched).collect();
        let is_touched = |element: &u64| {
            let shown = self.point_of(*element as usize).and_then(|point| self.topmost(point));
            shown.is_some_and(|(number, pixel)| touched[number].contains(pixel as u64))
        };
        let count =
            if touched.iter().all(Ranges::is_empty) { 0 } else { u64::from(self.size.element_product()) };
        (0..count).filter(is_touched).map(|element| element..element + 1).collect()
    }
}
