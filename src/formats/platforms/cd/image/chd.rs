//! MAME's compressed images: the header, its digests, and the tracks that the metadata declares.

use std::collections::HashSet;

use sha1::{Digest, Sha1};

use super::hunks::Hunks;
use super::transforms::{byte_swapped, sectors_of_frames};
use super::{Declared, FRAME_BYTES, Image, bare, has_label};
use crate::bytes::{Bytes, Error, Field, Layer, Reader, Result, Severity, Span, limits};
use crate::formats::Context;
use crate::formats::kit::blocks;
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, Layout, RAW_BYTES};

pub const MAGIC: &[u8] = b"MComprHD";
const HEADER_BYTES: u64 = 124;
const LINK_BYTES: u64 = 16;
const SHA1_BYTES: usize = 20;
const MOST_METADATA: usize = 1000;
/// The flag of metadata that the overall SHA-1 covers.
const IS_HASHED: u32 = 1 << 24;
const CODECS: [&[u8; 4]; 10] =
    [&[0; 4], b"zlib", b"lzma", b"flac", b"zstd", b"huff", b"cdzl", b"cdlz", b"cdfl", b"cdzs"];
/// Two hours, where a disc holds eighty minutes. DVDs have sectors of 2048 bytes, which need no census.
const RAW_SECTORS: limits::Limit =
    limits::Limit { code: "limit.chd.sectors", name: "sectors of a compressed CD", max: 540_000 };
const HUNK_BYTES: limits::Limit =
    limits::Limit { code: "limit.chd.hunk_bytes", name: "bytes in a hunk", max: 1 << 20 };

struct Header {
    is_compressed: bool,
    hunk_count: u64,
    /// The size of a frame on a CD, and of a sector otherwise.
    unit_bytes: usize,
    map_offset: u64,
    metadata_offset: u64,
    size_field: Span,
    data_sha1: StoredDigest,
    overall_sha1: StoredDigest,
}

struct StoredDigest {
    value: Bytes,
    field: Span,
}

#[derive(Default)]
struct Metadata {
    /// The text of each track's entry.
    tracks: Vec<(String, Span)>,
    /// The tag and the SHA-1 of each entry that the overall SHA-1 covers.
    digests: Vec<Vec<u8>>,
}

pub fn read(r: &mut Reader, file: &Layer) -> Result<Image> {
    let header = r.open(&file.span(0, HEADER_BYTES).clipped(), |r| r.group("header", read_header))?;
    let mut metadata = r.group("metadata", |r| read_metadata(r, file, header.metadata_offset))?;
    metadata.digests.sort();
    let overall = Sha1::digest([&header.data_sha1.value[..], &metadata.digests.concat()].concat());
    if header.has_digests() && overall[..] != header.overall_sha1.value[..] {
        let message = "the overall SHA-1 does not match: it, the data's SHA-1 or the metadata is damaged";
        r.report("chd.sha1.overall", Severity::Error, Some(header.overall_sha1.field.clone()), message);
    }
    let map = locate_map(file, &header)?;
    let frames = frames(file).map_err(|error| error.at(map.clone()))?;
    frames.origins().iter().for_each(|hunks| r.member(("hunks", "Compressed runs of sectors."), hunks));
    r.add(Field::opaque(("hunk_map", "Where each hunk lies, and its codec."), map));
    match header.unit_bytes {
        FRAME_BYTES => read_tracks(r, &header, &metadata, &frames),
        unit if unit == FORM_1_BYTES || has_label(&frames.all(), FORM_1_BYTES) => {
            bare::read(r, frames.all(), FORM_1_BYTES)
        }
        _ => Err(Error::unsupported(
            "chd.not_a_disc",
            "this CHD is not of a CD or a DVD; `chdman extracthd` unpacks it",
        )),
    }
}

/// Offers the SHA-1 of all the data as an option, since it takes as long as unpacking the image.
pub fn verify(r: &mut Reader, cx: &mut Context, file: &Layer) -> Result<()> {
    let header = Reader::quietly(&file.span(0, HEADER_BYTES), read_header)?;
    if !header.has_digests() || !cx.switch("sha1", "Verify the SHA-1 of all the data", false)? {
        return Ok(());
    }
    let (data, mut sha1) = (frames(file)?.all(), Sha1::new());
    cx.progress.expect(data.len);
    for block in data.blocks(4 << 20) {
        cx.progress.check()?;
        let Some(bytes) = r.recover(block.read()) else { break };
        sha1.update(bytes);
        cx.progress.advance(block.len);
    }
    let matches = sha1.finalize()[..] == header.data_sha1.value[..];
    cx.verdict(
        "SHA-1 of the data",
        if matches { "as in the header" } else { "not as in the header" },
        matches,
    );
    if !matches {
        r.report(
            "chd.sha1.data",
            Severity::Error,
            Some(header.data_sha1.field),
            "the data does not have this SHA-1",
        );
    }
    Ok(())
}

fn frames(file: &Layer) -> Result<Layer> {
    blocks::unpack::<Hunks>("CHD frames", file)
}

impl Header {
    /// `chdman` leaves them zero in an uncompressed image.
    fn has_digests(&self) -> bool {
        self.is_compressed && self.data_sha1.value.iter().any(|byte| *byte != 0)
    }
}

fn read_tracks(r: &mut Reader, header: &Header, metadata: &Metadata, frames: &Layer) -> Result<Image> {
    if metadata.tracks.is_empty() {
        return Err(Error::unsupported("chd.no_tracks", "this CHD declares no CD tracks"));
    }
    let (mut image, mut declared_bytes, mut raw_sectors, mut postgap) = (Image::default(), 0, 0, 0);
    for (text, span) in &metadata.tracks {
        let value = |key: &str| text.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix(':'));
        let number = |key: &str| value(key).and_then(|it| it.parse::<u32>().ok()).unwrap_or(0);
        let (mode, count) = (value("TYPE").unwrap_or_default(), u64::from(number("FRAMES")));
        let own = frames.span(declared_bytes, count * FRAME_BYTES as u64).clipped();
        // Each track is padded to a multiple of four frames.
        declared_bytes += count.next_multiple_of(4) * FRAME_BYTES as u64;
        let stride = match mode {
            "AUDIO" | "MODE1_RAW" | "MODE2_RAW" => RAW_BYTES,
            "MODE2" | "MODE2_FORM_MIX" => Layout::Headerless.stride(),
            "MODE1" | "MODE2_FORM1" => FORM_1_BYTES,
            _ => {
                let message = format!("tracks of type {mode:?} cannot be read");
                image.lose(r, Error::unsupported("chd.track.type", message).at(span.clone()));
                continue;
            }
        };
        raw_sectors += if stride == FORM_1_BYTES { 0 } else { own.len / FRAME_BYTES as u64 };
        RAW_SECTORS.check(raw_sectors).map_err(|error| error.at(span.clone()))?;
        let mut stored = sectors_of_frames(format!("track {}", number("TRACK")), &own, stride);
        let is_audio = mode == "AUDIO";
        if is_audio {
            stored = byte_swapped(&stored);
        }
        let is_pregap_stored = value("PGTYPE").is_some_and(|it| it.starts_with('V'));
        let (stored_pregap, gap) =
            if is_pregap_stored { (number("PREGAP"), 0) } else { (0, number("PREGAP")) };
        let gap = i64::from(gap) + std::mem::replace(&mut postgap, number("POSTGAP").into());
        let stored_pregap = stored_pregap as usize;
        image.push(r, Declared { number: number("TRACK"), stored, stride, is_audio, stored_pregap, gap })?;
    }
    if declared_bytes != frames.len() {
        let message = format!("the tracks take {declared_bytes} bytes, but the image has {}", frames.len());
        r.report("chd.track.size", Severity::Error, Some(header.size_field.clone()), message);
    }
    Ok(image)
}

fn read_header(r: &mut Reader) -> Result<Header> {
    r.text("magic", MAGIC.len())?;
    r.u32("header_length")?;
    let version = r.u32("version")?;
    if version != 5 {
        return Err(Error::unsupported(
            "chd.version",
            format!("CHD version {version} cannot be read; `chdman copy` makes it version 5"),
        ));
    }
    let codecs: [[u8; 4]; 4] = r.deferred("codecs", |r| Ok([r.tag(0)?, r.tag(1)?, r.tag(2)?, r.tag(3)?]))?;
    if let Some(unknown) = codecs.iter().find(|codec| !CODECS.contains(codec)) {
        return Err(Error::unsupported(
            "chd.codec",
            format!("the codec \"{}\" is not known", unknown.escape_ascii()),
        ));
    }
    let (logical_bytes, size_field) = (r.u64("logical_size")?, r.last_span());
    let mut offset = |name| r.hex::<u64>(name);
    let (map_offset, metadata_offset) = (offset("map_offset")?, offset("metadata_offset")?);
    let (hunk_bytes, unit_bytes) = (r.u32("hunk_size")?, r.u32("frame_size")?);
    if hunk_bytes == 0 || !hunk_bytes.is_multiple_of(unit_bytes) {
        return Err(r.damaged(
            "chd.hunk_size",
            format!("a hunk of {hunk_bytes} bytes is not a whole number of frames"),
        ));
    }
    HUNK_BYTES.check(hunk_bytes.into())?;
    let hunk_count = blocks::Geometry::new(logical_bytes, hunk_bytes.into())?.count();
    let mut digest =
        |name| r.bytes(name, SHA1_BYTES).map(|value| StoredDigest { value, field: r.last_span() });
    let (data_sha1, overall_sha1) = (digest("data_sha1")?, digest("overall_sha1")?);
    if digest("parent_sha1")?.value.iter().any(|byte| *byte != 0) {
        return Err(Error::unsupported(
            "chd.parent",
            "this CHD holds only its differences from another; `chdman copy` joins them",
        ));
    }
    Ok(Header {
        is_compressed: codecs[0] != [0; 4],
        hunk_count,
        unit_bytes: unit_bytes as usize,
        map_offset,
        metadata_offset,
        size_field,
        data_sha1,
        overall_sha1,
    })
}

fn read_metadata(r: &mut Reader, file: &Layer, mut offset: u64) -> Result<Metadata> {
    let (mut metadata, mut seen, mut total_bytes) = (Metadata::default(), HashSet::new(), 0);
    while offset != 0 {
        let link = file.span(offset, LINK_BYTES);
        if !seen.insert(offset) || seen.len() > MOST_METADATA || total_bytes > file.len() {
            return Err(Error::damaged("chd.metadata", "the list of metadata never ends").at(link));
        }
        offset = r.group(seen.len() - 1, |r| {
            let (tag, word, next) = r.open(&link, |r| {
                let tag = r.tag("tag")?;
                let word = r.u32(("flags_and_length", "One byte of flags, then three of length."))?;
                r.last().bits("length", (IS_HASHED - 1).into());
                Ok((tag, word, r.u64("next_offset")?))
            })?;
            let body = link.sub(LINK_BYTES, (word % IS_HASHED).into());
            total_bytes += body.len;
            if word & IS_HASHED != 0 {
                metadata.digests.push([&tag[..], &Sha1::digest(body.read()?)[..]].concat());
            }
            if matches!(&tag, b"CHT2" | b"CHTR") && body.len < 1000 {
                metadata.tracks.push((r.open(&body, |r| r.text("track", r.remaining()))?, body));
            } else {
                r.add(Field::opaque("unknown_body", body.clipped()));
            }
            Ok(next)
        })?;
    }
    Ok(metadata)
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
            "chd.map.cut_short",
            "the file is cut off before the end of its hunk map, without which nothing can be read",
        )
    };
    len.map(|len| start.sub(0, len))
        .filter(|map| file.all().contains(map))
        .ok_or_else(|| cut().at(file.span(40, 8)))
}
