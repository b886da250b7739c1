//! From a batch's state word to a material. Light is baked into the vertex colours, so nothing is lit.
//!
//! This follows `uvGfxStateDraw` in `kernel/graphics.c` of the decompilation.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, UVec2, Vec2, Vec4};

use super::Appearance;
use crate::asset::scene::{self, Blend, Combiner, Cull, Cycle, Filter, Input, Material, Operand};
use crate::asset::{Picture, Rgba, Untraced};
use crate::bytes::cache::{Weigh, key};
use crate::bytes::{LayerId, Result};
use crate::codec::n64::Texels;
use crate::formats::games::pilotwings::game::Game;
use crate::formats::games::pilotwings::graphics::combiner;
use crate::formats::games::pilotwings::graphics::display_list::Tile;
use crate::formats::games::pilotwings::graphics::environment::Swaps;
use crate::formats::games::pilotwings::graphics::geometry::State;
use crate::formats::games::pilotwings::graphics::texture::Texture;
use crate::formats::games::pilotwings::scenes::recolour::Recolouring;

/// The texels that a reflection's normals range over.
const REFLECTION_TEXELS: f32 = 31.0;
const UNTEXTURED_MIRROR: Vec4 = Vec4::new(0.6, 0.6, 0.6, 1.0);

pub struct Surface {
    pub material: Arc<Material>,
    /// Applied to the vertices, so that the first texture needs no matrix in exported files.
    pub uv_from_texel: Affine2,
    /// Why a texture could not be used.
    pub missing: Option<String>,
}

impl Weigh for Surface {
    fn weight(&self) -> usize {
        let textures = self.material.textures.iter().chain(&self.material.reflection);
        size_of::<Material>() + textures.map(|texture| texture.picture.weight()).sum::<usize>()
    }
}

impl Surface {
    pub(super) fn of(game: &Game, state: State, appearance: Appearance) -> Result<Arc<Self>> {
        let swaps = appearance.swaps.and_then(|index| game.load::<Swaps>(index).ok());
        let texture = state.texture().map(|index| swaps.map_or(index, |swaps| swaps.apply(index)));
        let appearance = Appearance { swaps: None, ..appearance };
        game.shared(SurfaceOf(state, texture, appearance), || Ok(Self::new(game, state, texture, appearance)))
    }

    fn new(game: &Game, stored: State, index: Option<u16>, appearance: Appearance) -> Self {
        let state = if appearance.ignores_depth { State(stored.0 & !State::DEPTH_TEST) } else { stored };
        let mut missing = None;
        let texture = index.map(|index| game.load::<Texture>(index)).transpose();
        let layers = texture.clone().and_then(|it| {
            it.map_or(Ok(Vec::new()), |texture| layers(game, &texture, appearance, &mut missing))
        });
        let has_own_texels = layers.is_ok();
        let mut textures = layers.unwrap_or_else(|error| {
            missing = Some(format!("{error}; a placeholder is drawn"));
            vec![placeholder()]
        });
        let texture = texture.ok().flatten();

        let mut material = Material {
            name: match index {
                Some(index) => format!("UVTX {index}, state {:08X}", stored.0),
                None => format!("untextured, state {:08X}", stored.0),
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
            material.combiner =
                texture.filter(|_| has_own_texels).and_then(|it| combiner(&it, state, appearance));
        }
        Self { material: Arc::new(material), uv_from_texel, missing }
    }
}

/// The tiles that the combiner reads, the main one first, each with a matrix that takes texel coordinates.
fn layers(
    game: &Game,
    texture: &Texture,
    appearance: Appearance,
    missing: &mut Option<String>,
) -> Result<Vec<scene::Texture>> {
    let (body, list) = (&texture.body, &texture.body.list);
    let indices = [Some(texture.main_tile), texture.other_tile()];
    let mut layers = Vec::new();
    for (index, tile) in indices.into_iter().flatten().filter_map(|index| Some((index, list.tile(index)?))) {
        let layer = match body.second_texture.filter(|_| list.offset_of(tile).is_none()) {
            None => layer(game, texture, Some(tile), appearance)?,
            Some(second) => match game.load::<Texture>(second) {
                Ok(second) => layer(game, &second, None, appearance)?,
                Err(error) => {
                    *missing =
                        Some(format!("{error}; {} is drawn without its second layer", texture.owner.name()));
                    continue;
                }
            },
        };
        // When it filters, the console centres texels on whole numbers.
        let (size, centring) =
            (layer.picture.size.as_vec2(), if list.filter == Filter::Linear { 0.5 } else { 0.0 });
        let uv_matrix = Affine2::from_translation(centring / size)
            * Affine2::from_scale(Vec2::from_array(tile.scale()) / size);
        let scroll = -body.scroll.get(index).copied().unwrap_or_default();
        layers.push(scene::Texture { wrap: tile.wrap, filter: list.filter, uv_matrix, scroll, ..layer });
    }
    Ok(layers)
}

/// One of a texture's own tiles, or else its main one, in the colours of the time of day.
fn layer(
    game: &Game,
    texture: &Texture,
    tile: Option<&Tile>,
    appearance: Appearance,
) -> Result<scene::Texture> {
    let (stored, texels) =
        tile.map_or(Ok(texture.main_texels.clone()), |tile| texture.body.texels_of(tile))?;
    let (mut picture, weight) = (texture.picture_of(&stored, texels)?, texture.body.tint_weight);
    if let Some(recolouring) = appearance.recolouring.filter(|_| weight != 0.0) {
        let recipe = Recoloured(stored.layer.content_id(), stored.start, texels, recolouring);
        picture = game.shared(recipe, || Ok(recolouring.picture(picture, texels.format, weight)))?;
    }
    Ok(scene::Texture::new(picture, Some(texture.owner.address.clone())))
}

fn combiner(texture: &Texture, state: State, appearance: Appearance) -> Option<Combiner> {
    let list = &texture.body.list;
    // The material has the main tile first, but the hardware starts at the lower-numbered one.
    let tiles = match texture.other_tile() {
        Some(0) => [Input::SecondTexture, Input::FirstTexture],
        Some(_) => [Input::FirstTexture, Input::SecondTexture],
        None => [Input::FirstTexture; 2],
    };
    let (cycles, link) = if appearance.is_fogged && state.is_plainly_translucent() {
        // Fog takes the place of the vertex alpha, so the game sets a combiner that does without it.
        let colour = [tiles[0], Input::Zero, Input::Vertex, Input::Zero].map(Operand::Colour);
        let first = Cycle { colour, ..Cycle::passing(Input::Zero, tiles[0]) };
        ([first, Cycle::passing(Input::Previous, Input::Previous)], None)
    } else {
        let (index, word) = list.combiner?;
        let field = texture.owner.address.at_field(format!("COMM.display_list[{index}]"));
        (combiner::cycles(word, list.is_one_cycle, tiles), Some(field))
    };
    let unit = |colour: Rgba| Vec4::from(colour.map(f32::from)) / 255.0;
    Some(Combiner { cycles, link, primitive: unit(list.primitive), environment: unit(list.environment) })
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

// With the texture that is in force.
key!(struct SurfaceOf(State, Option<u16>, Appearance) => Surface);

// The picture at an offset in a layer.
key!(struct Recoloured(LayerId, u64, Texels, Recolouring) => Picture);
