//! A model by itself, with any of its animations.

use super::animation;
use super::model::{Lod, Model};
use crate::asset::Asset;
use crate::bytes::{Reader, Result};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::games::pilotwings::scenes::Assembler;

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let model = subject.parse::<Model>(r)?;
    let triangles = |lod: &Lod| {
        lod.parts.iter().flat_map(|part| &part.batches).map(|it| it.triangles.len()).sum::<usize>()
    };
    cx.fact("Vertices", model.geometry.vertex_count());
    cx.fact(
        "Triangles by level of detail",
        model.lods.iter().map(|lod| triangles(lod).to_string()).collect::<Vec<_>>().join(", "),
    );
    cx.fact("Parts", model.matrices.len());
    let animation = animation::choose(cx, subject)?;
    let mut assembler = Assembler::new(subject);
    assembler.show_model(cx, &model, animation)?;
    Ok(assembler.finish(r))
}
