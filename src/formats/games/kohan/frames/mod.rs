//! The run-coded rows of Kohan's sprites.

pub mod colour;
pub mod encode;
pub mod frame;
pub mod players;
pub mod rows;
pub mod runs;

use std::sync::Arc;

use glam::UVec2;

use crate::asset::{Palette, Picture};
use crate::bytes::{Array, Result, Span};
use crate::codec::catalogue::GameCoding;

/// What View as offers.
pub static CODINGS: [GameCoding; 2] = [
    GameCoding { name: "Kohan runs, 16-bit", colour_count: None, row_count, picture },
    GameCoding { name: "Kohan runs, 8-bit", colour_count: Some(256), row_count, picture },
];

fn row_count(stored: &[u8], most: usize) -> usize {
    rows::rows(stored).take(most).count()
}

/// Rows at the start of any bytes, in the default player's colours. With a palette, colours take one byte.
fn picture(span: &Span, size: UVec2, palette: Option<&Palette>) -> Result<Picture> {
    let palette = palette.map(|palette| {
        let first = palette.source.origin(0).map_or_else(|| span.sub(0, 0), |origin| origin.focus);
        let (items, stride) = (palette.colours.clone(), first.len);
        Array { span: first.sub(0, stride * items.len() as u64), items, stride }
    });
    let style = colour::Style {
        opcodes: runs::Opcodes::new(if palette.is_some() { 1 } else { 2 }, runs::RunType::PlayerRun),
        shades: players::PLAYERS[players::DEFAULT_PLAYER].1.map(colour::from_hex),
        view: colour::View::Colours,
        palette,
    };
    Arc::new(frame::RunFrame { bytes: span.read()?, span: span.clone(), size, style: Arc::new(style) })
        .picture()
}

#[cfg(test)]
mod tests {
    use glam::IVec2;

    use super::*;
    use crate::bytes::Layer;
    use crate::codec::catalogue::{PictureLayout, PixelFormat};

    #[test]
    fn kohan_rows_decode_outside_a_sprite() {
        let span = Layer::of_bytes("file", vec![6, 1, 2, 0x22, 0x00, 0xF8, 3, 3, 0, 0xFF]).all();
        let format = PixelFormat::Game(&CODINGS[0]);
        let raster = PictureLayout { format, width: 3, ..PictureLayout::default() }.raster(&span).unwrap();
        let (clear, red) = ([0; 4], [255, 0, 0, 255]);
        assert_eq!(
            raster.frames[0].picture().unwrap().unwrap().pixels,
            [clear, red, red, clear, clear, clear]
        );
        assert_eq!(
            raster.origin(&raster.frames[0], IVec2::new(2, 0)).unwrap().unwrap().bytes.ranges,
            (3..6).into()
        );
    }
}
