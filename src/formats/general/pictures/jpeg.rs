//! JPEG's segments. A pixel traces to the scans.

use glam::UVec2;

use super::Layout;
use crate::bytes::{Error, Reader, Result, Span};
use crate::formats::general::PARTS;

const START: u8 = 0xD8;
const END: u8 = 0xD9;
const SCAN: u8 = 0xDA;
const COMMENT: u8 = 0xFE;

/// Between these lie the markers of three sorts of table.
fn is_frame(marker: u8) -> bool {
    matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF)
}

/// The standard's short name.
fn name_of(marker: u8) -> String {
    let name = match marker {
        _ if is_frame(marker) => return format!("SOF{}", marker - 0xC0),
        0xE0..=0xEF => return format!("APP{}", marker - 0xE0),
        0xC4 => "DHT",
        START => "SOI",
        END => "EOI",
        SCAN => "SOS",
        0xDB => "DQT",
        0xDD => "DRI",
        COMMENT => "COM",
        _ => "segment",
    };
    name.to_owned()
}

pub fn read(r: &mut Reader, layout: &mut Layout) -> Result<()> {
    let mut scans: Option<Span> = None;
    for count in 1.. {
        PARTS.check(count)?;
        // Any number of 0xFF may come before a marker.
        r.skip("padding", r.peek().iter().take_while(|byte| **byte == 0xFF).count().saturating_sub(1))?;
        let marker = match *r.peek() {
            [0xFF, marker @ 0xC0..=0xFF, ..] => marker,
            [] | [_] => {
                return Err(Error::damaged("jpeg.cut_short", "the file is cut short: it has no end marker")
                    .at(r.ahead()));
            }
            _ => return Err(Error::damaged("jpeg.segment", "no segment starts here").at(r.ahead().sub(0, 1))),
        };
        r.group(name_of(marker), |r| {
            read_segment(r, marker, layout)?;
            if marker == SCAN {
                let start = scans.as_ref().map_or(r.offset(), |earlier| earlier.start);
                r.skip("data", scan_len(r.peek()))?;
                layout.source = Some(layout.block(scans.insert(r.since(start))));
            }
            Ok(())
        })?;
        if marker == END {
            break;
        }
    }
    scans.map(drop).ok_or_else(|| r.damaged("jpeg.no_scan", "the file holds no scan"))
}

fn read_segment(r: &mut Reader, marker: u8, layout: &mut Layout) -> Result<()> {
    r.hex::<u16>("marker")?;
    if matches!(marker, 0xD0..=END) {
        return Ok(());
    }
    let len = r.u16(("length", "With these two bytes."))?.saturating_sub(2);
    r.limited(len.into(), |r| {
        if is_frame(marker) && layout.size_fields.is_none() {
            read_frame(r, marker, layout)?;
        } else if marker == COMMENT {
            r.text("text", r.remaining())?;
        }
        r.rest("parameters");
        Ok(())
    })
}

fn read_frame(r: &mut Reader, marker: u8, layout: &mut Layout) -> Result<()> {
    r.u8("precision")?;
    let (start, height, width) = (r.offset(), r.u16("height")?, r.u16("width")?);
    (layout.size, layout.size_fields) = (UVec2::new(width.into(), height.into()), Some(r.since(start)));
    let count = r.u8("component_count")?;
    r.lazy_array("components", count.into(), 3, |r| {
        r.u8("id")?;
        r.hex::<u8>(("sampling", "Across in the high digit, and down in the low one."))?;
        r.u8("quantisation_table")
    })?;
    let order = if marker & 3 == 2 { "progressive" } else { "sequential" };
    layout.coding = format!("{order}, {}", if count == 1 { "grey" } else { "colour" });
    Ok(())
}

/// The coded data goes on past stuffed zeros and restart markers, up to any other marker.
fn scan_len(bytes: &[u8]) -> usize {
    let is_marker = |at: &usize| !matches!(bytes.get(at + 1), Some(0 | 0xD0..=0xD7));
    memchr::memchr_iter(0xFF, bytes).find(is_marker).unwrap_or(bytes.len())
}
