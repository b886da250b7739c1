//! The summary of a record.

use glam::Vec3;

use crate::formats::Context;
use crate::formats::games::chum::records::{Payload, Record};
use crate::formats::games::chum::scope::Scope;

pub fn of_record(record: &Record, cx: &mut Context, scope: &Scope) {
    if let Some(name) = scope.name(record.id) {
        cx.fact("Name", name);
    }
    if record.id != 0 {
        cx.fact("Id", format!("{:08X}", record.id));
    }
    if record.link != record.id && record.link != 0 {
        cx.fact("Link name", scope.label(record.link));
    }
    if record.kind_of().is_none_or(|it| !it.has_layout()) {
        cx.fact("Layout", "not known");
    }
}

pub fn of_payload(payload: &Payload, cx: &mut Context, scope: &Scope) {
    let triple = |it: Vec3| format!("{:.3}, {:.3}, {:.3}", it.x, it.y, it.z);
    let mut named = |label: &'static str, id: u32| {
        if id != 0 {
            cx.fact(label, scope.label(id));
        }
    };
    match payload {
        Payload::Material(material) => {
            named("Texture", material.texture);
            named("Reflection", material.reflection);
            if material.is_hidden {
                cx.fact("Hidden", "only collided with, never drawn");
            }
        }
        Payload::MaterialAnim(animation) => {
            named("Material", animation.base);
            cx.fact("Duration", format!("{} s", animation.seconds));
            for (track, keys) in animation.key_counts().into_iter().filter(|(_, keys)| *keys > 0) {
                cx.fact(format!("Keys of {track}"), keys);
            }
        }
        Payload::Mesh(mesh) => {
            cx.fact(
                "Triangles",
                mesh.strips.iter().map(|it| it.indices.len().saturating_sub(2)).sum::<usize>(),
            );
            cx.fact("Positions", mesh.positions.len());
            cx.fact("Strips", mesh.strips.len());
            cx.fact("Materials", mesh.materials.len());
            cx.fact("Collision shapes", mesh.colliders.len());
        }
        Payload::Surface(surface) => {
            cx.fact("Patches", surface.patches.len());
            cx.fact("Points", surface.points.len());
            cx.fact("Unknown tail", format!("{} bytes", surface.tail_len));
        }
        Payload::Spline(spline) => {
            cx.fact("Sections", spline.sections.len());
            cx.fact("Length", spline.length);
            cx.fact("Shape", if spline.is_closed() { "a loop" } else { "open" });
        }
        Payload::Model(model) => {
            let lists = [
                ("Parts", model.parts.len()),
                ("Bones", model.bones.len()),
                ("Animations", model.animations.len()),
                ("Sounds", model.sounds.len()),
            ];
            lists.into_iter().filter(|(_, len)| *len > 0).for_each(|(label, len)| cx.fact(label, len));
        }
        Payload::Node(node) => {
            named("Resource", node.resource);
            named("Parent", node.parent.id);
            if let Some(world) = node.world {
                cx.fact("Position", triple(world.w_axis.truncate()));
            }
        }
        Payload::Volume(volume) => named("Volume type", volume.purpose),
        Payload::Camera(camera) => named("Looks at", camera.target),
        Payload::Light(light) => {
            cx.fact("Colour", triple(light.colour));
            cx.fact("Ambient", triple(light.ambient));
        }
        Payload::Omni(omni) => {
            cx.fact("Colour", triple(omni.colour));
            cx.fact("Range", format!("{} to {}", omni.inner, omni.outer));
        }
        Payload::Fog(fog) => cx.fact("Colour", triple(fog.colour)),
        Payload::Sound(_) => cx.fact("Coding", "GameCube DSP ADPCM"),
        _ => {}
    }
}
