//! What the ADPCM decoders share.

/// The nearest 16-bit sample.
///
/// Each sample waits for the one before. A clamp would lengthen that chain, and a branch that is hardly ever
/// taken does not.
#[inline(always)]
pub fn saturated(sample: i64) -> i64 {
    if sample == i64::from(sample as i16) { sample } else { clamped(sample) }
}

#[cold]
#[inline(never)]
fn clamped(sample: i64) -> i64 {
    sample.clamp(i16::MIN.into(), i16::MAX.into())
}
