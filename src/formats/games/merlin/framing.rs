//! The probe that tests whether channel 15 is RL7, and finds its frames without knowing their framing.

use std::ops::Range;

use crate::bytes::cache::Weigh;
use crate::codec::cdi::palette::Shape;
use crate::codec::cdi::run_length;
use crate::formats::platforms::cd::census::percent;
use crate::formats::platforms::cd::sector::FORM_2_BYTES;
use crate::formats::platforms::cdi::real_time::inference::{LARGEST_SIDE, SCREEN};

pub const WIDTH: usize = SCREEN.x as usize;
const LENGTH_BYTES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// Each chunk starts with its length, which may count itself. A length of zero may skip to the next sector.
    Lengths { is_inclusive: bool, skips: bool },
    /// The offset and size of each frame, from this byte on.
    Table { start: usize },
    /// Whole screens back to back.
    Bare,
}

impl Framing {
    const ALL: [Self; 7] = [
        Self::Lengths { is_inclusive: true, skips: false },
        Self::Lengths { is_inclusive: false, skips: false },
        Self::Lengths { is_inclusive: true, skips: true },
        Self::Lengths { is_inclusive: false, skips: true },
        Self::Table { start: 0 },
        Self::Table { start: 20 },
        Self::Bare,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lengths { is_inclusive: true, skips: false } => "inclusive",
            Self::Lengths { is_inclusive: false, skips: false } => "exclusive",
            Self::Lengths { is_inclusive: true, skips: true } => "sector-aligned",
            Self::Lengths { is_inclusive: false, skips: true } => "sector-aligned, exclusive",
            Self::Table { .. } => "table",
            Self::Bare => "bare",
        }
    }

    /// The bodies of the chunks, if they account for all of the first `used` bytes.
    fn split(self, stream: &[u8], used: usize) -> Option<Vec<Range<usize>>> {
        let number = |at: usize| Some(u32::from_be_bytes(*stream.get(at..)?.first_chunk()?) as usize);
        let (mut bodies, mut at) = (Vec::<Range<usize>>::new(), 0);
        match self {
            Self::Lengths { is_inclusive, skips } => {
                while at < used {
                    let sector_end = (at + 1).next_multiple_of(FORM_2_BYTES).min(stream.len());
                    if skips
                        && stream[at..sector_end].iter().all(|byte| *byte == 0)
                        && !straddles(stream, at, sector_end)
                    {
                        at = sector_end;
                        continue;
                    }
                    let (start, len) = (at + LENGTH_BYTES, number(at)?);
                    at = if is_inclusive { at } else { start }.checked_add(len)?;
                    bodies.push((start < at && at <= stream.len()).then_some(start..at)?);
                }
            }
            Self::Table { start } => {
                let first = number(start)?;
                at = first;
                for entry in (start..first.saturating_sub(7)).step_by(8) {
                    let (offset, size) = (number(entry)?, number(entry + 4)?);
                    let follows = (at..at + LENGTH_BYTES).contains(&offset) && size > 0;
                    at = offset.checked_add(size).filter(|end| follows && *end <= stream.len())?;
                    bodies.push(offset..at);
                }
            }
            Self::Bare => {
                for (count, line) in
                    (1u32..).zip(run_length::lines(stream).take_while(|it| it.is_good(WIDTH)))
                {
                    if count.is_multiple_of(SCREEN.y) {
                        bodies.push(std::mem::replace(&mut at, line.bytes.end)..line.bytes.end);
                    }
                }
            }
        }
        (at >= used).then_some(bodies)
    }
}

/// Whether zeros at the end of a sector are the first bytes of a length, rather than filler.
fn straddles(stream: &[u8], at: usize, sector_end: usize) -> bool {
    sector_end - at < LENGTH_BYTES && !stream[sector_end..].starts_with(&[0, 0])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Its lines take `len` bytes, and the rest is filler.
    Frame {
        lines: usize,
        len: usize,
    },
    /// Its colours start this far in.
    Palette {
        shape: Shape,
        start: usize,
    },
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Chunk {
    pub body: Range<usize>,
    pub holds: Holds,
}

/// How well some bytes read as RL7.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    pub lines: usize,
    /// Those that follow the standard and fit the screen.
    pub good_lines: usize,
    pub longest_good_line: usize,
}

impl Figures {
    pub fn good_percent(self) -> f32 {
        percent(self.good_lines, self.lines)
    }

    pub fn pass(self) -> bool {
        10 * self.good_lines > 9 * self.lines
    }

    fn count(&mut self, line: &run_length::Line) {
        self.lines += 1;
        if line.is_good(WIDTH) {
            self.good_lines += 1;
            self.longest_good_line = self.longest_good_line.max(line.explicit);
        }
    }

    /// Counts the lines of a chunk that is no palette.
    fn classify(&mut self, body: &[u8]) -> Holds {
        let before = *self;
        let is_filler =
            |line: &run_length::Line| !line.is_closed && body[line.bytes.clone()].iter().all(|it| *it == 0);
        let mut len = 0;
        for line in run_length::lines(body).filter(|line| !is_filler(line)) {
            self.count(&line);
            len = line.bytes.end;
        }
        let (lines, good) = (self.lines - before.lines, self.good_lines - before.good_lines);
        if lines == good && (1..=LARGEST_SIDE as usize).contains(&lines) {
            return Holds::Frame { lines, len };
        }
        let (shape, start) = match (body.len(), Shape::of(body)) {
            (390, _) => (Shape::Triples, 6),
            (384.., Some(shape)) => (shape, 0),
            _ => return Holds::Unknown,
        };
        *self = before;
        Holds::Palette { shape, start }
    }
}

#[derive(Default)]
pub struct Probe {
    pub figures: Figures,
    /// `None` if none fits, or the lines are not RL7.
    pub framing: Option<Framing>,
    pub chunks: Vec<Chunk>,
}

impl Probe {
    pub fn of(stream: &[u8]) -> Self {
        let used = stream.iter().rposition(|byte| *byte != 0).map_or(0, |at| at + 1);
        let framed = Framing::ALL.into_iter().find_map(|framing| {
            let mut figures = Figures::default();
            let bodies = framing.split(stream, used)?.into_iter();
            let chunks =
                bodies.map(|body| Chunk { holds: figures.classify(&stream[body.clone()]), body }).collect();
            let probe = Self { figures, framing: Some(framing), chunks };
            (figures.pass() && probe.frame_count() > 0).then_some(probe)
        });
        framed.unwrap_or_else(|| {
            let mut figures = Figures::default();
            strip_lines(stream).for_each(|line| figures.count(&line));
            Self { figures, ..Self::default() }
        })
    }

    pub fn frame_count(&self) -> usize {
        self.chunks.iter().filter(|chunk| matches!(chunk.holds, Holds::Frame { .. })).count()
    }
}

impl Weigh for Probe {
    fn weight(&self) -> usize {
        size_of_val(self.chunks.as_slice())
    }
}

/// The lines of a stream of unknown framing, less runs of zeros that are too long to be pixels.
pub fn strip_lines(stream: &[u8]) -> impl Iterator<Item = run_length::Line> {
    run_length::lines(stream).filter_map(|mut line| {
        let zeros = stream[line.bytes.clone()].iter().take_while(|byte| **byte == 0).count();
        if line.explicit > WIDTH || !line.is_closed {
            (line.bytes.start, line.explicit) = (line.bytes.start + zeros, line.explicit - zeros);
        }
        (!line.bytes.is_empty()).then_some(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(lines: usize) -> Vec<u8> {
        [5, 0x86, 9, 0x80, 0].repeat(lines)
    }

    #[test]
    fn a_table_of_frames_is_found() {
        let table = [16u32, 50, 66, 100].map(u32::to_be_bytes).concat();
        let probe = Probe::of(&[table, frame(10), frame(20), vec![0; 99]].concat());
        assert_eq!(probe.framing, Some(Framing::Table { start: 0 }));
        let holds: Vec<_> = probe.chunks.iter().map(|chunk| chunk.holds).collect();
        assert_eq!(holds, [Holds::Frame { lines: 10, len: 50 }, Holds::Frame { lines: 20, len: 100 }]);
    }

    #[test]
    fn lines_behind_unknown_headers_pass_without_a_framing() {
        let probe = Probe::of(&[vec![0xFF, 1, 0x80, 0], frame(100), vec![0; 900]].concat().repeat(3));
        assert_eq!((probe.framing, probe.figures.lines, probe.figures.good_lines), (None, 303, 300));
        assert!(probe.figures.pass());
    }
}
