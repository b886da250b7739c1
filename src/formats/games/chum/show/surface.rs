//! A SURFACE as a grid of triangles on each patch, and its control net.

use std::array::from_fn;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec3A};

use super::loader::Loader;
use super::piece::{Category, Piece};
use super::traced::{OWN, Parts, gathered};
use crate::asset::Origin;
use crate::asset::scene::{Batch, Bounds, Form, Geometry, MarkerShape, Mesh, Vertex};
use crate::bytes::{Result, limits};
use crate::formats::games::chum::records::bezier_weights;
use crate::formats::games::chum::records::surface::{Patch, Surface};
use crate::formats::games::chum::scope::Target;

pub fn tessellate(loader: &mut Loader, of: &Target, surface: &Arc<Surface>) -> Result<Piece> {
    let steps = loader.patch_steps;
    let mut patches: Vec<_> =
        surface.patches.iter().enumerate().filter(|(_, it)| columns(surface, it).is_some()).collect();
    limits::DISTINCT_TRIANGLES.check((patches.len() * 2 * steps * steps) as u64)?;
    patches.sort_by_key(|(_, patch)| patch.material);
    let mut batches: Vec<Batch> = Vec::new();
    for run in patches.chunk_by(|left, right| left.1.material == right.1.material) {
        let first = batches.last().map_or(0, |batch| batch.triangles.end);
        let triangles = first..first + run.len() * 2 * steps * steps;
        batches.push(Batch { triangles, material: loader.material(run[0].1.material) });
    }
    let (drawn, stored, target) = (patches.iter().map(|it| it.0).collect(), surface.clone(), of.clone());
    let mesh = Mesh::new(of.name(), batches, move || geometry(&target, &stored, drawn, steps));
    // A patch lies within its control points.
    let bounds = Bounds::around(surface.points.iter().flatten().copied());
    Ok(Piece { bounds, ..Piece::new(of, Category::Geometry, Form::Mesh(mesh.into())) })
}

/// `drawn` has the numbers of the patches, in the order of their triangles.
fn geometry(of: &Target, surface: &Arc<Surface>, drawn: Arc<[usize]>, steps: usize) -> Geometry {
    let (each_triangles, each_vertices) = (2 * steps * steps, (steps + 1) * (steps + 1));
    let mut vertices = Vec::with_capacity(drawn.len() * each_vertices);
    let mut triangles = Vec::with_capacity(drawn.len() * each_triangles);
    let grid = grid(steps as u32);
    let stops: Vec<Stop> = (0..=steps).map(|step| Stop::at(step as f32 / steps as f32)).collect();
    for number in drawn.iter() {
        let corner = vertices.len() as u32;
        sample(surface, &surface.patches[*number], &stops, &mut vertices);
        triangles.extend(grid.iter().map(|[a, b, c]| [corner + a, corner + b, corner + c]));
    }
    let source = |each: usize| {
        let (surface, numbers, shown) = (surface.clone(), drawn.clone(), drawn.clone());
        gathered(
            of,
            drawn.len() * each,
            move |element| patch_parts(&surface, &surface.patches[numbers[element / each]]),
            move |element| vec![("patch", shown[element / each].to_string())],
        )
    };
    let (triangle_source, vertex_source) = (source(each_triangles), source(each_vertices));
    Geometry { vertices, triangles, triangle_source, vertex_source }
}

/// A place along either axis of a patch.
struct Stop {
    share: f32,
    weights: [Vec3A; 4],
}

impl Stop {
    fn at(share: f32) -> Self {
        Self { share, weights: bezier_weights(share).map(Vec3A::splat) }
    }

    #[inline]
    fn on(&self, [a, b, c, d]: [Vec3A; 4]) -> Vec3A {
        a * self.weights[0] + b * self.weights[1] + c * self.weights[2] + d * self.weights[3]
    }
}

/// The patch's control points, unless it is damaged.
fn columns(surface: &Surface, patch: &Patch) -> Option<[[Vec3A; 4]; 4]> {
    let net = surface.net(patch)?;
    let columns: [[Vec3A; 4]; 4] = from_fn(|column| from_fn(|row| net[row][column].into()));
    // A point on the patch is an average of these, so it cannot overflow if they are far from doing so.
    columns.as_flattened().iter().all(|it| (*it * 2.0).is_finite()).then_some(columns)
}

/// Appends the patch's vertices row by row.
fn sample(surface: &Surface, patch: &Patch, stops: &[Stop], vertices: &mut Vec<Vertex>) {
    let columns = columns(surface, patch).unwrap_or_default();
    let normal = |corner: usize| surface.normals.get(usize::from(patch.normals[corner])).copied();
    let normals: [Vec3A; 4] = from_fn(|corner| normal(corner).unwrap_or_default().into());
    for row in stops {
        let (across, t) = (from_fn(|column| row.on(columns[column])), row.share);
        let uvs: [Vec2; 2] = [patch.uvs[0].lerp(patch.uvs[3], t), patch.uvs[1].lerp(patch.uvs[2], t)];
        let normals = [normals[0].lerp(normals[3], t), normals[1].lerp(normals[2], t)];
        vertices.extend(stops.iter().map(|stop| Vertex {
            position: stop.on(across).into(),
            normal: normals[0].lerp(normals[1], stop.share).normalize_or_zero().into(),
            uv: uvs[0].lerp(uvs[1], stop.share),
            colour: [255; 4],
        }));
    }
}

/// The triangles of one patch. From the front, its corners go clockwise.
fn grid(steps: u32) -> Vec<[u32; 3]> {
    let cells = (0..steps).flat_map(|row| (0..steps).map(move |column| row * (steps + 1) + column));
    let halves = |at: u32| [[at, at + steps + 1, at + steps + 2], [at, at + steps + 2, at + 1]];
    cells.flat_map(halves).collect()
}

fn patch_parts(surface: &Surface, patch: &Patch) -> Parts {
    let mut parts = Parts::new();
    parts.push((OWN, patch.span.clone()));
    let sides = surface.sides(patch).unwrap_or_default();
    parts.extend(sides.as_flattened().iter().map(|point| ("points", surface.points.span_of(*point))));
    parts.extend(patch.edges.map(|edge| ("edges", surface.edges.span_of(edge.into()))));
    let normals = patch.normals.into_iter().map(usize::from).filter(|normal| *normal < surface.normals.len());
    parts.extend(normals.map(|normal| ("normals", surface.normals.span_of(normal))));
    parts
}

/// The lines between the control points, and a dot on each stored one.
pub fn control_net(of: &Target, surface: &Surface) -> Vec<Piece> {
    let nets = surface.patches.iter().filter_map(|patch| surface.net(patch));
    let lines = nets.flat_map(|net| {
        let rungs = (0..4).flat_map(|line| (0..3).map(move |step| (line, step)));
        rungs.flat_map(move |(line, step)| {
            [[net[line][step], net[line][step + 1]], [net[step][line], net[step + 1][line]]]
        })
    });
    let lines: Arc<[[Vec3; 2]]> = lines.filter(|line| line.iter().all(|end| end.is_finite())).collect();
    let dots = surface.points.iter().enumerate().filter_map(|(index, point)| {
        Some(Piece {
            name: format!("point {index}"),
            transform: Mat4::from_translation((*point)?),
            origin: Some(Origin::new(surface.points.span_of(index)).owned_by(of.address.clone())),
            ..Piece::marker(of, Category::ControlNet, MarkerShape::Point)
        })
    });
    [Piece::marker(of, Category::ControlNet, MarkerShape::Lines(lines))].into_iter().chain(dots).collect()
}
