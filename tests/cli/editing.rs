//! `edit`, and the other commands over edits.

use crate::sandbox::{Sandbox, UNIT, in_repository, sample};

const RING: &str = "UPWT/0#RNGS.records[0].position.z";

fn with_rom() -> Sandbox {
    Sandbox::with(&[(
        "game.z64",
        &std::fs::read(in_repository("assets/demo/pilotwings/island.z64")).unwrap(),
    )])
}

#[test]
fn flags_apply_in_the_order_given() {
    let sandbox = Sandbox::with(&[("other.tgr", &sample("synthetic/unit_8bit.tgr"))]);
    let hotspot = |flags: &str| {
        sandbox.expect(0, &format!("edit {UNIT} {flags} -o out.tgr --force"));
        sandbox.read("out.tgr")[0x24..0x26].to_vec()
    };
    assert_eq!(hotspot("--bytes #0x24 0102 --value #header.hotspot.x -3"), [0xFD, 0xFF]);
    assert_eq!(hotspot("--value #header.hotspot.x -3 --bytes #0x24 0102"), [1, 2]);
    sandbox.expect(0, &format!("edit {UNIT} --value #header.hotspot 7,7 --as edits -o seven.json"));
    assert_eq!(hotspot("--value #header.hotspot.x 5 --edits seven.json"), [7, 0]);
    assert_eq!(hotspot("--edits seven.json --value #header.hotspot.x 5"), [5, 0]);
    assert_eq!(
        hotspot("--value #header.hotspot.x 5 --replace / other.tgr"),
        sandbox.read("other.tgr")[0x24..0x26]
    );
}

#[test]
fn bad_input_exits_2_and_writes_nothing() {
    let sandbox = with_rom();
    sandbox.expect(0, &format!("export {UNIT} -o frames"));
    sandbox.expect(0, &format!("edit {UNIT} --value #header.hotspot.x 1 --as bps -o unit.bps"));
    sandbox.expect(0, &format!("edit {UNIT} --value #header.hotspot.x 1 --as edits -o unit.json"));
    let before = (sandbox.files("."), sandbox.read("game.z64"));
    for (flags, cause) in [
        ("--value #header.revision 256 -o out", "from 0 to 255"),
        ("--bytes UVTX/0#0xFFFFF@MIO0 00 -o out", "pass the end of MIO0"),
        ("--bytes #0x10 0 -o out", "hexadecimal"),
        ("--picture UVTX/0 frames/unit/000.png -o out", "but must be"),
        ("--replace UVTX/0 absent -o out", "cannot read absent"),
        ("--patch unit.bps -o out", "is for another file"),
        ("--edits unit.json -o out", "unit.json"),
        ("--force -o game.z64", "is a source"),
        ("--patch unit.bps --force -o unit.bps", "is a source"),
    ] {
        let message = sandbox.expect(2, &format!("edit game.z64 {flags}")).stderr;
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert!((sandbox.files("."), sandbox.read("game.z64")) == before);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_copy_and_nothing_else() {
    let sandbox = with_rom();
    std::fs::write(sandbox.path("out.z64"), "old").unwrap();
    let sandbox = sandbox.after_shell("trap '' XFSZ && ulimit -f 100");
    assert!(
        sandbox
            .expect(1, &format!("edit game.z64 --value {RING} 180 --force -o out.z64"))
            .stderr
            .contains("out.z64")
    );
    assert_eq!(
        (sandbox.path(".").read_dir().unwrap().count(), sandbox.read("out.z64")),
        (2, b"old".to_vec())
    );
}

#[test]
fn diff_check_and_export_read_through_a_patch_or_a_list() {
    let sandbox = with_rom();
    sandbox.expect(0, &format!("edit game.z64 --value {RING} 180 --as bps -o ring.bps"));
    let changes = sandbox.expect(1, "diff game.z64 --patch ring.bps --json").json_lines();
    assert_eq!(
        (changes.len(), &changes[0]["path"], &changes[0]["fields"][0]["b"]["value"]),
        (1, &"UPWT/0".into(), &180.0.into())
    );

    sandbox.expect(0, "edit game.z64 --value UVTX/0#COMM.command_count 999 --as edits -o broken.json");
    assert!(sandbox.expect(1, "check game.z64/UVTX --edits broken.json").text().contains("UVTX/0"));
    sandbox.expect(0, "export game.z64/UPWT/0 --as json -o edited --patch ring.bps");
    sandbox.expect(0, "export game.z64/UPWT/0 --as json -o plain");
    let marks = ["edited", "plain"]
        .map(|it| sandbox.json(&format!("{it}/manifest.json"))["files"][0]["edited"].as_bool());
    assert!(marks == [Some(true), None] && sandbox.read("edited/0.json") != sandbox.read("plain/0.json"));
}

#[test]
fn an_exported_picture_goes_back_in_unchanged() {
    let sandbox = with_rom();
    sandbox.expect(0, "export game.z64/UVTX/0 -o out");
    sandbox.expect(0, "edit game.z64 --picture UVTX/0 out/0.png -o copy.z64");
    assert!(sandbox.read("copy.z64") == sandbox.read("game.z64"));
}
