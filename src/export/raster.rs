//! Pictures as PNG, and animations as APNG or GIF, written a frame at a time.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use glam::UVec2;

use super::encoding_failed;
use crate::asset::{Frame, Palette, Picture, Raster, Rgba};
use crate::bytes::{Error, Result};
use crate::jobs::Progress;
use crate::library::writing::Sink;

/// From 1, the best colours, to 30, the fastest.
const GIF_SPEED: i32 = 10;

fn png_encoder<W: Write>(sink: W, size: UVec2) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(sink, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder
}

/// The exact pixels, as 8-bit RGBA.
pub fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = png_encoder(&mut bytes, picture.size).write_header().map_err(encoding_failed)?;
    writer.write_image_data(picture.as_bytes()).and_then(|()| writer.finish()).map_err(encoding_failed)?;
    Ok(bytes)
}

/// The same pixels as indices. The palette keeps its order, and gains the colours that a sprite draws without
/// it: clear, shadows, the player's. Where it is full, those take entries that the picture does not use.
pub fn indexed_png(picture: &Picture, palette: &Palette) -> Result<Vec<u8>> {
    const MOST_COLOURS: usize = 256;
    let mut colours: Vec<Rgba> = palette.colours.iter().copied().take(MOST_COLOURS).collect();
    let mut indices: HashMap<Rgba, usize> =
        colours.iter().copied().enumerate().rev().map(|(index, it)| (it, index)).collect();
    let used: HashSet<usize> =
        picture.pixels.iter().filter_map(|pixel| indices.get(pixel).copied()).collect();
    let mut free =
        (colours.len()..MOST_COLOURS).chain((0..colours.len()).rev().filter(|it| !used.contains(it)));
    let mut data = Vec::with_capacity(picture.pixels.len());
    for pixel in &picture.pixels {
        if !indices.contains_key(pixel) {
            let too_many = || {
                Error::unsupported(
                    "export.colours",
                    "with its translucent and player pixels, this frame has more than 256 colours",
                )
            };
            let index = free.next().ok_or_else(too_many)?;
            colours.resize(colours.len().max(index + 1), *pixel);
            colours[index] = *pixel;
            indices.insert(*pixel, index);
        }
        data.push(indices[pixel] as u8);
    }
    let mut bytes = Vec::new();
    let mut encoder = png_encoder(&mut bytes, picture.size);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.iter().flat_map(|colour| &colour[..3]).copied().collect::<Vec<_>>());
    encoder.set_trns(colours.iter().map(|colour| colour[3]).collect::<Vec<_>>());
    let mut writer = encoder.write_header().map_err(encoding_failed)?;
    writer.write_image_data(&data).and_then(|()| writer.finish()).map_err(encoding_failed)?;
    Ok(bytes)
}

/// How the frames of an animation are drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drawing {
    /// How many pixels wide each one becomes.
    pub scale: u32,
    /// What lies behind them. With none, they stay transparent.
    pub background: Option<[u8; 3]>,
}

impl Default for Drawing {
    fn default() -> Self {
        Self { scale: 1, background: None }
    }
}

impl Drawing {
    fn size(self, raster: &Raster) -> UVec2 {
        raster.canvas.saturating_mul(UVec2::splat(self.scale))
    }

    fn draw(self, raster: &Raster, frame: &Frame) -> Result<Arc<Picture>> {
        let plain = raster.on_canvas(frame)?;
        if self == Self::default() {
            return Ok(plain);
        }
        let mut drawn = Picture::blank(self.size(raster))?;
        for (index, pixel) in (0..).zip(drawn.pixels.iter_mut()) {
            let UVec2 { x, y } = UVec2::new(index % drawn.size.x, index / drawn.size.x) / self.scale;
            *pixel = plain.pixels[(y * plain.size.x + x) as usize];
            if let Some(behind) = self.background {
                let alpha = u32::from(pixel[3]);
                let over = |it: usize| {
                    ((u32::from(pixel[it]) * alpha + u32::from(behind[it]) * (255 - alpha) + 127) / 255) as u8
                };
                *pixel = [over(0), over(1), over(2), u8::MAX];
            }
        }
        Ok(drawn.into())
    }
}

/// Every animation in every direction, by name; with none, all the frames.
pub fn sequences(raster: &Raster) -> Vec<(String, Range<usize>)> {
    let count = raster.frames.len();
    let named = raster.animations.iter().flat_map(|animation| {
        animation.directions.iter().map(|(direction, frames)| {
            let name = format!("{} {direction}", animation.name).trim().replace(' ', "_");
            (name, frames.start..frames.end.min(count))
        })
    });
    let all = raster.animations.is_empty().then(|| ("all".to_owned(), 0..count));
    named.chain(all).filter(|(_, frames)| !frames.is_empty()).collect()
}

/// Each frame's time in whole ticks. Rounding the running total keeps a long animation in step with its sound.
pub fn delays(frames: &[Frame], ticks_per_second: f64) -> impl Iterator<Item = u16> {
    frames.iter().scan(0.0_f64, move |elapsed, frame| {
        let start = elapsed.round();
        *elapsed += f64::from(frame.seconds.unwrap_or(Raster::FRAME_SECONDS)) * ticks_per_second;
        Some((elapsed.round() - start) as u16)
    })
}

pub fn apng(
    raster: &Raster,
    frames: Range<usize>,
    drawing: Drawing,
    sink: &mut Sink,
    progress: &Progress,
) -> Result<()> {
    const TICKS: u16 = 1000;
    let frames = &raster.frames[frames];
    let mut encoder = png_encoder(sink, drawing.size(raster));
    encoder.set_animated(frames.len() as u32, 0).map_err(encoding_failed)?;
    let mut writer = encoder.write_header().map_err(encoding_failed)?;
    for (frame, delay) in frames.iter().zip(delays(frames, TICKS.into())) {
        progress.check()?;
        writer.set_frame_delay(delay, TICKS).map_err(encoding_failed)?;
        writer.write_image_data(drawing.draw(raster, frame)?.as_bytes()).map_err(encoding_failed)?;
    }
    writer.finish().map_err(encoding_failed)
}

/// GIF has no translucency: a pixel shows if it is at least half opaque.
pub fn gif(
    raster: &Raster,
    frames: Range<usize>,
    drawing: Drawing,
    sink: &mut Sink,
    progress: &Progress,
) -> Result<()> {
    let frames = &raster.frames[frames];
    let [width, height] =
        drawing.size(raster).to_array().map(|side| u16::try_from(side).map_err(encoding_failed));
    let (width, height) = (width?, height?);
    let mut encoder = gif::Encoder::new(sink, width, height, &[]).map_err(encoding_failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(encoding_failed)?;
    for (frame, delay) in frames.iter().zip(delays(frames, 100.0)) {
        progress.check()?;
        let mut pixels = drawing.draw(raster, frame)?.pixels.clone();
        pixels.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
        let frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), GIF_SPEED);
        let frame = gif::Frame { delay, dispose: gif::DisposalMethod::Background, ..frame };
        encoder.write_frame(&frame).map_err(encoding_failed)?;
    }
    encoder.into_inner().map(drop).map_err(encoding_failed)
}
