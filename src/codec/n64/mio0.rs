//! MIO0: an LZ77 scheme that keeps its flag bits, matches and literals in three separate streams.

use std::ops::Range;

use crate::bytes::{Codec, Error, Result, Span, Token, TokenSource};

pub const HEADER_BYTES: usize = 16;
const SHORTEST_MATCH: usize = 3;
const LONGEST_MATCH: usize = SHORTEST_MATCH + 15;
/// A match is stored in two bytes.
const BEST_RATIO: usize = LONGEST_MATCH / 2;
/// Literals are copied at this fixed width, and matches at their longest, which is faster than their own length.
const WIDE_COPY: usize = 32;

/// Takes a span that starts at the `MIO0` signature.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Mio0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub unpacked_len: usize,
    /// Both count from the signature.
    pub matches_at: usize,
    pub literals_at: usize,
}

impl Header {
    /// `None` without the signature.
    pub fn of(packed: &[u8]) -> Option<Self> {
        let ([[b'M', b'I', b'O', b'0'], words @ ..], _) = packed.as_chunks::<4>() else { return None };
        let [unpacked_len, matches_at, literals_at] =
            words.first_chunk()?.map(|word| u32::from_be_bytes(word) as usize);
        Some(Self { unpacked_len, matches_at, literals_at })
    }
}

/// How much of each stream the decoder uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    pub flags: Range<usize>,
    pub matches: Range<usize>,
    pub literals: Range<usize>,
    /// How far the last match would pass the end of the output.
    pub overrun: usize,
}

impl Extent {
    /// Measures a stream without expanding it. `None` if it ends early.
    pub fn of(packed: &[u8]) -> Option<Self> {
        let Header { unpacked_len, matches_at, literals_at } = Header::of(packed)?;
        let words = packed.get(matches_at..)?.as_chunks::<2>().0;
        let length = |word: &[u8; 2]| length_and_distance(*word).0;
        let (mut flags_end, mut matches, mut literals, mut made) = (HEADER_BYTES, 0, 0, 0);
        // Only the counts matter until the end is near, so flags are taken 64 at a time.
        while let Some(flags) = packed[flags_end..].first_chunk().copied().map(u64::from_ne_bytes)
            && let (ones, zeros) = (flags.count_ones() as usize, flags.count_zeros() as usize)
            && let Some(words) = words.get(matches..matches + zeros)
            && let after = made + ones + words.iter().map(length).sum::<usize>()
            && after < unpacked_len
        {
            (flags_end, made, matches, literals) = (flags_end + 8, after, matches + zeros, literals + ones);
        }
        while made < unpacked_len {
            let flags = *packed.get(flags_end)?;
            flags_end += 1;
            for bit in (0..8).rev() {
                if made >= unpacked_len {
                    break;
                } else if flags >> bit & 1 == 1 {
                    (made, literals) = (made + 1, literals + 1);
                } else {
                    (made, matches) = (made + length(words.get(matches)?), matches + 1);
                }
            }
        }
        (literals_at + literals <= packed.len()).then(|| Self {
            flags: HEADER_BYTES..flags_end,
            matches: matches_at..matches_at + 2 * matches,
            literals: literals_at..literals_at + literals,
            overrun: made - unpacked_len,
        })
    }
}

fn length_and_distance(word: [u8; 2]) -> (usize, usize) {
    let word = usize::from(u16::from_be_bytes(word));
    ((word >> 12) + SHORTEST_MATCH, (word & 0xFFF) + 1)
}

impl Codec for Mio0 {
    fn pack(&self, plain: &[u8], _: &[u8]) -> Option<Vec<u8>> {
        Some(super::Lz::Mio0.pack(plain))
    }

    fn expand(&self, span: &Span, len: usize) -> Result<Vec<u8>> {
        let packed = &*span.read()?;
        let fault = |at: usize, message: String| {
            Error::damaged("mio0.stream", message)
                .at(span.sub(at.min(packed.len().saturating_sub(1)) as u64, 1).clipped())
        };
        let ran_out = |stream: &str, at: usize, made: usize| {
            fault(at, format!("the MIO0 {stream} run past the end after {made} of {len} bytes"))
        };
        let header = Header::of(packed).ok_or_else(|| fault(0, "there is no MIO0 header".to_owned()))?;
        if header.unpacked_len != len {
            return Err(fault(
                4,
                format!("the MIO0 header promises {} bytes, not {len}", header.unpacked_len),
            ));
        }
        if len / BEST_RATIO > packed.len() {
            return Err(fault(4, format!("{} bytes of MIO0 cannot expand to {len}", packed.len())));
        }

        let mut output = vec![0; len + WIDE_COPY];
        let (mut flag_at, mut match_at, mut literal_at) =
            (HEADER_BYTES, header.matches_at, header.literals_at);
        let mut made = 0;
        while made < len {
            let (mut flags, mut flags_left) = match packed[flag_at..] {
                [a, b, c, d, ..] => (u64::from(u32::from_be_bytes([a, b, c, d])) << 32, 32),
                [a, ..] => (u64::from(a) << 56, 8),
                [] => return Err(ran_out("flags", flag_at, made)),
            };
            flag_at += flags_left / 8;
            loop {
                let run = (flags.leading_ones() as usize).min(len - made);
                let literals = packed.get(literal_at..).unwrap_or_default();
                if let Some(wide) = literals.first_chunk::<WIDE_COPY>() {
                    output[made..made + WIDE_COPY].copy_from_slice(wide);
                } else {
                    let last = literals.get(..run).ok_or_else(|| ran_out("literals", literal_at, made))?;
                    output[made..made + run].copy_from_slice(last);
                }
                (made, literal_at) = (made + run, literal_at + run);
                if run == flags_left || made == len {
                    break;
                }
                (flags, flags_left) = (flags << (run + 1), flags_left - run - 1);

                let Some(&[high, low]) = packed.get(match_at..match_at + 2) else {
                    return Err(ran_out("matches", match_at, made));
                };
                let (length, distance) = length_and_distance([high, low]);
                let Some(from) = made.checked_sub(distance) else {
                    let message =
                        format!("a MIO0 match reaches {distance} bytes back, but only {made} exist");
                    return Err(fault(match_at, message));
                };
                if distance >= length {
                    let mut run = [0; LONGEST_MATCH];
                    run.copy_from_slice(&output[from..from + LONGEST_MATCH]);
                    output[made..made + LONGEST_MATCH].copy_from_slice(&run);
                } else {
                    let overlapping = &mut output[from..made + length];
                    (0..length).for_each(|step| overlapping[distance + step] = overlapping[step]);
                }
                (made, match_at) = (len.min(made + length), match_at + 2);
            }
        }
        output.truncate(len);
        Ok(output)
    }

    /// A literal's code is the byte that holds its flag; a match's is its word.
    fn replay(&self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token)) {
        let Some(Header { mut matches_at, mut literals_at, .. }) = Header::of(packed) else { return };
        let flags = (HEADER_BYTES..packed.len())
            .flat_map(|at| (0..8).rev().map(move |bit| (at, packed[at] >> bit & 1 == 1)));
        let mut made = 0;
        for (flag_at, is_literal) in flags {
            let (length, code, source) = match (is_literal, packed.get(matches_at..matches_at + 2)) {
                _ if made >= len => return,
                (true, _) if literals_at < packed.len() => {
                    literals_at += 1;
                    (1, flag_at..flag_at + 1, TokenSource::Literal(literals_at - 1))
                }
                (false, Some(&[high, low])) => {
                    let (length, distance) = length_and_distance([high, low]);
                    let Some(from) = made.checked_sub(distance) else { return };
                    matches_at += 2;
                    (length, matches_at - 2..matches_at, TokenSource::Copy(from))
                }
                _ => return,
            };
            visit(Token { output: made..len.min(made + length), code, source });
            made += length;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::{Layer, Trail};

    const ABAB: &str = "4D494F300000000A0000001400000016C000000050016162";

    fn expand(packed: &[u8], len: usize) -> Result<Vec<u8>> {
        Mio0.expand(&Layer::of_bytes("packed", packed.to_vec()).all(), len)
    }

    fn replayed(packed: &[u8], len: usize) -> Vec<u8> {
        let mut output = Vec::new();
        Mio0.replay(packed, len, &mut |token| {
            for step in 0..token.output.len() {
                output.push(match token.source {
                    TokenSource::Literal(at) => packed[at + step],
                    TokenSource::Copy(from) => output[from + step],
                    other => panic!("{other:?}"),
                });
            }
        });
        output
    }

    /// Bytes with both long runs of literals and repeats at every distance.
    fn compressible() -> impl Strategy<Value = Vec<u8>> {
        let piece =
            (prop::collection::vec(any::<u8>(), 1..50), 1..6usize).prop_map(|(bytes, n)| bytes.repeat(n));
        let short = (prop::collection::vec(0..3u8, 1..4), 1..30usize).prop_map(|(bytes, n)| bytes.repeat(n));
        prop::collection::vec(prop_oneof![piece, short], 1..12).prop_map(|pieces| pieces.concat())
    }

    #[test]
    fn a_copied_byte_traces_to_its_match_and_the_literal_that_it_copies() {
        let file = Layer::of_bytes("file", hex::decode(ABAB).unwrap());
        let unpacked = file.all().unpacked("MIO0", 10, Mio0);
        assert_eq!(&unpacked.all().read().unwrap()[..], b"ababababab");
        let behind = Trail::new(unpacked.span(9, 1)).seen_from(&file);
        assert_eq!(behind.members().collect::<Vec<_>>(), [16, 20, 21, 23]);
        let reached = Trail::new(file.span(22, 1)).seen_from(&unpacked);
        assert_eq!(reached.members().collect::<Vec<_>>(), [0, 2, 4, 6, 8]);
    }

    #[test]
    fn each_fault_names_its_offset() {
        let message = |at: usize, byte: u8, len: usize| {
            let mut packed = hex::decode(ABAB).unwrap();
            packed[at] = byte;
            expand(&packed, len).unwrap_err().placed()
        };
        assert_eq!(message(0, b'Y', 10), "at 0x0: mio0.stream");
        assert_eq!(message(7, 9, 10), "at 0x4: mio0.stream 9 10");
        assert_eq!(message(5, 1, 0x1000A), "at 0x4: mio0.stream 24 65546");
        assert_eq!(message(21, 2, 10), "at 0x14: mio0.stream 3 2");
        assert_eq!(message(16, 0xE0, 10), "at 0x16: mio0.stream 0 10");
        assert_eq!(message(11, 0x17, 10), "at 0x17: mio0.stream 2 10");
    }

    #[test]
    fn a_match_that_passes_the_end_is_cut_and_measured() {
        let mut packed = hex::decode(ABAB).unwrap();
        packed[7] = 7;
        assert_eq!(expand(&packed, 7).unwrap(), b"abababa");
        assert_eq!(
            Extent::of(&packed),
            Some(Extent { flags: 16..17, matches: 20..22, literals: 22..24, overrun: 3 })
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(96))]

        #[test]
        fn agrees_with_crunch64(original in compressible()) {
            let packed = crunch64::mio0::compress(&original).unwrap();
            prop_assert_eq!(&crunch64::mio0::decompress(&packed).unwrap()[..], &original);
            prop_assert_eq!(&expand(&packed, original.len()).unwrap(), &original);
            prop_assert_eq!(&replayed(&packed, original.len()), &original);
            let extent = Extent::of(&packed).unwrap();
            prop_assert_eq!((extent.flags.end.max(extent.matches.end).max(extent.literals.end), extent.overrun), (packed.len(), 0));
        }

        #[test]
        fn damage_stops_the_decoder_and_its_replay_alike(
            original in compressible(), at: prop::sample::Index, byte: u8, cut in 0..4usize,
        ) {
            let mut packed = crunch64::mio0::compress(&original).unwrap().into_vec();
            let at = 8 + at.index(packed.len() - 8);
            packed[at] = byte;
            packed.truncate(packed.len() - cut);
            let replayed = replayed(&packed, original.len());
            match expand(&packed, original.len()) {
                Ok(output) => prop_assert_eq!(output, replayed),
                Err(_) => prop_assert!(replayed.len() < original.len()),
            }
        }
    }
}
