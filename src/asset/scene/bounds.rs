//! Boxes around things.

use glam::{BVec3, Mat4, Vec3};

/// Whether a position can be drawn: squares and sums of anything further out overflow.
pub fn is_placeable(position: Vec3) -> bool {
    const FURTHEST: f32 = 1e12;
    position.x.abs() < FURTHEST && position.y.abs() < FURTHEST && position.z.abs() < FURTHEST
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The box around those of the points that are placeable.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let mut points = points.into_iter().filter(|point| is_placeable(*point));
        let first = points.next()?;
        let grow = |it: Self, point| Self { min: it.min.min(point), max: it.max.max(point) };
        Some(points.fold(Self { min: first, max: first }, grow))
    }

    pub fn centre(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Bits 0, 1 and 2 of a corner's number choose the far side in x, y and z.
    pub fn corners(self, world_from_box: Mat4) -> [Vec3; 8] {
        std::array::from_fn(|corner| {
            let is_far = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            world_from_box.transform_point3(Vec3::select(is_far, self.max, self.min))
        })
    }

    pub fn edges(self, world_from_box: Mat4) -> impl Iterator<Item = [Vec3; 2]> {
        let corners = self.corners(world_from_box);
        let steps = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| (corner, corner | axis)));
        steps.filter(|(from, to)| from != to).map(move |(from, to)| [corners[from], corners[to]])
    }
}
