//! `UVBT`: a flat picture for menus and gauges, cut into tiles that fit texture memory.

use glam::UVec2;

use crate::asset::{Asset, NewPicture, Raster};
use crate::bytes::cache::Weigh;
use crate::bytes::{Error, Patches, Reader, Result, Span};
use crate::codec::n64::{TexelFormat, Texels};
use crate::formats::Context;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

pub struct Blit {
    pub texels: Texels,
    stored: Span,
    size_fields: Span,
}

impl Parse for Blit {
    const TYPE: [u8; 4] = *b"UVBT";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        own.stored.read_main(r, |r| {
            let code = r.u16(("format", "0 RGBA, 3 intensity and alpha, 4 intensity."))?;
            let bits = u32::from(r.u16("bits_per_texel")?);
            let format = TexelFormat::from_code(code.into(), bits).ok_or_else(|| {
                Error::unsupported(
                    "pw64.picture.format",
                    format!("pictures of format {code} at {bits} bits are not supported"),
                )
            })?;
            let width = u32::from(r.u16("width")?);
            let stored_width = u32::from(r.u16(("stored_width", "A whole number of tiles."))?);
            if width > stored_width {
                return Err(r.damaged(
                    "pw64.picture.width",
                    format!("{width} texels are shown of the {stored_width} that are stored"),
                ));
            }
            let size = UVec2::new(width, r.u16("height")?.into());
            let size_fields = r.since(r.offset() - 6);
            let tile_size = UVec2::from_array(r.tuple::<u16, _>("tile", ["width", "height"])?.map(u32::from));
            if size.min(tile_size).min_element() == 0 {
                return Err(r.damaged("pw64.picture.empty", "the picture or its tiles have no size"));
            }
            let len = u64::from(stored_width) * u64::from(size.y) * u64::from(bits) / 8;
            r.bytes(("texels", "Tile after tile, the odd rows of each swizzled."), len as usize)?;
            let texels = Texels {
                size,
                tile_columns: width.div_ceil(tile_size.x),
                is_swizzled: format != TexelFormat::Rgba32,
                ..Texels::rows(format, tile_size)
            };
            Ok(Self { texels, stored: r.last_span(), size_fields })
        })
    }
}

impl Weigh for Blit {}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let Blit { texels, stored, size_fields } = &*subject.parse::<Blit>(r)?;
    cx.fact("Format", texels.format.name());
    cx.fact("Tiles", format!("{} × {} texels each", texels.tile_size.x, texels.tile_size.y));
    Ok(Asset::Image(Raster {
        canvas_fields: Some(size_fields.clone()),
        ..Raster::still(texels.decode(stored, None)?)
    }))
}

pub fn store(new: &NewPicture, subject: &Subject, patches: &mut Patches) -> Result<()> {
    let Blit { texels, stored, .. } =
        &*subject.parse::<Blit>(&mut Reader::silent(&subject.own.stored.layer))?;
    let mut bytes = stored.read()?.to_vec();
    texels.encode(new.changes(), &mut bytes);
    patches.update(stored, bytes)
}
