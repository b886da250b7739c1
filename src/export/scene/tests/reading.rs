//! Reading a GLB file as the glTF specification says, with nothing of the writer's.

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use serde_json::Value;

use super::{document, glb};
use crate::asset::Scene;

pub struct Gltf {
    pub json: Value,
    binary: Vec<u8>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn floats<const N: usize>(value: &Value, default: [f32; N]) -> [f32; N] {
    value.as_array().map_or(default, |it| std::array::from_fn(|slot| it[slot].as_f64().unwrap() as f32))
}

impl Gltf {
    pub fn of(scene: &Scene, extras: bool) -> Self {
        let file = glb(scene, extras).unwrap();
        let json_len = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
        Self { json: document(&file), binary: file[20 + json_len + 8..].to_vec() }
    }

    pub fn list(&self, name: &str) -> &[Value] {
        self.json[name].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, list: &str, number: &Value) -> &Value {
        &self.json[list][index(number)]
    }

    /// The number of the first node of this name.
    pub fn node(&self, name: &str) -> usize {
        self.list("nodes").iter().position(|node| node["name"] == name).unwrap_or_else(|| panic!("no {name}"))
    }

    pub fn primitive(&self, node: usize) -> &Value {
        &self.get("meshes", &self.json["nodes"][node]["mesh"])["primitives"][0]
    }

    fn view(&self, holder: &Value) -> &[u8] {
        let view = self.get("bufferViews", &holder["bufferView"]);
        &self.binary[index(&view["byteOffset"])..][..index(&view["byteLength"])]
    }

    pub fn numbers(&self, accessor: &Value) -> Vec<f32> {
        let accessor = self.get("accessors", accessor);
        let (bytes, unit) = (self.view(accessor), if accessor["normalized"] == true { 65535.0 } else { 1.0 });
        match index(&accessor["componentType"]) {
            5123 => bytes.as_chunks().0.iter().map(|it| f32::from(u16::from_le_bytes(*it)) / unit).collect(),
            _ => bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)).collect(),
        }
    }

    /// With every animation at the key of this number, or at rest.
    pub fn world_from_node(&self, node: usize, key: Option<usize>) -> Mat4 {
        let part = |path: &str, default: &[f32]| -> Vec<f32> {
            let animated = self.list("animations").iter().find_map(|animation| {
                let mut channels = animation["channels"].as_array()?.iter();
                let channel =
                    channels.find(|it| it["target"]["node"] == node && it["target"]["path"] == path)?;
                let keys = self.numbers(&animation["samplers"][index(&channel["sampler"])]["output"]);
                Some(keys.chunks(default.len()).nth(key?).unwrap().to_vec())
            });
            let own = serde_json::from_value(self.json["nodes"][node][path].clone()).ok();
            animated.or(own).unwrap_or(default.to_vec())
        };
        let own = Mat4::from_scale_rotation_translation(
            Vec3::from_slice(&part("scale", &[1.0; 3])),
            Quat::from_slice(&part("rotation", &[0.0, 0.0, 0.0, 1.0])),
            Vec3::from_slice(&part("translation", &[0.0; 3])),
        );
        let is_parent = |it: &Value| it["children"].as_array().is_some_and(|it| it.contains(&node.into()));
        self.list("nodes").iter().position(is_parent).map_or(own, |it| self.world_from_node(it, key) * own)
    }

    pub fn positions(&self, node: usize) -> Vec<Vec3> {
        let (numbers, matrix) =
            (self.numbers(&self.primitive(node)["attributes"]["POSITION"]), self.world_from_node(node, None));
        numbers.chunks(3).map(|it| matrix.transform_point3(Vec3::from_slice(it))).collect()
    }

    /// The base colour, as sRGB and alpha, at a blend of a primitive's vertices. Textures repeat, unfiltered.
    pub fn colour(&self, node: usize, blend: &[f32]) -> Vec4 {
        let linear = |it: f32| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
        let srgb = |it: f32| if it <= 0.003_130_8 { it * 12.92 } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
        let primitive = self.primitive(node);
        let surface = &self.get("materials", &primitive["material"])["pbrMetallicRoughness"];
        let mut colour = Vec4::from(floats(&surface["baseColorFactor"], [1.0; 4]));
        if let Some(colours) = primitive["attributes"].get("COLOR_0").map(|it| self.numbers(it)) {
            colour *=
                colours.chunks(4).zip(blend).map(|(it, share)| Vec4::from_slice(it) * *share).sum::<Vec4>();
        }
        if let Some(texture) = surface.get("baseColorTexture") {
            let uvs = self.numbers(&primitive["attributes"]["TEXCOORD_0"]);
            let uv: Vec2 = uvs.chunks(2).zip(blend).map(|(it, share)| Vec2::from_slice(it) * *share).sum();
            let image = self.get("images", &self.get("textures", &texture["index"])["source"]);
            let image = image::load_from_memory(self.view(image)).unwrap().into_rgba8();
            let at = (uv.fract_gl() * Vec2::new(image.width() as f32, image.height() as f32)).as_uvec2();
            let texel = Vec4::from(image.get_pixel(at.x, at.y).0.map(f32::from)) / 255.0;
            colour *= texel.truncate().map(linear).extend(texel.w);
        }
        colour.truncate().map(srgb).extend(colour.w)
    }
}
