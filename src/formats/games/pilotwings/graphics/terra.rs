//! `UVTR`: a grid of terrain cells that makes an island or a cave.

use glam::{Mat4, UVec2, Vec2, Vec3};

use crate::bytes::cache::Weigh;
use crate::bytes::{Reader, Result, Span, guess};
use crate::formats::games::pilotwings::game::{Game, Handle, Parse};

pub struct Terra {
    pub owner: Handle,
    pub grid: UVec2,
    pub cell_size: Vec2,
    /// Without the empty ones, which are open sea.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub span: Span,
    pub place: UVec2,
    pub world_from_cell: Mat4,
    pub contour: u16,
    pub contour_field: Span,
}

impl Parse for Terra {
    const TYPE: [u8; 4] = *b"UVTR";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            r.group("bounds", |r| r.value::<Vec3>("min").and_then(|_| r.value::<Vec3>("max")))?;
            let grid = UVec2::new(r.u8(("columns", "Along x."))?.into(), r.u8(("rows", "Along y."))?.into());
            let cell_size = r.value::<Vec2>("cell_size")?;
            r.f32(guess("cell_radius", "Of the largest cell."))?;
            let cells = r.list(
                ("cells", "From the lowest x and y, x changing fastest."),
                grid.element_product() as usize,
                |r, index| read_cell(r, UVec2::new(index as u32 % grid.x, index as u32 / grid.x), game),
            )?;
            Ok(Self { owner: own.clone(), grid, cell_size, cells: cells.into_iter().flatten().collect() })
        })
    }
}

impl Weigh for Terra {
    fn weight(&self) -> usize {
        size_of_val(self.cells.as_slice())
    }
}

fn read_cell(r: &mut Reader, place: UVec2, game: &Game) -> Result<Option<Cell>> {
    let start = r.offset();
    if r.u8(("present", "0 for open sea."))? == 0 {
        return Ok(None);
    }
    let world_from_cell = r.value::<Mat4>("matrix")?;
    r.u8(("quarter_turns", "Used only for culling."))?;
    let contour = r.u16("contour")?;
    game.link(r, *b"UVCT", contour);
    Ok(Some(Cell { span: r.since(start), place, world_from_cell, contour, contour_field: r.last_span() }))
}
