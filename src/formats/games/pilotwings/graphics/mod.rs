//! The engine's own file types, whose tags start with `UV`.

pub mod animation;
pub mod blit;
pub mod combiner;
pub mod contour;
pub mod display_list;
pub mod environment;
pub mod font;
pub mod geometry;
pub mod level;
pub mod model;
pub mod sequence;
pub mod terra;
pub mod texture;

use crate::asset::Rgba;
use crate::bytes::{Label, Reader, Result, Rgba8};

fn read_tint_weight(r: &mut Reader) -> Result<f32> {
    let stored = r.f32(("tint_weight", "How much the time of day recolours it, from 0 to 1."))?;
    Ok(if stored.is_finite() { stored } else { 0.0 })
}

fn read_colour(r: &mut Reader, label: impl Into<Label>) -> Result<Rgba> {
    r.value::<Rgba8>(label).map(Into::into)
}

/// `width` bits of `word`, starting at bit `shift`.
fn bits(word: u32, shift: u32, width: u32) -> u32 {
    word >> shift & ((1 << width) - 1)
}
