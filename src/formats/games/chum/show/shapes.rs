//! Billboards, the sky, and the wire shapes that stand for what has no picture.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::loader::Loader;
use super::piece::{Category, Piece};
use super::traced::{OWN, Parts, gathered};
use crate::asset::Origin;
use crate::asset::scene::{
    Batch, Facing, Form, Geometry, MarkerShape, Material, Mesh, Object, Texture, Vertex, Wrap,
};
use crate::formats::games::chum::records::light::{Light, Omni};
use crate::formats::games::chum::records::shapes::{Billboard, Sky, Volume};
use crate::formats::games::chum::scope::Target;

/// For each of the sky's materials, the corners that take the four texture coordinates.
const SKY_FACES: [[usize; 4]; 6] =
    [[4, 7, 5, 6], [1, 2, 0, 3], [5, 6, 1, 2], [4, 5, 0, 1], [6, 7, 2, 3], [7, 4, 3, 0]];

struct Corner {
    position: Vec3,
    uv: Vec2,
    parts: Parts,
}

/// Quads whose corners are in the order top left, top right, bottom left, bottom right.
fn quads(of: &Target, normal: Vec3, quads: Vec<([Corner; 4], Arc<Material>)>) -> Form {
    let (mut vertices, mut triangles, mut batches, mut parts) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (corners, material) in quads {
        batches.push(Batch { triangles: triangles.len()..triangles.len() + 2, material });
        triangles
            .extend([[0, 2, 1], [1, 2, 3]].map(|triangle| triangle.map(|it| it + vertices.len() as u32)));
        for corner in corners {
            vertices.push(Vertex { position: corner.position, normal, uv: corner.uv, colour: [255; 4] });
            parts.push(corner.parts);
        }
    }
    let by_triangle: Vec<Parts> = triangles
        .iter()
        .map(|corners| corners.iter().flat_map(|it| parts[*it as usize].clone()).collect())
        .collect();
    let source =
        |parts: Vec<Parts>| gathered(of, parts.len(), move |index| parts[index].clone(), |_| Vec::new());
    let (triangle_source, vertex_source) = (source(by_triangle), source(parts));
    let geometry = Geometry { vertices, triangles, triangle_source, vertex_source };
    Form::Mesh(Mesh::new(of.name(), batches, || geometry).into())
}

/// Repeating would bleed each edge of the texture into the opposite one.
fn clamped(material: &Material) -> Arc<Material> {
    let mut material = material.clone();
    material.textures.iter_mut().for_each(|texture| texture.wrap = [Wrap::Clamp; 2]);
    material.into()
}

pub fn billboard(loader: &mut Loader, of: &Target, stored: &Billboard) -> Option<Piece> {
    let (&[Some(origin), ..], &[Some(first), Some(last), ..]) = (&stored.origin[..], &stored.corners[..])
    else {
        return None;
    };
    let corner = |x, row: Vec3, uv: usize| {
        let parts = [
            (OWN, stored.corners.span.clone()),
            (OWN, stored.origin.span_of(0)),
            ("texture coordinates", stored.uvs.span_of(uv)),
        ];
        let position = Some(origin + row.with_x(x)).filter(|it| it.is_finite())?;
        Some(Corner { position, uv: *stored.uvs.get(uv)?, parts: parts.into_iter().collect() })
    };
    let corners = [
        corner(first.x, first, 0)?,
        corner(last.x, first, 1)?,
        corner(first.x, last, 3)?,
        corner(last.x, last, 2)?,
    ];
    let mut material = loader.material(stored.material);
    let is_inside = |uv: Vec2| uv.clamp(Vec2::ZERO, Vec2::ONE) == uv;
    let shows_one_repeat =
        |it: &Texture| stored.uvs.iter().all(|uv| is_inside(it.uv_matrix.transform_point2(*uv)));
    if material.animation.is_none() && material.textures.iter().all(shows_one_repeat) {
        material = clamped(&material);
    }
    let form = quads(of, Vec3::Z, vec![(corners, material)]);
    let facing = if stored.stays_upright { Facing::Upright(Vec3::Z) } else { Facing::Camera(Vec3::Z) };
    Some(Piece { facing, ..Piece::new(of, Category::Billboards, form) })
}

pub fn sky(loader: &mut Loader, of: &Target, stored: &Sky) -> Form {
    let faces = SKY_FACES.iter().zip(&stored.materials).filter_map(|(face, material)| {
        let corner = |uv: usize| {
            let parts = [
                (OWN, stored.corners.span_of(face[uv])),
                ("texture coordinates", stored.uvs.span_of(uv)),
                ("material", material.span.clone()),
            ];
            Some(Corner {
                position: stored.corners[face[uv]]?,
                uv: stored.uvs[uv],
                parts: parts.into_iter().collect(),
            })
        };
        Some(([corner(0)?, corner(1)?, corner(2)?, corner(3)?], clamped(&loader.material(material.id))))
    });
    quads(of, Vec3::ZERO, faces.collect())
}

pub fn volume(loader: &Loader, of: &Target, stored: &Volume) -> Option<Piece> {
    let origin =
        Origin::new(stored.transform_span.clone()).value("volume type", loader.scope.label(stored.purpose));
    Some(Piece {
        transform: stored.transform?,
        origin: Some(origin.owned_by(of.address.clone())),
        ..Piece::marker(
            of,
            Category::Triggers,
            MarkerShape::Box { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) },
        )
    })
}

/// Points the way that the light travels.
pub fn light(of: &Target, stored: &Light) -> Piece {
    const ARROW_LENGTH: f32 = 4.0;
    let to = -stored.towards_light.normalize_or_zero() * ARROW_LENGTH;
    Piece { is_in_world_axes: true, ..Piece::marker(of, Category::Lights, MarkerShape::Arrow { to }) }
}

pub fn omni(of: &Target, stored: &Omni) -> Piece {
    Piece {
        is_in_world_axes: true,
        ..Piece::marker(of, Category::Lights, MarkerShape::Sphere { radius: stored.outer })
    }
}

/// Where a piece lies when its node has this transform.
fn placed(piece: &Piece, world_from_node: Mat4) -> Mat4 {
    if piece.is_in_world_axes {
        Mat4::from_translation(world_from_node.w_axis.truncate())
    } else {
        world_from_node * piece.transform
    }
}

/// A piece as it lies when its node has this transform.
pub fn object(piece: &Piece, group: usize, world_from_node: Mat4) -> Object {
    let object = Object::new(&piece.name, group, placed(piece, world_from_node), piece.form.clone());
    Object {
        facing: piece.facing,
        origin: piece.origin.clone().map(Into::into),
        skin: piece.skin.clone(),
        ..object
    }
}
