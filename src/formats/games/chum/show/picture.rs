//! A BITMAP as a picture, under each of the readings that its sources leave open.

use std::sync::Arc;

use super::traced::Owned;
use crate::asset::{Asset, NewPicture, Origin, Palette, PerElement, Picture, Raster, Rgba};
use crate::bytes::cache::key;
use crate::bytes::{Address, Error, Patches, Result};
use crate::codec::gamecube::gx::{self, Format, Layout, PaletteFormat};
use crate::formats::Context;
use crate::formats::games::chum::records::bitmap::Bitmap;
use crate::formats::games::chum::scope::Target;
use crate::formats::kit::rebuild::fit_palette;

#[derive(Clone, Copy, Hash)]
struct Reading {
    layout: Layout,
    /// The PlayStation 2 takes 128 for opaque.
    doubles_alpha: bool,
    /// The PlayStation 2 stores 256 colours with bits 3 and 4 of their indices exchanged.
    interleaves_palette: bool,
}

impl Reading {
    fn usual(bitmap: &Bitmap, of: &Target) -> Self {
        let (is_ps2, format) = (of.record.dialect.is_ps2(), bitmap.layout.format);
        let has_alpha_bytes = format == Format::Rgba8 || bitmap.palette_format == Some(PaletteFormat::Rgba8);
        Self {
            layout: if bitmap.is_cut_rgba {
                Layout::new(Format::Rgba8, bitmap.layout.size)
            } else {
                bitmap.layout
            },
            doubles_alpha: is_ps2 && has_alpha_bytes,
            interleaves_palette: is_ps2 && format == Format::C8,
        }
    }

    fn chosen(bitmap: &Bitmap, of: &Target, cx: &mut Context) -> Result<Self> {
        let mut reading = Self::usual(bitmap, of);
        let mut switch = |key, label, default| cx.switch(key, label, default).inspect(|_| cx.mark_guess());
        let Self { layout, doubles_alpha, interleaves_palette } = &mut reading;
        if bitmap.is_cut_rgba && !switch("filter5", "Filter 5 means RGBA8 tiles", true)? {
            *layout = bitmap.layout;
        }
        if layout.format == Format::Bgr8 {
            if switch("swap", "Swap red and blue", false)? {
                layout.format = Format::Rgb8;
            }
        } else if of.record.dialect.is_ps2() {
            layout.is_tiled = switch("tiled", "GameCube tiles", layout.is_tiled)?;
            if layout.format == Format::C4 {
                layout.low_nibble_first = switch("low-nibble", "Low nibble first", true)?;
            }
            *doubles_alpha = *doubles_alpha && switch("half-alpha", "Alpha ends at 128", true)?;
            *interleaves_palette = *interleaves_palette && switch("interleave", "Interleaved palette", true)?;
        }
        Ok(reading)
    }

    fn palette(self, bitmap: &Bitmap) -> Result<Option<Palette>> {
        let Some((span, format)) = bitmap.palette_span(&self.layout).zip(bitmap.palette_format) else {
            return Ok(None);
        };
        let mut palette = gx::palette(&span, format, self.layout.endian)?;
        if self.doubles_alpha {
            double_alpha(&mut palette.colours);
        }
        if self.interleaves_palette && palette.colours.len() == 256 {
            let stride = span.len / 256;
            palette.colours = (0..256).map(|index| palette.colours[stored_at(index)]).collect();
            palette.source = Arc::new(PerElement {
                layer: span.layer.clone(),
                count: 256,
                locate: move |index| [span.sub(stored_at(index) as u64 * stride, stride).range()],
                describe: |_, origin: Origin| origin,
            });
        }
        Ok(Some(palette).filter(|palette| !palette.colours.is_empty()))
    }

    fn picture(self, bitmap: &Bitmap, of: &Target) -> Result<Arc<Picture>> {
        bitmap.data.cached(&PictureOf(self, of.address.clone()), || {
            let mut len = self.layout.stored_len().min(bitmap.data.len);
            if bitmap.is_cut_rgba && self.layout.format == Format::Rgba8 {
                const TILE_BYTES: u64 = 64;
                len = len.min(bitmap.layout.stored_len() / TILE_BYTES * TILE_BYTES);
            }
            let mut picture = self.layout.decode(&bitmap.data.sub(0, len), self.palette(bitmap)?.as_ref())?;
            if self.doubles_alpha && self.layout.format == Format::Rgba8 {
                double_alpha(&mut picture.pixels);
            }
            picture.source = Arc::new(Owned(picture.source, of.address.clone()));
            Ok(picture)
        })
    }
}

/// Where an interleaved palette has the colour of an index.
fn stored_at(index: usize) -> usize {
    index & !0x18 | (index & 0x08) << 1 | (index & 0x10) >> 1
}

/// A paletted bitmap gives new colours the entries that no pixel keeps.
pub fn store(
    new: &NewPicture,
    bitmap: &Bitmap,
    own: &Target,
    cx: &mut Context,
    patches: &mut Patches,
) -> Result<()> {
    let reading @ Reading { layout, .. } = Reading::chosen(bitmap, own, cx)?;
    let halved = |mut colour: Rgba| {
        colour[3] = if reading.doubles_alpha { colour[3].div_ceil(2) } else { colour[3] };
        colour
    };
    let texels = bitmap.data.sub(0, layout.stored_len().min(bitmap.layout.stored_len())).clipped();
    let mut stored = texels.read()?.to_vec();
    if layout.format.palette_len() == 0 {
        new.changes().for_each(|(pixel, colour)| layout.store_colour(pixel, halved(colour), &mut stored));
        return patches.update(&texels, stored);
    }
    let lacking = || Error::usage("the bitmap's palette is missing, or in a format that is not known");
    let (span, format) = bitmap.palette_span(&layout).zip(bitmap.palette_format).ok_or_else(lacking)?;
    let (mut entries, stride) = (span.read()?.to_vec(), format.texel().bits() / 8);
    let count = entries.len() / stride;
    let place =
        |index| stride * if reading.interleaves_palette && count == 256 { stored_at(index) } else { index };
    // Colours are compared as they are stored, since several may round to one.
    let entry_of = |colour: Rgba| {
        let mut entry = [0; 4];
        Layout { is_tiled: false, format: format.texel(), ..layout }.store_colour(
            0,
            halved(colour),
            &mut entry,
        );
        entry
    };
    let old: Vec<_> =
        reading.palette(bitmap)?.ok_or_else(lacking)?.colours.into_iter().map(entry_of).collect();
    let unchanged = (0..new.pixels.len()).filter(|pixel| !new.differs_at(*pixel));
    let kept = unchanged.filter_map(|pixel| layout.index_at(pixel, &stored).map(usize::from)).collect();
    let mut palette = old.clone();
    let indices = fit_palette(&mut palette, count, &kept, new.changes().map(|(_, colour)| entry_of(colour)))?;
    for (index, entry) in palette.iter().enumerate().filter(|(index, entry)| old[*index] != **entry) {
        entries[place(index)..][..stride].copy_from_slice(&entry[..stride]);
    }
    new.changes()
        .for_each(|(pixel, colour)| layout.store_index(pixel, indices[&entry_of(colour)] as u8, &mut stored));
    patches.update(&texels, stored).and_then(|()| patches.update(&span, entries))
}

fn double_alpha(colours: &mut [Rgba]) {
    colours.iter_mut().for_each(|colour| colour[3] = colour[3].saturating_mul(2));
}

/// The picture as materials use it.
pub fn texture(bitmap: &Bitmap, of: &Target) -> Result<Arc<Picture>> {
    Reading::usual(bitmap, of).picture(bitmap, of)
}

pub fn show(bitmap: &Bitmap, own: &Target, cx: &mut Context) -> Result<Asset> {
    let Layout { format, size, .. } = bitmap.layout;
    let palette =
        bitmap.palette_format.map(|it| format!(", {} palette", it.texel().name())).unwrap_or_default();
    cx.fact("Size", format!("{} x {}", size.x, size.y));
    cx.fact("Format", format!("{}{palette}", format.name()));
    if size.min_element() == 0 {
        return Ok(Asset::None);
    }
    let reading = Reading::chosen(bitmap, own, cx)?;
    Ok(Asset::Image(Raster {
        palette: reading.palette(bitmap)?,
        canvas_fields: Some(own.record.bytes.span(0, 8)),
        ..Raster::still(reading.picture(bitmap, own)?)
    }))
}

// Its pixels trace to the node at this address.
key!(struct PictureOf(Reading, Address) => Picture);
