//! How a surface looks: `mixed * (colour * light + emission) + reflection`.
//!
//! `mixed` is what [`Material::mix`] makes of the texels and the vertex colour.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::Combiner;
use crate::asset::Picture;
use crate::bytes::Address;

#[derive(Clone)]
pub struct Material {
    pub name: String,
    /// The material's own node or field.
    pub link: Option<Address>,
    pub colour: Vec4,
    /// It shines through height fog.
    pub emission: Vec3,
    /// At most two.
    pub textures: Vec<Texture>,
    /// With none, the textures and the vertex colour are multiplied together.
    pub combiner: Option<Combiner>,
    /// Added on top.
    pub reflection: Option<Texture>,
    pub reflection_lookup: ReflectionLookup,
    pub blend: Blend,
    /// Whether it hides what is drawn after it although it blends. Solid surfaces always do.
    pub writes_depth: bool,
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
            combiner: None,
            reflection: None,
            reflection_lookup: ReflectionLookup::default(),
            blend: Blend::Opaque,
            writes_depth: false,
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
    pub filter: Filter,
    pub uv_matrix: Affine2,
    /// Added after the matrix, in repeats a second.
    pub scroll: Vec2,
}

impl Texture {
    pub fn new(picture: Arc<Picture>, link: Option<Address>) -> Self {
        Self {
            picture,
            link,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::default(),
            uv_matrix: Affine2::IDENTITY,
            scroll: Vec2::ZERO,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    #[default]
    Linear,
    /// Texels have hard edges.
    Point,
}

/// The coordinates that go through a reflection's matrix. The surface shader numbers them in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ReflectionLookup {
    /// `view_normal.xy * 0.5 + 0.5`
    #[default]
    Normal,
    /// `reflect(towards_eye, view_normal).xy`, in view space.
    Eye,
    /// `reflect(towards_light, view_normal).xy`, with the light's direction as it is stored.
    Light,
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
    /// The surface's own colour and alpha at one point. Give white for a texture that it lacks.
    pub fn mix(&self, texels: [Vec4; 2], vertex: Vec4) -> Vec4 {
        match &self.combiner {
            Some(combiner) => combiner.evaluate(texels, vertex),
            None => texels[0] * texels[1] * vertex,
        }
    }

    /// Whether it looks different as time passes.
    pub fn changes(&self) -> bool {
        self.animation.is_some() || self.textures.iter().any(|texture| texture.scroll != Vec2::ZERO)
    }
}
