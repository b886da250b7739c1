//! Something that can be dragged, and the fields that then change.

use glam::{BVec3, IVec2, Mat3, Mat4, Vec3};

use super::Area;
use crate::bytes::{Address, Span};

#[derive(Clone, Debug)]
pub struct Handle {
    /// In a scene's space, or in pixels of a canvas with `z` at 0.
    pub position: Vec3,
    /// The node that owns the fields, where that is not the one being viewed.
    pub owner: Option<Address>,
    /// What the offsets of the coordinates count from.
    pub base: Span,
    pub coordinates: Vec<Coordinate>,
}

/// A number that follows a handle.
#[derive(Clone, Copy, Debug)]
pub struct Coordinate {
    /// Of its field.
    pub offset: i64,
    /// Of a field that holds the part after the point, in fixed point.
    pub fraction_offset: Option<i64>,
    /// How much it grows for a move of one unit along each axis.
    pub gradient: Vec3,
    /// Whether it counts in the space of its object's parent.
    pub is_relative: bool,
}

impl Coordinate {
    pub fn new(offset: i64, gradient: Vec3) -> Self {
        Self { offset, fraction_offset: None, gradient, is_relative: false }
    }

    /// X, Y and Z as three floats.
    pub fn floats(offset: i64) -> [Self; 3] {
        [0, 1, 2].map(|axis| Self::new(offset + 4 * axis as i64, Vec3::AXES[axis]))
    }

    pub fn relative(self) -> Self {
        Self { is_relative: true, ..self }
    }
}

impl Handle {
    /// Its scene gives it a position.
    pub fn new(base: &Span, coordinates: impl IntoIterator<Item = Coordinate>) -> Self {
        Self {
            position: Vec3::ZERO,
            owner: None,
            base: base.clone(),
            coordinates: Vec::from_iter(coordinates),
        }
    }

    /// A point of a canvas whose fields are X and then Y.
    pub fn of_point(point: IVec2, fields: &Span) -> Self {
        let coordinates = [Coordinate::new(0, Vec3::X), Coordinate::new(fields.len as i64 / 2, Vec3::Y)];
        Self { position: point.as_vec2().extend(0.0), ..Self::new(fields, coordinates) }
    }

    /// The middle of each edge of a box whose fields are left, top, right and bottom.
    pub fn of_edges(area: Area, fields: &Span) -> Vec<Self> {
        let (start, end) = (area.at.as_vec2(), area.end().as_vec2());
        let middle = start.midpoint(end);
        let places =
            [middle.with_x(start.x), middle.with_y(start.y), middle.with_x(end.x), middle.with_y(end.y)];
        let edge = |(index, place): (usize, glam::Vec2)| {
            let coordinate = Coordinate::new(index as i64 * fields.len as i64 / 4, Vec3::AXES[index % 2]);
            Self { position: place.extend(0.0), ..Self::new(fields, [coordinate]) }
        };
        places.into_iter().enumerate().map(edge).collect()
    }

    /// The axes along which a move changes something.
    pub fn axes(&self) -> BVec3 {
        self.coordinates.iter().fold(BVec3::FALSE, |axes, it| axes | it.gradient.cmpne(Vec3::ZERO))
    }

    /// At `position`, with its relative coordinates turned to the scene's axes.
    pub(super) fn placed(&self, position: Vec3, world_from_parent: Mat4) -> Option<Self> {
        let turn = Mat3::from_mat4(world_from_parent).inverse().transpose();
        let absolute = |it: &Coordinate| match it.is_relative {
            true => Coordinate { gradient: turn * it.gradient, is_relative: false, ..*it },
            false => *it,
        };
        let coordinates: Vec<_> = self.coordinates.iter().map(absolute).collect();
        let is_usable = position.is_finite() && coordinates.iter().all(|it| it.gradient.is_finite());
        is_usable.then(|| Self { position, coordinates, ..self.clone() })
    }
}
