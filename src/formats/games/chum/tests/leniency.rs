//! What the readers that work on retail files pass over is a note here, and costs nothing.

use super::build::*;
use super::*;
use crate::asset::Kind;
use crate::formats::games::chum::types::Type;
use crate::jobs::Progress;

fn triangles(node: &Node) -> usize {
    first_mesh(&scene(node)).triangles.len()
}

fn under_banner_175(records: &[Stored]) -> Opened {
    let (mut data, names) = pair(records);
    data[19] = b'5';
    opened(&[("A.DGC", &data), ("A.NGC", &names)])
}

/// The records of the sample level, each followed by `tail`.
fn sample_records(tail: &[u8]) -> Vec<Stored> {
    let nodes = sample("COVE.DGC").descendants(&Progress::default()).unwrap();
    let record = |node: &Node| {
        let kind = *Type::ALL.iter().find(|it| it.name() == node.type_name())?;
        Some((kind, fact(node, "Name")?, [&bytes_of(node), tail].concat()))
    };
    nodes.iter().filter_map(record).collect()
}

#[track_caller]
fn assert_shows_the_sample_level(archive: &Node) {
    let placements = |archive: &Node| {
        let (level, mut found) = (archive.at("level"), Vec::new());
        for object in scene(&level).objects.iter() {
            let triangles = if let Form::Mesh(mesh) = &object.form { mesh.triangles.len() } else { 0 };
            found.push(format!("{} {} {triangles}", object.name, object.world_from_object));
        }
        found.sort();
        found
    };
    assert_sound(archive);
    assert_eq!(placements(archive), placements(&sample("COVE.DGC")));
}

#[test]
fn bytes_after_any_record_are_a_note() {
    let archive = archive_of(&sample_records(&[0xEE; 12]));
    assert_shows_the_sample_level(&archive);
    assert_reports(&archive.at(&geometry("HUT.TMESH")), Severity::Note, "chum.record.tail 12");
}

#[test]
fn records_of_version_173_open_under_the_banner_of_175() {
    assert_shows_the_sample_level(&under_banner_175(&sample_records(&[])));
    let archive = under_banner_175(&sample_records(&[0xEE; 12]));
    assert_shows_the_sample_level(&archive);
    assert!(fact(&archive.at(&geometry("HUT.TMESH")), "Layout").unwrap().contains("only the layout of 1.73"));
    let archive = under_banner_175(&[(Type::Mesh, "M".into(), vec![0xEE; 200])]);
    assert_eq!(archive.at("M").kind(), Kind::Data);
}

#[test]
fn normals_and_texture_coordinates_that_are_not_numbers_are_a_note() {
    let whole = sample("COVE.DGC");
    for (name, field) in
        [("HUT.TMESH", "normals[1].x"), ("HUT.TMESH", "uvs[0].u"), ("LAND_0_0.TSURFACE", "normals[2].y")]
    {
        let path = geometry(name);
        let archive = altered("COVE.DGC", &path, field, &f32::NAN.to_be_bytes());
        assert_reports(&archive.at(&path), Severity::Note, "chum.number.not_finite");
        assert_sound(&archive);
        assert_eq!(triangles(&archive.at(&path)), triangles(&whole.at(&path)));
    }
}

#[test]
fn a_bad_position_that_no_strip_uses_is_a_note() {
    let (kind, name, mut payload) = square("M");
    payload.splice(152..152, words(&[f32::NAN.to_bits(); 3]));
    payload[103] = 5;
    let archive = archive_of(&[(kind, name, payload)]);
    assert_reports(&archive.at("M"), Severity::Note, "chum.position.not_finite 4");
    assert_sound(&archive);
}

#[test]
fn tags_of_another_layout_are_bytes() {
    for payload in [&b""[..], b"ab", b"plain text with no length"] {
        let archive = archive_of(&[(Type::UserDefine, "U".into(), payload.to_vec())]);
        assert_reports(&archive.at("U"), Severity::Note, "chum.userdefine.layout");
        assert_sound(&archive);
        assert_eq!(archive.at("U").kind(), Kind::Data);
    }
}

#[test]
fn parts_that_are_unknown_but_not_needed_are_a_note() {
    let (mut mesh, mut model) = (square("M"), lod("L", &["M"]));
    let other_shape_count = mesh.2.len() - 5;
    mesh.2[other_shape_count] = 1;
    // The sixth of a LOD's optional parts has never been seen.
    model.2[105] = 2;
    let archive = archive_of(&[mesh, model]);
    assert_reports(&archive.at("M"), Severity::Note, "chum.mesh.other_shapes");
    assert_reports(&archive.at("L"), Severity::Note, "chum.lod.unseen_part");
    assert_sound(&archive);
    assert_eq!(triangles(&archive.at("L")), 2);
}
