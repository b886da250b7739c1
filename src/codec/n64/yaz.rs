//! Yay0 and Yaz0: MIO0's successors, whose matches may have a third byte for lengths up to 273.
//!
//! Yay0 keeps flags, matches and literals in three streams, as MIO0 does. Yaz0 has them in one.

use std::ops::Range;

use crate::bytes::{Codec, Error, Result, Span, Token, TokenSource};

const HEADER_BYTES: usize = 16;
/// What is added to the length in a match's word, and to the length in its third byte.
const SHORT_BIAS: usize = 2;
const LONG_BIAS: usize = 18;

/// Each takes a span that starts at its signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Yaz {
    Yay0,
    Yaz0,
}

#[derive(Clone, Copy, Debug)]
enum Stream {
    Flags,
    Matches,
    Literals,
}

/// The offset at which decoding stopped, and why.
type Fault = (usize, String);

struct Input<'a> {
    scheme: Yaz,
    packed: &'a [u8],
    /// By [`Stream`]. Yaz0 uses only the first.
    offsets: [usize; 3],
}

impl Input<'_> {
    fn take(&mut self, stream: Stream, len: usize) -> Result<Range<usize>, Fault> {
        let offset = &mut self.offsets[if self.scheme == Yaz::Yaz0 { 0 } else { stream as usize }];
        let taken = *offset..*offset + len;
        *offset = taken.end;
        if taken.end > self.packed.len() {
            let stream = format!("{stream:?}").to_lowercase();
            return Err((taken.start, format!("the {:?} {stream} run past the end", self.scheme)));
        }
        Ok(taken)
    }
}

impl Yaz {
    /// Visits the tokens. Both decoding and tracing go through here.
    fn walk(self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token)) -> Result<(), Fault> {
        let [_, _, matches_at, literals_at, ..] = packed.as_chunks().0 else {
            return Err((0, format!("there is no {self:?} header")));
        };
        let [matches_at, literals_at] = [matches_at, literals_at].map(|it| u32::from_be_bytes(*it) as usize);
        let mut input = Input { scheme: self, packed, offsets: [HEADER_BYTES, matches_at, literals_at] };
        let mut made = 0;
        while made < len {
            let flags = input.take(Stream::Flags, 1)?;
            for bit in (0..8).rev() {
                if made == len {
                    break;
                }
                if packed[flags.start] >> bit & 1 == 1 {
                    let source = TokenSource::Literal(input.take(Stream::Literals, 1)?.start);
                    visit(Token { output: made..made + 1, code: flags.clone(), source });
                    made += 1;
                    continue;
                }
                let code = input.take(Stream::Matches, 2)?;
                let word = usize::from(u16::from_be_bytes([packed[code.start], packed[code.start + 1]]));
                let distance = (word & 0xFFF) + 1;
                let Some(from) = made.checked_sub(distance) else {
                    let message =
                        format!("a {self:?} match reaches {distance} bytes back, but only {made} exist");
                    return Err((code.start, message));
                };
                let third = (word >> 12 == 0).then(|| input.take(Stream::Literals, 1)).transpose()?;
                let length = third
                    .as_ref()
                    .map_or((word >> 12) + SHORT_BIAS, |it| usize::from(packed[it.start]) + LONG_BIAS);
                let output = made..len.min(made + length);
                if let Some(code) = third {
                    visit(Token { output: output.clone(), code, source: TokenSource::Constant });
                }
                made = output.end;
                visit(Token { output, code, source: TokenSource::Copy(from) });
            }
        }
        Ok(())
    }
}

impl Codec for Yaz {
    fn pack(&self, plain: &[u8], stored: &[u8]) -> Option<Vec<u8>> {
        if *self == Self::Yay0 {
            return Some(super::Lz::Yay0.pack(plain));
        }
        // Later consoles keep the output's alignment in the rest of the header.
        let mut packed = super::Lz::Yaz0.pack(plain);
        stored.get(8..HEADER_BYTES).inspect(|rest| packed[8..HEADER_BYTES].copy_from_slice(rest));
        Some(packed)
    }

    fn expand(&self, span: &Span, len: usize) -> Result<Vec<u8>> {
        let (packed, mut output) = (span.read()?, Vec::with_capacity(len));
        let walked = self.walk(&packed, len, &mut |token| match token.source {
            TokenSource::Literal(at) => output.push(packed[at]),
            TokenSource::Copy(from) => {
                (from..from + token.output.len()).for_each(|at| output.push(output[at]));
            }
            _ => {}
        });
        walked.map_err(|(at, cause)| {
            let at = span.sub(at.min(packed.len().saturating_sub(1)) as u64, 1).clipped();
            Error::damaged("yaz.stream", format!("{cause}, after {} of {len} bytes", output.len())).at(at)
        })?;
        Ok(output)
    }

    /// A literal's code is the byte that holds its flag; a match's is its word. A third byte is a token of its own.
    fn replay(&self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token)) {
        let _ = self.walk(packed, len, visit);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::{Layer, Trail};
    use crate::codec::n64::Lz;

    /// `ab` 20 times: two literals, and a match with a third byte.
    const YAY0: &str = "59617930000000280000001400000016 C0000000 0001 616214";
    const YAZ0: &str = "59617A30000000280000000000000000 C0 6162 000114";

    fn file(digits: &str) -> Layer {
        Layer::of_bytes("file", hex::decode(digits.replace(' ', "")).unwrap())
    }

    #[test]
    fn a_copied_byte_traces_to_its_match_its_length_and_the_literal_that_it_copies() {
        for (scheme, digits, behind, length_at) in
            [(Yaz::Yay0, YAY0, [16, 20, 21, 23, 24], 24), (Yaz::Yaz0, YAZ0, [16, 18, 19, 20, 21], 21)]
        {
            let file = file(digits);
            let unpacked = file.all().unpacked("block", 40, scheme);
            assert_eq!(unpacked.all().read().unwrap(), b"ab".repeat(20));
            assert_eq!(
                Trail::new(unpacked.span(39, 1)).seen_from(&file).members().collect::<Vec<_>>(),
                behind
            );
            assert_eq!(Trail::new(file.span(length_at, 1)).seen_from(&unpacked), (2..40).into());
        }
    }

    #[test]
    fn each_fault_names_its_offset() {
        let message =
            |scheme: Yaz, digits: &str| scheme.expand(&file(digits).all(), 40).unwrap_err().placed();
        assert_eq!(message(Yaz::Yaz0, "59617A30"), "at 0x0: yaz.stream 0 40");
        assert_eq!(message(Yaz::Yaz0, &YAZ0.replace("000114", "000214")), "at 0x13: yaz.stream 3 2 2 40");
        assert_eq!(message(Yaz::Yay0, &YAY0.replace("616214", "6162")), "at 0x17: yaz.stream 2 40");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(64))]

        #[test]
        fn agrees_with_crunch64(pieces in prop::collection::vec((prop::collection::vec(any::<u8>(), 1..30), 1..40usize), 1..8)) {
            let original: Vec<u8> = pieces.iter().flat_map(|(bytes, count)| bytes.repeat(*count)).collect();
            let streams = [crunch64::mio0::compress, crunch64::yay0::compress, crunch64::yaz0::compress];
            for packed in streams.map(|compress| compress(&original).unwrap()) {
                let (scheme, len) = Lz::of(&packed).unwrap();
                let followed = [&packed[..], b"more"].concat();
                prop_assert_eq!(scheme.packed_len(&followed, len), Some(packed.len()));
                prop_assert_eq!(scheme.packed_len(&packed[..packed.len() - 1], len), None);
                let unpacked = scheme.unpack(&Layer::of_bytes("file", followed).all(), "block", len);
                prop_assert_eq!(unpacked.all().read().unwrap(), &original[..]);
            }
        }
    }

    #[test]
    fn two_codecs_on_the_same_bytes_make_two_layers() {
        let file = Layer::of_bytes("file", vec![0; 32]).all();
        let layer = |name, scheme| file.unpacked(name, 40, scheme);
        assert_ne!(layer("block", Yaz::Yay0), layer("block", Yaz::Yaz0));
        assert_eq!(layer("block", Yaz::Yay0), layer("renamed", Yaz::Yay0));
    }
}
