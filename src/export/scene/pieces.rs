//! Forms cut into what exchange formats can hold: one material a piece, and nothing that is not a number.

use std::f32::consts::TAU;

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::fingerprint::Fingerprints;
use crate::asset::Rgba;
use crate::asset::scene::{Cull, Form, Material, Mesh, Texture, Vertex, is_placeable};

/// Triangles of one material, and only the vertices that they use.
pub struct Piece<'a> {
    pub material: &'a Material,
    /// Either every normal is of unit length, or none is used.
    pub vertices: Vec<Vertex>,
    pub has_normals: bool,
    /// For each vertex, its number in the mesh.
    pub sources: Vec<u32>,
    /// The visible side is the front.
    pub triangles: Vec<[u32; 3]>,
}

/// `decal_lift` is as in [`super::layout::Placed`].
pub fn pieces<'a>(
    mesh: &'a Mesh,
    world_from_mesh: Mat4,
    decal_lift: Vec3,
    fingerprints: &mut Fingerprints,
) -> Vec<Piece<'a>> {
    let place = |vertex: &Vertex| world_from_mesh.transform_point3(vertex.position);
    let is_sound: Vec<_> = mesh.vertices.iter().map(|vertex| is_placeable(place(vertex))).collect();
    let runs = mesh
        .batches
        .chunk_by(|a, b| fingerprints.material(&a.material) == fingerprints.material(&b.material));
    // By vertex: the last run that used it, and its number there.
    let mut numbers = vec![(usize::MAX, 0); mesh.vertices.len()];
    let mut decals = 0;
    let pieces = runs.enumerate().map(|(run_index, run)| {
        let material = &run[0].material;
        let mut sources = Vec::new();
        let mut renumber = |index: u32| {
            let number = &mut numbers[index as usize];
            if number.0 != run_index {
                *number = (run_index, sources.len() as u32);
                sources.push(index);
            }
            number.1
        };
        let stored = run.iter().filter_map(|batch| mesh.triangles.get(batch.triangles.clone())).flatten();
        let sound =
            stored.filter(|triangle| triangle.iter().all(|it| is_sound.get(*it as usize) == Some(&true)));
        let triangles = sound
            .map(|&[a, b, c]| {
                if material.cull == Cull::Front { [a, c, b] } else { [a, b, c] }.map(&mut renumber)
            })
            .collect();
        let vertices = sources.iter().map(|index| mesh.vertices[*index as usize]).collect();
        let mut piece = Piece { material, vertices, has_normals: false, sources, triangles };
        if material.is_decal {
            // A later decal may lie on an earlier one.
            piece.lift(decal_lift * (1.0 + decals.min(16) as f32 / 8.0));
            decals += 1;
        }
        piece.place(world_from_mesh);
        piece
    });
    pieces.filter(|piece| !piece.triangles.is_empty()).collect()
}

/// What takes a mesh's normals along with its positions.
pub fn normal_matrix(world_from_mesh: Mat4) -> Mat3 {
    Mat3::from_mat4(world_from_mesh).inverse_or_zero().transpose()
}

impl Piece<'_> {
    /// With (0, 0) at the top left of the texture's picture.
    pub fn uvs(&self, texture: &Texture) -> Vec<Vec2> {
        let uvs = self.vertices.iter().map(|vertex| texture.uv_matrix.transform_point2(vertex.uv));
        uvs.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO }).collect()
    }

    /// For each vertex, the direction in which the triangles around it face.
    pub fn face_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![Vec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            let normal = (b - a).cross(c - a).normalize_or_zero();
            triangle.iter().for_each(|index| sums[*index as usize] += normal);
        }
        sums.into_iter().map(Vec3::normalize_or_zero).collect()
    }

    /// Moves it towards its visible side. If both are visible, a floor moves up whichever way it is wound.
    fn lift(&mut self, up: Vec3) {
        let normals = self.face_normals();
        for (vertex, normal) in self.vertices.iter_mut().zip(normals) {
            let is_underside = self.material.cull == Cull::None && normal.dot(up) < -0.5 * up.length();
            let lifted = vertex.position + if is_underside { -normal } else { normal } * up.length();
            vertex.position = if is_placeable(lifted) { lifted } else { vertex.position };
        }
    }

    fn place(&mut self, world_from_mesh: Mat4) {
        let normal_matrix = normal_matrix(world_from_mesh);
        for vertex in &mut self.vertices {
            vertex.position = world_from_mesh.transform_point3(vertex.position);
            vertex.normal = (normal_matrix * vertex.normal).normalize_or_zero();
        }
        self.has_normals = self.vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO);
        // A placed copy of a mirrored mesh is wound as an instance of it would be.
        if world_from_mesh.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }
}

/// A curve's path, or a marker's shape.
pub struct Wire {
    pub colour: Rgba,
    pub points: Vec<Vec3>,
    /// Whether each point is joined to the next. If not, they are joined in pairs.
    pub is_strip: bool,
}

impl Wire {
    /// The corners of the triangles of a three-sided tube around each line. A very long wire has none.
    pub fn tubes(&self, radius: f32) -> Vec<Vec3> {
        const MOST_POINTS: usize = 1 << 14;
        let points = if self.points.len() <= MOST_POINTS { &self.points[..] } else { &[] };
        let lines = points.array_windows().step_by(if self.is_strip { 1 } else { 2 });
        let tubes = lines.filter_map(|&[start, end]| {
            let (across, over) = (end - start).try_normalize()?.any_orthonormal_pair();
            let rim = [0.0, 1.0, 2.0, 0.0].map(|third| Vec2::from_angle(third * TAU / 3.0) * radius);
            let rim = rim.map(|it| across * it.x + over * it.y);
            let side = |a: Vec3, b: Vec3| [start + a, start + b, end + b, start + a, end + b, end + a];
            let sides = [0, 1, 2].map(|index| side(rim[index], rim[index + 1]));
            sides.as_flattened().iter().all(|corner| is_placeable(*corner)).then_some(sides)
        });
        tubes.flatten().flatten().collect()
    }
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
