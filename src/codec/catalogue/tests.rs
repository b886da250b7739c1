use glam::IVec2;
use proptest::prelude::*;

use super::*;
use crate::bytes::Trail;
use crate::codec::gamecube::gx;
use crate::jobs::Progress;
use crate::testing::seeded;

fn span_of(bytes: impl Into<Vec<u8>>) -> Span {
    Layer::of_bytes("data", bytes.into()).all()
}

/// Smooth, and without a period that another width could fit.
fn level(x: u32, y: u32) -> u8 {
    (128.0 + 60.0 * (f64::from(x * x) / 300.0 + f64::from(y) / 9.0).sin() + f64::from(x) / 2.0) as u8
}

#[test]
fn a_pixel_leads_through_stride_and_palette_to_its_bytes() {
    let span = span_of([0, 1, 9, 9, 1, 0, 9, 9, 0x00, 0xF8, 0x1F, 0x00]);
    let colours = Colours::Stored(span.after(8), PaletteCoding::Row(PixelFormat::Rgb565));
    let layout = PictureLayout { width: 2, row_padding: 2, colours, ..PictureLayout::default() };
    let raster = layout.raster(&span.sub(0, 6)).unwrap();
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    assert_eq!(raster.frames[0].picture().unwrap().unwrap().pixels, [red, blue, blue, red]);
    let origin = raster.origin(&raster.frames[0], IVec2::new(0, 1)).unwrap().unwrap();
    assert_eq!(Trail::new(origin.bytes).seen_from(&span.layer), (4..5).into());
    assert_eq!(origin.also[0].1.ranges, (10..12).into());
}

#[test]
fn the_width_is_suggested_for_rows_and_for_tiles() {
    let suggest = |format: PixelFormat, bytes: Vec<u8>| {
        format.suggest_width(&span_of(bytes), &Progress::default()).unwrap()
    };
    let rows = (0..40).flat_map(|y| (0..93).map(move |x| level(x, y)));
    assert_eq!(suggest(PictureLayout::default().format, rows.collect()), Some(93));
    let tiles = (0..10 * 9)
        .flat_map(|tile| (0..32).map(move |it| level(tile % 9 * 8 + it % 8, tile / 9 * 4 + it / 8)));
    assert_eq!(
        suggest(PixelFormat::GameCube { format: gx::Format::I8, is_tiled: true }, tiles.collect()),
        Some(72)
    );
    assert_eq!(suggest(PixelFormat::Rgb565, vec![7; 2000]), None);
}

#[test]
fn mio0_is_unpacked_from_the_start_of_a_selection() {
    let plain = b"abcabcabcabcabcabc".repeat(4);
    let packed = [&crunch64::mio0::compress(&plain).unwrap()[..], b"more"].concat();
    assert_eq!(Compression::Lz(Lz::Mio0).unpack(&span_of(packed)).unwrap().all().read().unwrap(), plain);
    assert!(Compression::Lz(Lz::Mio0).unpack(&span_of(plain)).is_err());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_decoder_takes_any_bytes(
        bytes in prop::collection::vec(any::<u8>(), 2..400),
        width in 1..40_u32,
        palette in 0..10_usize,
    ) {
        let span = span_of(bytes);
        for format in PixelFormat::all(crate::formats::built_in().extensions().copied()) {
            let layout = PictureLayout { format, width, ..PictureLayout::default() };
            let raster = layout.raster(&span).unwrap();
            prop_assert_eq!(raster.canvas.x, width);
            let colours = Colours::Stored(span.clone(), PaletteCoding::all().nth(palette).unwrap());
            if let Ok(padded) = (PictureLayout { row_padding: 3, colours, ..layout }).raster(&span) {
                let origin = padded.origin(&padded.frames[0], IVec2::ZERO).unwrap();
                prop_assert!(origin.is_none_or(|it| it.focus.layer.is_within(&span.layer)), "{format}");
            }
        }
        for sound in SoundCoding::all().filter_map(|coding| coding.sound(&span, 8000).ok()) {
            prop_assert_eq!(sound.pcm().unwrap().len(), sound.len * usize::from(sound.channels));
        }
        for layer in Compression::ALL.into_iter().filter_map(|it| it.unpack(&span).ok()) {
            prop_assert_eq!(layer.all().read().unwrap().len() as u64, layer.len());
        }
    }
}
