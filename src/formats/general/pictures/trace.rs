//! From a pixel of a picture file to its bytes, and back.

use std::ops::Range;

use glam::UVec2;

use crate::asset::{Origin, Provenance, Traced};
use crate::bytes::{Ranges, Span, Trail};

/// Pixels that a library decodes from one block, without saying which bytes make which.
pub struct Block {
    pub data: Span,
    pub count: u64,
}

impl Provenance for Block {
    fn origin(&self, element: usize) -> Option<Origin> {
        let origin = || Origin::new(self.data.clone()).value("traced", "to the whole compressed block");
        ((element as u64) < self.count && self.data.len > 0).then(origin)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let is_touched = selected.seen_from(&self.data.layer).overlaps(self.data.range());
        (0..if is_touched { self.count } else { 0 }).into()
    }
}

/// Some pixels of one row that are stored together. Offsets count from the start of the pixel data.
#[derive(Clone)]
pub struct Run {
    /// As stored, before the picture is turned the right way up.
    pub row: u64,
    pub columns: Range<u64>,
    /// From one pixel's column to the next's.
    pub step: u64,
    /// Bytes that say how to read the pixels: a count, a filter.
    pub code: Range<u64>,
    pub start: u64,
    /// Whether one stored value stands for all of them.
    pub is_repeat: bool,
}

impl Run {
    pub fn plain(row: u64, columns: Range<u64>, start: u64) -> Self {
        Self { row, columns, step: 1, code: start..start, start, is_repeat: false }
    }

    fn count(&self) -> u64 {
        self.columns.end.saturating_sub(self.columns.start).div_ceil(self.step)
    }

    /// Which bits hold its pixel `index`. Pixels of less than a byte repeat in turns.
    fn bits_of(&self, index: u64, bits: u64) -> Range<u64> {
        let first = self.start * 8 + if self.is_repeat { index * bits % bits.max(8) } else { index * bits };
        first..first + bits
    }
}

fn bytes_of(bits: &Range<u64>) -> Range<u64> {
    bits.start / 8..bits.end.div_ceil(8)
}

pub type Replay = Box<dyn Fn(&Span, &mut dyn FnMut(Run)) + Send + Sync>;

/// Rows of `stride` bytes.
pub fn rows(size: UVec2, stride: u64) -> Replay {
    Box::new(move |_, visit| {
        (0..size.y.into()).for_each(|row| visit(Run::plain(row, 0..size.x.into(), row * stride)));
    })
}

/// Pixels whose bytes are found by going through the runs that they are stored in.
pub struct Runs {
    pub data: Span,
    pub size: UVec2,
    pub bits: u64,
    pub is_bottom_up: bool,
    pub is_right_to_left: bool,
    /// Where the stored values are indices: the palette's entries, and the index of the first.
    pub palette: Option<(Traced, u64)>,
    pub replay: Replay,
}

impl Runs {
    /// Between the stored column and row and the shown ones, either way.
    fn flip(&self, column: u64, row: u64) -> Option<(u64, u64)> {
        let flip = |is_flipped, at: u64, len: u32| {
            let mirrored = u64::from(len).checked_sub(at + 1)?;
            Some(if is_flipped { mirrored } else { at })
        };
        Some((flip(self.is_right_to_left, column, self.size.x)?, flip(self.is_bottom_up, row, self.size.y)?))
    }

    fn in_layer(&self, range: &Range<u64>) -> Range<u64> {
        self.data.start + range.start..self.data.start + range.end
    }

    fn with_palette_entry(&self, origin: Origin, bits: &Range<u64>) -> Origin {
        let Some((entries, first)) = &self.palette else { return origin };
        let Ok(stored) = origin.focus.read() else { return origin };
        let whole = stored.iter().rev().fold(0, |value, byte| value << 8 | u64::from(*byte));
        let index = (whole >> (bits.end.next_multiple_of(8) - bits.end)) & ((1 << self.bits.min(32)) - 1);
        let origin = origin.value("index", index);
        match index.checked_sub(*first).and_then(|at| entries.origin(at as usize)) {
            Some(entry) => origin.also("palette entry", entry.focus),
            None => origin,
        }
    }
}

impl Provenance for Runs {
    fn origin(&self, element: usize) -> Option<Origin> {
        let width = u64::from(self.size.x);
        let (column, row) = self.flip((element as u64).checked_rem(width)?, element as u64 / width)?;
        let mut found = None;
        (self.replay)(&self.data, &mut |run| {
            if run.row == row
                && run.columns.contains(&column)
                && (column - run.columns.start).is_multiple_of(run.step)
            {
                found = Some(run);
            }
        });
        let run = found?;
        let bits = run.bits_of((column - run.columns.start) / run.step, self.bits);
        let bytes = bytes_of(&bits);
        let focus =
            Some(self.data.sub(bytes.start, bytes.end - bytes.start)).filter(|it| self.data.contains(it))?;
        let origin = Origin::new(focus).and(self.in_layer(&run.code));
        Some(self.with_palette_entry(origin, &bits))
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let selected = selected.seen_from(&self.data.layer);
        let is_selected = |range: &Range<u64>| selected.overlaps(self.in_layer(range));
        let mut pixels: Vec<Range<u64>> = Vec::new();
        let mut visit = |run: Run| {
            let is_all = is_selected(&run.code);
            if !is_all && !is_selected(&(run.start..run.start + (run.count() * self.bits).div_ceil(8))) {
                return;
            }
            let touched =
                (0..run.count()).filter(|it| is_all || is_selected(&bytes_of(&run.bits_of(*it, self.bits))));
            for (x, y) in touched.filter_map(|index| self.flip(run.columns.start + index * run.step, run.row))
            {
                let pixel = y * u64::from(self.size.x) + x;
                match pixels.last_mut() {
                    Some(last) if last.end == pixel => last.end += 1,
                    Some(last) if last.start == pixel + 1 => last.start -= 1,
                    _ => pixels.push(pixel..pixel + 1),
                }
            }
        };
        if is_selected(&(0..self.data.len)) {
            (self.replay)(&self.data, &mut visit);
        }
        pixels.into_iter().collect()
    }
}
