//! Files that hold nothing but sectors: a disc without its cue sheet, or one real-time file.

use super::{Declared, FRAME_BYTES, Image, SEARCH_BYTES, data_sectors, first_sync, origin_of, riff_chunk};
use crate::bytes::{Reader, Result, Span};
use crate::formats::Candidate;
use crate::formats::platforms::cd::sector::{FORM_1_BYTES, Layout, RAW_BYTES, SYNC};
use crate::formats::platforms::cd::sectors::Sectors;

pub enum Found {
    Disc { stride: usize },
    RealTimeFile(Sectors),
}

pub fn find(candidate: &Candidate) -> Option<Found> {
    let (head, all) = (candidate.head, candidate.bytes.all());
    if head.starts_with(b"RIFF") && head.get(8..12) == Some(b"CDXA") {
        return data_sectors(&riff_chunk(candidate.bytes, b"data").ok()?, RAW_BYTES)
            .ok()
            .map(Found::RealTimeFile);
    }
    let is_blank = head.iter().all(|byte| *byte == head[0]);
    if (is_blank || memchr::memmem::find(head, &SYNC).is_some())
        && let Some(found) = find_raw(&all)
    {
        return Some(found);
    }
    let is_disc = |layout: Layout| {
        origin_of(&Sectors::new(&all, layout)).map(|_| Found::Disc { stride: layout.stride() })
    };
    let may_be_cooked =
        is_blank || all.len.is_multiple_of(FORM_1_BYTES as u64) || candidate.extension() == "ISO";
    let headerless = || {
        let sectors = Sectors::new(&all, Layout::Headerless);
        is_disc(sectors.layout).or_else(|| has_subheaders(&sectors).then_some(Found::RealTimeFile(sectors)))
    };
    let repeats = head.len() >= 8 && head[..4] == head[4..8];
    repeats.then(headerless).flatten().or_else(|| may_be_cooked.then(|| is_disc(Layout::Cooked))?)
}

fn find_raw(all: &Span) -> Option<Found> {
    let head = all.layer.head(SEARCH_BYTES).ok()?;
    let synced = [RAW_BYTES, FRAME_BYTES].into_iter().find_map(|it| Some((it, first_sync(&head, it)?)));
    // A pregap that was filled with zeros has no sync pattern, but the label still lies after it.
    let stride = synced.map_or(RAW_BYTES, |(stride, _)| stride);
    let sectors = data_sectors(all, stride).ok()?;
    if origin_of(&sectors).is_some() {
        return Some(Found::Disc { stride });
    }
    let is_file =
        synced.is_some_and(|(_, first)| first.is_multiple_of(stride)) && sectors.layout == Layout::Raw;
    is_file.then_some(Found::RealTimeFile(sectors))
}

/// Whether most of the first sectors start with a subheader, twice.
///
/// So does any pattern that repeats, such as the empty lines of a run-length picture. Those do not count.
fn has_subheaders(sectors: &Sectors) -> bool {
    let is_telling = |index: &usize| {
        sectors.subheader(*index).is_some_and(|it| {
            let stored = [it.file, it.channel, it.submode, it.coding];
            let is_pattern =
                stored[..2] == stored[2..] || sectors.peek(*index, 4).is_some_and(|next| next == stored[..]);
            it.is_valid() && it.submode >= 8 && it.submode != it.channel && !is_pattern
        })
    };
    let count = sectors.len().min(16);
    2 * (0..count).filter(is_telling).count() > count
}

pub fn read(r: &mut Reader, stored: Span, stride: usize) -> Result<Image> {
    let mut image = Image::default();
    image.push(r, Declared { number: 1, stored, stride, is_audio: false, stored_pregap: 0, gap: 0 })?;
    Ok(image)
}
