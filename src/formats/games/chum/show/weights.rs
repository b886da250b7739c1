//! The weights of a SKIN as colours on its meshes.

use std::sync::Arc;

use glam::Vec3;

use super::assembler::Assembler;
use super::mesh::mesh;
use super::piece::{Category, Piece};
use crate::asset::Choice;
use crate::asset::scene::{Form, Material};
use crate::bytes::Result;
use crate::formats::Context;
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::records::model::Model;
use crate::formats::games::chum::types::Type;

const UNWEIGHTED: Vec3 = Vec3::splat(0.25);
const FULL_WEIGHT: Vec3 = Vec3::new(1.0, 0.3, 0.1);
/// Each part is triangulated anew for the overlay; real skins have a handful.
const MOST_PARTS: usize = 256;

/// The skin's meshes in false colours, if the user has asked for that.
pub fn pieces(assembler: &mut Assembler, skin: &Model, cx: &mut Context) -> Result<Option<Vec<Piece>>> {
    if skin.bones.is_empty() {
        return Ok(None);
    }
    let bones = skin
        .bones
        .iter()
        .enumerate()
        .map(|(index, bone)| Choice::new(index, assembler.loader.scope.label(bone.name)));
    let choices = [Choice::new("off", "Off"), Choice::new("all", "All bones")].into_iter().chain(bones);
    let only = match cx.choice("weights", "Weights", choices.collect(), 0)? {
        0 => return Ok(None),
        chosen => chosen.checked_sub(2),
    };
    let plain = Arc::new(Material { name: "weights".to_owned(), ..Material::default() });
    let mut pieces = Vec::new();
    for (part, reference) in skin.parts.iter().enumerate().take(MOST_PARTS) {
        cx.progress.check()?;
        let Some((target, Payload::Mesh(stored))) = assembler.loader.load(reference.id, &[Type::Mesh]) else {
            pieces.extend(assembler.pieces(reference.id).iter().cloned());
            continue;
        };
        let mut colours = vec![UNWEIGHTED; stored.positions.len()];
        for (index, bone) in
            skin.bones.iter().enumerate().filter(|(index, _)| only.is_none_or(|it| it == *index))
        {
            let tint = if only.is_some() { FULL_WEIGHT } else { hue_of(index) } - UNWEIGHTED;
            for stored in bone.influences.iter().filter(|it| it.part == part).flat_map(|it| it.weights.iter())
            {
                if let Some(colour) = colours.get_mut(stored.index as usize) {
                    *colour += tint * stored.weight;
                }
            }
        }
        let colour =
            move |position: usize| (colours[position].extend(1.0) * 255.0).to_array().map(|it| it as u8);
        let mesh = mesh(&stored, &target, |_| plain.clone(), colour);
        pieces.push(Piece::new(&target, Category::Geometry, Form::Mesh(mesh.into())));
    }
    Ok(Some(pieces))
}

/// Steps of the golden angle keep neighbouring bones apart in hue.
fn hue_of(bone: usize) -> Vec3 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let phases = Vec3::new(0.0, 1.0, 2.0) * std::f32::consts::TAU / 3.0;
    (bone as f32 * GOLDEN_ANGLE - phases).map(f32::cos) * 0.45 + 0.55
}
