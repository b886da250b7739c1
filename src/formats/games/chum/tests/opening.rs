//! Pairs, name files and loose files as users have them.

use super::build::*;
use super::*;
use crate::asset::Kind;
use crate::formats::games::chum::names::hash;
use crate::formats::games::chum::types::Type;
use crate::jobs::Progress;

fn listing(node: &Node) -> Vec<String> {
    let nodes = node.descendants(&Progress::default()).unwrap();
    nodes[1..].iter().map(|it| it.address().as_str()[node.address().as_str().len()..].to_owned()).collect()
}

fn link_of(node: &Node, field: &str) -> Node {
    node.library().node(node.decoded().field(field).link.unwrap().as_str()).unwrap()
}

#[test]
fn either_half_opens_the_pair_in_any_letter_case() {
    let (data, names) = (sample_bytes("COVE.DGC"), sample_bytes("COVE.NGC"));
    let expected = listing(&sample("COVE.DGC"));
    assert_eq!(expected[0], "/level");
    assert_eq!(listing(&opened(&[("cove.dgc", &data), ("Cove.NGC", &names)])), expected);
    assert_eq!(listing(&opened(&[("renamed.bin", &data), ("renamed.ngc", &names)])), expected);
    let by_names = opened(&[("cove.ngc", &names), ("COVE.dgc", &data)]);
    assert_eq!(listing(&by_names), expected);
    assert_sound(&by_names);
    assert!(matches!(&by_names.decoded().asset, Asset::Table(table) if table.rows.len() == 364));
    assert_eq!(listing(&open(by_names.path_of(""))).len(), expected.len() + 2);
}

#[test]
fn a_name_file_reads_alike_however_it_was_saved() {
    let data = sample_bytes("COVE.DGC");
    let text = String::from_utf8(sample_bytes("COVE.NGC")).unwrap();
    let wide =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{text}").encode_utf16().flat_map(to_bytes).collect();
    let variants: [Vec<u8>; 7] = [
        text.replace("\r\n", "\n").into(),
        text.replace("\r\n", "\r").into(),
        text.replace("\r\n", " \t\n\n").replace(" \"", "\t\"").into(),
        format!("\u{FEFF}{}", text.trim_end_matches(['\0', '\r', '\n'])).into(),
        format!("not a name\n{text}").into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    let expected = listing(&sample("COVE.DGC"));
    for names in variants {
        let archive = opened(&[("COVE.NGC", &names), ("COVE.DGC", &data)]);
        assert_eq!(listing(&archive), expected);
        assert!(archive.decoded().worst_problem() <= Some(Severity::Note));
    }
}

#[test]
fn records_without_names_go_by_type_and_id() {
    let data = sample_bytes("COVE.DGC");
    let archive = opened(&[("COVE.DGC", &data)]);
    assert_reports(&archive, Severity::Note, "chum.names.missing");
    assert_eq!(link_of(&archive.at("MATERIAL/2063105E"), "texture").type_name(), "BITMAP");
    assert_eq!(
        scene(&archive.at("level")).objects.len(),
        scene(&sample("COVE.DGC").at("level")).objects.len()
    );

    let archive = opened(&[("COVE.DGC", &data), ("COVE.NGC", b"1225667104 \"DB:>A>B.WAV\"\n")]);
    assert_reports(&archive, Severity::Note, "chum.names.incomplete 185");
    assert_eq!(archive.at("A/B.WAV").kind(), Kind::Sound);
    assert_reports(&open(archive.path_of("COVE.NGC")), Severity::Note, "chum.names.hash 004A7E9B 490E3220");
}

#[test]
fn a_name_file_alone_says_what_is_missing() {
    assert_reports(
        &opened(&[("COVE.NGC", &sample_bytes("COVE.NGC"))]),
        Severity::Warning,
        "chum.names.no_data",
    );
}

#[test]
fn content_decides_the_byte_order_and_a_banner_may_be_anything() {
    let mut data = sample_bytes("COVE.DPS");
    data[..9].copy_from_slice(b"My mod!\0\0");
    assert_eq!(opened(&[("wrong.DGC", &data)]).type_name(), "DPS");
    data[0x808] ^= 1;
    let archive = opened(&[("wrong.DGC", &data)]);
    assert_eq!((archive.type_name(), fact(&archive, "Records").unwrap().as_str()), ("DPS", "71"));
}

#[test]
fn other_engines_are_named() {
    for (start, name) in
        [(&b"MDGC0200...."[..], "Superman"), (b"v1.06.63.01 - Asobo Studio - Internal", "Asobo")]
    {
        let file = opened(&[("A.DGC", start)]);
        assert_reports(&file, Severity::Warning, "chum.foreign");
        assert!(file.decoded().problems[0].message.contains(name));
    }
    assert_reports(&opened(&[("A.DGC", &[0; 0x1000])]), Severity::Warning, "chum.foreign");
}

#[test]
fn references_reach_the_shared_objects_and_other_open_archives() {
    let (level, _) = pair(&[node("N", "", "SQUARE")]);
    let (objects, names) = pair(&[square("SQUARE")]);
    let path = format!("NODE/{:08X}", hash("N"));

    let archive = opened(&[("D/L/A.DGC", &level), ("D/gameobj.dgc", &objects), ("D/gameobj.ngc", &names)]);
    assert_eq!(link_of(&archive.at(&path), "resource").name(), "SQUARE");
    assert_eq!(first_mesh(&scene(&archive.at("level"))).triangles.len(), 2);

    let files: [(&str, &[u8]); 3] = [("A.DGC", &level), ("B.DGC", &objects), ("B.NGC", &names)];
    assert_reports(&opened(&files).at(&path), Severity::Note, "chum.reference.dangling");
    let archive = opened(&files);
    archive.library().set_roots(vec![archive.path_of("B.NGC").into()]);
    assert_eq!(archive.at(&path).decoded().field("resource").meaning.as_deref(), Some("SQUARE"));
}

#[test]
fn of_two_records_with_one_id_both_are_listed_and_the_later_wins() {
    let archive = archive_of(&[empty_mesh("M"), square("M"), node("N", "", "M")]);
    assert_eq!(listing(&archive), ["/level", "/M", "/M~2", "/N"]);
    assert_eq!(link_of(&archive.at("N"), "resource").name(), "M~2");
}

#[test]
fn ids_in_an_unknown_layout_are_offered_as_references() {
    let payload = [vec![7; 3], words(&[hash("M"), 0x1234_5678])].concat();
    let archive = archive_of(&[(Type::World, "W".into(), payload), square("M")]);
    assert_eq!(archive.at("W").decoded().field("probable_reference").span.start, 3);
    assert_eq!(link_of(&archive.at("W"), "probable_reference").name(), "M");
}

#[test]
fn every_payload_is_recognised_as_a_loose_file_in_its_byte_order() {
    for name in ["COVE.DGC", "SWAPPED.DPS"] {
        let records = sample(name).descendants(&Progress::default()).unwrap();
        let records: Vec<_> = records[1..].iter().filter(|it| it.bytes().is_some()).collect();
        let file_name = |node: &Node| {
            let (stem, extension) = node.name().split_once('.').unwrap();
            format!("{stem}_{}_.{extension}", fact(node, "Id").unwrap())
        };
        let files: Vec<_> = records.iter().map(|it| (file_name(it), bytes_of(it))).collect();
        let first =
            opened(&files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect::<Vec<_>>());
        let folder = open(first.path_of(""));
        let links =
            |node: &Node| node.decoded().references.iter().map(|it| it.span.range()).collect::<Vec<_>>();
        for (record, (file, _)) in records.iter().zip(&files) {
            let loose = folder.at(file);
            assert_eq!((loose.type_name(), loose.kind()), (record.type_name(), record.kind()), "{file}");
            assert_eq!(links(&loose), links(record), "{file}");
        }
        assert_sound(&folder);
    }
}

#[test]
fn a_renamed_payload_is_told_by_its_content_and_other_files_are_left_alone() {
    for (name, type_name) in [
        ("GULL_LOOP_8B57E0A9_.TSPLINE", "SPLINE"),
        ("HUT_FRONT_5476F9E9_.TGA", "BITMAP"),
        ("LAND_0_0_A72F2BDB_.TSURFACE", "SURFACE"),
        ("LIGHTHOUSE_2111665F_.TMESH", "MESH"),
        ("WELCOME_C355667F_.TXT", "TXT"),
    ] {
        assert_eq!(opened(&[("x.bin", &sample_bytes(&format!("loose/{name}")))]).type_name(), type_name);
    }
    let land = sample("loose/LAND_0_0_A72F2BDB_.TSURFACE");
    assert_eq!(land.decoded().problems.len(), 2, "one note for each missing material");
    assert_eq!(opened(&[("notes.txt", b"Ordinary text.")]).type_name(), "TEXT");
    assert_eq!(opened(&[("a.wav", b"RIFF\0\0\0\0WAVEfmt ")]).type_name(), "WAV");
    let mostly_zeros = [vec![0; 97], vec![1], vec![0; 200]].concat();
    assert_eq!(opened(&[("a.bin", &mostly_zeros)]).type_name(), "unknown");
}

#[test]
fn the_files_that_macos_adds_are_neither_payloads_nor_archives() {
    let metadata = [&b"\0\x05\x16\x07\0\x02\0\0Mac OS X        "[..], &[0; 4072]].concat();
    let data = sample_bytes("COVE.DGC");
    for name in ["._A_8B57E0A9_.TSPLINE", "._A_C355667F_.TXT", "._A.DGC", "._A.NGC", "renamed.TMESH"] {
        let file = opened(&[(name, &metadata), ("A.DGC", &data)]);
        assert!(Type::ALL.iter().all(|kind| kind.name() != file.type_name()), "{name}");
        assert!(!file.is_branch(), "{name}");
        assert_sound(&file);
    }
}

#[test]
fn a_manifest_gives_types_and_names_across_folders() {
    let file = |name: &str, kind: &str| serde_json::json!({"id": name, "type_id": kind, "subtype_id": name});
    let manifest = serde_json::json!({"files": [file("DB:>A>N.X", "NODE"), file("DB:>B>M.X", "MESH")]});
    let [node_file, mesh_file] = [("A/N", "DB:>A>N.X"), ("B/M", "DB:>B>M.X")]
        .map(|(path, name)| format!("{path}_{:08X}_.X", hash(name)));
    let loose = opened(&[
        (&node_file, &node("", "", "DB:>B>M.X").2),
        (&mesh_file, &square("").2),
        ("meta.json", manifest.to_string().as_bytes()),
    ]);
    assert_eq!(fact(&loose, "Resource").unwrap(), "DB:>B>M.X");
    assert_eq!(link_of(&loose, "resource").type_name(), "MESH");
}

#[test]
fn a_ps2_payload_that_fails_a_check_is_only_bytes() {
    let path = geometry("HUT.TMESH");
    assert!(fact(&sample("SWAPPED.DPS").at(&path), "Layout").unwrap().starts_with("unverified"));
    let archive = altered("SWAPPED.DPS", &path, "strips[0].indices[0]", &[0xFF, 0xFF]);
    assert_eq!(archive.at(&path).kind(), Kind::Data);
    assert_reports(&archive.at(&path), Severity::Note, "chum.layout.build");
    assert_reports(&archive.at("level"), Severity::Note, "scene.part.left_out");
    assert_sound(&archive);

    let archive = altered("SWAPPED.DPS", "SOUNDS/CHIME_0.WAV", "first_header", &[0x55]);
    assert!(archive.at("SOUNDS/CHIME_0.WAV").decoded().asset.sound().is_none());
}

#[test]
fn a_mesh_of_version_175_has_a_short_order() {
    let (kind, name, mut payload) = square("M");
    let order_at = payload.len() - 8 * 4;
    payload.drain(order_at..order_at + 3);
    let (mut data, names) = pair(&[(kind, name, payload)]);
    data[19] = b'5';
    let archive = opened(&[("A.DGC", &data), ("A.NGC", &names)]);
    assert_eq!(first_mesh(&scene(&archive.at("M"))).triangles, [[0, 1, 2], [1, 3, 2]]);
}
