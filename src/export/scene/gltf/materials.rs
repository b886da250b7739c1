//! The materials, textures and images of a glTF document, each stored once.

use foldhash::HashMap;
use glam::Vec3;
use serde_json::json;

use super::document::{Document, push};
use crate::asset::scene::{Blend, Cull, Filter, Material, Texture, Wrap};
use crate::bytes::{Address, Result};
use crate::export::scene::fingerprint::{Fingerprint, Fingerprints};
use crate::export::scene::paint::Paint;

const UNLIT: &str = "KHR_materials_unlit";

#[derive(Default)]
pub struct Materials {
    materials: HashMap<Fingerprint, usize>,
    textures: HashMap<(usize, [Wrap; 2], Filter), usize>,
    images: HashMap<Fingerprint, usize>,
}

impl Materials {
    pub fn of(
        &mut self,
        document: &mut Document,
        material: &Material,
        paint: &Paint,
        is_hidden: bool,
        fingerprints: &mut Fingerprints,
    ) -> Result<usize> {
        let Material { name, blend, cull, link, .. } = material;
        let Paint { colour, emission, is_lit, .. } = paint;
        let texture =
            paint.texture.as_ref().map(|it| self.texture(document, it, name, fingerprints)).transpose()?;
        let colours = [bytemuck::bytes_of(colour), bytemuck::bytes_of(emission)];
        let key = Fingerprint::of((name, link, blend, cull, colours, is_lit, is_hidden, texture));
        if let Some(known) = self.materials.get(&key) {
            return Ok(*known);
        }
        let base = colour.truncate().map(linear).extend(if is_hidden { 0.0 } else { colour.w });
        let mut json = json!({
            "name": name,
            "pbrMetallicRoughness": { "baseColorFactor": base.to_array(), "metallicFactor": 0 },
            "doubleSided": *cull == Cull::None,
            "alphaMode": match blend {
                _ if is_hidden => "MASK",
                Blend::Opaque => "OPAQUE",
                Blend::CutOut => "MASK",
                Blend::Alpha | Blend::Glow => "BLEND",
            },
        });
        if let Some(texture) = texture {
            json["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": texture });
        }
        if !is_lit {
            document.extensions_used = Some([UNLIT]);
            json["extensions"] = json!({ UNLIT: {} });
        } else if *emission != Vec3::ZERO {
            json["emissiveFactor"] = json!(emission.map(linear).to_array());
            if let Some(texture) = texture {
                json["emissiveTexture"] = json!({ "index": texture });
            }
        }
        if let Some(address) = link {
            json["extras"]["address"] = json!(address);
        }
        if is_hidden {
            json["extras"]["hidden"] = json!(true);
        }
        Ok(*self.materials.entry(key).or_insert(push(&mut document.materials, json)))
    }

    fn texture(
        &mut self,
        document: &mut Document,
        texture: &Texture,
        material_name: &str,
        fingerprints: &mut Fingerprints,
    ) -> Result<usize> {
        // OpenGL's numbers for its filters.
        const NEAREST: u32 = 9728;
        const NEAREST_MIPMAP_LINEAR: u32 = 9986;
        let picture = fingerprints.picture(&texture.picture);
        if let std::collections::hash_map::Entry::Vacant(e) = self.images.entry(picture) {
            let view = document.view(&crate::export::png(&texture.picture)?, None)?;
            let name = texture.link.as_ref().map_or_else(|| material_name.to_owned(), image_name);
            let mut image = json!({ "name": name, "bufferView": view, "mimeType": "image/png" });
            if let Some(address) = &texture.link {
                image["extras"]["address"] = json!(address);
            }
            e.insert(push(&mut document.images, image));
        }
        let image = self.images[&picture];
        Ok(*self.textures.entry((image, texture.wrap, texture.filter)).or_insert_with(|| {
            let [across, down] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10497,
                Wrap::Mirror => 33648,
                Wrap::Clamp => 33071,
            });
            let mut sampler = json!({ "wrapS": across, "wrapT": down });
            if texture.filter == Filter::Point {
                sampler["magFilter"] = NEAREST.into();
                sampler["minFilter"] = NEAREST_MIPMAP_LINEAR.into();
            }
            let sampler = push(&mut document.samplers, sampler);
            push(&mut document.textures, json!({ "source": image, "sampler": sampler }))
        }))
    }
}

/// A node's name without its extension, and with its folder's if it is only a number: `SAND`, `UVTX_12`.
fn image_name(address: &Address) -> String {
    let mut segments = address.as_str().rsplit(['/', '\\']);
    let name = segments.next().unwrap_or_default();
    match segments.next().filter(|_| name.bytes().all(|letter| letter.is_ascii_digit())) {
        Some(folder) => format!("{folder}_{name}"),
        None => name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
    }
}

/// glTF takes pictures as sRGB but other colours as linear, so these are converted to look as stored.
pub fn linear(stored: f32) -> f32 {
    if stored <= 0.04045 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4).min(1.0) }
}
