//! Triangles.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::Material;
use crate::asset::{Rgba, Traced};
use crate::bytes::cache::Weigh;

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

pub struct Mesh {
    pub name: String,
    /// Positions are finite.
    pub vertices: Vec<Vertex>,
    /// Indices are in range.
    pub triangles: Vec<[u32; 3]>,
    /// Together they cover the triangles.
    pub batches: Vec<Batch>,
    pub triangle_source: Traced,
    pub vertex_source: Traced,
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
        self.vertices.weight() + self.triangles.weight()
    }
}
