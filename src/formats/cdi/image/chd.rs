//! MAME's compressed images: the header, and the tracks that the metadata declares.

use std::collections::HashSet;

use super::transforms::{byte_swapped, sectors_of_frames};
use super::{Declared, FRAME_BYTES, Image, hunks};
use crate::bytes::{Error, Field, Layer, Reader, Result, Span, Value, limits};
use crate::formats::cdi::sector::{FORM_1_BYTES, Layout, RAW_BYTES};

pub const MAGIC: &[u8] = b"MComprHD";
const HEADER_BYTES: u64 = 124;
const LINK_BYTES: u64 = 16;
const MOST_METADATA: usize = 1000;
/// Two hours, where a disc holds eighty minutes.
const FRAMES: limits::Limit = limits::Limit { name: "sectors of a compressed disc", max: 540_000 };
const HUNK_BYTES: limits::Limit = limits::Limit { name: "bytes in a hunk", max: 1 << 20 };

struct Header {
    is_compressed: bool,
    hunk_count: u64,
    map_offset: u64,
    metadata_offset: u64,
}

pub fn read(r: &mut Reader, file: &Layer) -> Result<Image> {
    let header = r.open(&file.span(0, HEADER_BYTES).clipped(), |r| r.group("header", read_header))?;
    let tracks = r.group("metadata", |r| read_metadata(r, file, header.metadata_offset))?;
    let map = locate_map(file, &header)?;
    let frames = hunks::frames(file).map_err(|error| error.at(map.clone()))?;
    frames.origins().iter().for_each(|hunks| r.member(("hunks", "Compressed runs of sectors."), hunks));
    r.add(Field::new(("hunk_map", "Where each hunk lies, and its codec."), map, "bytes", Value::None));

    let (mut image, mut rest, mut postgap) = (Image::default(), frames.all(), 0);
    for (text, span) in &tracks {
        let value = |key: &str| text.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':'));
        let number = |key: &str| value(key).and_then(|it| it.parse::<u32>().ok()).unwrap_or(0);
        let mode = value("TYPE").unwrap_or_default();
        let stride = match mode {
            "AUDIO" | "MODE1_RAW" | "MODE2_RAW" => RAW_BYTES,
            "MODE2" | "MODE2_FORM_MIX" => Layout::Headerless.stride(),
            "MODE1" | "MODE2_FORM1" => FORM_1_BYTES,
            _ => {
                return Err(
                    Error::unsupported(format!("tracks of type {mode:?} cannot be read")).at(span.clone())
                );
            }
        };
        let (count, is_audio) = (u64::from(number("FRAMES")), mode == "AUDIO");
        let own = rest.sub(0, rest.len.min(count * FRAME_BYTES as u64));
        let mut stored = sectors_of_frames(format!("track {}", number("TRACK")), &own, stride);
        if is_audio {
            stored = byte_swapped(&stored);
        }
        let is_pregap_stored = value("PGTYPE").is_some_and(|it| it.starts_with('V'));
        let (stored_pregap, gap) =
            if is_pregap_stored { (number("PREGAP"), 0) } else { (0, number("PREGAP")) };
        let gap = i64::from(gap) + std::mem::replace(&mut postgap, number("POSTGAP").into());
        let stored_pregap = stored_pregap as usize;
        image.push(r, Declared { number: number("TRACK"), stored, stride, is_audio, stored_pregap, gap })?;
        rest = rest.after(count.next_multiple_of(4) * FRAME_BYTES as u64);
    }
    if tracks.is_empty() {
        return Err(Error::unsupported("this CHD declares no CD tracks"));
    }
    Ok(image)
}

fn read_header(r: &mut Reader) -> Result<Header> {
    r.text("magic", MAGIC.len())?;
    r.u32("header_length")?;
    let version = r.u32("version")?;
    if version != 5 {
        return Err(Error::unsupported(format!(
            "CHD version {version} cannot be read; `chdman copy` makes it version 5"
        )));
    }
    let codecs: [[u8; 4]; 4] = r.several("codecs", Reader::tag)?;
    let logical_bytes = r.u64("logical_size")?;
    let mut offset = |name| r.u64(name).inspect(|_| r.in_hex());
    let (map_offset, metadata_offset) = (offset("map_offset")?, offset("metadata_offset")?);
    let (hunk_bytes, unit_bytes) = (r.u32("hunk_size")?, r.u32("frame_size")?);
    if unit_bytes as usize != FRAME_BYTES {
        return Err(Error::unsupported(
            "this CHD is not of a CD; `chdman extractdvd` or `extracthd` unpacks it",
        ));
    }
    if hunk_bytes == 0 || !hunk_bytes.is_multiple_of(unit_bytes) {
        return Err(r.damaged(format!("a hunk of {hunk_bytes} bytes is not a whole number of frames")));
    }
    HUNK_BYTES.check(hunk_bytes.into())?;
    FRAMES.check(logical_bytes / u64::from(unit_bytes))?;
    r.skip("data_sha1", 20)?;
    r.skip("overall_sha1", 20)?;
    if r.bytes("parent_sha1", 20)?.iter().any(|byte| *byte != 0) {
        return Err(Error::unsupported(
            "this CHD holds only its differences from another; `chdman copy` joins them",
        ));
    }
    Ok(Header {
        is_compressed: codecs[0] != [0; 4],
        hunk_count: logical_bytes.div_ceil(hunk_bytes.into()),
        map_offset,
        metadata_offset,
    })
}

/// The text of each track's entry.
fn read_metadata(r: &mut Reader, file: &Layer, mut offset: u64) -> Result<Vec<(String, Span)>> {
    let (mut tracks, mut seen) = (Vec::new(), HashSet::new());
    while offset != 0 {
        let link = file.span(offset, LINK_BYTES);
        if !seen.insert(offset) || seen.len() > MOST_METADATA {
            return Err(Error::damaged("the list of metadata never ends").at(link));
        }
        offset = r.group(seen.len() - 1, |r| {
            let (tag, len, next) = r.open(&link, |r| {
                let tag = r.tag("tag")?;
                let len =
                    r.u32(("flags_and_length", "One byte of flags, then three of length."))? & 0xFF_FFFF;
                r.part("length", len);
                Ok((tag, len, r.u64("next_offset")?))
            })?;
            let body = link.sub(LINK_BYTES, len.into());
            if matches!(&tag, b"CHT2" | b"CHTR") && len < 1000 {
                tracks.push((r.open(&body, |r| r.text("track", r.remaining()))?, body));
            } else {
                r.add(Field::new("unknown_body", body.clipped(), "bytes", Value::None));
            }
            Ok(next)
        })?;
    }
    Ok(tracks)
}

/// Proves that the map exists, since the decompressor allocates whatever length it claims.
fn locate_map(file: &Layer, header: &Header) -> Result<Span> {
    let start = file.span(header.map_offset, 4);
    let len = if header.is_compressed {
        Reader::quietly(&start, |r| r.u32("length")).ok().map(|len| LINK_BYTES + u64::from(len))
    } else {
        Some(4 * header.hunk_count)
    };
    let cut = || {
        Error::damaged(
            "the file is cut off before the end of its hunk map, without which nothing can be read",
        )
    };
    len.map(|len| start.sub(0, len))
        .filter(|map| file.all().contains(map))
        .ok_or_else(|| cut().at(file.span(40, 8)))
}
