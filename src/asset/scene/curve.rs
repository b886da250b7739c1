//! Paths through space.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};

use super::Up;
use crate::asset::{Rgba, Traced};

pub struct Curve {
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
    /// Heading, pitch and roll, exactly as stored, where the rotation is stored so.
    pub angles: Option<[f32; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub time: f32,
    pub position: Vec3,
    /// With none, a traveller faces along the path.
    pub rotation: Option<Quat>,
}

impl Curve {
    /// From the first time to the last, if there is any way to travel.
    pub fn times(&self) -> Option<RangeInclusive<f32>> {
        let (start, end) = (self.line.first()?.time, self.line.last()?.time);
        (start < end && (end - start).is_finite()).then_some(start..=end)
    }

    /// Where a traveller is at `time`, and how it is turned.
    pub fn travel(&self, time: f32, up: Up) -> Option<(Vec3, Quat)> {
        let last = self.line.len().checked_sub(1)?;
        let next = self.line.partition_point(|pose| pose.time <= time).max(1).min(last);
        let previous = next.saturating_sub(1);
        let (from, to) = (self.line[previous], self.line[next]);
        let along = (time - from.time) / (to.time - from.time);
        let along = if along.is_nan() { 1.0 } else { along.clamp(0.0, 1.0) };
        let rotation = self.rotation_at(previous, up).slerp(self.rotation_at(next, up), along);
        Some((from.position.lerp(to.position, along), rotation))
    }

    fn rotation_at(&self, index: usize, up: Up) -> Quat {
        let stored = self.line[index].rotation.filter(|it| it.length_squared().is_normal());
        stored.map(Quat::normalize).unwrap_or_else(|| {
            let (before, after) = (index.saturating_sub(1), (index + 1).min(self.line.len() - 1));
            let forward = (self.line[after].position - self.line[before].position).normalize_or(up.forward());
            let right = forward.cross(up.axis()).normalize_or(Vec3::X);
            let turned = Mat3::from_cols(right, forward, right.cross(forward));
            Quat::from_mat3(&(turned * Mat3::from_cols(Vec3::X, up.forward(), up.axis()).transpose()))
        })
    }
}
