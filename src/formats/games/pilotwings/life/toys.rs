//! The terrain's own models whose parts turn (`toys.c`).

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Mat4;

/// How far the pump jack's crank moves its beam.
const CRANK_THROW: f32 = 1.16;

#[derive(Clone, Copy)]
pub struct Toy {
    pub name: &'static str,
    degrees_per_second: f32,
    /// From the angle so far, a part's number and every part's matrix at rest, to that part's turn.
    turn: fn(f32, usize, &[Mat4]) -> Mat4,
}

impl Toy {
    pub const NOTE: &str = "How its parts turn (toys.c)";

    pub fn of(model: u16) -> Option<Self> {
        Some(match model {
            0x09 => Self { name: "carousel", degrees_per_second: 10.0, turn: carousel },
            0x0C => Self { name: "Ferris wheel", degrees_per_second: 17.0, turn: ferris_wheel },
            0x0D => Self { name: "water wheel", degrees_per_second: 40.0, turn: water_wheel },
            0x54 => Self { name: "pump jack", degrees_per_second: 65.0, turn: pump_jack },
            _ => return None,
        })
    }

    pub fn seconds(self) -> f32 {
        TAU / self.degrees_per_second.to_radians()
    }

    /// What to multiply a part's matrix by.
    pub fn turn(self, seconds: f32, part: usize, rest: &[Mat4]) -> Mat4 {
        (self.turn)(self.degrees_per_second.to_radians() * seconds, part, rest)
    }
}

fn carousel(angle: f32, part: usize, _: &[Mat4]) -> Mat4 {
    Mat4::from_rotation_z(if part == 1 { angle } else { 0.0 })
}

/// The cabins turn back as far as the wheel turns, and so stay upright.
fn ferris_wheel(angle: f32, part: usize, _: &[Mat4]) -> Mat4 {
    Mat4::from_rotation_y(match part {
        1 => angle,
        2..=9 => -angle,
        _ => 0.0,
    })
}

fn water_wheel(angle: f32, part: usize, _: &[Mat4]) -> Mat4 {
    Mat4::from_rotation_y(if part == 0 { angle } else { 0.0 })
}

fn pump_jack(angle: f32, part: usize, rest: &[Mat4]) -> Mat4 {
    let [_, crank, beam, ..] = rest else { return Mat4::IDENTITY };
    // The game subtracts the squares, where a distance would add them.
    let apart = beam.w_axis - crank.w_axis;
    let nod = (angle.sin() * CRANK_THROW).atan2((apart.x.powi(2) - apart.y.powi(2)).abs().sqrt());
    Mat4::from_rotation_x(match part {
        1 => angle - FRAC_PI_2,
        2 => nod,
        3 => -nod,
        _ => 0.0,
    })
}
