//! Small scenes for the tests of everything that draws or exports them.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use super::*;
use crate::asset::{Picture, Strided, Traced, Untraced};
use crate::bytes::Layer;

pub const RED: Rgba = [255, 0, 0, 255];
pub const GREEN: Rgba = [0, 255, 0, 255];
pub const BLUE: Rgba = [0, 0, 255, 255];
pub const WHITE: Rgba = [255; 4];

/// Elements of 16 bytes each, from `start` on in a file of zeros.
fn stored_at(start: u64, count: u64) -> Traced {
    static FILE: std::sync::LazyLock<Layer> =
        std::sync::LazyLock::new(|| Layer::of_bytes("file", vec![0; 0x400]));
    Arc::new(Strided { span: FILE.span(start, count * 16), stride: 16 })
}

pub fn plain(colour: Rgba) -> Material {
    Material { colour: Vec4::from(colour.map(f32::from)) / 255.0, ..Material::default() }
}

pub fn textured(width: u32, pixels: &[Rgba]) -> Material {
    let size = UVec2::new(width, pixels.len() as u32 / width);
    let picture = Picture { size, pixels: pixels.to_vec().into(), source: Arc::new(Untraced) };
    let texture = Texture { wrap: [Wrap::Clamp; 2], ..Texture::new(Arc::new(picture), None) };
    Material { textures: vec![texture], ..Material::default() }
}

/// A square from -1 to 1 that faces +Z. Triangle 0, at 0x100, is its lower right half. Vertices lie at 0x200.
pub fn square(material: Material) -> Mesh {
    let vertex = |(x, y): (f32, f32)| Vertex {
        position: Vec3::new(x, y, 0.0),
        normal: Vec3::ZERO,
        uv: Vec2::new(x + 1.0, 1.0 - y) / 2.0,
        colour: WHITE,
    };
    Mesh::new("square", vec![Batch { triangles: 0..2, material: Arc::new(material) }], move || Geometry {
        vertices: [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(vertex).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        triangle_source: stored_at(0x100, 2),
        vertex_source: stored_at(0x200, 4),
    })
}

/// A green path through these points, a second apart. They lie at 0x300.
pub fn path(positions: &[Vec3]) -> Form {
    let pose = |(index, &position)| Pose { time: index as f32, position, rotation: None };
    let line: Vec<_> = positions.iter().enumerate().map(pose).collect();
    Form::Curve(Arc::new(Curve {
        colour: GREEN,
        points: line.iter().map(|&pose| CurvePoint { pose, handle_of: None, angles: None }).collect(),
        source: stored_at(0x300, line.len() as u64),
        line,
        time_unit: "s".into(),
        time_per_second: 1.0,
    }))
}

impl From<Mesh> for Form {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(Arc::new(mesh))
    }
}

impl Scene {
    /// Adds an object to the group named after its purpose.
    pub fn with(mut self, purpose: Purpose, at: Vec3, form: impl Into<Form>) -> Self {
        let group = self.group(&format!("{purpose:?}"), purpose);
        let name = format!("object {}", self.objects.len());
        self.add(Object::new(name, group, Mat4::from_translation(at), form.into())).unwrap();
        self
    }

    /// Squares on the Z axis, each at its depth.
    pub fn of_squares(squares: impl IntoIterator<Item = (f32, Material)>) -> Self {
        let add = |scene: Self, (z, material)| scene.with(Purpose::Content, Vec3::Z * z, square(material));
        squares.into_iter().fold(Self::default(), add)
    }
}
