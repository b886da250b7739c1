//! What can be said of bytes without knowing their format.

use crate::bytes::{Bytes, Result, Span, latin1};
use crate::jobs::Progress;

/// Room for a CD sector with its subcode, and for a row of 1024 pixels of 32 bits.
pub const DEFAULT_MAX_PITCH: usize = 4200;
pub const DEFAULT_STRING_LEN: usize = 4;

const CHUNK_BYTES: u64 = 1 << 20;
/// Autocorrelation compares this many stretches of this many bytes, spread over the data.
const SAMPLES: u64 = 8;
const SAMPLE_BYTES: u64 = 8 << 10;
/// Longer text is given in pieces.
const LONGEST_STRING: usize = 1024;

/// How often each byte value occurs.
#[derive(Clone)]
pub struct Histogram(pub [u64; 256]);

impl Histogram {
    pub fn of(bytes: &[u8]) -> Self {
        let mut histogram = Self([0; 256]);
        histogram.add(bytes);
        histogram
    }

    fn add(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0[usize::from(*byte)] += 1;
        }
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    fn shares(&self) -> impl Iterator<Item = f64> {
        let total = self.total().max(1) as f64;
        self.0.iter().map(move |count| *count as f64 / total)
    }

    /// In bits for each byte, from 0 to 8.
    pub fn entropy(&self) -> f64 {
        self.shares().filter(|share| *share > 0.0).map(|share| share * share.log2()).sum::<f64>().abs()
    }

    /// How often each bit is set, the lowest first.
    pub fn bit_shares(&self) -> [f64; 8] {
        std::array::from_fn(|bit| {
            self.shares().enumerate().filter(|(byte, _)| byte >> bit & 1 == 1).map(|it| it.1).sum()
        })
    }

    /// How often two bytes would be equal if the same bytes were shuffled.
    pub fn chance_of_match(&self) -> f64 {
        self.shares().map(|share| share * share).sum()
    }
}

/// How often a byte equals the one a pitch further on. Records and picture rows show as peaks.
#[derive(Clone)]
pub struct Autocorrelation {
    /// From pitch 1.
    pub matches: Vec<f64>,
    /// What shuffling the compared bytes would give at any pitch.
    pub baseline: f64,
    /// The fewest pairs of bytes that any share rests on.
    compared: usize,
}

impl Autocorrelation {
    pub fn of(span: &Span, max_pitch: usize, progress: &Progress) -> Result<Self> {
        let max_pitch = (max_pitch as u64).min(span.len / 2);
        let samples: Vec<Bytes> = match span.len.checked_sub(SAMPLES * (SAMPLE_BYTES + max_pitch)) {
            None => vec![span.read()?],
            Some(_) => (0..SAMPLES)
                .map(|it| span.sub(span.len / SAMPLES * it, SAMPLE_BYTES + max_pitch).read())
                .collect::<Result<_>>()?,
        };
        let share_at = |pitch: usize| {
            progress.check()?;
            let equal: usize = samples.iter().map(|sample| count_equal(sample, &sample[pitch..])).sum();
            Ok(equal as f64 / samples.iter().map(|sample| sample.len() - pitch).sum::<usize>() as f64)
        };
        let matches = (1..=max_pitch as usize).map(share_at).collect::<Result<_>>()?;
        let compared = samples.iter().map(|sample| sample.len() - max_pitch as usize).sum();
        Ok(Self { matches, baseline: Histogram::of(&samples.concat()).chance_of_match(), compared })
    }

    /// The pitches that stand out from their neighbours and the baseline, strongest first.
    ///
    /// A multiple of a pitch is only its echo, and is left out, unless it rises above the other multiples.
    /// Then it may be a record and the pitch the size of its fields, so it comes first if it is half as strong.
    pub fn peaks(&self) -> Vec<(usize, f64)> {
        const LARGEST_FIELD: usize = 16;
        // Each with the share that ranks it.
        let mut peaks: Vec<(usize, f64)> = Vec::new();
        for pitch in (2..self.matches.len()).filter(|pitch| self.is_peak(*pitch)) {
            let divisors = || peaks.iter().filter(|(other, _)| pitch % other == 0);
            if divisors().all(|(divisor, _)| self.rises_above_multiples(pitch, *divisor)) {
                let share = self.matches[pitch - 1];
                let fields = divisors()
                    .filter(|(size, _)| *size <= LARGEST_FIELD)
                    .map(|(size, _)| self.matches[size - 1]);
                let rivals = fields.filter(|other| 2.0 * (share - self.baseline) >= other - self.baseline);
                let rank = rivals.map(f64::next_up).fold(share, f64::max);
                peaks.push((pitch, rank));
            }
        }
        peaks.sort_by(|left, right| right.1.total_cmp(&left.1));
        peaks.into_iter().map(|(pitch, _)| (pitch, self.matches[pitch - 1])).collect()
    }

    /// By how much chance alone seldom moves a share.
    fn noise(&self, share: f64) -> f64 {
        5.0 * (share * (1.0 - share) / self.compared as f64).sqrt()
    }

    fn is_peak(&self, pitch: usize) -> bool {
        const CLEAR_LIFT: f64 = 0.02;
        /// A sector's header is less than a hundredth of it.
        const FAINT_LIFT: f64 = 0.003;
        const NEIGHBOURS: usize = 8;
        let [before, share, after] = [pitch - 2, pitch - 1, pitch].map(|index| self.matches[index]);
        // Long runs of one byte lift every pitch, so a peak has to rise above those around it too.
        let around =
            &self.matches[pitch.saturating_sub(NEIGHBOURS + 1)..(pitch + NEIGHBOURS).min(self.matches.len())];
        let mean = around.iter().sum::<f64>() / around.len() as f64;
        let lift = share - self.baseline.max(mean);
        let is_alone = || around.iter().filter(|other| share - **other < lift / 2.0).count() == 1;
        share > before
            && share > after
            && (lift > CLEAR_LIFT || lift > FAINT_LIFT.max(self.noise(share)) && is_alone())
    }

    /// Whether the first few multiples of `pitch` each beat the multiples of `divisor` beside them.
    fn rises_above_multiples(&self, pitch: usize, divisor: usize) -> bool {
        let share_at = |pitch: usize| self.matches.get(pitch - 1).copied();
        [pitch, 2 * pitch, 3 * pitch].into_iter().all(|at| {
            let mut beside = [at - divisor, at + divisor].into_iter().filter_map(share_at);
            share_at(at).is_none_or(|share| beside.all(|other| share - other > self.noise(other)))
        })
    }
}

/// Eight bytes at a time.
fn count_equal(left: &[u8], right: &[u8]) -> usize {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7F; 8]);
    let ((left, left_rest), (right, right_rest)) =
        (left[..right.len()].as_chunks::<8>(), right.as_chunks::<8>());
    let mut equal = left_rest.iter().zip(right_rest).filter(|(left, right)| left == right).count();
    for (left, right) in left.iter().zip(right) {
        let differing = u64::from_ne_bytes(*left) ^ u64::from_ne_bytes(*right);
        equal += (((differing & LOW_BITS) + LOW_BITS) | differing | LOW_BITS).count_zeros() as usize;
    }
    equal
}

#[derive(Clone)]
pub struct Stats {
    pub histogram: Histogram,
    pub autocorrelation: Autocorrelation,
}

impl Stats {
    pub fn of(span: &Span, max_pitch: usize, progress: &Progress) -> Result<Self> {
        let mut histogram = Histogram::of(&[]);
        for_each_chunk(span, progress, |_, bytes| {
            histogram.add(bytes);
            Ok(())
        })?;
        Ok(Self { histogram, autocorrelation: Autocorrelation::of(span, max_pitch, progress)? })
    }
}

/// Gives `sink` each run of at least `min_len` printable ASCII characters.
pub fn strings(
    span: &Span,
    min_len: usize,
    progress: &Progress,
    sink: &mut dyn FnMut(Span, String) -> Result<()>,
) -> Result<()> {
    let mut run = Vec::new();
    let mut close = |run: &mut Vec<u8>, end: u64| {
        let len = run.len() as u64;
        let result =
            if run.len() >= min_len.max(1) { sink(span.sub(end - len, len), latin1(run)) } else { Ok(()) };
        run.clear();
        result
    };
    for_each_chunk(span, progress, |start, bytes| {
        for (offset, &byte) in (start..).zip(bytes) {
            let is_text = matches!(byte, b' '..=b'~');
            if !run.is_empty() && (!is_text || run.len() == LONGEST_STRING.max(min_len)) {
                close(&mut run, offset)?;
            }
            if is_text {
                run.push(byte);
            }
        }
        Ok(())
    })?;
    close(&mut run, span.len)
}

fn for_each_chunk(
    span: &Span,
    progress: &Progress,
    mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<()> {
    progress.expect(span.len);
    for chunk in span.blocks(CHUNK_BYTES) {
        progress.check()?;
        visit(chunk.start - span.start, &chunk.read()?)?;
        progress.advance(chunk.len);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Layer;

    fn noise(len: u32) -> Vec<u8> {
        (0..len / 32).flat_map(|it| <sha2::Sha256 as sha2::Digest>::digest(it.to_le_bytes())).collect()
    }

    fn stats(bytes: Vec<u8>) -> Stats {
        Stats::of(&Layer::of_bytes("data", bytes).all(), 100, &Progress::default()).unwrap()
    }

    #[test]
    fn entropy_and_bits_of_known_data() {
        let histogram = Histogram::of(&[0x01, 0x01, 0x81, 0x03]);
        assert_eq!(histogram.entropy(), 1.5);
        assert_eq!(histogram.bit_shares(), [1.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25]);
        assert_eq!(histogram.chance_of_match(), 0.375);
        assert_eq!(stats(Vec::new()).histogram.entropy().to_string(), "0");
    }

    #[test]
    fn records_show_as_one_peak_and_noise_as_none() {
        let mut records = noise(100_000);
        assert_eq!(stats(records.clone()).autocorrelation.peaks(), []);
        records.chunks_exact_mut(20).for_each(|record| record[..5].copy_from_slice(b"RING\0"));
        let peaks = stats(records).autocorrelation.peaks();
        assert!(matches!(peaks[..], [(20, share)] if (0.25..0.26).contains(&share)), "{peaks:?}");
    }

    fn pitches(bytes: Vec<u8>) -> Vec<usize> {
        let found = Autocorrelation::of(
            &Layer::of_bytes("data", bytes).all(),
            DEFAULT_MAX_PITCH,
            &Progress::default(),
        );
        found.unwrap().peaks().into_iter().map(|(pitch, _)| pitch).collect()
    }

    #[test]
    fn a_sector_shows_by_its_header_alone() {
        let mut sectors = noise(100 * 2352);
        let header = [[0].as_slice(), &[0xFF; 10], &[0, 0, 2, 0, 2, 1, 1, 0x64, 0, 1, 1, 0x64, 0]].concat();
        sectors.chunks_exact_mut(2352).for_each(|sector| sector[..24].copy_from_slice(&header));
        assert_eq!(pitches(sectors), [2352]);
    }

    #[test]
    fn a_record_comes_before_the_size_of_its_fields() {
        let mut records = noise(96_000);
        records.chunks_exact_mut(4).for_each(|word| word[..2].fill(0));
        records.chunks_exact_mut(48).for_each(|record| record[2] = 7);
        assert_eq!(pitches(records), [48, 4]);
    }

    #[test]
    fn strings_keep_their_offsets() {
        let (layer, mut found) = (Layer::of_bytes("data", &b"..\0abc\0hello\xFFtail"[..]), Vec::new());
        let mut keep = |span: Span, text| {
            found.push((span.start, text));
            Ok(())
        };
        strings(&layer.all().after(2), 4, &Progress::default(), &mut keep).unwrap();
        assert_eq!(found, [(7, "hello".to_owned()), (13, "tail".to_owned())]);
    }
}
