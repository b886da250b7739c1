//! The run-length codings. A unit is one pixel in RL7 and a pair in RL3.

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
    /// Takes eight bytes at a time and hardly branches, since nothing predicts how long the next code is.
    #[inline]
    fn at(stored: &[u8], start: usize) -> Self {
        let (mut end, mut explicit, mut closing, mut ones, mut is_count_next) = (start, 0, 0, 0, 0);
        while closing == 0 && end < stored.len() {
            let rest = &stored[end..];
            let (word, present) = match rest.first_chunk() {
                Some(bytes) => (u64::from_le_bytes(*bytes), EACH_BYTE),
                None => {
                    let word = rest.iter().rfold(0, |word, byte| word << 8 | u64::from(*byte));
                    (word, EACH_BYTE >> (64 - 8 * rest.len()))
                }
            };
            let high = word >> 7 & EACH_BYTE;
            let counts = counts_among(high, is_count_next);
            closing = counts & present & !nonzero(word);
            let own = present & (closing ^ closing.wrapping_sub(1));
            ones |= own & counts & !nonzero(word ^ EACH_BYTE);
            explicit += sum_of_bytes(word & ((own & counts) * 0xFF) | own & !counts & !high);
            // The next word must not wait for this one's length, so the usual case is a branch of its own.
            let last = if closing == 0 && present == EACH_BYTE {
                7
            } else {
                std::hint::cold_path();
                own.ilog2() / 8
            };
            (is_count_next, end) = ((high & !counts) >> (8 * last) & 1, end + last as usize + 1);
        }
        // A run that is cut off before its count is taken for a run of one.
        let (explicit, has_forbidden_code) = (explicit + is_count_next as usize, ones | is_count_next != 0);
        Self { bytes: start..end, explicit, is_closed: closing != 0, has_forbidden_code }
    }

    /// Whether it follows the standard and fits `width` units.
    pub fn is_good(&self, width: usize) -> bool {
        self.is_closed && !self.has_forbidden_code && self.explicit <= width
    }
}

/// Splits at the closing codes, which needs no width.
pub fn lines(stored: &[u8]) -> impl Iterator<Item = Line> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let line = (at < stored.len()).then(|| Line::at(stored, at))?;
        at = line.bytes.end;
        Some(line)
    })
}

/// The lowest bit of each of eight bytes. A set of those bytes is some of these bits.
const EACH_BYTE: u64 = u64::from_le_bytes([1; 8]);

/// Which of eight bytes are not zero.
fn nonzero(word: u64) -> u64 {
    const LOW_BITS: u64 = 0x7F * EACH_BYTE;
    (((word & LOW_BITS) + LOW_BITS) | word) >> 7 & EACH_BYTE
}

/// Which of eight bytes are counts, given which have their top bit set, and 1 if the first is a count.
///
/// In a stretch of such bytes, runs and counts take turns. Subtracting carries the position of the
/// stretch's start, odd or even, through all of it.
fn counts_among(high: u64, first: u64) -> u64 {
    const ODD_BYTES: u64 = u64::from_le_bytes([0, 1, 0, 1, 0, 1, 0, 1]);
    let starts = high & !first;
    ((starts << 8 | ODD_BYTES).wrapping_sub(starts) ^ ODD_BYTES ^ (high | first)) & EACH_BYTE
}

fn sum_of_bytes(word: u64) -> usize {
    const EACH_PAIR: u64 = 0x0001_0001_0001_0001;
    let pairs = (word & (0xFF * EACH_PAIR)) + (word >> 8 & (0xFF * EACH_PAIR));
    (pairs.wrapping_mul(EACH_PAIR) >> 48) as usize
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
            None => _ = r.last().means(|| "to the end of the line"),
            Some(_) if code.is_forbidden() => _ = r.last().means(|| "a run of 1, which is forbidden"),
            Some(1) => {}
            Some(count) => _ = r.last().means(|| format!("{count} times")),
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
            stored in prop::collection::vec(prop::sample::select(vec![0, 1, 5, 0x80, 0x83, 0xFF]), 0..80),
            height in 0..6usize,
        ) {
            let mut reached = 0;
            for line in lines(&stored) {
                prop_assert_eq!(std::mem::replace(&mut reached, line.bytes.end), line.bytes.start);
                let codes: Vec<Code> = codes(&stored[line.bytes.clone()]).collect();
                let is_cut = codes.last().map_or(0, |code| code.bytes.end) < line.bytes.len();
                let units = codes.iter().filter_map(|it| it.count).map(usize::from).sum::<usize>();
                prop_assert_eq!(codes.iter().position(|code| code.count.is_none()), line.is_closed.then(|| codes.len() - 1));
                prop_assert_eq!(line.explicit, units + usize::from(is_cut));
                prop_assert_eq!(line.has_forbidden_code, is_cut || codes.iter().any(Code::is_forbidden));
                prop_assert!(line.is_closed || reached == stored.len());
            }
            prop_assert_eq!(reached, stored.len());
            let last = runs(&stored, 8, height).last();
            prop_assert_eq!(extent(&stored, 8, height), last.map_or((0, 0), |run| (run.code.bytes.end, run.row + 1)));
        }
    }
}
