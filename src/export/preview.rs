//! A picture of any visual asset, at any size and without a display.

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::asset::{Area, Asset, Palette, Picture, Raster, Rgba, Scene, Shape, Sound, Timeline};
use crate::bytes::{Error, Result};

const PAPER: Rgba = [28, 30, 36, 255];
const RULE: Rgba = [58, 62, 72, 255];
const FRAME_OUTLINE: Rgba = [150, 155, 165, 255];
const MARK: Rgba = [240, 240, 240, 255];
/// Okabe and Ito's colours, which stay apart under colour blindness.
const SERIES: [Rgba; 6] = [
    [230, 159, 0, 255],
    [86, 180, 233, 255],
    [0, 158, 115, 255],
    [204, 121, 167, 255],
    [240, 228, 66, 255],
    [213, 94, 0, 255],
];
const CROSS_RADIUS: i32 = 7;
const PALETTE_COLUMNS: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    /// With none, the first frame that has a picture; for a timeline, its lanes.
    pub frame: Option<usize>,
    pub overlays: bool,
}

/// A size that suits the asset: for pictures without overlays, their exact pixels.
pub fn natural_size(asset: &Asset, look: &Look) -> UVec2 {
    const LEGIBLE_SIDE: u32 = 512;
    match (shown_raster(asset, look), asset) {
        (Some(raster), _) if look.overlays => {
            let size = extent(raster, look).size.max(UVec2::ONE);
            size * (LEGIBLE_SIDE / size.max_element()).max(1)
        }
        (Some(raster), _) => raster.canvas,
        (_, Asset::Palette(palette)) => palette_grid(palette) * (LEGIBLE_SIDE / PALETTE_COLUMNS),
        (_, Asset::Scene(_)) => UVec2::new(1280, 720),
        _ => UVec2::new(1280, 320),
    }
}

/// A picture of exactly `size`, or `None` for an asset that has nothing to see.
pub fn preview(asset: &Asset, size: UVec2, look: &Look) -> Result<Option<Picture>> {
    let mut picture = Picture::blank(size.max(UVec2::ONE))?;
    match (shown_raster(asset, look), asset) {
        (Some(raster), _) => draw_raster(&mut picture, raster, look)?,
        (_, Asset::Palette(palette)) => draw_palette(&mut picture, palette)?,
        (_, Asset::Sound(sound)) => draw_waveform(&mut picture, sound)?,
        (_, Asset::Timeline(timeline)) => draw_lanes(&mut picture, timeline),
        (_, Asset::Scene(scene)) => return draw_scene(scene, picture.size, look),
        _ => return Ok(None),
    }
    Ok(Some(picture))
}

#[cfg(feature = "window")]
fn draw_scene(scene: &Scene, size: UVec2, look: &Look) -> Result<Option<Picture>> {
    Ok(Some(crate::render::snapshot(scene, &Default::default(), look.overlays, size)?.picture))
}

#[cfg(not(feature = "window"))]
fn draw_scene(_: &Scene, _: UVec2, _: &Look) -> Result<Option<Picture>> {
    Err(Error::unsupported("render.no_window", "drawing a scene needs a build with the window feature"))
}

fn shown_raster<'a>(asset: &'a Asset, look: &Look) -> Option<&'a Raster> {
    let shows_lanes = matches!(asset, Asset::Timeline(it) if look.frame.is_none() && !it.slots.is_empty());
    asset.raster().filter(|_| !shows_lanes)
}

/// The canvas, and the overlays that lie off it.
fn extent(raster: &Raster, look: &Look) -> Area {
    let overlays = raster.overlays.iter().filter(|_| look.overlays).map(|overlay| match overlay.shape {
        Shape::Point(point) => Area { at: point.saturating_sub(IVec2::ONE), size: UVec2::splat(3) },
        Shape::Box(area) => area,
    });
    overlays.fold(Area::of_size(raster.canvas), Area::union)
}

/// Maps an area to the middle of a picture. Enlarging is by whole numbers, which keeps pixels square.
struct Fit {
    scale: f32,
    offset: Vec2,
}

impl Fit {
    fn new(area: Area, size: UVec2) -> Self {
        let scale = (size.as_vec2() / area.size.max(UVec2::ONE).as_vec2()).min_element();
        let scale = if scale > 1.0 { scale.floor() } else { scale };
        let margin = ((size.as_vec2() - area.size.as_vec2() * scale) / 2.0).floor().max(Vec2::ZERO);
        Self { scale, offset: margin - area.at.as_vec2() * scale }
    }

    fn area(&self, area: Area) -> Area {
        let at = (area.at.as_vec2() * self.scale + self.offset).round().as_ivec2();
        Area { at, size: (area.size.as_vec2() * self.scale).round().as_uvec2().max(UVec2::ONE) }
    }
}

fn draw_raster(picture: &mut Picture, raster: &Raster, look: &Look) -> Result<()> {
    let index = look.frame.or_else(|| raster.frames.iter().position(|it| !it.is_empty())).unwrap_or(0);
    let missing = || Error::usage(format!("there is no frame {index}, of {}", raster.frames.len()));
    let frame = raster.frames.get(index).ok_or_else(missing)?;
    let fit = Fit::new(extent(raster, look), picture.size);
    draw_scaled(picture, &*raster.on_canvas(frame)?, &fit)?;
    if !look.overlays {
        return Ok(());
    }
    if !frame.is_empty() {
        outline(picture, fit.area(frame.area), FRAME_OUTLINE);
    }
    for (overlay, colour) in raster.overlays.iter().zip(SERIES.iter().cycle()) {
        match overlay.shape {
            Shape::Box(area) => outline(picture, fit.area(area), *colour),
            Shape::Point(at) => {
                let pixel = fit.area(Area { at, size: UVec2::ONE });
                let centre = pixel.at.saturating_add_unsigned(pixel.size / 2);
                for reach in [IVec2::X, IVec2::Y].map(|axis| axis * CROSS_RADIUS) {
                    let size = reach.as_uvec2() * 2 + 1;
                    fill(picture, Area { at: centre.saturating_sub(reach), size }, *colour);
                }
            }
        }
    }
    Ok(())
}

/// Each pixel is the mean of those that it covers, weighted by their alpha.
fn draw_scaled(picture: &mut Picture, source: &Picture, fit: &Fit) -> Result<()> {
    if source.pixels.is_empty() {
        return Ok(());
    }
    let area = fit.area(Area::of_size(source.size));
    let covered = |index: usize, axis: usize| {
        let edge = |index: usize| {
            (index as u64 * u64::from(source.size[axis]) / u64::from(area.size[axis])) as usize
        };
        edge(index)..edge(index + 1).max(edge(index) + 1)
    };
    let mut scaled = Picture::blank(area.size)?;
    for (index, pixel) in scaled.pixels.iter_mut().enumerate() {
        let width = area.size.x as usize;
        let (columns, rows) = (covered(index % width, 0), covered(index / width, 1));
        let count = columns.len() * rows.len();
        let mut pixels = rows.flat_map(|y| &source.pixels[y * source.size.x as usize..][columns.clone()]);
        *pixel = if count == 1 { *pixels.next().unwrap_or(pixel) } else { mean(pixels, count) };
    }
    picture.paste(&scaled, area.at);
    Ok(())
}

fn mean<'a>(pixels: impl Iterator<Item = &'a Rgba>, count: usize) -> Rgba {
    let weighted = pixels.map(|pixel| Vec4::from(pixel.map(f32::from)).with_w(1.0) * f32::from(pixel[3]));
    let sum: Vec4 = weighted.sum();
    (sum / sum.w.max(1.0)).with_w(sum.w / count as f32).round().to_array().map(|channel| channel as u8)
}

fn palette_grid(palette: &Palette) -> UVec2 {
    let count = (palette.colours.len() as u32).max(1);
    UVec2::new(count.min(PALETTE_COLUMNS), count.div_ceil(PALETTE_COLUMNS))
}

fn draw_palette(picture: &mut Picture, palette: &Palette) -> Result<()> {
    let mut grid = Picture::blank(palette_grid(palette))?;
    grid.pixels[..palette.colours.len()].copy_from_slice(&palette.colours);
    draw_scaled(picture, &grid, &Fit::new(Area::of_size(grid.size), picture.size))
}

fn draw_waveform(picture: &mut Picture, sound: &Sound) -> Result<()> {
    let (width, channels) = (picture.size.x as usize, usize::from(sound.channels.max(1)));
    let mut peaks = vec![(0, 0); width * channels];
    let mut position = 0;
    sound.samples.decode(&mut |block| {
        for samples in block.chunks(channels) {
            let column = (position * width as u64 / sound.len.max(1) as u64).min(width as u64 - 1) as usize;
            for ((low, high), sample) in peaks[column * channels..].iter_mut().zip(samples) {
                (*low, *high) = ((*low).min(*sample), (*high).max(*sample));
            }
            position += 1;
        }
        Ok(())
    })?;
    picture.pixels.fill(PAPER);
    let height = picture.size.y as f32 / channels as f32;
    for (index, (low, high)) in peaks.into_iter().enumerate() {
        let channel = index % channels;
        let y = |sample: i16| ((channel as f32 + 0.5 - f32::from(sample) / 65536.0) * height) as i32;
        let size = UVec2::new(1, y(low).abs_diff(y(high)).max(1));
        fill(picture, Area { at: IVec2::new((index / channels) as i32, y(high)), size }, SERIES[1]);
    }
    Ok(())
}

fn draw_lanes(picture: &mut Picture, timeline: &Timeline) {
    picture.pixels.fill(PAPER);
    let size = picture.size;
    let cell =
        size.as_vec2() / Vec2::new(timeline.slots.len() as f32, timeline.lanes.len() as f32).max(Vec2::ONE);
    let corner = |slot: usize, lane: usize| (Vec2::new(slot as f32, lane as f32) * cell).as_ivec2();
    for (slot, lane) in timeline.slots.iter().map(|lane| usize::from(*lane)).enumerate() {
        let (at, end) = (corner(slot, lane), corner(slot + 1, lane + 1));
        fill(picture, Area { at, size: (end - at).max(IVec2::ONE).as_uvec2() }, SERIES[lane % SERIES.len()]);
    }
    for lane in (1..timeline.lanes.len()).filter(|_| cell.y >= 4.0) {
        fill(picture, Area { at: corner(0, lane), size: size.with_y(1) }, RULE);
    }
    for mark in &timeline.marks {
        fill(picture, Area { at: corner(mark.slot, 0), size: UVec2::new(1, size.y.div_ceil(40)) }, MARK);
    }
}

fn fill(picture: &mut Picture, area: Area, colour: Rgba) {
    let (start, end) = (area.at.max(IVec2::ZERO), area.end().min(picture.size.as_ivec2()));
    for y in start.y..end.y {
        if let Some(first) = picture.index_of(start.with_y(y)) {
            picture.pixels[first..][..(end.x - start.x).max(0) as usize].fill(colour);
        }
    }
}

fn outline(picture: &mut Picture, area: Area, colour: Rgba) {
    let (Area { at, size }, last) = (area, area.end() - IVec2::ONE);
    let (across, down) = (size.with_y(1), size.with_x(1));
    for (at, size) in [(at, across), (at, down), (at.with_y(last.y), across), (at.with_x(last.x), down)] {
        fill(picture, Area { at, size }, colour);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::asset::Untraced;

    fn drawn(asset: &Asset, width: u32, height: u32) -> Vec<Rgba> {
        preview(asset, UVec2::new(width, height), &Look::default()).unwrap().unwrap().pixels.into()
    }

    #[test]
    fn pictures_grow_by_whole_pixels_and_shrink_without_dark_fringes() {
        let (red, clear) = ([255, 0, 0, 255], [0; 4]);
        let picture =
            Picture { pixels: vec![red, clear].into(), ..Picture::blank(UVec2::new(2, 1)).unwrap() };
        let asset = Asset::Image(Raster::still(picture));
        assert_eq!(drawn(&asset, 6, 2)[..6], [clear, red, red, clear, clear, clear]);
        assert_eq!(drawn(&asset, 1, 1), [[255, 0, 0, 128]]);
    }

    #[test]
    fn a_waveform_shows_where_the_sound_is() {
        let samples = Arc::new(vec![0, 0, i16::MAX, i16::MIN]);
        let sound =
            Sound { rate: 1, channels: 1, len: 4, samples, loop_range: None, source: Arc::new(Untraced) };
        assert_eq!(drawn(&Asset::Sound(sound), 2, 8)[..2], [PAPER, SERIES[1]]);
    }
}
