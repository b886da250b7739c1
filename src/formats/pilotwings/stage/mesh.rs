//! Meshes whose every triangle and vertex leads back to its bytes.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Affine2, Vec3, Vec4};

use super::Lack;
use super::material::Surface;
use crate::asset::scene::{self, Blend, Material, Mesh, Vertex};
use crate::asset::{Origin, PerElement};
use crate::bytes::Result;
use crate::formats::pilotwings::game::Game;
use crate::formats::pilotwings::graphics::geometry::{
    Batch, Geometry, State, TRIANGLE_COMMAND_BYTES, Triangle,
};

/// The three vertex indices that a collision record starts with.
const COLLISION_RECORD_BYTES: usize = 6;

/// How the vertices of some triangles are to be understood.
#[derive(Clone, Copy)]
enum Shading {
    Coloured,
    Reflecting,
    Plain,
}

/// Builds the meshes of one file, one after another.
pub struct MeshBuilder<'a> {
    geometry: &'a Arc<Geometry>,
    /// World units in one vertex unit, where no matrix says so.
    scale: f32,
    /// For each stored vertex, the last run that used it and its place in that run's mesh.
    copies: Vec<(u32, u32)>,
    run: u32,
    draft: Draft,
    pub lacks: Vec<Lack>,
}

#[derive(Default)]
struct Draft {
    vertices: Vec<Vertex>,
    triangles: Vec<[u32; 3]>,
    batches: Vec<scene::Batch>,
    stored_vertices: Vec<u16>,
    stored_triangles: Vec<Triangle>,
}

impl Draft {
    /// With room for about as many vertices.
    fn for_triangles(count: usize) -> Self {
        Self {
            vertices: Vec::with_capacity(count),
            triangles: Vec::with_capacity(count),
            batches: Vec::new(),
            stored_vertices: Vec::with_capacity(count),
            stored_triangles: Vec::with_capacity(count),
        }
    }
}

impl<'a> MeshBuilder<'a> {
    pub fn new(geometry: &'a Arc<Geometry>, scale: f32) -> Self {
        let copies = vec![(0, 0); geometry.vertex_count()];
        Self { geometry, scale, copies, run: 0, draft: Draft::default(), lacks: Vec::new() }
    }

    /// `None` if the batches draw nothing.
    pub fn drawn(
        &mut self,
        name: String,
        batches: &[Batch],
        game: &Game,
        swaps: Option<usize>,
    ) -> Result<Option<Arc<Mesh>>> {
        self.draft = Draft::for_triangles(batches.iter().map(|batch| batch.triangles.len()).sum());
        for batch in batches.iter().filter(|batch| !batch.triangles.is_empty()) {
            let surface = Surface::of(game, batch.state, swaps)?;
            self.lacks.extend(surface.lack.clone().map(|message| (message, batch.state_field.clone())));
            let shading =
                if batch.state.has(State::REFLECTION) { Shading::Reflecting } else { Shading::Coloured };
            let triangles = &self.geometry.triangles[batch.triangles.clone()];
            self.add_run(triangles, surface.material.clone(), surface.uv_from_texel, shading);
        }
        Ok(self.finish(name, TRIANGLE_COMMAND_BYTES))
    }

    pub fn collision(&mut self, name: String, triangles: &[Triangle]) -> Option<Arc<Mesh>> {
        static MATERIAL: LazyLock<Arc<Material>> = LazyLock::new(|| {
            let colour = Vec4::new(1.0, 0.35, 0.2, 0.45);
            Arc::new(Material {
                name: "collision".to_owned(),
                colour,
                blend: Blend::Alpha,
                is_decal: true,
                ..Material::default()
            })
        });
        self.draft = Draft::for_triangles(triangles.len());
        self.add_run(triangles, MATERIAL.clone(), Affine2::IDENTITY, Shading::Plain);
        self.finish(name, COLLISION_RECORD_BYTES)
    }

    /// Runs share no vertices, since each has its own texture coordinates.
    fn add_run(
        &mut self,
        triangles: &[Triangle],
        material: Arc<Material>,
        uv_from_texel: Affine2,
        shading: Shading,
    ) {
        self.run += 1;
        let draft = &mut self.draft;
        let mut copy_of = |index: u16| {
            let copy = &mut self.copies[usize::from(index)];
            if copy.0 != self.run {
                *copy = (self.run, draft.vertices.len() as u32);
                let stored = self.geometry.vertex(index);
                let [x, y, z, alpha] = stored.colour;
                let (normal, colour) = match shading {
                    Shading::Coloured => (Vec3::ZERO, stored.colour),
                    Shading::Reflecting => {
                        let normal = Vec3::from_array([x, y, z].map(|it| it.cast_signed().into()));
                        (normal.normalize_or_zero(), [255, 255, 255, alpha])
                    }
                    Shading::Plain => (Vec3::ZERO, [255; 4]),
                };
                let (position, uv) =
                    (stored.position * self.scale, uv_from_texel.transform_point2(stored.texel));
                draft.vertices.push(Vertex { position, normal, uv, colour });
                draft.stored_vertices.push(index);
            }
            copy.1
        };
        let first = draft.triangles.len();
        draft.triangles.resize(first + triangles.len(), [0; 3]);
        for (copies, triangle) in draft.triangles[first..].iter_mut().zip(triangles) {
            copies.iter_mut().zip(triangle.corners).for_each(|(copy, corner)| *copy = copy_of(corner));
        }
        draft.stored_triangles.extend(triangles);
        draft.batches.push(scene::Batch { triangles: first..draft.triangles.len(), material });
    }

    fn finish(&mut self, name: String, record_bytes: usize) -> Option<Arc<Mesh>> {
        let Draft { vertices, triangles, batches, stored_vertices, stored_triangles } =
            std::mem::take(&mut self.draft);
        if triangles.is_empty() {
            return None;
        }
        let layer = &self.geometry.vertex_span.layer;
        let stored = Arc::new((self.geometry.clone(), stored_triangles, stored_vertices));
        let [for_triangles, for_corners, for_vertices] = [stored.clone(), stored.clone(), stored.clone()];
        let triangle_source = Arc::new(PerElement {
            layer: layer.clone(),
            count: triangles.len(),
            locate: move |index: usize| -> [Range<u64>; 4] {
                let (geometry, triangles, _) = &*for_triangles;
                let Triangle { corners, offset } = triangles[index];
                let [a, b, c] = corners.map(|corner| geometry.vertex_range(corner));
                [offset.into()..u64::from(offset) + record_bytes as u64, a, b, c]
            },
            describe: move |index: usize, origin: Origin| {
                let (geometry, triangles, _) = &*for_corners;
                let [a, b, c] = triangles[index].corners;
                origin.value("vertices", format!("{a}, {b}, {c}")).owned_by(geometry.owner.address.clone())
            },
        });
        let vertex_source = Arc::new(PerElement {
            layer: layer.clone(),
            count: vertices.len(),
            locate: move |index: usize| [for_vertices.0.vertex_range(for_vertices.2[index])],
            describe: move |index: usize, origin: Origin| describe_vertex(&stored.0, stored.2[index], origin),
        });
        Some(Arc::new(Mesh { name, vertices, triangles, batches, triangle_source, vertex_source }))
    }
}

fn describe_vertex(geometry: &Geometry, index: u16, origin: Origin) -> Origin {
    let vertex = geometry.vertex(index);
    origin
        .value("vertex", index)
        .value(
            "stored position",
            format!("{}, {}, {}", vertex.position.x, vertex.position.y, vertex.position.z),
        )
        .value("texel", format!("{}, {}", vertex.texel.x, vertex.texel.y))
        .value("colour", format!("#{:08X}", u32::from_be_bytes(vertex.colour)))
        .owned_by(geometry.owner.address.clone())
}
