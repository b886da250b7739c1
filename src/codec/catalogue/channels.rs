//! Pixels that lie plainly in rows: channels packed into a word, or indices into a palette.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Origin, Palette, PerElement, Picture, Rgba};
use crate::bytes::{Endian, Result, Span};

const LONGEST_NAME: usize = 23;

/// A channel string, such as `r5g6b5le`. It reads a word from its highest bit down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packed {
    name: [u8; LONGEST_NAME],
    bits: u32,
    endian: Endian,
    meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Index,
    /// The shift and the width of red, green, blue and alpha.
    Colour([(u32, u32); 4]),
}

impl Packed {
    pub const INDEX8: Self = Self {
        name: *b"index8\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0",
        bits: 8,
        endian: Endian::Big,
        meaning: Meaning::Index,
    };

    /// Those that are offered in a list. Any other can be typed.
    pub const COMMON: [&str; 16] = [
        "index8",
        "index4",
        "index4le",
        "index2",
        "index1",
        "grey8",
        "r8g8b8",
        "b8g8r8",
        "r8g8b8a8",
        "b8g8r8a8",
        "r5g6b5le",
        "r5g6b5be",
        "x1r5g5b5le",
        "x1b5g5r5le",
        "r5g5b5a1be",
        "a4r4g4b4le",
    ];

    /// Bytes in file order are one big-endian word. With `le`, small indices start at a byte's low end.
    pub fn parse(text: &str) -> Option<Self> {
        let order = [("le", Endian::Little), ("be", Endian::Big)];
        let split =
            order.into_iter().find_map(|(suffix, endian)| Some((text.strip_suffix(suffix)?, Some(endian))));
        let (bare, endian) = split.unwrap_or((text, None));
        let (bits, meaning) = match bare {
            "index1" | "index2" | "index4" | "index8" => (bare[5..].parse().ok()?, Meaning::Index),
            "grey8" | "gray8" => (8, Meaning::Colour([(0, 8), (0, 8), (0, 8), (0, 0)])),
            _ => Self::channels(bare, endian.is_some())?,
        };
        let mut name = [0; LONGEST_NAME];
        name.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { name, bits, endian: endian.unwrap_or_default(), meaning })
    }

    fn channels(text: &str, has_order: bool) -> Option<(u32, Meaning)> {
        let letters = text.chars().filter(char::is_ascii_alphabetic);
        let widths = text.split(|letter: char| letter.is_ascii_alphabetic()).skip(1);
        let widths = widths.map(|width| width.parse().ok().filter(|width| (1..=16).contains(width)));
        let listed: Vec<(char, u32)> =
            letters.zip(widths).map(|(it, width)| Some((it, width?))).collect::<Option<_>>()?;
        let (bits, mut channels) = (listed.iter().map(|(_, width)| width).sum::<u32>(), [(0, 0); 4]);
        let mut shift = bits;
        for (letter, width) in &listed {
            shift -= width;
            if *letter != 'x'
                && std::mem::replace(&mut channels["rgba".find(*letter)?], (shift, *width)).1 != 0
            {
                return None;
            }
        }
        let needs_order = bits > 8 && listed.iter().any(|(_, width)| *width != 8);
        let is_word = bits % 8 == 0 && (8..=64).contains(&bits) && text.starts_with(char::is_alphabetic);
        (is_word && (has_order || !needs_order)).then_some((bits, Meaning::Colour(channels)))
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn colour_count(self) -> Option<usize> {
        (self.meaning == Meaning::Index).then(|| 1 << self.bits)
    }

    /// The word of the pixel that starts `bit` bits into `stored`.
    fn word(self, stored: &[u8], bit: usize) -> Option<u64> {
        let bytes = stored.get(bit / 8..)?.get(..self.bits.div_ceil(8) as usize)?;
        let (append, skipped) = (|word: u64, byte: &u8| word << 8 | u64::from(*byte), bit as u32 % 8);
        let word = match self.endian {
            Endian::Big => bytes.iter().fold(0, append) >> (8 * bytes.len() as u32 - skipped - self.bits),
            Endian::Little => bytes.iter().rev().fold(0, append) >> skipped,
        };
        Some(word & u64::MAX >> (64 - self.bits))
    }

    fn colour(self, word: u64, palette: Option<&Palette>) -> Rgba {
        let Meaning::Colour(channels) = self.meaning else {
            return palette.and_then(|it| it.colours.get(word as usize)).copied().unwrap_or_default();
        };
        std::array::from_fn(|channel| match channels[channel] {
            (_, 0) => [0, 0, 0, 255][channel],
            (shift, width) => {
                let most = (1 << width) - 1;
                (((word >> shift & most) * 255 + most / 2) / most) as u8
            }
        })
    }

    /// Rows start at whole bytes. Pixels that the bytes do not reach stay transparent.
    pub fn decode(self, span: &Span, size: UVec2, palette: Option<&Palette>) -> Result<Picture> {
        let (mut picture, width, bits) = (Picture::blank(size)?, size.x.max(1) as usize, self.bits as usize);
        let row_bits = (width * bits).next_multiple_of(8);
        let span = span.sub(0, span.len.min((row_bits / 8) as u64 * u64::from(size.y)));
        let (stored, palette) = (span.read()?, palette.filter(|_| self.meaning == Meaning::Index).cloned());
        for (row, stored) in picture.pixels.chunks_mut(width).zip(stored.chunks(row_bits / 8)) {
            let words = (0..).step_by(bits).map_while(|bit| self.word(stored, bit));
            row.iter_mut().zip(words).for_each(|(pixel, word)| *pixel = self.colour(word, palette.as_ref()));
        }
        let bit_of = move |pixel: usize| pixel / width * row_bits + pixel % width * bits;
        let (layer, start, end) = (span.layer.clone(), span.start, span.end());
        let locate = move |pixel: usize| {
            let first = start + bit_of(pixel) as u64 / 8;
            Some(first..first + bits.div_ceil(8) as u64).filter(|bytes| bytes.end <= end)
        };
        let describe = move |pixel: usize, origin: Origin| {
            let word =
                origin.focus.read().ok().and_then(|bytes| self.word(&bytes, bit_of(pixel) % 8)).unwrap_or(0);
            if self.meaning != Meaning::Index {
                return origin.value("stored", format!("{word:#00$X}", 2 + bits / 4));
            }
            let entry = palette.as_ref().and_then(|palette| palette.source.origin(word as usize));
            entry.into_iter().fold(origin.value("index", word), |origin, it| origin.also("palette", it.bytes))
        };
        let source = Arc::new(PerElement { layer, count: picture.pixels.len(), locate, describe });
        Ok(Picture { source, ..picture })
    }
}

impl fmt::Display for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(str::from_utf8(&self.name).unwrap_or_default().trim_end_matches('\0'))
    }
}
