//! A stream says nothing of its pictures' size, and its coding is only a label. This infers both.

use glam::UVec2;

use crate::codec::cdi::palette::Shape;
use crate::codec::cdi::{Coding, run_length};
use crate::formats::platforms::cd::sector::FORM_2_BYTES;

pub const SCREEN: UVec2 = UVec2::new(384, 240);
const PAL_HEIGHT: usize = 280;
pub const LARGEST_SIDE: u32 = 4096;
const LINE_BYTES: std::ops::RangeInclusive<usize> = 32..=1280;
/// The longest header or palette that is looked past.
const HEADER_BYTES: usize = 1100;

/// Where the pixels start, and the palette before them as its offset, length and shape.
pub fn header(stored: &[u8]) -> (usize, Option<(usize, usize, Shape)>) {
    let is_telling = |(shape, len): &(Shape, usize)| *shape == Shape::Program || *len >= 4 + 3 * 128;
    let palette = [0, 4].into_iter().find_map(|start| {
        let (shape, len) = Shape::at_start_of(stored.get(start..)?).filter(is_telling)?;
        Some((start, len, shape))
    });
    (palette.map_or(0, |(start, len, _)| start + len), palette)
}

/// Where a whole screen of 7-bit pixels starts after a short header.
pub fn screen_start(stored: &[u8]) -> Option<usize> {
    let last_high = stored.iter().take(HEADER_BYTES).rposition(|byte| *byte >= 0x80);
    let start = header(stored).0.max(last_high.map_or(0, |at| at + 1));
    let pixels = stored.get(start..)?.get(..SCREEN.element_product() as usize)?;
    (pixels.is_ascii() && resembles_picture(pixels, SCREEN.x as usize)).then_some(start)
}

fn fits_screen(line: &run_length::Line) -> bool {
    line.is_good(SCREEN.x as usize)
}

/// Whether a file of `len` bytes that starts so is worth reading for [`is_run_length_screen`].
pub fn may_start_run_length_screen(head: &[u8], len: u64) -> bool {
    const TRIED_LINES: usize = 8;
    len <= (PAL_HEIGHT * (SCREEN.x as usize + 2) + FORM_2_BYTES) as u64
        && run_length::lines(head).take(TRIED_LINES).take_while(fits_screen).count() == TRIED_LINES
}

/// Whether the bytes are exactly the lines of one screen, not all empty, and then only zeros.
pub fn is_run_length_screen(stored: &[u8]) -> bool {
    let lines: Vec<_> = run_length::lines(stored).take(PAL_HEIGHT + 1).take_while(fits_screen).collect();
    let filler = &stored[lines.last().map_or(0, |line| line.bytes.end)..];
    [SCREEN.y as usize, PAL_HEIGHT].contains(&lines.len())
        && lines.iter().any(|line| line.explicit > 0)
        && filler.iter().all(|byte| *byte == 0)
}

/// `None` if the bytes show no sign of being a picture.
///
/// With a label to go by, anything but noise passes; without one, lines must resemble their neighbours.
pub fn coding(pixels: &[u8], label: Option<Coding>) -> Option<Coding> {
    if run_length_size(pixels).is_some() {
        return Some(label.filter(|coding| coding.is_run_length()).unwrap_or(Coding::Rl7));
    }
    let by_bytes = if pixels.is_ascii() { Coding::Clut7 } else { Coding::Clut8 };
    let has_lines = || resembles_picture(pixels, line_bytes(pixels));
    match label {
        _ if pixels.iter().all(|byte| *byte == 0) => None,
        Some(label) if !label.is_run_length() => (!is_noise(pixels) || has_lines()).then_some(label),
        _ => has_lines().then_some(by_bytes),
    }
}

pub fn width(pixels: &[u8], coding: Coding) -> u32 {
    let units = match coding {
        Coding::Rl3 | Coding::Rl7 => run_length_size(pixels).map_or(SCREEN.x as usize, |(width, _)| width),
        Coding::Rgb555 => line_bytes(&pixels[..pixels.len() / 2]),
        Coding::Rgb888 => line_bytes(pixels) / 3,
        _ => line_bytes(pixels),
    };
    LARGEST_SIDE.min((units * coding.unit_pixels()) as u32)
}

pub fn height(pixels: &[u8], coding: Coding, width: u32) -> u32 {
    let (stride, plane) =
        (coding.line_bytes(width), pixels.len() / if coding == Coding::Rgb555 { 2 } else { 1 });
    let lines = if coding.is_run_length() {
        run_length::lines(pixels).filter(|line| line.is_closed).count()
    } else {
        // What follows the last pixel in the last sector is filler.
        let fills =
            |lines: &usize| (plane.saturating_sub(FORM_2_BYTES - 1)..=plane).contains(&(lines * stride));
        let standard =
            [SCREEN.y as usize, PAL_HEIGHT, 2 * SCREEN.y as usize, 2 * PAL_HEIGHT].into_iter().find(fills);
        let used = pixels[..plane].iter().rposition(|byte| *byte != 0).map_or(0, |at| at + 1);
        standard
            .unwrap_or((plane / stride).min(used.max(plane.saturating_sub(FORM_2_BYTES)).div_ceil(stride)))
    };
    lines.clamp(1, LARGEST_SIDE as usize) as u32
}

/// The units in a line and the lines, if nearly all the bytes are lines that follow the standard.
fn run_length_size(pixels: &[u8]) -> Option<(usize, usize)> {
    let (mut lines, mut good, mut good_bytes, mut longest) = (0, 0, 0, 0usize);
    for line in run_length::lines(pixels).filter(|line| line.is_closed) {
        lines += 1;
        if line.is_good(2 * SCREEN.x as usize) {
            (good, good_bytes, longest) =
                (good + 1, good_bytes + line.bytes.len(), line.explicit.max(longest));
        }
    }
    let is_screen = [SCREEN.y as usize, PAL_HEIGHT].contains(&lines) && longest <= SCREEN.x as usize;
    let explains_all = good_bytes + FORM_2_BYTES > pixels.len() * 9 / 10 && good * 10 > lines * 9;
    // A closing code covers two units at least, and lines in memory come in fours.
    let width = if is_screen { SCREEN.x as usize } else { (longest + 2).next_multiple_of(4) };
    (lines >= 8 && explains_all).then_some((width, lines))
}

/// The distance at which bytes differ least.
fn line_bytes(plane: &[u8]) -> usize {
    let screens =
        [SCREEN.y as usize, PAL_HEIGHT].map(|lines| (lines * SCREEN.x as usize).div_ceil(FORM_2_BYTES));
    if screens.contains(&plane.len().div_ceil(FORM_2_BYTES)) {
        return SCREEN.x as usize;
    }
    let candidates = LINE_BYTES.step_by(2).filter(|lag| 4 * lag <= plane.len());
    candidates.min_by_key(|lag| difference(plane, *lag, *LINE_BYTES.end())).unwrap_or(SCREEN.x as usize)
}

/// How much bytes differ from those `lag` further on, over windows that leave `room` for the lag.
fn difference(plane: &[u8], lag: usize, room: usize) -> u32 {
    const WINDOWS: usize = 24;
    const WINDOW_BYTES: usize = 256;
    let last = plane.len().saturating_sub(room.min(plane.len() / 4).max(lag) + WINDOW_BYTES);
    let windows = (0..WINDOWS).map(|window| {
        let here = &plane[window * last / WINDOWS..];
        let pairs = here.iter().zip(here.get(lag..).unwrap_or_default()).take(WINDOW_BYTES);
        pairs.map(|(near, far)| u32::from(near.abs_diff(*far))).sum::<u32>()
    });
    windows.sum()
}

/// Whether each line is much closer to the next than to a distant part of the picture.
fn resembles_picture(plane: &[u8], line_bytes: usize) -> bool {
    let far = plane.len() / 3 + line_bytes / 2;
    plane.len() >= 8 * line_bytes
        && 10 * difference(plane, line_bytes, far) <= 7 * difference(plane, far, far)
}

/// Whether all byte values are about equally common, as in compressed data.
fn is_noise(stored: &[u8]) -> bool {
    let used = &stored[..stored.iter().rposition(|byte| *byte != 0).unwrap_or(0)];
    let mut counts = [0usize; 256];
    used.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
    counts.iter().all(|count| *count <= 3 * used.len() / 256 + 4)
}
