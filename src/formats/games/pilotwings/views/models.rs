//! A model by itself, at rest or moved by an animation.

use std::sync::Arc;

use crate::asset::{Asset, Choice};
use crate::bytes::{Reader, Result, Severity};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::games::pilotwings::graphics::animation::{
    Animation, FRAMES_PER_SECOND, Header, pairings,
};
use crate::formats::games::pilotwings::graphics::model::{Lod, Model};
use crate::formats::games::pilotwings::scenes::Assembler;

pub fn model(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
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
    let animation = choose_animation(cx, subject)?;
    let mut assembler = Assembler::new(subject);
    assembler.show_model(cx, &model, animation)?;
    Ok(assembler.finish(r))
}

/// Offers the animations of the model that is being decoded.
fn choose_animation(cx: &mut Context, subject: &Subject) -> Result<Option<Arc<Animation>>> {
    let (game, own) = (&subject.game, subject.index());
    let fitting: Vec<usize> =
        pairings(game)?.iter().filter(|(_, model)| Some(*model) == own).map(|(index, _)| *index).collect();
    if fitting.is_empty() {
        return Ok(None);
    }
    let named = fitting.iter().map(|index| Choice::new(index, format!("UVAN/{index}")));
    let chosen = cx.choice(
        "animation",
        "Animation",
        std::iter::once(Choice::new("none", "At rest")).chain(named).collect(),
        0,
    )?;
    chosen.checked_sub(1).map(|position| game.load(fitting[position])).transpose()
}

pub fn animation(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let animation = subject.parse::<Animation>(r)?;
    let Header { first_frame, last_frame, model, model_field } = &animation.header;
    cx.fact(
        "Frames",
        format!("{first_frame} to {last_frame}, played at a guessed {FRAMES_PER_SECOND} a second"),
    );
    cx.fact("Animated parts", animation.tracks.len());
    let mut assembler = Assembler::new(subject);
    if let Some(model) = assembler.load::<Model>(choose_model(cx, subject, *model)?, model_field) {
        let count = model.matrices.len();
        for track in animation.tracks.iter().filter(|track| !(0..count as i32).contains(&track.part)) {
            let message = format!("part {} is animated, but the model has {count} parts", track.part);
            r.report("pw64.animation.part", Severity::Warning, Some(track.part_field.clone()), message);
        }
        assembler.show_model(cx, &model, Some(animation.clone()))?;
    }
    Ok(assembler.finish(r))
}

/// Offers the models that the animation being decoded can move.
fn choose_model(cx: &mut Context, subject: &Subject, named: u16) -> Result<u16> {
    let (pairs, own) = (pairings(&subject.game)?, subject.index());
    let models: Vec<u16> =
        pairs.iter().filter(|(index, _)| Some(*index) == own).map(|it| it.1 as u16).collect();
    let Some(default) = models.iter().position(|model| *model == named).filter(|_| models.len() > 1) else {
        return Ok(named);
    };
    let choices = models.iter().map(|model| Choice::new(model, format!("UVMD/{model}"))).collect();
    Ok(models[cx.choice("model", "Model", choices, default)?])
}
