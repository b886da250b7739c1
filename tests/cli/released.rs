//! Files that the first release (commit 1d58b0c) wrote. They are never written anew.

use crate::sandbox::{Sandbox, UNIT, in_repository};

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/samples/first-release").join(name)).unwrap()
}

#[test]
fn its_notes_are_found_where_it_found_them_and_outlast_a_change() {
    let sandbox = Sandbox::with(&[(".home/notes.json", &stored("notes.json"))]);
    let listed = String::from_utf8(stored("notes-list.txt")).unwrap();
    assert_eq!(sandbox.expect(0, "notes list demo:").text(), listed);

    let before = sandbox.json(".home/notes.json");
    let added = sandbox.expect(0, &format!("notes add {UNIT}#header --name new")).text();
    sandbox.expect(0, &format!("notes remove {}", added.trim()));
    assert_eq!(sandbox.json(".home/notes.json"), before);
}

#[test]
fn its_manifest_is_added_to_and_says_what_a_new_one_does() {
    let names = ["0", "terrain.tgr", "unit.sheet.json", "unit.sheet.png"];
    let sandbox = Sandbox::with(&[("out/manifest.json", &stored("manifest.json"))]);
    names.iter().for_each(|name| std::fs::write(sandbox.path("out").join(name), []).unwrap());
    let records = || sandbox.json("out/manifest.json")["files"].as_array().unwrap().clone();
    let old = records();

    sandbox.expect(0, "export demo:/kohan/opcodes.tgr --as raw -o out");
    assert_eq!((&records()[..4], records().len()), (&old[..], 5));

    let raw = "demo:/pilotwings/island.z64/UVTX/0 demo:/kohan/terrain.tgr --as raw";
    sandbox.expect(0, &format!("export {raw} -o out --force"));
    assert_eq!(records()[3..], old[..2]);
}
