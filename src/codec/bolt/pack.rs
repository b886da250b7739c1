//! The encoders of both schemes. Each finds the shortest stream that its codes allow, but for mirrored copies.

use super::Scheme;
use crate::codec::n64::matches::{Match, cheapest, longest_matches};

/// A code's bytes, how many of them there are, and whether its output follows as literals.
#[derive(Clone, Copy, Default)]
struct Coded([u8; 4], u8, bool);

type Offer<'a> = &'a mut dyn FnMut(usize, u32, Coded);

fn offer_code(offer: Offer, count: usize, bytes: &[usize], is_literal: bool) {
    let stored = std::array::from_fn(|index| bytes.get(index).map_or(0, |byte| *byte as u8));
    let cost = bytes.len() + if is_literal { count } else { 0 };
    offer(count, cost as u32, Coded(stored, bytes.len() as u8, is_literal));
}

/// Every short length, since one may lead to a better code next, and the longest.
fn lengths(least: usize, most: usize) -> impl Iterator<Item = usize> {
    const SHORT: usize = 66;
    (least..=most.min(SHORT)).chain((most > SHORT).then_some(most))
}

impl Scheme {
    /// A whole stream, of even length.
    pub fn pack(self, plain: &[u8]) -> Vec<u8> {
        let mut runs = vec![1; plain.len()];
        for at in (1..plain.len()).rev().filter(|at| plain[at - 1] == plain[*at]) {
            runs[at - 1] = runs[at] + 1;
        }
        let codes: Vec<_> = match self {
            Self::Late => late(plain, &runs).collect(),
            Self::Early => early(plain, &runs).collect(),
        };
        let (mut packed, mut at) = (Vec::new(), 0);
        for (count, Coded(bytes, len, is_literal)) in codes {
            packed.extend(&bytes[..len.into()]);
            packed.extend(&plain[at..at + if is_literal { count } else { 0 }]);
            at += count;
        }
        packed.extend((self == Self::Late).then_some(0xE2));
        packed.resize(packed.len().next_multiple_of(2), if self == Self::Late { 0xE1 } else { 0 });
        packed
    }
}

fn late(plain: &[u8], runs: &[usize]) -> impl Iterator<Item = (usize, Coded)> {
    let (short, long) = (longest_matches(plain, 511, 1, 35), longest_matches(plain, 510, 2, 130));
    cheapest(plain.len(), move |at, offer| {
        (1..=31).for_each(|count| offer_code(offer, count, &[0x20 | (31 - count)], true));
        let (len, distance) = (usize::from(short[at].len), usize::from(short[at].distance));
        for count in 4..=len {
            offer_code(offer, count, &[0x40 | distance >> 8 << 5 | (35 - count), distance], false);
        }
        // These two count in words, which a 68000 can only write at even addresses.
        if at.is_multiple_of(2) {
            for count in (4..=usize::from(long[at].len)).step_by(2) {
                let control = 0x80 | (count / 2 % 2) << 5 | (32 - count / 4);
                offer_code(offer, count, &[control, usize::from(long[at].distance) / 2], false);
            }
            if let quads @ 1.. = (runs[at] / 4).min(32 * 256) {
                let (rest, value) = (quads - 1, plain[at].into());
                offer_code(offer, 4 * quads, &[0xC0 | (31 - rest % 32), rest / 32, value, value], false);
            }
        }
    })
}

fn early(plain: &[u8], runs: &[usize]) -> impl Iterator<Item = (usize, Coded)> {
    let [nearest, near, far] =
        [(8, 9), (64, 66), (1024, 1027)].map(|(window, most)| longest_matches(plain, window, 1, most));
    cheapest(plain.len(), move |at, offer| {
        (1..=32).for_each(|count| offer_code(offer, count, &[count - 1], true));
        let zeros = if plain[at] == 0 { runs[at].min(16) } else { 0 };
        (1..=zeros).for_each(|count| offer_code(offer, count, &[0x20 | (count - 1)], false));
        (3..=runs[at].min(18))
            .for_each(|count| offer_code(offer, count, &[0x30 | (count - 3), plain[at].into()], false));
        let parts =
            |Match { len, distance }: Match| (usize::from(len), usize::from(distance).saturating_sub(1));
        let (len, back) = parts(nearest[at]);
        (2..=len).for_each(|count| offer_code(offer, count, &[0x40 | back << 3 | (count - 2)], false));
        let (len, back) = parts(near[at]);
        (3..=len)
            .for_each(|count| offer_code(offer, count, &[0x80 | back >> 2, back << 6 | (count - 3)], false));
        let (len, back) = parts(far[at]);
        (3..=len.min(6))
            .for_each(|count| offer_code(offer, count, &[0x90 | back >> 6, back << 2 | (count - 3)], false));
        for count in lengths(7, len) {
            offer_code(offer, count, &[0xB0 | back >> 6, back << 2 | (count - 4) >> 8, count - 4], false);
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::bytes::Layer;

    #[test]
    fn the_published_streams_come_out_as_they_are() {
        assert_eq!(Scheme::Late.pack(&[0; 256]), [0xC0, 0x01, 0, 0, 0xE2, 0xE1]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(40))]

        #[test]
        fn what_is_packed_passes_the_strict_test_and_unpacks(
            runs in prop::collection::vec((prop::collection::vec(0..5u8, 1..9), 1..6usize, 0..20u8), 0..80),
        ) {
            let plain: Vec<u8> = runs.iter().flat_map(|(bytes, count, rarely)| bytes.repeat(count * if *rarely == 0 { 50 } else { 1 })).collect();
            for scheme in [Scheme::Late, Scheme::Early] {
                let packed = scheme.pack(&plain);
                prop_assert_eq!(scheme.verify(&packed, plain.len()), Ok(()));
                let output = Layer::of_bytes("file", packed).all().unpacked("output", plain.len() as u64, scheme);
                prop_assert_eq!(output.all().read().unwrap(), &plain);
            }
        }
    }
}
