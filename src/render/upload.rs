//! What is put on the device once for a scene: vertices, triangles, materials and lights.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use wgpu::BufferUsages;

use super::materials::{Binder, at_time};
use super::{Gpu, PreparedScene};
use crate::asset::scene::{Falloff, Lighting, Material, Mesh, is_placeable};
use crate::bytes::Result;

#[derive(Clone)]
pub struct Upload {
    pub vertices: wgpu::Buffer,
    pub triangles: wgpu::Buffer,
    /// Three lines for each triangle, made when first drawn.
    edges: Option<wgpu::Buffer>,
    pub lightings: wgpu::Buffer,
    /// By object. 0 is no lighting.
    pub lighting_numbers: Vec<u32>,
    pub meshes: Vec<MeshUpload>,
    pub materials: Vec<MaterialUpload>,
    pub binder: Binder,
    /// What the vertices and triangles are made of.
    geometry: Vec<Arc<Mesh>>,
    seconds: f32,
}

#[derive(Clone)]
pub struct MeshUpload {
    /// Among all the triangles of the scene.
    pub triangles: Range<u32>,
    /// Runs of those triangles, each with the number of its material.
    pub batches: Vec<(Range<u32>, usize)>,
}

#[derive(Clone)]
pub struct MaterialUpload {
    stored: Arc<Material>,
    /// As it is at the current time.
    pub current: Material,
    pub bound: wgpu::BindGroup,
}

impl Upload {
    /// Whatever the scene shares with that of an `earlier` upload is not uploaded again.
    pub fn new(gpu: &Gpu, prepared: &PreparedScene, earlier: Option<&Self>) -> Result<Self> {
        let mut binder = earlier.map(|it| it.binder.clone()).unwrap_or_default();
        let mut materials = Numbering::default();
        let mut meshes: Vec<MeshUpload> = Vec::new();
        for mesh in &prepared.meshes {
            let first = meshes.last().map_or(0, |previous| previous.triangles.end);
            let among_all = |triangle: usize| first + triangle.min(mesh.triangles.len()) as u32;
            let runs = mesh.batches.chunk_by(|a, b| {
                Arc::ptr_eq(&a.material, &b.material) && a.triangles.end == b.triangles.start
            });
            let batches = runs.map(|run| {
                let triangles =
                    among_all(run[0].triangles.start)..among_all(run[run.len() - 1].triangles.end);
                (triangles, materials.number(&run[0].material))
            });
            let batches = batches.filter(|(triangles, _)| !triangles.is_empty()).collect();
            meshes.push(MeshUpload { triangles: first..among_all(usize::MAX), batches });
        }
        let upload_material = |(number, stored): (usize, Arc<Material>)| {
            let known =
                earlier.and_then(|it| it.materials.get(number)).filter(|it| Arc::ptr_eq(&it.stored, &stored));
            if let Some(known) = known.filter(|_| !stored.changes()) {
                return Ok(known.clone());
            }
            let current = at_time(&stored, 0.0).into_owned();
            Ok(MaterialUpload { bound: binder.bind(gpu, &current, number, 0.0)?, current, stored })
        };
        let materials =
            materials.items.into_iter().enumerate().map(upload_material).collect::<Result<_>>()?;

        let mut lightings = Numbering::default();
        let objects = prepared.scene.objects.iter();
        let lighting_numbers =
            objects.map(|it| it.lighting.as_ref().map_or(0, |it| lightings.number(it) as u32 + 1)).collect();
        let lightings = [unlit()].into_iter().chain(lightings.items.iter().map(|it| packed(it)));
        binder.forget_unused();
        let is_same = |it: &&Self| {
            it.geometry.len() == prepared.meshes.len()
                && it.geometry.iter().zip(&prepared.meshes).all(|(old, new)| old.shares_geometry_with(new))
        };
        let (vertices, triangles, edges) = if let Some(same) = earlier.filter(is_same) {
            (same.vertices.clone(), same.triangles.clone(), same.edges.clone())
        } else {
            let vertices: Vec<_> = prepared.meshes.iter().map(|mesh| mesh.vertices.as_slice()).collect();
            (
                gpu.buffer(BufferUsages::VERTEX, &vertices.concat())?,
                gpu.buffer(BufferUsages::INDEX, &all_triangles(&prepared.meshes))?,
                None,
            )
        };
        Ok(Self {
            vertices,
            triangles,
            edges,
            geometry: prepared.meshes.clone(),
            lightings: gpu.buffer(BufferUsages::STORAGE, &lightings.collect::<Vec<_>>())?,
            lighting_numbers,
            meshes,
            materials,
            binder,
            seconds: 0.0,
        })
    }

    pub fn edges(&mut self, gpu: &Gpu, prepared: &PreparedScene) -> Result<wgpu::Buffer> {
        if let Some(edges) = &self.edges {
            return Ok(edges.clone());
        }
        let edges: Vec<_> =
            all_triangles(&prepared.meshes).into_iter().map(|[a, b, c]| [a, b, b, c, c, a]).collect();
        Ok(self.edges.insert(gpu.buffer(BufferUsages::INDEX, &edges)?).clone())
    }

    /// Brings the materials that change to this time.
    pub fn set_time(&mut self, gpu: &Gpu, seconds: f32) -> Result<()> {
        if std::mem::replace(&mut self.seconds, seconds) != seconds {
            for (number, material) in
                self.materials.iter_mut().enumerate().filter(|(_, it)| it.stored.changes())
            {
                material.current = at_time(&material.stored, seconds).into_owned();
                material.bound = self.binder.bind(gpu, &material.current, number, seconds)?;
            }
            self.binder.forget_unused();
        }
        Ok(())
    }
}

/// Numbers shared things in the order that they are met.
struct Numbering<T> {
    items: Vec<Arc<T>>,
    numbers: HashMap<*const T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T> Numbering<T> {
    fn number(&mut self, item: &Arc<T>) -> usize {
        *self.numbers.entry(Arc::as_ptr(item)).or_insert_with(|| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

/// Indices among all the vertices. A triangle that cannot be drawn keeps its number, and has no area.
fn all_triangles(meshes: &[Arc<Mesh>]) -> Vec<[u32; 3]> {
    let mut all = Vec::new();
    let mut first = 0;
    for mesh in meshes {
        let is_drawable =
            |index: &u32| mesh.vertices.get(*index as usize).is_some_and(|it| is_placeable(it.position));
        all.extend(
            mesh.triangles
                .iter()
                .map(|it| if it.iter().all(is_drawable) { it.map(|index| first + index) } else { [0; 3] }),
        );
        first += mesh.vertices.len() as u32;
    }
    all
}

/// What objects without lighting get. Only reflections look at it, for the direction of a light.
fn unlit() -> [Vec4; 14] {
    std::array::from_fn(|row| if row == 2 { Vec4::Y } else { Vec4::ZERO })
}

/// The shader's `Lighting`.
fn packed(lighting: &Lighting) -> [Vec4; 14] {
    let mut rows = [Vec4::ZERO; 14];
    rows[0] = lighting.ambient.extend(0.0);
    rows[1] = lighting.colour.extend(0.0);
    rows[2] = lighting.towards_light.normalize_or_zero().extend(0.0);
    (rows[3], rows[4]) =
        lighting.fog.map_or((Vec4::ZERO, Vec4::W), |fog| (fog.colour.extend(0.0), fog.fog_from_world.row(1)));
    for (index, point) in lighting.points.iter().take(4).enumerate() {
        rows[5][index] = (point.falloff == Falloff::Inverse).into();
    }
    for (rows, point) in rows[6..].chunks_exact_mut(2).zip(&lighting.points) {
        rows.copy_from_slice(&[point.position.extend(point.inner), point.colour.extend(point.outer)]);
    }
    rows
}
