//! MESH: triangle strips over separate lists of positions, texture coordinates and normals.

use glam::{Mat4, Vec2, Vec3};

use super::common::{
    array, count, index16, indexed_position, list, matrix, normal, number, position, references,
    report_unusable, shown, uv, words,
};
use super::{Dialect, Ref, Version};
use crate::bytes::limits::Limit;
use crate::bytes::{Array, Reader, Result, Severity, Span, guess};
use crate::formats::games::chum::scope::Scope;

/// A whole retail level is about twice this. Two bytes make a triangle, which takes hundreds to draw.
pub const BYTES: Limit = Limit { code: "limit.chum.mesh_bytes", name: "bytes in one mesh", max: 2 << 20 };

const HAS_STRIP_GROUPS: u16 = 4;

pub struct Mesh {
    pub positions: Array<Option<Vec3>>,
    pub uvs: Array<Vec2>,
    pub normals: Array<Vec3>,
    pub strips: Vec<Strip>,
    /// For each strip, its corners' indices into `uvs` and `normals`. Empty on PlayStation 2.
    pub corners: Vec<Array<[usize; 2]>>,
    pub materials: Vec<Ref>,
    /// The material number that means the first material.
    first_material: u32,
    pub colliders: Vec<(Collider, Span)>,
}

pub struct Strip {
    pub indices: Array<usize>,
    material: u32,
    /// 2 for a strip whose first triangle is counter-clockwise, 1 for its mirror.
    pub order: u32,
}

pub enum Collider {
    Sphere {
        centre: Vec3,
        radius: f32,
    },
    /// Spans -1 to 1 across and 0 to 1 upwards.
    Box(Mat4),
    Cylinder {
        base: Vec3,
        top: Vec3,
        radius: f32,
    },
}

impl Mesh {
    /// `None` if it is missing or damaged.
    #[inline]
    pub fn position(&self, index: usize) -> Option<Vec3> {
        *self.positions.get(index)?
    }

    /// The strip's place in the list of materials, which its number may exceed.
    pub fn material_slot(&self, strip: &Strip) -> usize {
        (strip.material - self.first_material) as usize % self.materials.len().max(1)
    }
}

/// `doubt` is the severity of finding a part whose layout is not known.
pub fn read(r: &mut Reader, flags: u16, dialect: Dialect, scope: &Scope, doubt: Severity) -> Result<Mesh> {
    let positions = array(r, ["position_count", "positions"], 12, |r| indexed_position(r, "position"))?;
    let uvs = array(r, ["uv_count", "uvs"], 8, |r| uv(r, "uv"))?;
    let normals = array(r, ["normal_count", "normals"], 12, |r| normal(r, "normal"))?;
    let mut strips = Vec::new();
    let position_count = positions.len();
    // Strips that were read before a fault are still drawn.
    let complete = r.attempt(|r| {
        list(r, ["strip_count", "strips"], |r| {
            read_strip(r, position_count, dialect).map(|it| strips.push(it))
        })
    });
    report_unusable(r, &positions, strips.iter().flat_map(|strip| strip.indices.iter().copied()));
    let has_groups = flags & HAS_STRIP_GROUPS != 0;
    let first_material = strips.iter().map(|strip| strip.material).min().filter(|_| has_groups).unwrap_or(0);
    let (corners, materials, colliders) = Default::default();
    let mut mesh = Mesh { positions, uvs, normals, strips, corners, materials, first_material, colliders };
    if complete
        .and_then(|_| r.attempt(|r| read_rest(r, &mut mesh, has_groups, dialect, scope, doubt)))
        .is_none()
    {
        r.rest("unknown");
    }
    Ok(mesh)
}

fn read_strip(r: &mut Reader, position_count: usize, dialect: Dialect) -> Result<Strip> {
    let indices =
        array(r, ["length", "indices"], 2, move |r| index16(r, "index", position_count, "positions"))?;
    let material = r.u32("material")?;
    let label = ("order", "2 if the first triangle is counter-clockwise, 1 if it is clockwise.");
    let order = if dialect.version == Version::V175 { r.u8(label)?.into() } else { r.u32(label)? };
    if !matches!(order, 1 | 2) {
        r.warn("chum.strip.order", format_args!("the order is {order}, not 1 or 2"));
    }
    Ok(Strip { indices, material, order })
}

fn read_rest(
    r: &mut Reader,
    mesh: &mut Mesh,
    has_groups: bool,
    dialect: Dialect,
    scope: &Scope,
    doubt: Severity,
) -> Result<()> {
    let strip_count = mesh.strips.len();
    if dialect.version == Version::V175 {
        words(r, "unknown_per_strip", strip_count)?;
        r.rest("unknown_tail");
        return Ok(());
    }
    if has_groups {
        r.values::<i32>(guess("strip_groups", "One for each strip of a skinned mesh."), strip_count)?;
    }
    let list_count = count(r, "corner_list_count")?;
    if list_count != 0 && list_count != strip_count {
        return Err(r.damaged(
            "chum.mesh.corner_lists",
            format!("there are {list_count} lists of corners for {strip_count} strips"),
        ));
    }
    let (uv_count, normal_count) = (mesh.uvs.len(), mesh.normals.len());
    r.list("corner_lists", list_count, |r, index| {
        let corners = array(r, ["length", "corners"], 4, move |r| {
            Ok([
                index16(r, "uv", uv_count, "texture coordinates")?,
                index16(r, "normal", normal_count, "normals")?,
            ])
        })?;
        let expected = mesh.strips[index].indices.len();
        if corners.len() != expected {
            r.error(
                "chum.strip.corners",
                format_args!("there are {} corners for a strip of {expected}", corners.len()),
            );
        }
        mesh.corners.push(corners);
        Ok(())
    })?;
    mesh.materials = references(r, ["material_count", "materials"], scope)?;
    for (names, stride, read) in [
        (["sphere_count", "spheres"], 16, read_sphere as fn(&mut Reader) -> _),
        (["box_count", "boxes"], 80, read_box),
        (["cylinder_count", "cylinders"], 36, read_cylinder),
    ] {
        let colliders = array(r, names, stride, move |r| {
            let start = r.offset();
            Ok(read(r)?.map(|collider| (collider, r.since(start))))
        })?;
        mesh.colliders.extend(colliders.items.into_iter().flatten());
    }
    if count(r, "other_shape_count")? != 0 {
        let message = "the mesh has collision shapes of a fourth kind, whose size is not known";
        r.report("chum.mesh.other_shapes", doubt, Some(r.last_span()), message);
        r.rest("unknown");
        return Ok(());
    }
    shown(r, ["strip_order_count", "strip_order"], 4, |r| {
        r.u32(guess("strip", "Probably the order of drawing."))
    })
}

fn read_sphere(r: &mut Reader) -> Result<Option<Collider>> {
    let (centre, radius) = (position(r, "centre")?, number(r, "radius")?);
    Ok(centre.map(|centre| Collider::Sphere { centre, radius }))
}

fn read_box(r: &mut Reader) -> Result<Option<Collider>> {
    let transform = matrix(r, "transform")?;
    r.skip("junk", 16)?;
    Ok(transform.map(Collider::Box))
}

fn read_cylinder(r: &mut Reader) -> Result<Option<Collider>> {
    let (base, height, axis) = (position(r, "base")?, number(r, "height")?, normal(r, "axis")?);
    r.skip("junk", 4)?;
    let radius = number(r, "radius")?;
    Ok(base.map(|base| Collider::Cylinder { base, top: axis * height, radius }))
}
