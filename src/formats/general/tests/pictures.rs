use std::sync::Arc;

use image::ImageFormat::{Bmp, Gif, Jpeg, Png, Tga};

use super::{Opened, build};
use crate::asset::{Kind, Picture};
use crate::bytes::{Severity, Trail};
use crate::internals::promises::Elements;

fn frames(file: &Opened) -> Vec<Arc<Picture>> {
    let frames = file.document().asset.raster().unwrap().frames.clone();
    frames.iter().map(|frame| frame.picture().unwrap().unwrap()).collect()
}

/// The most telling bytes of each pixel. Each of those leads back to its pixel.
fn traced(picture: &Picture) -> Vec<Vec<u8>> {
    let focus = |index| {
        Elements::of_picture(picture).assert_round_trip(index);
        picture.source.origin(index).unwrap().focus.read().unwrap().to_vec()
    };
    assert!(picture.source.origin(picture.pixels.len()).is_none());
    (0..picture.pixels.len()).map(focus).collect()
}

#[test]
fn every_format_gives_the_pixels_that_were_written() {
    let written = image::DynamicImage::from(build::picture()).into_rgba8();
    for (format, tolerance) in [(Png, 0), (Bmp, 0), (Tga, 0), (Gif, 0), (Jpeg, 8)] {
        let file = Opened::new("picture", &build::encoded(format));
        let picture = &frames(&file)[0];
        assert_eq!((file.node.kind(), picture.size.to_array()), (Kind::Image, [5, 3]));
        let errors =
            picture.as_bytes().iter().zip(written.iter()).map(|(read, written)| read.abs_diff(*written));
        assert!(errors.max() <= Some(tolerance), "{format:?}");
        traced(picture);
    }
}

#[test]
fn a_pixel_of_a_bmp_or_tga_traces_to_its_own_bytes() {
    for format in [Bmp, Tga] {
        let file = Opened::new("picture", &build::encoded(format));
        let expected: Vec<_> = build::picture().pixels().map(|it| vec![it[2], it[1], it[0]]).collect();
        assert_eq!(traced(&frames(&file)[0]), expected, "{format:?}");
    }
}

#[test]
fn an_indexed_pixel_traces_to_its_run_and_its_palette_entry() {
    for (bytes, entry_at, count_at, run) in
        [(build::rle_bmp(), 54, 74, 0..4), (build::indexed_tga(), 18, 32, 4..6)]
    {
        let file = Opened::new("picture", &bytes);
        let (picture, stride) = (&frames(&file)[0], if bytes[0] == b'B' { 4 } else { 3 });
        traced(picture);
        for (pixel, index) in [0, 1, 0, 1, 2, 2, 1, 0, 2, 2].into_iter().enumerate() {
            let origin = picture.source.origin(pixel).unwrap();
            assert_eq!((picture.pixels[pixel][2], &origin.values[0].1), (10 * index, &index.to_string()));
            assert_eq!(origin.also[0].1.ranges.hull().unwrap().start, entry_at + stride * u64::from(index));
        }
        let count = Trail::new(file.node.bytes().unwrap().span(count_at, 1));
        assert_eq!(picture.source.elements(&count), run.into());
    }
}

#[test]
fn a_pixel_of_an_interlaced_png_traces_to_its_byte_in_the_inflated_rows() {
    let file = Opened::new("picture", &build::interlaced_png());
    let picture = &frames(&file)[0];
    assert_eq!(picture.pixels.iter().map(|it| it[0]).collect::<Vec<_>>(), traced(picture).concat());
    assert_eq!(traced(picture).concat(), [0, 1, 2, 3, 4, 5, 6, 7, 8]);
    let trail = Trail::new(picture.source.origin(4).unwrap().bytes);
    let outermost = trail.steps().last().unwrap();
    assert!(!outermost.exact && outermost.region.ranges.iter().len() == 2);
}

#[test]
fn animations_open_as_sprites_with_their_timing() {
    for bytes in [build::apng(), build::animated_gif()] {
        let file = Opened::new("picture", &bytes);
        let pictures = frames(&file);
        assert_eq!(pictures.iter().map(|it| it.as_bytes()).collect::<Vec<_>>(), build::FRAMES);
        assert_ne!(traced(&pictures[0]), traced(&pictures[1]));
        assert_eq!(
            (file.node.kind(), file.document().asset.raster().unwrap().frames[1].seconds),
            (Kind::Sprite, Some(0.25))
        );
    }
}

#[test]
fn each_fault_of_a_png_is_named() {
    let mut wrong = build::interlaced_png();
    *wrong.last_mut().unwrap() ^= 1;
    let header = [8, 0, 0, 0, 0];
    let cases = [
        (wrong, "png.crc"),
        (build::png_of([0, 3], header, &[]), "picture.empty 0 3"),
        (build::png_of([u32::MAX; 2], header, &[]), "limit.picture_pixels"),
        (build::png_of([1, 1], [3, 0, 0, 0, 0], &[]), "png.bit_depth 3"),
    ];
    for (bytes, words) in cases {
        let errors = Opened::new("picture", &bytes).problems(Severity::Error);
        assert!(errors.contains(words), "{errors}");
    }
}

#[test]
#[ignore = "reads other people's files"]
fn real_pictures_are_read_whole_and_traced() {
    let folders =
        ["png", "bmp", "tga"].map(|it| crate::testing::in_shared(&format!("samples/layouts/real/{it}")));
    let paths =
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().unwrap() != "json") {
        let file = Opened::new("nameless", &std::fs::read(&path).unwrap());
        assert_eq!(file.problems(Severity::Warning), "", "{path:?}");
        assert_eq!(file.node.type_name().to_lowercase(), path.extension().unwrap().to_str().unwrap());
        traced(&frames(&file)[0]);
    }
}
