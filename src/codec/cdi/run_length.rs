//! The run-length codings. A unit is one pixel in RL7 and a pair in RL3.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::bytes::{Reader, Result, Storage};

/// One code: a unit, a run of it, or the rest of the line.
#[derive(Clone, Debug)]
pub struct Code {
    pub bytes: Range<usize>,
    pub value: u8,
    /// `None` fills the line and ends it.
    pub count: Option<u8>,
}

impl Code {
    /// The standard has no run of one.
    fn is_forbidden(&self) -> bool {
        self.bytes.len() == 2 && self.count == Some(1)
    }
}

pub fn codes(stored: &[u8]) -> impl Iterator<Item = Code> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (start, first) = (at, *stored.get(at)?);
        let count = if first < 0x80 { 1 } else { *stored.get(at + 1)? };
        at += 1 + usize::from(first >> 7);
        Some(Code { bytes: start..at, value: first & 0x7F, count: (count > 0).then_some(count) })
    })
}

/// The codes up to and including one that ends a line.
#[derive(Clone, Debug)]
pub struct Line {
    pub bytes: Range<usize>,
    /// Units before the closing code.
    pub explicit: usize,
    /// False for what follows the last closing code.
    pub is_closed: bool,
    pub has_forbidden_code: bool,
}

impl Line {
    /// Whether it follows the standard and fits `width` units.
    pub fn is_good(&self, width: usize) -> bool {
        self.is_closed && !self.has_forbidden_code && self.explicit <= width
    }
}

/// Splits at the closing codes, which needs no width.
pub fn lines(stored: &[u8]) -> impl Iterator<Item = Line> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at;
        let (mut explicit, mut is_closed, mut has_forbidden_code) = (0, false, false);
        // Byte by byte and without a branch, since nothing predicts how long the next code is.
        let mut is_count = false;
        for &byte in &stored[start..] {
            at += 1;
            is_closed = is_count & (byte == 0);
            has_forbidden_code |= is_count & (byte == 1);
            explicit += usize::from(select_unpredictable(is_count, byte, u8::from(byte < 0x80)));
            is_count = !is_count & (byte >= 0x80);
            if is_closed {
                break;
            }
        }
        // A run that is cut off before its count is taken for a run of one.
        (explicit, has_forbidden_code) = (explicit + usize::from(is_count), has_forbidden_code | is_count);
        (at > start).then_some(Line { bytes: start..at, explicit, is_closed, has_forbidden_code })
    })
}

/// A code and the units that it paints.
#[derive(Clone, Debug)]
pub struct Run {
    pub code: Code,
    pub row: usize,
    pub columns: Range<usize>,
}

/// The runs of a picture `width` units wide.
///
/// Some encoders leave out the closing code of a full line. Where closing codes are too few for the height
/// and lines overflow, a line also ends when it is full.
pub fn runs(stored: &[u8], width: usize, height: usize) -> impl Iterator<Item = Run> {
    let (mut closed, mut overflows) = (0, false);
    for line in lines(stored).take(height) {
        let is_filler = !line.is_closed && stored[line.bytes].iter().all(|byte| *byte == 0);
        closed += usize::from(line.is_closed);
        overflows |= line.explicit > width && !is_filler;
    }
    let wraps = overflows && closed < height;
    let placed = codes(stored).scan((0, 0), move |(row, column), code| {
        let end = code.count.map_or(width, |count| width.min(*column + usize::from(count)));
        let ends_line = code.count.is_none() || (wraps && end == width);
        let run = Run { code, row: *row, columns: *column..end };
        (*row, *column) = if ends_line { (*row + 1, 0) } else { (*row, end) };
        Some(run)
    });
    placed.take_while(move |run| run.row < height)
}

/// How many bytes and rows [`runs`] covers.
pub fn extent(stored: &[u8], width: usize, height: usize) -> (usize, usize) {
    match height.checked_sub(1).and_then(|last| lines(stored).nth(last)) {
        Some(last) if last.is_closed => (last.bytes.end, height),
        _ => runs(stored, width, height).last().map_or((0, 0), |run| (run.code.bytes.end, run.row + 1)),
    }
}

/// Records the rest of the scope as codes.
pub fn read_codes(r: &mut Reader) -> Result<()> {
    for (index, code) in codes(r.peek()).collect::<Vec<_>>().into_iter().enumerate() {
        r.decoded(
            index,
            code.bytes.len(),
            Storage::Custom(if code.bytes.len() == 1 { "pixel" } else { "run" }),
            code.value,
        )?;
        match code.count {
            None => r.means(|| "to the end of the line"),
            Some(_) if code.is_forbidden() => r.means(|| "a run of 1, which is forbidden"),
            Some(1) => {}
            Some(count) => r.means(|| format!("{count} times")),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn lines_and_extents_agree_with_the_codes(
            stored in prop::collection::vec(prop::sample::select(vec![0, 1, 5, 0x80, 0x83]), 0..40),
            height in 0..6usize,
        ) {
            for line in lines(&stored).filter(|line| line.is_closed) {
                let codes: Vec<Code> = codes(&stored[line.bytes]).collect();
                prop_assert_eq!(codes.iter().position(|code| code.count.is_none()), Some(codes.len() - 1));
                prop_assert_eq!(line.explicit, codes.iter().filter_map(|it| it.count).map(usize::from).sum::<usize>());
                prop_assert_eq!(line.has_forbidden_code, codes.iter().any(Code::is_forbidden));
            }
            let last = runs(&stored, 8, height).last();
            prop_assert_eq!(extent(&stored, 8, height), last.map_or((0, 0), |run| (run.code.bytes.end, run.row + 1)));
        }
    }
}
