//! Folders and archives inside each other, sound and unsound.

use zip::CompressionMethod::{Deflated, Stored};

use crate::build::{CENTRAL, ISO_BLOCK, iso, iso_record, patched, zip_of};
use crate::sandbox::{Sandbox, sample};

#[test]
fn archives_nest_and_traces_say_where_they_stop_being_exact() {
    let inner = zip_of(Stored, &[("mods/mod.tgx", &sample("archive/sample_mod.tgx"))]);
    let sandbox = Sandbox::with(&[("outer.zip", &zip_of(Deflated, &[("inner.zip", &inner)]))]);
    let sprite = "outer.zip/inner.zip/mods/mod.tgx/ART/OBJECTS/UNITS/SPEARMAN.TGR";
    assert_eq!(sandbox.expect(0, &format!("cat {sprite}")).stdout, sample("synthetic/unit_8bit.tgr"));
    let trace = sandbox.expect(0, &format!("trace {sprite} --offset 0x24 --json")).json();
    let layers = trace["layers"].as_array().unwrap();
    assert_eq!(layers.iter().map(|it| it["exact"] == true).collect::<Vec<_>>(), [true, true, true, false]);
    assert_eq!(inner[layers[2]["ranges"][0][0].as_u64().unwrap() as usize], 24);
    assert_eq!(layers[3]["file"], "outer.zip");
    let report = sandbox.expect(0, "check outer.zip --type zip --json").json();
    assert_eq!((&report["coverage"]["unread"], &report["warnings"]), (&0.into(), &0.into()));
}

#[test]
fn streamed_and_zip64_archives_open() {
    use std::io::Write;
    let mut zip = zip::ZipWriter::new_stream(Vec::new());
    for (name, is_large) in [("small", false), ("large", true)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default().large_file(is_large)).unwrap();
        zip.write_all(name.as_bytes()).unwrap();
    }
    let sandbox = Sandbox::with(&[("a.zip", &zip.finish().unwrap().into_inner())]);
    for name in ["small", "large"] {
        assert_eq!(sandbox.expect(0, &format!("cat a.zip/{name}")).text(), name);
    }
}

#[test]
fn a_member_too_large_for_memory_is_read_by_position() {
    let mut large = vec![0; 17 << 20];
    large.extend(b"end");
    let sandbox = Sandbox::with(&[("a.zip", &zip_of(Deflated, &[("large", &large)]))]);
    assert_eq!(sandbox.expect(0, "cat a.zip/large#0x1100000+3").stdout, b"end");
}

#[test]
fn namesakes_get_addresses_of_their_own() {
    let zip = patched(zip_of(Stored, &[("name1", b"first"), ("name2", b"second")]), b"name2", 4, b"1");
    let sandbox = Sandbox::with(&[("a.zip", &zip)]);
    let addresses = sandbox.expect(0, "ls a.zip --json").addresses();
    let contents: Vec<_> =
        addresses.iter().map(|it| sandbox.expect(0, &format!("cat {it}")).text()).collect();
    assert_eq!(contents, ["first", "second"]);
}

#[test]
fn a_cut_zip_keeps_the_members_before_the_cut() {
    let zip = zip_of(Deflated, &[("first", b"kept"), ("second", &sample("synthetic/unit_8bit.tgr"))]);
    let sandbox = Sandbox::with(&[("cut.zip", &zip[..zip.len() / 2]), ("stub.zip", &zip[..10])]);
    assert_eq!(sandbox.expect(0, "cat cut.zip/first").stdout, b"kept");
    assert!(sandbox.expect(1, "check cut.zip").text().contains("[zip.no_end]"));
    sandbox.expect(1, "export cut.zip -o out --as raw");
    assert!(sandbox.expect(1, "ls stub.zip").stderr.contains("[zip.no_end]"));
}

#[test]
fn a_wrong_checksum_or_size_is_an_error() {
    let data = vec![1; 9000];
    for (method, offset) in [(Stored, 16), (Deflated, 16), (Deflated, 24)] {
        let zip = patched(zip_of(method, &[("member", &data)]), CENTRAL, offset, &[0x55]);
        Sandbox::with(&[("a.zip", &zip)]).expect(1, "check a.zip");
    }
}

#[test]
fn other_methods_and_encryption_are_named() {
    for (offset, patch, words) in [(10, 14, "LZMA"), (8, 1, "encrypted")] {
        let zip = patched(zip_of(Deflated, &[("member", b"text")]), CENTRAL, offset, &[patch]);
        let sandbox = Sandbox::with(&[("a.zip", &zip)]);
        assert!(sandbox.expect(1, "cat a.zip/member").stderr.contains(words));
        assert!(sandbox.expect(0, "check a.zip").text().contains(words));
    }
}

/// `DATA/NOTES.TXT`, and a directory `DATA/INNER` at that block.
fn iso_with_inner_at(block: usize) -> Sandbox {
    let root = [iso_record(&[0], 18, ISO_BLOCK, true), iso_record(b"DATA", 19, ISO_BLOCK, true)];
    let data = [iso_record(b"INNER", block, ISO_BLOCK, true), iso_record(b"NOTES.TXT;1", 21, 5, false)];
    Sandbox::with(&[("game.iso", &iso(&[&root.concat(), &data.concat(), &[0], b"hello"]))])
}

#[test]
fn a_plain_iso_9660_image_raises_no_cd_i_alarm() {
    let sandbox = iso_with_inner_at(20);
    assert!(sandbox.expect(0, "check game.iso").text().contains("0 errors, 0 warnings, 0 notes"));
    assert_eq!(
        sandbox.expect(0, "ls -r game.iso --type TEXT --json").addresses(),
        ["game.iso/DATA/NOTES.TXT"]
    );
    assert_eq!(sandbox.expect(0, "cat game.iso/DATA/NOTES.TXT").stdout, b"hello");
}

#[test]
fn a_directory_loop_costs_only_that_directory() {
    let sandbox = iso_with_inner_at(18);
    let checked = sandbox.expect(1, "check game.iso").text();
    assert!(
        checked.lines().any(|line| line.contains("/DATA/INNER") && line.ends_with("[cd.directory.cycle]"))
    );
    let said = sandbox.expect(1, "export game.iso -o out").stderr;
    assert!(said.contains("/DATA/INNER") && said.contains("[cd.directory.cycle]"), "{said}");
    assert_eq!(sandbox.read("out/DATA/NOTES.txt"), b"hello");
}

#[test]
fn the_user_can_overrule_a_format() {
    let mut sprite = crate::sandbox::sample("synthetic/terrain.tgr");
    sprite[8..12].copy_from_slice(b"XXXX");
    let sandbox = Sandbox::with(&[("set/a.bin", &sprite), ("set/b.bin", &sprite)]);
    let type_of = |line: &str| sandbox.run(&line.split(' ').collect::<Vec<_>>()).json()["type"].clone();
    assert_eq!(type_of("show set/a.bin --json"), "IFF");
    assert_eq!(type_of("show set/a.bin --json --open-as TGR"), "TGR");
    assert_eq!(type_of("show demo:/kohan/unit.tgr --json --open-as bytes"), "unknown");
    assert_eq!(type_of("show demo:/kohan/base.tgw/Art/Test/mask.TGR --json --open-as MASK.tgr=iff"), "IFF");
    let listed = sandbox.expect(0, "ls set --json --open-as b.bin=tgr").json_lines();
    assert_eq!([&listed[0]["type"], &listed[1]["type"]], ["IFF", "TGR"]);
    assert!(sandbox.expect(1, "check set/a.bin --open-as 7z").text().contains("7z archive"));
    assert!(sandbox.expect(2, "show set/a.bin --open-as doc").stderr.contains("there are bytes, text"));
    assert!(sandbox.expect(2, "ls set --open-as tgr").stderr.contains("is a folder"));
}
