//! BITMAP: an 18-byte header, the texels, then room for a palette.

use glam::UVec2;

use super::Dialect;
use crate::bytes::{Error, Reader, Result, Span, guess, limits};
use crate::codec::gamecube::gx::{Format, Layout, PaletteFormat};

/// With this filter, the game takes a 24-bit picture for RGBA8 tiles.
const MISREAD_FILTER: u8 = 5;
const FORMATS: [(u8, Format); 6] = [
    (1, Format::C4),
    (2, Format::C8),
    (8, Format::Rgb565),
    (10, Format::Rgb5a3),
    (12, Format::Rgba8),
    (13, Format::Bgr8),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Opacity {
    Opaque,
    CutOut,
    Blended,
}

pub struct Bitmap {
    /// As its platform is thought to store it.
    pub layout: Layout,
    pub opacity: Opacity,
    /// Whether 24-bit texels are really RGBA8 tiles that end early.
    pub is_cut_rgba: bool,
    /// From the first texel to the end of the payload.
    pub data: Span,
    pub palette_format: Option<PaletteFormat>,
}

impl Bitmap {
    /// The colours that follow texels laid out so.
    pub fn palette_span(&self, layout: &Layout) -> Option<Span> {
        let len = layout.format.palette_len() * self.palette_format?.texel().bits() / 8;
        Some(self.data.sub(layout.stored_len(), len as u64).clipped())
    }
}

pub fn read(r: &mut Reader, dialect: Dialect) -> Result<Bitmap> {
    let bitmap = r.group("header", |r| read_header(r, dialect))?;
    let (layout, needed, left) = (bitmap.layout, bitmap.layout.stored_len(), r.remaining() as u64);
    limits::PICTURE_PIXELS.check(layout.size.as_dvec2().element_product() as u64)?;
    if needed > left {
        let UVec2 { x, y } = layout.size;
        let error = Error::damaged(
            "chum.bitmap.size",
            format!("{x} x {y} texels take {needed} bytes, but {left} are left"),
        )
        .at(r.ahead());
        // A header that claims far too much is itself the damage, and there is no picture to salvage.
        if needed / 16 > left {
            return Err(error);
        }
        r.recover::<()>(Err(error));
    }
    let shown = if bitmap.is_cut_rgba { Layout::new(Format::Rgba8, layout.size) } else { layout };
    shown.read(r, needed.min(left) as usize)?;
    if let Some(format) = bitmap.palette_format.filter(|_| needed <= left) {
        r.attempt(|r| {
            let (format, count) = (format.texel(), layout.format.palette_len());
            let used = format.read(r, "palette", count)?;
            r.skip(
                ("junk_palette", "There is room for four bytes a colour."),
                (count * 4 - used).min(r.remaining()),
            )
        });
    }
    r.tail();
    Ok(bitmap)
}

fn read_header(r: &mut Reader, dialect: Dialect) -> Result<Bitmap> {
    let size = UVec2::new(r.u32("width")?, r.u32("height")?);
    r.skip("padding", 4)?;
    let code = r.u8(("format", "The engine's own numbering, not that of GX."))?;
    r.last().one_of(FORMATS.map(|(code, format)| (code.into(), format.name())));
    let Some(&(_, format)) = FORMATS.iter().find(|(known, _)| *known == code) else {
        return Err(Error::unsupported(
            "chum.bitmap.format",
            format!("the pixel format {code} is not known"),
        ));
    };
    r.last().means(|| format.name());
    r.u8("unknown_flags")?;
    let palette_format = match r.u8("palette_format")? {
        _ if format.palette_len() == 0 => None,
        1 => Some(PaletteFormat::Rgb5a3),
        2 => Some(PaletteFormat::Rgb565),
        3 => Some(PaletteFormat::Rgba8),
        other => {
            r.warn(
                "chum.bitmap.palette_format",
                format_args!("the palette format {other} is not known, so indices show as greys"),
            );
            None
        }
    };
    r.last().means(|| palette_format.map_or("unused", |it| it.texel().name()));
    let (opacity, meaning) = match r.u8("opacity")? {
        0 => (Opacity::Opaque, "opaque"),
        1 => (Opacity::CutOut, "cut out"),
        _ => (Opacity::Blended, "blended"),
    };
    r.last().means(|| meaning).one_of([(0, "opaque"), (1, "cut out"), (2, "blended")]);
    r.u8("unknown_0x10")?;
    let filter = r.u8(guess("filter", "1 to 5. Only 5, in a 24-bit picture, is known to matter."))?;
    let is_cut_rgba = format == Format::Bgr8 && filter == MISREAD_FILTER;
    if is_cut_rgba {
        r.note(
            "chum.bitmap.cut_rgba",
            "with filter 5 the texels are RGBA8 tiles that end after three quarters of the picture",
        );
    }
    let is_ps2 = dialect.is_ps2();
    let layout = Layout { format, size, is_tiled: !is_ps2, endian: dialect.endian, low_nibble_first: is_ps2 };
    Ok(Bitmap { layout, opacity, is_cut_rgba, data: r.ahead(), palette_format })
}
