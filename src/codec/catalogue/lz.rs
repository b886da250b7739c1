//! Schemes in which each byte of flags tells eight literals and matches apart.
//!
//! LZ10 and LZ11 are the Game Boy Advance's and the DS's, after Martin Korth's GBATEK. LZSS is Haruhiko Okumura's.

use crate::bytes::{Codec, Error, Result, Span, Token, TokenSource};

/// The offset at which decoding stopped, and why.
type Fault = (usize, &'static str);

struct Match {
    /// The bytes that encode it.
    code_len: usize,
    distance: usize,
    len: usize,
}

trait Flagged: Send + Sync + 'static {
    fn header_len(&self, packed: &[u8]) -> usize;
    fn is_literal(&self, flags: u8, nth: u32) -> bool;
    fn read_match(&self, code: &[u8], made: usize) -> Option<Match>;
    /// Whether a match may reach back before the start, where it finds zeros.
    fn starts_with_zeros(&self) -> bool;

    /// Visits the tokens. Both decoding and tracing go through here.
    fn walk(&self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token)) -> Result<(), Fault> {
        const ENDS: &str = "the stream ends";
        let (mut at, mut made, mut flags) = (self.header_len(packed), 0, 0);
        for nth in (0..8).cycle() {
            if made == len {
                break;
            }
            if nth == 0 {
                (flags, at) = (at, at + 1);
            }
            let code = packed.get(at..).filter(|code| !code.is_empty()).ok_or((at, ENDS))?;
            if self.is_literal(packed[flags], nth) {
                visit(Token {
                    output: made..made + 1,
                    code: flags..flags + 1,
                    source: TokenSource::Literal(at),
                });
                (at, made) = (at + 1, made + 1);
                continue;
            }
            let found = self.read_match(code, made).ok_or((at, ENDS))?;
            let (code, end) = (at..at + found.code_len, len.min(made + found.len));
            if found.distance > made {
                if !self.starts_with_zeros() {
                    return Err((at, "a match reaches back before the start"));
                }
                let output = made..end.min(found.distance);
                made = output.end;
                visit(Token { output, code: code.clone(), source: TokenSource::Constant });
            }
            if made < end {
                visit(Token {
                    output: made..end,
                    code: code.clone(),
                    source: TokenSource::Copy(made - found.distance),
                });
            }
            (at, made) = (code.end, end);
        }
        Ok(())
    }

    fn unpack(&self, span: &Span, len: usize) -> Result<Vec<u8>> {
        let (packed, mut output) = (span.read()?, Vec::with_capacity(len));
        let walked = self.walk(&packed, len, &mut |token| match token.source {
            TokenSource::Literal(at) => output.push(packed[at]),
            TokenSource::Copy(from) => {
                (from..from + token.output.len()).for_each(|at| output.push(output[at]));
            }
            _ => output.resize(token.output.end, 0),
        });
        walked.map_err(|(at, cause)| {
            let at = span.sub(at.min(packed.len().saturating_sub(1)) as u64, 1).clipped();
            Error::damaged("lz.stream", format!("{cause}, after {} of {len} bytes", output.len())).at(at)
        })?;
        Ok(output)
    }
}

/// Each takes a span that starts at its header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Handheld {
    Lz10 = 0x10,
    Lz11 = 0x11,
}

impl Handheld {
    /// The length that the header promises, if it is this scheme's.
    pub fn promised_len(self, packed: &[u8]) -> Option<u64> {
        let word = |index: usize| packed.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
        let first = word(0).filter(|first| *first as u8 == self as u8)?;
        // A length that needs more than 24 bits follows in a word of its own.
        Some(if first >> 8 == 0 { word(1).unwrap_or(0) } else { first >> 8 }.into())
    }
}

impl Flagged for Handheld {
    fn header_len(&self, packed: &[u8]) -> usize {
        if packed.get(1..4) == Some(&[0; 3]) { 8 } else { 4 }
    }

    fn is_literal(&self, flags: u8, nth: u32) -> bool {
        flags << nth & 0x80 == 0
    }

    fn read_match(&self, code: &[u8], _: usize) -> Option<Match> {
        let (code_len, length_bits, least) = match (self, code[0] >> 4) {
            (Self::Lz10, _) => (2, 4, 3),
            (Self::Lz11, 0) => (3, 8, 0x11),
            (Self::Lz11, 1) => (4, 16, 0x111),
            (Self::Lz11, _) => (2, 4, 1),
        };
        let word = code.get(..code_len)?.iter().fold(0, |word, byte| word << 8 | usize::from(*byte));
        Some(Match {
            code_len,
            distance: (word & 0xFFF) + 1,
            len: (word >> 12 & ((1 << length_bits) - 1)) + least,
        })
    }

    fn starts_with_zeros(&self) -> bool {
        false
    }
}

/// A match is two bytes: the low bits of a position in a ring of earlier output, then its high bits above the
/// length. The ring starts as zeros, and is first written the longest match before its end.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Lzss {
    length_bits: u32,
}

impl Lzss {
    const SHORTEST: usize = 3;

    pub fn new(window_bits: u32, length_bits: u32) -> Result<Self> {
        let fits = (1..=8).contains(&length_bits) && window_bits == 16 - length_bits;
        let wrong = || {
            Error::damaged(
                "lz.bits",
                "the bits of a window and of a length must be 16, of which 1 to 8 the length's",
            )
        };
        fits.then_some(Self { length_bits }).ok_or_else(wrong)
    }
}

impl Flagged for Lzss {
    fn header_len(&self, _: &[u8]) -> usize {
        0
    }

    fn is_literal(&self, flags: u8, nth: u32) -> bool {
        flags >> nth & 1 == 1
    }

    fn read_match(&self, code: &[u8], made: usize) -> Option<Match> {
        let [low, high] = code.first_chunk()?.map(usize::from);
        let (ring, lengths) = (1 << (16 - self.length_bits), (1 << self.length_bits) - 1);
        let (from, to) = (low | high >> self.length_bits << 8, made + 2 * ring - lengths - Self::SHORTEST);
        Some(Match {
            code_len: 2,
            distance: (to + ring - from - 1) % ring + 1,
            len: (high & lengths) + Self::SHORTEST,
        })
    }

    fn starts_with_zeros(&self) -> bool {
        true
    }
}

macro_rules! codec {
    ($($scheme:ty),*) => {$(
        impl Codec for $scheme {
            fn expand(&self, packed: &Span, len: usize) -> Result<Vec<u8>> {
                self.unpack(packed, len)
            }

            fn replay(&self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token)) {
                let _ = self.walk(packed, len, visit);
            }
        }
    )*};
}

codec!(Handheld, Lzss);
