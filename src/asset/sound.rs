//! Sampled sound.

use std::ops::Range;
use std::sync::Arc;

use super::{Strided, Traced};
use crate::bytes::cache::Weigh;
use crate::bytes::{Result, Span};

/// Decodes a sound from its start, a block at a time, so that a long one is never held whole.
pub trait Samples: Send + Sync {
    /// Gives `sink` every sample in order, channels interleaved, and stops at its first error.
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()>;

    /// False if whatever is wrong with the sound was found when it was made.
    fn can_fail(&self) -> bool {
        true
    }

    fn held_bytes(&self) -> usize {
        0
    }
}

impl Samples for Vec<i16> {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        sink(self)
    }

    fn held_bytes(&self) -> usize {
        self.weight()
    }
}

#[derive(Clone)]
pub struct Sound {
    pub rate: u32,
    pub channels: u16,
    /// Samples in each channel.
    pub len: usize,
    pub samples: Arc<dyn Samples>,
    pub loop_range: Option<Range<usize>>,
    /// By position in time: element `n` is sample `n` of every channel.
    pub source: Traced,
}

impl Sound {
    /// One channel of samples that lie back to back in `stored`.
    pub fn mono(rate: u32, samples: Vec<i16>, stored: Span, sample_bytes: u64) -> Self {
        let source = Arc::new(Strided { span: stored, stride: sample_bytes });
        Self { rate, channels: 1, len: samples.len(), samples: Arc::new(samples), loop_range: None, source }
    }

    pub fn seconds(&self) -> f64 {
        self.len as f64 / f64::from(self.rate.max(1))
    }
}

impl Weigh for Sound {
    fn weight(&self) -> usize {
        self.samples.held_bytes()
    }
}
