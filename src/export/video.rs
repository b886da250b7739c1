//! Pictures and sound as one AVI file, with each frame as a PNG and the sound as it is.
//!
//! Sources:
//! - Microsoft's AVI RIFF file reference: <https://learn.microsoft.com/windows/win32/directshow/avi-riff-file-reference>

use std::io::{Seek, SeekFrom, Write};

use super::raster::{delays, png};
use crate::asset::{Raster, Sound};
use crate::bytes::Result;
use crate::bytes::limits::Limit;
use crate::jobs::Progress;
use crate::library::writing::Sink;

const FILE_BYTES: Limit =
    Limit { code: "limit.export.avi_bytes", name: "bytes in an AVI file", max: 2 << 30 };
/// A frame starts on a tick, and the ticks until the next are empty. A CD's sectors pass at this rate.
const TICKS_PER_SECOND: u32 = 75;
const HAS_INDEX: u32 = 0x10;
const IS_KEY_FRAME: u32 = 0x10;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(tag: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [tag, &(body.len() as u32).to_le_bytes(), &body[..], &[0][..body.len() % 2]].concat()
}

/// Everything up to the first frame. Its length does not depend on the counts.
fn header(raster: &Raster, sound: Option<&Sound>, ticks: u32, samples: u32, data_len: u32) -> Vec<u8> {
    let (width, height) = raster.canvas.into();
    let stream = |kind: &[u8; 8], numbers: [u32; 5], format: Vec<u8>| {
        let [scale, rate, len, sample_bytes, corner] = numbers;
        let head = chunk(
            b"strh",
            &[kind, &words(&[0, 0, 0, scale, rate, 0, len, 0, u32::MAX, sample_bytes, 0, corner])],
        );
        chunk(b"LIST", &[b"strl", &head, &chunk(b"strf", &[&format])])
    };
    let format = words(&[40, width, height, 1 | 32 << 16, u32::from_le_bytes(*b"MPNG"), 0, 0, 0, 0, 0]);
    let video = stream(b"vidsMPNG", [1, TICKS_PER_SECOND, ticks, 0, width & 0xFFFF | height << 16], format);
    let audio = sound.map(|&Sound { rate, channels, .. }| {
        let (channels, block) = (u32::from(channels), 2 * u32::from(channels));
        let format = words(&[1 | channels << 16, rate, rate * block, block | 16 << 16]);
        stream(b"auds\0\0\0\0", [1, rate, samples, block, 0], format)
    });
    let streams = 1 + u32::from(sound.is_some());
    let main = words(&[
        1_000_000 / TICKS_PER_SECOND,
        0,
        0,
        HAS_INDEX,
        ticks,
        0,
        streams,
        0,
        width,
        height,
        0,
        0,
        0,
        0,
    ]);
    let list = chunk(b"LIST", &[b"hdrl", &chunk(b"avih", &[&main]), &video, &audio.unwrap_or_default()]);
    [b"AVI ", &list[..], b"LIST", &data_len.to_le_bytes(), b"movi"].concat()
}

/// The chunks so far, and their index.
struct Movie<'a, 'b> {
    sink: &'a mut Sink<'b>,
    len: u64,
    index: Vec<u8>,
}

impl Movie<'_, '_> {
    fn add(&mut self, tag: &[u8; 4], bytes: &[u8]) -> Result<()> {
        let flags = if bytes.is_empty() { 0 } else { IS_KEY_FRAME };
        self.index.extend([tag, &words(&[flags, self.len as u32, bytes.len() as u32])[..]].concat());
        let stored = chunk(tag, &[bytes]);
        self.len += stored.len() as u64;
        FILE_BYTES.check(self.len + self.index.len() as u64)?;
        Ok(self.sink.write_all(&stored)?)
    }
}

pub fn avi(raster: &Raster, sound: Option<&Sound>, sink: &mut Sink, progress: &Progress) -> Result<()> {
    sink.write_all(&[&b"RIFF\0\0\0\0"[..], &header(raster, sound, 0, 0, 0)].concat())?;
    let mut frames = raster.frames.iter().zip(delays(&raster.frames, TICKS_PER_SECOND.into()));
    let (mut movie, mut ticks, mut samples) = (Movie { sink, len: 4, index: Vec::new() }, 0_u32, 0_u64);
    // Players want each stretch of sound near the frames that go with it.
    let mut show_until = |movie: &mut Movie, end: u64| -> Result<()> {
        while u64::from(ticks) <= end
            && let Some((frame, delay)) = frames.next()
        {
            progress.check()?;
            if delay > 0 {
                movie.add(b"00dc", &png(&*raster.on_canvas(frame)?)?)?;
            }
            (1..delay).try_for_each(|_| movie.add(b"00dc", &[]))?;
            ticks += u32::from(delay);
        }
        Ok(())
    };
    if let Some(sound) = sound {
        sound.samples.decode(&mut |block| {
            let channels = usize::from(sound.channels.max(1));
            block.chunks(channels << 12).try_for_each(|part| {
                show_until(&mut movie, samples * u64::from(TICKS_PER_SECOND) / u64::from(sound.rate.max(1)))?;
                samples += (part.len() / channels) as u64;
                movie.add(b"01wb", &part.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>())
            })
        })?;
    }
    show_until(&mut movie, u64::MAX)?;
    let Movie { sink, len, index } = movie;
    sink.write_all(&chunk(b"idx1", &[&index]))?;
    let size = sink.stream_position()? as u32 - 8;
    sink.seek(SeekFrom::Start(4))?;
    Ok(sink.write_all(
        &[&size.to_le_bytes()[..], &header(raster, sound, ticks, samples as u32, len as u32)].concat(),
    )?)
}
