//! Nero's images: the tracks, then chunks that describe them, then a footer that points at the chunks.
//!
//! Sources:
//! - libMirage, the image library of CDEmu: <https://github.com/cdemu/cdemu>

use super::{Declared, FRAME_BYTES, Image, MOST_TRACKS, STRIDES, actual_stride, bare};
use crate::bytes::limits::Limit;
use crate::bytes::{Error, Field, Layer, Reader, Result, Span};
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, LEAD_IN, Layout, RAW_BYTES};

const CHUNK_BYTES: Limit =
    Limit { code: "limit.nero.chunk_bytes", name: "bytes that describe a Nero image", max: 1 << 20 };
const AUDIO_MODES: [u8; 2] = [0x07, 0x10];

/// Its tag, and an offset of 8 bytes since Nero 5.5 or 4 before.
pub fn footer(file: &Layer) -> Option<Span> {
    let tail = file.span(file.len().checked_sub(12)?, 12);
    match &tail.read().ok()?[..] {
        [b'N', b'E', b'R', b'5', ..] => Some(tail),
        [_, _, _, _, b'N', b'E', b'R', b'O', ..] => Some(tail.after(4)),
        _ => None,
    }
}

pub fn read(r: &mut Reader, file: &Layer, footer: &Span) -> Result<Image> {
    let start = r.open(footer, |r| {
        r.group("footer", |r| {
            let is_wide = &r.tag("tag")? == b"NER5";
            read_offset(r, "chunks_offset", is_wide)
        })
    })?;
    let mut tracks = Vec::new();
    r.attempt(|r| {
        let outside =
            || Error::damaged("nero.footer", "the chunks lie past the end of the file").at(footer.clone());
        let chunks = file.span(start, footer.start.checked_sub(start).ok_or_else(outside)?);
        CHUNK_BYTES.check(chunks.len).map_err(|error| error.at(footer.clone()))?;
        r.open(&chunks, |r| r.group("chunks", |r| read_chunks(r, &mut tracks)))
    });
    if tracks.is_empty() {
        let stored = file.span(0, start.min(footer.start));
        r.recover::<()>(Err(Error::damaged(
            "nero.no_tracks",
            "no track is declared, so the file is read as one",
        )
        .at(footer.clone())));
        return bare::read(r, stored.clone(), actual_stride(&stored, RAW_BYTES));
    }
    let mut image = Image::default();
    for track in tracks {
        image.push(r, track)?;
    }
    Ok(image)
}

fn read_offset(r: &mut Reader, name: &'static str, is_wide: bool) -> Result<u64> {
    if is_wide { r.hex(name) } else { r.hex::<u32>(name).map(u64::from) }
}

fn read_chunks(r: &mut Reader, tracks: &mut Vec<Declared>) -> Result<()> {
    while let Some(&tag) = r.peek().first_chunk::<4>() {
        r.group(String::from_utf8_lossy(&tag).into_owned(), |r| {
            r.tag("tag")?;
            let size = r.u32("size")? as usize;
            r.limited(size, |r| match &tag {
                b"DAOX" | b"DAOI" => read_disc_at_once(r, tracks, &tag == b"DAOX"),
                b"ETN2" | b"ETNF" => read_entries(r, tracks, |r| read_track_at_once(r, &tag == b"ETN2")),
                b"SINF" => r.u32(("track_count", "In one session.")).map(drop),
                b"MTYP" => r.hex::<u32>("medium_type").map(drop),
                b"CUEX" | b"CUES" => r.skip(("indices", "Where each track and index starts."), size),
                _ => Ok(()),
            })
        })?;
        if &tag == b"END!" {
            break;
        }
    }
    r.tail();
    Ok(())
}

/// Reads tracks to the end of a chunk, and numbers them.
fn read_entries(
    r: &mut Reader,
    tracks: &mut Vec<Declared>,
    read: impl Fn(&mut Reader) -> Result<Declared>,
) -> Result<()> {
    while r.remaining() > 0 {
        let number = tracks.len() as u32 + 1;
        if tracks.len() >= MOST_TRACKS {
            return Err(r.damaged("nero.track_count", "a disc has 99 tracks at most"));
        }
        let mut track = Declared { number, ..r.group(format!("track {number}"), &read)? };
        if track.stored.clipped() != track.stored {
            r.error("nero.track.past_end", format_args!("track {number} passes the end of the file"));
            track.stored = track.stored.clipped();
        }
        // The two seconds before block 0 are no part of a track in any other kind of image.
        if number == 1 && track.stored_pregap >= LEAD_IN as usize {
            let lead_in = track.stored.sub(0, LEAD_IN as u64 * track.stride as u64).clipped();
            track.stored = track.stored.after(lead_in.len);
            track.stored_pregap -= LEAD_IN as usize;
            r.add(Field::opaque("padding_pregap", lead_in));
        }
        tracks.push(track);
    }
    Ok(())
}

/// Such tracks are stored with their pregaps.
fn read_disc_at_once(r: &mut Reader, tracks: &mut Vec<Declared>, is_wide: bool) -> Result<()> {
    r.u32("size_copy")?;
    r.text("catalogue_number", 14)?;
    r.u16("unknown_disc_type")?;
    r.tuple::<u8, _>("tracks", ["first", "last"])?;
    read_entries(r, tracks, |r| {
        r.text("isrc", 12)?;
        let stride = usize::from(r.u16("sector_size")?);
        if !STRIDES.contains(&stride) {
            return Err(Error::unsupported(
                "nero.sector_size",
                format!("sectors of {stride} bytes cannot be read"),
            ));
        }
        let is_audio = AUDIO_MODES.contains(&r.u8("mode")?);
        r.skip("unknown", 3)?;
        let pregap = read_offset(r, "pregap_offset", is_wide)?;
        let (start, end) = (read_offset(r, "start_offset", is_wide)?, read_offset(r, "end_offset", is_wide)?);
        if !(pregap..=end).contains(&start) {
            return Err(r.damaged("nero.track.order", "the track ends before it starts"));
        }
        let stored_pregap = ((start - pregap) / stride as u64) as usize;
        let stored = r.layer().span(pregap, end - pregap);
        Ok(Declared { number: 0, stored, stride, is_audio, stored_pregap, gap: 0 })
    })
}

/// Such a track follows a gap of two seconds, which is not stored.
fn read_track_at_once(r: &mut Reader, is_wide: bool) -> Result<Declared> {
    let (start, len) = (read_offset(r, "offset", is_wide)?, read_offset(r, "size", is_wide)?);
    r.skip("padding", 3)?;
    let mode = r.u8("mode")?;
    let stride = match mode {
        0x00 | 0x02 => FORM_1_BYTES,
        0x03 => Layout::Headerless.stride(),
        0x05..=0x07 => RAW_BYTES,
        0x0F..=0x11 => FRAME_BYTES,
        _ => {
            return Err(Error::unsupported(
                "nero.track.mode",
                format!("tracks of mode {mode} cannot be read"),
            ));
        }
    };
    r.u32("first_block")?;
    r.skip("unknown", if is_wide { 8 } else { 4 })?;
    let (stored, is_audio) = (r.layer().span(start, len), AUDIO_MODES.contains(&mode));
    Ok(Declared { number: 0, stored, stride, is_audio, stored_pregap: 0, gap: LEAD_IN })
}
