//! Palettes as pictures and as GIMP's text.

use glam::UVec2;

use crate::asset::{Palette, Picture};
use crate::bytes::Result;

/// One pixel for each colour, in a row.
pub fn swatches(palette: &Palette) -> Result<Picture> {
    let blank = Picture::blank(UVec2::new(palette.colours.len() as u32, 1))?;
    Ok(Picture { pixels: palette.colours.clone().into(), ..blank })
}

pub fn gpl(palette: &Palette, name: &str) -> String {
    let colours = palette.colours.iter().enumerate();
    let lines =
        colours.map(|(index, [red, green, blue, _])| format!("{red:3} {green:3} {blue:3}\t{index}\n"));
    format!("GIMP Palette\nName: {name}\nColumns: 16\n#\n{}", lines.collect::<String>())
}
