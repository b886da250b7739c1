//! WAV sounds. The chunks are read as in any RIFF file, and each sample by `hound`.
//!
//! Sources:
//! - hound: <https://github.com/ruuda/hound>

use std::ops::Range;
use std::sync::Arc;

use hound::{Sample, SampleFormat};

use super::{chunks, record_bytes};
use crate::asset::{Asset, Kind, Samples, Sound, Strided};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{
    ElementLayout, Endian, Error, Layer, Naming, Reader, Result, Scalar, Severity, Span, Storage,
};
use crate::formats::{Candidate, Content, Context, Identity};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
/// The true coding is then at the start of the subformat.
const EXTENSIBLE: u16 = 0xFFFE;
/// More of a `fmt ` or `smpl` chunk than this is not read.
const LONGEST_CHUNK_BYTES: u64 = 1 << 16;
const FRAMES_PER_BLOCK: u64 = 1 << 14;
const CHANNELS: Limit = Limit { code: "limit.wav.channels", name: "channels in one sound", max: 64 };
const RATE: Limit = Limit { code: "limit.wav.rate", name: "samples a second", max: 1_000_000 };

pub fn probe(candidate: &Candidate) -> Option<Identity> {
    let head = candidate.head;
    if !head.starts_with(b"RIFF") || head.get(8..12)? != b"WAVE" {
        return None;
    }
    // A sound that cannot be decoded is plain data, which an export copies.
    let stated = memchr::memmem::find(head, b"fmt ").and_then(|at| head.get(at + 8..));
    let stated = stated.map(|bytes| Layer::of_bytes("fmt", bytes.to_vec()).all());
    let format = stated.and_then(|span| Reader::quietly(&span, Format::read).ok());
    let kind = if format.is_none_or(|it| it.sample_format().is_ok()) { Kind::Sound } else { Kind::Data };
    Some(Identity::new(kind, "WAV", Wav(candidate.bytes.clone())))
}

#[derive(Clone, Copy)]
struct Format {
    coding: u16,
    channels: u16,
    rate: u32,
    /// Samples are aligned to the top of whole bytes, so these count as if all their bits were used.
    sample_bytes: u16,
}

impl Format {
    fn read(r: &mut Reader) -> Result<Self> {
        r.set_endian(Endian::Little);
        let read_coding =
            |r: &mut Reader, name| r.u16(name).inspect(|coding| _ = r.last().means(|| coding_name(*coding)));
        let mut coding = read_coding(r, "coding")?;
        let (channels, rate) = (r.u16("channels")?, r.u32("rate")?);
        r.u32("bytes_per_second")?;
        let (frame_bytes, bits) = (r.u16("block_align")?, r.u16("bits_per_sample")?);
        if r.remaining() >= 2 {
            r.u16("extension_size")?;
        }
        if coding == EXTENSIBLE {
            r.u16("valid_bits")?;
            r.hex::<u32>("channel_mask")?;
            coding = read_coding(r, "subformat")?;
        }
        r.rest("extension");
        let sample_bytes = frame_bytes.checked_div(channels).unwrap_or(0).max(bits.div_ceil(8));
        Ok(Self { coding, channels, rate, sample_bytes })
    }

    fn sample_format(self) -> Result<SampleFormat> {
        let what = match (self.coding, self.sample_bytes) {
            (PCM, 1..=4) => return Ok(SampleFormat::Int),
            (FLOAT, 4) => return Ok(SampleFormat::Float),
            (PCM | FLOAT, bytes) => format!("{}-bit {}", u32::from(bytes) * 8, coding_name(self.coding)),
            (other, _) => coding_name(other),
        };
        Err(Error::unsupported("wav.coding", format!("WAV samples in {what} cannot be decoded")))
    }

    fn frame_bytes(self) -> u64 {
        u64::from(self.sample_bytes) * u64::from(self.channels)
    }

    /// The first sample of `stored`, scaled to 16 bits.
    fn sample(self, stored: &mut &[u8]) -> Result<i16> {
        let (format, bits) = (self.sample_format()?, self.sample_bytes * 8);
        let sample = match format {
            SampleFormat::Int => {
                i32::read(stored, format, self.sample_bytes, bits).map(|it| (it << (32 - bits) >> 16) as i16)
            }
            SampleFormat::Float => f32::read(stored, format, 4, bits).map(|it| (it * 32768.0).round() as i16),
        };
        sample.map_err(|cause| Error::damaged("wav.sample", cause))
    }
}

fn coding_name(coding: u16) -> String {
    let name = match coding {
        PCM => "PCM",
        2 => "Microsoft ADPCM",
        FLOAT => "floating point",
        6 => "A-law",
        7 => "µ-law",
        0x11 => "IMA ADPCM",
        0x55 => "MP3",
        EXTENSIBLE => "extensible",
        _ => return format!("coding {coding:#X}"),
    };
    name.to_owned()
}

struct Wav(Layer);

impl Content for Wav {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        let (mut format, mut data, mut loop_range) = (None, None, None);
        chunks::read(r, &self.0, &mut |r, tag, span| {
            match tag {
                b"fmt " if span.len <= LONGEST_CHUNK_BYTES => format = Some(r.open(span, Format::read)?),
                b"smpl" if span.len <= LONGEST_CHUNK_BYTES => loop_range = r.open(span, read_sampler)?,
                b"fact" if span.len == 4 => _ = r.open(span, |r| r.u32("sample_count"))?,
                b"data" if data.is_none() => record_samples(r, format, data.insert(span.clone()))?,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        let missing = |tag| {
            Error::damaged("wav.chunk.missing", format!("the sound has no {tag} chunk that can be read"))
        };
        let (format, data) = (format.ok_or_else(|| missing("fmt"))?, data.ok_or_else(|| missing("data"))?);
        cx.fact("Coding", coding_name(format.coding));
        format.sample_format()?;
        cx.fact("Bits", format.sample_bytes * 8);
        let Format { channels, rate, .. } = format;
        if channels == 0 || rate == 0 {
            return Err(Error::damaged(
                "wav.format",
                format!("the sound has {channels} channels and a rate of {rate}"),
            ));
        }
        CHANNELS.check(channels.into()).and(RATE.check(rate.into()))?;
        let (stride, len) = (format.frame_bytes(), data.len / format.frame_bytes());
        limits::SOUND_SAMPLES.check(len * u64::from(channels))?;
        let span = data.sub(0, len * stride);
        Ok(Asset::Sound(Sound {
            rate,
            channels,
            len: len as usize,
            samples: Arc::new(Pcm { span: span.clone(), format }),
            loop_range: loop_range.filter(|it: &Range<usize>| !it.is_empty() && it.end as u64 <= len),
            source: Arc::new(Strided { span, stride }),
        }))
    }
}

fn record_samples(r: &mut Reader, format: Option<Format>, data: &Span) -> Result<()> {
    let Some(format) = format.filter(|it| it.sample_format().is_ok() && it.channels > 0) else {
        return record_bytes(r, "unknown", data);
    };
    r.distant_array("samples", data, format.frame_bytes(), move |r, _| {
        (0..usize::from(format.channels)).try_for_each(|channel| match format.sample_bytes {
            _ if format.coding == FLOAT => r.f32(channel).map(drop),
            1 => r.u8(channel).map(drop),
            2 => r.i16(channel).map(drop),
            3 => {
                let value = i32::read(&mut r.peek(), SampleFormat::Int, 3, 24)
                    .map_err(|cause| Error::damaged("wav.sample", cause))?;
                r.decoded(channel, 3, Storage::Number(Scalar::signed(3, Endian::Little)), value)
            }
            _ => r.i32(channel).map(drop),
        })
    });
    r.last().mark_layout(ElementLayout::Uniform).mark_naming(Naming::Numbered);
    let rest = data.after(data.len - data.len % format.frame_bytes());
    if rest.len > 0 {
        r.report(
            "wav.partial_sample",
            Severity::Warning,
            Some(rest.clone()),
            "the data ends in the middle of a sample",
        );
    }
    record_bytes(r, "unknown_tail", &rest)
}

/// Gives the first loop.
fn read_sampler(r: &mut Reader) -> Result<Option<Range<usize>>> {
    for name in [
        "manufacturer",
        "product",
        "sample_period",
        "unity_note",
        "pitch_fraction",
        "smpte_format",
        "smpte_offset",
    ] {
        r.u32(name)?;
    }
    let count = r.u32("loop_count")?;
    r.u32("sampler_data_size")?;
    let loops = r.array("loops", count as usize, 24, |r| {
        let _ = (r.u32("id")?, r.u32("type")?);
        let (start, last) = (r.u32("start")?, r.u32(("end", "The last sample that is played."))?);
        let _ = (r.u32("fraction")?, r.u32("play_count")?);
        Ok(start as usize..last as usize + 1)
    })?;
    r.rest("sampler_data");
    Ok(loops.first().cloned())
}

struct Pcm {
    span: Span,
    format: Format,
}

impl Samples for Pcm {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        self.span.blocks(FRAMES_PER_BLOCK * self.format.frame_bytes()).try_for_each(|block| {
            let (stored, count) = (block.read()?, block.len / u64::from(self.format.sample_bytes));
            let mut rest = &stored[..];
            sink(&(0..count).map(|_| self.format.sample(&mut rest)).collect::<Result<Vec<_>>>()?)
        })
    }
}
