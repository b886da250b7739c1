//! Levels that take records from other archives.

use glam::Vec4;

use super::build::*;
use super::*;
use crate::bytes::Layer;
use crate::formats::Entry;
use crate::formats::games::chum::names::hash;
use crate::library::{Detail, Library};
use crate::testing::BadBytes;

/// Places a square of its own in a borrowed material, and a borrowed square.
fn level() -> Vec<u8> {
    pair(&[node("A", "", "OWN"), painted_square("OWN", "RED"), node("B", "", "LENT")]).0
}

fn lender() -> Vec<u8> {
    pair(&[material("RED", ""), square("LENT")]).0
}

#[track_caller]
fn assert_complete(level: &Node) {
    assert_eq!(fact(level, "Dangling references").unwrap(), "0 of 3");
    assert_eq!(fact(level, "Triangles").unwrap(), "4");
    assert_eq!(first_mesh(&scene(level)).batches[0].material.colour, Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert!(level.decoded().problems.is_empty());
}

#[test]
fn the_shared_archive_is_found_beside_or_above_in_any_letter_case() {
    for shared in ["DATA/SPONGE.DGC", "DATA/sponge.dgc", "DATA/BB/Sponge.Dgc", "DATA/sponge.DPS"] {
        assert_complete(&opened(&[("DATA/BB/LVL.DGC", &level()), (shared, &lender())]).at("level"));
    }
}

#[test]
fn a_level_counts_its_dangling_references_alike_when_drawn_and_when_checked() {
    let (partial, _) = pair(&[material("RED", "TEXTURE")]);
    for (shared, count) in
        [(&[][..], "chum.level.dangling 2 3 6CC61D05"), (&partial, "chum.level.dangling 2 4 842B80D4")]
    {
        let archive = opened(&[("LVL.DGC", &level()), ("SPONGE.DGC", shared)]);
        assert_reports(&archive.at("level"), Severity::Note, count);
        let checked = Library::new(Detail::Roles).node(&archive.path_of("LVL.DGC/level")).unwrap();
        assert_reports(&checked, Severity::Note, count);
    }
}

#[test]
fn an_open_archive_or_game_folder_lends_too() {
    let files: [(&str, &[u8]); 3] =
        [("mod/LVL.DGC", &level()), ("other/B.DGC", &lender()), ("game/data/sponge.dgc", &lender())];
    for root in ["other/B.DGC", "game/data", "game"] {
        let archive = opened(&files);
        archive.library().set_roots(vec![archive.path_of(root).into()]);
        assert_complete(&archive.at("level"));
    }
}

#[test]
fn a_level_is_decoded_anew_when_the_archive_that_it_needs_is_opened() {
    let archive = opened(&[("LVL.DGC", &level()), ("B.DGC", &lender())]);
    let level = archive.at("level");
    assert_eq!(fact(&level, "Dangling references").unwrap(), "2 of 3");
    archive.library().set_roots(vec![archive.path_of("B.DGC").into()]);
    assert_complete(&level);
}

#[test]
fn a_model_reports_damage_in_the_records_that_it_needs() {
    let (data, names) =
        pair(&[lod("L", &["M"]), painted_square("M", "RED"), material("RED", ""), square("N")]);
    let in_material = offset_of(&opened(&[("A.DGC", &data), ("A.NGC", &names)]), "RED", "colour") as u64;
    let plain = Layer::of_bytes("A.DGC", data);
    let file = plain.checked_by(BadBytes(plain.span(in_material, 1)));
    for detail in [Detail::Fields, Detail::Roles] {
        let archive = Library::new(detail).node_of(Entry::file("A.DGC", file.clone()));
        assert_reports(&archive.at(&format!("LOD/{:08X}", hash("L"))), Severity::Error, "test.bad_bytes");
        assert_sound(&archive.at(&format!("MESH/{:08X}", hash("N"))));
    }
}
