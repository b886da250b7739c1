use glam::UVec2;
use proptest::prelude::*;

use super::*;
use crate::bytes::{Layer, Reader, Span, Trail};
use crate::library::Detail;
use crate::testing::{in_shared, json, seeded, sha256};

fn span(bytes: impl Into<Vec<u8>>) -> Span {
    Layer::of_bytes("test", bytes.into()).all()
}

fn indices(coding: Coding, bytes: &[u8], width: u32, height: u32) -> Vec<u8> {
    Bitmap::new(coding, span(bytes), UVec2::new(width, height)).indices().unwrap()
}

#[test]
fn runs_fill_their_lines() {
    assert_eq!(indices(Coding::Rl7, &[1, 0x82, 2, 0x83, 0, 0x84, 0], 5, 2), [1, 2, 2, 3, 3, 4, 4, 4, 4, 4]);
    assert_eq!(indices(Coding::Rl3, &[0x12, 0xBC, 0], 5, 1), [1, 2, 3, 4, 3]);
}

#[test]
fn a_full_line_may_or_may_not_have_its_closing_code() {
    assert_eq!(indices(Coding::Rl7, &[0x81, 2, 0x80, 0, 0x82, 0], 2, 2), [1, 1, 2, 2]);
    assert_eq!(indices(Coding::Rl7, &[0x81, 2, 3, 0x82, 0], 2, 2), [1, 1, 3, 2]);
}

#[test]
fn adpcm_predicts_from_the_last_two_samples_and_saturates() {
    let mut group = [0; 128];
    group[4] = 0x10;
    (group[16], group[20], group[24]) = (0x01, 0x07, 0x07);
    let pcm = Adpcm::B_MONO.sound(&span(group), Packing::Groups).unwrap().pcm().unwrap();
    assert_eq!(pcm[..4], [4096, 28672 + 3840, 32767, 30719]);
}

#[test]
#[ignore = "needs ../shared"]
fn real_headerless_pictures_match() {
    let read = |name: &str| span(std::fs::read(in_shared(&format!("samples/cdi/real/{name}"))).unwrap());
    let expected = json(&in_shared("samples/cdi/real/expected.json"));
    let colours = read("nobelia.pal");
    let palette = palette::Shape::of(&colours.read().unwrap()).unwrap().palette(&colours).unwrap();
    for (name, coding) in
        [("nobelia-logo.rl7.bin", Coding::Rl7), ("nobelia-instructions.clut7.bin", Coding::Clut7)]
    {
        let size = UVec2::from(["width", "height"].map(|key| expected[name][key].as_u64().unwrap() as u32));
        let bitmap = Bitmap { palette: Some(palette.clone()), ..Bitmap::new(coding, read(name), size) };
        assert_eq!(sha256(bitmap.indices().unwrap()), expected[name]["pixels_sha256"]);
        let rgb: Vec<u8> = bitmap.picture().unwrap().pixels.iter().flat_map(|it| it[..3].to_vec()).collect();
        assert_eq!(sha256(rgb), expected[name]["rgb_sha256"]);
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_pixel_and_its_bytes_lead_to_each_other(
        bytes in prop::collection::vec(prop_oneof![any::<u8>(), 0..4u8], 0..90),
        coding in 0..8usize,
        (width, height) in (0..9u32, 0..6u32),
    ) {
        let stored = span(bytes);
        let bitmap = Bitmap::new(Coding::ALL[coding].2, stored.clone(), UVec2::new(width, height));
        let picture = bitmap.picture().unwrap();
        Reader::new(&stored.layer, Detail::Fields).open(&stored, |r| bitmap.read_lines(r)).unwrap();
        for (pixel, colour) in picture.pixels.iter().enumerate() {
            let origin = picture.source.origin(pixel);
            prop_assert_eq!(origin.is_some(), colour[3] == 255);
            for byte in origin.iter().flat_map(|origin| origin.bytes.ranges.members()) {
                prop_assert!(picture.source.elements(&Trail::new(stored.sub(byte, 1))).contains(pixel as u64));
            }
        }
    }

    #[test]
    fn a_sample_and_its_bytes_lead_to_each_other(level in 0..6usize, sample in 0..2100usize, byte in 0..2700u64) {
        let stored = span((0..2700u32).map(|at| (at * at / 7) as u8).collect::<Vec<_>>());
        let sound = Adpcm::LEVELS[level].2.sound(&stored, Packing::Sectors).unwrap();
        prop_assert_eq!(sound.pcm().unwrap().len(), sound.len * usize::from(sound.channels));
        let sample = sample % sound.len;
        let origin = sound.source.origin(sample).unwrap();
        prop_assert!(sound.source.elements(&Trail::new(origin.focus)).contains(sample as u64));
        for sample in sound.source.elements(&Trail::new(stored.sub(byte, 1))).members() {
            prop_assert!(sound.source.origin(sample as usize).unwrap().bytes.ranges.contains(byte));
        }
    }
}
