use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::Value as Json;

use crate::asset::{Asset, Picture, Raster, Settings};
use crate::bytes::{Region, Severity, Trail};
use crate::jobs::Progress;
use crate::library::{Coverage, Document, Element, Node};
use crate::testing::{assert_survives, folder_of, in_repository, in_shared, json, open, seeded, sha256};

fn sample(name: &str) -> PathBuf {
    in_repository("tests/samples/tgr").join(name)
}

fn sample_bytes(name: &str) -> Vec<u8> {
    std::fs::read(sample(name)).unwrap()
}

fn with_file<T>(bytes: &[u8], look: impl FnOnce(Node) -> T) -> T {
    look(open(folder_of(&[("file", bytes)]).path().join("file")))
}

fn raster(document: &Document) -> &Raster {
    document.asset.raster().unwrap()
}

fn picture(document: &Document, frame: usize) -> Picture {
    Picture::clone(&raster(document).frames[frame].picture().unwrap().unwrap())
}

/// A 16-bit sprite of one frame that fills its canvas.
fn sprite_of(size: [u16; 2], rows: &[u8]) -> Vec<u8> {
    let [width, height] = size;
    let words = [0, 0, 1, 16, 0, 0, width, height, 0, 0, 0, 0, width - 1, height - 1, 0, 0, 0, 0, 0, 0];
    let tables = [0, 0, width - 1, height - 1, 88, 0, 1, 0, 1, 1];
    let header: Vec<u8> = words.iter().chain(&tables).flat_map(|word| word.to_le_bytes()).collect();
    let chunk = |tag: &[u8], bytes: &[u8]| [tag, &(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let chunks = [chunk(b"HEDR", &header), chunk(b"FRAM", rows)].concat();
    [b"FORM".as_slice(), &(chunks.len() as u32).to_be_bytes(), b"TGAR", &chunks].concat()
}

fn warnings_of(document: &Document, frame: usize) -> Vec<&'static str> {
    let kinds = [
        ("palette_index", "tgr.row.palette_index"),
        ("pixel_count", "tgr.row.pixel_count"),
        ("row_too_wide", "tgr.row.overflow"),
        ("run_crosses_row", "tgr.row.run_crosses_end"),
    ];
    let here = || document.problems.iter().filter(|it| it.place.starts_with(&format!("frames[{frame}]")));
    kinds.iter().filter(|(_, code)| here().any(|it| it.code == *code)).map(|it| it.0).collect()
}

fn assert_sprite_matches(path: &Path, expected: &Json) {
    let node = open(path);
    let document = node.decoded();
    let (raster, frames) = (raster(&document), expected["frames"].as_array().unwrap());
    assert_eq!(raster.frames.len(), frames.len());
    for (index, (frame, expected)) in raster.frames.iter().zip(frames).enumerate() {
        let place = format!("{} frame {index}", path.display());
        assert_eq!(frame.is_empty(), expected["empty"] == true, "{place}");
        assert_eq!(frame.picture().is_err(), expected["error"] == true, "{place}");
        let Ok(Some(picture)) = frame.picture() else { continue };
        assert_eq!(sha256(picture.as_bytes()), expected["rgba_sha256"], "{place}");
        if let Some(hash) = expected["canvas_sha256"].as_str() {
            assert_eq!(sha256(raster.on_canvas(frame).unwrap().as_bytes()), hash, "{place}");
            assert_eq!(document.field(&format!("frames[{index}].rows")).span.len, expected["bytes_used"]);
        }
        let warnings = expected.get("warnings").cloned().unwrap_or(Json::Array(Vec::new()));
        assert_eq!(Json::from(warnings_of(&document, index)), warnings, "{place}");
    }
    for (name, value) in expected["header"].as_object().unwrap() {
        let field = document.field(&format!("header.{name}"));
        let parts: Vec<_> = field.children().iter().map(|part| part.value).collect();
        let found = if value.is_array() { serde_json::json!(parts) } else { serde_json::json!(field.value) };
        assert_eq!(found, *value, "{name}");
    }
    let coverage = Coverage::of(&node, &document);
    assert_eq!((coverage.unread, coverage.total()), (0, node.size().unwrap()), "{}", path.display());
    if !path.ends_with("quirks.tgr") {
        assert_eq!(node.problems_below(Severity::Warning), [""; 0]);
    }
}

fn assert_folder_matches(root: &Path, folder: &str, count: usize) {
    let expected = json(&root.join("expected.json"));
    let sprites: Vec<_> =
        expected.as_object().unwrap().iter().filter(|it| it.0.starts_with(folder)).collect();
    assert_eq!(sprites.len(), count);
    sprites.iter().for_each(|(name, expected)| assert_sprite_matches(&root.join(name), expected));
}

#[test]
fn every_synthetic_frame_matches() {
    assert_folder_matches(&sample(""), "synthetic", 9);
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_frame_matches() {
    assert_folder_matches(&in_shared("samples/tgr"), "real", 10);
}

#[test]
fn every_archive_member_matches() {
    let expected = json(&sample("expected.json"));
    for name in ["archive/sample_base.tgw", "archive/sample_mod.tgx"] {
        let archive = open(sample(name));
        for member in expected[name]["members"].as_array().unwrap() {
            let node = archive.at(&member["path"].as_str().unwrap().replace('\\', "/"));
            assert_eq!(sha256(node.bytes().unwrap().all().read().unwrap()), member["sha256"]);
        }
        let document = archive.decoded();
        let is_verified = document.remarks.facts.iter().any(|fact| fact.passed == Some(true));
        assert_eq!(is_verified, expected[name]["checksum_ok"]);
        assert_eq!(archive.problems_below(Severity::Warning), [""; 0]);
        assert_eq!(Coverage::of(&archive, &document).unread, 0);
    }
}

#[test]
fn a_unit_has_named_animations_and_directions() {
    let document = open(sample("synthetic/unit_8bit.tgr")).decoded();
    let animations = &raster(&document).animations;
    let names: Vec<_> = animations.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["walk", "attack", "die", "idle", "rot"]);
    let directions: Vec<_> = animations[2].directions.iter().map(|it| it.0.as_str()).collect();
    assert_eq!(directions, ["W", "S", "E", "N"]);
    let comparison = "tgr.box.bounds 16 9 32 41 6 10 42 45";
    assert_eq!(document.problems[0].coded(), comparison);
}

#[test]
fn options_change_the_player_and_the_view() {
    let node = with_file(&sprite_of([2, 1], &[4, 1, 1, 0xC0]), |node| {
        node.decoded();
        node
    });
    assert_eq!(picture(&node.decoded(), 0).pixels, [[0; 4], [0x01, 0x04, 0x2D, 255]]);
    assert_eq!(picture(&node.decoded_with(&[("player", "red")]), 0).pixels[1], [0x2B, 0x02, 0x02, 255]);
    let runs = node.decoded_with(&[("view", "runs")]);
    assert!(raster(&runs).legend.contains(&("player pixel", picture(&runs, 0).pixels[1])));
}

#[test]
fn a_failing_row_with_a_disputed_opcode_points_at_the_option() {
    with_file(&sprite_of([1, 1], &[5, 0, 1, 0xF9, 0x3F]), |node| {
        assert!(node.decoded().problems.iter().any(|problem| problem.message.contains("disputed_opcodes")));
        let other = node.decoded_with(&[("disputed_opcodes", "alpha")]);
        assert_eq!(other.worst_problem(), Some(Severity::Note));
        assert_eq!(picture(&other, 0).pixels, [[0x07, 0x13, 0x4A, 255]]);
    });
}

#[test]
fn a_report_tries_both_readings_on_each_row_with_a_disputed_opcode() {
    let (as_alpha, plain) = ([5, 0, 1, 0xF9, 0x3F], [4, 0, 1, 0xC1]);
    let as_run = [[16, 0, 24, 0xF8].as_slice(), &[0x11; 12]].concat();
    let rows = [&as_alpha[..], &plain, &as_run, &as_run].concat();
    let report = with_file(&sprite_of([24, 4], &rows), |node| {
        serde_json::to_value(crate::workbench::report::Report::of(&[node], &Default::default()).unwrap())
            .unwrap()
    });
    for (code, cases) in [("tgr.opcode.run", [2, 1]), ("tgr.opcode.alpha", [1, 2])] {
        let tested = report["guesses"].as_array().unwrap().iter().find(|it| it["code"] == code).unwrap();
        assert_eq!([&tested["held"], &tested["failed"]], cases, "{code}");
    }
}

#[test]
fn the_diamond_shows_every_stored_cell_once() {
    let node = open(sample("synthetic/terrain.tgr"));
    let diamond = picture(&node.decoded_with(&[("layout", "diamond")]), 0);
    let drawn: Vec<_> = diamond.pixels.iter().copied().filter(|pixel| pixel[3] > 0).collect();
    assert_eq!(picture(&node.decoded(), 0).pixels, drawn);
    assert_eq!(diamond.pixels[30..34].iter().map(|it| it[3]).collect::<Vec<_>>(), [0, 255, 255, 0]);
}

#[test]
fn a_pixel_traces_to_its_opcode_and_colour_alone() {
    with_file(&sprite_of([4, 1], &[10, 1, 3, 0x43, 1, 0, 2, 0, 3, 0]), |node| {
        let pixel = Element::Pixel { frame: 0, x: 3, y: 0 };
        let trace = node.trace(pixel, &Settings::new(), &Progress::default()).unwrap();
        assert_eq!(trace.spot.field_text().unwrap(), "frames[0].rows[0].runs[0].colours[2]");
        assert_eq!(trace.trail.start().ranges.iter().collect::<Vec<_>>(), [91..92, 96..98]);
    });
}

#[test]
fn a_huge_canvas_is_refused_by_name() {
    with_file(&sprite_of([65535, 65535], &[3, 0, 0]), |node| {
        assert!(node.problems_below(Severity::Error).concat().contains("limit.picture_pixels"));
        assert_eq!(node.decoded().field("header.width").summary(), "65535");
    });
}

#[test]
fn every_truncated_file_reports_a_problem() {
    for (name, step) in [("synthetic/opcodes_8bit.tgr", 37), ("archive/sample_base.tgw", 97)] {
        let bytes = sample_bytes(name);
        for len in (12..200).chain((200..bytes.len()).step_by(step)) {
            let problems = with_file(&bytes[..len], |node| node.problems_below(Severity::Error));
            assert!(!problems.is_empty(), "{name} is silent at {len} bytes");
            assert!(!problems.concat().contains(": internal"), "{problems:?}");
        }
    }
}

const TRACED: [&str; 5] = ["opcodes_16bit", "opcodes_8bit", "unit_8bit", "terrain", "alpha_mask"];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn changing_the_traced_bytes_changes_the_pixel(
        name in prop::sample::select(&TRACED[..]),
        frame: prop::sample::Index,
        pixel: prop::sample::Index,
    ) {
        let name = format!("synthetic/{name}.tgr");
        let before = open(sample(&name)).decoded();
        let frame = frame.index(raster(&before).frames.len());
        let before = picture(&before, frame);
        let drawn: Vec<_> = (0..before.pixels.len()).filter(|it| before.pixels[*it] != [0; 4]).collect();
        let pixel = *pixel.get(&drawn);
        let origin = before.source.origin(pixel).unwrap();
        let colour = origin.also.first().map_or(Region::from(origin.focus), |entry| entry.1.clone());
        prop_assert!(before.source.elements(&Trail::new(colour.clone())).contains(pixel as u64));
        let mut bytes = sample_bytes(&name);
        // A shadow's colour is its opcode, which has to keep its length for the row to stay readable.
        for offset in colour.ranges.members() {
            let is_opcode = origin.bytes.ranges.count() == 1 && origin.values.iter().any(|it| it.0 == "run");
            let byte = &mut bytes[offset as usize];
            *byte = if is_opcode { 0x01 } else { !*byte };
        }
        let after = with_file(&bytes, |node| picture(&node.decoded(), frame));
        prop_assert_ne!(before.pixels[pixel], after.pixels[pixel]);
    }

    #[test]
    fn a_damaged_sprite_still_accounts_for_its_bytes(edits in prop::collection::vec((12..431usize, any::<u8>()), 1..6), seed: u64) {
        let mut bytes = sample_bytes("synthetic/quirks.tgr");
        edits.iter().for_each(|(offset, byte)| bytes[*offset] = *byte);
        assert_survives(&[("file", &bytes)], seed);
        with_file(&bytes, |node| {
            let document = node.decoded();
            assert_eq!(Coverage::of(&node, &document).total(), 431);
            let Asset::Sprite(raster) = &document.asset else { return };
            for frame in &raster.frames {
                if let Ok(Some(_)) = frame.picture() {
                    assert!(raster.origin(frame, frame.area.at).unwrap().is_some());
                }
            }
        });
    }
}
