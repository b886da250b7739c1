//! The files that the game's own code reads: missions, paths, text and sound.

pub mod flight;
pub mod island;
pub mod mission;
pub mod motion;
pub mod objects;
pub mod path;
pub mod sound;
pub mod spline;
pub mod text;

use glam::{EulerRot, Quat, Vec3};

use crate::bytes::{Label, Reader, Result};

pub const NOT_KNOWN: &str = "not known";

/// Heading, pitch and roll, in radians.
pub fn rotation_of(angles: Vec3) -> Quat {
    Quat::from_euler(EulerRot::ZXY, angles.x, angles.y, angles.z)
}

/// Three floats that something is drawn from. Any that is not finite is reported and taken as zero.
fn read_finite(r: &mut Reader, label: impl Into<Label>, names: [&'static str; 3]) -> Result<Vec3> {
    let stored = Vec3::from_array(r.tuple::<f32, _>(label, names)?);
    if !stored.is_finite() {
        r.error("pw64.pose.not_finite", format!("{stored} is not finite"));
    }
    Ok(Vec3::select(stored.is_finite_mask(), stored, Vec3::ZERO))
}

fn read_point(r: &mut Reader, label: impl Into<Label>) -> Result<Vec3> {
    read_finite(r, label, ["x", "y", "z"])
}

fn read_angles(r: &mut Reader, unit: &'static str) -> Result<Vec3> {
    read_finite(r, ("angles", unit), ["heading", "pitch", "roll"])
}

/// A byte that picks one of `names`.
fn read_named(r: &mut Reader, label: impl Into<Label>, names: &[&'static str]) -> Result<u8> {
    r.u8(label).inspect(|_| _ = r.last().picks(names, NOT_KNOWN))
}

pub fn name_of(names: &[&'static str], code: impl TryInto<usize>) -> &'static str {
    code.try_into().ok().and_then(|code| names.get(code).copied()).unwrap_or(NOT_KNOWN)
}
