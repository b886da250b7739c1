//! Following MATERIALANIM to MATERIAL to BITMAP.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine2, FloatExt, Vec2, Vec3};

use super::loader::Loader;
use super::picture;
use crate::asset::scene::{Blend, Material, MaterialAnimation, Texture};
use crate::formats::games::chum::records::bitmap::Opacity;
use crate::formats::games::chum::records::material::{Animation, FRAMES_PER_SECOND, Moment};
use crate::formats::games::chum::records::{Payload, material};
use crate::formats::games::chum::scope::Target;
use crate::formats::games::chum::types::Type;

impl Loader<'_> {
    /// Plain white for none, and for one that is missing.
    pub fn material(&mut self, id: u32) -> Arc<Material> {
        if let Some(known) = self.materials.get(&id) {
            return known.clone();
        }
        let found = self.load(id, &[Type::Material, Type::MaterialAnim]);
        let plain = || Material { name: "plain".to_owned(), ..Material::default() };
        let material = found.map_or_else(plain, |(target, payload)| self.material_of(&target, &payload));
        self.materials.entry(id).or_insert(material.into()).clone()
    }

    pub fn material_of(&mut self, target: &Target, payload: &Payload) -> Material {
        let material = match payload {
            Payload::Material(stored) => self.still(stored),
            Payload::MaterialAnim(animation) => self.animated(animation, target),
            _ => Material::default(),
        };
        named(material, target)
    }

    fn still(&mut self, stored: &material::Material) -> Material {
        let texture = self.texture(stored.texture);
        let opacity = texture.as_ref().map_or(Opacity::Opaque, |(_, opacity)| *opacity);
        Material {
            colour: stored.colour,
            emission: stored.emission,
            textures: texture
                .map(|(it, _)| Texture { uv_matrix: stored.uv_matrix, ..it })
                .into_iter()
                .collect(),
            reflection: self.texture(stored.reflection).map(|(texture, _)| texture),
            blend: if stored.glows { Blend::Glow } else { blend_for(opacity, stored.colour.w) },
            reflection_lookup: self.guesses.reflection,
            writes_depth: self.guesses.blended_write_depth,
            is_hidden: stored.is_hidden || stored.colour.w == 0.0,
            ..Material::default()
        }
    }

    fn animated(&mut self, animation: &Arc<Animation>, target: &Target) -> Material {
        let stored = match self.load(animation.base, &[Type::Material]) {
            Some((_, Payload::Material(stored))) => Some(stored),
            _ => None,
        };
        let mut base = named(stored.as_ref().map(|it| self.still(it)).unwrap_or_default(), target);
        base.writes_depth = self.guesses.blended_write_depth;
        let keys = animation.texture.keys.iter();
        let textures: HashMap<_, _> = keys.filter_map(|(_, id)| Some((*id, self.texture(*id)?))).collect();
        let least_alpha = animation.alpha.keys.iter().map(|key| key.1).fold(base.colour.w, f32::min);
        let opacities = textures.values().map(|(_, opacity)| *opacity);
        if matches!(base.blend, Blend::Opaque | Blend::CutOut) {
            let own = if base.blend == Blend::CutOut { Opacity::CutOut } else { Opacity::Opaque };
            base.blend = blend_for(opacities.fold(own, Opacity::max), least_alpha);
        }
        if animation.alpha.keys.iter().any(|key| key.1 > 0.0) {
            base.is_hidden = stored.as_ref().is_some_and(|it| it.is_hidden);
        }
        let uv_matrix = stored.map_or(Affine2::IDENTITY, |it| it.uv_matrix);
        let tracks = animation.clone();
        let holds_first_key = self.guesses.holds_first_key;
        let at = Arc::new(move |seconds: f32| {
            let seconds = if tracks.seconds > 0.0 { seconds.rem_euclid(tracks.seconds) } else { 0.0 };
            let moment = Moment { frame: seconds * FRAMES_PER_SECOND, holds_first_key };
            pose(&base, uv_matrix, &tracks, &textures, moment)
        });
        let first = at(0.0);
        Material {
            animation: animation.moves().then_some(MaterialAnimation { seconds: animation.seconds, at }),
            ..first
        }
    }

    fn texture(&mut self, id: u32) -> Option<(Texture, Opacity)> {
        if let Some(known) = self.textures.get(&id) {
            return known.clone();
        }
        let texture = match self.load(id, &[Type::Bitmap]) {
            Some((target, Payload::Bitmap(bitmap))) if bitmap.layout.size.min_element() > 0 => {
                let picture = self.keep(&target, picture::texture(&bitmap, &target));
                picture.map(|picture| (Texture::new(picture, Some(target.address)), bitmap.opacity))
            }
            _ => None,
        };
        self.textures.entry(id).or_insert(texture).clone()
    }
}

fn named(material: Material, target: &Target) -> Material {
    Material { name: target.name().to_owned(), link: Some(target.address.clone()), ..material }
}

fn blend_for(opacity: Opacity, alpha: f32) -> Blend {
    match opacity {
        Opacity::Opaque if alpha >= 1.0 => Blend::Opaque,
        Opacity::CutOut if alpha >= 1.0 => Blend::CutOut,
        _ => Blend::Alpha,
    }
}

/// The material at a time. A track without keys leaves the base alone.
fn pose(
    base: &Material,
    uv_matrix: Affine2,
    tracks: &Animation,
    textures: &HashMap<u32, (Texture, Opacity)>,
    moment: Moment,
) -> Material {
    let mut material = base.clone();
    if let Some(id) = tracks.texture.at(moment, |from, _, _| from) {
        material.textures = textures.get(&id).map(|(texture, _)| texture.clone()).into_iter().collect();
    }
    let centre = Vec2::splat(0.5);
    let moved =
        Affine2::from_translation(tracks.scroll.at(moment, Vec2::lerp).unwrap_or(Vec2::ZERO) + centre)
            * Affine2::from_scale(tracks.scale.at(moment, Vec2::lerp).unwrap_or(Vec2::ONE))
            * Affine2::from_angle(tracks.rotation.at(moment, FloatExt::lerp).unwrap_or(0.0))
            * Affine2::from_translation(-centre)
            * uv_matrix;
    for texture in &mut material.textures {
        texture.uv_matrix = if moved.is_finite() { moved } else { uv_matrix };
    }
    let colour = tracks.colour.at(moment, Vec3::lerp).unwrap_or(base.colour.truncate());
    material.colour = colour.extend(tracks.alpha.at(moment, FloatExt::lerp).unwrap_or(base.colour.w));
    material.emission = tracks.emission.at(moment, Vec3::lerp).unwrap_or(base.emission);
    material
}
