//! Picture members. The header's coding byte differs between releases, so the body decides.

use std::ops::RangeInclusive;

use glam::{IVec2, UVec2};

use super::index::Subject;
use super::palette;
use crate::asset::{Asset, Overlay, Raster, Shape};
use crate::bytes::{Endian, Reader, Result, Span, guess, limits};
use crate::codec::cdi::{Bitmap, Coding, run_length};
use crate::formats::Context;

pub const HEADER_BYTES: u64 = 24;
const HAS_TRANSPARENCY: u8 = 0x02;

/// The CD-i system's numbers for the codings that take one byte a pixel, like CLUT7.
const SYSTEM_CLUT8: u8 = 5;
const SYSTEM_DYUV: u8 = 8;
/// All of its picture types, from CLUT4 to RGB555.
const SYSTEM_CODINGS: RangeInclusive<u8> = 3..=9;
/// The code that closes a run-length line.
const LEAST_LINE_BYTES: usize = 2;
/// What may follow the last line, to fill a word.
const SPARE_BYTES: usize = 3;

pub struct Header {
    coding: u8,
    flags: u8,
    /// Added to the position that the picture is drawn at.
    pub offset: IVec2,
    offset_fields: Span,
    size: UVec2,
    size_fields: Span,
}

impl Header {
    fn read(r: &mut Reader) -> Result<Self> {
        let coding =
            r.u8(guess("coding", "On PC 1 is run-length; on CD-i perhaps the system's picture type."))?;
        let flags = r.hex::<u8>("flags")?;
        r.last().flag(guess("transparent", "Bit 1: index 0 is not drawn."), HAS_TRANSPARENCY.into());
        r.last().flag(("screen_page", "Bit 3."), 0x08);
        r.last().flag(("blank", "Bit 4: a buffer, with no stored pixels."), 0x10);
        r.skip("plane_masks", 3)?;
        r.u8("bits_per_pixel")?;
        let offset = r.tuple::<i16, _>(("offset", "Added to the drawing position."), ["x", "y"])?;
        let offset_fields = r.last_span();
        let size = r.tuple::<u16, _>("size", ["width", "height"])?;
        let size_fields = r.last_span();
        r.skip(("padding", "Room for pointers at run time."), 10)?;
        let (offset, size) = (offset.map(i32::from).into(), size.map(u32::from).into());
        Ok(Self { coding, flags, offset, offset_fields, size, size_fields })
    }

    /// For a body that no coding fits: what is wrong, if it is surely broken and not just of an unknown coding.
    fn fault(&self, body: &[u8]) -> Option<String> {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let good = run_length::lines(body).take(height).filter(|line| line.is_good(width)).count();
        let least = height * width.div_ceil(2).min(LEAST_LINE_BYTES);
        if good < height && good > height / 2 {
            Some(format!("only {good} of its {height} run-length lines are whole"))
        } else if SYSTEM_CODINGS.contains(&self.coding) && body.len() < least {
            Some(format!("{} bytes are too few for {width}×{height} pixels in any coding", body.len()))
        } else {
            None
        }
    }

    /// The coding that accounts for exactly the rest of the scope.
    fn bitmap(&self, r: &Reader) -> Option<Bitmap> {
        let (width, height, body) = (self.size.x as usize, self.size.y as usize, r.peek());
        if width == 0 || height == 0 {
            return None;
        }
        let lines = run_length::lines(body).take(height).take_while(|line| line.is_good(width));
        // Most pictures of other codings are told by their last bytes, without a search for their first line's end.
        let may_close =
            body.windows(2).rev().take(SPARE_BYTES + 1).any(|code| matches!(code, [0x80..=0xFF, 0]));
        if may_close
            && lines
                .enumerate()
                .last()
                .is_some_and(|(y, line)| y + 1 == height && body.len() - line.bytes.end <= SPARE_BYTES)
        {
            return Some(Bitmap::new(Coding::Rl7, r.ahead(), self.size));
        }
        let mut strides = [1, 2, 4].into_iter().map(|alignment| width.next_multiple_of(alignment));
        let line_bytes = strides.find(|stride| stride * height == body.len())?;
        let coding = match self.coding {
            SYSTEM_DYUV => Coding::Dyuv,
            SYSTEM_CLUT8 => Coding::Clut8,
            _ if r.endian() == Endian::Little => Coding::Clut8,
            _ => Coding::Clut7,
        };
        Some(Bitmap { line_bytes, ..Bitmap::new(coding, r.ahead(), self.size) })
    }
}

/// The header, and the pixels if some coding fits them.
pub fn read(r: &mut Reader) -> Result<(Header, Option<Bitmap>)> {
    let header = r.group("header", Header::read)?;
    let bitmap = header.bitmap(r);
    Ok((header, bitmap))
}

pub fn coding_name(r: &mut Reader) -> Result<Option<&'static str>> {
    let coding = read(r)?.1.map(|bitmap| bitmap.coding);
    let name = Coding::ALL.iter().find(|it| Some(it.2) == coding).map(|it| it.1);
    Ok(name.or((r.remaining() == 0).then_some("blank")))
}

pub fn decode(r: &mut Reader, cx: &mut Context, subject: &Subject) -> Result<Asset> {
    if (r.remaining() as u64) < HEADER_BYTES {
        r.rest("unknown");
        r.note("bolt.picture.header", "it is too short for a picture's header");
        return Ok(Asset::None);
    }
    let (header, bitmap) = read(r)?;
    let UVec2 { x: width, y: height } = header.size;
    cx.fact("Size", format_args!("{width}×{height}"));
    let Some(mut bitmap) = bitmap else {
        let body = r.rest("unknown");
        cx.fact("Coding", if body.is_empty() { "none: a blank buffer" } else { "unknown" });
        match header.fault(&body) {
            _ if body.is_empty() => {}
            Some(fault) => r.error("bolt.picture.broken", format_args!("the picture is broken: {fault}")),
            None => {
                r.note(
                    "bolt.picture.coding",
                    format_args!("no known coding makes {width}×{height} pixels of {} bytes", body.len()),
                );
            }
        }
        return Ok(Asset::None);
    };
    cx.fact("Coding", bitmap.coding);
    bitmap.read_lines(r)?;
    r.rest("padding");
    let pixels = u64::from(width) * u64::from(height);
    limits::PICTURE_PIXELS.check(pixels)?;
    subject.member.stored.charge_pixels(0, pixels)?;
    if bitmap.coding.colour_count().is_some() {
        bitmap.palette = palette::choose(r, cx, subject)?;
        let by_default = header.flags & HAS_TRANSPARENCY != 0;
        bitmap.transparent = cx.switch("transparent", "Index 0 transparent", by_default)?.then_some(0);
        cx.mark_guess();
    }
    let pivot = (header.offset != IVec2::ZERO).then_some(-header.offset);
    let overlay = pivot.map(|at| Overlay::new("Anchor", Shape::Point(at), header.offset_fields));
    let (overlays, canvas_fields) = (overlay.into_iter().collect(), Some(header.size_fields));
    let (canvas, palette) = (bitmap.size, bitmap.palette.clone());
    let frames = vec![bitmap.into_frame()];
    Ok(Asset::Image(Raster { canvas, canvas_fields, frames, palette, pivot, overlays, ..Raster::default() }))
}
