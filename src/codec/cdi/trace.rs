//! From a pixel of a [`Bitmap`] to its bytes, and back.

use std::ops::Range;

use super::{Bitmap, Coding, dyuv};
use crate::asset::{Origin, Provenance};
use crate::bytes::{Ranges, Span, Trail};

impl Bitmap {
    /// The bytes that decide a pixel of a coding without runs: its own, then any others.
    fn bytes_of(&self, pixel: usize) -> [Range<usize>; 2] {
        let (x, line) = (pixel % self.width(), pixel / self.width() * self.line_bytes);
        let byte = |offset: usize| line + offset..line + offset + 1;
        match self.coding {
            Coding::Dyuv => [byte(x), line..line + (x | 1) + 1],
            Coding::Rgb555 => [byte(x), byte(self.lower_start() + x)],
            Coding::Rgb888 => [line + 3 * x..line + 3 * x + 3, 0..0],
            _ => [byte(x / self.coding.unit_pixels()), 0..0],
        }
    }

    fn span_of(&self, bytes: &Range<usize>) -> Span {
        self.pixels.sub(bytes.start as u64, bytes.len() as u64)
    }

    fn with_index(&self, origin: Origin, index: u8) -> Origin {
        let origin = origin.value("coding", self.coding).value("index", index);
        match self.palette.as_ref().and_then(|palette| palette.source.origin(index.into())) {
            Some(entry) => origin.also("palette entry", entry.bytes),
            None => origin,
        }
    }

    fn pixel_count(&self) -> usize {
        self.width() * self.height()
    }

    fn pixels_of_bytes(&self, selected: &Ranges) -> Vec<Range<usize>> {
        let is_selected = |bytes: &Range<usize>| selected.overlaps(self.span_of(bytes).range());
        if !selected.overlaps(self.pixels.range()) {
            Vec::new()
        } else if self.coding.is_run_length() {
            let stored = self.pixels.read().unwrap_or_default();
            self.runs(&stored)
                .filter(|(code, _)| is_selected(&code.bytes))
                .map(|(_, pixels)| pixels)
                .collect()
        } else {
            let is_touched = |pixel: &usize| {
                let bytes = self.bytes_of(*pixel);
                bytes.iter().all(|it| it.end as u64 <= self.pixels.len) && bytes.iter().any(is_selected)
            };
            (0..self.pixel_count()).filter(is_touched).map(|pixel| pixel..pixel + 1).collect()
        }
    }
}

impl Provenance for Bitmap {
    fn origin(&self, pixel: usize) -> Option<Origin> {
        let stored = (pixel < self.pixel_count()).then(|| self.pixels.read())?.ok()?;
        let (x, y) = (pixel % self.width(), pixel / self.width());
        if self.coding.is_run_length() {
            let (code, _) = self.runs(&stored).find(|(_, pixels)| pixels.contains(&pixel))?;
            let run = code.count.map_or("to the end of the line".to_owned(), |count| count.to_string());
            let origin = Origin::new(self.span_of(&code.bytes));
            return Some(self.with_index(origin, self.coding.index(code.value, x)).value("run", run));
        }
        let [own, other] = self.bytes_of(pixel);
        let origin = Origin::new(self.span_of(&own)).and(self.span_of(&other).range());
        let (own, other) = (stored.get(own)?, stored.get(other)?);
        Some(match self.coding {
            Coding::Dyuv => {
                let [luma, u, v] = dyuv::line(other, self.line_starts().ok()?(y)).nth(x)?;
                let origin = origin.value("YUV", format!("{luma}, {u}, {v}"));
                self.start_of(y).into_iter().fold(origin, |origin, start| origin.also("line start", start))
            }
            Coding::Rgb555 => origin.value("RGB555", format!("0x{:02X}{:02X}", own[0], other[0])),
            Coding::Rgb888 => origin.value("RGB888", hex::encode_upper(own)),
            _ => self.with_index(origin, self.coding.index(own[0], x)),
        })
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let mut pixels = self.pixels_of_bytes(&selected.seen_from(&self.pixels.layer));
        let palette = self.palette.as_ref().filter(|_| self.coding.colour_count().is_some());
        if let Some(entries) = palette.map(|it| it.source.elements(selected)).filter(|it| !it.is_empty()) {
            let indices = self.indices().unwrap_or_default().into_iter().enumerate();
            pixels.extend(indices.filter(|(_, it)| entries.contains((*it).into())).map(|(at, _)| at..at + 1));
        }
        if let Some(starts) = self.starts.as_ref().filter(|_| self.coding == Coding::Dyuv) {
            let selected = selected.seen_from(&starts.layer);
            let rows = (0..self.height())
                .filter(|y| self.start_of(*y).is_some_and(|it| selected.overlaps(it.range())));
            pixels.extend(rows.map(|y| y * self.width()..(y + 1) * self.width()));
        }
        pixels.into_iter().map(|range| range.start as u64..range.end as u64).collect()
    }
}
