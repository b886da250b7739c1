use std::path::PathBuf;

use glam::{IVec2, UVec2};
use proptest::prelude::*;
use serde_json::Value as Json;

use super::*;
use crate::asset::{Area, Shape};
use crate::bytes::{Severity, Trail};
use crate::jobs::Progress;
use crate::library::{Coverage, Element, Node};
use crate::testing::{
    assert_survives, folder_of, in_repository, in_shared, json, open, seeded, settings, sha256,
};

fn sample() -> PathBuf {
    in_repository("tests/samples/cdi/boltlib0.blt")
}

fn member(library: &Node, id: &str) -> Node {
    library.at(&format!("{}/{id}", &id[..2]))
}

fn fact(node: &Node, label: &str) -> String {
    node.decoded().remarks.facts.iter().find(|fact| fact.label == label).unwrap().value.clone()
}

fn pixels(node: &Node, options: &[(&str, &str)]) -> Vec<[u8; 4]> {
    let document = node.decoded_with(options);
    document.asset.raster().unwrap().frames[0].picture().unwrap().unwrap().pixels.to_vec()
}

fn assert_members(library: &Node, expected: &Json) {
    let index = library.place().content::<Library>().unwrap().index().unwrap();
    assert_eq!(index.members().count(), expected.as_array().unwrap().len());
    for (found, expected) in index.members().zip(expected.as_array().unwrap()) {
        let (id, record) = (found.id.to_string(), found.record);
        assert_eq!(expected["id"], id);
        let numbers = [record.kind.into(), record.flags.into(), record.offset, record.size, found.stored.len];
        assert_eq!(
            numbers,
            ["type", "flags", "offset", "size", "stored"].map(|key| expected[key].as_u64().unwrap())
        );
        let node = member(library, &id);
        assert_eq!(expected["sha256"], sha256(node.bytes().unwrap().all().read().unwrap()), "{id}");
        if let Some(coding) = expected["coding"].as_str() {
            let document = node.decoded();
            for (key, field) in [("width", "size"), ("height", "size"), ("x", "offset"), ("y", "offset")] {
                let value = document.field(&format!("header.{field}.{key}")).value.as_f64();
                assert_eq!(value, expected[key].as_f64().or(Some(0.0)), "{id} {key}");
            }
            assert!(fact(&node, "Coding").starts_with(coding), "{id}");
            let indices =
                index.parse(found, picture::read).unwrap().1.map(|it| sha256(it.indices().unwrap()));
            assert_eq!(indices.as_deref(), expected["pixels_sha256"].as_str(), "{id}");
        }
        if let Some(hash) = expected["scene_rgb_sha256"].as_str() {
            let rgb: Vec<u8> = pixels(&node, &[]).iter().flat_map(|pixel| pixel[..3].to_vec()).collect();
            assert_eq!(sha256(rgb), hash, "{id}");
        }
        if let Some(audio) = expected.get("audio") {
            let sound = node.decoded().asset.sound().unwrap().clone();
            let numbers =
                [sound.rate.into(), sound.channels.into(), sound.len as u64, record.size / (18 * 128)];
            assert_eq!(
                numbers,
                ["rate", "channels", "frames", "sectors"].map(|key| audio[key].as_u64().unwrap())
            );
            let pcm: Vec<u8> = sound.pcm().unwrap().into_iter().flat_map(i16::to_le_bytes).collect();
            assert_eq!(audio["pcm_sha256"], sha256(pcm), "{id}");
        }
    }
}

#[test]
fn the_sample_matches_its_expected_values() {
    let expected = &json(&in_repository("tests/samples/cdi/expected.json"))["bolt"];
    let library = open(sample());
    assert_eq!(library.decoded().field("header.size").value.as_f64(), expected["size"].as_f64());
    assert_eq!(fact(&library, "Groups"), expected["groups"].to_string());
    assert_members(&library, &expected["members"]);
    let compressed =
        expected["members"].as_array().unwrap().iter().filter(|it| it["flags"].as_u64() < Some(8)).count();
    assert_eq!(fact(&library, "Compressed members verified"), format!("{compressed} of {compressed}"));
    assert_eq!(library.problems_below(Severity::Note), [""; 0]);
    for node in library.descendants(&Progress::default()).unwrap() {
        assert_eq!(Coverage::of(&node, &node.decoded()).unread, 0, "{node:?}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_fragment_matches_its_expected_values() {
    let library = open(in_shared("samples/cdi/real/bolt-fragment.blt"));
    assert_members(
        &library,
        &json(&in_shared("samples/cdi/real/expected.json"))["bolt-fragment.blt"]["members"],
    );
    assert_eq!(fact(&library, "Compressed members verified"), "12 of 12");
    assert_eq!(library.problems_below(Severity::Note), [""; 0]);
    let page = member(&library, "000B").decoded().field("page_1");
    assert_eq!(page.link.as_ref(), Some(member(&library, "0004").address()));
}

#[test]
fn a_picture_states_its_palette_and_takes_any_other() {
    let library = open(sample());
    for (id, palette) in [("0101", "0100 (paired"), ("010A", "0105 (its scene"), ("0111", "0105 (a guess")] {
        assert!(fact(&member(&library, id), "Palette").starts_with(palette), "{id}");
    }
    let (first, same_pixels) = (member(&library, "0101"), member(&library, "0301"));
    assert!(pixels(&first, &[]) != pixels(&same_pixels, &[]));
    assert!(pixels(&first, &[("palette", "0300")]) == pixels(&same_pixels, &[]));
    assert!(first.document(&settings(&[("palette", "0101")]), &Progress::default()).is_err());
}

#[test]
fn a_pixel_of_a_scene_traces_to_its_picture_and_back() {
    let library = open(sample());
    let scene = member(&library, "0108");
    let trace =
        scene.trace(Element::Pixel { frame: 0, x: 3, y: 1 }, &settings(&[]), &Progress::default()).unwrap();
    assert_eq!(trace.spot.node, member(&library, "0101"));
    assert_eq!(trace.trail.start().ranges, (24 + 384 + 3..24 + 384 + 4).into());
    let on_disk = trace.trail.steps().last().unwrap().region.ranges.hull().unwrap();
    assert!(902 <= on_disk.start && on_disk.end <= 12506);
    let picture = scene.decoded().asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
    assert_eq!(picture.source.elements(&Trail::new(trace.trail.start().clone())), (387..388).into());
}

/// A library of one group. A member is its flags, type, expanded size and stored bytes.
fn build(endian: Endian, members: &[(u8, u8, usize, Vec<u8>)]) -> Vec<u8> {
    let number =
        |it: usize| if endian == Endian::Big { (it as u32).to_be_bytes() } else { (it as u32).to_le_bytes() };
    let (mut table, mut data, start) = (Vec::new(), Vec::new(), 32 + 16 * members.len());
    for (flags, kind, size, stored) in members {
        table.extend([[*flags, 0, 0, *kind], number(*size), number(start + data.len()), [0; 4]].concat());
        data.extend_from_slice(stored);
    }
    let header = [*b"BOLT", [0; 4], [0, 0, 0, 1], number(start + data.len())];
    let group = [[0, 0, 0, members.len() as u8], number(data.len()), number(32), [0; 4]];
    [header.concat(), group.concat(), table, data].concat()
}

fn words(kind: u8, words: &[i16]) -> (u8, u8, usize, Vec<u8>) {
    (8, kind, 2 * words.len(), words.iter().flat_map(|word| word.to_be_bytes()).collect())
}

fn with_library(bytes: &[u8], test: impl FnOnce(Node)) {
    test(open(folder_of(&[("renamed.dat", bytes)]).path().join("renamed.dat")));
}

#[test]
fn the_early_scheme_and_either_byte_order_are_recognised() {
    for endian in [Endian::Big, Endian::Little] {
        with_library(&build(endian, &[(0, 0, 6, vec![2, 1, 2, 3, 0xC1])]), |library| {
            assert_eq!(*member(&library, "0000").bytes().unwrap().all().read().unwrap(), [1, 2, 3, 3, 2, 1]);
            assert_eq!(fact(&library, "Compressed members verified"), "1 of 1");
        });
    }
}

#[test]
fn a_button_shows_its_rectangle_and_the_front_half_of_a_shared_palette() {
    let colours = (0..=255).flat_map(|index| [index, 0, 0]);
    let members = [
        words(8, &[0, -1, 8, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0x0500]),
        (8, 10, 774, [0, 0, 0, 0, 0, 255].into_iter().chain(colours).collect()),
        words(26, &[-1, -1, 1, 0, -1, -1, 0, 0]),
        words(27, &[12, 20, 0, 0]),
        words(30, &[2, -1, -1, -1, -1, 3, 0]),
        words(31, &[1, 11, 14, 22, 23, 0, 1, 0, 4, 0]),
        words(32, &[2, 0, -1, -1, 0, -1, -1, 0, 0, 0, 0, -1, -1, 1, 5, 0, 10, 20]),
    ];
    with_library(&build(Endian::Big, &members), |library| {
        let buttons = member(&library, "0005");
        assert_eq!(pixels(&buttons, &[])[2..4], [[133, 0, 0, 255], [0; 4]]);
        assert_eq!(pixels(&buttons, &[("buttons", "hovered")])[2], [0; 4]);
        let shape = buttons.decoded().asset.raster().unwrap().overlays.last().unwrap().shape;
        assert!(
            matches!(shape, Shape::Box(it) if it == Area { at: IVec2::new(1, 2), size: UVec2::new(4, 2) })
        );
        let looks = library.address().join("00/0004");
        assert_eq!(buttons.decoded().field("looks").link, Some(looks));
    });
}

#[test]
fn an_animation_takes_a_palette_from_the_library_beside_it() {
    let film = open("demo:/cdi/disc.chd/anims.rtf").bytes().unwrap().all().read().unwrap();
    let from_entry_1 = [0, 2, 0, 1, 0, 127].into_iter().chain((1..128).flat_map(|index| [index, 7, 9]));
    let library = build(Endian::Big, &[(8, 10, 387, from_entry_1.collect())]);
    let folder = folder_of(&[("anims.rtf", &film), ("any.blt", &library)]);
    let animation = open(folder.path().join("anims.rtf/animations/1"));
    let colour = |grey: &[u8; 4]| if grey[0] == 0 { *grey } else { [grey[0] / 2, 7, 9, 255] };
    // Cut as a strip, the frames have no palette of their own.
    let [grey, chosen] = ["grey", "0000"].map(|palette| [("strip", "on"), ("palette", palette)]);
    let expected: Vec<_> = pixels(&animation, &grey).iter().map(colour).collect();
    assert!(pixels(&animation, &chosen) == expected);

    let pixel = expected.iter().position(|colour| colour[0] > 0).unwrap();
    let (x, y) = (pixel as i32 % 384, pixel as i32 / 384);
    let options = settings(&chosen);
    let trace = animation.trace(Element::Pixel { frame: 0, x, y }, &options, &Progress::default()).unwrap();
    let entry = trace.also[0].1.steps().last().unwrap().region.spans().next().unwrap();
    assert_eq!((entry.layer.name(), &entry.read().unwrap()[..]), ("any.blt", &expected[pixel][..3]));
}

#[test]
fn members_that_fit_no_layout_are_notes_and_are_not_drawn() {
    let members = [
        words(8, &[0, -1, 8, 0, 0, 9, 9, 0, 0, 0, 0, 0, 77]),
        words(10, &[2, 0, 127, 1]),
        words(27, &[0, 0, 1, 0]),
        words(7, &(0..200).collect::<Vec<_>>()),
    ];
    with_library(&build(Endian::Big, &members), |library| {
        assert_eq!(library.problems_below(Severity::Warning), [""; 0]);
        for node in library.at("00").children(&Progress::default()).unwrap() {
            assert!(
                matches!(node.decoded().asset, Asset::None) && node.decoded().problems.len() == 1,
                "{node:?}"
            );
        }
        assert_eq!(fact(&library, "Pictures of unknown coding"), "1");
        assert_eq!(member(&library, "0003").decoded_with(&[("pcm", "on")]).asset.sound().unwrap().len, 400);
    });
}

#[test]
fn a_damaged_stream_or_a_bomb_fails_alone() {
    let good = (0, 0, 256, vec![0xC0, 1, 0, 0, 0xE2, 0xE1]);
    let members = [(0, 0, 4, vec![0x5F, 9, 0xE2, 0xE1]), (0, 0, 1 << 31, good.3.clone()), good];
    with_library(&build(Endian::Big, &members), |library| {
        assert_eq!(fact(&library, "Compressed members verified"), "1 of 3");
        let problems = library.problems_below(Severity::Error);
        assert!(problems[0].contains("0000: at 0x50: bolt.stream"), "{problems:?}");
        assert!(problems[1].contains("limit.read_bytes") && problems.len() == 2, "{problems:?}");
    });
}

#[test]
fn a_cut_off_library_keeps_its_first_members() {
    with_library(&std::fs::read(sample()).unwrap()[..20_000], |library| {
        assert!(library.decoded().problems[0].coded().contains("bolt.size 63986 20000 2048"));
        assert_eq!(pixels(&member(&library, "0101"), &[]).len(), 384 * 240);
    });
}

proptest! {
    #![proptest_config(seeded(12))]
    #[test]
    fn no_damage_causes_a_panic(
        changes in prop::collection::vec((prop_oneof![4..500usize, 12_500..13_070usize], any::<u8>()), 8),
        seed: u64,
    ) {
        let mut bytes = std::fs::read(sample()).unwrap();
        changes.into_iter().for_each(|(at, value)| bytes[at] = value);
        assert_survives(&[("library", &bytes)], seed);
    }
}
