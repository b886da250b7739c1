//! How a plane flies along its spline (`planes.c`).

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec3};

use crate::bytes::LayerId;
use crate::bytes::cache::{Weigh, key};
use crate::formats::games::pilotwings::gameplay::rotation_of;
use crate::formats::games::pilotwings::gameplay::spline::{Spline, Tangents};

pub const ROUND_SECONDS: f32 = 120.0;
const STEPS: usize = 1200;
const STEP_SECONDS: f32 = ROUND_SECONDS / STEPS as f32;
/// The most that pitch and roll change in a second.
const RADIANS_PER_SECOND: f32 = 0.1;
/// The sine of the roll is this times the rate of turning, over the speed.
const BANKING: f32 = 150.0;

/// Positions, and heading, pitch and roll, a step apart. Each depends on the last, so all are worked out once.
pub struct Route(Vec<(Vec3, Vec3)>);

impl Route {
    /// `runway` is the height below which the plane never sinks.
    pub fn along(spline: &Spline, runway: f32) -> Self {
        let tangents = if spline.suits(Tangents::Velocity) { Tangents::Velocity } else { Tangents::Eased };
        let points: Vec<Vec3> = (0..=STEPS)
            .map(|step| spline.pose(100.0 * step as f32 / STEPS as f32, tangents).position)
            .collect();
        let mut before: Option<Vec3> = None;
        let steps = points.windows(2).map(|pair| {
            let (position, velocity) = (pair[0], (pair[1] - pair[0]) / STEP_SECONDS);
            let heading = (-velocity.x).atan2(velocity.y);
            // The game measures the climb against the speed away from the origin, not against the ground speed.
            let outwards = velocity.truncate().dot(position.truncate().normalize_or_zero()).abs();
            let climb = velocity.z.atan2(outwards);
            let last = before.unwrap_or(Vec3::new(heading, climb, 0.0));
            let turn = (heading - last.x + PI).rem_euclid(TAU) - PI;
            let bank = (-BANKING * turn / STEP_SECONDS / velocity.length().max(1e-3)).clamp(-1.0, 1.0).asin();
            let most = RADIANS_PER_SECOND * STEP_SECONDS;
            let angles = last
                + Vec3::new(turn, (climb - last.y).clamp(-most, most), (bank - last.z).clamp(-most, most));
            (position.with_z(position.z.max(runway)), *before.insert(angles))
        });
        Self(steps.collect())
    }

    pub fn at(&self, seconds: f32) -> Mat4 {
        let step = seconds.rem_euclid(ROUND_SECONDS) / STEP_SECONDS;
        let [from, to] = [0, 1].map(|ahead| self.0[(step as usize + ahead).min(STEPS - 1)]);
        let (position, angles) = (from.0.lerp(to.0, step.fract()), from.1.lerp(to.1, step.fract()));
        Mat4::from_rotation_translation(rotation_of(angles), position)
    }
}

impl Weigh for Route {
    fn weight(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

// A spline's file, and the bits of the runway's height.
key!(pub struct RouteOf(LayerId, u32) => Route);
