//! Delta YUV: each nibble is a step from the pixel on the left.

use crate::asset::Rgba;

const STEPS: [u8; 16] = [0, 1, 4, 9, 16, 27, 44, 79, 128, 177, 212, 229, 240, 247, 252, 255];

/// Black, which lines start from unless the file says otherwise.
pub const DEFAULT_START: [u8; 3] = [16, 128, 128];

/// The Y, U and V of each pixel of a line. Both pixels of a pair share U and V.
pub fn line(stored: &[u8], start: [u8; 3]) -> impl Iterator<Item = [u8; 3]> {
    let step = |value: u8, nibble: u8| value.wrapping_add(STEPS[usize::from(nibble & 15)]);
    let pairs = stored.as_chunks().0.iter().scan(start, move |[y, u, v], &[first, second]| {
        let left = step(*y, first);
        (*y, *u, *v) = (step(left, second), step(*u, first >> 4), step(*v, second >> 4));
        Some([[left, *u, *v], [*y, *u, *v]])
    });
    pairs.flatten()
}

pub fn to_rgba(yuv: [u8; 3]) -> Rgba {
    let [y, u, v] = yuv.map(f64::from);
    let (blue, red) = (y + 1.733 * (u - 128.0), y + 1.371 * (v - 128.0));
    let green = (y - 0.299 * red - 0.114 * blue) / 0.587;
    [red, green, blue, 255.0].map(|level| (level + 0.5) as u8)
}
