use std::path::Path;

use serde_json::{Value as Json, json};

use super::*;
use crate::library::check::check;
use crate::library::{DEMO, Library};
use crate::testing::{folder_of, in_repository, in_shared, open};

const ROM: &str = "pilotwings/island.z64";

fn demo(path: &str) -> Vec<u8> {
    std::fs::read(in_repository("assets/demo").join(path)).unwrap()
}

fn report(address: impl AsRef<Path>) -> Report {
    Report::of(&[open(address)], &Progress::default()).unwrap()
}

fn report_on(bytes: &[u8]) -> Report {
    report(folder_of(&[("file", bytes)]).path().join("file"))
}

/// How often a guess held and failed.
fn cases(report: &Report, code: &str) -> (u64, u64) {
    let tested = report.guesses.iter().find(|it| it.code == code);
    tested.map_or((0, 0), |it| (it.cases.held, it.cases.failed))
}

/// A file of the demo, with new bytes in a field of the node at `inside`.
fn changed(file: &str, inside: &str, field: &str, new: &[u8]) -> Vec<u8> {
    let (top, mut bytes) = (open(format!("demo:/{file}")), demo(file));
    let node = if inside.is_empty() { top.clone() } else { top.at(inside) };
    let mut span = node.decoded().field(field).span;
    while Some(&span.layer) != top.bytes() {
        span = span.layer.origins()[0].sub(span.start, span.len);
    }
    bytes[span.start as usize..][..new.len()].copy_from_slice(new);
    bytes
}

fn strings_in(json: &Json) -> Vec<&str> {
    match json {
        Json::String(text) => vec![text],
        Json::Array(items) => items.iter().flat_map(strings_in).collect(),
        Json::Object(members) => {
            let is_hash = |key: &str| ["crc32", "md5", "sha1", "assetscope"].contains(&key);
            members.iter().filter(|(key, _)| !is_hash(key)).flat_map(|(_, value)| strings_in(value)).collect()
        }
        _ => Vec::new(),
    }
}

fn source_below(path: &Path) -> String {
    match path.read_dir() {
        _ if path.ends_with("tests") || path.ends_with("tests.rs") => String::new(),
        Ok(entries) => entries.map(|entry| source_below(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn it_holds_no_text_from_a_file_and_no_path() {
    let archive = changed("kohan/base.tgw", "", "names[0].path", b"QZXV");
    let rom = changed(ROM, "UVMD/0", "form.type", b"QZXV");
    let (level, names) = (demo("chum/COVE.DGC"), demo("chum/COVE.NGC"));
    let folder = folder_of(&[
        ("QZXV/QZXV.tgw", &archive),
        ("QZXV/QZXV.z64", &rom),
        ("QZXV.DGC", &level[..level.len() / 2]),
        ("QZXV.NGC", &names),
        ("QZXV.cue", b"FILE QZXV.bin BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\nQZXV\n"),
        ("QZXV.ini", b"[QZXV]\nQZXV=QZXV\n"),
    ]);
    let quoting = |node: Node| {
        let outcome = check(&[node], &Filter::default(), &Settings::new(), &Progress::default()).unwrap();
        outcome.kept.iter().flat_map(|it| &it.problems).filter(|it| it.message.contains("QZXV")).count()
    };
    assert!(quoting(open(folder.path())) >= 3, "check's own messages do quote the files");

    let source = source_below(&in_repository("src"));
    for report in [report(folder.path()), report(DEMO)] {
        let json = serde_json::to_value(&report).unwrap();
        assert!(strings_in(&json).len() > 50);
        for text in strings_in(&json) {
            let is_outcome = ["held", "failed", "untested"].contains(&text);
            assert!(is_outcome || source.contains(&format!("\"{text}\"")), "{text:?} is not in the source");
        }
        for shown in [report.to_string(), json.to_string()] {
            for private in ["QZXV", "COVE", "demo:", folder.path().file_name().unwrap().to_str().unwrap()] {
                assert!(!shown.contains(private), "{private} is in {shown}");
            }
        }
    }
}

#[test]
fn its_counts_are_those_of_check() {
    let outcome = check(&[open(DEMO)], &Filter::default(), &Settings::new(), &Progress::default()).unwrap();
    let (report, mut coverage) = (report(DEMO), Coverage::default());
    report.coverage.iter().for_each(|it| coverage += it.bytes);
    assert_eq!((report.checked, coverage), (outcome.node_count, outcome.coverage));
    for severity in [Severity::Note, Severity::Warning, Severity::Error] {
        let counts = report.problems.iter().filter(|it| it.severity == severity).map(|it| it.count);
        assert_eq!(counts.sum::<usize>(), outcome.count(severity));
    }
    let textures =
        report.coverage.iter().find(|it| (it.of.format, it.of.name) == ("pilotwings", "UVTX")).unwrap();
    assert_eq!(
        textures.nodes,
        open("demo:/pilotwings/island.z64/UVTX").children(&Progress::default()).unwrap().len()
    );
}

#[test]
fn a_swapped_rom_is_hashed_in_both_orders_and_a_disc_by_track() {
    let rom = demo(ROM);
    let swapped: Vec<u8> = rom.chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect();
    let crc32 = |bytes: &[u8]| format!("{:08x}", crc32fast::hash(bytes));
    let [file] = &report_on(&swapped).files[..] else { panic!() };
    assert_eq!(
        [&file.hashes[0].crc32, &file.as_stored.as_ref().unwrap().crc32],
        [&crc32(&rom), &crc32(&swapped)]
    );
    assert!(report_on(&rom).files[0].as_stored.is_none());

    let tracks = [[1; 2352], [2; 2352]];
    let cue = b"FILE a.bin BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:00:01\n";
    let folder = folder_of(&[("a.cue", cue), ("a.bin", tracks.as_flattened())]);
    let [disc] = &report(folder.path()).files[..] else { panic!() };
    assert_eq!(
        disc.hashes.iter().map(|it| it.crc32.clone()).collect::<Vec<_>>(),
        tracks.map(|it| crc32(&it))
    );
}

#[test]
fn a_folder_is_known_by_its_largest_archives_and_a_sprite_by_itself() {
    let archive = demo("kohan/base.tgw");
    let names: Vec<String> = (0..MOST_HASHED + 2).map(|index| format!("{index}.tgw")).collect();
    let mut files: Vec<(&str, &[u8])> = names.iter().map(|name| (name.as_str(), &archive[..])).collect();
    files.push(("notes.txt", b"text"));
    let many = report(folder_of(&files).path());
    assert_eq!((many.files.len(), many.files_not_hashed), (MOST_HASHED, 2));
    assert_eq!(report("demo:/kohan/unit.tgr").files[0].hashes[0].size, demo("kohan/unit.tgr").len() as u64);
}

#[test]
fn a_guess_fails_where_the_bytes_contradict_it() {
    let address_of = |type_name: &str, field: &str| {
        let nodes = open("demo:/chum/COVE.DGC").descendants(&Progress::default()).unwrap();
        let is_set =
            |node: &Node| node.decoded().field(field).value.as_f64() != Some(0.0) || field == "format";
        let node = nodes.iter().find(|it| it.type_name() == type_name && is_set(it)).unwrap();
        node.address().as_str().strip_prefix("demo:/chum/COVE.DGC/").unwrap().to_owned()
    };
    let material =
        open("demo:/chum/COVE.DGC").at(&address_of("MESH", "materials[0]")).decoded().field("materials[0]");
    let not_a_node = material.span.read().unwrap();
    let (small, far) = (0.001f32.to_be_bytes(), 1000f32.to_be_bytes());
    let records: [(&str, &str, &str, &[u8]); 10] = [
        ("chum.header.sphere", "MESH", "header.sphere_radius", &small),
        ("chum.header.box", "MESH", "header.box[0]", &small),
        ("chum.mesh.strip_order", "MESH", "strip_order", &[0, 0, 9, 9]),
        ("chum.spline.pieces", "SPLINE", "sections[0].pieces[3].to", &far),
        ("chum.sound.format", "SOUND", "format", &[0, 1]),
        ("chum.bitmap.filter", "BITMAP", "header.filter", &[9]),
        ("chum.volume.box_count", "COLLISIONVOL", "box_count", &[0, 0, 0, 2]),
        ("chum.userdefine", "USERDEFINE", "length", &[9; 4]),
        ("chum.node.siblings", "NODE", "next_sibling", &not_a_node),
        ("chum.node.first_child", "NODE", "first_child", &not_a_node),
    ];
    let names = demo("chum/COVE.NGC");
    let intact = report("demo:/chum/COVE.DGC");
    for (code, type_name, field, new) in records {
        let level = changed("chum/COVE.DGC", &address_of(type_name, field), field, new);
        let folder = folder_of(&[("a.DGC", &level), ("a.NGC", &names)]);
        let (before, after) = (cases(&intact, code), cases(&report(folder.path()), code));
        assert!(
            after.1 > before.1 && after.0 + after.1 == before.0 + before.1,
            "{code}: {before:?}, {after:?}"
        );
    }
    let headers: [(&str, &str, &[u8], &[u8]); 4] = [
        ("tgr.pixel_format", "header.pixel_format", &[2], &[3]),
        ("tgr.offset_flag", "header.offset_flag", &[0], &[1]),
        ("tgr.source_size", "header.source_size", &[0, 1, 0, 1], &[1, 0, 1, 0]),
        ("tgr.hotspot.signed", "header.hotspot.x", &[0xFD, 0xFF], &[0, 0x80]),
    ];
    for (code, field, fitting, other) in headers {
        let with = |new| cases(&report_on(&changed("kohan/unit.tgr", "", field, new)), code);
        assert_eq!([with(fitting), with(other)], [(1, 0), (0, 1)], "{code}");
    }
    let with_code = |code| cases(&report_on(&changed(ROM, "", "header.game_code", code)), "pw64.game_code");
    assert_eq!([with_code(b"PW"), with_code(b"XX")], [(1, 0), (0, 1)]);
}

#[test]
fn the_means_of_a_texture_are_compared_with_its_texels() {
    let texture =
        open("demo:/pilotwings/island.z64/UVTX/0").unpacked_bytes().unwrap().unwrap().read_whole().unwrap();
    let folder = folder_of(&[("texture", &texture)]);
    for (code, field) in
        [("pw64.texture.means", "COMM.channel_means"), ("pw64.texture.surface_type", "COMM.surface_type")]
    {
        let mut other = texture.to_vec();
        other[open(folder.path().join("texture")).decoded().field(field).span.start as usize] ^= 0x80;
        assert_eq!([&texture[..], &other].map(|it| cases(&report_on(it), code)), [(1, 0), (0, 1)], "{code}");
    }
}

#[test]
fn every_animation_member_and_record_of_the_samples_is_one_case() {
    let disc = report("demo:/cdi/disc.chd");
    for code in ["toc.entries", "descriptor", "video.rl7", "video.framing", "frame_count"] {
        assert_eq!(cases(&disc, &format!("merlin.{code}")), (11, 0), "{code}");
    }
    for name in ["picture", "palette", "sound"] {
        let members = disc.coverage.iter().find(|it| (it.of.format, it.of.name) == ("bolt", name)).unwrap();
        assert_eq!(cases(&disc, &format!("bolt.{name}")), (members.nodes as u64, 0), "{name}");
    }
    let swapped = in_repository("tests/samples/chum/SWAPPED.DPS");
    let nodes = open(&swapped).descendants(&Progress::default()).unwrap();
    let mesh =
        nodes.iter().find(|node| node.type_name() == "MESH").unwrap().bytes().unwrap().origins()[0].start;
    let mut other = std::fs::read(&swapped).unwrap();
    // The count of its positions.
    other[mesh as usize + 102] = 0x7F;
    let other = report(folder_of(&[("a.DPS", &other)]).path());
    assert_eq!([report(swapped), other].map(|it| cases(&it, "chum.other_builds")), [(109, 0), (108, 1)]);
}

#[test]
fn a_flag_is_tested_only_where_it_is_set() {
    let with_flags = |file, flags| {
        cases(&report_on(&changed(file, "", "header.flags", &[flags])), "tgr.flags.translucent")
    };
    let outcomes = [("kohan/opcodes.tgr", 0), ("kohan/opcodes.tgr", 0x40), ("kohan/terrain.tgr", 0x40)];
    assert_eq!(outcomes.map(|(file, flags)| with_flags(file, flags)), [(0, 0), (1, 0), (0, 1)]);
}

#[test]
fn a_guess_without_a_case_is_untested_and_other_games_are_left_out() {
    let json = serde_json::to_value(report("demo:/kohan/alpha_mask.tgr")).unwrap();
    let guesses = json["guesses"].as_array().unwrap();
    let outcome = |code: &str| &guesses.iter().find(|it| it["code"] == code).unwrap()["outcome"];
    assert_eq!([outcome("tgr.mask.size"), outcome("tgr.tile.size")], [&json!("held"), &json!("untested")]);
    assert!(guesses.iter().all(|it| it["code"].as_str().unwrap().starts_with("tgr.")));
}

#[test]
fn a_rom_is_held_to_the_release_that_its_checksums_name() {
    let as_release = |checksums: [u32; 2]| {
        let mut rom = demo(ROM);
        rom[0x10..0x18].copy_from_slice(checksums.map(u32::to_be_bytes).as_flattened());
        let report = report_on(&rom);
        ["pw64.us.table", "pw64.us.assets", "pw64.other_releases"].map(|code| cases(&report, code))
    };
    let [table, assets, others] = as_release([0xC851_961C, 0x78FC_AAFA]);
    assert_eq!((table.0 + table.1, assets.0 + assets.1, others), (28, 14, (0, 0)));
    assert!(table.1 > 20 && assets.1 > 10, "the demo is not the US release");
    let [table, assets, others] = as_release([0x09CC_4801, 0xE42E_E491]);
    assert!((table, assets, others.1) == ((0, 0), (0, 0), 0) && others.0 > 50, "{others:?}");
}

#[test]
fn edits_are_left_out() {
    let library = Library::new(Detail::Fields);
    let unit = library.node("demo:/kohan/unit.tgr").unwrap();
    let mut patches = crate::bytes::Patches::default();
    patches.write(&unit.decoded().field("header.bit_depth").span, vec![3]).unwrap();
    let edited = library.with_patches(&patches).current(&unit).unwrap();
    assert_eq!(edited.decoded().worst_problem(), Some(Severity::Error));
    let [before, after] =
        [unit, edited].map(|it| Report::of(&[it], &Progress::default()).unwrap().to_string());
    assert_eq!(before, after);
}

#[test]
fn a_test_that_panics_is_a_problem_and_no_case() {
    static BUGGY: &[crate::formats::Guess] =
        &[crate::formats::Guess { code: "bug", claim: "", test: |_| panic!() }];
    let mut registry = crate::formats::built_in();
    registry.extend(Guesses(BUGGY));
    let sprite =
        Library::with_registry(Detail::Fields, registry.into()).node("demo:/kohan/unit.tgr").unwrap();
    let report = Report::of(&[sprite], &Progress::default()).unwrap();
    assert_eq!((report.problems[0].code, cases(&report, "bug")), ("internal.guess", (0, 0)));
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn no_test_of_a_guess_panics_on_damaged_files(damage in proptest::collection::vec((0.0..1.0, 0..=255u8), 1..400)) {
        let files = ["kohan/unit.tgr", "kohan/base.tgw", "chum/COVE.DGC"].map(demo).map(|mut bytes| {
            let len = bytes.len() as f64;
            damage.iter().for_each(|(share, byte)| bytes[(share * len) as usize] = *byte);
            bytes
        });
        let report = report(folder_of(&[("a.tgr", &files[0]), ("a.tgw", &files[1]), ("a.DGC", &files[2])]).path());
        assert!(report.problems.iter().all(|it| !it.code.starts_with("internal")), "{report}");
    }
}

#[test]
fn a_cancelled_report_is_no_report() {
    let progress = Progress::default();
    progress.cancel();
    assert_eq!(Report::of(&[open(DEMO)], &progress).err().unwrap().kind(), ErrorKind::Cancelled);
}

#[test]
#[ignore = "needs ../shared"]
fn the_guesses_about_sprite_headers_hold_on_real_ones() {
    let report = report(in_shared("samples/tgr/real"));
    assert_eq!(["tgr.pixel_format", "tgr.offset_flag"].map(|code| cases(&report, code)), [(10, 0); 2]);
}
