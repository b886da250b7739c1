//! A material as a flat swatch in full light, and an animated one as frames of that.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2};

use super::loader::Loader;
use crate::asset::scene::{Material, Texture};
use crate::asset::{Frame, Origin, Picture, Provenance, Raster};
use crate::bytes::{Ranges, Trail};
use crate::formats::games::chum::records::Payload;
use crate::formats::games::chum::scope::Target;
use crate::formats::games::chum::types::Type;

const PLAIN_SIZE: UVec2 = UVec2::splat(64);
const LARGEST_SIZE: UVec2 = UVec2::splat(512);
const FRAMES_PER_SECOND: f32 = 20.0;
const MOST_FRAMES: f32 = 200.0;

pub fn of_material(loader: &mut Loader, own: &Target, payload: Payload) -> Raster {
    let material = loader.material_of(own, &payload);
    let base = match payload {
        Payload::MaterialAnim(animation) => loader.load(animation.base, &[Type::Material]),
        still => Some((own.clone(), still)),
    };
    let colours = match base {
        Some((target, Payload::Material(it))) => Some(Origin::new(it.colours_span).owned_by(target.address)),
        _ => None,
    };
    let size = material.textures.first().map_or(PLAIN_SIZE, |texture| texture.picture.size.min(LARGEST_SIZE));
    let frame = |material: Material| {
        let swatch = Arc::new(Swatch { size, material, colours: colours.clone() });
        Frame::painted(size, move || swatch.picture())
    };
    let frames = match &material.animation {
        Some(animation) => {
            let count = (animation.seconds * FRAMES_PER_SECOND).ceil().min(MOST_FRAMES);
            let step = animation.seconds / count;
            let timed = |seconds: f32| {
                let mut frame = frame((animation.at)(seconds));
                (frame.seconds, frame.label) = (Some(step), format!("{seconds:.2} s"));
                frame
            };
            (0..count as u16).map(|index| timed(f32::from(index) * step)).collect()
        }
        None => vec![frame(material)],
    };
    Raster { canvas: size, frames, ..Raster::default() }
}

/// One repeat of the texture coordinates.
struct Swatch {
    size: UVec2,
    material: Material,
    /// The fields of the colour and the emission.
    colours: Option<Origin>,
}

impl Swatch {
    fn picture(self: &Arc<Self>) -> Arc<Picture> {
        let mut pixels = vec![[255; 4]; self.size.element_product() as usize];
        let tint = self.material.colour + self.material.emission.extend(0.0);
        if let Some(texture) = self.material.textures.first() {
            let (texels, texel_at) = (texture.picture.pixels.as_slice(), self.sampler(texture));
            for (y, row) in (0..).zip(pixels.chunks_mut(self.size.x as usize)) {
                (0..).zip(row).for_each(|(x, pixel)| *pixel = texels[texel_at(x, y)]);
            }
        }
        for (channel, factor) in tint.to_array().into_iter().enumerate().filter(|(_, factor)| *factor != 1.0)
        {
            let tinted: [u8; 256] = std::array::from_fn(|level| (level as f32 * factor + 0.5) as u8);
            pixels.iter_mut().for_each(|pixel| pixel[channel] = tinted[usize::from(pixel[channel])]);
        }
        Picture { size: self.size, pixels: pixels.into(), source: self.clone() }.into()
    }

    /// From a pixel's column and row to the number of its texel.
    fn sampler(&self, texture: &Texture) -> impl Fn(u32, u32) -> usize + use<> {
        let uv_from_pixel = texture.uv_matrix * Affine2::from_scale(self.size.as_vec2().recip());
        let steps =
            [uv_from_pixel.transform_point2(Vec2::splat(0.5)), uv_from_pixel.x_axis, uv_from_pixel.y_axis];
        // With 32 fraction bits and no others, overflow is the texture repeating.
        let [start, across, down] = steps.map(|uv| (uv.fract_gl().as_dvec2() * 2f64.powi(32)).as_uvec2());
        let size = texture.picture.size;
        move |x, y| {
            let along = |start: u32, across: u32, down: u32, len: u32| {
                let fraction = start.wrapping_add(across.wrapping_mul(x)).wrapping_add(down.wrapping_mul(y));
                ((u64::from(fraction) * u64::from(len)) >> 32) as usize
            };
            along(start.y, across.y, down.y, size.y) * size.x as usize
                + along(start.x, across.x, down.x, size.x)
        }
    }

    fn texel(&self, pixel: usize) -> Option<(&Texture, usize)> {
        let (texture, pixel) = (self.material.textures.first()?, pixel as u32);
        Some((texture, self.sampler(texture)(pixel % self.size.x, pixel / self.size.x)))
    }
}

impl Provenance for Swatch {
    fn origin(&self, pixel: usize) -> Option<Origin> {
        if pixel >= self.size.element_product() as usize {
            return None;
        }
        let Some((texture, texel)) = self.texel(pixel) else { return self.colours.clone() };
        let mut origin = texture.picture.source.origin(texel)?;
        origin.also.extend(self.colours.iter().map(|colours| ("material colour", colours.bytes.clone())));
        Some(origin)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let all = 0..u64::from(self.size.element_product());
        if self
            .colours
            .as_ref()
            .is_some_and(|it| selected.seen_from(&it.focus.layer).overlaps(it.focus.range()))
        {
            return all.into();
        }
        let Some(texture) = self.material.textures.first() else { return Ranges::default() };
        let texels = texture.picture.source.elements(selected);
        let touched =
            all.filter(|pixel| self.texel(*pixel as usize).is_some_and(|it| texels.contains(it.1 as u64)));
        touched.map(|pixel| pixel..pixel + 1).collect()
    }
}
