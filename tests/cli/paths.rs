//! Paths that are long, or that mean something else to one system.

use zip::CompressionMethod;

use crate::build::zip_of;
use crate::sandbox::{Sandbox, UNIT};

#[test]
fn files_are_read_and_written_on_paths_of_more_than_260_characters() {
    let (sandbox, deep) = (Sandbox::with(&[]), vec!["d".repeat(60); 5].join("/"));
    for flag in ["", " --force"] {
        sandbox.expect(0, &format!("export {UNIT} --as sheet -o {deep}{flag}"));
        sandbox.expect(0, &format!("edit {UNIT} --value #header.hotspot.x 20 -o {deep}/copy.tgr{flag}"));
    }
    assert_eq!(sandbox.files(&deep), ["copy.tgr", "manifest.json", "unit.sheet.json", "unit.sheet.png"]);
    assert_eq!(sandbox.expect(0, &format!("cat {deep}/copy.tgr#header.hotspot.x")).stdout, [20, 0]);
}

#[test]
fn members_with_names_that_windows_reserves_open_and_export() {
    let names = ["aux.bin", "con", "end.", "...", "a:b"];
    let zip = zip_of(CompressionMethod::Stored, &names.map(|name| (name, name.as_bytes())));
    let sandbox = Sandbox::with(&[("a.zip", &zip)]);
    for name in names {
        assert_eq!(sandbox.expect(0, &format!("cat a.zip/{name}")).text(), name);
    }
    sandbox.expect(0, "export a.zip --as raw -o out");
    assert_eq!(sandbox.files("out"), ["___", "_aux.bin", "_con", "a_b", "end_", "manifest.json"]);
}

#[test]
fn a_layout_with_windows_line_ends_reads_as_it_does_without() {
    let layout = "\u{FEFF}meta:\n  id: pair\n  endian: le\ndoc: |\n  Two\n  numbers\nseq:\n  - id: first\n    type: u2\n";
    let show = |layout: &str| {
        let sandbox = Sandbox::with(&[("pair.ksy", layout.as_bytes()), ("a", &[7, 1])]);
        sandbox.expect(0, "show a --layout pair.ksy").text()
    };
    assert!(show(layout).contains("first = 263"), "{}", show(layout));
    assert_eq!(show(&layout.replace('\n', "\r\n")), show(layout));
}
