//! A new picture in a run-coded frame. Pixels that look the same keep what is stored, so player colours and
//! shadows stay what they are.

use std::ops::Range;

use foldhash::HashSet;
use glam::{IVec2, UVec2};

use super::chunks::{CHUNK_HEADER_BYTES, Chunks};
use super::frames::colour::Style;
use super::frames::encode;
use super::frames::rows::rows;
use super::frames::runs::{Ink, SOFT_SHADOW_ALPHAS};
use super::header::{FRAME_ENTRY_BYTES, Header};
use crate::asset::{Area, NewPicture, Rgba};
use crate::bytes::{Endian, Error, Result, limits};
use crate::codec::rgb565::{narrow, to_rgb565};
use crate::formats::kit::rebuild::{Splices, fit_palette, set_u32};

const FORM_SIZE_AT: u64 = 4;
const PALETTE_OFFSET_AT: u64 = 0x38;
/// In an entry of the frame table, after the rectangle.
const OFFSET_AT: u64 = 8;
const MOST_COLOURS: usize = 256;

pub struct Repaint<'a> {
    pub file: &'a [u8],
    pub header: &'a Header,
    pub style: &'a Style,
}

/// A row of a frame as it is stored, and its pixels.
struct Line<'a> {
    stored: &'a [u8],
    inks: Vec<Ink>,
}

impl Repaint<'_> {
    /// The whole file. The frame's rectangle grows to hold whatever is painted outside it.
    pub fn with(&self, new: &NewPicture) -> Result<Vec<u8>> {
        let width = new.area.size.x as usize;
        let point_of =
            |pixel: usize| new.area.at + IVec2::new((pixel % width) as i32, (pixel / width) as i32);
        let old_area = self.area_of(new.frame);
        let painted = new.changes().map(|(pixel, _)| Area { at: point_of(pixel), size: UVec2::ONE });
        let Some(area) = painted.reduce(Area::union).map(|it| old_area.map_or(it, |old| old.union(it)))
        else {
            return Ok(self.file.to_vec());
        };
        limits::PICTURE_PIXELS.check(area.size.as_dvec2().element_product() as u64)?;
        let (old, old_at) =
            (self.lines(new.frame).collect::<Vec<_>>(), old_area.unwrap_or(area).at - area.at);
        let mut inks = vec![vec![Ink::Clear; area.size.x as usize]; area.size.y as usize];
        for (row, line) in inks[old_at.y as usize..].iter_mut().zip(&old) {
            row[old_at.x as usize..][..line.inks.len()].copy_from_slice(&line.inks);
        }
        let has_player = old.iter().flat_map(|line| &line.inks).any(|ink| matches!(ink, Ink::Player { .. }));
        let place = |pixel| (point_of(pixel) - area.at).as_uvec2();
        let mut changes: Vec<_> =
            new.changes().map(|(pixel, colour)| (place(pixel), self.ink_of(colour, has_player))).collect();
        changes.iter().for_each(|(at, _)| inks[at.y as usize][at.x as usize] = Ink::Clear);
        let mut splices = Splices::default();
        self.index_colours(new.frame, &inks, &mut changes, &mut splices)?;
        changes.iter().for_each(|(at, ink)| inks[at.y as usize][at.x as usize] = *ink);

        let mut payload = Vec::new();
        for (y, row) in (0..).zip(&inks) {
            match usize::try_from(y - old_at.y).ok().and_then(|y| old.get(y)).filter(|line| line.inks == *row)
            {
                Some(line) => payload.extend(line.stored),
                None => payload.extend(encode::row(row, if self.style.palette.is_some() { 1 } else { 2 })?),
            }
        }
        let place = self.place_of(new.frame);
        splices.add(place.clone(), chunk(b"FRAM", payload));
        self.rebuilt(&splices, new.frame, area, splices.start_of(&place) + CHUNK_HEADER_BYTES)
    }

    fn area_of(&self, frame: usize) -> Option<Area> {
        self.header.frames.get(frame).filter(|entry| entry.offset != 0)?.corners.area()
    }

    fn lines(&self, frame: usize) -> impl Iterator<Item = Line<'_>> {
        let size = self.area_of(frame).unwrap_or_default().size;
        let stored = self.file.get(self.header.frames[frame].offset as usize..).unwrap_or_default();
        rows(stored).take(size.y as usize).map(move |row| Line {
            stored: &stored[row.row_bytes.start..row.runs.end],
            inks: encode::inks(&stored[row.runs], row.lead, size.x as usize, &self.style.opcodes),
        })
    }

    /// With the colour as RGB565. A frame that has the player's colours gets them wherever they are painted.
    fn ink_of(&self, colour @ [red, green, blue, opacity]: Rgba, has_player: bool) -> Ink {
        let (alpha, opaque) = (narrow(opacity, 5) as u8, [red, green, blue, u8::MAX]);
        // Shade 0 can look like shade 1, and other tools cannot read it.
        match self.style.shades.iter().rposition(|shade| has_player && *shade == opaque) {
            _ if alpha == 0 => Ink::Clear,
            _ if [red, green, blue] == [0; 3] && SOFT_SHADOW_ALPHAS.contains(&opacity) => {
                Ink::Shadow(opacity)
            }
            Some(shade) => Ink::Player { shade: shade as u8, alpha },
            None => Ink::Colour { stored: to_rgb565(colour), alpha },
        }
    }

    /// At 8 bits, turns the new colours into indices. They may take entries that no pixel of any frame keeps.
    fn index_colours(
        &self,
        frame: usize,
        kept: &[Vec<Ink>],
        changes: &mut [(UVec2, Ink)],
        splices: &mut Splices,
    ) -> Result<()> {
        let Some(stored) = &self.style.palette else { return Ok(()) };
        let value = |ink: &Ink| if let Ink::Colour { stored, .. } = ink { Some(*stored) } else { None };
        let mut used: HashSet<usize> = kept.iter().flatten().filter_map(value).map(usize::from).collect();
        for line in
            (0..self.header.frames.len()).filter(|other| *other != frame).flat_map(|it| self.lines(it))
        {
            used.extend(line.inks.iter().filter_map(value).map(usize::from));
        }
        let old: Vec<u16> = stored.iter().copied().map(to_rgb565).collect();
        let mut palette = old.clone();
        let indices =
            fit_palette(&mut palette, MOST_COLOURS, &used, changes.iter().filter_map(|it| value(&it.1)))?;
        for (_, ink) in changes {
            if let Ink::Colour { stored, .. } = ink {
                *stored = indices[stored] as u16;
            }
        }
        let colours = palette.iter().flat_map(|colour| colour.to_le_bytes());
        if palette.len() == old.len() {
            splices.add(stored.span.range(), colours.collect());
        } else {
            let lacking =
                || Error::damaged("tgr.chunk.missing", "the palette cannot grow, since it is in no chunk");
            let place = self.chunk_around(b"PALT", stored.span.start - 2).ok_or_else(lacking)?;
            splices.add(
                place,
                chunk(b"PALT", (palette.len() as u16).to_le_bytes().into_iter().chain(colours).collect()),
            );
        }
        Ok(())
    }

    fn chunk_around(&self, tag: &[u8; 4], payload: u64) -> Option<Range<u64>> {
        let (start, chunk) = Chunks::walk(self.file).tagged(tag).find(|(start, _)| *start == payload)?;
        Some(start - CHUNK_HEADER_BYTES..start + chunk.size as u64)
    }

    /// The chunk that the frame has to itself; failing that, the place for a new one.
    fn place_of(&self, frame: usize) -> Range<u64> {
        let (entries, chunks) = (&self.header.frames, Chunks::walk(self.file));
        let offset = entries[frame].offset;
        let is_shared = entries.iter().filter(|entry| entry.offset == offset).count() > 1;
        let own = match chunks.tagged(b"FRAM").nth(frame) {
            Some((start, empty)) if offset == 0 && empty.size == 0 => Some(start),
            _ => (!is_shared).then_some(offset.into()),
        };
        own.and_then(|start| self.chunk_around(b"FRAM", start)).unwrap_or_else(|| {
            let before = entries[..=frame].iter().map(|entry| u64::from(entry.offset)).max().unwrap_or(0);
            let earlier = chunks
                .tagged(b"HEDR")
                .chain(chunks.tagged(b"PALT"))
                .chain(chunks.tagged(b"FRAM").filter(|it| it.0 <= before));
            let end = earlier
                .map(|(start, chunk)| start + chunk.size as u64)
                .max()
                .unwrap_or(self.file.len() as u64);
            end..end
        })
    }

    fn rebuilt(&self, splices: &Splices, frame: usize, area: Area, offset: u64) -> Result<Vec<u8>> {
        let (mut file, Header { frames, palette_offset, .. }) = (splices.apply(self.file)?, self.header);
        // An offset names a payload, and moves with the start of its chunk.
        let moved = |old: u32| match u64::from(old).checked_sub(CHUNK_HEADER_BYTES) {
            Some(chunk) => splices.moved(chunk) + CHUNK_HEADER_BYTES,
            None => old.into(),
        };
        set_u32(&mut file, PALETTE_OFFSET_AT, moved(*palette_offset), Endian::Little)?;
        for (index, entry) in frames.iter().enumerate() {
            let offset = if index == frame { offset } else { moved(entry.offset) };
            set_u32(&mut file, frames.span_of(index).start + OFFSET_AT, offset, Endian::Little)?;
        }
        let corners =
            [area.at, area.end() - 1].map(|corner| corner.to_array().map(|it| (it as u16).to_le_bytes()));
        let entry = frames.span.start as usize + frame * FRAME_ENTRY_BYTES;
        file[entry..][..OFFSET_AT as usize].copy_from_slice(corners.as_flattened().as_flattened());
        let size = u64::from(u32::from_be_bytes(file.as_chunks().0[1])) + file.len() as u64;
        set_u32(&mut file, FORM_SIZE_AT, size.saturating_sub(self.file.len() as u64), Endian::Big)?;
        Ok(file)
    }
}

fn chunk(tag: &[u8; 4], mut payload: Vec<u8>) -> Vec<u8> {
    payload.resize(payload.len().next_multiple_of(4), 0);
    [tag, &(payload.len() as u32).to_be_bytes(), &payload[..]].concat()
}
