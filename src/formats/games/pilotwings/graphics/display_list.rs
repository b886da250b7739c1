//! The graphics commands with which a texture describes its own tiles.

use glam::UVec2;

use super::{bits, combiner};
use crate::asset::Rgba;
use crate::asset::scene::{Filter, Wrap};
use crate::bytes::{Endian, Label, Reader, Result, Span, Storage, Stored, Value};

const COMMAND_BYTES: usize = 8;
/// Texture memory is addressed in words of this size.
const WORD_BYTES: u32 = 8;
/// The tile through which texels are loaded. It shows nothing.
const LOAD_TILE: usize = 7;

const END: u32 = 0xB8;
const SET_MODE: u32 = 0xBA;
const TEXTURE: u32 = 0xBB;
const SET_TILE_SIZE: u32 = 0xF2;
const LOAD_BLOCK: u32 = 0xF3;
const SET_TILE: u32 = 0xF5;
const SET_PRIMITIVE_COLOUR: u32 = 0xFA;
const SET_ENVIRONMENT_COLOUR: u32 = 0xFB;
const SET_COMBINER: u32 = 0xFC;
const SET_IMAGE: u32 = 0xFD;

// The settings of `SET_MODE`, by their first bit.
const FILTER_MODE: u32 = 0x0C;
const MIPMAP_MODE: u32 = 0x10;
const DETAIL_MODE: u32 = 0x11;
const CYCLE_MODE: u32 = 0x14;

/// A view of texture memory.
#[derive(Clone)]
pub struct Tile {
    /// The command that set it.
    pub command: Span,
    pub format_code: u32,
    pub texel_bits: u32,
    pub row_bytes: u32,
    address: u32,
    /// `None` if the list leaves it to the trailer.
    pub size: Option<UVec2>,
    pub wrap: [Wrap; 2],
    shift: [u32; 2],
}

impl Tile {
    /// What the tile multiplies texel coordinates by.
    pub fn scale(&self) -> [f32; 2] {
        self.shift.map(|shift| 2f32.powi(if shift <= 10 { -(shift as i32) } else { 16 - shift as i32 }))
    }
}

/// Texels that were copied to texture memory.
struct Load {
    /// Every image after the first is the second texture's.
    is_own: bool,
    address: u32,
    image_offset: u32,
}

/// The state that a list leaves the hardware in.
#[derive(Default)]
pub struct DisplayList {
    tiles: [Option<Tile>; 8],
    loads: Vec<Load>,
    pub first_tile: usize,
    pub highest_level: usize,
    pub is_mipmapped: bool,
    /// Whether the first tile is a finer pattern that shows only from very close.
    pub has_detail_tile: bool,
    pub filter: Filter,
    /// The index of the command that sets it, and that command.
    pub combiner: Option<(u64, u64)>,
    pub is_one_cycle: bool,
    pub primitive: Rgba,
    pub environment: Rgba,
}

impl DisplayList {
    pub fn read(r: &mut Reader, count: u16) -> Result<Self> {
        let stored = r.values::<Command>("display_list", count.into())?;
        let (span, mut list) = (r.last_span(), Self::default());
        let (mut sizes, mut images, mut image_offset) = ([None; 8], 0, 0);
        for (index, Command(command)) in (0..).zip(stored.iter()) {
            let (a, b) = ((command >> 32) as u32, command as u32);
            let tile = bits(b, 24, 3) as usize;
            match a >> 24 {
                END => break,
                TEXTURE => {
                    (list.highest_level, list.first_tile) = (bits(a, 11, 3) as usize, bits(a, 8, 3) as usize);
                }
                SET_MODE => list.set_mode(bits(a, 8, 8), b),
                SET_COMBINER => list.combiner = Some((index, command)),
                SET_PRIMITIVE_COLOUR => list.primitive = b.to_be_bytes(),
                SET_ENVIRONMENT_COLOUR => list.environment = b.to_be_bytes(),
                SET_IMAGE => (images, image_offset) = (images + 1, b),
                SET_TILE => {
                    list.tiles[tile] =
                        Some(set_tile(a, b, span.sub(index * COMMAND_BYTES as u64, COMMAND_BYTES as u64)));
                }
                // All zeros is a 1 by 1 mipmap on the later tiles, but no size at all on the first two.
                SET_TILE_SIZE if tile > 1 || bits(a | b, 0, 24) != 0 => sizes[tile] = Some(tile_size(a, b)),
                LOAD_BLOCK => {
                    let address = list.tiles[LOAD_TILE].as_ref().map_or(0, |tile| tile.address);
                    list.loads.push(Load { is_own: images <= 1, address, image_offset });
                }
                _ => {}
            }
        }
        for (tile, size) in list.tiles.iter_mut().zip(sizes) {
            tile.iter_mut().for_each(|tile| tile.size = size);
        }
        Ok(list)
    }

    fn set_mode(&mut self, setting: u32, value: u32) {
        match setting {
            FILTER_MODE => self.filter = if bits(value, 12, 2) == 0 { Filter::Point } else { Filter::Linear },
            MIPMAP_MODE => self.is_mipmapped = bits(value, 16, 1) == 1,
            DETAIL_MODE => self.has_detail_tile = bits(value, 18, 1) == 1,
            CYCLE_MODE => self.is_one_cycle = bits(value, 20, 2) == 0,
            _ => {}
        }
    }

    pub fn tile(&self, index: usize) -> Option<&Tile> {
        self.tiles[..LOAD_TILE].get(index)?.as_ref()
    }

    /// Where in the file's own texels a tile starts. `None` if it shows the second texture's.
    pub fn offset_of(&self, tile: &Tile) -> Option<u64> {
        let below = self.loads.iter().filter(|load| load.address <= tile.address);
        match below.max_by_key(|load| (load.address, load.is_own)) {
            Some(load) => {
                load.is_own.then(|| u64::from(load.image_offset) + u64::from(tile.address - load.address))
            }
            None => Some(tile.address.into()),
        }
    }
}

fn set_tile(a: u32, b: u32, command: Span) -> Tile {
    // The fields for t lie ten bits above those for s.
    let axes = [0, 10];
    let wrap = axes.map(|at| match (bits(b, at + 8, 2), bits(b, at + 4, 4)) {
        (2 | 3, _) | (_, 0) => Wrap::Clamp,
        (1, _) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Tile {
        command,
        format_code: bits(a, 21, 3),
        texel_bits: 4 << bits(a, 19, 2),
        row_bytes: bits(a, 9, 9) * WORD_BYTES,
        address: bits(a, 0, 9) * WORD_BYTES,
        size: None,
        wrap,
        shift: axes.map(|at| bits(b, at, 4)),
    }
}

/// Corners count quarter texels.
fn tile_size(a: u32, b: u32) -> UVec2 {
    UVec2::from_array([12, 0].map(|at| (bits(b, at, 12).saturating_sub(bits(a, at, 12)) >> 2) + 1))
}

/// A command's name, and its operands by name, lowest bit in the whole 64, and width.
#[rustfmt::skip]
fn layout(opcode: u32) -> (&'static str, &'static [(&'static str, u32, u32)]) {
    const COLOUR: &[(&str, u32, u32)] = &[("red", 24, 8), ("green", 16, 8), ("blue", 8, 8), ("alpha", 0, 8)];
    match opcode {
        END => ("end", &[]),
        SET_MODE => ("set mode", &[("first_bit", 40, 8), ("bit_count", 32, 8), ("value", 0, 32)]),
        TEXTURE => ("texture", &[("highest_level", 43, 3), ("first_tile", 40, 3), ("scale_s", 16, 16), ("scale_t", 0, 16)]),
        0xE6 => ("load sync", &[]),
        0xE7 => ("pipe sync", &[]),
        0xE8 => ("tile sync", &[]),
        SET_TILE_SIZE => ("set tile size", &[("tile", 24, 3), ("left", 44, 12), ("top", 32, 12), ("right", 12, 12), ("bottom", 0, 12)]),
        LOAD_BLOCK => ("load block", &[("tile", 24, 3), ("last_texel", 12, 12), ("row_step", 0, 12)]),
        SET_TILE => ("set tile", &[
            ("tile", 24, 3), ("format", 53, 3), ("size", 51, 2), ("line", 41, 9), ("address", 32, 9),
            ("mode_s", 8, 2), ("mask_s", 4, 4), ("shift_s", 0, 4),
            ("mode_t", 18, 2), ("mask_t", 14, 4), ("shift_t", 10, 4),
        ]),
        SET_PRIMITIVE_COLOUR => ("set primitive colour", COLOUR),
        SET_ENVIRONMENT_COLOUR => ("set environment colour", COLOUR),
        SET_COMBINER => ("set combiner", combiner::OPERANDS),
        SET_IMAGE => ("set image", &[("format", 53, 3), ("size", 51, 2), ("offset", 0, 32)]),
        _ => ("not known", &[]),
    }
}

/// Its first byte says what its other bits mean.
struct Command(u64);

impl Stored for Command {
    const BYTES: usize = COMMAND_BYTES;

    fn decode(bytes: &[u8], endian: Endian) -> Self {
        Self(u64::decode(bytes, endian))
    }

    fn describe(r: &mut Reader, label: Label) -> Result<()> {
        let Self(command) = Self::decode(r.peek(), r.endian());
        r.decoded(label, COMMAND_BYTES, Storage::Custom("command"), Value::Hex(command))?;
        let (name, operands) = layout((command >> 56) as u32);
        r.last().means(|| name);
        operands
            .iter()
            .for_each(|&(name, shift, width)| _ = r.last().bits(name, ((1 << width) - 1) << shift));
        Ok(())
    }
}
