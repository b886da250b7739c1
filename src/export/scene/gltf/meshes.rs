//! The meshes of a glTF document. Copies of one share whatever is alike in them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashMap;
use glam::{Mat4, Vec3, Vec4};

use super::document::{self, Data, Document, Primitive};
use super::materials::{Materials, linear};
use super::skins;
use crate::asset::scene::{Form, Material, Mesh, Skin};
use crate::bytes::Result;
use crate::export::scene::bake::to_unit;
use crate::export::scene::fingerprint::{Fingerprint, Fingerprints};
use crate::export::scene::layout::Placed;
use crate::export::scene::paint::{Light, Paint, Painter};
use crate::export::scene::pieces::{self, Piece, Wire};

const LINES: u32 = 1;
const LINE_STRIP: u32 = 3;

#[derive(Default)]
pub struct Meshes {
    fingerprints: Fingerprints,
    painter: Painter,
    materials: Materials,
    /// By everything that goes into one.
    known: HashMap<Fingerprint, Option<usize>>,
}

impl Meshes {
    /// With `is_in_world`, no node can hold the object's matrix, and it goes into the vertices instead.
    pub fn of<'a>(
        &mut self,
        document: &mut Document<'a>,
        placed: &Placed<'a>,
        is_in_world: bool,
        skin: Option<&Skin>,
    ) -> Result<Option<usize>> {
        let &Placed { object, world_from_object, .. } = placed;
        let (matrix, world_from_piece) = if is_in_world {
            (world_from_object, Mat4::IDENTITY)
        } else {
            (Mat4::IDENTITY, world_from_object)
        };
        let Form::Mesh(mesh) = &object.form else {
            let wire = pieces::wire(&object.form, matrix);
            return wire.map(|wire| self.wire(document, placed, &wire)).transpose();
        };
        let light = match object.lighting.as_deref() {
            None => Light::Full,
            Some(lighting) if lighting.is_stand_in => Light::FromReader,
            Some(lighting) => Light::Baked(lighting, world_from_piece),
        };
        let key = self.key(mesh, placed, matrix, light, skin);
        if let Some(known) = self.known.get(&key) {
            return Ok(*known);
        }
        let mut primitives = Vec::new();
        for piece in pieces::pieces(mesh, matrix, placed.decal_lift, &mut self.fingerprints) {
            let mut primitive = self.primitive(document, &piece, light, placed.is_hidden)?;
            if let Some(skin) = skin {
                primitive.attributes.extend(skins::attributes(document, skin, &piece)?);
            }
            primitives.push(primitive);
        }
        let index =
            (!primitives.is_empty()).then(|| document.mesh(document::Mesh { name: &mesh.name, primitives }));
        self.known.insert(key, index);
        Ok(index)
    }

    fn key(
        &mut self,
        mesh: &Mesh,
        placed: &Placed,
        matrix: Mat4,
        light: Light,
        skin: Option<&Skin>,
    ) -> Fingerprint {
        let lit_at = match light {
            Light::Baked(lighting, matrix) if lighting.points.is_empty() && lighting.fog.is_none() => {
                Mat4 { w_axis: Vec4::W, ..matrix }
            }
            Light::Baked(_, matrix) => matrix,
            Light::Full | Light::FromReader => Mat4::IDENTITY,
        };
        let lift =
            if mesh.batches.iter().any(|it| it.material.is_decal) { placed.decal_lift } else { Vec3::ZERO };
        let shared =
            (placed.object.lighting.as_deref().map(std::ptr::from_ref), skin.map(std::ptr::from_ref));
        let numbers = [bytemuck::bytes_of(&matrix), bytemuck::bytes_of(&lit_at), bytemuck::bytes_of(&lift)];
        Fingerprint::of((self.fingerprints.mesh(mesh), placed.is_hidden, shared, numbers))
    }

    fn primitive(
        &mut self,
        document: &mut Document,
        piece: &Piece,
        light: Light,
        is_hidden: bool,
    ) -> Result<Primitive> {
        let paint = self.painter.paint(piece, light, &mut self.fingerprints)?;
        let positions: Vec<_> = piece.vertices.iter().map(|vertex| vertex.position).collect();
        let mut attributes = BTreeMap::from([("POSITION", document.positions(&positions)?)]);
        if piece.has_normals {
            let normals: Vec<_> = piece.vertices.iter().map(|vertex| vertex.normal).collect();
            attributes.insert("NORMAL", document.accessor(&normals, Data::Floats(3))?);
        }
        if let Some(texture) = &paint.texture {
            attributes.insert("TEXCOORD_0", document.accessor(&piece.uvs(texture), Data::Floats(2))?);
        }
        if let Some(colours) = &paint.vertex_colours {
            let colours: Vec<_> = colours.iter().copied().map(linear_shorts).collect();
            attributes.insert("COLOR_0", document.accessor(&colours, Data::Fractions)?);
        }
        let indices = Some(document.accessor(piece.triangles.as_flattened(), Data::Indices)?);
        let is_hidden = is_hidden || piece.material.is_hidden;
        let material =
            self.materials.of(document, piece.material, &paint, is_hidden, &mut self.fingerprints)?;
        Ok(Primitive { attributes, indices, mode: None, material })
    }

    fn wire<'a>(&mut self, document: &mut Document<'a>, placed: &Placed<'a>, wire: &Wire) -> Result<usize> {
        let name = placed.object.name.as_str();
        let material = Material { name: name.to_owned(), ..Material::default() };
        let colour = to_unit(wire.colour);
        let paint =
            Paint { texture: None, vertex_colours: None, colour, emission: Vec3::ZERO, is_lit: false };
        let material = self.materials.of(document, &material, &paint, false, &mut self.fingerprints)?;
        let tubes = placed.tube_radius.map(|radius| wire.tubes(radius)).unwrap_or_default();
        let mut primitives = Vec::new();
        for (points, mode) in
            [(&wire.points, Some(if wire.is_strip { LINE_STRIP } else { LINES })), (&tubes, None)]
        {
            if !points.is_empty() {
                let attributes = BTreeMap::from([("POSITION", document.positions(points)?)]);
                primitives.push(Primitive { attributes, indices: None, mode, material });
            }
        }
        Ok(document.mesh(document::Mesh { name, primitives }))
    }
}

fn linear_shorts([red, green, blue, alpha]: [u8; 4]) -> [u16; 4] {
    static TABLE: LazyLock<[u16; 256]> = LazyLock::new(|| {
        std::array::from_fn(|stored| (linear(stored as f32 / 255.0) * 65535.0).round() as u16)
    });
    let [red, green, blue] = [red, green, blue].map(|stored| TABLE[usize::from(stored)]);
    [red, green, blue, u16::from(alpha) * 257]
}
