//! `3VUE`: a rigid model's position and rotation, frame by frame.

use glam::{Quat, Vec3};

use super::path::{Key, Path};
use super::read_point;
use crate::asset::Asset;
use crate::asset::scene::Pose;
use crate::bytes::{Array, Reader, Result, guess};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::game::Subject;
use crate::formats::games::pilotwings::graphics::animation::read_rotation;
use crate::formats::games::pilotwings::views::gameplay::show_path;

/// No rate is stored; this is the console's usual one.
const FRAMES_PER_SECOND: f32 = 30.0;

fn read_header(r: &mut Reader) -> Result<()> {
    r.i32("first_frame")?;
    r.i32("last_frame")?;
    r.i32("unknown_0x08")?;
    r.i32("rows")?;
    r.i32(guess("model", "The game's code chooses the model, whatever this says."))?;
    r.i16(("stops", "If set, it stops at the end instead of looping."))?;
    r.tail();
    Ok(())
}

fn read_keys<T: 'static>(
    r: &mut Reader,
    stride: usize,
    read: fn(&mut Reader) -> Result<T>,
) -> Result<Array<T>> {
    let count = r.u32("key_count")?;
    r.i32("part")?;
    r.array("keys", count as usize, stride, read)
}

fn read_rotation_key(r: &mut Reader) -> Result<Quat> {
    let rotation = read_rotation(r)?;
    r.i32("frame")?;
    r.skip("junk", 4)?;
    Ok(rotation)
}

fn read_position_key(r: &mut Reader) -> Result<(Vec3, i32)> {
    Ok((read_point(r, "position")?, r.i32("frame")?))
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let (mut rotations, mut positions) = (None, None);
    subject.own.stored.read(r, |r, tag| {
        match tag {
            b"COMM" => read_header(r)?,
            b"QUAT" => rotations = Some(read_keys(r, 24, read_rotation_key)?),
            b"XLAT" => positions = Some(read_keys(r, 16, read_position_key)?),
            _ => form::ignore(r),
        }
        Ok(())
    })?;
    let positions = positions.ok_or_else(|| subject.own.stored.lacks(b"XLAT"))?;
    cx.fact("Keys", positions.len());
    // The game pairs the keys by their position in the two lists.
    let mut latest = i32::MIN;
    let keys = positions.iter().enumerate().map(|(index, &(position, frame))| {
        latest = latest.max(frame);
        let rotation = rotations.as_ref().and_then(|keys| Some((*keys.get(index)?, keys.span_of(index))));
        let pose = Pose { time: latest as f32, position, rotation: rotation.as_ref().map(|it| it.0) };
        Key {
            pose,
            angles: None,
            offsets: Key::offsets_from(0),
            records: std::iter::once(positions.span_of(index)).chain(rotation.map(|it| it.1)).collect(),
        }
    });
    let path =
        Path { keys: keys.collect(), line: None, time_unit: "frames", time_per_second: FRAMES_PER_SECOND };
    show_path(r, cx, subject, path, None)
}
