//! Sounds as WAV.

use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;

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
    let mut writer = hound::WavWriter::new(&mut *sink, spec).map_err(encoding_failed)?;
    sound.samples.decode(&mut |block| {
        progress.check()?;
        let mut samples = writer.get_i16_writer(block.len() as u32);
        block.iter().for_each(|sample| samples.write_sample(*sample));
        samples.flush().map_err(encoding_failed)
    })?;
    writer.finalize().map_err(encoding_failed)?;
    match sound.loop_range.clone().map(|it| it.start..it.end.min(sound.len)) {
        Some(range) if !range.is_empty() => append_loop(sink, spec.sample_rate, range),
        _ => Ok(()),
    }
}

/// Adds the `smpl` chunk, from which samplers and editors take a loop. `hound` writes no other chunks.
fn append_loop(sink: &mut (impl Write + Seek), rate: u32, range: Range<usize>) -> Result<()> {
    const MIDDLE_C: u32 = 60;
    const RIFF_SIZE_AT: u64 = 4;
    // Maker, product, nanoseconds a sample, note, its fraction, SMPTE format and offset, loops, further bytes.
    let sampler = [0, 0, 1_000_000_000 / rate, MIDDLE_C, 0, 0, 0, 1, 0];
    // Id, forwards, the first sample and the last, a fraction, for ever.
    let endless = [0, 0, range.start as u32, range.end as u32 - 1, 0, 0];
    let body: Vec<u8> = sampler.into_iter().chain(endless).flat_map(u32::to_le_bytes).collect();
    let chunk = [b"smpl", &(body.len() as u32).to_le_bytes(), &body[..]].concat();
    let file_len = sink.seek(SeekFrom::End(0))? + chunk.len() as u64;
    sink.write_all(&chunk)?;
    sink.seek(SeekFrom::Start(RIFF_SIZE_AT))?;
    Ok(sink.write_all(&(file_len as u32 - 8).to_le_bytes())?)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::asset::Untraced;

    fn written(loop_range: Option<Range<usize>>) -> Vec<u8> {
        let samples = Arc::new((0..20).collect::<Vec<i16>>());
        let sound =
            Sound { rate: 8000, channels: 2, len: 10, samples, loop_range, source: Arc::new(Untraced) };
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut sink = Sink::new(file.as_file());
        wav(&sound, &mut sink, &Progress::default()).unwrap();
        sink.flush().unwrap();
        std::fs::read(file.path()).unwrap()
    }

    #[test]
    fn a_loop_is_kept_by_its_first_and_last_sample() {
        let (plain, looped) = (written(None), written(Some(3..8)));
        let word = |at: usize| u32::from_le_bytes(looped[at..at + 4].try_into().unwrap()) as usize;
        let chunk = plain.len();
        assert_eq!((word(4), &looped[8..chunk]), (looped.len() - 8, &plain[8..]));
        assert_eq!((&looped[chunk..chunk + 4], word(chunk + 4)), (&b"smpl"[..], looped.len() - chunk - 8));
        assert_eq!(
            [word(chunk + 16), word(chunk + 36), word(chunk + 52), word(chunk + 56)],
            [125_000, 1, 3, 7]
        );
        assert_eq!(hound::WavReader::new(&looped[..]).unwrap().duration(), 10);
    }
}
