//! What an owner's archives can tell about the guesses.

use glam::{Mat4, Vec3};

use super::loose::Loose;
use super::records::{Payload, Record, bezier};
use super::scope::Scope;
use super::types::Type;
use crate::formats::{Cases, Decoded, Guess};

/// Stored bounds and curves may be this share of their size off.
const TOLERANCE: f32 = 0.01;

pub static GUESSES: &[Guess] = &[
    Guess {
        code: "chum.header.sphere",
        claim: "The sphere in a MESH's header holds all its positions",
        test: |it| {
            let positions = positions(it)?;
            let centre = Vec3::from(it.numbers("header.sphere_centre")?);
            let radius = it.field("header.sphere_radius")?.value.as_f64()? as f32;
            Some(positions.iter().all(|it| it.distance(centre) <= radius * (1.0 + TOLERANCE)).into())
        },
    },
    Guess {
        code: "chum.header.box",
        claim: "The box in a MESH's header holds all its positions, unless it is flat",
        test: |it| {
            let positions = positions(it)?;
            let cube_from_mesh = Mat4::from_cols_array(&it.numbers("header.box")?).try_inverse()?;
            let is_inside =
                |it: &Vec3| cube_from_mesh.transform_point3(*it).abs().max_element() <= 1.0 + TOLERANCE;
            Some(positions.iter().all(is_inside).into())
        },
    },
    Guess {
        code: "chum.mesh.strip_order",
        claim: "strip_order names each strip of its MESH once",
        test: |it| {
            let listed = it.of_type("MESH")?.field("strip_order")?.children();
            let mut order: Vec<_> = listed.iter().filter_map(|strip| strip.value.as_integer()).collect();
            order.sort_unstable();
            let strips = 0..it.integer("strip_count")?;
            (!order.is_empty()).then(|| order.into_iter().eq(strips).into())
        },
    },
    Guess {
        code: "chum.node.first_child",
        claim: "A NODE is the parent of its first_child",
        test: |it| Some((parent_of(it, "first_child")? == record(it)?.id).into()),
    },
    Guess {
        code: "chum.node.siblings",
        claim: "A NODE has the parent that its previous_sibling and next_sibling have",
        test: |it| {
            let own = it.of_type("NODE")?.integer("parent")? as u32;
            let siblings = ["previous_sibling", "next_sibling"].into_iter();
            Some(siblings.filter_map(|sibling| parent_of(it, sibling)).map(|theirs| theirs == own).collect())
        },
    },
    Guess {
        code: "chum.spline.pieces",
        claim: "The stored pieces of a SPLINE's section end on its curve, at even steps",
        test: spline_pieces,
    },
    Guess {
        code: "chum.sound.format",
        claim: "A SOUND's format is 0",
        test: |it| Some((it.of_type("SOUND")?.integer("format")? == 0).into()),
    },
    Guess {
        code: "chum.sound.loop",
        claim: "A SOUND that loops has its loop_start_nibble within it",
        test: |it| {
            it.of_type("SOUND")?.integer("loops").filter(|loops| *loops != 0)?;
            Some((it.integer("loop_start_nibble")? < it.integer("nibble_count")?).into())
        },
    },
    Guess {
        code: "chum.bitmap.filter",
        claim: "A BITMAP's filter is 1 to 5",
        test: |it| Some((1..=5).contains(&it.of_type("BITMAP")?.integer("header.filter")?).into()),
    },
    Guess {
        code: "chum.volume.box_count",
        claim: "A COLLISIONVOL's box_count is 1",
        test: |it| Some((it.of_type("COLLISIONVOL")?.integer("box_count")? == 1).into()),
    },
    Guess {
        code: "chum.userdefine",
        claim: "A USERDEFINE is a length and that many bytes",
        test: |it| Some(record(it.of_type("USERDEFINE")?)?.fits().into()),
    },
    Guess {
        code: "chum.other_builds",
        claim: "Records that may differ on PlayStation 2 or in version 1.75 fit the layout that is tried",
        test: |it| Some(record(it).filter(|record| record.is_foreign())?.fits().into()),
    },
];

fn record<'a>(node: &Decoded<'a>) -> Option<&'a Record> {
    node.place.content().or_else(|| node.place.content().map(|Loose(record)| record))
}

/// `None` for a mesh that has none.
fn positions(mesh: &Decoded) -> Option<Vec<Vec3>> {
    let Payload::Mesh(mesh) = record(mesh.of_type("MESH")?)?.load().ok()? else { return None };
    Some(mesh.positions.iter().flatten().copied().collect::<Vec<_>>()).filter(|it| !it.is_empty())
}

/// The parent of the record that a field of `node` names. If that is no node, it is one that nothing has.
fn parent_of(node: &Decoded, field: &str) -> Option<u32> {
    let id = node.of_type("NODE")?.integer(field)? as u32;
    let other = Scope::of(node.place).find_at_home(id)?.record;
    if other.kind_of() != Some(Type::Node) {
        return Some(u32::MAX);
    }
    let Payload::Node(other) = other.load().ok()? else { return None };
    Some(other.parent.id)
}

fn spline_pieces(spline: &Decoded) -> Option<Cases> {
    let Payload::Spline(spline) = record(spline.of_type("SPLINE")?)?.load().ok()? else { return None };
    let outcomes = spline.sections.iter().filter(|it| !it.pieces.is_empty()).filter_map(|section| {
        let (controls, count) = (spline.controls(section)?, section.pieces.len() as f32);
        let length: f32 = section.pieces.iter().map(|[from, to]| from.distance(*to)).sum();
        let mut ends = section.pieces.iter().zip(1u8..);
        Some(ends.all(|([_, end], step)| {
            end.distance(bezier(controls, f32::from(step) / count)) <= length * TOLERANCE
        }))
    });
    Some(outcomes.collect())
}
