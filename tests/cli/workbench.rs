//! `query`, `diff`, `find`, `stats` and `notes`.

use serde_json::json;
use zip::CompressionMethod;

use crate::build::zip_of;
use crate::sandbox::{Sandbox, in_repository, sample};

const ROM: &str = "demo:/pilotwings/island.z64";

fn demo(path: &str) -> Vec<u8> {
    std::fs::read(in_repository("assets/demo").join(path)).unwrap()
}

fn byte_swapped(rom: &[u8]) -> Vec<u8> {
    rom.chunks(2).flat_map(|pair| [pair[1], pair[0]]).collect()
}

/// The offset in its file of the first byte of a field.
fn offset_in_file(sandbox: &Sandbox, address: &str) -> usize {
    let trace = sandbox.expect(0, &format!("trace {address} --json")).json();
    trace["layers"].as_array().unwrap().last().unwrap()["ranges"][0][0].as_u64().unwrap() as usize
}

#[test]
fn query_prints_a_row_for_each_asset_or_element() {
    let sandbox = Sandbox::with(&[("a.tgr", &demo("kohan/unit.tgr")), ("b.tgr", &demo("kohan/terrain.tgr"))]);
    let csv = sandbox.expect(0, "query . --type tgr frame_count header.hotspot --where frame_count>3").text();
    let expected = ["address,header.frame_count,header.hotspot.x,header.hotspot.y", "./a.tgr,88,24,40"];
    assert_eq!(csv.lines().collect::<Vec<_>>(), expected);

    let rings = sandbox.expect(0, &format!("query {ROM} RNGS.records[*].position.x @index --json"));
    assert_eq!(rings.json_lines().len(), 9);
    assert_eq!(rings.json_lines()[1]["RNGS.records[*].position.x"], json!(517.6262));
    sandbox.expect(0, &format!("show {}", rings.addresses()[1]));

    let tally = sandbox.expect(0, "query demo:/kohan --count-by @type --where @kind!=container").text();
    assert_eq!(tally.lines().collect::<Vec<_>>(), ["'@type,count", "TGR,6", "TEXT,1"]);
    assert!(sandbox.expect(0, "query . no_such_field").stderr.contains("no field matches no_such_field"));
    sandbox.expect(2, "query . width --where width");
}

#[test]
fn query_keeps_formulas_as_text() {
    let sandbox = Sandbox::with(&[("=sum.txt", b"=1+1")]);
    assert_eq!(sandbox.expect(0, "query =sum.txt text").text().lines().nth(1), Some("'=sum.txt,'=1+1"));
}

#[test]
fn diff_names_the_member_and_field_that_a_patch_changed() {
    let (sandbox, rom) = (Sandbox::with(&[]), demo("pilotwings/island.z64"));
    let mut patched = rom.clone();
    patched[offset_in_file(&sandbox, &format!("{ROM}/UPWT/1#COMM.vehicle"))] = 2;
    let sandbox = Sandbox::with(&[("same.v64", &byte_swapped(&rom)), ("patched.z64", &patched)]);
    assert_eq!(sandbox.expect(0, &format!("diff {ROM} same.v64")).text(), "");
    let changes = sandbox.expect(1, "diff same.v64 patched.z64 --json").json_lines();
    let [change] = &changes[..] else { panic!("{changes:?}") };
    let field = &change["fields"][0];
    assert_eq!((&change["path"], &change["differences"]), (&json!("UPWT/1"), &json!(1)));
    assert_eq!(
        [&field["field"], &field["a"]["value"], &field["b"]["value"]],
        [&json!("COMM.vehicle"), &json!(0), &json!(2)]
    );
    sandbox.expect(2, "diff same.v64 missing.z64");
}

#[test]
fn diff_lists_members_and_ignores_junk() {
    let (names, mut level) = (demo("chum/COVE.NGC"), demo("chum/COVE.DGC"));
    level[0x200] ^= 0xFF;
    let zip = |name| zip_of(CompressionMethod::Deflated, &[("kept.txt", b"kept"), (name, b"text")]);
    let sandbox = Sandbox::with(&[
        ("COVE.DGC", &level),
        ("COVE.NGC", &names),
        ("a.zip", &zip("old.txt")),
        ("b.zip", &zip("new.txt")),
    ]);
    assert!(sandbox.expect(0, "show COVE.DGC#0x200").text().contains("junk"));
    sandbox.expect(0, "diff demo:/chum/COVE.DGC COVE.DGC");
    let text = sandbox.expect(1, "diff a.zip b.zip").text();
    assert!(text.ends_with("removed  old.txt\nadded    new.txt\n") && !text.contains("kept.txt:"), "{text}");
}

#[test]
fn find_looks_inside_compressed_members_in_both_byte_orders() {
    let data = [&[7; 300][..], &12.5_f32.to_le_bytes(), &[7; 300], &0x0102_0304_u32.to_be_bytes(), b"Needle"]
        .concat();
    let sandbox = Sandbox::with(&[("a.zip", &zip_of(CompressionMethod::Deflated, &[("data.bin", &data)]))]);
    let found = |what: &str| sandbox.expect(0, &format!("find a.zip {what} --json")).addresses();
    assert_eq!(found("--float 12.5009"), ["a.zip/data.bin#0x12C+4"]);
    assert!(found("--float 12.502").is_empty());
    assert_eq!(found("--int 0x04030201"), ["a.zip/data.bin#0x25C+4"]);
    assert_eq!(found("--hex 01??03044E"), ["a.zip/data.bin#0x25C+5"]);
    assert_eq!(found("--text needle -i"), ["a.zip/data.bin#0x260+6"]);
    sandbox.expect(2, "find a.zip --hex 123");
    sandbox.expect(2, "find a.zip");
}

#[test]
fn every_hit_in_a_rom_opens_at_its_field() {
    let sandbox = Sandbox::with(&[("rom.v64", &byte_swapped(&demo("pilotwings/island.z64")))]);
    let hits = sandbox.expect(0, "find rom.v64 --float 517.626 --json").json_lines();
    assert!(
        hits.iter()
            .any(|hit| hit["asset"] == "rom.v64/UPWT/0" && hit["field"] == "RNGS.records[1].position.x")
    );

    let hits = sandbox.expect(0, "find rom.v64 --hex B8000000 --type UVTX --json").json_lines();
    let unpacked = hits.iter().find(|hit| hit["address"].as_str().unwrap().contains('@')).unwrap();
    let trace = sandbox.run(&["trace", unpacked["address"].as_str().unwrap(), "--json"]).json();
    assert_eq!((&trace["field"], &trace["layers"][0]["name"]), (&unpacked["field"], &unpacked["layer"]));
}

#[test]
fn stats_measure_a_file_or_a_range() {
    let records: Vec<u8> = (0..=255).flat_map(|it| [b'R', b'I', b'N', b'G', 0, it]).collect();
    let sandbox = Sandbox::with(&[("data.bin", &records), ("ramp.bin", &(0..=255).collect::<Vec<u8>>())]);
    let stats = sandbox.expect(0, "stats data.bin --json").json();
    assert_eq!(
        (&stats["autocorrelation"]["peaks"][0]["pitch"], &stats["histogram"][0]),
        (&json!(6), &json!(257))
    );
    let ramp = sandbox.expect(0, "stats ramp.bin#0x10+16 --json").json();
    assert_eq!(
        (&ramp["entropy"], &ramp["bit_shares"]),
        (&json!(4.0), &json!([0.5, 0.5, 0.5, 0.5, 1.0, 0.0, 0.0, 0.0]))
    );
    assert!(sandbox.expect(0, "stats ramp.bin").text().contains("8.0000 bits per byte"));
    assert_eq!(
        sandbox.expect(0, "stats data.bin --strings zring").text(),
        "data.bin#0x221+5\tZRING\ndata.bin#0x2E1+5\tzRING\n"
    );
}

#[test]
fn notes_survive_a_move_a_patch_and_another_byte_order() {
    let rom = demo("pilotwings/island.z64");
    let mut patched = rom.clone();
    patched[offset_in_file(&Sandbox::with(&[]), &format!("{ROM}/UPWT/1#COMM.vehicle"))] = 2;
    let zipped = zip_of(CompressionMethod::Stored, &[("other name.v64", &byte_swapped(&patched))]);
    let sandbox = Sandbox::with(&[("old.z64", &rom), ("moved/new.zip", &zipped)]);
    for place in ["/UPWT/1#COMM.unknown_0x04", "#0x44+8", "/UVTX/2"] {
        sandbox.expect(0, &format!("notes add old.z64{place} --comment seen"));
    }
    let expected = ["#0x44+8", "/UPWT/1#COMM.unknown_0x04", "/UVTX/2"]
        .map(|it| format!("moved/new.zip/other name.v64{it}"));
    let mut found = sandbox.expect(0, "notes list moved --json").addresses();
    found.sort();
    let without_layer: Vec<&str> = found.iter().map(|it| it.split('@').next().unwrap()).collect();
    assert_eq!(without_layer, expected);
}

#[test]
fn a_shared_name_can_be_queried_in_another_archive() {
    let (ours, theirs) = (Sandbox::with(&[]), Sandbox::with(&[("x.tgr", &sample("synthetic/terrain.tgr"))]));
    ours.expect(
        0,
        "notes add demo:/kohan/terrain.tgr#frames[1].unknown_tail --name counter --type u16be --every-asset",
    );
    ours.expect(0, "notes export shared.json");
    ours.expect(2, "notes export shared.json");
    assert_eq!(ours.json("shared.json")["version"], 1);
    assert!(
        theirs
            .run(&["notes", "import", ours.path("shared.json").to_str().unwrap()])
            .text()
            .starts_with("1 of 1")
    );
    let csv = theirs.expect(0, "query x.tgr counter").text();
    assert_eq!(
        csv.lines().take(2).collect::<Vec<_>>(),
        ["address,frames[*].counter", "x.tgr#frames[1],\"1, 515\""]
    );
}

#[test]
fn a_newer_notes_file_is_reported_and_kept() {
    let newer = br#"{"format": "assetscope-notes", "version": 99, "notes": []}"#;
    let sandbox = Sandbox::with(&[(".home/notes.json", newer)]);
    assert!(sandbox.expect(1, "notes add demo:/kohan/unit.tgr").stderr.contains("newer"));
    assert!(sandbox.expect(0, "query demo:/kohan/unit.tgr frame_count").stderr.contains("newer"));
    assert_eq!(sandbox.read(".home/notes.json"), newer);
}
