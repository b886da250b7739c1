//! A material's textures and its combiner, worked into one picture.

use std::sync::Arc;

use glam::{Affine2, IVec2, UVec2, Vec2, Vec4};

use super::pieces::Piece;
use crate::asset::scene::{Blend, Filter, Material, Texture, Wrap};
use crate::asset::{Picture, Rgba};
use crate::bytes::Result;

/// The longest side of a picture that two textures are merged in.
const LONGEST_MERGED: f32 = 512.0;
/// How often the first texture may repeat before the second is in step with it again.
const MOST_REPEATS: u8 = 16;

pub fn to_unit(colour: Rgba) -> Vec4 {
    Vec4::from(colour.map(f32::from)) / 255.0
}

/// Clamps, and takes what is not a number for 0.
pub fn to_bytes(colour: Vec4) -> Rgba {
    (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// The colour and alpha that ordinary blending needs in order to add light as [`Blend::Glow`] does.
pub fn glow_as_alpha(colour: Vec4) -> Vec4 {
    let alpha = colour.truncate().max_element();
    if alpha > 0.0 { (colour.truncate() / alpha).extend(alpha) } else { Vec4::ONE.with_w(0.0) }
}

/// A rectangle of the first texture's coordinates that shows all the ways in which two textures meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region {
    /// In whole repeats.
    start: IVec2,
    repeats: UVec2,
    /// It repeats along an axis where both textures do, and else covers the piece.
    wrap: [Wrap; 2],
    size: UVec2,
}

impl Region {
    /// `None` if that would take too large a picture.
    pub fn of(piece: &Piece, first: &Texture, second: &Texture) -> Option<Self> {
        let second_from_first = (second.uv_matrix * first.uv_matrix.inverse()).matrix2;
        let uvs = piece.uvs(first);
        let (low, high) = (uvs.iter().copied().reduce(Vec2::min)?, uvs.iter().copied().reduce(Vec2::max)?);
        let along = |axis: usize| {
            let step = second_from_first.col(axis);
            let in_step = common_period(first.wrap[axis], second.wrap[axis], step[axis]);
            let (start, repeats, wrap) = match in_step.filter(|_| step[1 - axis] == 0.0) {
                Some(period) => (0.0, period, Wrap::Repeat),
                None => (low[axis].floor(), (high[axis].ceil() - low[axis].floor()).max(1.0), Wrap::Clamp),
            };
            let coarse = repeats * first.picture.size[axis] as f32;
            let fine = repeats * (step * second.picture.size.as_vec2()).length();
            let side = fine.round().clamp(1.0, LONGEST_MERGED).max(coarse);
            (coarse <= LONGEST_MERGED && fine.is_finite()).then_some((
                start as i32,
                repeats as u32,
                wrap,
                side as u32,
            ))
        };
        let (across, down) = (along(0)?, along(1)?);
        Some(Self {
            start: IVec2::new(across.0, down.0),
            repeats: UVec2::new(across.1, down.1),
            wrap: [across.2, down.2],
            size: UVec2::new(across.3, down.3),
        })
    }

    fn first_from_region(self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.repeats.as_vec2(), 0.0, self.start.as_vec2())
    }
}

/// After how many repeats of the first texture both start again, if the second repeats `rate` times as often.
fn common_period(first: Wrap, second: Wrap, rate: f32) -> Option<f32> {
    let period = |wrap| match wrap {
        Wrap::Repeat => Some(1.0),
        Wrap::Mirror => Some(2.0),
        Wrap::Clamp => None,
    };
    let (first, second) = (period(first)?, period(second)?);
    (1..=MOST_REPEATS).map(|count| f32::from(count) * first).find(|length| {
        let repeats = (length * rate / second).abs();
        repeats > 0.5 && (repeats - repeats.round()).abs() < 1e-4
    })
}

/// What stands in for the inputs that a picture cannot hold.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub vertex: Vec4,
    /// Multiplies the result, since vertex colours can only darken it again.
    pub gain: Vec4,
    /// With none, the second texture counts as `second_average`.
    pub region: Option<Region>,
    pub second_average: Vec4,
}

impl Recipe {
    pub fn size(&self, first: &Texture) -> UVec2 {
        self.region.map_or(first.picture.size, |region| region.size)
    }

    pub fn bake(&self, material: &Material, first: &Texture, second: Option<&Texture>) -> Result<Texture> {
        let mut picture = Picture::blank(self.size(first))?;
        let finish = |texels| {
            let colour = (material.mix(texels, self.vertex) * self.gain).saturate();
            to_bytes(if material.blend == Blend::Glow { glow_as_alpha(colour) } else { colour })
        };
        let Some((region, second)) = self.region.zip(second) else {
            for (pixel, texel) in picture.pixels.iter_mut().zip(&first.picture.pixels) {
                *pixel = finish([to_unit(*texel), self.second_average]);
            }
            return Ok(Texture { picture: Arc::new(picture), ..first.clone() });
        };
        let second_from_first = second.uv_matrix * first.uv_matrix.inverse();
        let first_from_pixel =
            region.first_from_region() * Affine2::from_scale(region.size.as_vec2().recip());
        for (index, pixel) in (0..).zip(picture.pixels.iter_mut()) {
            let centre = UVec2::new(index % region.size.x, index / region.size.x).as_vec2() + 0.5;
            let uv = first_from_pixel.transform_point2(centre);
            *pixel = finish([sample(first, uv), sample(second, second_from_first.transform_point2(uv))]);
        }
        let uv_matrix = region.first_from_region().inverse() * first.uv_matrix;
        Ok(Texture { picture: Arc::new(picture), wrap: region.wrap, uv_matrix, ..first.clone() })
    }
}

/// What a graphics adapter reads at `uv`, in the texture's own space.
pub fn sample(texture: &Texture, uv: Vec2) -> Vec4 {
    let size = texture.picture.size;
    let texel = |at: Vec2| {
        let [x, y] = [0, 1].map(|axis| {
            let (index, len) = (at[axis] as i64, i64::from(size[axis]));
            let mirrored = index.rem_euclid(2 * len);
            let wrapped = match texture.wrap[axis] {
                Wrap::Repeat => index.rem_euclid(len),
                Wrap::Mirror => mirrored.min(2 * len - 1 - mirrored),
                Wrap::Clamp => index.clamp(0, len - 1),
            };
            wrapped as usize
        });
        to_unit(texture.picture.pixels[y * size.x as usize + x])
    };
    let at = uv * size.as_vec2();
    if texture.filter == Filter::Point {
        return texel(at.floor());
    }
    let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let row = |left: Vec2| texel(left).lerp(texel(left + Vec2::X), share.x);
    row(corner).lerp(row(corner + Vec2::Y), share.y)
}
