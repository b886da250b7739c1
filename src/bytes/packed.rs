//! A decompressed layer, traced to its compressed bytes by replaying the decoder.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::cache::{Key, Weigh};
use super::{Bytes, Error, Layer, Ranges, Region, Result, Source, Span, limits};

/// A compression scheme that can say which input makes which output.
pub trait Codec: Send + Sync + 'static {
    /// Decodes exactly `len` bytes. `packed` is given so that errors can name their offset.
    fn expand(&self, packed: &Span, len: usize) -> Result<Vec<u8>>;

    /// Visits the tokens in order, stopping quietly where [`Codec::expand`] would fail.
    fn replay(&self, packed: &[u8], len: usize, visit: &mut dyn FnMut(Token));

    /// The inverse of [`Codec::expand`], if there is one. `stored` is what the result will take the place of.
    fn pack(&self, _plain: &[u8], _stored: &[u8]) -> Option<Vec<u8>> {
        None
    }
}

/// One step of a decoder. A step whose code lies in two places is two tokens with the same output.
#[derive(Clone, Debug)]
pub struct Token {
    pub output: Range<usize>,
    /// The input that encodes the step, apart from the bytes that it supplies. May be empty.
    pub code: Range<usize>,
    pub source: TokenSource,
}

/// Where a token's output comes from.
#[derive(Clone, Copy, Debug)]
pub enum TokenSource {
    /// Consecutive input bytes from this offset.
    Literal(usize),
    /// This input byte, repeated.
    Fill(usize),
    /// Implied by the code.
    Constant,
    /// Earlier output, forwards from this offset.
    Copy(usize),
    /// Earlier output, backwards from this offset.
    Mirror(usize),
}

/// What a byte of compressed data does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// It holds the value of an output byte.
    Literal,
    /// It says which earlier output to repeat.
    Match,
    /// It says what kind of step comes next.
    Flag,
}

impl Duty {
    pub const ALL: [Self; 3] = [Self::Literal, Self::Match, Self::Flag];

    pub fn plural(self) -> &'static str {
        ["literals", "matches", "flags"][self as usize]
    }
}

impl Token {
    /// The input byte, or else the earlier output byte, that output byte `at` repeats.
    fn sources(&self, at: usize) -> (Option<usize>, Option<usize>) {
        let step = at - self.output.start;
        match self.source {
            TokenSource::Literal(input) => (Some(input + step), None),
            TokenSource::Fill(input) => (Some(input), None),
            TokenSource::Constant => (None, None),
            TokenSource::Copy(from) => (None, Some(from + step)),
            TokenSource::Mirror(from) => (None, from.checked_sub(step)),
        }
    }
}

impl Span {
    /// The `len` bytes that `codec` makes of this span. Nothing is decoded until they are read.
    pub fn unpacked(&self, name: impl Into<SmolStr>, len: u64, codec: impl Codec + Hash) -> Layer {
        Layer::derive(name, len, [self.clone()], Unpacked { packed: self.clone(), len, codec })
    }
}

#[derive(Hash)]
struct Unpacked<C> {
    packed: Span,
    len: u64,
    codec: C,
}

struct Output(Bytes);

impl Weigh for Output {
    /// It is quickly made again, so it counts three times over, and fills at most a third of the cache.
    fn weight(&self) -> usize {
        3 * self.0.len()
    }
}

impl<C: Codec + Hash> Key for Unpacked<C> {
    type Value = Output;

    const READS_INNER_LAYERS: bool = false;
}

impl<C: Codec + Hash> Unpacked<C> {
    fn output(&self) -> Result<Arc<Output>> {
        self.packed
            .cached(self, || {
                limits::UNPACKED_BYTES.check(self.len)?;
                self.packed.charge_expansion(self.len)?;
                let output = self.codec.expand(&self.packed, self.len as usize)?;
                if output.len() as u64 != self.len {
                    return Err(Error::damaged(
                        "block.length",
                        format!("expands to {} bytes, not {}", output.len(), self.len),
                    ));
                }
                Ok(Output(output.into()))
            })
            .map_err(|error| error.at(self.packed.clone()))
    }

    /// The tokens, and a mark for each output byte.
    fn replay(&self) -> (Vec<Token>, Vec<bool>) {
        let (Ok(packed), Ok(())) = (self.packed.read(), limits::UNPACKED_BYTES.check(self.len)) else {
            return Default::default();
        };
        let len = self.len as usize;
        let mut tokens = Vec::new();
        self.codec.replay(&packed, len, &mut |token| {
            tokens.push(Token { output: token.output.start.min(len)..token.output.end.min(len), ..token });
        });
        (tokens, vec![false; len])
    }

    fn in_parent(&self, input: &Range<usize>) -> Range<u64> {
        self.packed.start + input.start as u64..self.packed.start + input.end as u64
    }
}

impl<C: Codec + Hash> Source for Unpacked<C> {
    fn read_into(&self, start: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.output()?.0[start as usize..][..buffer.len()]);
        Ok(())
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.output()?.0.slice(range.start as usize..range.end as usize))
    }

    fn up(&self, ranges: &Ranges) -> Vec<Region> {
        let duties = self.up_by_duty(ranges);
        vec![Region::new(&self.packed.layer, duties.iter().flat_map(|(_, region)| region.ranges.iter()))]
    }

    /// Walks backwards, so that a copy hands its need on to the bytes that it copies.
    fn up_by_duty(&self, ranges: &Ranges) -> Vec<(Duty, Region)> {
        let (tokens, mut wanted) = self.replay();
        for range in ranges.within(0..wanted.len() as u64) {
            wanted[range.start as usize..range.end as usize].fill(true);
        }
        let mut inputs = Duty::ALL.map(|_| Vec::new());
        for token in tokens.iter().rev() {
            for at in token.output.clone().rev() {
                if !wanted[at] {
                    continue;
                }
                let (input, earlier) = token.sources(at);
                let code = self.in_parent(&token.code);
                let is_match = matches!(token.source, TokenSource::Copy(_) | TokenSource::Mirror(_));
                let codes = &mut inputs[if is_match { Duty::Match } else { Duty::Flag } as usize];
                if codes.last() != Some(&code) {
                    codes.push(code);
                }
                inputs[Duty::Literal as usize].extend(input.map(|input| self.in_parent(&(input..input + 1))));
                if let Some(mark) = earlier.and_then(|earlier| wanted.get_mut(earlier)) {
                    *mark = true;
                }
            }
        }
        let regions = Duty::ALL.into_iter().zip(inputs.map(|ranges| Region::new(&self.packed.layer, ranges)));
        regions.filter(|(_, region)| !region.ranges.is_empty()).collect()
    }

    fn pack(&self, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.codec.pack(bytes, &self.packed.clipped().read()?))
    }

    fn inputs(&self, _: &Ranges) -> Vec<Region> {
        vec![self.packed.clone().into()]
    }

    fn down(&self, region: &Region) -> Ranges {
        let (tokens, mut touched) = self.replay();
        let selected = |input: &Range<usize>| region.ranges.overlaps(self.in_parent(input));
        for token in &tokens {
            let whole = selected(&token.code);
            for at in token.output.clone() {
                let (input, earlier) = token.sources(at);
                touched[at] |= whole
                    || input.is_some_and(|input| selected(&(input..input + 1)))
                    || earlier.is_some_and(|earlier| touched.get(earlier) == Some(&true));
            }
        }
        (0..).zip(touched).filter(|(_, touched)| *touched).map(|(at, _)| at..at + 1).collect()
    }
}
