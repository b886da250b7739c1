//! The run opcodes. Painting, tracing, checking and the field tree all read runs through this file.

use std::ops::Range;

use crate::asset::Rgba;

pub const OPAQUE: u8 = 31;
pub const SHADOW_ALPHA: u8 = 128;
/// For opcodes 78 to 7F. These are a tool author's fit to the game's picture.
pub const SOFT_SHADOW_ALPHAS: [u8; 8] = [SHADOW_ALPHA, 114, 102, 89, 76, 63, 51, 38];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunType {
    Skip,
    Fill,
    Literal,
    AlphaFill,
    SoftShadow,
    AlphaPixel,
    Shadow,
    PlayerPixel,
    PlayerRun,
    PlayerAlpha,
}

/// Each run type's name and false colour, in the order of [`RunType`].
pub const LEGEND: [(&str, Rgba); 10] = [
    ("skip", [128, 128, 128, 96]),
    ("fill", [0, 114, 178, 255]),
    ("literal", [230, 159, 0, 255]),
    ("alpha fill", [86, 180, 233, 255]),
    ("soft shadow", [170, 150, 220, 255]),
    ("alpha pixel", [240, 228, 66, 255]),
    ("shadow", [85, 50, 150, 255]),
    ("player pixel", [213, 60, 30, 255]),
    ("player run", [0, 158, 115, 255]),
    ("player alpha", [230, 130, 190, 255]),
];

impl RunType {
    pub fn name(self) -> &'static str {
        LEGEND[self as usize].0
    }
}

/// What an opcode says by itself.
#[derive(Clone, Copy)]
struct Opcode {
    run_type: RunType,
    pixels: u8,
    /// With the opcode.
    len: u8,
}

/// The meaning of all 256 opcodes in one file.
pub struct Opcodes {
    table: [Opcode; 256],
    colour_len: u8,
}

impl Opcodes {
    /// Public tools disagree on whether these are long player runs or single translucent player pixels.
    pub const DISPUTED: Range<u8> = 0xF8..0xFC;

    pub fn new(colour_len: u8, disputed: RunType) -> Self {
        let table = std::array::from_fn(|code| {
            let (code, count) = (code as u8, code as u8 & 31);
            let (run_type, pixels, operands) = match code {
                0x00..=0x1F => (RunType::Skip, count, 0),
                0x20..=0x3F => (RunType::Fill, count, colour_len),
                0x40..=0x5F => (RunType::Literal, count, count * colour_len),
                0x60..=0x77 => (RunType::AlphaFill, count, 1 + colour_len),
                0x78..=0x7F => (RunType::SoftShadow, 1, 0),
                0x80..=0x9F => (RunType::AlphaPixel, 1, colour_len),
                0xA0..=0xBF => (RunType::Shadow, count, 0),
                0xC0..=0xDF => (RunType::PlayerPixel, 1, 0),
                0xE0..=0xF7 => (RunType::PlayerRun, count, count.div_ceil(2)),
                0xF8..=0xFB if disputed == RunType::PlayerRun => (disputed, count, count.div_ceil(2)),
                0xF8..=0xFF => (RunType::PlayerAlpha, 1, 1),
            };
            Opcode { run_type, pixels, len: 1 + operands }
        });
        Self { table, colour_len }
    }

    pub fn runs<'a>(&'a self, bytes: &'a [u8]) -> Runs<'a> {
        Runs { opcodes: self, rest: bytes, at: 0, x: 0 }
    }
}

/// The whole runs of one row.
pub struct Runs<'a> {
    opcodes: &'a Opcodes,
    /// Once the runs are exhausted, a last one that crosses the end of the row.
    pub rest: &'a [u8],
    at: usize,
    /// The pixels made so far.
    pub x: usize,
}

impl<'a> Iterator for Runs<'a> {
    type Item = Run<'a>;

    #[inline]
    fn next(&mut self) -> Option<Run<'a>> {
        let Opcode { run_type, pixels, len } = self.opcodes.table[usize::from(*self.rest.first()?)];
        let (bytes, rest) = self.rest.split_at_checked(len.into())?;
        let colour_len = self.opcodes.colour_len.into();
        let run = Run { run_type, bytes, colour_len, at: self.at, x: self.x, pixels: pixels.into() };
        (self.rest, self.at, self.x) = (rest, self.at + bytes.len(), self.x + run.pixels);
        Some(run)
    }
}

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub run_type: RunType,
    /// The opcode and its operands.
    pub bytes: &'a [u8],
    colour_len: usize,
    /// In bytes from the row's first run.
    pub at: usize,
    /// In pixels from the row's first run.
    pub x: usize,
    pub pixels: usize,
}

/// One pixel as stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Clear,
    /// RGB565 or a palette index, and 5 bits of alpha.
    Colour {
        stored: u16,
        alpha: u8,
    },
    /// Black, with 8 bits of alpha.
    Shadow(u8),
    Player {
        shade: u8,
        alpha: u8,
    },
}

impl Run<'_> {
    #[inline]
    pub fn opcode(&self) -> u8 {
        self.bytes[0]
    }

    /// The bytes of the run that hold the colour of its pixel `index`; for some types, the opcode.
    #[inline]
    pub fn colour_bytes(&self, index: usize) -> Range<usize> {
        let (start, len) = match self.run_type {
            RunType::Skip | RunType::SoftShadow | RunType::Shadow | RunType::PlayerPixel => (0, 1),
            RunType::Fill | RunType::AlphaPixel => (1, self.colour_len),
            RunType::Literal => (1 + index * self.colour_len, self.colour_len),
            RunType::AlphaFill => (2, self.colour_len),
            RunType::PlayerRun => (1 + index / 2, 1),
            RunType::PlayerAlpha => (1, 1),
        };
        start..start + len
    }

    /// The bytes that have a part in every pixel of the run.
    pub fn common_bytes(&self) -> Range<usize> {
        0..if self.run_type == RunType::AlphaFill { 2 } else { 1 }
    }

    #[inline(always)]
    pub fn ink(&self, index: usize) -> Ink {
        let low_bits = self.opcode() & 31;
        let stored = match self.bytes[self.colour_bytes(index)] {
            [low, high] => u16::from_le_bytes([low, high]),
            [only] => only.into(),
            _ => 0,
        };
        let byte = stored as u8;
        match self.run_type {
            RunType::Skip => Ink::Clear,
            RunType::Fill | RunType::Literal => Ink::Colour { stored, alpha: OPAQUE },
            RunType::AlphaFill => Ink::Colour { stored, alpha: self.bytes[1] & 31 },
            RunType::AlphaPixel => Ink::Colour { stored, alpha: low_bits },
            RunType::SoftShadow => Ink::Shadow(SOFT_SHADOW_ALPHAS[usize::from(low_bits & 7)]),
            RunType::Shadow => Ink::Shadow(SHADOW_ALPHA),
            RunType::PlayerPixel => Ink::Player { shade: low_bits, alpha: OPAQUE },
            RunType::PlayerRun => {
                let nibble = if index.is_multiple_of(2) { byte >> 4 } else { byte & 15 };
                Ink::Player { shade: nibble * 2 + 1, alpha: OPAQUE }
            }
            RunType::PlayerAlpha => Ink::Player { shade: (byte >> 5) << 2 | low_bits & 3, alpha: byte & 31 },
        }
    }
}
