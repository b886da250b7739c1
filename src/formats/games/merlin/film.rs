//! One animation's channel-15 video: its fields and its frames.

use std::sync::Arc;

use glam::UVec2;

use super::framing::{Chunk, Framing, Holds, Probe, WIDTH, strip_lines};
use crate::asset::{Asset, Palette};
use crate::bytes::cache::key;
use crate::bytes::{Field, Pieces, Reader, Result, Severity, Span, guess};
use crate::codec::cdi::{Bitmap, Coding};
use crate::formats::platforms::cd::census::Census;
use crate::formats::platforms::cdi::colours;
use crate::formats::platforms::cdi::colours::Chosen;
use crate::formats::platforms::cdi::real_time::inference::{LARGEST_SIDE, SCREEN};
use crate::formats::platforms::cdi::real_time::picture::real_time_file;
use crate::formats::{Content, Context};

pub struct Film {
    stream: Span,
    /// Its stretch of the track, which is the same by whichever node it is reached.
    place: Span,
}

impl Film {
    pub fn new(census: &Census, sectors: &[usize], stream: &Span) -> Self {
        let hull = sectors.first().zip(sectors.last()).map_or(0..0, |(first, last)| *first..last + 1);
        Self { stream: stream.clone(), place: census.sectors.part(hull).in_track() }
    }

    pub fn probe(&self) -> Result<Arc<Probe>> {
        self.place.cached(&ProbeOfLength(self.stream.len), || Ok(Probe::of(&self.stream.read()?)))
    }

    /// States what the probe found, and records the chunks.
    pub fn read(&self, r: &mut Reader, cx: &mut Context) -> Result<Arc<Probe>> {
        r.open(&self.stream, |r| self.read_loaded(r, cx))
    }

    fn read_loaded(&self, r: &mut Reader, cx: &mut Context) -> Result<Arc<Probe>> {
        let probe = self.place.cached(&ProbeOfLength(self.stream.len), || Ok(Probe::of(r.peek())))?;
        let figures = probe.figures;
        let (good, lines, longest) = (figures.good_lines, figures.lines, figures.longest_good_line);
        let good_lines =
            format!("{good} of {lines} ({} %), the longest {longest} pixels", figures.good_percent());
        cx.fact("Good RL7 lines", &good_lines);
        let Some(framing) = probe.framing else {
            let finding = if figures.pass() {
                "reads as RL7, but no known framing fits"
            } else {
                "does not read as RL7"
            };
            cx.fact("Video (inferred)", finding);
            r.add(Field::opaque("unknown_video", self.stream.clone()));
            r.report(
                "merlin.video.layout",
                Severity::Note,
                Some(self.stream.clone()),
                format_args!("the video {finding}; good lines: {good_lines}"),
            );
            return Ok(probe);
        };
        cx.fact(
            "Video (inferred)",
            format!("{} RL7 frames, framing \"{}\"", probe.frame_count(), framing.name()),
        );
        let label = guess("video", "The framing is inferred, and accounts for the whole stream.");
        r.group(label, |r| self.read_chunks(r, framing, &probe.chunks))?;
        Ok(probe)
    }

    fn read_chunks(&self, r: &mut Reader, framing: Framing, chunks: &[Chunk]) -> Result<()> {
        if let (Framing::Table { start }, count) = (framing, chunks.len()) {
            r.skip("unknown_header", start)?;
            r.lazy_array("table", count, 8, |r| r.tuple::<u32, _>("frame", ["offset", "size"]))?;
        }
        let header = if matches!(framing, Framing::Lengths { .. }) { 4 } else { 0 };
        for (index, Chunk { body, holds }) in chunks.iter().enumerate() {
            r.group(index, |r| {
                r.skip("padding", body.start - header - (r.offset() - self.stream.start) as usize)?;
                if header > 0 {
                    r.u32("length")?;
                }
                r.limited(body.len(), |r| match *holds {
                    Holds::Frame { lines, len } => {
                        rl7(r.ahead(), lines).read_measured_lines(r, len).map(|()| r.tail())
                    }
                    Holds::Palette { shape, start } => {
                        r.skip("unknown_header", start).and_then(|()| shape.read(r).map(drop))
                    }
                    Holds::Unknown => Ok(()),
                })
            })?;
            r.last().means(|| match holds {
                Holds::Frame { lines, .. } => format!("a frame of {lines} lines"),
                Holds::Palette { .. } => "a palette".to_owned(),
                Holds::Unknown => "unknown".to_owned(),
            });
        }
        r.tail();
        Ok(())
    }

    /// The frames as the options have them. There are none unless the probe passed or the strip is asked for.
    pub fn frames(&self, probe: &Probe, cx: &mut Context) -> Result<Vec<Bitmap>> {
        let is_strip = cx.switch(
            "strip",
            "Cut the good lines as a strip",
            probe.framing.is_none() && probe.figures.pass(),
        )?;
        cx.mark_guess();
        let mut frames = if is_strip { self.strip(cx)? } else { self.chunk_frames(probe)? };
        let Some(first_own) = frames.first().map(|_| frames.iter().find_map(|frame| frame.palette.clone()))
        else {
            return Ok(frames);
        };
        let file = real_time_file(cx.place).filter(|_| first_own.is_none());
        let offers = file.map(colours::offers_beside).unwrap_or_default();
        let chosen = colours::choose(cx, first_own.as_ref().map(|_| "In the stream"), &offers, 128)?;
        for frame in &mut frames {
            frame.palette = match &chosen {
                Chosen::Own => frame.palette.take().or_else(|| first_own.clone()),
                Chosen::Other(palette) => Some(palette.clone()),
            };
        }
        Ok(frames)
    }

    /// Each frame has the palette that came last before it.
    fn chunk_frames(&self, probe: &Probe) -> Result<Vec<Bitmap>> {
        let (mut frames, mut palette) = (Vec::new(), None::<Palette>);
        for Chunk { body, holds } in &probe.chunks {
            let span = self.stream.sub(body.start as u64, body.len() as u64);
            match *holds {
                Holds::Frame { lines, .. } => {
                    frames.push(Bitmap { palette: palette.clone(), ..rl7(span, lines) });
                }
                Holds::Palette { shape, start } => palette = Some(shape.palette(&span.after(start as u64))?),
                Holds::Unknown => {}
            }
        }
        Ok(frames)
    }

    fn strip(&self, cx: &mut Context) -> Result<Vec<Bitmap>> {
        let stored = self.stream.read()?;
        let lines: Vec<_> =
            strip_lines(&stored).filter(|line| line.is_good(WIDTH)).map(|line| line.bytes).collect();
        let height =
            cx.number("lines", "Lines in a frame", 8..=LARGEST_SIDE.into(), SCREEN.y.into())? as usize;
        cx.mark_guess();
        let first = cx.number("first-line", "First line", 0..=LARGEST_SIDE.into(), 0)? as usize;
        cx.mark_guess();
        let frames = lines.get(first..).unwrap_or_default().chunks(height).map(|lines| {
            let mut pieces = Pieces::default();
            for run in lines.chunk_by(|line, next| line.end == next.start) {
                let (start, end) = (run[0].start as u64, run[run.len() - 1].end as u64);
                pieces.push(&self.stream.sub(start, end - start));
            }
            rl7(pieces.into_layer("good lines").all(), height)
        });
        Ok(frames.collect())
    }
}

fn rl7(pixels: Span, lines: usize) -> Bitmap {
    Bitmap::new(Coding::Rl7, pixels, UVec2::new(SCREEN.x, lines as u32))
}

/// As a record of its stream, a film is only bytes and fields: its animation plays it.
impl Content for Film {
    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        self.read(r, cx).map(|_| Asset::None)
    }
}

// A film is known by its sectors, since its animation and its stream join them into different layers.
key!(struct ProbeOfLength(u64) => Probe);
