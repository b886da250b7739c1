//! Image files of every kind, reduced to tracks of sectors.

pub mod bare;
pub mod chd;
mod clone_cd;
mod container;
mod copy;
mod cso;
mod cue;
mod ecm;
mod folder;
mod hunks;
mod nero;
pub mod parity;
mod sheet;
pub mod transforms;

use std::ops::Range;

pub use self::container::Container;
use self::transforms::{descrambled, without_subcode};
use super::sector::{FORM_1_BYTES, LEAD_IN, Layout, RAW_BYTES, SYNC, block_of};
use super::sectors::Sectors;
use super::standard::{LABEL_BLOCK, Standard};
use crate::bytes::{Bytes, Endian, Error, ErrorKind, Layer, Pieces, Reader, Result, Severity, Span};

/// A sector and the 96 subcode bytes that follow it.
const FRAME_BYTES: usize = 2448;
/// The sizes that a stored sector can have.
const STRIDES: [usize; 4] = [RAW_BYTES, FRAME_BYTES, 2336, FORM_1_BYTES];
const MOST_TRACKS: usize = 99;
/// How far into a track its first sync pattern is looked for.
const SEARCH_BYTES: u64 = 20 * FRAME_BYTES as u64;

#[derive(Clone)]
pub struct Track {
    pub number: u32,
    /// The logical block of its first stored sector.
    pub start: i64,
    pub sectors: Sectors,
    pub is_audio: bool,
    /// Stored sectors before the track proper.
    pub pregap: usize,
    /// False after a track of unknown length, which leaves `start` a lower bound.
    pub is_placed: bool,
}

impl Track {
    pub fn blocks(&self) -> Range<i64> {
        self.start..self.start + self.sectors.len() as i64
    }

    /// Its share of some blocks.
    pub fn part(&self, blocks: Range<i64>) -> Sectors {
        let index = |block: i64| (block - self.start).max(0) as usize;
        self.sectors.part(index(blocks.start)..index(blocks.end))
    }
}

/// A track as its container declares it.
#[derive(Clone)]
struct Declared {
    number: u32,
    stored: Span,
    stride: usize,
    is_audio: bool,
    stored_pregap: usize,
    /// Blocks before it that take no storage.
    gap: i64,
}

#[derive(Clone, Default)]
pub struct Image {
    pub tracks: Vec<Track>,
    /// The number and the bytes of each track as it was ripped, less any subcode.
    pub ripped: Vec<(u32, Span)>,
    /// Why a track is missing or short, if one is.
    pub loss: Option<Error>,
    declared: Vec<Declared>,
}

impl Image {
    /// The sectors of the data track that holds the first of `blocks`, as far as it goes.
    pub fn data(&self, blocks: Range<i64>) -> Option<Sectors> {
        let track = self.placed().find(|it| !it.is_audio && it.blocks().contains(&blocks.start))?;
        Some(track.part(blocks))
    }

    /// Whole sectors, through as many tracks as they span.
    pub fn audio(&self, name: &str, blocks: Range<i64>) -> Layer {
        let mut pieces = Pieces::default();
        for track in self.placed().filter(|track| track.sectors.layout.stride() == RAW_BYTES) {
            pieces.push(&track.part(blocks.clone()).span);
        }
        pieces.into_layer(name)
    }

    fn placed(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.is_placed)
    }

    /// Reports a track that cannot be read. The tracks after it still open.
    fn lose(&mut self, r: &mut Reader, error: Error) {
        r.recover::<()>(Err(error.clone()));
        self.loss.get_or_insert(error);
    }

    fn push(&mut self, r: &mut Reader, declared: Declared) -> Result<()> {
        self.declared.push(declared.clone());
        let Declared { number, stored, stride, is_audio, stored_pregap: pregap, gap } = declared;
        let as_audio = || audio_sectors(&stored, stride);
        let rest = stored.after(stored.len - stored.len % stride as u64);
        if rest.len > 0 && !is_audio && rest.len != shift_of(&head_of(&stored)?, stride) as u64 {
            let cut = format!("the image is cut off {} bytes into a sector of track {number}", rest.len);
            r.report("cd.partial_sector", Severity::Error, Some(rest), cut);
        }
        self.ripped
            .push((number, if stride == FRAME_BYTES { without_subcode(&stored) } else { stored.clone() }));
        let is_placed = self.loss.is_none();
        if let Some(last) = self.tracks.last() {
            let sectors = if is_audio { as_audio() } else { data_sectors(&stored, stride)? };
            // Data sectors know their own address, even where a sheet leaves out a gap.
            let addressed = address_of(&sectors).filter(|block| !is_audio && *block >= last.blocks().end);
            let (start, is_placed) =
                addressed.map_or((last.blocks().end + gap, is_placed), |block| (block, true));
            self.tracks.push(Track { number, start, sectors, is_audio, pregap, is_placed });
            return Ok(());
        }
        // A CD-i Ready disc hides its volume in the pregap of an audio track.
        let sectors = data_sectors(&stored, stride)?;
        let (origin, count) = (origin_of(&sectors), sectors.len());
        let (start, is_placed) = origin.map_or((0, is_placed), |block| (block, true));
        let track = Track { number, start, sectors, is_audio: false, pregap: 0, is_placed };
        match (is_audio, origin) {
            (true, None) => self.tracks.push(Track { sectors: as_audio(), is_audio, pregap, ..track }),
            (true, Some(start)) if (1..count).contains(&pregap) => {
                let (data, audio) = (track.sectors.part(0..pregap), as_audio().part(pregap..usize::MAX));
                self.tracks.push(Track { sectors: data, ..track });
                self.tracks.push(Track { start: start + pregap as i64, sectors: audio, is_audio, ..track });
            }
            _ => self.tracks.push(track),
        }
        Ok(())
    }
}

fn audio_sectors(stored: &Span, stride: usize) -> Sectors {
    Sectors::new(&if stride == FRAME_BYTES { without_subcode(stored) } else { stored.clone() }, Layout::Raw)
}

/// Data sectors that are stored `stride` bytes apart, with whatever the rip did to them undone.
fn data_sectors(stored: &Span, stride: usize) -> Result<Sectors> {
    let plain = [Layout::Cooked, Layout::Headerless].into_iter().find(|layout| layout.stride() == stride);
    if let Some(layout) = plain {
        return Ok(Sectors::new(stored, layout));
    }
    let head = head_of(stored)?;
    let shift = shift_of(&head, stride);
    let modes: Vec<u8> = head[shift..]
        .chunks(stride)
        .filter(|it| it.starts_with(&SYNC))
        .filter_map(|it| it.get(15).copied())
        .collect();
    let mut span = audio_sectors(&stored.after(shift as u64), stride).span;
    if modes.iter().copied().any(transforms::is_scrambled_mode) {
        span = descrambled(&span);
    }
    let is_mode_1 = 2 * modes.iter().filter(|mode| *mode & 3 == 1).count() > modes.len();
    Ok(Sectors::new(&span, if is_mode_1 { Layout::Mode1 } else { Layout::Raw }))
}

/// What cannot be decompressed reads as zeros here, or it would cost the whole track. The census reports it.
fn head_of(stored: &Span) -> Result<Bytes> {
    let head = stored.sub(0, SEARCH_BYTES.min(stored.len));
    match head.read() {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            let or_zeros = |part: Span| part.read().map_or_else(|_| vec![0; part.len as usize], Vec::from);
            Ok(head.blocks(RAW_BYTES as u64).flat_map(or_zeros).collect())
        }
        read => read,
    }
}

fn has_label(stored: &Span, stride: usize) -> bool {
    data_sectors(stored, stride).is_ok_and(|sectors| origin_of(&sectors).is_some())
}

/// The size that the sectors of a data track show themselves to have; failing that, the declared one.
fn actual_stride(stored: &Span, declared: usize) -> usize {
    let head = head_of(stored).unwrap_or_default();
    let is_synced = |stride: &usize| *stride >= RAW_BYTES && first_sync(&head, *stride) == Some(0);
    let mut strides = [declared].into_iter().chain(STRIDES);
    strides
        .clone()
        .find(|stride| has_label(stored, *stride))
        .or_else(|| strides.find(is_synced))
        .unwrap_or(declared)
}

/// Data that was ripped as audio can start a few samples late.
fn shift_of(head: &[u8], stride: usize) -> usize {
    first_sync(head, stride).unwrap_or(0) % stride
}

/// The first sync pattern that another follows at `stride`, or that starts the only sector.
fn first_sync(head: &[u8], stride: usize) -> Option<usize> {
    let repeats = |at: &usize| head.get(at + stride..).is_some_and(|next| next.starts_with(&SYNC));
    memchr::memmem::find_iter(head, &SYNC).find(|at| repeats(at) || (*at, head.len()) == (0, stride))
}

/// The logical block that the header of the first sector names.
fn address_of(sectors: &Sectors) -> Option<i64> {
    let stored = sectors.sector(0).read().ok()?;
    stored.strip_prefix(&SYNC)?.first_chunk().copied().map(block_of)
}

/// The logical block of the first sector, if these are a disc: that is, if a label lies where it should.
fn origin_of(sectors: &Sectors) -> Option<i64> {
    address_of(sectors).into_iter().chain([0, -LEAD_IN]).find(|origin| {
        let label = usize::try_from(LABEL_BLOCK - origin).ok().and_then(|index| sectors.peek(index, 8));
        label.is_some_and(|label| Standard::of(&label).is_some())
    })
}

/// The body of a chunk of a RIFF file.
fn riff_chunk(file: &Layer, wanted: &[u8; 4]) -> Result<Span> {
    const MOST_CHUNKS: usize = 64;
    let mut at = 12;
    for _ in 0..MOST_CHUNKS {
        let Ok((tag, size)) = Reader::quietly(&file.span(at, 8), |r| {
            r.set_endian(Endian::Little);
            Ok((r.tag("tag")?, u64::from(r.u32("size")?)))
        }) else {
            break;
        };
        if tag == *wanted {
            return Ok(file.span(at + 8, size).clipped());
        }
        at += 8 + size.next_multiple_of(2);
    }
    let message = format!("{} has no {} chunk", file.name(), wanted.trim_ascii().escape_ascii());
    Err(Error::damaged("riff.chunk.missing", message).at(file.span(0, 12).clipped()))
}
