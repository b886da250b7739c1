//! `UVFT`: glyphs, as rectangles on one or more sheets.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use crate::asset::{Area, Asset, Frame, Overlay, Raster, Shape};
use crate::bytes::cache::Weigh;
use crate::bytes::limits::Limit;
use crate::bytes::{Array, Error, Reader, Result, Severity, Span};
use crate::codec::n64::{TexelFormat, Texels};
use crate::formats::Context;
use crate::formats::games::pilotwings::container::form;
use crate::formats::games::pilotwings::game::{Game, Handle, Parse, Subject};

const GLYPH_BYTES: usize = 16;
const SHEETS: Limit = Limit { code: "limit.pw64.sheets", name: "sheets in one font", max: 256 };
const GLYPHS: Limit = Limit { code: "limit.pw64.glyphs", name: "glyphs in one font", max: 65_536 };

pub struct Font {
    characters: String,
    pub format: TexelFormat,
    pub glyphs: Array<Glyph>,
    sheets: Vec<Span>,
}

#[derive(Clone, Copy)]
pub struct Glyph {
    pub area: Area,
    sheet: usize,
    sheet_width: u32,
}

fn read_glyph(r: &mut Reader) -> Result<Glyph> {
    let length = |stored: i16| stored.max(0) as u32;
    let (width, sheet_width) = (length(r.i16("width")?), length(r.i16("sheet_width")?));
    let at = IVec2::from_array(r.tuple::<i16, _>("corner", ["x", "y"])?.map(i32::from));
    let (sheet, height) = (r.u32("sheet")? as usize, length(r.i16("height")?));
    r.skip("padding", 2)?;
    Ok(Glyph { area: Area { at, size: UVec2::new(width, height) }, sheet, sheet_width })
}

fn read_format(r: &mut Reader) -> Result<TexelFormat> {
    let code = r.u32(("format", "0 RGBA, 3 intensity and alpha, 4 intensity."))?;
    let size = r.u32(("size", "0, 1, 2 and 3 stand for 4, 8, 16 and 32 bits."))?;
    let format = (size < 4).then(|| TexelFormat::from_code(code, 4 << size)).flatten();
    format.ok_or_else(|| {
        Error::unsupported(
            "pw64.font.format",
            format!("fonts of format {code} and size {size} are not supported"),
        )
    })
}

impl Parse for Font {
    const TYPE: [u8; 4] = *b"UVFT";

    fn parse(r: &mut Reader, own: &Handle, _: &Game) -> Result<Self> {
        let (mut characters, mut format, mut glyphs, mut sheets) = (String::new(), None, None, Vec::new());
        own.stored.read(r, |r, tag| {
            match tag {
                b"STRG" => characters = form::read_text(r)?,
                b"FRMT" => format = Some(read_format(r)?),
                b"BITM" => {
                    let count = r.remaining() / GLYPH_BYTES;
                    GLYPHS.check(count as u64)?;
                    glyphs = Some(r.array("glyphs", count, GLYPH_BYTES, read_glyph)?);
                }
                b"IMAG" => {
                    sheets.push(r.ahead());
                    SHEETS.check(sheets.len() as u64)?;
                    r.rest(("texels", "Plain rows, as wide as the glyphs say."));
                }
                _ => form::ignore(r),
            }
            Ok(())
        })?;
        let format = format.ok_or_else(|| own.stored.lacks(b"FRMT"))?;
        Ok(Self { characters, format, glyphs: glyphs.ok_or_else(|| own.stored.lacks(b"BITM"))?, sheets })
    }
}

impl Weigh for Font {
    fn weight(&self) -> usize {
        self.characters.len() + self.glyphs.items.weight()
    }
}

impl Font {
    /// Only its glyphs say how wide a sheet is. One that no glyph uses is taken to be like the first.
    fn sheet_texels(&self, sheet: usize) -> Option<Texels> {
        let mut sized = self.glyphs.iter().filter(|glyph| glyph.sheet_width > 0);
        let width = sized.clone().find(|glyph| glyph.sheet == sheet).or_else(|| sized.next())?.sheet_width;
        let row = Texels::rows(self.format, UVec2::new(width, 1));
        let height = self.sheets.get(sheet)?.len / u64::from(row.row_bytes);
        (height > 0).then(|| Texels::rows(self.format, UVec2::new(width, height as u32)))
    }

    fn sheet_frames(&self) -> Vec<Frame> {
        let frames = self.sheets.iter().enumerate().map(|(index, stored)| {
            let mut frame =
                self.sheet_texels(index).map(|texels| frame_of(texels, stored.clone())).unwrap_or_default();
            frame.label = format!("sheet {index}");
            frame
        });
        frames.collect()
    }

    fn glyph_frames(&self) -> Vec<Frame> {
        let mut characters = self.characters.chars();
        let frames = self.glyphs.iter().enumerate().map(|(index, glyph)| {
            let mut frame = self.glyph_frame(glyph).unwrap_or_default();
            frame.label = characters.next().map(String::from).unwrap_or_default();
            frame.area_fields = Some(self.glyphs.span_of(index));
            frame
        });
        frames.collect()
    }

    fn glyph_frame(&self, glyph: &Glyph) -> Option<Frame> {
        let sheet = Texels::rows(self.format, UVec2::new(glyph.sheet_width, 1));
        let (stored, corner) = (self.sheets.get(glyph.sheet)?, UVec2::try_from(glyph.area.at).ok()?);
        let rows = (stored.len.checked_div(sheet.row_bytes.into())? as u32).checked_sub(corner.y)?;
        let size = glyph.area.size.min(UVec2::new(glyph.sheet_width.checked_sub(corner.x)?, rows));
        let texels = Texels { size, tile_size: size, first_column: corner.x, ..sheet };
        (size.min_element() > 0)
            .then(|| frame_of(texels, stored.after(u64::from(corner.y) * u64::from(sheet.row_bytes))))
    }
}

fn frame_of(texels: Texels, stored: Span) -> Frame {
    Frame::on_demand(Area::of_size(texels.size), move || texels.decode(&stored, None).map(Arc::new))
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    let font = subject.parse::<Font>(r)?;
    for (index, glyph) in font.glyphs.iter().enumerate().filter(|(_, glyph)| glyph.sheet >= font.sheets.len())
    {
        let message =
            format!("glyph {index} is on sheet {}, but there are {}", glyph.sheet, font.sheets.len());
        r.report("pw64.font.sheet", Severity::Error, Some(font.glyphs.span_of(index)), message);
    }
    cx.fact("Format", font.format.name());
    cx.fact("Glyphs", font.glyphs.len());
    cx.fact("Characters", font.characters.escape_debug());
    let shows_sheets = cx.pick("show", "Show", [("sheets", "Sheets", true), ("glyphs", "Glyphs", false)])?;
    let frames = if shows_sheets { font.sheet_frames() } else { font.glyph_frames() };
    let mut raster = Raster::default();
    // Overlays belong to every frame, so they would mislead on a font of several sheets.
    if shows_sheets && frames.len() == 1 {
        let outline = |(index, glyph): (_, &Glyph)| {
            Overlay::new("glyphs", Shape::Box(glyph.area), font.glyphs.span_of(index))
        };
        raster.overlays = font.glyphs.iter().enumerate().map(outline).collect();
    }
    raster.canvas = frames.iter().fold(UVec2::ONE, |canvas, frame| canvas.max(frame.area.size));
    Ok(Asset::Sprite(Raster { frames, ..raster }))
}
