//! VADPCM: 16 four-bit residuals to a frame, through one of a code book's second-order predictors.

use std::sync::Arc;

use crate::asset::{Origin, Provenance, Samples, Sound};
use crate::bytes::{Error, Ranges, Result, Span, Trail};

pub const FRAME_BYTES: usize = 9;
pub const FRAME_SAMPLES: usize = 16;
pub const PREDICTOR_BYTES: usize = 32;
/// A frame names its predictor in four bits.
pub const MOST_PREDICTORS: usize = 16;
const FRACTION_BITS: u32 = 11;

/// What the second last and the last sample add to each of the next eight.
type Predictor = [[i16; 8]; 2];

#[derive(Clone)]
pub struct CodeBook {
    predictors: Vec<Predictor>,
    span: Option<Span>,
}

impl CodeBook {
    /// Predictors of two rows of eight big-endian `i16`, back to back.
    pub fn read(span: &Span) -> Result<Self> {
        let stored = span.sub(0, span.len.min((MOST_PREDICTORS * PREDICTOR_BYTES) as u64)).read()?;
        let weights: Vec<i16> = stored.as_chunks().0.iter().copied().map(i16::from_be_bytes).collect();
        Ok(Self { predictors: weights.as_chunks().0.as_chunks().0.to_vec(), span: Some(span.clone()) })
    }

    /// Predicts nothing. Where the real book is not known, the residuals alone are still recognisable.
    pub fn blank() -> Self {
        Self { predictors: vec![Predictor::default(); MOST_PREDICTORS], span: None }
    }

    /// Fails at the first frame that names a predictor beyond the book.
    pub fn check(&self, frames: &Span) -> Result<()> {
        let stored = frames.read()?;
        let mut numbered = stored.as_chunks().0.iter().enumerate();
        numbered.try_for_each(|(index, frame)| self.predictor(frames, index, frame).map(drop))
    }

    #[inline]
    fn predictor(&self, frames: &Span, index: usize, frame: &[u8; FRAME_BYTES]) -> Result<&Predictor> {
        let (wanted, count) = (frame[0] & 15, self.predictors.len());
        self.predictors.get(usize::from(wanted)).ok_or_else(|| {
            Error::damaged(
                "vadpcm.predictor",
                format!("frame {index} uses predictor {wanted}, but the code book has {count}"),
            )
            .at(frames.sub((index * FRAME_BYTES) as u64, 1))
        })
    }
}

/// The mono sound in `frames`, without any last partial frame. Nothing is decoded until it is played.
pub fn sound(frames: &Span, book: CodeBook, rate: u32) -> Sound {
    streamed(frames, book, rate, false)
}

/// [`sound`] that fails now if a frame names a predictor beyond the book.
pub fn checked_sound(frames: &Span, book: CodeBook, rate: u32) -> Result<Sound> {
    book.check(frames).map(|()| streamed(frames, book, rate, true))
}

fn streamed(frames: &Span, book: CodeBook, rate: u32, is_checked: bool) -> Sound {
    let len = frames.len as usize / FRAME_BYTES * FRAME_SAMPLES;
    let stream = Arc::new(Stream { frames: frames.clone(), book, len, is_checked });
    Sound { rate, channels: 1, len, samples: stream.clone(), loop_range: None, source: stream }
}

struct Stream {
    frames: Span,
    book: CodeBook,
    len: usize,
    is_checked: bool,
}

fn decode_half(
    [second_last_weights, last_weights]: &Predictor,
    residuals: [i8; 8],
    shift: u8,
    before: &[i16; 8],
) -> [i16; 8] {
    // A residual reaches its own sample in full, and each later one as the last sample would.
    let mut reach = [0; 16];
    reach[7] = 1 << FRACTION_BITS;
    reach[8..].copy_from_slice(last_weights);
    let mut own = [0i32; 8];
    for (from, residual) in residuals.into_iter().enumerate() {
        for (sum, weight) in own.iter_mut().zip(&reach[7 - from..]) {
            *sum += i32::from(*weight) * i32::from(residual);
        }
    }
    let mut samples = [0; 8];
    for (at, sample) in samples.iter_mut().enumerate() {
        let sum = i64::from(second_last_weights[at]) * i64::from(before[6])
            + i64::from(last_weights[at]) * i64::from(before[7])
            + (i64::from(own[at]) << shift);
        *sample = (sum >> FRACTION_BITS).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    }
    samples
}

fn residual(frame: &[u8], sample: usize) -> i8 {
    (frame[1 + sample / 2] << (sample % 2 * 4)).cast_signed() >> 4
}

impl Samples for Stream {
    fn can_fail(&self) -> bool {
        !self.is_checked
    }

    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        const BLOCK_FRAMES: usize = 512;
        let stored = self.frames.read()?;
        let (mut half, mut block) = ([0; 8], Vec::new());
        for (first, frames) in (0..).step_by(BLOCK_FRAMES).zip(stored.as_chunks().0.chunks(BLOCK_FRAMES)) {
            block.clear();
            for (index, frame) in (first..).zip(frames) {
                let predictor = self.book.predictor(&self.frames, index, frame)?;
                for start in [0, 8] {
                    let residuals = std::array::from_fn(|at| residual(frame, start + at));
                    half = decode_half(predictor, residuals, frame[0] >> 4, &half);
                    block.extend(half);
                }
            }
            sink(&block)?;
        }
        Ok(())
    }
}

impl Provenance for Stream {
    fn origin(&self, sample: usize) -> Option<Origin> {
        let (index, inside) = (sample / FRAME_SAMPLES, sample % FRAME_SAMPLES);
        let span =
            (sample < self.len).then(|| self.frames.sub((index * FRAME_BYTES) as u64, FRAME_BYTES as u64))?;
        let frame = span.read().ok()?;
        let predictor = usize::from(frame[0] & 15);
        let origin = Origin::new(span.sub(1 + inside as u64 / 2, 1))
            .and(span.sub(0, 1).range())
            .value("residual", residual(&frame, inside))
            .value("shift", frame[0] >> 4)
            .value("predictor", predictor);
        Some(match &self.book.span {
            Some(book) => origin
                .also("predictor", book.sub((predictor * PREDICTOR_BYTES) as u64, PREDICTOR_BYTES as u64)),
            None => origin,
        })
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let (frame_bytes, frame_samples) = (FRAME_BYTES as u64, FRAME_SAMPLES as u64);
        let samples_of = |offset: u64| {
            let offset = offset - self.frames.start;
            let first = offset / frame_bytes * frame_samples;
            match offset % frame_bytes {
                0 => first..first + frame_samples,
                byte => first + 2 * (byte - 1)..first + 2 * byte,
            }
        };
        let whole_frames = self.frames.sub(0, self.len as u64 / frame_samples * frame_bytes);
        let ranges = selected.seen_from(&self.frames.layer);
        let touched = ranges.within(whole_frames.range()).map(|range| {
            let last_header = (range.end - 1) - (range.end - 1 - self.frames.start) % frame_bytes;
            let last = if range.contains(&last_header) { last_header } else { range.end - 1 };
            samples_of(range.start).start..samples_of(last).end
        });
        touched.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::Layer;

    fn two_frames() -> Span {
        Layer::of_bytes("frames", hex::decode("207F80000000000001F1700000000000000000").unwrap()).all()
    }

    #[test]
    fn a_blank_book_gives_the_shifted_residuals() {
        let pcm = sound(&two_frames(), CodeBook::blank(), 8000).pcm().unwrap();
        assert_eq!((&pcm[..4], &pcm[15..18], pcm.len()), (&[28, -4, -32, 0][..], &[4, i16::MAX, 0][..], 32));
    }

    #[test]
    fn a_predictor_beyond_the_book_is_damage() {
        let book = CodeBook::read(&Layer::of_bytes("book", vec![0; PREDICTOR_BYTES]).all()).unwrap();
        let message = "at 0x9: vadpcm.predictor 1 1 1";
        assert_eq!(book.check(&two_frames()).unwrap_err().placed(), message);
        assert_eq!(sound(&two_frames(), book, 8000).pcm().unwrap_err().placed(), message);
    }

    #[test]
    fn samples_and_bytes_lead_to_each_other() {
        let frames = two_frames();
        let source = sound(&frames, CodeBook::blank(), 8000).source;
        assert_eq!(source.origin(21).unwrap().bytes.ranges.members().collect::<Vec<_>>(), [9, 12]);
        for (bytes, samples) in [(12..13, 20..22), (9..10, 16..32), (8..11, 14..32), (18..19, 0..0)] {
            let selected = Trail::new(frames.sub(bytes.start, bytes.end - bytes.start));
            assert_eq!(source.elements(&selected), samples.into());
        }
    }
}
