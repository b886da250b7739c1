//! The scene of a single resource.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::assembler::Assembler;
use super::{curve, shapes, surface, weights};
use crate::asset::scene::{Lighting, Up, Viewpoint};
use crate::bytes::Result;
use crate::formats::Context;
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::scope::Target;

/// One resource by itself, with the aids that would clutter a level.
pub fn show(assembler: &mut Assembler, own: &Target, payload: Payload, cx: &mut Context) -> Result<()> {
    let (mut aids, mut instead) = (Vec::new(), None);
    match &payload {
        Payload::Surface(stored) => {
            assembler.loader.choose_patch_steps(cx)?;
            if cx.switch("net", "Control net", false)? {
                aids = surface::control_net(own, stored);
            }
        }
        Payload::Spline(stored) => aids.push(curve::stored_polyline(own, stored)),
        Payload::Model(model) => instead = weights::pieces(assembler, model, cx)?,
        Payload::Sky(_) => assembler.loader.scene.viewpoints.push(Viewpoint {
            name: "From inside".to_owned(),
            eye: Vec3::ZERO,
            target: Vec3::NEG_Z,
            vertical_fov_radians: 1.2,
        }),
        _ => {}
    }
    let lighting = (!matches!(payload, Payload::Sky(_))).then(studio_lighting);
    for piece in instead.map_or_else(|| assembler.own_pieces(own, &payload), Ok)?.iter().chain(&aids) {
        let scene = &mut assembler.loader.scene;
        let mut object = shapes::object(piece, piece.category.group_in(scene), Mat4::IDENTITY);
        object.lighting = lighting.clone();
        if piece.record != own.address {
            object.links.push(("part", piece.record.clone()));
        }
        scene.add(object)?;
    }
    Ok(())
}

/// Lights belong to nodes, so a resource by itself has none of its own.
pub fn studio_lighting() -> Arc<Lighting> {
    Arc::new(Lighting::stand_in(Up::Y))
}
