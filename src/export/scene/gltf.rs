//! Binary glTF: a node for each layer and object, with meshes and pictures stored once.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use glam::{Mat4, Quat, Vec3, Vec4};
use serde_json::json;

use super::document::{self, Document, FLOAT, Node, Primitive, UNSIGNED_SHORT, push};
use super::fingerprint::{Fingerprint, Fingerprints};
use super::pieces::{self, Piece, Wire};
use crate::asset::Scene;
use crate::asset::scene::{Blend, Cull, Form, Material, Mesh, Object, Texture, Wrap};
use crate::bytes::Result;

const UNLIT: &str = "KHR_materials_unlit";
const LINES: u32 = 1;
const LINE_STRIP: u32 = 3;

/// `extras` adds the sky, the sea, collision and markers.
pub fn glb(scene: &Scene, extras: bool) -> Result<Vec<u8>> {
    let root = Node { name: "Scene", rotation: Some(super::upright(scene.up).to_array()), ..Node::default() };
    let mut writer = Writer { document: Document::new(root), ..Writer::default() };
    let mut layers = BTreeMap::new();
    // By object: its node, and where that node really is.
    let mut written: HashMap<usize, (usize, Mat4)> = HashMap::new();
    for (index, object) in super::exported(scene, extras) {
        let world_from_object = object.world_from_object;
        let below_parent =
            object.parent.and_then(|parent| written.get(&parent)).and_then(|&(node, world_from_node)| {
                Some((
                    node,
                    world_from_node,
                    Placement::of(world_from_node.try_inverse()? * world_from_object)?,
                ))
            });
        let (parent, world_from_parent, placement) = match below_parent {
            Some((node, world_from_node, placement)) => (node, world_from_node, Some(placement)),
            None => {
                let name = scene.groups.get(object.group).map_or("", |group| &group.name);
                let add = || writer.document.node(0, Node { name, ..Node::default() });
                let layer = *layers.entry(object.group).or_insert_with(add);
                (layer, Mat4::IDENTITY, Placement::of(world_from_object))
            }
        };
        let mesh = writer.form(object, placement.is_none().then_some(world_from_object))?;
        let node = Node { name: &object.name, mesh, ..placement.map(Placement::node).unwrap_or_default() };
        let world_from_node = world_from_parent * placement.map_or(Mat4::IDENTITY, Placement::matrix);
        written.insert(index, (writer.document.node(parent, node), world_from_node));
    }
    writer.document.into_glb()
}

/// Scale, rotation and translation, which is all that a node may have.
#[derive(Clone, Copy)]
struct Placement(Vec3, Quat, Vec3);

impl Placement {
    /// `None` for a matrix that shears or flattens.
    fn of(matrix: Mat4) -> Option<Self> {
        /// Matrices stored in fixed point are only nearly square.
        const TOLERANCE: f32 = 1e-3;
        let (scale, rotation, translation) =
            matrix.determinant().is_normal().then(|| matrix.to_scale_rotation_translation())?;
        let placement = Self(scale, rotation.normalize(), translation);
        let error = placement.matrix() - matrix;
        let is_close = (0..3).all(|axis| error.col(axis).length() <= scale[axis].abs() * TOLERANCE);
        (is_close && error.is_finite()).then_some(placement)
    }

    fn matrix(self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.0, self.1, self.2)
    }

    fn node<'a>(self) -> Node<'a> {
        Node {
            scale: (self.0 != Vec3::ONE).then(|| self.0.to_array()),
            rotation: (self.1 != Quat::IDENTITY).then(|| self.1.to_array()),
            translation: (self.2 != Vec3::ZERO).then(|| self.2.to_array()),
            ..Node::default()
        }
    }
}

#[derive(Default)]
struct Writer<'a> {
    document: Document<'a>,
    fingerprints: Fingerprints,
    meshes: HashMap<Fingerprint, Option<usize>>,
    materials: HashMap<(Fingerprint, bool), usize>,
    textures: HashMap<(Fingerprint, [Wrap; 2]), usize>,
    images: HashMap<Fingerprint, usize>,
}

impl<'a> Writer<'a> {
    /// `baked` is a matrix that no node can hold, and that goes into a copy of the geometry instead.
    fn form(&mut self, object: &'a Object, baked: Option<Mat4>) -> Result<Option<usize>> {
        let Form::Mesh(mesh) = &object.form else {
            let wire = pieces::wire(&object.form, baked.unwrap_or(Mat4::IDENTITY));
            return wire.map(|wire| self.wire(&object.name, &wire)).transpose();
        };
        if let Some(matrix) = baked {
            return self.mesh(mesh, matrix);
        }
        let key = self.fingerprints.mesh(mesh);
        if let Some(known) = self.meshes.get(&key) {
            return Ok(*known);
        }
        let index = self.mesh(mesh, Mat4::IDENTITY)?;
        self.meshes.insert(key, index);
        Ok(index)
    }

    fn mesh(&mut self, mesh: &'a Mesh, matrix: Mat4) -> Result<Option<usize>> {
        let pieces = pieces::pieces(mesh, matrix, &mut self.fingerprints);
        let primitives = pieces.iter().map(|piece| self.primitive(piece)).collect::<Result<_>>()?;
        let mesh = document::Mesh { name: &mesh.name, primitives };
        Ok((!pieces.is_empty()).then(|| push(&mut self.document.meshes, mesh)))
    }

    fn primitive(&mut self, piece: &Piece) -> Result<Primitive> {
        let positions: Vec<_> = piece.vertices.iter().map(|vertex| vertex.position).collect();
        let mut attributes = BTreeMap::from([("POSITION", self.document.positions(&positions)?)]);
        if piece.has_normals {
            let normals: Vec<_> = piece.vertices.iter().map(|vertex| vertex.normal).collect();
            attributes.insert("NORMAL", self.document.accessor(&normals, "VEC3", FLOAT)?);
        }
        for (name, texture) in ["TEXCOORD_0", "TEXCOORD_1"].into_iter().zip(pieces::textures(piece.material))
        {
            attributes.insert(name, self.document.accessor(&piece.uvs(texture), "VEC2", FLOAT)?);
        }
        if piece.has_colours() {
            let colours: Vec<_> = piece.vertices.iter().map(|vertex| linear_shorts(vertex.colour)).collect();
            attributes.insert("COLOR_0", self.document.accessor(&colours, "VEC4", UNSIGNED_SHORT)?);
        }
        let indices = Some(self.document.indices(piece.triangles.as_flattened())?);
        // With no normals, the light is already in the colours.
        let material = self.material(piece.material, !piece.has_normals)?;
        Ok(Primitive { attributes, indices, mode: None, material })
    }

    fn wire(&mut self, name: &'a str, wire: &Wire) -> Result<usize> {
        let colour = Vec4::from(wire.colour.map(f32::from)) / 255.0;
        let material = Material { name: name.to_owned(), colour, ..Material::default() };
        let primitive = Primitive {
            attributes: BTreeMap::from([("POSITION", self.document.positions(&wire.points)?)]),
            indices: None,
            mode: Some(if wire.is_strip { LINE_STRIP } else { LINES }),
            material: self.new_material(&material, true)?,
        };
        Ok(push(&mut self.document.meshes, document::Mesh { name, primitives: vec![primitive] }))
    }

    fn material(&mut self, material: &Material, is_unlit: bool) -> Result<usize> {
        let key = (self.fingerprints.material(material), is_unlit);
        if !self.materials.contains_key(&key) {
            let index = self.new_material(material, is_unlit)?;
            self.materials.insert(key, index);
        }
        Ok(self.materials[&key])
    }

    fn new_material(&mut self, material: &Material, is_unlit: bool) -> Result<usize> {
        let colour = pieces::base_colour(material);
        let emission = material.emission.map(pieces::unit);
        // An unlit material ignores emission, so there it joins the colour.
        let base =
            if is_unlit { (colour.truncate() + emission).map(pieces::unit) } else { colour.truncate() };
        let mut json = json!({
            "name": material.name,
            "pbrMetallicRoughness": { "baseColorFactor": base.map(linear).extend(colour.w).to_array(), "metallicFactor": 0 },
            "doubleSided": material.cull == Cull::None,
            "alphaMode": match material.blend {
                Blend::Opaque => "OPAQUE",
                Blend::CutOut => "MASK",
                Blend::Alpha | Blend::Glow => "BLEND",
            },
        });
        let textures =
            pieces::textures(material).take(2).map(|it| self.texture(it)).collect::<Result<Vec<_>>>()?;
        if let Some(first) = textures.first() {
            json["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": first });
        }
        // Occlusion is the only other texture that multiplies.
        if let Some(second) = textures.get(1) {
            json["occlusionTexture"] = json!({ "index": second, "texCoord": 1 });
        }
        if is_unlit {
            self.document.extensions_used = Some([UNLIT]);
            json["extensions"] = json!({ UNLIT: {} });
        } else if emission != Vec3::ZERO {
            json["emissiveFactor"] = json!(emission.map(linear).to_array());
            if let Some(first) = textures.first() {
                json["emissiveTexture"] = json!({ "index": first });
            }
        }
        if material.is_hidden {
            json["extras"] = json!({ "hidden": true });
        }
        Ok(push(&mut self.document.materials, json))
    }

    fn texture(&mut self, texture: &Texture) -> Result<usize> {
        let picture = self.fingerprints.picture(&texture.picture);
        if !self.images.contains_key(&picture) {
            let view = self.document.view(&crate::export::png(&texture.picture)?, None)?;
            let image = json!({ "bufferView": view, "mimeType": "image/png" });
            self.images.insert(picture, push(&mut self.document.images, image));
        }
        Ok(*self.textures.entry((picture, texture.wrap)).or_insert_with(|| {
            let [across, down] = texture.wrap.map(|wrap| match wrap {
                Wrap::Repeat => 10497,
                Wrap::Mirror => 33648,
                Wrap::Clamp => 33071,
            });
            let sampler = push(&mut self.document.samplers, json!({ "wrapS": across, "wrapT": down }));
            push(&mut self.document.textures, json!({ "source": self.images[&picture], "sampler": sampler }))
        }))
    }
}

/// glTF takes pictures as sRGB but other colours as linear, so these are converted to look as stored.
fn linear(stored: f32) -> f32 {
    if stored <= 0.04045 { stored / 12.92 } else { ((stored + 0.055) / 1.055).powf(2.4).min(1.0) }
}

fn linear_shorts([red, green, blue, alpha]: [u8; 4]) -> [u16; 4] {
    static TABLE: LazyLock<[u16; 256]> = LazyLock::new(|| {
        std::array::from_fn(|stored| (linear(stored as f32 / 255.0) * 65535.0).round() as u16)
    });
    let [red, green, blue] = [red, green, blue].map(|stored| TABLE[usize::from(stored)]);
    [red, green, blue, u16::from(alpha) * 257]
}
