//! From a batch's state word to a material. Light is baked into the vertex colours, so nothing is lit.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, UVec2, Vec2, Vec4};

use crate::asset::scene::{self, Blend, Cull, Material};
use crate::asset::{Picture, Untraced};
use crate::bytes::Result;
use crate::bytes::cache::Weigh;
use crate::formats::pilotwings::game::Game;
use crate::formats::pilotwings::graphics::environment::Swaps;
use crate::formats::pilotwings::graphics::geometry::State;
use crate::formats::pilotwings::graphics::texture::Texture;

/// The texels that a reflection's normals range over.
const REFLECTION_TEXELS: f32 = 31.0;
const UNTEXTURED_MIRROR: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

pub struct Surface {
    pub material: Arc<Material>,
    /// Applied to the vertices, so that the first texture needs no matrix in exported files.
    pub uv_from_texel: Affine2,
    /// Why a texture could not be used.
    pub lack: Option<String>,
}

impl Weigh for Surface {
    fn weight(&self) -> usize {
        let textures = self.material.textures.iter().chain(&self.material.reflection);
        size_of::<Material>() + textures.map(|texture| texture.picture.weight()).sum::<usize>()
    }
}

impl Surface {
    /// `swaps` is the index of the `UVTP` in force.
    pub fn of(game: &Game, state: State, swaps: Option<usize>) -> Result<Arc<Self>> {
        let swaps = swaps.and_then(|index| game.load::<Swaps>(index).ok());
        let texture = state.texture().map(|index| swaps.map_or(index, |swaps| swaps.apply(index)));
        game.shared((state, texture), || Ok(Self::new(game, state, texture)))
    }

    fn new(game: &Game, state: State, index: Option<u16>) -> Self {
        let mut lack = None;
        let texture = index.map(|index| game.load::<Texture>(index)).transpose();
        let layers = texture
            .clone()
            .and_then(|it| it.map_or(Ok(Vec::new()), |texture| layers(game, &texture, &mut lack)));
        let mut textures = layers.unwrap_or_else(|error| {
            lack = Some(format!("{error}; a placeholder is drawn"));
            vec![placeholder()]
        });
        let texture = texture.ok().flatten();

        let mut material = Material {
            name: match index {
                Some(index) => format!("UVTX {index}, state {:08X}", state.0),
                None => format!("untextured, state {:08X}", state.0),
            },
            link: texture.as_ref().map(|texture| texture.owner.address.clone()),
            blend: blend(state, texture.as_deref()),
            cull: match (state.has(State::CULL_BACK), state.has(State::CULL_FRONT)) {
                (true, _) => Cull::Back,
                (false, true) => Cull::Front,
                (false, false) => Cull::None,
            },
            is_decal: state.has(State::DECAL),
            is_hidden: state.has(State::MULTIPASS),
            ..Material::default()
        };
        let uv_from_texel = textures.first().map_or(Affine2::IDENTITY, |first| first.uv_matrix);
        if state.has(State::REFLECTION) {
            let uv_matrix = uv_from_texel * Affine2::from_scale(Vec2::splat(REFLECTION_TEXELS));
            material.reflection =
                textures.into_iter().next().map(|first| scene::Texture { uv_matrix, ..first });
            material.colour = if material.reflection.is_some() { Vec4::W } else { UNTEXTURED_MIRROR };
        } else {
            for texture in &mut textures {
                let is_like_first = texture.uv_matrix == uv_from_texel;
                texture.uv_matrix = if is_like_first {
                    Affine2::IDENTITY
                } else {
                    texture.uv_matrix * uv_from_texel.inverse()
                };
            }
            material.textures = textures;
        }
        Self { material: Arc::new(material), uv_from_texel, lack }
    }
}

/// The tiles that are multiplied together, each with a matrix that takes texel coordinates.
fn layers(game: &Game, texture: &Texture, lack: &mut Option<String>) -> Result<Vec<scene::Texture>> {
    let body = &texture.body;
    let has_two = body.second_texture.is_some() && !body.list.is_mipmapped && texture.main_tile <= 1;
    let indices = [Some(texture.main_tile), has_two.then(|| 1 - texture.main_tile)];
    let mut layers = Vec::new();
    for (index, tile) in
        indices.into_iter().flatten().filter_map(|index| Some((index, body.list.tile(index)?)))
    {
        let (picture, link) = match body.second_texture.filter(|_| body.list.offset_of(tile).is_none()) {
            None => (texture.picture_of(tile)?, texture.owner.address.clone()),
            Some(second) => match game.load::<Texture>(second) {
                Ok(second) => (second.picture.clone(), second.owner.address.clone()),
                Err(error) => {
                    *lack =
                        Some(format!("{error}; {} is drawn without its second layer", texture.owner.name()));
                    continue;
                }
            },
        };
        // The console centres texels on whole numbers.
        let size = picture.size.as_vec2();
        let uv_matrix = Affine2::from_translation(0.5 / size)
            * Affine2::from_scale(Vec2::from_array(tile.scale()) / size);
        let scroll = -body.scroll.get(index).copied().unwrap_or_default();
        layers.push(scene::Texture { picture, link: Some(link), wrap: tile.wrap, uv_matrix, scroll });
    }
    Ok(layers)
}

fn blend(state: State, texture: Option<&Texture>) -> Blend {
    let is_cut_out = |texture: &Texture| {
        let is_smooth =
            state.has(State::DECAL) || !state.has(State::ANTIALIAS) || texture.body.has_gradual_alpha;
        let is_translucent =
            state.has(State::DEPTH_TEST) && (texture.body.channels == 1 || state.has(State::BLEND));
        !is_smooth && !is_translucent
    };
    match texture {
        _ if !state.has(State::ALPHA) => Blend::Opaque,
        Some(texture) if is_cut_out(texture) => Blend::CutOut,
        _ => Blend::Alpha,
    }
}

/// A pale chequer, which lets the vertex colours show.
fn placeholder() -> scene::Texture {
    const SIDE: u32 = 16;
    static CHEQUER: LazyLock<Arc<Picture>> = LazyLock::new(|| {
        let is_pale = |pixel: u32| (pixel % SIDE < SIDE / 2) == (pixel / SIDE < SIDE / 2);
        let pixels =
            (0..SIDE * SIDE).map(|pixel| if is_pale(pixel) { [255; 4] } else { [235, 175, 235, 255] });
        Arc::new(Picture { size: UVec2::splat(SIDE), pixels: pixels.collect(), source: Arc::new(Untraced) })
    });
    let uv_matrix = Affine2::from_scale(Vec2::splat(1.0 / SIDE as f32));
    scene::Texture { uv_matrix, ..scene::Texture::new(CHEQUER.clone(), None) }
}
