//! A MESH as triangles.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use glam::{Mat4, Vec3};

use super::loader::Loader;
use super::piece::{Category, Piece};
use super::traced::{OWN, Parts, gathered};
use crate::asset::scene::{Batch, Bounds, Form, Geometry, MarkerShape, Material, Mesh, Vertex};
use crate::asset::{Origin, Rgba};
use crate::bytes::Span;
use crate::formats::games::chum::records::mesh as stored;
use crate::formats::games::chum::records::mesh::Collider;
use crate::formats::games::chum::scope::Target;

/// Indices into the positions, the texture coordinates and the normals. Each may be out of range.
pub type Corner = [usize; 3];

/// The strips as a list of triangles, with one vertex for each distinct corner.
pub struct Triangulated {
    stored: Arc<stored::Mesh>,
    pub corners: Vec<Corner>,
    triangles: Vec<[u32; 3]>,
    /// Each triangle's strip, and where in it the triangle starts.
    starts: Vec<[u32; 2]>,
}

impl Triangulated {
    /// Triangles are sorted by material. Those with a missing or damaged position are left out.
    pub fn new(stored: Arc<stored::Mesh>) -> Self {
        let most = stored.strips.iter().map(|strip| strip.indices.len().saturating_sub(2)).sum();
        let (mut triangles, mut starts) = (Vec::with_capacity(most), Vec::with_capacity(most));
        let mut corners = Vec::with_capacity(stored.positions.len());
        let mut vertex_of = HashMap::with_capacity(stored.positions.len() * 2);
        let mut vertices = Vec::new();
        for (number, strip) in by_material(&stored) {
            vertices.clear();
            vertices.extend((0..strip.indices.len()).map(|index| {
                let corner = corner_at(&stored, number, index);
                stored.position(corner[0])?;
                // The stored indices have 16 bits, and a missing one becomes the 17th.
                let key = corner.iter().fold(0, |key, index| key << 17 | (*index as u64).min(1 << 16));
                Some(*vertex_of.entry(key).or_insert_with(|| {
                    corners.push(corner);
                    corners.len() as u32 - 1
                }))
            }));
            for (start, window) in (0u32..).zip(vertices.windows(3)) {
                let &[Some(a), Some(b), Some(c)] = window else { continue };
                triangles.push(if start % 2 == strip.order % 2 { [a, b, c] } else { [a, c, b] });
                starts.push([number as u32, start]);
            }
        }
        Self { stored, corners, triangles, starts }
    }

    fn into_geometry(self, of: &Target, colour: impl Fn(usize) -> Rgba) -> Geometry {
        let Self { stored, corners, triangles, starts } = self;
        let vertices = corners.iter().map(|&[position, uv, normal]| Vertex {
            position: stored.positions[position].unwrap_or_default(),
            normal: stored.normals.get(normal).copied().unwrap_or_default(),
            uv: stored.uvs.get(uv).copied().unwrap_or_default(),
            colour: colour(position),
        });
        let vertices = vertices.collect();
        let (vertex_count, triangle_count) = (corners.len(), starts.len());
        let by_vertex = Arc::new((stored.clone(), corners));
        let by_triangle = Arc::new((stored, starts));
        let (vertex_values, triangle_values) = (by_vertex.clone(), by_triangle.clone());
        Geometry {
            vertices,
            triangles,
            vertex_source: gathered(
                of,
                vertex_count,
                move |vertex| corner_parts(&by_vertex.0, by_vertex.1[vertex]).collect(),
                move |vertex| vec![("position index", vertex_values.1[vertex][0].to_string())],
            ),
            triangle_source: gathered(
                of,
                triangle_count,
                move |triangle| triangle_parts(&by_triangle.0, by_triangle.1[triangle]),
                move |triangle| {
                    let (stored, [strip, start]) = (&triangle_values.0, triangle_values.1[triangle]);
                    let indices = &stored.strips[strip as usize].indices[start as usize..][..3];
                    vec![("strip", strip.to_string()), ("position indices", format!("{indices:?}"))]
                },
            ),
        }
    }
}

fn by_material(mesh: &stored::Mesh) -> Vec<(usize, &stored::Strip)> {
    let mut strips: Vec<_> = mesh.strips.iter().enumerate().collect();
    strips.sort_by_key(|(_, strip)| mesh.material_slot(strip));
    strips
}

/// `material` is given an id, and `colour` the index of a position.
pub fn mesh(
    stored: &Arc<stored::Mesh>,
    of: &Target,
    mut material: impl FnMut(u32) -> Arc<Material>,
    colour: impl Fn(usize) -> Rgba + Send + 'static,
) -> Mesh {
    let is_drawn = |corners: &&[usize]| corners.iter().all(|index| stored.position(*index).is_some());
    let mut batches: Vec<Batch> = Vec::new();
    for run in by_material(stored)
        .chunk_by(|left, right| stored.material_slot(left.1) == stored.material_slot(right.1))
    {
        let count = run.iter().flat_map(|(_, strip)| strip.indices.windows(3)).filter(is_drawn).count();
        if count == 0 {
            continue;
        }
        let first = batches.last().map_or(0, |batch| batch.triangles.end);
        let mut material =
            material(stored.materials.get(stored.material_slot(run[0].1)).map_or(0, |it| it.id));
        if stored.corners.is_empty() {
            material = Arc::new(Material { textures: Vec::new(), animation: None, ..(*material).clone() });
        }
        batches.push(Batch { triangles: first..first + count, material });
    }
    let (stored, target) = (stored.clone(), of.clone());
    Mesh::new(of.name(), batches, move || Triangulated::new(stored).into_geometry(&target, colour))
}

fn corner_at(mesh: &stored::Mesh, strip: usize, index: usize) -> Corner {
    let [uv, normal] =
        mesh.corners.get(strip).and_then(|it| it.get(index)).copied().unwrap_or([usize::MAX; 2]);
    [mesh.strips[strip].indices[index], uv, normal]
}

fn corner_parts(
    mesh: &stored::Mesh,
    [position, uv, normal]: Corner,
) -> impl Iterator<Item = (&'static str, Span)> {
    let uv = (uv < mesh.uvs.len()).then(|| ("texture coordinates", mesh.uvs.span_of(uv)));
    let normal = (normal < mesh.normals.len()).then(|| ("normals", mesh.normals.span_of(normal)));
    [(OWN, mesh.positions.span_of(position))].into_iter().chain(uv).chain(normal)
}

fn triangle_parts(mesh: &stored::Mesh, start: [u32; 2]) -> Parts {
    let [strip, start] = start.map(|it| it as usize);
    let mut parts = Parts::new();
    parts.push((OWN, mesh.strips[strip].indices.span_of(start).sub(0, 3 * 2)));
    parts.extend((start..start + 3).flat_map(|index| corner_parts(mesh, corner_at(mesh, strip, index))));
    let corners = mesh.corners.get(strip).filter(|corners| start + 3 <= corners.len());
    parts.extend(corners.map(|corners| ("corners", corners.span_of(start).sub(0, 3 * 4))));
    parts
}

pub fn pieces(loader: &mut Loader, of: &Target, stored: &Arc<stored::Mesh>) -> Vec<Piece> {
    let mesh = mesh(stored, of, |id| loader.material(id), |_| [255; 4]);
    let bounds = Bounds::around(stored.positions.iter().flatten().copied());
    let colliders = stored.colliders.iter().map(|(collider, span)| {
        let (name, transform, shape) = match *collider {
            Collider::Sphere { centre, radius } => {
                ("sphere", Mat4::from_translation(centre), MarkerShape::Sphere { radius })
            }
            Collider::Box(transform) => {
                ("box", transform, MarkerShape::Box { min: Vec3::new(-1.0, 0.0, -1.0), max: Vec3::ONE })
            }
            Collider::Cylinder { base, top, radius } => {
                ("cylinder", Mat4::from_translation(base), MarkerShape::Cylinder { top, radius })
            }
        };
        Piece {
            name: format!("{} {name}", of.name()),
            transform,
            origin: Some(Origin::new(span.clone()).owned_by(of.address.clone())),
            ..Piece::marker(of, Category::Collision, shape)
        }
    });
    [Piece {
        bounds,
        stored: Some(stored.clone()),
        ..Piece::new(of, Category::Geometry, Form::Mesh(mesh.into()))
    }]
    .into_iter()
    .chain(colliders)
    .collect()
}
