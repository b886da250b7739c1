//! Damage costs only the asset that it is in, and never the program.

use proptest::prelude::*;
use proptest::sample::Index;

use super::container::file_system;
use super::*;
use crate::bytes::{Severity, Trail};
use crate::internals::promises::inspect;

/// The sample's files with their chunks unwrapped, so that a change reaches the parsers.
pub fn unwrapped_files() -> &'static [(String, Vec<u8>)] {
    static FILES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(|| {
        let rom = island();
        let files = rom.decoded().field("files").children();
        let unwrapped = |path: String| {
            let bytes = rom.at(&path).unpacked_bytes().unwrap().unwrap().all().read().unwrap();
            (path, bytes.to_vec())
        };
        files.iter().map(|file| unwrapped(file.value.to_string())).collect()
    });
    &FILES
}

/// A file system in which one file's unwrapped bytes were edited.
fn edited(path: &str, edit: impl Fn(&mut Vec<u8>)) -> (Node, TempDir) {
    let files = unwrapped_files().iter().cloned().map(|(it, mut bytes)| {
        if it == path {
            edit(&mut bytes);
        }
        bytes
    });
    open_bytes("files", &files.collect::<Vec<_>>().concat())
}

pub fn with_field(path: &str, field: &str, value: &[u8]) -> (Node, TempDir) {
    let start = edited("", |_| ()).0.at(path).decoded().field(field).span.start as usize;
    edited(path, |bytes| bytes[start..start + value.len()].copy_from_slice(value))
}

fn problems(root: &Node, least: Severity) -> Vec<String> {
    root.problems_below(least).iter().map(|it| it[root.address().as_str().len()..].to_owned()).collect()
}

fn exercise(root: &Node) {
    root.descendants(&Default::default()).unwrap().iter().for_each(inspect);
}

#[test]
fn a_damaged_stream_fails_its_own_asset_and_only_warns_its_users() {
    let matches = island().at("UVTX/5").decoded().field("COMM.mio0.matches").span;
    let start = Trail::new(matches.clone()).steps()[1].region.ranges.hull().unwrap().start as usize;
    let mut bytes = island_bytes();
    bytes[start..start + 2].fill(0xFF);
    let (rom, _folder) = open_bytes("rom", &bytes);
    let errors = problems(&rom, Severity::Error);
    assert!(
        errors.len() == 1
            && errors[0]
                .starts_with(&format!("/UVTX/5: COMM at {:#X} of UVTX/5: mio0.stream 4096 5", matches.start)),
        "{errors:?}"
    );
    let cottage = rom.at("UVMD/1").decoded();
    assert_eq!(
        triangle_count(&meshes(scene(&cottage), "Model")),
        expected()["UVMD"][1]["lods"][0]["triangles"]
    );
    assert!(
        cottage.problems[0].coded().starts_with("scene.part.missing 5 4096 5")
            && cottage.problems[0].coded().ends_with("scene.part.missing 5 4096 5")
    );
}

#[test]
fn each_kind_of_damage_is_named_where_it_lies() {
    let batch = "COMM.lods[0].parts[0].batches[0]";
    for (path, field, value, message) in [
        ("UVMD/1", format!("{batch}.commands[0]"), &[0x3F, 0xF0, 0x00][..], "pw64.batch.command 0 16368 65"),
        ("UVMD/1", format!("{batch}.commands[0]"), &[0x00, 0x00, 0xF1], "pw64.batch.command 0 16 1 16"),
        ("UVMD/1", format!("{batch}.commands[0]"), &[0x40, 0x12], "pw64.batch.command 0 0"),
        ("UVMD/1", format!("{batch}.triangle_count"), &[0x01, 0x00], "pw64.batch.triangle_count 256 8"),
        ("UVMD/1", "COMM.lods[0].part_count".into(), &[9], "pw64.model.matrices 9 2"),
        ("UVMD/1", "COMM.scale_divisor".into(), &[0; 4], "pw64.model.divisor 0"),
        ("UVCT/0", "COMM.collision_triangles[4]".into(), &[0xFF; 2], "pw64.collision.vertex 65535 155"),
        ("UPWT/0", "COMM.counts.RNGS".into(), &[12], "pw64.objects.count 12 9"),
        ("PDAT/1", "samples[3].position".into(), &[0xFF; 4], "pw64.pose.not_finite"),
        ("SPTH/1", "SCPX.keys[3]".into(), &[0; 4], "pw64.spline.key_order 3"),
        ("UVFT/0", "BITM.glyphs[2]".into(), &[0, 6, 0, 144, 0, 0, 0, 0, 0, 0, 0, 7], "pw64.font.sheet 2 7 2"),
        ("UVSX/0", "_CTL.wave_1.data_offset".into(), &[0x7F], "pw64.sound.past_end"),
    ] {
        let (root, _folder) = with_field(path, &field, value);
        let start = edited("", |_| ()).0.at(path).decoded().field(&field).span.start;
        let errors = problems(&root.at(path), Severity::Error);
        let place = format!("at {start:#X} of {path}: ");
        assert!(
            errors.len() == 1 && errors[0].contains(&place) && errors[0].contains(message),
            "{field}: {errors:?}"
        );
    }
}

#[test]
fn a_stream_that_promises_too_much_is_refused_at_its_size_field() {
    let mut bytes = std::fs::read(sample("loose/0008_UVMD.bin")).unwrap();
    let size = open(sample("loose/0008_UVMD.bin")).decoded().field("COMM.header.size").span;
    bytes[size.start as usize] = 0x7F;
    let (model, _folder) = open_bytes("model", &bytes);
    let document = model.decoded();
    assert!(document.problems[0].coded().contains("limit.unpacked_bytes"));
    assert_eq!(document.problems[0].span.as_ref().unwrap().range(), size.range());
}

#[test]
fn an_island_is_drawn_without_what_it_cannot_find() {
    let (root, _folder) = with_field("UVCT/0", "COMM.placements[0].model", &[0x01, 0x00]);
    let terra = root.at("UVTR/0").decoded();
    assert_eq!(
        terra.problems.iter().map(crate::bytes::Problem::placed).collect::<Vec<_>>(),
        ["scene.part.left_out 256"]
    );
    let placed = scene(&terra).content().filter(|it| it.name.starts_with("UVMD/")).count();
    assert_eq!(placed + 1, expected()["UVTR"][0]["placed_models"]);
}

#[test]
fn files_are_found_without_their_table_and_a_short_rom_keeps_what_it_has() {
    let mut bytes = island_bytes();
    bytes[number(&expected()["roms"][ROMS[0]]["table_offset"])..][..0x60][0x30..].fill(0);
    let (rom, _folder) = open_bytes("rom", &bytes);
    let errors = problems(&rom, Severity::Error);
    assert!(errors.len() == 1 && errors[0].contains("pw64.rom.no_table"), "{errors:?}");
    assert_eq!(children(&rom.at("UVTX")).len(), expected()["file_counts"]["UVTX"]);

    let end = number(&expected()["roms"][ROMS[0]]["base_offset"]) + file_system().len();
    let (rom, _folder) = open_bytes("rom", &island_bytes()[..end - 100]);
    assert!(rom.decoded().problems[0].coded().starts_with("pw64.rom.cut_short 1 76 0x11AF80"));
    assert_eq!(rom.at("UVLV/1").problems_below(Severity::Note), [""; 0]);
}

#[test]
fn a_scene_that_multiplies_through_references_is_refused() {
    let identity = glam::Mat4::IDENTITY.to_cols_array().map(f32::to_be_bytes).concat();
    let terra =
        [vec![0; 24], vec![100, 100], vec![0; 12], [&[1], &identity[..], &[0; 3]].concat().repeat(10_000)]
            .concat();
    let placement = [&[1][..], &[0; 64], &[0; 18]].concat();
    let contour = [&[0, 0, 0, 0, 0x27, 0x10, 0, 0][..], &placement.repeat(10_000), &[0; 20]].concat();
    let folder = folder_of(&[
        ("0_UVTR", &form(b"UVTR", &[(b"COMM", &terra)])),
        ("1_UVCT", &form(b"UVCT", &[(b"COMM", &contour)])),
    ]);
    let document = open(folder.path().join("0_UVTR/0")).decoded();
    assert!(document.problems[0].coded().contains("limit.scene_objects"), "{:?}", document.problems);
}

/// Most structure lies near the start or the end of a file, and most faults come from extreme values.
fn change() -> impl Strategy<Value = (u8, Index, Vec<u8>)> {
    let extreme = prop::sample::select(vec![
        vec![0],
        vec![0xFF],
        vec![0; 4],
        vec![0xFF; 4],
        vec![0x7F, 0x7F, 0xFF, 0xFF],
        vec![0x80, 0, 0, 0],
    ]);
    (0..3u8, any::<Index>(), prop_oneof![extreme, prop::collection::vec(any::<u8>(), 1..3)])
}

fn apply(changes: &[(u8, Index, Vec<u8>)], bytes: &mut [u8]) {
    for (zone, index, value) in changes {
        let near = index.index(bytes.len().min(256));
        let start = [near, bytes.len() - 1 - near, index.index(bytes.len())][usize::from(*zone)];
        bytes[start..].iter_mut().zip(value).for_each(|(byte, value)| *byte = *value);
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn changed_payloads_cause_no_internal_error(file_type: Index, file: Index, changes in prop::collection::vec(change(), 1..5)) {
        let file_type = &file_type.get(&children(&island())[1..]).name().to_owned();
        let paths: Vec<&String> = unwrapped_files().iter().map(|(path, _)| path).filter(|it| it.starts_with(file_type)).collect();
        let path = file.get(&paths);
        let (root, _folder) = edited(path, |bytes| apply(&changes, &mut bytes[12..]));
        exercise(&root.at(path));
        if path.starts_with("UV") {
            exercise(&root.at("UVTR").child("1").unwrap().unwrap_or_else(|| root.at("UVMD/0")));
        }
    }

    #[test]
    fn a_cut_file_is_always_an_error(file: Index, len: Index, restate_size: bool) {
        let (_, bytes) = file.get(unwrapped_files());
        let mut bytes = bytes[..12 + len.index(bytes.len() - 12)].to_vec();
        if restate_size {
            let size = bytes.len() as u32 - 8;
            bytes[4..8].copy_from_slice(&size.to_be_bytes());
        }
        let (node, _folder) = open_bytes("cut", &bytes);
        exercise(&node);
        prop_assert!(restate_size || !node.problems_below(Severity::Error).is_empty());
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(6))]

    #[test]
    fn a_changed_or_cut_rom_causes_no_internal_error(changes in prop::collection::vec(change(), 60), len: Index, cut: bool) {
        let mut bytes = std::fs::read(sample("moved.v64")).unwrap();
        let table = number(&expected()["roms"]["moved.v64"]["table_offset"]);
        apply(&changes[..1], &mut bytes[table..table + 400]);
        apply(&changes[1..], &mut bytes[table + 400..]);
        if cut {
            bytes.truncate(len.index(bytes.len()));
        }
        exercise(&open_bytes("rom", &bytes).0);
    }
}
