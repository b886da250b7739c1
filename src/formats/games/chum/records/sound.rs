//! SOUND: mono DSP ADPCM behind a copy of the console's voice parameters.

use std::ops::Range;

use crate::bytes::{Naming, Reader, Result, Severity, Span, guess, record};
use crate::codec::gamecube::dsp::{self, Coefficients, FRAME_BYTES};

record! {
    struct Weights {
        last: i16,
        before_last: i16,
    }
}

pub struct Sound {
    pub rate: u32,
    pub len: usize,
    pub loop_range: Option<Range<usize>>,
    pub coefficients: Coefficients,
    pub frames: Span,
}

/// With `needs_proof`, the header must agree with the frames in every way that it can, since other
/// platforms use other codecs.
pub fn read(r: &mut Reader, needs_proof: bool) -> Result<Sound> {
    let doubt = if needs_proof { Severity::Warning } else { Severity::Note };
    r.u8("unknown_0x00")?;
    r.skip("junk", 3)?;
    let rate = r.u32("sample_rate")?;
    if rate == 0 {
        r.error("chum.sound.rate", "a sample rate of 0 cannot be played");
    }
    r.skip("junk", 4)?;
    let stated_len = r.u32("data_length")? as usize;
    let length_span = r.last_span();
    let loops = r.u16(guess("loops", ""))? != 0;
    r.u16(guess("format", "0 is ADPCM."))?;
    let loop_start = r.u32(guess("loop_start_nibble", ""))? as usize;
    let nibbles = r.u32(("nibble_count", "Frame headers included."))? as usize;
    if nibbles.div_ceil(16).abs_diff(stated_len.div_ceil(FRAME_BYTES)) > usize::from(!needs_proof) {
        r.report(
            "chum.sound.nibbles",
            doubt,
            Some(r.last_span()),
            format_args!("{nibbles} nibbles do not match {stated_len} bytes of frames"),
        );
    }
    r.u32(guess("first_nibble", ""))?;
    r.u32(("pitch", "The rate as a share of 48 kHz, with 16 fraction bits."))?;
    r.skip("padding", 10)?;
    let coefficients = r.value::<[Weights; _]>("coefficients")?.map(|it| [it.last, it.before_last]);
    r.i16(guess("gain", ""))?;
    let first_header = r.u16(("first_header", "A copy of the first frame's header byte."))?;
    let copy_span = r.last_span();
    r.value::<[i16; 2]>(guess("start_history", "Not applied: decoding starts from silence."))?;
    r.value::<[i16; 3]>(guess("loop_state", ""))?;
    if r.peek().first().map_or(needs_proof, |header| u16::from(*header) != first_header) {
        r.report(
            "chum.sound.first_frame",
            doubt,
            Some(copy_span),
            "the first frame's header differs from its copy",
        );
    }
    let stored_len = stated_len.min(r.remaining());
    if stored_len < stated_len {
        let message = format!("the frames should take {stated_len} bytes, but {stored_len} are left");
        r.report("chum.sound.cut_short", Severity::Error, Some(length_span), message);
    }
    let frames = r.ahead().sub(0, stored_len as u64);
    r.lazy_array("frames", stored_len / FRAME_BYTES, FRAME_BYTES, read_frame)?;
    r.last().mark_naming(Naming::Alike);
    if !stored_len.is_multiple_of(FRAME_BYTES) {
        r.lazy("last_frame", stored_len % FRAME_BYTES, read_frame)?;
    }
    let len = dsp::samples_in(nibbles.min(stored_len * 2));
    let loop_range = Some(dsp::samples_in(loop_start)..len).filter(|range| loops && !range.is_empty());
    Ok(Sound { rate, len, loop_range, coefficients, frames })
}

fn read_frame(r: &mut Reader) -> Result<()> {
    r.hex::<u8>("header")?;
    r.last().bits("predictor", 0x70).bits("shift", 0x0F);
    let pair = |r: &mut Reader| {
        let [first, second] = dsp::residuals(r.hex::<u8>("pair")?);
        r.last().means(|| format!("{first}, {second}"));
        Ok(())
    };
    r.lazy_array("residuals", r.remaining(), 1, pair).map(drop)
}
