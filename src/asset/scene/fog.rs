//! Fog that grows with the distance from the camera.

use glam::Vec3;

/// It thickens evenly in projected depth, as hardware fog does, so most of it comes soon after `start`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fog {
    /// By the camera's heading, in rising degrees from -180 to 180. With one entry, it is the same all round.
    pub colours: Vec<(f32, Vec3)>,
    /// Depths in front of the camera. They are positive, and `start` is the smaller.
    pub start: f32,
    pub end: f32,
    /// For a camera above this height, both depths grow in proportion, so that an overview stays clear.
    pub thins_above: Option<f32>,
    /// How far from the origin the sea reaches. Haze hides its edge.
    pub sea_radius: f32,
}

/// How an object takes the scene's fog. The surface shader numbers them in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fogging {
    None,
    /// It stays clear until it nears the horizon.
    Haze,
    #[default]
    Full,
}

impl Fog {
    pub fn colour_towards(&self, heading_degrees: f32) -> Vec3 {
        let next = self.colours.partition_point(|(at, _)| *at < heading_degrees);
        match (next.checked_sub(1).map(|previous| self.colours[previous]), self.colours.get(next)) {
            (Some((start, from)), Some(&(end, to))) => {
                from.lerp(to, (heading_degrees - start) / (end - start))
            }
            (Some((_, only)), None) | (None, Some(&(_, only))) => only,
            (None, None) => Vec3::ONE,
        }
    }

    /// Where it starts and ends for a camera at this height.
    pub fn depths_from(&self, height: f32) -> [f32; 2] {
        let stretch = self.thins_above.map_or(1.0, |ceiling| (height / ceiling).max(1.0));
        [self.start * stretch, self.end * stretch]
    }
}
