//! How a surface looks: `texels * vertex colour * (colour * light + emission) + reflection`.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::asset::Picture;
use crate::bytes::Address;

#[derive(Clone)]
pub struct Material {
    pub name: String,
    /// The material's own node or field.
    pub link: Option<Address>,
    pub colour: Vec4,
    pub emission: Vec3,
    /// At most two, multiplied together.
    pub textures: Vec<Texture>,
    /// Added on top. It is looked up at `view_normal.xy * 0.5 + 0.5`, through its matrix.
    pub reflection: Option<Texture>,
    pub blend: Blend,
    pub cull: Cull,
    /// Lies on another surface, and must win against it.
    pub is_decal: bool,
    /// The game does not draw it. It is shown on request, and always exported.
    pub is_hidden: bool,
    pub animation: Option<MaterialAnimation>,
}

/// The material as it is at a time in seconds.
#[derive(Clone)]
pub struct MaterialAnimation {
    pub seconds: f32,
    pub at: Arc<dyn Fn(f32) -> Material + Send + Sync>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            link: None,
            colour: Vec4::ONE,
            emission: Vec3::ZERO,
            textures: Vec::new(),
            reflection: None,
            blend: Blend::Opaque,
            cull: Cull::None,
            is_decal: false,
            is_hidden: false,
            animation: None,
        }
    }
}

#[derive(Clone)]
pub struct Texture {
    /// Textures that share one `Arc` are uploaded and exported once.
    pub picture: Arc<Picture>,
    pub link: Option<Address>,
    pub wrap: [Wrap; 2],
    pub uv_matrix: Affine2,
    /// Added after the matrix, in repeats a second.
    pub scroll: Vec2,
}

impl Texture {
    pub fn new(picture: Arc<Picture>, link: Option<Address>) -> Self {
        Self { picture, link, wrap: [Wrap::Repeat; 2], uv_matrix: Affine2::IDENTITY, scroll: Vec2::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    Opaque,
    /// Discards below half alpha, and writes depth.
    CutOut,
    Alpha,
    /// `source + destination * (1 - source)`
    Glow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cull {
    None,
    Back,
    Front,
}

impl Material {
    /// Whether it looks different as time passes.
    pub fn changes(&self) -> bool {
        self.animation.is_some() || self.textures.iter().any(|texture| texture.scroll != Vec2::ZERO)
    }
}
