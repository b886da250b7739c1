//! A piece's material as exchange formats can hold it: `texture * vertex colour * colour`.

use foldhash::HashMap;
use glam::{Mat4, Vec3, Vec4};

use super::bake::{Recipe, Region, glow_as_alpha, to_bytes, to_unit};
use super::fingerprint::{Fingerprint, Fingerprints};
use super::pieces::{Piece, normal_matrix};
use crate::asset::Rgba;
use crate::asset::scene::{Blend, Lighting, Material, Texture};
use crate::bytes::Result;
use crate::bytes::limits::Limit;

const BAKED_PIXELS: Limit =
    Limit { code: "limit.export.baked_pixels", name: "pixels baked for one scene", max: 32 << 20 };
/// The smallest step of a stored channel.
const STEP: f32 = 1.0 / 255.0;

/// Where a piece's light comes from.
#[derive(Clone, Copy)]
pub enum Light<'a> {
    /// The program that reads the file lights it.
    FromReader,
    /// Its colours are shown as they are.
    Full,
    /// The game's lights go into the vertex colours. The matrix takes the piece into the world.
    Baked(&'a Lighting, Mat4),
}

pub struct Paint {
    pub texture: Option<Texture>,
    /// By vertex. `None` if all are white.
    pub vertex_colours: Option<Vec<Rgba>>,
    /// From 0 to 1, as the emission is.
    pub colour: Vec4,
    /// Zero unless the reader lights it.
    pub emission: Vec3,
    pub is_lit: bool,
}

/// Bakes each picture once. It keeps them, since [`Fingerprints`] remembers them by address.
#[derive(Default)]
pub struct Painter {
    baked: HashMap<(Fingerprint, [u32; 8], Option<Region>), Texture>,
    baked_pixels: u64,
    averages: HashMap<Fingerprint, Vec4>,
}

impl Painter {
    pub fn paint(&mut self, piece: &Piece, light: Light, fingerprints: &mut Fingerprints) -> Result<Paint> {
        let material = piece.material;
        let glows = material.blend == Blend::Glow;
        let is_lit = matches!(light, Light::FromReader) && !glows;
        let (texture, mut colours) = self.split(piece, fingerprints)?;
        let mut colour = material.colour;
        // Without a light, emission only brightens the colour.
        let (emission, kept_emission) =
            if is_lit { (Vec3::ZERO, material.emission) } else { (material.emission, Vec3::ZERO) };
        let reflection = material.reflection.as_ref().filter(|it| is_whole(it));
        if reflection.is_some() || matches!(light, Light::Baked(..)) {
            // Reflections and fog are added, which a factor can only do for the average texel.
            let reflected = reflection.map_or(Vec3::ZERO, |it| self.average(it, fingerprints).truncate());
            let texel = texture.as_ref().map_or(Vec4::ONE, |it| self.average(it, fingerprints)).truncate();
            let texel = texel.max(Vec3::splat(STEP));
            for (vertex, (light, fog)) in colours.iter_mut().zip(light_and_fog(piece, light)) {
                let own = texel * vertex.truncate();
                let lit = (own * colour.truncate() * light + reflected).saturate();
                *vertex = ((lit.lerp(fog.truncate(), fog.w) + own * emission) / texel).extend(vertex.w);
            }
            colour = Vec4::ONE.with_w(colour.w);
        } else {
            colour += emission.extend(0.0);
        }
        let finish = |colour: Vec4| if glows { glow_as_alpha(colour.map(unit)) } else { colour.map(unit) };
        let colours: Vec<_> = colours.into_iter().map(|it| to_bytes(finish(it))).collect();
        Ok(Paint {
            texture,
            vertex_colours: colours.iter().any(|it| *it != [0xFF; 4]).then_some(colours),
            colour: finish(colour),
            emission: kept_emission.map(unit),
            is_lit,
        })
    }

    /// A texture and vertex colours whose product is [`Material::mix`].
    ///
    /// That is exact if the combiner multiplies by the vertex colour, or if all vertices have one colour.
    /// Otherwise the texture is right for the average vertex, and each vertex for the average texel.
    fn split(
        &mut self,
        piece: &Piece,
        fingerprints: &mut Fingerprints,
    ) -> Result<(Option<Texture>, Vec<Vec4>)> {
        let material = piece.material;
        let stored: Vec<_> = piece.vertices.iter().map(|vertex| to_unit(vertex.colour)).collect();
        let mut textures = material.textures.iter().filter(|it| is_whole(it));
        let (first, second) = (textures.next(), textures.next());
        let Some(first) = first else {
            return Ok((None, stored.into_iter().map(|it| material.mix([Vec4::ONE; 2], it)).collect()));
        };
        if material.combiner.is_none() && second.is_none() && material.blend != Blend::Glow {
            return Ok((Some(first.clone()), stored));
        }
        let averages =
            [Some(first), second].map(|it| it.map_or(Vec4::ONE, |it| self.average(it, fingerprints)));
        let mut recipe =
            Recipe { vertex: Vec4::ONE, gain: Vec4::ONE, region: None, second_average: averages[1] };
        let colours = factors(material, &stored).unwrap_or_else(|| {
            let wanted: Vec<_> = stored.iter().map(|it| material.mix(averages, *it)).collect();
            let brightest = wanted.iter().copied().fold(Vec4::ZERO, Vec4::max);
            recipe.vertex = to_unit(to_bytes(stored.iter().sum::<Vec4>() / stored.len() as f32));
            recipe.gain = ratio(brightest, material.mix(averages, recipe.vertex));
            wanted.into_iter().map(|it| ratio(it, brightest)).collect()
        });
        // Merged pictures are the large ones, so they are given up well before the limit is reached.
        let mergeable = second.filter(|_| self.baked_pixels < BAKED_PIXELS.max / 2);
        recipe.region = mergeable.and_then(|second| Region::of(piece, first, second));
        let key =
            (fingerprints.material(material), bytemuck::cast([recipe.vertex, recipe.gain]), recipe.region);
        if !self.baked.contains_key(&key) {
            self.baked_pixels += recipe.size(first).as_dvec2().element_product() as u64;
            BAKED_PIXELS.check(self.baked_pixels)?;
            self.baked.insert(key, recipe.bake(material, first, second)?);
        }
        Ok((self.baked.get(&key).cloned(), colours))
    }

    fn average(&mut self, texture: &Texture, fingerprints: &mut Fingerprints) -> Vec4 {
        *self.averages.entry(fingerprints.picture(&texture.picture)).or_insert_with(|| {
            let pixels = &texture.picture.pixels;
            let sum = pixels.iter().fold(glam::DVec4::ZERO, |sum, pixel| sum + to_unit(*pixel).as_dvec4());
            (sum / pixels.len() as f64).as_vec4()
        })
    }
}

/// For each vertex colour, the factor by which it scales the result for a white vertex, if that is all
/// that it does whatever the texels are.
fn factors(material: &Material, vertices: &[Vec4]) -> Option<Vec<Vec4>> {
    let texels = [[0.5, 0.5], [0.0, 1.0], [1.0, 0.25]].map(|pair| pair.map(Vec4::splat));
    let for_white = texels.map(|texels| material.mix(texels, Vec4::ONE));
    let factor = |vertex: &Vec4| {
        let found = texels.map(|texels| material.mix(texels, *vertex));
        let factor = ratio(found[0], for_white[0]).saturate();
        found
            .iter()
            .zip(for_white)
            .all(|(found, white)| found.abs_diff_eq(white * factor, STEP))
            .then_some(factor)
    };
    vertices.iter().map(factor).collect()
}

/// For each vertex, its light, and the fog's colour with its share.
fn light_and_fog(piece: &Piece, light: Light) -> Vec<(Vec3, Vec4)> {
    let Light::Baked(lighting, world_from_piece) = light else {
        return vec![(Vec3::ONE, Vec4::ZERO); piece.vertices.len()];
    };
    let normal_matrix = normal_matrix(world_from_piece);
    let face_normals = if piece.has_normals { Vec::new() } else { piece.face_normals() };
    let at_vertices = piece.vertices.iter().enumerate().map(|(index, vertex)| {
        let normal = if vertex.normal == Vec3::ZERO { face_normals[index] } else { vertex.normal };
        let position = world_from_piece.transform_point3(vertex.position);
        let fog = lighting.fog.map_or(Vec4::ZERO, |fog| fog.colour.extend(fog.share_at(position)));
        (lighting.at(position, (normal_matrix * normal).normalize_or_zero()), fog)
    });
    at_vertices.collect()
}

/// 1 in the channels where there is nothing to divide by.
fn ratio(part: Vec4, whole: Vec4) -> Vec4 {
    Vec4::select(whole.cmpgt(Vec4::splat(STEP / 2.0)), part / whole, Vec4::ONE)
}

/// Clamps to 0..=1, and makes a number of what is not one.
fn unit(channel: f32) -> f32 {
    if channel > 0.0 { channel.min(1.0) } else { 0.0 }
}

fn is_whole(Texture { picture, .. }: &Texture) -> bool {
    !picture.pixels.is_empty()
        && picture.pixels.len() as u64 == u64::from(picture.size.x) * u64::from(picture.size.y)
}
