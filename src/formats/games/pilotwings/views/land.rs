//! Skies, terrain and the levels that load them.

use std::collections::HashSet;
use std::sync::Arc;

use crate::asset::scene::Purpose;
use crate::asset::{Asset, Palette, Strided};
use crate::bytes::{Reader, Result};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form::tag_text;
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::games::pilotwings::graphics::contour::Contour;
use crate::formats::games::pilotwings::graphics::environment::Environment;
use crate::formats::games::pilotwings::graphics::level::{ENVIRONMENTS, LISTS, Level, TERRAS, table};
use crate::formats::games::pilotwings::graphics::terra::Terra;
use crate::formats::games::pilotwings::retail::Island;
use crate::formats::games::pilotwings::scenes::Assembler;

pub fn environment(r: &mut Reader, _: &mut Context, subject: &Subject) -> Result<Asset> {
    let environment = subject.parse::<Environment>(r)?;
    if environment.models.is_empty() {
        let source = Arc::new(Strided { span: environment.colour_fields.clone(), stride: 4 });
        return Ok(Asset::Palette(Palette { colours: environment.colours.to_vec(), source }));
    }
    let mut assembler = Assembler::new(subject);
    assembler.add_environment(&environment, Purpose::Content)?;
    assembler.look_at_horizon();
    Ok(assembler.finish(r))
}

pub fn contour(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let contour = subject.parse::<Contour>(r)?;
    cx.fact("Vertices", contour.geometry.vertex_count());
    cx.fact("Terrain triangles", contour.geometry.triangles.len());
    cx.fact("Placed models", contour.placements.len());
    let mut assembler = Assembler::new(subject);
    assembler.show_contour(cx, &contour)?;
    Ok(assembler.finish(r))
}

pub fn terra(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let terra = subject.parse::<Terra>(r)?;
    cx.fact("Grid", format!("{} × {} cells of {} units", terra.grid.x, terra.grid.y, terra.cell_size.x));
    cx.fact("Cells with land", terra.cells.len());
    let mut assembler = Assembler::new(subject);
    assembler.choose_sky(cx, subject.index().and_then(Island::of_terra).and_then(|island| island.sky(0)))?;
    assembler.add_terras(cx, &[terra], Purpose::Content, None)?;
    Ok(assembler.finish(r))
}

pub fn level(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let level = subject.parse::<Level>(r)?;
    let lists = &level.0;
    let filled = LISTS.iter().zip(lists).filter(|(_, list)| !list.is_empty());
    let loads: Vec<String> =
        filled.map(|((file_type, ..), list)| format!("{} {}", list.len(), tag_text(**file_type))).collect();
    cx.fact("Loads", if loads.is_empty() { "nothing".to_owned() } else { loads.join(", ") });
    let terras = &lists[TERRAS];
    let Some(&first) = terras.first() else { return Ok(Asset::Table(table(lists, &subject.game))) };

    let mut assembler = Assembler::new(subject);
    let listed = lists[ENVIRONMENTS].first().map(|index| usize::from(*index));
    assembler.choose_sky(cx, listed.or_else(|| Island::of_terra(first.into())?.sky(0)))?;
    let mut seen = HashSet::new();
    let distinct = terras.iter().enumerate().filter(|(_, index)| seen.insert(**index));
    let loaded: Vec<_> = distinct
        .filter_map(|(position, index)| assembler.load::<Terra>(*index, &terras.span_of(position)))
        .collect();
    assembler.add_terras(cx, &loaded, Purpose::Content, None)?;
    Ok(assembler.finish(r))
}
