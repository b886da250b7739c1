//! MATERIAL, and MATERIALANIM, which moves one through time.

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::common::{array, finite_or, list, number, rgb, uv};
use crate::bytes::{Reader, Result, Span, guess};
use crate::formats::games::chum::scope::Scope;

const HIDDEN: u32 = 0x01;
const GLOW: u32 = 0x08;
const LINEAR: u16 = 2;
pub const FRAMES_PER_SECOND: f32 = 60.0;

#[derive(Clone)]
pub struct Material {
    pub colour: Vec4,
    pub emission: Vec3,
    /// The colour and the emission.
    pub colours_span: Span,
    pub uv_matrix: Affine2,
    pub is_hidden: bool,
    pub glows: bool,
    pub texture: u32,
    pub reflection: u32,
}

pub fn read(r: &mut Reader, scope: &Scope) -> Result<Material> {
    let start = r.offset();
    let colour = Vec4::from_array(r.tuple::<f32, _>("colour", ["red", "green", "blue", "alpha"])?);
    let colour = finite_or(r, colour, Vec4::is_finite, Vec4::ONE);
    let emission = rgb(r, "emission")?;
    let colours_span = r.since(start);
    r.f32("unknown_0x1c")?;
    let m: [f32; 9] =
        r.value::<[f32; _]>(("uv_matrix", "Three columns, the last of which is the offset."))?;
    let uv_matrix = Affine2::from_cols_array(&[m[0], m[1], m[3], m[4], m[6], m[7]]);
    let uv_matrix = finite_or(r, uv_matrix, |it| it.is_finite(), Affine2::IDENTITY);
    r.f32(("uv_rotation", "This and the next two are not applied; the matrix is."))?;
    r.value::<Vec2>("uv_offset")?;
    r.value::<Vec2>("uv_scale")?;
    r.hex::<u32>("unknown_flags")?;
    let flags = r.hex::<u32>("flags")?;
    let (is_hidden, glows) = (flags & HIDDEN != 0, flags & GLOW != 0);
    r.last().flag(("hidden", "Only collided with, never drawn."), HIDDEN.into()).flag("glow", GLOW.into());
    r.last().flag(guess("texture_alpha", "Not a reliable sign of transparency."), 0x20);
    r.last().flag(guess("colour_alpha", "Not a reliable sign of transparency."), 0x80);
    r.u32("unknown_0x60")?;
    r.u8("unknown_0x64")?;
    let texture = scope.reference(r, "texture")?;
    let reflection = scope.reference(r, ("reflection", "A bitmap that is added on top."))?;
    Ok(Material { colour, emission, colours_span, uv_matrix, is_hidden, glows, texture, reflection })
}

pub struct Track<T> {
    is_linear: bool,
    pub keys: Vec<(u16, T)>,
}

/// When a track is read.
#[derive(Clone, Copy)]
pub struct Moment {
    pub frame: f32,
    pub holds_first_key: bool,
}

impl<T: Copy> Track<T> {
    fn changes(&self) -> bool {
        self.keys.iter().any(|key| key.0 > 0)
    }

    /// `None` for a track without keys, and before its first key unless that is held.
    pub fn at(&self, moment: Moment, mix: impl Fn(T, T, f32) -> T) -> Option<T> {
        let Moment { frame, holds_first_key } = moment;
        let passed = self.keys.partition_point(|key| f32::from(key.0) <= frame);
        let index = passed.checked_sub(1).or(holds_first_key.then_some(0))?;
        let (start, value) = *self.keys.get(index)?;
        Some(match self.keys.get(index + 1) {
            Some(&(end, next)) if self.is_linear && end > start => {
                mix(value, next, ((frame - f32::from(start)) / f32::from(end - start)).clamp(0.0, 1.0))
            }
            _ => value,
        })
    }
}

pub struct Animation {
    pub seconds: f32,
    pub texture: Track<u32>,
    pub scroll: Track<Vec2>,
    pub scale: Track<Vec2>,
    pub rotation: Track<f32>,
    pub colour: Track<Vec3>,
    pub emission: Track<Vec3>,
    pub alpha: Track<f32>,
    pub base: u32,
}

impl Animation {
    /// Each track's name and number of keys.
    pub fn key_counts(&self) -> [(&'static str, usize); 7] {
        [
            ("texture", self.texture.keys.len()),
            ("scroll", self.scroll.keys.len()),
            ("scale", self.scale.keys.len()),
            ("rotation", self.rotation.keys.len()),
            ("colour", self.colour.keys.len()),
            ("emission", self.emission.keys.len()),
            ("alpha", self.alpha.keys.len()),
        ]
    }

    pub fn moves(&self) -> bool {
        let Self { texture, scroll, scale, rotation, colour, emission, alpha, .. } = self;
        let place_changes = scroll.changes() || scale.changes() || rotation.changes();
        let colour_changes = colour.changes() || emission.changes() || alpha.changes();
        self.seconds > 0.0 && (texture.changes() || place_changes || colour_changes)
    }
}

const KEYS: [&str; 2] = ["key_count", "keys"];

pub fn read_animation(r: &mut Reader, scope: &Scope) -> Result<Animation> {
    r.u8("unknown_0x00")?;
    let seconds = number(r, "seconds")?;
    let texture = r.group("texture", |r| {
        let is_linear = read_mode(r)?;
        let keys = list(r, KEYS, |r| scope.reference(r, "value").and_then(|id| Ok((r.u16("frame")?, id))))?;
        Ok(Track { is_linear, keys })
    })?;
    let scroll = read_track(r, "scroll", |r| uv(r, "value"))?;
    let scale = read_track(r, "scale", |r| uv(r, "value"))?;
    let rotation = read_track(r, "rotation", |r| number(r, ("value", "In radians.")))?;
    let colour = read_track(r, "colour", |r| rgb(r, "value"))?;
    let emission = read_track(r, "emission", |r| rgb(r, "value"))?;
    let alpha = read_track(r, "alpha", |r| number(r, "value"))?;
    for name in ["track_7", "track_8", "track_9"] {
        read_track(r, name, |r| r.hex::<u32>("unknown_value"))?;
    }
    let base = scope.reference(r, "material")?;
    Ok(Animation { seconds, texture, scroll, scale, rotation, colour, emission, alpha, base })
}

fn read_mode(r: &mut Reader) -> Result<bool> {
    let mode = r.u16("mode")?;
    r.last().means(|| match mode {
        1 => "step",
        LINEAR => "linear",
        _ => "unknown, taken as step",
    });
    // In an animation without keys, nothing else shows a wrong byte order.
    if mode > 0xFF {
        r.warn("chum.material.mode", format_args!("the mode {mode} is far from the known 1 to 3"));
    }
    Ok(mode == LINEAR)
}

/// A value is stored in as many bytes as `T` has.
fn read_track<T: 'static>(
    r: &mut Reader,
    name: &'static str,
    value: fn(&mut Reader) -> Result<T>,
) -> Result<Track<T>> {
    r.group(name, |r| {
        let is_linear = read_mode(r)?;
        let keys = array(r, KEYS, 4 + size_of::<T>(), move |r| {
            let frame = r.u16(("frame", "At 60 a second."))?;
            r.skip("junk", 2)?;
            Ok((frame, value(r)?))
        })?;
        Ok(Track { is_linear, keys: keys.items })
    })
}
