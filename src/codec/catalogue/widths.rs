//! Finding a picture's width from its pixels alone.

use super::pixels::PixelFormat;
use super::start_of;
use crate::asset::{Picture, Rgba};
use crate::bytes::{Result, Span};
use crate::codec::cdi::palette::grey;
use crate::codec::cdi::{Coding, run_length};
use crate::jobs::Progress;

const NARROWEST: u32 = 8;
const WIDEST: u32 = 1024;
/// Every width is tried on a few samples, and the best of them on much more. In a few rows, one diagonal
/// line makes the width beside the right one look better.
const SAMPLES: u64 = 4;
const SAMPLE_PIXELS: u32 = 3072;
const FINALISTS: usize = 16;
const FINAL_PIXELS: u32 = 1 << 18;
/// How far a score has to lie below the median.
const STANDS_OUT: f64 = 0.8;
/// Artists' tools and hardware both like multiples of eight, which so win a near tie.
const ROUND_WIDTH: f64 = 0.97;
const SUGGESTIONS: usize = 4;

impl PixelFormat {
    /// The widths at which rows are most like their neighbours, best first. None may stand out.
    pub fn suggest_widths(self, span: &Span, progress: &Progress) -> Result<Vec<u32>> {
        let span = start_of(span);
        if let Self::Cdi(coding) = self
            && coding.is_run_length()
        {
            return Ok(fitting_widths(&span.read()?, if coding == Coding::Rl3 { 2 } else { 1 }));
        }
        let step = if self.row_bytes(1) == self.row_bytes(2) { self.tile().x.max(2) } else { 1 };
        let ranked = |widths: &[u32], samples: u64, pixels: u32| {
            progress.expect(widths.len() as u64);
            let mut scores = Vec::new();
            for width in widths {
                progress.check()?;
                progress.advance(1);
                scores.extend(self.roughness(&span, *width, samples, pixels)?.map(|score| (score, *width)));
            }
            scores.sort_by(|left, right| left.0.total_cmp(&right.0));
            Ok::<_, crate::bytes::Error>(scores)
        };
        let all =
            ranked(&(NARROWEST..=WIDEST).step_by(step as usize).collect::<Vec<_>>(), SAMPLES, SAMPLE_PIXELS)?;
        let median = all.get(all.len() / 2).map_or(0.0, |(score, _)| *score);
        let best = all.iter().take(FINALISTS).filter(|(score, _)| *score < STANDS_OUT * median);
        let mut finalists: Vec<u32> = best
            .flat_map(|(_, width)| [(width / 2).next_multiple_of(step), width - step, *width, width + step])
            .collect();
        finalists.sort_unstable();
        finalists.dedup();
        finalists.retain(|width| *width >= NARROWEST);
        Ok(ranked(&finalists, 1, FINAL_PIXELS)?
            .into_iter()
            .take(SUGGESTIONS)
            .map(|(_, width)| width)
            .collect())
    }

    /// How much the first row of each band of tiles differs from the rows above, for how much pixels differ at all.
    fn roughness(self, span: &Span, width: u32, samples: u64, pixels: u32) -> Result<Option<f64>> {
        let (band, palette) = (self.tile().y, self.colour_count().map(grey));
        if self.height_of(span, width)? < (4 * band).into() {
            return Ok(None);
        }
        // Only rows of one length can be sampled further in.
        let row_bytes = self.row_bytes(width).filter(|_| self != Self::Cdi(Coding::Rgb555));
        let span = span.sub(0, span.len - row_bytes.map_or(0, |bytes| span.len % bytes));
        let (mut vertical, mut at_large) = (1, 1);
        for sample in 0..row_bytes.map_or(1, |_| samples) {
            let start = row_bytes.map_or(0, |bytes| span.len / bytes * sample / samples * bytes);
            let picture =
                self.picture(&span.after(start), width, (pixels / width).max(4 * band), palette.as_ref())?;
            let (above, anywhere) = differences(&picture, band as usize);
            (vertical, at_large) = (vertical + above, at_large + anywhere);
        }
        Ok(Some(vertical as f64 / at_large as f64 * if width.is_multiple_of(8) { ROUND_WIDTH } else { 1.0 }))
    }
}

/// Dithering makes a pixel unlike the one above it and like the one beside that. So pairs of pixels are
/// compared, and with two rows above.
fn differences(picture: &Picture, band: usize) -> (u64, u64) {
    let brightness = |[red, green, blue, _]: Rgba| u32::from(red) + u32::from(green) + u32::from(blue);
    let pairs: Vec<u32> =
        picture.pixels.array_windows().map(|[left, right]| brightness(*left) + brightness(*right)).collect();
    let (width, mut above, mut anywhere) = (picture.size.x as usize, 0, 0);
    for start in (band.max(2) * width..pairs.len()).step_by(band * width) {
        for pair in start..pairs.len().min(start + width) {
            above += u64::from(
                pairs[pair].abs_diff(pairs[pair - width]) + pairs[pair].abs_diff(pairs[pair - 2 * width]),
            );
            // A large prime scatters the pixels that it is compared with.
            anywhere += u64::from(pairs[pair].abs_diff(pairs[pair * 7919 % pairs.len()]));
        }
    }
    (above, anywhere)
}

/// A run-length line ends in a code for "the rest", so any width that holds the longest will do.
fn fitting_widths(stored: &[u8], pixels_per_unit: u32) -> Vec<u32> {
    const SCREEN: [u32; 2] = [384, 240];
    let lines: Vec<_> =
        run_length::lines(stored).filter(|line| line.is_closed && line.is_good(WIDEST as usize)).collect();
    let Some(longest) = lines.iter().map(|line| line.explicit as u32).max() else { return Vec::new() };
    let mut widths = vec![(longest + 2).next_multiple_of(4)];
    if widths[0] < SCREEN[0] {
        widths.insert(usize::from(lines.len() < SCREEN[1] as usize), SCREEN[0]);
    }
    widths.into_iter().map(|units| units * pixels_per_unit).collect()
}
