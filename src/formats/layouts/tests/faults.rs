//! What is said of a layout's text, and how its files are found.

use std::path::Path;

use super::{in_memory, layout, load, pinned};
use crate::library::{Detail, Library};
use crate::testing::folder_of;

/// Line, column and message.
fn faults(body: &str) -> Vec<String> {
    layout(body).faults.iter().map(|it| format!("{}:{} {}", it.at.line, it.at.column, it.message)).collect()
}

#[test]
fn a_fault_points_into_its_expression_and_says_what_to_write() {
    for (body, expected) in [
        (
            "seq:\n  - {id: width, type: u2}\n  - {id: a, size: 2 * widht}",
            "4:23 the type `test` has no field `widht`; did you mean `width`?",
        ),
        ("seq:\n  - {id: a, type: u32}", "3:19 there is no type `u32`; sizes count bytes, so write `u4`"),
        ("seq:\n  - {id: a, type: u1, if: '1 == 1 && true'}", "3:35 write `and`, not `&&`"),
        ("seq:\n  - {id: a, tipe: u1}", "3:13 the key `tipe` does not belong here; did you mean `type`?"),
        ("seq:\n  - {id: a, size: '\"x\"'}", "3:20 expected an integer, found text"),
        (
            "seq:\n- {id: a, size: 1}\n  - {id: b, size: 1}",
            "4:3 this line is not indented like those that it belongs with",
        ),
        ("-pictrue: {}", "2:1 the key `-pictrue` is ignored; did you mean `-picture`?"),
    ] {
        assert_eq!(faults(body), [expected]);
    }
}

#[test]
fn every_faulty_field_is_reported_and_none_twice() {
    assert_eq!(
        faults("instances:\n  a: {value: nope}\n  b: {value: a + 1}\n  c: {value: 1 + true}").len(),
        2
    );
    assert_eq!(faults("instances: {a: {value: b}, b: {value: a}}").len(), 1);
}

#[test]
fn other_line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "meta:\n  id: a\nseq:\n  - id: x\n    size: nope\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(), utf16] {
        let folder = folder_of(&[("a.ksy", &bytes)]);
        let at = &load(&folder.path().join("a.ksy"), None, &[]).faults[0].at;
        assert_eq!((at.line, at.column), (5, 11));
    }
}

const BASE: &[u8] = b"meta: {id: base, endian: le}
seq: [{id: a, type: u1}, {id: b, type: u1}, {id: c, type: u1, doc: old}]
instances: {sum: {value: a + c}}";

#[test]
fn an_overlay_merges_deletes_and_flattens_to_the_same() {
    let overlay = b"-extends: base\nseq: {a: {type: u2}, b: null}\ninstances: {text: {value: '\"a: b\"'}}";
    let folder = folder_of(&[("lib/base.ksy", BASE), ("mine/base.ksy", overlay)]);
    let mut loader = Library::new(Detail::Fields).layouts().loader.clone();
    loader.folders.push(folder.path().join("lib"));
    let path = folder.path().join("mine/base.ksy");
    let flat = loader.flatten(&path).unwrap();
    assert!(!flat.contains("-extends"));
    for layout in [loader.load(&path, None), load(Path::new("built-in:/flat.ksy"), Some(&flat), &[])] {
        let document = pinned(&in_memory(&[("data", &[1, 1, 5])]).at("data"), layout).decoded();
        assert_eq!(["sum", "text"].map(|it| document.field(it).summary()), ["262", "a: b"]);
    }
}

#[test]
fn files_outside_the_layout_folders_are_refused() {
    let importer = b"meta: {id: a, imports: [../lib/base]}";
    let folder = folder_of(&[
        ("lib/base.ksy", BASE),
        ("mine/a.ksy", importer),
        ("mine/b.ksy", b"-extends: ../lib/base"),
    ]);
    for name in ["mine/a.ksy", "mine/b.ksy"] {
        let refused = load(&folder.path().join(name), None, &[]);
        assert!(refused.faults[0].message.contains("outside the layout folders") && refused.files.len() == 1);
        assert!(load(&folder.path().join(name), None, &[folder.path().join("lib")]).is_usable());
    }
}

#[test]
fn layouts_may_import_each_other_but_not_extend_each_other() {
    let folder = folder_of(&[
        ("a.ksy", b"meta: {id: a, imports: [b]}"),
        ("b.ksy", b"meta: {id: b, imports: [a]}\nseq: [{id: x, type: beside}]"),
        ("beside.ksy", b"meta: {id: beside}"),
        ("c.ksy", b"-extends: d"),
        ("d.ksy", b"-extends: c"),
    ]);
    assert_eq!(load(&folder.path().join("a.ksy"), None, &[]).faults, []);
    assert!(load(&folder.path().join("c.ksy"), None, &[]).faults[0].message.contains("cannot extend itself"));
}
