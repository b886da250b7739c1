//! Pictures as PNG, and animations as APNG or GIF, written a frame at a time.

use std::io::Write;
use std::ops::Range;

use glam::UVec2;

use super::encoding_failed;
use crate::asset::{Frame, Picture, Raster};
use crate::bytes::Result;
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

pub fn apng(raster: &Raster, frames: Range<usize>, sink: &mut Sink, progress: &Progress) -> Result<()> {
    const TICKS: u16 = 1000;
    let frames = &raster.frames[frames];
    let mut encoder = png_encoder(sink, raster.canvas);
    encoder.set_animated(frames.len() as u32, 0).map_err(encoding_failed)?;
    let mut writer = encoder.write_header().map_err(encoding_failed)?;
    for (frame, delay) in frames.iter().zip(delays(frames, TICKS.into())) {
        progress.check()?;
        writer.set_frame_delay(delay, TICKS).map_err(encoding_failed)?;
        writer.write_image_data(raster.on_canvas(frame)?.as_bytes()).map_err(encoding_failed)?;
    }
    writer.finish().map_err(encoding_failed)
}

/// GIF has no translucency: a pixel shows if it is at least half opaque.
pub fn gif(raster: &Raster, frames: Range<usize>, sink: &mut Sink, progress: &Progress) -> Result<()> {
    let frames = &raster.frames[frames];
    let [width, height] = raster.canvas.to_array().map(|side| u16::try_from(side).map_err(encoding_failed));
    let (width, height) = (width?, height?);
    let mut encoder = gif::Encoder::new(sink, width, height, &[]).map_err(encoding_failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(encoding_failed)?;
    for (frame, delay) in frames.iter().zip(delays(frames, 100.0)) {
        progress.check()?;
        let mut pixels = raster.on_canvas(frame)?.pixels.clone();
        pixels.iter_mut().filter(|pixel| pixel[3] < 128).for_each(|pixel| *pixel = [0; 4]);
        let frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), GIF_SPEED);
        let frame = gif::Frame { delay, dispose: gif::DisposalMethod::Background, ..frame };
        encoder.write_frame(&frame).map_err(encoding_failed)?;
    }
    encoder.into_inner().map(drop).map_err(encoding_failed)
}
