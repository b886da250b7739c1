//! Triangles.

use std::ops::{Deref, Range};
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use glam::{Vec2, Vec3};
use parking_lot::Mutex;

use super::{Bounds, Material, is_placeable};
use crate::asset::{Rgba, Traced};
use crate::bytes::cache::Weigh;

/// Meshes have about as many vertices as triangles.
pub(super) const TRIANGLE_BYTES: usize = size_of::<Vertex>() + size_of::<[u32; 3]>();

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where none is stored; the face's own is used then.
    pub normal: Vec3,
    /// Each texture's `uv_matrix` takes this to its own space, where (0, 0) is the first stored pixel.
    pub uv: Vec2,
    pub colour: Rgba,
}

/// Its geometry is built when it is first used, as a frame's pixels are. That cannot fail, so whatever is
/// wrong with a mesh has been found by then.
pub struct Mesh {
    pub name: String,
    /// In order, they cover the triangles.
    pub batches: Vec<Batch>,
    body: Arc<Body>,
}

/// What meshes share that differ only in their materials.
struct Body {
    geometry: LazyLock<Geometry, Box<dyn FnOnce() -> Geometry + Send>>,
    survey: OnceLock<Survey>,
}

/// What a pass over all the vertices finds.
#[derive(Clone, Copy)]
pub struct Survey {
    pub bounds: Option<Bounds>,
    /// As they are where no colours are stored.
    pub are_all_white: bool,
    pub are_all_placeable: bool,
}

/// Makes meshes of one geometry, which they share for as long as any of them lives. So an edited texture
/// neither builds nor uploads the surfaces under it again.
#[derive(Default)]
pub struct Mould(Mutex<Weak<Body>>);

impl Mould {
    pub fn cast(
        &self,
        name: impl Into<String>,
        batches: Vec<Batch>,
        build: impl FnOnce() -> Geometry + Send + 'static,
    ) -> Mesh {
        let mut last = self.0.lock();
        let mesh = match last.upgrade() {
            Some(body) => Mesh { name: name.into(), batches, body },
            None => Mesh::new(name, batches, build),
        };
        *last = Arc::downgrade(&mesh.body);
        mesh
    }
}

impl Weigh for Mould {
    fn weight(&self) -> usize {
        size_of::<Body>()
    }
}

pub struct Geometry {
    /// Positions are finite.
    pub vertices: Vec<Vertex>,
    /// Indices are in range.
    pub triangles: Vec<[u32; 3]>,
    pub triangle_source: Traced,
    pub vertex_source: Traced,
}

impl Deref for Mesh {
    type Target = Geometry;

    fn deref(&self) -> &Geometry {
        &self.body.geometry
    }
}

#[cfg(test)]
impl std::ops::DerefMut for Mesh {
    fn deref_mut(&mut self) -> &mut Geometry {
        LazyLock::force_mut(&mut Arc::get_mut(&mut self.body).unwrap().geometry)
    }
}

#[derive(Clone)]
pub struct Batch {
    pub triangles: Range<usize>,
    pub material: Arc<Material>,
}

/// The bones of a model at rest, and how much each of them moves the vertices of one of its meshes.
pub struct Skin {
    /// The meshes of one model share these.
    pub bones: Arc<[Bone]>,
    /// By vertex: up to four indices into `bones`, and weights that add up to 1, or are all 0.
    pub weights: Vec<[(u16, f32); 4]>,
}

pub struct Bone {
    pub name: String,
    /// In the mesh's space.
    pub position: Vec3,
}

impl Mesh {
    pub fn new(
        name: impl Into<String>,
        batches: Vec<Batch>,
        build: impl FnOnce() -> Geometry + Send + 'static,
    ) -> Self {
        let body = Body { geometry: LazyLock::new(Box::new(build)), survey: OnceLock::new() };
        Self { name: name.into(), batches, body: body.into() }
    }

    pub fn shares_geometry_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.body, &other.body)
    }

    pub fn survey(&self) -> Survey {
        *self.body.survey.get_or_init(|| Survey {
            bounds: Bounds::around(self.vertices.iter().map(|it| it.position)),
            are_all_white: self.vertices.iter().all(|it| it.colour[..3] == [0xFF; 3]),
            are_all_placeable: self.vertices.iter().all(|it| is_placeable(it.position)),
        })
    }

    /// It is known without building the geometry.
    pub fn triangle_count(&self) -> usize {
        self.batches.last().map_or(0, |batch| batch.triangles.end)
    }

    pub fn corners(&self, triangle: usize) -> Option<[&Vertex; 3]> {
        let [a, b, c] = self.triangles.get(triangle)?.map(|index| self.vertices.get(index as usize));
        Some([a?, b?, c?])
    }

    pub fn batch_of(&self, triangle: usize) -> Option<&Batch> {
        self.batches.iter().find(|batch| batch.triangles.contains(&triangle))
    }
}

impl Weigh for Mesh {
    fn weight(&self) -> usize {
        self.triangle_count() * TRIANGLE_BYTES
    }
}
