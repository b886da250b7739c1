//! GIF's blocks. A pixel traces to the LZW data of its frame.

use glam::UVec2;

use super::{Layout, read_palette};
use crate::asset::Palette;
use crate::bytes::{Endian, Error, Reader, Result, Span};
use crate::formats::general::PARTS;
use crate::formats::kit::text::looks_like_text;

const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2C;
const TRAILER: u8 = 0x3B;
const GRAPHIC_CONTROL: u8 = 0xF9;

/// Tells a picture from text that starts with the format's name.
pub fn has_header(head: &[u8]) -> bool {
    head.get(6..13).is_some_and(|screen| !looks_like_text(screen))
}

pub fn read(r: &mut Reader, layout: &mut Layout) -> Result<()> {
    r.set_endian(Endian::Little);
    let flags = r.group("header", |r| {
        r.text("signature", 6)?;
        let start = r.offset();
        layout.size = UVec2::new(r.u16("width")?.into(), r.u16("height")?.into());
        layout.size_fields = Some(r.since(start));
        let flags = read_flags(r)?;
        let _ = (r.u8("background")?, r.u8("aspect_ratio")?);
        Ok(flags)
    })?;
    (layout.palette, layout.coding) = (read_colours(r, flags)?, "indexed, LZW".to_owned());
    let mut seconds = None;
    for count in 1.. {
        PARTS.check(count)?;
        match *r.peek() {
            [EXTENSION, GRAPHIC_CONTROL, 4, ..] => seconds = r.group("control", read_control)?,
            [EXTENSION, ..] => r.group("extension", |r| {
                let _ = (r.u8("introducer")?, r.u8("label")?);
                read_sub_blocks(r).map(drop)
            })?,
            [IMAGE, ..] => {
                let data = r.group("image", read_image)?;
                layout.source = layout.source.take().or_else(|| Some(layout.block(&data)));
                layout.frames.push((data, seconds.take()));
            }
            [TRAILER, ..] => break,
            [other, ..] => {
                return Err(Error::damaged("gif.block", format!("no block starts with {other:#04X}"))
                    .at(r.ahead().sub(0, 1)));
            }
            [] => {
                return Err(
                    Error::damaged("gif.cut_short", "the file is cut short: it has no trailer").at(r.ahead())
                );
            }
        }
    }
    r.u8("trailer")?;
    if layout.frames.is_empty() { Err(r.damaged("gif.no_image", "the file holds no image")) } else { Ok(()) }
}

fn read_flags(r: &mut Reader) -> Result<u8> {
    r.hex::<u8>(("flags", "Bit 7: a palette follows. Bits 0 to 2: it has 2 colours, doubled so many times."))
}

fn read_colours(r: &mut Reader, flags: u8) -> Result<Option<Palette>> {
    (flags >= 0x80).then(|| read_palette(r, 2 << (flags & 7), &["red", "green", "blue"])).transpose()
}

/// Gives how long the next frame shows.
fn read_control(r: &mut Reader) -> Result<Option<f32>> {
    let _ = (r.u8("introducer")?, r.u8("label")?, r.u8("size")?);
    r.hex::<u8>(("flags", "Bit 0: one colour is transparent. Bits 2 to 4: how the frame is disposed of."))?;
    let delay = r.u16(("delay", "In hundredths of a second."))?;
    r.u8("transparent_index")?;
    read_sub_blocks(r)?;
    Ok((delay > 0).then(|| f32::from(delay) / 100.0))
}

/// Gives where its data lies.
fn read_image(r: &mut Reader) -> Result<Span> {
    r.u8("separator")?;
    for name in ["x", "y", "width", "height"] {
        r.u16(name)?;
    }
    let flags = read_flags(r)?;
    read_colours(r, flags)?;
    r.u8("code_size")?;
    read_sub_blocks(r)
}

/// Pieces that each start with their length, up to an empty one.
fn read_sub_blocks(r: &mut Reader) -> Result<Span> {
    let mut len = 0;
    while let Some(&size @ 1..) = r.peek().get(len) {
        len += 1 + usize::from(size);
    }
    r.skip("data", len + 1).map(|()| r.last_span())
}
