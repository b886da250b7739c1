//! A SURFACE as a grid of triangles on each patch, and its control net.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};

use super::stage::{Piece, Stage, Stratum};
use super::traced::{OWN, Parts, gathered};
use crate::asset::Origin;
use crate::asset::scene::{Batch, Form, MarkerShape, Mesh, Vertex};
use crate::bytes::Result;
use crate::bytes::limits::Limit;
use crate::formats::chum::records::bezier;
use crate::formats::chum::records::surface::{Patch, Surface};
use crate::formats::chum::scope::Target;

const TRIANGLES: Limit = Limit { name: "triangles in one surface", max: 4_000_000 };

pub fn tessellate(stage: &mut Stage, of: &Target, surface: &Arc<Surface>) -> Result<Piece> {
    let steps = stage.patch_steps;
    let (each_triangles, each_vertices) = (2 * steps * steps, (steps + 1) * (steps + 1));
    TRIANGLES.check((surface.patches.len() * each_triangles) as u64)?;
    let mut patches: Vec<_> = surface.patches.iter().enumerate().collect();
    patches.sort_by_key(|(_, patch)| patch.material);
    let mut vertices = Vec::with_capacity(patches.len() * each_vertices);
    let mut triangles = Vec::with_capacity(patches.len() * each_triangles);
    let (mut batches, mut drawn) = (Vec::new(), Vec::new());
    for run in patches.chunk_by(|left, right| left.1.material == right.1.material) {
        let first = triangles.len();
        for (number, patch) in run {
            let corner = vertices.len() as u32;
            if sample(surface, patch, steps, &mut vertices).is_some() {
                triangles.extend(grid(corner, steps as u32));
                drawn.push(*number);
            }
        }
        if triangles.len() > first {
            batches.push(Batch {
                triangles: first..triangles.len(),
                material: stage.material(run[0].1.material),
            });
        }
    }
    let drawn: Arc<[usize]> = drawn.into();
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
    let mesh =
        Mesh { name: of.name().to_owned(), vertices, triangles, batches, triangle_source, vertex_source };
    Ok(Piece::new(of, Stratum::Geometry, Form::Mesh(mesh.into())))
}

/// Appends the patch's vertices row by row, or nothing if it is damaged.
fn sample(surface: &Surface, patch: &Patch, steps: usize, vertices: &mut Vec<Vertex>) -> Option<()> {
    // A point on the patch is an average of these, so it cannot overflow if they are far from doing so.
    let net = surface.net(patch).filter(|net| net.as_flattened().iter().all(|it| (*it * 2.0).is_finite()))?;
    let normals =
        patch.normals.map(|index| surface.normals.get(usize::from(index)).copied().unwrap_or_default());
    let along = |step: usize| step as f32 / steps as f32;
    let columns = [0, 1, 2, 3].map(|column| net.map(|row| row[column]));
    for t in (0..=steps).map(along) {
        let across = columns.map(|column| bezier(column, t));
        let uvs: [Vec2; 2] = [patch.uvs[0].lerp(patch.uvs[3], t), patch.uvs[1].lerp(patch.uvs[2], t)];
        let normals = [normals[0].lerp(normals[3], t), normals[1].lerp(normals[2], t)];
        vertices.extend((0..=steps).map(along).map(|s| Vertex {
            position: bezier(across, s),
            normal: normals[0].lerp(normals[1], s).normalize_or_zero(),
            uv: uvs[0].lerp(uvs[1], s),
            colour: [255; 4],
        }));
    }
    Some(())
}

/// From the front, a patch's corners go clockwise.
fn grid(first: u32, steps: u32) -> impl Iterator<Item = [u32; 3]> {
    let cells =
        (0..steps).flat_map(move |row| (0..steps).map(move |column| first + row * (steps + 1) + column));
    cells.flat_map(move |at| {
        let below = at + steps + 1;
        [[at, below, below + 1], [at, below + 1, at + 1]]
    })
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
            ..Piece::marker(of, Stratum::ControlNet, MarkerShape::Point)
        })
    });
    [Piece::marker(of, Stratum::ControlNet, MarkerShape::Lines(lines))].into_iter().chain(dots).collect()
}
