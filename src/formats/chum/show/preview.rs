//! A material as a flat swatch in full light, and an animated one as frames of that.

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::stage::Stage;
use crate::asset::scene::{Material, Texture};
use crate::asset::{Area, Frame, Origin, Picture, Provenance, Raster};
use crate::bytes::{Ranges, Result, Trail};
use crate::formats::chum::records::Payload;
use crate::formats::chum::scope::Target;
use crate::formats::chum::types::Type;

const PLAIN_SIZE: UVec2 = UVec2::splat(64);
const LARGEST_SIZE: UVec2 = UVec2::splat(512);
const FRAMES_PER_SECOND: f32 = 20.0;
const MOST_FRAMES: f32 = 200.0;

pub fn of_material(stage: &mut Stage, own: &Target, payload: Payload) -> Result<Raster> {
    let material = stage.material_of(own, &payload);
    let base = match payload {
        Payload::MaterialAnim(animation) => stage.load(animation.base, &[Type::Material]),
        still => Some((own.clone(), still)),
    };
    let colours = match base {
        Some((target, Payload::Material(it))) => Some(Origin::new(it.colours_span).owned_by(target.address)),
        _ => None,
    };
    let size = material.textures.first().map_or(PLAIN_SIZE, |texture| texture.picture.size.min(LARGEST_SIZE));
    let frame = |material: Material| {
        let swatch = Arc::new(Swatch { size, material, colours: colours.clone() });
        Frame::on_demand(Area::of_size(size), move || swatch.picture())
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
    Ok(Raster { canvas: size, frames, ..Raster::default() })
}

/// One repeat of the texture coordinates.
struct Swatch {
    size: UVec2,
    material: Material,
    /// The fields of the colour and the emission.
    colours: Option<Origin>,
}

impl Swatch {
    fn picture(self: &Arc<Self>) -> Result<Arc<Picture>> {
        let mut picture = Picture::blank(self.size)?;
        let tint = self.material.colour + self.material.emission.extend(0.0);
        for (index, pixel) in picture.pixels.iter_mut().enumerate() {
            let texel =
                self.texel(index).and_then(|(texture, texel)| texture.picture.pixels.get(texel).copied());
            let tinted = Vec4::from_array(texel.unwrap_or([255; 4]).map(f32::from)) * tint;
            *pixel = tinted.round().to_array().map(|channel| channel as u8);
        }
        picture.source = self.clone();
        Ok(picture.into())
    }

    fn texel(&self, pixel: usize) -> Option<(&Texture, usize)> {
        let texture = self.material.textures.first()?;
        let (width, size) = (self.size.x as usize, texture.picture.size);
        let uv = (Vec2::new((pixel % width) as f32, (pixel / width) as f32) + 0.5) / self.size.as_vec2();
        let at =
            (texture.uv_matrix.transform_point2(uv).fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        Some((texture, at.y as usize * size.x as usize + at.x as usize))
    }
}

impl Provenance for Swatch {
    fn origin(&self, pixel: usize) -> Option<Origin> {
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
