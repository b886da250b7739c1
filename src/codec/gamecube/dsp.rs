//! DSP ADPCM: frames of one header byte and fourteen 4-bit residuals.

use std::array::from_fn;
use std::sync::Arc;

use crate::asset::{Origin, PerElement, Samples, Sound};
use crate::bytes::{Bytes, Result, Span};
use crate::codec::predictor::Predictor;

pub const FRAME_BYTES: usize = 8;
const FRAME_SAMPLES: usize = 14;
const FRAMES_PER_BLOCK: usize = 1024;

/// The eight predictors that a frame chooses from: weights of the last two samples, with 11 fraction bits.
pub type Coefficients = [[i16; 2]; 8];

/// How many samples lie in the first `nibbles` nibbles, of which each frame's header takes two.
pub fn samples_in(nibbles: usize) -> usize {
    nibbles / 16 * FRAME_SAMPLES + (nibbles % 16).saturating_sub(2)
}

/// The mono sound in `frames`, cut to `len` samples if that is given.
pub fn sound(frames: &Span, coefficients: Coefficients, rate: u32, len: Option<usize>) -> Result<Sound> {
    let stored = frames.read()?;
    let len = samples_in(stored.len() * 2).min(len.unwrap_or(usize::MAX));
    let samples = Arc::new(Adpcm { stored: stored.clone(), coefficients, len });
    let start = frames.start;
    let source = Arc::new(PerElement {
        layer: frames.layer.clone(),
        count: len,
        locate: move |sample| offsets_of(sample).map(|at| start + at as u64..start + at as u64 + 1),
        describe: move |sample: usize, origin: Origin| {
            let [byte, header] = offsets_of(sample).map(|at| stored[at]);
            origin
                .value("residual", residuals(byte)[sample % 2])
                .value("predictor", header >> 4 & 7)
                .value("shift", header & 15)
        },
    });
    Ok(Sound { rate, channels: 1, len, samples, loop_range: None, source })
}

/// The byte that holds a sample's residual, and the header of its frame.
fn offsets_of(sample: usize) -> [usize; 2] {
    let header = sample / FRAME_SAMPLES * FRAME_BYTES;
    [header + 1 + sample % FRAME_SAMPLES / 2, header]
}

pub fn residuals(byte: u8) -> [i8; 2] {
    [byte as i8 >> 4, (byte << 4) as i8 >> 4]
}

struct Adpcm {
    stored: Bytes,
    coefficients: Coefficients,
    len: usize,
}

impl Samples for Adpcm {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        let mut predictor = Predictor::<11>::default();
        let mut block = Vec::new();
        let mut left = self.len;
        for frames in self.stored.chunks(FRAMES_PER_BLOCK * FRAME_BYTES) {
            let (whole, rest) = frames.as_chunks::<FRAME_BYTES>();
            let cut = (!rest.is_empty()).then(|| from_fn(|at| rest.get(at).copied().unwrap_or(0)));
            block.resize(frames.len().div_ceil(FRAME_BYTES) * FRAME_SAMPLES, 0);
            let frames = whole.iter().chain(&cut);
            for (frame, samples) in frames.zip(block.as_chunks_mut::<FRAME_SAMPLES>().0) {
                let (header, nibbles) = (frame[0], i64::from_be_bytes(*frame) << 8);
                let residual = |step: usize| (nibbles << (4 * step) >> 60) << (header & 15);
                predictor.run(self.coefficients[usize::from(header >> 4 & 7)], residual, samples);
            }
            block.truncate(left);
            if block.is_empty() {
                break;
            }
            left -= block.len();
            sink(&block)?;
        }
        Ok(())
    }

    fn can_fail(&self) -> bool {
        false
    }

    fn held_bytes(&self) -> usize {
        self.stored.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::{Layer, Trail};

    #[test]
    fn a_predictor_carries_the_last_sample_on() {
        let layer = Layer::of_bytes("frames", vec![0x12, 0x1F, 0x70]);
        let mut coefficients = Coefficients::default();
        coefficients[1] = [2048, 0];
        let sound = sound(&layer.all(), coefficients, 8000, None).unwrap();
        assert_eq!(sound.pcm().unwrap(), [4, 0, 28, 28]);
        assert_eq!(sound.source.origin(2).unwrap().focus, layer.span(2, 1));
        assert_eq!(sound.source.elements(&Trail::new(layer.span(1, 1))), (0..2).into());
        assert_eq!(sound.source.elements(&Trail::new(layer.span(0, 1))), (0..4).into());
    }

    #[test]
    fn extreme_frames_saturate() {
        let layer = Layer::of_bytes("frames", vec![0x7F; 16]);
        let sound = sound(&layer.all(), [[i16::MAX; 2]; 8], 8000, Some(20)).unwrap();
        assert_eq!(sound.pcm().unwrap(), [i16::MAX; 20]);
    }
}
