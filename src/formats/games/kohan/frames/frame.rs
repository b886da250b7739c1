//! The pixels of a run-coded frame, and the bytes behind each.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use glam::UVec2;

use super::rows::rows;
use super::runs::{Ink, OPAQUE, Run, RunType};
use crate::asset::{Origin, Picture, Provenance, Rgba};
use crate::bytes::{Bytes, Ranges, Result, Span, Trail, limits};
use crate::codec::rgb565::rgb565;
use crate::formats::games::kohan::frames::colour::{BLOCK_PIXELS, CLEAR, Style};

pub struct RunFrame {
    /// The rows, and where they lie.
    pub bytes: Bytes,
    pub span: Span,
    pub size: UVec2,
    pub style: Arc<Style>,
}

impl RunFrame {
    pub fn picture(self: &Arc<Self>) -> Result<Picture> {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        limits::PICTURE_PIXELS.check(width as u64 * height as u64)?;
        let mut pixels = Vec::with_capacity(width * height);
        let mut line =
            Line { plain: vec![[0; 2]; width + BLOCK_PIXELS], pixels: vec![CLEAR; width + BLOCK_PIXELS] };
        for (y, row) in rows(&self.bytes).take(height).enumerate() {
            let made = line.paint(&self.style, &self.bytes[row.runs.start..], row.runs.len());
            let lead = row.lead.min(width);
            pixels.resize(y * width + lead, CLEAR);
            pixels.extend_from_slice(&line.pixels[..made.min(width - lead)]);
        }
        pixels.resize(width * height, CLEAR);
        Ok(Picture { size: self.size, pixels: pixels.into(), source: self.clone() })
    }

    /// The file's bytes at `range`, which counts from `base` in the frame.
    fn locate(&self, base: usize, range: Range<usize>) -> Span {
        self.span.sub((base + range.start) as u64, range.len() as u64)
    }

    fn palette_entry(&self, ink: Ink) -> Option<Span> {
        let (Ink::Colour { stored, .. }, Some(palette)) = (ink, &self.style.palette) else { return None };
        (usize::from(stored) < palette.len()).then(|| palette.span_of(stored.into()))
    }

    fn origin_in_run(&self, base: usize, run: &Run, index: usize) -> Origin {
        let focus = self.locate(base, run.colour_bytes(index));
        let origin = Origin::new(focus).and(self.locate(base, run.common_bytes()).range());
        let ink = run.ink(index);
        let (mut origin, alpha) = match ink {
            Ink::Clear => (origin.value("pixel", "transparent"), OPAQUE),
            Ink::Shadow(alpha) => (origin.value("shadow alpha", format!("{alpha} of 255")), OPAQUE),
            Ink::Player { shade, alpha } => (origin.value("player shade", shade), alpha),
            Ink::Colour { stored, alpha } if self.style.palette.is_some() => {
                (origin.value("palette index", stored), alpha)
            }
            Ink::Colour { stored, alpha } => (origin.value("RGB565", format!("{stored:#06X}")), alpha),
        };
        if alpha != OPAQUE {
            origin = origin.value("alpha", format!("{alpha} of {OPAQUE}"));
        }
        origin.also.extend(self.palette_entry(ink).map(|entry| ("palette entry", entry.into())));
        origin.value("run", run.run_type.name())
    }
}

/// One row, with room for a whole block after its last pixel.
struct Line {
    /// The colours of plain runs, which are converted many at a time.
    plain: Vec<[u8; 2]>,
    pixels: Vec<Rgba>,
}

impl Line {
    /// Paints the runs in the first `len` bytes of `stored`, and gives how many pixels they make.
    fn paint(&mut self, style: &Style, stored: &[u8], len: usize) -> usize {
        let (mut painted, mut made) = (0, 0);
        for run in style.opcodes.runs(&stored[..len]) {
            let Some(plain) = self.plain.get_mut(run.x..).and_then(<[_]>::first_chunk_mut) else { break };
            made = run.x + run.pixels;
            if style.is_plain(&run)
                && let Some(literal) = stored[run.at + 1..].as_chunks().0.first_chunk::<BLOCK_PIXELS>()
            {
                // Fills and literals alternate too freely for a branch.
                let fill = [literal[0]; BLOCK_PIXELS];
                *plain = *select_unpredictable(run.run_type == RunType::Fill, &fill, literal);
            } else {
                self.convert(painted..run.x);
                self.pixels[run.x..].first_chunk_mut().into_iter().for_each(|it| style.paint(&run, it));
                painted = made;
            }
        }
        self.convert(painted..made);
        made
    }

    fn convert(&mut self, columns: Range<usize>) {
        for (pixel, stored) in self.pixels[columns.clone()].iter_mut().zip(&self.plain[columns]) {
            *pixel = rgb565(u16::from_le_bytes(*stored));
        }
    }
}

impl Provenance for RunFrame {
    fn origin(&self, element: usize) -> Option<Origin> {
        let (x, y) = (element % self.size.x as usize, element / self.size.x as usize);
        let row = rows(&self.bytes).nth(y)?;
        let outside = |bytes, place| Origin::new(self.locate(0, bytes)).value("pixel", place);
        let origin = match x.checked_sub(row.lead) {
            None => outside(row.lead_bytes, "before the first run"),
            Some(x) => {
                let mut runs = self.style.opcodes.runs(&self.bytes[row.runs.clone()]);
                match runs.find(|run| x < run.x + run.pixels) {
                    Some(run) => self.origin_in_run(row.runs.start + run.at, &run, x - run.x),
                    None => outside(row.row_bytes, "after the last run"),
                }
            }
        };
        Some(origin.value("row", y))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let selected = selected.seen_from(&self.span.layer);
        let is_selected = |base: usize, range: Range<usize>| {
            let start = self.span.start + (base + range.start) as u64;
            selected.overlaps(start..start + range.len() as u64)
        };
        let has_colours = self.style.palette.as_ref().is_some_and(|it| selected.overlaps(it.span.range()));
        let width = self.size.x as usize;
        let mut found = Vec::new();
        for (y, row) in rows(&self.bytes).enumerate() {
            if !has_colours && !is_selected(0, row.row_bytes.start..row.runs.end) {
                continue;
            }
            let pixel = |x: usize| (y * width + x.min(width)) as u64;
            let mut runs = self.style.opcodes.runs(&self.bytes[row.runs.clone()]);
            for run in &mut runs {
                let base = row.runs.start + run.at;
                let is_touched = |index: &usize| {
                    is_selected(base, run.common_bytes())
                        || is_selected(base, run.colour_bytes(*index))
                        || self.palette_entry(run.ink(*index)).is_some_and(|it| selected.overlaps(it.range()))
                };
                let columns = (0..run.pixels).filter(is_touched).map(|index| row.lead + run.x + index);
                found.extend(columns.map(|x| pixel(x)..pixel(x + 1)));
            }
            if is_selected(0, row.lead_bytes) {
                found.push(pixel(0)..pixel(row.lead));
            }
            if is_selected(0, row.row_bytes) {
                found.push(pixel(row.lead + runs.x)..pixel(width));
            }
        }
        found.into_iter().collect()
    }
}
