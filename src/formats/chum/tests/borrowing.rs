//! Levels that take records from other archives.

use glam::Vec4;

use super::build::*;
use super::*;
use crate::library::{Detail, Library};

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
    for (shared, count) in [(&[][..], "2 of the level's 3"), (&partial, "2 of the level's 4")] {
        let archive = opened(&[("LVL.DGC", &level()), ("SPONGE.DGC", shared)]);
        assert_reports(&archive.at("level"), Severity::Note, count);
        let checked = Library::new(Detail::Checks).node(&archive.path_of("LVL.DGC/level")).unwrap();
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
