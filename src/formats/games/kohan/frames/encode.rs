//! From pixels to rows of runs.

use super::runs::{Ink, OPAQUE, Opcodes, SHADOW_ALPHA, SOFT_SHADOW_ALPHAS};
use crate::bytes::{Error, Result};

const LONGEST_RUN: usize = 31;
/// Longer counts would be other opcodes, or disputed ones.
const LONGEST_SHORT_RUN: usize = 23;
/// TimeGate's converter stops here too.
const LONGEST_FILL: usize = 24;
const SHORTEST_FILL: usize = 3;
const LARGEST_NUMBER: usize = 0x7FFF;

/// The pixels of a stored row, as far as `width`.
pub fn inks(runs: &[u8], lead: usize, width: usize, opcodes: &Opcodes) -> Vec<Ink> {
    let made = opcodes.runs(runs).flat_map(|run| (0..run.pixels).map(move |index| run.ink(index)));
    std::iter::repeat_n(Ink::Clear, lead)
        .chain(made)
        .chain(std::iter::repeat(Ink::Clear))
        .take(width)
        .collect()
}

/// A number of a row's header, in two bytes if it needs them or `is_wide`.
pub fn number(value: usize, is_wide: bool) -> Option<Vec<u8>> {
    match value {
        ..0x80 if !is_wide => Some(vec![value as u8]),
        ..=LARGEST_NUMBER => Some((value as u16 | 0x8000).to_be_bytes().to_vec()),
        _ => None,
    }
}

/// One row, with its header. `colour_len` is 1 for palette indices and otherwise 2.
pub fn row(inks: &[Ink], colour_len: usize) -> Result<Vec<u8>> {
    let end = inks.iter().rposition(|ink| *ink != Ink::Clear).map_or(0, |last| last + 1);
    let lead = inks[..end].iter().take_while(|ink| **ink == Ink::Clear).count();
    let (mut rest, mut runs) = (&inks[lead..end], Vec::new());
    while !rest.is_empty() {
        rest = &rest[push_run(rest, colour_len, &mut runs)..];
    }
    let stored = || {
        let body = [number(lead, false)?, number(end - lead, false)?, runs].concat();
        let len = if body.len() + 1 < 0x80 { body.len() + 1 } else { body.len() + 2 };
        Some([number(len, false)?, body].concat())
    };
    stored().ok_or_else(|| {
        Error::usage(format!("a row would pass the {LARGEST_NUMBER} bytes or pixels that it can count"))
    })
}

/// Gives how many of the pixels it has taken.
fn push_run(inks: &[Ink], colour_len: usize, runs: &mut Vec<u8>) -> usize {
    let repeats =
        |from: usize, most: usize| inks[from..].iter().take(most).take_while(|it| **it == inks[from]).count();
    let colour = |ink: &Ink| match ink {
        Ink::Colour { stored, .. } => stored.to_le_bytes()[..colour_len].to_vec(),
        _ => Vec::new(),
    };
    let counted = |opcode: u8, count: usize, operands: Vec<u8>| (opcode | count as u8, count, operands);
    let half_shade = |ink: &Ink| match *ink {
        Ink::Player { shade, alpha: OPAQUE } if shade % 2 == 1 => Some(shade / 2),
        _ => None,
    };
    let (opcode, count, operands) = match inks[0] {
        Ink::Clear => counted(0x00, repeats(0, LONGEST_RUN), Vec::new()),
        Ink::Colour { alpha: OPAQUE, .. } if repeats(0, SHORTEST_FILL) == SHORTEST_FILL => {
            counted(0x20, repeats(0, LONGEST_FILL), colour(&inks[0]))
        }
        Ink::Colour { alpha: OPAQUE, .. } => {
            let is_literal = |at: &usize| {
                matches!(inks[*at], Ink::Colour { alpha: OPAQUE, .. })
                    && repeats(*at, SHORTEST_FILL) < SHORTEST_FILL
            };
            let count = (0..inks.len().min(LONGEST_RUN)).take_while(is_literal).count();
            counted(0x40, count, inks[..count].iter().flat_map(colour).collect())
        }
        Ink::Colour { alpha, .. } => match repeats(0, LONGEST_SHORT_RUN) {
            1 => (0x80 | alpha, 1, colour(&inks[0])),
            count => counted(0x60, count, [vec![alpha], colour(&inks[0])].concat()),
        },
        Ink::Shadow(alpha) => match SOFT_SHADOW_ALPHAS.iter().position(|it| *it == alpha) {
            Some(step) if alpha != SHADOW_ALPHA => (0x78 | step as u8, 1, Vec::new()),
            _ => counted(0xA0, repeats(0, LONGEST_RUN), Vec::new()),
        },
        Ink::Player { shade, alpha: OPAQUE } => {
            let halves: Vec<u8> = inks.iter().take(LONGEST_SHORT_RUN).map_while(half_shade).collect();
            let pairs = halves.chunks(2).map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0));
            if halves.len() < 2 {
                (0xC0 | shade, 1, Vec::new())
            } else {
                counted(0xE0, halves.len(), pairs.collect())
            }
        }
        Ink::Player { shade, alpha } => (0xFC | shade & 3, 1, vec![shade >> 2 << 5 | alpha]),
    };
    runs.push(opcode);
    runs.extend(operands);
    count
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::games::kohan::frames::rows::rows;
    use crate::formats::games::kohan::frames::runs::RunType;

    fn ink() -> impl Strategy<Value = Ink> {
        let alpha = || prop_oneof![Just(OPAQUE), 0..=OPAQUE];
        prop_oneof![
            Just(Ink::Clear),
            (0..256u16, alpha()).prop_map(|(stored, alpha)| Ink::Colour { stored, alpha }),
            prop::sample::select(SOFT_SHADOW_ALPHAS.to_vec()).prop_map(Ink::Shadow),
            (0..32u8, alpha()).prop_map(|(shade, alpha)| Ink::Player { shade, alpha }),
        ]
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn a_row_reads_back_under_either_reading_of_the_disputed_opcodes(
            runs in prop::collection::vec((ink(), prop_oneof![1..3usize, 1..40usize]), 0..60),
            colour_len in 1..=2u8,
        ) {
            let pixels: Vec<Ink> = runs.into_iter().flat_map(|(ink, count)| vec![ink; count]).collect();
            let stored = row(&pixels, colour_len.into()).unwrap();
            let found = rows(&stored).next().unwrap();
            prop_assert_eq!(found.runs.end, stored.len());
            for disputed in [RunType::PlayerRun, RunType::PlayerAlpha] {
                let opcodes = Opcodes::new(colour_len, disputed);
                prop_assert_eq!(&inks(&stored[found.runs.clone()], found.lead, pixels.len(), &opcodes), &pixels);
            }
        }
    }
}
