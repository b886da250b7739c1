//! The HEDR chunk: the canvas, the frame table and the animations.

use glam::{IVec2, UVec2};

use super::tile::Tile;
use crate::asset::{Animation, Area};
use crate::bytes::limits::Limit;
use crate::bytes::{Array, Error, Reader, Result, Severity, Span, guess};

pub const FRAME_ENTRY_BYTES: usize = 12;
const DIRECTIONS: Limit =
    Limit { code: "limit.tgr.directions", name: "directions in one sprite", max: 1 << 16 };
const FILE_TYPES: [&str; 4] = ["object", "portrait", "terrain", "alpha mask"];
const UNIT_ANIMATIONS: [&str; 6] = ["walk", "attack", "die", "idle", "second attack", "rot"];
/// The first faces west and the rest turn counter-clockwise; that they are evenly spaced is a guess.
const COMPASS: [&str; 8] = ["W", "SW", "S", "SE", "E", "NE", "N", "NW"];

pub struct Header {
    pub version: [u16; 2],
    pub bit_depth: u8,
    pub file_type: FileType,
    pub canvas: (UVec2, Span),
    pub hotspot: (IVec2, Span),
    pub click_box: (Corners, Span),
    pub palette_offset: u32,
    pub frames: Array<FrameEntry>,
    pub animations: Vec<Animation>,
}

#[derive(Clone, Copy)]
pub struct FileType(u8);

impl FileType {
    pub fn name(self) -> &'static str {
        FILE_TYPES.get(usize::from(self.0)).unwrap_or(&"unknown type")
    }

    pub fn tile(self) -> Option<Tile> {
        match self.0 {
            2 => Some(Tile::Terrain),
            3 => Some(Tile::Mask),
            _ => None,
        }
    }
}

/// Left, top, right and bottom, all inside the rectangle.
#[derive(Clone, Copy)]
pub struct Corners([u16; 4]);

impl Corners {
    fn read(r: &mut Reader, name: &'static str, doc: &'static str) -> Result<Self> {
        r.tuple::<u16, _>((name, doc), ["x0", "y0", "x1", "y1"]).map(Self)
    }

    /// `None` if the corners are the wrong way round.
    pub fn area(self) -> Option<Area> {
        let [x0, y0, x1, y1] = self.0.map(u32::from);
        let size = UVec2::new(x1.checked_sub(x0)? + 1, y1.checked_sub(y0)? + 1);
        Some(Area { at: UVec2::new(x0, y0).as_ivec2(), size })
    }
}

#[derive(Clone, Copy)]
pub struct FrameEntry {
    pub corners: Corners,
    /// 0 for an empty frame.
    pub offset: u32,
}

impl Header {
    pub fn read(r: &mut Reader) -> Result<Self> {
        let minor = r.u16(("version_minor", "Of the tool that wrote the file."))?;
        let major = r.u16(("version_major", "Of the tool that wrote the file."))?;
        let frame_count = r.u16(("frame_count", "With the empty frames."))?;
        let bit_depth = r.u8(("bit_depth", "16 for RGB565 colours, 8 for palette indices."))?;
        let depth_span = r.last_span();
        let file_type = FileType(r.u8("file_type")?);
        r.last().picks(&FILE_TYPES, file_type.name());
        if file_type.0 > 3 {
            r.warn(
                "tgr.file_type",
                format_args!("file type {} is unknown, and is read as an object", file_type.0),
            );
        }
        r.hex::<u8>(guess("flags", "Not needed to decode the pixels."))?;
        r.last().flag(guess("transparent", "Bit 0x01."), 0x01);
        r.last().flag(("player_colour", "Bit 0x08, set where there are player pixels."), 0x08);
        r.last().flag(guess("translucent", "Bit 0x40."), 0x40);
        r.hex::<u8>(guess("pixel_format", "0x1A at 8 bits; 0x02 or 0 at 16."))?;
        r.u16(guess("offset_flag", "1 at 8 bits and 0 at 16; its purpose is not known."))?;
        let canvas_start = r.offset();
        let width = r.u16(("width", "Of the canvas that all frames share."))?;
        let height = r.u16(("height", "Of the canvas that all frames share."))?;
        let canvas = (UVec2::new(width.into(), height.into()), r.since(canvas_start));
        let doc = "The point that is put on the object's ground position. It may lie off the canvas.";
        let [x, y] = r.tuple::<i16, _>(("hotspot", doc), ["x", "y"])?;
        let hotspot = (IVec2::new(x.into(), y.into()), r.last_span());
        let click_box =
            (Corners::read(r, "click_box", "The clickable area, corners included.")?, r.last_span());
        r.tuple::<u16, _>(guess("source_size", "The art's size before cropping."), ["width", "height"])?;
        r.tuple::<u16, _>(guess("source_origin", "Where the canvas lay in that art."), ["x", "y"])?;
        let palette_offset = r.hex::<u32>(("palette_offset", "Of the PALT payload; 0 at 16 bits."))?;
        let frames = r.array("frame_table", frame_count.into(), FRAME_ENTRY_BYTES, read_frame_entry)?;
        let animations = r.attempt(|r| read_animations(r, frames.len())).unwrap_or_default();
        if ![8, 16].contains(&bit_depth) {
            return Err(Error::damaged(
                "tgr.bit_depth",
                format!("the bit depth is {bit_depth}, not 8 or 16"),
            )
            .at(depth_span));
        }
        let version = [major, minor];
        Ok(Self {
            version,
            bit_depth,
            file_type,
            canvas,
            hotspot,
            click_box,
            palette_offset,
            frames,
            animations,
        })
    }
}

fn read_frame_entry(r: &mut Reader) -> Result<FrameEntry> {
    let corners = Corners::read(r, "rectangle", "The frame's place on the canvas, corners included.")?;
    let offset = r.hex::<u32>(("offset", "Of the FRAM payload; 0 for an empty frame."))?;
    Ok(FrameEntry { corners, offset })
}

fn read_animations(r: &mut Reader, frame_count: usize) -> Result<Vec<Animation>> {
    let count = r.u16("animation_count")?;
    let slots = r.array("animations", count.into(), 6, move |r| {
        let start = r.offset();
        let first = usize::from(r.u16("first_frame")?);
        let steps = usize::from(r.u16("frames_per_direction")?);
        let directions = r.u16(("directions", "From west, counter-clockwise. 0 in an unused slot."))?;
        let end = first as u64 + steps as u64 * u64::from(directions);
        if end > frame_count as u64 && end > first as u64 {
            let message = format!("the animation needs {end} frames, but there are {frame_count}");
            r.report("tgr.animation.frames", Severity::Warning, Some(r.since(start)), message);
        }
        Ok((first, steps, usize::from(directions)))
    })?;
    let directions = slots.iter().map(|(_, _, directions)| *directions as u64).sum();
    DIRECTIONS.check(directions)?;
    let is_unit = slots.len() > 1 && slots.len() <= UNIT_ANIMATIONS.len();
    let animations = slots.iter().enumerate().map(|(slot, &(first, steps, count))| {
        let direction = |index: usize| {
            let name = match count {
                1 => String::new(),
                2 | 4 | 8 => COMPASS[index * COMPASS.len() / count].to_owned(),
                _ => index.to_string(),
            };
            let start = first + index * steps;
            (name, start..(start + steps).min(frame_count))
        };
        Animation {
            name: if is_unit { UNIT_ANIMATIONS[slot].to_owned() } else { format!("animation {slot}") },
            directions: (0..count).map(direction).filter(|(_, frames)| !frames.is_empty()).collect(),
        }
    });
    Ok(animations.filter(|animation| !animation.directions.is_empty()).collect())
}
