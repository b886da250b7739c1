//! The lights that shine on one object.

use glam::{Mat4, Vec3};

/// `ambient + colour * max(0, normal · towards_light)`, plus the point lights, under an optional fog.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    pub ambient: Vec3,
    pub colour: Vec3,
    pub towards_light: Vec3,
    /// At most four are used.
    pub points: Vec<PointLight>,
    pub fog: Option<HeightFog>,
    /// A lamp for inspecting a model, not the game's light.
    pub is_stand_in: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointLight {
    pub position: Vec3,
    pub colour: Vec3,
    pub inner: f32,
    pub outer: f32,
    pub falloff: Falloff,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Falloff {
    /// Full within `inner`, fading to nothing at `outer`.
    #[default]
    Linear,
    /// Full within `outer`, and then `(outer - inner) / (distance - inner)`.
    Inverse,
}

/// Mixes its colour in by `clamp(1 - y, 0, 1)`, with `y` in its own space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightFog {
    pub colour: Vec3,
    pub fog_from_world: Mat4,
}
