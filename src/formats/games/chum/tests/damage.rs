//! Damage costs only what it touches, and no input makes an internal error.

use proptest::prelude::*;
use proptest::sample::Index;

use super::build::*;
use super::*;
use crate::bytes::{Trail, limits};
use crate::formats::games::chum::types::Type;
use crate::internals::promises::inspect;
use crate::jobs::Progress;
use crate::library::{Detail, Library};
use crate::testing::seeded;

const NAN: [u8; 4] = f32::NAN.to_be_bytes();

fn triangles(node: &Node) -> usize {
    first_mesh(&scene(node)).triangles.len()
}

#[test]
fn a_bad_size_costs_the_rest_of_its_chunk() {
    let mut data = sample_bytes("COVE.DGC");
    let chunk = sample("COVE.DGC").decoded().field("chunks[3].records");
    let second = chunk.children().get(1).unwrap().span.start as usize;
    data[second..][..4].fill(0xFF);
    let archive = opened(&[("A.DGC", &data), ("A.NGC", &sample_bytes("COVE.NGC"))]);
    assert_eq!(archive.decoded().problems[0].place, "chunks[3].records[1]");
    assert_eq!(fact(&archive, "Records").unwrap(), (186 + 1 - chunk.children().len()).to_string());
    assert_reports(
        &open(archive.path_of("A.NGC")),
        Severity::Error,
        "chum.record.size 3 1 0x1202A 4294967295 16 2006",
    );
}

#[test]
fn a_cut_file_keeps_its_whole_records() {
    let data = sample_bytes("COVE.DGC");
    let archive = opened(&[("A.DGC", &data[..18_800])]);
    assert_reports(&archive, Severity::Error, "chum.record.size 1574 16 8");
    assert_eq!(fact(&archive, "Records").unwrap(), "1");
    assert_reports(&opened(&[("A.DGC", &data[..300])]), Severity::Error, "data.cut_short");
    assert_reports(
        &opened(&[("A.DGC", &[&data[..0x100], &[0; 0x900]].concat())]),
        Severity::Error,
        "chum.chunk.size",
    );
}

#[test]
fn an_empty_mesh_is_fine() {
    let archive = archive_of(&[empty_mesh("M"), node("N", "", "M")]);
    assert_sound(&archive);
    assert_eq!(triangles(&archive.at("M")), 0);
}

#[test]
fn bad_geometry_leaves_a_partial_picture() {
    for (name, field, bytes, words) in [
        ("BOULDER.TMESH", "positions[20].y", &NAN[..], "chum.position.not_finite"),
        ("BOULDER.TMESH", "strips[1].indices[3]", &[1, 0], "chum.index 256 42"),
        ("BOULDER.TMESH", "strips[4].length", &[0xFF; 4], "data.cut_short"),
        ("LAND_0_0.TSURFACE", "points[3].x", &NAN, "chum.position.not_finite"),
        ("LAND_0_0.TSURFACE", "patches[2].edges[1]", &[1, 0], "chum.patch.index 256 84"),
    ] {
        let (path, whole) = (geometry(name), sample("COVE.DGC"));
        let archive = altered("COVE.DGC", &path, field, bytes);
        assert_reports(&archive.at(&path), Severity::Error, words);
        let (left, all) = (triangles(&archive.at(&path)), triangles(&whole.at(&path)));
        assert!(all / 2 < left && left < all, "{field}: {left} of {all}");
        drive(&archive.at("level"));
    }
}

#[test]
fn a_spline_falls_back_on_its_stored_pieces() {
    let path = geometry("HILL_PATH.TSPLINE");
    let archive = altered("COVE.DGC", &path, "sections[2].end_handle", &[0, 0, 0, 99]);
    assert_reports(&archive.at(&path), Severity::Note, "chum.spline.index");
    assert_sound(&archive);
    let Form::Curve(curve) = &scene(&archive.at(&path)).objects[0].form else { panic!() };
    assert!((curve.line.last().unwrap().time - 33.75).abs() < 0.1 && curve.line.len() < 6 * 20);
}

#[test]
fn a_node_with_unknown_data_is_still_placed_and_one_without_a_place_is_not() {
    let path = "LEVELS/LVL_COVE/3DNODEFAMILY/BUOY_0.T3DNODE";
    let is_placed = |archive: &Node| scene(&archive.at("level")).objects.iter().any(|it| it.name == "BUOY_0");
    let archive = altered("COVE.DGC", path, "data.tag", &[1, 2, 3, 4]);
    assert_reports(&archive.at(path), Severity::Warning, "chum.node.data_tag 01020304");
    assert!(is_placed(&archive));
    let archive = altered("COVE.DGC", path, "world", &NAN);
    assert_reports(&archive.at("level"), Severity::Warning, "chum.node.transform 0");
    assert!(!is_placed(&archive));
}

#[test]
fn the_header_is_checked_against_the_type() {
    let path = geometry("HUT.TMESH");
    let archive = altered("COVE.DGC", &path, "header.kind", &[0, 2, 0, 1]);
    assert_reports(&archive.at(&path), Severity::Error, "chum.header.kind 2 6");
    assert_reports(&archive.at(&path), Severity::Note, "chum.header.flags 0x1");
}

#[test]
fn cycles_are_reported_and_cut() {
    let nodes = [node("A", "B", "M"), node("B", "A", "L"), node("C", "C", "M"), node("D", "A", "M")];
    let archive = archive_of(&[&nodes[..], &[square("M"), lod("L", &["K"]), lod("K", &["L", "M"])]].concat());
    let level = archive.at("level");
    let problems = level.decoded().problems.clone();
    let cycles = problems.iter().filter(|it| (it.code, it.severity) == ("chum.node.cycle", Severity::Error));
    assert_eq!(cycles.map(|it| it.span.as_ref().unwrap().layer.name()).collect::<Vec<_>>(), ["A", "C"]);
    assert_reports(&level, Severity::Error, "chum.model.cycle");
    assert_reports(&archive.at("K"), Severity::Error, "chum.model.cycle");
    assert_eq!((level.decoded().problems.len(), fact(&level, "Triangles").unwrap().as_str()), (3, "8"));
}

#[test]
fn scenes_that_multiply_through_references_are_refused() {
    let tower = |width: usize, height: usize| {
        let floors =
            (0..height).map(|floor| lod(&format!("L{}", floor + 1), &vec![&*format!("L{floor}"); width]));
        archive_of(&floors.chain([square("L0"), node("N", "", &format!("L{height}"))]).collect::<Vec<_>>())
    };
    assert_reports(&tower(100, 12).at("level"), Severity::Error, "limit.chum.model_pieces");
    assert_reports(&tower(1, 500).at("level"), Severity::Error, "limit.chum.model_depth");
    let crowd = (0..70).map(|index| node(&format!("N{index}"), "", "L"));
    let archive = archive_of(&crowd.chain([square("M"), lod("L", &["M"; 4000])]).collect::<Vec<_>>());
    assert_reports(&archive.at("level"), Severity::Error, "limit.scene_objects");
}

#[test]
fn a_check_counts_the_triangles_that_it_does_not_build() {
    let errors_with = |placed: usize| {
        let (kind, name, mut payload) = square("M");
        let at = payload.len() - 12 * 4;
        payload.splice(at..at + 4, [words(&[10_004]), [0, 1, 0, 2].repeat(5000)].concat());
        let crowd = (0..placed).map(|index| node(&format!("N{index}"), "", "L"));
        let archive =
            archive_of(&crowd.chain([(kind, name, payload), lod("L", &["M"; 100])]).collect::<Vec<_>>());
        let level = Library::new(Detail::Roles).node(&archive.path_of("A.DGC/level")).unwrap();
        level.problems_below(Severity::Warning)
    };
    // Each node places 100 copies of 10,002 triangles.
    let most = (limits::SCENE_TRIANGLES.max / 1_000_200) as usize;
    assert_eq!(errors_with(most), Vec::<String>::new());
    let errors = errors_with(most + 1);
    assert!(
        errors.len() == 1 && errors[0].ends_with("limit.scene_triangles 20004000 20000000"),
        "{errors:?}"
    );
}

#[test]
fn a_huge_mesh_is_refused_by_its_size() {
    let (kind, name, mut payload) = square("M");
    let at = payload.len() - 12 * 4;
    payload.splice(at..at + 4, [words(&[4 + (2 << 20)]), [0, 1, 0, 2].repeat(1 << 20)].concat());
    let archive = archive_of(&[(kind, name, payload), node("N", "", "M")]);
    assert_reports(&archive.at("M"), Severity::Error, "limit.chum.mesh_bytes");
    assert_reports(&archive.at("level"), Severity::Error, "limit.chum.mesh_bytes");
}

#[test]
fn node_data_cannot_nest_for_ever() {
    let (kind, name, mut payload) = node("N", "", "");
    let level = words(&[crate::formats::games::chum::types::id_of("LODDATA"), 0, 0, 0, 0, 0, 0, 0, 1]);
    payload.splice(20..20, level.repeat(5000));
    assert_reports(&archive_of(&[(kind, name, payload)]).at("N"), Severity::Error, "limit.field_depth");
}

#[test]
fn a_bitmap_cannot_claim_more_than_its_bytes_hold() {
    let path = "TEXTURES/SAND.TGA";
    for (side, words) in [(5000, "chum.bitmap.size"), (u32::MAX, "limit.picture_pixels")] {
        let archive = altered("COVE.DGC", path, "header.width", &super::build::words(&[side, side]));
        assert_reports(&archive.at(path), Severity::Error, words);
        assert!(archive.at(path).decoded().asset.raster().is_none());
    }
}

/// Here even a damaged record that gives frames can paint them.
pub fn drive(node: &Node) {
    inspect(node);
    if let Some(frame) = node.decoded().asset.raster().and_then(|raster| raster.frames.last()) {
        assert!(frame.picture().unwrap().is_some());
    }
}

/// The sample's records, by type.
fn records_by_type(archive: &Node) -> Vec<Vec<Node>> {
    let nodes = archive.descendants(&Progress::default()).unwrap();
    let of_type =
        |kind: &Type| nodes.iter().filter(|it| it.type_name() == kind.name()).cloned().collect::<Vec<_>>();
    Type::ALL.iter().map(of_type).filter(|records| !records.is_empty()).collect()
}

#[test]
fn every_cut_payload_of_a_known_layout_reports_a_problem() {
    for records in records_by_type(&sample("COVE.DGC")) {
        let whole = records.iter().max_by_key(|it| it.size().filter(|size| *size < 5000)).unwrap();
        let kind = *Type::ALL.iter().find(|it| it.name() == whole.type_name()).unwrap();
        let (payload, document) = (bytes_of(whole), whole.decoded());
        let spare = ["junk_palette", "padding", "tail"].iter().find_map(|name| document.fields.find(name));
        let needed = spare.map_or(payload.len(), |it| document.fields.get(&it).unwrap().span.start as usize);
        let cuts =
            (0..needed).step_by(needed / 40 + 1).map(|len| (kind, format!("{len}"), payload[..len].to_vec()));
        let archive = archive_of(&cuts.collect::<Vec<_>>());
        for cut in archive.children(&Progress::default()).unwrap().iter().filter(|it| it.bytes().is_some()) {
            drive(cut);
            // A layout that is only a guess cannot show damage.
            let expected = if kind == Type::UserDefine { Severity::Note } else { Severity::Error };
            let is_reported = cut.decoded().worst_problem() == Some(expected);
            assert!(is_reported || !kind.has_layout(), "{} is silent at {} bytes", kind.name(), cut.name());
        }
    }
}

fn awkward_word() -> impl Strategy<Value = u32> {
    let floats = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, f32::MIN_POSITIVE].map(f32::to_bits);
    prop_oneof![0..20u32, any::<u32>(), Just(u32::MAX), prop::sample::select(floats.to_vec())]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_change_to_a_record_makes_an_internal_error(
        name in prop::sample::select(vec!["COVE.DGC", "COVE.DGC", "SWAPPED.DPS"]),
        (kind, record) in any::<(Index, Index)>(),
        changes in prop::collection::vec((any::<Index>(), any::<bool>(), awkward_word()), 1..6),
    ) {
        let (whole, mut data) = (sample(name), sample_bytes(name));
        let records = records_by_type(&whole);
        let record = record.get(&records[kind.index(records.len())]);
        let stored = Trail::new(record.bytes().unwrap().all()).seen_from(whole.bytes().unwrap()).hull().unwrap();
        for (at, is_early, word) in changes {
            let len = (stored.end - stored.start).min(if is_early { 128 } else { u64::MAX }) as usize;
            data[stored.start as usize + at.index(len / 4) * 4..][..4].copy_from_slice(&word.to_be_bytes());
        }
        let names = name.replace(".D", ".N");
        let archive = opened(&[(name, &data), (&names, &sample_bytes(&names))]);
        drive(&archive.at(&record.address().as_str()[whole.address().as_str().len() + 1..]));
        drive(&archive.at("level"));
    }

    #[test]
    fn no_change_to_the_container_makes_an_internal_error(
        changes in prop::collection::vec((prop_oneof![Just(0x100), 0x800..0x900usize], awkward_word()), 1..4),
        (data_len, names_len, stray) in (0..0x1800usize, any::<Index>(), any::<(Index, u8)>()),
    ) {
        let (mut data, mut names) = pair(&[empty_mesh("DB:>A>E"), square("M"), node("N", "", "M")]);
        for (at, word) in changes {
            data[at / 4 * 4..][..4].copy_from_slice(&word.to_be_bytes());
        }
        *stray.0.get_mut(&mut names) = stray.1;
        data.truncate(data_len);
        names.truncate(names_len.index(names.len() * 2));
        let archive = opened(&[("A.DGC", &data), ("A.NGC", &names)]);
        open(archive.path_of("")).descendants(&Progress::default()).unwrap().iter().for_each(drive);
    }
}
