//! All of a sprite's frames in one picture, described the way Aseprite describes its sheets.

use glam::UVec2;
use serde_json::{Value as Json, json};

use super::raster::{delays, sequences};
use crate::asset::{Area, Picture, Raster, Shape};
use crate::bytes::{Error, Result};
use crate::jobs::Progress;

pub struct Sheet {
    pub picture: Picture,
    pub data: Json,
    /// Of frames that could not be decoded, whose cells stay empty.
    pub errors: Vec<Error>,
}

impl Sheet {
    pub fn of(
        raster: &Raster,
        file_name: &str,
        first_frame: usize,
        trim: bool,
        progress: &Progress,
    ) -> Result<Self> {
        let whole = Area::of_size(raster.canvas);
        let areas: Vec<_> = raster.frames.iter().map(|frame| if trim { frame.area } else { whole }).collect();
        let cell = areas.iter().map(|area| area.size).fold(UVec2::ONE, UVec2::max);
        let count = (areas.len() as u32).max(1);
        let columns = f64::from(count).sqrt().ceil() as u32;
        let mut picture = Picture::blank(cell.saturating_mul(UVec2::new(columns, count.div_ceil(columns))))?;
        let (mut frames, mut errors) = (Vec::new(), Vec::new());
        let timed = raster.frames.iter().zip(areas).zip(delays(&raster.frames, 1000.0));
        for (index, ((frame, area), duration)) in (0..).zip(timed) {
            progress.check()?;
            let at = (UVec2::new(index % columns, index / columns) * cell).as_ivec2();
            match if trim { frame.picture() } else { raster.on_canvas(frame).map(Some) } {
                Ok(drawn) => drawn.iter().for_each(|drawn| picture.paste(drawn, at)),
                Err(error) => errors.push(error),
            }
            frames.push(json!({
                "filename": format!("{:03}", first_frame + index as usize),
                "frame": rectangle(Area { at, ..area }),
                "rotated": false,
                "trimmed": area != whole,
                "spriteSourceSize": rectangle(area),
                "sourceSize": { "w": raster.canvas.x, "h": raster.canvas.y },
                "duration": duration,
            }));
        }
        let tags = sequences(raster).into_iter().map(|(name, frames)| {
            json!({ "name": name, "from": frames.start, "to": frames.end - 1, "direction": "forward" })
        });
        let slices = raster.pivot.iter().map(|pivot| {
            let key =
                json!({ "frame": 0, "bounds": rectangle(whole), "pivot": { "x": pivot.x, "y": pivot.y } });
            json!({ "name": "pivot", "keys": [key] })
        });
        let boxes = raster.overlays.iter().filter_map(|overlay| match overlay.shape {
            Shape::Box(area) => {
                Some(json!({ "name": overlay.name, "keys": [{ "frame": 0, "bounds": rectangle(area) }] }))
            }
            Shape::Point(_) => None,
        });
        let meta = json!({
            "app": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "image": file_name,
            "format": "RGBA8888",
            "size": { "w": picture.size.x, "h": picture.size.y },
            "scale": "1",
            "frameTags": tags.collect::<Json>(),
            "slices": slices.chain(boxes).collect::<Json>(),
        });
        Ok(Self { picture, data: json!({ "frames": frames, "meta": meta }), errors })
    }
}

fn rectangle(Area { at, size }: Area) -> Json {
    json!({ "x": at.x, "y": at.y, "w": size.x, "h": size.y })
}
