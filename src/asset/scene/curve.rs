//! Paths through space.

use std::sync::Arc;

use glam::{Quat, Vec3};

use crate::asset::{Rgba, Traced};

pub struct Curve {
    pub name: String,
    pub colour: Rgba,
    /// What the data stores: samples, keys, knots and handles. These are picked, traced and listed.
    pub points: Vec<CurvePoint>,
    /// By point.
    pub source: Traced,
    /// The path itself, sampled finely enough to draw and to travel along. Times never decrease.
    pub line: Vec<Pose>,
    /// What times count: `s`, `%`, `frames`, `units`.
    pub time_unit: Arc<str>,
    /// How much time passes in a second of playback.
    pub time_per_second: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct CurvePoint {
    pub pose: Pose,
    /// For a handle, the point that it belongs to.
    pub handle_of: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub time: f32,
    pub position: Vec3,
    /// With none, a traveller faces along the path.
    pub rotation: Option<Quat>,
}
