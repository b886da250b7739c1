//! Meshes whose every triangle and vertex leads back to its bytes.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{Affine2, Vec3, Vec4};

use super::Appearance;
use super::material::Surface;
use super::recolour::Recolouring;
use crate::asset::scene::{self, Blend, Bounds, Material, Mesh, Mould, Vertex};
use crate::asset::{Origin, PerElement, Traced};
use crate::bytes::cache::{fingerprint, key};
use crate::bytes::{LayerId, Result};
use crate::formats::games::pilotwings::game::Game;
use crate::formats::games::pilotwings::graphics::geometry::{
    Batch, Geometry, State, StoredVertex, TRIANGLE_COMMAND_BYTES, Triangle,
};
use crate::formats::kit::MissingPart;

/// The three vertex indices that a collision record starts with.
const COLLISION_RECORD_BYTES: u64 = 6;

/// How the vertices of some triangles are to be understood.
#[derive(Clone, Copy, Hash)]
enum Shading {
    Coloured,
    Recoloured(Recolouring),
    Reflecting,
    Plain,
}

/// Which of a file's two lists of triangles a mesh is a stretch of.
#[derive(Clone, Copy)]
enum List {
    Drawn,
    Collision,
}

impl List {
    fn of(self, geometry: &Geometry) -> &[Triangle] {
        match self {
            Self::Drawn => &geometry.triangles,
            Self::Collision => &geometry.collision,
        }
    }

    fn record_bytes(self) -> u64 {
        match self {
            Self::Drawn => TRIANGLE_COMMAND_BYTES as u64,
            Self::Collision => COLLISION_RECORD_BYTES,
        }
    }
}

/// Triangles of one material. Runs share no vertices, since each has its own texture coordinates.
struct Run {
    triangles: Range<usize>,
    material: Arc<Material>,
    uv_from_texel: Affine2,
    shading: Shading,
}

// A file, and a hash of all else that decides a mesh's vertices.
key!(struct MouldOf(LayerId, u64) => Mould);

/// Builds the meshes of one file, one after another.
pub struct MeshBuilder<'a> {
    geometry: &'a Arc<Geometry>,
    /// World units in one vertex unit, where no matrix says so.
    scale: f32,
    pub missing: Vec<MissingPart>,
}

impl<'a> MeshBuilder<'a> {
    pub fn new(geometry: &'a Arc<Geometry>, scale: f32) -> Self {
        Self { geometry, scale, missing: Vec::new() }
    }

    /// The batches follow one another in the file. `None` if they draw nothing.
    pub(super) fn drawn(
        &mut self,
        name: String,
        batches: &[Batch],
        game: &Game,
        appearance: Appearance,
    ) -> Result<Option<Arc<Mesh>>> {
        let mut runs = Vec::with_capacity(batches.len());
        for batch in batches.iter().filter(|batch| !batch.triangles.is_empty()) {
            let surface = Surface::of(game, batch.state, appearance)?;
            self.missing.extend(
                surface
                    .missing
                    .clone()
                    .map(|reason| MissingPart { reason, field: batch.state_field.clone() }),
            );
            runs.push(Run {
                triangles: batch.triangles.clone(),
                material: surface.material.clone(),
                uv_from_texel: surface.uv_from_texel,
                shading: match (appearance.recolouring, self.geometry.tint_weight) {
                    _ if batch.state.has(State::REFLECTION) => Shading::Reflecting,
                    (None, _) | (_, 0.0) => Shading::Coloured,
                    (Some(recolouring), _) => Shading::Recoloured(recolouring),
                },
            });
        }
        let shapes = runs.iter().map(|run| {
            (run.triangles.clone(), run.uv_from_texel.to_cols_array().map(f32::to_bits), run.shading)
        });
        let shape = shapes.fold(self.scale.to_bits().into(), |sum: u64, run| fingerprint(&(sum, run)));
        let key = MouldOf(self.geometry.owner.stored.layer.content_id(), shape);
        Ok(self.build(name, List::Drawn, runs, &*game.shared(key, || Ok(Mould::default()))?))
    }

    pub fn collision(&self, name: String, triangles: Range<usize>) -> Option<Arc<Mesh>> {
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
        let (material, uv_from_texel) = (MATERIAL.clone(), Affine2::IDENTITY);
        self.build(
            name,
            List::Collision,
            vec![Run { triangles, material, uv_from_texel, shading: Shading::Plain }],
            &Mould::default(),
        )
    }

    pub fn bounds(&self) -> Option<Bounds> {
        let Bounds { min, max } = self.geometry.bounds()?;
        Bounds::around([min * self.scale, max * self.scale])
    }

    fn build(&self, name: String, list: List, runs: Vec<Run>, mould: &Mould) -> Option<Arc<Mesh>> {
        let stretch =
            Some(runs.first()?.triangles.start..runs.last()?.triangles.end).filter(|it| !it.is_empty())?;
        let in_mesh = |run: &Run| run.triangles.start - stretch.start..run.triangles.end - stretch.start;
        let batches =
            runs.iter().map(|run| scene::Batch { triangles: in_mesh(run), material: run.material.clone() });
        let (batches, geometry, scale) = (batches.collect(), self.geometry.clone(), self.scale);
        Some(Arc::new(mould.cast(name, batches, move || triangulate(&geometry, list, stretch, &runs, scale))))
    }
}

/// Each run gets its own copy of every vertex that it uses.
fn triangulate(
    geometry: &Arc<Geometry>,
    list: List,
    stretch: Range<usize>,
    runs: &[Run],
    scale: f32,
) -> scene::Geometry {
    let (mut vertices, mut stored_vertices) = (Vec::new(), Vec::new());
    let mut triangles = Vec::with_capacity(stretch.len());
    // For each stored vertex, one more than the number of its last copy.
    let mut copies = vec![0; geometry.vertex_count()];
    for run in runs {
        let first = vertices.len() as u32;
        let mut copy_of = |index: u16| {
            let copy = &mut copies[usize::from(index)];
            if *copy <= first {
                vertices.push(run.shade(geometry.vertex(index), scale, geometry.tint_weight));
                stored_vertices.push(index);
                *copy = vertices.len() as u32;
            }
            *copy - 1
        };
        triangles
            .extend(list.of(geometry)[run.triangles.clone()].iter().map(|it| it.corners.map(&mut copy_of)));
    }
    let (triangle_source, vertex_source) =
        (triangle_source(geometry, list, stretch), vertex_source(geometry, stored_vertices));
    scene::Geometry { vertices, triangles, triangle_source, vertex_source }
}

impl Run {
    #[inline]
    fn shade(&self, stored: StoredVertex, scale: f32, tint_weight: f32) -> Vertex {
        let rgba @ [x, y, z, alpha] = stored.colour.into();
        let (normal, colour) = match self.shading {
            Shading::Coloured => (Vec3::ZERO, rgba),
            Shading::Recoloured(recolouring) => {
                (Vec3::ZERO, recolouring.vertex(rgba, stored.flag, tint_weight))
            }
            Shading::Reflecting => {
                let normal = Vec3::from_array([x, y, z].map(|it| it.cast_signed().into()));
                (normal.normalize_or_zero(), [255, 255, 255, alpha])
            }
            Shading::Plain => (Vec3::ZERO, [255; 4]),
        };
        Vertex {
            position: stored.position() * scale,
            normal,
            uv: self.uv_from_texel.transform_point2(stored.texel()),
            colour,
        }
    }
}

fn triangle_source(geometry: &Arc<Geometry>, list: List, stretch: Range<usize>) -> Traced {
    let (located, described, first) = (geometry.clone(), geometry.clone(), stretch.start);
    Arc::new(PerElement {
        layer: geometry.vertices.span.layer.clone(),
        count: stretch.len(),
        locate: move |index: usize| -> [Range<u64>; 4] {
            let Triangle { corners, offset } = list.of(&located)[first + index];
            let [a, b, c] = corners.map(|corner| located.vertex_range(corner));
            [offset.into()..u64::from(offset) + list.record_bytes(), a, b, c]
        },
        describe: move |index: usize, origin: Origin| {
            let [a, b, c] = list.of(&described)[first + index].corners;
            origin.value("vertices", format!("{a}, {b}, {c}")).owned_by(described.owner.address.clone())
        },
    })
}

fn vertex_source(geometry: &Arc<Geometry>, stored_vertices: Vec<u16>) -> Traced {
    let located = Arc::new((geometry.clone(), stored_vertices));
    let described = located.clone();
    Arc::new(PerElement {
        layer: geometry.vertices.span.layer.clone(),
        count: located.1.len(),
        locate: move |index: usize| [located.0.vertex_range(located.1[index])],
        describe: move |index: usize, origin: Origin| {
            describe_vertex(&described.0, described.1[index], origin)
        },
    })
}

fn describe_vertex(geometry: &Geometry, index: u16, origin: Origin) -> Origin {
    let vertex = geometry.vertex(index);
    origin
        .value("vertex", index)
        .value(
            "stored position",
            format!("{}, {}, {}", vertex.position.x, vertex.position.y, vertex.position.z),
        )
        .value("texel", format!("{}, {}", vertex.texel().x, vertex.texel().y))
        .value("colour", format!("#{:08X}", u32::from_be_bytes(vertex.colour.into())))
        .owned_by(geometry.owner.address.clone())
}
