//! Colour look-up tables in the three shapes that titles store them.

use std::sync::Arc;

use crate::asset::{Palette, PerElement, Rgba, Untraced};
use crate::bytes::{Endian, Hex, Label, Layer, Reader, Result, Rgb8, Span, Stored};

const ENTRIES: usize = 256;
const SELECT_BANK: u8 = 0xC3;
const SET_COLOUR: std::ops::Range<u8> = 0x80..0xC0;
const NO_OPERATION: u8 = 0x10;

/// For pictures whose colours are not known: `count` levels from black to white.
pub fn grey(count: usize) -> Palette {
    let level = |index: usize| (index * 255 / count.saturating_sub(1).max(1)) as u8;
    invented((0..count).map(level).map(|level| [level, level, level, 255]).collect())
}

/// For pictures whose colours are not known: hues that set neighbouring indices apart, after black.
pub fn false_colour(count: usize) -> Palette {
    let colour = |index: usize| {
        let turn = index as f32 * 0.618_034;
        let level = |third: f32| (150.0 + 95.0 * ((turn + third / 3.0) * std::f32::consts::TAU).cos()) as u8;
        if index == 0 { [0, 0, 0, 255] } else { [level(0.0), level(1.0), level(2.0), 255] }
    };
    invented((0..count).map(colour).collect())
}

fn invented(colours: Vec<Rgba>) -> Palette {
    Palette { colours, source: Arc::new(Untraced) }
}

/// Entries as index, offset of the triple in `layer`, and triple. Those that are not given are black.
fn of_entries(layer: &Layer, entries: impl IntoIterator<Item = (usize, u64, [u8; 3])>) -> Palette {
    let (mut colours, mut offsets, mut len) = ([[0, 0, 0, 255]; ENTRIES], [None; ENTRIES], 0);
    for (index, offset, [red, green, blue]) in entries.into_iter().filter(|entry| entry.0 < ENTRIES) {
        (colours[index], offsets[index], len) = ([red, green, blue, 255], Some(offset), len.max(index + 1));
    }
    let (colours, offsets) = (colours[..len].to_vec(), offsets[..len].to_vec());
    let source = PerElement {
        layer: layer.clone(),
        count: colours.len(),
        locate: move |index: usize| offsets[index].map(|offset| offset..offset + 3),
        describe: |_, origin| origin,
    };
    Palette { colours, source: Arc::new(source) }
}

/// Reads `count` R G B triples, the first of which is entry `first`.
pub fn read_triples(r: &mut Reader, first: usize, count: usize) -> Result<Palette> {
    let stored = r.values::<Rgb8>("colours", count)?;
    let offsets = (stored.span.start..).step_by(Rgb8::BYTES);
    let entries = (first..).zip(offsets).zip(stored.iter());
    Ok(of_entries(r.layer(), entries.map(|((index, offset), colour)| (index, offset, colour.into()))))
}

/// Reads the body of a `PLTE` chunk.
pub fn read_plte(r: &mut Reader) -> Result<Palette> {
    let (first, count) = (r.u16("first_index")?, r.u16("count")?);
    read_triples(r, first.into(), count.into())
}

/// Reads `len` bytes of display instructions. Colours of the second plane alone start at 0 too.
pub fn read_program(r: &mut Reader, len: usize) -> Result<Palette> {
    let start = r.offset();
    let stored = r.values::<Instruction>("instructions", len / Instruction::BYTES)?;
    let (mut bank, mut entries) = (0, Vec::new());
    for (offset, instruction) in (start + 1..).step_by(Instruction::BYTES).zip(stored.iter()) {
        match instruction {
            Instruction::SelectBank(number) => bank = number,
            Instruction::SetColour(index, colour) => entries.push((64 * bank + index, offset, colour.into())),
            Instruction::Nothing | Instruction::Other => {}
        }
    }
    let base = if entries.iter().all(|entry| entry.0 >= 128) { 128 } else { 0 };
    Ok(of_entries(r.layer(), entries.into_iter().map(|(index, offset, rgb)| (index - base, offset, rgb))))
}

/// An opcode and three bytes of operands.
enum Instruction {
    /// With the colour's index in the bank.
    SetColour(usize, Rgb8),
    SelectBank(usize),
    Nothing,
    Other,
}

impl Stored for Instruction {
    const BYTES: usize = 4;

    fn decode(bytes: &[u8], endian: Endian) -> Self {
        match bytes[0] {
            opcode if SET_COLOUR.contains(&opcode) => {
                Self::SetColour((opcode & 63).into(), Rgb8::decode(&bytes[1..], endian))
            }
            SELECT_BANK => Self::SelectBank((bytes[3] & 3).into()),
            NO_OPERATION => Self::Nothing,
            _ => Self::Other,
        }
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        let instruction = r.peek().get(..Self::BYTES).map_or(Self::Other, |it| Self::decode(it, r.endian()));
        r.group(label, |r| {
            r.value::<Hex<u8>>("opcode")?;
            match instruction {
                Self::SetColour(index, _) => {
                    r.last().means(|| format!("set colour {index} of the bank"));
                    return r.value::<Rgb8>("colour").map(drop);
                }
                Self::SelectBank(_) => _ = r.last().means(|| "select a bank of 64 colours"),
                Self::Nothing => _ = r.last().means(|| "do nothing"),
                Self::Other => {}
            }
            r.skip("operands", 3)
        })
    }
}

/// How a palette is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Triples,
    /// A first index and a count, then triples.
    Plte,
    /// Display instructions.
    Program,
}

impl Shape {
    /// The shape of a palette that starts `stored` and describes itself, and its length.
    pub fn at_start_of(stored: &[u8]) -> Option<(Self, usize)> {
        let is_colour_instruction = |it: &&[u8; 4]| {
            matches!(it, [SELECT_BANK, 0, 0, 0..=3] | [NO_OPERATION, 0, 0, 0]) || SET_COLOUR.contains(&it[0])
        };
        let (shape, len) = match *stored.first_chunk()? {
            [SELECT_BANK, 0, 0, 0..=3] => {
                let instructions = stored.as_chunks().0.iter().take_while(is_colour_instruction);
                (Self::Program, 4 * instructions.take(ENTRIES + 4).count())
            }
            [0, first, high, low] => {
                let count = usize::from(u16::from_be_bytes([high, low]));
                (usize::from(first) + count <= ENTRIES).then_some((Self::Plte, 4 + 3 * count))?
            }
            _ => return None,
        };
        (28..=stored.len()).contains(&len).then_some((shape, len))
    }

    /// The shape of a palette that fills `stored` exactly.
    pub fn of(stored: &[u8]) -> Option<Self> {
        let described = Self::at_start_of(stored).filter(|(_, len)| *len == stored.len());
        described.map(|(shape, _)| shape).or([48, 384, 768].contains(&stored.len()).then_some(Self::Triples))
    }

    /// Reads a palette from the rest of the scope.
    pub fn read(self, r: &mut Reader) -> Result<Palette> {
        match self {
            Self::Triples => read_triples(r, 0, ENTRIES.min(r.remaining() / 3)),
            Self::Plte => read_plte(r),
            Self::Program => read_program(r, r.remaining()),
        }
    }

    pub fn palette(self, span: &Span) -> Result<Palette> {
        Reader::quietly(span, |r| self.read(r))
    }
}
