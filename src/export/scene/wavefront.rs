//! Wavefront OBJ, which has no instances: every object is written out where it stands.

use std::collections::HashMap;
use std::io::Write;

use glam::{Mat4, Vec3};

use super::fingerprint::{Fingerprint, Fingerprints};
use super::layout::Layout;
use super::paint::{Light, Paint, Painter};
use super::pieces::{self, Piece, Wire};
use crate::asset::scene::{Blend, Form, Material, Wrap};
use crate::asset::{Picture, Scene};
use crate::bytes::{Result, limits};

/// File names and contents: the OBJ, its MTL, then the textures. `extras` is as for [`super::glb`].
pub fn obj(scene: &Scene, stem: &str, extras: bool) -> Result<Vec<(String, Vec<u8>)>> {
    let mut writer = Writer { stem, ..Writer::default() };
    writeln!(writer.obj, "mtllib {stem}.mtl")?;
    let upright = Mat4::from_quat(super::upright(scene.up));
    // A quarter turn is exact, whatever the quaternion's rounding says.
    let upright = Mat4::from_cols_array(&upright.to_cols_array().map(f32::round));
    for placed in Layout::of(scene, extras).objects {
        let (object, matrix) = (placed.object, upright * placed.world_from_object);
        if let Form::Mesh(mesh) = &object.form {
            writeln!(writer.obj, "o {}", word(&object.name))?;
            let pieces = pieces::pieces(mesh, matrix, placed.decal_lift, &mut writer.fingerprints);
            pieces.iter().try_for_each(|piece| writer.piece(piece, placed.is_hidden))?;
        } else if let Some(wire) = pieces::wire(&object.form, matrix) {
            writeln!(writer.obj, "o {}", word(&object.name))?;
            writer.wire(&wire)?;
        }
        limits::READ_BYTES.check(writer.obj.len() as u64)?;
    }
    let texts = [(format!("{stem}.obj"), writer.obj), (format!("{stem}.mtl"), writer.mtl)];
    Ok(texts.into_iter().chain(writer.images).collect())
}

#[derive(Default)]
struct Writer<'a> {
    stem: &'a str,
    obj: Vec<u8>,
    mtl: Vec<u8>,
    images: Vec<(String, Vec<u8>)>,
    fingerprints: Fingerprints,
    painter: Painter,
    /// By name in the scene and statements.
    material_names: HashMap<(String, Vec<u8>), String>,
    /// By picture, and whether the file holds only its alpha.
    image_numbers: HashMap<(Fingerprint, bool), usize>,
    /// How many of each have been written.
    positions: usize,
    uvs: usize,
    normals: usize,
}

impl Writer<'_> {
    fn piece(&mut self, piece: &Piece, is_hidden: bool) -> Result<()> {
        let paint = self.painter.paint(piece, Light::FromReader, &mut self.fingerprints)?;
        let uvs = paint.texture.as_ref().map(|texture| piece.uvs(texture)).unwrap_or_default();
        for (index, vertex) in piece.vertices.iter().enumerate() {
            write!(self.obj, "v {}", Triple(vertex.position))?;
            if let Some(colours) = &paint.vertex_colours {
                let [red, green, blue, _] = colours[index].map(|channel| f32::from(channel) / 255.0);
                write!(self.obj, " {red:.3} {green:.3} {blue:.3}")?;
            }
            writeln!(self.obj)?;
            if piece.has_normals {
                writeln!(self.obj, "vn {}", Triple(vertex.normal))?;
            }
        }
        // OBJ counts from the bottom of the picture.
        uvs.iter().try_for_each(|uv| writeln!(self.obj, "vt {} {}", uv.x, 1.0 - uv.y))?;
        let material = self.material(piece.material, &paint, is_hidden || piece.material.is_hidden)?;
        writeln!(self.obj, "usemtl {material}")?;
        for triangle in &piece.triangles {
            write!(self.obj, "f")?;
            for number in triangle.map(|index| index as usize + 1) {
                let (position, uv, normal) =
                    (self.positions + number, self.uvs + number, self.normals + number);
                match (!uvs.is_empty(), piece.has_normals) {
                    (false, false) => write!(self.obj, " {position}")?,
                    (true, false) => write!(self.obj, " {position}/{uv}")?,
                    (false, true) => write!(self.obj, " {position}//{normal}")?,
                    (true, true) => write!(self.obj, " {position}/{uv}/{normal}")?,
                }
            }
            writeln!(self.obj)?;
        }
        self.positions += piece.vertices.len();
        self.uvs += uvs.len();
        self.normals += if piece.has_normals { piece.vertices.len() } else { 0 };
        Ok(())
    }

    fn wire(&mut self, wire: &Wire) -> Result<()> {
        wire.points.iter().try_for_each(|point| writeln!(self.obj, "v {}", Triple(*point)))?;
        let starts = self.positions + 1..self.positions + wire.points.len();
        for start in starts.step_by(if wire.is_strip { 1 } else { 2 }) {
            writeln!(self.obj, "l {start} {}", start + 1)?;
        }
        self.positions += wire.points.len();
        Ok(())
    }

    fn material(&mut self, material: &Material, paint: &Paint, is_hidden: bool) -> Result<String> {
        let is_opaque = material.blend == Blend::Opaque;
        let mut statements = Vec::new();
        writeln!(statements, "illum 1\nKs 0 0 0\nKd {}", Triple(paint.colour.truncate()))?;
        writeln!(statements, "Ke {}", Triple(paint.emission))?;
        let alpha = if is_opaque { 1.0 } else { paint.colour.w };
        writeln!(statements, "d {}", if is_hidden { 0.0 } else { alpha })?;
        if let Some(texture) = &paint.texture {
            let clamp = if texture.wrap == [Wrap::Clamp; 2] { "-clamp on " } else { "" };
            writeln!(statements, "map_Kd {clamp}{}", self.image(&texture.picture, false)?)?;
            if !is_opaque && !is_hidden {
                writeln!(statements, "map_d -imfchan m {clamp}{}", self.image(&texture.picture, true)?)?;
            }
        }
        let key = (material.name.clone(), statements);
        if let Some(name) = self.material_names.get(&key) {
            return Ok(name.clone());
        }
        let name = format!("{}_{}", word(&material.name), self.material_names.len());
        writeln!(self.mtl, "newmtl {name}")?;
        self.mtl.extend(&key.1);
        writeln!(self.mtl)?;
        self.material_names.insert(key, name.clone());
        Ok(name)
    }

    /// The name of a picture's file. Many readers ignore `-imfchan` and take `map_d` from the brightness, so
    /// its file has the alpha in all four channels.
    fn image(&mut self, picture: &Picture, is_alpha: bool) -> Result<String> {
        let key = (self.fingerprints.picture(picture), is_alpha);
        let number = *self.image_numbers.entry(key).or_insert(self.images.len());
        let file = format!("{}_{number}.png", self.stem);
        if number == self.images.len() {
            let alpha = is_alpha.then(|| Picture {
                size: picture.size,
                pixels: picture.pixels.iter().map(|pixel| [pixel[3]; 4]).collect(),
                source: picture.source.clone(),
            });
            self.images.push((file.clone(), crate::export::png(alpha.as_ref().unwrap_or(picture))?));
        }
        Ok(file)
    }
}

struct Triple(Vec3);

impl std::fmt::Display for Triple {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Adding zero turns -0 into 0.
        let Vec3 { x, y, z } = self.0 + 0.0;
        write!(f, "{x} {y} {z}")
    }
}

/// A name as one word, which can neither end its line nor start a comment.
fn word(name: &str) -> String {
    let name = if name.is_empty() { "unnamed" } else { name };
    name.replace(|letter: char| letter.is_whitespace() || letter.is_control() || "#\\".contains(letter), "_")
}
