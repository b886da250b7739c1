//! A TGR file as a whole: its options, its frames and what can be said of them.

use std::sync::Arc;

use glam::{IVec2, UVec2};

use super::chunks::{CHUNK_HEADER_BYTES, Chunks, FORM_BYTES, read_form};
use super::header::Header;
use super::repaint::Repaint;
use super::tile::{Layout, Tile, read_tile, store_tile};
use crate::asset::{
    Area, Asset, Choice, Frame, Handle, NewPicture, Overlay, Palette, Raster, Rgba, Shape, Strided,
};
use crate::bytes::limits::{self, Limit};
use crate::bytes::{
    Array, Bytes, ElementLayout, Endian, Error, Field, Fragment, Layer, Patches, Reader, Result, Severity,
    Storage,
};
use crate::formats::games::kohan::frames::colour::{Style, View, from_hex, read_rgb565};
use crate::formats::games::kohan::frames::encode;
use crate::formats::games::kohan::frames::frame::RunFrame;
use crate::formats::games::kohan::frames::players::{DEFAULT_PLAYER, PLAYERS};
use crate::formats::games::kohan::frames::rows::read_rows;
use crate::formats::games::kohan::frames::runs::{LEGEND, Opcodes, RunType};
use crate::formats::{Content, Context};

const SWATCH_SHADE: usize = 20;
/// Frames may point at the same rows, which would otherwise let a small file take any time to check.
const ROW_BYTES_PER_BYTE: u64 = 64;
const RECTANGLE_BYTES: u64 = 8;

pub struct Sprite(pub Layer);

impl Content for Sprite {
    fn store_value(&self, field: &Field, text: &str, patches: &mut Patches) -> Result<bool> {
        let Storage::Custom("u7" | "u15be") = field.storage else { return Ok(false) };
        let (is_wide, len) = (field.span.len > 1, field.span.len as usize);
        let stored = Fragment::number(text).and_then(|it| encode::number(it.try_into().ok()?, is_wide));
        let refusal =
            || Error::usage(format!("{text:?} is not a number from 0 to {}", (1 << (8 * len - 1)) - 1));
        patches.write(&field.span, stored.filter(|it| it.len() == len).ok_or_else(refusal)?).map(|()| true)
    }

    fn store_picture(&self, new: &NewPicture, cx: &mut Context, patches: &mut Patches) -> Result<bool> {
        Reader::quietly(&self.0.all(), |r| {
            let (file, mut chunks) = (self.0.all().read()?, Chunks::walk(r.peek()));
            r.set_endian(Endian::Little);
            let header = chunks.read(r, b"HEDR", FORM_BYTES + CHUNK_HEADER_BYTES, Header::read)?;
            if let Some(tile) = header.file_type.tile() {
                let stored = self.0.all().after(header.frames[new.frame].offset.into());
                return store_tile(new, &stored, tile, choose_layout(cx)?, patches);
            }
            let palette =
                (header.bit_depth == 8).then(|| read_palette(r, &header, &mut chunks)).transpose()?;
            let style = choose_style(cx, palette)?;
            if style.view != View::Colours {
                return Err(Error::usage(
                    "a picture cannot be laid over the run types; show the colours first",
                ));
            }
            patches.replace(&self.0, Repaint { file: &file, header: &header, style: &style }.with(new)?)
        })
        .map(|()| true)
    }

    fn decode(&self, r: &mut Reader, cx: &mut Context) -> Result<Asset> {
        r.open(&self.0.all(), |r| {
            let mut chunks = Chunks::walk(r.peek());
            r.set_endian(Endian::Little);
            read_form(r)?;
            let start = FORM_BYTES + CHUNK_HEADER_BYTES;
            let header = r.group("header", |r| chunks.read(r, b"HEDR", start, Header::read))?;
            let raster = read_raster(r, cx, &header, &mut chunks)?;
            r.attempt(|r| chunks.read_rest(r));
            Ok(if raster.canvas.min_element() == 0 { Asset::None } else { Asset::Sprite(raster) })
        })
    }
}

/// How a file's frames are stored, and how they are to be shown.
enum Coding {
    Runs(Arc<Style>),
    Tiles(Tile, Layout),
}

fn read_raster(r: &mut Reader, cx: &mut Context, header: &Header, chunks: &mut Chunks) -> Result<Raster> {
    let (canvas, canvas_fields) = &header.canvas;
    cx.fact("Type", header.file_type.name());
    cx.fact("Canvas", format_args!("{} × {}", canvas.x, canvas.y));
    cx.fact("Frames", header.frames.len());
    cx.fact("Colours", if header.bit_depth == 8 { "8-bit palette" } else { "16-bit RGB565" });
    cx.fact("Writer version", format_args!("{}.{}", header.version[0], header.version[1]));
    let mut raster = Raster { canvas: *canvas, animations: header.animations.clone(), ..Raster::default() };
    let coding = match header.file_type.tile() {
        Some(tile) => {
            let layout = choose_layout(cx)?;
            raster.canvas = layout.size(tile);
            Coding::Tiles(tile, layout)
        }
        None => {
            limits::PICTURE_PIXELS
                .check(pixels_in(*canvas))
                .map_err(|error| error.at(canvas_fields.clone()))?;
            if canvas.min_element() == 0 {
                let message =
                    format_args!("the canvas is {} × {}, so nothing can be drawn", canvas.x, canvas.y);
                r.report("tgr.canvas.empty", Severity::Error, Some(canvas_fields.clone()), message);
            }
            raster.canvas_fields = Some(canvas_fields.clone());
            let palette = (header.bit_depth == 8).then(|| read_palette(r, header, chunks)).transpose()?;
            raster.palette = palette.as_ref().map(|colours| Palette {
                colours: colours.to_vec(),
                source: Arc::new(Strided { span: colours.span.clone(), stride: colours.stride }),
            });
            let style = choose_style(cx, palette)?;
            if style.view == View::RunTypes {
                raster.legend = LEGEND.to_vec();
            }
            Coding::Runs(Arc::new(style))
        }
    };
    charge_frames(header, raster.canvas)?;
    let mut frames = Frames {
        file: r.layer().all().read()?,
        header,
        chunks,
        coding,
        row_bytes: 0,
        rows: 0,
        failed_rows: 0,
    };
    raster.frames = r.group("frames", |r| frames.read_all(r))?;
    if let Coding::Runs(_) = frames.coding {
        let Frames { rows, failed_rows, .. } = frames;
        cx.verdict("Rows that add up", format_args!("{} of {rows}", rows - failed_rows), failed_rows == 0);
        add_geometry(r, cx, header, &mut raster);
    }
    Ok(raster)
}

fn pixels_in(size: UVec2) -> u64 {
    size.as_dvec2().element_product() as u64
}

/// Every frame is exported on the whole canvas, even an empty one.
fn charge_frames(header: &Header, canvas: UVec2) -> Result<()> {
    let own = header.frames.iter().map(|entry| entry.corners.area().map_or(0, |area| pixels_in(area.size)));
    // A frame that is too large by itself fails alone, and is never drawn.
    let drawn = own.map(|pixels| if pixels > limits::PICTURE_PIXELS.max { 0 } else { pixels });
    let least = pixels_in(canvas).max(limits::LEAST_PIXELS);
    header.frames.span.charge_pixels(0, drawn.map(|pixels| pixels.max(least)).sum())
}

fn choose_layout(cx: &mut Context) -> Result<Layout> {
    let layouts = [("grid", "Stored order", Layout::Grid), ("diamond", "Diamond", Layout::Diamond)];
    cx.pick("layout", "Tile layout", layouts).inspect(|_| cx.mark_guess())
}

fn choose_style(cx: &mut Context, palette: Option<Array<Rgba>>) -> Result<Style> {
    let players = PLAYERS.iter().zip(1..).map(|((name, shades), number)| Choice {
        swatch: Some(from_hex(shades[SWATCH_SHADE])),
        ..Choice::new(number, *name)
    });
    let player = cx.choice("player", "Player colour", players.collect(), DEFAULT_PLAYER)?;
    cx.mark_global();
    let views = [("colours", "Colours", View::Colours), ("runs", "Run types", View::RunTypes)];
    let view = cx.pick("view", "Show", views)?;
    let readings =
        [("run", "Player run", RunType::PlayerRun), ("alpha", "Player alpha", RunType::PlayerAlpha)];
    let disputed = cx.pick("disputed_opcodes", "Opcodes F8 to FB", readings)?;
    cx.mark_guess();
    let opcodes = Opcodes::new(if palette.is_some() { 1 } else { 2 }, disputed);
    Ok(Style { opcodes, palette, shades: PLAYERS[player].1.map(from_hex), view })
}

fn read_palette(r: &mut Reader, header: &Header, chunks: &mut Chunks) -> Result<Array<Rgba>> {
    let start = match header.palette_offset {
        0 => {
            chunks
                .tagged(b"PALT")
                .next()
                .ok_or_else(|| r.damaged("tgr.palette.missing", "this 8-bit sprite has no palette"))?
                .0
        }
        offset => offset.into(),
    };
    r.group("palette", |r| {
        chunks.read(r, b"PALT", start, |r| {
            let count = r.u16("count")?;
            r.array("colours", count.into(), 2, |r| read_rgb565(r, "colour"))
        })
    })
}

struct Frames<'a> {
    file: Bytes,
    header: &'a Header,
    chunks: &'a mut Chunks,
    coding: Coding,
    row_bytes: u64,
    rows: usize,
    failed_rows: usize,
}

impl Frames<'_> {
    /// A frame that fails keeps its place and its error.
    fn read_all(&mut self, r: &mut Reader) -> Result<Vec<Frame>> {
        let in_order: Vec<_> = self.chunks.tagged(b"FRAM").collect();
        let max = limits::READ_BYTES.max.min(self.file.len() as u64 * ROW_BYTES_PER_BYTE);
        let row_limit = Limit { code: "limit.tgr.row_bytes", name: "bytes of rows in one sprite", max };
        let mut frames = Vec::with_capacity(self.header.frames.len());
        for (index, entry) in self.header.frames.iter().enumerate() {
            row_limit.check(self.row_bytes)?;
            let result = r.group(index, |r| match (entry.offset, in_order.get(index)) {
                (0, Some((start, chunk))) if chunk.size == 0 => {
                    self.chunks.read(r, b"FRAM", *start, |_| Ok(Frame::default()))
                }
                (0, _) => Ok(Frame::default()),
                _ => self.read_one(r, index),
            });
            let mut frame = result.unwrap_or_else(|error| {
                r.recover::<()>(Err(error.clone()));
                Frame::on_demand(entry.corners.area().unwrap_or_default(), move || Err(error.clone()))
            });
            let size = frame.area.size;
            r.last().means(|| {
                if frame.is_empty() { "empty".to_owned() } else { format!("{} × {}", size.x, size.y) }
            });
            frame.area_fields = Some(self.header.frames.span_of(index).sub(0, RECTANGLE_BYTES));
            frames.push(frame);
        }
        Ok(frames)
    }

    fn read_one(&mut self, r: &mut Reader, index: usize) -> Result<Frame> {
        let entry = self.header.frames[index];
        let rectangle = self.header.frames.span_of(index).sub(0, RECTANGLE_BYTES);
        if entry.offset as usize > self.file.len() {
            let message = format!("the frame starts at {:#X}, past the end of the file", entry.offset);
            return Err(Error::damaged("tgr.frame.past_end", message).at(self.header.frames.span_of(index)));
        }
        self.chunks.read(r, b"FRAM", entry.offset.into(), |r| {
            let style = match &self.coding {
                Coding::Tiles(tile, layout) => return read_tile(r, *tile, *layout),
                Coding::Runs(style) => style.clone(),
            };
            let inverted =
                || Error::damaged("tgr.frame.corners", "the rectangle's corners are the wrong way round");
            let area = entry.corners.area().ok_or_else(|| inverted().at(rectangle.clone()))?;
            limits::PICTURE_PIXELS
                .check(pixels_in(area.size))
                .map_err(|error| error.at(rectangle.clone()))?;
            if area.end().as_uvec2().cmpgt(self.header.canvas.0).any() {
                r.report(
                    "tgr.frame.clipped",
                    Severity::Warning,
                    Some(rectangle),
                    "the frame passes the canvas, and is clipped",
                );
            }
            let start = r.offset();
            let failed = read_rows(r, area.size, &style);
            let span = r.since(start);
            self.row_bytes += span.len;
            let failed = failed?;
            if failed == 0 {
                r.last().mark_layout(ElementLayout::Dense);
            }
            self.failed_rows += failed;
            self.rows += area.size.y as usize;
            let bytes = self.file.slice(start as usize..span.end() as usize);
            let frame = Arc::new(RunFrame { bytes, span, size: area.size, style });
            Ok(Frame::on_demand(area, move || frame.picture().map(Arc::new)))
        })
    }
}

/// Adds the hotspot and the box, and says how the box compares with the frames.
fn add_geometry(r: &mut Reader, cx: &mut Context, header: &Header, raster: &mut Raster) {
    let ((hotspot, hotspot_fields), (corners, box_fields)) =
        (header.hotspot.clone(), header.click_box.clone());
    raster.pivot = Some(hotspot);
    raster.overlays.push(Overlay::point("Hotspot", hotspot, hotspot_fields));
    cx.fact("Hotspot", format_args!("{}, {}", hotspot.x, hotspot.y));
    let Some(click_box) = corners.area() else {
        return r.report(
            "tgr.box.corners",
            Severity::Warning,
            Some(box_fields),
            "the box's corners are the wrong way round",
        );
    };
    let areas = raster.frames.iter().map(|frame| frame.area).filter(|area| area.size.x > 0);
    if let Some(union) = areas.reduce(Area::union) {
        let relation = match click_box.union(union) {
            _ if click_box == union => "equals",
            both if both == union => "lies inside",
            both if both == click_box => "encloses",
            _ => "differs from",
        };
        let comparison = format!("{} {relation} the union of the frames", corners_text(click_box));
        cx.fact("Bounding box", &comparison);
        let union = if click_box == union { String::new() } else { format!(", {}", corners_text(union)) };
        r.report(
            "tgr.box.bounds",
            Severity::Note,
            Some(box_fields.clone()),
            format_args!("the box {comparison}{union}"),
        );
    }
    let handles = Handle::of_edges(click_box, &box_fields);
    raster
        .overlays
        .push(Overlay { handles, ..Overlay::new("Bounding box", Shape::Box(click_box), box_fields) });
}

fn corners_text(area: Area) -> String {
    let last = area.end() - IVec2::ONE;
    format!("({}, {}) to ({}, {})", area.at.x, area.at.y, last.x, last.y)
}
