//! The lights that shine on one object.

use glam::{Mat4, Vec3};

use super::Up;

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

// The surface shader computes the same for each pixel. These are for exports, which light vertices.

impl Lighting {
    pub fn at(&self, position: Vec3, normal: Vec3) -> Vec3 {
        let points = self.points.iter().take(4).map(|point| point.at(position, normal));
        self.ambient + self.colour * normal.dot(self.towards_light).max(0.0) + points.sum::<Vec3>()
    }
}

impl Lighting {
    /// A lamp from above and in front, for a model that has no lights of its own.
    pub fn stand_in(up: Up) -> Self {
        Self {
            ambient: Vec3::splat(0.55),
            colour: Vec3::splat(0.5),
            towards_light: 0.36 * Vec3::X + 0.8 * up.axis() - 0.48 * up.forward(),
            points: Vec::new(),
            fog: None,
            is_stand_in: true,
        }
    }
}

impl PointLight {
    fn at(&self, position: Vec3, normal: Vec3) -> Vec3 {
        let (direction, distance) = (self.position - position).normalize_and_length();
        let reach = match self.falloff {
            Falloff::Linear => (self.outer - distance) / (self.outer - self.inner).max(1e-6),
            Falloff::Inverse => (self.outer - self.inner) / (distance - self.inner).max(1e-6),
        };
        self.colour * reach.clamp(0.0, 1.0) * normal.dot(direction).max(0.0)
    }
}

impl HeightFog {
    pub fn share_at(&self, position: Vec3) -> f32 {
        (1.0 - self.fog_from_world.transform_point3(position).y).clamp(0.0, 1.0)
    }
}
