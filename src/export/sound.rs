//! Sounds as WAV.

use super::encoding_failed;
use crate::asset::Sound;
use crate::bytes::{Result, limits};
use crate::jobs::Progress;
use crate::library::writing::Sink;

pub fn wav(sound: &Sound, sink: &mut Sink, progress: &Progress) -> Result<()> {
    let spec = hound::WavSpec {
        channels: sound.channels.max(1),
        sample_rate: sound.rate.max(1),
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    limits::SOUND_SAMPLES.check((sound.len as u64).saturating_mul(sound.channels.into()))?;
    let mut writer = hound::WavWriter::new(sink, spec).map_err(encoding_failed)?;
    sound.samples.decode(&mut |block| {
        progress.check()?;
        let mut samples = writer.get_i16_writer(block.len() as u32);
        block.iter().for_each(|sample| samples.write_sample(*sample));
        samples.flush().map_err(encoding_failed)
    })?;
    writer.finalize().map_err(encoding_failed)
}
