//! Where two pictures differ.

use std::sync::Arc;

use crate::asset::{Area, Frame, Picture, Raster, Rgba};
use crate::bytes::Result;
use crate::jobs::Progress;

const CHANGED: Rgba = [255, 40, 160, 255];

pub struct PictureDifference {
    /// The changed pixels, over a faded copy of the later picture.
    pub raster: Raster,
    /// The frames in which some pixel changed.
    pub frames: Vec<usize>,
    pub pixels: u64,
}

impl PictureDifference {
    pub fn of(old: &Raster, new: &Raster, progress: &Progress) -> Result<Self> {
        let count = old.frames.len().max(new.frames.len());
        let longer = if old.frames.len() > new.frames.len() { old } else { new };
        let raster = Raster {
            canvas: old.canvas.max(new.canvas),
            animations: longer.animations.clone(),
            legend: vec![("changed", CHANGED)],
            ..Raster::default()
        };
        let mut difference = Self { raster, frames: Vec::new(), pixels: 0 };
        progress.expect(count as u64);
        for index in 0..count {
            progress.check()?;
            let frames = [old, new].map(|raster| raster.frames.get(index).cloned().unwrap_or_default());
            let areas = frames.iter().filter(|frame| !frame.is_empty()).map(|frame| frame.area);
            let Some(area) = areas.reduce(Area::union) else {
                difference.raster.frames.push(Frame::default());
                continue;
            };
            // A frame that is damaged says so when it is shown.
            if let Ok((_, changed @ 1..)) = mark_changes(&frames, area) {
                difference.frames.push(index);
                difference.pixels += changed;
            }
            difference
                .raster
                .frames
                .push(Frame::on_demand(area, move || Ok(Arc::new(mark_changes(&frames, area)?.0))));
            progress.advance(1);
        }
        Ok(difference)
    }
}

fn mark_changes(frames: &[Frame; 2], area: Area) -> Result<(Picture, u64)> {
    let spread = |frame: &Frame| {
        let mut whole = Picture::blank(area.size)?;
        if let Some(picture) = frame.picture()? {
            whole.paste(&picture, frame.area.at.saturating_sub(area.at));
            if frame.area == area {
                whole.source = picture.source.clone();
            }
        }
        Ok::<_, crate::bytes::Error>(whole)
    };
    let (old, mut marked, mut changed) = (spread(&frames[0])?, spread(&frames[1])?, 0);
    for (pixel, before) in marked.pixels.iter_mut().zip(old.pixels) {
        let [red, green, blue, alpha] = *pixel;
        let grey = (64 + (u16::from(red) + u16::from(green) + u16::from(blue)) / 8) as u8;
        let is_same = *pixel == before || (alpha, before[3]) == (0, 0);
        changed += u64::from(!is_same);
        *pixel = if is_same { [grey, grey, grey, alpha] } else { CHANGED };
    }
    Ok((marked, changed))
}
