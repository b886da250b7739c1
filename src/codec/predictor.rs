//! The filter of CD-i and GameCube ADPCM, which predicts each sample from the two before it.

/// One channel's last two samples. The weights have `FRACTION_BITS`.
#[derive(Clone, Copy, Default)]
pub struct Predictor<const FRACTION_BITS: u32> {
    last: i64,
    before_last: i64,
}

impl<const FRACTION_BITS: u32> Predictor<FRACTION_BITS> {
    /// Sets each sample to the rounded prediction plus the residual of that step.
    ///
    /// `residual` is also asked for the step after the last, and may give anything for that.
    #[inline(always)]
    pub fn run<'a>(
        &mut self,
        weights: [i16; 2],
        residual: impl Fn(usize) -> i64,
        samples: impl IntoIterator<Item = &'a mut i16>,
    ) {
        // Extreme weights overflow 32 bits.
        let [near, far] = weights.map(i64::from);
        let Self { mut last, mut before_last } = *self;
        // Each sample waits for the last, so all that does not is summed one step ahead. The compiler would
        // add a constant last.
        let half = std::hint::black_box(1 << (FRACTION_BITS - 1));
        let addend = |step, before_last: i64| (residual(step) << FRACTION_BITS) + half + far * before_last;
        let mut known = addend(0, before_last);
        for (step, sample) in samples.into_iter().enumerate() {
            (before_last, last) = (last, saturated((known + near * last) >> FRACTION_BITS));
            known = addend(step + 1, before_last);
            *sample = last as i16;
        }
        *self = Self { last, before_last };
    }
}

/// A clamp would lengthen the wait for each sample, and a branch that is hardly ever taken does not.
#[inline(always)]
fn saturated(sample: i64) -> i64 {
    if sample == i64::from(sample as i16) { sample } else { clamped(sample) }
}

#[cold]
#[inline(never)]
fn clamped(sample: i64) -> i64 {
    sample.clamp(i16::MIN.into(), i16::MAX.into())
}
