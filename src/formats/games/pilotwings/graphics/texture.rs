//! `UVTX`: an image of the console's texture memory, and the commands that say what is in it.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use super::display_list::{DisplayList, Tile};
use super::geometry::texture_index;
use super::read_tint_weight;
use crate::asset::{Asset, Choice, NewPicture, Picture, Raster};
use crate::bytes::cache::Weigh;
use crate::bytes::{Error, Patches, Reader, Result, Severity, Span, guess};
use crate::codec::n64::{TexelFormat, Texels};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form::Stored;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

/// The tile that holds the full-size image in every known texture.
const MAIN_TILE: usize = 1;
/// Eight times what texture memory can hold.
const MOST_TEXELS: u32 = 65_536;
const WRAPS: [&str; 3] = ["clamp", "repeat", "mirror"];

pub struct Texture {
    pub body: Body,
    pub owner: Handle,
    pub picture: Arc<Picture>,
    /// The tile that `picture` shows.
    pub main_tile: usize,
    pub main_texels: (Span, Texels),
}

pub struct Body {
    /// Of tiles 0 and 1, in repeats a second.
    pub scroll: [Vec2; 2],
    texels: Span,
    pub list: DisplayList,
    size: UVec2,
    size_fields: Span,
    own_index: usize,
    pub has_gradual_alpha: bool,
    pub second_texture: Option<u16>,
    pub channels: u8,
    pub tint_weight: f32,
}

impl Body {
    fn read(r: &mut Reader, link_second: impl Fn(&mut Reader, u16)) -> Result<Self> {
        let texel_bytes = r.u16("texel_bytes")?;
        let command_count = r.u16("command_count")?;
        let scroll_1 = r.tuple::<f32, _>(("scroll_tile_1", "In repeats a second."), ["s", "t"])?;
        let scroll_0 = r.tuple::<f32, _>(("scroll_tile_0", "In repeats a second."), ["s", "t"])?;
        r.bytes(("texels", "Texture memory: mipmaps included, odd rows swizzled."), texel_bytes.into())?;
        let texels = r.last_span();
        let list = DisplayList::read(r, command_count)?;
        let size = UVec2::new(r.u16("width")?.into(), r.u16("height")?.into());
        let size_fields = r.since(r.offset() - 4);
        r.u8("bits_per_texel")?;
        for name in ["wrap_s", "wrap_t"] {
            r.u8(name)?;
            r.last().picks(&WRAPS, "not known");
        }
        let identity = r.hex::<u16>((
            "index_and_flags",
            "The texture's own index, and 0x8000 if its alpha is gradual.",
        ))?;
        let (own_index, has_gradual_alpha) = (usize::from(identity & 0xFFF), identity & 0x8000 != 0);

        r.last().bits("index", 0xFFF).flag("gradual_alpha", 0x8000);
        let second_texture =
            texture_index(r.u16(("second_texture", "Shown by the other tile; often this texture itself."))?);
        match second_texture {
            None => _ = r.last().means(|| "none"),
            Some(index) if usize::from(index) == own_index => _ = r.last().means(|| "itself"),
            Some(index) => link_second(r, index),
        }
        r.u16(guess("surface_type", "4 on water, 32 on a path."))?;
        let channels = r.u8(("channels", "1 intensity, 2 intensity and alpha, 4 RGBA."))?;
        r.value::<[u8; 4]>(guess("channel_means", "The mean of each channel."))?;
        let tint_weight = read_tint_weight(r)?;
        let scroll =
            [scroll_0, scroll_1].map(Vec2::from_array).map(|it| if it.is_finite() { it } else { Vec2::ZERO });
        Ok(Self {
            scroll,
            texels,
            list,
            size,
            size_fields,
            own_index,
            has_gradual_alpha,
            second_texture,
            channels,
            tint_weight,
        })
    }

    /// Where and how one of the file's own tiles is stored.
    pub fn texels_of(&self, tile: &Tile) -> Result<(Span, Texels)> {
        let refuse = |error: Error| error.at(tile.command.clone());
        let (code, bits) = (tile.format_code, tile.texel_bits);
        let format = TexelFormat::from_code(code, bits).filter(|format| *format != TexelFormat::Rgba32);
        let format = format.ok_or_else(|| {
            refuse(Error::unsupported(
                "pw64.texture.format",
                format!("textures of format {code} at {bits} bits are not supported"),
            ))
        })?;
        let size = tile.size.unwrap_or(self.size);
        if !(1..=MOST_TEXELS).contains(&size.element_product()) {
            return Err(refuse(Error::damaged(
                "pw64.texture.tile_size",
                format!("a tile cannot be {} by {} texels", size.x, size.y),
            )));
        }
        let stored = self.texels.after(self.list.offset_of(tile).unwrap_or(0));
        Ok((stored, Texels { row_bytes: tile.row_bytes, is_swizzled: true, ..Texels::rows(format, size) }))
    }

    fn own_tile(&self, index: usize) -> Option<&Tile> {
        self.list.tile(index).filter(|tile| self.list.offset_of(tile).is_some())
    }
}

impl Texture {
    /// The picture that one of its own tiles shows.
    pub fn picture_of(&self, stored: &Span, texels: Texels) -> Result<Arc<Picture>> {
        if (stored, texels) == (&self.main_texels.0, self.main_texels.1) {
            return Ok(self.picture.clone());
        }
        texels.decode(stored, Some(self.owner.address.clone())).map(Arc::new)
    }

    /// The tile that the combiner reads beside the main one, unless that is only a mipmap or a detail.
    pub fn other_tile(&self) -> Option<usize> {
        let list = &self.body.list;
        let is_layer = !list.is_mipmapped || list.first_tile < self.main_tile && !list.has_detail_tile;
        let other = 1usize.checked_sub(self.main_tile).filter(|other| list.tile(*other).is_some());
        other.filter(|_| is_layer && self.body.second_texture.is_some())
    }

    /// The full-size tile, then its mipmaps.
    fn levels(&self) -> Vec<&Tile> {
        let mipmaps = if self.body.list.is_mipmapped { self.body.list.highest_level } else { 0 };
        (self.main_tile..=self.main_tile + mipmaps).map_while(|index| self.body.own_tile(index)).collect()
    }
}

impl Parse for Texture {
    const TYPE: [u8; 4] = *b"UVTX";

    fn parse(r: &mut Reader, own: &Handle, game: &Game) -> Result<Self> {
        let body = own.stored.read_main(r, |r| Body::read(r, |r, index| game.refer(r, Self::TYPE, index)))?;
        let mut candidates = [MAIN_TILE, body.list.first_tile, 0].into_iter();
        let Some((main_tile, tile)) = candidates.find_map(|index| Some((index, body.own_tile(index)?)))
        else {
            return Err(Error::damaged(
                "pw64.texture.no_tile",
                "the display list sets no tile that shows the texels",
            )
            .at(body.texels));
        };
        let (stored, texels) = body.texels_of(tile)?;
        if texels.stored_len() > stored.len {
            let message = format!(
                "the tile needs {} bytes of texels, but {} are stored",
                texels.stored_len(),
                stored.len
            );
            r.report("pw64.texture.cut_short", Severity::Warning, Some(tile.command.clone()), message);
        }
        let picture = Arc::new(texels.decode(&stored, Some(own.address.clone()))?);
        Ok(Self { body, owner: own.clone(), picture, main_tile, main_texels: (stored, texels) })
    }
}

impl Weigh for Texture {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.picture.weight() + self.body.texels.len as usize
    }
}

/// The index that a texture records for itself, by which a loose one can be found.
pub fn own_index(stored: &Stored) -> Option<usize> {
    let body = Reader::quietly(&stored.layer.all(), |r| stored.read_main(r, |r| Body::read(r, |_, _| ())));
    Some(body.ok()?.own_index)
}

/// The mip level that is shown, and whether it is upside down.
fn choose_view(texture: &Texture, cx: &mut Context) -> Result<(usize, bool)> {
    let levels = texture.levels();
    let choices = levels.iter().enumerate().map(|(level, tile)| {
        let size = tile.size.unwrap_or(texture.body.size);
        Choice::new(level, format!("{level}: {} × {}", size.x, size.y))
    });
    let level = if levels.len() > 1 { cx.choice("mip", "Mip level", choices.collect(), 0)? } else { 0 };
    Ok((level, cx.switch("flip", "Bottom row first", false)?))
}

/// Encodes the level that is shown. The smaller ones follow it, where the picture has changed.
pub fn store(new: &NewPicture, cx: &mut Context, subject: &Subject, patches: &mut Patches) -> Result<()> {
    let texture = subject.parse::<Texture>(&mut Reader::silent(&subject.own.stored.layer))?;
    let ((level, is_flipped), memory) = (choose_view(&texture, cx)?, &texture.body.texels);
    let mut bytes = memory.read()?.to_vec();
    for tile in &texture.levels()[level..] {
        let (stored, texels) = texture.body.texels_of(tile)?;
        let start = (stored.start - memory.start) as usize;
        Texels { is_flipped, ..texels }.encode(new.changes_at(texels.size), &mut bytes[start..]);
    }
    patches.update(memory, bytes)
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let texture = subject.parse::<Texture>(r)?;
    let (levels, (level, is_flipped)) = (texture.levels(), choose_view(&texture, cx)?);
    let (stored, texels) = texture.body.texels_of(levels[level])?;
    let is_opaque = texels.format.is_intensity() && cx.switch("opaque", "Opaque grey", false)?;
    cx.fact("Format", texels.format.name());
    cx.fact("Mip levels", levels.len());
    cx.fact("Own index", texture.body.own_index);
    let mut picture = match (level, is_flipped) {
        (0, false) => texture.picture.clone(),
        _ => Arc::new(Texels { is_flipped, ..texels }.decode(&stored, None)?),
    };
    if is_opaque {
        Arc::make_mut(&mut picture).pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    let canvas_fields = (level == 0).then(|| texture.body.size_fields.clone());
    Ok(Asset::Image(Raster { canvas_fields, ..Raster::still(picture) }))
}
