//! What the LZ encoders share: finding repeats, and choosing the cheapest codes for them.

const SHORTEST: usize = 3;
const HASH_BITS: u32 = 15;
const NONE: u32 = u32::MAX;

/// Earlier bytes that repeat at some position. They may overlap it.
#[derive(Clone, Copy, Default)]
pub struct Match {
    pub len: u16,
    pub distance: u16,
}

/// For each position, the longest match of 3 to `longest` bytes, at a multiple of `step` up to `window` back.
pub fn longest_matches(data: &[u8], window: usize, step: usize, longest: usize) -> Vec<Match> {
    let (mut latest, mut earlier) = (vec![NONE; 1 << HASH_BITS], vec![NONE; data.len()]);
    let mut matches = vec![Match::default(); data.len()];
    for (at, start) in data.windows(SHORTEST).enumerate() {
        let word = u32::from_le_bytes([start[0], start[1], start[2], 0]);
        let slot = &mut latest[(word.wrapping_mul(0x9E37_79B1) >> (32 - HASH_BITS)) as usize];
        earlier[at] = std::mem::replace(slot, at as u32);
        let (ahead, mut best) = (&data[at..data.len().min(at + longest)], SHORTEST - 1);
        let mut from = earlier[at];
        while from != NONE && at - from as usize <= window && best < ahead.len() {
            let (distance, candidate) = (at - from as usize, &data[from as usize..]);
            if candidate[best] == ahead[best] && distance.is_multiple_of(step) {
                let len = common_len(candidate, ahead);
                if len > best {
                    (best, matches[at]) = (len, Match { len: len as u16, distance: distance as u16 });
                }
            }
            from = earlier[from as usize];
        }
    }
    matches
}

/// How many bytes two runs start with in common.
pub fn common_len(left: &[u8], right: &[u8]) -> usize {
    let words = left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0);
    let whole = 16 * words.take_while(|(left, right)| left == right).count();
    whole + left[whole..].iter().zip(&right[whole..]).take_while(|(left, right)| left == right).count()
}

/// The codes that make `len` bytes most cheaply, each with the length of its output.
///
/// For a position, `offer` names every code that could start there: its output's length, its cost and itself.
pub fn cheapest<C: Copy + Default>(
    len: usize,
    offer: impl Fn(usize, &mut dyn FnMut(usize, u32, C)),
) -> impl Iterator<Item = (usize, C)> {
    let (mut costs, mut choices) = (vec![0; len + 1], vec![(0_u32, C::default()); len]);
    for at in (0..len).rev() {
        let mut least = u32::MAX;
        offer(at, &mut |count, cost, code| {
            if let Some(rest) = costs.get(at + count).filter(|rest| count > 0 && cost + **rest <= least) {
                (least, choices[at]) = (cost + rest, (count as u32, code));
            }
        });
        costs[at] = least;
    }
    let mut at = 0;
    std::iter::from_fn(move || {
        let (count, code) = *choices.get(at)?;
        at += count as usize;
        Some((count as usize, code))
    })
}
