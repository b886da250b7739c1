//! Wire shapes that mark a place or a volume.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::Bounds;
use crate::asset::Rgba;

const CIRCLE_STEPS: usize = 32;

/// A labelled wire shape in its object's space.
#[derive(Clone, Debug)]
pub struct Marker {
    pub shape: MarkerShape,
    pub colour: Rgba,
    /// Whether the object's name is written beside it.
    pub is_labelled: bool,
}

#[derive(Clone, Debug)]
pub enum MarkerShape {
    /// A dot of constant size on screen.
    Point,
    Sphere {
        radius: f32,
    },
    Box {
        min: Vec3,
        max: Vec3,
    },
    /// From the origin to `top`.
    Cylinder {
        top: Vec3,
        radius: f32,
    },
    Ring {
        axis: Vec3,
        radius: f32,
    },
    Arrow {
        to: Vec3,
    },
    Lines(Arc<[[Vec3; 2]]>),
}

impl MarkerShape {
    /// The shape as straight lines. A point has none.
    pub fn lines(&self) -> Vec<[Vec3; 2]> {
        match *self {
            Self::Point => Vec::new(),
            Self::Sphere { radius } => {
                Vec3::AXES.into_iter().flat_map(|axis| circle(Vec3::ZERO, axis, radius)).collect()
            }
            Self::Box { min, max } => Bounds { min, max }.edges(Mat4::IDENTITY).collect(),
            Self::Cylinder { top, radius } => {
                let sides = rim(top, radius, 4).map(|foot| [foot, foot + top]);
                circle(Vec3::ZERO, top, radius).chain(circle(top, top, radius)).chain(sides).collect()
            }
            Self::Ring { axis, radius } => circle(Vec3::ZERO, axis, radius).collect(),
            Self::Arrow { to } => {
                let barbs = rim(to, to.length() * 0.08, 4).map(|out| [to, to * 0.75 + out]);
                barbs.chain([[Vec3::ZERO, to]]).collect()
            }
            Self::Lines(ref lines) => lines.to_vec(),
        }
    }
}

/// Evenly spaced points around an axis through the origin.
fn rim(axis: Vec3, radius: f32, steps: usize) -> impl Iterator<Item = Vec3> + Clone {
    let (across, over) = axis.normalize_or(Vec3::Z).any_orthonormal_pair();
    (0..steps).map(move |step| {
        let (sin, cos) = (step as f32 / steps as f32 * TAU).sin_cos();
        (across * cos + over * sin) * radius
    })
}

fn circle(centre: Vec3, axis: Vec3, radius: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let points = rim(axis, radius, CIRCLE_STEPS).map(move |point| centre + point);
    points.clone().zip(points.cycle().skip(1)).map(Into::into)
}
