//! Windows and OS/2 bitmaps. A pixel traces to its own bytes, or to those of its run.

use std::sync::Arc;

use glam::UVec2;

use super::trace::{self, Replay, Run, Runs};
use super::{Layout, read_palette};
use crate::bytes::{Endian, Reader, Result};

/// OS/2's, with 16-bit sizes and three bytes to a colour.
const CORE_HEADER_BYTES: u32 = 12;
const INFO_HEADER_BYTES: u32 = 40;
const RLE8: u32 = 1;
const RLE4: u32 = 2;
const BIT_FIELDS: u32 = 3;

pub fn has_header(head: &[u8]) -> bool {
    head.starts_with(b"BM") && matches!(head.get(14..18), Some([12 | 40 | 52 | 56 | 64 | 108 | 124, 0, 0, 0]))
}

#[derive(Default)]
struct Info {
    is_core: bool,
    is_top_down: bool,
    bits: u16,
    compression: u32,
    data_len: u32,
    colour_count: u32,
}

pub fn read(r: &mut Reader, layout: &mut Layout) -> Result<()> {
    r.set_endian(Endian::Little);
    let start = r.offset();
    let pixels_at = r.group("header", |r| {
        r.text("signature", 2)?;
        r.u32("file_size")?;
        r.skip("padding", 4)?;
        r.hex::<u32>("pixels_offset")
    })?;
    let info = r.group("info", |r| read_info(r, layout))?;
    let before_pixels = |r: &Reader| (start + u64::from(pixels_at)).saturating_sub(r.offset()) as usize;
    if info.bits <= 8 {
        let channels: &[_] =
            if info.is_core { &["blue", "green", "red"] } else { &["blue", "green", "red", "padding"] };
        let stated =
            if info.colour_count == 0 { 1 << info.bits } else { info.colour_count.min(256) as usize };
        layout.palette = Some(read_palette(r, stated.min(before_pixels(r) / channels.len()), channels)?);
    }
    r.skip("unknown_gap", before_pixels(r))?;

    let (size, bits) = (layout.size, u64::from(info.bits));
    let stride = (u64::from(size.x) * bits).div_ceil(32) * 4;
    let (len, replay, coding) = match info.compression {
        0 | BIT_FIELDS => (stride.saturating_mul(size.y.into()) as usize, trace::rows(size, stride), ""),
        RLE8 | RLE4 => (info.data_len as usize, run_lengths(bits), ", run-length coded"),
        _ => (info.data_len as usize, Box::new(|_: &_, _: &mut dyn FnMut(Run)| {}) as Replay, ", compressed"),
    };
    layout.coding = format!("{bits} bits a pixel{coding}");
    let len = if len == 0 { r.remaining() } else { len };
    layout.source = Some(Arc::new(Runs {
        data: r.ahead().sub(0, len as u64).clipped(),
        size,
        bits,
        is_bottom_up: !info.is_top_down,
        is_right_to_left: false,
        palette: layout.palette.as_ref().map(|it| (it.source.clone(), 0)),
        replay,
    }));
    r.skip("pixels", len)
}

fn read_info(r: &mut Reader, layout: &mut Layout) -> Result<Info> {
    let header_len = r.u32("size")?;
    let (start, is_core) = (r.offset(), header_len == CORE_HEADER_BYTES);
    let [width, height] = match is_core {
        true => [r.u16("width")?, r.u16("height")?].map(i32::from),
        false => [r.i32("width")?, r.i32(("height", "Negative if the top row comes first."))?],
    };
    layout.size_fields = Some(r.since(start));
    r.u16("planes")?;
    let bits = r.u16("bits_per_pixel")?;
    if !matches!(bits, 1 | 2 | 4 | 8 | 16 | 24 | 32 | 64) {
        return Err(r.damaged("bmp.bit_depth", format!("bitmaps of {bits} bits a pixel cannot be decoded")));
    }
    layout.size = UVec2::new(width.max(0).cast_unsigned(), height.unsigned_abs());
    let info = Info { is_core, is_top_down: height < 0, bits, ..Info::default() };
    if is_core {
        return Ok(info);
    }
    let compression = r.u32(("compression", "0 none, 1 RLE8, 2 RLE4, 3 bit fields."))?;
    let data_len = r.u32("pixels_size")?;
    r.tuple::<i32, _>("pixels_per_metre", ["x", "y"])?;
    let colour_count = r.u32("colour_count")?;
    r.u32("important_colour_count")?;
    // The masks are part of the later headers, and follow the first one where it needs them.
    let rest = (header_len.saturating_sub(INFO_HEADER_BYTES) as usize).max(if compression == BIT_FIELDS {
        12
    } else {
        0
    });
    for name in ["red_mask", "green_mask", "blue_mask", "alpha_mask"].into_iter().take(rest / 4) {
        r.hex::<u32>(name)?;
    }
    r.skip("colour_space", rest.saturating_sub(16))?;
    Ok(Info { compression, data_len, colour_count, ..info })
}

/// RLE8 and RLE4: a count and a value, or 0 and an escape.
fn run_lengths(bits: u64) -> Replay {
    Box::new(move |data, visit| {
        let stored = data.read().unwrap_or_default();
        let pair = |at: u64| stored.get(at as usize..)?.first_chunk::<2>().map(|it| it.map(u64::from));
        let (mut at, mut column, mut row) = (0, 0, 0);
        while let Some(code) = pair(at) {
            let (count, code_len, pixel_len) = match code {
                [0, 1] => return,
                [0, 0] => {
                    (column, row, at) = (0, row + 1, at + 2);
                    continue;
                }
                [0, 2] => {
                    let [across, up] = pair(at + 2).unwrap_or_default();
                    (column, row, at) = (column + across, row + up, at + 4);
                    continue;
                }
                [0, count] => (count, 2, (count * bits).div_ceil(16) * 2),
                [count, _] => (count, 1, 1),
            };
            let run = Run::plain(row, column..column + count, at + code_len);
            visit(Run { code: at..at + code_len, is_repeat: code[0] != 0, ..run });
            (column, at) = (column + count, at + code_len + pixel_len);
        }
    })
}
