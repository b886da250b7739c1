//! The encoders of MIO0, Yay0 and Yaz0.

use super::Lz;
use super::matches::{Match, cheapest, longest_matches};

const WINDOW: usize = 4096;
const SHORTEST: usize = 3;
/// From this length on, a match of Yay0 or Yaz0 has a third byte.
const LONG: usize = 18;

/// How many bytes it makes, and how far back they are copied from; 0 for a literal.
type Token = (usize, u16);

impl Lz {
    /// The result is never longer than that of Nintendo's own encoder, and no match overruns the output.
    pub fn pack(self, plain: &[u8]) -> Vec<u8> {
        let matches = longest_matches(plain, WINDOW, 1, if self == Self::Mio0 { LONG } else { LONG + 255 });
        let fewest_bits = cheapest(plain.len(), |at, offer| {
            offer(1, 9, 0);
            for len in SHORTEST..=matches[at].len.into() {
                offer(len, if self != Self::Mio0 && len >= LONG { 25 } else { 17 }, matches[at].distance);
            }
        });
        // Flags come in whole words, so the fewest bits are not always the fewest bytes.
        let (best, lazy) = (self.write(plain, fewest_bits.collect()), self.write(plain, lazy(&matches)));
        if best.len() < lazy.len() { best } else { lazy }
    }

    fn write(self, plain: &[u8], tokens: Vec<Token>) -> Vec<u8> {
        let (mut flags, mut words, mut literals, mut at) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for group in tokens.chunks(8) {
            flags.push(
                group.iter().zip((0..8).rev()).fold(0, |flags, (it, bit)| flags | u8::from(it.1 == 0) << bit),
            );
            for &(len, distance) in group {
                let nibble = match self {
                    Self::Mio0 => len.saturating_sub(SHORTEST),
                    _ if len < LONG => len.saturating_sub(2),
                    _ => 0,
                };
                let word = (distance > 0).then(|| ((nibble as u16) << 12 | (distance - 1)).to_be_bytes());
                let byte = match word {
                    None => Some(plain[at]),
                    Some(_) => (self != Self::Mio0 && len >= LONG).then(|| (len - LONG) as u8),
                };
                // Yaz0 has everything in one stream.
                if self == Self::Yaz0 { &mut flags } else { &mut words }.extend(word.iter().flatten());
                if self == Self::Yaz0 { &mut flags } else { &mut literals }.extend(byte);
                at += len;
            }
        }
        let mut offsets = [0; 2];
        if self != Self::Yaz0 {
            flags.resize(flags.len().next_multiple_of(4), 0);
            offsets = [flags.len(), flags.len() + words.len()].map(|it| it + Self::HEADER_BYTES as usize);
        }
        let numbers = [plain.len(), offsets[0], offsets[1]].map(|it| (it as u32).to_be_bytes());
        [self.name().as_bytes(), numbers.as_flattened(), &flags, &words, &literals].concat()
    }
}

/// Nintendo's choice: the longest match, unless the one a byte later is longer by two.
fn lazy(matches: &[Match]) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(&here) = matches.get(at) {
        let later = matches.get(at + 1).filter(|later| here.len > 0 && later.len >= here.len + 2);
        if later.is_some() {
            tokens.push((1, 0));
            at += 1;
        }
        let Match { len, distance } = *later.unwrap_or(&here);
        tokens.push((len.max(1).into(), distance));
        at += usize::from(len.max(1));
    }
    tokens
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Layer;

    proptest! {
        #![proptest_config(crate::testing::seeded(60))]

        #[test]
        fn crunch64_reads_what_is_packed_and_packs_no_tighter(runs in prop::collection::vec((0..4u8, 1..9usize, 0..40u8), 1..300)) {
            let run = |&(byte, len, rarely): &(u8, usize, u8)| vec![byte; if rarely == 0 { 40 * len } else { len }];
            let plain: Vec<u8> = runs.iter().flat_map(run).collect();
            type Coder = fn(&[u8]) -> Result<Box<[u8]>, crunch64::Crunch64Error>;
            let schemes: [(Lz, Coder, Coder); 3] = [
                (Lz::Mio0, crunch64::mio0::compress, crunch64::mio0::decompress),
                (Lz::Yay0, crunch64::yay0::compress, crunch64::yay0::decompress),
                (Lz::Yaz0, crunch64::yaz0::compress, crunch64::yaz0::decompress),
            ];
            for (scheme, compress, decompress) in schemes {
                let packed = scheme.pack(&plain);
                prop_assert_eq!(&*decompress(&packed).unwrap(), &plain[..]);
                prop_assert!(packed.len() <= compress(&plain).unwrap().len(), "{:?}", scheme);
                let ours = scheme.unpack(&Layer::of_bytes("file", packed).all(), "output", plain.len() as u64);
                prop_assert_eq!(ours.all().read().unwrap(), &plain);
            }
        }
    }
}
