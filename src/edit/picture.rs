//! A picture file laid over a frame. The format encodes it.

use std::io::Cursor;

use glam::UVec2;
use image::ImageReader;

use super::size_and_crc;
use crate::asset::{Area, NewPicture, Picture, Settings};
use crate::bytes::{Error, Fragment, Patches, Result};
use crate::formats::Context;
use crate::jobs::Progress;
use crate::library::Node;

/// Gives the old picture in words.
pub fn store(
    node: &Node,
    part: Option<&Fragment>,
    file: &[u8],
    options: &Settings,
    patches: &mut Patches,
    progress: &Progress,
) -> Result<String> {
    let document = node.described(options, progress)?;
    let raster = document.asset.raster().ok_or_else(|| Error::usage("this is not a picture"))?;
    let index = frame_named(part, raster.frames.len())?;
    let frame = &raster.frames[index];
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::usage(format!("the picture cannot be read: {cause}"));
    let reader = || ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|it| unreadable(&it));
    let size = UVec2::from(reader()?.into_dimensions().map_err(|it| unreadable(&it))?);
    let area = [Area::of_size(raster.canvas), frame.area].into_iter().find(|area| area.size == size);
    let area = area.ok_or_else(|| {
        let words = |size: UVec2| format!("{} × {}", size.x, size.y);
        let is_smaller = !frame.is_empty() && frame.area.size != raster.canvas;
        let alone = if is_smaller {
            format!(", or {} for the frame alone", words(frame.area.size))
        } else {
            String::new()
        };
        Error::usage(format!("the picture is {}, but must be {}{alone}", words(size), words(raster.canvas)))
    })?;
    let mut old = Picture::blank(size)?;
    // A frame that is damaged can be painted over.
    frame.picture().ok().flatten().inspect(|picture| old.paste(picture, frame.area.at - area.at));
    let pixels = reader()?.decode().map_err(|it| unreadable(&it))?.into_rgba8().as_chunks().0.to_vec();
    let words = format!("pixels of {}", size_and_crc(old.as_bytes()));
    let (new, place) = (NewPicture { frame: index, area, pixels, old: old.pixels.into() }, node.place());
    if !node.identity().content.store_picture(&new, &mut Context::new(&*place, options, progress), patches)? {
        return Err(Error::usage(format!("pictures of type {} cannot be encoded", node.type_name())));
    }
    Ok(words)
}

fn frame_named(part: Option<&Fragment>, count: usize) -> Result<usize> {
    let index = match part {
        Some(Fragment::Field(path)) => {
            path.strip_prefix("frames[").and_then(|it| it.strip_suffix(']')?.parse().ok())
        }
        Some(Fragment::Bytes { .. }) => None,
        None => (count == 1).then_some(0),
    };
    let refusal =
        || Error::usage(format!("name a frame, from #frames[0] to #frames[{}]", count.saturating_sub(1)));
    index.filter(|index| *index < count).ok_or_else(refusal)
}
