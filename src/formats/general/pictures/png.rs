//! PNG's chunks, with APNG's. A pixel traces to its filtered bytes in the inflated rows.

use std::sync::Arc;

use glam::UVec2;

use super::trace::{Run, Runs};
use super::{Layout, read_palette};
use crate::bytes::{Error, Label, Pieces, Reader, Result, Role, Span, latin1, limits};
use crate::formats::general::PARTS;
use crate::formats::general::deflate::Wrapper;

pub const SIGNATURE: &[u8; 8] = b"\x89PNG\r\n\x1A\n";
const DEPTH_AT: usize = 24;
/// The first column and row of each pass of Adam7, and its steps across and down.
const ADAM7: [[u64; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

/// `image` plays no animation of 16 bits a channel, so such a file shows its still picture.
pub fn is_animated(head: &[u8]) -> bool {
    let find = |tag| memchr::memmem::find(head, tag);
    head.get(DEPTH_AT) != Some(&16)
        && find(b"acTL").is_some_and(|at| find(b"IDAT").is_none_or(|data| at < data))
}

#[derive(Clone, Copy, Default)]
struct Header {
    size: UVec2,
    bits: u64,
    is_interlaced: bool,
}

impl Header {
    /// Visits the stored rows, and gives their length in all.
    fn rows(self, visit: &mut dyn FnMut(Run)) -> u64 {
        let (width, height, mut at) = (u64::from(self.size.x), u64::from(self.size.y), 0);
        let passes: &[_] = if self.is_interlaced { &ADAM7 } else { &[[0, 0, 1, 1]] };
        for &[left, top, step, down] in passes.iter().filter(|pass| pass[0] < width) {
            for row in (top..height).step_by(down as usize) {
                visit(Run { step, code: at..at + 1, ..Run::plain(row, left..width, at + 1) });
                at += 1 + ((width - left).div_ceil(step) * self.bits).div_ceil(8);
            }
        }
        at
    }
}

pub fn read(r: &mut Reader, layout: &mut Layout) -> Result<()> {
    r.bytes("signature", SIGNATURE.len())?;
    let mut parser = Parser { layout, header: Header::default(), data: Pieces::default() };
    let result = (1..)
        .map(|count| PARTS.check(count).and_then(|()| parser.chunk(r)))
        .find(|tag| !matches!(tag, Ok(tag) if tag != b"IEND"));
    parser.finish();
    result.transpose().map(drop)
}

struct Parser<'a> {
    layout: &'a mut Layout,
    header: Header,
    /// The data of the `IDAT` chunks.
    data: Pieces,
}

impl Parser<'_> {
    /// Gives its tag.
    fn chunk(&mut self, r: &mut Reader) -> Result<[u8; 4]> {
        let Some(&[_, tag]) = r.peek().as_chunks::<4>().0.first_chunk() else {
            return Err(
                Error::damaged("png.cut_short", "the file is cut short: it has no IEND chunk").at(r.ahead())
            );
        };
        if !tag.iter().all(u8::is_ascii_alphabetic) {
            return Err(Error::damaged("png.chunk", "no chunk starts here").at(r.ahead().sub(0, 8)));
        }
        r.group(latin1(&tag), |r| {
            let len = r.u32("length")? as usize;
            let actual = r.peek().get(..len + 4).map(crc32fast::hash);
            r.tag("tag")?;
            r.limited(len, |r| Ok(r.attempt(|r| self.data(r, &tag))))?;
            let recorded = r.hex::<u32>("crc32")?;
            if Some(recorded) != actual {
                r.error("png.crc", "the chunk does not match its checksum");
            }
            Ok(tag)
        })
    }

    fn data(&mut self, r: &mut Reader, tag: &[u8; 4]) -> Result<()> {
        match tag {
            b"IHDR" if self.layout.size_fields.is_none() => self.header = read_header(r, self.layout)?,
            b"PLTE" => {
                self.layout.palette = Some(read_palette(r, r.remaining() / 3, &["red", "green", "blue"])?);
            }
            b"tRNS" => {
                let alphas = r.rest("transparency");
                let colours = self.layout.palette.iter_mut().flat_map(|it| &mut it.colours);
                colours.zip(alphas).for_each(|(colour, alpha)| colour[3] = alpha);
            }
            b"IDAT" => {
                self.data.push(&r.ahead());
                self.extend_frame(&r.ahead());
                r.rest(Label::from("data").role(Role::Member));
            }
            b"acTL" => _ = (r.u32("frame_count")?, r.u32("play_count")?),
            b"fcTL" => {
                for name in ["sequence", "width", "height", "x", "y"] {
                    r.u32(name)?;
                }
                let [count, per_second] =
                    r.tuple::<u16, _>("delay", ["numerator", "denominator"])?.map(f32::from);
                let _ = (r.u8("dispose")?, r.u8("blend")?);
                let seconds = count / if per_second == 0.0 { 100.0 } else { per_second };
                self.layout.frames.push((r.ahead().sub(0, 0), Some(seconds).filter(|it| *it > 0.0)));
            }
            b"fdAT" => {
                r.u32("sequence")?;
                self.extend_frame(&r.ahead());
                r.rest("data");
            }
            b"tEXt" | b"zTXt" | b"iTXt" | b"iCCP" => {
                r.text("keyword", memchr::memchr(0, r.peek()).map_or(r.remaining(), |end| end + 1))?;
                if tag == b"tEXt" { _ = r.text("text", r.remaining())? } else { _ = r.rest("data") }
            }
            b"gAMA" => _ = r.u32(("gamma", "Times 100,000. It is not applied."))?,
            b"pHYs" => {
                _ = (
                    r.u32("pixels_per_unit_x")?,
                    r.u32("pixels_per_unit_y")?,
                    r.u8(("unit", "1 is the metre."))?,
                );
            }
            b"cHRM" | b"sRGB" | b"sBIT" | b"bKGD" | b"hIST" | b"sPLT" | b"tIME" | b"eXIf" | b"cICP" => {
                _ = r.rest("data");
            }
            _ => {}
        }
        Ok(())
    }

    fn extend_frame(&mut self, data: &Span) {
        if let Some((frame, _)) = self.layout.frames.last_mut() {
            let start = if frame.len == 0 { data.start } else { frame.start };
            *frame = data.layer.span(start, data.end() - start);
        }
    }

    fn finish(self) {
        let Self { layout, header, data } = self;
        let data = data.into_layer("IDAT");
        if data.is_empty() || layout.pixel_count() == 0 || layout.pixel_count() > limits::PICTURE_PIXELS.max {
            return;
        }
        let scanlines = Wrapper::Zlib.layer("scanlines", &data.all(), header.rows(&mut drop));
        layout.source = Some(Arc::new(Runs {
            data: scanlines.all(),
            size: header.size,
            bits: header.bits,
            is_bottom_up: false,
            is_right_to_left: false,
            // The stored values are differences, and not yet indices.
            palette: None,
            replay: Box::new(move |_, visit| _ = header.rows(visit)),
        }));
        layout.scanlines = Some(scanlines);
    }
}

fn read_header(r: &mut Reader, layout: &mut Layout) -> Result<Header> {
    let start = r.offset();
    let size = UVec2::new(r.u32("width")?, r.u32("height")?);
    layout.size_fields = Some(r.since(start));
    let depth = r.u8("bit_depth")?;
    if !matches!(depth, 1 | 2 | 4 | 8 | 16) {
        return Err(r.damaged("png.bit_depth", format!("there is no bit depth of {depth}")));
    }
    let (channels, colours) = match r.u8("colour_type")? {
        0 => (1, "grey"),
        2 => (3, "RGB"),
        3 => (1, "indexed"),
        4 => (2, "grey and alpha"),
        6 => (4, "RGBA"),
        other => return Err(r.damaged("png.colour_type", format!("there is no colour type {other}"))),
    };
    r.last().means(|| colours);
    let _ = (r.u8("compression")?, r.u8("filter")?);
    let is_interlaced = r.u8("interlace")? == 1;
    (layout.size, layout.coding) =
        (size, format!("{depth}-bit {colours}{}", if is_interlaced { ", interlaced" } else { "" }));
    Ok(Header { size, bits: u64::from(depth) * channels, is_interlaced })
}
