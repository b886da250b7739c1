//! ADPCM sound of levels A, B and C.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::asset::{Origin, Provenance, Samples, Sound};
use crate::bytes::{Naming, Ranges, Reader, Result, Span, Trail, limits};
use crate::codec::predictor::Predictor;

pub const GROUP_BYTES: usize = 128;
pub const GROUPS_PER_SECTOR: usize = 18;
const SECTOR_BYTES: usize = 2324;
const PARAMETER_BYTES: usize = 16;
const UNIT_SAMPLES: usize = 28;
/// The weights of the last two samples, in 64ths.
const FILTERS: [[i16; 2]; 4] = [[0, 0], [60, 0], [115, -52], [98, -55]];
/// Whole sectors and whole groups alike.
const BLOCK_GROUPS: usize = 32 * GROUPS_PER_SECTOR;

type Group = [u8; GROUP_BYTES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adpcm {
    pub rate: u32,
    pub is_stereo: bool,
    pub is_8_bit: bool,
}

/// How sound groups follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Groups,
    /// Eighteen groups, then twenty unused bytes.
    Sectors,
}

impl Packing {
    pub fn group_count(self, len: u64) -> usize {
        let len = len as usize;
        match self {
            Self::Groups => len / GROUP_BYTES,
            Self::Sectors => len / SECTOR_BYTES * GROUPS_PER_SECTOR + len % SECTOR_BYTES / GROUP_BYTES,
        }
    }

    fn offset_of(self, group: usize) -> usize {
        match self {
            Self::Groups => group * GROUP_BYTES,
            Self::Sectors => {
                group / GROUPS_PER_SECTOR * SECTOR_BYTES + group % GROUPS_PER_SECTOR * GROUP_BYTES
            }
        }
    }

    fn groups(self, bytes: &[u8]) -> impl Iterator<Item = &Group> {
        let run = if self == Self::Sectors { SECTOR_BYTES } else { GROUP_BYTES };
        bytes.chunks(run).flat_map(|run| run.as_chunks().0)
    }
}

impl Adpcm {
    pub const B_MONO: Self = Self { rate: 37_800, is_stereo: false, is_8_bit: false };

    /// Each level's option value, label and coding.
    pub const LEVELS: [(&str, &str, Self); 6] = [
        ("b-mono", "Level B mono", Self::B_MONO),
        ("b-stereo", "Level B stereo", Self { is_stereo: true, ..Self::B_MONO }),
        ("c-mono", "Level C mono", Self { rate: 18_900, ..Self::B_MONO }),
        ("c-stereo", "Level C stereo", Self { rate: 18_900, is_stereo: true, is_8_bit: false }),
        ("a-mono", "Level A mono", Self { is_8_bit: true, ..Self::B_MONO }),
        ("a-stereo", "Level A stereo", Self { rate: 37_800, is_stereo: true, is_8_bit: true }),
    ];

    /// From a sector's coding byte. Reserved values, MPEG's among them, give `None`.
    pub fn from_coding(coding: u8) -> Option<Self> {
        (coding & 0b1010_1010 == 0).then_some(Self {
            rate: if coding & 0x04 == 0 { 37_800 } else { 18_900 },
            is_stereo: coding & 0x01 != 0,
            is_8_bit: coding & 0x10 != 0,
        })
    }

    pub fn channels(self) -> usize {
        1 + usize::from(self.is_stereo)
    }

    fn units(self) -> usize {
        if self.is_8_bit { 4 } else { 8 }
    }

    fn greatest_range(self) -> u8 {
        if self.is_8_bit { 8 } else { 12 }
    }

    /// Samples of each channel in one sound group.
    pub fn group_samples(self) -> usize {
        self.units() * UNIT_SAMPLES / self.channels()
    }

    /// The sound in `span`. Nothing is read until it is played.
    pub fn sound(self, span: &Span, packing: Packing) -> Result<Sound> {
        self.trimmed_sound(span, packing, usize::MAX)
    }

    /// [`Adpcm::sound`] of at most `len` samples in each channel.
    pub fn trimmed_sound(self, span: &Span, packing: Packing, len: usize) -> Result<Sound> {
        let span = span.clipped();
        let len = len.min(packing.group_count(span.len) * self.group_samples());
        limits::SOUND_SAMPLES.check(len as u64)?;
        let stored = Arc::new(Stored { coding: self, span, packing, len });
        let channels = self.channels() as u16;
        Ok(Sound {
            rate: self.rate,
            channels,
            len,
            samples: stored.clone(),
            loop_range: None,
            source: stored,
        })
    }

    /// The offsets of the groups that hold a filter or range which the standard forbids.
    pub fn invalid_groups(self, bytes: &[u8], packing: Packing) -> impl Iterator<Item = usize> {
        let is_invalid = move |parameter: &u8| parameter >> 4 > 3 || parameter & 15 > self.greatest_range();
        let groups = packing.groups(bytes).enumerate();
        groups
            .filter(move |(_, group)| group[4..4 + self.units()].iter().any(is_invalid))
            .map(move |(index, _)| packing.offset_of(index))
    }

    /// Records one sound group.
    pub fn read_group(self, r: &mut Reader) -> Result<()> {
        let label = ("parameters", "Each sound unit's filter and range, stored more than once.");
        r.lazy_array(label, PARAMETER_BYTES, 1, |r| {
            r.hex::<u8>("parameter")?;
            r.last().bits(("filter", "Chooses the weights of the last two samples."), 0xF0);
            r.last().bits(("range", "How far each stored sample is shifted right."), 0x0F);
            Ok(())
        })?;
        r.last().mark_naming(Naming::Alike);
        r.skip(("samples", "28 rows, each with one sample of every unit."), GROUP_BYTES - PARAMETER_BYTES)
    }

    /// Records the user data of one sector.
    pub fn read_sector(self, r: &mut Reader) -> Result<()> {
        let count = GROUPS_PER_SECTOR.min(r.remaining() / GROUP_BYTES);
        r.lazy_array("groups", count, GROUP_BYTES, move |r| self.read_group(r))?;
        r.last().mark_naming(Naming::Alike);
        r.rest("padding");
        Ok(())
    }

    /// The byte of a group that holds sample `step` of `unit`.
    fn sample_byte(self, unit: usize, step: usize) -> usize {
        PARAMETER_BYTES + 4 * step + if self.is_8_bit { unit } else { unit / 2 }
    }

    /// A stored sample in the top bits of sixteen.
    fn scaled(self, unit: usize, byte: u8) -> i32 {
        let (shift, mask) = if self.is_8_bit { (0, 0xFF) } else { (4 * (!unit & 1), 0xF0) };
        i32::from(((byte << shift) & mask) as i8) << 8
    }

    /// What a unit's stored samples add to the prediction.
    #[inline]
    fn residuals(self, group: &Group, unit: usize) -> [i32; UNIT_SAMPLES] {
        let rows = group[PARAMETER_BYTES..].as_chunks::<4>().0;
        let bits = if self.is_8_bit { 8 } else { 4 };
        let (to_top, mask) = (32 - bits * (unit + 1), !0 << (32 - bits));
        let to_place = 16 + (group[4 + unit] & 15).min(self.greatest_range());
        std::array::from_fn(|step| ((i32::from_le_bytes(rows[step]) << to_top) & mask) >> to_place)
    }

    fn decode_group<const CHANNELS: usize>(
        self,
        group: &Group,
        sides: &mut [Predictor<6>; 2],
        output: &mut [i16],
    ) {
        let stretches = output.as_chunks_mut::<CHANNELS>().0.as_chunks_mut::<UNIT_SAMPLES>().0;
        for unit in 0..self.units() {
            let (side, weights) = (unit % CHANNELS, FILTERS[usize::from(group[4 + unit] >> 4 & 3)]);
            let samples = stretches[unit / CHANNELS].iter_mut().map(|both| &mut both[side]);
            let residuals = self.residuals(group, unit);
            sides[side].run(weights, |step| residuals.get(step).copied().unwrap_or(0).into(), samples);
        }
    }
}

impl fmt::Display for Adpcm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match (self.is_8_bit, self.rate) {
            (true, _) => 'A',
            (false, 37_800) => 'B',
            (false, _) => 'C',
        };
        write!(f, "level {level} {}", if self.is_stereo { "stereo" } else { "mono" })
    }
}

/// Whether there are sound groups here: each repeats its parameters, and not all are silent.
pub fn looks_like_groups(bytes: &[u8], packing: Packing) -> bool {
    let repeats = |group: &Group| group[0..4] == group[4..8] && group[8..12] == group[12..16];
    let is_valid =
        |group: &Group| group[4..12].iter().all(|parameter| parameter >> 4 <= 3 && parameter & 15 <= 12);
    // A flat picture repeats too, but its samples equal its parameters.
    let is_varied = |group: &Group| group.iter().any(|byte| *byte != group[0]);
    packing.groups(bytes).all(|group| repeats(group) && is_valid(group))
        && packing.groups(bytes).any(is_varied)
}

struct Stored {
    coding: Adpcm,
    span: Span,
    packing: Packing,
    len: usize,
}

impl Samples for Stored {
    fn decode(&self, sink: &mut dyn FnMut(&[i16]) -> Result<()>) -> Result<()> {
        let group_len = self.coding.units() * UNIT_SAMPLES;
        let block_bytes = self.packing.offset_of(BLOCK_GROUPS);
        let (mut stored, mut samples) = (vec![0; block_bytes], vec![0; BLOCK_GROUPS * group_len]);
        let mut sides = Default::default();
        let (mut rest, mut wanted) = (self.span.clone(), self.len * self.coding.channels());
        while wanted > 0 {
            let stored = &mut stored[..block_bytes.min(rest.len as usize)];
            rest.layer.read_into(rest.start, stored)?;
            for (group, output) in self.packing.groups(stored).zip(samples.chunks_exact_mut(group_len)) {
                match self.coding.is_stereo {
                    true => self.coding.decode_group::<2>(group, &mut sides, output),
                    false => self.coding.decode_group::<1>(group, &mut sides, output),
                }
            }
            let made = wanted.min(samples.len());
            sink(&samples[..made])?;
            (rest, wanted) = (rest.after(block_bytes as u64), wanted - made);
        }
        Ok(())
    }
}

impl Stored {
    /// The samples that some bytes of one group decide, counted from the group's first.
    fn samples_of(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let coding = self.coding;
        let is_whole = bytes.len() == GROUP_BYTES;
        let parts = (0..if is_whole { 0 } else { coding.units() }).flat_map(move |unit| {
            let (first, bytes) = (unit / coding.channels() * UNIT_SAMPLES, bytes.clone());
            let is_touched = move |step: &usize| {
                bytes.contains(&(4 + unit)) || bytes.contains(&coding.sample_byte(unit, *step))
            };
            (0..UNIT_SAMPLES).filter(is_touched).map(move |step| first + step..first + step + 1)
        });
        parts.chain(is_whole.then(|| 0..coding.group_samples()))
    }
}

impl Provenance for Stored {
    fn origin(&self, element: usize) -> Option<Origin> {
        let coding = self.coding;
        let (group, inside) = (element / coding.group_samples(), element % coding.group_samples());
        let span = (element < self.len)
            .then(|| self.span.sub(self.packing.offset_of(group) as u64, GROUP_BYTES as u64))?;
        let stored = span.read().ok()?;
        let (first_unit, step) = (inside / UNIT_SAMPLES * coding.channels(), inside % UNIT_SAMPLES);
        let byte = |offset: usize| span.sub(offset as u64, 1);
        let mut origin = Origin::new(byte(coding.sample_byte(first_unit, step))).value("group", group);
        let names = if coding.is_stereo { &["left", "right"][..] } else { &["sample"] };
        for (unit, name) in (first_unit..).zip(names) {
            let (at, parameter) = (coding.sample_byte(unit, step), stored[4 + unit]);
            let value = coding.scaled(unit, stored[at]) >> coding.greatest_range();
            let text = format!("{value} in unit {unit}, filter {}, range {}", parameter >> 4, parameter & 15);
            origin = origin.and(byte(at).range()).and(byte(4 + unit).range()).value(name, text);
        }
        Some(origin)
    }

    fn elements(&self, selected: &Trail) -> Ranges {
        let mut found = Vec::new();
        for range in selected.seen_from(&self.span.layer).within(self.span.range()) {
            let (start, end) = (range.start - self.span.start, (range.end - self.span.start) as usize);
            let groups = (self.packing.group_count(start)..).map(|it| (it, self.packing.offset_of(it)));
            for (group, offset) in groups.take_while(|(_, offset)| *offset < end) {
                let inside = (start as usize).saturating_sub(offset)..GROUP_BYTES.min(end - offset);
                let at = |sample: usize| self.len.min(group * self.coding.group_samples() + sample) as u64;
                found.extend(self.samples_of(inside).map(|samples| at(samples.start)..at(samples.end)));
            }
        }
        found.into_iter().collect()
    }
}
