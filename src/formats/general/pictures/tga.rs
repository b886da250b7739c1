//! Truevision TGA. A pixel traces to its own bytes, or to those of its packet.

use std::sync::Arc;

use glam::UVec2;

use super::trace::{self, Run, Runs};
use super::{Layout, read_palette};
use crate::bytes::{Endian, Error, Hex, Reader, Result};
use crate::formats::Candidate;

const FOOTER_SIGNATURE: &[u8] = b"TRUEVISION-XFILE.\0";
const FOOTER_BYTES: usize = 8 + FOOTER_SIGNATURE.len();
/// The bit of the image type that says that the pixels are in packets.
const RUN_LENGTH: u8 = 8;

/// There is no signature at the start. The header must make sense, and then the pixels must end where the file
/// does, or a footer or the name must say so.
pub fn is_tga(candidate: &Candidate) -> bool {
    let Some(&[_, has_map, image_type, _, _, count_low, count_high, map_bits, .., bits, descriptor]) =
        candidate.head.first_chunk::<18>()
    else {
        return false;
    };
    let is_colour_depth = |bits| matches!(bits, 15 | 16 | 24 | 32);
    let has_sound_map = if has_map == 0 {
        [count_low, count_high] == [0, 0]
    } else {
        has_map == 1 && is_colour_depth(map_bits)
    };
    let has_sound_pixels = match image_type & !RUN_LENGTH {
        1 => has_map == 1 && matches!(bits, 8 | 16),
        2 => is_colour_depth(bits),
        3 => matches!(bits, 8 | 16),
        _ => false,
    };
    let has_size = candidate.head[12..16].chunks(2).all(|side| side != [0, 0]);
    let fills_the_file = || {
        let rest = Reader::quietly(&candidate.bytes.all(), |r| {
            read(r, &mut Layout::default()).map(|()| r.remaining())
        });
        rest.is_ok_and(|rest| rest == 0)
    };
    has_sound_map
        && has_sound_pixels
        && has_size
        && descriptor < 0x40
        && (candidate.extension() == "TGA" || fills_the_file())
}

struct Header {
    id_len: u8,
    image_type: u8,
    /// The index of the first colour, their number, and their size in bits.
    map: (u16, u16, u8),
    bits: u8,
    descriptor: u8,
}

pub fn read(r: &mut Reader, layout: &mut Layout) -> Result<()> {
    r.set_endian(Endian::Little);
    let Header { id_len, image_type, map: (first_colour, colour_count, colour_bits), bits, descriptor } =
        r.group("header", |r| read_header(r, layout))?;
    if id_len > 0 {
        r.text("id", id_len.into())?;
    }
    match colour_bits {
        _ if colour_count == 0 => {}
        24 => layout.palette = Some(read_palette(r, colour_count.into(), &["blue", "green", "red"])?),
        32 => {
            layout.palette = Some(read_palette(r, colour_count.into(), &["blue", "green", "red", "alpha"])?);
        }
        _ => _ = r.values::<Hex<u16>>("palette", colour_count.into())?,
    }
    let (size, pixel_bytes, is_packed) =
        (layout.size, u64::from(bits.div_ceil(8)), image_type & RUN_LENGTH != 0);
    layout.coding = format!("{bits} bits a pixel{}", if is_packed { ", run-length coded" } else { "" });
    let len = if is_packed {
        packets(r.peek(), size, pixel_bytes, &mut drop)
    } else {
        Some(layout.pixel_count() * pixel_bytes)
    };
    let palette = layout.palette.as_ref().filter(|_| image_type & !RUN_LENGTH == 1);
    layout.source = Some(Arc::new(Runs {
        data: r.ahead().sub(0, len.unwrap_or(u64::MAX).min(r.remaining() as u64)),
        size,
        bits: pixel_bytes * 8,
        is_bottom_up: descriptor & 0x20 == 0,
        is_right_to_left: descriptor & 0x10 != 0,
        palette: palette.map(|it| (it.source.clone(), first_colour.into())),
        replay: match is_packed {
            true => Box::new(move |data, visit| {
                _ = packets(&data.read().unwrap_or_default(), size, pixel_bytes, visit);
            }),
            false => trace::rows(size, u64::from(size.x) * pixel_bytes),
        },
    }));
    let len = len.ok_or_else(|| {
        Error::damaged("tga.cut_short", "the packets end before the picture does").at(r.ahead())
    })?;
    r.skip("pixels", len as usize)?;
    read_footer(r)
}

fn read_header(r: &mut Reader, layout: &mut Layout) -> Result<Header> {
    let id_len = r.u8("id_length")?;
    r.u8("has_palette")?;
    let image_type =
        r.u8(("image_type", "1 indexed, 2 colour, 3 grey. 8 more if it is run-length coded."))?;
    let map = (r.u16("first_colour")?, r.u16("colour_count")?, r.u8("colour_bits")?);
    r.tuple::<u16, _>("origin", ["x", "y"])?;
    let start = r.offset();
    layout.size = UVec2::new(r.u16("width")?.into(), r.u16("height")?.into());
    layout.size_fields = Some(r.since(start));
    let bits = r.u8("bits_per_pixel")?;
    let descriptor = r.hex::<u8>((
        "descriptor",
        "Bits 0 to 3: bits of alpha. Bit 4: right to left. Bit 5: top row first.",
    ))?;
    Ok(Header { id_len, image_type, map, bits, descriptor })
}

fn read_footer(r: &mut Reader) -> Result<()> {
    let Some(before) =
        r.remaining().checked_sub(FOOTER_BYTES).filter(|_| r.peek().ends_with(FOOTER_SIGNATURE))
    else {
        return Ok(());
    };
    r.skip("extensions", before)?;
    r.group("footer", |r| {
        let _ = (r.u32("extension_offset")?, r.u32("developer_offset")?);
        r.text("signature", FOOTER_SIGNATURE.len()).map(drop)
    })
}

/// Visits the packets a row at a time, since one may go on into the next. Gives their length, if they fill the picture.
fn packets(stored: &[u8], size: UVec2, pixel_bytes: u64, visit: &mut dyn FnMut(Run)) -> Option<u64> {
    let (width, mut at, mut made) = (u64::from(size.x), 0, 0);
    let total = width * u64::from(size.y);
    while made < total {
        let code = *stored.get(at as usize)?;
        let (is_repeat, end) = (code >= 0x80, total.min(made + u64::from(code & 0x7F) + 1));
        let mut start = at + 1;
        while made < end {
            let (column, count) = (made % width, (end - made).min(width - made % width));
            visit(Run {
                code: at..at + 1,
                is_repeat,
                ..Run::plain(made / width, column..column + count, start)
            });
            (made, start) = (made + count, if is_repeat { start } else { start + count * pixel_bytes });
        }
        at = if is_repeat { start + pixel_bytes } else { start };
    }
    Some(at)
}
