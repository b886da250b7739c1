//! Forms cut into what exchange formats can hold: one material a piece, and nothing that is not a number.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::fingerprint::Fingerprints;
use crate::asset::Rgba;
use crate::asset::scene::{Cull, Form, Material, Mesh, Texture, Vertex, is_placeable};

/// Triangles of one material, and only the vertices that they use.
pub struct Piece<'a> {
    pub material: &'a Material,
    /// Either every normal is of unit length, or none is used.
    pub vertices: Vec<Vertex>,
    pub has_normals: bool,
    /// The visible side is the front.
    pub triangles: Vec<[u32; 3]>,
}

pub fn pieces<'a>(mesh: &'a Mesh, world_from_mesh: Mat4, fingerprints: &mut Fingerprints) -> Vec<Piece<'a>> {
    let normal_matrix = Mat3::from_mat4(world_from_mesh).inverse_or_zero().transpose();
    let place = |vertex: &Vertex| Vertex {
        position: world_from_mesh.transform_point3(vertex.position),
        normal: (normal_matrix * vertex.normal).normalize_or_zero(),
        ..*vertex
    };
    let placed: Vec<_> = mesh.vertices.iter().map(place).collect();
    let is_sound = |index: &u32| placed.get(*index as usize).is_some_and(|it| is_placeable(it.position));
    let runs = mesh
        .batches
        .chunk_by(|a, b| fingerprints.material(&a.material) == fingerprints.material(&b.material));
    // By vertex: the last run that used it, and its number there.
    let mut numbers = vec![(usize::MAX, 0); placed.len()];
    let pieces = runs.enumerate().map(|(run_index, run)| {
        let material = &run[0].material;
        // A placed copy of a mirrored mesh is wound as an instance of it would be.
        let is_reversed = (material.cull == Cull::Front) != (world_from_mesh.determinant() < 0.0);
        let mut vertices = Vec::new();
        let mut renumber = |index: u32| {
            let number = &mut numbers[index as usize];
            if number.0 != run_index {
                *number = (run_index, vertices.len() as u32);
                vertices.push(placed[index as usize]);
            }
            number.1
        };
        let stored = run.iter().filter_map(|batch| mesh.triangles.get(batch.triangles.clone())).flatten();
        let sound = stored.filter(|triangle| triangle.iter().all(is_sound));
        let triangles = sound
            .map(|&[a, b, c]| if is_reversed { [a, c, b] } else { [a, b, c] }.map(&mut renumber))
            .collect();
        let has_normals = vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO);
        Piece { material, vertices, has_normals, triangles }
    });
    pieces.filter(|piece| !piece.triangles.is_empty()).collect()
}

impl Piece<'_> {
    /// With (0, 0) at the top left of the texture's picture.
    pub fn uvs(&self, texture: &Texture) -> Vec<Vec2> {
        let uvs = self.vertices.iter().map(|vertex| texture.uv_matrix.transform_point2(vertex.uv));
        uvs.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO }).collect()
    }

    pub fn has_colours(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.colour != [0xFF; 4])
    }
}

/// A curve's path, or a marker's shape.
pub struct Wire {
    pub colour: Rgba,
    pub points: Vec<Vec3>,
    /// Whether each point is joined to the next. If not, they are joined in pairs.
    pub is_strip: bool,
}

pub fn wire(form: &Form, world_from_form: Mat4) -> Option<Wire> {
    let place = |point| Some(world_from_form.transform_point3(point)).filter(|it| is_placeable(*it));
    let wire = match form {
        Form::Curve(curve) => {
            let points = curve.line.iter().filter_map(|pose| place(pose.position)).collect();
            Wire { colour: curve.colour, points, is_strip: true }
        }
        Form::Marker(marker) => {
            let lines = marker.shape.lines().into_iter().filter_map(|[a, b]| Some([place(a)?, place(b)?]));
            Wire { colour: marker.colour, points: lines.flatten().collect(), is_strip: false }
        }
        Form::Mesh(_) | Form::Empty => return None,
    };
    (wire.points.len() > 1).then_some(wire)
}

/// The material's colour from 0 to 1. A reflection, which neither format has, counts as its average.
pub fn base_colour(material: &Material) -> Vec4 {
    let reflected = material.reflection.as_ref().filter(|_| material.textures.is_empty()).map(|texture| {
        let pixels = &texture.picture.pixels;
        pixels.iter().map(|pixel| Vec4::from(pixel.map(f32::from))).sum::<Vec4>()
            / (255 * pixels.len().max(1)) as f32
    });
    (material.colour + reflected.unwrap_or_default().with_w(0.0)).map(unit)
}

/// Clamps to 0..=1, and makes a number of what is not one.
pub fn unit(channel: f32) -> f32 {
    if channel > 0.0 { channel.min(1.0) } else { 0.0 }
}

pub fn textures(material: &Material) -> impl Iterator<Item = &Texture> {
    material.textures.iter().filter(|texture| !texture.picture.pixels.is_empty())
}
