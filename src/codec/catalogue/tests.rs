use glam::IVec2;
use proptest::prelude::*;

use super::*;
use crate::bytes::{Layer, Trail};
use crate::codec::gamecube::gx;
use crate::codec::n64::Lz;
use crate::jobs::Progress;
use crate::testing::seeded;

fn span_of(bytes: impl Into<Vec<u8>>) -> Span {
    Layer::of_bytes("data", bytes.into()).all()
}

fn named(id: &str) -> PixelFormat {
    PixelFormat::named(id, &PixelFormat::all([].into_iter()).collect::<Vec<_>>()).unwrap()
}

/// Smooth, and without a period that another width could fit.
fn level(x: u32, y: u32) -> u8 {
    (128.0 + 60.0 * (f64::from(x * x) / 300.0 + f64::from(y) / 9.0).sin() + f64::from(x) / 2.0) as u8
}

#[test]
fn a_pixel_leads_through_stride_and_palette_to_its_bytes() {
    let span = span_of([0, 1, 9, 9, 1, 0, 9, 9, 0x00, 0xF8, 0x1F, 0x00]);
    let colours = Colours::Stored(span.after(8), PaletteCoding::Row(named("r5g6b5le")));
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
        format.suggest_widths(&span_of(bytes), &Progress::default()).unwrap().first().copied()
    };
    let rows = (0..40).flat_map(|y| (0..93).map(move |x| level(x, y)));
    assert_eq!(suggest(PictureLayout::default().format, rows.collect()), Some(93));
    let tiles = (0..10 * 9)
        .flat_map(|tile| (0..32).map(move |it| level(tile % 9 * 8 + it % 8, tile / 9 * 4 + it / 8)));
    assert_eq!(
        suggest(PixelFormat::GameCube { format: gx::Format::I8, is_tiled: true }, tiles.collect()),
        Some(72)
    );
    let level = |x: u32, y: u32| (x.abs_diff(190).pow(2) + y.abs_diff(30).pow(2) * 9) / 40 % 256;
    let dither = |x: u32, y: u32| u8::from(level(x, y) > [85, 170][(x + y) as usize % 2]) * 99;
    assert_eq!(
        suggest(named("index8"), (0..60).flat_map(|y| (0..384).map(move |x| dither(x, y))).collect()),
        Some(384)
    );
    assert_eq!(suggest(named("r5g6b5le"), vec![7; 2000]), None);
}

#[test]
fn mio0_is_unpacked_from_the_start_of_a_selection() {
    let plain = b"abcabcabcabcabcabc".repeat(4);
    let packed = [&crunch64::mio0::compress(&plain).unwrap()[..], b"more"].concat();
    assert_eq!(Compression::Lz(Lz::Mio0).unpack(&span_of(packed)).unwrap().all().read().unwrap(), plain);
    assert!(Compression::Lz(Lz::Mio0).unpack(&span_of(plain)).is_err());
}

#[test]
#[ignore = "reads ../shared"]
fn the_widths_of_real_pictures_are_suggested_first() {
    let real = |path: &str| std::fs::read(crate::testing::in_shared("samples").join(path)).unwrap();
    let first =
        |id: &str, bytes: Vec<u8>| named(id).suggest_widths(&span_of(bytes), &Progress::default()).unwrap();
    let mut wrong = Vec::new();
    for (id, path, width) in [
        ("cdi_clut7", "cdi/real/nobelia-instructions.clut7.bin", 128),
        ("cdi_clut8", "cdi/real/nobelia-instructions.clut7.bin", 128),
        ("cdi_rl7", "cdi/real/nobelia-logo.rl7.bin", 384),
    ] {
        let found = first(id, real(path));
        wrong.extend((found.first() != Some(&width)).then(|| format!("{path} as {id}: {found:?}")));
    }
    assert_eq!(wrong, [""; 0]);
}

/// Layouts store these.
#[test]
fn ids_never_change() {
    let pixels = PixelFormat::all(crate::formats::built_in().extensions().copied())
        .map(PixelFormat::id)
        .collect::<Vec<_>>();
    let others = PaletteCoding::all().map(PaletteCoding::id).chain(SoundCoding::all().map(SoundCoding::id));
    let ids: Vec<String> =
        pixels.into_iter().chain(others).chain(Compression::ALL.map(|it| it.id().to_owned())).collect();
    expect_test::expect_file![crate::testing::in_repository("tests/snapshots/codings.txt")]
        .assert_eq(&(ids.join("\n") + "\n"));
}

#[test]
fn channel_strings_list_bytes_in_file_order_and_bits_from_the_top() {
    let pixel = |id: &str, bytes: &[u8]| named(id).picture(&span_of(bytes), 1, 1, None).unwrap().pixels[0];
    assert_eq!(pixel("b8g8r8a8", &[1, 2, 3, 4]), [3, 2, 1, 4]);
    assert_eq!(pixel("r5g5b5a1be", &[0xF8, 0x00]), [255, 0, 0, 0]);
    assert_eq!(pixel("x1r5g5b5le", &[0x1F, 0x80]), [0, 0, 255, 255]);
    assert_eq!(pixel("r3g3b2", &[0b0001_1100]), [0, 255, 0, 255]);
    assert_eq!(pixel("bc1", &[0x00, 0xF8, 0, 0, 0, 0, 0, 0]), [255, 0, 0, 255]);
    for wrong in ["r5g6b5", "r8r8", "r4", "8", "q8", "", "r8g", "index3", "r99le"] {
        assert_eq!(PixelFormat::named(wrong, &[]), None, "{wrong}");
    }
}

#[test]
fn flagged_streams_are_unpacked_and_traced_to_their_literals() {
    let of = |id: &str| Compression::ALL.into_iter().find(|it| it.id() == id).unwrap();
    let lz10 = span_of([0x10, 8, 0, 0, 0x20, b'a', b'b', 0x30, 0x01]);
    let lz11 = span_of([0x11, 19, 0, 0, 0x20, b'a', b'b', 0x00, 0x00, 0x01]);
    // The ring is first written at 0xFEE, and what lies before that is zeros.
    let lzss = span_of([0b011, b'a', b'b', 0xED, 0xF2]);
    for (layer, expected, literal) in [
        (of("lz10").unpack(&lz10).unwrap(), b"abababab".to_vec(), (&lz10, 6)),
        (of("lz11").unpack(&lz11).unwrap(), b"ab".repeat(10)[..19].to_vec(), (&lz11, 6)),
        (lzss.unpacked("lzss", 7, Lzss::new(12, 4).unwrap()), b"ab\0ab\0a".to_vec(), (&lzss, 2)),
    ] {
        assert_eq!(layer.all().read().unwrap(), expected);
        let copy = expected.iter().rposition(|byte| *byte == b'b').unwrap() as u64;
        let sources = Trail::new(layer.span(copy, 1)).seen_from(&literal.0.layer);
        assert!(sources.contains(literal.1) && !sources.contains(literal.1 - 1), "{sources:?}");
    }
    let packed = lz4_flex::block::compress(&[7; 300]);
    assert_eq!(of("lz4").unpack(&span_of(packed)).unwrap().all().read().unwrap(), vec![7; 300]);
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
