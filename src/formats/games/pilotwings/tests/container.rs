//! Finding the files, in a ROM and out of one.

use std::io::Write;

use super::*;
use crate::asset::Kind;
use crate::bytes::{Severity, Trail};
use crate::library::Coverage;
use crate::testing::sha256;

const CHUNKED: [&str; 6] = ["UVEN", "UVLT", "UVTR", "UVLV", "UVSQ", "UVTP"];

/// The files of the sample ROM without its header and table.
pub fn file_system() -> Vec<u8> {
    let expected = expected();
    let (base, last) =
        (number(&expected["roms"][ROMS[0]]["base_offset"]), items(&expected["files"]).last().unwrap());
    island_bytes()[base..][..number(&last["offset"]) + number(&last["size"])].to_vec()
}

fn file_node(root: &Node, file: &Json) -> Node {
    let file_type = file["type"].as_str().unwrap();
    if CHUNKED.contains(&file_type) {
        root.at(file_type)
    } else {
        root.at(&format!("{file_type}/{}", file["ordinal"]))
    }
}

#[test]
fn the_table_and_every_file_are_found_in_each_byte_order() {
    let expected = expected();
    for name in ROMS {
        let (root, rom) = (open(sample(name)), &expected["roms"][name]);
        let table = root.decoded().field("file_table").span;
        assert_eq!(table.start, rom["table_offset"]);
        assert_eq!(sha256(table.layer.all().read().unwrap()), rom["normalised_sha256"]);
        assert_eq!(rows(&root.at("UVRM/0").decoded()).len(), items(&expected["files"]).len());
        for file in items(&expected["files"]) {
            let node = file_node(&root, file);
            let start = (number(&rom["base_offset"]) + number(&file["offset"])) as u64;
            let in_file = Trail::new(node.bytes().unwrap().all()).seen_from(root.bytes().unwrap());
            assert_eq!(in_file, (start..start + number(&file["size"]) as u64).into());
            let user_index = node
                .decoded()
                .remarks
                .facts
                .iter()
                .find(|it| it.label == "User file")
                .map(|it| it.value.clone());
            assert_eq!(
                user_index,
                file["user_index"].as_u64().map(|index| format!("{index} ({index:#04X})"))
            );
        }
    }
}

#[test]
fn a_sound_rom_raises_nothing_and_every_byte_has_a_field() {
    for name in ROMS {
        let root = open(sample(name));
        assert_eq!(root.problems_below(Severity::Note), [""; 0]);
        for node in root.descendants(&Default::default()).unwrap() {
            assert_eq!(Coverage::of(&node, &node.decoded()).unread, 0, "{node:?}");
        }
    }
}

#[test]
fn a_rom_opens_by_its_content_inside_a_zip() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("game.z64", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&std::fs::read(sample("moved.n64")).unwrap()).unwrap();
    let (root, _folder) = open_bytes("roms.zip", &zip.finish().unwrap().into_inner());
    let document = root.at("game.z64/UVTR/0").decoded();
    assert_eq!(
        triangle_count(&meshes(scene(&document), "Terrain")),
        expected()["UVTR"][0]["terrain_triangles"]
    );
}

#[test]
fn a_bare_file_system_is_numbered_like_the_rom() {
    let (root, _folder) = open_bytes("filesys.bin", &[file_system(), vec![0; 12]].concat());
    assert_eq!(root.problems_below(Severity::Note), [""; 0]);
    for file in items(&expected()["files"]) {
        assert_eq!(file_node(&root, file).size().unwrap(), file["size"]);
    }
}

#[test]
fn loose_files_open_and_find_their_textures_by_stored_index() {
    let folder = open(sample("loose"));
    assert_eq!(folder.problems_below(Severity::Error), [""; 0]);
    for (path, identity) in expected()["loose"].as_object().unwrap() {
        assert_eq!(open(sample(path)).type_name(), identity[0]);
    }
    let cottage = open(sample("loose/0008_UVMD.bin")).decoded();
    assert!(cottage.problems.is_empty(), "{:?}", cottage.problems);
    let used: Vec<&str> = cottage.references.iter().map(|it| it.target.as_str()).collect();
    assert!(["0044_UVTX.bin", "0045_UVTX.bin"].iter().all(|name| used.iter().any(|it| it.ends_with(name))));
}

#[test]
fn a_model_alone_draws_placeholders_and_says_so() {
    let (model, _folder) = open_bytes("cottage", &std::fs::read(sample("loose/0008_UVMD.bin")).unwrap());
    let document = model.decoded();
    assert_eq!(
        triangle_count(&meshes(scene(&document), "Model")),
        expected()["UVMD"][1]["lods"][0]["triangles"]
    );
    let problems: Vec<_> = document.problems.iter().map(|it| (it.severity, it.coded())).collect();
    let lacking = |index| (Severity::Warning, format!("scene.part.missing {index}"));
    assert_eq!(problems, [lacking(5), lacking(6)]);
}

#[test]
fn unwrapped_files_and_bare_payloads_open_like_the_originals() {
    let original = island().at("UVTX/0");
    let unwrapped = original.unpacked_bytes().unwrap().unwrap().all().read().unwrap();
    let payload = original.decoded().field("COMM.texels").span.layer.all().read().unwrap();
    assert_eq!(unwrapped, form(b"UVTX", &[(b"PAD ", &[0; 4]), (b"PAD ", &[0; 4]), (b"COMM", &payload)]));
    for (name, bytes) in [("texture", unwrapped), ("UVTX_0x240100_0_COMM.bin", payload)] {
        let (node, _folder) = open_bytes(name, &bytes);
        let picture = node.decoded().asset.raster().unwrap().frames[0].picture().unwrap().unwrap();
        assert_eq!(sha256(picture.as_bytes()), expected()["UVTX"][0]["rgba_sha256"]);
        assert_eq!(node.problems_below(Severity::Note), [""; 0]);
    }
}

#[test]
fn a_folder_of_every_file_makes_the_same_island() {
    let (expected, all) = (expected(), file_system());
    let files = items(&expected["files"]).iter().map(|file| {
        let (offset, size) = (number(&file["offset"]), number(&file["size"]));
        (format!("{}_{offset:06x}", file["type"].as_str().unwrap()), &all[offset..offset + size])
    });
    let files: Vec<_> = files.collect();
    let folder = folder_of(&files.iter().map(|(name, bytes)| (name.as_str(), *bytes)).collect::<Vec<_>>());
    assert_eq!(open(folder.path()).problems_below(Severity::Warning), [""; 0]);
    let document = open(folder.path().join(&files[3].0)).at("0").decoded();
    assert_eq!(
        triangle_count(&meshes(scene(&document), "Models")),
        expected["UVTR"][0]["model_triangles_lod0"]
    );
}

#[test]
fn files_in_a_folder_for_each_type_find_each_other_by_the_numbers_in_their_names() {
    let rom = island();
    let bytes = |path: &str| rom.at(path).bytes().unwrap().all().read().unwrap();
    let model = numbers(&rom.at("UVCT/0").decoded().field("COMM.placements[0].model"))[0];
    assert!(model > 0.0, "its number differs from its place in the folder");
    let paths = ["UVCT/0".to_owned(), format!("UVMD/{model}"), "UVTX/5".to_owned()];
    let files = paths.map(|path| (path.to_lowercase(), bytes(&path)));
    let folder = folder_of(&files.each_ref().map(|(path, bytes)| (path.as_str(), &bytes[..])));
    let document = open(folder.path().join("uvct/0")).decoded();
    let link = document.field("COMM.placements[0].model").link.unwrap();
    assert_eq!(link.as_str(), crate::library::address_of_path(&folder.path().join(&files[1].0)));
    assert!(document.problems.iter().all(|it| it.code != "pw64.loose.model_order"));
}

#[test]
fn a_loose_texture_that_is_added_is_found_when_its_folder_is_read_anew() {
    let loose = |name: &str| std::fs::read(sample(&format!("loose/{name}"))).unwrap();
    let (model, folder) = open_bytes("0008_UVMD.bin", &loose("0008_UVMD.bin"));
    assert_eq!(model.decoded().problems.len(), 2);
    let texture = folder.path().join("0044_UVTX.bin");
    std::fs::write(&texture, loose("0044_UVTX.bin")).unwrap();
    model.library().forget(&texture);
    assert_eq!(model.library().node(model.address().as_str()).unwrap().decoded().problems.len(), 1);
}

#[test]
fn other_games_and_other_forms_are_not_claimed() {
    let mut other = island_bytes()[..0x2000].to_vec();
    other[0x20..0x34].copy_from_slice(b"SOME OTHER GAME     ");
    other[0x3C..0x3E].copy_from_slice(b"XX");
    let (rom, _folder) = open_bytes("other.z64", &other);
    let problem = &rom.decoded().problems[0];
    assert_eq!((rom.kind(), problem.severity), (Kind::Data, Severity::Warning));
    assert!(problem.coded().contains("n64.unknown_game"));
    assert_eq!(open_bytes("picture.iff", &form(b"ILBM", &[(b"BMHD", &[0; 20])])).0.type_name(), "IFF");
}

#[test]
fn a_rom_that_claims_to_be_the_us_release_is_held_to_its_figures() {
    assert!(island().decoded().remarks.facts.iter().all(|fact| fact.passed.is_none()));
    let mut bytes = island_bytes();
    bytes[0x10..0x18].copy_from_slice(&0xC851_961C_78FC_AAFA_u64.to_be_bytes());
    let (rom, _folder) = open_bytes("us.z64", &bytes);
    let document = rom.decoded();
    let passed = |label: &str| document.remarks.facts.iter().find(|it| it.label == label).unwrap().passed;
    assert_eq!(
        [passed("US release, UVSY files"), passed("US release, UVMD files")],
        [Some(true), Some(false)]
    );
    assert!(fact(&document, "US release, UVMD files").ends_with("published: 363 from 0xE5138"));
    assert_eq!(
        (document.worst_problem(), rom.at("UVLV/1").caption()),
        (Some(Severity::Warning), Some("Holiday Island"))
    );
}
